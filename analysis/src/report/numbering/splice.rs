//! What a function that unseen code may call adds to the timeline that released it.

use std::cell::OnceCell;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::Queue;
use crate::trace::{Destination, Event, FunctionRef, PrintEvent, Simulation, SiteRef, Stop};

pub(in crate::report) struct Splices<'a> {
    simulation: &'a Simulation,
    cache: Vec<OnceCell<Splice<'a>>>,
}

/// A console call, and the call that led to its function.
pub(super) type CallPath = (SiteRef, Option<SiteRef>);

#[derive(Default)]
pub(super) struct Splice<'a> {
    pub prints: IndexMap<CallPath, SplicedPrint<'a>, FxBuildHasher>,
    /// Set if the function, or one that it releases, was not simulated to its end.
    pub stop: Option<&'a Stop>,
}

#[derive(Clone)]
pub(super) struct SplicedPrint<'a> {
    pub event: &'a PrintEvent,
    /// An event with another text, if there is one.
    pub variant: Option<&'a PrintEvent>,
    /// `None` where it prints in the job that calls the released function.
    pub queue: Option<Queue>,
}

impl<'a> SplicedPrint<'a> {
    pub fn absorb(&mut self, event: &'a PrintEvent) {
        if (&event.text, event.text_known) != (&self.event.text, self.event.text_known) {
            self.variant = Some(event);
        }
    }
}

impl<'a> Splices<'a> {
    pub fn new(simulation: &'a Simulation) -> Self {
        Self { simulation, cache: simulation.timelines.iter().map(|_| OnceCell::new()).collect() }
    }

    pub(super) fn timeline_of(&self, function: FunctionRef) -> Option<usize> {
        self.simulation.timeline_of(Some(function))
    }

    pub(super) fn get(&self, timeline: usize) -> &Splice<'a> {
        self.cache[timeline].get_or_init(|| self.gather(timeline))
    }

    fn gather(&self, root: usize) -> Splice<'a> {
        let mut splice = Splice::default();
        let mut seen = FxHashSet::from_iter([root]);
        let mut pending = vec![(root, None)];
        while let Some((timeline, called_in)) = pending.pop() {
            for edge in self.simulation.timelines[timeline].graph.edges() {
                if let Destination::Cut(stop) = &edge.to {
                    splice.stop.get_or_insert(stop);
                }
                let unless_sync = |queue| if queue == Queue::Sync { called_in } else { Some(queue) };
                for event in &edge.events {
                    match event {
                        Event::Print(event) => {
                            let queue = unless_sync(self.simulation.causes[event.cause as usize].queue);
                            let print = SplicedPrint { event, variant: None, queue };
                            splice.prints.entry((event.site, event.caller)).or_insert(print).absorb(event);
                        }
                        Event::Released { function, queue } => {
                            let unseen = self.timeline_of(*function).filter(|&released| seen.insert(released));
                            pending.extend(unseen.map(|released| (released, unless_sync(*queue))));
                        }
                        Event::Chose(_) | Event::Observed(_) => {}
                    }
                }
            }
        }
        splice
    }
}
