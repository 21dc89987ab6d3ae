//! Which functions get timelines of their own: those that unseen code holds, and those that nothing runs.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::entry_state::{self, Instance, Legacy};
use super::search::{self, Explored};
use crate::bytecode::{Function, FunctionKind, Usage};
use crate::machine::{Budget, CodeId, Halt, Interest, Segment, Timing, Vm};
use crate::trace::{Destination, Edge, Event, FunctionRef, Graph, SiteRef, Stop, StopReason, TimelineTrace};
use crate::{Error, Span};

struct Timeline {
    graph: Graph,
    legacy: usize,
    /// How many closures of the function were known when it was explored.
    instances: usize,
}

struct Planner<'v, 'a> {
    vm: &'v mut Vm<'a>,
    on_timeline: &'v mut super::OnTimeline<'v>,
    /// The first is the top level's.
    legacies: Vec<Legacy>,
    /// How many legacies `instances` covers.
    indexed: usize,
    instances: FxHashMap<CodeId, Vec<Instance>>,
    timelines: BTreeMap<CodeId, Timeline>,
    all_complete: bool,
    exhausted: u32,
}

/// Returns the top level's graph, the functions' timelines, and whether none was left out for the sake of a focus.
pub fn explore_functions(
    vm: &mut Vm,
    top_level: Explored,
    interests: Option<&[Interest]>,
    on_timeline: &mut super::OnTimeline,
) -> Result<(Graph, Vec<TimelineTrace>, bool), Error> {
    let Explored { graph, complete, remains, .. } = top_level;
    let own_units = (0..vm.program.units.len() as u32).take_while(|&unit| vm.is_own(unit));
    let all: Vec<CodeId> = own_units
        .flat_map(|unit| {
            (1..vm.program.units[unit as usize].code.functions.len() as u32)
                .map(move |index| FunctionRef { unit, index })
        })
        .filter(|at| interests.is_none_or(|interests| interests[at.unit as usize].functions[at.index as usize]))
        .map(|at| vm.program.code_id(at))
        .collect();
    let mut planner = Planner {
        vm,
        on_timeline,
        legacies: vec![Legacy::new(remains)],
        indexed: 0,
        instances: FxHashMap::default(),
        timelines: BTreeMap::new(),
        all_complete: complete,
        exhausted: 0,
    };
    let focus = planner.vm.request.options.focus;
    let whole = !focus.map_or(Ok(false), |focus| planner.explore_focus(&all, focus, &graph))?;
    let request = planner.vm.request;
    let may_print = request.text.contains("console") || !planner.vm.imported_files().is_empty();
    // A hover, whose focus is a point, also explains calls that only schedule.
    if whole && (may_print || request.options.find_pitfalls || focus.is_some_and(|focus| focus.start == focus.end)) {
        planner.explore_all(&all)?;
    }
    let Planner { vm, timelines, .. } = planner;
    let trace = |(code, timeline): (CodeId, Timeline)| TimelineTrace {
        function: Some(vm.program.locate(code)),
        name: Some(timeline_name(vm, code)),
        span: vm.program.function(code).span,
        graph: timeline.graph,
    };
    Ok((graph, timelines.into_iter().map(trace).collect(), whole))
}

fn timeline_name(vm: &Vm, code: CodeId) -> String {
    let (function, delivery) = (vm.program.function(code), vm.handovers.escaped.get(&code));
    let declared = short_title(function);
    let (given, fallback) =
        delivery.map_or((None, None), |delivery| (delivery.name.clone(), delivery.fallback_name.clone()));
    // A function with a name of its own goes by it wherever it is used.
    let own_name = declared.clone().filter(|_| function.binding.is_some());
    let noted = vm.handovers.notes.get(&code).and_then(|note| note.name.clone());
    own_name.or(given).or(noted).or(declared).or(fallback).unwrap_or_else(|| {
        let functions = &vm.program.units[vm.program.locate(code).unit as usize].code.functions;
        let parent = function.parent.and_then(|parent| short_title(&functions[parent as usize]));
        parent.map_or_else(|| "callback".to_owned(), |parent| format!("{parent} callback"))
    })
}

/// A label has little room, so `exports.` and `.prototype` go.
fn short_title(function: &Function) -> Option<String> {
    let title = function.title.as_deref().filter(|title| !title.is_empty())?;
    let title = title.strip_prefix("module.exports.").or_else(|| title.strip_prefix("exports.")).unwrap_or(title);
    Some(title.replace(".prototype.", "."))
}

fn events(graph: &Graph) -> impl Iterator<Item = &Event> {
    graph.nodes.iter().flatten().flat_map(|edge| &edge.events)
}

impl Planner<'_, '_> {
    fn parent(&self, code: CodeId) -> Option<CodeId> {
        let index = self.vm.program.function(code).parent.filter(|&parent| parent > 0)?;
        Some(self.vm.program.code_id(FunctionRef { index, ..self.vm.program.locate(code) }))
    }

    fn has_run(&self, code: CodeId) -> bool {
        self.vm.program.linked[code.0 as usize].is_some()
    }

    /// Whether it is a listener in a program whose top level is all that could emit.
    fn is_unheard(&self, code: CodeId) -> bool {
        self.vm.handovers.notes.get(&code).is_some_and(|note| note.awaits_event)
            && self.timelines.is_empty()
            && !self.legacies[0].used_unseen_code()
    }

    fn is_unreferenced(&self, code: CodeId) -> bool {
        let unit = &self.vm.program.units[self.vm.program.locate(code).unit as usize].code;
        let binding = self.vm.program.function(code).binding;
        binding.is_some_and(|binding| !unit.bindings[binding as usize].usage.contains(Usage::READ))
    }

    /// Explores the entry points among `functions`, which are in source order, and so have parents before children.
    fn explore_among(&mut self, functions: &[CodeId]) -> Result<(), Error> {
        self.explore_escaped(functions)?;
        // Callers come before the helpers that they would otherwise leave unrun.
        for only_unreferenced in [true, false] {
            for &code in functions {
                let kind = self.vm.program.function(code).kind;
                let is_dormant =
                    !self.has_run(code) && !self.vm.handovers.scheduled.contains(&code) && !self.is_unheard(code);
                if !is_dormant
                    || kind == FunctionKind::Initializer
                    || (only_unreferenced && !self.is_unreferenced(code))
                {
                    continue;
                }
                let is_named = self.vm.program.function(code).title.is_some();
                if !self.timelines.contains_key(&code)
                    && (!self.instances_of(code).is_empty() || (is_named && !self.all_complete))
                {
                    let escaped = self.vm.handovers.escaped.len();
                    self.explore(code)?;
                    if self.vm.handovers.escaped.len() > escaped {
                        self.explore_escaped(functions)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn explore_escaped(&mut self, functions: &[CodeId]) -> Result<(), Error> {
        loop {
            let is_due = |code: &&CodeId| !self.timelines.contains_key(code) && functions.binary_search(code).is_ok();
            let due: Vec<CodeId> = self.vm.handovers.escaped.keys().filter(is_due).copied().collect();
            if due.is_empty() {
                return Ok(());
            }
            due.into_iter().try_for_each(|code| self.explore(code))?;
        }
    }

    fn explore_all(&mut self, all: &[CodeId]) -> Result<(), Error> {
        self.explore_among(all)?;
        // A later timeline may have made the closure over other values.
        for &code in all {
            if self
                .timelines
                .get(&code)
                .map(|timeline| timeline.instances)
                .is_some_and(|known| self.instances_of(code).len() > known)
            {
                self.explore(code)?;
            }
        }
        self.explore_escaped(all)
    }

    /// Explores what lies in the focus, and says whether the rest of the file cannot change the hints there.
    fn explore_focus(&mut self, all: &[CodeId], focus: Span, top_level: &Graph) -> Result<bool, Error> {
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
        for event in events(top_level) {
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
        if has_released && (top_level.nodes.len() > 1 || is_point) && events(top_level).any(in_focus) {
            return Ok(false);
        }
        let is_entry = |code: CodeId| {
            self.vm.handovers.escaped.contains_key(&code) || (self.is_unreferenced(code) && !self.has_run(code))
        };
        let outermost =
            |&code: &CodeId| std::iter::successors(Some(code), |&code| self.parent(code)).last().unwrap_or(code);
        let is_wanted = |code: &CodeId| {
            let outer = outermost(code);
            program.function(outer).span.touches(focus) && is_entry(outer)
        };
        let wanted: Vec<CodeId> = all.iter().copied().filter(is_wanted).collect();
        let is_helper_in_focus =
            |code: &CodeId| program.function(*code).span.touches(focus) && !is_wanted(code) && !self.has_run(*code);
        if is_point && all.iter().any(is_helper_in_focus) {
            return Ok(false);
        }
        self.explore_among(&wanted)?;
        let mut released: FxHashSet<CodeId> = FxHashSet::default();
        for (&code, timeline) in &self.timelines {
            let span = self.vm.program.function(code).span;
            for event in events(&timeline.graph) {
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

    /// The closures of a function. Those from its parent's own timeline, where it has one, stand for all others.
    fn instances_of(&mut self, code: CodeId) -> Vec<Instance> {
        let own =
            self.parent(code).map_or(Some(0), |parent| self.timelines.get(&parent).map(|timeline| timeline.legacy));
        if let Some(legacy) = own
            && let Some(found) = self.legacies[legacy].closures(self.vm).get(&code)
        {
            return found.iter().map(|&(state, id)| (legacy, state, id)).collect();
        }
        for legacy in std::mem::replace(&mut self.indexed, self.legacies.len())..self.legacies.len() {
            for (&code, found) in self.legacies[legacy].closures(self.vm) {
                self.instances.entry(code).or_default().extend(found.iter().map(|&(state, id)| (legacy, state, id)));
            }
        }
        self.instances.get(&code).map(|found| found.iter().take(32).copied().collect()).unwrap_or_default()
    }

    fn explore(&mut self, code: CodeId) -> Result<(), Error> {
        let instances = self.instances_of(code);
        let vm = &mut *self.vm;
        let timing = vm.handovers.escaped.get(&code).map_or(Timing::Any, |delivery| delivery.timing);
        // One runaway function after another must not add up to a stall.
        let budget = Budget::for_function(vm.request.options).divided(1 << (self.exhausted / 2).min(7));
        vm.set_budget(budget);
        vm.segment = Segment::default();
        let prepared = match vm.steps_spent > Budget::for_program(vm.request.options) {
            true => Err(vm.halt(Halt::Cut(Stop { reason: StopReason::Steps, at: None }))),
            false => entry_state::prepare(vm, &mut self.legacies, code, &instances, timing),
        };
        let explored = match prepared {
            Ok(()) => {
                let start = vm.state.clone();
                let explored = search::explore(vm, &start, budget)?;
                (self.on_timeline)(vm, &start, Some(vm.program.locate(code)), &explored.graph);
                explored
            }
            Err(_) => {
                let stop = match vm.halted.take() {
                    Some(Halt::Cancelled) => return Err(Error::Cancelled),
                    Some(Halt::Cut(stop)) => stop,
                    _ => Stop { reason: StopReason::Unsupported("this class's fields".to_owned()), at: None },
                };
                let nodes = vec![vec![Edge { events: Vec::new(), to: Destination::Cut(stop) }]];
                Explored { graph: Graph { nodes, pairwise_only: false }, ..Explored::default() }
            }
        };
        self.all_complete &= explored.complete;
        self.exhausted += u32::from(explored.exhausted);
        let timeline = Timeline { graph: explored.graph, legacy: self.legacies.len(), instances: instances.len() };
        self.legacies.push(Legacy::new(explored.remains).without_unneeded_states(vm));
        self.timelines.insert(code, timeline);
        Ok(())
    }
}
