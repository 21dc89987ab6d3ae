//! Simulating a text with some proposals applied, and judging what they did.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::coverage::{Unstarted, same_coverage};
use super::edits::{Shifts, apply_edits};
use super::{Candidate, Correction, Fixer};
use crate::rules::check;
use crate::rules::evidence::Evidence;
use crate::rules::runs::usual_run;
use crate::span_index::SpanIndex;
use crate::trace::{Destination, Ending, Event, Observation, Simulation};
use crate::{Error, Finding, Fix, Severity, Span};

pub(super) enum Verdict<'a> {
    Sound(Outcome<'a>),
    /// The findings at these positions are still there, or their code was no longer simulated.
    Unproven(FxHashSet<usize>),
    /// Some candidate breaks the syntax, adds a finding or an error, or changes more than a safe fix may.
    Harmful,
}

pub(super) struct Outcome<'a> {
    pub after: Box<Fixer<'a>>,
    shifts: Shifts,
}

/// No two of the candidates touch, and either all are safe or none is.
pub(super) fn run<'a>(before: &Fixer<'a>, candidates: &[&Candidate]) -> Result<Verdict<'a>, Error> {
    let mut edits: Vec<_> = candidates.iter().flat_map(|candidate| &candidate.proposal.edits).collect();
    edits.sort_by_key(|edit| edit.span);
    let shifts = Shifts::new(&edits);
    let after = match before.edited(apply_edits(&before.text, edits), &same_coverage(&before.simulations, &shifts)) {
        // A fence that no longer parses is left out with no error.
        Ok(after) if after.simulations.len() == before.simulations.len() => after,
        Err(Error::Cancelled) => return Err(Error::Cancelled),
        Ok(_) | Err(_) => return Ok(Verdict::Harmful),
    };
    let outcome = Outcome { after: Box::new(after), shifts };
    let unproven = outcome.unproven(before, candidates);
    Ok(if !unproven.is_empty() {
        Verdict::Unproven(unproven)
    } else if outcome.is_harmless(before, candidates) {
        Verdict::Sound(outcome)
    } else {
        Verdict::Harmful
    })
}

impl Outcome<'_> {
    fn unproven(&self, before: &Fixer, candidates: &[&Candidate]) -> FxHashSet<usize> {
        let moved = |span: Span| self.shifts.moved(span);
        let unseen = Unstarted::among(&self.after.simulations, |span| span).map_or_else(Vec::new, |unstarted| {
            let (request, lines) = (before.request(), OnceCell::new());
            let mut old = Evidence::of_each(&request, &before.simulations, &lines);
            old.iter_mut().for_each(|evidence| evidence.keep_timelines(|span| unstarted.holds(moved(span))));
            check(&old)
        });
        let left = self.after.found.iter().map(|each| (each.finding.rule, each.finding.span));
        let left = Places::of(left.chain(unseen.iter().map(|each| (each.finding.rule, moved(each.finding.span)))));
        candidates.iter().filter(|each| left.has(each.rule, moved(each.target))).map(|each| each.position).collect()
    }

    fn is_harmless(&self, before: &Fixer, candidates: &[&Candidate]) -> bool {
        let (after, moved) = (&self.after, |span: Span| self.shifts.moved(span));
        let (requests, lines) = ([before.request(), after.request()], [OnceCell::new(), OnceCell::new()]);
        let old = Evidence::of_each(&requests[0], &before.simulations, &lines[0]);
        let mut new = Evidence::of_each(&requests[1], &after.simulations, &lines[1]);
        let comparable = Unstarted::among(&before.simulations, moved).map(|unstarted| {
            new.iter_mut().for_each(|evidence| evidence.keep_timelines(|span| !unstarted.holds(span)));
            check(&new)
        });
        let findings = || comparable.as_ref().unwrap_or(&after.found).iter().map(|each| &each.finding);

        // A crash hides the same mistake further on, which is then not the fix's doing.
        let mut hidden_rules: FxHashSet<_> =
            candidates.iter().map(|candidate| (before.program_at(candidate.target), candidate.rule)).collect();
        let is_crash = |each: &Observation| matches!(each, Observation::Uncaught { .. });
        hidden_rules.retain(|&(program, _)| old[program].in_every_run(0, is_crash));
        let was_hidden = |finding: &Finding| hidden_rules.contains(&(after.program_at(finding.span), finding.rule));

        let known = Places::of(before.found.iter().map(|each| (each.finding.rule, moved(each.finding.span))));
        let is_known = |finding: &Finding| known.has(finding.rule, finding.span);
        let uncovered = findings().filter(|finding| was_hidden(finding)).map(|finding| finding.span);
        let explained: SpanIndex<()> = old.iter().flat_map(failures).map(moved).chain(uncovered).collect();

        let is_safe = candidates.iter().any(|candidate| candidate.is_safe());
        let mut programs = before.simulations.iter().zip(&after.simulations);
        findings().all(|finding| finding.severity == Severity::Hint || is_known(finding) || was_hidden(finding))
            && new.iter().flat_map(failures).all(|at| explained.touches(at))
            && programs.all(|(old, new)| (crashes(old) || !crashes(new)) && (!is_safe || starts_alike(old, new)))
    }

    /// The candidates of this trial as fixes, whose titles say what is now printed where that is known.
    pub fn fixes(&self, candidates: &[&Candidate]) -> Vec<Fix> {
        let (request, lines) = (self.after.request(), OnceCell::new());
        let programs = Evidence::of_each(&request, &self.after.simulations, &lines);
        let fix = |candidate: &&Candidate| {
            let evidence = &programs[self.after.program_at(self.shifts.moved(candidate.target))];
            let output = match &candidate.proposal.corrects {
                Some(Correction { timeline, calls }) => {
                    evidence.simulation.timeline_of(*timeline).and_then(|timeline| {
                        evidence.outputs().of_calls(timeline, calls.iter().map(|&call| self.shifts.moved(call)))
                    })
                }
                None => evidence.outputs().of_top_level(),
            };
            let title = candidate.proposal.title.clone();
            let title = output.map(|output| evidence.locale.fix_prints(&title, output)).unwrap_or(title);
            Fix { title, safe: candidate.is_safe(), edits: candidate.proposal.edits.clone() }
        };
        candidates.iter().map(fix).collect()
    }
}

/// Where each rule has findings.
struct Places(FxHashMap<&'static str, SpanIndex<()>>);

impl Places {
    fn of(findings: impl Iterator<Item = (&'static str, Span)>) -> Self {
        let mut by_rule: FxHashMap<_, Vec<Span>> = FxHashMap::default();
        findings.for_each(|(rule, span)| by_rule.entry(rule).or_default().push(span));
        Self(by_rule.into_iter().map(|(rule, spans)| (rule, spans.into_iter().collect())).collect())
    }

    fn has(&self, rule: &str, span: Span) -> bool {
        self.0.get(rule).is_some_and(|spans| spans.touches(span))
    }
}

/// Whether each timeline prints as it did, up to its first late read.
fn starts_alike(before: &Simulation, after: &Simulation) -> bool {
    let is_on_time = |event: &&Event| !matches!(event.observation(), Some(Observation::LateRead(_)));
    before.timelines.iter().all(|old| {
        // A safe fix adds no function, so functions keep their numbers.
        let Some(new) = after.timeline_of(old.function) else { return true };
        let old = usual_run(&old.graph).take_while(is_on_time).filter_map(Event::print);
        let mut pairs = old.zip(usual_run(&after.timelines[new].graph).filter_map(Event::print));
        // A value that could not be followed before may be known now.
        pairs.all(|(old, new)| old.text == new.text || old.text.contains('?'))
    })
}

/// Where any run raises an error that nothing catches.
fn failures(evidence: &Evidence) -> impl Iterator<Item = Span> {
    evidence.observations().filter_map(|observation| match observation {
        Observation::Uncaught { at, .. } | Observation::Unhandled { at, .. } | Observation::Misnamed { at, .. } => {
            Some(*at)
        }
        _ => None,
    })
}

/// Whether some run of the top level dies.
fn crashes(simulation: &Simulation) -> bool {
    simulation.timelines[0].graph.edges().any(|edge| matches!(edge.to, Destination::End(Ending::Uncaught { .. })))
}
