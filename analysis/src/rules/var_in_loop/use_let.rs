//! Giving each turn a variable of its own with `let`, where that changes nothing else.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use swc_ecma_ast::{AssignOp, Decl, Expr, ForHead, Stmt, VarDecl, VarDeclKind, VarDeclOrExpr};

use super::Fault;
use crate::bytecode::Variable;
use crate::lower::syntax::bound_names;
use crate::rules::syntax::{Node, Syntax, insert, touching};
use crate::rules::variables::Use;
use crate::source::span_of;
use crate::span_index::SpanIndex;
use crate::trace::FunctionRef;
use crate::{Edit, Span};

/// A `for` statement whose head gives a variable its first value.
struct Head {
    statement: Span,
    body: Span,
    /// Where the name stands, if the head assigns it without declaring it.
    assigned_at: Option<u32>,
}

/// What `let` must know of all the uses of a variable. Many loops may share one, so it is worked out once.
#[derive(Default)]
pub(super) struct Surveys(RefCell<FxHashMap<(u32, Variable, Change), Rc<Survey>>>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Change {
    /// `for (i = 0; …)` gains a `let`, and the old variable stays for the code outside.
    Shadow,
    /// `var` becomes `let`, and the old variable may be gone.
    Replace,
}

struct Survey {
    /// For each loop that starts the variable afresh, the stretch of the uses that it is the innermost to serve.
    served: SpanIndex<Span>,
    /// The stretch of the uses that no such loop serves.
    unserved: Option<Span>,
    is_assigned_by_inner: bool,
}

impl Surveys {
    fn get(&self, syntax: &Syntax, owner: FunctionRef, variable: &Variable, change: Change) -> Rc<Survey> {
        let mut known = self.0.borrow_mut();
        let survey = || Rc::new(Survey::new(syntax, variable, change));
        known.entry((owner.unit, variable.clone(), change)).or_insert_with(survey).clone()
    }
}

impl Survey {
    fn new(syntax: &Syntax, variable: &Variable, change: Change) -> Self {
        let (name, uses) = (syntax.unit.name_of(variable), syntax.variables().uses(variable));
        let mut stretches: FxHashMap<Option<Span>, Span> = FxHashMap::default();
        for each in uses.iter().filter(|each| change == Change::Replace || !each.writes) {
            let restarts = |node: Node| match node {
                Node::Statement(statement) => head_of(statement, name).filter(|head| {
                    head.statement.contains(each.span) && (change == Change::Shadow || head.assigned_at.is_none())
                }),
                _ => None,
            };
            let innermost = syntax.collect(each.span, restarts).pop().map(|head| head.statement);
            let stretch = stretches.entry(innermost).or_insert(each.span);
            stretch.end = stretch.end.max(each.span.end);
        }
        let is_inner = |each: &Use| matches!(*variable, Variable::Declared(binding) if syntax.unit.bindings[binding as usize].function != each.function);
        Self {
            unserved: stretches.get(&None).copied(),
            served: stretches.into_iter().filter_map(|(looped, stretch)| Some((looped?, stretch))).collect(),
            is_assigned_by_inner: uses.iter().any(|each| each.writes && is_inner(each)),
        }
    }

    /// Whether each use lies in `scope`, or in a separate loop that starts the variable afresh.
    fn is_confined_to(&self, scope: Span) -> bool {
        let around = self.served.around(scope).map(|(_, &stretch)| stretch);
        around.chain(self.unserved).all(|stretch| scope.contains(stretch))
    }
}

pub(super) fn edits(syntax: &Syntax, surveys: &Surveys, fault: &Fault) -> Option<Vec<Edit>> {
    let (late, variables) = (fault.first(), syntax.variables());
    let head = syntax.statement(late.looped, |statement| head_of(statement, &fault.name));
    // A step in the body would still change the variable under the callback.
    let steps_in_body = |head: &Head| variables.uses_from(&late.variable, head.body).iter().any(|each| each.writes);
    if late.steers && head.as_ref().is_some_and(steps_in_body) {
        return None;
    }
    if let Some(offset) = head.and_then(|head| head.assigned_at) {
        let is_local = surveys.get(syntax, late.owner, &late.variable, Change::Shadow).is_confined_to(late.looped);
        return (is_local && !variables.is_shared(syntax.unit, &late.variable)).then(|| vec![insert(offset, "let ")]);
    }
    let declarations = syntax.collect(late.looped, |node| match node {
        Node::Declaration(declaration) if is_var_of(syntax, fault, declaration) => {
            Some(can_become_let(syntax, surveys, fault, declaration).then_some(span_of(declaration).start))
        }
        _ => None,
    });
    let [Some(start)] = declarations[..] else { return None };
    Some(vec![Edit { span: Span::new(start, start + "var".len() as u32), text: "let".to_owned() }])
}

fn declares(declaration: &VarDecl, name: &str) -> bool {
    let mut found = false;
    declaration.decls.iter().for_each(|each| bound_names(&each.name, &mut |bound| found |= bound.sym == name));
    found
}

fn is_var_of(syntax: &Syntax, fault: &Fault, declaration: &VarDecl) -> bool {
    let (span, late) = (span_of(declaration), fault.first());
    declaration.kind == VarDeclKind::Var
        && late.looped.contains(span)
        && declares(declaration, &fault.name)
        && syntax.function_around(span) == late.owner.index
}

fn head_of(statement: &Stmt, name: &str) -> Option<Head> {
    let item = |head: &ForHead| match head {
        ForHead::VarDecl(declaration) => declares(declaration, name).then_some(None),
        ForHead::Pat(pattern) => {
            pattern.as_ident().filter(|bound| bound.sym == name).map(|bound| Some(span_of(bound).start))
        }
        ForHead::UsingDecl(_) => None,
    };
    let (assigned_at, body) = match statement {
        Stmt::ForIn(each) => (item(&each.left)?, &each.body),
        Stmt::ForOf(each) => (item(&each.left)?, &each.body),
        Stmt::For(each) => (first_value(each.init.as_ref()?, name)?, &each.body),
        _ => return None,
    };
    Some(Head { statement: span_of(statement), body: span_of(body), assigned_at })
}

fn first_value(init: &VarDeclOrExpr, name: &str) -> Option<Option<u32>> {
    match init {
        VarDeclOrExpr::VarDecl(declaration) => {
            let mut given = declaration.decls.iter().filter(|each| each.init.is_some());
            given.any(|each| each.name.as_ident().is_some_and(|bound| bound.sym == name)).then_some(None)
        }
        VarDeclOrExpr::Expr(expression) => match &**expression {
            Expr::Assign(assignment) if assignment.op == AssignOp::Assign => {
                assignment.left.as_ident().filter(|bound| bound.sym == name).map(|bound| Some(span_of(bound).start))
            }
            _ => None,
        },
    }
}

/// The source in which a declaration's names would be visible as `let`, and whether that is a `for` statement.
fn block_of(syntax: &Syntax, declaration: Span) -> Option<(Span, bool)> {
    let is_it = |statement: &Stmt| matches!(statement, Stmt::Decl(Decl::Var(each)) if span_of(&**each) == declaration);
    let heads = |body: &Stmt| declaration.end <= span_of(body).start;
    let scope = |node: Node| match node {
        Node::Statement(Stmt::Block(block)) if touching(&block.stmts, declaration).iter().any(is_it) => {
            Some((span_of(block), false))
        }
        Node::Statement(Stmt::For(each)) if heads(&each.body) => Some((span_of(each), true)),
        Node::Statement(Stmt::ForIn(each)) if heads(&each.body) => Some((span_of(each), true)),
        Node::Statement(Stmt::ForOf(each)) if heads(&each.body) => Some((span_of(each), true)),
        _ => None,
    };
    syntax.collect(declaration, scope).into_iter().rfind(|(scope, _)| scope.contains(declaration))
}

fn can_become_let(syntax: &Syntax, surveys: &Surveys, fault: &Fault, declaration: &VarDecl) -> bool {
    let Some((scope, is_head)) = block_of(syntax, span_of(declaration)) else { return false };
    let (owner, variables) = (fault.first().owner, syntax.variables());
    let keeps_meaning = |variable: Variable, declared: Span| {
        let waits = |each: &Use| {
            each.function != owner.index && (declared.contains(each.span) || fault.is_in_callback(each.span))
        };
        let initializes = |each: &Use| each.writes && (is_head || declared.contains(each.span));
        let early = variables.uses_from(&variable, Span::new(scope.start, declared.end));
        let survey = surveys.get(syntax, owner, &variable, Change::Replace);
        early.iter().filter(|each| scope.contains(each.span)).all(|each| waits(each) || initializes(each))
            && survey.is_confined_to(scope)
            && !survey.is_assigned_by_inner
            && !variables.is_shared(syntax.unit, &variable)
    };
    declaration.decls.iter().all(|declarator| {
        let mut bound = Vec::new();
        bound_names(&declarator.name, &mut |name| bound.push(variables.var(owner.index, &name.sym)));
        // Without a first value, a `var` keeps that of the turn before.
        (is_head || declarator.init.is_some())
            && bound.into_iter().all(|each| each.is_some_and(|variable| keeps_meaning(variable, span_of(declarator))))
    })
}
