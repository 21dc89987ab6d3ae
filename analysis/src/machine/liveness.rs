//! Which slots of a frame can still be read, so that dead values do not keep equal states apart.

use super::Code;
use crate::bytecode::{CaptureSource, Op};

/// Past this many instructions times slots, every slot counts as live.
const LARGEST_TABLE: usize = 1 << 24;

pub struct Liveness {
    /// For each instruction, a row of bits for the slots that are live before it. Empty for a huge function.
    rows: Vec<u64>,
    words: usize,
}

impl Code {
    /// Says of a slot whether a frame about to run `pc` may yet read it.
    pub fn liveness_at(&self, pc: u32) -> impl Fn(usize) -> bool {
        let Liveness { rows, words } = self.liveness.get_or_init(|| self.solve_liveness());
        // The instruction just run may yet throw: a parked `await` does so on a rejection.
        let handler = self.function().handler_at(pc.saturating_sub(1)).map_or(pc, |handler| handler.target);
        move |slot| {
            let is_live_before = |at: u32| rows[at as usize * words + slot / 64] >> (slot % 64) & 1 == 1;
            rows.is_empty() || is_live_before(pc) || is_live_before(handler)
        }
    }

    fn solve_liveness(&self) -> Liveness {
        let ops = &self.function().ops;
        let words = (self.slots as usize).div_ceil(64);
        if ops.len() * self.slots as usize > LARGEST_TABLE {
            return Liveness { rows: Vec::new(), words };
        }
        let handlers: Vec<Option<u32>> =
            (0..ops.len() as u32).map(|pc| Some(self.function().handler_at(pc)?.target)).collect();
        let mut rows = vec![0u64; (ops.len() + 1) * words];
        let mut row = vec![0u64; words];
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (pc, &op) in ops.iter().enumerate().rev() {
                row.fill(0);
                let add = |row: &mut [u64], from: usize| {
                    row.iter_mut().zip(&rows[from * words..]).for_each(|(word, other)| *word |= other);
                };
                op.successors(pc as u32).for_each(|to| add(&mut row, to as usize));
                if let Op::SetLocal(slot) = op {
                    row[slot as usize / 64] &= !(1 << (slot % 64));
                }
                handlers[pc].into_iter().for_each(|to| add(&mut row, to as usize));
                self.each_read(op, |slot| row[slot as usize / 64] |= 1 << (slot % 64));
                let stored = &mut rows[pc * words..][..words];
                changed |= *stored != *row;
                stored.copy_from_slice(&row);
            }
        }
        Liveness { rows, words }
    }

    fn each_read(&self, op: Op, mut read: impl FnMut(u32)) {
        match op {
            Op::GetLocal(slot)
            | Op::MakeCell(slot)
            | Op::RenewCell(slot)
            | Op::GetCell(slot)
            | Op::SetCell(slot)
            | Op::ShareGlobal(slot) => read(slot),
            Op::Export { slot, .. } => read(slot.into()),
            Op::Closure(index) => {
                for capture in &self.unit.functions[index as usize].captures {
                    if let CaptureSource::Slot(slot) = capture.from {
                        read(slot);
                    }
                }
            }
            _ => {}
        }
    }
}
