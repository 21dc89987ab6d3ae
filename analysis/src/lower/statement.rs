//! Statements, other than loops and `try`.

use swc_atoms::Atom;
use swc_ecma_ast::*;

use super::Lowerer;
use super::control::Exit;
use super::expression::Use;
use super::pattern::Binder;
use super::syntax::{declarations, declarator_names};
use crate::bytecode::{self, Op};
use crate::source::{has_value, span_of};

impl Lowerer {
    pub(super) fn statements(&mut self, statements: &[Stmt]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    pub(super) fn statement(&mut self, statement: &Stmt) {
        self.labelled_statement(statement, Vec::new());
    }

    fn labelled_statement(&mut self, statement: &Stmt, mut labels: Vec<Atom>) {
        self.at(statement, |this| match statement {
            Stmt::Labeled(labeled) => {
                labels.push(labeled.label.sym.clone());
                this.labelled_statement(&labeled.body, labels);
            }
            Stmt::While(each) => this.test_first_loop(labels, Some(&each.test), None, &each.body, &[]),
            Stmt::DoWhile(each) => this.do_while(labels, each),
            Stmt::For(each) => this.for_loop(labels, each),
            Stmt::ForIn(each) => this.for_each(labels, Op::GetKeyIterator, &each.left, &each.right, &each.body),
            Stmt::ForOf(each) => {
                let open = if each.is_await { Op::GetAsyncIterator } else { Op::GetIterator };
                this.for_each(labels, open, &each.left, &each.right, &each.body);
            }
            _ if !labels.is_empty() => this.breakable(labels, |this| this.statement(statement)),
            Stmt::Expr(statement) => this.discard(&statement.expr),
            Stmt::Decl(declaration) => this.declaration(declaration),
            Stmt::Block(block) => this.block(&block.stmts),
            Stmt::If(branch) => this.if_statement(branch),
            Stmt::Switch(switch) => this.switch(switch),
            Stmt::Try(attempt) => this.try_statement(attempt),
            Stmt::Return(statement) => this.return_statement(statement.arg.as_deref()),
            Stmt::Break(statement) => this.break_or_continue(statement.label.as_ref(), true),
            Stmt::Continue(statement) => this.break_or_continue(statement.label.as_ref(), false),
            Stmt::Throw(statement) => {
                this.value(&statement.arg);
                this.leave_loops(0);
                this.emit(Op::Throw);
            }
            Stmt::With(with) => {
                this.value(&with.obj);
                this.emit(Op::Pop);
                this.unsupported("with");
                this.statement(&with.body);
            }
            Stmt::Empty(_) | Stmt::Debugger(_) => {}
        });
    }

    pub(super) fn declaration(&mut self, declaration: &Decl) {
        match declaration {
            _ if !has_value(declaration) => {}
            Decl::Var(variables) => self.variable_declaration(variables),
            Decl::Using(variables) => {
                self.unsupported("using");
                variables.decls.iter().for_each(|declarator| self.declarator(declarator));
            }
            Decl::Fn(function) => self.publish_block_function(&function.ident),
            Decl::Class(class) => self.class_declaration(&class.ident, &class.class),
            Decl::TsEnum(enumeration) if !enumeration.is_const => self.enumeration(enumeration),
            Decl::TsModule(namespace) => self.namespace_declaration(namespace),
            Decl::TsEnum(_) | Decl::TsInterface(_) | Decl::TsTypeAlias(_) => {}
        }
    }

    pub(super) fn variable_declaration(&mut self, variables: &VarDecl) {
        let is_var = variables.kind == VarDeclKind::Var;
        if is_var {
            declarator_names(&variables.decls, &mut |name| {
                if self.scopes.variable(&name.sym).is_some_and(|id| self.is_lexical(id)) {
                    self.reject_redeclaration(name);
                }
            });
        }
        for declarator in &variables.decls {
            // What a namespace exports is a property, which exists only once it is assigned.
            let is_variable = |name: &BindingIdent| self.scopes.variable(&name.sym).is_some();
            if declarator.init.is_some() || (!is_var && declarator.name.as_ident().is_some_and(is_variable)) {
                self.declarator(declarator);
            }
        }
    }

    fn declarator(&mut self, declarator: &VarDeclarator) {
        self.at(declarator, |this| {
            match (&declarator.init, &declarator.name) {
                (None, _) => this.emit(Op::Undefined),
                (Some(init), Pat::Ident(name)) => {
                    this.named_value(init, this.naming_after(&name.sym, this.scopes.variable(&name.sym)));
                }
                (Some(init), _) => this.expression(init, Use::Inspect),
            }
            this.bind_value(&declarator.name, Binder::Declaration);
        });
    }

    fn if_statement(&mut self, branch: &IfStmt) {
        let otherwise = self.label();
        self.branch(&branch.test, false, otherwise);
        self.if_arm(&branch.cons);
        match &branch.alt {
            Some(alternative) => {
                let end = self.jump_ahead(Op::Jump);
                self.place(otherwise);
                self.if_arm(alternative);
                self.place(end);
            }
            None => self.place(otherwise),
        }
    }

    /// Sloppy code may declare a function here, as if in a block.
    fn if_arm(&mut self, arm: &Stmt) {
        if arm.is_decl() { self.block(std::slice::from_ref(arm)) } else { self.statement(arm) }
    }

    fn switch(&mut self, switch: &SwitchStmt) {
        self.expression(&switch.discriminant, Use::Inspect);
        let subject = self.stash();
        self.scoped(|this| {
            this.enter_block(declarations(switch.cases.iter().flat_map(|case| &case.cons)), true);
            let entries: Vec<_> = switch.cases.iter().map(|_| this.label()).collect();
            let end = this.label();
            let mut fallback = end;
            for (case, &entry) in switch.cases.iter().zip(&entries) {
                let Some(test) = &case.test else {
                    fallback = entry;
                    continue;
                };
                this.at(test, |this| {
                    this.emit(Op::GetLocal(subject));
                    this.expression(test, Use::Inspect);
                    this.emit(Op::Binary(bytecode::BinaryOp::StrictEq));
                    this.jump(Op::JumpIfTrue, entry);
                });
            }
            this.release(subject);
            this.jump(Op::Jump, fallback);
            this.breakable(Vec::new(), |this| {
                for (case, entry) in switch.cases.iter().zip(entries) {
                    this.place(entry);
                    this.statements(&case.cons);
                }
            });
            this.place(end);
        });
    }

    pub(super) fn return_statement(&mut self, value: Option<&Expr>) {
        match value {
            Some(value) => {
                self.value(value);
                if self.in_async_generator() {
                    self.await_value(span_of(value));
                }
            }
            None => self.emit(Op::Undefined),
        }
        self.leave_loops(0);
        self.exit(Exit::Return);
    }
}
