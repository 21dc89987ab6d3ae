//! Which timelines a text and its edited copy both simulate. Only those show what a fix does.

use rustc_hash::FxHashSet;

use super::edits::Shifts;
use crate::Span;
use crate::bytecode::Unit;
use crate::machine::Interest;
use crate::span_index::SpanIndex;
use crate::trace::{Destination, Simulation, TimelineTrace};

/// Code with its pitfall mended no longer looks worth simulating, but a trial must run all that ran before.
pub(super) fn same_coverage(before: &[Simulation], shifts: &Shifts) -> impl Fn(&Unit, &mut Interest) + use<> {
    let programs: SpanIndex<bool> =
        before.iter().map(|each| (shifts.moved(each.timelines[0].span), each.follows_imports())).collect();
    let functions = before.iter().flat_map(|each| &each.timelines[1..]);
    let starts: FxHashSet<u32> = functions.map(|timeline| shifts.moved(timeline.span).start).collect();
    move |unit, interest| {
        let end = unit.function(0).span.end;
        let Some((_, has_imports)) = programs.around(Span::new(end, end)).next() else { return };
        interest.needs_imports |= has_imports;
        let functions = (0..).zip(&unit.functions);
        let simulated = functions.filter(|(index, function)| *index == 0 || starts.contains(&function.span.start));
        simulated.for_each(|(index, _)| interest.include(unit, index));
    }
}

/// The timelines that had no budget left to start with. Edits change what earlier ones cost, and so which
/// these are.
pub(super) struct Unstarted(SpanIndex<bool>);

impl Unstarted {
    /// `moved` gives a timeline's place in the edited text. `None` if every timeline has started.
    pub fn among(simulations: &[Simulation], moved: impl Fn(Span) -> Span) -> Option<Self> {
        let is_unstarted = |timeline: &TimelineTrace| {
            timeline.graph.edges().all(|edge| edge.events.is_empty() && matches!(edge.to, Destination::Cut(_)))
        };
        let timelines = || simulations.iter().flat_map(|simulation| &simulation.timelines);
        let index = || timelines().map(|timeline| (moved(timeline.span), is_unstarted(timeline))).collect();
        timelines().any(is_unstarted).then(|| Self(index()))
    }

    /// Whether the innermost timeline around a span is one of them.
    pub fn holds(&self, span: Span) -> bool {
        self.0.around(span).next().is_some_and(|(_, &is_unstarted)| is_unstarted)
    }
}
