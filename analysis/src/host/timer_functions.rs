//! `setTimeout` and its relatives, and the firing of their callbacks.

use super::endless::Chain;
use super::intrinsics::intrinsic;
use super::timers::{Candidate, Delay, MS, Rearm, Rules, Start, Timer};
use super::{Action, Context, Job};
use crate::builtins::{Hosts, Member, Table, id};
use crate::bytecode::ErrorKind;
use crate::machine::{Abort, Call, Completion, Flags, Kind, ObjId, Origin, Types, Value, Vm, to_int32};
use crate::trace::CauseKind;
use crate::{Host, Queue};

const BYTES_OF_A_TIMER: i64 = 480;

const TIMERS: &[Member] = &[
    Member::aware("setTimeout", 2, |vm, call| set_timer(vm, call, false)),
    Member::aware("setInterval", 2, |vm, call| set_timer(vm, call, true)),
    Member::aware("clearTimeout", 1, |vm, call| clear(vm, call.arg(0), false)),
    Member::aware("clearInterval", 1, |vm, call| clear(vm, call.arg(0), false)),
    Member::On(
        Hosts::ANY_NODE,
        &[
            Member::aware("setImmediate", 1, set_immediate),
            Member::aware("clearImmediate", 1, |vm, call| clear(vm, call.arg(0), true)),
        ],
    ),
];

/// For built-in JavaScript, which must not be affected when a program replaces the globals.
const INTRINSICS: &[Member] = &[
    intrinsic("$setTimeout", |vm, call| set_timer(vm, call, false)),
    intrinsic("$setInterval", |vm, call| set_timer(vm, call, true)),
    intrinsic("$setImmediate", set_immediate),
    intrinsic("$clearTimer", |vm, call| dispose(vm, call.arg(0))),
];

const PRIVATE_MEMBERS: &str =
    "_idleTimeout _idlePrev _idleNext _idleStart _onTimeout _timerArgs _repeat _destroyed _called _onImmediate _argv";

const HANDLE: &[Member] = &[
    Member::Keyed(id::OMITTED, &Member::Text("", PRIVATE_MEMBERS)),
    Member::Unmodelled("constructor"),
    Member::aware("ref", 0, |vm, call| set_referenced(vm, call, true)),
    Member::aware("unref", 0, |vm, call| set_referenced(vm, call, false)),
    Member::aware("hasRef", 0, has_ref),
    Member::Keyed(id::SYMBOL_DISPOSE, &Member::aware("[Symbol.dispose]", 0, |vm, call| dispose(vm, call.this))),
];

pub static TABLES: &[Table] = &[
    Table::extend(id::GLOBAL, TIMERS),
    Table::extend(id::INTRINSICS, INTRINSICS),
    Table::extend(id::GLOBAL, &[Member::On(Hosts::MODERN, &[Member::aware("queueMicrotask", 1, queue_microtask)])]),
    Table::extend(id::PROCESS, &[Member::aware("nextTick", 1, next_tick)]),
    Table::object(id::IMMEDIATE_PROTO, HANDLE).partial("timers"),
    Table::object(id::TIMEOUT_PROTO, HANDLE).partial("timers"),
    Table::extend(
        id::TIMEOUT_PROTO,
        &[
            Member::aware("refresh", 0, refresh),
            Member::aware("close", 0, |vm, call| clear(vm, call.this, false).map(|_| call.this)),
            Member::Keyed(
                id::SYMBOL_TO_PRIMITIVE,
                &Member::aware("[Symbol.toPrimitive]", 0, |vm, call| {
                    this_timer(vm, call).map(|timer| vm.timer_number(timer))
                }),
            ),
        ],
    ),
];

fn require_callback(vm: &mut Vm, callback: Value) -> Completion {
    if callback.is_unknown() || vm.is_callable(callback) {
        vm.note_scheduled(callback);
        return Ok(callback);
    }
    // The usual mistake is to call the function rather than pass it.
    let message = (vm.host == Host::Node && callback == Value::Undefined)
        .then_some(r#"The "callback" argument must be of type function. Received undefined"#);
    let error = vm.new_error(ErrorKind::Type, message);
    if vm.host != Host::Browser {
        let code = if vm.host == Host::Node { "ERR_INVALID_ARG_TYPE" } else { "ERR_INVALID_CALLBACK" };
        let (key, code) = (vm.key("code"), vm.string(code));
        vm.put(error, key, code);
    }
    Err(vm.throw(error.into()))
}

fn queue_microtask(vm: &mut Vm, call: &Call) -> Completion {
    let callback = require_callback(vm, call.arg(0))?;
    let job = vm.new_callback_job(callback, &[], Queue::Microtask);
    vm.state.event_loop.microtasks.push_back(job);
    Ok(Value::Undefined)
}

fn next_tick(vm: &mut Vm, call: &Call) -> Completion {
    let callback = require_callback(vm, call.arg(0))?;
    let job = vm.new_callback_job(callback, call.args_from(1), Queue::NextTick);
    vm.state.event_loop.ticks.push_back(job);
    Ok(Value::Undefined)
}

fn delay_of(vm: &mut Vm, argument: Value) -> Completion<Delay> {
    let estimate = vm.reading_of(argument).map(|reading| reading.estimate()).filter(|(_, tolerance)| *tolerance <= 5.0);
    let number = match estimate.map_or_else(|| vm.to_number(argument), |(likely, _)| Ok(likely)) {
        Err(Abort::Unknown) => {
            let unknown = if argument.is_unknown() { argument } else { vm.unknown(Types::NUMBER) };
            let Value::Unknown(id) = unknown else { return Err(Abort::Unknown) };
            let bounds = vm.bounds_of_random(unknown).filter(|&(least, most)| least >= 0.0 && most < i32::MAX.into());
            // A browser's clamp on nested timers can add up to 4 ms.
            return Ok(Delay::Unknown(id, bounds.map(|(least, most)| (least as i64 * MS, (most as i64).max(4) * MS))));
        }
        number => number?,
    };
    if vm.host != Host::Browser && argument != Value::Undefined {
        vm.warn_of_delay(number)?;
    }
    vm.observe_delay(number);
    Ok(Delay::Known(match vm.host {
        Host::Browser => i64::from(to_int32(number).max(0)) * MS,
        _ if !(1.0..=f64::from(i32::MAX)).contains(&number) => MS,
        Host::Node => number as i64 * MS,
        Host::Node10 => (number * MS as f64) as i64,
    }))
}

fn set_timer(vm: &mut Vm, call: &Call, repeats: bool) -> Completion {
    let callback = match call.arg(0) {
        source if vm.host == Host::Browser && !source.is_unknown() && !vm.is_callable(source) => {
            vm.compile_handler(source)?
        }
        callback => require_callback(vm, callback)?,
    };
    let delay = delay_of(vm, call.arg(1))?;
    let timer = vm.new_timer(callback, call.args_from(2), delay, repeats);
    vm.arm(timer, Start::of(&vm.state.event_loop.clock), false);
    Ok(if vm.host == Host::Browser { vm.timer_number(timer) } else { timer.into() })
}

fn set_immediate(vm: &mut Vm, call: &Call) -> Completion {
    let callback = require_callback(vm, call.arg(0))?;
    let immediate = vm.new_timer(callback, call.args_from(1), Delay::Immediate, false);
    vm.state.event_loop.immediates.push_back(immediate);
    Ok(immediate.into())
}

fn timer_in(vm: &Vm, handle: Value) -> Option<ObjId> {
    let id = if let Some(Origin::Handle(timer)) = vm.origin_of(handle) { timer } else { handle.as_object()? };
    matches!(vm.object(id).kind, Kind::Timer(_)).then_some(id)
}

fn this_timer(vm: &Vm, call: &Call) -> Completion<ObjId> {
    timer_in(vm, call.this).ok_or(Abort::Unknown)
}

fn clear(vm: &mut Vm, handle: Value, immediate: bool) -> Completion {
    match timer_in(vm, handle) {
        Some(timer) if (vm.timer(timer).delay == Delay::Immediate) == immediate => {
            vm.timer_mut(timer).cleared = true;
            vm.disarm(timer)?;
        }
        None if !immediate && may_name_any_timer(vm, handle) => {
            let pending: Vec<ObjId> = vm.state.event_loop.timers.iter().map(|pending| pending.timer).collect();
            pending.into_iter().try_for_each(|timer| vm.lose_track(timer.into()))?;
        }
        _ => {}
    }
    Ok(Value::Undefined)
}

/// Which timer a literal names depends on what else has run, and an id that has been converted or computed with is
/// no longer tied to its timer. Timers whose ids were merely joined or stored out of sight are lost already.
fn may_name_any_timer(vm: &Vm, handle: Value) -> bool {
    let types = vm.types_of(handle);
    match handle {
        Value::Number(number) => number >= 1.0,
        Value::Unknown(_) => types == Types::NUMBER || types & Types::ANY == Types::STRING,
        _ => false,
    }
}

/// Clears a timer of any kind.
fn dispose(vm: &mut Vm, handle: Value) -> Completion {
    let is_immediate = timer_in(vm, handle).is_some_and(|timer| vm.timer(timer).delay == Delay::Immediate);
    clear(vm, handle, is_immediate)
}

fn has_ref(vm: &mut Vm, call: &Call) -> Completion {
    let id = this_timer(vm, call)?;
    let &Timer { referenced, cleared, delay, .. } = vm.timer(id);
    let is_spent = delay == Delay::Immediate && (cleared || !vm.state.event_loop.immediates.contains(&id));
    Ok((referenced && !is_spent).into())
}

fn set_referenced(vm: &mut Vm, call: &Call, referenced: bool) -> Completion {
    vm.timer_mut(this_timer(vm, call)?).referenced = referenced;
    Ok(call.this)
}

fn refresh(vm: &mut Vm, call: &Call) -> Completion {
    let timer = this_timer(vm, call)?;
    if !vm.timer(timer).cleared {
        vm.disarm(timer)?;
        vm.arm(timer, Start::of(&vm.state.event_loop.clock), false);
    }
    Ok(call.this)
}

impl Vm<'_> {
    pub fn timer(&self, id: ObjId) -> &Timer {
        match &self.object(id).kind {
            Kind::Timer(timer) => timer,
            _ => unreachable!("the timer queues hold only timers"),
        }
    }

    fn timer_mut(&mut self, id: ObjId) -> &mut Timer {
        match &mut self.object_mut(id).kind {
            Kind::Timer(timer) => timer,
            _ => unreachable!("the timer queues hold only timers"),
        }
    }

    fn timer_number(&mut self, timer: ObjId) -> Value {
        self.derived(Origin::Handle(timer), Types::NUMBER | Types::TRUTHY)
    }

    fn new_timer(&mut self, callback: Value, args: &[Value], delay: Delay, repeats: bool) -> ObjId {
        let (proto, kind, queue) = match self.clamped(delay) {
            Delay::Immediate => (id::IMMEDIATE_PROTO, CauseKind::Callback, Queue::Immediate),
            Delay::Unknown(..) => {
                (id::TIMEOUT_PROTO, CauseKind::Timer { delay: None, interval: repeats }, Queue::Timer)
            }
            Delay::Known(length) => (
                id::TIMEOUT_PROTO,
                CauseKind::Timer { delay: Some((length / MS) as u32), interval: repeats },
                Queue::Timer,
            ),
        };
        let context = self.new_context(kind, queue);
        self.budget.bytes -= BYTES_OF_A_TIMER;
        let timer = Timer { callback, args: args.into(), delay, repeats, referenced: true, cleared: false, context };
        self.alloc(Some(proto), Kind::Timer(Box::new(timer)))
    }

    /// Browsers slow down deeply nested timers.
    fn clamped(&self, delay: Delay) -> Delay {
        match delay {
            Delay::Known(length) if self.host == Host::Browser && self.state.event_loop.clock.nesting > 5 => {
                Delay::Known(length.max(4 * MS))
            }
            _ => delay,
        }
    }

    fn arm(&mut self, timer: ObjId, start: Start, alone: bool) {
        let delay = self.clamped(self.timer(timer).delay);
        let event_loop = &mut self.state.event_loop;
        event_loop.timers.add(&mut event_loop.clock, timer, delay, start, alone);
    }

    fn disarm(&mut self, timer: ObjId) -> Completion<()> {
        let searched = self.state.event_loop.timers.remove(timer);
        self.charge(searched / 8)
    }

    /// An interval rejoins its list after its callback, timed from the callback's start.
    pub(super) fn rearm_interval(&mut self) {
        if let Some(Rearm { timer, start }) = self.state.event_loop.running_interval.take()
            && !self.timer(timer).cleared
        {
            self.state.event_loop.timers.remove(timer);
            self.arm(timer, start, self.host == Host::Browser);
        }
    }

    pub(super) fn timer_candidates(&mut self, rules: Rules) -> Completion<Vec<Candidate>> {
        let event_loop = &self.state.event_loop;
        let (candidates, lists) = event_loop.timers.candidates(&event_loop.clock, rules);
        self.charge(lists * candidates.len().max(4) / 4)?;
        Ok(candidates)
    }

    pub(super) fn fire_timer(&mut self, candidate: Candidate) -> Completion<()> {
        let event_loop = &mut self.state.event_loop;
        event_loop.timers.fire(&mut event_loop.clock, candidate);
        self.follow_chain(&Chain::TIMERS, self.state.event_loop.clock.links);
        self.start_timer_callback(candidate.head.timer)
    }

    pub(super) fn start_timer_callback(&mut self, id: ObjId) -> Completion<()> {
        let Timer { callback, args, repeats, context, .. } = self.timer(id).clone();
        self.enter_job(context)?;
        // Code that is not simulated here holds its handle, and may have cleared it.
        if self.object(id).flags.contains(Flags::ESCAPED) && self.choose(2)? == 1 {
            return Ok(());
        }
        if repeats {
            let start = Start::of(&self.state.event_loop.clock);
            self.state.event_loop.running_interval = Some(Rearm { timer: id, start });
        }
        let this = if self.host == Host::Browser { id::GLOBAL } else { id };
        // Each firing is a job of its own in the record of causes.
        let cause = self.causes[context.cause.0 as usize];
        let context = Context { cause: if repeats { self.add_cause(cause) } else { context.cause }, ..context };
        self.start_job(Job { action: Action::Call { callback, this: this.into(), args }, context })
    }
}
