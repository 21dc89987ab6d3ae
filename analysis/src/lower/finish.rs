//! A function's last pass, once it is known which of its variables are captured.

use std::mem::take;
use std::ops::Range;

use super::Lowerer;
use super::emit::Frame;
use crate::bytecode::{CaptureSource, Op, Slot};

impl Lowerer {
    /// Closes the innermost function and returns its index.
    pub(super) fn finish_function(&mut self) -> u32 {
        let mut frame = self.frames.pop().expect("a function is open");
        self.rewrite(&mut frame);
        for capture in &frame.function.captures {
            if let CaptureSource::Capture(outer) = capture.from {
                self.frame().function.captures[outer as usize].usage |= capture.usage;
            }
        }
        self.unit.functions[frame.index as usize] = frame.function;
        frame.index
    }

    /// Turns the cells that nothing shares into plain slots, and labels into positions.
    fn rewrite(&mut self, frame: &mut Frame) {
        let function = &mut frame.function;
        let (draft, draft_spans) = (take(&mut function.ops), take(&mut function.spans));
        let mut ops = take(&mut frame.prologue);
        let mut spans = vec![function.span; ops.len()];
        ops.reserve(draft.len());
        spans.reserve(draft.len());

        let variable = |slot: Slot| &self.variables[function.slots[slot as usize].expect("a cell is bound") as usize];
        let mut moved = Vec::with_capacity(draft.len() + 1);
        for (op, span) in draft.into_iter().zip(draft_spans) {
            moved.push(ops.len() as u32);
            let kept = match op {
                Op::Nop => continue,
                Op::MakeCell(slot) => {
                    let variable = variable(slot);
                    if variable.starts_as_hole && (variable.is_cell || variable.is_checked) {
                        ops.extend([Op::Hole, Op::SetLocal(slot)]);
                        spans.extend([span; 2]);
                    }
                    if variable.is_cell { op } else { continue }
                }
                Op::RenewCell(slot) if !variable(slot).is_cell => continue,
                Op::GetCell(slot) if !variable(slot).is_cell => Op::GetLocal(slot),
                Op::SetCell(slot) if !variable(slot).is_cell => Op::SetLocal(slot),
                _ => op,
            };
            ops.push(kept);
            spans.push(span);
        }
        moved.push(ops.len() as u32);

        for target in ops.iter_mut().filter_map(Op::target_mut) {
            *target = moved[frame.labels[*target as usize].position as usize];
        }
        let move_range = |range: &mut Range<u32>| *range = moved[range.start as usize]..moved[range.end as usize];
        for handler in &mut function.handlers {
            move_range(&mut handler.covers);
            handler.target = moved[handler.target as usize];
        }
        for each in &mut function.loops {
            move_range(&mut each.ops);
            move_range(&mut each.test);
        }
        if frame.index == 0 {
            self.unit.seams.expression_statements.iter_mut().for_each(|statement| move_range(&mut statement.ops));
        }
        (function.ops, function.spans) = (ops, spans);
    }
}
