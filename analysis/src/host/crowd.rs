//! Exploring many concurrent requests without trying every order.
//!
//! Every order of k events makes 2^k states. If the events share no data, it is enough to run them oldest first, once
//! for each event that is held back until the others are done, and once starting from each: that shows each order of
//! every pair. Prints that look alike need more than that, which `report::numbering` makes up for.

use std::ops::Range;

use super::Task;
use crate::machine::{Completion, Flags, Halt, Incidental, Kind, Sharing, Vm};

/// Up to this many pending events are tried in every order first.
const SMALL_CROWD: usize = 3;
/// A chain of requests is finished before the next begins, which leaves far fewer states, unless it may be endless.
const LONGEST_CHAIN: u8 = 6;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Thinning {
    /// For large crowds, for as long as they turn out to share no data.
    #[default]
    Cautious,
    Never,
    /// For any crowd. Whatever its events could share is made unknown, so that they cannot affect each other.
    Forced,
}

/// What a search has met.
#[derive(Clone, Copy, Default)]
pub struct Crowding {
    pub thinning: Thinning,
    pub largest: usize,
    pub thinned: bool,
}

#[derive(Clone, Copy, Default, Hash)]
pub struct Crowd {
    /// Some orders of the pending events are being left out.
    pub thinned: bool,
    /// This run has held an event back already.
    has_held: bool,
    /// A `race` or an `any` depends on which event comes first among many.
    pub contested: bool,
    /// That of the event that ran last.
    step: Incidental<u8>,
}

/// Where an event stands in a crowd.
#[derive(Clone, Copy, Hash)]
pub struct Standing {
    pub held: bool,
    /// How many events of the crowd led to it.
    step: Incidental<u8>,
}

impl Crowd {
    pub fn newcomer(self) -> Standing {
        Standing { held: false, step: Incidental(if self.thinned { self.step.0.saturating_add(1) } else { 0 }) }
    }
}

/// An event to run, and the range of those to hold back for it.
#[derive(Clone, Copy)]
pub struct Pick {
    pub run: usize,
    hold: (usize, usize),
    thins: bool,
}

impl Pick {
    pub fn just(run: usize) -> Self {
        Self { run, hold: (0, 0), thins: false }
    }

    pub fn held(self) -> Range<usize> {
        self.hold.0..self.hold.1
    }
}

impl Vm<'_> {
    pub(super) fn is_crowd(&self, size: usize) -> bool {
        let crowd = self.state.event_loop.crowd;
        match self.crowding.thinning {
            Thinning::Cautious => !crowd.contested && size > if crowd.thinned { 1 } else { SMALL_CROWD },
            Thinning::Never => false,
            Thinning::Forced => !crowd.contested && size > 1,
        }
    }

    /// Whether the pending events will be explored pair by pair.
    pub fn is_crowded(&self) -> bool {
        let event_loop = &self.state.event_loop;
        self.is_crowd(event_loop.unseen.promises.len())
            || self.is_crowd(event_loop.tasks.iter().filter(|task| is_loose(task)).count())
    }

    /// Which of some pending events may come next, given their positions and standings.
    pub(super) fn thin(&mut self, events: &[(usize, Standing)]) -> Vec<Pick> {
        self.crowding.largest = self.crowding.largest.max(events.len());
        if !self.is_crowd(events.len()) {
            return events.iter().map(|event| Pick::just(event.0)).collect();
        }
        let mut free: Vec<&(usize, Standing)> = events.iter().filter(|event| !event.1.held).collect();
        free.sort_by_key(|event| !(1..=LONGEST_CHAIN).contains(&event.1.step.0));
        let mut free = free.into_iter().map(|event| event.0);
        let (first, second) = (free.next().unwrap_or(events[0].0), free.next());
        let crowd = self.state.event_loop.crowd;
        let pick = |run, hold| Pick { run, hold, thins: true };
        let mut picks = vec![pick(first, (0, 0))];
        if !crowd.has_held {
            picks.extend(second.map(|run| pick(run, (first, first + 1))));
        }
        // Several events can make the same print, so each must also get to go ahead of all the others.
        if !crowd.thinned {
            picks.extend(free.map(|run| pick(run, (0, run))));
        }
        picks
    }

    pub(super) fn thin_tasks(&mut self, positions: Vec<usize>) -> Vec<Pick> {
        let tasks = &self.state.event_loop.tasks;
        let (loose, rest): (Vec<usize>, Vec<usize>) = positions.into_iter().partition(|&at| is_loose(&tasks[at]));
        let loose: Vec<(usize, Standing)> = loose.into_iter().map(|at| (at, tasks[at].standing)).collect();
        rest.into_iter().map(Pick::just).chain(self.thin(&loose)).collect()
    }

    /// Records that the run has taken this pick.
    pub(super) fn commit(&mut self, pick: Pick, standing: Standing) -> Completion<()> {
        let crowd = &mut self.state.event_loop.crowd;
        crowd.step = standing.step;
        crowd.has_held |= !pick.held().is_empty();
        if !pick.thins || std::mem::replace(&mut crowd.thinned, true) {
            return Ok(());
        }
        self.crowding.thinned = true;
        if self.crowding.thinning == Thinning::Forced {
            self.open_shared_data()?;
        }
        self.state.heap.watch();
        Ok(())
    }

    /// Whether this run can still hold something back.
    pub(super) fn may_hold(&self) -> bool {
        !self.state.event_loop.crowd.has_held
    }

    /// Holds back the queued microtasks, as one event, which shows every event that could slip in ahead of them.
    pub(super) fn hold_microtasks(&mut self) -> Completion<()> {
        let event_loop = &mut self.state.event_loop;
        event_loop.held_microtasks = std::mem::take(&mut event_loop.microtasks);
        event_loop.unseen.forget_microtasks();
        let standing = event_loop.crowd.newcomer();
        self.commit(Pick { run: 0, hold: (0, 1), thins: true }, standing)
    }

    pub(super) fn release_held_microtasks(&mut self) {
        let event_loop = &mut self.state.event_loop;
        let others_done = event_loop.unseen.promises.is_empty() || event_loop.crowd.step.0 > 2 * LONGEST_CHAIN;
        if others_done && event_loop.microtasks.is_empty() && !event_loop.held_microtasks.is_empty() {
            event_loop.microtasks = std::mem::take(&mut event_loop.held_microtasks);
        }
    }

    pub(super) fn start_picked_task(&mut self, pick: Pick) -> Completion<()> {
        for held in pick.held() {
            self.state.event_loop.tasks[held].standing.held = true;
        }
        self.commit(pick, self.state.event_loop.tasks[pick.run].standing)?;
        self.start_task(pick.run)
    }

    fn open_shared_data(&mut self) -> Completion<()> {
        self.charge((self.state.heap.len() - self.state.inherited) as usize)?;
        for id in self.state.heap.ids_from(self.state.inherited) {
            let object = self.object(id);
            match object.kind {
                _ if object.flags.intersects(Flags::INTERNAL | Flags::OPEN) => {}
                Kind::Cell(cell) if cell.sharing.contains(Sharing::ASSIGNED) => {
                    self.object_mut(id).flags |= Flags::OPEN;
                    self.lose_track(cell.value)?;
                }
                Kind::Cell(_) | Kind::Promise(_) | Kind::Coroutine(_) | Kind::Iterator(_) | Kind::Timer(_) => {}
                // The list that a combinator is waiting for is only read.
                Kind::Array(ref items) if items.iter().any(|&item| self.is_worth_following(item)) => {}
                _ if object.is_callable() || object.proto.is_none() => {}
                _ => self.open(id)?,
            }
        }
        Ok(())
    }

    /// Gives up on the thinned orders if the last job changed data that a pending event might use.
    pub(super) fn check_independence(&mut self) -> Completion<()> {
        let event_loop = &mut self.state.event_loop;
        if !event_loop.crowd.thinned {
            return Ok(());
        }
        if event_loop.unseen.promises.is_empty() && event_loop.tasks.is_empty() {
            event_loop.crowd = Crowd { contested: event_loop.crowd.contested, ..Crowd::default() };
        } else if self.crowding.thinning == Thinning::Cautious
            && (self.state.heap.wrote_watched || event_loop.crowd.contested)
        {
            return Err(self.halt(Halt::Entangled));
        }
        self.state.heap.watch();
        Ok(())
    }
}

fn is_loose(task: &Task) -> bool {
    task.source.is_none() && task.latest.0.is_none()
}
