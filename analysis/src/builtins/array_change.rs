//! The array methods that change the array, and their copying twins.

use super::array_read::{COPIES, copy_range};
use super::list::{self, LONGEST, List, number, relative};
use super::{Effect, Hosts, Member, Table, id};
use crate::bytecode::ErrorKind;
use crate::machine::{Call, Completion, Value, Vm};

pub static TABLES: &[Table] = &[Table::extend(
    id::ARRAY_PROTO,
    &[
        Member::method("push", 1, Effect::ChangesThis, push),
        Member::method("pop", 0, Effect::ChangesThis, pop),
        Member::method("shift", 0, Effect::ChangesThis, shift),
        Member::method("unshift", 1, Effect::ChangesThis, unshift),
        Member::method("splice", 2, Effect::ChangesThis, splice),
        Member::method("reverse", 0, Effect::UpdatesThis, reverse),
        Member::method("fill", 1, Effect::UpdatesThis, fill),
        Member::method("copyWithin", 2, Effect::UpdatesThis, copy_within),
        Member::On(
            Hosts::MODERN,
            &[
                Member::method("toReversed", 0, COPIES, to_reversed),
                Member::method("toSpliced", 2, COPIES, to_spliced),
                Member::method("with", 2, COPIES, with),
            ],
        ),
    ],
)];

/// Replaces `removed` entries by `added`, and gives the new length.
fn replace(vm: &mut Vm, list: List, start: u64, removed: u64, added: &[Value]) -> Completion {
    let (end, count) = (start + removed, added.len() as u64);
    let length = list.length - removed + count;
    if length > LONGEST {
        return Err(vm.type_error());
    }
    vm.reserve(size_of_val(added))?;
    if let Some(items) = list.dense_mut(vm) {
        if start == list.length {
            items.extend_from_slice(added);
        } else {
            items.splice(start as usize..end as usize, added.iter().copied());
        }
        return vm.charge((list.length - end) as usize / 128 + added.len()).map(|()| number(length));
    }
    if count != removed {
        list.shift(vm, end, start + count, list.length - end)?;
    }
    (length..list.length).rev().try_for_each(|index| list.store(vm, index, Value::Hole))?;
    (start..).zip(added).try_for_each(|(index, &item)| list.store(vm, index, item))?;
    list.set_length(vm, length)
}

fn push(vm: &mut Vm, call: &Call) -> Completion {
    let list = List::of(vm, call.this)?;
    replace(vm, list, list.length, 0, &call.args)
}

fn unshift(vm: &mut Vm, call: &Call) -> Completion {
    let list = List::of(vm, call.this)?;
    replace(vm, list, 0, 0, &call.args)
}

fn remove(vm: &mut Vm, list: List, index: u64) -> Completion {
    if list.length == 0 {
        return list.set_length(vm, 0).map(|_| Value::Undefined);
    }
    let item = list.get(vm, index)?;
    replace(vm, list, index, 1, &[]).map(|_| item)
}

fn pop(vm: &mut Vm, call: &Call) -> Completion {
    let list = List::of(vm, call.this)?;
    remove(vm, list, list.length.saturating_sub(1))
}

fn shift(vm: &mut Vm, call: &Call) -> Completion {
    let list = List::of(vm, call.this)?;
    remove(vm, list, 0)
}

/// Where a splice starts, and how many entries it removes.
fn spliced_range(vm: &mut Vm, list: List, call: &Call) -> Completion<(u64, u64)> {
    let start = relative(vm, call.arg(0), list.length, 0)?;
    let removed = match call.args.len() {
        0 => 0,
        1 => list.length - start,
        _ => (vm.to_integer(call.arg(1))? as u64).min(list.length - start),
    };
    if list.length - removed + call.args_from(2).len() as u64 > LONGEST {
        Err(vm.type_error())
    } else {
        Ok((start, removed))
    }
}

fn splice(vm: &mut Vm, call: &Call) -> Completion {
    let list = List::of(vm, call.this)?;
    let (start, removed) = spliced_range(vm, list, call)?;
    let result = copy_range(vm, list, start, removed)?;
    replace(vm, list, start, removed, call.args_from(2)).map(|_| result)
}

fn reverse(vm: &mut Vm, call: &Call) -> Completion {
    let list = List::of(vm, call.this)?;
    if let Some(items) = list.dense_mut(vm) {
        items.reverse();
        return vm.charge(list.length as usize / 8).map(|()| call.this);
    }
    for low in 0..list.length / 2 {
        let high = list.length - 1 - low;
        let (first, last) = (list.entry(vm, low)?, list.entry(vm, high)?);
        if (first, last) != (Value::Hole, Value::Hole) {
            list.store(vm, low, last)?;
            list.store(vm, high, first)?;
        }
    }
    Ok(list.object.into())
}

fn fill(vm: &mut Vm, call: &Call) -> Completion {
    let list = List::of(vm, call.this)?;
    let start = relative(vm, call.arg(1), list.length, 0)?;
    let end = relative(vm, call.arg(2), list.length, list.length)?.max(start);
    if let Some(items) = list.dense_mut(vm) {
        items[start as usize..end as usize].fill(call.arg(0));
        return vm.charge((end - start) as usize / 8).map(|()| call.this);
    }
    (start..end).try_for_each(|index| list.store(vm, index, call.arg(0))).map(|()| list.object.into())
}

fn copy_within(vm: &mut Vm, call: &Call) -> Completion {
    let list = List::of(vm, call.this)?;
    let to = relative(vm, call.arg(0), list.length, 0)?;
    let from = relative(vm, call.arg(1), list.length, 0)?;
    let end = relative(vm, call.arg(2), list.length, list.length)?;
    list.shift(vm, from, to, end.saturating_sub(from).min(list.length - to)).map(|()| list.object.into())
}

fn to_reversed(vm: &mut Vm, call: &Call) -> Completion {
    let list = List::of(vm, call.this)?;
    list::check_length(vm, list.length)?;
    let items = (0..list.length).rev().map(|index| list.get(vm, index)).collect::<Completion<_>>()?;
    Ok(vm.new_array(items).into())
}

fn replaced_copy(vm: &mut Vm, list: List, start: u64, removed: u64, added: &[Value]) -> Completion {
    list::check_length(vm, list.length - removed + added.len() as u64)?;
    let mut items = list.values(vm, 0..start)?;
    items.extend_from_slice(added);
    items.extend(list.values(vm, start + removed..list.length)?);
    Ok(vm.new_array(items).into())
}

fn to_spliced(vm: &mut Vm, call: &Call) -> Completion {
    let list = List::of(vm, call.this)?;
    let (start, removed) = spliced_range(vm, list, call)?;
    replaced_copy(vm, list, start, removed, call.args_from(2))
}

fn with(vm: &mut Vm, call: &Call) -> Completion {
    let list = List::of(vm, call.this)?;
    let index = list::position(vm, call.arg(0), list.length)?.ok_or_else(|| vm.unworded_error(ErrorKind::Range))?;
    replaced_copy(vm, list, index, 1, &[call.arg(1)])
}
