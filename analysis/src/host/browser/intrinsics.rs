//! The `$` functions through which the browser's models reach the event loop.

use crate::builtins::Member;
use crate::host::endless::Chain;
use crate::host::intrinsics::{intrinsic, queue_named};
use crate::host::timers::{Delay, MS};
use crate::host::{Action, Job, Timer, globals};
use crate::machine::{Call, Completion, Key, Kind, Origin, Types, Value, Vm};
use crate::source::Goal;
use crate::trace::CauseKind;
use crate::{Host, Queue};

const LONGEST_FRAME: i64 = 50 * MS;
/// How many microtasks back a script is looked for.
const LONGEST_LINEAGE: usize = 256;

pub(super) const MEMBERS: &[Member] = &[
    intrinsic("$job", job),
    intrinsic("$resume", resume),
    intrinsic("$beginFrame", begin_frame),
    intrinsic("$hasTask", |vm, call| {
        Ok(vm.state.event_loop.tasks.iter().any(|task| task.source == Some(call.arg(0))).into())
    }),
    intrinsic("$handle", handle),
    intrinsic("$handled", |vm, call| {
        Ok(if let Some(Origin::Handle(object)) = vm.origin_of(call.arg(0)) { object.into() } else { Value::Undefined })
    }),
    intrinsic("$passTime", |vm, _| {
        vm.state.event_loop.pass_unknown_time();
        Ok(Value::Undefined)
    }),
    intrinsic("$isHandled", |vm, call| {
        Ok(call.arg(0).as_object().and_then(|id| vm.promise(id)).is_some_and(|promise| promise.handled).into())
    }),
    intrinsic("$isResumed", |vm, _| Ok(vm.state.event_loop.started_by_unseen_code.into())),
    intrinsic("$usedUnseenCode", |vm, _| Ok(vm.state.event_loop.used_unseen_code.into())),
    intrinsic("$isSteered", |vm, _| Ok(is_steered(vm).into())),
    intrinsic("$readyState", ready_state),
];

/// `$job(queue, callback)` keeps a callback with the reason for it, until `$resume` runs it as part of a task.
fn job(vm: &mut Vm, call: &Call) -> Completion {
    let queue = queue_named(vm, call.arg(0))?;
    let context = vm.new_context(CauseKind::Callback, queue);
    let (callback, delay) = (call.arg(1), Delay::Immediate);
    let held =
        Timer { callback, args: Box::default(), delay, repeats: false, referenced: true, cleared: false, context };
    Ok(vm.alloc(None, Kind::Timer(Box::new(held))).into())
}

fn resume(vm: &mut Vm, call: &Call) -> Completion {
    let held = vm.require_object(call.arg(0))?;
    let &Timer { callback, context, .. } = vm.timer(held);
    let action = Action::Call { callback, this: Value::Undefined, args: Box::default() };
    vm.state.event_loop.follow_ups.push_back(Job { action, context });
    Ok(Value::Undefined)
}

/// `$beginFrame()` lets time pass, and keeps an animation that never ends from using up the budget.
fn begin_frame(vm: &mut Vm, _: &Call) -> Completion {
    let event_loop = &mut vm.state.event_loop;
    event_loop.frames_run += 1;
    let frames = event_loop.frames_run;
    if frames < *Chain::FRAMES.probed.start() {
        event_loop.clock.slip_by_up_to(LONGEST_FRAME);
    } else {
        event_loop.pass_unknown_time();
    }
    vm.follow_chain(&Chain::FRAMES, frames);
    Ok(Value::Undefined)
}

/// `$handle(object)` is an unknown number from which `$handled` gets the object back.
fn handle(vm: &mut Vm, call: &Call) -> Completion {
    let object = vm.require_object(call.arg(0))?;
    Ok(vm.derived(Origin::Handle(object), Types::NUMBER | Types::TRUTHY))
}

/// Whether an unknown led the program here. A model that keeps exact books then keeps the runs from merging.
fn is_steered(vm: &Vm) -> bool {
    vm.in_many() || vm.user_frames().take(16).any(|frame| frame.doubts.as_ref().is_some_and(|doubts| doubts.forked.0))
}

/// `$readyState()` is the document's state if the running script decides it, or else undefined.
fn ready_state(vm: &mut Vm, _: &Call) -> Completion {
    Ok(match vm.running_script().filter(|_| !vm.surroundings.bundled).map(|unit| vm.goal_of(unit)) {
        Some(Goal::Module) => vm.string("interactive"),
        Some(_) => vm.string("loading"),
        None => Value::Undefined,
    })
}

impl Vm<'_> {
    /// Forks on whether a name that only another script could define is missing, where the page listens for errors.
    pub fn risk_missing_global(&mut self, key: Key) -> Completion<bool> {
        let event_loop = &self.state.event_loop;
        if self.host != Host::Browser || event_loop.hooks.is_none() || event_loop.started_by_unseen_code {
            return Ok(false);
        }
        let name = self.key_text(key);
        let is_known = globals::presence(self.host, &name, false).is_some() || globals::is_library(&name);
        Ok(!is_known && self.choose(2)? == 1)
    }

    /// The file's own script that is running, or whose microtasks are.
    pub(super) fn running_script(&self) -> Option<u32> {
        let trigger = |&job: &u32| {
            let cause = self.causes[job as usize];
            let is_prompt = cause.queue == Queue::Microtask && cause.kind != CauseKind::UnseenPromise;
            is_prompt.then(|| cause.trigger())
        };
        let task = std::iter::successors(Some(self.state.context.cause.0), trigger).take(LONGEST_LINEAGE).last()?;
        let latest = self.state.modules.iter().rev().map(|entry| entry.0).find(|&unit| self.is_own(unit));
        latest.filter(|_| task == 0 && !self.state.event_loop.started_by_unseen_code)
    }
}
