//! Recursion that unknowns steer, on the stack or through promises. Its last level stands for all deeper ones.

use rustc_hash::FxHashMap;

use super::Types;
use crate::bytecode::Op;
use crate::machine::{Call, Code, Completion, Doubts, Frame, ObjId, Value, Vm};

/// Recursion that may be counting, or that is given no unknown, stays exact to this depth.
const EXACT_LEVELS: usize = 6;
/// How many frames, or jobs, are searched for earlier levels.
pub(super) const WINDOW: usize = 64;

pub(in crate::machine) enum Level {
    Simulated(Box<Doubts>),
    /// The level before it already stands for this one.
    Skipped,
}

impl Vm<'_> {
    /// Whether calls need to be examined for recursion.
    pub(in crate::machine) fn is_steered(&self) -> bool {
        match self.state.frames.last() {
            Some(caller) => caller.doubts.is_some(),
            None => self.state.has_forked && self.state.event_loop.used_unseen_code,
        }
    }

    /// The frames of this function that an unknown has steered, innermost first.
    fn levels_on_stack(&self, code: &Code) -> impl Iterator<Item = &Frame> {
        let steered = |frame: &&Frame| frame.doubts.as_ref().is_some_and(|doubts| doubts.forked.0);
        let id = code.id;
        self.state.frames.iter().rev().take(WINDOW).filter(move |frame| frame.code.id == id).filter(steered)
    }

    /// How often this function has scheduled, from one place, a job that led to the running one. Only a call whose
    /// result is used counts: without a growing chain of promises, the states repeat and need no help.
    fn levels_in_jobs(&self, code: &Code) -> usize {
        let is_used = |caller: &Frame| caller.code.function().ops.get(caller.pc as usize) != Some(&Op::Pop);
        if !self.state.event_loop.used_unseen_code || !self.state.frames.last().is_some_and(is_used) {
            return 0;
        }
        let first = Some(self.state.context.cause.0).filter(|&id| id > 0);
        let chain =
            std::iter::successors(first, |&id| Some(self.causes[id as usize].registered_in).filter(|&id| id > 0));
        let sites = chain.take(WINDOW).filter_map(|id| self.causes[id as usize].site);
        let mut counts = FxHashMap::default();
        for site in sites.filter(|&site| site.unit == code.at.unit && self.program.site(site).function == code.at.index)
        {
            *counts.entry(site).or_default() += 1;
        }
        counts.into_values().max().unwrap_or(0)
    }

    /// Decides on the call whose arguments start at `base`.
    pub(in crate::machine) fn level_of_call(&mut self, code: &Code, callee: ObjId, base: usize) -> Completion<Level> {
        let many = self.state.frames.last().is_some_and(Frame::stands_for_many);
        let (on_stack, in_jobs) = match code.built_in {
            true => (0, 0),
            false => (self.levels_on_stack(code).count(), self.levels_in_jobs(code)),
        };
        let operands = &self.state.stack[base - 1..];
        let exact_on_stack = if operands.iter().any(|&operand| self.is_vague(operand)) { 1 } else { EXACT_LEVELS };
        let may_count = operands.iter().any(|operand| matches!(operand, Value::Number(_)));
        let exact_in_jobs = if may_count { EXACT_LEVELS } else { exact_on_stack.min(3) };
        // A print repeats if a run makes it twice, which takes a loop or else two levels that stand for many.
        let in_loop = self.state.frames.last().is_some_and(|caller| caller.active_loops().next().is_some());
        // The turns of a loop can pass for levels, so the last two are counted as well.
        let is_covered_in_jobs = in_jobs > exact_in_jobs + 1 && self.state.context.last_levels.0 >= 2 && self.in_many();
        if on_stack > exact_on_stack + usize::from(!in_loop) || is_covered_in_jobs {
            return Ok(Level::Skipped);
        }
        let last_levels = &mut self.state.context.last_levels.0;
        *last_levels = last_levels.saturating_add((in_jobs >= exact_in_jobs).into());
        let is_last = on_stack >= exact_on_stack || in_jobs >= exact_in_jobs;
        if is_last {
            let outer = self.levels_on_stack(code).next().map(|frame| frame.base as usize);
            for param in 0..(code.params as usize).min(self.state.stack.len() - base) {
                let arg = self.state.stack[base + param];
                let is_passed_on =
                    outer.map_or(matches!(arg, Value::String(_)), |outer| self.state.stack[outer + param] == arg);
                if matches!(arg, Value::Number(_) | Value::String(_)) && !is_passed_on {
                    self.state.stack[base + param] = self.unknown(self.types_of(arg));
                }
            }
            self.generalize_for_repeat(callee)?;
        }
        Ok(Level::Simulated(Box::new(Doubts { many: many || is_last, ..Doubts::default() })))
    }

    pub(in crate::machine) fn skip_recursive_call(&mut self, call: &Call) -> Completion {
        self.expose(call.callee)?;
        for &arg in call.args.iter().chain([&call.this]) {
            if let (Value::Object(object), false) = (arg, self.is_callable(arg)) {
                self.open(object)?;
            }
        }
        self.forget_unseen_state();
        Ok(self.unknown(Types::ANY))
    }
}
