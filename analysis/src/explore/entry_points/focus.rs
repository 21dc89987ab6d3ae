//! Exploring only the entry points in view, where that gives the same hints there as the whole file would.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::Planner;
use crate::machine::CodeId;
use crate::trace::{Event, FunctionRef, Graph, SiteRef};
use crate::{Error, Span};

impl Planner<'_, '_> {
    /// Explores what lies in the focus, and says whether the rest of the file cannot change the hints there.
    pub(super) fn explore_focus(&mut self, all: &[CodeId], focus: Span, top_level: &Graph) -> Result<bool, Error> {
        let program = &self.vm.program;
        let sites_in_focus = |unit: u32| {
            let sites = (0..).zip(&program.units[unit as usize].code.sites);
            sites.filter(move |(_, site)| site.span.touches(focus)).map(move |(index, _)| SiteRef { unit, index })
        };
        let own_units = (0..program.units.len() as u32).take_while(|&unit| self.vm.is_own(unit));
        let is_point = focus.start == focus.end;
        let mut unsettled: BTreeSet<SiteRef> =
            own_units.flat_map(sites_in_focus).filter(|&site| program.site(site).prints).collect();
        // Its hint comes from the timeline of a function that the top level also runs, such as a test.
        let has_own_timeline = |site: SiteRef| {
            let holder = program.code_id(FunctionRef { unit: site.unit, index: program.site(site).function });
            let mut around = std::iter::successors(Some(holder), |&code| self.parent(code));
            around.any(|code| self.vm.handovers.escaped.contains_key(&code))
        };
        let mut has_released = false;
        for event in top_level.events() {
            match event {
                Event::Released { .. } => has_released = true,
                // Its numbers count the prints of the released functions.
                Event::Print(print)
                    if unsettled.remove(&print.site) && (has_released || has_own_timeline(print.site)) =>
                {
                    return Ok(false);
                }
                _ => {}
            }
        }
        let in_focus =
            |event: &Event| matches!(event, Event::Print(print) if program.site(print.site).span.touches(focus));
        if has_released && (top_level.nodes.len() > 1 || is_point) && top_level.events().any(in_focus) {
            return Ok(false);
        }
        let is_entry = |code: CodeId| {
            self.vm.handovers.escaped.contains_key(&code)
                || (self.is_unreferenced(code) && !self.vm.program.has_run(code))
        };
        let outermost =
            |&code: &CodeId| std::iter::successors(Some(code), |&code| self.parent(code)).last().unwrap_or(code);
        let is_wanted = |code: &CodeId| {
            let outer = outermost(code);
            program.function(outer).span.touches(focus) && is_entry(outer)
        };
        let wanted: Vec<CodeId> = all.iter().copied().filter(is_wanted).collect();
        let is_helper_in_focus = |code: &CodeId| {
            program.function(*code).span.touches(focus) && !is_wanted(code) && !self.vm.program.has_run(*code)
        };
        if is_point && all.iter().any(is_helper_in_focus) {
            return Ok(false);
        }
        self.explore_among(&wanted)?;
        let mut released: FxHashSet<CodeId> = FxHashSet::default();
        for (&code, timeline) in &self.timelines {
            let span = self.vm.program.function(code).span;
            for event in timeline.graph.events() {
                match event {
                    Event::Print(print) if span.contains(self.vm.program.site(print.site).span) => {
                        unsettled.remove(&print.site);
                    }
                    Event::Released { function, .. } => {
                        released.insert(self.vm.program.code_id(*function));
                    }
                    _ => {}
                }
            }
        }
        Ok(unsettled.is_empty() && released.iter().all(|code| self.timelines.contains_key(code)))
    }
}
