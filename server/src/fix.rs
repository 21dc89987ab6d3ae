//! Applies fixes until none is left, for `check --fix` and `source.fixAll`.

use looplens_analysis::{Error, Finding, Fix, Fixer, Severity};

use crate::settings::Settings;

/// Each pass fixes one more level of nested code, so real files need two or three.
const MAX_PASSES: usize = 32;

/// Which findings count, and which of their fixes may be applied.
#[derive(Clone, Copy)]
pub struct Policy<'a> {
    pub settings: &'a Settings,
    pub allow_unsafe: bool,
}

impl Policy<'_> {
    pub fn findings(&self, fixer: &Fixer) -> Vec<Finding> {
        self.settings.select(fixer.findings(), Severity::Warning)
    }

    pub fn allows(&self, fix: &Fix) -> bool {
        fix.safe || self.allow_unsafe
    }

    /// The fixed text with what is left in it, and how many fixes were applied.
    pub fn fix_all<'a>(&self, mut fixer: Fixer<'a>) -> Result<(Fixer<'a>, usize), Error> {
        let mut applied = 0;
        for _ in 0..MAX_PASSES {
            let Some((fixed, count)) = fixer.fix_together(&self.findings(&fixer), self.allow_unsafe)? else { break };
            (fixer, applied) = (fixed, applied + count);
        }
        Ok((fixer, applied))
    }
}
