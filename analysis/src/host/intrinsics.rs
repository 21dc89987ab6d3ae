//! The `$` functions through which built-in JavaScript reaches the event loop and deals in unknowns.

use serde::Deserialize;
use serde::de::IntoDeserializer;

use super::trouble::Uncaught;
use crate::Queue;
use crate::builtins::{Member, Table, id};
use crate::machine::{Abort, Attributes, Call, ClockKind, Completion, Delivery, Flags, Key, Timing, Types, Value, Vm};

pub(super) const fn intrinsic(name: &'static str, run: fn(&mut Vm, &Call) -> Completion) -> Member {
    Member::aware(name, 0, run)
}

pub static TABLES: &[Table] = &[Table::dictionary(
    id::INTRINSICS,
    &[
        intrinsic("$task", task),
        intrinsic("$followUp", follow_up),
        intrinsic("$microtask", microtask),
        intrinsic("$setHooks", set_hooks),
        intrinsic("$hold", hold),
        intrinsic("$reportError", |vm, call| {
            vm.report_uncaught(call.arg(0), Uncaught::Throw).map(|()| Value::Undefined)
        }),
        intrinsic("$store", |vm, _| Ok(vm.state.context.store.map_or(Value::Undefined, Value::Object))),
        intrinsic("$setStore", set_store),
        intrinsic("$scheduled", scheduled),
        intrinsic("$unknown", unknown),
        intrinsic("$isUnknown", |_, call| Ok(call.arg(0).is_unknown().into())),
        intrinsic("$isVague", |vm, call| Ok(vm.is_vague(call.arg(0)).into())),
        intrinsic("$inMany", |vm, _| Ok(vm.in_many().into())),
        // Whether two values are sure to be the same, without forking on unknowns.
        intrinsic("$identical", |vm, call| Ok((vm.operand(call.arg(0)) == vm.operand(call.arg(1))).into())),
        intrinsic("$choose", choose),
        intrinsic("$riskFailure", |vm, _| vm.risk_failure().map(|()| Value::Undefined)),
        intrinsic("$riskRejection", risk_rejection),
        intrinsic("$escape", escape),
        intrinsic("$partial", partial),
        // `$plumbing(value)` marks a model's own: an object that stays exact, or a function that cannot escape.
        intrinsic("$plumbing", |vm, call| flag(vm, call.arg(0), Flags::INTERNAL)),
        intrinsic("$doubtful", |vm, call| flag(vm, call.arg(0), Flags::DOUBTFUL)),
        intrinsic("$unsupported", |vm, call| vm.to_text(call.arg(0)).and_then(|feature| Err(vm.unsupported(&feature)))),
        intrinsic("$performanceNow", |vm, _| Ok(vm.read_clock(ClockKind::Performance))),
        Member::Symbol("$onEscape", id::ON_ESCAPE),
    ],
)];

pub(super) fn queue_named(vm: &mut Vm, name: Value) -> Completion<Queue> {
    let name = vm.to_text(name)?;
    let parsed: Result<Queue, serde::de::value::Error> = Queue::deserialize((*name).into_deserializer());
    parsed.map_err(|_| Abort::Unknown)
}

fn number(value: Value) -> Option<f64> {
    if let Value::Number(number) = value { Some(number) } else { None }
}

/// `$task(queue, callback, source, withinMs, usualMs)`. See `Task`; a source is an object or a number, and the last
/// three may be undefined.
fn task(vm: &mut Vm, call: &Call) -> Completion {
    let queue = queue_named(vm, call.arg(0))?;
    let job = vm.new_callback_job(call.arg(1), &[], queue);
    let source = Some(call.arg(2)).filter(|source| !source.is_nullish());
    vm.add_task(job, source, number(call.arg(3)), number(call.arg(4)).unwrap_or(0.0));
    Ok(Value::Undefined)
}

/// `$followUp(queue, callback)` goes on with the current task once the microtasks have drained.
fn follow_up(vm: &mut Vm, call: &Call) -> Completion {
    let queue = queue_named(vm, call.arg(0))?;
    let job = vm.new_callback_job(call.arg(1), &[], queue);
    vm.state.event_loop.follow_ups.push_back(job);
    Ok(Value::Undefined)
}

fn microtask(vm: &mut Vm, call: &Call) -> Completion {
    let job = vm.new_callback_job(call.arg(0), &[], Queue::Microtask);
    vm.state.event_loop.microtasks.push_back(job);
    Ok(Value::Undefined)
}

/// `$setHooks({ uncaughtException(error, fromPromise, isRejection), unhandledRejection(error, promise),
/// rejectionHandled(promise, error), beforeExit(), exit(code) })`. The first two return true if a listener heard.
fn set_hooks(vm: &mut Vm, call: &Call) -> Completion {
    vm.state.event_loop.hooks = call.arg(0).as_object();
    Ok(Value::Undefined)
}

/// `$hold(true)` keeps Node running until `$hold(false)`.
fn hold(vm: &mut Vm, call: &Call) -> Completion {
    let holds = &mut vm.state.event_loop.holds;
    *holds = if call.arg(0) == Value::Bool(true) { *holds + 1 } else { holds.saturating_sub(1) };
    Ok(Value::Undefined)
}

fn set_store(vm: &mut Vm, call: &Call) -> Completion {
    vm.state.context.store = call.arg(0).as_object();
    Ok(Value::Undefined)
}

/// `$scheduled(f)`: a model will call `f` if anything can, so its prints may be said never to happen.
fn scheduled(vm: &mut Vm, call: &Call) -> Completion {
    vm.note_scheduled(call.arg(0));
    Ok(call.arg(0))
}

/// `$unknown("string" | "number" | "boolean" | "object" | "data")`, where data is anything but a promise.
fn unknown(vm: &mut Vm, call: &Call) -> Completion {
    let types = match &*vm.to_text(call.arg(0))? {
        "string" => Types::STRING,
        "number" => Types::NUMBER,
        "boolean" => Types::BOOLEAN,
        "object" => Types::OBJECT | Types::NOT_THENABLE,
        "data" => Types::ANY | Types::NOT_THENABLE,
        _ => Types::ANY,
    };
    Ok(vm.unknown(types))
}

/// `$choose(n)` forks, and gives each number below `n`.
fn choose(vm: &mut Vm, call: &Call) -> Completion {
    vm.choose(number(call.arg(0)).unwrap_or(1.0) as usize).map(Value::from)
}

/// `$riskRejection(promise)` gives an unknown error in the runs where a handler could see the promise fail.
fn risk_rejection(vm: &mut Vm, call: &Call) -> Completion {
    let (promise, at) = (vm.require_object(call.arg(0))?, vm.user_place());
    Ok(vm.risk_rejection(promise, at)?.unwrap_or_default())
}

/// `$escape(value, "any" | "job" | "task" | "apart", queue, name)` gives a value to unseen code. See `Delivery`.
fn escape(vm: &mut Vm, call: &Call) -> Completion {
    let timing = match &*vm.to_text(call.arg(1))? {
        "job" => Timing::Job,
        "task" => Timing::Task,
        "apart" => Timing::Apart,
        _ => Timing::Any,
    };
    let queue = queue_named(vm, call.arg(2)).unwrap_or(Queue::Task);
    let name = if let Value::String(name) = call.arg(3) { Some(vm.text(name).to_string()) } else { None };
    vm.escape(call.arg(0), &Delivery { timing, queue, name, ..Delivery::later() }).map(|()| Value::Undefined)
}

/// `$partial(object, library, names)`: what the object and its heirs lack is an unknown of that library. If the
/// space-separated `names` are given, only those are.
fn partial(vm: &mut Vm, call: &Call) -> Completion {
    let object = vm.require_object(call.arg(0))?;
    vm.put_with(object, Key::Symbol(id::LIBRARY), call.arg(1), Attributes::empty());
    if let names @ Value::String(_) = call.arg(2) {
        vm.put_with(object, Key::Symbol(id::OMITTED), names, Attributes::empty());
    }
    flag(vm, call.arg(0), Flags::PARTIAL)
}

fn flag(vm: &mut Vm, value: Value, flag: Flags) -> Completion {
    let object = vm.require_object(value)?;
    vm.object_mut(object).flags |= flag;
    Ok(value)
}
