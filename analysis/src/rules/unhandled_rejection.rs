//! In every run, a promise is rejected and has no handler when the host looks.

use super::{Evidence, Found, Rule};
use crate::trace::Observation;
use crate::{Host, RuleInfo, Severity};

pub(super) const RULE: Rule = Rule {
    info: RuleInfo {
        id: "unhandled-rejection",
        severity: Severity::Error,
        summary: "A rejection certainly goes unhandled",
    },
    check,
};

fn check(evidence: &Evidence) -> Vec<Found> {
    let found = |observation: &Observation| {
        let Observation::Unhandled { at, error } = observation else { return None };
        let message = match evidence.simulation.host {
            Host::Node => evidence.locale.unhandled_in_node(evidence.error(error)),
            Host::Browser | Host::Node10 => evidence.locale.unhandled(evidence.error(error)),
        };
        Some(Found::new(*at, message))
    };
    let is_fault =
        |_, each: &Observation| matches!(*each, Observation::Unhandled { at, .. } if !evidence.is_foreign_global(at));
    evidence.certain(is_fault).into_iter().filter_map(found).collect()
}
