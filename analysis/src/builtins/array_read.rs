//! The array methods that only read.

use super::list::{self, LONGEST, List, define_item, number, relative};
use super::object::class_text;
use super::reflection::insist;
use super::text::Builder;
use super::vague_array::{leading_items, list_of_samples, samples};
use super::{Effect, Hosts, Member, Table, id};
use crate::machine::{Abort, Call, Completion, Flags, Key, ObjId, Types, Value, Vm};

pub const COPIES: Effect = Effect::Lists(Types::ANY);

pub static TABLES: &[Table] = &[
    Table::extend(
        id::ARRAY_PROTO,
        &[
            Member::method("slice", 2, COPIES, slice),
            Member::method("concat", 1, COPIES, concat),
            Member::reads("join", 1, Types::STRING, join),
            Member::reads("toString", 0, Types::STRING, to_string),
            Member::reads("toLocaleString", 0, Types::STRING, to_locale_string),
            Member::reads("indexOf", 1, Types::NUMBER, index_of),
            Member::reads("lastIndexOf", 1, Types::NUMBER, last_index_of),
            Member::reads("includes", 1, Types::BOOLEAN, includes),
            Member::On(
                Hosts::MODERN,
                &[Member::reads("at", 1, Types::ANY, at), Member::method("flat", 0, COPIES, flat)],
            ),
        ],
    ),
    Table::extend(id::INTRINSICS, &[Member::method("$flattenInto", 3, Effect::ChangesFirst, flatten_into)]),
];

/// A new array of the list's species with `count` of its entries.
pub fn copy_range(vm: &mut Vm, list: List, start: u64, count: u64) -> Completion {
    let result = List { object: list::species_create(vm, list.object, count)?, length: count };
    if let Some(items) = list.dense(vm).map(|items| items[start as usize..][..count as usize].to_vec())
        && let Some(copy) = result.dense_mut(vm).filter(|copy| copy.iter().all(|&item| item == Value::Hole))
    {
        *copy = items;
        return Ok(result.object.into());
    }
    for index in 0..count {
        let item = list.entry(vm, start + index)?;
        define_item(vm, result.object, index, item)?;
    }
    result.set_length(vm, count).map(|_| result.object.into())
}

fn slice(vm: &mut Vm, call: &Call) -> Completion {
    if let Some(items) = samples(vm, call.this).filter(|_| call.args.is_empty()) {
        return Ok(list_of_samples(vm, items));
    }
    let list = List::of(vm, call.this)?;
    let start = relative(vm, call.arg(0), list.length, 0)?;
    let end = relative(vm, call.arg(1), list.length, list.length)?;
    copy_range(vm, list, start, end.saturating_sub(start))
}

fn is_spreadable(vm: &mut Vm, value: Value) -> Completion<bool> {
    let Value::Object(_) = value else { return list::is_array(vm, value) };
    match vm.get(value, Key::Symbol(id::SYMBOL_IS_CONCAT_SPREADABLE))? {
        Value::Undefined => list::is_array(vm, value),
        spreadable => vm.truthy(spreadable),
    }
}

fn concat(vm: &mut Vm, call: &Call) -> Completion {
    insist(vm, !call.this.is_nullish())?;
    let first = vm.to_object(call.this)?;
    let result = List { object: list::species_create(vm, first, 0)?, length: 0 };
    let (mut count, mut sampled) = (0, false);
    for part in [first.into()].into_iter().chain(call.args.iter().copied()) {
        let items = match is_spreadable(vm, part).and_then(|spreads| spreads.then(|| List::of(vm, part)).transpose()) {
            Ok(None) => vec![part],
            Ok(Some(list)) if count + list.length > LONGEST => return Err(vm.type_error()),
            Ok(Some(list)) => match list.dense(vm) {
                Some(items) => items.clone(),
                None => (0..list.length).map(|index| list.entry(vm, index)).collect::<Completion<_>>()?,
            },
            Err(Abort::Unknown) => {
                sampled = true;
                samples(vm, part).unwrap_or_else(|| vec![vm.unknown(Types::ANY)])
            }
            Err(abort) => return Err(abort),
        };
        for item in items {
            define_item(vm, result.object, count, item)?;
            count += 1;
        }
    }
    result.set_length(vm, count)?;
    if sampled {
        // Among samples an unknown stands for any number of items, which covers the one that it may have been.
        vm.object_mut(result.object).flags |= Flags::SAMPLED;
    }
    Ok(result.object.into())
}

fn join(vm: &mut Vm, call: &Call) -> Completion {
    let list = List::of(vm, call.this)?;
    let separator = if call.arg(0) == Value::Undefined { ",".into() } else { vm.to_text(call.arg(0))? };
    join_with(vm, list, &separator, |_, item| Ok(item))
}

fn to_locale_string(vm: &mut Vm, call: &Call) -> Completion {
    let (list, method) = (List::of(vm, call.this)?, vm.key("toLocaleString"));
    join_with(vm, list, ",", |vm, item| vm.invoke(item, method, &[call.arg(0), call.arg(1)]))
}

/// Joins what `convert` makes of each item that is not null or undefined.
fn join_with(vm: &mut Vm, list: List, separator: &str, convert: impl Fn(&mut Vm, Value) -> Completion) -> Completion {
    if vm.scratch.joining.contains(&list.object) {
        return Ok(vm.string(""));
    }
    vm.scratch.joining.push(list.object);
    let mut joined = Builder::default();
    let finished = (0..list.length).try_for_each(|index| {
        joined.push(vm, if index > 0 { separator } else { "" })?;
        let item = list.get(vm, index)?;
        if item.is_nullish() { Ok(()) } else { convert(vm, item).and_then(|part| joined.push_value(vm, part)) }
    });
    vm.scratch.joining.pop();
    finished.map(|()| joined.finish(vm))
}

fn to_string(vm: &mut Vm, call: &Call) -> Completion {
    let object = vm.to_object(call.this)?.into();
    match vm.get_named(object, "join")? {
        Value::Unknown(_) => Err(Abort::Unknown),
        join if vm.is_callable(join) => vm.call(join, object, &[]),
        _ => class_text(vm, object),
    }
}

/// Strict equality, which an unknown of another type is known to fail.
fn equals(vm: &mut Vm, a: Value, b: Value) -> Completion<bool> {
    match vm.strict_equals(a, b) {
        Err(Abort::Unknown)
            if (a.is_unknown() || b.is_unknown()) && !vm.types_of(a).intersects(vm.types_of(b) & Types::ANY) =>
        {
            Ok(false)
        }
        answer => answer,
    }
}

fn search(vm: &mut Vm, list: List, wanted: Value, indices: impl Iterator<Item = u64>) -> Completion {
    for index in indices {
        let item = list.entry(vm, index)?;
        if item != Value::Hole && equals(vm, item, wanted)? {
            return Ok(number(index));
        }
    }
    Ok(Value::Number(-1.0))
}

fn index_of(vm: &mut Vm, call: &Call) -> Completion {
    if let &[wanted] = &call.args[..] {
        for (index, item) in (0..).zip(leading_items(vm, call.this)) {
            if item != Value::Hole && equals(vm, item, wanted)? {
                return Ok(number(index));
            }
        }
    }
    let list = List::of(vm, call.this)?;
    let start = if list.length == 0 { 0 } else { relative(vm, call.arg(1), list.length, 0)? };
    search(vm, list, call.arg(0), start..list.length)
}

fn last_index_of(vm: &mut Vm, call: &Call) -> Completion {
    let list = List::of(vm, call.this)?;
    let last = if list.length > 0 && call.args.len() > 1 { vm.to_integer(call.arg(1))? } else { -1.0 };
    let end = if last < 0.0 { last + list.length as f64 } else { last } + 1.0;
    search(vm, list, call.arg(0), (0..(end as u64).min(list.length)).rev())
}

fn includes(vm: &mut Vm, call: &Call) -> Completion {
    let (list, wanted) = (List::of(vm, call.this)?, call.arg(0));
    let start = if list.length == 0 { 0 } else { relative(vm, call.arg(1), list.length, 0)? };
    let is_nan = |value| matches!(value, Value::Number(number) if number.is_nan());
    let mut missing = Ok(false.into());
    for index in start..list.length {
        let item = list.get(vm, index)?;
        match equals(vm, item, wanted) {
            Ok(false) if !(is_nan(item) && is_nan(wanted)) => {}
            Err(Abort::Unknown) if item != wanted => missing = Err(Abort::Unknown),
            Ok(_) | Err(Abort::Unknown) => return Ok(true.into()),
            Err(abort) => return Err(abort),
        }
    }
    missing
}

fn at(vm: &mut Vm, call: &Call) -> Completion {
    let list = List::of(vm, call.this)?;
    list::position(vm, call.arg(0), list.length)?.map_or(Ok(Value::Undefined), |index| list.get(vm, index))
}

/// Adds an item, or its entries down to `depth` levels, and gives the next index.
fn flatten(vm: &mut Vm, target: ObjId, next: u64, item: Value, depth: f64) -> Completion<u64> {
    if depth < 1.0 || !list::is_array(vm, item)? {
        return define_item(vm, target, next, item).map(|()| next + u64::from(item != Value::Hole));
    }
    let list = List::of(vm, item)?;
    vm.deeper(|vm| flatten_entries(vm, target, next, list, depth - 1.0))
}

fn flatten_entries(vm: &mut Vm, target: ObjId, next: u64, list: List, depth: f64) -> Completion<u64> {
    (0..list.length).try_fold(next, |next, index| {
        let item = list.entry(vm, index)?;
        flatten(vm, target, next, item, depth)
    })
}

fn flat(vm: &mut Vm, call: &Call) -> Completion {
    let list = List::of(vm, call.this)?;
    let depth = if call.arg(0) == Value::Undefined { 1.0 } else { vm.to_integer(call.arg(0))? };
    let result = list::species_create(vm, list.object, 0)?;
    flatten_entries(vm, result, 0, list, depth).map(|_| result.into())
}

/// `$flattenInto(array, index, item)` gives the next index.
fn flatten_into(vm: &mut Vm, call: &Call) -> Completion {
    let (target, next) = (vm.require_object(call.arg(0))?, vm.to_number(call.arg(1))?);
    flatten(vm, target, next as u64, call.arg(2), 1.0).map(number)
}
