//! Loops over unknown data, where a few turns stand for many.

use std::rc::Rc;

use super::recursion::WINDOW;
use super::widen::{Changes, Snapshot};
use crate::machine::{Completion, Frame, Halt, Incidental, ObjId, Pause, Role, Value, Vm};

/// A loop that only a `break` ends may well be counting its attempts, so it stays exact for this many turns.
const EXACT_OPEN_ENDED_TURNS: u8 = 5;
/// Some state never settles, such as a flag that flips; this many turns show both sides of it.
const MOST_TURNS: u8 = 5;

#[derive(Clone, Hash)]
pub struct LoopState {
    pub index: u32,
    /// The turns that an unknown has allowed.
    turns: u8,
    /// An unknown has been tested since the last turn began.
    consulted: bool,
    /// That test forked, so another run leaves the loop here.
    forked: bool,
    widened: bool,
    /// Its turns pile up jobs, so this one may be the last that is run, whatever it changes.
    piles_up: Incidental<bool>,
    /// It waits for the clock.
    pub(super) spins: bool,
    before: Incidental<Option<Rc<Snapshot>>>,
}

impl Frame {
    /// The unknown loops that it is inside.
    pub fn active_loops(&self) -> impl Iterator<Item = &LoopState> {
        let inside =
            |state: &&LoopState| self.code.function().loops[state.index as usize].ops.contains(&self.current());
        self.doubts.iter().flat_map(|doubts| &doubts.loops).filter(inside)
    }

    pub fn stands_for_many(&self) -> bool {
        let bounded = |state: &LoopState| !self.code.function().loops[state.index as usize].test.is_empty();
        self.doubts.as_ref().is_some_and(|doubts| doubts.many)
            || self.active_loops().any(|state| state.turns > 0 && bounded(state))
    }

    pub(super) fn loop_state(&mut self, index: u32) -> &mut LoopState {
        let loops = &mut self.doubts.get_or_insert_default().loops;
        let position = loops.iter().position(|state| state.index == index).unwrap_or_else(|| {
            let before = Incidental(None);
            loops.push(LoopState {
                index,
                turns: 0,
                consulted: false,
                forked: false,
                widened: false,
                piles_up: Incidental(false),
                spins: false,
                before,
            });
            loops.len() - 1
        });
        &mut loops[position]
    }
}

impl Vm<'_> {
    /// Whether what is running now stands for any number of like turns.
    pub fn in_many(&self) -> bool {
        self.state.context.many || self.state.frames.last().is_some_and(Frame::stands_for_many)
    }

    /// Whether no further turn, job or call may be run to show if what happens now would happen again.
    pub fn in_late_sample(&self) -> bool {
        let is_late_in = |frame: &Frame| {
            // What runs in the test, as a generator does, belongs to a turn that may be dropped as it starts.
            let is_in_test = |index: u32| frame.code.function().loops[index as usize].test.contains(&frame.current());
            let mut loops = frame.active_loops();
            loops.any(|state| state.piles_up.0 || state.turns > 2 || (state.turns > 0 && is_in_test(state.index)))
        };
        self.state.context.is_late_sample.0 || self.state.frames.iter().rev().take(WINDOW).any(is_late_in)
    }

    pub(in crate::machine) fn is_parked_in_endless_loop(&self, coroutine: ObjId) -> bool {
        let Some(frame) = self.coroutine(coroutine).and_then(|coroutine| coroutine.frame.as_ref()) else {
            return false;
        };
        frame.code.function().loops.iter().any(|each| each.test.is_empty() && each.ops.contains(&frame.current()))
    }

    /// Notes that an unknown has steered the run.
    pub fn consult_unknown(&mut self, forked: bool) {
        let start = self.state.frames.len().saturating_sub(WINDOW);
        let in_generator = self.state.frames.last().is_some_and(|frame| frame.code.function().is_generator);
        for frame in &mut self.state.frames[start..] {
            frame.doubts.get_or_insert_default().forked.0 |= forked;
            let (code, pc) = (frame.code.clone(), frame.current());
            for (index, each) in (0..).zip(&code.function().loops) {
                if each.test.contains(&pc) || (each.test.is_empty() && each.ops.contains(&pc)) {
                    let state = frame.loop_state(index);
                    state.consulted = true;
                    state.forked |= forked;
                    // A generator runs a turn ahead of the loop that takes its items, which so needs one more.
                    state.widened |= in_generator;
                }
            }
        }
    }

    /// An unknown that steers an async generator's loop, in other jobs, also steers the loop that takes its items.
    pub(in crate::machine) fn follow_generator(&mut self, generator: Value) {
        let parked = |value: Value| self.coroutine(value.as_object()?).filter(|each| each.role == Role::AsyncGenerator);
        // A `yield*` keeps the generator that it hands on to among its temporaries.
        let chain =
            std::iter::successors(parked(generator), |outer| outer.stack.iter().rev().find_map(|&held| parked(held)));
        if chain.take(WINDOW).filter_map(|each| each.frame.as_ref()).any(Frame::stands_for_many) {
            self.consult_unknown(true);
        }
    }

    pub(in crate::machine) fn enter_loop(&mut self, index: u32) {
        if let Some(doubts) = &mut self.frame_mut().doubts {
            doubts.loops.retain(|state| state.index != index);
        }
    }

    pub(in crate::machine) fn start_turn(&mut self, index: u32) -> Completion<()> {
        if !self.frame().active_loops().any(|state| state.index == index && state.consulted) {
            return Ok(());
        }
        let open_ended = self.frame().code.function().loops[index as usize].test.is_empty();
        let mut state = self.frame_mut().loop_state(index).clone();
        state.turns = state.turns.saturating_add(1).min(MOST_TURNS + 1);
        let exact_turns = if open_ended { EXACT_OPEN_ENDED_TURNS } else { 1 };
        let jobs = self.state.event_loop.pending_jobs();
        if let Some(before) = state.before.0.take().filter(|_| state.turns > exact_turns) {
            let Changes { any: changed, in_program } = self.widen_since(&before, state.turns > 2)?;
            // Turns with exact values come first, then two that can do anything in either order.
            state.piles_up.0 = jobs > before.jobs;
            let enough = match self.frame().code.function().is_generator {
                // The loop that takes its items knows how many turns are enough.
                true => MOST_TURNS,
                false if state.widened && !state.piles_up.0 => 4,
                false => 3,
            };
            if !open_ended && state.forked && state.turns >= if changed { MOST_TURNS } else { enough } {
                return Err(self.halt(Halt::Dropped));
            }
            state.widened |= in_program;
            if !state.forked && state.turns > MOST_TURNS {
                self.pause(Pause::Converge);
            }
        }
        if state.turns >= exact_turns {
            let frame = self.frame();
            let slots = self.state.stack[frame.base as usize..][..frame.code.slots as usize].to_vec();
            state.before.0 = Some(Rc::new(Snapshot { heap: self.state.heap.clone(), slots, jobs }));
            self.charge(self.state.heap.len() as usize / 64 + 50)?;
        }
        *self.frame_mut().loop_state(index) = LoopState { consulted: false, forked: false, ..state };
        Ok(())
    }
}
