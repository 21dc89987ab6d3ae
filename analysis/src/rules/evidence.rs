//! A simulation as the rules read it: what some run observed, what every run did, and what the usual run prints.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;

use super::runs::Outputs;
use crate::bytecode::{BindingKind, Op, Unit};
use crate::report::text::one_line;
use crate::trace::{Destination, Event, Graph, Observation, Simulation};
use crate::{LineIndex, Locale, Request, Span};

const MAX_QUOTE: usize = 48;
const MAX_ERROR: usize = 160;

pub(super) struct Evidence<'a> {
    pub request: &'a Request<'a>,
    pub locale: Locale,
    pub simulation: &'a Simulation,
    /// What any run observed, with the index of its timeline.
    pub observed: Vec<(usize, &'a Observation)>,
    lines: &'a OnceCell<LineIndex>,
    outputs: OnceCell<Outputs<'a>>,
}

impl<'a> Evidence<'a> {
    /// One for each program of a text.
    pub fn of_each(
        request: &'a Request<'a>,
        simulations: &'a [Simulation],
        lines: &'a OnceCell<LineIndex>,
    ) -> Vec<Self> {
        let of_program = |simulation: &'a Simulation| {
            let mut observed = Vec::new();
            let mut seen = FxHashSet::default();
            for (index, timeline) in simulation.timelines.iter().enumerate() {
                let all = timeline.graph.events().filter_map(Event::observation).map(|each| (index, each));
                observed.extend(all.filter(|&each| seen.insert(each)));
            }
            Self { request, locale: request.options.locale, simulation, observed, lines, outputs: OnceCell::new() }
        };
        simulations.iter().map(of_program).collect()
    }

    /// Forgets what was observed in the timelines whose spans are not wanted.
    pub fn keep_timelines(&mut self, is_wanted: impl Fn(Span) -> bool) {
        self.observed.retain(|&(timeline, _)| is_wanted(self.simulation.timelines[timeline].span));
    }

    /// What any run of any timeline observed.
    pub fn observations(&self) -> impl Iterator<Item = &'a Observation> {
        self.observed.iter().map(|&(_, observation)| observation)
    }

    pub fn lines(&self) -> &'a LineIndex {
        self.lines.get_or_init(|| LineIndex::new(self.request.text))
    }

    /// "line 3"
    pub fn line(&self, span: Span) -> String {
        self.locale.line(self.lines().line_of(span.start) + 1)
    }

    pub fn quote(&self, span: Span) -> String {
        one_line(&self.request.text[span.range()], MAX_QUOTE)
    }

    pub fn error(&self, error: &Option<String>) -> String {
        error.as_ref().map_or_else(|| self.locale.an_error(), |error| one_line(error, MAX_ERROR))
    }

    pub fn graph(&self, timeline: usize) -> &'a Graph {
        &self.simulation.timelines[timeline].graph
    }

    /// Whether no run of a timeline ends, or is cut short, without such an observation.
    pub fn in_every_run(&self, timeline: usize, wanted: impl Fn(&Observation) -> bool) -> bool {
        let nodes = &self.graph(timeline).nodes;
        let mut seen = vec![false; nodes.len()];
        let mut pending = vec![0];
        while let Some(node) = pending.pop() {
            for edge in
                nodes[node].iter().filter(|edge| !edge.events.iter().filter_map(Event::observation).any(&wanted))
            {
                let Destination::Node(next) = edge.to else { return false };
                pending.extend((!std::mem::replace(&mut seen[next as usize], true)).then_some(next as usize));
            }
        }
        true
    }

    /// The observations of one kind that are certain. Where runs differ only in which of them comes first, and so ends
    /// the process, the usual run's stands for all.
    pub fn certain(&self, is_of_kind: impl Fn(usize, &Observation) -> bool) -> Vec<&'a Observation> {
        let mut certain = Vec::new();
        for of_timeline in self.observed.chunk_by(|a, b| a.0 == b.0) {
            let timeline = of_timeline[0].0;
            let all = || of_timeline.iter().map(|each| each.1).filter(|each| is_of_kind(timeline, each));
            if all().next().is_some() && self.in_every_run(timeline, |each| is_of_kind(timeline, each)) {
                let known = certain.len();
                certain.extend(all().filter(|&each| self.in_every_run(timeline, |other| other == each)));
                certain.extend(all().next().filter(|_| certain.len() == known));
            }
        }
        certain
    }

    pub fn outputs(&self) -> &Outputs<'a> {
        self.outputs.get_or_init(|| Outputs::new(self.simulation, self.locale))
    }

    /// Whether the source at `at` names a global that the file never declares, and that another script may so define.
    pub fn is_foreign_global(&self, at: Span) -> bool {
        let Some(unit) = self.unit_at(at) else { return false };
        let function = unit.function(unit.function_around(at));
        let mut variables =
            unit.bindings.iter().filter(|each| !matches!(each.kind, BindingKind::Parameter | BindingKind::Hidden));
        let name = function.positions().filter(|&pc| function.span_at(pc) == at).find_map(|pc| match function.op(pc) {
            Op::GetGlobal(name) | Op::SetGlobal(name) => function.text(name),
            _ => None,
        });
        name.is_some_and(|name| !variables.any(|variable| variable.name == *name))
    }

    pub fn unit_at(&self, span: Span) -> Option<&'a Unit> {
        self.simulation.own_units().find(|unit| unit.function(0).span.contains(span))
    }
}
