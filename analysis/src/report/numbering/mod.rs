//! From the graph of a timeline's runs to a number, or a range of numbers, for each print.

mod crowd;
mod flow;
mod identity;
mod orders;
mod ranges;
mod splice;
mod tally;
#[cfg(test)]
mod tests;
mod varying;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use self::flow::{Cursor, Flow};
use self::identity::Identity;
use self::splice::SplicedPrint;
pub(super) use self::splice::Splices;
use crate::Queue;
use crate::trace::{Graph, PrintEvent, Simulation, SiteRef, Stop, StopReason};

#[derive(Default)]
pub(super) struct Numbering<'a> {
    /// Sorted by `first`.
    pub prints: Vec<Numbered<'a>>,
    /// How many prints open every run, in the same order.
    pub exact: usize,
    pub orders: Vec<Vec<u32>>,
    /// Why `prints` is not the whole story.
    pub stop: Option<&'a Stop>,
    /// The group of each print past the exact ones.
    group_of: Vec<usize>,
    /// For each group, those that precede it in some run.
    earlier: Vec<FixedBitSet>,
    /// The least and the most prints of each call past the exact ones. Empty if every print is in every run.
    site_counts: FxHashMap<SiteRef, (usize, usize)>,
}

pub(super) struct Numbered<'a> {
    /// The print as the usual run makes it.
    pub event: &'a PrintEvent,
    /// The same print elsewhere in the graph.
    variants: Vec<&'a PrintEvent>,
    pub queue: Queue,
    pub first: u32,
    pub last: u32,
    pub maybe: bool,
    pub repeats: bool,
    /// Taken from the timeline of a released function, not simulated in this one.
    pub spliced: bool,
    pub after: Vec<u32>,
}

static TOO_MANY_PRINTS: Stop = Stop { reason: StopReason::Prints, at: None };

impl<'a> Numbering<'a> {
    pub fn new(graph: &'a Graph, simulation: &Simulation, splices: &Splices<'a>) -> Self {
        let mut flow = Flow::new(graph, splices);
        let mut numbering = Self { stop: flow.first_cut(), ..Self::default() };
        let mut cursors = numbering.add_exact(&flow, simulation, true);
        if cursors.iter().all(|&cursor| flow.next_step(cursor).is_none()) {
            if numbering.stop.is_none() {
                numbering.orders.push((0..numbering.exact as u32).collect());
            }
            return numbering;
        }
        if graph.pairwise_only {
            // The runs that were left out may disagree sooner.
            numbering = Self { stop: numbering.stop, ..Self::default() };
            cursors = numbering.add_exact(&flow, simulation, false);
        }
        flow.restart_at(&cursors);
        if numbering.add_varying(&flow, simulation, splices, graph.pairwise_only).is_err() {
            numbering.stop.get_or_insert(&TOO_MANY_PRINTS);
        }
        numbering
    }

    /// Takes prints for as long as all runs agree, and returns where the runs then stand.
    fn add_exact(&mut self, flow: &Flow<'a>, simulation: &Simulation, past_forks: bool) -> Vec<Cursor> {
        let single_print = |cursor: &Cursor| {
            let event = flow.steps[flow.next_step(*cursor)?].print()?;
            (!event.many && !flow.is_on_cycle(&flow.legs[cursor.leg])).then_some(event)
        };
        let (mut cursors, mut next) = (flow.first_cursors(), Vec::new());
        while let Some(usual) = cursors.first().and_then(single_print) {
            let is_same = |event| Identity::of(event, simulation) == Identity::of(usual, simulation);
            if !cursors[1..].iter().all(|cursor| past_forks && single_print(cursor).is_some_and(is_same)) {
                break;
            }
            self.exact += 1;
            let number = self.exact as u32;
            let print = Numbered::new(cursors.iter().filter_map(single_print), simulation);
            self.prints.extend(print.map(|print| Numbered { first: number, last: number, ..print }));
            flow.advance(cursors.drain(..), &mut next);
            std::mem::swap(&mut cursors, &mut next);
        }
        cursors
    }

    /// Whether some run prints both, `a` first.
    pub fn may_precede(&self, a: usize, b: usize) -> bool {
        if a < self.exact || b < self.exact {
            return a < b;
        }
        a != b && self.earlier[self.group_of[b - self.exact]].contains(self.group_of[a - self.exact])
    }

    pub fn always_precedes(&self, a: usize, b: usize) -> bool {
        self.may_precede(a, b) && !self.may_precede(b, a)
    }

    pub fn race(&self, a: usize, b: usize) -> bool {
        self.may_precede(a, b) && self.may_precede(b, a)
    }

    pub fn share_a_run(&self, a: usize, b: usize) -> bool {
        self.may_precede(a, b) || self.may_precede(b, a)
    }

    /// The least and the most of `prints` that one run makes. They are all the simulated prints of one call.
    pub fn count_bounds(&self, prints: &[usize]) -> (usize, usize) {
        let exact = prints.partition_point(|&print| print < self.exact);
        let varying = prints.len() - exact;
        let counted = self.site_counts.get(&self.prints[prints[0]].event.site);
        let (least, most) = counted.copied().unwrap_or((varying, varying));
        (exact + least.min(varying), exact + most.min(varying))
    }
}

impl<'a> Numbered<'a> {
    fn new(mut events: impl Iterator<Item = &'a PrintEvent>, simulation: &Simulation) -> Option<Self> {
        let event = events.next()?;
        Some(Self { variants: events.collect(), ..Self::of(event, simulation.causes[event.cause as usize].queue) })
    }

    fn spliced(print: &SplicedPrint<'a>, called_in: Queue) -> Self {
        let base = Self::of(print.event, print.queue.unwrap_or(called_in));
        Self { variants: print.variant.into_iter().collect(), maybe: true, repeats: true, spliced: true, ..base }
    }

    fn of(event: &'a PrintEvent, queue: Queue) -> Self {
        let (variants, after) = (Vec::new(), Vec::new());
        Self { event, variants, queue, first: 0, last: 0, maybe: false, repeats: false, spliced: false, after }
    }

    pub fn events(&self) -> impl Iterator<Item = &'a PrintEvent> {
        std::iter::once(self.event).chain(self.variants.iter().copied())
    }

    /// The text, if it is known and the same in every run.
    pub fn text(&self) -> Option<&'a str> {
        let is_same = |other: &&PrintEvent| other.text_known && other.text == self.event.text;
        (self.event.text_known && self.variants.iter().all(is_same)).then_some(&self.event.text)
    }
}
