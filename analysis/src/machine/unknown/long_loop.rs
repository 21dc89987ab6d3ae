//! Counting loops too long to run, such as the `for (let i = 0; i < 1e9; i++)` with which tutorials block the thread.
//!
//! Such a loop is sure to end, so its counter is made unknown, and it is finished as a loop over unknown data is.

use super::Types;
use crate::bytecode::{BinaryOp, Loop, Op, UnaryOp, Usage};
use crate::machine::{Completion, Frame, Pause, Value, Vm};

const SEARCHED_FRAMES: usize = 16;

impl Vm<'_> {
    /// Called now and then, between instructions.
    pub(in crate::machine) fn shorten_long_loop(&mut self) -> Completion<()> {
        // This depends on the budget, so it must not happen in a segment that may be replayed.
        if self.nesting > 0 || !self.segment.taken.is_empty() || !self.segment.replay.is_empty() {
            return Ok(());
        }
        // A loop that prints is better shown by its first numbers.
        if std::mem::replace(&mut self.prints_left_at_last_look, self.budget.prints) != self.budget.prints {
            return Ok(());
        }
        let frames = &self.state.frames[self.state.frames.len().saturating_sub(SEARCHED_FRAMES)..];
        let running = frames.iter().filter(|frame| !frame.code.built_in).flat_map(|frame| {
            let loops = frame.code.function().loops.iter();
            loops.filter(|each| each.ops.contains(&frame.pc) && !each.suspends).map(move |each| (frame, each))
        });
        let mut counters = running.filter_map(|(frame, each)| {
            let (counter, turns_left) = self.count_of(frame, each)?;
            let is_hopeless = turns_left * each.ops.len() as f64 / 2.0 > self.budget.steps as f64;
            (is_hopeless || (turns_left > 1000.0 && self.budget.steps < self.budget_at_start / 4))
                .then_some((frame.base, counter))
        });
        let Some((base, counter)) = counters.next() else { return Ok(()) };
        let unknown = self.unknown(Types::NUMBER);
        self.state.event_loop.pass_unknown_time();
        self.pause(Pause::Probe);
        match counter {
            Op::GetCell(slot) => self.write_cell(Self::made(self.state.stack[(base + slot) as usize])?, unknown)?,
            Op::GetLocal(slot) => self.state.stack[(base + slot) as usize] = unknown,
            _ => {}
        }
        Ok(())
    }

    /// For a loop that only counts up to a fixed bound: how it reads its counter, and how many turns it has left.
    fn count_of(&self, frame: &Frame, each: &Loop) -> Option<(Op, f64)> {
        let function = frame.code.function();
        let ops = |range: &std::ops::Range<u32>| &function.ops[range.start as usize..range.end as usize];
        let test: Vec<Op> =
            ops(&each.test).iter().copied().filter(|op| !matches!(op, Op::CheckInitialized(_))).collect();
        let [counter, bound, Op::Binary(BinaryOp::Lt | BinaryOp::LtEq), ..] = test[..] else { return None };
        let stores = |read: Op| {
            let is_store = move |window: &&[Op]| match (read, window[1]) {
                (Op::GetLocal(slot), Op::SetLocal(stored)) | (Op::GetCell(slot), Op::SetCell(stored)) => slot == stored,
                _ => false,
            };
            ops(&each.ops).windows(2).filter(is_store).map(|window| window[0])
        };
        let counts_up = stores(counter).eq([Op::Unary(UnaryOp::Increment)]) && stores(bound).next().is_none();
        let turns = self.steady_number(frame, bound)? - self.steady_number(frame, counter)?;
        (counts_up && turns < 9e15).then_some((counter, turns))
    }

    /// The number that an instruction reads, if no other function can change it.
    fn steady_number(&self, frame: &Frame, read: Op) -> Option<f64> {
        let (code, function) = (&frame.code, frame.code.function());
        let slot = |slot: u32| self.state.stack[(frame.base + slot) as usize];
        let binding = |index: u32| &code.unit.bindings[index as usize];
        let value = match read {
            Op::Int(number) => Value::Number(number.into()),
            Op::Const(index) => code.constants[index as usize],
            Op::GetLocal(index) => slot(index),
            Op::GetCell(index) if !binding(function.slots[index as usize]?).inner_usage.contains(Usage::ASSIGNED) => {
                self.cell_value(slot(index).as_object()?)?
            }
            Op::GetCapture(index)
                if !binding(function.captures[index as usize].binding).usage.contains(Usage::ASSIGNED) =>
            {
                self.cell_value(self.closure(frame.callee)?.captures[index as usize])?
            }
            _ => return None,
        };
        if let Value::Number(number) = value { Some(number) } else { None }
    }
}
