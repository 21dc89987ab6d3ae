//! A timeline's graph, reduced to what decides order and laid out for walking.

use std::ops::Range;

use indexmap::IndexSet;
use petgraph::adj::UnweightedList;
use rustc_hash::FxHashSet;

use super::splice::Splices;
use crate::Queue;
use crate::trace::{Destination, Event, Graph, PrintEvent, Stop};

pub(super) struct Flow<'a> {
    pub steps: Vec<Step<'a>>,
    /// Timelines that are released with no print between them, each with the queue that calls it.
    pub batches: IndexSet<Vec<(usize, Queue)>>,
    pub legs: Vec<Leg<'a>>,
    /// The legs out of each node, the usual one first.
    pub nodes: Vec<Range<usize>>,
    pub start: usize,
    /// The strongly connected components that `start` reaches, each before those it leads to.
    pub components: Vec<Vec<usize>>,
    /// An index into `components` for each node that `start` reaches.
    component_of: Vec<usize>,
    /// The legs that `start` reaches, depth first, so that those of the usual run lead.
    reachable: Vec<usize>,
}

#[derive(Clone, Copy)]
pub(super) enum Step<'a> {
    Print(&'a PrintEvent),
    /// Unseen code may now run the batch with this index.
    Release(usize),
}

impl<'a> Step<'a> {
    pub fn print(self) -> Option<&'a PrintEvent> {
        match self {
            Self::Print(event) => Some(event),
            Self::Release(_) => None,
        }
    }
}

pub(super) struct Leg<'a> {
    pub from: usize,
    pub steps: Range<usize>,
    pub to: Goal<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Goal<'a> {
    Node(usize),
    End,
    Cut(&'a Stop),
}

/// A run that is about to take `step`, or to leave the graph if its leg has no steps left.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Cursor {
    pub leg: usize,
    pub step: usize,
}

impl<'a> Flow<'a> {
    pub fn new(graph: &'a Graph, splices: &Splices<'a>) -> Self {
        let mut flow = Self {
            steps: Vec::new(),
            batches: IndexSet::new(),
            legs: Vec::new(),
            nodes: Vec::new(),
            start: 0,
            components: Vec::new(),
            component_of: Vec::new(),
            reachable: Vec::new(),
        };
        for (from, edges) in graph.nodes.iter().enumerate() {
            let first_leg = flow.legs.len();
            for edge in edges {
                let first_step = flow.steps.len();
                let to = flow.add_steps(&edge.events, splices).unwrap_or(match &edge.to {
                    Destination::Node(node) => Goal::Node(*node as usize),
                    Destination::End(_) => Goal::End,
                    Destination::Cut(stop) => Goal::Cut(stop),
                });
                flow.legs.push(Leg { from, steps: first_step..flow.steps.len(), to });
            }
            flow.nodes.push(first_leg..flow.legs.len());
        }
        flow.find_components();
        flow.end_silent_cycles();
        flow
    }

    /// Returns a cut if the events release a function of which not everything is known.
    fn add_steps(&mut self, events: &'a [Event], splices: &Splices<'a>) -> Option<Goal<'a>> {
        let mut batch = Vec::new();
        for event in events {
            match event {
                Event::Print(print) => {
                    self.add_release(&mut batch);
                    self.steps.push(Step::Print(print));
                }
                Event::Released { function, queue } => {
                    let Some(timeline) = splices.timeline_of(*function) else { continue };
                    let splice = splices.get(timeline);
                    if let Some(stop) = splice.stop {
                        return Some(Goal::Cut(stop));
                    }
                    if !splice.prints.is_empty() {
                        batch.push((timeline, *queue));
                    }
                }
                Event::Chose(_) | Event::Observed(_) => {}
            }
        }
        self.add_release(&mut batch);
        None
    }

    fn add_release(&mut self, batch: &mut Vec<(usize, Queue)>) {
        if !batch.is_empty() {
            self.steps.push(Step::Release(self.batches.insert_full(std::mem::take(batch)).0));
        }
    }

    fn find_components(&mut self) {
        let mut reached = vec![false; self.nodes.len()];
        reached[self.start] = true;
        self.reachable.clear();
        let mut pending: Vec<usize> = self.nodes[self.start].clone().rev().collect();
        while let Some(leg) = pending.pop() {
            self.reachable.push(leg);
            if let Goal::Node(next) = self.legs[leg].to
                && !std::mem::replace(&mut reached[next], true)
            {
                pending.extend(self.nodes[next].clone().rev());
            }
        }
        self.components = components(self.nodes.len(), |node| self.successors(node));
        self.components.retain(|component| reached[component[0]]);
        self.component_of = vec![usize::MAX; self.nodes.len()];
        for (index, component) in self.components.iter().enumerate() {
            for &node in component {
                self.component_of[node] = index;
            }
        }
    }

    /// A run that can only go round in silence has printed all that it will.
    fn end_silent_cycles(&mut self) {
        let silent: Vec<usize> = self
            .endless_components()
            .filter(|component| self.legs_of(component).all(|leg| leg.steps.is_empty()))
            .flat_map(|component| component.iter().flat_map(|&node| self.nodes[node].clone()))
            .collect();
        for leg in silent {
            self.legs[leg].to = Goal::End;
        }
    }

    /// Forgets everything before the cursors.
    pub fn restart_at(&mut self, cursors: &[Cursor]) {
        self.start = self.nodes.len();
        let first_leg = self.legs.len();
        for cursor in cursors {
            let leg = &self.legs[cursor.leg];
            self.legs.push(Leg { from: self.start, steps: cursor.step..leg.steps.end, to: leg.to });
        }
        self.nodes.push(first_leg..self.legs.len());
        self.find_components();
    }

    fn successors(&self, node: usize) -> impl Iterator<Item = usize> {
        self.legs_from(node).iter().filter_map(|leg| match leg.to {
            Goal::Node(next) => Some(next),
            Goal::End | Goal::Cut(_) => None,
        })
    }

    pub fn legs_from(&self, node: usize) -> &[Leg<'a>] {
        &self.legs[self.nodes[node].clone()]
    }

    pub fn legs_of(&self, nodes: &[usize]) -> impl Iterator<Item = &Leg<'a>> {
        nodes.iter().flat_map(|&node| self.legs_from(node))
    }

    pub fn reachable_legs(&self) -> impl Iterator<Item = &Leg<'a>> {
        self.reachable.iter().map(|&leg| &self.legs[leg])
    }

    /// Orders nodes so that, cycles aside, every leg leads to a higher rank.
    pub fn rank(&self, node: usize) -> usize {
        self.component_of[node]
    }

    pub fn is_on_cycle(&self, leg: &Leg) -> bool {
        matches!(leg.to, Goal::Node(next) if self.component_of[next] == self.component_of[leg.from])
    }

    /// The cycles that a run cannot leave.
    pub fn endless_components(&self) -> impl Iterator<Item = &Vec<usize>> {
        self.components.iter().filter(|component| self.legs_of(component).all(|leg| self.is_on_cycle(leg)))
    }

    pub fn first_cut(&self) -> Option<&'a Stop> {
        self.reachable_legs().find_map(|leg| match leg.to {
            Goal::Cut(stop) => Some(stop),
            Goal::Node(_) | Goal::End => None,
        })
    }

    /// The index of the step that the cursor takes next.
    pub fn next_step(&self, cursor: Cursor) -> Option<usize> {
        (cursor.step < self.legs[cursor.leg].steps.end).then_some(cursor.step)
    }

    /// Where runs may stand before their first step, the usual one first.
    pub fn first_cursors(&self) -> Vec<Cursor> {
        let mut cursors = Vec::new();
        self.enter(self.start, &mut FxHashSet::default(), &mut cursors);
        cursors
    }

    /// Fills `next` with where runs may stand after each cursor has taken its step.
    pub fn advance(&self, cursors: impl IntoIterator<Item = Cursor>, next: &mut Vec<Cursor>) {
        next.clear();
        let mut entered = FxHashSet::default();
        for cursor in cursors {
            let moved = Cursor { step: cursor.step + 1, ..cursor };
            match self.node_reached(moved) {
                Some(node) => self.enter(node, &mut entered, next),
                None => next.push(moved),
            }
        }
    }

    fn node_reached(&self, cursor: Cursor) -> Option<usize> {
        match self.legs[cursor.leg].to {
            Goal::Node(node) if self.next_step(cursor).is_none() => Some(node),
            _ => None,
        }
    }

    fn enter(&self, node: usize, entered: &mut FxHashSet<usize>, cursors: &mut Vec<Cursor>) {
        let mut unvisited = Vec::new();
        let mut arrival = Some(node);
        loop {
            if let Some(node) = arrival.filter(|&node| entered.insert(node)) {
                unvisited.extend(self.nodes[node].clone().rev());
            }
            let Some(leg) = unvisited.pop() else { return };
            let cursor = Cursor { leg, step: self.legs[leg].steps.start };
            arrival = self.node_reached(cursor);
            if arrival.is_none() {
                cursors.push(cursor);
            }
        }
    }
}

/// The strongly connected components of a graph, each before those it leads to.
pub(super) fn components<I: Iterator<Item = usize>>(count: usize, successors: impl Fn(usize) -> I) -> Vec<Vec<usize>> {
    let mut graph = UnweightedList::<u32>::with_capacity(count);
    for node in 0..count {
        graph.add_node_from_edges(successors(node).map(|next| (next as u32, ())));
    }
    let last_first = petgraph::algo::tarjan_scc(&graph);
    last_first.into_iter().rev().map(|nodes| nodes.into_iter().map(|node| node as usize).collect()).collect()
}
