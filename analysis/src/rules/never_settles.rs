//! Code waits for a promise whose resolving functions nothing holds any more.

use super::{Evidence, Found, Rule};
use crate::trace::{CauseKind, Observation};
use crate::{RuleInfo, Severity, Span};

pub(super) const RULE: Rule = Rule {
    info: RuleInfo {
        id: "never-settles",
        severity: Severity::Warning,
        summary: "Code waits on a promise that nothing can settle",
    },
    check,
};

fn check(evidence: &Evidence) -> Vec<Found> {
    let found = |&(timeline, observation): &(usize, &Observation)| {
        let &Observation::Stuck { wait } = observation else { return None };
        // A wait that ends in other runs may be stuck only on a path that real arguments never take.
        let is_certain = evidence.in_every_run(timeline, |other| other == observation) || !ever_ends(evidence, wait);
        is_certain.then(|| Found::new(wait, evidence.locale.waits_for_ever()))
    };
    evidence.observed.iter().filter_map(found).collect()
}

fn ever_ends(evidence: &Evidence, wait: Span) -> bool {
    let simulation = evidence.simulation;
    let resumed = simulation.causes.iter().filter(|cause| matches!(cause.kind, CauseKind::Await | CauseKind::Reaction));
    let mut sites = resumed.filter_map(|cause| cause.site);
    sites.any(|site| simulation.units[site.unit as usize].code.sites[site.index as usize].span == wait)
}
