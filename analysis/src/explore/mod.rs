//! Finding every run of every timeline of a program.

mod entry_points;
mod entry_state;
mod merge;
mod mutable_state;
pub mod record;
mod search;
mod signature;

use std::path::PathBuf;
use std::sync::Arc;

use crate::load::Loaded;
use crate::machine::{Budget, Interest, State, Vm};
use crate::source::Goal;
use crate::trace::{FunctionRef, Graph, LoadedUnit, Simulation, TimelineTrace, UnitOrigin};
use crate::{Error, Request};

/// Told of each timeline once it has been explored, with its starting state and its function.
pub type OnTimeline<'a> = dyn FnMut(&mut Vm, &State, Option<FunctionRef>, &Graph) + 'a;

/// What the programs of one file have in common.
#[derive(Default)]
pub struct Shared {
    /// The files that they have read.
    pub imports: Vec<PathBuf>,
    text: Option<Arc<str>>,
    steps_spent: i64,
}

/// `interests`, one for each unit, limits what is simulated, and the result is `None` where they leave nothing.
pub fn simulate(
    request: &Request,
    mut loaded: Loaded,
    interests: Option<Vec<Interest>>,
    Shared { imports, text, steps_spent }: &mut Shared,
    on_timeline: &mut OnTimeline,
) -> Result<Option<Simulation>, Error> {
    if let Some(interests) = &interests {
        if interests.iter().all(|interest| interest.functions.is_clear()) {
            return Ok(None);
        }
        // A name that another script may define must not end the run before the pitfalls behind it.
        loaded.surroundings.shares_globals = true;
        loaded.surroundings.leave_imports_unseen = !interests.iter().any(|interest| interest.needs_imports);
    }
    let text = text.get_or_insert_with(|| request.text.into());
    let (mut vm, top_level) = loop {
        let mut vm = machine_at_start(request, text, &loaded);
        vm.steps_spent = *steps_spent;
        let start = vm.state.clone();
        let explored = search::explore(&mut vm, &start, Budget::for_top_level(request.options, *steps_spent))?;
        imports.extend_from_slice(vm.imported_files());
        if !explored.complete && vm.handovers.ran_tests_whole {
            loaded.surroundings.leave_tests_unordered = true;
            continue;
        }
        // An import is no reason to know less about the file itself.
        if explored.complete || vm.imported_files().is_empty() {
            on_timeline(&mut vm, &start, None, &explored.graph);
            break (vm, explored);
        }
        loaded.surroundings.leave_imports_unseen = true;
    };
    let (graph, functions, whole) =
        entry_points::explore_functions(&mut vm, top_level, loaded.span, interests.as_deref(), on_timeline)?;
    let top_level = TimelineTrace { function: None, name: None, span: loaded.span, graph };
    imports.extend_from_slice(vm.imported_files());
    vm.set_budget(Budget::default());
    *steps_spent = vm.steps_spent;
    imports.sort();
    imports.dedup();
    Ok(Some(Simulation {
        host: loaded.host,
        module_kind: loaded.module_kind,
        timelines: std::iter::once(top_level).chain(functions).collect(),
        units: std::mem::take(&mut vm.program.units),
        causes: std::mem::take(&mut vm.causes),
        whole,
    }))
}

/// A machine that is about to run the program's first script.
fn machine_at_start<'a>(request: &Request<'a>, text: &Arc<str>, loaded: &Loaded) -> Vm<'a> {
    let mut vm = Vm::new(*request, loaded.host, loaded.surroundings.clone());
    let mut scripts: Vec<(bool, u32)> = (loaded.units.iter())
        .map(|(code, goal)| {
            let unit = LoadedUnit { code: code.clone(), origin: UnitOrigin::Own, text: text.clone() };
            (*goal == Goal::Module, vm.add_unit(unit, *goal))
        })
        .collect();
    // A page's modules wait until it has been parsed.
    scripts.sort();
    let order: Vec<u32> = scripts.into_iter().map(|script| script.1).collect();
    vm.queue_scripts(&order, loaded.has_unseen_scripts);
    vm
}
