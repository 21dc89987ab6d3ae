//! The words after a label's numbers: the queue, or what matters more than it.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::Queue;
use crate::report::numbering::Numbered;
use crate::report::program::{Appearance, Program};
use crate::trace::{CauseKind, PrintEvent, SiteRef};

/// A call that prints from more kinds of job than this names none.
const MAX_TAGS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Tag {
    PerItem,
    /// Waits for unseen code through this call or `await`.
    After(SiteRef),
    Timer(u32),
    Queue(Queue),
}

pub(super) fn tag(program: &Program, site: SiteRef, appearance: &Appearance) -> Option<String> {
    if program.sources.site(site).on_error && program.prints_of(appearance).all(|print| print.maybe) {
        return Some("on error".to_owned());
    }
    let mut tags = IndexSet::with_hasher(FxBuildHasher);
    for print in program.prints_of(appearance) {
        tags.insert(tag_of(program, print)?);
    }
    let is_timer = |tag: &Tag| matches!(tag, Tag::Timer(_) | Tag::Queue(Queue::Timer));
    let has_one_delay = tags.iter().filter(|tag| is_timer(tag)).count() == 1;
    let words: IndexSet<String> = tags
        .into_iter()
        .map(|tag| match tag {
            Tag::PerItem => Some("per item".to_owned()),
            Tag::After(wait) => program.sources.awaited_name(wait).map(|name| format!("after {name}")),
            Tag::Timer(delay) if has_one_delay => Some(format!("timer {delay}ms")),
            Tag::Timer(_) => Some(Queue::Timer.name().to_owned()),
            Tag::Queue(queue) => Some(queue.name().to_owned()),
        })
        .collect::<Option<_>>()?;
    (words.len() <= MAX_TAGS).then(|| Vec::from_iter(words).join(", "))
}

/// The most telling tag that holds in every run.
fn tag_of(program: &Program, print: &Numbered) -> Option<Tag> {
    if is_per_item(program, print) {
        return Some(Tag::PerItem);
    }
    let jobs = &program.jobs;
    let named = |wait: Option<SiteRef>| wait.filter(|&wait| program.sources.awaited_name(wait).is_some_and(is_telling));
    let wait = |event: &PrintEvent| named(jobs.unseen_wait(event.cause).or(jobs.io_wait(event.cause))).map(Tag::After);
    // Where any of several waits can come last, as in `Promise.all`, the print's own `await` names them all.
    let own_wait = |event: &PrintEvent| {
        jobs.unseen_wait(event.cause).and_then(|_| named(jobs.get(event.cause).site)).map(Tag::After)
    };
    let timer = |event: &PrintEvent| match jobs.get(event.cause).kind {
        CauseKind::Timer { delay, .. } => delay.map(Tag::Timer),
        _ => None,
    };
    let queue = |event: &PrintEvent| Some(Tag::Queue(jobs.get(event.cause).queue));
    shared(print, wait)
        .or_else(|| shared(print, own_wait))
        .or_else(|| shared(print, timer))
        .or_else(|| shared(print, queue))
}

/// "after on" would say less than the queue does.
fn is_telling(name: String) -> bool {
    !matches!(name.rsplit('.').next(), Some("on" | "once" | "addListener" | "addEventListener"))
}

fn shared(print: &Numbered, tag: impl Fn(&PrintEvent) -> Option<Tag>) -> Option<Tag> {
    let mut tags = print.events().map(tag);
    tags.next()?.filter(|&first| tags.all(|other| other == Some(first)))
}

/// Whether the print repeats with the turns of a loop, and not with the firing of a timer or an event.
pub(in crate::report) fn is_per_item(program: &Program, print: &Numbered) -> bool {
    let is_in_loop = |site: SiteRef| program.sources.is_in_loop(site);
    let is_item = |event: &PrintEvent| {
        let is_in_turn = event.cause == 0 || is_in_loop(event.site) || event.caller.is_some_and(is_in_loop);
        // The calls of an unseen callback are sampled like items, but only a loop inside it has any.
        let is_sampled = event.many && !program.jobs.is_under_unseen_callback(event.cause);
        is_sampled || (print.maybe && is_in_turn)
    };
    print.repeats && !print.spliced && print.events().any(is_item)
}

/// The queues that the print can come from, the usual one first.
pub(in crate::report) fn queues_of(program: &Program, print: &Numbered) -> Vec<Queue> {
    Vec::from_iter(print.events().map(|event| program.jobs.get(event.cause).queue).collect::<IndexSet<_>>())
}
