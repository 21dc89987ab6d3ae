//! Questions about lowered code that need no run.

use std::ops::Range;

use rustc_hash::FxHashMap;
use swc_atoms::Atom;

use super::{Const, Constant, Function, Handler, HandlerKind, Op, SiteIndex, Unit};
use crate::Span;

/// How far back the search for an operand's origin goes.
const LONGEST_OPERANDS: usize = 256;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Variable {
    /// An index into [`Unit::bindings`].
    Declared(u32),
    Global(Atom),
}

impl Op {
    pub fn target(mut self) -> Option<u32> {
        self.target_mut().copied()
    }

    pub fn site_mut(&mut self) -> Option<&mut SiteIndex> {
        match self {
            Self::Call { site, .. }
            | Self::New { site, .. }
            | Self::CallSpread(site)
            | Self::NewSpread(site)
            | Self::TemplateObject(site)
            | Self::TagConsole(site)
            | Self::Await(site)
            | Self::DynamicImport(site)
            | Self::Jsx(site) => Some(site),
            _ => None,
        }
    }

    pub fn constant_mut(&mut self) -> Option<&mut Const> {
        use Op::*;
        match self {
            Const(index) | CheckInitialized(index) | Intrinsic(index) | NewPrivateName(index) => Some(index),
            GetGlobal(index) | ProbeGlobal(index) | SetGlobal(index) | Unsupported(index) => Some(index),
            GetProp(index) | GetMethod(index) | SetProp(index) | InitProp(index) => Some(index),
            Import(index) | GetImport(index) | ExportValue(index) | Reexport(index) => Some(index),
            ThrowError { message: index, .. } | Export { name: index, .. } => Some(index),
            _ => None,
        }
    }

    pub fn is_call(self) -> bool {
        matches!(self, Self::Call { .. } | Self::CallSpread(_) | Self::New { .. } | Self::NewSpread(_))
    }

    pub fn is_branch(self) -> bool {
        !matches!(self, Self::Jump(_)) && self.target().is_some()
    }

    pub fn leaves_function(self) -> bool {
        matches!(self, Self::Return | Self::Throw | Self::Rethrow | Self::ThrowError { .. })
    }

    /// Where control can go from this instruction at `pc`, other than to a handler.
    pub fn successors(self, pc: u32) -> impl Iterator<Item = u32> {
        let falls_through = !self.leaves_function() && !matches!(self, Self::Jump(_));
        self.target().into_iter().chain(falls_through.then_some(pc + 1))
    }
}

impl Function {
    pub fn op(&self, pc: u32) -> Op {
        self.ops[pc as usize]
    }

    pub fn span_at(&self, pc: u32) -> Span {
        self.spans[pc as usize]
    }

    pub fn positions(&self) -> Range<u32> {
        0..self.ops.len() as u32
    }

    pub fn text(&self, constant: Const) -> Option<&Atom> {
        if let Constant::String(text) = &self.constants[constant as usize] { Some(text) } else { None }
    }

    pub fn read_at(&self, pc: u32) -> Option<Variable> {
        match self.op(pc) {
            Op::GetLocal(slot) | Op::GetCell(slot) => self.slots[slot as usize].map(Variable::Declared),
            Op::GetCapture(index) => Some(Variable::Declared(self.captures[index as usize].binding)),
            Op::GetGlobal(name) => self.text(name).cloned().map(Variable::Global),
            _ => None,
        }
    }

    pub fn written_at(&self, pc: u32) -> Option<Variable> {
        match self.op(pc) {
            Op::SetLocal(slot) | Op::SetCell(slot) => self.slots[slot as usize].map(Variable::Declared),
            Op::SetCapture(index) => Some(Variable::Declared(self.captures[index as usize].binding)),
            Op::SetGlobal(name) => self.text(name).cloned().map(Variable::Global),
            _ => None,
        }
    }

    pub fn reads(&self, variable: &Variable) -> impl Iterator<Item = u32> {
        self.positions().filter(move |&pc| self.read_at(pc).as_ref() == Some(variable))
    }

    pub fn writes(&self, variable: &Variable) -> impl Iterator<Item = u32> {
        self.positions().filter(move |&pc| self.written_at(pc).as_ref() == Some(variable))
    }

    /// The instructions before `pc` that lie within its source: those that compute what it uses.
    pub fn operands_of(&self, pc: u32) -> impl Iterator<Item = u32> + Clone {
        (0..pc).rev().take_while(move |&earlier| self.span_at(pc).contains(self.span_at(earlier)))
    }

    /// The instruction that makes the operand `depth` below the top at `pc`. Of a conditional, it is the last arm's.
    pub fn producer(&self, pc: u32, mut depth: u32) -> Option<u32> {
        for earlier in (0..pc).rev().take(LONGEST_OPERANDS) {
            let op = self.op(earlier);
            let effect = op.stack_effect();
            match op {
                Op::CheckInitialized(_) | Op::TagConsole(_) => {}
                Op::Dup if depth < 2 => depth = 0,
                _ if op.target().is_some() => return None,
                _ if depth < effect.pushes => return Some(earlier),
                _ => depth = depth - effect.pushes + effect.pops,
            }
        }
        None
    }

    /// The instruction that makes an argument of the call at `pc`.
    pub fn argument(&self, pc: u32, index: u16) -> Option<u32> {
        let (Op::Call { argc, .. } | Op::New { argc, .. }) = self.op(pc) else { return None };
        self.producer(pc, argc.checked_sub(index + 1)?.into())
    }

    /// The `b` of the call `a.b(…)` at `pc`.
    pub fn method_called(&self, pc: u32) -> Option<&str> {
        let starts_call = |&earlier: &u32| self.span_at(earlier).start == self.span_at(pc).start;
        match self.op(self.operands_of(pc).find(starts_call)?) {
            Op::GetMethod(name) if self.op(pc).is_call() => self.text(name).map(Atom::as_str),
            _ => None,
        }
    }

    /// Where a throw by this instruction goes.
    pub fn handler_at(&self, pc: u32) -> Option<&Handler> {
        self.handlers.iter().find(|handler| handler.covers.contains(&pc))
    }

    /// The innermost `try` with a `catch` around an instruction.
    pub fn catch_around(&self, pc: u32) -> Option<&Handler> {
        self.handlers.iter().find(|handler| handler.kind == HandlerKind::Catch && handler.covers.contains(&pc))
    }

    /// The first call, `await` or returned value that can follow the expression at `pc` in this function.
    pub fn work_after(&self, pc: u32) -> Option<Span> {
        let own = self.span_at(pc);
        let mut seen = vec![false; self.ops.len()];
        let mut pending = vec![pc + 1];
        while let Some(next) = pending.pop() {
            if seen.get_mut(next as usize).is_none_or(|seen| std::mem::replace(seen, true)) {
                continue;
            }
            let op = self.op(next);
            let returns_value = op == Op::Return && next != pc + 1 && self.op(next - 1) != Op::Undefined;
            if (op.is_call() || returns_value) && !own.contains(self.span_at(next)) {
                return Some(self.span_at(next));
            }
            pending.extend(op.successors(next));
        }
        None
    }

    /// Whether every value that it returns comes straight from a call, as that of a function that makes promises does.
    pub fn only_returns_calls(&self) -> bool {
        let is_target = |pc: u32| self.ops.iter().any(|op| op.target() == Some(pc));
        let is_dead = |pc: u32| pc > 0 && self.op(pc - 1).leaves_function() && !is_target(pc);
        let mut returns = self.positions().filter(|&pc| self.op(pc) == Op::Return && !is_dead(pc - 1)).peekable();
        let holds_new_object = |pc: u32| {
            let is_new = |write: u32| matches!(self.op(write.saturating_sub(1)), Op::New { .. } | Op::Hole);
            let variable = self.read_at(pc).filter(|_| !matches!(self.op(pc), Op::GetCapture(_) | Op::GetGlobal(_)));
            variable
                .is_some_and(|variable| self.writes(&variable).next().is_some() && self.writes(&variable).all(is_new))
        };
        returns.peek().is_some()
            && returns.all(|pc| (self.op(pc - 1).is_call() || holds_new_object(pc - 1)) && !is_target(pc))
    }
}

impl Unit {
    pub fn function(&self, index: u32) -> &Function {
        &self.functions[index as usize]
    }

    /// A function and those nested in it.
    pub fn family(&self, index: u32) -> Range<u32> {
        let is_inside = |&later: &u32| self.function(later).parent.is_some_and(|parent| parent >= index);
        index..index + 1 + (index + 1..self.functions.len() as u32).take_while(is_inside).count() as u32
    }

    /// A function and those around it, innermost first.
    pub fn lineage(&self, index: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(index), |&index| self.function(index).parent)
    }

    /// The innermost function that holds a span.
    pub fn function_around(&self, span: Span) -> u32 {
        let holds = |function: &Function| function.span.contains(span) && function.span != span;
        let started = self.functions.partition_point(|function| function.span.start <= span.start);
        self.functions[..started].iter().rposition(holds).unwrap_or(0) as u32
    }

    /// The functions that each binding names.
    pub fn functions_by_binding(&self) -> FxHashMap<u32, Vec<u32>> {
        let mut all: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (index, function) in (0..).zip(&self.functions) {
            if let Some(binding) = function.binding {
                all.entry(binding).or_default().push(index);
            }
        }
        all
    }

    pub fn name_of<'a>(&'a self, variable: &'a Variable) -> &'a Atom {
        match variable {
            Variable::Declared(binding) => &self.bindings[*binding as usize].name,
            Variable::Global(name) => name,
        }
    }

    /// Where a function, or one nested in it, first reads a variable.
    pub fn first_read(&self, index: u32, variable: &Variable) -> Option<Span> {
        self.family(index).map(|index| self.function(index)).find_map(|function| {
            let pc = function.reads(variable).next()?;
            Some(function.span_at(pc))
        })
    }
}
