//! Reading and writing variables, across closures where needed.

use swc_atoms::{Atom, atom};
use swc_ecma_ast::Ident;

use super::scope::{Meaning, Role};
use super::{BindingId, Lowerer};
use crate::bytecode::{BindingKind, Capture, CaptureSource, ErrorKind, FunctionKind, GlobalUse, Mention, Op, Usage};
use crate::host::globals;
use crate::source::Goal;

/// What an arrow takes from the nearest other function around it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Implicit {
    This,
    NewTarget,
    Callee,
    HomeObject,
    Arguments,
    SuperCalled,
}

impl Implicit {
    pub(super) const COUNT: usize = Self::SuperCalled as usize + 1;

    /// Its name, and the instruction that reads it from the frame.
    fn describe(self) -> (Atom, Option<Op>) {
        match self {
            Self::This => (atom!("this"), Some(Op::This)),
            Self::NewTarget => (atom!("new.target"), Some(Op::NewTarget)),
            Self::Callee => (atom!("constructor"), Some(Op::Callee)),
            Self::HomeObject => (atom!("super"), Some(Op::HomeObject)),
            Self::Arguments => (atom!("arguments"), None),
            Self::SuperCalled => (atom!("super()"), None),
        }
    }
}

impl Lowerer {
    pub(super) fn this_depth(&self) -> usize {
        self.frames.last().map_or(0, |frame| frame.this_depth)
    }

    pub(super) fn implicit_variable(&mut self, which: Implicit) -> BindingId {
        let depth = self.this_depth();
        if let Some(id) = self.frames[depth].implicit[which as usize] {
            return id;
        }
        let (name, source) = which.describe();
        let id = self.new_binding(depth, &name, self.frames[depth].function.span, BindingKind::Hidden);
        let variable = self.variable(id);
        variable.is_cell = true;
        let slot = variable.slot;
        let frame = &mut self.frames[depth];
        frame.implicit[which as usize] = Some(id);
        if which == Implicit::Arguments {
            frame.function.arguments_slot = Some(slot);
        }
        frame.prologue.extend(source.into_iter().flat_map(|source| [source, Op::SetLocal(slot)]));
        frame.prologue.push(Op::MakeCell(slot));
        id
    }

    pub(super) fn load_implicit(&mut self, which: Implicit, usage: Usage) {
        let depth = self.this_depth();
        let kind = self.frames[depth].function.kind;
        let is_this = which == Implicit::This;
        match which.describe().1 {
            _ if is_this && kind == FunctionKind::TopLevel && self.goal == Goal::Module => self.emit(Op::Undefined),
            Some(op) if depth == self.frames.len() - 1 && !(is_this && kind == FunctionKind::DerivedConstructor) => {
                self.emit(op);
            }
            _ => {
                let id = self.implicit_variable(which);
                self.load(id, usage);
            }
        }
    }

    pub(super) fn resolve(&mut self, name: &Atom) -> Option<Meaning> {
        if self.is_arguments_object(name) {
            return Some(Meaning::Variable(self.implicit_variable(Implicit::Arguments)));
        }
        self.scopes.meaning(name)
    }

    pub(super) fn note_usage(&mut self, id: BindingId, usage: Usage) {
        let is_inner = self.variable(id).depth < self.frames.len() - 1;
        let binding = self.binding(id);
        binding.usage |= usage;
        if is_inner {
            binding.inner_usage |= usage;
        }
        if self.variable(id).role == Role::Wrapper {
            let name = self.binding(id).name.clone();
            self.note_global(&name, usage);
        }
    }

    fn note_global(&mut self, name: &Atom, usage: Usage) {
        let inner_usage = if self.frames.len() > 1 { usage } else { Usage::empty() };
        self.mention(Mention::Global(GlobalUse { name: name.clone(), usage, inner_usage }));
    }

    /// Where the function at `depth` finds a variable, threading it through the closures between.
    fn locate(&mut self, id: BindingId, depth: usize) -> CaptureSource {
        let variable = self.variable(id);
        if variable.depth == depth {
            return CaptureSource::Slot(variable.slot);
        }
        variable.is_cell = true;
        if let Some(&index) = self.frames[depth].capture_indices.get(&id) {
            return CaptureSource::Capture(index);
        }
        let from = if self.afford(1) { self.locate(id, depth - 1) } else { CaptureSource::Slot(0) };
        let frame = &mut self.frames[depth];
        let index = frame.function.captures.len() as u32;
        frame.function.captures.push(Capture { from, binding: id, usage: Usage::empty() });
        frame.capture_indices.insert(id, index);
        CaptureSource::Capture(index)
    }

    fn access(&mut self, id: BindingId, usage: Usage, own: fn(u32) -> Op, captured: fn(u32) -> Op) {
        self.note_usage(id, usage);
        match self.locate(id, self.frames.len() - 1) {
            CaptureSource::Slot(slot) => self.emit(own(slot)),
            CaptureSource::Capture(index) => {
                self.frame().function.captures[index as usize].usage |= usage;
                self.emit(captured(index));
            }
        }
    }

    pub(super) fn load_unchecked(&mut self, id: BindingId, usage: Usage) {
        self.access(id, usage, Op::GetCell, Op::GetCapture);
    }

    pub(super) fn load(&mut self, id: BindingId, usage: Usage) {
        self.load_unchecked(id, usage);
        let variable = self.variable(id);
        if variable.in_dead_zone {
            variable.is_checked = true;
            let name = self.binding(id).name.clone();
            self.emit_named(Op::CheckInitialized, &name);
        }
    }

    /// `value →`, whatever the variable's kind and state.
    pub(super) fn store(&mut self, id: BindingId, usage: Usage) {
        let is_global = self.goal == Goal::Classic && self.variable(id).depth == 0;
        let binding = self.binding(id);
        if is_global && binding.kind == BindingKind::Var {
            if globals::is_read_only(&binding.name) {
                return self.emit(Op::Pop);
            } else if globals::holds_text(&binding.name) {
                self.emit(Op::ToString);
            }
        }
        self.access(id, usage, Op::SetCell, Op::SetCapture);
    }

    /// `value →`, by a declaration.
    pub(super) fn initialize(&mut self, id: BindingId) {
        let in_loop = !self.frame().open_loops.is_empty();
        let variable = self.variable(id);
        let repeats = variable.has_value || (in_loop && !variable.starts_as_hole);
        variable.has_value = true;
        variable.in_dead_zone &= variable.may_be_skipped;
        self.store(id, if repeats { Usage::ASSIGNED } else { Usage::empty() });
    }

    /// `value →`, by a declaration of this name.
    pub(super) fn initialize_name(&mut self, name: &Ident) {
        match self.scopes.variable(&name.sym).filter(|_| !self.is_arguments_object(&name.sym)) {
            Some(id) => self.initialize(id),
            None => self.assign_name(&name.sym),
        }
    }

    pub(super) fn load_name(&mut self, name: &Atom, usage: Usage) {
        if self.is_arguments_object(name) {
            self.note_arguments_elements();
        }
        self.load_opaque_name(name, usage);
    }

    /// As `load_name`, where no element of the value will be read.
    pub(super) fn load_opaque_name(&mut self, name: &Atom, usage: Usage) {
        match self.resolve(name) {
            Some(Meaning::Variable(id)) => self.load(id, usage),
            Some(Meaning::Import { module, name }) => {
                self.load(module, usage);
                let name = self.scopes.imported_names[name].clone();
                self.emit_named(Op::GetImport, &name);
            }
            Some(Meaning::Member { holder }) => {
                self.load(holder, usage);
                self.emit_named(Op::GetProp, name);
            }
            None => self.load_free_name(name, usage, Op::GetGlobal),
        }
    }

    /// The operand of `typeof`, which says nothing about the host that a file expects.
    pub(super) fn probe_name(&mut self, name: &Atom) {
        match self.resolve(name) {
            None => self.load_free_name(name, Usage::empty(), Op::ProbeGlobal),
            Some(Meaning::Variable(id)) if self.variable(id).role == Role::Wrapper => self.load(id, Usage::empty()),
            Some(_) => self.load_opaque_name(name, Usage::READ),
        }
    }

    fn load_free_name(&mut self, name: &Atom, usage: Usage, op: fn(u32) -> Op) {
        match name.as_str() {
            "undefined" => self.emit(Op::Undefined),
            "NaN" => self.number(f64::NAN),
            "Infinity" => self.number(f64::INFINITY),
            _ if self.goal == Goal::BuiltIn && name.starts_with('$') => self.emit_named(Op::Intrinsic, name),
            _ => {
                self.note_global(name, usage);
                self.emit_named(op, name);
            }
        }
    }

    /// `value →`
    pub(super) fn assign_name(&mut self, name: &Atom) {
        match self.resolve(name) {
            Some(Meaning::Variable(id)) => self.assign_variable(id),
            Some(Meaning::Import { .. }) => self.refuse_assignment(),
            Some(Meaning::Member { holder }) => {
                self.load(holder, Usage::READ | Usage::TOUCHED);
                self.emit(Op::Swap);
                self.emit_named(Op::SetProp, name);
                self.emit(Op::Pop);
            }
            None => {
                self.note_global(name, Usage::ASSIGNED);
                self.emit_named(Op::SetGlobal, name);
            }
        }
    }

    fn assign_variable(&mut self, id: BindingId) {
        if self.variable(id).in_dead_zone {
            self.load(id, Usage::empty());
            self.emit(Op::Pop);
        }
        if self.variable(id).role == Role::Callee {
            if self.frame().strict { self.refuse_assignment() } else { self.emit(Op::Pop) }
        } else if self.binding(id).kind == BindingKind::Const {
            self.refuse_assignment();
        } else {
            self.store(id, Usage::ASSIGNED);
        }
    }

    fn refuse_assignment(&mut self) {
        self.emit(Op::Pop);
        self.throw_error(ErrorKind::Type, "Assignment to constant variable.");
    }
}
