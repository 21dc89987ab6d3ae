//! A simulation as the rules read it: what some run observed, what every run did, and what the usual run prints.

use std::cell::OnceCell;

use crate::bytecode::{BindingKind, Op, Unit};
use crate::report::text::one_line;
use crate::trace::{Choice, Destination, Edge, Event, Graph, Observation, PrintEvent, Simulation, SiteRef, UnitOrigin};
use crate::{LineIndex, Locale, Request, Span};

const MAX_QUOTE: usize = 48;
const MAX_ERROR: usize = 160;
const MOST_SHOWN_PRINTS: usize = 6;

pub(super) struct Evidence<'a> {
    pub request: &'a Request<'a>,
    pub locale: Locale,
    pub simulation: &'a Simulation,
    /// What any run observed, with the index of its timeline.
    pub observed: Vec<(usize, &'a Observation)>,
    lines: &'a OnceCell<LineIndex>,
}

impl<'a> Evidence<'a> {
    pub fn new(request: &'a Request<'a>, simulation: &'a Simulation, lines: &'a OnceCell<LineIndex>) -> Self {
        let mut observed = Vec::new();
        let mut seen = rustc_hash::FxHashSet::default();
        for (index, timeline) in simulation.timelines.iter().enumerate() {
            let events = timeline.graph.events();
            observed.extend(events.filter_map(observation).map(|each| (index, each)).filter(|&each| seen.insert(each)));
        }
        Self { request, locale: request.options.locale, simulation, observed, lines }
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
            for edge in nodes[node].iter().filter(|edge| !edge.events.iter().filter_map(observation).any(&wanted)) {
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

    pub fn usual_run(&self, timeline: usize) -> impl Iterator<Item = &'a Event> + use<'a> {
        let graph = self.graph(timeline);
        usual_run_from(graph, &graph.nodes[0][0])
    }

    /// The console call behind a print, or the call in the analysed file that led to it.
    pub fn print_span(&self, print: &PrintEvent) -> Span {
        let span_of = |site: SiteRef| {
            let unit = &self.simulation.units[site.unit as usize];
            (unit.origin == UnitOrigin::Own).then(|| unit.code.sites[site.index as usize].span)
        };
        span_of(print.site).or_else(|| span_of(print.caller?)).unwrap_or_default()
    }

    /// What the chosen calls print, as in "0, 1, 2", if that is known and hangs on no condition.
    pub fn output(&self, timeline: usize, is_chosen: impl Fn(Span) -> bool) -> Option<String> {
        let mut texts = Vec::new();
        let mut is_conditional = false;
        for event in self.usual_run(timeline) {
            match event {
                Event::Chose(Choice::Branch { .. }) => is_conditional = true,
                Event::Print(print) if is_chosen(self.print_span(print)) => {
                    if is_conditional || !print.text_known || print.many {
                        return None;
                    }
                    if texts.len() == MOST_SHOWN_PRINTS {
                        texts.push("…".to_owned());
                        break;
                    }
                    texts.push(one_line(&print.text, MAX_QUOTE));
                }
                _ => {}
            }
        }
        (!texts.is_empty()).then(|| self.locale.list(&texts))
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

    pub fn own_units(&self) -> impl Iterator<Item = &'a Unit> + use<'a> {
        self.simulation.units.iter().filter(|unit| unit.origin == UnitOrigin::Own).map(|unit| &*unit.code)
    }

    pub fn unit_at(&self, span: Span) -> Option<&'a Unit> {
        self.own_units().find(|unit| unit.function(0).span.contains(span))
    }
}

pub(super) fn observation(event: &Event) -> Option<&Observation> {
    if let Event::Observed(observation) = event { Some(observation) } else { None }
}

/// The events along an edge and then along each node's first, until the run ends or comes round again.
pub(super) fn usual_run_from<'a>(graph: &'a Graph, first: &'a Edge) -> impl Iterator<Item = &'a Event> + use<'a> {
    let mut seen = rustc_hash::FxHashSet::default();
    let next = move |edge: &&Edge| match edge.to {
        Destination::Node(node) if seen.insert(node) => graph.nodes[node as usize].first(),
        _ => None,
    };
    std::iter::successors(Some(first), next).flat_map(|edge| &edge.events)
}
