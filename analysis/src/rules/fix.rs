//! Trying each proposed fix: the edited text is parsed and simulated before the fix is offered.

use std::cell::OnceCell;

use super::check;
use super::evidence::{Evidence, observation};
use super::syntax::Syntax;
use crate::entry::simulate;
use crate::trace::{Destination, Ending, Event, Observation, Simulation};
use crate::{Edit, Error, Finding, Fix, ModuleKind, Options, Request, Severity, Span, source};

pub(super) struct Proposal {
    pub title: String,
    pub edits: Vec<Edit>,
    /// Set for a safe fix: the console calls whose output it is meant to change.
    pub corrects: Option<Vec<Span>>,
}

impl Proposal {
    /// A fix that changes when something runs.
    pub fn reordering(title: String, edits: Vec<Edit>) -> Self {
        Self { title, edits, corrects: None }
    }

    /// Where a span of the old text lies in the new.
    fn moved(&self, span: Span) -> Span {
        let growth = |edit: &Edit| edit.text.len() as i64 - edit.span.range().len() as i64;
        let shift = |offset: u32| {
            let earlier = self.edits.iter().filter(|edit| edit.span.end <= offset);
            (i64::from(offset) + earlier.map(growth).sum::<i64>()) as u32
        };
        Span::new(shift(span.start), shift(span.end))
    }

    fn apply(&self, text: &str) -> String {
        let mut edited = text.to_owned();
        self.edits.iter().rev().for_each(|edit| edited.replace_range(edit.span.range(), &edit.text));
        edited
    }
}

/// The fixes for a finding that simulation bears out, best first.
pub fn fixes(request: &Request, finding: &Finding) -> Result<Vec<Fix>, Error> {
    let options = Options { find_pitfalls: true, focus: None, ..request.options.clone() };
    let request = Request { options: &options, ..*request };
    let programs = source::programs(request.text, request.kind)?;
    let mut scripts = programs.iter().flat_map(|program| &program.scripts);
    let Some(script) = scripts.find(|script| script.span.contains(finding.span)) else { return Ok(Vec::new()) };
    let Some(simulation) = simulate_around(&request, finding.span)? else { return Ok(Vec::new()) };
    let (findings, proposers): (Vec<_>, Vec<_>) =
        check(&request, std::slice::from_ref(&simulation)).into_iter().unzip();
    let position = findings.iter().position(|found| (found.rule, found.span) == (finding.rule, finding.span));
    let lines = OnceCell::new();
    let before = Evidence::new(&request, &simulation, &lines);
    let (Some(propose), Some(unit)) = (position.and_then(|at| proposers[at].as_ref()), before.unit_at(finding.span))
    else {
        return Ok(Vec::new());
    };
    let syntax = Syntax {
        text: request.text,
        locale: options.locale,
        parsed: &source::parse(request.text, script)?,
        unit,
        neighbours: before.own_units().filter(|&other| !std::ptr::eq(other, unit)).collect(),
        is_module: script.module_kind.unwrap_or(simulation.module_kind) == ModuleKind::Module,
    };
    let trial = Trial { before, findings: &findings, target: finding };
    propose(&syntax).into_iter().filter_map(|proposal| trial.run(proposal).transpose()).collect()
}

fn simulate_around(request: &Request, span: Span) -> Result<Option<Simulation>, Error> {
    Ok(simulate(request)?.0.into_iter().find(|simulation| simulation.timelines[0].span.touches(span)))
}

struct Trial<'a> {
    before: Evidence<'a>,
    findings: &'a [Finding],
    target: &'a Finding,
}

impl Trial<'_> {
    fn run(&self, mut proposal: Proposal) -> Result<Option<Fix>, Error> {
        proposal.edits.sort_by_key(|edit| edit.span);
        let text = proposal.apply(self.before.request.text);
        let request = Request { text: &text, ..*self.before.request };
        let simulation = match simulate_around(&request, proposal.moved(self.target.span)) {
            Ok(Some(simulation)) => simulation,
            Err(Error::Cancelled) => return Err(Error::Cancelled),
            Ok(None) | Err(_) => return Ok(None),
        };
        let lines = OnceCell::new();
        let after = Evidence::new(&request, &simulation, &lines);
        let is_safe = proposal.corrects.is_some();
        if !self.only_removes_target(&proposal, &after) || (is_safe && !self.starts_alike(&after)) {
            return Ok(None);
        }
        let title = match self.result(&proposal, &after) {
            Some(output) => after.locale.fix_prints(proposal.title, output),
            None => proposal.title,
        };
        Ok(Some(Fix { title, safe: is_safe, edits: proposal.edits }))
    }

    fn only_removes_target(&self, proposal: &Proposal, after: &Evidence) -> bool {
        let is_moved =
            |old: &Finding, new: &Finding| old.rule == new.rule && proposal.moved(old.span).touches(new.span);
        let findings: Vec<Finding> =
            check(after.request, std::slice::from_ref(after.simulation)).into_iter().map(|found| found.0).collect();
        // A crash hides the same mistake further on, which is then not the fix's doing.
        let crashed = self.before.in_every_run(0, |each| matches!(each, Observation::Uncaught { .. }));
        let was_hidden = |new: &Finding| crashed && new.rule == self.target.rule;
        let is_old = |new: &Finding| self.findings.iter().any(|old| is_moved(old, new));
        let is_explained = |at: Span| {
            failures(&self.before).any(|old| proposal.moved(old).touches(at))
                || findings.iter().any(|new| was_hidden(new) && at.touches(new.span))
        };
        !findings.iter().any(|new| is_moved(self.target, new))
            && findings.iter().all(|new| new.severity == Severity::Hint || is_old(new) || was_hidden(new))
            && failures(after).all(is_explained)
            && (crashes(&self.before) || !crashes(after))
    }

    /// Whether each timeline prints as it did, up to its first late read.
    fn starts_alike(&self, after: &Evidence) -> bool {
        let text = |event: &Event| if let Event::Print(print) = event { Some(print.text.clone()) } else { None };
        let is_on_time = |event: &&Event| !matches!(observation(event), Some(Observation::LateRead(_)));
        same_timelines(&self.before, after).all(|(old, new)| {
            let start: Vec<_> = self.before.usual_run(old).take_while(is_on_time).filter_map(text).collect();
            let mut pairs = start.into_iter().zip(after.usual_run(new).filter_map(text));
            // A value that could not be followed before may be known now.
            pairs.all(|(old, new)| old == new || old.contains('?'))
        })
    }

    fn result(&self, proposal: &Proposal, after: &Evidence) -> Option<String> {
        match &proposal.corrects {
            Some(calls) => {
                let is_corrected = |call: Span| calls.iter().any(|&old| proposal.moved(old).start == call.start);
                (0..after.simulation.timelines.len()).find_map(|timeline| after.output(timeline, is_corrected))
            }
            None => after.output(0, |_| true),
        }
    }
}

/// A safe fix adds no function, so functions keep their numbers.
fn same_timelines<'a>(before: &'a Evidence, after: &'a Evidence) -> impl Iterator<Item = (usize, usize)> {
    before.simulation.timelines.iter().enumerate().filter_map(|(old, timeline)| {
        Some((old, after.simulation.timelines.binary_search_by_key(&timeline.function, |each| each.function).ok()?))
    })
}

/// Where any run raises an error that nothing catches.
fn failures(evidence: &Evidence) -> impl Iterator<Item = Span> {
    evidence.observed.iter().filter_map(|(_, observation)| match observation {
        Observation::Uncaught { at, .. } | Observation::Unhandled { at, .. } | Observation::Misnamed { at, .. } => {
            Some(*at)
        }
        _ => None,
    })
}

/// Whether some run of the top level dies.
fn crashes(evidence: &Evidence) -> bool {
    evidence.graph(0).edges().any(|edge| matches!(edge.to, Destination::End(Ending::Uncaught { .. })))
}
