//! Pitfalls, one file each. A rule reads what the simulation observed, and may propose edits for a [`Fixer`] to try.

mod async_for_each;
mod callback_called_now;
mod escapes_try;
mod missing_await;
mod never_settles;
mod order_race;
mod starves_loop;
mod timer_overflow;
mod uncaught_error;
mod unhandled_rejection;
mod var_in_loop;

mod evidence;
mod fix;
mod ignore;
mod runs;
mod syntax;
mod variables;

use std::cell::OnceCell;

pub use fix::{Fixer, apply_edits};

use self::evidence::Evidence;
use self::fix::Proposal;
use self::ignore::Ignores;
use self::syntax::Syntax;
use crate::span_index::SpanIndex;
use crate::trace::Simulation;
use crate::{Finding, LineIndex, Request, RuleInfo, Span};

struct Rule {
    info: RuleInfo,
    check: fn(&Evidence) -> Vec<Found>,
}

macro_rules! rules {
    ($($rule:ident),*) => {
        const ALL: &[Rule] = &[$($rule::RULE),*];
        pub const RULES: &[RuleInfo] = &[$($rule::RULE.info),*];
    };
}

rules!(
    var_in_loop,
    async_for_each,
    missing_await,
    escapes_try,
    unhandled_rejection,
    never_settles,
    callback_called_now,
    starves_loop,
    timer_overflow,
    uncaught_error,
    order_race
);

type Propose = Box<dyn Fn(&Syntax) -> Vec<Proposal>>;

/// What a rule has found. Its fixes need the syntax tree, so they are worked out only when somebody asks.
struct Found {
    span: Span,
    message: String,
    related: Vec<(Span, String)>,
    propose: Option<Propose>,
}

impl Found {
    fn new(span: Span, message: String) -> Self {
        Self { span, message, related: Vec::new(), propose: None }
    }

    fn related(mut self, span: Span, label: String) -> Self {
        self.related.push((span, label));
        self
    }

    /// `propose` lists the best first.
    fn fixed_by<P: IntoIterator<Item = Proposal>>(self, propose: impl Fn(&Syntax) -> P + 'static) -> Self {
        Self { propose: Some(Box::new(move |syntax| propose(syntax).into_iter().collect())), ..self }
    }
}

/// A finding as users see it, with what can propose its fixes.
struct Fixable {
    finding: Finding,
    propose: Option<Propose>,
}

pub(crate) fn findings(request: &Request, simulations: &[Simulation]) -> Vec<Finding> {
    let found = check(&Evidence::of_each(request, simulations, &OnceCell::new()));
    unsilenced(request, found.into_iter().map(|each| each.finding).collect())
}

fn unsilenced(request: &Request, mut findings: Vec<Finding>) -> Vec<Finding> {
    if findings.is_empty() {
        return Vec::new();
    }
    let ignores = Ignores::new(request.text);
    findings.retain(|finding| !ignores.silences(finding));
    findings
}

/// Every finding, in source order and ignored or not.
fn check(programs: &[Evidence]) -> Vec<Fixable> {
    let mut all = Vec::new();
    for evidence in programs {
        for Rule { info, check } in ALL {
            for Found { span, message, related, propose } in check(evidence) {
                let head = |span| first_line(evidence.lines(), span);
                let related = related.into_iter().map(|(span, label)| (head(span), label)).collect();
                let finding = Finding { rule: info.id, severity: info.severity, span: head(span), message, related };
                all.push(Fixable { finding, propose });
            }
        }
    }
    all.sort_by_key(|each| each.finding.key());
    all.dedup_by_key(|each| each.finding.key());
    // Where another rule names the cause of a crash, the crash itself is no news.
    let is_cause =
        |finding: &&Finding| [callback_called_now::RULE.info.id, missing_await::RULE.info.id].contains(&finding.rule);
    let causes: SpanIndex<()> = all.iter().map(|each| &each.finding).filter(is_cause).map(|cause| cause.span).collect();
    all.retain(|Fixable { finding, .. }| {
        finding.rule != uncaught_error::RULE.info.id || causes.within(finding.span).next().is_none()
    });
    all
}

/// A squiggle under a whole callback would hide everything in it.
fn first_line(lines: &LineIndex, span: Span) -> Span {
    Span::new(span.start, span.end.min(lines.line_span(lines.line_of(span.start)).end))
}
