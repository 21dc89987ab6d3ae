//! Leaving statements early: `break`, `continue`, `return`, and the clean-up that they and errors pass through.

use std::ops::Range;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use swc_atoms::Atom;
use swc_ecma_ast::{BlockStmt, CatchClause, Ident, TryStmt};

use super::Lowerer;
use super::emit::Label;
use super::pattern::Binder;
use super::syntax::{bound_names, declarations, declared_names, is_var};
use crate::bytecode::{BinaryOp, BindingKind, Handler, HandlerKind, Mention, Op, Slot};
use crate::source::span_of;

/// A statement that `break` or `continue` can name.
pub(super) struct JumpTarget {
    labels: Vec<Atom>,
    /// False for a labelled statement that is not a loop.
    takes_unlabelled: bool,
    on_break: Destination,
    on_continue: Option<Destination>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Destination {
    label: Label,
    /// How many clean-ups and loops are open there.
    cleanups: usize,
    loops: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Exit {
    Jump(Destination),
    /// The value is alone on the stack.
    Return,
}

/// The ways out of a region that must first run a `finally` or close an iterator. Each goes through code of its own
/// after the region, where the region's handlers no longer apply.
pub(super) type Cleanup = IndexMap<Exit, Label, FxBuildHasher>;

/// The completion that a `finally` holds up. Exits are numbered after these.
const NORMAL: i32 = 0;
const THROWN: i32 = 1;

impl Lowerer {
    pub(super) fn destination(&mut self, label: Label) -> Destination {
        let frame = self.frame();
        Destination { label, cleanups: frame.cleanups.len(), loops: frame.open_loops.len() }
    }

    pub(super) fn loop_body(&mut self, labels: Vec<Atom>, on_break: Destination, lower: impl FnOnce(&mut Self)) {
        let next_turn = self.label();
        let on_continue = Some(self.destination(next_turn));
        self.with_target(JumpTarget { labels, takes_unlabelled: true, on_break, on_continue }, lower);
        self.place(next_turn);
    }

    /// A labelled statement or, without labels, a `switch`.
    pub(super) fn breakable(&mut self, labels: Vec<Atom>, lower: impl FnOnce(&mut Self)) {
        let end = self.label();
        let on_break = self.destination(end);
        self.with_target(
            JumpTarget { takes_unlabelled: labels.is_empty(), labels, on_break, on_continue: None },
            lower,
        );
        self.place(end);
    }

    fn with_target(&mut self, target: JumpTarget, lower: impl FnOnce(&mut Self)) {
        self.frame().jump_targets.push(target);
        lower(self);
        self.frame().jump_targets.pop();
    }

    pub(super) fn break_or_continue(&mut self, label: Option<&Ident>, is_break: bool) {
        let targets = self.frame().jump_targets.iter().rev();
        let destination = targets
            .filter(|target| label.map_or(target.takes_unlabelled, |label| target.labels.contains(&label.sym)))
            .find_map(|target| if is_break { Some(target.on_break) } else { target.on_continue });
        match destination {
            Some(destination) => {
                self.leave_loops(destination.loops);
                self.exit(Exit::Jump(destination));
            }
            None => {
                let keyword = if is_break { "break" } else { "continue" };
                self.reject(format!("Illegal {keyword} statement"), self.span);
            }
        }
    }

    /// Notes a way out of all but the outermost `kept` open loops.
    pub(super) fn leave_loops(&mut self, kept: usize) {
        let left = self.frame().open_loops.len() - kept;
        if !self.afford(left) {
            return;
        }
        let frame = self.frame();
        for &index in &frame.open_loops[kept..] {
            frame.function.loops[index as usize].exits_early = true;
        }
    }

    pub(super) fn exit(&mut self, exit: Exit) {
        let kept = if let Exit::Jump(destination) = exit { destination.cleanups } else { 0 };
        let label = if self.frame().cleanups.len() > kept && self.afford(1) {
            let fresh = self.label();
            self.frame().cleanups.last_mut().map(|cleanup| *cleanup.entry(exit).or_insert(fresh))
        } else if let Exit::Jump(destination) = exit {
            Some(destination.label)
        } else {
            self.frame().epilogue
        };
        match label {
            Some(label) => self.jump(Op::Jump, label),
            None => self.emit(Op::Return),
        }
    }

    /// Lowers a region that needs cleaning up, and returns its ways out.
    fn guarded(&mut self, lower: impl FnOnce(&mut Self)) -> (Range<u32>, Cleanup) {
        let start = self.position();
        self.frame().cleanups.push(Cleanup::default());
        lower(self);
        (start..self.position(), self.frame().cleanups.pop().unwrap_or_default())
    }

    /// Starts the code that receives what `covers` throws.
    pub(super) fn start_handler(&mut self, covers: Range<u32>, kind: HandlerKind) {
        let (target, span) = (self.position(), self.span);
        let frame = self.frame();
        frame.function.handlers.push(Handler { covers, target, kind, span });
        frame.height = 1;
    }

    /// Closes the iterator whenever `region` is left abruptly. `finish` follows the region and must end in a jump.
    pub(super) fn closing_iterator(
        &mut self,
        record: Slot,
        is_async: bool,
        region: impl FnOnce(&mut Self),
        finish: impl FnOnce(&mut Self),
    ) {
        let (covers, exits) = self.guarded(region);
        finish(self);
        self.start_handler(covers, HandlerKind::Cleanup);
        if is_async {
            let error = self.stash();
            let start = self.position();
            self.close_async_iterator(record, false);
            let covers = start..self.position();
            let rethrow = self.jump_ahead(Op::Jump);
            self.start_handler(covers, HandlerKind::Cleanup);
            self.emit(Op::Pop);
            self.place(rethrow);
            self.emit(Op::GetLocal(error));
            self.release(error);
        } else {
            self.emit_all([Op::GetLocal(record), Op::IterClose { quiet: true }]);
        }
        self.emit(Op::Rethrow);
        for (exit, label) in exits {
            self.place(label);
            self.close_iterator(record, is_async);
            self.exit(exit);
        }
    }

    pub(super) fn close_iterator(&mut self, record: Slot, is_async: bool) {
        if is_async {
            self.close_async_iterator(record, true);
        } else {
            self.emit_all([Op::GetLocal(record), Op::IterClose { quiet: false }]);
        }
    }

    fn close_async_iterator(&mut self, record: Slot, checks_result: bool) {
        self.emit(Op::GetLocal(record));
        let closed = self.jump_ahead(Op::IterReturnAsync);
        self.await_value(self.span);
        if checks_result {
            self.emit(Op::RequireObject);
        }
        self.emit(Op::Pop);
        self.place(closed);
    }

    pub(super) fn try_statement(&mut self, statement: &TryStmt) {
        self.mention(Mention::ErrorHandling);
        let attempt = |this: &mut Self| match &statement.handler {
            Some(clause) => this.try_catch(&statement.block, clause),
            None => this.block(&statement.block.stmts),
        };
        match &statement.finalizer {
            Some(finalizer) => self.try_finally(&statement.block, attempt, finalizer),
            None => attempt(self),
        }
    }

    fn try_catch(&mut self, block: &BlockStmt, clause: &CatchClause) {
        let start = self.position();
        self.block(&block.stmts);
        let covers = start..self.position();
        let end = self.jump_ahead(Op::Jump);
        self.at(block, |this| this.start_handler(covers, HandlerKind::Catch));
        let on_error = std::mem::replace(&mut self.frame().on_error, true);
        self.scoped(|this| {
            match &clause.param {
                Some(pattern) => this.at(pattern, |this| {
                    bound_names(pattern, &mut |name| _ = this.declare_lexical(name, BindingKind::Parameter));
                    this.make_scope_cells();
                    this.bind_value(pattern, Binder::Declaration);
                }),
                None => this.emit(Op::Pop),
            }
            for declaration in declarations(&clause.body.stmts).filter(|declaration| !is_var(declaration)) {
                declared_names(declaration, &mut |name| {
                    if this.scopes.own(&name.sym).is_some() {
                        this.reject_redeclaration(name);
                    }
                });
            }
            this.block(&clause.body.stmts);
        });
        self.frame().on_error = on_error;
        self.place(end);
    }

    fn try_finally(&mut self, block: &BlockStmt, attempt: impl FnOnce(&mut Self), finalizer: &BlockStmt) {
        let (completion, value) = (self.temporary(), self.temporary());
        let (covers, exits) = self.guarded(attempt);
        let outer_span = std::mem::replace(&mut self.span, span_of(finalizer));

        let run = self.label();
        let complete = |this: &mut Self, code: i32| {
            this.emit_all([Op::Int(code), Op::SetLocal(completion)]);
            this.jump(Op::Jump, run);
        };
        complete(self, NORMAL);
        for (code, (&exit, &label)) in (THROWN + 1..).zip(&exits) {
            self.place(label);
            if exit == Exit::Return {
                self.emit(Op::SetLocal(value));
            }
            complete(self, code);
        }
        self.at(block, |this| this.start_handler(covers, HandlerKind::Finally));
        self.emit(Op::SetLocal(value));
        complete(self, THROWN);

        self.place(run);
        self.block(&finalizer.stmts);
        self.emit(Op::GetLocal(completion));
        let end = self.jump_ahead(Op::JumpIfFalse);
        for (code, exit) in (THROWN + 1..).zip(exits.into_keys()) {
            self.emit_all([Op::GetLocal(completion), Op::Int(code), Op::Binary(BinaryOp::StrictEq)]);
            let other = self.jump_ahead(Op::JumpIfFalse);
            if exit == Exit::Return {
                self.emit(Op::GetLocal(value));
            }
            self.exit(exit);
            self.place(other);
        }
        self.emit_all([Op::GetLocal(value), Op::Rethrow]);
        self.place(end);

        self.span = outer_span;
        self.release(completion);
        self.release(value);
    }
}
