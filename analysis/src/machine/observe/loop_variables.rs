//! The variables that hold a different value in each turn of a loop, although all of its turns share them.

use std::ops::Range;

use crate::Span;
use crate::bytecode::{BinaryOp, Function, Op, UnaryOp, Unit, Usage, Variable};

/// The methods whose callback is the body of a loop. A run shows whether it really is called again.
const LOOPING_METHODS: [&str; 2] = ["forEach", "map"];

pub(super) struct LoopVariable {
    pub variable: Variable,
    /// The functions that can name it.
    pub scope: Range<u32>,
    pub function: u32,
    pub span: Span,
    pub ops: Range<u32>,
    /// The instruction that starts each turn.
    pub turn: u32,
    pub writes: Vec<u32>,
    /// It counts the turns, so the step that ends a turn already makes it the next one's.
    pub steers: bool,
    pub suspends: bool,
}

impl LoopVariable {
    /// Whether a function, or one nested in it, reads the variable.
    pub fn is_read_by(&self, unit: &Unit, index: u32) -> bool {
        is_read_by(unit, index, &self.variable)
    }
}

fn is_read_by(unit: &Unit, index: u32, variable: &Variable) -> bool {
    match variable {
        Variable::Declared(binding) => (unit.function(index).captures.iter())
            .any(|capture| capture.binding == *binding && capture.usage.contains(Usage::READ)),
        Variable::Global(_) => unit.first_read(index, variable).is_some(),
    }
}

struct Turns<'a> {
    unit: &'a Unit,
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
    let mut found = Vec::new();
    for (index, function) in (0..).zip(&unit.functions) {
        for (number, each) in (0..).zip(&function.loops) {
            let Some(turn) = each.ops.clone().find(|&pc| function.op(pc) == Op::LoopTurn(number)) else { continue };
            let (span, ops, test, suspends) = (each.span, each.ops.clone(), each.test.clone(), each.suspends);
            found.extend(Turns { unit, index, function, span, ops, test, turn, suspends }.variables());
        }
        for index in function.positions().filter_map(|pc| loop_body_at(function, pc)) {
            let function = unit.function(index);
            let (span, ops, suspends) = (function.span, function.positions(), function.is_async);
            found.extend(Turns { unit, index, function, span, ops, test: 0..0, turn: 0, suspends }.variables());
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
        let in_loop = |pc: &u32| self.ops.contains(pc);
        let writes: Vec<u32> = function.writes(&variable).filter(in_loop).collect();
        let reader = self.first_reader(&variable)?;
        let updates_itself = |&write: &u32| function.operands_of(write).any(|pc| self.reads(pc, &variable));
        let other_reads: Vec<u32> = (function.reads(&variable).filter(in_loop))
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
        let scope = self.unit.scope_of(&variable);
        (is_per_turn && !self.callbacks_assign(&variable, steers)).then(|| LoopVariable {
            variable,
            scope,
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

    /// The first instruction of the loop that makes or names a function that reads the variable.
    fn first_reader(&self, variable: &Variable) -> Option<u32> {
        let reads = |index: u32| index != self.index && is_read_by(self.unit, index, variable);
        let named = self.unit.scope_of(variable).filter_map(|index| Some((index, self.unit.function(index).binding?)));
        let readers: Vec<Variable> =
            named.filter(|each| reads(each.0)).map(|each| Variable::Declared(each.1)).collect();
        self.ops.clone().find(|&pc| match self.function.op(pc) {
            Op::Closure(index) => reads(index),
            _ => self.function.read_at(pc).is_some_and(|read| readers.contains(&read)),
        })
    }

    fn declares(&self, variable: &Variable) -> bool {
        matches!(*variable, Variable::Declared(binding) if self.span.contains(self.unit.bindings[binding as usize].span))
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
        let is_steady = |variable: Variable| !self.function.writes(&variable).any(|pc| self.ops.contains(&pc));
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
        let scope = self.unit.scope_of(variable);
        let is_callback = |index: u32| {
            let function = self.unit.function(index);
            let is_unrelated = index == scope.start || (steers && !function.loops.is_empty());
            index != self.index && (self.span.contains(function.span) && index > self.index || !is_unrelated)
        };
        scope.clone().any(|index| is_callback(index) && self.unit.function(index).writes(variable).next().is_some())
    }
}
