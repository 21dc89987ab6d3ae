//! What happens when a scope is entered: its names are declared and its functions made.

use rustc_hash::FxHashSet;
use swc_atoms::Atom;
use swc_ecma_ast::*;

use super::function::Naming;
use super::scope::Meaning;
use super::syntax::{bound_names, declarations, declarator_names, declared_names, is_var};
use super::{BindingId, Lowerer};
use crate::bytecode::{Binding, BindingKind, FunctionKind, Usage};
use crate::source::{Goal, has_value, span_of};

impl Lowerer {
    pub(super) fn block(&mut self, statements: &[Stmt]) {
        self.scoped(|this| {
            this.enter_block(declarations(statements), false);
            this.statements(statements);
        });
    }

    pub(super) fn enter_block<'a>(&mut self, declarations: impl Iterator<Item = &'a Decl> + Clone, is_switch: bool) {
        declarations.clone().for_each(|declaration| self.declare_in_block(declaration));
        if is_switch {
            self.scopes.own_variables().into_iter().for_each(|id| self.variable(id).may_be_skipped = true);
        }
        self.make_scope_cells();
        self.instantiate(declarations);
    }

    /// Statements with `var`s of their own, in a scope that is already open.
    pub(super) fn body(&mut self, statements: &[Stmt]) {
        self.enter_body(statements);
        self.statements(statements);
    }

    pub(super) fn enter_body(&mut self, statements: &[Stmt]) {
        self.declare_body(declarations(statements), statements);
        self.make_scope_cells();
        self.settle_shadowed_parameters();
        self.instantiate(declarations(statements));
    }

    pub(super) fn declare_body<'a>(
        &mut self,
        declarations: impl Iterator<Item = &'a Decl>,
        statements: impl IntoIterator<Item = &'a Stmt>,
    ) {
        for declaration in declarations.filter(|declaration| has_value(declaration)) {
            match declaration {
                Decl::Fn(function) => self.declare_var(&function.ident, BindingKind::Function),
                Decl::Var(variables) if variables.kind == VarDeclKind::Var => {
                    declarator_names(&variables.decls, &mut |name| self.declare_var(name, BindingKind::Var));
                }
                _ => self.declare_in_block(declaration),
            }
        }
        let mut nested = NestedNames { sloppy: !self.frame().strict, vars: Vec::new(), functions: Vec::new() };
        statements.into_iter().filter(|statement| !statement.is_decl()).for_each(|statement| nested.scan(statement));
        nested.vars.into_iter().for_each(|name| self.declare_var(name, BindingKind::Var));
        nested.functions.into_iter().for_each(|name| self.hoist_block_function(name));
    }

    pub(super) fn declare_var(&mut self, name: &Ident, kind: BindingKind) {
        // At a module's top level, functions and imports are lexical.
        let in_module = self.goal == Goal::Module && self.frames.len() == 1 && !self.is_typescript;
        let clashes = match self.scopes.own(&name.sym) {
            Some(Meaning::Variable(id)) => {
                self.is_lexical(id) || (in_module && [kind, self.binding(id).kind].contains(&BindingKind::Function))
            }
            Some(_) if in_module => true,
            _ => {
                if kind != BindingKind::Var || !self.is_own_arguments(&name.sym) {
                    self.declare(&name.sym, span_of(name), kind);
                }
                false
            }
        };
        if clashes {
            self.reject_redeclaration(name);
        }
    }

    fn is_own_arguments(&mut self, name: &Atom) -> bool {
        self.is_arguments_object(name) && self.frame().function.kind != FunctionKind::Arrow
    }

    fn hoist_block_function(&mut self, name: &Ident) {
        let own = self.scopes.own_variable(&name.sym);
        let is_lexical = own.is_some_and(|id| self.variable(id).starts_as_hole);
        if !is_lexical && self.parameter_named(&name.sym).is_none() && !self.is_own_arguments(&name.sym) {
            self.declare_var(name, BindingKind::Var);
            self.hoisted_block_functions.insert(span_of(name).start);
        }
    }

    fn parameter_named(&self, name: &Atom) -> Option<BindingId> {
        self.scopes
            .variables_named(name)
            .take_while(|&id| self.variables[id as usize].depth == self.frames.len() - 1)
            .find(|&id| self.unit.bindings[id as usize].kind == BindingKind::Parameter)
    }

    /// A `var` that repeats a parameter's name starts with its value, and a lexical declaration may not repeat one.
    fn settle_shadowed_parameters(&mut self) {
        for id in self.scopes.own_variables() {
            let Binding { name, span, kind, .. } = &self.unit.bindings[id as usize];
            if !matches!(kind, BindingKind::Parameter | BindingKind::Function)
                && let Some(parameter) = self.parameter_named(name)
            {
                if *kind != BindingKind::Var {
                    return self.reject_redeclaration_at(&name.clone(), *span);
                }
                self.load(parameter, Usage::READ | Usage::TOUCHED);
                self.initialize(id);
            }
        }
    }

    fn declare_in_block(&mut self, declaration: &Decl) {
        match declaration {
            _ if !has_value(declaration) => {}
            Decl::Var(variables) => self.declare_variables(variables),
            Decl::Using(variables) => self.declare_all(&variables.decls, BindingKind::Const),
            Decl::Class(class) => _ = self.declare_lexical(&class.ident, BindingKind::Class),
            Decl::Fn(FnDecl { ident, .. }) => {
                let earlier = self.scopes.own_variable(&ident.sym);
                if self.frame().strict || !earlier.is_some_and(|id| self.binding(id).kind == BindingKind::Function) {
                    let id = self.declare_lexical(ident, BindingKind::Function);
                    self.variable(id).in_dead_zone = false;
                }
            }
            // An enum or a namespace adds to an earlier declaration of its name.
            _ => declared_names(declaration, &mut |name| {
                if self.scopes.own(&name.sym).is_none() {
                    self.declare_lexical(name, BindingKind::Let);
                }
            }),
        }
    }

    /// Declares a `let` or a `const`. A `var` belongs to the function.
    pub(super) fn declare_variables(&mut self, variables: &VarDecl) {
        match variables.kind {
            VarDeclKind::Var => {}
            VarDeclKind::Let => self.declare_all(&variables.decls, BindingKind::Let),
            VarDeclKind::Const => self.declare_all(&variables.decls, BindingKind::Const),
        }
    }

    pub(super) fn declare_all(&mut self, declarators: &[VarDeclarator], kind: BindingKind) {
        declarator_names(declarators, &mut |name| _ = self.declare_lexical(name, kind));
    }

    pub(super) fn instantiate<'a>(&mut self, declarations: impl Iterator<Item = &'a Decl> + Clone) {
        for variables in declarations.clone().filter_map(Decl::as_var).filter(|variables| !variables.declare) {
            variables.decls.iter().for_each(|declarator| self.note_console_alias(declarator));
        }
        for declaration in declarations.filter(|declaration| has_value(declaration)) {
            match declaration {
                Decl::Fn(FnDecl { ident, function, .. }) => self.hoist_function(ident, function),
                // TypeScript inlines its members, so they can be used before it.
                Decl::TsEnum(enumeration) if enumeration.is_const => self.enumeration(enumeration),
                _ => {}
            }
        }
    }

    pub(super) fn hoist_function(&mut self, name: &Ident, function: &Function) {
        self.at(function, |this| {
            this.function(function, FunctionKind::Plain, Naming::variable(&name.sym, this.scopes.variable(&name.sym)));
            this.initialize_name(name);
        });
    }

    /// When sloppy code reaches a function in a block, the `var` of that name takes its value.
    pub(super) fn publish_block_function(&mut self, name: &Ident) {
        if !self.hoisted_block_functions.contains(&span_of(name).start) {
            return;
        }
        let inner = self.scopes.variable(&name.sym);
        let outer = self.scopes.variables_named(&name.sym).find(|&id| !self.variables[id as usize].starts_as_hole);
        if let Some((inner, outer)) = inner.zip(outer) {
            self.load(inner, Usage::READ | Usage::TOUCHED);
            self.initialize(outer);
        }
    }
}

/// The names that nested statements hoist to their function.
struct NestedNames<'a> {
    sloppy: bool,
    vars: Vec<&'a Ident>,
    /// Functions in blocks that no lexical declaration around them hides.
    functions: Vec<&'a Ident>,
}

impl<'a> NestedNames<'a> {
    fn scan(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::Decl(Decl::Var(variables)) => self.variables(variables),
            Stmt::Block(block) => self.block(&block.stmts),
            Stmt::If(branch) => {
                self.block(std::slice::from_ref(&*branch.cons));
                branch.alt.iter().for_each(|alternative| self.block(std::slice::from_ref(&**alternative)));
            }
            Stmt::Switch(switch) => self.block(switch.cases.iter().flat_map(|case| &case.cons)),
            Stmt::Try(attempt) => {
                self.block(&attempt.block.stmts);
                if let Some(handler) = &attempt.handler {
                    let first = self.functions.len();
                    self.block(&handler.body.stmts);
                    let pattern = handler.param.as_ref().filter(|pattern| !pattern.is_ident());
                    self.hide(first, |mut hide| {
                        pattern.into_iter().for_each(|pattern| bound_names(pattern, &mut hide))
                    });
                }
                attempt.finalizer.iter().for_each(|finalizer| self.block(&finalizer.stmts));
            }
            Stmt::For(each) => {
                self.headed(each.init.as_ref().and_then(VarDeclOrExpr::as_var_decl).map(|v| &**v), &each.body)
            }
            Stmt::ForIn(ForInStmt { left, body, .. }) | Stmt::ForOf(ForOfStmt { left, body, .. }) => {
                self.headed(left.as_var_decl().map(|variables| &**variables), body);
            }
            Stmt::While(WhileStmt { body, .. })
            | Stmt::DoWhile(DoWhileStmt { body, .. })
            | Stmt::Labeled(LabeledStmt { body, .. })
            | Stmt::With(WithStmt { body, .. }) => self.scan(body),
            _ => {}
        }
    }

    fn variables(&mut self, variables: &'a VarDecl) {
        if variables.kind == VarDeclKind::Var && !variables.declare {
            declarator_names(&variables.decls, &mut |name| self.vars.push(name));
        }
    }

    fn headed(&mut self, head: Option<&'a VarDecl>, body: &'a Stmt) {
        head.into_iter().for_each(|variables| self.variables(variables));
        let first = self.functions.len();
        self.scan(body);
        if let Some(lexical) = head.filter(|variables| variables.kind != VarDeclKind::Var) {
            self.hide(first, |mut hide| declarator_names(&lexical.decls, &mut hide));
        }
    }

    fn block(&mut self, statements: impl IntoIterator<Item = &'a Stmt, IntoIter: Clone>) {
        let statements = statements.into_iter();
        let first = self.functions.len();
        statements.clone().for_each(|statement| self.scan(statement));
        if !self.sloppy {
            return;
        }
        self.hide(first, |mut hide| {
            declarations(statements.clone())
                .filter(|declaration| !is_var(declaration) && !is_plain_function(declaration))
                .for_each(|declaration| declared_names(declaration, &mut hide));
        });
        let functions = declarations(statements).filter(|declaration| is_plain_function(declaration));
        functions.for_each(|function| declared_names(function, &mut |name| self.functions.push(name)));
    }

    /// Drops the functions from `first` on whose names `lexical_names` reports.
    fn hide(&mut self, first: usize, lexical_names: impl FnOnce(&mut dyn FnMut(&'a Ident))) {
        if self.functions.len() > first {
            let mut hidden = FxHashSet::default();
            lexical_names(&mut |name| _ = hidden.insert(&name.sym));
            let candidates = self.functions.split_off(first);
            self.functions.extend(candidates.into_iter().filter(|name| !hidden.contains(&name.sym)));
        }
    }
}

fn is_plain_function(declaration: &Decl) -> bool {
    matches!(declaration, Decl::Fn(FnDecl { function, .. }) if !function.is_async && !function.is_generator)
}
