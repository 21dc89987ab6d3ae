//! The states that await exploration, and the joining of those that meet.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::search::Remains;
use super::signature::{Leaf, Signature, opaque_below};
use crate::machine::{Flags, ObjId, Pause, State, Types, Vm};
use crate::trace::{Destination, Edge};

/// How many states of one shape may wait side by side before their differences are given up: states that differ only
/// in what they know of unknowns, and states that differ in values.
const MOST_WAITING_BY_FACTS: usize = 3;
const MOST_WAITING_BY_VALUES: usize = 8;
/// How many states of one shape there may ever be, which is what closes a loop.
const MOST_OF_A_SHAPE: usize = 40;
/// How many states may wait at one instruction before their plain data is given up.
const MOST_WAITING_AT_A_POINT: usize = 24;

/// How far a run has come. Taking the least first lets all ways into a point arrive before any goes on.
type Progress = (u32, Vec<u32>);

struct Variant {
    node: u32,
    progress: Progress,
    signature: Signature,
    /// For each leaf that has been made unknown, what it may be.
    wide: Vec<Option<Types>>,
    probed: bool,
}

impl Variant {
    fn covers(&self, other: &Signature) -> bool {
        let leaves = self.signature.leaves.iter().zip(&other.leaves).zip(&self.wide);
        let mut leaves = leaves.map(|((mine, theirs), wide)| (mine.token == theirs.token, theirs.types, wide));
        leaves.all(|(same, types, wide)| wide.map_or(same, |wide| wide.join(types) == wide))
            && self.signature.facts.iter().all(|fact| other.facts.contains(fact))
    }
}

#[derive(Default)]
pub struct Frontier {
    nodes: Vec<Vec<Edge>>,
    waiting: BTreeMap<(Progress, u32), (State, Pause)>,
    shapes: FxHashMap<u64, Vec<Variant>>,
    /// The objects from before the first fork that any run has changed. Every signature covers them all.
    changed: Vec<ObjId>,
    pub remains: Remains,
    /// The search has grown large, so states of one shape join at the first chance.
    pub hurried: bool,
}

impl Frontier {
    pub fn new(start: State) -> Self {
        let waiting = BTreeMap::from([((Progress::default(), 0), (start, Pause::Probe))]);
        Self { nodes: vec![Vec::new()], waiting, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    pub fn take_next(&mut self) -> Option<(u32, State)> {
        self.waiting.pop_first().map(|((_, node), (state, _))| (node, state))
    }

    pub fn add_edge(&mut self, from: u32, edge: Edge) {
        self.nodes[from as usize].push(edge);
    }

    fn forward(&mut self, from: u32, to: u32) {
        self.add_edge(from, Edge { events: Vec::new(), to: Destination::Node(to) });
    }

    pub fn finish(self) -> (Vec<Vec<Edge>>, Remains) {
        (self.nodes, self.remains)
    }

    /// The node for the machine's paused state.
    pub fn arrive(&mut self, vm: &mut Vm, pause: Pause) -> u32 {
        vm.freeze_common_past();
        let known = self.changed.len();
        let opaque = opaque_below(&vm.state);
        let is_new = |id: &&ObjId| id.index() < opaque && self.changed.binary_search(id).is_err();
        let new: Vec<ObjId> = vm.state.heap.dirty().iter().filter(is_new).copied().collect();
        self.changed.extend(new);
        if self.changed.len() > known {
            self.changed.sort_unstable();
            self.sign_waiting_again(vm);
        }
        self.place(vm, pause)
    }

    /// Signatures that cover different objects cannot be compared.
    fn sign_waiting_again(&mut self, vm: &mut Vm) {
        self.shapes.clear();
        let arriving = vm.state.clone();
        for ((progress, node), (state, pause)) in std::mem::take(&mut self.waiting) {
            vm.state = state;
            let signature = Signature::of(vm, &self.changed);
            let wide = vec![None; signature.leaves.len()];
            let variant = Variant { node, progress: progress.clone(), signature, wide, probed: pause == Pause::Probe };
            self.shapes.entry(variant.signature.shape).or_default().push(variant);
            self.waiting.insert((progress, node), (vm.state.clone(), pause));
        }
        vm.state = arriving;
    }

    fn place(&mut self, vm: &mut Vm, pause: Pause) -> u32 {
        let progress =
            (vm.state.event_loop.jobs_run, vm.state.frames.iter().take(32).map(|frame| frame.pc).collect::<Vec<_>>());
        let mut signature = Signature::of(vm, &self.changed);
        let mut at_this_point = self.waiting.range((progress.clone(), 0)..=(progress.clone(), u32::MAX));
        let is_crowded = !progress.1.is_empty() && at_this_point.nth(MOST_WAITING_AT_A_POINT - 1).is_some();
        if (is_crowded || vm.sketching) && !signature.plain_data.is_empty() {
            signature.plain_data.iter().for_each(|&object| vm.object_mut(object).flags |= Flags::OPEN);
            signature = Signature::of(vm, &self.changed);
        }
        let mut variants = self.shapes.remove(&signature.shape).unwrap_or_default();
        let node = match variants.iter().rev().find(|variant| variant.covers(&signature)) {
            Some(covering) => {
                self.remains.add_merged(&vm.state);
                covering.node
            }
            None => {
                let node = self.nodes.len() as u32;
                self.nodes.push(Vec::new());
                let wide = vec![None; signature.leaves.len()];
                let mut variant = Variant { node, progress, signature, wide, probed: pause == Pause::Probe };
                let joined = self.due_to_join(&variants, &variant.signature, pause);
                if !joined.is_empty() {
                    self.join(vm, &mut variant, &mut variants, &joined);
                }
                self.waiting.insert((variant.progress.clone(), node), (vm.state.clone(), pause));
                let shape = variant.signature.shape;
                variants.push(variant);
                self.shapes.insert(shape, variants);
                return node;
            }
        };
        self.shapes.insert(signature.shape, variants);
        node
    }

    /// The positions of the variants that an arriving state should absorb.
    fn due_to_join(&self, variants: &[Variant], arriving: &Signature, pause: Pause) -> Vec<usize> {
        let positions = |wanted: &dyn Fn(&Variant) -> bool| -> Vec<usize> {
            variants.iter().enumerate().filter(|(_, variant)| wanted(variant)).map(|(position, _)| position).collect()
        };
        let is_waiting = |variant: &Variant| self.waiting.contains_key(&(variant.progress.clone(), variant.node));
        let same_values =
            |a: &[Leaf]| a.iter().map(|leaf| leaf.token).eq(arriving.leaves.iter().map(|leaf| leaf.token));
        let waiting = positions(&is_waiting);
        let alike: Vec<usize> =
            waiting.iter().copied().filter(|&at| same_values(&variants[at].signature.leaves)).collect();
        match pause {
            Pause::Probe => Vec::new(),
            Pause::Converge => variants.len().checked_sub(1).into_iter().collect(),
            Pause::Fork if variants.iter().filter(|variant| !variant.probed).count() >= MOST_OF_A_SHAPE => {
                positions(&|_| true)
            }
            Pause::Fork if self.hurried && variants.len() >= MOST_WAITING_BY_FACTS => positions(&|_| true),
            Pause::Fork if self.hurried || waiting.len() >= MOST_WAITING_BY_VALUES => waiting,
            Pause::Fork if alike.len() >= MOST_WAITING_BY_FACTS => alike,
            Pause::Fork => Vec::new(),
        }
    }

    /// Makes the machine's state stand for the chosen variants too, and leads those that are still waiting to it.
    fn join(&mut self, vm: &mut Vm, general: &mut Variant, variants: &mut Vec<Variant>, chosen: &[usize]) {
        self.remains.add_merged(&vm.state);
        for other in chosen.iter().map(|&position| &variants[position]) {
            let leaves = general.signature.leaves.iter().zip(&other.signature.leaves).zip(&other.wide);
            for (wide, ((mine, theirs), their_width)) in general.wide.iter_mut().zip(leaves) {
                if mine.token != theirs.token || their_width.is_some() {
                    *wide = Some(wide.unwrap_or(mine.types).join(their_width.unwrap_or(theirs.types)));
                }
            }
            general.signature.facts.retain(|fact| other.signature.facts.contains(fact));
        }
        general.signature.impose(vm, &general.wide);
        let keeps_count = chosen.len() >= MOST_OF_A_SHAPE;
        for &position in chosen.iter().rev() {
            let Variant { node, ref progress, .. } = variants[position];
            if let Some((state, _)) = self.waiting.remove(&(progress.clone(), node)) {
                self.forward(node, general.node);
                self.remains.add_merged(&state);
                if !keeps_count {
                    variants.remove(position);
                }
            }
        }
    }
}
