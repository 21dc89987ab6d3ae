//! Prints that look alike, in a graph that shows only each order of every pair of events.
//!
//! The last of several like prints is placed exactly, since it takes only one held event to delay it. To delay the
//! first, all of them must be held at once, which such a graph need not show. So whatever races with one of them is
//! taken to race with the earlier ones too, except that nothing overtakes all of them if one of them leads to it.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::flow::Flow;
use super::tally::Tally;
use crate::trace::{Cause, CauseId};

/// How many jobs back the prints that lead to another are looked for.
const LONGEST_LINEAGE: usize = 32;

/// `earlier[b]` holds the instances that may precede `b`.
pub(super) fn admit_unexplored_orders(flow: &Flow, tally: &Tally, causes: &[Cause], earlier: &mut [FixedBitSet]) {
    if tally.instances.iter().all(|instances| instances.len() < 2) {
        return;
    }
    let (explored, forerunners) = (earlier.to_vec(), forerunners(flow, tally, causes));
    let race = |a: usize, b: usize| explored[a].contains(b) && explored[b].contains(a);
    for (key, instances) in tally.instances.iter().enumerate().filter(|(_, instances)| instances.len() > 1) {
        for (others, forerunners) in tally.instances.iter().zip(&forerunners) {
            let mut overtaking = 0;
            for nth in (usize::from(forerunners.contains(key))..instances.len() - 1).rev() {
                let last_rival = others.iter().rposition(|&other| race(other, instances[nth + 1]));
                overtaking = overtaking.max(last_rival.map_or(0, |last| last + 1));
                earlier[instances[nth]].extend(others[..overtaking].iter().copied());
            }
        }
    }
}

/// For each key, those that are always printed by a job that leads to its own.
fn forerunners(flow: &Flow, tally: &Tally, causes: &[Cause]) -> Vec<FixedBitSet> {
    let steps = flow.reachable_legs().flat_map(|leg| leg.steps.clone());
    let prints: Vec<(usize, CauseId)> =
        steps.filter_map(|step| Some((tally.key_of(step)?, flow.steps[step].print()?.cause))).collect();
    let mut printed_by: FxHashMap<CauseId, Vec<usize>> = FxHashMap::default();
    prints.iter().for_each(|&(key, job)| printed_by.entry(job).or_default().push(key));

    let trigger = |&job: &CauseId| Some(causes[job as usize].trigger()).filter(|&trigger| trigger != job);
    let mut common: Vec<Option<FixedBitSet>> = vec![None; tally.instances.len()];
    for (key, job) in prints {
        let lineage = std::iter::successors(trigger(&job), trigger).take(LONGEST_LINEAGE);
        let before: FixedBitSet = lineage.filter_map(|job| printed_by.get(&job)).flatten().copied().collect();
        common[key].get_or_insert_with(|| before.clone()).intersect_with(&before);
    }
    common.into_iter().map(Option::unwrap_or_default).collect()
}
