//! The library's entry points. Each must run on a thread with [`STACK_SIZE`](crate::STACK_SIZE) of stack.

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::bytecode::Unit;
use crate::explore::OnTimeline;
use crate::explore::record::record_runs;
use crate::machine::Interest;
use crate::trace::Simulation;
use crate::{
    Error, FileKind, Host, Hover, LineIndex, ModuleKind, Options, RecordedTimeline, Recording, Report, Request, Span,
    explore, load, report, rules, source,
};

/// Keeps the step-through page small enough to open at once.
const MOST_RECORDED_STEPS: usize = 12_000;

/// Predicts a file's output, and finds its pitfalls if asked to.
pub fn analyze(request: &Request) -> Result<Report, Error> {
    let (simulations, imports) = simulate(request)?;
    let mut report = report::summarize(request, if request.options.findings_only { &[] } else { &simulations });
    if request.options.find_pitfalls {
        report.findings = rules::findings(request, &simulations);
    }
    let skips_fences = request.kind == FileKind::Markdown && request.options.focus.is_some();
    Ok(Report { imports, whole: report.whole && !skips_fences, ..report })
}

/// Explains the console call, scheduling call or `await` at an offset, and how other hosts would differ.
pub fn hover(request: &Request, offset: u32) -> Result<Option<Hover>, Error> {
    let focused = Options { focus: Some(Span::new(offset, offset)), find_pitfalls: false, ..request.options.clone() };
    let around = |options: &Options| -> Result<Option<Simulation>, Error> {
        let (simulations, _) = simulate(&Request { options, ..*request })?;
        let holds_offset = |simulation: &Simulation| simulation.timelines[0].span.touches(Span::new(offset, offset));
        Ok(simulations.into_iter().find(holds_offset))
    };
    let Some(simulation) = around(&focused)? else { return Ok(None) };
    let elsewhere = || {
        let mut others = Vec::new();
        for options in other_settings(request.kind, &simulation, &focused) {
            let differs =
                |other: &Simulation| other.host != simulation.host || other.module_kind != simulation.module_kind;
            match around(&options) {
                // Sloppy code, for one, does not parse as a module.
                Err(Error::Syntax { .. }) => {}
                other => others.extend(other?.filter(differs)),
            }
        }
        Ok(others)
    };
    report::explain(&Request { options: &focused, ..*request }, &simulation, offset, &elsewhere)
}

/// The other hosts that could run a program, and in Node the other kind of module.
fn other_settings(kind: FileKind, simulation: &Simulation, options: &Options) -> Vec<Options> {
    let hosts = [Host::Node, Host::Browser, Host::Node10]
        .into_iter()
        .filter(|&host| host != simulation.host && !kind.is_page());
    let mut settings: Vec<_> = hosts.map(|host| Options { host: Some(host), ..options.clone() }).collect();
    if simulation.host == Host::Node {
        let other = if simulation.module_kind == ModuleKind::Module { ModuleKind::Script } else { ModuleKind::Module };
        settings.push(Options { host: Some(Host::Node), module_kind: Some(other), ..options.clone() });
    }
    settings
}

/// Steps through each timeline that prints.
pub fn record(request: &Request) -> Result<Recording, Error> {
    let options = Options { focus: None, find_pitfalls: false, ..request.options.clone() };
    let lines = LineIndex::new(request.text);
    let (mut steps_left, mut programs) = (MOST_RECORDED_STEPS, 0);
    let mut recorded = FxHashMap::default();
    let request = Request { options: &options, ..*request };
    let (simulations, _) = simulate_with(&request, &|_, _| {}, &mut |vm, start, function, graph| {
        programs += usize::from(function.is_none());
        if function.is_none() || graph.events().any(|event| event.print().is_some()) {
            recorded.insert((programs - 1, function), record_runs(vm, start, &lines, &mut steps_left));
        }
    })?;
    let traces = simulations
        .iter()
        .enumerate()
        .flat_map(|(program, each)| each.timelines.iter().map(move |trace| (program, trace)));
    let timelines = traces.filter_map(|(program, trace)| {
        let runs = recorded.remove(&(program, trace.function)).filter(|runs| !runs.is_empty())?;
        Some(RecordedTimeline { name: trace.name.clone(), line: lines.line_of(trace.span.start) + 1, runs })
    });
    let host = simulations.first().map(|first| first.host).or(options.host).unwrap_or(Host::Node);
    Ok(Recording { host, timelines: timelines.collect() })
}

/// Adds to what is worth simulating in a unit, where only findings are wanted.
pub(crate) type Widen<'a> = dyn Fn(&Unit, &mut Interest) + 'a;

pub(crate) fn simulate_widened(request: &Request, widen: &Widen) -> Result<Vec<Simulation>, Error> {
    Ok(simulate_with(request, widen, &mut |_, _, _, _| {})?.0)
}

/// Each program in the file, and the other files that they read.
fn simulate(request: &Request) -> Result<(Vec<Simulation>, Vec<PathBuf>), Error> {
    simulate_with(request, &|_, _| {}, &mut |_, _, _, _| {})
}

fn simulate_with(
    request: &Request,
    widen: &Widen,
    on_timeline: &mut OnTimeline,
) -> Result<(Vec<Simulation>, Vec<PathBuf>), Error> {
    if request.path.is_some_and(FileKind::is_declarations) {
        return Ok(Default::default());
    }
    let (mut simulations, mut shared) = (Vec::new(), explore::Shared::default());
    let is_markdown = request.kind == FileKind::Markdown;
    for program in source::programs(request.text, request.kind)? {
        if is_markdown && request.options.focus.is_some_and(|focus| !focus.touches(program.span)) {
            continue;
        }
        let loaded = match load::program(request, program) {
            // A tutorial's fences are often fragments.
            Err(Error::Syntax { .. }) if is_markdown => continue,
            loaded => loaded?,
        };
        let interest = |(unit, _): &(Arc<Unit>, _)| {
            let mut interest = Interest::of(request, unit);
            widen(unit, &mut interest);
            interest
        };
        let interests = request.options.findings_only.then(|| loaded.units.iter().map(interest).collect());
        simulations.extend(explore::simulate(request, loaded, interests, &mut shared, on_timeline)?);
    }
    Ok((simulations, shared.imports))
}
