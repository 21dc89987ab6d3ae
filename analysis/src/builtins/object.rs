//! `Object` and `Object.prototype`.

use super::failure::to_present_object;
use super::reflection::{self, describe_property, insist, is_restricted, key_list, restrict, to_descriptor};
use super::{Effect, Hosts, Member, Native, Prelude, Table, id, list};
use crate::machine::{
    Abort, Access, Attributes, Call, Completion, Descriptor, Key, Kind, ObjId, Slot, Types, Value, Vm, name,
};

static GROUP_BY: Prelude = Prelude::new(include_str!("group_by.js"));

/// An object that is not a promise.
pub const RECORD: Types = Types::OBJECT.union(Types::NOT_THENABLE);
pub const OPTIONAL_RECORD: Types = RECORD.union(Types::UNDEFINED);

pub static TABLES: &[Table] = &[
    Table::class(
        id::OBJECT,
        Native::new("Object", 1, construct),
        id::OBJECT_PROTO,
        &[
            Member::method("keys", 1, Effect::Lists(Types::STRING), keys),
            Member::method("values", 1, Effect::Lists(Types::ANY), |vm, call| entries(vm, call, false)),
            Member::method("entries", 1, Effect::Lists(RECORD), |vm, call| entries(vm, call, true)),
            Member::method("assign", 2, Effect::UpdatesFirst, assign),
            Member::reads("create", 2, RECORD, create),
            Member::reads("is", 2, Types::BOOLEAN, |vm, call| vm.same_value(call.arg(0), call.arg(1)).map(Value::Bool)),
            Member::method("defineProperty", 3, Effect::UpdatesFirst, define_property),
            Member::method("defineProperties", 2, Effect::UpdatesFirst, |vm, call| {
                vm.require_object(call.arg(0)).and_then(|object| define_properties(vm, object, call.arg(1)))
            }),
            Member::reads("getOwnPropertyDescriptor", 2, OPTIONAL_RECORD, |vm, call| {
                let (object, key) = (vm.to_object(call.arg(0))?, vm.to_key(call.arg(1))?);
                describe_property(vm, object, key)
            }),
            Member::reads("getOwnPropertyDescriptors", 1, RECORD, descriptors),
            Member::method("getOwnPropertyNames", 1, Effect::Lists(Types::STRING), |vm, call| {
                own_keys(vm, call, false)
            }),
            Member::method("getOwnPropertySymbols", 1, Effect::Lists(Types::SYMBOL_OR_BIG_INT), |vm, call| {
                own_keys(vm, call, true)
            }),
            Member::reads("getPrototypeOf", 1, Types::ANY, |vm, call| get_prototype(vm, call.arg(0))),
            Member::method("setPrototypeOf", 2, Effect::UpdatesFirst, |vm, call| {
                set_prototype(vm, call.arg(0), call.arg(1))
            }),
            Member::method("freeze", 1, Effect::UpdatesFirst, freeze),
            Member::method("seal", 1, Effect::UpdatesFirst, |vm, call| restrict(vm, call.arg(0), false)),
            Member::method("preventExtensions", 1, Effect::UpdatesFirst, prevent_extensions),
            Member::reads("isFrozen", 1, Types::BOOLEAN, |vm, call| is_restricted(vm, call.arg(0), Attributes::HIDDEN)),
            Member::reads("isSealed", 1, Types::BOOLEAN, |vm, call| {
                is_restricted(vm, call.arg(0), Attributes::CONFIGURABLE)
            }),
            Member::reads("isExtensible", 1, Types::BOOLEAN, is_extensible),
            Member::On(
                Hosts::MODERN,
                &[
                    Member::reads("fromEntries", 1, RECORD, from_entries),
                    Member::reads("hasOwn", 2, Types::BOOLEAN, |vm, call| {
                        let (object, key) = (vm.to_object(call.arg(0))?, vm.to_key(call.arg(1))?);
                        Ok(vm.own_property(object, key)?.is_some().into())
                    }),
                    Member::Scripts(&GROUP_BY, "groupBy"),
                ],
            ),
        ],
    ),
    Table::dictionary(
        id::OBJECT_PROTO,
        &[
            Member::reads("hasOwnProperty", 1, Types::BOOLEAN, |vm, call| {
                let (key, object) = (vm.to_key(call.arg(0))?, vm.to_object(call.this)?);
                Ok(vm.own_property(object, key)?.is_some().into())
            }),
            Member::reads("propertyIsEnumerable", 1, Types::BOOLEAN, |vm, call| {
                let (key, object) = (vm.to_key(call.arg(0))?, vm.to_object(call.this)?);
                vm.is_enumerable(object, key).map(Value::Bool)
            }),
            Member::reads("isPrototypeOf", 1, Types::BOOLEAN, is_prototype_of),
            Member::reads("toString", 0, Types::STRING.union(Types::TRUTHY), |vm, call| class_text(vm, call.this)),
            Member::reads("toLocaleString", 0, Types::STRING, |vm, call| vm.invoke(call.this, name::TO_STRING, &[])),
            Member::reads("valueOf", 0, Types::ANY, |vm, call| vm.to_object(call.this).map(Value::Object)),
            Member::Accessor(
                Native::new("get __proto__", 0, |vm, call| get_prototype(vm, call.this)),
                Native::new("set __proto__", 1, set_proto_property).with(Effect::ChangesThis),
            ),
            Member::method("__defineGetter__", 2, Effect::ChangesThis, |vm, call| define_accessor(vm, call, true)),
            Member::method("__defineSetter__", 2, Effect::ChangesThis, |vm, call| define_accessor(vm, call, false)),
            Member::reads("__lookupGetter__", 1, Types::ANY, |vm, call| look_up_accessor(vm, call, true)),
            Member::reads("__lookupSetter__", 1, Types::ANY, |vm, call| look_up_accessor(vm, call, false)),
        ],
    ),
    Table::extend(id::GLOBAL, &[Member::Object("Object", id::OBJECT)]),
    Table::extend(
        id::INTRINSICS,
        &[
            Member::aware("$freeze", 1, freeze),
            Member::aware("$newObject", 1, |vm, call| {
                let proto = call.args.first().map_or(Some(id::OBJECT_PROTO), |proto| proto.as_object());
                Ok(vm.alloc(proto, Kind::Plain).into())
            }),
            Member::aware("$toKey", 1, |vm, call| vm.to_key(call.arg(0)).map(|key| vm.key_value(key))),
        ],
    ),
];

/// `Object.prototype.toString`
pub fn class_text(vm: &mut Vm, value: Value) -> Completion {
    if value.is_nullish() {
        return Ok(vm.string(if value == Value::Null { "[object Null]" } else { "[object Undefined]" }));
    }
    let object = vm.to_object(value)?;
    let is_array = list::is_array(vm, object.into())?;
    let class = match vm.object(object).kind {
        _ if is_array => "Array",
        _ if vm.is_callable(value) => "Function",
        Kind::Arguments => "Arguments",
        Kind::Error => "Error",
        Kind::Boxed(Value::Bool(_)) => "Boolean",
        Kind::Boxed(Value::Number(_)) => "Number",
        Kind::Boxed(Value::String(_)) => "String",
        Kind::Boxed(Value::Unknown(_)) => return Err(Abort::Unknown),
        Kind::Date(_) => "Date",
        Kind::RegExp { .. } => "RegExp",
        _ => "Object",
    };
    let class = match vm.get(object.into(), Key::Symbol(id::SYMBOL_TO_STRING_TAG))? {
        tag @ (Value::String(_) | Value::Unknown(_)) => vm.to_text(tag)?,
        _ if class == "Object" && is_stand_in(vm, object) => return Err(Abort::Unknown),
        _ => class.into(),
    };
    Ok(vm.string(&format!("[object {class}]")))
}

/// Whether the real object has more to it, or is laid out otherwise, than this one.
pub fn is_stand_in(vm: &Vm, object: ObjId) -> bool {
    object == id::GLOBAL || vm.inherits_from_partial(object) || vm.prototype_chain(object).any(|id| vm.is_model(id))
}

fn construct(vm: &mut Vm, call: &Call) -> Completion {
    let is_subclass = call.new_target.is_some_and(|target| target != id::OBJECT);
    if is_subclass || call.arg(0).is_nullish() {
        let proto = vm.prototype_for(call.new_target, id::OBJECT_PROTO)?;
        return Ok(vm.alloc(Some(proto), Kind::Plain).into());
    }
    vm.to_object(call.arg(0)).map(Value::Object)
}

fn keys(vm: &mut Vm, call: &Call) -> Completion {
    let object = to_present_object(vm, call.arg(0))?;
    reflection::enumerable_keys(vm, object).map(|keys| key_list(vm, keys))
}

fn entries(vm: &mut Vm, call: &Call, with_keys: bool) -> Completion {
    let (object, result) = (to_present_object(vm, call.arg(0))?, vm.new_array(Vec::new()));
    reflection::each_enumerable(vm, object, |vm, key| {
        let mut item = vm.get(object.into(), key)?;
        if with_keys {
            let entry = vec![vm.key_value(key), item];
            item = vm.new_array(entry).into();
        }
        vm.append(result, item)
    })?;
    Ok(result.into())
}

fn own_keys(vm: &mut Vm, call: &Call, symbols: bool) -> Completion {
    let object = to_present_object(vm, call.arg(0))?;
    reflection::own_key_list(vm, object, |key| matches!(key, Key::Symbol(_)) == symbols)
}

fn assign(vm: &mut Vm, call: &Call) -> Completion {
    let target = vm.to_object(call.arg(0))?;
    for &source in call.args_from(1).iter().filter(|source| !source.is_nullish()) {
        let copied = vm.to_object(source).and_then(|object| {
            for key in vm.own_keys(object)? {
                if vm.is_enumerable(object, key)? {
                    let value = vm.get(object.into(), key)?;
                    vm.set(target.into(), key, value)?;
                }
            }
            Ok(())
        });
        if copied == Err(Abort::Unknown) {
            vm.risk_access(target.into(), Access::Write)?;
            vm.lose_track(source).and_then(|()| vm.open(target))?;
            vm.forget_unseen_state();
        } else {
            copied?;
        }
    }
    Ok(target.into())
}

fn create(vm: &mut Vm, call: &Call) -> Completion {
    let proto = reflection::to_prototype(vm, call.arg(0))?;
    let object = vm.alloc(proto, Kind::Plain);
    if call.arg(1) == Value::Undefined { Ok(object.into()) } else { define_properties(vm, object, call.arg(1)) }
}

fn define_property(vm: &mut Vm, call: &Call) -> Completion {
    let (object, key) = (vm.require_object(call.arg(0))?, vm.to_key(call.arg(1))?);
    let descriptor = to_descriptor(vm, call.arg(2))?;
    vm.define(object, key, descriptor).and_then(|done| insist(vm, done)).map(|()| object.into())
}

fn define_properties(vm: &mut Vm, object: ObjId, properties: Value) -> Completion {
    let (properties, mut changes) = (vm.to_object(properties)?, Vec::new());
    for key in vm.own_keys(properties)? {
        if vm.is_enumerable(properties, key)? {
            let descriptor = vm.get(properties.into(), key)?;
            changes.push((key, to_descriptor(vm, descriptor)?));
        }
    }
    for (key, descriptor) in changes {
        vm.define(object, key, descriptor).and_then(|done| insist(vm, done))?;
    }
    Ok(object.into())
}

fn descriptors(vm: &mut Vm, call: &Call) -> Completion {
    let (object, result) = (vm.to_object(call.arg(0))?, vm.new_object());
    if reflection::has_varying_keys(vm, object) {
        return Err(Abort::Unknown);
    }
    for key in vm.own_keys(object)? {
        if let descriptor @ Value::Object(_) = describe_property(vm, object, key)? {
            vm.put(result, key, descriptor);
        }
    }
    Ok(result.into())
}

fn get_prototype(vm: &mut Vm, value: Value) -> Completion {
    vm.to_object(value).and_then(|object| reflection::prototype_value(vm, object))
}

fn set_prototype(vm: &mut Vm, target: Value, proto: Value) -> Completion {
    insist(vm, !target.is_nullish())?;
    let (object, proto) = (vm.to_object(target)?, reflection::to_prototype(vm, proto)?);
    reflection::set_prototype(vm, object, proto).and_then(|done| insist(vm, done)).map(|()| target)
}

fn set_proto_property(vm: &mut Vm, call: &Call) -> Completion {
    vm.to_object(call.this)?;
    if call.arg(0) == Value::Null || vm.may_be_object(call.arg(0)) {
        set_prototype(vm, call.this, call.arg(0))?;
    }
    Ok(Value::Undefined)
}

fn freeze(vm: &mut Vm, call: &Call) -> Completion {
    restrict(vm, call.arg(0), true)
}

fn prevent_extensions(vm: &mut Vm, call: &Call) -> Completion {
    if let Value::Object(object) = call.arg(0) {
        reflection::prevent_extensions(vm, object).and_then(|done| insist(vm, done))?;
    }
    Ok(call.arg(0))
}

fn is_extensible(vm: &mut Vm, call: &Call) -> Completion {
    if !vm.may_be_object(call.arg(0)) {
        return Ok(false.into());
    }
    vm.require_object(call.arg(0)).and_then(|object| reflection::is_extensible(vm, object)).map(Value::Bool)
}

fn from_entries(vm: &mut Vm, call: &Call) -> Completion {
    let object = vm.new_object();
    vm.iterate(call.arg(0), |vm, entry| {
        vm.require_object(entry)?;
        let (key, value) = (vm.get(entry, Key::Index(0))?, vm.get(entry, Key::Index(1))?);
        match vm.to_key(key) {
            Err(Abort::Unknown) => vm.lose_track(value).and_then(|()| vm.open(object)),
            key => vm.create_property(object, key?, value),
        }
    })?;
    Ok(object.into())
}

fn is_prototype_of(vm: &mut Vm, call: &Call) -> Completion {
    if !vm.may_be_object(call.arg(0)) {
        return Ok(false.into());
    }
    let (wanted, start) = (vm.to_object(call.this)?, vm.require_object(call.arg(0))?);
    let mut object = start;
    while let Some(parent) = vm.prototype_of(object)? {
        if parent == wanted {
            return Ok(true.into());
        }
        object = vm.charge(1).map(|()| parent)?;
    }
    if is_stand_in(vm, start) { Err(Abort::Unknown) } else { Ok(false.into()) }
}

fn define_accessor(vm: &mut Vm, call: &Call, is_getter: bool) -> Completion {
    let object = vm.to_object(call.this)?;
    let function = Some(vm.require_callable(call.arg(1))?.as_object().ok_or(Abort::Unknown)?);
    let (get, set) = if is_getter { (Some(function), None) } else { (None, Some(function)) };
    let descriptor = Descriptor { get, set, enumerable: Some(true), configurable: Some(true), ..Descriptor::default() };
    let key = vm.to_key(call.arg(0))?;
    vm.define(object, key, descriptor).and_then(|done| insist(vm, done)).map(|()| Value::Undefined)
}

fn look_up_accessor(vm: &mut Vm, call: &Call, is_getter: bool) -> Completion {
    let (mut next, key) = (Some(vm.to_object(call.this)?), vm.to_key(call.arg(0))?);
    while let Some(holder) = next {
        vm.charge(1)?;
        match vm.own_property(holder, key)?.map(|property| property.slot) {
            Some(Slot::Accessor { get, set }) => {
                return Ok(if is_getter { get } else { set }.map_or(Value::Undefined, Value::Object));
            }
            Some(_) => break,
            None => next = vm.prototype_of(holder)?,
        }
    }
    Ok(Value::Undefined)
}
