//! Numbers the part of a timeline in which runs differ.

use fixedbitset::FixedBitSet;
use indexmap::IndexMap;

use super::flow::Flow;
use super::identity::{Identity, identify, site_counts};
use super::ranges::Group;
use super::splice::{CallPath, SplicedPrint, Splices};
use super::tally::{Keys, MAX_INSTANCES, Tally, TooBig};
use super::{Numbered, Numbering, crowd, orders, ranges};
use crate::Queue;
use crate::trace::Simulation;

/// One group for each instance, then those of spliced prints. The group of a release is empty.
struct Candidates<'a> {
    groups: Vec<Group<'a>>,
    earlier: Vec<FixedBitSet>,
}

impl<'a> Numbering<'a> {
    /// Appends the prints of `flow`, which starts where the exact ones end. On failure nothing has changed.
    pub(super) fn add_varying(
        &mut self,
        flow: &Flow<'a>,
        simulation: &Simulation,
        splices: &Splices<'a>,
        pairwise_only: bool,
    ) -> Result<(), TooBig> {
        let keys = identify(flow, simulation)?;
        let tally = Tally::new(flow, &keys)?;
        let mut candidates = Candidates::new(flow, simulation, &keys, &tally);
        if pairwise_only {
            crowd::admit_unexplored_orders(flow, &tally, &simulation.causes, &mut candidates.earlier);
        }
        candidates.splice(spliced_prints(flow, &keys, &tally, splices))?;
        if self.stop.is_some() {
            candidates.keep_only(&tally.before_every_cut);
        }
        if candidates.groups.iter().flatten().any(|print| print.maybe && !print.spliced) {
            self.site_counts = site_counts(flow, &keys)?;
        }
        let index_of = self.append(candidates);
        if !pairwise_only && self.stop.is_none() && !self.prints.iter().any(|print| print.repeats) {
            let whole = |order: Vec<usize>| {
                let varying = order.into_iter().filter_map(|instance| index_of[instance]);
                (0..self.exact as u32).chain(varying).collect()
            };
            self.orders = orders::list(flow, &tally).into_iter().map(whole).collect();
        }
        Ok(())
    }

    /// Numbers and sorts the candidates. Returns the index of each one's first print.
    fn append(&mut self, candidates: Candidates<'a>) -> Vec<Option<u32>> {
        let Candidates { groups, earlier } = candidates;
        let (kept, mut groups): (Vec<usize>, Vec<Group>) =
            groups.into_iter().enumerate().filter(|(_, group)| !group.is_empty()).unzip();
        self.earlier = select(&earlier, &kept);
        ranges::assign(&mut groups, &self.earlier, self.exact);

        let mut sorted: Vec<usize> = (0..groups.len()).collect();
        sorted.sort_by_key(|&group| (groups[group][0].first, groups[group][0].last));
        let mut indices = vec![0..0; groups.len()];
        let mut index_of = vec![None; earlier.len()];
        for &group in &sorted {
            let start = (self.exact + self.group_of.len()) as u32;
            indices[group] = start..start + groups[group].len() as u32;
            index_of[kept[group]] = Some(start);
            self.group_of.extend(groups[group].iter().map(|_| group));
        }
        for group in 0..groups.len() {
            let hidden = ranges::hidden_predecessors(&groups, &self.earlier, group);
            let mut after: Vec<u32> = hidden.flat_map(|other| indices[other].clone()).collect();
            after.sort_unstable();
            groups[group].iter_mut().for_each(|print| print.after.clone_from(&after));
        }
        self.prints.extend(sorted.into_iter().flat_map(|group| std::mem::take(&mut groups[group])));
        index_of
    }
}

/// The relation among `kept`, indexed by position in it.
fn select(earlier: &[FixedBitSet], kept: &[usize]) -> Vec<FixedBitSet> {
    let mut index_of = vec![None; earlier.len()];
    for (index, &member) in kept.iter().enumerate() {
        index_of[member] = Some(index);
    }
    let row = |&member: &usize| {
        let mut row = FixedBitSet::with_capacity(kept.len());
        row.extend(earlier[member].ones().filter_map(|other| index_of[other]));
        row
    };
    kept.iter().map(row).collect()
}

impl<'a> Candidates<'a> {
    fn new(flow: &Flow<'a>, simulation: &Simulation, keys: &Keys<Identity<'a>>, tally: &Tally) -> Self {
        let relations = tally.relations();
        let mut groups: Vec<Group> = (0..tally.len).map(|_| Vec::new()).collect();
        for (identity, instances) in keys.names.iter().zip(&tally.instances) {
            for &instance in instances {
                let events = relations.steps[instance].iter().filter_map(|&step| flow.steps[step].print());
                groups[instance].extend(Numbered::new(events, simulation).map(|print| Numbered {
                    maybe: !tally.in_every_run.contains(instance),
                    repeats: matches!(identity, Identity::Repeating(_)),
                    ..print
                }));
            }
        }
        let mut candidates = Self { groups, earlier: relations.earlier };
        candidates.mingle_late_prints();
        candidates
    }

    /// Prints that only the last sample reaches may exclude each other there, and yet meet in a longer run.
    fn mingle_late_prints(&mut self) {
        let is_late = |print: &Numbered| print.repeats && print.events().all(|event| event.late);
        let late: Vec<usize> = (0..self.groups.len()).filter(|&index| self.groups[index].iter().any(is_late)).collect();
        for (nth, &a) in late.iter().enumerate() {
            for &b in &late[..nth] {
                if !self.earlier[a].contains(b) && !self.earlier[b].contains(a) {
                    self.earlier[a].grow_and_insert(b);
                    self.earlier[b].grow_and_insert(a);
                }
            }
        }
    }

    /// Adds the prints of released functions, each of which may come at any time after one of its releases.
    fn splice(&mut self, by_releases: IndexMap<Vec<usize>, Group<'a>>) -> Result<(), TooBig> {
        let instances = self.groups.len();
        if instances + by_releases.len() > MAX_INSTANCES {
            return Err(TooBig);
        }
        let mut rows = Vec::new();
        for (nth, releases) in by_releases.keys().enumerate() {
            let mut same_run = FixedBitSet::with_capacity(instances + by_releases.len());
            for &release in releases {
                same_run.insert(release);
                same_run.extend(self.earlier[release].ones().take_while(|&other| other < instances));
            }
            for (other, earlier) in self.earlier.iter_mut().enumerate() {
                if releases.iter().any(|&release| earlier.contains(release)) {
                    earlier.grow_and_insert(instances + nth);
                    same_run.insert(other);
                }
            }
            for (other, releases) in by_releases.keys().enumerate() {
                same_run.set(instances + other, releases.iter().any(|&release| same_run.contains(release)));
            }
            rows.push(same_run);
        }
        self.earlier.append(&mut rows);
        self.groups.extend(by_releases.into_values());
        Ok(())
    }

    /// Drops the prints outside `claimed`, and all whose numbers would depend on a dropped one.
    fn keep_only(&mut self, claimed: &FixedBitSet) {
        let is_unclaimed = |index: &usize| !self.groups[*index].is_empty() && !claimed.contains(*index);
        let mut dropped: Vec<usize> = (0..self.groups.len()).filter(is_unclaimed).collect();
        dropped.iter().for_each(|&index| self.groups[index].clear());
        while let Some(gone) = dropped.pop() {
            for (index, group) in self.groups.iter_mut().enumerate() {
                if !group.is_empty() && self.earlier[index].contains(gone) {
                    group.clear();
                    dropped.push(index);
                }
            }
        }
    }
}

/// The prints of released functions, grouped by the instances that release them.
fn spliced_prints<'a>(
    flow: &Flow,
    keys: &Keys<Identity>,
    tally: &Tally,
    splices: &Splices<'a>,
) -> IndexMap<Vec<usize>, Group<'a>> {
    let mut spliced: IndexMap<CallPath, (SplicedPrint<'a>, Queue, Vec<usize>)> = IndexMap::new();
    for (identity, instances) in keys.names.iter().zip(&tally.instances) {
        let Identity::Release(batch) = *identity else { continue };
        for &(timeline, queue) in &flow.batches[batch] {
            for (path, print) in &splices.get(timeline).prints {
                let (merged, _, releases) = spliced.entry(*path).or_insert((print.clone(), queue, Vec::new()));
                print.variant.into_iter().chain([print.event]).for_each(|event| merged.absorb(event));
                releases.extend(instances);
                releases.dedup();
            }
        }
    }
    let mut groups: IndexMap<Vec<usize>, Group> = IndexMap::new();
    for (print, queue, releases) in spliced.into_values() {
        groups.entry(releases).or_default().push(Numbered::spliced(&print, queue));
    }
    groups
}
