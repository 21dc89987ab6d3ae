//! Applying decorators, as TypeScript's `experimentalDecorators` does. An unseen one leaves its subject in place.

use super::reflection::{descriptor_of, from_descriptor, insist, to_descriptor};
use super::{Member, Table, id};
use crate::machine::{Abort, Call, Completion, Descriptor, Key, ObjId, Slot, Types, Value, Vm, name};

const STANDARD: &str = "a standard decorator";

pub static TABLES: &[Table] = &[Table::extend(
    id::INTRINSICS,
    &[
        Member::aware("$decorateClass", 0, decorate_class),
        Member::aware("$decorateMethod", 0, |vm, call| decorate_member(vm, call, true)),
        Member::aware("$decorateField", 0, |vm, call| decorate_member(vm, call, false)),
        Member::aware("$hasAccessor", 0, has_accessor),
    ],
)];

/// `$decorateClass(class, ...decorators)` gives the class that takes its place.
fn decorate_class(vm: &mut Vm, call: &Call) -> Completion {
    let mut class = call.arg(0);
    for &decorator in call.args_from(1).iter().rev() {
        class = apply(vm, decorator, &[class])?.unwrap_or(class);
    }
    Ok(class)
}

/// `(target, key, ...decorators)`. A field has no descriptor until a decorator returns one.
fn decorate_member(vm: &mut Vm, call: &Call, is_method: bool) -> Completion {
    let (target, key) = (vm.require_object(call.arg(0))?, call.arg(1));
    let mut descriptor = if is_method { describe(vm, target, key)? } else { Value::Undefined };
    for &decorator in call.args_from(2).iter().rev() {
        let given = if decorator.is_unknown() { vm.unknown(Types::ANY) } else { descriptor };
        descriptor = apply(vm, decorator, &[target.into(), key, given])?.unwrap_or(descriptor);
        if vm.is_callable(descriptor) {
            return Err(vm.unsupported(STANDARD));
        }
    }
    if let Value::Object(descriptor) = descriptor {
        vm.to_key(key).and_then(|key| redefine(vm, target, key, descriptor))?;
    }
    Ok(Value::Undefined)
}

/// The replacement that a decorator returns, if any.
fn apply(vm: &mut Vm, decorator: Value, args: &[Value]) -> Completion<Option<Value>> {
    if takes_context(vm, decorator) {
        return Err(vm.unsupported(STANDARD));
    }
    Ok(vm.call(decorator, Value::Undefined, args)?.as_object().map(Value::Object))
}

/// Whether its parameters show that a decorator is written for the standard's `(value, context)`.
fn takes_context(vm: &Vm, decorator: Value) -> bool {
    let Some(code) = decorator.as_object().and_then(|function| vm.code_behind(function)) else { return false };
    let (function, unit) = (vm.program.function(code), vm.program.locate(code).unit);
    let bindings = &vm.program.units[unit as usize].code.bindings;
    let is_context = |binding: u32| {
        let name = bindings[binding as usize].name.to_ascii_lowercase();
        name.contains("context") || name.contains("ctx")
    };
    function.length == 2
        && (function.slots[1].is_none_or(is_context)
            || vm.program.source(unit, function.span).contains("DecoratorContext"))
}

/// Unseen code leaves methods alone, so this holds even once another decorator has been given the target.
fn describe(vm: &mut Vm, target: ObjId, key: Value) -> Completion {
    let property =
        if key.is_unknown() { None } else { vm.to_key(key).and_then(|key| vm.stored_property(target, key))? };
    Ok(match property {
        Some(property) => from_descriptor(vm, descriptor_of(property)?),
        None => vm.unknown(Types::OBJECT),
    })
}

fn redefine(vm: &mut Vm, target: ObjId, key: Key, descriptor: ObjId) -> Completion<()> {
    let current = vm.stored_property(target, key)?;
    let change = if !vm.object(descriptor).is_vague() {
        to_descriptor(vm, descriptor.into())?
    } else if current.is_some_and(|property| property.slot.data().is_some()) {
        Descriptor { value: Some(vm.get(descriptor.into(), name::VALUE)?), ..Descriptor::default() }
    } else {
        return Err(Abort::Unknown);
    };
    if !vm.object(target).is_vague() {
        return vm.define(target, key, change).and_then(|done| insist(vm, done));
    }
    vm.object_mut(target).properties.insert(key, change.applied_to(current));
    // Whoever holds the target now holds these too.
    let accessors = [change.get, change.set].into_iter().flatten().flatten().map(Value::Object);
    accessors.chain(change.value).try_for_each(|function| vm.lose_track(function))
}

/// `$hasAccessor(instance, name)`
fn has_accessor(vm: &mut Vm, call: &Call) -> Completion {
    let (instance, key) = (call.arg(0).as_object(), vm.to_key(call.arg(1))?);
    let found = instance.and_then(|start| vm.prototype_chain(start).find_map(|id| vm.object(id).properties.get(key)));
    Ok(found.is_some_and(|property| matches!(property.slot, Slot::Accessor { .. })).into())
}
