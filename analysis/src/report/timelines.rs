//! The public form of numbered timelines.

use rustc_hash::FxHashMap;

use super::numbering::Numbered;
use super::program::Program;
use super::text::one_line;
use super::{Print, Timeline};
use crate::Span;
use crate::span_index::SpanIndex;
use crate::trace::{Ending, Place, UnitOrigin};

const MAX_ERROR_LENGTH: usize = 200;

pub(super) fn empty_top_level() -> Timeline {
    Timeline {
        name: None,
        line: 1,
        span: Span::default(),
        complete: true,
        reason: None,
        stopped_at: None,
        ending: None,
        prints: Vec::new(),
        orders: vec![Vec::new()],
    }
}

/// The top level, and each function that prints or may.
pub(super) fn timelines(mut program: Program) -> Vec<Timeline> {
    let positions = positions(&program);
    let calls: SpanIndex<()> = program.console_calls().map(|site| program.sources.site(site).span).collect();
    let mut timelines = Vec::new();
    for (index, trace) in program.simulation.timelines.iter().enumerate() {
        let orders = std::mem::take(&mut program.numberings[index].orders);
        let numbering = &program.numberings[index];
        let hides_call = || numbering.stop.is_some() && calls.within(trace.span).next().is_some();
        if trace.function.is_some() && numbering.prints.is_empty() && !hides_call() {
            continue;
        }
        let stop = numbering.stop;
        timelines.push(Timeline {
            name: program.timeline_name(index).map(str::to_owned),
            line: program.sources.own_lines().line_of(trace.span.start) + 1,
            span: trace.span,
            complete: stop.is_none(),
            reason: stop.map(|stop| located(&program, program.locale.stop_reason(&stop.reason), stop.at)),
            stopped_at: stop.and_then(|stop| stop.at).filter(|at| program.sources.is_own(at.unit)).map(|at| at.span),
            ending: ending(&program, index),
            prints: numbering.prints.iter().map(|print| public(&program, print, &positions)).collect(),
            orders,
        });
    }
    timelines
}

fn public(program: &Program, print: &Numbered, positions: &FxHashMap<u32, (u32, u32)>) -> Print {
    let span = program.simulation.own_span(print.event);
    let (line, column) = positions[&span.start];
    Print {
        line,
        column,
        span,
        file: program.sources.imported_path(print.event.site.unit).map(Into::into),
        text: print.text().map(str::to_owned),
        queue: print.queue,
        first: print.first,
        last: print.last,
        maybe: print.maybe,
        repeats: print.repeats,
        after: print.after.clone(),
    }
}

/// The line and column of each offset where a print is shown, found in one pass even if all share a line.
fn positions(program: &Program) -> FxHashMap<u32, (u32, u32)> {
    let prints = program.numberings.iter().flat_map(|numbering| &numbering.prints);
    let mut positions: FxHashMap<_, _> =
        prints.map(|print| (program.simulation.own_span(print.event).start, (0, 0))).collect();
    let mut entries: Vec<_> = positions.iter_mut().collect();
    entries.sort_unstable();
    let (text, lines) = (program.request.text, program.sources.own_lines());
    let (mut counted_to, mut column) = (0, 1);
    for (&offset, position) in entries {
        let line = lines.line_of(offset);
        if lines.line_span(line).start > counted_to {
            (counted_to, column) = (lines.line_span(line).start, 1);
        }
        let passed = &text[counted_to as usize..offset as usize];
        let passed = passed.strip_prefix('\u{feff}').filter(|_| counted_to == 0).unwrap_or(passed);
        (counted_to, column) = (offset, column + passed.chars().count() as u32);
        *position = (line + 1, column);
    }
    positions
}

fn ending(program: &Program, timeline: usize) -> Option<String> {
    let Ending::Uncaught { error, at } = program.common_ending(timeline)? else { return None };
    let description = match error {
        Some(error) => program.locale.uncaught(one_line(error, MAX_ERROR_LENGTH)),
        None => program.locale.uncaught_unknown(),
    };
    Some(located(program, description, *at))
}

fn located(program: &Program, text: String, at: Option<Place>) -> String {
    let Some(at) = at else { return text };
    let (locale, line) = (program.locale, program.sources.line(at));
    match program.sources.origin(at.unit) {
        UnitOrigin::Own => locale.with_note(text, locale.line(line)),
        UnitOrigin::Imported(path) => {
            locale.with_note(text, locale.line_of_file(line, path.file_name().unwrap_or_default().display()))
        }
        UnitOrigin::BuiltIn => text,
    }
}
