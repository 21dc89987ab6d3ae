//! The array methods as they work on data of unknown length.

use super::{Effect, Member, Prelude, Table, id};
use crate::machine::{Abort, Call, Completion, Flags, Key, Types, Value, Vm};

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
