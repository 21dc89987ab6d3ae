//! What a print races with, and what decides the race.

use indexmap::IndexSet;

use super::references::MAX_QUOTE;
use crate::report::jobs::is_unseen;
use crate::report::numbering::Numbered;
use crate::report::program::Program;
use crate::report::text::code;
use crate::trace::{Cause, CauseKind, FunctionRef, SiteRef};
use crate::{Host, Queue};

/// Reasons are drawn from this many rivals.
const MAX_RIVALS: usize = 3;
const MAX_NESTING: usize = 16;

pub(super) fn races(program: &Program, timeline: usize, print: usize, rivals: &[usize]) -> String {
    let prints = &program.numberings[timeline].prints;
    let mut sentences = IndexSet::from([program.locale.races_with(program.print_references(timeline, rivals))]);
    let named = || rivals.iter().take(MAX_RIVALS).map(|&rival| &prints[rival]);
    let everyone = || std::iter::once(&prints[print]).chain(named());

    let waits: IndexSet<String> = everyone().filter_map(|print| unseen_wait(program, print)).collect();
    let unawaited: IndexSet<String> = everyone().filter_map(|print| unawaited(program, print)).collect();
    if !unawaited.is_empty() {
        sentences.insert(program.locale.race_unawaited(program.locale.list(&Vec::from_iter(unawaited))));
    }
    if !waits.is_empty() {
        sentences.insert(program.locale.race_unseen_wait(program.locale.list(&Vec::from_iter(waits))));
    }
    for rival in named() {
        sentences.extend(host_reasons(program, &prints[print], rival));
    }
    program.locale.sentences(&Vec::from_iter(sentences))
}

fn task<'a>(program: &Program<'a>, print: &Numbered) -> &'a Cause {
    program.jobs.get(program.jobs.task_of(print.event.cause))
}

fn unseen_wait(program: &Program, print: &Numbered) -> Option<String> {
    let task = Some(task(program, print)).filter(|task| task.kind == CauseKind::UnseenPromise && !print.spliced)?;
    Some(code(&program.sources.awaited_name(task.site?)?, MAX_QUOTE))
}

/// The call whose promise leads to the print, if that promise is dropped where it is made.
fn unawaited(program: &Program, print: &Numbered) -> Option<String> {
    let sources = &program.sources;
    let cause = program.jobs.get(print.event.cause);
    let call = match cause.kind {
        CauseKind::Reaction => cause.site.filter(|&site| sources.is_chained_on_call(site))?,
        CauseKind::Await => print.event.caller.filter(|&caller| calls_function_of(program, caller, cause.site))?,
        _ => return None,
    };
    let is_to_blame = task(program, print).kind == CauseKind::UnseenPromise && opens_statement(program, call);
    let name = sources.awaited_name(call).filter(|_| is_to_blame)?;
    Some(code(&format!("{name}()"), MAX_QUOTE))
}

fn calls_function_of(program: &Program, call: SiteRef, inner: Option<SiteRef>) -> bool {
    let sources = &program.sources;
    inner.is_some_and(|inner| {
        let function = sources.function(FunctionRef { unit: inner.unit, index: sources.site(inner).function });
        sources.text(sources.head(call)).rsplit('.').next() == Some(&function.name)
    })
}

/// Judged by the character before, so a call after a comment or a line without a semicolon is missed.
fn opens_statement(program: &Program, call: SiteRef) -> bool {
    let before = &program.sources.file_text(call.unit)[..program.sources.site(call).span.start as usize];
    !program.sources.is_await(call) && matches!(before.trim_end().chars().next_back(), None | Some(';' | '{' | '}'))
}

/// Two jobs that would keep their order race only because the tasks that queued them do.
fn deciding_tasks<'a>(program: &Program<'a>, mut tasks: [&'a Cause; 2]) -> [&'a Cause; 2] {
    let keeps_order = |task: &Cause| {
        matches!(task.kind, CauseKind::Timer { delay: Some(_), interval: false })
            || matches!(task.queue, Queue::Immediate | Queue::Frame | Queue::Idle)
    };
    for _ in 0..MAX_NESTING {
        let [one, other] = tasks;
        let parents = tasks.map(|task| program.jobs.task_of(task.registered_in));
        if (one.kind, one.queue) != (other.kind, other.queue) || !keeps_order(one) || parents[0] == parents[1] {
            break;
        }
        tasks = parents.map(|parent| program.jobs.get(parent));
    }
    tasks
}

fn host_reasons(program: &Program, print: &Numbered, rival: &Numbered) -> Vec<String> {
    let locale = program.locale;
    let tasks = deciding_tasks(program, [task(program, print), task(program, rival)]);
    if print.spliced || rival.spliced || tasks.iter().any(|task| task.kind == CauseKind::UnseenCallback) {
        return vec![locale.race_unseen_callback()];
    }
    if tasks.into_iter().any(is_unseen) {
        return Vec::new();
    }
    let in_browser = program.simulation.host == Host::Browser;
    match tasks.map(|task| task.queue) {
        [Queue::Timer, Queue::Timer] => vec![locale.race_deadlines()],
        [Queue::Timer, other] | [other, Queue::Timer] if in_browser => {
            std::iter::once(locale.race_task_sources()).chain(usual_against_timer(program, other)).collect()
        }
        [Queue::Io, _] | [_, Queue::Io] => vec![locale.race_io()],
        [Queue::Timer, _] | [_, Queue::Timer] => vec![locale.race_timer_due()],
        [Queue::Sync, _] | [_, Queue::Sync] => Vec::new(),
        _ => in_browser.then(|| locale.race_task_sources()).into_iter().collect(),
    }
}

fn usual_against_timer(program: &Program, queue: Queue) -> Option<String> {
    let locale = program.locale;
    match queue {
        Queue::Message => Some(locale.usual_messages()),
        Queue::Idle => Some(locale.usual_idle()),
        Queue::Io => Some(locale.usual_network()),
        Queue::Event => Some(locale.usual_input()),
        Queue::Task => Some(locale.usual_priorities()),
        _ => None,
    }
}
