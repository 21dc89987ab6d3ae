//! Making unknown what one turn of a loop has changed, so that the next turn stands for all later ones.

use std::hash::BuildHasher;
use std::mem::discriminant;

use foldhash::quality::FixedState;

use super::{Origin, Types};
use crate::machine::coroutine::Coroutine;
use crate::machine::{Completion, Flags, Frame, Heap, Kind, ObjId, Role, Slot, Value, Vm};

/// The state at the start of a turn.
pub(super) struct Snapshot {
    pub heap: Heap,
    pub slots: Vec<Value>,
    pub jobs: usize,
}

/// Whether a turn changed something that was still exact.
pub(super) struct Changes {
    pub any: bool,
    /// Something other than the variables of a built-in's own loop.
    pub in_program: bool,
}

impl Vm<'_> {
    pub(super) fn widen_since(&mut self, before: &Snapshot, flags_too: bool) -> Completion<Changes> {
        let mut widening = Widening { flags_too, changed: false };
        let frame = self.frame().clone();
        let slots = frame.base as usize..frame.base as usize + before.slots.len();
        let now = self.state.stack[slots.clone()].to_vec();
        let wide = self.widen_variables(&frame, &before.slots, &now, &before.heap, &mut widening)?;
        self.state.stack[slots].copy_from_slice(&wide);
        let in_slots = std::mem::take(&mut widening.changed);
        for id in self.state.heap.changed_since(&before.heap) {
            self.widen_object(id, &before.heap, &mut widening)?;
        }
        Ok(Changes {
            any: in_slots || widening.changed,
            in_program: (in_slots && !frame.code.built_in) || widening.changed,
        })
    }

    /// What a frame's slots should hold, given what they held a turn ago and what they hold now.
    fn widen_variables(
        &mut self,
        frame: &Frame,
        old: &[Value],
        new: &[Value],
        before: &Heap,
        widening: &mut Widening,
    ) -> Completion<Vec<Value>> {
        let (is_live, bindings) = (frame.code.liveness_at(frame.pc), &frame.code.function().slots);
        let widen = |(slot, (&old, &new)): (usize, (&Value, &Value))| {
            match (old.as_object().map(|id| &before[id].kind), new) {
                _ if bindings.get(slot).is_none_or(Option::is_none) || !is_live(slot) => Ok(new),
                // Each turn of `for (let …)` has a cell of its own.
                (Some(&Kind::Cell(old_cell)), Value::Object(cell)) if old != new => {
                    self.widen_cell(cell, old_cell.value, widening).map(|()| new)
                }
                _ => self.widened(old, new, widening),
            }
        };
        old.iter().zip(new).enumerate().map(widen).collect()
    }

    fn widen_cell(&mut self, cell: ObjId, old: Value, widening: &mut Widening) -> Completion<()> {
        let Some(new) = self.cell_value(cell) else { return Ok(()) };
        let wide = self.widened(old, new, widening)?;
        if same(wide, new) { Ok(()) } else { self.write_cell(cell, wide) }
    }

    fn widen_object(&mut self, id: ObjId, before: &Heap, widening: &mut Widening) -> Completion<()> {
        let (old, new) = (&before[id], self.object(id));
        // What has just become unknown can steer the next turn in new ways.
        let is_data = matches!(new.kind, Kind::Collection(_) | Kind::Array(_) | Kind::Plain | Kind::Cell(_));
        widening.changed |= is_data && (new.flags - old.flags).contains(Flags::OPEN);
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
            (Kind::Coroutine(old), Kind::Coroutine(new)) if new.role != Role::AsyncFunction => {
                let place = |frame: &Option<Frame>| frame.as_ref().map(|frame| frame.pc);
                if place(&old.frame) == place(&new.frame) {
                    return self.widen_parked(id, &old.stack, before, widening);
                } else if !widening.flags_too {
                    widening.changed = true;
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

    /// The variables of a generator that is parked where it was a turn ago.
    fn widen_parked(&mut self, id: ObjId, old: &[Value], before: &Heap, widening: &mut Widening) -> Completion<()> {
        let Some(Coroutine { frame: Some(frame), stack, .. }) = self.coroutine(id).cloned() else { return Ok(()) };
        if old.iter().zip(&stack).all(|(&a, &b)| same(a, b)) {
            return Ok(());
        }
        let wide = self.widen_variables(&frame, &old[2..], &stack[2..], before, widening)?;
        self.coroutine_mut(id).stack[2..][..wide.len()].copy_from_slice(&wide);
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

    fn are_alike(&self, a: ObjId, b: ObjId) -> bool {
        discriminant(&self.object(a).kind) == discriminant(&self.object(b).kind)
            && self.code_behind(a) == self.code_behind(b)
    }

    fn widened(&mut self, old: Value, new: Value, widening: &mut Widening) -> Completion {
        if same(old, new) || old == Value::Hole || new == Value::Hole {
            return Ok(new);
        }
        match new {
            Value::Unknown(_) => widening.changed |= !old.is_unknown(),
            Value::Object(id) if self.object(id).flags.contains(Flags::INTERNAL) => {}
            Value::Object(id) => {
                let is_new_sort = !old.is_unknown() && !old.as_object().is_some_and(|old| self.are_alike(old, id));
                let is_data = matches!(self.object(id).kind, Kind::Array(_) | Kind::Plain) && !self.is_model(id);
                widening.changed |= is_new_sort || (is_data && !self.is_vague(old));
                match self.object(id).kind {
                    // A new array or record each turn may well be the last one with more in it.
                    Kind::Array(_) => self.sample(id, &mut Widening { changed: false, ..*widening })?,
                    Kind::Plain => self.open(id)?,
                    // One function after another, as in a state machine.
                    Kind::Closure(_) if is_new_sort && widening.flags_too && self.is_callable(old) => {
                        return self.lose_track(new).map(|()| self.unknown(Types::FUNCTION));
                    }
                    _ => {}
                }
            }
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
    FixedState::default().hash_one(kind)
}
