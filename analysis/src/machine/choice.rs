//! The one place where a run forks.
//!
//! A fork copies nothing. The explorer runs a segment again from its starting state with a different list of answers,
//! so a fork can happen anywhere, even in a getter that a built-in has called.

use smallvec::SmallVec;

use super::{Completion, Vm};
use crate::trace::{Choice, Event, RaceKind, StopReason};

/// Without a chance to merge, more forks in a row than this cannot be finished.
const MOST_FORKS_IN_A_SEGMENT: usize = 48;

pub type Answers = SmallVec<[u16; 8]>;

/// Why a segment should end at the next chance, so that its state can be compared with others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pause {
    /// To see if a run repeats itself exactly.
    Probe,
    Fork,
    /// A run has gone round so often that what still changes should be given up.
    Converge,
}

#[derive(Default)]
pub struct Segment {
    pub replay: Answers,
    /// For each fork so far, the answer given and the number of options.
    pub taken: SmallVec<[(u16, u16); 8]>,
    pub events: Vec<Event>,
    pub pause: Option<Pause>,
    /// Some of the program has run since the segment began.
    pub advanced: bool,
    /// The fresh numbers that the segment has drawn. A replay draws the same ones up to where it diverges.
    pub drawn: Vec<u32>,
    pub draws: usize,
}

impl Segment {
    pub fn draw(&mut self, fresh: impl FnOnce() -> u32) -> u32 {
        if self.taken.len() >= self.replay.len() || self.draws >= self.drawn.len() {
            self.drawn.truncate(self.draws);
            self.drawn.push(fresh());
        }
        self.draws += 1;
        self.drawn[self.draws - 1]
    }

    /// The answers that explore the next alternative, depth first.
    pub fn next_answers(&self) -> Option<Answers> {
        let last = self.taken.iter().rposition(|&(answer, options)| answer + 1 < options)?;
        let mut answers: Answers = self.taken[..=last].iter().map(|taken| taken.0).collect();
        answers[last] += 1;
        Some(answers)
    }
}

impl Vm<'_> {
    fn answer(&mut self, options: usize) -> Completion<usize> {
        if self.segment.taken.len() >= MOST_FORKS_IN_A_SEGMENT || options > usize::from(u16::MAX) {
            return Err(self.stop(StopReason::Forks));
        }
        self.freeze_common_past();
        let answer = self.segment.replay.get(self.segment.taken.len()).copied().unwrap_or(0);
        self.segment.taken.push((answer, options as u16));
        Ok(usize::from(answer))
    }

    /// At a timeline's first fork or pause, marks what all of its later states have in common.
    pub fn freeze_common_past(&mut self) {
        if !std::mem::replace(&mut self.state.has_forked, true) {
            self.state.heap.freeze();
            self.state.made_closure = false;
            self.unknowns.common = self.unknowns.common.or(Some(self.unknowns.count()));
        }
    }

    /// Forks the run. Option 0 should be the usual one.
    pub fn choose(&mut self, options: usize) -> Completion<usize> {
        if options < 2 {
            return Ok(0);
        }
        self.pause(Pause::Fork);
        self.answer(options)
    }

    /// Forks on what the event loop does next. `None` means that the segment ends first, as equal states are cheapest
    /// to join before they fan out; the caller must be able to ask again.
    pub fn choose_job(&mut self, options: usize, race: RaceKind) -> Completion<Option<usize>> {
        if options < 2 {
            return Ok(Some(0));
        }
        if self.segment.advanced {
            self.pause(Pause::Fork);
            return Ok(None);
        }
        self.note(Choice::Race(race));
        self.answer(options).map(Some)
    }

    pub fn pause(&mut self, why: Pause) {
        self.segment.pause = self.segment.pause.max(Some(why));
    }

    pub fn note(&mut self, choice: Choice) {
        self.segment.events.push(Event::Chose(choice));
    }
}
