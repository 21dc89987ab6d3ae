//! `WeakRef`, and whether the collector could take its target.

use std::hash::Hash;

use rustc_hash::FxHashSet;

use super::{Hosts, Member, Prelude, Table, id};
use crate::machine::{Call, Completion, Kind, ObjId, Reference, Value, Vm, name};

static WEAK_REF: Prelude = Prelude::new(include_str!("weak_ref.js"));

pub static TABLES: &[Table] = &[
    Table::extend(id::GLOBAL, &[Member::On(Hosts::MODERN, &[Member::Scripts(&WEAK_REF, "WeakRef")])]),
    Table::extend(id::INTRINSICS, &[Member::aware("$isHeldElsewhere", 1, is_held_elsewhere)]),
];

/// `$isHeldElsewhere(cell)`: the program surely has a strong reference to `cell.value`.
fn is_held_elsewhere(vm: &mut Vm, call: &Call) -> Completion {
    let cell = vm.require_object(call.arg(0))?;
    let (Value::Object(target) | Value::Symbol(target)) = vm.get(cell.into(), name::VALUE)? else {
        return Ok(false.into());
    };
    let state = &vm.state;
    let mut pending = vec![id::GLOBAL, id::GLOBAL_LEXICALS];
    add_objects(&(&state.stack, &state.event_loop), &mut pending);
    let mut seen = FxHashSet::from_iter([cell]);
    while !seen.contains(&target)
        && let Some(id) = pending.pop()
    {
        if seen.insert(id) {
            add_strongly_held(vm, id, &mut pending);
        }
    }
    vm.charge(4 * seen.len()).map(|()| seen.contains(&target).into())
}

fn add_objects(data: &impl Hash, objects: &mut Vec<ObjId>) {
    Reference::each(data, |reference| {
        if let Reference::Object(id) = reference {
            objects.push(id);
        }
    });
}

/// Leaves out what unseen code may have dropped, and the fields of models, such as the target of a `WeakRef`.
fn add_strongly_held(vm: &Vm, id: ObjId, objects: &mut Vec<ObjId>) {
    let object = vm.object(id);
    let is_weak = matches!(&object.kind, Kind::Collection(table) if table.flavor.is_weak());
    if !is_weak && !object.is_vague() {
        add_objects(&(object.proto, &object.kind), objects);
        let properties = object.properties.entries().iter().filter(|entry| !vm.is_model_state(entry.0));
        properties.for_each(|property| add_objects(property, objects));
    }
}
