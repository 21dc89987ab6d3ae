//! Frames that park: async functions, generators and async generators.

use std::collections::VecDeque;

use super::call::Tail;
use super::enter::DEEPEST_CALL;
use super::{Abort, Capability, Completion, Continuation, Frame, Handlers, Kind, ObjId, Outcome, Value, Vm, name};
use crate::Host;
use crate::builtins::id;
use crate::bytecode::{ErrorKind, FunctionKind, ResumeMode};
use crate::trace::StopReason;

#[derive(Clone, Default)]
pub struct Coroutine {
    pub role: Role,
    pub status: Status,
    /// While parked.
    pub frame: Option<Frame>,
    /// The parked frame's part of the stack.
    pub stack: Vec<Value>,
    /// An async function's result.
    pub promise: Option<ObjId>,
    /// The calls that an async generator has yet to answer.
    pub requests: VecDeque<(ResumeMode, Value, ObjId)>,
}

/// The explorer compares the parked frame and its stack itself, as it does a running frame's.
impl std::hash::Hash for Coroutine {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        (self.role, self.status, self.promise, &self.requests).hash(hasher);
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Role {
    #[default]
    AsyncFunction,
    Generator,
    AsyncGenerator,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Status {
    #[default]
    Unstarted,
    Yielded,
    /// Running, or awaiting.
    Busy,
    Done,
}

impl Vm<'_> {
    pub fn coroutine(&self, id: ObjId) -> Option<&Coroutine> {
        if let Kind::Coroutine(coroutine) = &self.object(id).kind { Some(coroutine) } else { None }
    }

    pub(super) fn coroutine_mut(&mut self, id: ObjId) -> &mut Coroutine {
        match &mut self.object_mut(id).kind {
            Kind::Coroutine(coroutine) => coroutine,
            _ => unreachable!("frames and reactions name only coroutines"),
        }
    }

    fn new_coroutine(&mut self, proto: Option<ObjId>, role: Role, promise: Option<ObjId>) -> ObjId {
        self.budget.bytes -= 256;
        self.alloc(proto, Kind::Coroutine(Box::new(Coroutine { role, promise, ..Coroutine::default() })))
    }

    /// Moves the top frame into a coroutine, and returns where its result was to go.
    fn park(&mut self, id: ObjId, status: Status) -> Continuation {
        let mut frame = self.state.frames.pop().expect("an instruction is running");
        let then = std::mem::replace(&mut frame.then, Continuation::Discard);
        let start = frame.base as usize - 2;
        frame.coroutine = Some(id);
        if let Kind::Coroutine(coroutine) = &mut self.state.heap.get_mut(id).kind {
            coroutine.stack.extend_from_slice(&self.state.stack[start..]);
            (coroutine.frame, coroutine.status) = (Some(frame), status);
        }
        self.state.stack.truncate(start);
        then
    }

    fn unpark(&mut self, id: ObjId, then: Continuation) -> Completion<()> {
        if self.state.frames.len() >= DEEPEST_CALL {
            return Err(self.stop(StopReason::CallDepth));
        }
        let Kind::Coroutine(coroutine) = &mut self.state.heap.get_mut(id).kind else { return Err(Abort::Unknown) };
        let frame = coroutine.frame.take().ok_or(Abort::Unknown)?;
        coroutine.status = Status::Busy;
        let base = self.state.stack.len() as u32 + 2;
        self.state.stack.append(&mut coroutine.stack);
        let slots = frame.code.slots as usize;
        let doubts = frame.doubts.or_else(|| self.is_steered().then(Box::default));
        self.state.frames.push(Frame { base, then, doubts, ..frame });
        self.charge(slots / 4)
    }

    /// The promise that an `await` of this value waits for.
    fn awaited(&mut self, value: Value) -> Completion<ObjId> {
        if self.host == Host::Node10 {
            let promise = self.new_promise();
            return self.resolve(promise, value).map(|()| promise);
        }
        self.promise_resolve(value)
    }

    pub(super) fn await_top(&mut self) -> Completion<()> {
        let value = self.pop();
        let awaited = self.awaited(value)?;
        let coroutine = match self.frame().coroutine {
            Some(coroutine) => coroutine,
            None => {
                let promise = self.new_promise();
                self.new_coroutine(None, Role::AsyncFunction, Some(promise))
            }
        };
        self.react(awaited, Handlers::Await(coroutine));
        let then = self.park(coroutine, Status::Busy);
        let promise = self.coroutine(coroutine).and_then(|coroutine| coroutine.promise);
        self.deliver(then, Ok(promise.map_or(Value::Undefined, Value::Object)))
    }

    pub(super) fn resume_after_await(&mut self, coroutine: ObjId, outcome: Outcome) -> Completion<()> {
        let parked = self.coroutine(coroutine).and_then(|coroutine| coroutine.frame.as_ref());
        if let Some(frame) = parked.filter(|frame| frame.doubts.as_ref().is_some_and(|doubts| doubts.many)) {
            self.generalize_for_many_jobs(frame.callee, (frame.code.id, frame.pc))?;
        }
        self.unpark(coroutine, Continuation::Discard)?;
        match self.completion_of(outcome) {
            Ok(value) => {
                self.push(value);
                Ok(())
            }
            Err(abort) => self.unwind(abort, 0),
        }
    }

    pub(super) fn start_generator(&mut self) -> Completion<()> {
        let (role, default) = match self.frame().code.is_async {
            true => (Role::AsyncGenerator, id::ASYNC_GENERATOR_PROTO),
            false => (Role::Generator, id::GENERATOR_PROTO),
        };
        let proto = self.prototype_for(Some(self.frame().callee), default)?;
        let generator = self.new_coroutine(Some(proto), role, None);
        let then = self.park(generator, Status::Unstarted);
        self.deliver(then, Ok(generator.into()))
    }

    pub fn iterator_result(&mut self, value: Value, done: bool) -> Value {
        let result = self.new_object();
        self.put(result, name::VALUE, value);
        self.put(result, name::DONE, done.into());
        result.into()
    }

    pub(super) fn yield_top(&mut self, is_result: bool) -> Completion<()> {
        let value = self.pop();
        let generator = self.frame().coroutine.ok_or(Abort::Unknown)?;
        if !self.frame().code.is_async {
            let result = if is_result { value } else { self.iterator_result(value, false) };
            let then = self.park(generator, Status::Yielded);
            return self.deliver(then, Ok(result));
        }
        self.answer_request(generator, Outcome::Fulfilled(value), false)?;
        if let Some(&(mode, value, _)) = self.coroutine_mut(generator).requests.front() {
            self.push_resumption(value, mode);
            return Ok(());
        }
        let then = self.park(generator, Status::Yielded);
        self.deliver(then, Ok(Value::Undefined))
    }

    fn push_resumption(&mut self, value: Value, mode: ResumeMode) {
        self.state.stack.extend([value, Value::Number(f64::from(mode as u8))]);
    }

    /// What the caller of an async or generator frame receives when the frame ends.
    pub(super) fn finish_coroutine(&mut self, frame: &Frame, outcome: Outcome) -> Completion {
        let function = frame.code.function();
        if let (FunctionKind::TopLevel, Outcome::Rejected(error)) = (function.kind, outcome) {
            return self.script_threw(error, true).map(|()| Value::Undefined);
        }
        if !function.is_generator {
            let promise = frame.coroutine.and_then(|id| self.coroutine(id)?.promise);
            let promise = promise.unwrap_or_else(|| self.new_promise());
            return self.complete(Capability::Promise(promise), outcome).map(|()| promise.into());
        }
        let Some(generator) = frame.coroutine else { return self.completion_of(outcome) };
        if function.is_async {
            return self.finish_async_generator(generator, outcome).map(|()| Value::Undefined);
        }
        self.coroutine_mut(generator).status = Status::Done;
        let value = self.completion_of(outcome)?;
        Ok(self.iterator_result(value, true))
    }

    fn generator_in(&self, this: Value, role: Role) -> Completion<Option<(ObjId, Status)>> {
        match this {
            Value::Unknown(_) => Err(Abort::Unknown),
            Value::Object(id) if self.object(id).is_vague() => Err(Abort::Unknown),
            Value::Object(id) => {
                Ok(self.coroutine(id).filter(|found| found.role == role).map(|found| (id, found.status)))
            }
            _ => Ok(None),
        }
    }

    /// A generator's `next`, `throw` or `return`.
    pub fn call_generator(&mut self, this: Value, value: Value, mode: ResumeMode) -> Completion {
        let Some((generator, status)) = self.generator_in(this, Role::Generator)? else {
            return Err(self.type_error());
        };
        match (status, mode) {
            (Status::Busy, _) => Err(self.error(ErrorKind::Type, "Generator is already running")),
            (Status::Yielded, _) | (Status::Unstarted, ResumeMode::Next) => {
                self.tail = Some(Tail::Resume { generator, value, mode });
                Ok(Value::Undefined)
            }
            (_, ResumeMode::Next) => Ok(self.iterator_result(Value::Undefined, true)),
            _ => {
                self.coroutine_mut(generator).status = Status::Done;
                if mode == ResumeMode::Throw { Err(self.throw(value)) } else { Ok(self.iterator_result(value, true)) }
            }
        }
    }

    pub(super) fn resume_generator(
        &mut self,
        generator: ObjId,
        value: Value,
        mode: ResumeMode,
        then: Continuation,
    ) -> Completion<()> {
        let started = self.coroutine_mut(generator).status != Status::Unstarted;
        self.unpark(generator, then)?;
        if started {
            self.push_resumption(value, mode);
        }
        Ok(())
    }

    /// An async generator's `next`, `throw` or `return`.
    pub fn call_async_generator(&mut self, this: Value, value: Value, mode: ResumeMode) -> Completion {
        let found = self.generator_in(this, Role::AsyncGenerator)?;
        let promise = self.new_promise();
        let Some((generator, status)) = found else {
            let error = self.new_error(ErrorKind::Type, None);
            return self.settle(promise, Outcome::Rejected(error.into())).map(|()| promise.into());
        };
        self.coroutine_mut(generator).requests.push_back((mode, value, promise));
        match (status, mode) {
            (Status::Busy, _) => {}
            (Status::Yielded, _) | (Status::Unstarted, ResumeMode::Next) => {
                self.nested(|vm| vm.resume_generator(generator, value, mode, Continuation::Push))?;
            }
            _ => self.drain_requests(generator)?,
        }
        Ok(promise.into())
    }

    /// AsyncGeneratorCompleteStep.
    fn answer_request(&mut self, generator: ObjId, outcome: Outcome, done: bool) -> Completion<()> {
        let Some((_, _, promise)) = self.coroutine_mut(generator).requests.pop_front() else { return Ok(()) };
        match outcome {
            Outcome::Fulfilled(value) => {
                let result = self.iterator_result(value, done);
                self.resolve(promise, result)
            }
            Outcome::Rejected(_) => self.settle(promise, outcome),
        }
    }

    pub(super) fn finish_async_generator(&mut self, generator: ObjId, outcome: Outcome) -> Completion<()> {
        self.answer_request(generator, outcome, true)?;
        self.drain_requests(generator)
    }

    /// AsyncGeneratorDrainQueue, for a generator whose body will not run again.
    fn drain_requests(&mut self, generator: ObjId) -> Completion<()> {
        self.coroutine_mut(generator).status = Status::Busy;
        while let Some(&(mode, value, _)) = self.coroutine_mut(generator).requests.front() {
            let outcome = match mode {
                ResumeMode::Next => Outcome::Fulfilled(Value::Undefined),
                ResumeMode::Throw => Outcome::Rejected(value),
                ResumeMode::Return => match self.awaited(value) {
                    Ok(promise) => {
                        self.react(promise, Handlers::GeneratorReturn(generator));
                        return Ok(());
                    }
                    Err(abort) => Outcome::Rejected(self.catch(abort)?),
                },
            };
            self.answer_request(generator, outcome, true)?;
        }
        self.coroutine_mut(generator).status = Status::Done;
        Ok(())
    }
}
