//! The function being written: its instructions, labels, constants and temporaries.

use rustc_hash::FxHashMap;
use swc_atoms::Atom;
use swc_common::Spanned;

use super::arguments::ArgumentsUse;
use super::control::{Cleanup, JumpTarget};
use super::variable::Implicit;
use super::{BindingId, Lowerer};
use crate::Span;
use crate::bytecode::{Const, Constant, ErrorKind, Function, Op, Site, SiteIndex, Slot, Target};
use crate::source::span_of;

#[derive(Default)]
pub(super) struct Frame {
    pub index: u32,
    /// The index in `Lowerer::frames` of the function that gives `this` its meaning here.
    pub this_depth: usize,
    /// Until it is finished, its jumps name labels and its variables are all treated as cells.
    pub function: Function,
    /// Instructions, found to be needed along the way, that run before all others.
    pub prologue: Vec<Op>,
    pub labels: Vec<LabelState>,
    /// The height of the operand stack. Only generators need it, so only they keep it.
    pub height: i32,
    /// Strings among the constants before this one are not used again.
    pub first_shared_constant: Const,
    pub free_temporaries: Vec<Slot>,
    pub capture_indices: FxHashMap<BindingId, u32>,
    pub implicit: [Option<BindingId>; Implicit::COUNT],
    pub arguments_use: ArgumentsUse,
    pub jump_targets: Vec<JumpTarget>,
    pub cleanups: Vec<Cleanup>,
    pub open_loops: Vec<u32>,
    /// Where a derived constructor checks its result.
    pub epilogue: Option<Label>,
    pub parameter_properties: Vec<BindingId>,
    /// Differs from the function's strictness in the heritage and keys of a class.
    pub strict: bool,
    pub on_error: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Label(u32);

#[derive(Default)]
pub(super) struct LabelState {
    pub position: u32,
    height: Option<i32>,
}

impl Lowerer {
    pub(super) fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("the top level is open")
    }

    /// Attributes what `lower` emits to `node`.
    pub(super) fn at<T>(&mut self, node: &impl Spanned, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.span, span_of(node));
        let result = lower(self);
        self.span = outer;
        result
    }

    pub(super) fn emit(&mut self, op: Op) {
        let span = self.span;
        let frame = self.frame();
        if frame.function.is_generator {
            frame.height += op.stack_effect().net();
        }
        frame.function.ops.push(op);
        frame.function.spans.push(span);
    }

    pub(super) fn emit_all<const N: usize>(&mut self, ops: [Op; N]) {
        ops.into_iter().for_each(|op| self.emit(op));
    }

    pub(super) fn emit_named(&mut self, op: fn(Const) -> Op, name: &Atom) {
        let constant = self.string(name);
        self.emit(op(constant));
    }

    pub(super) fn position(&mut self) -> u32 {
        self.frame().function.ops.len() as u32
    }

    pub(super) fn label(&mut self) -> Label {
        let labels = &mut self.frame().labels;
        labels.push(LabelState::default());
        Label(labels.len() as u32 - 1)
    }

    pub(super) fn label_here(&mut self) -> Label {
        let label = self.label();
        self.place(label);
        label
    }

    pub(super) fn place(&mut self, label: Label) {
        let frame = self.frame();
        let state = &mut frame.labels[label.0 as usize];
        state.position = frame.function.ops.len() as u32;
        frame.height = *state.height.get_or_insert(frame.height);
    }

    pub(super) fn jump(&mut self, op: fn(Target) -> Op, label: Label) {
        let op = op(label.0);
        let frame = self.frame();
        if frame.function.is_generator {
            frame.labels[label.0 as usize].height.get_or_insert(frame.height - op.stack_effect().pops as i32);
        }
        self.emit(op);
    }

    /// Jumps to a new label, which the caller places.
    pub(super) fn jump_ahead(&mut self, op: fn(Target) -> Op) -> Label {
        let label = self.label();
        self.jump(op, label);
        label
    }

    pub(super) fn constant(&mut self, constant: Constant) -> Const {
        let constants = &mut self.frame().function.constants;
        constants.push(constant);
        constants.len() as u32 - 1
    }

    pub(super) fn string(&mut self, text: &Atom) -> Const {
        let &mut Frame { index: function, first_shared_constant, .. } = self.frame();
        let key = (self.frames.len(), text.clone());
        match self.strings.get(&key) {
            Some(&(user, constant)) if user == function && constant >= first_shared_constant => constant,
            _ => {
                let constant = self.constant(Constant::String(text.clone()));
                self.strings.insert(key, (function, constant));
                constant
            }
        }
    }

    /// Returns the index of the next constant.
    pub(super) fn stop_sharing_constants(&mut self) -> Const {
        let frame = self.frame();
        frame.first_shared_constant = frame.function.constants.len() as u32;
        frame.first_shared_constant
    }

    pub(super) fn number(&mut self, value: f64) {
        let integer = value as i32;
        let op = if f64::from(integer).to_bits() == value.to_bits() {
            Op::Int(integer)
        } else {
            Op::Const(self.constant(Constant::Number(value)))
        };
        self.emit(op);
    }

    pub(super) fn throw_error(&mut self, kind: ErrorKind, message: &str) {
        let message = self.string(&message.into());
        self.emit(Op::ThrowError { kind, message });
    }

    pub(super) fn unsupported(&mut self, feature: &str) {
        self.emit_named(Op::Unsupported, &feature.into());
    }

    pub(super) fn temporary(&mut self) -> Slot {
        let frame = self.frame();
        frame.free_temporaries.pop().unwrap_or_else(|| {
            frame.function.slots.push(None);
            frame.function.slots.len() as u32 - 1
        })
    }

    /// Moves the top of the stack to a temporary.
    pub(super) fn stash(&mut self) -> Slot {
        let slot = self.temporary();
        self.emit(Op::SetLocal(slot));
        slot
    }

    pub(super) fn release(&mut self, temporary: Slot) {
        self.frame().free_temporaries.push(temporary);
    }

    /// A site for the current span.
    pub(super) fn site(&mut self, callee: Span) -> SiteIndex {
        let span = self.span;
        let &mut Frame { index: function, on_error, .. } = self.frame();
        self.unit.sites.push(Site { span, callee, function, prints: false, literal_arguments: false, on_error });
        self.unit.sites.len() as u32 - 1
    }

    /// A call that the language makes without the source spelling it.
    pub(super) fn implied_call(&mut self, argc: u16) {
        let site = self.site(self.span);
        self.emit(Op::Call { argc, site });
    }
}
