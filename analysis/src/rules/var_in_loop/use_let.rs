//! Giving each turn a variable of its own with `let`, where that changes nothing else.

use swc_ecma_ast::{AssignOp, Decl, Expr, ForHead, Stmt, VarDecl, VarDeclKind, VarDeclOrExpr};

use super::Fault;
use crate::bytecode::{BindingKind, Op, Variable};
use crate::lower::syntax::bound_names;
use crate::rules::syntax::{Node, Syntax, insert};
use crate::source::span_of;
use crate::{Edit, Span};

struct Use {
    span: Span,
    function: u32,
    writes: bool,
}

/// A `for` statement whose head gives a variable its first value.
struct Head {
    statement: Span,
    body: Span,
    /// Where the name stands, if the head assigns it without declaring it.
    assigned_at: Option<u32>,
}

pub(super) fn edits(syntax: &Syntax, fault: &Fault) -> Option<Vec<Edit>> {
    let late = fault.first();
    let head = syntax.statement(late.looped, |statement| head_of(statement, &fault.name));
    let uses = uses_of(syntax, &late.variable);
    // A step in the body would still change the variable under the callback.
    if head
        .as_ref()
        .is_some_and(|head| late.steers && uses.iter().any(|each| each.writes && head.body.contains(each.span)))
    {
        return None;
    }
    if let Some(offset) = head.and_then(|head| head.assigned_at) {
        let is_local = |each: &Use| each.writes || is_confined(syntax, &fault.name, late.looped, each.span, false);
        return (uses.iter().all(is_local) && !is_shared(syntax, &late.variable)).then(|| vec![insert(offset, "let ")]);
    }
    let declarations = syntax.collect(late.looped, |node| match node {
        Node::Declaration(declaration) if is_var_of(syntax, fault, declaration) => {
            Some(can_become_let(syntax, fault, declaration).then_some(span_of(declaration).start))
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
        && syntax.unit.function_around(span) == late.owner.index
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

fn uses_of(syntax: &Syntax, variable: &Variable) -> Vec<Use> {
    let mut uses = Vec::new();
    for index in syntax.unit.scope_of(variable) {
        let function = syntax.unit.function(index);
        let at = |pc, writes| Use { span: function.span_at(pc), function: index, writes };
        uses.extend(function.reads(variable).map(|pc| at(pc, false)));
        uses.extend(function.writes(variable).map(|pc| at(pc, true)));
    }
    uses
}

/// Whether an importer, or another script of the page, can see the variable.
fn is_shared(syntax: &Syntax, variable: &Variable) -> bool {
    let (top_level, name) = (syntax.unit.function(0), syntax.unit.name_of(variable));
    let exports = |op: &Op| matches!(*op, Op::Export { slot, .. } if top_level.slots[usize::from(slot)].map(Variable::Declared).as_ref() == Some(variable));
    top_level.ops.iter().any(exports)
        || syntax.neighbours.iter().flat_map(|unit| &unit.globals).any(|used| used.name == *name)
}

/// Whether a use lies in `scope`, or in a separate loop that starts the variable afresh.
fn is_confined(syntax: &Syntax, name: &str, scope: Span, used: Span, must_declare: bool) -> bool {
    let restarts = |node: Node| match node {
        Node::Statement(statement) => head_of(statement, name).filter(|head| {
            let is_separate = !head.statement.contains(scope) && head.statement.contains(used);
            is_separate && !(must_declare && head.assigned_at.is_some())
        }),
        _ => None,
    };
    scope.contains(used) || !syntax.collect(used, restarts).is_empty()
}

/// The source in which a declaration's names would be visible as `let`, and whether that is a `for` statement.
fn block_of(syntax: &Syntax, declaration: Span) -> Option<(Span, bool)> {
    let is_it = |statement: &Stmt| matches!(statement, Stmt::Decl(Decl::Var(each)) if span_of(&**each) == declaration);
    let heads = |body: &Stmt| declaration.end <= span_of(body).start;
    let scope = |node: Node| match node {
        Node::Statement(Stmt::Block(block)) if block.stmts.iter().any(is_it) => Some((span_of(block), false)),
        Node::Statement(Stmt::For(each)) if heads(&each.body) => Some((span_of(each), true)),
        Node::Statement(Stmt::ForIn(each)) if heads(&each.body) => Some((span_of(each), true)),
        Node::Statement(Stmt::ForOf(each)) if heads(&each.body) => Some((span_of(each), true)),
        _ => None,
    };
    syntax.collect(declaration, scope).into_iter().rfind(|(scope, _)| scope.contains(declaration))
}

fn can_become_let(syntax: &Syntax, fault: &Fault, declaration: &VarDecl) -> bool {
    let Some((scope, is_head)) = block_of(syntax, span_of(declaration)) else { return false };
    let owner = fault.first().owner.index;
    declaration.decls.iter().all(|declarator| {
        let mut names = Vec::new();
        bound_names(&declarator.name, &mut |bound| names.push(&bound.sym));
        let declared = span_of(declarator);
        // Without a first value, a `var` keeps that of the turn before.
        (is_head || declarator.init.is_some())
            && names.into_iter().all(|name| {
                let mut bindings = syntax.unit.bindings.iter();
                let found =
                    bindings.position(|each| (&each.name, each.function, each.kind) == (name, owner, BindingKind::Var));
                let Some(variable) = found.map(|binding| Variable::Declared(binding as u32)) else { return false };
                let keeps_meaning = |each: &Use| {
                    let is_inner = each.function != owner;
                    let is_early = scope.contains(each.span) && each.span.start < declared.end;
                    let waits = is_inner && (declared.contains(each.span) || fault.is_in_callback(each.span));
                    let initializes = each.writes && (is_head || declared.contains(each.span));
                    !(is_inner && each.writes)
                        && (!is_early || waits || initializes)
                        && is_confined(syntax, name, scope, each.span, true)
                };
                !is_shared(syntax, &variable) && uses_of(syntax, &variable).iter().all(keeps_meaning)
            })
    })
}
