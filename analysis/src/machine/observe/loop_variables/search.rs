//! Telling, from bytecode, a loop's per-turn variables from those that its turns share on purpose.

use std::cell::OnceCell;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{LoopVariable, is_read_by};
use crate::Span;
use crate::bytecode::{BinaryOp, Function, Op, UnaryOp, Unit, Variable};

/// The methods whose callback is the body of a loop. A run shows whether it really is called again.
const LOOPING_METHODS: [&str; 2] = ["forEach", "map"];

/// Lookups over a whole unit, which few units need.
#[derive(Default)]
struct Names {
    /// The functions that assign each variable that is not their own.
    outside_writers: OnceCell<FxHashMap<Variable, Vec<u32>>>,
    /// The functions that each binding names.
    functions: OnceCell<FxHashMap<u32, Vec<u32>>>,
}

impl Names {
    fn outside_writers(&self, unit: &Unit, variable: &Variable) -> &[u32] {
        let all = self.outside_writers.get_or_init(|| {
            let mut all: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for (index, function) in (0..).zip(&unit.functions) {
                let is_outside = |&pc: &u32| matches!(function.op(pc), Op::SetCapture(_) | Op::SetGlobal(_));
                for variable in function.positions().filter(is_outside).filter_map(|pc| function.written_at(pc)) {
                    let writers = all.entry(variable).or_default();
                    writers.extend((writers.last() != Some(&index)).then_some(index));
                }
            }
            all
        });
        all.get(variable).map_or(&[], Vec::as_slice)
    }

    fn functions(&self, unit: &Unit, binding: u32) -> &[u32] {
        self.functions.get_or_init(|| unit.functions_by_binding()).get(&binding).map_or(&[], Vec::as_slice)
    }
}

/// The turns of one loop.
struct Turns<'a> {
    unit: &'a Unit,
    names: &'a Names,
    index: u32,
    function: &'a Function,
    span: Span,
    ops: Range<u32>,
    test: Range<u32>,
    turn: u32,
    suspends: bool,
}

/// Outer loops come before inner ones.
pub(super) fn find(unit: &Unit) -> Vec<LoopVariable> {
    let (mut found, names) = (Vec::new(), &Names::default());
    for (index, function) in (0..).zip(&unit.functions) {
        for (number, each) in (0..).zip(&function.loops) {
            let Some(turn) = each.ops.clone().find(|&pc| function.op(pc) == Op::LoopTurn(number)) else { continue };
            let (span, ops, test, suspends) = (each.span, each.ops.clone(), each.test.clone(), each.suspends);
            found.extend(Turns { unit, names, index, function, span, ops, test, turn, suspends }.variables());
        }
        for index in function.positions().filter_map(|pc| loop_body_at(function, pc)) {
            let function = unit.function(index);
            let (span, ops, suspends) = (function.span, function.positions(), function.is_async);
            found.extend(Turns { unit, names, index, function, span, ops, test: 0..0, turn: 0, suspends }.variables());
        }
    }
    found
}

fn loop_body_at(function: &Function, pc: u32) -> Option<u32> {
    match function.ops[pc as usize..] {
        [Op::GetMethod(name), Op::Closure(body), ..] if LOOPING_METHODS.contains(&function.text(name)?.as_str()) => {
            Some(body)
        }
        _ => None,
    }
}

impl Turns<'_> {
    fn variables(&self) -> Vec<LoopVariable> {
        let mut shared: Vec<Variable> = Vec::new();
        for variable in
            self.ops.clone().filter(|&pc| self.writes_shared(pc)).filter_map(|pc| self.function.written_at(pc))
        {
            if !shared.contains(&variable) {
                shared.push(variable);
            }
        }
        shared.into_iter().filter_map(|variable| self.classify(variable)).collect()
    }

    fn writes_shared(&self, pc: u32) -> bool {
        match self.function.op(pc) {
            Op::SetCell(slot) => !self.ops.clone().any(
                |pc| matches!(self.function.op(pc), Op::MakeCell(renewed) | Op::RenewCell(renewed) if renewed == slot),
            ),
            Op::SetCapture(_) | Op::SetGlobal(_) => true,
            _ => false,
        }
    }

    /// `None` for what the turns share on purpose: a tally, a flag, a best-so-far, or a count that callbacks keep.
    fn classify(&self, variable: Variable) -> Option<LoopVariable> {
        let function = self.function;
        let reader = self.first_reader(&variable)?;
        let writes: Vec<u32> = self.writes(&variable).collect();
        let updates_itself = |&write: &u32| function.operands_of(write).any(|pc| self.reads(pc, &variable));
        let other_reads: Vec<u32> = (self.ops.clone().filter(|&pc| self.reads(pc, &variable)))
            .filter(|&read| !writes.iter().any(|&write| function.span_at(write).contains(function.span_at(read))))
            .collect();
        let in_head = |&write: &u32| function.span_at(write).start < function.span_at(reader).start && write > reader;
        let is_tested = self.test.clone().any(|pc| self.reads(pc, &variable));
        let is_index = writes.iter().all(|&write| self.is_step(write))
            && self.is_as_certain_as(writes[0], reader)
            && self.counts(&writes, &other_reads, reader);
        let steers = is_index || writes.iter().any(in_head) || (is_tested && writes.iter().all(updates_itself));
        let is_chosen = writes.len() > 1 && writes.iter().all(|&write| write < reader);
        let is_per_turn = if steers {
            true
        } else if self.declares(&variable) {
            writes.len() > 1 || !self.is_invariant(writes[0])
        } else {
            !writes.iter().all(updates_itself)
                && (is_chosen || !writes.iter().all(|&write| self.is_invariant(write)))
                && (writes.len() > 1 || self.is_as_certain_as(writes[0], reader))
        };
        (is_per_turn && !self.callbacks_assign(&variable, steers)).then(|| LoopVariable {
            variable,
            function: self.index,
            span: self.span,
            ops: self.ops.clone(),
            turn: self.turn,
            writes,
            steers,
            suspends: self.suspends,
        })
    }

    /// A variable that goes up by one is an index if the turn uses it or steps it last, and otherwise a tally.
    fn counts(&self, writes: &[u32], other_reads: &[u32], reader: u32) -> bool {
        let keeps_value = |&write: &u32| self.function.operands_of(write).any(|pc| self.function.op(pc) == Op::Dup);
        !other_reads.is_empty() || writes[0] > reader || writes.iter().any(keeps_value)
    }

    fn reads(&self, pc: u32, variable: &Variable) -> bool {
        self.function.read_at(pc).as_ref() == Some(variable)
    }

    fn writes(&self, variable: &Variable) -> impl Iterator<Item = u32> {
        self.ops.clone().filter(move |&pc| self.function.written_at(pc).as_ref() == Some(variable))
    }

    /// The first instruction of the loop that makes or names a function that reads the variable.
    fn first_reader(&self, variable: &Variable) -> Option<u32> {
        let reads = |index: u32| index != self.index && is_read_by(self.unit, index, variable);
        self.ops.clone().find(|&pc| match (self.function.op(pc), self.function.read_at(pc)) {
            (Op::Closure(index), _) => reads(index),
            (_, Some(Variable::Declared(binding))) => {
                self.names.functions(self.unit, binding).iter().copied().any(reads)
            }
            _ => false,
        })
    }

    fn declares(&self, variable: &Variable) -> bool {
        let Variable::Declared(binding) = *variable else { return false };
        self.span.contains(self.unit.bindings[binding as usize].span)
    }

    /// `n++`, `n -= 2` or `n = n + 1`.
    fn is_step(&self, write: u32) -> bool {
        let operands = || self.function.operands_of(write).map(|pc| (self.function.op(pc), self.function.read_at(pc)));
        let written = self.function.written_at(write);
        operands().any(|(_, read)| read == written)
            && operands().all(|(op, read)| match op {
                Op::Unary(op) => matches!(op, UnaryOp::Increment | UnaryOp::Decrement | UnaryOp::ToNumeric),
                Op::Binary(op) => matches!(op, BinaryOp::Add | BinaryOp::Sub),
                Op::Int(_) | Op::Dup | Op::Pop | Op::CheckInitialized(_) => true,
                _ => read == written,
            })
    }

    /// Whether the write stores the same value in every turn.
    fn is_invariant(&self, write: u32) -> bool {
        let is_steady = |variable: Variable| self.writes(&variable).next().is_none();
        // Where a callback is the loop's body, its parameters are the turn's values.
        let is_item = |pc: u32| self.turn == 0 && matches!(self.function.op(pc), Op::GetLocal(_) | Op::GetCell(_));
        self.function.span_at(write) != self.span
            && self.function.operands_of(write).all(|pc| match self.function.op(pc) {
                Op::Undefined | Op::Null | Op::Bool(_) | Op::Int(_) | Op::Const(_) | Op::This | Op::Dup => true,
                Op::GetProp(_) | Op::Unary(_) | Op::Binary(_) | Op::CheckInitialized(_) => true,
                _ => !is_item(pc) && self.function.read_at(pc).is_some_and(is_steady),
            })
    }

    /// Whether each branch that can skip the write skips the reader too.
    fn is_as_certain_as(&self, write: u32, reader: u32) -> bool {
        (self.ops.start..write).all(|branch| {
            let skipped = branch..self.function.op(branch).target().unwrap_or(0);
            !skipped.contains(&write) || skipped.contains(&reader) || skipped.end >= self.ops.end
        })
    }

    /// A counter's name is often used again by other functions' loops, so only its own callbacks count for it.
    fn callbacks_assign(&self, variable: &Variable, steers: bool) -> bool {
        let is_callback = |&index: &u32| {
            let function = self.unit.function(index);
            let is_unrelated = index == 0 || (steers && !function.loops.is_empty());
            index != self.index && (self.span.contains(function.span) && index > self.index || !is_unrelated)
        };
        self.names.outside_writers(self.unit, variable).iter().any(is_callback)
    }
}
