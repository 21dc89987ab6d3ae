//! Replacing one of the top level's expression statements.

use std::ops::Range;
use std::sync::Arc;

use fixedbitset::FixedBitSet;

use super::outline::Outline;
use super::relocate::Relocation;
use super::splice::{Family, Inward, indices, rebase, shift, transplant};
use crate::bytecode::{CaptureSource, Function, Loop, Op, Slot, Statement, Unit};

/// Replaces the edited statement with its version in `sketch`, the lowered outline, which was `earlier` before the
/// edit. `None`, with nothing changed, if the code around it might lower differently.
pub(super) fn replace(
    unit: &mut Arc<Unit>,
    edited: usize,
    [earlier, sketch]: [&Unit; 2],
    outline: &Outline,
) -> Option<()> {
    let was = unit.seams.expression_statements[edited].clone();
    let span = outline.locate_span(was.body.block);
    let is = sketch.seams.expression_statements.iter().find(|statement| statement.body.block == span)?;
    let (old, new) = (family_of(unit, &was)?, family_of(sketch, is)?);
    if !has_same_effect_on_top_level(earlier, sketch) {
        return None;
    }
    let variables = variables_used(unit, sketch, is, &new, outline)?;
    let captured = variables.iter().map(|variable| (variable.in_sketch, variable.binding)).collect();
    let inward = Inward { old: &old, new: &new, start: (span.start, was.body.block.start), captured };
    let variable_in =
        |slot: Slot| variables.iter().find(|variable| variable.slot_in_sketch == slot).expect("it is used");

    let unit = Arc::make_mut(unit);
    transplant(unit, sketch, &inward, outline.change, |_, functions| {
        for function in functions {
            inward.move_function(function);
            for capture in function.captures.iter_mut().filter(|_| function.parent == Some(0)) {
                if let CaptureSource::Slot(slot) = &mut capture.from {
                    *slot = variable_in(*slot).slot;
                }
            }
        }
    });

    let (from, top) = (sketch.function(0), &mut unit.functions[0]);
    let (ops, constants) = (moved_to(&is.ops, was.ops.start), moved_to(&is.constants, was.constants.start));
    make_room(top, &was, ops.end, constants.end);
    let moved_ops = from.ops[indices(&is.ops)].iter().map(|&(mut op)| {
        inward.move_op(&mut op);
        op.target_mut().into_iter().for_each(|target| *target = rebase(*target, is.ops.start, ops.start));
        op.constant_mut().into_iter().for_each(|index| *index = rebase(*index, is.constants.start, constants.start));
        match op {
            Op::GetLocal(slot) | Op::GetCell(slot) => variable_in(slot).op(Op::GetLocal, Op::GetCell),
            Op::SetLocal(slot) | Op::SetCell(slot) => variable_in(slot).op(Op::SetLocal, Op::SetCell),
            _ => op,
        }
    });
    top.ops.splice(indices(&was.ops), moved_ops);
    top.spans.splice(indices(&was.ops), from.spans[indices(&is.ops)].iter().copied());
    top.spans[indices(&ops)].iter_mut().for_each(|span| inward.move_span(span));
    top.constants.splice(indices(&was.constants), from.constants[indices(&is.constants)].iter().cloned());

    let statements = &mut unit.seams.expression_statements;
    for later in &mut statements[edited + 1..] {
        later.ops = moved_to(&later.ops, rebase(later.ops.start, was.ops.end, ops.end));
        later.constants = moved_to(&later.constants, rebase(later.constants.start, was.constants.end, constants.end));
    }
    statements[edited] = Statement { body: is.body, ops, constants };
    inward.move_body(&mut statements[edited].body);
    Some(())
}

fn moved_to(range: &Range<u32>, start: u32) -> Range<u32> {
    start..start + range.len() as u32
}

/// `None` if it leaves a trace in the rest of the top level: a temporary, a hidden variable or a dead-zone check.
fn family_of(unit: &Unit, statement: &Statement) -> Option<Family> {
    let first_from = |offset| 1 + unit.functions[1..].partition_point(|function| function.span.start < offset) as u32;
    let block = statement.body.block;
    let family = Family::new(unit, statement.body, first_from(block.start)..first_from(block.end));
    let top = unit.function(0);
    let is_plain = |op: &Op| match *op {
        Op::GetLocal(slot) | Op::SetLocal(slot) => top.slots[slot as usize].is_some(),
        Op::CheckInitialized(_) => false,
        _ => true,
    };
    let stands_alone = !statement.ops.is_empty() && top.ops[indices(&statement.ops)].iter().all(is_plain);
    (stands_alone && family.declares_only_its_own() && family.functions.len() == family.nested()).then_some(family)
}

/// What statements do to a variable only adds up, so what holds for the outline holds for the script.
fn has_same_effect_on_top_level(earlier: &Unit, sketch: &Unit) -> bool {
    let usages = |unit: &Unit| -> Vec<_> {
        let own = unit.bindings.iter().filter(|binding| binding.function == 0);
        own.map(|binding| (binding.usage, binding.inner_usage)).collect()
    };
    let (before, after) = (earlier.function(0), sketch.function(0));
    usages(earlier) == usages(sketch) && cells_of(before) == cells_of(after) && before.is_async == after.is_async
}

fn cells_of(function: &Function) -> FixedBitSet {
    function.ops.iter().filter_map(|op| if let Op::MakeCell(slot) = *op { Some(slot as usize) } else { None }).collect()
}

/// A variable of the top level, in the outline's unit and in the script's old one.
struct Variable {
    in_sketch: u32,
    slot_in_sketch: Slot,
    binding: u32,
    slot: Slot,
    /// Code that the outline leaves out may be what captures it.
    is_cell: bool,
}

impl Variable {
    fn op(&self, on_slot: fn(Slot) -> Op, on_cell: fn(Slot) -> Op) -> Op {
        if self.is_cell { on_cell(self.slot) } else { on_slot(self.slot) }
    }
}

fn variables_used(
    unit: &Unit,
    sketch: &Unit,
    statement: &Statement,
    family: &Family,
    outline: &Outline,
) -> Option<Vec<Variable>> {
    let (top, sketched) = (unit.function(0), sketch.function(0));
    let named = sketched.ops[indices(&statement.ops)].iter().filter_map(|op| match *op {
        Op::GetLocal(slot) | Op::SetLocal(slot) | Op::GetCell(slot) | Op::SetCell(slot) => Some(slot),
        _ => None,
    });
    let functions = &sketch.functions[indices(&family.functions)];
    let captures =
        functions.iter().filter(|function| function.parent == Some(0)).flat_map(|function| &function.captures);
    let captured =
        captures.filter_map(|capture| if let CaptureSource::Slot(slot) = capture.from { Some(slot) } else { None });
    let (used, cells): (FixedBitSet, _) = (named.chain(captured).map(|slot| slot as usize).collect(), cells_of(top));
    let find = |slot_in_sketch: usize| {
        let in_sketch = sketched.slots[slot_in_sketch]?;
        let is_it = |binding: u32| {
            outline.is_same_variable(&unit.bindings[binding as usize], &sketch.bindings[in_sketch as usize])
        };
        let slot = top.slots.iter().position(|binding| binding.is_some_and(is_it))?;
        let (binding, is_cell) = (top.slots[slot]?, cells.contains(slot));
        Some(Variable { in_sketch, slot_in_sketch: slot_in_sketch as Slot, binding, slot: slot as Slot, is_cell })
    };
    let variables: Vec<Variable> = used.ones().map(find).collect::<Option<_>>()?;
    let is_known =
        |binding: u32| family.bindings.contains(&binding) || variables.iter().any(|it| it.in_sketch == binding);
    functions.iter().filter_map(|function| function.binding).all(is_known).then_some(variables)
}

/// Moves what the top level says of the instructions and constants after a statement that now ends elsewhere.
fn make_room(top: &mut Function, was: &Statement, ops_end: u32, constants_end: u32) {
    let move_position = |position: &mut u32| *position = shift(*position, was.ops.end, ops_end);
    for op in &mut top.ops {
        op.target_mut().into_iter().for_each(move_position);
        op.constant_mut().into_iter().for_each(|index| *index = shift(*index, was.constants.end, constants_end));
    }
    for handler in &mut top.handlers {
        [&mut handler.covers.start, &mut handler.covers.end, &mut handler.target].into_iter().for_each(move_position);
    }
    for Loop { ops, test, .. } in &mut top.loops {
        [&mut ops.start, &mut ops.end, &mut test.start, &mut test.end].into_iter().for_each(move_position);
    }
}
