//! Jobs: plain data that says what to run, and why.

use super::crowd::Standing;
use super::endless::Chain;
use super::trouble::Uncaught;
use crate::Queue;
use crate::machine::{Completion, Continuation, Handlers, Incidental, ObjId, Types, Value, Vm};
use crate::trace::{Cause, CauseId, CauseKind};

pub const START: Cause =
    Cause { kind: CauseKind::Start, queue: Queue::Sync, site: None, registered_in: 0, released: None };

/// What a job inherits from the code that scheduled it.
#[derive(Clone, Copy, Default, Hash)]
pub struct Context {
    pub cause: Incidental<CauseId>,
    /// It stands for any number of like jobs.
    pub many: bool,
    /// Of the few jobs that stand for those, it is not the first.
    pub is_late_sample: Incidental<bool>,
    /// How many levels of recursion that stand for all deeper ones have led to it.
    pub last_levels: Incidental<u8>,
    /// The stores of `AsyncLocalStorage`.
    pub store: Option<ObjId>,
}

#[derive(Clone, Hash)]
pub struct Job {
    pub action: Action,
    pub context: Context,
}

#[derive(Clone, Hash)]
pub enum Action {
    Call {
        callback: Value,
        this: Value,
        args: Box<[Value]>,
    },
    React {
        handlers: Handlers,
        promise: ObjId,
    },
    Adopt {
        promise: ObjId,
        thenable: ObjId,
        then: Value,
    },
    /// One of the file's own scripts.
    Script(u32),
    /// The call with which unseen code starts a timeline.
    Enter {
        function: ObjId,
        this: Value,
    },
    /// A module's error on its way through Node's loader, which takes this many more microtasks.
    FailModule {
        error: Value,
        turns: u8,
    },
    AnnounceRejections(Box<[ObjId]>),
}

/// A job that the host delivers from outside: I/O, a message, a frame.
#[derive(Clone, Hash)]
pub struct Task {
    pub job: Job,
    /// Tasks of one source run in order. `None` is a source of its own.
    pub source: Option<Value>,
    pub queue: Queue,
    /// The virtual time by which it will have run, if there is one. In Node, such a task runs in the next turn.
    pub latest: Incidental<Option<i64>>,
    /// When it usually runs, which only decides what is listed first.
    pub usual: Incidental<i64>,
    /// Its place among everything that has been scheduled.
    pub serial: Incidental<u64>,
    pub standing: Standing,
}

impl Vm<'_> {
    pub fn add_cause(&mut self, cause: Cause) -> Incidental<CauseId> {
        self.budget.bytes -= size_of::<Cause>() as i64;
        self.observe_job(cause);
        self.causes.push(cause);
        Incidental(self.causes.len() as CauseId - 1)
    }

    pub fn inheritable_context(&self) -> Context {
        Context { many: self.in_many(), is_late_sample: Incidental(self.in_late_sample()), ..self.state.context }
    }

    /// The context of a job that the running code is scheduling.
    pub fn new_context(&mut self, kind: CauseKind, queue: Queue) -> Context {
        let (site, registered_in) = (self.user_site(), self.state.context.cause.0);
        let cause = self.add_cause(Cause { kind, queue, site, registered_in, released: None });
        Context { cause, ..self.inheritable_context() }
    }

    pub fn new_job(&mut self, action: Action, kind: CauseKind, queue: Queue) -> Job {
        self.budget.bytes -= size_of::<Job>() as i64;
        Job { action, context: self.new_context(kind, queue) }
    }

    pub fn new_callback_job(&mut self, callback: Value, args: &[Value], queue: Queue) -> Job {
        self.note_scheduled(callback);
        self.new_job(Action::Call { callback, this: Value::Undefined, args: args.into() }, CauseKind::Callback, queue)
    }

    /// Queues a task that takes at most `within` milliseconds, if that is bounded, and usually `usual`.
    pub fn add_task(&mut self, job: Job, source: Option<Value>, within: Option<f64>, usual: f64) {
        let queue = self.causes[job.context.cause.0 as usize].queue;
        let event_loop = &mut self.state.event_loop;
        let after = |milliseconds: f64| event_loop.clock.now + (milliseconds * 1000.0) as i64;
        let (latest, usual) = (Incidental(within.map(after)), Incidental(after(usual)));
        let serial = Incidental(event_loop.clock.next_serial());
        event_loop.tasks.push(Task {
            job,
            source,
            queue,
            latest,
            usual,
            serial,
            standing: event_loop.crowd.newcomer(),
        });
    }

    /// The tasks that lead their sources, by position.
    pub(super) fn leading_tasks(&mut self, wanted: impl Fn(&Task) -> bool) -> Completion<Vec<usize>> {
        self.charge(self.state.event_loop.tasks.len() / 4)?;
        let mut sources = Vec::new();
        let tasks = self.state.event_loop.tasks.iter().enumerate();
        let leads = |(_, task): &(usize, &Task)| {
            let is_first = task.source.is_none_or(|source| !sources.contains(&source));
            sources.extend(task.source.filter(|_| is_first));
            is_first && wanted(task)
        };
        Ok(tasks.filter(leads).map(|(position, _)| position).collect())
    }

    pub(super) fn start_task(&mut self, position: usize) -> Completion<()> {
        let event_loop = &mut self.state.event_loop;
        let task = event_loop.tasks.remove(position);
        event_loop.turn.resume_drains();
        event_loop.clock.turn();
        event_loop.clock.nesting = 0;
        if task.latest.0.is_none() {
            event_loop.pass_unknown_time();
        }
        self.follow_task(&Chain::TASKS, task.job.context);
        self.start_job(task.job)
    }

    /// Prepares for any job, whatever queue it came from.
    pub(super) fn enter_job(&mut self, context: Context) -> Completion<()> {
        self.segment.advanced = true;
        self.state.context = context;
        self.state.stack.clear();
        self.state.knowledge.failure_covered = None;
        self.state.event_loop.jobs_run += 1;
        self.forget_unseen_state();
        self.check_independence()?;
        while let Some(function) = self.state.event_loop.unexposed.pop() {
            self.expose(function)?;
        }
        self.charge(24)
    }

    pub(super) fn start_job(&mut self, job: Job) -> Completion<()> {
        self.enter_job(job.context)?;
        match job.action {
            Action::Call { callback, this, args } => self.start_call(callback, this, &args, Continuation::Discard),
            Action::React { handlers, promise } => self.run_reaction(handlers, promise),
            Action::Adopt { promise, thenable, then } => self.run_adoption(promise, thenable, then),
            Action::Script(unit) => {
                self.prepare_drain_after_script(unit);
                self.prepare_page(unit)?;
                self.start_script(unit)
            }
            Action::Enter { function, this } => {
                self.start_unseen_call(function, this, Types::ANY, Continuation::Unseen)
            }
            Action::FailModule { error, turns: 0 } => self.report_uncaught(error, Uncaught::ModuleFailure),
            Action::FailModule { error, turns } => {
                let action = Action::FailModule { error, turns: turns - 1 };
                self.state.event_loop.microtasks.push_back(Job { action, ..job });
                Ok(())
            }
            Action::AnnounceRejections(promises) => self.announce_rejections(&promises),
        }
    }

    pub fn current_queue(&self) -> Queue {
        self.causes[self.state.context.cause.0 as usize].queue
    }
}
