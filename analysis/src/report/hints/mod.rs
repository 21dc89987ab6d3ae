//! One label for each console call.

mod numbers;
mod tags;

pub(super) use self::numbers::{may_print_more, numbers, slot};
pub(super) use self::tags::{is_per_item, queues_of};
use super::Hint;
use super::numbering::Numbered;
use super::program::{Appearance, Program, Verdict};
use super::text::one_line;
use crate::HintOptions;
use crate::trace::SiteRef;

pub(super) const NEVER: &str = "never";
pub(super) const UNDECIDED: &str = "#?";

/// VS Code shows 43 characters of a line's hints, and the number must be among them.
const MAX_NAME: usize = 24;
const MAX_VALUE: usize = 32;
/// Past this many numbers or values, a label lists one fewer and an ellipsis.
const MAX_LISTED: usize = 4;

pub(super) fn hints(program: &Program) -> Vec<Hint> {
    let options = program.request.options;
    let hint = |site| {
        let call = program.sources.site(site).span;
        if options.focus.is_some_and(|focus| !focus.touches(call)) {
            return None;
        }
        let label = match program.verdict(site) {
            Verdict::Prints(found) if program.is_trivial(found.timeline) && !options.hints.lone_logs => return None,
            Verdict::Prints(found) => label(program, site, found, options.hints),
            Verdict::Never => NEVER.to_owned(),
            Verdict::Undecided(_) => UNDECIDED.to_owned(),
        };
        let lines = program.sources.own_lines();
        let offset = call.end.min(lines.line_span(lines.line_of(call.start)).end);
        Some(Hint { offset, call, label })
    };
    program.console_calls().filter_map(hint).collect()
}

pub(super) fn label(program: &Program, site: SiteRef, appearance: &Appearance, options: HintOptions) -> String {
    let parts = [
        program.timeline_name(appearance.timeline).map(|name| one_line(name, MAX_NAME)),
        Some(numbers(program, site, appearance)),
        options.queues.then(|| tags::tag(program, site, appearance)).flatten(),
        options.values.then(|| values(program, site, appearance)).flatten(),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn values(program: &Program, site: SiteRef, appearance: &Appearance) -> Option<String> {
    if program.sources.site(site).literal_arguments {
        return None;
    }
    let count = appearance.prints.len();
    let listed = if count > MAX_LISTED { MAX_LISTED - 1 } else { count };
    let texts: Vec<&str> = program.prints_of(appearance).take(listed).map(Numbered::text).collect::<Option<_>>()?;
    let numbering = &program.numberings[appearance.timeline];
    let mut values = String::from("→ ");
    for (nth, text) in texts.iter().enumerate() {
        if nth > 0 {
            let follows = numbering.share_a_run(appearance.prints[nth - 1], appearance.prints[nth]);
            values += if follows { ", " } else { " | " };
        }
        let text = one_line(text, MAX_VALUE);
        values += if text.is_empty() { "\"\"" } else { &text };
    }
    if listed < count {
        values += ", …";
    }
    Some(values)
}
