//! Reads the record of why each job ran.

use crate::Queue;
use crate::trace::{Cause, CauseId, CauseKind, SiteRef};

/// A wait is looked for this many jobs back.
const MAX_WAIT_DISTANCE: usize = 64;

pub(super) struct Jobs<'a> {
    causes: &'a [Cause],
    under_unseen_callback: Vec<bool>,
}

impl<'a> Jobs<'a> {
    pub fn new(causes: &'a [Cause]) -> Self {
        let mut under_unseen_callback = Vec::with_capacity(causes.len());
        for cause in causes {
            let inherited = under_unseen_callback.get(cause.registered_in as usize).is_some_and(|&under| under);
            under_unseen_callback.push(inherited || cause.kind == CauseKind::UnseenCallback);
        }
        Self { causes, under_unseen_callback }
    }

    pub fn get(&self, job: CauseId) -> &'a Cause {
        &self.causes[job as usize]
    }

    /// Whether the job is a callback from unseen code, or was scheduled by one.
    pub fn is_under_unseen_callback(&self, job: CauseId) -> bool {
        self.under_unseen_callback[job as usize]
    }

    /// The job, then the one that made it ready to run, and so on back to the start of the timeline.
    pub fn lineage(&self, job: CauseId) -> impl Iterator<Item = CauseId> {
        let trigger = |&job: &CauseId| {
            let cause = self.get(job);
            (cause.kind != CauseKind::Start).then(|| cause.trigger())
        };
        std::iter::successors(Some(job), trigger).take(self.causes.len())
    }

    /// Whether the job's time follows from that of the job that made it ready.
    pub fn follows_at_once(&self, job: CauseId) -> bool {
        let cause = self.get(job);
        matches!(cause.queue, Queue::Microtask | Queue::NextTick) && cause.kind != CauseKind::Start && !is_unseen(cause)
    }

    /// The task that the job is, or that it follows through ticks and microtasks alone.
    pub fn task_of(&self, job: CauseId) -> CauseId {
        self.lineage(job).find(|&job| !self.follows_at_once(job)).unwrap_or(job)
    }

    /// Whether the job only passes on the outcome of a promise that another was resolved with.
    pub fn completes_adoption(&self, cause: &Cause) -> bool {
        let parent = self.get(cause.registered_in);
        cause.kind == CauseKind::Reaction && parent.kind == CauseKind::Adoption && parent.site == cause.site
    }

    /// The call whose I/O settled the promise that the job waited for, directly or through other promises.
    pub fn io_wait(&self, job: CauseId) -> Option<SiteRef> {
        let settlers = std::iter::successors(Some(job), |&job| Some(self.get(job).released?.0)).skip(1);
        settlers.take(MAX_WAIT_DISTANCE).map(|job| self.get(job)).find(|cause| cause.queue == Queue::Io)?.site
    }

    /// The call or `await` at which the job waited for unseen code, directly or through other promises.
    pub fn unseen_wait(&self, mut job: CauseId) -> Option<SiteRef> {
        for _ in 0..MAX_WAIT_DISTANCE {
            let cause = self.get(job);
            if is_unseen(cause) {
                return cause.site;
            }
            job = cause.released?.0;
        }
        None
    }
}

pub(super) fn is_unseen(cause: &Cause) -> bool {
    matches!(cause.kind, CauseKind::UnseenPromise | CauseKind::UnseenCallback)
}
