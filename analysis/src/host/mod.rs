//! The hosts: queues, the clock, and what runs next in Node and in a browser.

mod browser;
mod console;
mod crowd;
mod deferred;
mod drain;
mod endless;
pub mod globals;
mod intrinsics;
mod job;
pub mod library;
mod node;
mod signatures;
mod timer_functions;
mod timers;
mod trouble;
mod unseen;
mod vue;
mod web;

use std::collections::VecDeque;
use std::hash::{Hash, Hasher};

pub use crowd::{Crowding, Thinning};
pub use job::{Action, Context, Job, START, Task};
pub use timers::{Clock, Timer};

use crate::Queue;
use crate::builtins::Table;
use crate::machine::ObjId;

pub static TABLES: &[&[Table]] = &[
    console::TABLES,
    globals::TABLES,
    intrinsics::TABLES,
    timer_functions::TABLES,
    node::TABLES,
    node::INTRINSICS,
    library::TABLES,
    web::TABLES,
    vue::TABLES,
    browser::TABLES,
    browser::DOM,
];

/// A drain this long, when a budget runs out, is taken to be endless.
const STARVING_DRAIN: u32 = 2_000;

#[derive(Clone, Default)]
pub struct EventLoop {
    pub microtasks: VecDeque<Job>,
    pub ticks: VecDeque<Job>,
    /// The rest of the current task: each runs once the queues have drained, before any other task.
    pub follow_ups: VecDeque<Job>,
    pub timers: timers::Timers,
    pub immediates: VecDeque<ObjId>,
    /// Oldest first.
    pub tasks: Vec<Task>,
    pub clock: Clock,
    pub stage: drain::Stage,
    pub turn: node::Turn,
    /// The interval whose callback is running, and when that began.
    running_interval: Option<timers::Rearm>,
    pub unseen: unseen::Unseen,
    pub crowd: crowd::Crowd,
    held_microtasks: VecDeque<Job>,
    /// Functions that unseen code can call once the queues have drained; with a queue, their prints count here.
    pub unreleased: Vec<(ObjId, Option<Queue>)>,
    /// Released functions whose effects are yet to be made unknown. That waits until something else is to run.
    unexposed: Vec<ObjId>,
    /// Objects stored where other scripts can find them.
    pub published: Vec<ObjId>,
    pub rejections: trouble::Rejections,
    /// The object through which built-in JavaScript hears of errors and of the end.
    hooks: Option<ObjId>,
    /// Open handles that keep Node running.
    holds: u32,
    exports_shared: bool,
    pub started_by_unseen_code: bool,
    /// Unseen code may be keeping Node running.
    pub used_unseen_code: bool,
    pub jobs_run: u32,
    pub jobs_in_drain: u32,
    frames_run: u32,
    repeated_tasks: u32,
}

impl EventLoop {
    /// The loop of a timeline that unseen code starts, in a process that has been running for a while.
    pub fn resumed(earlier: &Self, as_task: bool) -> Self {
        Self {
            stage: if as_task { drain::Stage::Ticks } else { drain::Stage::Either },
            turn: node::Turn::anywhere(),
            clock: Clock::warmed_up(),
            hooks: earlier.hooks,
            exports_shared: true,
            started_by_unseen_code: true,
            used_unseen_code: true,
            ..Self::default()
        }
    }

    pub fn pending_jobs(&self) -> usize {
        let queued = self.microtasks.len() + self.ticks.len() + self.immediates.len() + self.tasks.len();
        queued + self.timers.len() + self.unseen.len()
    }

    fn is_drained(&self) -> bool {
        self.microtasks.is_empty() && self.ticks.is_empty()
    }

    pub fn starving_queue(&self) -> Option<Queue> {
        let queue = if self.stage == drain::Stage::Ticks { Queue::NextTick } else { Queue::Microtask };
        (self.jobs_in_drain >= STARVING_DRAIN).then_some(queue)
    }

    /// Time has passed, and nothing says how much.
    pub fn pass_unknown_time(&mut self) {
        self.clock.lose_time(self.timers.len() > 0);
    }
}

/// Counters are left out, and times count from now, so that a loop that repeats itself compares equal.
impl Hash for EventLoop {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (&self.microtasks, &self.ticks, &self.follow_ups, &self.immediates, &self.tasks).hash(hasher);
        (self.stage, &self.unseen, &self.unreleased, &self.unexposed, &self.published, &self.rejections).hash(hasher);
        (
            self.crowd,
            &self.held_microtasks,
            self.hooks,
            self.holds,
            self.exports_shared,
            self.running_interval.map(|rearm| rearm.timer),
        )
            .hash(hasher);
        self.tasks.iter().for_each(|task| task.latest.0.map(|time| time - self.clock.now).hash(hasher));
        self.turn.hash_from(&self.clock, hasher);
        self.timers.hash_from(&self.clock, self.turn.phase_start(), hasher);
    }
}
