//! Enough shared memory for `Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms)`, which sleeps.

use super::array_iterator::UNKNOWN_ITERATOR;
use super::{Hosts, Member, Native, Table, id, reflection};
use crate::machine::{Abort, Attributes, Call, Completion, Flags, Kind, Types, Value, Vm};

pub static TABLES: &[Table] = &[
    Table::object(id::ATOMICS, &[Member::reads("wait", 4, Types::STRING, wait), Member::Tag("Atomics")])
        .partial("Atomics"),
    Table::class(id::SHARED_BUFFER, Native::new("SharedArrayBuffer", 1, new_buffer), id::SHARED_BUFFER_PROTO, &[]),
    Table::object(id::SHARED_BUFFER_PROTO, &[Member::Tag("SharedArrayBuffer")]).partial("SharedArrayBuffer"),
    Table::class(
        id::INT32_ARRAY,
        Native::new("Int32Array", 3, new_view).returning(UNKNOWN_ITERATOR),
        id::INT32_ARRAY_PROTO,
        &[],
    )
    .partial("Int32Array"),
    Table::object(
        id::INT32_ARRAY_PROTO,
        &[Member::Tag("Int32Array"), Member::Keyed(id::SYMBOL_ITERATOR, &Member::Unmodelled(""))],
    )
    .partial("Int32Array"),
    Table::dictionary(id::INT32_ARRAY_TRAPS, &[Member::aware("set", 4, store)]),
    // A page's main thread may not wait.
    Table::extend(
        id::GLOBAL,
        &[Member::On(
            Hosts::ANY_NODE,
            &[
                Member::Object("Atomics", id::ATOMICS),
                Member::Object("SharedArrayBuffer", id::SHARED_BUFFER),
                Member::Object("Int32Array", id::INT32_ARRAY),
            ],
        )],
    ),
];

fn new_buffer(vm: &mut Vm, call: &Call) -> Completion {
    reflection::insist(vm, call.new_target.is_some())?;
    let proto = vm.prototype_for(call.new_target, id::SHARED_BUFFER_PROTO)?;
    Ok(vm.alloc(Some(proto), Kind::Plain).into())
}

/// Only the first view of a new buffer is modelled. It and its buffer refer to each other, so that they escape together.
fn new_view(vm: &mut Vm, call: &Call) -> Completion {
    reflection::insist(vm, call.new_target.is_some())?;
    let buffer = call
        .arg(0)
        .as_object()
        .filter(|&id| vm.object(id).proto == Some(id::SHARED_BUFFER_PROTO))
        .ok_or(Abort::Unknown)?;
    if vm.object(buffer).is_vague() || !matches!(vm.object(buffer).kind, Kind::Plain) {
        return Err(Abort::Unknown);
    }
    let proto = vm.prototype_for(call.new_target, id::INT32_ARRAY_PROTO)?;
    let (view, key) = (vm.alloc(Some(proto), Kind::Plain), vm.key("buffer"));
    vm.put_with(view, key, buffer.into(), Attributes::empty());
    vm.object_mut(buffer).kind = Kind::Boxed(view.into());
    vm.object_mut(view).flags |= Flags::PARTIAL;
    Ok(vm.alloc(None, Kind::Proxy { target: view, handler: Some(id::INT32_ARRAY_TRAPS), callable: false }).into())
}

/// The `set` trap. A view converts or drops what it is given, so its elements stay unknown.
fn store(vm: &mut Vm, call: &Call) -> Completion {
    vm.require_object(call.arg(0)).and_then(|view| vm.open(view))?;
    vm.lose_track(call.arg(2))?;
    vm.forget_unseen_state();
    Ok(true.into())
}

fn wait(vm: &mut Vm, call: &Call) -> Completion {
    let is_untouched = matches!(
        vm.kind_of(call.arg(0)),
        Some(&Kind::Proxy { target, handler: Some(id::INT32_ARRAY_TRAPS), .. }) if !vm.object(target).is_vague()
    );
    match (is_untouched, call.arg(2), call.arg(3)) {
        (true, Value::Number(0.0), Value::Number(milliseconds)) if milliseconds.is_finite() => {
            vm.state.event_loop.clock.block_for(milliseconds);
            Ok(vm.string("timed-out"))
        }
        (true, Value::Number(0.0), Value::Undefined | Value::Number(_)) => {
            Err(vm.unsupported("Atomics.wait without a timeout"))
        }
        (true, Value::Number(1.0..=2e9), _) => Ok(vm.string("not-equal")),
        _ => {
            vm.state.event_loop.pass_unknown_time();
            Err(Abort::Unknown)
        }
    }
}
