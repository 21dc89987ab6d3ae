//! From the runs of a simulation to numbers, labels and explanations.

mod data;
mod hints;
mod hover;
mod jobs;
mod numbering;
mod program;
mod recording;
mod sources;
pub(crate) mod text;
mod timelines;

pub use data::*;
pub use recording::*;

use std::cell::LazyCell;

use self::program::Program;
use crate::trace::Simulation;
use crate::{Error, Host, LineIndex, ModuleKind, Request};

/// The timelines and hints of a file, from one simulation for each of its programs. Findings and imports are left to
/// the caller.
pub(crate) fn summarize(request: &Request, simulations: &[Simulation]) -> Report {
    let options = request.options;
    let lines = LazyCell::new(|| LineIndex::new(request.text));
    let first = simulations.first();
    let mut report = Report {
        host: first.map(|first| first.host).or(options.host).or(options.default_host).unwrap_or(Host::Node),
        module_kind: first.map_or(ModuleKind::Script, |first| first.module_kind),
        timelines: Vec::new(),
        hints: Vec::new(),
        findings: Vec::new(),
        imports: Vec::new(),
        whole: simulations.iter().all(|simulation| simulation.whole),
    };
    for simulation in simulations {
        let program = Program::new(request, &lines, simulation);
        report.hints.extend(hints::hints(&program));
        report.timelines.extend(timelines::timelines(program));
    }
    if simulations.is_empty() {
        report.timelines.push(timelines::empty_top_level());
    }
    report.hints.sort_by_key(|hint| (hint.offset, hint.call));
    report
}

/// Simulates the same text on other hosts, and as the other kind of module. That is most of the cost of a hover.
pub(crate) type Elsewhere<'a> = dyn Fn() -> Result<Vec<Simulation>, Error> + 'a;

/// The hover for the console or scheduling call at `offset`.
pub(crate) fn explain(
    request: &Request,
    simulation: &Simulation,
    offset: u32,
    elsewhere: &Elsewhere,
) -> Result<Option<Hover>, Error> {
    let lines = LineIndex::new(request.text);
    hover::hover(&Program::new(request, &lines, simulation), offset, elsewhere)
}
