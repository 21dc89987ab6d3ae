//! `forEach` drops the promises that its callback returns, so the code after it runs before they settle.
//!
//! Both fixes are unsafe: they delay the rest of the function.

use swc_ecma_ast::{ArrowFunctionBody, CallExpr, Expr, Pat, Stmt};

use super::syntax::{Node, Syntax, insert};
use super::{Evidence, Found, Proposal, Rule};
use crate::bytecode::{BindingKind, Op};
use crate::source::span_of;
use crate::trace::Observation;
use crate::{Edit, RuleInfo, Severity, Span};

pub(super) const RULE: Rule = Rule {
    info: RuleInfo {
        id: "async-for-each",
        severity: Severity::Warning,
        summary: "`forEach` drops promises, and later code runs before they settle",
    },
    check,
};

fn check(evidence: &Evidence) -> Vec<Found> {
    let locale = evidence.locale;
    let found = |observation: &Observation| {
        let &Observation::DroppedPromise { call, later, is_map } = observation else { return None };
        let found = match later {
            Some(later) => Found::new(call, locale.for_each_drops(locale.line_runs_early(evidence.line(later))))
                .related(later, locale.runs_too_early()),
            None => Found::new(call, locale.for_each_drops(locale.function_ends_early())),
        };
        Some(found.fixed_by(move |syntax| propose(syntax, call, is_map)))
    };
    evidence.observations().filter_map(found).collect()
}

fn propose(syntax: &Syntax, span: Span, is_map: bool) -> Vec<Proposal> {
    let locale = syntax.locale;
    let alternatives = [
        (locale.use_for_of(), syntax.call(span, |call| for_of(syntax, call, is_map))),
        (locale.use_promise_all(), syntax.call(span, |call| promise_all(syntax, call))),
    ];
    let usable = alternatives.into_iter().filter(|_| syntax.can_await(span));
    usable.filter_map(|(title, edits)| Some(Proposal::reordering(title, edits?))).collect()
}

fn promise_all(syntax: &Syntax, call: &CallExpr) -> Option<Vec<Edit>> {
    let (span, method) = (span_of(call), call.callee.as_expr()?.as_member()?.prop.as_ident()?);
    let is_awaited = syntax.text[..span.start as usize].trim_end().ends_with("await");
    let opening = if is_awaited { "Promise.all(" } else { "await Promise.all(" };
    Some(vec![insert(span.start, opening), syntax.replace(span_of(method), "map")?, insert(span.end, ")")])
}

fn for_of(syntax: &Syntax, call: &CallExpr, is_map: bool) -> Option<Vec<Edit>> {
    let (list, [callback]) = (span_of(&call.callee.as_expr()?.as_member()?.obj), &call.args[..]) else { return None };
    let statement = statement_of(syntax, span_of(call))?;
    let (parameters, body, is_block): (Vec<&Pat>, _, _) = match &*callback.expr {
        Expr::Arrow(arrow) => {
            let is_block = matches!(*arrow.body, ArrowFunctionBody::FunctionBody(_));
            (arrow.params.iter().collect(), span_of(&arrow.body), is_block)
        }
        Expr::Fn(each) => {
            (each.function.params.iter().map(|each| &each.pat).collect(), span_of(each.function.body.as_ref()?), true)
        }
        Expr::Ident(_) => (Vec::new(), span_of(callback), false),
        _ => return None,
    };
    let item = match parameters[..] {
        [] => syntax.fresh_name("item"),
        [Pat::Ident(name)] => name.sym.to_string(),
        [pattern] => syntax.source(span_of(pattern)).to_owned(),
        _ => return None,
    };
    let (before, after) = match is_block {
        true if !can_be_inlined(syntax, span_of(callback), body) => return None,
        true => ("", String::new()),
        false if callback.expr.is_ident() => ("await ", format!("({item});")),
        false if syntax.source(body).starts_with("await ") => ("", ";".to_owned()),
        false => ("await (", ");".to_owned()),
    };
    let values = if is_map { ".values()" } else { "" };
    Some(vec![
        syntax.replace(Span::new(statement.start, list.start), format!("for (const {item} of "))?,
        syntax.replace(Span::new(list.end, body.start), format!("{values}) {before}"))?,
        syntax.replace(Span::new(body.end, statement.end), after)?,
    ])
}

/// The statement that consists of the call, awaited or not.
fn statement_of(syntax: &Syntax, call: Span) -> Option<Span> {
    let is_call = |expression: &Expr| span_of(expression.as_await_expr().map_or(expression, |each| &each.arg)) == call;
    let pick = |node: Node| match node {
        Node::Statement(Stmt::Expr(statement)) if is_call(&statement.expr) => Some(span_of(statement)),
        _ => None,
    };
    syntax.collect(call, pick).pop()
}

/// A body that returns, or has a `this`, an `arguments` or a `var` of its own, would mean something else in a loop.
fn can_be_inlined(syntax: &Syntax, callback: Span, body: Span) -> bool {
    let Some(index) = syntax.function_at(callback) else { return false };
    let function = syntax.unit.function(index);
    let own_return = |node: Node| match node {
        Node::Statement(Stmt::Return(each)) => (syntax.function_around(span_of(each)) == index).then_some(()),
        _ => None,
    };
    let is_var = |&binding: &u32| syntax.unit.bindings[binding as usize].kind == BindingKind::Var;
    function.arguments_slot.is_none()
        && !function.slots.iter().flatten().any(is_var)
        && !function.ops.contains(&Op::This)
        && syntax.collect(body, own_return).is_empty()
}
