//! Functions that unseen code holds.
//!
//! One that settles a promise or writes the run's state is simulated inside the run. Any other is *released*: it gets a
//! timeline of its own, and whatever it can change becomes unknown here.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::reach::Reach;
use crate::Queue;
use crate::bytecode::Op;
use crate::machine::{CodeId, Completion, Flags, Key, Kind, ObjId, StrId, Value, Vm};
use crate::trace::{Event, SiteRef, UnitOrigin};

/// When unseen code can call a function that it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Timing {
    /// At once, in any later unseen call, or between any two jobs.
    Any,
    /// Not at once, but between any two jobs.
    Job,
    /// Only in a later task.
    Task,
    /// In a later task, but as an occasion of its own, whose prints are left out of this timeline: an export.
    Apart,
}

/// How the calls of one function are ordered against those of others.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum Order {
    Free,
    /// It announces that a server is listening.
    Listening,
    /// It never comes before that announcement.
    AfterListening,
    /// It serves requests, which come in later tasks once the server has said that it is listening.
    Serving,
    /// No function of the same source with a lower rank is called after it.
    Ranked {
        source: Value,
        rank: u8,
    },
}

#[derive(Clone, Debug)]
pub struct Delivery {
    pub timing: Timing,
    pub queue: Queue,
    pub once: bool,
    /// With `once`: the call may also never come.
    pub optional: bool,
    pub order: Order,
    /// Worth simulating inside the run if it writes the run's state.
    pub inline: bool,
    /// The name of its timeline.
    pub name: Option<String>,
    /// The name to use if the function has none.
    pub fallback_name: Option<String>,
    /// The call that received it, which names it if nothing else does.
    pub site: Option<SiteRef>,
}

impl Delivery {
    const fn new(timing: Timing, inline: bool) -> Self {
        let (queue, order) = (Queue::Task, Order::Free);
        Self { timing, queue, once: false, optional: false, order, inline, name: None, fallback_name: None, site: None }
    }

    pub const fn later() -> Self {
        Self::new(Timing::Task, false)
    }

    pub const fn apart() -> Self {
        Self::new(Timing::Apart, false)
    }

    pub const fn untracked() -> Self {
        Self::new(Timing::Any, false)
    }

    pub const fn returned() -> Self {
        Self::new(Timing::Any, true)
    }

    /// To the call that is running.
    pub fn unmodelled(vm: &Vm) -> Self {
        Self { site: vm.user_site(), ..Self::new(Timing::Any, true) }
    }
}

/// What became of the file's functions, over all runs.
#[derive(Default)]
pub struct Handovers {
    pub escaped: BTreeMap<CodeId, Delivery>,
    /// Given to a modelled scheduler, which calls them if they can ever run.
    pub scheduled: FxHashSet<CodeId>,
    /// Listeners that some run of the top level has added to the page.
    pub page_listeners: BTreeSet<CodeId>,
    pub notes: FxHashMap<CodeId, Note>,
    /// The names of the members that are assigned by functions which the top level does not run.
    pub assigned_members: FxHashSet<Key>,
    /// The top level has set out to run a file's tests one after another.
    pub ran_tests_whole: bool,
}

/// What a model knows of a function, however it comes to be called.
#[derive(Clone, Default)]
pub struct Note {
    /// The name of its timeline.
    pub name: Option<String>,
    /// The library that its arguments come from.
    pub library: Option<StrId>,
    /// It listens to a modelled emitter, which other timelines or unseen code may make emit.
    pub awaits_event: bool,
    /// Node calls it straight from the poll phase.
    pub polled: bool,
}

impl Vm<'_> {
    pub fn note_scheduled(&mut self, function: Value) {
        self.observe_scheduled(function);
        if let Some(closure) = function.as_object().and_then(|function| self.closure(function)) {
            let code = closure.code;
            self.handovers.scheduled.insert(code);
        }
    }

    /// The function of the user's that a call of this one runs.
    pub fn code_behind(&self, mut function: ObjId) -> Option<CodeId> {
        while let Kind::Bound(bound) = &self.object(function).kind {
            function = bound.target;
        }
        self.closure(function).map(|closure| closure.code)
    }

    /// Gives a call's argument to unseen code, which may hold it already on other terms.
    pub fn pass(&mut self, value: Value, delivery: &Delivery) -> Completion<()> {
        let covering = match delivery.timing {
            Timing::Task if !delivery.once => Flags::CALLED_LATER,
            _ => Flags::CALLED_ANY_TIME,
        };
        match value.as_object().map(|id| (id, self.object(id))) {
            Some((function, object))
                if object.is_callable()
                    && object.flags.contains(Flags::ESCAPED)
                    && !object.flags.intersects(covering)
                    && !matches!(object.kind, Kind::Native { .. } | Kind::Proxy { .. }) =>
            {
                self.hand_over(function, delivery)
            }
            Some((holder, object)) if matches!(object.kind, Kind::Plain) && object.flags.contains(Flags::ESCAPED) => {
                let methods = self.contents_of(holder).into_iter().filter(|&content| self.is_callable(content));
                methods.collect::<Vec<_>>().into_iter().try_for_each(|method| self.pass(method, delivery))
            }
            _ => self.escape(value, delivery),
        }
    }

    /// A method that an instance inherits from an unseen class may call those of its own class at once.
    pub(super) fn pass_own_methods(&mut self, this: Value) -> Completion<()> {
        let Some(instance) = this.as_object().filter(|id| id.index() >= self.state.inherited) else { return Ok(()) };
        let chain: Vec<ObjId> = self.prototype_chain(instance).collect();
        let Some(unseen) = chain.iter().position(|&id| self.stood_in_for(id).is_some()) else { return Ok(()) };
        for method in chain[..unseen].iter().flat_map(|&id| self.contents_of(id)).collect::<Vec<_>>() {
            let code = method.as_object().and_then(|method| self.code_behind(method));
            if code.is_some_and(|code| !self.program.function(code).kind.is_class()) {
                self.pass(method, &Delivery::untracked())?;
            }
        }
        Ok(())
    }

    pub(super) fn hand_over(&mut self, function: ObjId, delivery: &Delivery) -> Completion<()> {
        self.observe_handover(function, delivery);
        self.object_mut(function).flags |= match delivery.timing {
            _ if delivery.once => Flags::empty(),
            Timing::Any => Flags::CALLED_LATER | Flags::CALLED_ANY_TIME,
            Timing::Job | Timing::Task => Flags::CALLED_LATER,
            Timing::Apart => Flags::empty(),
        };
        let code = self.code_behind(function);
        let origin = code.map(|code| self.program.origin(code));
        let is_own = origin == Some(&UnitOrigin::Own);
        // Built-in wrappers and `console.log` itself have no timeline to stand for them.
        let is_console = matches!(self.object(function).kind, Kind::ConsoleAt { .. });
        let needs_host = is_console || origin == Some(&UnitOrigin::BuiltIn);
        let reach =
            if delivery.inline || self.state.made_resolver { self.reach_of(function)? } else { Reach::default() };
        let writes = reach.writes();
        let is_ordered = delivery.once || matches!(delivery.order, Order::Ranked { .. });
        let wanted = reach.settles || needs_host || (delivery.inline && !self.sketching && (writes || is_ordered));
        let once = delivery.once || (reach.settles && !reach.settles_again && !writes && !self.may_print(&reach));
        let calls = if once { 1 } else { reach.calls_for_many() };
        let inline = wanted && self.await_unseen_call(function, delivery, calls, reach.settles || is_console);
        if let Some(code) = code.filter(|_| is_own && !(inline && delivery.once && !delivery.optional)) {
            let first = self.handovers.escaped.entry(code).or_insert_with(|| delivery.clone());
            if first.timing == Timing::Task && matches!(delivery.timing, Timing::Any | Timing::Job) {
                first.timing = delivery.timing;
            }
        }
        match delivery.timing {
            _ if inline => Ok(()),
            Timing::Any => self.release(function, Some(delivery.queue)),
            timing if timing == Timing::Job || delivery.order == Order::Serving => {
                self.defer_release(function, delivery);
                Ok(())
            }
            timing => {
                self.state.event_loop.unreleased.push((function, (timing == Timing::Task).then_some(delivery.queue)));
                Ok(())
            }
        }
    }

    pub fn holds_print(&self, code: CodeId) -> bool {
        let at = self.program.locate(code);
        let (unit, function) = (&self.program.units[at.unit as usize].code, self.program.function(code));
        function.ops.iter().any(|op| matches!(*op, Op::Call { site, .. } if unit.sites[site as usize].prints))
    }

    /// From now on the function may run at any time, unsimulated. With a queue, its prints join this timeline.
    pub fn release(&mut self, function: ObjId, queue: Option<Queue>) -> Completion<()> {
        self.announce(function, queue);
        self.expose(function)
    }

    pub fn announce(&mut self, function: ObjId, queue: Option<Queue>) {
        let code = self.code_behind(function).filter(|&code| *self.program.origin(code) == UnitOrigin::Own);
        if let (Some(code), Some(queue)) = (code, queue) {
            self.segment.events.push(Event::Released { function: self.program.locate(code), queue });
        }
    }
}
