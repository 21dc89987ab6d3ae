//! What prints around a print, and the rule that puts it there.

use super::races;
use crate::report::hints::is_per_item;
use crate::report::jobs::is_unseen;
use crate::report::numbering::Numbering;
use crate::report::program::{Appearance, Program};
use crate::trace::{CauseId, CauseKind};
use crate::{Host, ModuleKind, Queue};

/// How many of the closest prints are compared with each other to find those next to a print.
const WINDOW: usize = 64;

pub(super) fn neighbours(program: &Program, appearance: &Appearance) -> Vec<String> {
    let (locale, timeline) = (program.locale, appearance.timeline);
    let numbering = &program.numberings[timeline];
    let all = 0..numbering.prints.len();
    let rivals_of = |print| all.clone().filter(move |&other| numbering.race(print, other));
    let print = appearance.prints[0];
    let is_racing = rivals_of(print).next().is_some();

    let mut paragraphs = Vec::new();
    // Numbers describe only the first of a repeating print, so its later ones may come after anything.
    let is_bounded = |print: usize| !numbering.prints[print].repeats || is_per_item(program, &numbering.prints[print]);
    let bounded = all.clone().rev().filter(|&other| is_bounded(other));
    let before = closest(bounded, print, |a, b| numbering.always_precedes(b, a));
    match before[..] {
        [] => {}
        [previous] if !is_racing && directly_precedes(numbering, previous, print) => {
            let (previous, print) = (&numbering.prints[previous], &numbering.prints[print]);
            let mut sentences = vec![locale.just_after(program.print_reference(previous))];
            sentences.extend(rule(program, previous.event.cause, print.event.cause));
            paragraphs.push(locale.sentences(&sentences));
        }
        _ => paragraphs.push(locale.always_after(program.print_references(timeline, &before))),
    }
    let after = closest(all.clone(), print, |a, b| numbering.always_precedes(a, b));
    if is_racing && !after.is_empty() && appearance.prints.len() == 1 && is_bounded(print) {
        paragraphs.push(locale.always_before(program.print_references(timeline, &after)));
    }
    let mut varying = appearance.prints.iter().copied().filter(|&print| print >= numbering.exact);
    if let Some(racing) = varying.find(|&print| rivals_of(print).next().is_some()) {
        paragraphs.push(races::races(program, timeline, racing, &rivals_of(racing).collect::<Vec<_>>()));
    }
    paragraphs
}

/// The candidates that `print` leads to with no other candidate between.
fn closest(
    candidates: impl Iterator<Item = usize>,
    print: usize,
    leads_to: impl Fn(usize, usize) -> bool,
) -> Vec<usize> {
    let beyond: Vec<usize> = candidates.filter(|&other| leads_to(print, other)).take(WINDOW).collect();
    let mut closest: Vec<usize> =
        beyond.iter().copied().filter(|&far| !beyond.iter().any(|&near| leads_to(near, far))).collect();
    closest.sort_unstable();
    closest
}

fn directly_precedes(numbering: &Numbering, previous: usize, print: usize) -> bool {
    let (earlier, later) = (&numbering.prints[previous], &numbering.prints[print]);
    let is_always_there = !earlier.maybe && !earlier.repeats;
    is_always_there && earlier.first == earlier.last && earlier.last + 1 == later.first
}

/// Why the first job runs before the second, where one rule says it.
fn rule(program: &Program, first: CauseId, second: CauseId) -> Option<String> {
    let (locale, jobs, host) = (program.locale, &program.jobs, program.simulation.host);
    if first == second {
        return Some(locale.rule_same_job());
    }
    let (earlier, later) = (jobs.get(first), jobs.get(second));
    if earlier.kind == CauseKind::Start {
        return Some(locale.rule_sync_first());
    }
    if jobs.lineage(second).any(|job| job == first) {
        return Some(locale.rule_caused());
    }
    let (first_task, second_task) = (jobs.task_of(first), jobs.task_of(second));
    if is_unseen(jobs.get(first_task)) || is_unseen(jobs.get(second_task)) {
        return None;
    }
    if first_task == second_task {
        let is_module_body = program.simulation.module_kind == ModuleKind::Module && first_task == 0;
        return match (earlier.queue, later.queue) {
            (Queue::NextTick, Queue::Microtask) => Some(locale.rule_ticks_first()),
            (Queue::Microtask, Queue::NextTick) if is_module_body => Some(locale.rule_module_body()),
            (Queue::Microtask, Queue::NextTick) => Some(locale.rule_microtasks_finish()),
            (one, other) => (one == other).then(|| locale.rule_queue_order()),
        };
    }
    let next_queue = jobs.get(second_task).queue;
    if host == Host::Node10 && second != second_task && jobs.get(first_task).queue == next_queue {
        return match (earlier.queue, second_task < first_task) {
            (Queue::Timer | Queue::Immediate, true) => Some(locale.rule_node10_batch()),
            _ => None,
        };
    }
    match earlier.queue {
        Queue::Microtask => Some(locale.rule_drain_first(locale.job(next_queue))),
        Queue::NextTick => Some(locale.rule_ticks_drain_first(locale.job(next_queue))),
        _ => rule_between_tasks(program, first_task, second_task),
    }
}

fn rule_between_tasks(program: &Program, first: CauseId, second: CauseId) -> Option<String> {
    let locale = program.locale;
    let (earlier, later) = (program.jobs.get(first), program.jobs.get(second));
    let is_phase = |queue| matches!(queue, Queue::Timer | Queue::Io | Queue::Message | Queue::Immediate | Queue::Close);
    match (earlier.kind, later.kind) {
        (CauseKind::Timer { delay: Some(one), .. }, CauseKind::Timer { delay: Some(other), .. }) if one == other => {
            Some(locale.rule_equal_delays())
        }
        (CauseKind::Timer { .. }, CauseKind::Timer { .. }) => Some(locale.rule_earlier_deadline()),
        _ if earlier.queue == later.queue => {
            matches!(later.queue, Queue::Immediate | Queue::Frame | Queue::Idle).then(|| locale.rule_queue_order())
        }
        _ => {
            let is_node = program.simulation.host != Host::Browser;
            (is_node && is_phase(earlier.queue) && is_phase(later.queue)).then(|| locale.rule_phases())
        }
    }
}
