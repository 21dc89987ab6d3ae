//! From a syntax tree to bytecode, in one pass that also resolves every name.

mod arguments;
mod assign;
mod call;
mod class;
mod console;
mod control;
mod decorator;
mod emit;
mod expression;
mod finish;
mod function;
mod generator;
mod hoist;
mod jsx;
mod literal;
mod loops;
mod module;
mod pattern;
mod scope;
mod statement;
pub(crate) mod syntax;
#[cfg(test)]
mod tests;
mod typescript;
mod variable;
#[cfg(test)]
mod verify;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use swc_atoms::Atom;

use self::emit::Frame;
use self::scope::{Scopes, Variable};
use crate::bytecode::{Const, Function, Mention, Op, SiteIndex, Unit};
use crate::source::{Dialect, Goal, Parsed};
use crate::{Error, Span};

/// An index into [`Unit::bindings`].
type BindingId = u32;

pub fn lower(parsed: &Parsed, goal: Goal) -> Unit {
    lower_metered(parsed, goal).0
}

/// Also returns how much of [`Script::most_expansion`](crate::source::Script::most_expansion) it took.
pub(crate) fn lower_metered(parsed: &Parsed, goal: Goal) -> (Unit, usize) {
    let mut lowerer = Lowerer {
        goal,
        is_typescript: parsed.script.dialect != Dialect::Js,
        has_margin: parsed.script.has_margin,
        unit: Unit::default(),
        span: parsed.script.span,
        frames: Vec::new(),
        scopes: Scopes::default(),
        variables: Vec::new(),
        strings: FxHashMap::default(),
        hoisted_block_functions: FxHashSet::default(),
        namespace_members: FxHashMap::default(),
        aliased_prints: Vec::new(),
        class_names: Vec::new(),
        expansion: 0,
        most_expansion: parsed.script.most_expansion(),
    };
    lowerer.top_level(&parsed.items);
    let expansion = lowerer.expansion;
    (lowerer.into_unit(), expansion)
}

struct Lowerer {
    goal: Goal,
    is_typescript: bool,
    has_margin: bool,
    unit: Unit,
    /// The source of the instructions being emitted.
    span: Span,
    /// The functions being lowered, outermost first.
    frames: Vec<Frame>,
    scopes: Scopes,
    /// Parallel to `unit.bindings`.
    variables: Vec<Variable>,
    /// The function that last used each string at each depth, and its constant there.
    strings: FxHashMap<(usize, Atom), (u32, Const)>,
    /// Where the names start of the functions in blocks that sloppy code also sees as a `var`.
    hoisted_block_functions: FxHashSet<u32>,
    /// What the earlier declarations of each enum or namespace export, and the variables that hold them.
    namespace_members: FxHashMap<BindingId, IndexMap<Atom, Option<BindingId>, FxBuildHasher>>,
    /// Sites that print only if this variable is never assigned.
    aliased_prints: Vec<(SiteIndex, BindingId)>,
    /// The two variables of a class declaration: the one outside it and the one inside.
    class_names: Vec<(BindingId, BindingId)>,
    expansion: usize,
    most_expansion: usize,
}

impl Lowerer {
    /// Notes an early error that the parser leaves to scope analysis.
    fn reject(&mut self, message: String, span: Span) {
        self.unit.early_error.get_or_insert(Error::Syntax { message, span });
    }

    fn mention(&mut self, mention: Mention) {
        self.unit.seams.mentions.push(mention);
    }

    /// Charges for work that nesting multiplies. Once this fails the unit is refused, so the work can be left undone.
    fn afford(&mut self, cost: usize) -> bool {
        self.expansion += cost;
        if self.expansion > self.most_expansion {
            self.unit.early_error.get_or_insert(Error::TooComplex { span: self.span });
        }
        self.expansion <= self.most_expansion
    }

    fn into_unit(mut self) -> Unit {
        self.drop_reassigned_aliases();
        self.share_class_usage();
        let mut unit = self.unit;
        unit.summarize_mentions();
        sort_functions(&mut unit);
        unit
    }
}

/// Hoisting and evaluation order lower functions out of their order in the source.
fn sort_functions(unit: &mut Unit) {
    if unit.functions.is_sorted_by_key(|function| function.span.start) {
        return;
    }
    let mut order: Vec<usize> = (0..unit.functions.len()).collect();
    order.sort_by_key(|&old| unit.functions[old].span.start);
    let mut renumbered = vec![0; order.len()];
    for (new, &old) in order.iter().enumerate() {
        renumbered[old] = new as u32;
    }
    let renumber = |index: &mut u32| *index = renumbered[*index as usize];

    let sorted: Vec<Function> = order.iter().map(|&old| std::mem::take(&mut unit.functions[old])).collect();
    unit.functions = sorted;
    for function in &mut unit.functions {
        function.parent.iter_mut().for_each(renumber);
        for op in &mut function.ops {
            if let Op::Closure(index) = op {
                renumber(index);
            }
        }
    }
    unit.bindings.iter_mut().for_each(|binding| renumber(&mut binding.function));
    unit.sites.iter_mut().for_each(|site| renumber(&mut site.function));
}
