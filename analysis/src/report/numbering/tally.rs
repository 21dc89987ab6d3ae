//! How often each kind of step may have happened, and surely has, at every point of a flow.
//!
//! An *instance* is the nth step with one key in a run. A set of instances holds, for each key, the first so many, so
//! a union keeps the greater count and an intersection the lesser.

use std::collections::BTreeSet;
use std::collections::hash_map::Entry;
use std::hash::Hash;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::flow::{Flow, Goal, Leg, Step, components};

/// Relations take space and time by the square of this.
pub(super) const MAX_INSTANCES: usize = 4096;

/// How many steps may be walked to relate instances exactly. Those left over get wider ranges.
const REFINEMENT_BUDGET: usize = 20_000_000;

#[derive(Debug)]
pub(super) struct TooBig;

/// Sorts the steps of a flow into kinds.
pub(super) struct Keys<K> {
    of_step: Vec<Option<usize>>,
    pub names: Vec<K>,
    /// Counting stops here. It must be finite for a key on a cycle.
    limits: Vec<usize>,
}

impl<K: Copy + Eq + Hash> Keys<K> {
    /// `classify` gives a step's key and that key's limit, or `None` to ignore the step.
    pub fn new<'a>(flow: &Flow<'a>, classify: impl Fn(Step<'a>) -> Option<(K, usize)>) -> Self {
        let mut keys = Self { of_step: vec![None; flow.steps.len()], names: Vec::new(), limits: Vec::new() };
        let mut indices = FxHashMap::default();
        for step in flow.reachable_legs().flat_map(|leg| leg.steps.clone()) {
            keys.of_step[step] = classify(flow.steps[step]).map(|(name, limit)| {
                *indices.entry(name).or_insert_with(|| {
                    keys.names.push(name);
                    keys.limits.push(limit);
                    keys.names.len() - 1
                })
            });
        }
        keys
    }
}

/// A set for each node and each count of one watched key.
type States = FxHashMap<(usize, usize), FixedBitSet>;

pub(super) struct Tally<'f, 'a> {
    flow: &'f Flow<'a>,
    key_of_step: &'f [Option<usize>],
    /// The instances of each key, in order of occurrence.
    pub instances: Vec<Vec<usize>>,
    pub len: usize,
    possible: States,
    certain: States,
    /// What every run does before it ends or is cut.
    pub in_every_run: FixedBitSet,
    /// What every run that is cut does first.
    pub before_every_cut: FixedBitSet,
}

/// How the instances of a tally stand to each other.
pub(super) struct Relations {
    /// For each instance, those that precede it in some run.
    pub earlier: Vec<FixedBitSet>,
    /// For each instance, the steps that can be it, the usual one first.
    pub steps: Vec<Vec<usize>>,
}

impl<'f, 'a> Tally<'f, 'a> {
    pub fn new<K>(flow: &'f Flow<'a>, keys: &'f Keys<K>) -> Result<Self, TooBig> {
        let mut tally = Self {
            flow,
            key_of_step: &keys.of_step,
            instances: vec![Vec::new(); keys.names.len()],
            len: 0,
            possible: States::default(),
            certain: States::default(),
            in_every_run: FixedBitSet::new(),
            before_every_cut: FixedBitSet::new(),
        };
        tally.possible = propagate(flow, unite, |leg, _, set| {
            for key in leg.steps.clone().filter_map(|step| keys.of_step[step]) {
                let count = tally.count(set, key);
                if count == tally.instances[key].len() && count < keys.limits[key] && tally.len <= MAX_INSTANCES {
                    tally.instances[key].push(tally.len);
                    tally.len += 1;
                }
                tally.add(set, key);
            }
            Some(0)
        });
        if tally.len > MAX_INSTANCES {
            return Err(TooBig);
        }
        tally.certain = propagate(flow, intersect, |leg, _, set| {
            tally.cross(leg, set);
            Some(0)
        });
        tally.find_certain();
        Ok(tally)
    }

    pub fn key_of(&self, step: usize) -> Option<usize> {
        self.key_of_step[step]
    }

    /// The least and the most times that a run takes a step with this key, up to its limit.
    pub fn bounds(&self, key: usize) -> (usize, usize) {
        (self.count(&self.in_every_run, key), self.instances[key].len())
    }

    fn count(&self, set: &FixedBitSet, key: usize) -> usize {
        self.instances[key].partition_point(|&instance| set.contains(instance))
    }

    fn add(&self, set: &mut FixedBitSet, key: usize) {
        if let Some(&instance) = self.instances[key].get(self.count(set, key)) {
            set.grow_and_insert(instance);
        }
    }

    fn keyed_steps(&self, leg: &Leg) -> impl Iterator<Item = (usize, usize)> {
        leg.steps.clone().filter_map(|step| Some((step, self.key_of(step)?)))
    }

    fn cross(&self, leg: &Leg, set: &mut FixedBitSet) {
        self.keyed_steps(leg).for_each(|(_, key)| self.add(set, key));
    }

    fn everything(&self) -> FixedBitSet {
        let mut set = FixedBitSet::with_capacity(self.len);
        set.insert_range(..);
        set
    }

    fn find_certain(&mut self) {
        let (mut in_every_run, mut before_every_cut) = (self.everything(), self.everything());
        for leg in self.flow.reachable_legs().filter(|leg| !matches!(leg.to, Goal::Node(_))) {
            let mut set = self.certain[&(leg.from, 0)].clone();
            self.cross(leg, &mut set);
            in_every_run.intersect_with(&set);
            if matches!(leg.to, Goal::Cut(_)) {
                before_every_cut.intersect_with(&set);
            }
        }
        for component in self.flow.endless_components() {
            let mut set = self.everything();
            for &node in component {
                set.intersect_with(&self.certain[&(node, 0)]);
            }
            let keys: BTreeSet<usize> =
                self.flow.legs_of(component).flat_map(|leg| self.keyed_steps(leg)).map(|(_, key)| key).collect();
            for key in keys.into_iter().filter(|&key| !self.can_circle_without(component, key)) {
                set.extend(self.instances[key].iter().copied());
            }
            in_every_run.intersect_with(&set);
        }
        (self.in_every_run, self.before_every_cut) = (in_every_run, before_every_cut);
    }

    fn can_circle_without(&self, component: &[usize], key: usize) -> bool {
        let local: FxHashMap<usize, usize> = component.iter().copied().zip(0..).collect();
        let successors = |index: usize| {
            self.flow.legs_from(component[index]).iter().filter_map(|leg| match leg.to {
                Goal::Node(next) if self.keyed_steps(leg).all(|(_, other)| other != key) => Some(local[&next]),
                _ => None,
            })
        };
        let is_cycle = |nodes: &Vec<usize>| nodes.len() > 1 || successors(nodes[0]).any(|next| next == nodes[0]);
        components(component.len(), successors).iter().any(is_cycle)
    }

    pub fn relations(&self) -> Relations {
        let mut earlier = vec![FixedBitSet::with_capacity(self.len); self.len];
        let mut steps = vec![Vec::new(); self.len];
        let mut ambiguous = BTreeSet::new();
        for leg in self.flow.reachable_legs() {
            let mut possible = self.possible[&(leg.from, 0)].clone();
            let mut certain = self.certain[&(leg.from, 0)].clone();
            for (step, key) in self.keyed_steps(leg) {
                let instances = &self.instances[key];
                let (least, most) = (self.count(&certain, key), self.count(&possible, key));
                if least < most {
                    ambiguous.insert(key);
                }
                for &instance in instances.iter().take(most + 1).skip(least) {
                    earlier[instance].union_with(&possible);
                }
                // The last instance also stands for the steps past its key's limit.
                for &instance in instances.iter().take(most + 1).skip(least.min(instances.len() - 1)) {
                    steps[instance].push(step);
                }
                self.add(&mut possible, key);
                self.add(&mut certain, key);
            }
        }
        let mut walked = 0;
        for key in ambiguous {
            let instances = &self.instances[key];
            if walked < REFINEMENT_BUDGET {
                walked += self.relate_exactly(key, &mut earlier);
            }
            for (nth, &instance) in instances.iter().enumerate() {
                instances[nth..].iter().for_each(|&later| earlier[instance].remove(later));
            }
        }
        Relations { earlier, steps }
    }

    /// Where one step can be several instances, keeps runs apart by how often they have met its key. Returns the cost.
    fn relate_exactly(&self, watched: usize, earlier: &mut [FixedBitSet]) -> usize {
        let instances = &self.instances[watched];
        instances.iter().for_each(|&instance| earlier[instance].clear());
        let mut walked = 0;
        propagate(self.flow, unite, |leg, mut count, set| {
            walked += leg.steps.len() + 16;
            for (_, key) in self.keyed_steps(leg) {
                if key == watched {
                    earlier[instances[count]].union_with(set);
                    count += 1;
                    if count == instances.len() {
                        return None;
                    }
                }
                self.add(set, key);
            }
            Some(count)
        });
        walked
    }
}

/// Spreads sets from the start until they are stable. `cross` takes a set along a leg and gives the watched count at
/// its end, or `None` to go no further.
fn propagate(
    flow: &Flow,
    merge: fn(&mut FixedBitSet, &FixedBitSet) -> bool,
    mut cross: impl FnMut(&Leg, usize, &mut FixedBitSet) -> Option<usize>,
) -> States {
    let mut states = States::from_iter([((flow.start, 0), FixedBitSet::new())]);
    let mut pending = BTreeSet::from([(flow.rank(flow.start), flow.start, 0)]);
    while let Some((_, node, count)) = pending.pop_first() {
        for leg in flow.legs_from(node) {
            let mut set = states[&(node, count)].clone();
            let (Some(count), Goal::Node(next)) = (cross(leg, count, &mut set), leg.to) else { continue };
            let changed = match states.entry((next, count)) {
                Entry::Occupied(known) => merge(known.into_mut(), &set),
                Entry::Vacant(unknown) => {
                    unknown.insert(set);
                    true
                }
            };
            if changed {
                pending.insert((flow.rank(next), next, count));
            }
        }
    }
    states
}

fn unite(set: &mut FixedBitSet, other: &FixedBitSet) -> bool {
    let changes = !other.is_subset(set);
    set.union_with(other);
    changes
}

fn intersect(set: &mut FixedBitSet, other: &FixedBitSet) -> bool {
    let changes = !set.is_subset(other);
    set.intersect_with(other);
    changes
}
