//! Giving each turn a variable of its own with `let`, where that changes nothing else.

use swc_ecma_ast::{Decl, Stmt, VarDecl, VarDeclKind};

use super::Fault;
use super::head::{Head, declares};
use super::survey::{Change, Surveys};
use crate::bytecode::Variable;
use crate::lower::syntax::bound_names;
use crate::rules::syntax::{Node, Syntax, insert, touching};
use crate::rules::variables::Use;
use crate::source::span_of;
use crate::{Edit, Span};

pub(super) fn edits(syntax: &Syntax, surveys: &Surveys, fault: &Fault) -> Option<Vec<Edit>> {
    let (late, variables) = (fault.first(), syntax.variables());
    let head = syntax.statement(late.looped, |statement| Head::of(statement, &fault.name));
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

fn is_var_of(syntax: &Syntax, fault: &Fault, declaration: &VarDecl) -> bool {
    let (span, late) = (span_of(declaration), fault.first());
    declaration.kind == VarDeclKind::Var
        && late.looped.contains(span)
        && declares(declaration, &fault.name)
        && syntax.function_around(span) == late.owner.index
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
