//! Applies fixes until none is left, for `check --fix` and `source.fixAll`.

use looplens_analysis::{Edit, Error, Finding, Fix, Request, Severity, Span, analyze, fixes};

use crate::settings::Settings;

/// Each pass fixes one more level of nested code, so real files need two or three.
const MAX_PASSES: usize = 32;

/// Which findings count, and which of their fixes may be applied.
#[derive(Clone, Copy)]
pub struct Policy<'a> {
    pub settings: &'a Settings,
    pub least: Severity,
    pub allow_unsafe: bool,
}

pub struct Fixed {
    pub text: String,
    pub applied: usize,
    /// What is left, at offsets in `text`.
    pub findings: Vec<Finding>,
}

impl Policy<'_> {
    pub fn findings(&self, request: &Request) -> Result<Vec<Finding>, Error> {
        Ok(self.settings.select(analyze(request)?.findings, self.least))
    }

    pub fn allows(&self, fix: &Fix) -> bool {
        fix.safe || self.allow_unsafe
    }

    pub fn fix_all(&self, request: &Request) -> Result<Fixed, Error> {
        let mut fixed = Fixed { text: request.text.to_owned(), applied: 0, findings: self.findings(request)? };
        for _ in 0..MAX_PASSES {
            let current = Request { text: &fixed.text, ..*request };
            let chosen = self.disjoint_fixes(&current, &fixed.findings)?;
            if chosen.is_empty() {
                break;
            }
            // Each fix was checked alone. If together they do harm, go on one at a time.
            let next = match self.attempt(&current, &chosen) {
                Ok(next) if next.findings.len() < fixed.findings.len() => next,
                _ => self.attempt(&current, &chosen[..1])?,
            };
            fixed = Fixed { applied: fixed.applied + next.applied, ..next };
        }
        Ok(fixed)
    }

    /// The best allowed fix of each finding, in source order, less any that touches an earlier one.
    fn disjoint_fixes(&self, request: &Request, findings: &[Finding]) -> Result<Vec<Fix>, Error> {
        let mut candidates = Vec::new();
        for finding in findings {
            let best = fixes(request, finding)?.into_iter().find(|fix| self.allows(fix));
            candidates.extend(best.and_then(|fix| Some((extent(&fix)?, fix))));
        }
        candidates.sort_by_key(|&(extent, _)| extent);
        candidates.dedup_by(|(later, _), (kept, _)| later.touches(*kept));
        Ok(candidates.into_iter().map(|(_, fix)| fix).collect())
    }

    fn attempt(&self, request: &Request, chosen: &[Fix]) -> Result<Fixed, Error> {
        let text = apply(request.text, chosen.iter().flat_map(|fix| &fix.edits));
        let findings = self.findings(&Request { text: &text, ..*request })?;
        Ok(Fixed { text, applied: chosen.len(), findings })
    }
}

fn extent(fix: &Fix) -> Option<Span> {
    Some(Span::new(fix.edits.first()?.span.start, fix.edits.last()?.span.end))
}

/// `edits` are sorted and do not overlap.
pub fn apply<'a>(text: &str, edits: impl IntoIterator<Item = &'a Edit>) -> String {
    let mut edited = String::with_capacity(text.len() + 64);
    let mut copied = 0;
    for edit in edits {
        edited.push_str(&text[copied..edit.span.start as usize]);
        edited.push_str(&edit.text);
        copied = edit.span.end as usize;
    }
    edited.push_str(&text[copied..]);
    edited
}
