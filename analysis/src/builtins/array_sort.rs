//! Sorting: what `array_sort.js` needs of the machine.

use super::{Hosts, Member, Prelude, Table, id};
use crate::Host;
use crate::bytecode::{Op, Usage};
use crate::machine::{Abort, Call, Completion, Types, Value, Vm};

static SORT: Prelude = Prelude::new(include_str!("array_sort.js"));
static MERGE: Prelude = Prelude::new(include_str!("array_merge.js"));

pub static TABLES: &[Table] = &[
    Table::extend(
        id::ARRAY_PROTO,
        &[Member::Scripts(&SORT, "sort"), Member::On(Hosts::MODERN, &[Member::Scripts(&SORT, "toSorted")])],
    ),
    Table::extend(
        id::INTRINSICS,
        &[
            Member::Scripts(&MERGE, "$runMerger"),
            Member::aware("$sortOrder", 1, sort_order),
            Member::aware("$sortAsText", 1, sort_as_text),
            Member::aware("$shuffle", 1, shuffle),
            Member::aware("$sortingHost", 0, sorting_host),
            Member::aware("$showsEffects", 1, shows_effects),
        ],
    ),
];

fn sorting_host(vm: &mut Vm, _: &Call) -> Completion {
    let name = match vm.host {
        Host::Node => "node",
        Host::Node10 => "node10",
        Host::Browser => "browser",
    };
    Ok(Value::String(vm.strings.intern(name)))
}

/// `$showsEffects(f)`: the function's own code prints, or may change something outside it.
fn shows_effects(vm: &mut Vm, call: &Call) -> Completion {
    let Some(code) = call.arg(0).as_object().and_then(|function| vm.code_behind(function)) else {
        return Ok(false.into());
    };
    let function = vm.program.function(code);
    let changes = function.captures.iter().any(|capture| capture.usage.intersects(Usage::ASSIGNED | Usage::TOUCHED))
        || function.ops.iter().any(|op| matches!(op, Op::SetGlobal(_)));
    Ok((changes || vm.holds_print(code)).into())
}

/// `$sortOrder(answer)` is a comparator's answer as a number, or undefined where it is unknown.
fn sort_order(vm: &mut Vm, call: &Call) -> Completion {
    match vm.to_number(call.arg(0)) {
        Err(Abort::Unknown) => Ok(Value::Undefined),
        order => order.map(|order| if order.is_nan() { 0.0 } else { order }.into()),
    }
}

/// `$sortAsText(items)` gives them in the default order.
fn sort_as_text(vm: &mut Vm, call: &Call) -> Completion {
    let items = vm.to_list(call.arg(0))?;
    if items.len() < 2 {
        return Ok(call.arg(0));
    }
    let mut keyed = match items.iter().map(|&item| Ok((vm.to_text(item)?, item))).collect::<Completion<Vec<_>>>() {
        Err(Abort::Unknown) => return shuffle(vm, call),
        keyed => keyed?,
    };
    let weight: usize = keyed.iter().map(|entry| 1 + entry.0.len() / 32).sum();
    vm.charge(weight * keyed.len().ilog2() as usize)?;
    keyed.sort_by(|a, b| a.0.encode_utf16().cmp(b.0.encode_utf16()));
    Ok(vm.new_array(keyed.into_iter().map(|entry| entry.1).collect()).into())
}

/// `$shuffle(items)` gives them in an unknown order.
fn shuffle(vm: &mut Vm, call: &Call) -> Completion {
    let items = vm.to_list(call.arg(0))?;
    let types = items.iter().map(|&item| vm.types_of(item)).reduce(Types::join).unwrap_or(Types::ANY);
    let shuffled = items.into_iter().map(|item| vm.lose_track(item).map(|()| vm.unknown(types)));
    let shuffled = shuffled.collect::<Completion<_>>()?;
    Ok(vm.new_array(shuffled).into())
}
