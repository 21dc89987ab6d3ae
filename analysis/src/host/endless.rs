//! Chains of tasks that may never end, such as an interval or a worker's loop, which must not use up the budget.

use std::iter::successors;
use std::ops::RangeInclusive;

use super::Context;
use crate::machine::{Pause, Vm};

/// With more jobs than this waiting, states are too costly to compare at every link.
const MOST_OTHER_JOBS: usize = 16;
/// How many jobs back a task's own call is looked for.
const LONGEST_LINK: usize = 24;

pub struct Chain {
    /// Over these links the state is checked for an exact repeat.
    pub probed: RangeInclusive<u32>,
    /// After this many, what still changes is given up.
    exact: u32,
}

impl Chain {
    pub const TIMERS: Self = Self { probed: 3..=9, exact: 250 };
    pub const FRAMES: Self = Self { probed: 5..=9, exact: 130 };
    /// Of waits for unseen code.
    pub const WAITS: Self = Self { probed: 1..=9, exact: 250 };
    /// Of immediates, messages and file operations, which programs often count to the thousands.
    pub const TASKS: Self = Self { probed: 2..=9, exact: u32::MAX };
}

impl Vm<'_> {
    /// The run has come to this link of a chain.
    pub(super) fn follow_chain(&mut self, chain: &Chain, link: u32) {
        if self.state.event_loop.pending_jobs() >= MOST_OTHER_JOBS {
            return;
        }
        if chain.probed.contains(&link) {
            self.pause(Pause::Probe);
        } else if link >= chain.exact.saturating_mul(self.request.options.budget.max(1)) {
            self.pause(Pause::Converge);
        }
    }

    /// A task is about to run. It is a link if the call that scheduled it also scheduled a task that led to it.
    pub(super) fn follow_task(&mut self, chain: &Chain, context: Context) {
        // A chain that spins until a deadline only seems to repeat, since states do not count the time that it takes.
        if self.state.event_loop.timers.len() > 0 || !self.state.event_loop.tasks.is_empty() {
            return;
        }
        let cause = self.causes[context.cause.0 as usize];
        let earlier =
            successors(Some(cause), |job| (job.registered_in > 0).then(|| self.causes[job.registered_in as usize]));
        if cause.site.is_some()
            && earlier.skip(1).take(LONGEST_LINK).any(|job| job.site == cause.site && job.queue == cause.queue)
        {
            self.state.event_loop.repeated_tasks += 1;
            self.follow_chain(chain, self.state.event_loop.repeated_tasks);
        }
    }
}
