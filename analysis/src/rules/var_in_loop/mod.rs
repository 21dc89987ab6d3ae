//! A callback that outlives its turn of a loop reads a variable that the loop has since changed.

mod capture;
mod use_let;

use indexmap::IndexMap;

use super::evidence::{Evidence, observation};
use super::{Found, Proposal, Rule};
use crate::trace::{Event, LateRead, Observation};
use crate::{RuleInfo, Severity, Span};

pub(super) const RULE: Rule = Rule {
    info: RuleInfo {
        id: "var-in-loop",
        severity: Severity::Warning,
        summary: "A deferred callback reads a variable that its loop has since changed",
    },
    check,
};

/// The late reads of one variable of one loop, in source order.
struct Fault {
    name: String,
    reads: Vec<LateRead>,
}

impl Fault {
    fn first(&self) -> &LateRead {
        &self.reads[0]
    }

    fn is_in_callback(&self, span: Span) -> bool {
        self.reads.iter().any(|late| late.callback.contains(span))
    }
}

fn check(evidence: &Evidence) -> Vec<Found> {
    let mut by_variable: IndexMap<_, (usize, Vec<LateRead>)> = IndexMap::new();
    for &(timeline, observation) in &evidence.observed {
        if let Observation::LateRead(late) = observation {
            by_variable.entry((late.looped, &late.variable)).or_insert((timeline, Vec::new())).1.push(late.clone());
        }
    }
    by_variable.into_values().map(|(timeline, reads)| describe(evidence, timeline, reads)).collect()
}

fn describe(evidence: &Evidence, timeline: usize, mut reads: Vec<LateRead>) -> Found {
    reads.sort_by_key(|late| late.read);
    let (locale, first) = (evidence.locale, reads[0].clone());
    let unit = &evidence.simulation.units[first.owner.unit as usize].code;
    let fault = Fault { name: unit.name_of(&first.variable).to_string(), reads };
    let waits = unit.function(first.owner.index).loops.iter().any(|each| each.span == first.looped && each.suspends);
    let reason = if waits { locale.runs_after_turn() } else { locale.runs_after_loop() };
    let calls = affected_calls(evidence, timeline, &fault);
    let message = match evidence.output(timeline, |call| calls.contains(&call)) {
        Some(output) => locale.late_read_prints(&fault.name, output, reason),
        None => locale.late_read(&fault.name, reason),
    };
    let mut found = Found::new(first.read, message).related(first.looped, locale.loop_changes(&fault.name));
    if evidence.line(first.callback) != evidence.line(first.read) {
        found = found.related(first.callback, locale.made_in_turn());
    }
    found.fixed_by(move |syntax| {
        let alternatives = [
            (locale.use_let(), use_let::edits(syntax, &fault)),
            (locale.capture_each_turn(&fault.name), capture::in_constant(syntax, &fault)),
            (locale.pass_to_timer(&fault.name), capture::in_timer(syntax, &fault)),
        ];
        let proposal = |(title, edits)| Some(Proposal { title, edits: edits?, corrects: Some(calls.clone()) });
        alternatives.into_iter().filter_map(proposal).collect::<Vec<_>>()
    })
}

/// The console calls that show the fault: those that hold a late read, or else those that print next after one.
fn affected_calls(evidence: &Evidence, timeline: usize, fault: &Fault) -> Vec<Span> {
    let (mut holding, mut following) = (Vec::new(), Vec::new());
    let mut has_read = false;
    for event in evidence.usual_run(timeline) {
        has_read |= matches!(observation(event), Some(Observation::LateRead(late)) if fault.reads.contains(late));
        if let Event::Print(print) = event {
            let call = evidence.print_span(print);
            let is_next = std::mem::take(&mut has_read);
            if fault.reads.iter().any(|late| call.contains(late.read)) && !holding.contains(&call) {
                holding.push(call);
            } else if is_next && !following.contains(&call) {
                following.push(call);
            }
        }
    }
    if holding.is_empty() { following } else { holding }
}
