//! Which events of different runs count as the same print.

use rustc_hash::{FxHashMap, FxHashSet};

use super::flow::{Flow, Step};
use super::splice::CallPath;
use super::tally::{Keys, Tally, TooBig};
use crate::trace::{PrintEvent, Simulation, SiteRef, UnitOrigin};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Identity<'a> {
    /// The caller counts only for a call in another file, whose prints are shown at the caller.
    Text(SiteRef, Option<SiteRef>, &'a str),
    UnknownText(CallPath),
    Repeating(CallPath),
    Release(usize),
}

impl<'a> Identity<'a> {
    pub fn of(event: &'a PrintEvent, simulation: &Simulation) -> Self {
        if !event.text_known {
            return Self::UnknownText(path(event));
        }
        Self::Text(event.site, event.caller.filter(|_| is_foreign(event, simulation)), &event.text)
    }
}

fn is_foreign(event: &PrintEvent, simulation: &Simulation) -> bool {
    simulation.units[event.site.unit as usize].origin != UnitOrigin::Own
}

fn path(event: &PrintEvent) -> CallPath {
    (event.site, event.caller)
}

pub(super) fn identify<'a>(flow: &Flow<'a>, simulation: &Simulation) -> Result<Keys<Identity<'a>>, TooBig> {
    let repeating = repeating_paths(flow)?;
    let blurred = blurred_texts(flow, simulation, &repeating)?;
    Ok(Keys::new(flow, |step| {
        Some(match step {
            Step::Release(batch) => (Identity::Release(batch), 1),
            Step::Print(event)
                if event.many && !is_foreign(event, simulation) && repeating.contains(&(event.site, None)) =>
            {
                (Identity::Repeating((event.site, None)), 1)
            }
            Step::Print(event) if repeating.contains(&path(event)) => (Identity::Repeating(path(event)), 1),
            Step::Print(event) => match Identity::of(event, simulation) {
                text if blurred.contains(&(path(event), text)) => (Identity::UnknownText(path(event)), usize::MAX),
                identity => (identity, usize::MAX),
            },
        })
    }))
}

/// Every reachable print, and whether it lies on a cycle.
fn prints<'a>(flow: &Flow<'a>) -> impl Iterator<Item = (&'a PrintEvent, bool)> {
    flow.reachable_legs().flat_map(|leg| {
        let on_cycle = flow.is_on_cycle(leg);
        flow.steps[leg.steps.clone()].iter().filter_map(move |step| Some((step.print()?, on_cycle)))
    })
}

fn repeating_paths(flow: &Flow) -> Result<FxHashSet<CallPath>, TooBig> {
    let mut repeating: FxHashSet<_> =
        prints(flow).filter(|(_, on_cycle)| *on_cycle).map(|(event, _)| path(event)).collect();
    let sampled: FxHashSet<_> = prints(flow).filter(|(event, _)| event.many).map(|(event, _)| path(event)).collect();
    if !sampled.is_empty() {
        let early: FxHashSet<_> = prints(flow).filter(|(event, _)| !event.late).map(|(event, _)| path(event)).collect();
        repeating.extend(sampled.difference(&early));
        repeating.extend(made_twice(flow, |path| sampled.contains(&path).then_some(path))?);
        // After its first `await` a function has no caller, so the turns of its loop lie on two paths.
        let is_resumed = |site: SiteRef| sampled.contains(&(site, None));
        if sampled.iter().any(|&(site, caller)| caller.is_some() && is_resumed(site)) {
            repeating.extend(made_twice(flow, |path| {
                (sampled.contains(&path) && is_resumed(path.0)).then_some((path.0, None))
            })?);
        }
    }
    Ok(repeating)
}

/// The paths, as `counted_as` groups them, from which some run prints twice.
fn made_twice(flow: &Flow, counted_as: impl Fn(CallPath) -> Option<CallPath>) -> Result<Vec<CallPath>, TooBig> {
    let keys = Keys::new(flow, |step| Some((counted_as(path(step.print()?))?, 2)));
    let tally = Tally::new(flow, &keys)?;
    Ok(keys.names.iter().zip(&tally.instances).filter(|(_, all)| all.len() > 1).map(|(&path, _)| path).collect())
}

/// The known texts that a call prints in some runs, where in others it prints an unknown one.
fn blurred_texts<'a>(
    flow: &Flow<'a>,
    simulation: &Simulation,
    repeating: &FxHashSet<CallPath>,
) -> Result<FxHashSet<(CallPath, Identity<'a>)>, TooBig> {
    let unknown: FxHashSet<_> =
        prints(flow).filter(|(event, _)| !event.text_known).map(|(event, _)| path(event)).collect();
    let keys = Keys::new(flow, |step| {
        let event = step.print().filter(|event| event.text_known && unknown.contains(&path(event)))?;
        (!repeating.contains(&path(event))).then(|| ((path(event), Identity::of(event, simulation)), 1))
    });
    if keys.names.is_empty() {
        return Ok(FxHashSet::default());
    }
    let tally = Tally::new(flow, &keys)?;
    Ok(keys.names.iter().enumerate().filter(|(key, _)| tally.bounds(*key).0 == 0).map(|(_, name)| *name).collect())
}

/// The least and the most times that a run reaches each console call. A call that repeats is counted up to one.
pub(super) fn site_counts(flow: &Flow, keys: &Keys<Identity>) -> Result<FxHashMap<SiteRef, (usize, usize)>, TooBig> {
    let repeating: FxHashSet<SiteRef> = keys
        .names
        .iter()
        .filter_map(|identity| match identity {
            Identity::Repeating((site, _)) => Some(*site),
            _ => None,
        })
        .collect();
    let sites = Keys::new(flow, |step| {
        let site = step.print()?.site;
        Some((site, if repeating.contains(&site) { 1 } else { usize::MAX }))
    });
    let tally = Tally::new(flow, &sites)?;
    Ok(sites.names.iter().enumerate().map(|(key, site)| (*site, tally.bounds(key))).collect())
}
