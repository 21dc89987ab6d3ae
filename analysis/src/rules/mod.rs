//! Pitfalls, one file each.

use crate::trace::Simulation;
use crate::{Error, Finding, Fix, Request, RuleInfo};

pub const RULES: &[RuleInfo] = &[];

pub(crate) fn findings(_request: &Request, _simulations: &[Simulation]) -> Vec<Finding> {
    Vec::new()
}

/// The fixes for a finding that simulation bears out, best first.
pub fn fixes(_request: &Request, _finding: &Finding) -> Result<Vec<Fix>, Error> {
    Ok(Vec::new())
}
