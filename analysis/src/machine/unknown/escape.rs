//! Values that pass out of sight: unseen code holds what has *escaped*, and can change what is *open*.

use super::{Delivery, Origin, Timing};
use crate::builtins::id;
use crate::machine::{Completion, Flags, Key, Kind, ObjId, Outcome, Value, Vm};
use crate::trace::UnitOrigin;

enum Task {
    Escape(Value),
    Open(ObjId),
}

impl Vm<'_> {
    /// The machine can no longer tell what uses this value, as if unseen code had it.
    pub fn lose_track(&mut self, value: Value) -> Completion<()> {
        self.escape(value, &Delivery::untracked())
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
        self.work_through(Task::Open(id), &Delivery::untracked())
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
        if let Some(hook) =
            self.escape_hook(id).filter(|_| self.is_emitter(id) && !object.flags.contains(Flags::ESCAPED))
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
                if let Some(Outcome::Fulfilled(value)) = promise.outcome {
                    tasks.push(Task::Escape(value));
                }
                // A sketch loses track of lists, and so may wait for this promise as for one of unseen code.
                self.state.event_loop.unseen.may_hang |= self.sketching && self.awaits_resolver(id);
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
        let hook = self.escape_hook(id);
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
    fn escape_hook(&self, id: ObjId) -> Option<Value> {
        self.inherited_data(id, Key::Symbol(id::ON_ESCAPE)).filter(|_| !self.is_prototype(id))
    }
}
