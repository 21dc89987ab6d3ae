//! Loops.

use swc_atoms::Atom;
use swc_ecma_ast::*;

use super::Lowerer;
use super::control::Destination;
use super::emit::Label;
use super::expression::Use;
use super::pattern::Binder;
use super::syntax::is_always_true;
use crate::bytecode::{BindingKind, Loop, Op, Slot};
use crate::source::span_of;

#[derive(Clone, Copy)]
struct OpenLoop {
    index: u32,
    top: Label,
    end: Label,
    on_break: Destination,
}

impl Lowerer {
    fn in_loop(&mut self, lower: impl FnOnce(&mut Self, OpenLoop)) {
        let index = self.frame().function.loops.len() as u32;
        self.emit(Op::LoopEnter(index));
        let (start, span) = (self.position(), self.span);
        let (top, end) = (self.label_here(), self.label());
        let on_break = self.destination(end);
        let frame = self.frame();
        frame.function.loops.push(Loop { span, ops: 0..0, test: start..start, exits_early: false, suspends: false });
        frame.open_loops.push(index);

        lower(self, OpenLoop { index, top, end, on_break });

        self.place(end);
        let ops = start..self.position();
        let frame = self.frame();
        frame.open_loops.pop();
        frame.function.loops[index as usize].ops = ops;
        if let Some(&outer) = frame.open_loops.last() {
            frame.function.loops[outer as usize].suspends |= frame.function.loops[index as usize].suspends;
        }
    }

    fn loop_test(&mut self, open: OpenLoop, test: impl FnOnce(&mut Self)) {
        let start = self.position();
        test(self);
        self.frame().function.loops[open.index as usize].test = start..self.position();
        self.emit(Op::LoopTurn(open.index));
    }

    fn loop_condition(&mut self, open: OpenLoop, condition: Option<&Expr>) {
        self.loop_test(open, |this| {
            if let Some(condition) = condition.filter(|condition| !is_always_true(condition)) {
                this.branch(condition, false, open.end);
            }
        });
    }

    pub(super) fn test_first_loop(
        &mut self,
        labels: Vec<Atom>,
        condition: Option<&Expr>,
        update: Option<&Expr>,
        body: &Stmt,
        per_turn: &[Slot],
    ) {
        let renew = |this: &mut Self| per_turn.iter().for_each(|&slot| this.emit(Op::RenewCell(slot)));
        renew(self);
        self.in_loop(|this, open| {
            this.loop_condition(open, condition);
            this.loop_body(labels, open.on_break, |this| this.statement(body));
            renew(this);
            update.into_iter().for_each(|update| this.discard(update));
            this.jump(Op::Jump, open.top);
        });
    }

    pub(super) fn do_while(&mut self, labels: Vec<Atom>, statement: &DoWhileStmt) {
        self.in_loop(|this, open| {
            this.loop_body(labels, open.on_break, |this| this.statement(&statement.body));
            this.loop_condition(open, Some(&statement.test));
            this.jump(Op::Jump, open.top);
        });
    }

    pub(super) fn for_loop(&mut self, labels: Vec<Atom>, statement: &ForStmt) {
        self.scoped(|this| {
            let mut per_turn = Vec::new();
            match &statement.init {
                Some(VarDeclOrExpr::VarDecl(variables)) => {
                    this.declare_variables(variables);
                    this.make_scope_cells();
                    this.variable_declaration(variables);
                    if variables.kind == VarDeclKind::Let {
                        per_turn.extend(this.scopes.own_variables().into_iter().map(|id| this.variable(id).slot));
                    }
                }
                Some(VarDeclOrExpr::Expr(init)) => this.discard(init),
                None => {}
            }
            let (condition, update) = (statement.test.as_deref(), statement.update.as_deref());
            this.test_first_loop(labels, condition, update, &statement.body, &per_turn);
        });
    }

    /// `for…in`, `for…of` or `for await`, by the instruction that opens the iterator.
    pub(super) fn for_each(&mut self, labels: Vec<Atom>, opener: Op, head: &ForHead, subject: &Expr, body: &Stmt) {
        self.scoped(|this| {
            match head {
                ForHead::VarDecl(variables) => {
                    this.declare_variables(variables);
                    if variables.decls.iter().any(|declarator| declarator.init.is_some()) {
                        this.variable_declaration(variables);
                    }
                }
                ForHead::UsingDecl(variables) => this.declare_all(&variables.decls, BindingKind::Const),
                ForHead::Pat(_) => {}
            }
            // The subject sees the loop's variables, in their dead zone.
            this.make_scope_cells();
            this.expression(subject, Use::Inspect);
            this.at(subject, |this| this.emit(opener));
            let record = this.stash();
            let is_async = opener == Op::GetAsyncIterator;

            this.in_loop(|this, open| {
                this.at(subject, |this| this.emit(Op::GetLocal(record)));
                if is_async {
                    this.emit(Op::Dup);
                }
                this.loop_test(open, |this| this.next_item(subject, is_async, open.end));
                let turn = |this: &mut Self| {
                    this.make_scope_cells();
                    this.bind_head(head);
                    this.loop_body(labels, open.on_break, |this| this.statement(body));
                };
                let repeat = |this: &mut Self| this.jump(Op::Jump, open.top);
                if opener == Op::GetKeyIterator {
                    turn(this);
                    repeat(this);
                } else {
                    this.closing_iterator(record, is_async, turn, repeat);
                }
            });
            // A spent iterator would keep apart states that are otherwise the same.
            this.emit_all([Op::Undefined, Op::SetLocal(record)]);
            this.release(record);
        });
    }

    fn next_item(&mut self, subject: &Expr, is_async: bool, done: Label) {
        self.at(subject, |this| {
            if is_async {
                this.emit(Op::IterNextAsync);
                this.await_value(span_of(subject));
            }
            this.jump(if is_async { Op::IterUnpack } else { Op::IterStep }, done);
        });
    }

    fn bind_head(&mut self, head: &ForHead) {
        let declarators = match head {
            ForHead::Pat(pattern) => return self.bind_value(pattern, Binder::Assignment),
            ForHead::VarDecl(variables) => &variables.decls,
            ForHead::UsingDecl(variables) => {
                self.unsupported("using");
                &variables.decls
            }
        };
        match declarators.first() {
            Some(declarator) => self.bind_value(&declarator.name, Binder::Declaration),
            None => self.emit(Op::Pop),
        }
    }
}
