//! Which declaration a name means.

use rustc_hash::FxHashMap;
use swc_atoms::Atom;
use swc_ecma_ast::Ident;

use super::console::ConsoleAlias;
use super::{BindingId, Lowerer};
use crate::Span;
use crate::bytecode::{Binding, BindingKind, Op, Slot, Usage};
use crate::source::span_of;

/// What lowering knows of a binding beyond what it publishes.
#[derive(Default)]
pub(super) struct Variable {
    pub slot: Slot,
    /// The index of its function in `Lowerer::frames`.
    pub depth: usize,
    pub is_cell: bool,
    /// It is made afresh whenever its scope is entered.
    pub starts_as_hole: bool,
    /// Code lowered from now on, and closures that it makes, may run before the declaration.
    pub in_dead_zone: bool,
    /// A `switch` can jump past its declaration, so the dead zone never ends.
    pub may_be_skipped: bool,
    /// Some instruction tests it for a hole.
    pub is_checked: bool,
    /// A declaration has given it a value.
    pub has_value: bool,
    pub role: Role,
    pub console_alias: Option<ConsoleAlias>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Role {
    #[default]
    Ordinary,
    /// A parameter of CommonJS's wrapper function.
    Wrapper,
    /// A function expression's own name.
    Callee,
}

#[derive(Clone, Copy)]
pub(super) enum Meaning {
    Variable(BindingId),
    /// An export of the module in a hidden variable; `name` indexes `Scopes::imported_names`.
    Import {
        module: BindingId,
        name: usize,
    },
    /// The property of this name on an enum or a namespace.
    Member {
        holder: BindingId,
    },
}

struct Declared {
    name: Atom,
    meaning: Meaning,
    shadows: Option<usize>,
}

/// All open scopes as one stack of declarations, so that a look-up costs the same at any depth.
#[derive(Default)]
pub(super) struct Scopes {
    declared: Vec<Declared>,
    innermost: FxHashMap<Atom, usize>,
    /// Where the current scope starts in `declared`.
    start: usize,
    pub imported_names: Vec<Atom>,
}

impl Scopes {
    pub(super) fn add(&mut self, name: &Atom, meaning: Meaning) {
        let shadows = self.innermost.insert(name.clone(), self.declared.len());
        self.declared.push(Declared { name: name.clone(), meaning, shadows });
    }

    pub(super) fn meaning(&self, name: &Atom) -> Option<Meaning> {
        self.innermost.get(name).map(|&index| self.declared[index].meaning)
    }

    pub(super) fn variable(&self, name: &Atom) -> Option<BindingId> {
        self.meaning(name)?.variable()
    }

    /// What the current scope itself declares under this name.
    pub(super) fn own(&self, name: &Atom) -> Option<Meaning> {
        self.innermost.get(name).filter(|&&index| index >= self.start).map(|&index| self.declared[index].meaning)
    }

    pub(super) fn own_variable(&self, name: &Atom) -> Option<BindingId> {
        self.own(name)?.variable()
    }

    /// Every variable of this name, innermost first.
    pub(super) fn variables_named(&self, name: &Atom) -> impl Iterator<Item = BindingId> {
        std::iter::successors(self.innermost.get(name).copied(), |&index| self.declared[index].shadows)
            .filter_map(|index| self.declared[index].meaning.variable())
    }

    pub(super) fn own_variables(&self) -> Vec<BindingId> {
        self.declared[self.start..].iter().filter_map(|declared| declared.meaning.variable()).collect()
    }

    fn close(&mut self, outer_start: usize) {
        for Declared { name, shadows, .. } in self.declared.drain(self.start..).rev() {
            match shadows {
                Some(index) => self.innermost.insert(name, index),
                None => self.innermost.remove(&name),
            };
        }
        self.start = outer_start;
    }
}

impl Meaning {
    fn variable(self) -> Option<BindingId> {
        match self {
            Self::Variable(id) => Some(id),
            _ => None,
        }
    }
}

impl Lowerer {
    pub(super) fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer_start = std::mem::replace(&mut self.scopes.start, self.scopes.declared.len());
        let result = lower(self);
        self.scopes.close(outer_start);
        result
    }

    pub(super) fn variable(&mut self, id: BindingId) -> &mut Variable {
        &mut self.variables[id as usize]
    }

    pub(super) fn binding(&mut self, id: BindingId) -> &mut Binding {
        &mut self.unit.bindings[id as usize]
    }

    /// Adds a slot to the function at `depth`, without putting its name in scope.
    pub(super) fn new_binding(&mut self, depth: usize, name: &Atom, span: Span, kind: BindingKind) -> BindingId {
        let slots = &mut self.frames[depth].function.slots;
        slots.push(None);
        let slot = slots.len() as u32 - 1;
        self.bind_slot(depth, slot, name, span, kind)
    }

    fn bind_slot(&mut self, depth: usize, slot: Slot, name: &Atom, span: Span, kind: BindingKind) -> BindingId {
        let id = self.variables.len() as u32;
        let frame = &mut self.frames[depth];
        frame.function.slots[slot as usize] = Some(id);
        self.variables.push(Variable { slot, depth, ..Variable::default() });
        let (usage, inner_usage) = (Usage::empty(), Usage::empty());
        self.unit.bindings.push(Binding { name: name.clone(), span, kind, function: frame.index, usage, inner_usage });
        id
    }

    /// Declares a variable that starts as `undefined`.
    pub(super) fn declare(&mut self, name: &Atom, span: Span, kind: BindingKind) -> BindingId {
        let id = self.new_binding(self.frames.len() - 1, name, span, kind);
        self.scopes.add(name, Meaning::Variable(id));
        id
    }

    /// Names a slot that the caller fills.
    pub(super) fn declare_argument(&mut self, name: &Atom, span: Span, slot: Slot) -> BindingId {
        let id = self.bind_slot(self.frames.len() - 1, slot, name, span, BindingKind::Parameter);
        self.variable(id).has_value = true;
        self.scopes.add(name, Meaning::Variable(id));
        id
    }

    /// Declares a variable with a dead zone.
    pub(super) fn declare_lexical(&mut self, name: &Ident, kind: BindingKind) -> BindingId {
        let clashes = match self.scopes.own(&name.sym) {
            Some(Meaning::Variable(id)) if self.variables[id as usize].role == Role::Wrapper => {
                self.unit.redeclares_wrapper = true;
                false
            }
            Some(Meaning::Variable(_)) => true,
            // TypeScript merges imports with values.
            Some(_) => !self.is_typescript,
            None => false,
        };
        if clashes {
            self.reject_redeclaration(name);
        }
        let id = self.declare(&name.sym, span_of(name), kind);
        let variable = self.variable(id);
        (variable.starts_as_hole, variable.in_dead_zone) = (true, true);
        id
    }

    /// Whether it is a `let`, a `const`, a class or a function in a block.
    pub(super) fn is_lexical(&mut self, id: BindingId) -> bool {
        self.variable(id).starts_as_hole && self.binding(id).kind != BindingKind::Parameter
    }

    pub(super) fn reject_redeclaration(&mut self, name: &Ident) {
        self.reject_redeclaration_at(&name.sym, span_of(name));
    }

    pub(super) fn reject_redeclaration_at(&mut self, name: &Atom, span: Span) {
        self.reject(format!("Identifier '{name}' has already been declared"), span);
    }

    /// Makes a nameless variable here, for a value that closures will need.
    pub(super) fn hidden_variable(&mut self, description: &Atom) -> BindingId {
        let id = self.new_binding(self.frames.len() - 1, description, self.span, BindingKind::Hidden);
        self.variable(id).starts_as_hole = true;
        self.make_cell(id);
        id
    }

    /// Marks where a variable comes into being. What that takes is decided when its function is finished.
    pub(super) fn make_cell(&mut self, id: BindingId) {
        let slot = self.variable(id).slot;
        self.emit(Op::MakeCell(slot));
    }

    pub(super) fn make_scope_cells(&mut self) {
        for index in self.scopes.start..self.scopes.declared.len() {
            if let Meaning::Variable(id) = self.scopes.declared[index].meaning {
                self.make_cell(id);
            }
        }
    }
}
