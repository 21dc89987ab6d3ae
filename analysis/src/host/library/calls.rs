//! Handing functions to a library on the terms of a row.

use super::table::{Calls, OFTEN, ONCE, TASKS, Times};
use super::{Modelled, Use, names};
use crate::Queue;
use crate::host::globals::lists;
use crate::machine::{Completion, Delivery, Kind, Operand, Order, Origin, Timing, Types, Unknown, Value, Vm};

const MOST_INLINED_OPS: usize = 80;

fn delivery(vm: &Vm, calls: &Calls, source: Value) -> Delivery {
    let once = calls.times != Times::Often;
    Delivery {
        timing: calls.timing,
        queue: calls.queue,
        once,
        optional: calls.times == Times::AtMostOnce,
        order: calls.rank.map_or(calls.order, |rank| Order::Ranked { source, rank }),
        ..Delivery::unmodelled(vm)
    }
}

/// Whether a function that may never be called is worth simulating in its parent's run, which orders its prints better
/// but multiplies the runs.
fn is_brief_report(vm: &Vm, function: Value) -> bool {
    let Some(code) = function.as_object().and_then(|id| vm.code_behind(id)) else { return false };
    let function = vm.program.function(code);
    function.ops.len() <= MOST_INLINED_OPS && function.loops.is_empty() && vm.holds_print(code)
}

fn note_function(vm: &mut Vm, function: Value, calls: &Calls, name: Option<&str>) {
    let library = calls.gives.map(|library| vm.strings.intern(library));
    if let Some(note) = names::note_on(vm, function) {
        note.name = note.name.take().or(name.map(str::to_owned));
        note.library = library;
        note.polled = calls.timing == Timing::Task && calls.order == Order::Serving;
    }
}

/// Gives the library the call's functions, and returns what it returns.
pub fn hand_over(vm: &mut Vm, used: &Use, calls: &Calls, name: Option<&str>) -> Completion {
    let args = &used.call.args;
    args.iter().for_each(|&arg| note_function(vm, arg, calls, name));
    vm.risk_failure()?;
    let (others, callback) = args.split_at(args.len() - usize::from(has_callback(vm, used)));
    if let [callback] = *callback {
        let inline = calls.times == Times::Once
            || ((calls.times, calls.rank) != (Times::Often, None) && is_brief_report(vm, callback));
        vm.pass(callback, &Delivery { inline, ..delivery(vm, calls, used.call.this) })?;
    }
    let rest = Delivery { once: false, inline: false, ..delivery(vm, &Calls { rank: None, ..*calls }, used.call.this) };
    others.iter().try_for_each(|&arg| vm.pass(arg, &rest))?;
    vm.state.event_loop.used_unseen_code = true;
    vm.state.knowledge.failure_covered = None;
    Ok(vm.result_of(used.callee, Types::ANY))
}

fn has_callback(vm: &Vm, used: &Use) -> bool {
    used.call.args.last().is_some_and(|&last| vm.is_callable(last))
}

pub fn call_later(vm: &mut Vm, used: &Use, calls: &Calls) -> Modelled {
    if calls.times != Times::Often && !has_callback(vm, used) {
        return Ok(None);
    }
    let result = hand_over(vm, used, calls, calls.name)?;
    vm.forget_unseen_state();
    vm.let_unseen_code_call_back()?;
    Ok(Some(result))
}

/// An ordinary unseen call, where a later row would claim too much.
pub fn call_unmodelled(vm: &mut Vm, used: &Use) -> Modelled {
    vm.call_unseen(used.callee, used.call).map(Some)
}

pub fn work_in_pool(vm: &mut Vm, used: &Use) -> Modelled {
    let Some(&callback) = used.call.args.last().filter(|_| has_callback(vm, used)) else { return Ok(None) };
    vm.risk_failure()?;
    let results = [(); 3].map(|()| vm.unknown(Types::ANY | Types::NOT_THENABLE));
    let job = vm.new_callback_job(callback, &results, Queue::Io);
    vm.add_task(job, None, None, 0.0);
    Ok(Some(Value::Undefined))
}

/// `randomBytes(0, callback)` has no work for the pool.
pub fn answer_empty_request(vm: &mut Vm, used: &Use) -> Modelled {
    let [Value::Number(0.0), callback] = used.call.args[..] else { return Ok(None) };
    let bytes = vm.result_of(used.callee, Types::OBJECT | Types::NOT_THENABLE);
    vm.call(callback, Value::Undefined, &[Value::Null, bytes]).map(|_| Some(Value::Undefined))
}

pub fn listen(vm: &mut Vm, used: &Use, events: &[(&str, Calls)]) -> Modelled {
    if !has_callback(vm, used) {
        return Ok(None);
    }
    let event = names::known_text(vm, used.call.arg(0)).unwrap_or_default();
    let calls = events.iter().find(|entry| lists(entry.0, &event)).map_or(OFTEN, |entry| entry.1);
    let is_once = calls.rank.is_some() && matches!(used.member, "once" | "prependOnceListener");
    let calls = Calls { times: if is_once { Times::AtMostOnce } else { calls.times }, ..calls };
    let name = names::listener_name(vm, used.call.arg(0));
    hand_over(vm, used, &calls, Some(&name))?;
    Ok(Some(used.call.this))
}

/// A peer speaks only once it has been accepted. Later, a message may follow whatever else its packet holds at once.
pub fn listen_to_accepted_socket(vm: &mut Vm, used: &Use) -> Modelled {
    let job = vm.state.frames.first().and_then(|frame| vm.handovers.notes.get(&frame.code.id));
    let is_being_accepted = job.is_some_and(|note| note.polled);
    listen(vm, used, if is_being_accepted { &[("message", TASKS)] } else { &[] })
}

pub fn name_listener(vm: &mut Vm, used: &Use) -> Modelled {
    if let (Value::String(_), true) = (used.call.arg(0), has_callback(vm, used)) {
        let name = names::listener_name(vm, used.call.arg(0));
        names::name_function(vm, used.call.args[used.call.args.len() - 1], &name);
    }
    Ok(None)
}

pub fn pipe(vm: &mut Vm, used: &Use) -> Modelled {
    hand_over(vm, used, &OFTEN, None)?;
    Ok(Some(match used.call.arg(0) {
        Value::Unknown(_) => {
            let library = Some(vm.strings.intern("stream"));
            vm.described(Unknown { types: Types::OBJECT, origin: Origin::Fresh, library, member: None })
        }
        destination => destination,
    }))
}

/// The result remembers the path as its member.
pub fn start_route(vm: &mut Vm, used: &Use) -> Modelled {
    let Value::String(path) = used.call.arg(0) else { return Ok(None) };
    Ok(Some(vm.described(Unknown { types: Types::OBJECT, origin: Origin::Fresh, member: Some(path), ..used.callee })))
}

pub fn route(vm: &mut Vm, used: &Use, calls: &Calls) -> Modelled {
    let Value::Unknown(receiver) = used.call.this else { return Ok(None) };
    let (receiver, first) = (*vm.unknowns.get(receiver), used.call.arg(0));
    let mut method = used.member.to_owned();
    let path = match (receiver.origin, receiver.member, vm.kind_of(first)) {
        (Origin::Fresh, Some(path), _) => Value::String(path),
        (_, _, Some(Kind::Plain)) if used.member == "route" => {
            let named = vm.get_named(first, "method")?;
            method = names::known_text(vm, named).unwrap_or(method);
            vm.get_named(first, "url")?
        }
        _ => first,
    };
    let path = names::known_text(vm, path);
    // Something that hangs off the application, such as `app.locals.cache`, has a `get` of its own.
    let is_nested = matches!(receiver.origin, Origin::Member { of: Operand::Unknown(_), .. });
    if (is_nested && !path.as_ref().is_some_and(|path| path.starts_with('/'))) || used.call.args.is_empty() {
        return Ok(None);
    }
    let name = format!("{} {}", method.to_uppercase(), path.as_deref().unwrap_or("route"));
    names::name_functions_in_call(vm, &name);
    let result = hand_over(vm, used, calls, Some(&name))?;
    // With one argument, `get` reads a setting.
    let reads = used.member == "get" && !has_callback(vm, used) && used.call.args.len() == 1;
    Ok(Some(if reads && receiver.member.is_none() { result } else { used.call.this }))
}

pub fn serve(vm: &mut Vm, used: &Use) -> Modelled {
    if !has_callback(vm, used) {
        vm.begin_serving();
        return Ok(None);
    }
    hand_over(vm, used, &Calls { order: Order::Listening, ..ONCE }, Some("listening")).map(Some)
}

/// `app(request, response)` runs the application's handlers at once.
pub fn call_application(vm: &mut Vm, used: &Use) -> Modelled {
    if used.callee.origin == Origin::Fresh {
        vm.wake_listeners(Queue::Io)?;
    }
    Ok(None)
}

/// Express tells an error handler by its four parameters.
pub fn name_error_handler(vm: &mut Vm, used: &Use) -> Modelled {
    for &handler in &used.call.args {
        if handler
            .as_object()
            .and_then(|id| vm.code_behind(id))
            .is_some_and(|code| vm.program.function(code).length == 4)
        {
            names::name_function(vm, handler, "error handler");
        }
    }
    Ok(None)
}
