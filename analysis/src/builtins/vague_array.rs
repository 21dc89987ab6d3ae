//! The array methods as they work on data of unknown length.

use super::{Effect, Member, Prelude, Table, id};
use crate::machine::{Abort, Call, Completion, Flags, Key, Kind, Types, Value, Vm};

static METHODS: Prelude = Prelude::new(include_str!("vague_array.js"));

pub static TABLES: &[Table] = &[Table::dictionary(
    id::VAGUE_ARRAY,
    &[
        Member::Scripts(&METHODS, "forEach map flatMap filter some every find findLast findIndex findLastIndex"),
        Member::Scripts(&METHODS, "reduce reduceRight sort toSorted"),
        Member::method("push", 1, Effect::ChangesThis, push),
    ],
)];

pub fn vague_array_method(vm: &mut Vm, key: Key) -> Completion<Option<Value>> {
    if vm.object(id::VAGUE_ARRAY).properties.get(key).is_none() {
        return Ok(None);
    }
    vm.get(id::VAGUE_ARRAY.into(), key).map(Some)
}

/// The items of an array of unknown length that has kept its samples.
pub fn samples(vm: &Vm, value: Value) -> Option<Vec<Value>> {
    let object = vm.object(value.as_object()?);
    match &object.kind {
        Kind::Array(items) if object.flags & (Flags::SAMPLED | Flags::OPEN) == Flags::SAMPLED => Some(items.clone()),
        _ => None,
    }
}

/// The items with which an array of unknown length surely begins. One that a loop has filled is kept for its promises
/// or functions, and does not show where the turns that were not run belong.
pub fn leading_items(vm: &Vm, value: Value) -> Vec<Value> {
    let samples = samples(vm, value).filter(|items| !items.iter().any(|&item| vm.is_worth_following(item)));
    samples.into_iter().flatten().take_while(|item| !item.is_unknown()).collect()
}

pub fn list_of_samples(vm: &mut Vm, samples: Vec<Value>) -> Value {
    let list = vm.new_array(samples);
    vm.object_mut(list).flags |= Flags::SAMPLED;
    list.into()
}

/// A sampled array takes more samples.
fn push(vm: &mut Vm, call: &Call) -> Completion {
    let array = vm.require_object(call.this)?;
    if !vm.object(array).flags.contains(Flags::SAMPLED) || vm.object(array).flags.contains(Flags::OPEN) {
        return Err(Abort::Unknown);
    }
    call.args.iter().try_for_each(|&item| vm.append(array, item))?;
    vm.forget_unseen_state();
    Ok(vm.unknown(Types::NUMBER | Types::TRUTHY))
}
