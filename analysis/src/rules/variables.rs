//! The variables of a script: where each is declared and used, and whether other code can see it.

use rustc_hash::{FxHashMap, FxHashSet};
use swc_atoms::Atom;

use crate::Span;
use crate::bytecode::{BindingKind, Op, Unit, Variable};
use crate::span_index::SpanIndex;

pub(super) struct Variables {
    /// Each list is in source order.
    uses: FxHashMap<Variable, Vec<Use>>,
    /// Bindings, at their names.
    declarations: SpanIndex<u32>,
    /// The `var`s, by function and name.
    vars: FxHashMap<(u32, Atom), u32>,
    exported: FxHashSet<u32>,
    /// The free names of the page's other scripts.
    free_elsewhere: FxHashSet<Atom>,
}

pub(super) struct Use {
    pub span: Span,
    pub function: u32,
    pub writes: bool,
}

impl Variables {
    pub fn new(unit: &Unit, neighbours: &[&Unit]) -> Self {
        let mut uses: FxHashMap<Variable, Vec<Use>> = FxHashMap::default();
        for (index, function) in (0..).zip(&unit.functions) {
            for pc in function.positions() {
                let (read, written) = (function.read_at(pc), function.written_at(pc));
                let each = Use { span: function.span_at(pc), function: index, writes: written.is_some() };
                if let Some(variable) = read.or(written) {
                    uses.entry(variable).or_default().push(each);
                }
            }
        }
        uses.values_mut().for_each(|uses| uses.sort_by_key(|each| each.span));
        let top_level = unit.function(0);
        let exported = top_level.ops.iter().filter_map(|op| match *op {
            Op::Export { slot, .. } => top_level.slots[usize::from(slot)],
            _ => None,
        });
        let bindings = || unit.bindings.iter().zip(0..);
        let vars = bindings().filter(|(binding, _)| binding.kind == BindingKind::Var);
        Self {
            uses,
            declarations: bindings().map(|(binding, index)| (binding.span, index)).collect(),
            vars: vars.map(|(binding, index)| ((binding.function, binding.name.clone()), index)).collect(),
            exported: exported.collect(),
            free_elsewhere: neighbours.iter().flat_map(|unit| &unit.globals).map(|used| used.name.clone()).collect(),
        }
    }

    pub fn uses(&self, variable: &Variable) -> &[Use] {
        self.uses.get(variable).map_or(&[], Vec::as_slice)
    }

    /// Those that start within a span.
    pub fn uses_from(&self, variable: &Variable, span: Span) -> &[Use] {
        let uses = self.uses(variable);
        let before = |offset: u32| uses.partition_point(|each| each.span.start < offset);
        &uses[before(span.start)..before(span.end.max(span.start))]
    }

    pub fn declared_within(&self, span: Span) -> impl Iterator<Item = Variable> {
        self.declarations.within(span).map(|(_, &binding)| Variable::Declared(binding))
    }

    pub fn var(&self, function: u32, name: &Atom) -> Option<Variable> {
        self.vars.get(&(function, name.clone())).copied().map(Variable::Declared)
    }

    /// Whether an importer, or another script of the page, can see the variable.
    pub fn is_shared(&self, unit: &Unit, variable: &Variable) -> bool {
        matches!(variable, Variable::Declared(binding) if self.exported.contains(binding))
            || self.free_elsewhere.contains(unit.name_of(variable))
    }
}
