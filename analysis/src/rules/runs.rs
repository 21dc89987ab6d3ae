//! The usual run of a timeline, and what it prints.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::report::text::one_line;
use crate::trace::{Choice, Destination, Edge, Event, Graph, Simulation};
use crate::{Locale, Span};

const MAX_SHOWN_TEXT: usize = 48;
const MOST_SHOWN_PRINTS: usize = 6;

pub(super) fn usual_run(graph: &Graph) -> impl Iterator<Item = &Event> {
    usual_run_from(graph, &graph.nodes[0][0])
}

/// The events along an edge and then along each node's first, until the run ends or comes round again.
pub(super) fn usual_run_from<'a>(graph: &'a Graph, first: &'a Edge) -> impl Iterator<Item = &'a Event> + use<'a> {
    let mut seen = FxHashSet::default();
    let next = move |edge: &&Edge| match edge.to {
        Destination::Node(node) if seen.insert(node) => graph.nodes[node as usize].first(),
        _ => None,
    };
    std::iter::successors(Some(first), next).flat_map(|edge| &edge.events)
}

/// A print's place in its run, and its text if that is known and hangs on no condition.
type Shown<'a> = (usize, Option<&'a str>);

/// The first prints of the usual runs, as a message quotes them: "0, 1, 2".
pub(super) struct Outputs<'a> {
    locale: Locale,
    top_level: Vec<Shown<'a>>,
    /// By timeline, and by the start of the call in the analysed file.
    by_call: FxHashMap<(usize, u32), Vec<Shown<'a>>>,
}

impl<'a> Outputs<'a> {
    pub fn new(simulation: &'a Simulation, locale: Locale) -> Self {
        let mut outputs = Self { locale, top_level: Vec::new(), by_call: FxHashMap::default() };
        for (timeline, trace) in simulation.timelines.iter().enumerate() {
            let mut is_conditional = false;
            for (place, event) in usual_run(&trace.graph).enumerate() {
                is_conditional |= matches!(event, Event::Chose(Choice::Branch { .. }));
                let Some(print) = event.print() else { continue };
                let text = (!is_conditional && print.text_known && !print.many).then_some(&*print.text);
                let of_call = outputs.by_call.entry((timeline, simulation.own_span(print).start)).or_default();
                for kept in [Some(of_call), (timeline == 0).then_some(&mut outputs.top_level)].into_iter().flatten() {
                    kept.extend((kept.len() <= MOST_SHOWN_PRINTS).then_some((place, text)));
                }
            }
        }
        outputs
    }

    pub fn of_top_level(&self) -> Option<String> {
        self.quote(&self.top_level)
    }

    pub fn of_calls(&self, timeline: usize, calls: impl Iterator<Item = Span>) -> Option<String> {
        let mut prints: Vec<Shown> =
            calls.filter_map(|call| self.by_call.get(&(timeline, call.start))).flatten().copied().collect();
        prints.sort_unstable();
        prints.dedup();
        self.quote(&prints)
    }

    fn quote(&self, prints: &[Shown]) -> Option<String> {
        let texts = prints.iter().take(MOST_SHOWN_PRINTS + 1).map(|&(_, text)| Some(one_line(text?, MAX_SHOWN_TEXT)));
        let mut texts: Vec<String> = texts.collect::<Option<_>>()?;
        if let Some(beyond) = texts.get_mut(MOST_SHOWN_PRINTS) {
            *beyond = "…".to_owned();
        }
        (!texts.is_empty()).then(|| self.locale.list(&texts))
    }
}
