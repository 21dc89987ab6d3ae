//! Values that pass out of sight.
//!
//! A function that settles a promise or writes the run's state is simulated inside the run. Any other is *released*:
//! it gets a timeline of its own, and whatever it can change becomes unknown here.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Origin, Types};
use crate::Queue;
use crate::builtins::id;
use crate::bytecode::Usage;
use crate::machine::{CodeId, Completion, Flags, Key, Kind, ObjId, Reference, Sharing, Slot, StrId, Value, Vm};
use crate::trace::{Event, UnitOrigin};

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
}

impl Delivery {
    const fn new(timing: Timing, inline: bool) -> Self {
        let (queue, order) = (Queue::Task, Order::Free);
        Self { timing, queue, once: false, optional: false, order, inline, name: None, fallback_name: None }
    }

    pub const fn later() -> Self {
        Self::new(Timing::Task, false)
    }

    pub const fn apart() -> Self {
        Self::new(Timing::Apart, false)
    }

    pub const fn returned() -> Self {
        Self::new(Timing::Any, true)
    }

    /// To the call that is running.
    pub fn unmodelled(vm: &Vm) -> Self {
        let callee = vm.user_site().map(|site| vm.program.source(site.unit, vm.program.site(site).callee));
        let last_name = callee.and_then(|text| text.rsplit([')', ' ', '\n']).next()).map(|text| text.trim_matches('.'));
        let fallback_name = last_name.filter(|name| !name.is_empty()).map(|name| format!("{name} callback"));
        Self { fallback_name, ..Self::new(Timing::Any, true) }
    }
}

/// What became of the file's functions, over all runs.
#[derive(Default)]
pub struct Handovers {
    pub escaped: BTreeMap<CodeId, Delivery>,
    /// Given to a modelled scheduler, which calls them if they can ever run.
    pub scheduled: FxHashSet<CodeId>,
    /// Listeners that some run of the top level has added to the page.
    pub page_listeners: std::collections::BTreeSet<CodeId>,
    pub notes: FxHashMap<CodeId, Note>,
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

/// What a call of a function could do to the present state.
#[derive(Default)]
struct Reach {
    assigned: Vec<ObjId>,
    touched: Vec<ObjId>,
    /// Variables that it uses and that have no value yet.
    unset: Vec<ObjId>,
    functions: Vec<ObjId>,
    settles: bool,
}

enum Task {
    Escape(Value),
    Open(ObjId),
}

impl Vm<'_> {
    pub fn note_scheduled(&mut self, function: Value) {
        self.observe_scheduled(function);
        if let Some(closure) = function.as_object().and_then(|function| self.closure(function)) {
            let code = closure.code;
            self.handovers.scheduled.insert(code);
        }
    }

    /// The values that a read of an object's own properties or elements can give.
    pub fn contents_of(&self, id: ObjId) -> Vec<Value> {
        let object = self.object(id);
        let mut contents = Vec::new();
        match &object.kind {
            Kind::Closure(_) | Kind::Promise(_) | Kind::Coroutine(_) | Kind::Timer(_) | Kind::Resolver(_) => {}
            kind => Reference::each(kind, |reference| match reference {
                Reference::Object(id) => contents.push(Value::Object(id)),
                Reference::Unknown(id) => contents.push(Value::Unknown(id)),
                _ => {}
            }),
        }
        for (_, property) in object.properties.entries().iter().filter(|entry| !self.is_model_state(entry.0)) {
            match property.slot {
                Slot::Data(value @ (Value::Object(_) | Value::Unknown(_))) => contents.push(value),
                Slot::Accessor { get, set } => contents.extend([get, set].into_iter().flatten().map(Value::Object)),
                Slot::Cell(cell) => contents.extend(self.cell_value(cell)),
                _ => {}
            }
        }
        contents
    }

    pub fn cell_value(&self, cell: ObjId) -> Option<Value> {
        if let Kind::Cell(cell) = self.object(cell).kind { Some(cell.value) } else { None }
    }

    /// The machine can no longer tell what uses this value, as if unseen code had it.
    pub fn lose_track(&mut self, value: Value) -> Completion<()> {
        self.escape(value, &Delivery::new(Timing::Any, false))
    }

    /// Other scripts can find the value, though not before this one's turn is over.
    pub fn publish(&mut self, value: Value) -> Completion<()> {
        if let Value::Object(id) = value {
            self.state.event_loop.published.push(id);
        }
        Ok(())
    }

    /// Unseen code receives a value.
    pub fn escape(&mut self, value: Value, delivery: &Delivery) -> Completion<()> {
        match value {
            Value::Object(_) | Value::Unknown(_) => self.work_through(Task::Escape(value), delivery),
            _ => Ok(()),
        }
    }

    /// An object's data can no longer be followed.
    pub fn open(&mut self, id: ObjId) -> Completion<()> {
        if self.object(id).flags.contains(Flags::OPEN) {
            return Ok(());
        }
        self.work_through(Task::Open(id), &Delivery::new(Timing::Any, false))
    }

    fn work_through(&mut self, first: Task, delivery: &Delivery) -> Completion<()> {
        let mut tasks = vec![first];
        while let Some(task) = tasks.pop() {
            self.charge(4)?;
            match task {
                Task::Escape(Value::Object(id)) => self.escape_object(id, delivery, &mut tasks)?,
                Task::Escape(value) => {
                    if let Some(Origin::Handle(timer)) = self.origin_of(value) {
                        tasks.push(Task::Escape(timer.into()));
                    }
                }
                Task::Open(id) => self.open_object(id, &mut tasks)?,
            }
        }
        Ok(())
    }

    fn open_object(&mut self, id: ObjId, tasks: &mut Vec<Task>) -> Completion<()> {
        let object = self.object(id);
        if self.is_built_in(id) || object.flags.contains(Flags::OPEN) {
            return Ok(());
        }
        // Whoever can change an emitter can also make it emit.
        if let Some(hook) = self.get_hook(id).filter(|_| self.is_emitter(id) && !object.flags.contains(Flags::ESCAPED))
        {
            self.call(hook, id.into(), &[true.into(), false.into()])?;
        }
        let object = self.object(id);
        match object.kind {
            Kind::Promise(_) | Kind::Timer(_) | Kind::Resolver(_) => tasks.push(Task::Escape(id.into())),
            Kind::Symbol { .. } | Kind::Namespace => {}
            // A model keeps its own books, and says itself what unseen code can do with it.
            _ if self.is_model(id) => {}
            _ => {
                let keeps_methods = matches!(object.kind, Kind::Plain | Kind::Closure(_) | Kind::Error);
                self.object_mut(id).flags |= Flags::OPEN;
                for content in self.contents_of(id) {
                    match content {
                        _ if keeps_methods && self.is_callable(content) => {}
                        Value::Object(inner) if keeps_methods && self.has_behaviour(content) => {
                            self.object_mut(inner).flags |= Flags::DOUBTFUL;
                            tasks.push(Task::Open(inner));
                        }
                        _ => tasks.push(Task::Escape(content)),
                    }
                }
                self.charge(self.object(id).properties.entries().len())?;
            }
        }
        Ok(())
    }

    fn is_emitter(&self, id: ObjId) -> bool {
        self.object(id).properties.get(Key::Symbol(id::LISTENERS)).is_some()
    }

    /// Whether built-in JavaScript made this object's class, and no user class extends it.
    pub fn is_model(&self, id: ObjId) -> bool {
        let object = self.object(id);
        let is_internal = |proto: ObjId| self.object(proto).flags.contains(Flags::INTERNAL);
        object.proto.is_some_and(is_internal) || object.flags.contains(Flags::INTERNAL | Flags::PARTIAL)
    }

    fn escape_object(&mut self, id: ObjId, delivery: &Delivery, tasks: &mut Vec<Task>) -> Completion<()> {
        let object = self.object(id);
        let is_exposed_only = delivery.timing == Timing::Apart;
        let is_finished = object.flags.contains(Flags::ESCAPED) || self.is_built_in(id);
        if is_finished || matches!(object.kind, Kind::Symbol { .. }) {
            return Ok(());
        }
        let is_built_in_function =
            self.closure(id).is_some_and(|closure| *self.program.origin(closure.code) == UnitOrigin::BuiltIn);
        if object.flags.contains(Flags::INTERNAL) && is_built_in_function {
            return Ok(());
        }
        self.object_mut(id).flags |= Flags::ESCAPED;
        match &self.object(id).kind {
            Kind::Timer(_) => return Ok(()),
            Kind::Promise(promise) => {
                if let Some(crate::machine::Outcome::Fulfilled(value)) = promise.outcome {
                    tasks.push(Task::Escape(value));
                }
                self.mark_handled(id);
                return Ok(());
            }
            Kind::Resolver(_) | Kind::Closure(_) | Kind::Bound(_) | Kind::ConsoleAt { .. } => {
                self.hand_over(id, delivery)?
            }
            Kind::Coroutine(coroutine) => {
                // Its code is simulated in a timeline of its own.
                tasks.extend(coroutine.frame.as_ref().map(|frame| Task::Escape(frame.callee.into())));
            }
            _ => {}
        }
        let hook = self.get_hook(id);
        if let Some(hook) = hook {
            self.call(hook, id.into(), &[is_exposed_only.into(), (delivery.timing == Timing::Any).into()])?;
        }
        tasks.extend(self.contents_of(id).into_iter().rev().map(Task::Escape));
        let object = self.object(id);
        let is_written_by_user = |proto: &ObjId| !self.object(*proto).flags.contains(Flags::INTERNAL);
        tasks.extend(object.proto.filter(is_written_by_user).map(|proto| Task::Escape(proto.into())));
        if !object.is_callable() || !object.flags.contains(Flags::UNFURNISHED) {
            self.open_object(id, tasks)?;
        }
        Ok(())
    }

    /// A model's method for the moment when unseen code receives it.
    fn get_hook(&self, id: ObjId) -> Option<Value> {
        let mut chain = std::iter::successors(Some(id), |&id| self.object(id).proto);
        let property = chain.find_map(|id| self.object(id).properties.get(Key::Symbol(id::ON_ESCAPE)))?;
        let is_instance = self.object(id).properties.get(crate::machine::name::CONSTRUCTOR).is_none();
        if let (Slot::Data(hook), true) = (property.slot, is_instance) { Some(hook) } else { None }
    }

    /// The function of the user's that a call of this one runs.
    pub fn code_behind(&self, mut function: ObjId) -> Option<CodeId> {
        while let Kind::Bound(bound) = &self.object(function).kind {
            function = bound.target;
        }
        self.closure(function).map(|closure| closure.code)
    }

    fn hand_over(&mut self, function: ObjId, delivery: &Delivery) -> Completion<()> {
        self.observe_handover(function, delivery);
        let code = self.code_behind(function);
        let origin = code.map(|code| self.program.origin(code));
        let is_own = origin == Some(&UnitOrigin::Own);
        // Built-in wrappers and `console.log` itself have no timeline to stand for them.
        let is_console = matches!(self.object(function).kind, Kind::ConsoleAt { .. });
        let needs_host = is_console || origin == Some(&UnitOrigin::BuiltIn);
        let reach =
            if delivery.inline || self.state.made_resolver { self.reach_of(function)? } else { Reach::default() };
        let writes = !reach.assigned.is_empty() || !reach.touched.is_empty();
        let is_ordered = delivery.once || matches!(delivery.order, Order::Ranked { .. });
        let wanted = reach.settles || needs_host || (delivery.inline && !self.sketching && (writes || is_ordered));
        let once = delivery.once || (reach.settles && !writes && !code.is_some_and(|code| self.holds_print(code)));
        let inline = wanted && self.await_unseen_call(function, delivery, once, reach.settles || is_console);
        if let Some(code) = code.filter(|_| is_own && !(inline && delivery.once && !delivery.optional)) {
            self.handovers.escaped.entry(code).or_insert_with(|| delivery.clone());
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
        function
            .ops
            .iter()
            .any(|op| matches!(*op, crate::bytecode::Op::Call { site, .. } if unit.sites[site as usize].prints))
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

    /// Makes unknown whatever a function can change.
    pub fn expose(&mut self, function: ObjId) -> Completion<()> {
        let reach = self.reach_of(function)?;
        // Large programs release many functions that share their helpers.
        if reach.functions.len() > 8 && !reach.settles {
            reach.functions.iter().for_each(|&function| self.object_mut(function).flags |= Flags::EXPOSED);
        }
        for &cell in &reach.unset {
            self.object_mut(cell).flags |= Flags::ESCAPED;
        }
        for &cell in &reach.assigned {
            self.object_mut(cell).flags |= Flags::OPEN;
        }
        for cell in reach.assigned {
            self.cell_value(cell).map_or(Ok(()), |value| self.lose_track(value))?;
        }
        reach.touched.into_iter().try_for_each(|object| self.open(object))
    }

    /// A variable that a released function uses has just been given its value.
    pub(in crate::machine) fn expose_content(&mut self, cell: ObjId) -> Completion<()> {
        let Kind::Cell(crate::machine::Cell { value, sharing }) = self.object(cell).kind else { return Ok(()) };
        match value {
            Value::Object(function) if self.is_callable(value) => self.expose(function),
            Value::Object(object) if sharing.contains(Sharing::TOUCHED) => self.open(object),
            Value::Unknown(_) => self.lose_track(value),
            _ => Ok(()),
        }
    }

    /// Before a further call of a function that can run often: its counters and collections stop being exact.
    pub fn generalize_for_repeat(&mut self, function: ObjId) -> Completion<()> {
        let reach = self.reach_of(function)?;
        for cell in reach.assigned {
            if let Some(value @ (Value::Number(_) | Value::String(_) | Value::BigInt(_))) = self.cell_value(cell) {
                let unknown = self.unknown(self.types_of(value) & Types::ANY);
                self.write_cell(cell, unknown)?;
            }
        }
        let data: Vec<ObjId> =
            reach.touched.into_iter().filter(|&id| !matches!(self.object(id).kind, Kind::Timer(_))).collect();
        data.into_iter().try_for_each(|object| self.open(object))
    }

    fn reach_of(&mut self, function: ObjId) -> Completion<Reach> {
        let mut reach = Reach::default();
        let mut seen = FxHashSet::default();
        let mut pending = vec![(Value::Object(function), false)];
        while let Some((value, touched)) = pending.pop() {
            let id = match (value, self.origin_of(value)) {
                (Value::Object(id), _) | (_, Some(Origin::Handle(id))) => id,
                _ => continue,
            };
            // What an earlier timeline left has been made unknown already.
            if id.index() < self.state.inherited || !seen.insert((id, touched)) {
                continue;
            }
            let object = self.object(id);
            match &object.kind {
                Kind::Resolver(resolver) => reach.settles |= self.is_live(*resolver),
                Kind::Bound(bound) => {
                    pending.push((bound.target.into(), false));
                    pending.extend(bound.args.iter().chain([&bound.this]).map(|&value| (value, true)));
                }
                Kind::Closure(_) if object.flags.intersects(Flags::INTERNAL | Flags::EXPOSED) => {}
                Kind::Closure(closure) => {
                    reach.functions.push(id);
                    let captures = self.program.function(closure.code).captures.iter().zip(&closure.captures);
                    for (capture, &cell) in captures {
                        let flags = self.object(cell).flags;
                        let value = self.cell_value(cell).unwrap_or_default();
                        if flags.contains(Flags::OPEN) || cell.index() < self.state.inherited {
                            continue;
                        }
                        if capture.usage.contains(Usage::ASSIGNED) && !flags.contains(Flags::INTERNAL) {
                            reach.assigned.push(cell);
                        } else if matches!(value, Value::Hole | Value::Undefined) {
                            reach.unset.push(cell);
                        }
                        pending
                            .push((value, capture.usage.contains(Usage::TOUCHED) && !flags.contains(Flags::INTERNAL)));
                    }
                    pending.extend(self.contents_of(id).into_iter().map(|content| (content, false)));
                }
                Kind::Promise(_) | Kind::Symbol { .. } => {}
                _ => {
                    let is_prototype = object.properties.get(crate::machine::name::CONSTRUCTOR).is_some();
                    let is_new = !object.flags.intersects(Flags::OPEN | Flags::ESCAPED)
                        && (!self.is_model(id) || self.is_emitter(id));
                    if touched && is_new && !is_prototype {
                        reach.touched.push(id);
                    }
                    if touched || is_prototype {
                        pending.extend(self.contents_of(id).into_iter().map(|content| (content, false)));
                        pending.extend(object.proto.map(|proto| (proto.into(), false)));
                    }
                }
            }
        }
        self.charge(seen.len())?;
        Ok(reach)
    }
}
