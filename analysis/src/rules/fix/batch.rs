//! Trying many fixes in one simulation, and sorting out the bad ones if that fails.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::trial::{self, Outcome, Verdict};
use super::{Alternatives, Candidate, Fixer};
use crate::{Error, Fix, Span};

/// Fixes that touch no other, and that a trial has borne out together.
pub(super) struct Batch<'f, 'a> {
    before: &'f Fixer<'a>,
    accepted: Vec<Candidate>,
    outcome: Option<Outcome<'a>>,
}

impl<'f, 'a> Batch<'f, 'a> {
    /// Takes the best sound candidate of each finding. What touches one of those stays in `waiting`.
    pub fn gather(before: &'f Fixer<'a>, waiting: &mut Vec<Alternatives>) -> Result<Self, Error> {
        let mut batch = Self { before, accepted: Vec::new(), outcome: None };
        loop {
            let mut taken = Extents::of(&batch.accepted);
            let next = |alternatives: &mut Alternatives| alternatives.pop_front_if(|next| taken.claim(next.extent()));
            let group: Vec<Candidate> = waiting.iter_mut().filter_map(next).collect();
            if group.is_empty() {
                return Ok(batch);
            }
            batch.admit(group)?;
            let fixed: FxHashSet<usize> = batch.accepted.iter().map(|candidate| candidate.position).collect();
            waiting.retain(|alternatives| alternatives.front().is_some_and(|next| !fixed.contains(&next.position)));
        }
    }

    /// Each trial includes all that was accepted earlier, so the last sound one vouches for the whole batch.
    fn admit(&mut self, group: Vec<Candidate>) -> Result<(), Error> {
        let mut groups = vec![group];
        while let Some(mut group) = groups.pop() {
            match trial::run(self.before, &Vec::from_iter(self.accepted.iter().chain(&group)))? {
                Verdict::Sound(outcome) => {
                    self.accepted.append(&mut group);
                    self.outcome = Some(outcome);
                }
                Verdict::Unproven(left) if group.iter().any(|each| left.contains(&each.position)) => {
                    group.retain(|each| !left.contains(&each.position));
                    groups.extend((!group.is_empty()).then_some(group));
                }
                _ if group.len() > 1 => groups.extend([group.split_off(group.len() / 2), group]),
                _ => {}
            }
        }
        Ok(())
    }

    /// Each with the position of its finding.
    pub fn fixes(&self) -> impl Iterator<Item = (usize, Fix)> {
        let fixes = self.outcome.iter().flat_map(|outcome| outcome.fixes(&Vec::from_iter(&self.accepted)));
        self.accepted.iter().map(|candidate| candidate.position).zip(fixes)
    }

    /// The edited text's pitfalls, and how many fixes made it.
    pub fn into_result(self) -> Option<(Fixer<'a>, usize)> {
        Some((*self.outcome?.after, self.accepted.len()))
    }
}

/// Spans of which none touches another, by start.
struct Extents(BTreeMap<u32, Span>);

impl Extents {
    fn of(candidates: &[Candidate]) -> Self {
        Self(candidates.iter().map(Candidate::extent).map(|extent| (extent.start, extent)).collect())
    }

    /// Adds a span unless it touches one.
    fn claim(&mut self, extent: Span) -> bool {
        let is_free = self.0.range(..=extent.end).next_back().is_none_or(|(_, nearest)| !nearest.touches(extent));
        if is_free {
            self.0.insert(extent.start, extent);
        }
        is_free
    }
}
