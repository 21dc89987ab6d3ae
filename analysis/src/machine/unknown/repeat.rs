//! Loops over unknown data, where a few turns stand for many.

use std::rc::Rc;

use super::recursion::WINDOW;
use super::{Origin, Types};
use crate::machine::{Completion, Flags, Frame, Halt, Heap, Incidental, Kind, ObjId, Pause, Role, Slot, Value, Vm};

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
    /// It waits for the clock.
    pub(super) spins: bool,
    before: Incidental<Option<Rc<Snapshot>>>,
}

struct Snapshot {
    heap: Heap,
    slots: Vec<Value>,
    jobs: usize,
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

    /// Notes that an unknown has steered the run.
    pub fn consult_unknown(&mut self, forked: bool) {
        let start = self.state.frames.len().saturating_sub(WINDOW);
        for frame in &mut self.state.frames[start..] {
            frame.doubts.get_or_insert_default().forked.0 |= forked;
            let (code, pc) = (frame.code.clone(), frame.current());
            for (index, each) in (0..).zip(&code.function().loops) {
                if each.test.contains(&pc) || (each.test.is_empty() && each.ops.contains(&pc)) {
                    let state = frame.loop_state(index);
                    state.consulted = true;
                    state.forked |= forked;
                }
            }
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
            let changed = self.widen_since(&before, state.turns > 2)?;
            // Turns with exact values come first, then two that can do anything in either order.
            let enough = if state.widened && jobs <= before.jobs { 4 } else { 3 };
            if !open_ended && state.forked && state.turns >= if changed { MOST_TURNS } else { enough } {
                return Err(self.halt(Halt::Dropped));
            }
            state.widened |= changed && !self.frame().code.built_in;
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

    /// Makes unknown what the last turn changed, and says whether any of that was still exact.
    fn widen_since(&mut self, before: &Snapshot, flags_too: bool) -> Completion<bool> {
        let mut widening = Widening { flags_too, changed: false };
        let frame = self.frame();
        let (code, base) = (frame.code.clone(), frame.base as usize);
        let is_live = code.liveness_at(frame.pc);
        for (slot, &old) in before.slots.iter().enumerate() {
            if code.function().slots.get(slot).is_none_or(Option::is_none) || !is_live(slot) {
                continue;
            }
            let new = self.state.stack[base + slot];
            match (old.as_object().map(|id| &before.heap[id].kind), new) {
                // Each turn of `for (let …)` has a cell of its own.
                (Some(&Kind::Cell(old_cell)), Value::Object(cell)) if old != new => {
                    self.widen_cell(cell, old_cell.value, &mut widening)?;
                }
                _ => self.state.stack[base + slot] = self.widened(old, new, &mut widening)?,
            }
        }
        for id in self.state.heap.changed_since(&before.heap) {
            self.widen_object(id, &before.heap, &mut widening)?;
        }
        Ok(widening.changed)
    }

    fn widen_cell(&mut self, cell: ObjId, old: Value, widening: &mut Widening) -> Completion<()> {
        let Some(new) = self.cell_value(cell) else { return Ok(()) };
        let wide = self.widened(old, new, widening)?;
        if same(wide, new) { Ok(()) } else { self.write_cell(cell, wide) }
    }

    fn widen_object(&mut self, id: ObjId, before: &Heap, widening: &mut Widening) -> Completion<()> {
        let (old, new) = (&before[id], self.object(id));
        if new.flags.intersects(Flags::OPEN | Flags::INTERNAL) || old.flags.contains(Flags::UNFURNISHED) {
            return Ok(());
        }
        let reshaped = match (&old.kind, &new.kind) {
            (&Kind::Cell(cell), Kind::Cell(_)) => return self.widen_cell(id, cell.value, widening),
            (Kind::Array(old), Kind::Array(items)) => {
                let kept = old.len() <= items.len() && old.iter().zip(items).all(|(&a, &b)| same(a, b));
                if kept && old.len() < items.len() {
                    return self.sample(id, widening);
                }
                !kept
            }
            // A generator that each turn moves on cannot be followed to its end.
            (Kind::Coroutine(old), Kind::Coroutine(new)) if new.role != Role::AsyncFunction && widening.flags_too => {
                let place = |frame: &Option<Frame>| frame.as_ref().map(|frame| frame.pc);
                if place(&old.frame) == place(&new.frame) {
                    return Ok(());
                }
                widening.changed = true;
                return self.lose_track(id.into());
            }
            (Kind::Promise(_) | Kind::Coroutine(_) | Kind::Iterator(_) | Kind::Timer(_), _) => return Ok(()),
            (Kind::Plain | Kind::Closure(_) | Kind::Error, _) => false,
            (old, new) => fingerprint(old) != fingerprint(new),
        };
        let (old, new) = (old.properties.entries(), new.properties.entries().to_vec());
        if !self.is_built_in(id) && (reshaped || !old.iter().map(|entry| entry.0).eq(new.iter().map(|entry| entry.0))) {
            widening.changed |= !self.is_model(id);
            return self.open(id);
        }
        for (position, (old, new)) in old.iter().zip(new).enumerate() {
            if let (Slot::Data(old), Slot::Data(value)) = (old.1.slot, new.1.slot)
                && !same(old, value)
                && !self.is_model_state(new.0)
            {
                let wide = self.widened(old, value, widening)?;
                self.object_mut(id).properties.at_mut(position).slot = Slot::Data(wide);
            }
        }
        Ok(())
    }

    /// An array that grows with each turn keeps its promises and functions, as samples of the real ones.
    fn sample(&mut self, id: ObjId, widening: &mut Widening) -> Completion<()> {
        let object = self.object(id);
        let Kind::Array(items) = &object.kind else { return Ok(()) };
        widening.changed |= !object.is_vague();
        if items.iter().any(|&item| self.is_worth_following(item)) {
            self.object_mut(id).flags |= Flags::SAMPLED;
            return Ok(());
        }
        self.open(id)
    }

    pub fn is_worth_following(&self, value: Value) -> bool {
        matches!(self.kind_of(value), Some(Kind::Promise(_))) || self.is_callable(value)
    }

    fn widened(&mut self, old: Value, new: Value, widening: &mut Widening) -> Completion {
        if same(old, new) || old == Value::Hole || new == Value::Hole {
            return Ok(new);
        }
        match new {
            Value::Unknown(_) => widening.changed |= !old.is_unknown(),
            // A new array or record each turn may well be the last one with more in it.
            Value::Object(id) => match self.object(id).kind {
                _ if self.object(id).flags.contains(Flags::INTERNAL) => {}
                Kind::Array(_) => self.sample(id, &mut Widening { changed: false, ..*widening })?,
                Kind::Plain => self.open(id)?,
                _ => {}
            },
            _ if old.is_unknown() => {}
            Value::Bool(_) | Value::Null | Value::Undefined if !widening.flags_too => widening.changed = true,
            _ => {
                widening.changed = true;
                if let Some(Origin::Handle(_)) = self.origin_of(old) {
                    self.lose_track(old)?;
                }
                return Ok(self.unknown(self.types_of(new) & Types::ANY));
            }
        }
        Ok(new)
    }
}

#[derive(Clone, Copy)]
struct Widening {
    /// A flag that one turn sets usually stays set, so it is given a turn to settle.
    flags_too: bool,
    changed: bool,
}

fn same(a: Value, b: Value) -> bool {
    a == b || matches!((a, b), (Value::Number(a), Value::Number(b)) if a.is_nan() && b.is_nan())
}

fn fingerprint(kind: &Kind) -> u64 {
    std::hash::BuildHasher::hash_one(&foldhash::quality::FixedState::default(), kind)
}
