//! The operations on prototypes, descriptors and integrity that `Object`, `Reflect` and proxies share.

use super::function::is_sloppy_function;
use super::object::RECORD;
use super::vague_array::list_of_samples;
use super::{id, proxy};
use crate::machine::{
    Abort, Attributes, Completion, Descriptor, Flags, Key, Kind, ObjId, Property, Slot, Types, Value, Vm, name,
};

fn is_proxy(vm: &Vm, object: ObjId) -> bool {
    matches!(vm.object(object).kind, Kind::Proxy { .. })
}

/// `[[GetPrototypeOf]]`, as a program sees it.
pub fn prototype_value(vm: &mut Vm, object: ObjId) -> Completion {
    Ok(vm.prototype_of(object)?.map_or(Value::Null, |proto| vm.stood_in_for(proto).unwrap_or(proto.into())))
}

/// What a program offers as a prototype.
pub fn to_prototype(vm: &mut Vm, value: Value) -> Completion<Option<ObjId>> {
    match value {
        Value::Null => Ok(None),
        Value::Unknown(_) => Ok(Some(vm.stand_in_for(value, id::OBJECT_PROTO))),
        _ => vm.require_object(value).map(Some),
    }
}

/// `[[SetPrototypeOf]]`
pub fn set_prototype(vm: &mut Vm, object: ObjId, proto: Option<ObjId>) -> Completion<bool> {
    if is_proxy(vm, object) {
        return proxy::set_prototype(vm, object, proto);
    } else if vm.object(object).proto == proto {
        return Ok(true);
    }
    let chain: Vec<ObjId> = proto.into_iter().flat_map(|parent| vm.prototype_chain(parent)).collect();
    vm.charge(chain.len())?;
    let allowed = object != id::OBJECT_PROTO && is_extensible(vm, object)? && !chain.contains(&object);
    if allowed {
        vm.object_mut(object).proto = proto;
    }
    Ok(allowed)
}

/// `[[IsExtensible]]`
pub fn is_extensible(vm: &mut Vm, object: ObjId) -> Completion<bool> {
    if is_proxy(vm, object) {
        return proxy::is_extensible(vm, object);
    }
    Ok(!vm.object(object).flags.contains(Flags::NOT_EXTENSIBLE))
}

/// `[[PreventExtensions]]`
pub fn prevent_extensions(vm: &mut Vm, object: ObjId) -> Completion<bool> {
    if is_proxy(vm, object) {
        return proxy::prevent_extensions(vm, object);
    }
    vm.furnish(object);
    vm.object_mut(object).flags |= Flags::NOT_EXTENSIBLE;
    Ok(true)
}

/// Turns a refusal into a TypeError.
pub fn insist(vm: &mut Vm, done: bool) -> Completion<()> {
    if done { Ok(()) } else { Err(vm.type_error()) }
}

/// SetIntegrityLevel.
pub fn restrict(vm: &mut Vm, value: Value, frozen: bool) -> Completion {
    let Some(object) = value.as_object().filter(|&object| !vm.object(object).is_vague()) else { return Ok(value) };
    prevent_extensions(vm, object).and_then(|done| insist(vm, done))?;
    for key in vm.own_keys(object)? {
        let is_data = frozen && matches!(vm.own_property(object, key)?, Some(Property { slot: Slot::Data(_), .. }));
        let change =
            Descriptor { configurable: Some(false), writable: is_data.then_some(false), ..Descriptor::default() };
        vm.define(object, key, change).and_then(|done| insist(vm, done))?;
    }
    Ok(value)
}

/// TestIntegrityLevel.
pub fn is_restricted(vm: &mut Vm, value: Value, forbidden: Attributes) -> Completion {
    let Value::Object(object) = value else {
        return if vm.may_be_object(value) { Err(Abort::Unknown) } else { Ok(true.into()) };
    };
    if !vm.object(object).is_vague() && is_extensible(vm, object)? {
        return Ok(false.into());
    }
    for key in vm.own_keys(object)? {
        if vm.own_property(object, key)?.is_some_and(|property| property.attributes.intersects(forbidden)) {
            return Ok(false.into());
        }
    }
    Ok(true.into())
}

/// ToPropertyDescriptor.
pub fn to_descriptor(vm: &mut Vm, value: Value) -> Completion<Descriptor> {
    let object = vm.require_object(value)?;
    let field = |vm: &mut Vm, name| {
        let key = vm.key(name);
        vm.has(object, key)?.then(|| vm.get(value, key)).transpose()
    };
    let flag = |vm: &mut Vm, name| field(vm, name)?.map(|flag| vm.truthy(flag)).transpose();
    let function = |vm: &mut Vm, name| match field(vm, name)? {
        None => Ok(None),
        Some(Value::Undefined) => Ok(Some(None)),
        Some(function) => vm.require_callable(function)?.as_object().map(|id| Some(Some(id))).ok_or(Abort::Unknown),
    };
    let descriptor = Descriptor {
        enumerable: flag(vm, "enumerable")?,
        configurable: flag(vm, "configurable")?,
        value: field(vm, "value")?,
        writable: flag(vm, "writable")?,
        get: function(vm, "get")?,
        set: function(vm, "set")?,
    };
    insist(vm, !(descriptor.is_accessor() && descriptor.is_data())).map(|()| descriptor)
}

/// FromPropertyDescriptor.
pub fn from_descriptor(vm: &mut Vm, descriptor: Descriptor) -> Value {
    let function = |function: Option<ObjId>| function.map_or(Value::Undefined, Value::Object);
    let fields = [
        ("value", descriptor.value),
        ("writable", descriptor.writable.map(Value::Bool)),
        ("get", descriptor.get.map(function)),
        ("set", descriptor.set.map(function)),
        ("enumerable", descriptor.enumerable.map(Value::Bool)),
        ("configurable", descriptor.configurable.map(Value::Bool)),
    ];
    record(vm, fields.into_iter().filter_map(|(name, value)| Some((name, value?))))
}

/// A new ordinary object with these properties.
pub fn record<'a>(vm: &mut Vm, fields: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    let object = vm.new_object();
    for (name, value) in fields {
        let key = vm.key(name);
        vm.put(object, key, value);
    }
    object.into()
}

pub fn descriptor_of(Property { slot, attributes }: Property) -> Completion<Descriptor> {
    match slot {
        Slot::Data(value) => Ok(Descriptor::data(value, attributes)),
        Slot::Accessor { get, set } => {
            let flags = Descriptor::data(Value::Undefined, attributes);
            Ok(Descriptor { get: Some(get), set: Some(set), value: None, writable: None, ..flags })
        }
        _ => Err(Abort::Unknown),
    }
}

/// An own property's descriptor object, or undefined.
pub fn describe_property(vm: &mut Vm, object: ObjId, key: Key) -> Completion {
    let Some(property) = vm.own_property(object, key)? else { return Ok(Value::Undefined) };
    // Versions of V8 differ in whether it is an accessor.
    if key == name::STACK && matches!(vm.object(object).kind, Kind::Error) {
        return Ok(vm.unknown(RECORD));
    }
    Ok(from_descriptor(vm, descriptor_of(property)?))
}

/// Versions of V8 differ in the members of a built-in and their order, and in whether a sloppy function has more.
pub fn has_varying_keys(vm: &Vm, object: ObjId) -> bool {
    let is_member = |entry: &(Key, Property)| !matches!(entry.0, name::LENGTH | name::NAME | name::PROTOTYPE);
    let has_members = || vm.object(object).properties.entries().iter().any(is_member);
    (vm.is_built_in(object) && has_members()) || is_sloppy_function(vm, object.into())
}

/// An array of an object's own keys, hidden or not. Where they vary, only a function's first two are known.
pub fn own_key_list(vm: &mut Vm, object: ObjId, is_wanted: impl Fn(&Key) -> bool) -> Completion {
    let keys = vm.own_keys(object)?.into_iter().filter(is_wanted);
    if !has_varying_keys(vm, object) {
        return Ok(key_list(vm, keys));
    }
    let is_function = vm.is_callable(object.into());
    let leading = keys.take_while(|key| is_function && matches!(*key, name::LENGTH | name::NAME));
    let mut samples: Vec<Value> = leading.map(|key| vm.key_value(key)).collect();
    samples.push(vm.unknown(Types::STRING | Types::SYMBOL_OR_BIG_INT));
    Ok(list_of_samples(vm, samples))
}

pub fn key_list(vm: &mut Vm, keys: impl IntoIterator<Item = Key>) -> Value {
    let keys = keys.into_iter().map(|key| vm.key_value(key)).collect();
    vm.new_array(keys).into()
}

/// Visits each own enumerable string key that is still there when its turn comes.
pub fn each_enumerable(
    vm: &mut Vm,
    object: ObjId,
    mut visit: impl FnMut(&mut Vm, Key) -> Completion<()>,
) -> Completion<()> {
    for key in vm.own_keys(object)? {
        if !matches!(key, Key::Symbol(_)) && vm.is_enumerable(object, key)? {
            visit(vm, key)?;
        }
    }
    Ok(())
}

pub fn enumerable_keys(vm: &mut Vm, object: ObjId) -> Completion<Vec<Key>> {
    let mut keys = Vec::new();
    each_enumerable(vm, object, |_, key| {
        keys.push(key);
        Ok(())
    })?;
    Ok(keys)
}
