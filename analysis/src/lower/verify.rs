//! Checks the promises that bytecode makes to the machine.

use crate::bytecode::{CaptureSource, Function, Op, Unit};

pub(super) fn verify(unit: &Unit) {
    assert!(unit.functions.is_sorted_by_key(|function| function.span.start));
    for (index, function) in unit.functions.iter().enumerate() {
        assert_eq!(function.parent.is_some(), index > 0);
        assert!(function.parent.is_none_or(|parent| (parent as usize) < index));
        assert_eq!(function.ops.len(), function.spans.len());
        verify_stack(function);
        verify_cells(unit, index as u32, function);
        for (index, each) in (0..).zip(&function.loops) {
            assert_eq!(function.ops[each.ops.start as usize - 1], Op::LoopEnter(index));
            assert_eq!(function.ops[each.test.end as usize], Op::LoopTurn(index));
        }
    }
}

/// Every path reaches an instruction with the same stack height, and none runs off the end.
fn verify_stack(function: &Function) {
    let mut heights = vec![None; function.ops.len()];
    let mut pending: Vec<(u32, u32)> = function.handlers.iter().map(|handler| (handler.target, 1)).collect();
    pending.push((0, 0));
    while let Some((position, height)) = pending.pop() {
        let (mut op, span) = (function.ops[position as usize], function.spans[position as usize]);
        if let Some(known) = heights[position as usize].replace(height) {
            assert_eq!(known, height, "two heights at {op:?}, {span:?}");
            continue;
        }
        let effect = op.stack_effect();
        let left = height.checked_sub(effect.pops).unwrap_or_else(|| panic!("no operand for {op:?}, {span:?}"));
        pending.extend(op.target_mut().map(|target| (*target, left)));
        match op {
            Op::Return | Op::LoopEnter(_) if left > 0 => panic!("operands left at {span:?}"),
            Op::Return | Op::Throw | Op::Rethrow | Op::Jump(_) | Op::ThrowError { .. } => {}
            _ => pending.push((position + 1, left + effect.pushes)),
        }
    }
}

/// Whatever is used as a cell is made one, and is never read as a plain slot.
fn verify_cells(unit: &Unit, index: u32, function: &Function) {
    let mut is_cell = vec![false; function.slots.len()];
    for op in &function.ops {
        match *op {
            Op::MakeCell(slot) => is_cell[slot as usize] = true,
            Op::GetLocal(slot) => assert!(!is_cell[slot as usize]),
            Op::GetCell(slot) | Op::SetCell(slot) | Op::RenewCell(slot) | Op::ShareGlobal(slot) => {
                assert!(is_cell[slot as usize]);
            }
            Op::Export { slot, .. } => assert!(is_cell[slot as usize]),
            Op::GetCapture(capture) | Op::SetCapture(capture) => assert!((capture as usize) < function.captures.len()),
            Op::Closure(child) => {
                let child = &unit.functions[child as usize];
                assert_eq!(child.parent, Some(index));
                for capture in &child.captures {
                    let found = match capture.from {
                        CaptureSource::Slot(slot) => function.slots[slot as usize].filter(|_| is_cell[slot as usize]),
                        CaptureSource::Capture(outer) => Some(function.captures[outer as usize].binding),
                    };
                    assert_eq!(found, Some(capture.binding));
                }
            }
            _ => {}
        }
    }
}
