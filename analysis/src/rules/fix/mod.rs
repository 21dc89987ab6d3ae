//! Fixes: the edited text is parsed and simulated before a proposal counts as one.

mod batch;
mod coverage;
mod edits;
mod trial;

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::VecDeque;

use self::batch::Batch;
pub use self::edits::apply_edits;
use self::trial::Verdict;
use super::evidence::Evidence;
use super::syntax::Syntax;
use super::{Fixable, check, unsilenced};
use crate::entry::{Widen, simulate_widened};
use crate::trace::{FunctionRef, Simulation};
use crate::{Cache, Edit, Error, Finding, Fix, ModuleKind, Options, Request, Span, source};

pub(super) struct Proposal {
    pub title: String,
    pub edits: Vec<Edit>,
    /// Set for a safe fix.
    pub corrects: Option<Correction>,
}

/// The console calls whose output a fix is meant to change, and the timeline that shows them.
#[derive(Clone)]
pub(super) struct Correction {
    pub timeline: Option<FunctionRef>,
    pub calls: Vec<Span>,
}

impl Proposal {
    /// A fix that changes when something runs.
    pub fn reordering(title: String, edits: Vec<Edit>) -> Self {
        Self { title, edits, corrects: None }
    }
}

/// A proposal with its edits sorted, and the finding that it answers.
struct Candidate {
    /// The finding's position among those that the caller asked about.
    position: usize,
    rule: &'static str,
    target: Span,
    proposal: Proposal,
}

impl Candidate {
    fn is_safe(&self) -> bool {
        self.proposal.corrects.is_some()
    }

    /// From the first edit to the last.
    fn extent(&self) -> Span {
        let spans = self.proposal.edits.iter().map(|edit| edit.span);
        spans.reduce(|first, last| Span::new(first.start, last.end)).unwrap_or(self.target)
    }
}

/// What is left to try for one finding, best first.
type Alternatives = VecDeque<Candidate>;

/// The pitfalls of one text. It keeps the simulation that found them, against which their fixes are tried.
pub struct Fixer<'a> {
    /// Its text and options are replaced by those below.
    origin: Request<'a>,
    text: Cow<'a, str>,
    options: Options,
    simulations: Vec<Simulation>,
    /// In source order, ignored or not.
    found: Vec<Fixable>,
}

impl<'a> Fixer<'a> {
    pub fn new(request: &Request<'a>) -> Result<Self, Error> {
        Self::of_text(request, request.text.into(), request.cache, &|_, _| {})
    }

    fn edited(&self, text: String, widen: &Widen) -> Result<Self, Error> {
        // The document's own cache must go on holding the document.
        let cache = self.origin.cache.map(Cache::fork);
        Self::of_text(&self.origin, text.into(), cache.as_ref(), widen)
    }

    fn of_text(origin: &Request<'a>, text: Cow<'a, str>, cache: Option<&Cache>, widen: &Widen) -> Result<Self, Error> {
        let options = Options { find_pitfalls: true, focus: None, ..origin.options.clone() };
        let request = Request { text: &text, options: &options, cache, ..*origin };
        let simulations = simulate_widened(&request, widen)?;
        let found = check(&Evidence::of_each(&request, &simulations, &OnceCell::new()));
        Ok(Self { origin: *origin, text, options, simulations, found })
    }

    fn request(&self) -> Request<'_> {
        Request { text: &self.text, options: &self.options, ..self.origin }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The same as [`Report::findings`](crate::Report::findings).
    pub fn findings(&self) -> Vec<Finding> {
        unsilenced(&self.request(), self.found.iter().map(|each| each.finding.clone()).collect())
    }

    /// Every fix of each finding, best first. Each is tried alone, at the cost of a simulation.
    pub fn every_fix(&self, findings: &[Finding]) -> Result<Vec<Vec<Fix>>, Error> {
        let mut fixes = vec![Vec::new(); findings.len()];
        for candidate in self.propose(findings)?.into_iter().flatten() {
            if let Verdict::Sound(outcome) = trial::run(self, &[&candidate])? {
                fixes[candidate.position].extend(outcome.fixes(&[&candidate]));
            }
        }
        Ok(fixes)
    }

    /// The best fix of each finding. They are tried together, as [`Self::fix_together`] would apply them.
    pub fn best_fixes(&self, findings: &[Finding], allow_unsafe: bool) -> Result<Vec<Option<Fix>>, Error> {
        let mut fixes = vec![None; findings.len()];
        for mut waiting in by_safety(self.propose(findings)?, allow_unsafe) {
            waiting.retain(|alternatives| fixes[alternatives[0].position].is_none());
            while !waiting.is_empty() {
                let batch = Batch::gather(self, &mut waiting)?;
                batch.fixes().for_each(|(position, fix)| fixes[position] = Some(fix));
            }
        }
        Ok(fixes)
    }

    /// The result of applying the best fix of each finding, less those that touch another, and how many that was.
    /// Unsafe fixes wait until no safe one is left. `None` if there is nothing to apply.
    pub fn fix_together(&self, findings: &[Finding], allow_unsafe: bool) -> Result<Option<(Self, usize)>, Error> {
        for mut waiting in by_safety(self.propose(findings)?, allow_unsafe) {
            if let Some(fixed) = Batch::gather(self, &mut waiting)?.into_result() {
                return Ok(Some(fixed));
            }
        }
        Ok(None)
    }

    /// The index of the simulation that covers a span.
    fn program_at(&self, span: Span) -> usize {
        self.simulations.partition_point(|simulation| simulation.timelines[0].span.end < span.start)
    }

    /// Parses each script once, and only if a finding in it can have a fix.
    fn propose(&self, findings: &[Finding]) -> Result<Vec<Alternatives>, Error> {
        let with_proposer = |(position, finding): (usize, &Finding)| {
            let known = self.found.binary_search_by_key(&finding.key(), |each| each.finding.key()).ok()?;
            Some((position, &self.found[known].finding, self.found[known].propose.as_ref()?))
        };
        let mut asked: Vec<_> = findings.iter().enumerate().filter_map(with_proposer).collect();
        asked.sort_by_key(|(_, finding, _)| finding.span);
        let mut proposed = Vec::new();
        if asked.is_empty() {
            return Ok(proposed);
        }
        for script in source::programs(&self.text, self.origin.kind)?.iter().flat_map(|program| &program.scripts) {
            let before = |offset: u32| asked.partition_point(|(_, finding, _)| finding.span.start < offset);
            let inside = &asked[before(script.span.start)..before(script.span.end)];
            let Some(first) = inside.first().map(|(_, finding, _)| finding.span) else { continue };
            let simulation = &self.simulations[self.program_at(first)];
            let (own, neighbours): (Vec<_>, _) =
                simulation.own_units().partition(|unit| unit.function(0).span.contains(first));
            let Some(unit) = own.first() else { continue };
            let is_module = script.module_kind.unwrap_or(simulation.module_kind) == ModuleKind::Module;
            let parsed = source::parse(&self.text, script)?;
            let syntax = Syntax::new(&self.request(), &parsed, unit, neighbours, is_module);
            for &(position, finding, propose) in inside {
                let candidate = |mut proposal: Proposal| {
                    proposal.edits.sort_by_key(|edit| edit.span);
                    Candidate { position, rule: finding.rule, target: finding.span, proposal }
                };
                proposed.push(propose(&syntax).into_iter().map(candidate).collect());
            }
        }
        Ok(proposed)
    }
}

/// The safe candidates, then the unsafe ones if they are allowed. Among unsafe fixes, a safe one could not be shown to
/// keep the order.
fn by_safety(proposed: Vec<Alternatives>, allow_unsafe: bool) -> [Vec<Alternatives>; 2] {
    let mut kinds = [Vec::new(), Vec::new()];
    for alternatives in proposed {
        let (safe, other): (Alternatives, Alternatives) = alternatives.into_iter().partition(Candidate::is_safe);
        kinds[0].extend((!safe.is_empty()).then_some(safe));
        kinds[1].extend((allow_unsafe && !other.is_empty()).then_some(other));
    }
    kinds
}
