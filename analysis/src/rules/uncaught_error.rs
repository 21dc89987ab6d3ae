//! An error that nothing catches is certain: in every run, or whenever a misused variable is reached.

use super::{Evidence, Found, Rule};
use crate::bytecode::Op;
use crate::trace::Observation;
use crate::{FileKind, RuleInfo, Severity, Span};

pub(super) const RULE: Rule = Rule {
    info: RuleInfo { id: "uncaught-error", severity: Severity::Error, summary: "The program certainly throws" },
    check,
};

fn check(evidence: &Evidence) -> Vec<Found> {
    let crashes = evidence.certain(
        |timeline, each| matches!(*each, Observation::Uncaught { at, .. } if is_fault(evidence, timeline, at)),
    );
    let misnamed = evidence.observations().filter(|each| matches!(each, Observation::Misnamed { .. }));
    let found = |observation: &Observation| {
        let (Observation::Uncaught { at, error } | Observation::Misnamed { at, error }) = observation else {
            return None;
        };
        Some(Found::new(*at, evidence.locale.throws_uncaught(evidence.error(error))))
    };
    crashes.into_iter().chain(misnamed).filter_map(found).collect()
}

/// Whether an error raised at `at` is this file's own mistake, however the file is used.
fn is_fault(evidence: &Evidence, timeline: usize, at: Span) -> bool {
    let Some(unit) = evidence.unit_at(at) else { return false };
    // A fence is often a fragment, whose `this` and objects are set up elsewhere.
    let is_fragment = evidence.request.kind == FileKind::Markdown;
    let index = unit.function_around(at);
    let function = unit.function(index);
    let raising = || function.positions().filter(|&pc| function.span_at(pc) == at).map(|pc| function.op(pc));
    if is_fragment && !raising().any(|op| matches!(op, Op::Throw | Op::GetGlobal(_))) {
        return false;
    }
    raising().all(|op| match op {
        // A module that only refuses to load, or a function that reports an error to the host, does so on purpose.
        Op::Throw => timeline == 0 && (index != 0 || unit.sites.iter().any(|site| site.prints)),
        Op::GetGlobal(_) | Op::SetGlobal(_) => !evidence.is_foreign_global(at),
        Op::Import(_) => false,
        op => !(op.is_call() && evidence.simulation.follows_imports()),
    })
}
