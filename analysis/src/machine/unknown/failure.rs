//! Unseen code that throws or rejects. That counts only where the program would see it.

use super::{Classes, Types};
use crate::bytecode::{HandlerKind, Op, Usage};
use crate::machine::{Capability, Completion, Continuation, Flags, Frame, Handlers, Kind, ObjId, UnknownId, Value, Vm};
use crate::trace::{Choice, Place};

/// Beyond this many promises, a rejection is taken to be visible.
const LONGEST_CHAIN: u32 = 12;

impl Vm<'_> {
    pub fn may_be_nullish(&self, id: UnknownId) -> bool {
        self.classes_of(id).intersects(Classes::NULLISH)
    }

    /// Forks the case in which the running use of an unknown throws.
    pub fn risk_failure(&mut self) -> Completion<()> {
        if !self.may_fork_failure() || !self.throw_may_be_seen() {
            return Ok(());
        }
        let covered = self.failure_is_covered();
        self.state.knowledge.failure_covered = self.state.frames.last().map(|frame| (frame.code.id, frame.pc));
        if covered {
            return Ok(());
        }
        let at = self.user_place();
        self.fork_failure(at)?.map_or(Ok(()), |error| Err(self.throw(error)))
    }

    /// Forks the case in which unseen code rejects this promise, and gives the error in that case.
    pub fn risk_rejection(&mut self, promise: ObjId, at: Option<Place>) -> Completion<Option<Value>> {
        self.observe_risk_of_rejection(promise);
        if self.may_fork_failure() && self.rejection_may_be_seen(promise, 0) { self.fork_failure(at) } else { Ok(None) }
    }

    fn may_fork_failure(&self) -> bool {
        self.surroundings.handles_errors && self.state.unseen_error.is_none()
    }

    fn fork_failure(&mut self, at: Option<Place>) -> Completion<Option<Value>> {
        let failed = self.choose(2)? == 1;
        if let Some(at) = at {
            self.note(Choice::Failure { at, failed });
        }
        if failed {
            self.thrown_at = at;
            self.state.unseen_error = Some(self.unknown(Types::OBJECT | Types::NOT_THENABLE));
        }
        Ok(self.state.unseen_error)
    }

    pub(in crate::machine) fn note_error_seen(&mut self, error: Value) {
        if self.state.unseen_error == Some(error) {
            self.state.unseen_error = None;
        }
    }

    /// Whether a failure here would leave the very state that the last forked one did.
    fn failure_is_covered(&self) -> bool {
        let (Some((code, since)), Some(frame)) = (self.state.knowledge.failure_covered, self.state.frames.last())
        else {
            return false;
        };
        let function = frame.code.function();
        let crosses = |edge: u32| (since..=frame.current()).contains(&edge);
        let leaves_no_trace = |op: &Op| match *op {
            Op::SetLocal(slot) => function.slots[slot as usize]
                .is_none_or(|binding| !frame.code.unit.bindings[binding as usize].usage.contains(Usage::ASSIGNED)),
            Op::Undefined | Op::Null | Op::Bool(_) | Op::Int(_) | Op::Const(_) | Op::Pop | Op::Dup | Op::Swap => true,
            Op::GetLocal(_) | Op::GetCell(_) | Op::GetCapture(_) | Op::GetGlobal(_) | Op::GetImport(_) | Op::This => {
                true
            }
            Op::CheckInitialized(_) | Op::RequireObjectCoercible | Op::GetProp(_) | Op::GetMethod(_) | Op::GetElem => {
                true
            }
            Op::NewObject | Op::InitProp(_) | Op::SpreadObject | Op::NewArray(_) | Op::Closure(_) => true,
            Op::Unary(_) | Op::Binary(_) | Op::ToString | Op::Concat(_) => true,
            _ => false,
        };
        code == frame.code.id
            && function
                .ops
                .get(since as usize..frame.current() as usize)
                .is_some_and(|ops| ops.iter().all(leaves_no_trace))
            && !function.handlers.iter().any(|handler| crosses(handler.covers.start) || crosses(handler.covers.end))
    }

    fn throw_may_be_seen(&self) -> bool {
        let mut depth = self.state.frames.len();
        for frame in self.state.frames.iter().rev() {
            depth -= 1;
            if has_user_handler(frame) {
                return true;
            }
            if let Some(coroutine) = frame.coroutine.filter(|_| frame.code.is_async) {
                return self.coroutine_failure_may_be_seen(coroutine, 0);
            }
            match frame.then {
                Continuation::Unseen | Continuation::Script => return false,
                Continuation::Settle(capability) => return self.capability_may_be_seen(capability, 0),
                Continuation::Executor { .. } => return true,
                // Its promise is about to be returned, and a handler may be attached to it.
                _ if frame.code.is_async => return depth > 0,
                _ => {}
            }
        }
        false
    }

    fn coroutine_failure_may_be_seen(&self, coroutine: ObjId, length: u32) -> bool {
        let Some(coroutine) = self.coroutine(coroutine) else { return false };
        coroutine.frame.as_ref().is_some_and(has_user_handler)
            || coroutine.promise.is_none_or(|promise| self.rejection_may_be_seen(promise, length + 1))
    }

    fn capability_may_be_seen(&self, capability: Capability, length: u32) -> bool {
        match capability {
            Capability::None => false,
            Capability::Promise(promise) => self.rejection_may_be_seen(promise, length + 1),
            Capability::Custom(_) => true,
        }
    }

    fn rejection_may_be_seen(&self, id: ObjId, length: u32) -> bool {
        let Some(promise) = self.promise(id).filter(|_| length < LONGEST_CHAIN) else { return true };
        if promise.reactions.is_empty() {
            return !self.object(id).flags.contains(Flags::ESCAPED);
        }
        promise.reactions.iter().any(|reaction| match reaction.handlers {
            Handlers::Await(coroutine) => self.coroutine_failure_may_be_seen(coroutine, length),
            Handlers::GeneratorReturn(_) => true,
            Handlers::Then { on_rejected, result, .. } => match self.kind_of(on_rejected) {
                Some(&Kind::Resolver(resolver)) => {
                    self.is_live(resolver) && self.rejection_may_be_seen(resolver.promise, length + 1)
                }
                _ => self.is_error_handler(on_rejected) || self.capability_may_be_seen(result, length),
            },
        })
    }
}

fn has_user_handler(frame: &Frame) -> bool {
    let mut handlers = frame.code.function().handlers.iter();
    !frame.code.built_in
        && handlers.any(|handler| handler.kind != HandlerKind::Cleanup && handler.covers.contains(&frame.current()))
}
