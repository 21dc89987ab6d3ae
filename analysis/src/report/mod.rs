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
use crate::{Host, LineIndex, ModuleKind, Request};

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

/// The hover for the console or scheduling call at `offset`. `elsewhere` holds simulations of the same text on other
/// hosts, or as the other kind of module.
pub(crate) fn explain(
    request: &Request,
    simulation: &Simulation,
    offset: u32,
    elsewhere: &[Simulation],
) -> Option<Hover> {
    let lines = LineIndex::new(request.text);
    let elsewhere = elsewhere.iter().map(|other| Program::new(request, &lines, other));
    hover::hover(&Program::new(request, &lines, simulation), offset, elsewhere)
}
