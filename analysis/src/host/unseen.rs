//! What unseen code can do to the event loop: settle a promise, or call a function back.

use super::Context;
use super::crowd::{Pick, Standing};
use super::deferred::Deferred;
use super::drain::Stage;
use super::endless::Chain;
use crate::Queue;
use crate::builtins::id;
use crate::machine::{
    Completion, Continuation, Delivery, Flags, Incidental, Kind, ObjId, Order, Origin, Outcome, StrId, Timing, Types,
    Unknown, Value, Vm,
};
use crate::trace::{Cause, CauseKind, Choice, Place, RaceKind};

/// Each function simulated inside a run multiplies its states, so only a few are.
const MOST_WRITING_CALLBACKS: usize = 2;
const MOST_CALLBACKS: usize = 6;
/// `AsyncLocalStorage` takes any object that is not one of its frames to mean that the stores are unknown.
pub(super) const UNKNOWN_STORES: ObjId = id::NODE_MODULES;

#[derive(Clone, Default, Hash)]
pub struct Unseen {
    pub promises: Vec<PendingPromise>,
    pub callbacks: Vec<Callback>,
    pub(super) deferred: Vec<Deferred>,
    /// One of the promises may really be the file's own, which need not settle.
    pub may_hang: bool,
}

#[derive(Clone, Hash)]
pub struct PendingPromise {
    promise: ObjId,
    /// The unknown that it is, where it does not merely follow one.
    source: Incidental<Option<Value>>,
    library: Incidental<Option<StrId>>,
    /// The microtasks that were queued before it, and so run before its reactions can.
    behind: u32,
    standing: Standing,
    /// It has not yet had a chance to settle.
    fresh: bool,
    context: Context,
}

#[derive(Clone, Hash)]
pub struct Callback {
    pub(super) function: ObjId,
    /// It could be released instead.
    pub(super) has_timeline: bool,
    pub(super) timing: Timing,
    pub(super) order: Order,
    /// A few calls stand for many.
    pub(super) calls_left: u8,
    called: bool,
    /// A model says that it will be called.
    pub(super) certain: bool,
    pub(super) context: Context,
}

#[derive(Clone, Copy)]
enum Event {
    GoOn,
    HoldMicrotasks,
    Settle(Pick),
    Call(usize),
}

impl Callback {
    fn may_run_between_jobs(&self) -> bool {
        matches!(self.timing, Timing::Any | Timing::Job) && self.order != Order::Serving
    }
}

impl Unseen {
    pub fn len(&self) -> usize {
        self.promises.len() + self.callbacks.len()
    }

    /// For each thing that unseen code has yet to do, how it came to be waited for.
    pub fn contexts(&self) -> impl Iterator<Item = Context> {
        let callbacks = self.callbacks.iter().filter(|callback| callback.calls_left > 0);
        self.promises.iter().map(|pending| pending.context).chain(callbacks.map(|callback| callback.context))
    }

    pub fn note_microtask(&mut self) {
        self.promises.iter_mut().for_each(|pending| pending.behind = pending.behind.saturating_sub(1));
    }

    pub fn forget_microtasks(&mut self) {
        self.promises.iter_mut().for_each(|pending| pending.behind = 0);
    }

    pub fn is_owed(&self) -> bool {
        (!self.promises.is_empty() && !self.may_hang) || self.callbacks.iter().any(|callback| callback.certain)
    }
}

impl Vm<'_> {
    /// The promise through which the program waits for an unknown.
    pub fn promise_for_unseen(&mut self, unknown: Value) -> ObjId {
        let mut pending = self.state.event_loop.unseen.promises.iter();
        if let Some(known) = pending.find(|pending| pending.source.0 == Some(unknown)) {
            return known.promise;
        }
        let promise = self.new_promise();
        self.object_mut(promise).flags |= Flags::PARTIAL;
        self.settle_when_unseen_does(promise, unknown, true);
        promise
    }

    pub fn settle_when_unseen_does(&mut self, promise: ObjId, unknown: Value, is_same: bool) {
        let library = if let Value::Unknown(id) = unknown { self.unknowns.get(id).library } else { None };
        let context = self.new_context(CauseKind::UnseenPromise, Queue::Microtask);
        let event_loop = &mut self.state.event_loop;
        let (source, library) = (Incidental(is_same.then_some(unknown)), Incidental(library));
        let behind = event_loop.microtasks.len() as u32;
        event_loop.used_unseen_code = true;
        event_loop.unseen.promises.push(PendingPromise {
            promise,
            source,
            library,
            behind,
            standing: event_loop.crowd.newcomer(),
            fresh: true,
            context,
        });
    }

    /// Takes on the calls that unseen code may make to a function, unless there are too many such functions already
    /// and it is not `needed`.
    pub fn await_unseen_call(&mut self, function: ObjId, delivery: &Delivery, calls: u8, needed: bool) -> bool {
        let limit =
            if delivery.once || delivery.order != Order::Free { MOST_CALLBACKS } else { MOST_WRITING_CALLBACKS };
        if self.state.event_loop.unseen.callbacks.len() >= limit && !needed {
            return false;
        }
        let context = self.new_context(CauseKind::UnseenCallback, delivery.queue);
        let has_timeline =
            !needed && self.code_behind(function).is_some_and(|code| self.is_own(self.program.locate(code).unit));
        self.note_scheduled(function.into());
        self.state.event_loop.used_unseen_code = true;
        self.state.event_loop.unseen.callbacks.push(Callback {
            function,
            has_timeline,
            timing: delivery.timing,
            order: delivery.order,
            calls_left: calls,
            called: false,
            certain: delivery.once && !delivery.optional && matches!(delivery.timing, Timing::Job | Timing::Task),
            context: Context { many: context.many || calls > 1, store: Some(UNKNOWN_STORES), ..context },
        });
        true
    }

    /// Forks on whether unseen code acts before the next job. True if it did, or if the segment must end first.
    pub(super) fn offer_unseen_events(&mut self, in_microtasks: bool, idle: bool) -> Completion<bool> {
        if self.state.event_loop.unseen.len() == 0 || self.state.event_loop.turn.is_ending() {
            return Ok(false);
        }
        self.charge(self.state.event_loop.unseen.len())?;
        self.drop_spent_callbacks();
        let unseen = &self.state.event_loop.unseen;
        let ready = unseen.promises.iter().enumerate().filter(|(_, pending)| in_microtasks && pending.behind == 0);
        let has_news = ready.clone().any(|(_, pending)| pending.fresh);
        let ready: Vec<(usize, Standing)> = ready.map(|(at, pending)| (at, pending.standing)).collect();
        let callable =
            unseen.callbacks.iter().enumerate().filter(|(_, callback)| idle || callback.may_run_between_jobs());
        let calls: Vec<Event> = callable.map(|(at, _)| Event::Call(at)).collect();
        let is_holding = !self.state.event_loop.held_microtasks.is_empty();
        let can_go_on = !idle || !unseen.is_owed() || (self.state.event_loop.has_tasks() && !is_holding);
        let mut events: Vec<Event> =
            if self.state.event_loop.microtasks.is_empty() || !self.is_crowd(unseen.promises.len()) {
                self.thin(&ready).into_iter().map(Event::Settle).collect()
            } else {
                (has_news && self.may_hold()).then_some(Event::HoldMicrotasks).into_iter().collect()
            };
        events.extend(calls);
        if can_go_on {
            // Unseen work usually outlasts the microtasks but not the timers.
            events.insert(if idle { events.len() } else { 0 }, Event::GoOn);
        }
        let Some(answer) = self.choose_job(events.len(), RaceKind::Unseen)? else { return Ok(true) };
        for (position, _) in ready {
            self.state.event_loop.unseen.promises[position].fresh = false;
        }
        if idle && !matches!(events[answer], Event::GoOn) {
            let event_loop = &mut self.state.event_loop;
            event_loop.pass_unknown_time();
            event_loop.turn.lose_place();
            event_loop.jobs_in_drain = 0;
        }
        match events[answer] {
            Event::GoOn => return Ok(false),
            Event::HoldMicrotasks => self.hold_microtasks()?,
            Event::Settle(pick) => self.settle_unseen(pick)?,
            Event::Call(position) => {
                let (callback, as_task) = (self.take_call(position)?, self.host_calls_as_task(position));
                if idle {
                    self.state.event_loop.stage = if as_task { Stage::Ticks } else { Stage::Either };
                }
                self.enter_job(callback.context)?;
                self.follow_task(&Chain::WAITS, callback.context);
                let this = self.unknown(Types::ANY);
                self.start_unseen_call(
                    callback.function,
                    this,
                    Types::ANY | Types::NOT_THENABLE,
                    Continuation::Unseen,
                )?;
            }
        }
        Ok(true)
    }

    fn drop_spent_callbacks(&mut self) {
        let mut callbacks = std::mem::take(&mut self.state.event_loop.unseen.callbacks);
        callbacks.retain(|callback| match self.object(callback.function).kind {
            Kind::Resolver(resolver) => self.is_live(resolver) && callback.calls_left > 0,
            _ => callback.calls_left > 0,
        });
        self.state.event_loop.unseen.callbacks = callbacks;
    }

    fn host_calls_as_task(&self, position: usize) -> bool {
        matches!(self.state.event_loop.unseen.callbacks[position].timing, Timing::Task | Timing::Apart)
    }

    fn take_call(&mut self, position: usize) -> Completion<Callback> {
        let entry = &mut self.state.event_loop.unseen.callbacks[position];
        let mut callback = entry.clone();
        callback.context.is_late_sample.0 |= callback.called && callback.calls_left == 1;
        (entry.calls_left, entry.called, entry.certain) = (entry.calls_left - 1, true, false);
        for other in &mut self.state.event_loop.unseen.callbacks {
            match (callback.order, other.order) {
                (Order::Listening, Order::Listening) => other.order = Order::Free,
                (Order::Ranked { source, rank }, Order::Ranked { source: theirs, rank: earlier })
                    if source == theirs && earlier < rank =>
                {
                    other.calls_left = 0;
                }
                _ => {}
            }
        }
        if callback.called {
            self.generalize_for_repeat(callback.function)?;
        }
        Ok(callback)
    }

    fn settle_unseen(&mut self, pick: Pick) -> Completion<()> {
        let promises = &mut self.state.event_loop.unseen.promises;
        for held in pick.held() {
            promises[held].standing.held = true;
        }
        let PendingPromise { promise, library, context, standing, .. } = promises.remove(pick.run);
        self.state.event_loop.stage = Stage::Microtasks;
        self.commit(pick, standing)?;
        self.enter_job(context)?;
        self.follow_task(&Chain::WAITS, context);
        let site = self.causes[context.cause.0 as usize].site;
        let at = site.map(|site| Place { unit: site.unit, span: self.program.site(site).span });
        let outcome = match self.risk_rejection(promise, at)? {
            Some(error) => Outcome::Rejected(error),
            None => {
                let types = Types::ANY | Types::NOT_THENABLE;
                Outcome::Fulfilled(self.described(Unknown {
                    types,
                    origin: Origin::Fresh,
                    library: library.0,
                    member: None,
                }))
            }
        };
        // Settling earlier would have queued the reactions for just this moment, so they go first.
        let queued = self.state.event_loop.microtasks.len();
        self.settle(promise, outcome)?;
        let event_loop = &mut self.state.event_loop;
        let added = event_loop.microtasks.len() - queued;
        event_loop.microtasks.rotate_right(added);
        if added > 0 {
            event_loop.unseen.promises.iter_mut().for_each(|pending| pending.behind += added as u32);
        }
        Ok(())
    }

    /// Forks on the calls that the running unseen function makes to the functions that unseen code holds.
    pub fn let_unseen_code_call_back(&mut self) -> Completion<()> {
        loop {
            let callbacks = self.state.event_loop.unseen.callbacks.iter().enumerate();
            let running = |function| self.state.frames.iter().any(|frame| frame.callee == function);
            let ready: Vec<usize> = callbacks
                .filter(|(_, each)| each.timing == Timing::Any && each.calls_left > 0 && !running(each.function))
                .map(|(position, _)| position)
                .collect();
            let answer = self.choose(ready.len() + 1)?;
            if answer == 0 {
                return Ok(());
            }
            self.note(Choice::Race(RaceKind::Unseen));
            let callback = self.take_call(ready[answer - 1])?;
            let cause = Cause { queue: self.current_queue(), ..self.causes[callback.context.cause.0 as usize] };
            let inner = Context { cause: self.add_cause(cause), ..callback.context };
            let outer = std::mem::replace(&mut self.state.context, inner);
            let this = self.unknown(Types::ANY);
            let result = self.call_as_unseen_code(callback.function, this);
            self.state.context = outer;
            result?;
            self.forget_unseen_state();
        }
    }
}
