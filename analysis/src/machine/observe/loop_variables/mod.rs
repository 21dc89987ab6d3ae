//! The variables that hold a different value in each turn of a loop, although all of its turns share them.

mod search;

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::Span;
use crate::bytecode::{Unit, Usage, Variable};
use crate::span_index::SpanIndex;

pub(super) struct LoopVariable {
    pub variable: Variable,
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

/// Those of one unit.
#[derive(Default)]
pub(super) struct LoopVariables {
    /// By function, with outer loops before inner ones.
    all: Vec<LoopVariable>,
    by_variable: FxHashMap<Variable, Vec<usize>>,
    /// For each function, by the instructions that their loops span.
    by_position: FxHashMap<u32, SpanIndex<usize>>,
    has_globals: bool,
}

impl LoopVariables {
    pub fn of(unit: &Unit) -> Self {
        let mut all = search::find(unit);
        all.sort_by_key(|each| each.function);
        let mut by_variable: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let mut positions: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (index, each) in all.iter().enumerate() {
            by_variable.entry(each.variable.clone()).or_default().push(index);
            positions.entry(each.function).or_default().push((Span::new(each.ops.start, each.ops.end), index));
        }
        Self {
            by_position: positions.into_iter().map(|(function, each)| (function, each.into_iter().collect())).collect(),
            has_globals: by_variable.keys().any(|variable| matches!(variable, Variable::Global(_))),
            by_variable,
            all,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// The function of each one's loop.
    pub fn owners(&self) -> impl Iterator<Item = u32> {
        self.all.iter().map(|each| each.function)
    }

    pub fn get(&self, index: usize) -> &LoopVariable {
        &self.all[index]
    }

    pub fn has(&self, variable: &Variable) -> bool {
        self.by_variable.contains_key(variable)
    }

    pub fn of_function(&self, function: u32) -> impl Iterator<Item = &LoopVariable> {
        let first = self.all.partition_point(|each| each.function < function);
        self.all[first..].iter().take_while(move |each| each.function == function)
    }

    /// Those of the loops around an instruction, innermost first.
    pub fn around(&self, function: u32, pc: u32) -> impl Iterator<Item = (usize, &LoopVariable)> {
        let loops = self.by_position.get(&function).into_iter();
        loops.flat_map(move |loops| loops.around(Span::new(pc, pc + 1))).map(|(_, &index)| (index, &self.all[index]))
    }

    /// Those that a function, or one nested in it, reads.
    pub fn read_by(&self, unit: &Unit, index: u32) -> impl Iterator<Item = &LoopVariable> {
        let captures = unit.function(index).captures.iter().filter(|capture| capture.usage.contains(Usage::READ));
        let family = self.has_globals.then(|| unit.family(index)).into_iter().flatten();
        let globals = (family.map(|index| unit.function(index)))
            .flat_map(|function| function.positions().filter_map(|pc| function.read_at(pc)))
            .filter(|variable| matches!(variable, Variable::Global(_)));
        let read = captures.map(|capture| Variable::Declared(capture.binding)).chain(globals);
        read.filter_map(|variable| self.by_variable.get(&variable)).flatten().map(|&index| &self.all[index])
    }
}

fn is_read_by(unit: &Unit, index: u32, variable: &Variable) -> bool {
    match variable {
        Variable::Declared(binding) => (unit.function(index).captures.iter())
            .any(|capture| capture.binding == *binding && capture.usage.contains(Usage::READ)),
        Variable::Global(_) => unit.first_read(index, variable).is_some(),
    }
}
