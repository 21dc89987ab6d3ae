//! Uncaught errors and unhandled rejections.

use super::unseen::UNKNOWN_STORES;
use super::{Action, Job};
use crate::machine::{Completion, Halt, ObjId, Outcome, Value, Vm};
use crate::source::Goal;
use crate::trace::{CauseKind, Ending};
use crate::{Host, Queue};

/// The browser's task source for news of rejections.
const REJECTIONS: Value = Value::Number(1.0);

#[derive(Clone, Default, Hash)]
pub struct Rejections {
    unhandled: Vec<ObjId>,
    /// Announced as unhandled, and handled since.
    handled_late: Vec<ObjId>,
}

/// How an error came to be uncaught.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Uncaught {
    Throw,
    Rejection,
    /// Node hears of a module's throw through a promise.
    ModuleFailure,
}

impl Rejections {
    pub fn is_pending(&self) -> bool {
        !self.unhandled.is_empty() || !self.handled_late.is_empty()
    }
}

impl Vm<'_> {
    /// Calls one of the hooks that built-in JavaScript has set, and says whether it took the matter on.
    pub(super) fn call_hook(&mut self, name: &str, args: &[Value]) -> Completion<bool> {
        let Some(hooks) = self.state.event_loop.hooks else { return Ok(false) };
        let hook = self.get_named(hooks.into(), name)?;
        Ok(self.is_callable(hook) && self.call(hook, hooks.into(), args)? == Value::Bool(true))
    }

    pub fn track_rejection(&mut self, promise: ObjId) {
        self.state.event_loop.rejections.unhandled.push(promise);
    }

    pub fn mark_handled(&mut self, id: ObjId) {
        let promise = self.promise_mut(id);
        promise.handled = true;
        let reported = std::mem::take(&mut promise.reported);
        let rejections = &mut self.state.event_loop.rejections;
        if reported {
            rejections.handled_late.push(id);
        } else if rejections.unhandled.last() == Some(&id) {
            rejections.unhandled.pop();
        }
    }

    pub(super) fn process_rejections(&mut self) -> Completion<()> {
        let Rejections { mut unhandled, handled_late } = std::mem::take(&mut self.state.event_loop.rejections);
        unhandled.retain(|&id| self.promise(id).is_some_and(|promise| !promise.handled));
        if unhandled.is_empty() && handled_late.is_empty() {
            return Ok(());
        }
        for &promise in &handled_late {
            self.promise_mut(promise).reported = true;
        }
        if self.host == Host::Browser && self.state.event_loop.hooks.is_none() {
            unhandled.iter().for_each(|&promise| self.observe_unhandled(promise));
        }
        let action = Action::AnnounceRejections([handled_late, unhandled].concat().into());
        let mut job = self.new_job(action, CauseKind::Callback, Queue::Event);
        if self.host != Host::Browser {
            // Each is announced under the stores of its promise, which are not kept.
            job.context.store = Some(UNKNOWN_STORES);
            return self.start_job(job);
        }
        if self.state.event_loop.hooks.is_some() {
            self.add_task(job, Some(REJECTIONS), Some(5.0), 0.0);
        }
        Ok(())
    }

    pub(super) fn announce_rejections(&mut self, promises: &[ObjId]) -> Completion<()> {
        for &id in promises {
            let promise = self.promise_mut(id);
            let (Some(Outcome::Rejected(error)), at) = (promise.outcome, promise.rejected_at.0.clone()) else {
                continue;
            };
            let was_reported = std::mem::replace(&mut promise.reported, !promise.handled);
            if promise.handled {
                if was_reported {
                    self.call_hook("rejectionHandled", &[id.into(), error])?;
                }
            } else if self.state.unseen_error == Some(error) {
                if self.host == Host::Node {
                    return Err(self.halt(Halt::Dropped));
                }
            } else if !self.call_hook("unhandledRejection", &[error, id.into()])? {
                self.observe_unhandled(id);
                if self.host == Host::Node {
                    self.thrown_at = at.map(|at| *at);
                    self.report_uncaught(error, Uncaught::Rejection)?;
                }
            }
        }
        Ok(())
    }

    /// A script's top level has thrown.
    pub fn script_threw(&mut self, error: Value, is_async: bool) -> Completion<()> {
        if self.host == Host::Browser || self.goal_of(0) != Goal::Module {
            return self.report_uncaught(error, Uncaught::Throw);
        }
        let action = Action::FailModule { error, turns: if is_async { 4 } else { 3 } };
        self.state.event_loop.microtasks.push_back(Job { action, context: self.state.context });
        Ok(())
    }

    /// An error has reached the event loop.
    pub fn job_threw(&mut self, error: Value) -> Completion<()> {
        let queue = self.current_queue();
        self.report_uncaught(error, Uncaught::Throw)?;
        if self.host != Host::Browser && matches!(queue, Queue::Timer | Queue::Immediate | Queue::NextTick | Queue::Io)
        {
            self.abandon_drain(queue);
        }
        Ok(())
    }

    /// Tells the listeners, and returns if the program lives on.
    pub(super) fn report_uncaught(&mut self, error: Value, how: Uncaught) -> Completion<()> {
        if self.state.unseen_error == Some(error) {
            return Err(self.halt(Halt::Dropped));
        }
        let (at, outer) = (self.thrown_at, self.state.context);
        if self.state.event_loop.hooks.is_some() {
            self.state.context = self.new_context(CauseKind::Callback, Queue::Event);
        }
        let (from_promise, is_rejection) = (how != Uncaught::Throw, how == Uncaught::Rejection);
        let heard = self.call_hook("uncaughtException", &[error, from_promise.into(), is_rejection.into()]);
        self.state.context = outer;
        if heard == Ok(false) && !is_rejection {
            self.observe_uncaught(error, at, false);
        }
        let error = match self.outcome_of(heard.map(Value::Bool))? {
            _ if self.host == Host::Browser => return Ok(()),
            Outcome::Fulfilled(Value::Bool(true)) => return Ok(()),
            // The rest of the application may have a listener.
            Outcome::Fulfilled(_) if self.state.event_loop.started_by_unseen_code && self.choose(2)? == 1 => {
                return Ok(());
            }
            Outcome::Fulfilled(_) => self.emit_exit(Some(1.0.into())).map(|()| error)?,
            Outcome::Rejected(error) => error,
        };
        let error = self.describe_error(error);
        Err(self.halt(Halt::End(Ending::Uncaught { error, at })))
    }
}
