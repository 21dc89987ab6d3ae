//! The head of a `for` statement that gives a variable its first value.

use swc_ecma_ast::{AssignOp, Expr, ForHead, Stmt, VarDecl, VarDeclOrExpr};

use crate::Span;
use crate::lower::syntax::bound_names;
use crate::source::span_of;

pub(super) struct Head {
    pub statement: Span,
    /// What runs before the variable has that value.
    pub setup: Span,
    pub body: Span,
    /// Where the name stands, if the head assigns it without declaring it.
    pub assigned_at: Option<u32>,
}

impl Head {
    pub fn of(statement: &Stmt, name: &str) -> Option<Self> {
        let ((setup, assigned_at), body) = match statement {
            Stmt::ForIn(each) => ((span_of(&each.right), item(&each.left, name)?), &each.body),
            Stmt::ForOf(each) => ((span_of(&each.right), item(&each.left, name)?), &each.body),
            Stmt::For(each) => (first_value(each.init.as_ref()?, name)?, &each.body),
            _ => return None,
        };
        Some(Self { statement: span_of(statement), setup, body: span_of(body), assigned_at })
    }
}

pub(super) fn declares(declaration: &VarDecl, name: &str) -> bool {
    let mut found = false;
    declaration.decls.iter().for_each(|each| bound_names(&each.name, &mut |bound| found |= bound.sym == name));
    found
}

/// [`Head::assigned_at`], if the item is the variable.
fn item(head: &ForHead, name: &str) -> Option<Option<u32>> {
    match head {
        ForHead::VarDecl(declaration) => declares(declaration, name).then_some(None),
        ForHead::Pat(pattern) => {
            pattern.as_ident().filter(|bound| bound.sym == name).map(|bound| Some(span_of(bound).start))
        }
        ForHead::UsingDecl(_) => None,
    }
}

/// [`Head::setup`] and [`Head::assigned_at`], if `init` gives the variable a value.
fn first_value(init: &VarDeclOrExpr, name: &str) -> Option<(Span, Option<u32>)> {
    match init {
        VarDeclOrExpr::VarDecl(declaration) => {
            let mut given = declaration.decls.iter().filter(|each| each.init.is_some());
            let own = given.find(|each| each.name.as_ident().is_some_and(|bound| bound.sym == name))?;
            Some((Span::new(span_of(init).start, span_of(own).end), None))
        }
        VarDeclOrExpr::Expr(expression) => match &**expression {
            Expr::Assign(assignment) if assignment.op == AssignOp::Assign => {
                let bound = assignment.left.as_ident().filter(|bound| bound.sym == name)?;
                Some((span_of(init), Some(span_of(bound).start)))
            }
            _ => None,
        },
    }
}
