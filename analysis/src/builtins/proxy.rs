//! `Proxy` and the internal methods of its instances. Each calls a trap, then checks that the answer is possible.

use rustc_hash::FxHashSet;

use super::function::apply;
use super::object::RECORD;
use super::reflection::{self, insist};
use super::table::Shape;
use super::{Member, Native, Table, id};
use crate::machine::{
    Abort, Attributes, Call, Completion, Continuation, Descriptor, Key, Kind, ObjId, Property, Slot, Types, Value, Vm,
};

/// What a proxy of something unknown may be.
const ANY_OBJECT: Types = Types::OBJECT.union(Types::FUNCTION);

pub static TABLES: &[Table] = &[
    Table::new(
        id::PROXY,
        Shape::Function(Native::new("Proxy", 2, construct).returning(ANY_OBJECT).constructor()),
        &[Member::reads("revocable", 2, RECORD, revocable)],
    ),
    Table::extend(id::GLOBAL, &[Member::Object("Proxy", id::PROXY)]),
];

fn create(vm: &mut Vm, call: &Call) -> Completion {
    if call.args.iter().any(|arg| arg.is_unknown()) {
        call.args.iter().try_for_each(|&arg| vm.lose_track(arg))?;
    }
    let (target, handler) = (vm.require_object(call.arg(0))?, vm.require_object(call.arg(1))?);
    let callable = vm.is_callable(target.into());
    Ok(vm.alloc(None, Kind::Proxy { target, handler: Some(handler), callable }).into())
}

fn construct(vm: &mut Vm, call: &Call) -> Completion {
    insist(vm, call.new_target.is_some()).and_then(|()| create(vm, call))
}

fn revocable(vm: &mut Vm, call: &Call) -> Completion {
    static REVOKE: Native = Native::new("", 0, |vm, call| {
        if let Kind::Native { data: Value::Object(proxy), .. } = vm.object(call.callee).kind
            && let Kind::Proxy { handler, .. } = &mut vm.object_mut(proxy).kind
        {
            *handler = None;
        }
        Ok(Value::Undefined)
    });
    let proxy = create(vm, call)?;
    let revoke = vm.new_native(&REVOKE, proxy).into();
    Ok(reflection::record(vm, [("proxy", proxy), ("revoke", revoke)]))
}

/// The target, the handler, and the trap if there is one.
fn find_trap(vm: &mut Vm, proxy: ObjId, name: &str) -> Completion<(ObjId, Value, Option<Value>)> {
    let Kind::Proxy { target, handler: Some(handler), .. } = vm.object(proxy).kind else { return Err(vm.type_error()) };
    let trap = match vm.deeper(|vm| vm.get_named(handler.into(), name))? {
        // Unseen code that holds a handler adds no traps to it.
        Value::Unknown(_) if vm.object(handler).is_vague() => None,
        trap if trap.is_nullish() => None,
        trap => Some(vm.require_callable(trap)?),
    };
    Ok((target, handler.into(), trap))
}

/// Runs `forward` on the target if there is no trap, and otherwise `check` on the target and the trap's answer.
fn intercept<T>(
    vm: &mut Vm,
    proxy: ObjId,
    (name, args): (&str, &[Value]),
    forward: impl FnOnce(&mut Vm, ObjId) -> Completion<T>,
    check: impl FnOnce(&mut Vm, ObjId, Value) -> Completion<T>,
) -> Completion<T> {
    vm.deeper(|vm| match find_trap(vm, proxy, name)? {
        (target, _, None) => forward(vm, target),
        (target, handler, Some(trap)) => {
            let answer = vm.call(trap, handler, &[&[target.into()], args].concat())?;
            check(vm, target, answer)
        }
    })
}

/// The target's property, where nothing is known to contradict a trap if the target is vague.
fn actual(vm: &mut Vm, target: ObjId, key: Key) -> Completion<Option<Property>> {
    match vm.own_property(target, key) {
        Err(Abort::Unknown) => Ok(None),
        property => property,
    }
}

fn is_fixed(property: Property) -> bool {
    !property.attributes.contains(Attributes::CONFIGURABLE)
}

/// A trap cannot read or write another value than a constant's, nor use half of an accessor that is missing for good.
fn check_value(vm: &mut Vm, target: ObjId, key: Key, value: Value, writing: bool) -> Completion<()> {
    let possible = match actual(vm, target, key)?.filter(|property| !property.attributes.intersects(Attributes::HIDDEN))
    {
        Some(Property { slot: Slot::Data(constant), .. }) => vm.same_value(value, constant) != Ok(false),
        Some(Property { slot: Slot::Accessor { set, .. }, .. }) if writing => set.is_some(),
        Some(Property { slot: Slot::Accessor { get, .. }, .. }) => get.is_some() || value == Value::Undefined,
        _ => true,
    };
    insist(vm, possible)
}

/// A trap can deny only a property that could really go.
fn check_absence(vm: &mut Vm, target: ObjId, key: Key) -> Completion<()> {
    let Some(property) = actual(vm, target, key)? else { return Ok(()) };
    let possible = !is_fixed(property) && reflection::is_extensible(vm, target)?;
    insist(vm, possible)
}

pub fn get(vm: &mut Vm, proxy: ObjId, key: Key, receiver: Value) -> Completion {
    let args = [vm.key_value(key), receiver];
    let forward = |vm: &mut Vm, target| vm.get_from(target, key, receiver);
    intercept(vm, proxy, ("get", &args), forward, |vm, target, value| {
        check_value(vm, target, key, value, false).map(|()| value)
    })
}

pub fn set(vm: &mut Vm, proxy: ObjId, key: Key, value: Value, receiver: Value) -> Completion<bool> {
    let args = [vm.key_value(key), value, receiver];
    let forward = |vm: &mut Vm, target| vm.set_from(target, key, value, receiver);
    intercept(vm, proxy, ("set", &args), forward, |vm, target, done| {
        Ok(vm.truthy(done)? && check_value(vm, target, key, value, true).map(|()| true)?)
    })
}

pub fn has(vm: &mut Vm, proxy: ObjId, key: Key) -> Completion<bool> {
    let args = [vm.key_value(key)];
    let forward = |vm: &mut Vm, target| vm.has(target, key);
    intercept(vm, proxy, ("has", &args), forward, |vm, target, found| {
        Ok(vm.truthy(found)? || check_absence(vm, target, key).map(|()| false)?)
    })
}

pub fn delete(vm: &mut Vm, proxy: ObjId, key: Key) -> Completion<bool> {
    let args = [vm.key_value(key)];
    let forward = |vm: &mut Vm, target| vm.delete(target, key);
    intercept(vm, proxy, ("deleteProperty", &args), forward, |vm, target, done| {
        Ok(vm.truthy(done)? && check_absence(vm, target, key).map(|()| true)?)
    })
}

fn check_prototype(vm: &mut Vm, target: ObjId, proto: Option<ObjId>) -> Completion<()> {
    let possible = reflection::is_extensible(vm, target)? || vm.prototype_of(target)? == proto;
    insist(vm, possible)
}

pub fn prototype_of(vm: &mut Vm, proxy: ObjId) -> Completion<Option<ObjId>> {
    let forward = |vm: &mut Vm, target| vm.prototype_of(target);
    intercept(vm, proxy, ("getPrototypeOf", &[]), forward, |vm, target, proto| {
        let proto = reflection::to_prototype(vm, proto)?;
        check_prototype(vm, target, proto).map(|()| proto)
    })
}

pub fn set_prototype(vm: &mut Vm, proxy: ObjId, proto: Option<ObjId>) -> Completion<bool> {
    let forward = |vm: &mut Vm, target| reflection::set_prototype(vm, target, proto);
    intercept(
        vm,
        proxy,
        ("setPrototypeOf", &[proto.map_or(Value::Null, Value::Object)]),
        forward,
        |vm, target, done| Ok(vm.truthy(done)? && check_prototype(vm, target, proto).map(|()| true)?),
    )
}

pub fn is_extensible(vm: &mut Vm, proxy: ObjId) -> Completion<bool> {
    intercept(vm, proxy, ("isExtensible", &[]), reflection::is_extensible, |vm, target, answer| {
        let (answer, truth) = (vm.truthy(answer)?, reflection::is_extensible(vm, target)?);
        insist(vm, answer == truth).map(|()| answer)
    })
}

pub fn prevent_extensions(vm: &mut Vm, proxy: ObjId) -> Completion<bool> {
    intercept(vm, proxy, ("preventExtensions", &[]), reflection::prevent_extensions, |vm, target, done| {
        let done = vm.truthy(done)?;
        let possible = !done || !reflection::is_extensible(vm, target)?;
        insist(vm, possible).map(|()| done)
    })
}

/// Whether a trap may claim that the target's property fits this descriptor.
fn check_descriptor(vm: &mut Vm, target: ObjId, key: Key, claim: Descriptor) -> Completion<()> {
    let possible = match actual(vm, target, key)? {
        None if vm.object(target).is_vague() => true,
        None => reflection::is_extensible(vm, target)? && claim.configurable != Some(false),
        Some(property) if is_fixed(property) => {
            let is_writable = property.attributes.contains(Attributes::WRITABLE);
            vm.may_redefine(property, claim)? && !(is_writable && claim.writable == Some(false))
        }
        Some(_) => claim.configurable != Some(false),
    };
    insist(vm, possible)
}

pub fn own_property(vm: &mut Vm, proxy: ObjId, key: Key) -> Completion<Option<Property>> {
    let args = [vm.key_value(key)];
    let forward = |vm: &mut Vm, target| vm.own_property(target, key);
    intercept(vm, proxy, ("getOwnPropertyDescriptor", &args), forward, |vm, target, answer| {
        if answer == Value::Undefined {
            return check_absence(vm, target, key).map(|()| None);
        }
        let property = reflection::to_descriptor(vm, answer)?.applied_to(None);
        check_descriptor(vm, target, key, reflection::descriptor_of(property)?).map(|()| Some(property))
    })
}

pub fn define(vm: &mut Vm, proxy: ObjId, key: Key, descriptor: Descriptor) -> Completion<bool> {
    let args = [vm.key_value(key), reflection::from_descriptor(vm, descriptor)];
    let forward = |vm: &mut Vm, target| vm.define(target, key, descriptor);
    intercept(vm, proxy, ("defineProperty", &args), forward, |vm, target, done| {
        Ok(vm.truthy(done)? && check_descriptor(vm, target, key, descriptor).map(|()| true)?)
    })
}

pub fn own_keys(vm: &mut Vm, proxy: ObjId) -> Completion<Vec<Key>> {
    let forward = |vm: &mut Vm, target| vm.own_keys(target);
    intercept(vm, proxy, ("ownKeys", &[]), forward, |vm, target, answer| {
        let to_key = |vm: &mut Vm, item| match item {
            Value::String(_) | Value::Symbol(_) | Value::Unknown(_) => vm.to_key(item),
            _ => Err(vm.type_error()),
        };
        let keys = vm.to_list(answer)?.into_iter().map(|item| to_key(vm, item)).collect::<Completion<Vec<_>>>()?;
        let mut unmatched: FxHashSet<Key> = keys.iter().copied().collect();
        insist(vm, unmatched.len() == keys.len())?;
        let is_extensible = reflection::is_extensible(vm, target)?;
        for key in vm.own_keys(target)? {
            let is_required = actual(vm, target, key)?.is_some_and(is_fixed) || !is_extensible;
            insist(vm, unmatched.remove(&key) || !is_required)?;
        }
        insist(vm, is_extensible || unmatched.is_empty()).map(|()| keys)
    })
}

/// Constructs where `call.new_target` is set.
pub fn call(vm: &mut Vm, call: &Call) -> Completion {
    let (target, handler, trap) =
        find_trap(vm, call.callee, if call.new_target.is_some() { "construct" } else { "apply" })?;
    let list = vm.new_array(call.args.to_vec());
    if vm.take_unknown_count() {
        vm.open(list)?;
    }
    match (trap, call.new_target.map(Value::Object)) {
        (None, None) => apply(vm, target.into(), call.this, Some(list.into())),
        (None, Some(new_target)) => {
            let args = vm.spread_arguments(list.into())?;
            vm.construct(target.into(), &args, new_target)
        }
        (Some(trap), None) => vm.tail_call(trap, handler, &[target.into(), call.this, list.into()], Continuation::Push),
        (Some(trap), Some(new_target)) => {
            let made = vm.call(trap, handler, &[target.into(), list.into(), new_target])?;
            insist(vm, vm.may_be_object(made)).map(|()| made)
        }
    }
}
