//! Two prints can come in either order, and only the timing of the host decides.

use super::runs::usual_run_from;
use super::{Evidence, Found, Rule};
use crate::trace::{Choice, Edge, Event, Graph, PrintEvent, RaceKind};
use crate::{RuleInfo, Severity, Span};

pub(super) const RULE: Rule = Rule {
    info: RuleInfo { id: "order-race", severity: Severity::Hint, summary: "Two prints race through host timing" },
    check,
};

/// A hint need not list every race of a timeline that has very many.
const MOST_RACES: usize = 64;
/// How many prints past a race are compared.
const MOST_COMPARED: usize = 32;

fn check(evidence: &Evidence) -> Vec<Found> {
    let mut pairs = Vec::new();
    for timeline in &evidence.simulation.timelines {
        let races = timeline.graph.nodes.iter().filter(|edges| edges.len() > 1 && is_host_race(&edges[0]));
        for edges in races.take(MOST_RACES) {
            pairs.extend(edges[1..].iter().filter_map(|other| swapped(evidence, &timeline.graph, &edges[0], other)));
        }
    }
    pairs.sort();
    let found = |(first, second): (Span, Span)| {
        Found::new(first, evidence.locale.prints_race(evidence.line(second)))
            .related(second, evidence.locale.other_racer())
    };
    pairs.into_iter().map(found).collect()
}

fn is_host_race(edge: &Edge) -> bool {
    matches!(edge.events.first(), Some(&Event::Chose(Choice::Race(kind))) if kind != RaceKind::Unseen)
}

/// The first two calls that print in one order after `usual` and in the other after `other`.
fn swapped(evidence: &Evidence, graph: &Graph, usual: &Edge, other: &Edge) -> Option<(Span, Span)> {
    let prints_after = |edge| -> Vec<&PrintEvent> {
        let is_decided_by_host = |event: &&Event| !matches!(event, Event::Chose(Choice::Race(RaceKind::Unseen)));
        let events = usual_run_from(graph, edge).take_while(is_decided_by_host);
        events.filter_map(Event::print).take(MOST_COMPARED).collect()
    };
    let [usual, other] = [usual, other].map(prints_after);
    let parting = usual.iter().zip(&other).position(|(a, b)| a.site != b.site)?;
    let (a, b) = (usual[parting], other[parting]);
    let follows = |run: &[&PrintEvent], print: &PrintEvent| run[parting..].iter().any(|later| later.site == print.site);
    let (a, b) = (follows(&usual, b) && follows(&other, a))
        .then(|| (evidence.simulation.own_span(a), evidence.simulation.own_span(b)))?;
    (a != b && a.min(b) != Span::default()).then_some((a.min(b), a.max(b)))
}
