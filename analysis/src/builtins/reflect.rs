//! `Reflect`.

use super::object::OPTIONAL_RECORD;
use super::reflection::{self, insist};
use super::{Effect, Member, Table, function, id};
use crate::machine::{Abort, Call, Completion, Key, ObjId, Types, Value, Vm};

pub static TABLES: &[Table] = &[
    Table::object(
        id::REFLECT,
        &[
            Member::aware("apply", 3, |vm, call| function::apply(vm, call.arg(0), call.arg(1), Some(call.arg(2)))),
            Member::aware("construct", 2, construct),
            Member::reads("get", 2, Types::ANY, |vm, call| {
                let (target, key) = target_and_key(vm, call)?;
                vm.get_from(target, key, call.args.get(2).copied().unwrap_or(target.into()))
            }),
            Member::method("set", 3, Effect::ChangesFirst, |vm, call| {
                let (target, key) = target_and_key(vm, call)?;
                vm.set_from(target, key, call.arg(2), call.args.get(3).copied().unwrap_or(target.into()))
                    .map(Value::Bool)
            }),
            Member::reads("has", 2, Types::BOOLEAN, |vm, call| {
                target_and_key(vm, call).and_then(|(target, key)| vm.has(target, key)).map(Value::Bool)
            }),
            Member::method("deleteProperty", 2, Effect::ChangesFirst, |vm, call| {
                target_and_key(vm, call).and_then(|(target, key)| vm.delete(target, key)).map(Value::Bool)
            }),
            Member::method("defineProperty", 3, Effect::ChangesFirst, |vm, call| {
                let ((target, key), descriptor) =
                    (target_and_key(vm, call)?, reflection::to_descriptor(vm, call.arg(2))?);
                vm.define(target, key, descriptor).map(Value::Bool)
            }),
            Member::reads("getOwnPropertyDescriptor", 2, OPTIONAL_RECORD, |vm, call| {
                target_and_key(vm, call).and_then(|(target, key)| reflection::describe_property(vm, target, key))
            }),
            Member::method("ownKeys", 1, Effect::Lists(Types::STRING.union(Types::SYMBOL_OR_BIG_INT)), |vm, call| {
                vm.require_object(call.arg(0)).and_then(|target| reflection::own_key_list(vm, target, |_| true))
            }),
            Member::reads("getPrototypeOf", 1, Types::ANY, |vm, call| {
                vm.require_object(call.arg(0)).and_then(|target| reflection::prototype_value(vm, target))
            }),
            Member::method("setPrototypeOf", 2, Effect::ChangesFirst, |vm, call| {
                let (target, proto) = (vm.require_object(call.arg(0))?, reflection::to_prototype(vm, call.arg(1))?);
                reflection::set_prototype(vm, target, proto).map(Value::Bool)
            }),
            Member::reads("isExtensible", 1, Types::BOOLEAN, |vm, call| {
                vm.require_object(call.arg(0)).and_then(|target| reflection::is_extensible(vm, target)).map(Value::Bool)
            }),
            Member::reads("preventExtensions", 1, Types::BOOLEAN, |vm, call| {
                let target = vm.require_object(call.arg(0))?;
                reflection::prevent_extensions(vm, target).map(Value::Bool)
            }),
            Member::Tag("Reflect"),
        ],
    )
    // Libraries for decorators add their metadata functions to it.
    .partial("Reflect"),
    Table::extend(id::GLOBAL, &[Member::Object("Reflect", id::REFLECT)]),
];

fn target_and_key(vm: &mut Vm, call: &Call) -> Completion<(ObjId, Key)> {
    Ok((vm.require_object(call.arg(0))?, vm.to_key(call.arg(1))?))
}

fn construct(vm: &mut Vm, call: &Call) -> Completion {
    let (class, new_target) = (call.arg(0), call.args.get(2).copied().unwrap_or(call.arg(0)));
    for function in [class, new_target] {
        insist(vm, function.is_unknown() || vm.is_constructor(function))?;
    }
    if new_target.is_unknown() && !class.is_unknown() {
        return Err(Abort::Unknown);
    }
    let args = vm.spread_arguments(call.arg(1))?;
    vm.construct(class, &args, new_target)
}
