//! The browser's choice of its next task. Each source keeps its order, and nothing orders different sources.

use crate::host::crowd::Pick;
use crate::host::timers::{Candidate, MARGIN, Rules};
use crate::machine::{Completion, Halt, Vm};
use crate::trace::{Ending, RaceKind};

#[derive(Clone, Copy)]
enum Next {
    Timer(Candidate),
    Task(Pick),
}

impl Vm<'_> {
    pub(in crate::host) fn start_browser_task(&mut self) -> Completion<()> {
        let mut timers = self.timer_candidates(Rules::Browser)?;
        let leading = self.leading_tasks(|_| true)?;
        let tasks = self.thin_tasks(leading);
        let event_loop = &self.state.event_loop;
        // A task behind a slow one of its source is as slow.
        let bounds = tasks.iter().filter_map(|pick| event_loop.tasks[pick.run].latest.0);
        if let Some(bound) = bounds.min() {
            timers.retain(|timer| timer.may_be_due_by(&event_loop.clock, (bound - MARGIN).max(event_loop.clock.now)));
        }
        let race = if tasks.is_empty() { RaceKind::CloseDeadlines } else { RaceKind::TaskSources };
        let mut options: Vec<Next> =
            timers.into_iter().map(Next::Timer).chain(tasks.into_iter().map(Next::Task)).collect();
        options.sort_by_key(|next| match next {
            Next::Timer(timer) => (timer.head.deadline, timer.head.serial),
            Next::Task(pick) => (event_loop.tasks[pick.run].usual.0, event_loop.tasks[pick.run].serial.0),
        });
        if options.is_empty() {
            return Err(self.halt(Halt::End(Ending::Idle)));
        }
        match self.choose_job(options.len(), race)?.map(|answer| options[answer]) {
            Some(Next::Timer(timer)) => self.fire_timer(timer),
            Some(Next::Task(pick)) => self.start_picked_task(pick),
            None => Ok(()),
        }
    }
}
