//! A promise is tested, computed with or looked into as if it were its result.

use super::{Evidence, Found, Proposal, Rule};
use crate::trace::{Observation, PromiseUse};
use crate::{RuleInfo, Severity};

pub(super) const RULE: Rule = Rule {
    info: RuleInfo {
        id: "missing-await",
        severity: Severity::Warning,
        summary: "A promise is used as a condition or an operand",
    },
    check,
};

fn check(evidence: &Evidence) -> Vec<Found> {
    let locale = evidence.locale;
    let found = |observation: &Observation| {
        let &Observation::PromiseUsed { operand, made_by, usage } = observation else { return None };
        let code = evidence.quote(operand);
        let message = match usage {
            PromiseUse::Condition => locale.promise_as_condition(code),
            PromiseUse::Operand => locale.promise_as_operand(code),
            PromiseUse::Predicate => return Some(Found::new(operand, locale.promise_as_verdict())),
            PromiseUse::Member => locale.promise_as_object(code),
        };
        let (mut found, source) = (Found::new(operand, message), made_by.unwrap_or(operand));
        if source != operand {
            found = found.related(source, locale.promise_made_here());
        }
        Some(found.fixed_by(move |syntax| Some(Proposal::reordering(locale.add_await(), syntax.awaiting(source)?))))
    };
    evidence.observations().filter_map(found).collect()
}
