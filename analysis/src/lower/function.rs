//! Functions and their parameters.

use swc_atoms::Atom;
use swc_ecma_ast::*;

use super::emit::Frame;
use super::pattern::Binder;
use super::scope::Role;
use super::syntax::{bare, bound_names, has_use_strict};
use super::{BindingId, Lowerer};
use crate::Span;
use crate::bytecode::{self, BindingKind, Body, FunctionKind, Mark, Op, Slot};
use crate::source::span_of;

/// Room for this many instructions spares most functions from growing as they are written.
const TYPICAL_OPS: usize = 64;

/// What the syntax around a function says about it.
#[derive(Default)]
pub(super) struct Naming {
    pub name: Atom,
    pub title: Option<Atom>,
    pub binding: Option<BindingId>,
    /// It is named after the computed key on top of the stack.
    pub after_key: bool,
    /// It is written as a rejection handler.
    pub on_error: bool,
}

impl Naming {
    pub(super) fn variable(name: &Atom, binding: Option<BindingId>) -> Self {
        Self { name: name.clone(), title: Some(name.clone()), binding, ..Self::default() }
    }

    pub(super) fn member(owner: Option<&Atom>, name: &Atom) -> Self {
        let title = owner.map_or_else(|| name.clone(), |owner| format!("{owner}.{name}").into());
        Self { name: name.clone(), title: Some(title), ..Self::default() }
    }

    /// A name of its own wins, except as the title.
    pub(super) fn or_own(self, own: Option<&Ident>) -> Self {
        let Some(Ident { sym, .. }) = own else { return self };
        Self { name: sym.clone(), title: self.title.or_else(|| Some(sym.clone())), ..self }
    }

    pub(super) fn applies_to(value: &Expr) -> bool {
        matches!(bare(value), Expr::Fn(_) | Expr::Arrow(_) | Expr::Class(_) | Expr::Object(_))
    }
}

#[derive(Clone, Copy)]
pub(super) enum Parameter<'a> {
    Name(&'a Ident),
    Defaulted(&'a AssignPat),
    Pattern(&'a Pat),
    Rest(&'a Pat),
}

impl Parameter<'_> {
    pub(super) fn are_simple(parameters: &[Self]) -> bool {
        parameters.iter().all(|parameter| matches!(parameter, Self::Name(_)))
    }
}

impl<'a> From<&'a Pat> for Parameter<'a> {
    fn from(pattern: &'a Pat) -> Self {
        match pattern {
            Pat::Ident(name) => Self::Name(name),
            Pat::Assign(assign) => Self::Defaulted(assign),
            Pat::Rest(rest) => Self::Rest(&rest.arg),
            _ => Self::Pattern(pattern),
        }
    }
}

impl Lowerer {
    /// Opens a function with the current span.
    pub(super) fn open_function(&mut self, kind: FunctionKind, naming: Naming) {
        let Naming { name, title, binding, on_error, .. } = naming;
        let parent = self.frames.last().map(|frame| frame.index);
        let strict = self.frames.last().is_some_and(|frame| frame.strict);
        let (ops, spans) = (Vec::with_capacity(TYPICAL_OPS), Vec::with_capacity(TYPICAL_OPS));
        let function = bytecode::Function {
            name,
            title,
            span: self.span,
            parent,
            binding,
            kind,
            strict,
            ops,
            spans,
            ..<_>::default()
        };
        let index = self.unit.functions.len() as u32;
        self.unit.functions.push(bytecode::Function::default());
        let this_depth = if kind == FunctionKind::Arrow { self.this_depth() } else { self.frames.len() };
        self.frames.push(Frame { index, this_depth, function, strict, on_error, ..Frame::default() });
    }

    /// `→ closure`, of the function that `lower` writes up to its last `Return`.
    pub(super) fn closure(&mut self, kind: FunctionKind, naming: Naming, lower: impl FnOnce(&mut Self)) {
        let after_key = naming.after_key;
        self.open_function(kind, naming);
        self.scoped(lower);
        let index = self.finish_function();
        self.emit(Op::Closure(index));
        if after_key {
            self.emit(Op::NameFunction);
        }
    }

    pub(super) fn enter_strict_mode(&mut self) {
        let frame = self.frame();
        (frame.strict, frame.function.strict) = (true, true);
    }

    pub(super) fn function(&mut self, function: &Function, kind: FunctionKind, naming: Naming) {
        self.closure(kind, naming, |this| this.function_contents(function, None));
    }

    pub(super) fn function_expression(&mut self, expression: &FnExpr, naming: Naming) {
        let own_name = expression.ident.as_ref();
        self.closure(FunctionKind::Plain, naming.or_own(own_name), |this| {
            this.function_contents(&expression.function, own_name);
        });
    }

    fn function_contents(&mut self, function: &Function, own_name: Option<&Ident>) {
        let start = self.mark();
        let statements = function.body.as_ref().map_or(&[][..], |body| &body.stmts);
        let header = &mut self.frame().function;
        (header.is_async, header.is_generator) = (function.is_async, function.is_generator);
        if has_use_strict(statements) {
            self.enter_strict_mode();
        }
        let parameters: Vec<Parameter> = function.params.iter().map(|parameter| (&parameter.pat).into()).collect();
        self.reserve_arguments(&parameters);
        let own_name = own_name.map(|name| {
            let id = self.declare(&name.sym, span_of(name), BindingKind::Function);
            self.variable(id).role = Role::Callee;
            id
        });
        self.with_parameters(&parameters, |this| {
            if function.is_generator {
                this.emit(Op::StartGenerator);
            }
            this.body(statements);
            this.return_statement(None);
        });
        self.refuse_aliased_arguments(&parameters);
        if let Some(id) = own_name {
            self.fill_own_name(id);
        }
        if let Some(body) = &function.body {
            self.note_body(span_of(body), start);
        }
    }

    pub(super) fn mark(&self) -> Mark {
        Mark {
            parts: (self.unit.functions.len() + self.unit.seams.expression_statements.len()) as u32,
            bindings: self.unit.bindings.len() as u32,
            sites: self.unit.sites.len() as u32,
            mentions: self.unit.seams.mentions.len() as u32,
        }
    }

    fn note_body(&mut self, block: Span, start: Mark) {
        self.frame().function.body = Some(Body { block, start, end: self.mark() });
    }

    fn fill_own_name(&mut self, id: BindingId) {
        if !self.binding(id).usage.is_empty() {
            let variable = self.variable(id);
            let (slot, is_cell) = (variable.slot, variable.is_cell);
            let prologue = &mut self.frame().prologue;
            prologue.extend([Op::Callee, Op::SetLocal(slot)]);
            prologue.extend(is_cell.then_some(Op::MakeCell(slot)));
        }
    }

    pub(super) fn arrow(&mut self, arrow: &ArrowExpr, naming: Naming) {
        self.closure(FunctionKind::Arrow, naming, |this| {
            let start = this.mark();
            this.frame().function.is_async = arrow.is_async;
            if matches!(&*arrow.body, ArrowFunctionBody::FunctionBody(body) if has_use_strict(&body.stmts)) {
                this.enter_strict_mode();
            }
            let parameters: Vec<Parameter> = arrow.params.iter().map(Parameter::from).collect();
            this.reserve_arguments(&parameters);
            this.with_parameters(&parameters, |this| match &*arrow.body {
                ArrowFunctionBody::FunctionBody(body) => {
                    this.body(&body.stmts);
                    this.return_statement(None);
                }
                ArrowFunctionBody::Expr(result) => {
                    this.make_scope_cells();
                    this.at(result, |this| this.return_statement(Some(result)));
                }
            });
            if let ArrowFunctionBody::FunctionBody(body) = &*arrow.body {
                this.note_body(span_of(body), start);
            }
        });
    }

    /// Must come before the function takes any other slot.
    pub(super) fn reserve_arguments(&mut self, parameters: &[Parameter]) {
        let has_rest = matches!(parameters.last(), Some(Parameter::Rest(_)));
        let is_required = |parameter: &&Parameter| matches!(parameter, Parameter::Name(_) | Parameter::Pattern(_));
        let function = &mut self.frame().function;
        function.slots.resize(parameters.len(), None);
        function.length = parameters.iter().take_while(is_required).count() as u32;
        function.params = parameters.len() as u32 - u32::from(has_rest);
        function.rest_slot = has_rest.then_some(function.params);
    }

    /// Binds the parameters, then lowers the body in a scope that their default values cannot see. The body makes the
    /// cells of its scope, which plain parameters share.
    pub(super) fn with_parameters(&mut self, parameters: &[Parameter], body: impl FnOnce(&mut Self)) {
        self.scoped(|this| {
            // Until code can run, a plain name simply keeps its argument's slot.
            let plain = parameters.iter().map_while(|parameter| match parameter {
                Parameter::Name(name) => Some(*name),
                Parameter::Rest(Pat::Ident(name)) => Some(&name.id),
                _ => None,
            });
            let Frame { strict, function, .. } = this.frame();
            let may_repeat = !*strict && function.kind == FunctionKind::Plain && Parameter::are_simple(parameters);
            let declare = |(slot, name): (Slot, &Ident)| {
                if !may_repeat && this.scopes.own(&name.sym).is_some() {
                    this.reject_redeclaration(name);
                }
                this.declare_argument(&name.sym, span_of(name), slot)
            };
            let plain = (0..).zip(plain).map(declare).count();
            if plain == parameters.len() {
                return body(this);
            }
            for parameter in &parameters[plain..] {
                let mut declare = |name| _ = this.declare_lexical(name, BindingKind::Parameter);
                match *parameter {
                    Parameter::Name(name) => declare(name),
                    Parameter::Defaulted(assign) => bound_names(&assign.left, &mut declare),
                    Parameter::Pattern(pattern) | Parameter::Rest(pattern) => bound_names(pattern, &mut declare),
                }
            }
            this.make_scope_cells();
            (0..).zip(parameters).skip(plain).for_each(|(slot, &parameter)| this.bind_parameter(parameter, slot));
            this.scoped(body);
        });
    }

    fn bind_parameter(&mut self, parameter: Parameter, slot: Slot) {
        let fetch = &|this: &mut Self, _| this.emit(Op::GetLocal(slot));
        match parameter {
            Parameter::Name(name) => self.bind_name(name, None, Binder::Declaration, fetch),
            Parameter::Defaulted(assign) => self.bind(&assign.left, Some(&assign.right), Binder::Declaration, fetch),
            Parameter::Pattern(pattern) | Parameter::Rest(pattern) => {
                self.bind(pattern, None, Binder::Declaration, fetch)
            }
        }
    }
}
