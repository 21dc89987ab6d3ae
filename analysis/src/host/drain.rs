//! What runs between two tasks: ticks, microtasks, rejection tracking, and whatever unseen code slips in.

use super::{Action, Context, Job};
use crate::machine::{Completion, Delivery, Value, Vm};
use crate::source::Goal;
use crate::trace::RaceKind;
use crate::{Host, Queue};

/// Which queue Node is emptying.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Stage {
    #[default]
    Ticks,
    Microtasks,
    /// Unseen code made the call, so either may come first.
    Either,
}

/// The task source of a page's scripts and lifecycle events.
const PARSER: Value = Value::Number(0.0);

impl Vm<'_> {
    /// Queues the file's own scripts, in the order in which they run.
    pub fn queue_scripts(&mut self, units: &[u32], parser_may_block: bool) {
        for (position, &unit) in units.iter().enumerate() {
            let job = Job { action: Action::Script(unit), context: Context::default() };
            if position == 0 || self.host != Host::Browser {
                self.state.event_loop.follow_ups.push_back(job);
            } else {
                self.add_task(job, Some(PARSER), (!parser_may_block).then_some(5.0), -1.0);
            }
        }
    }

    pub(super) fn prepare_drain_after_script(&mut self, unit: u32) {
        // Node evaluates a module inside a microtask.
        let is_module = self.goal_of(unit) == Goal::Module;
        self.state.event_loop.stage = if is_module { Stage::Microtasks } else { Stage::Ticks };
        self.mount_after_setup(unit);
    }

    /// Starts the next job, or pauses before a choice of jobs, or ends the run.
    pub fn start_next_job(&mut self) -> Completion<()> {
        self.rearm_interval();
        self.release_held_microtasks();
        let event_loop = &mut self.state.event_loop;
        if event_loop.turn.skips_drain() {
            return self.start_node_task();
        }
        let (ticks, microtasks) = (!event_loop.ticks.is_empty(), !event_loop.microtasks.is_empty());
        let stage = match (event_loop.stage, ticks, microtasks) {
            (Stage::Either, true, true) => {
                let Some(answer) = self.choose_job(2, RaceKind::Unseen)? else { return Ok(()) };
                [Stage::Ticks, Stage::Microtasks][answer]
            }
            (stage, true, true) => stage,
            (_, true, false) => Stage::Ticks,
            (_, false, true) => Stage::Microtasks,
            (stage, false, false) => stage,
        };
        // An unknown promise can still settle as the last microtask.
        let ended = std::mem::replace(&mut self.state.event_loop.stage, stage);
        let in_microtasks = !ticks || stage == Stage::Microtasks || ended == Stage::Microtasks;
        let busy = ticks || microtasks || self.state.event_loop.rejections.is_pending();
        let idle = !busy && self.state.event_loop.follow_ups.is_empty();
        self.release_deferred(idle)?;
        if idle {
            self.release_waiting_functions()?;
        }
        if self.state.event_loop.jobs_run > 0 && self.offer_unseen_events(in_microtasks, idle)? {
            if self.segment.pause.is_some() && self.state.frames.is_empty() && ticks && !microtasks {
                self.state.event_loop.stage = ended;
            }
            return Ok(());
        }
        let event_loop = &mut self.state.event_loop;
        let job = if ticks && stage == Stage::Ticks {
            event_loop.ticks.pop_front()
        } else {
            event_loop.unseen.note_microtask();
            event_loop.microtasks.pop_front()
        };
        if let Some(job) = job {
            event_loop.jobs_in_drain += 1;
            return self.start_job(job);
        }
        if busy {
            event_loop.stage = Stage::Ticks;
            return self.process_rejections();
        }
        event_loop.jobs_in_drain = 0;
        if event_loop.jobs_run > 0 {
            event_loop.stage = Stage::Ticks;
        }
        match event_loop.follow_ups.pop_front() {
            Some(job) => self.start_job(job),
            None if self.host == Host::Browser => self.start_browser_task(),
            None => self.start_node_task(),
        }
    }

    /// The turn is over, so importers and libraries can now call what they were given.
    fn release_waiting_functions(&mut self) -> Completion<()> {
        let event_loop = &mut self.state.event_loop;
        let mut shared: Vec<Value> = event_loop.published.drain(..).map(Value::Object).collect();
        let scripts_remain = event_loop.tasks.iter().any(|task| task.queue == Queue::Sync);
        if !scripts_remain && !std::mem::replace(&mut event_loop.exports_shared, true) {
            self.release_page_listeners()?;
            self.release_component()?;
            let exports = self.own_exports()?;
            shared.extend(exports.into_iter().filter(|&exports| self.has_exports(exports)));
        }
        for value in shared {
            self.escape(value, &Delivery::apart())?;
        }
        for (function, queue) in std::mem::take(&mut self.state.event_loop.unreleased) {
            self.announce(function, queue);
            self.state.event_loop.unexposed.push(function);
        }
        Ok(())
    }

    fn has_exports(&self, exports: Value) -> bool {
        exports.as_object().is_some_and(|id| self.is_callable(exports) || !self.contents_of(id).is_empty())
    }
}
