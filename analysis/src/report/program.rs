//! One simulation with its timelines numbered, and the timeline that speaks for each console call.

use rustc_hash::FxHashMap;

use super::jobs::Jobs;
use super::numbering::{Numbered, Numbering, Splices};
use super::sources::Sources;
use crate::trace::{Destination, Ending, Event, FunctionRef, Simulation, SiteRef, Stop};
use crate::{LineIndex, Locale, Queue, Request};

pub(super) struct Program<'a> {
    pub request: &'a Request<'a>,
    pub locale: Locale,
    pub simulation: &'a Simulation,
    pub sources: Sources<'a>,
    pub jobs: Jobs<'a>,
    /// One for each timeline of the simulation.
    pub numberings: Vec<Numbering<'a>>,
    /// For each timeline, whether its numbers would tell the reader nothing.
    trivial: Vec<bool>,
    /// Each call that some run prints from, with the timelines that number it, in their order.
    appearances: FxHashMap<SiteRef, Vec<Appearance>>,
    first_stop: Option<&'a Stop>,
}

/// The prints of one call that one timeline simulated.
pub(super) struct Appearance {
    pub timeline: usize,
    pub prints: Vec<usize>,
}

pub(super) enum Verdict<'p> {
    Prints(&'p Appearance),
    Never,
    /// With the stop to blame, unless a focus is.
    Undecided(Option<&'p Stop>),
}

impl<'a> Program<'a> {
    pub fn new(request: &'a Request<'a>, lines: &'a LineIndex, simulation: &'a Simulation) -> Self {
        let splices = Splices::new(simulation);
        let numberings: Vec<_> =
            simulation.timelines.iter().map(|timeline| Numbering::new(&timeline.graph, simulation, &splices)).collect();
        let mut program = Self {
            request,
            locale: request.options.locale,
            simulation,
            sources: Sources::new(simulation, lines),
            jobs: Jobs::new(&simulation.causes),
            first_stop: numberings.iter().find_map(|numbering| numbering.stop),
            appearances: appearances(simulation, &numberings),
            numberings,
            trivial: Vec::new(),
        };
        program.trivial =
            (0..program.numberings.len()).map(|timeline| program.has_nothing_to_order(timeline)).collect();
        program
    }

    /// The console calls of the file being analysed.
    pub fn console_calls(&self) -> impl Iterator<Item = SiteRef> {
        self.sources.own_sites().filter(|&site| self.is_console_call(site))
    }

    pub fn is_console_call(&self, site: SiteRef) -> bool {
        self.sources.site(site).prints || self.appearances.contains_key(&site)
    }

    pub fn prints_of(&self, appearance: &Appearance) -> impl Iterator<Item = &Numbered<'a>> + Clone {
        let prints = &self.numberings[appearance.timeline].prints;
        appearance.prints.iter().map(|&print| &prints[print])
    }

    pub fn is_trivial(&self, timeline: usize) -> bool {
        self.trivial[timeline]
    }

    /// A function of which no run prints from two calls, and whose prints need no queue explained.
    fn has_nothing_to_order(&self, timeline: usize) -> bool {
        let numbering = &self.numberings[timeline];
        let own = || numbering.prints.iter().enumerate().filter(|(_, print)| !print.spliced);
        let is_plain = |print: &Numbered| {
            self.sources.site(print.event.site).on_error
                || print.events().all(|event| self.jobs.get(event.cause).queue == Queue::Sync)
        };
        let is_apart = |a: usize, b: usize| {
            a == b || !numbering.share_a_run(a, b) || {
                let (a, b) = (&numbering.prints[a], &numbering.prints[b]);
                a.event.site == b.event.site && (a.repeats || b.repeats)
            }
        };
        self.simulation.timelines[timeline].function.is_some()
            && numbering.stop.is_none()
            && own().all(|(a, print)| is_plain(print) && own().all(|(b, _)| is_apart(a, b)))
    }

    pub fn verdict(&self, site: SiteRef) -> Verdict<'_> {
        let appearances = self.appearances.get(&site);
        if let Some(appearance) = appearances.and_then(|appearances| self.choose(site, appearances)) {
            return Verdict::Prints(appearance);
        }
        let around = || self.enclosing_timelines(site);
        let stop_around = around().find_map(|timeline| self.numberings[timeline].stop);
        // Every way into a function that has a timeline is covered by that timeline, whoever else calls it.
        let outermost = self.sources.enclosing(site).filter(|function| function.index != 0).last();
        let is_covered = stop_around.is_none() && outermost.is_none_or(|function| self.timeline_of(function).is_some());
        if appearances.is_none() && self.simulation.whole && (is_covered || self.first_stop.is_none()) {
            Verdict::Never
        } else {
            Verdict::Undecided(stop_around.or(self.first_stop))
        }
    }

    fn choose<'p>(&self, site: SiteRef, appearances: &'p [Appearance]) -> Option<&'p Appearance> {
        let is_scheduled = |appearance: &&Appearance| {
            let mut events = self.prints_of(appearance).flat_map(Numbered::events);
            appearance.timeline == 0 && events.any(|event| !self.jobs.is_under_unseen_callback(event.cause))
        };
        let in_timeline = |timeline| {
            appearances.binary_search_by_key(&timeline, |found| found.timeline).ok().map(|index| &appearances[index])
        };
        let around = || self.enclosing_timelines(site).filter_map(in_timeline);
        appearances
            .first()
            .filter(is_scheduled)
            .or_else(|| around().find(|appearance| !self.is_trivial(appearance.timeline)))
            .or_else(|| around().next())
            .or(appearances.first())
    }

    pub fn timeline_of(&self, function: FunctionRef) -> Option<usize> {
        self.simulation.timeline_of(Some(function))
    }

    /// Innermost first, ending with the top level.
    fn enclosing_timelines(&self, site: SiteRef) -> impl Iterator<Item = usize> {
        self.sources.enclosing(site).filter_map(|function| self.timeline_of(function)).chain([0])
    }

    /// How every run of the timeline ends, if they all end alike.
    pub fn common_ending(&self, timeline: usize) -> Option<&'a Ending> {
        let edges = self.simulation.timelines[timeline].graph.edges();
        let mut endings = edges.filter_map(|edge| match &edge.to {
            Destination::End(ending) => Some(ending),
            Destination::Node(_) | Destination::Cut(_) => None,
        });
        let first = endings.next()?;
        (self.numberings[timeline].stop.is_none() && endings.all(|ending| ending == first)).then_some(first)
    }

    /// What the timeline is called in labels; `None` for the top level.
    pub fn timeline_name(&self, timeline: usize) -> Option<&'a str> {
        let timeline = &self.simulation.timelines[timeline];
        timeline.function.map(|_| timeline.name.as_deref().unwrap_or("function"))
    }
}

fn appearances(simulation: &Simulation, numberings: &[Numbering]) -> FxHashMap<SiteRef, Vec<Appearance>> {
    let mut appearances: FxHashMap<SiteRef, Vec<Appearance>> = FxHashMap::default();
    for (timeline, numbering) in numberings.iter().enumerate() {
        for (index, print) in numbering.prints.iter().enumerate().filter(|(_, print)| !print.spliced) {
            let of_site = appearances.entry(print.event.site).or_default();
            match of_site.last_mut() {
                Some(appearance) if appearance.timeline == timeline => appearance.prints.push(index),
                _ => of_site.push(Appearance { timeline, prints: vec![index] }),
            }
        }
        if numbering.stop.is_some() {
            for unnumbered in simulation.timelines[timeline].graph.events().filter_map(Event::print) {
                appearances.entry(unnumbered.site).or_default();
            }
        }
    }
    appearances
}
