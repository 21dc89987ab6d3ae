//! What the machine looks like at each line that it reaches. Only a recording asks.

use super::{Frame, Handlers, ObjId, Outcome, Value, Vm};
use crate::bytecode::FunctionKind;
use crate::host::{Action, Context, Job};
use crate::trace::{CauseKind, Event, SiteRef};
use crate::{Host, LineIndex, Queue, Step, StepEntry, StepQueue};

/// Longer stacks and queues are shown by their ends.
const MOST_ENTRIES: usize = 24;

pub struct StepLog {
    lines: LineIndex,
    pub steps: Vec<Step>,
    limit: usize,
    /// The line, the depth, the job and the number of events at the last step.
    last: (Option<u32>, usize, u32, usize),
    printed: u32,
}

impl StepLog {
    pub fn new(lines: LineIndex, limit: usize) -> Self {
        Self { lines, steps: Vec::new(), limit, last: (None, usize::MAX, 0, 0), printed: 0 }
    }

    pub fn is_full(&self) -> bool {
        self.steps.len() >= self.limit
    }

    fn line(&self, offset: u32) -> u32 {
        self.lines.line_of(offset) + 1
    }
}

impl Vm<'_> {
    /// Adds a step if anything that the view shows has changed.
    pub fn log_step(&mut self) {
        let Some(mut log) = self.step_log.take() else { return };
        let frames: Vec<&Frame> =
            self.user_frames().filter(|frame| self.is_own(frame.code.at.unit)).take(MOST_ENTRIES).collect();
        let prints = self.segment.events[log.last.3..].iter().filter(|event| matches!(event, Event::Print(_))).count();
        // A print is shown on its own line, before the machine moves on.
        let is_innermost =
            |frame: &Frame| prints == 0 && self.state.frames.last().is_some_and(|top| std::ptr::eq(top, frame));
        let line_of = |frame: &Frame| {
            let pc = if is_innermost(frame) { frame.pc } else { frame.current() };
            let (span, whole) = (frame.code.place(pc).span, frame.code.function().span);
            (span != whole && span.end > 0).then(|| log.line(span.start))
        };
        let line = frames.first().and_then(|frame| line_of(frame));
        let now = (line, frames.len(), self.state.event_loop.jobs_run, self.segment.events.len());
        let is_prologue = line.is_none() && !self.state.frames.is_empty() && prints == 0;
        if !log.is_full()
            && !is_prologue
            && (prints > 0 || (now.0, now.1, now.2) != (log.last.0, log.last.1, log.last.2))
        {
            let stack = frames
                .iter()
                .rev()
                .map(|frame| StepEntry { label: frame_label(frame), line: line_of(frame) })
                .collect();
            let (phase, clock) = (self.phase_name(), self.state.event_loop.clock.milliseconds());
            let step =
                Step { line, phase, clock, stack, queues: self.queues(&log), printed: log.printed + prints as u32 };
            (log.printed, log.last) = (step.printed, now);
            if log.steps.last() != Some(&step) {
                log.steps.push(step);
            }
        }
        if log.is_full() {
            self.budget.steps = 0;
        }
        self.step_log = Some(log);
    }

    fn phase_name(&self) -> &'static str {
        match self.current_queue() {
            Queue::Sync => "script",
            Queue::Microtask => "microtasks",
            Queue::NextTick => "ticks",
            Queue::Exit => "exit",
            _ if self.host != Host::Browser => self.state.event_loop.turn.phase_name(),
            Queue::Frame => "render",
            _ => "task",
        }
    }

    fn queues(&self, log: &StepLog) -> Vec<StepQueue> {
        let event_loop = &self.state.event_loop;
        let mut queues: Vec<StepQueue> = Vec::new();
        let mut add = |queue: Queue, waiting: bool, entry: &dyn Fn() -> StepEntry| {
            let position =
                queues.iter().position(|each| each.queue == queue && each.waiting == waiting).unwrap_or_else(|| {
                    queues.push(StepQueue { queue, waiting, jobs: Vec::new() });
                    queues.len() - 1
                });
            let jobs = &mut queues[position].jobs;
            match jobs.len() {
                ..MOST_ENTRIES => jobs.push(entry()),
                MOST_ENTRIES => jobs.push(StepEntry { label: "…".to_owned(), line: None }),
                _ => {}
            }
        };
        for (queue, jobs) in [(Queue::NextTick, &event_loop.ticks), (Queue::Microtask, &event_loop.microtasks)] {
            jobs.iter().take(MOST_ENTRIES + 1).for_each(|job| add(queue, false, &|| self.job_entry(job, log)));
        }
        let timer_entry = |id: ObjId| self.entry(self.timer(id).callback, self.timer(id).context, log);
        for pending in event_loop.timers.iter().take(4 * MOST_ENTRIES) {
            add(Queue::Timer, pending.deadline > event_loop.clock.now, &|| timer_entry(pending.timer));
        }
        for &immediate in event_loop.immediates.iter().filter(|&&id| !self.timer(id).cleared).take(MOST_ENTRIES + 1) {
            add(Queue::Immediate, false, &|| timer_entry(immediate));
        }
        for task in event_loop.tasks.iter().take(4 * MOST_ENTRIES) {
            add(task.queue, task.latest.0.is_none(), &|| self.job_entry(&task.job, log));
        }
        for context in event_loop.unseen.contexts() {
            add(Queue::Task, true, &|| self.entry(Value::Undefined, context, log));
        }
        queues
    }

    fn job_entry(&self, job: &Job, log: &StepLog) -> StepEntry {
        let callback = match job.action {
            Action::Call { callback, .. } => callback,
            Action::React { handlers: Handlers::Then { on_fulfilled, on_rejected, .. }, promise } => {
                match self.promise(promise).and_then(|promise| promise.outcome) {
                    Some(Outcome::Rejected(_)) => on_rejected,
                    _ => on_fulfilled,
                }
            }
            Action::React { handlers: Handlers::Await(coroutine), .. } => {
                let frame = self.coroutine(coroutine).and_then(|coroutine| coroutine.frame.as_ref());
                frame.map_or(Value::Undefined, |frame| frame.callee.into())
            }
            _ => Value::Undefined,
        };
        self.entry(callback, job.context, log)
    }

    /// Names a job after the call that scheduled it and the function that it runs.
    fn entry(&self, callback: Value, context: Context, log: &StepLog) -> StepEntry {
        let cause = self.causes[context.cause.0 as usize];
        let callee = |site: SiteRef| self.program.source(site.unit, self.program.site(site).callee);
        let whole = cause.site.map(callee).unwrap_or("script");
        let method = whole.rsplit(|c: char| !c.is_alphanumeric() && c != '_' && c != '$').next().unwrap_or(whole);
        let scheduler = match cause.kind {
            CauseKind::Await => "await".to_owned(),
            CauseKind::Adoption => "resolve(promise)".to_owned(),
            CauseKind::Timer { delay: Some(delay), .. } => format!("{method} {delay}ms"),
            CauseKind::UnseenPromise | CauseKind::UnseenCallback if whole.len() <= 32 => whole.to_owned(),
            _ => method.to_owned(),
        };
        let code = callback.as_object().and_then(|function| self.code_behind(function));
        let own =
            code.filter(|&code| self.is_own(self.program.locate(code).unit)).map(|code| self.program.function(code));
        let start = own.filter(|_| cause.kind != CauseKind::Await).map(|function| function.span.start);
        let start =
            start.or(cause.site.filter(|site| self.is_own(site.unit)).map(|site| self.program.site(site).callee.end));
        let label = match own.and_then(|function| function.title.as_ref()) {
            Some(title) => format!("{scheduler} → {title}"),
            None => scheduler,
        };
        StepEntry { label, line: start.map(|offset| log.line(offset)) }
    }
}

fn frame_label(frame: &Frame) -> String {
    let function = frame.code.function();
    match (&function.title, function.kind) {
        (_, FunctionKind::TopLevel) => "(script)".to_owned(),
        (Some(title), _) => title.to_string(),
        (None, _) => "(anonymous)".to_owned(),
    }
}
