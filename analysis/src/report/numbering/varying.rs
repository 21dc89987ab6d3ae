//! Numbers the part of a timeline in which runs differ.

use fixedbitset::FixedBitSet;
use indexmap::IndexMap;

use super::flow::Flow;
use super::identity::{Identity, identify, site_counts};
use super::splice::{CallPath, SplicedPrint, Splices};
use super::tally::{Keys, MAX_INSTANCES, Tally, TooBig};
use super::{Numbered, Numbering, orders, ranges};
use crate::Queue;
use crate::trace::Simulation;

/// Candidate prints by instance; spliced prints follow the instances. A release has no print of its own.
struct Candidates<'a> {
    prints: Vec<Option<Numbered<'a>>>,
    earlier: Vec<FixedBitSet>,
}

impl<'a> Numbering<'a> {
    /// Appends the prints of `flow`, which starts where the exact ones end. On failure nothing has changed.
    pub(super) fn add_varying(
        &mut self,
        flow: &Flow<'a>,
        simulation: &Simulation,
        splices: &Splices<'a>,
        list_orders: bool,
    ) -> Result<(), TooBig> {
        let keys = identify(flow, simulation)?;
        let tally = Tally::new(flow, &keys)?;
        let mut candidates = Candidates::new(flow, simulation, &keys, &tally);
        candidates.splice(&keys, &tally, splices)?;
        if self.stop.is_some() {
            candidates.keep_only(&tally.before_every_cut);
        }
        if candidates.prints.iter().flatten().any(|print| print.maybe && !print.spliced) {
            self.site_counts = site_counts(flow, &keys)?;
        }
        let index_of = self.append(candidates);
        if list_orders && self.stop.is_none() && !self.prints.iter().any(|print| print.repeats) {
            let whole = |order: Vec<usize>| {
                let varying = order.into_iter().filter_map(|instance| index_of[instance]);
                (0..self.exact).chain(varying.map(|index| self.exact + index)).map(|index| index as u32).collect()
            };
            self.orders = orders::list(flow, &tally).into_iter().map(whole).collect();
        }
        Ok(())
    }

    /// Numbers and sorts the candidates. Returns where each went, counting from the end of the exact prints.
    fn append(&mut self, candidates: Candidates<'a>) -> Vec<Option<usize>> {
        let Candidates { prints, earlier } = candidates;
        let (kept, mut prints): (Vec<usize>, Vec<Numbered>) =
            prints.into_iter().enumerate().filter_map(|(instance, print)| Some((instance, print?))).unzip();
        ranges::assign(&mut prints, &select(&earlier, &kept).0, self.exact);

        let mut sorted: Vec<_> = kept.into_iter().zip(prints).collect();
        sorted.sort_by_key(|(instance, print)| (print.first, print.last, *instance));
        let (kept, mut prints): (Vec<usize>, Vec<Numbered>) = sorted.into_iter().unzip();
        let (earlier, index_of) = select(&earlier, &kept);
        for print in 0..prints.len() {
            let after = ranges::hidden_predecessors(&prints, &earlier, print);
            prints[print].after = after.into_iter().map(|other| (self.exact + other) as u32).collect();
        }
        self.prints.append(&mut prints);
        self.earlier = earlier;
        index_of
    }
}

/// The relation among `kept`, indexed by position in it, and that position for each member.
fn select(earlier: &[FixedBitSet], kept: &[usize]) -> (Vec<FixedBitSet>, Vec<Option<usize>>) {
    let mut index_of = vec![None; earlier.len()];
    for (index, &member) in kept.iter().enumerate() {
        index_of[member] = Some(index);
    }
    let row = |&member: &usize| earlier[member].ones().filter_map(|other| index_of[other]).collect();
    (kept.iter().map(row).collect(), index_of)
}

impl<'a> Candidates<'a> {
    fn new(flow: &Flow<'a>, simulation: &Simulation, keys: &Keys<Identity<'a>>, tally: &Tally) -> Self {
        let relations = tally.relations();
        let mut prints: Vec<_> = (0..tally.len).map(|_| None).collect();
        for (identity, instances) in keys.names.iter().zip(&tally.instances) {
            for &instance in instances {
                let events = relations.steps[instance].iter().filter_map(|&step| flow.steps[step].print());
                prints[instance] = Numbered::new(events, simulation).map(|print| Numbered {
                    maybe: !tally.in_every_run.contains(instance),
                    repeats: matches!(identity, Identity::Repeating(_)),
                    ..print
                });
            }
        }
        Self { prints, earlier: relations.earlier }
    }

    /// Adds the prints of released functions, each of which may come at any time after a release.
    fn splice(&mut self, keys: &Keys<Identity>, tally: &Tally, splices: &Splices<'a>) -> Result<(), TooBig> {
        let mut spliced: IndexMap<CallPath, (SplicedPrint<'a>, Queue, Vec<usize>)> = IndexMap::new();
        for (identity, instances) in keys.names.iter().zip(&tally.instances) {
            let Identity::Release(timeline, queue) = *identity else { continue };
            for (path, print) in &splices.get(timeline).prints {
                let (merged, _, releases) = spliced.entry(*path).or_insert((print.clone(), queue, Vec::new()));
                print.variant.into_iter().chain([print.event]).for_each(|event| merged.absorb(event));
                releases.extend(instances);
            }
        }
        if tally.len + spliced.len() > MAX_INSTANCES {
            return Err(TooBig);
        }
        let mut rows = Vec::new();
        for (print, queue, releases) in spliced.values() {
            let index = self.prints.len();
            self.prints.push(Some(Numbered::spliced(print, *queue)));
            let mut same_run = FixedBitSet::with_capacity(tally.len);
            for &release in releases {
                same_run.insert(release);
                same_run.extend(self.earlier[release].ones().take_while(|&other| other < tally.len));
            }
            for (other, earlier) in self.earlier.iter_mut().enumerate() {
                if releases.iter().any(|&release| earlier.contains(release)) {
                    earlier.grow_and_insert(index);
                    same_run.insert(other);
                }
            }
            rows.push(same_run);
        }
        for (nth, mut row) in rows.into_iter().enumerate() {
            for (other, (_, _, releases)) in spliced.values().enumerate() {
                if other != nth && releases.iter().any(|&release| row.contains(release)) {
                    row.grow_and_insert(tally.len + other);
                }
            }
            self.earlier.push(row);
        }
        Ok(())
    }

    /// Drops the prints outside `claimed`, and all whose numbers would depend on a dropped one.
    fn keep_only(&mut self, claimed: &FixedBitSet) {
        let is_unclaimed = |index: &usize| self.prints[*index].is_some() && !claimed.contains(*index);
        let mut dropped: Vec<usize> = (0..self.prints.len()).filter(is_unclaimed).collect();
        dropped.iter().for_each(|&index| self.prints[index] = None);
        while let Some(gone) = dropped.pop() {
            for (index, print) in self.prints.iter_mut().enumerate() {
                if self.earlier[index].contains(gone) && print.take().is_some() {
                    dropped.push(index);
                }
            }
        }
    }
}
