//! A throw or a rejection passes the `try` block or the executor that seems to cover it.

use swc_ecma_ast::Stmt;

use super::syntax::{Syntax, insert};
use super::{Evidence, Found, Proposal, Rule};
use crate::source::span_of;
use crate::trace::{Escape, Observation, Route};
use crate::{RuleInfo, Severity, Span};

pub(super) const RULE: Rule = Rule {
    info: RuleInfo {
        id: "escapes-try",
        severity: Severity::Warning,
        summary: "An error passes the `try` or executor that seems to cover it",
    },
    check,
};

fn check(evidence: &Evidence) -> Vec<Found> {
    let escapes = evidence.observations().filter_map(|observation| match observation {
        Observation::Escaped(escape) if !evidence.is_foreign_global(escape.at) => Some(escape),
        _ => None,
    });
    escapes.map(|escape| describe(evidence, escape)).collect()
}

fn describe(evidence: &Evidence, escape: &Escape) -> Found {
    let (locale, &Escape { route, at, cover, .. }) = (evidence.locale, escape);
    let (error, line) = (evidence.error(&escape.error), evidence.line(cover));
    let message = match route {
        Route::CallbackOfTry => locale.throw_passes_try(error, line),
        Route::CallbackOfExecutor => locale.throw_passes_executor(error, line),
        Route::Returned => locale.return_passes_try(error, line),
        Route::Floating => locale.rejection_passes_try(error, line),
        Route::AsyncExecutor => return Found::new(at, locale.async_executor_loses(error)),
    };
    Found::new(at, message).related(cover, locale.seems_to_cover()).fixed_by(move |syntax| match route {
        Route::Returned | Route::Floating => Some(Proposal::reordering(locale.add_await(), syntax.awaiting(at)?)),
        Route::CallbackOfExecutor => reject_instead(syntax, at, cover),
        Route::CallbackOfTry | Route::AsyncExecutor => None,
    })
}

/// `throw error` becomes `return reject(error)`.
fn reject_instead(syntax: &Syntax, throw: Span, executor: Span) -> Option<Proposal> {
    let function = syntax.unit.function(syntax.function_at(executor).filter(|_| executor.contains(throw))?);
    let reject = function.slots.get(1).filter(|_| function.params > 1).copied()??;
    let opening = format!("return {}(", syntax.unit.bindings[reject as usize].name);
    syntax.statement(throw, |statement| {
        let Stmt::Throw(statement) = statement else { return None };
        let error = span_of(&statement.arg);
        let edits = vec![syntax.replace(Span::new(throw.start, error.start), &opening)?, insert(error.end, ")")];
        Some(Proposal::reordering(syntax.locale.reject_instead(), edits))
    })
}
