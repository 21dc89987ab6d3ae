//! The `arguments` object. In a sloppy function with plain parameters, assigning one changes its element too. The
//! machine only copies them, so a function that could tell the difference is refused.

use swc_atoms::{Atom, atom};
use swc_ecma_ast::{Expr, ExprOrSpread, Lit};

use super::Lowerer;
use super::function::Parameter;
use super::syntax::{as_member, bare, forwarded, member_name};
use crate::bytecode::{Op, Usage};
use crate::source::Goal;

/// Where a function can read the elements of its `arguments`.
#[derive(Default)]
pub(super) struct ArgumentsUse {
    /// Placeholders in the function, before each use that can reach an element.
    positions: Vec<u32>,
    /// The lowest index that any use can reach.
    lowest_index: Option<usize>,
    /// The lowest index that the next use can reach, where the syntax around it says.
    next_lowest_index: usize,
    in_arrow: bool,
}

impl Lowerer {
    pub(super) fn is_arguments_object(&self, name: &Atom) -> bool {
        if name != "arguments" {
            return false;
        }
        let depth = self.this_depth();
        let is_shadowed = self.scopes.variable(name).is_some_and(|id| self.variables[id as usize].depth >= depth);
        !is_shadowed && (depth > 0 || self.goal == Goal::CommonJs)
    }

    /// Notes that `operand`, if it is `arguments`, is about to be read only from a literal index on.
    pub(super) fn expect_arguments_from(&mut self, operand: &Expr, index: &Expr) {
        if let (Expr::Ident(name), Expr::Lit(Lit::Num(index))) = (operand, index)
            && self.is_arguments_object(&name.sym)
        {
            let depth = self.this_depth();
            self.frames[depth].arguments_use.next_lowest_index = index.value as usize;
        }
    }

    /// As `expect_arguments_from`, for a call such as `[].slice.call(arguments, 1)`.
    pub(super) fn expect_sliced_arguments(&mut self, callee: &Expr, arguments: &[ExprOrSpread]) {
        if let [operand, start, ..] = arguments
            && forwarded(callee).and_then(as_member).and_then(member_name).is_some_and(|name| name == "slice")
        {
            self.expect_arguments_from(bare(&operand.expr), &start.expr);
        }
    }

    pub(super) fn note_arguments_elements(&mut self) {
        let (depth, position) = (self.this_depth(), self.position());
        let in_arrow = depth < self.frames.len() - 1;
        let uses = &mut self.frames[depth].arguments_use;
        let index = std::mem::take(&mut uses.next_lowest_index);
        uses.lowest_index = Some(uses.lowest_index.map_or(index, |lowest| lowest.min(index)));
        uses.in_arrow |= in_arrow;
        if !in_arrow {
            uses.positions.push(position);
            self.emit(Op::Nop);
        }
    }

    pub(super) fn refuse_aliased_arguments(&mut self, parameters: &[Parameter]) {
        let frame = self.frame();
        let uses = std::mem::take(&mut frame.arguments_use);
        let is_mapped = !frame.strict && Parameter::are_simple(parameters);
        let Some(lowest) = uses.lowest_index.filter(|&lowest| is_mapped && lowest < parameters.len()) else { return };
        let slots = frame.function.slots[lowest..parameters.len()].to_vec();
        if slots.into_iter().flatten().any(|id| self.binding(id).usage.contains(Usage::ASSIGNED)) {
            let refusal = Op::Unsupported(self.string(&atom!("arguments")));
            let frame = self.frame();
            frame.prologue.extend(uses.in_arrow.then_some(refusal));
            uses.positions.into_iter().for_each(|position| frame.function.ops[position as usize] = refusal);
        }
    }
}
