//! The hover of a call or an `await` that schedules a job.

use super::lesson;
use super::references::MAX_QUOTE;
use crate::Queue;
use crate::report::jobs::is_unseen;
use crate::report::program::Program;
use crate::report::text::code;
use crate::trace::{CauseId, CauseKind, SiteRef};

/// Costs are measured on this many of the jobs that one call schedules.
const MAX_SAMPLES: usize = 32;

/// `None` if the site scheduled nothing.
pub(super) fn explain(program: &Program, site: SiteRef) -> Option<Vec<String>> {
    let (locale, jobs) = (program.locale, &program.jobs);
    let is_scheduled = |job: &CauseId| jobs.get(*job).site == Some(site) && !jobs.completes_adoption(jobs.get(*job));
    let scheduled = || (0..program.simulation.causes.len() as CauseId).filter(is_scheduled);
    // An adoption or a settlement is a step on the way to the job that the user asked for.
    let is_step = |job: &CauseId| matches!(jobs.get(*job).kind, CauseKind::Adoption | CauseKind::UnseenPromise);
    let first = scheduled().find(|job| !is_step(job)).or_else(|| scheduled().next())?;
    let cause = jobs.get(first);
    let samples: Vec<CauseId> = scheduled().filter(|&job| jobs.get(job).kind == cause.kind).take(MAX_SAMPLES).collect();

    let name = code(program.sources.text(program.sources.head(site)), MAX_QUOTE);
    if cause.kind == CauseKind::UnseenCallback {
        return Some([locale.hands_to_unseen(name)].into_iter().chain(prints(program, site)).collect());
    }
    let mut sentences = vec![locale.feeds(name, cause.queue.name())];
    sentences.extend(match cause.kind {
        CauseKind::Timer { delay: Some(delay), interval: true } => Some(locale.due_every(delay)),
        CauseKind::Timer { delay: Some(delay), interval: false } => Some(locale.due_after(delay)),
        CauseKind::Adoption => Some(locale.adoption_costs()),
        _ if cause.queue == Queue::Microtask => cost(program, &samples),
        _ => None,
    });
    let mut paragraphs = vec![locale.sentences(&sentences)];
    paragraphs.extend(prints(program, site));
    paragraphs.extend(lesson(program, cause.queue));
    Some(paragraphs)
}

/// The job that opened this run of microtasks, and how many generations of them lead from it to `job`.
fn generation(program: &Program, job: CauseId) -> (CauseId, usize) {
    let jobs = &program.jobs;
    let is_opener = |job| !jobs.follows_at_once(job) || jobs.get(job).queue != Queue::Microtask;
    jobs.lineage(job).zip(0..).find(|&(job, _)| is_opener(job)).unwrap_or((job, 0))
}

fn cost(program: &Program, samples: &[CauseId]) -> Option<String> {
    let (locale, jobs) = (program.locale, &program.jobs);
    // The job waited for, unless it is the one in which the call was made, and the turns after it.
    let measure = |job: CauseId| {
        let (opener, turns) = generation(program, job);
        let (callers_opener, callers_turns) = generation(program, jobs.get(job).registered_in);
        if opener == callers_opener {
            (None, turns.saturating_sub(callers_turns))
        } else {
            (Some(jobs.get(opener)), turns)
        }
    };
    let measures: Vec<_> = samples.iter().map(|&job| measure(job)).collect();
    let opener = measures[0].0;
    if let Some(unseen) = opener.filter(|opener| is_unseen(opener)) {
        return Some(locale.waits_for_unseen(program.awaited_reference(unseen.site?)?));
    }
    if measures.iter().any(|(other, _)| other.map(|other| other.site) != opener.map(|opener| opener.site)) {
        return None;
    }
    let counts = || measures.iter().map(|&(_, turns)| turns);
    let turns = match (counts().min()?, counts().max()?) {
        (1, 1) => locale.one_turn(),
        (least, most) if least == most => locale.turns(most),
        (least, most) => locale.turns_between(least, most),
    };
    Some(match opener {
        None => locale.costs(turns),
        Some(opener) => {
            let call = program.call_reference(opener.site?)?;
            locale.costs_after(turns, locale.job_of(locale.job(opener.queue), call))
        }
    })
}

/// What the scheduled job prints, in the first timeline where it prints anything.
fn prints(program: &Program, site: SiteRef) -> Option<String> {
    program.numberings.iter().enumerate().find_map(|(timeline, numbering)| {
        let is_made_there = |&print: &usize| {
            let print = &numbering.prints[print];
            !print.spliced && print.events().any(|event| program.jobs.get(event.cause).site == Some(site))
        };
        let prints: Vec<usize> = (0..numbering.prints.len()).filter(is_made_there).collect();
        (!prints.is_empty()).then(|| program.locale.then_prints(program.print_references(timeline, &prints)))
    })
}
