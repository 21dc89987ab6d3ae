//! A callback that outlives its turn of a loop reads a variable that the loop has since changed.

mod capture;
mod head;
mod survey;
mod use_let;

use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};

use self::survey::Surveys;
use super::fix::Correction;
use super::runs::usual_run;
use super::{Evidence, Found, Proposal, Rule};
use crate::bytecode::Variable;
use crate::span_index::SpanIndex;
use crate::trace::{LateRead, Observation};
use crate::{RuleInfo, Severity, Span};

pub(super) const RULE: Rule = Rule {
    info: RuleInfo {
        id: "var-in-loop",
        severity: Severity::Warning,
        summary: "A deferred callback reads a variable that its loop has since changed",
    },
    check,
};

/// The late reads of one variable of one loop.
struct Fault {
    name: String,
    /// The first in which it shows.
    timeline: usize,
    /// In source order.
    reads: Vec<LateRead>,
    /// The console calls that show it.
    calls: IndexSet<Span>,
}

/// By loop and variable.
type Faults<'a> = IndexMap<(Span, &'a Variable), Fault>;

impl Fault {
    fn first(&self) -> &LateRead {
        &self.reads[0]
    }

    fn is_in_callback(&self, span: Span) -> bool {
        self.reads.iter().any(|late| late.callback.contains(span))
    }
}

fn check(evidence: &Evidence) -> Vec<Found> {
    let mut faults: Faults = IndexMap::default();
    for &(timeline, observation) in &evidence.observed {
        let Observation::LateRead(late) = observation else { continue };
        let name = || evidence.simulation.units[late.owner.unit as usize].code.name_of(&late.variable).to_string();
        let fault = || Fault { name: name(), timeline, reads: Vec::new(), calls: IndexSet::default() };
        faults.entry((late.looped, &late.variable)).or_insert_with(fault).reads.push(late.clone());
    }
    faults.values_mut().for_each(|fault| fault.reads.sort_by_key(|late| late.read));
    find_affected_calls(evidence, &mut faults);
    let surveys = Rc::new(Surveys::default());
    faults.into_values().map(|fault| describe(evidence, fault, surveys.clone())).collect()
}

/// Gives each fault the console calls that hold one of its late reads, or else those that print next after one.
fn find_affected_calls<'a>(evidence: &Evidence<'a>, faults: &mut Faults<'a>) {
    let mut printed: FxHashMap<usize, SpanIndex<()>> = FxHashMap::default();
    for timeline in IndexSet::<usize>::from_iter(faults.values().map(|fault| fault.timeline)) {
        let (mut calls, mut just_read) = (FxHashSet::default(), Vec::new());
        for event in usual_run(evidence.graph(timeline)) {
            if let Some(Observation::LateRead(late)) = event.observation() {
                let fault = faults.get_index_of(&(late.looped, &late.variable));
                just_read.extend(fault.filter(|&fault| faults[fault].timeline == timeline));
            } else if let Some(call) = event.print().map(|print| evidence.simulation.own_span(print)) {
                calls.insert(call);
                just_read.drain(..).for_each(|fault| faults[fault].calls.extend([call]));
            }
        }
        printed.insert(timeline, calls.into_iter().collect());
    }
    for fault in faults.values_mut() {
        let holding = fault.reads.iter().flat_map(|late| printed[&fault.timeline].around(late.read));
        let holding: IndexSet<Span> = holding.map(|(call, _)| call).collect();
        if !holding.is_empty() {
            fault.calls = holding;
        }
    }
}

fn describe(evidence: &Evidence, fault: Fault, surveys: Rc<Surveys>) -> Found {
    let (locale, first) = (evidence.locale, fault.first());
    let reason = if first.loop_waits { locale.runs_after_turn() } else { locale.runs_after_loop() };
    let message = match evidence.outputs().of_calls(fault.timeline, fault.calls.iter().copied()) {
        Some(output) => locale.late_read_prints(&fault.name, output, reason),
        None => locale.late_read(&fault.name, reason),
    };
    let mut found = Found::new(first.read, message).related(first.looped, locale.loop_changes(&fault.name));
    if evidence.line(first.callback) != evidence.line(first.read) {
        found = found.related(first.callback, locale.made_in_turn());
    }
    let timeline = evidence.simulation.timelines[fault.timeline].function;
    let correction = Correction { timeline, calls: fault.calls.iter().copied().collect() };
    found.fixed_by(move |syntax| {
        let alternatives = [
            (locale.use_let(), use_let::edits(syntax, &surveys, &fault)),
            (locale.capture_each_turn(&fault.name), capture::in_constant(syntax, &fault)),
            (locale.pass_to_timer(&fault.name), capture::in_timer(syntax, &fault)),
        ];
        let proposal = |(title, edits)| Some(Proposal { title, edits: edits?, corrects: Some(correction.clone()) });
        alternatives.into_iter().filter_map(proposal).collect::<Vec<_>>()
    })
}
