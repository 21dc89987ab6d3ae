//! A delay does not fit in 32 bits, so the timer fires far too soon.

use super::{Evidence, Found, Rule};
use crate::trace::Observation;
use crate::{RuleInfo, Severity};

pub(super) const RULE: Rule = Rule {
    info: RuleInfo {
        id: "timer-overflow", severity: Severity::Warning, summary: "A delay exceeds 2³¹−1 milliseconds"
    },
    check,
};

fn check(evidence: &Evidence) -> Vec<Found> {
    let found = |observation: &Observation| {
        let Observation::LongDelay { call, asked, actual } = observation else { return None };
        Some(Found::new(*call, evidence.locale.delay_overflows(asked, actual)))
    };
    evidence.observations().filter_map(found).collect()
}
