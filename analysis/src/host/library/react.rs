//! React's hooks. A component's timeline is one render, which may or may not be the first.

use super::table::{Calls, OFTEN};
use super::{Modelled, Use, calls, names};
use crate::Queue;
use crate::builtins::Native;
use crate::machine::{Abort, Call, Completion, Delivery, Timing, Types, Value, Vm};

const AFTER_RENDER: Calls = Calls { queue: Queue::Task, ..OFTEN };

pub fn effect(vm: &mut Vm, used: &Use) -> Modelled {
    let effect = used.call.arg(0);
    if let Some(code) = effect.as_object().and_then(|function| vm.code_behind(function)) {
        names::name_returned_functions(vm, code, "cleanup");
    }
    // The dependencies are only compared.
    let call = Call { args: [effect].as_slice().into(), ..*used.call };
    calls::hand_over(vm, &Use { call: &call, ..*used }, &AFTER_RENDER, Some("effect"))?;
    Ok(Some(Value::Undefined))
}

/// Calls a function on the renders that need its result, and gives what this render sees.
fn compute_if_needed(vm: &mut Vm, function: Value, args: &[Value]) -> Completion {
    let is_needed = vm.is_callable(function) && vm.choose(2)? == 0;
    let kept = if is_needed { vm.call(function, Value::Undefined, args)? } else { Value::Undefined };
    vm.lose_track(kept)?;
    Ok(vm.unknown(Types::ANY))
}

pub fn memoized(vm: &mut Vm, used: &Use) -> Modelled {
    compute_if_needed(vm, used.call.arg(0), &[]).map(Some)
}

/// A state setter or a `dispatch`. React may try an updater at once.
static UPDATE: Native = Native::new("", 1, |vm, call| {
    let update = call.arg(0);
    names::name_function(vm, update, "state update");
    let timing = if vm.is_callable(update) { Timing::Any } else { Timing::Job };
    vm.escape(update, &Delivery { timing, ..Delivery::later() }).map(|()| Value::Undefined)
})
.aware();

pub fn state(vm: &mut Vm, used: &Use) -> Modelled {
    let [first, second, third] = [0, 1, 2].map(|index| used.call.arg(index));
    let (initial, initializer) = if used.member == "useState" {
        (first, first)
    } else {
        names::name_function(vm, first, "reducer");
        vm.escape(first, &Delivery::apart())?;
        (second, third)
    };
    let state = compute_if_needed(vm, initializer, &[second])?;
    if !vm.is_callable(initial) {
        vm.lose_track(initial)?;
    }
    let update = vm.new_native(&UPDATE, Value::Undefined);
    Ok(Some(vm.new_array(vec![state, update.into()]).into()))
}

pub fn same_function(vm: &mut Vm, used: &Use) -> Modelled {
    let function = used.call.arg(0);
    if let Some(name) = names::assigned_name(vm) {
        names::name_functions_in_call(vm, &name);
        names::name_function(vm, function, &name);
    }
    if used.member == "memo" {
        vm.escape(used.call.arg(1), &Delivery::apart())?;
    }
    Ok(Some(function))
}

/// React 18 passes on what the function throws; React 19 reports it and returns.
pub fn transition(vm: &mut Vm, used: &Use) -> Modelled {
    match call_at_once(vm, used) {
        Err(Abort::Throw) if vm.choose(2)? == 1 => Ok(Some(Value::Undefined)),
        result => Ok(result?.map(|_| Value::Undefined)),
    }
}

pub fn flush(vm: &mut Vm, used: &Use) -> Modelled {
    let result = call_at_once(vm, used)?;
    render_now(vm).map(|_| result)
}

fn call_at_once(vm: &mut Vm, used: &Use) -> Modelled {
    let function = used.call.arg(0);
    if vm.is_callable(function) { vm.call(function, Value::Undefined, &[]).map(Some) } else { Ok(None) }
}

/// `render(element, container)` renders at once, unlike a root's `render(element)`.
pub fn render_into(vm: &mut Vm, used: &Use) -> Modelled {
    if used.call.args.len() > 1 { render_now(vm) } else { Ok(None) }
}

/// The components and handlers of the elements made so far may run during this call.
pub fn render_now(vm: &mut Vm) -> Modelled {
    vm.wake_listeners(Queue::Task).map(|()| None)
}
