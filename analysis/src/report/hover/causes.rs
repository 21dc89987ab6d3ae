//! The chain of causes that led to a job.

use crate::report::program::Program;
use crate::trace::{Cause, CauseId, CauseKind};

const MAX_STEPS: usize = 6;

/// A numbered list that ends at the job; `None` for code that needed no scheduling.
pub(super) fn chain(program: &Program, job: CauseId) -> Option<String> {
    let mut latest_first: Vec<String> = Vec::new();
    for (distance, cause) in program.jobs.lineage(job).map(|job| program.jobs.get(job)).enumerate() {
        let settled_by = cause.released.and_then(|(_, call)| program.call_reference(call?));
        let steps = [step(program, cause, distance == 0), settled_by.map(|call| program.locale.settled_by_call(call))];
        latest_first.extend(steps.into_iter().flatten());
        if latest_first.len() > MAX_STEPS {
            latest_first.truncate(MAX_STEPS - 1);
            latest_first.push(program.locale.earlier_steps());
            break;
        }
    }
    latest_first.dedup();
    let items: Vec<_> = latest_first.iter().rev().zip(1..).map(|(step, number)| format!("{number}. {step}")).collect();
    (!items.is_empty()).then(|| items.join("\n"))
}

fn step(program: &Program, cause: &Cause, is_last: bool) -> Option<String> {
    let locale = program.locale;
    let call = cause.site.and_then(|site| program.call_reference(site));
    let awaited = || program.awaited_reference(cause.site?);
    // `for await` and `yield` wait too, without a keyword at the site.
    let keyword = || Some(locale.on_line("`await`", program.line_link(program.sources.place(cause.site?))?));
    // A promise that a callback returns has no site of its own, and keeps that of the callback's job.
    let is_inherited =
        |site| program.jobs.get(cause.registered_in).site == Some(site) && !program.sources.is_in_loop(site);
    let had_to_wait = cause.released.is_some();
    Some(match cause.kind {
        CauseKind::Start => return None,
        CauseKind::Adoption => locale.adopted(),
        CauseKind::Reaction if program.jobs.completes_adoption(cause) => locale.passed_on(),
        CauseKind::Reaction if had_to_wait && is_last => locale.reacted(call?),
        // On the way, an outcome may pass a `then` or `catch` that has no callback for it.
        CauseKind::Reaction if had_to_wait => locale.passed_through(call?),
        CauseKind::Reaction => locale.reacted_at_once(call?),
        CauseKind::Await if had_to_wait => locale.resumed(keyword()?),
        CauseKind::Await => locale.awaited_ready(keyword()?),
        CauseKind::UnseenPromise if cause.site.is_some_and(is_inherited) => locale.returned_settled(),
        CauseKind::UnseenPromise => locale.unseen_settled(awaited()?),
        CauseKind::UnseenCallback => locale.unseen_called(call?),
        CauseKind::Timer { delay: Some(delay), interval: true } => locale.set_interval(call?, delay),
        CauseKind::Timer { delay: Some(delay), interval: false } => locale.set_timer(call?, delay),
        CauseKind::Timer { delay: None, .. } | CauseKind::Callback => match call {
            Some(call) => locale.queued(call, locale.job(cause.queue)),
            None => locale.host_queued(locale.job(cause.queue)),
        },
    })
}
