//! Pitfalls, one file each. A rule reads what the simulation observed, and may propose edits for [`fixes`] to try.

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
mod syntax;

pub use fix::fixes;

use self::evidence::Evidence;
use self::fix::Proposal;
use self::ignore::Ignores;
use self::syntax::Syntax;
use crate::trace::Simulation;
use crate::{FileKind, Finding, LineIndex, Request, RuleInfo, Span};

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

pub(crate) fn findings(request: &Request, simulations: &[Simulation]) -> Vec<Finding> {
    if request.path.is_some_and(FileKind::is_declarations) {
        return Vec::new();
    }
    let mut findings: Vec<Finding> = check(request, simulations).into_iter().map(|(finding, _)| finding).collect();
    if !findings.is_empty() {
        let ignores = Ignores::new(request.text);
        findings.retain(|finding| !ignores.silences(finding));
    }
    findings
}

/// Every finding, in source order and ignored or not.
fn check(request: &Request, simulations: &[Simulation]) -> Vec<(Finding, Option<Propose>)> {
    let lines = std::cell::OnceCell::new();
    let mut all = Vec::new();
    for simulation in simulations {
        let evidence = Evidence::new(request, simulation, &lines);
        for Rule { info, check } in ALL {
            for Found { span, message, related, propose } in check(&evidence) {
                let head = |span| first_line(evidence.lines(), span);
                let related = related.into_iter().map(|(span, label)| (head(span), label)).collect();
                all.push((
                    Finding { rule: info.id, severity: info.severity, span: head(span), message, related },
                    propose,
                ));
            }
        }
    }
    all.sort_by_key(|(finding, _)| (finding.span, finding.rule));
    all.dedup_by_key(|(finding, _)| (finding.span, finding.rule));
    // Where another rule names the cause of a crash, the crash itself is no news.
    let is_cause = |rule| rule == callback_called_now::RULE.info.id || rule == missing_await::RULE.info.id;
    let causes: Vec<Span> = all.iter().filter(|(each, _)| is_cause(each.rule)).map(|(each, _)| each.span).collect();
    all.retain(|(each, _)| {
        each.rule != uncaught_error::RULE.info.id || !causes.iter().any(|&cause| each.span.contains(cause))
    });
    all
}

/// A squiggle under a whole callback would hide everything in it.
fn first_line(lines: &LineIndex, span: Span) -> Span {
    Span::new(span.start, span.end.min(lines.line_span(lines.line_of(span.start)).end))
}
