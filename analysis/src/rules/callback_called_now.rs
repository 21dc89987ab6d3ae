//! `setTimeout(f())`: the function runs at once, and the scheduler gets a result that it cannot call.
//!
//! The fix is unsafe: it puts the call off.

use rustc_hash::FxHashSet;

use super::syntax::insert;
use super::{Evidence, Found, Proposal, Rule};
use crate::trace::Observation;
use crate::{RuleInfo, Severity, Span};

pub(super) const RULE: Rule = Rule {
    info: RuleInfo {
        id: "callback-called-now",
        severity: Severity::Warning,
        summary: "A scheduler is given the result of a call, not a function",
    },
    check,
};

fn check(evidence: &Evidence) -> Vec<Found> {
    let results = || {
        evidence.observations().filter_map(|observation| match *observation {
            Observation::ResultScheduled { call, scheduler, may_be_function } => {
                Some((call, scheduler, may_be_function))
            }
            _ => None,
        })
    };
    let locale = evidence.locale;
    // A factory may well return nothing when there is nothing to do.
    let factories: FxHashSet<_> = results().filter(|result| result.2).map(|result| result.0).collect();
    let found = |(call, scheduler, _): (Span, Span, bool)| {
        let callee = &evidence.request.text[scheduler.range()];
        let message = locale.called_now(evidence.quote(call), callee.rsplit('.').next().unwrap_or(callee).trim());
        let wrap = move || Proposal::reordering(locale.wrap_in_function(), vec![insert(call.start, "() => ")]);
        Found::new(call, message).fixed_by(move |_| [wrap()])
    };
    results().filter(|result| !factories.contains(&result.0)).map(found).collect()
}
