//! Ticks or microtasks queue their own successors for ever, so the event loop never turns again.
//!
//! A budget that runs out proves nothing, as the chain may be long but finite. No test may be able to end it either.

use super::{Evidence, Found, Rule};
use crate::trace::{Destination, Observation, Stop, StopReason};
use crate::{Queue, RuleInfo, Severity};

pub(super) const RULE: Rule = Rule {
    info: RuleInfo { id: "starves-loop", severity: Severity::Error, summary: "Ticks or microtasks requeue for ever" },
    check,
};

fn check(evidence: &Evidence) -> Vec<Found> {
    let found = |observed: &[(usize, &Observation)]| {
        let mut edges = evidence.graph(observed[0].0).edges();
        let links: Vec<_> = (observed.iter())
            .filter_map(|each| match *each.1 {
                Observation::Requeued { at, queue, endless } => Some((at, queue, endless)),
                _ => None,
            })
            .collect();
        let &(at, queue, _) = links.iter().min_by_key(|link| link.0)?;
        let starves =
            edges.any(|edge| matches!(edge.to, Destination::Cut(Stop { reason: StopReason::Starved(_), .. })));
        let locale = evidence.locale;
        let message = if queue == Queue::NextTick { locale.ticks_starve() } else { locale.microtasks_starve() };
        (starves && links.iter().all(|link| link.2)).then(|| Found::new(at, message))
    };
    evidence.observed.chunk_by(|a, b| a.0 == b.0).filter_map(found).collect()
}
