//! The hover of a console call.

use super::references::MAX_QUOTE;
use super::{causes, conditions, lesson, neighbours};
use crate::HintOptions;
use crate::report::hints::{self, NEVER, UNDECIDED, is_per_item, may_print_more, queues_of, slot};
use crate::report::jobs::is_unseen;
use crate::report::numbering::Numbered;
use crate::report::program::{Appearance, Program, Verdict};
use crate::report::text::code;
use crate::trace::{CauseKind, Ending, SiteRef};

const MAX_LISTED_PRINTS: usize = 6;
const MAX_LABEL: usize = 100;

pub(super) fn explain(program: &Program, site: SiteRef, differences: Vec<String>) -> Vec<String> {
    let locale = program.locale;
    let verdict = program.verdict(site);
    let mut paragraphs = match verdict {
        Verdict::Prints(appearance) => printing(program, site, appearance),
        Verdict::Never => vec![headline(NEVER, &why_never(program))],
        Verdict::Undecided(Some(stop)) => vec![headline(UNDECIDED, &locale.undecided(program.stop_reference(stop)))],
        Verdict::Undecided(None) => vec![headline(UNDECIDED, &locale.not_simulated())],
    };
    paragraphs.extend(differences);
    if let Verdict::Prints(appearance) = verdict {
        paragraphs.extend(assumptions(program, appearance));
        paragraphs.extend(program.prints_of(appearance).take(1).flat_map(|print| lesson(program, print.queue)));
    }
    paragraphs
}

fn headline(label: &str, summary: &str) -> String {
    format!("**{}** · {summary}", code(label, MAX_LABEL))
}

fn why_never(program: &Program) -> String {
    let locale = program.locale;
    match program.common_ending(0) {
        Some(Ending::Uncaught { error, at }) => {
            let error = error.as_ref().map_or(locale.uncaught_unknown(), |error| code(error, MAX_LABEL));
            locale.never_after_crash(program.noting_line(error, *at))
        }
        Some(Ending::Exit) => locale.never_after_exit(),
        Some(Ending::Idle) | None => locale.never_reached(),
    }
}

fn printing(program: &Program, site: SiteRef, appearance: &Appearance) -> Vec<String> {
    let locale = program.locale;
    let numbering = &program.numberings[appearance.timeline];
    let label = hints::label(program, site, appearance, HintOptions { queues: true, values: false, lone_logs: true });
    let mut paragraphs = vec![headline(&label, &summary(program, site, appearance))];
    paragraphs.extend(print_list(program, site, appearance));
    if numbering.count_bounds(&appearance.prints).0 == 0 {
        paragraphs.extend(conditions::condition(program, site, appearance.timeline));
    }

    let first = &numbering.prints[appearance.prints[0]];
    if let Some(chain) = causes::chain(program, first.event.cause) {
        paragraphs.push(match appearance.prints.len() {
            1 => locale.how_it_runs(first.queue.name()),
            _ => locale.how_first_runs(format!("#{}", slot(program, first)), first.queue.name()),
        });
        paragraphs.push(chain);
    }
    paragraphs.extend(neighbours::neighbours(program, appearance));
    paragraphs
}

fn summary(program: &Program, site: SiteRef, appearance: &Appearance) -> String {
    let locale = program.locale;
    let numbering = &program.numberings[appearance.timeline];
    let (least, most) = numbering.count_bounds(&appearance.prints);
    let first = &numbering.prints[appearance.prints[0]];
    let repeats = program.prints_of(appearance).any(|print| print.repeats);
    let stop = numbering.stop.filter(|_| may_print_more(program, site, appearance));
    let is_counted = !repeats && stop.is_none();
    let has_fixed_total =
        numbering.stop.is_none() && numbering.prints.iter().all(|print| !print.maybe && !print.repeats);

    let mut sentences = vec![match (least, most) {
        (_, 2..) if is_counted && least == most => locale.place_several(most),
        (_, 2..) if is_counted => locale.place_up_to(most),
        (0, _) => locale.place_maybe(),
        _ if first.first < first.last => locale.place_varies(),
        _ if has_fixed_total => locale.place_exact(first.first, numbering.prints.len()),
        _ => locale.place_fixed(),
    }];
    let queues: Vec<String> = queues_of(program, first).into_iter().map(|queue| queue.name().to_owned()).collect();
    sentences.extend((queues.len() > 1).then(|| locale.queue_varies(locale.list(&queues))));
    sentences.extend(repeats.then(|| locale.place_repeats()));
    sentences.extend(stop.map(|stop| locale.may_print_more(program.stop_reference(stop))));
    sentences.extend(program.timeline_name(appearance.timeline).map(|name| locale.within(code(name, MAX_QUOTE))));
    locale.sentences(&sentences)
}

/// What each print says, where the label and the source leave that open.
fn print_list(program: &Program, site: SiteRef, appearance: &Appearance) -> Option<String> {
    if program.sources.site(site).literal_arguments || program.prints_of(appearance).all(|print| print.text().is_none())
    {
        return None;
    }
    if let [only] = appearance.prints[..] {
        let text = program.numberings[appearance.timeline].prints[only].text()?;
        return Some(program.locale.prints_text(code(text, MAX_LABEL)));
    }
    let item = |print: &Numbered| {
        let text = print.text().map(|text| format!(" → {}", code(text, MAX_LABEL))).unwrap_or_default();
        format!("- #{}{text}", slot(program, print))
    };
    let mut items: Vec<String> = program.prints_of(appearance).take(MAX_LISTED_PRINTS).map(item).collect();
    if appearance.prints.len() > items.len() {
        items.push(format!("- {}", program.locale.more_prints(appearance.prints.len() - items.len())));
    }
    Some(items.join("\n"))
}

fn assumptions(program: &Program, appearance: &Appearance) -> Option<String> {
    let (locale, jobs) = (program.locale, &program.jobs);
    let numbering = &program.numberings[appearance.timeline];
    let index = appearance.prints[0];
    let print = &numbering.prints[index];
    let timer_of = |print: &Numbered| {
        let cause = jobs.get(jobs.task_of(print.event.cause));
        match cause.kind {
            CauseKind::Timer { delay, .. } => Some((delay?, cause.registered_in, cause.site)),
            _ => None,
        }
    };
    // Timers set in one job, the shorter first, keep their order however slow the code is.
    let rests_on_deadlines = |(earlier, later): (usize, usize)| {
        let timers = timer_of(&numbering.prints[earlier]).zip(timer_of(&numbering.prints[later]));
        timers.is_some_and(|(first, second)| {
            first.0 != second.0
                && (first.1 != second.1 || first.2 > second.2)
                && numbering.always_precedes(earlier, later)
        })
    };
    let pairs = index.checked_sub(1).map(|before| (before, index)).into_iter().chain([(index, index + 1)]);
    let made = [
        pairs
            .filter(|pair| pair.1 < numbering.prints.len())
            .any(rests_on_deadlines)
            .then(|| locale.assumes_quick_code()),
        jobs.lineage(print.event.cause).any(|job| is_unseen(jobs.get(job))).then(|| locale.assumes_unseen()),
        (is_per_item(program, print) && print.events().any(|event| event.many)).then(|| locale.assumes_two_items()),
    ];
    let made: Vec<String> = made.into_iter().flatten().collect();
    (!made.is_empty()).then(|| made.join(" "))
}
