//! Which functions get timelines of their own: those that unseen code holds, and those that nothing runs.

mod focus;
mod name;

use std::collections::BTreeMap;

use name::timeline_name;
use rustc_hash::FxHashMap;

use super::OnTimeline;
use super::entry_state::{self, Instance, Legacy};
use super::mutable_state::note_assigned_members;
use super::search::{self, Explored};
use crate::bytecode::{FunctionKind, Usage};
use crate::machine::{Budget, CodeId, Halt, Interest, Segment, Timing, Vm};
use crate::trace::{Destination, Edge, FunctionRef, Graph, Stop, StopReason, TimelineTrace};
use crate::{Error, Span};

struct Timeline {
    graph: Graph,
    legacy: usize,
    /// How many closures of the function were known when it was explored.
    instances: usize,
}

struct Planner<'v, 'a> {
    vm: &'v mut Vm<'a>,
    on_timeline: &'v mut OnTimeline<'v>,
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
    program: Span,
    interests: Option<&[Interest]>,
    on_timeline: &mut OnTimeline,
) -> Result<(Graph, Vec<TimelineTrace>, bool), Error> {
    let Explored { graph, complete, remains, .. } = top_level;
    let own_units = (0..vm.program.units.len() as u32).take_while(|&unit| vm.is_own(unit));
    let own_functions: Vec<FunctionRef> = own_units
        .flat_map(|unit| {
            (1..vm.program.units[unit as usize].code.functions.len() as u32)
                .map(move |index| FunctionRef { unit, index })
        })
        .collect();
    note_assigned_members(vm, &own_functions);
    let all: Vec<CodeId> = (own_functions.into_iter())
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
    let may_print = request.text[program.range()].contains("console") || !planner.vm.imported_files().is_empty();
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

impl Planner<'_, '_> {
    fn parent(&self, code: CodeId) -> Option<CodeId> {
        let index = self.vm.program.function(code).parent.filter(|&parent| parent > 0)?;
        Some(self.vm.program.code_id(FunctionRef { index, ..self.vm.program.locate(code) }))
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
                let is_dormant = !self.vm.program.has_run(code)
                    && !self.vm.handovers.scheduled.contains(&code)
                    && !self.is_unheard(code);
                if !is_dormant
                    || kind == FunctionKind::Initializer
                    || (only_unreferenced && !self.is_unreferenced(code))
                {
                    continue;
                }
                let is_named = self.vm.program.function(code).title.is_some();
                // The states that hold its closures may all have been let go.
                let may_exist = self.vm.program.made[code.0 as usize] || (is_named && !self.all_complete);
                if may_exist && !self.timelines.contains_key(&code) {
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
