//! Driving frames: running them, returning from them and unwinding them.

use super::{Abort, Completion, Continuation, Frame, Halt, Outcome, Value, Vm};
use crate::bytecode::{Handler, HandlerKind};

impl Vm<'_> {
    /// Runs the current state to the end of its segment. `None` means that it has paused and can go on.
    pub fn run_segment(&mut self) -> Option<Halt> {
        loop {
            let result = if self.state.frames.is_empty() {
                self.log_step();
                self.start_next_job()
            } else {
                self.segment.advanced = true;
                self.run(0)
            };
            if let Err(abort) = result
                && self.end_job_abruptly(abort).is_err()
            {
                return self.halted.take();
            }
            if self.segment.pause.is_some() {
                return None;
            }
        }
    }

    fn end_job_abruptly(&mut self, abort: Abort) -> Completion<()> {
        let abort = self.settle_unknown_abort(abort);
        let error = self.catch(abort)?;
        self.state.stack.clear();
        self.job_threw(error).map_err(|abort| match abort {
            Abort::Halt => abort,
            _ => self.unsupported("an error in an error handler"),
        })
    }

    /// An instruction with no rule for an unknown operand cannot go on.
    fn settle_unknown_abort(&mut self, abort: Abort) -> Abort {
        if abort == Abort::Unknown { self.unsupported("this use of an unknown value") } else { abort }
    }

    /// Runs until only `floor` frames remain or, outside any Rust caller, until the segment should end.
    pub(super) fn run(&mut self, floor: usize) -> Completion<()> {
        while self.state.frames.len() > floor && (self.nesting > 0 || self.segment.pause.is_none()) {
            if std::mem::take(&mut self.refuelled) {
                self.shorten_long_loop()?;
            }
            if self.step_log.is_none() {
                self.run_simple_instructions(floor);
            } else {
                self.log_step();
            }
            if let Err(abort) = self.step() {
                self.unwind(abort, floor)?;
            }
        }
        Ok(())
    }

    pub(super) fn unwind(&mut self, abort: Abort, floor: usize) -> Completion<()> {
        let mut abort = self.settle_unknown_abort(abort);
        while abort == Abort::Throw && self.state.frames.len() > floor {
            let frame = self.frame();
            if let Some(&Handler { target, kind, .. }) = frame.code.function().handler_at(frame.current()) {
                let height = (frame.base + frame.code.slots) as usize;
                if kind != HandlerKind::Cleanup && !frame.code.built_in {
                    self.note_error_seen(self.exception);
                }
                self.state.stack.truncate(height);
                self.state.stack.push(self.exception);
                self.frame_mut().pc = target;
                return Ok(());
            }
            match self.leave_frame(Outcome::Rejected(self.exception)) {
                Ok(()) => return Ok(()),
                Err(next) => abort = self.settle_unknown_abort(next),
            }
        }
        Err(abort)
    }

    #[inline]
    pub fn frame(&self) -> &Frame {
        self.state.frames.last().expect("an instruction is running")
    }

    #[inline]
    pub fn frame_mut(&mut self) -> &mut Frame {
        self.state.frames.last_mut().expect("an instruction is running")
    }

    /// Ends the top frame with a return or a throw.
    pub(super) fn leave_frame(&mut self, outcome: Outcome) -> Completion<()> {
        let frame = self.state.frames.pop().expect("an instruction is running");
        self.state.stack.truncate(frame.base as usize - 2);
        let result = if frame.code.is_async || frame.coroutine.is_some() {
            self.finish_coroutine(&frame, outcome)
        } else {
            self.completion_of(outcome)
        };
        self.deliver(frame.then, result)
    }

    pub fn completion_of(&mut self, outcome: Outcome) -> Completion {
        match outcome {
            Outcome::Fulfilled(value) => Ok(value),
            Outcome::Rejected(error) => Err(self.rethrow(error)),
        }
    }

    pub fn outcome_of(&mut self, result: Completion) -> Completion<Outcome> {
        result.map(Outcome::Fulfilled).or_else(|abort| self.catch(abort).map(Outcome::Rejected))
    }

    /// Hands the result of a call to whatever awaits it.
    pub(super) fn deliver(&mut self, then: Continuation, result: Completion) -> Completion<()> {
        match then {
            Continuation::Push => self.state.stack.push(result?),
            Continuation::Construct(this) => {
                let result = result?;
                let replaces = matches!(result, Value::Object(_)) || self.may_be_object(result);
                self.state.stack.push(if replaces { result } else { this.into() });
            }
            Continuation::Discard => drop(result?),
            Continuation::Executor { promise, ticket, push } => {
                self.observe_executor_result(result);
                if let rejected @ Outcome::Rejected(_) = self.outcome_of(result)? {
                    self.resolve_with_ticket(promise, ticket, rejected)?;
                }
                self.state.stack.extend(push.then_some(Value::Object(promise)));
            }
            Continuation::Settle(capability) => {
                let outcome = self.outcome_of(result)?;
                self.complete(capability, outcome)?;
            }
            Continuation::Module(module) => {
                result?;
                let exports = self.exports_of(module)?;
                self.state.stack.push(exports);
            }
            Continuation::Script => {
                if let Outcome::Rejected(error) = self.outcome_of(result)? {
                    self.script_threw(error, false)?;
                }
            }
            Continuation::Unseen => {
                let outcome = self.outcome_of(result)?;
                self.return_to_unseen(outcome)?;
            }
        }
        Ok(())
    }
}
