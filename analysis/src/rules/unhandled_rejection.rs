//! In every run, a promise is rejected and has no handler when the host looks.

use super::{Evidence, Found, Rule};
use crate::trace::Observation;
use crate::{FileKind, Host, RuleInfo, Severity};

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
    let is_fault = |_, each: &Observation| {
        let Observation::Unhandled { at, error } = each else { return false };
        // A fence is often a fragment, whose objects are set up elsewhere.
        let is_fragment = evidence.request.kind == FileKind::Markdown && evidence.error(error).starts_with("TypeError");
        !is_fragment && !evidence.is_foreign_global(*at)
    };
    evidence.certain(is_fault).into_iter().filter_map(found).collect()
}
