//! Code waits for a promise whose resolving functions nothing holds any more.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use super::{Evidence, Found, Rule};
use crate::trace::{CauseKind, Observation, Simulation};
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
    let ended = LazyCell::new(|| ended_waits(evidence.simulation));
    let found = |&(timeline, observation): &(usize, &Observation)| {
        let &Observation::Stuck { wait } = observation else { return None };
        // A wait that ends in other runs may be stuck only on a path that real arguments never take.
        let is_certain = !ended.contains(&wait) || evidence.in_every_run(timeline, |other| other == observation);
        is_certain.then(|| Found::new(wait, evidence.locale.waits_for_ever()))
    };
    evidence.observed.iter().filter_map(found).collect()
}

/// The `await`s and `then`s whose job some run has queued.
fn ended_waits(simulation: &Simulation) -> FxHashSet<Span> {
    let resumed = simulation.causes.iter().filter(|cause| matches!(cause.kind, CauseKind::Await | CauseKind::Reaction));
    resumed.filter_map(|cause| cause.site).map(|site| simulation.site(site).span).collect()
}
