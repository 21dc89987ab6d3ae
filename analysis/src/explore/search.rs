//! The search over one timeline's states, which builds its graph.

use super::merge::Frontier;
use crate::Error;
use crate::host::{Crowding, Thinning};
use crate::machine::{Budget, Flags, Halt, Kind, ObjId, Segment, State, Vm};
use crate::trace::{Destination, Edge, Graph, Stop, StopReason};

/// Past this many, the states that functions are left in are no longer compared one by one.
const MOST_REMAINS: usize = 48;
const STEPS_TO_COPY_A_STATE: i64 = 300;

#[derive(Default)]
pub struct Explored {
    pub graph: Graph,
    pub complete: bool,
    /// It used up one of its budgets.
    pub exhausted: bool,
    pub remains: Remains,
}

/// The states in which runs ended or merged into others, and so the closures that unseen code may call later.
#[derive(Default)]
pub struct Remains {
    /// Those of finished runs first.
    pub states: Vec<State>,
    finished: usize,
    /// Some are missing.
    pub partial: bool,
}

impl Remains {
    fn add_finished(&mut self, state: State) {
        self.states.insert(self.finished, state);
        self.finished += 1;
        self.partial |= self.states.len() > MOST_REMAINS;
        self.states.truncate(MOST_REMAINS);
        self.finished = self.finished.min(MOST_REMAINS);
    }

    /// The state that it merged into has all of its older closures, though maybe not the same values in them.
    pub fn add_merged(&mut self, state: &State) {
        let is_variable = |&id: &ObjId| {
            matches!(state.heap[id].kind, Kind::Cell(_)) && !state.heap[id].flags.contains(Flags::INTERNAL)
        };
        if state.made_closure || state.heap.dirty().iter().any(is_variable) {
            self.partial |= self.states.len() >= MOST_REMAINS;
            self.states.extend((self.states.len() < MOST_REMAINS).then(|| state.clone()));
        }
    }
}

pub fn explore(vm: &mut Vm, start: &State, budget: Budget) -> Result<Explored, Error> {
    let (mut thinning, mut sketching) = (Thinning::Cautious, false);
    loop {
        (vm.crowding, vm.sketching) = (Crowding { thinning, ..Crowding::default() }, sketching);
        vm.unknowns.common = None;
        vm.set_budget(budget);
        if let Some(explored) = search(vm, start, budget)? {
            vm.sketching = false;
            return Ok(explored);
        }
        let is_cheap = vm.budget.segments > budget.segments * 7 / 8;
        let is_spent = vm.budget.segments < budget.segments / 2 || vm.budget.steps < budget.steps / 2;
        (thinning, sketching) = match thinning {
            _ if is_spent && vm.crowding.thinned => (Thinning::Forced, true),
            Thinning::Cautious if is_cheap && vm.crowding.thinned && vm.crowding.largest <= 4 => {
                (Thinning::Never, false)
            }
            Thinning::Cautious | Thinning::Never if vm.crowding.largest > 1 => (Thinning::Forced, false),
            _ => (Thinning::Forced, true),
        };
    }
}

/// Whether a search has forked so much that a coarser one is the better use of what time remains. One that has yet to
/// print has less to lose.
fn is_out_of_hand(vm: &Vm, budget: Budget, halt: Option<&Halt>) -> bool {
    let share = if vm.budget.prints == budget.prints { 8 } else { 2 };
    let (forks, steps) = (budget.segments - vm.budget.segments, budget.steps - vm.budget.steps);
    let ran_out = matches!(halt, Some(Halt::Cut(Stop { reason, .. })) if !matches!(reason, StopReason::Unsupported(_)));
    let has_unknowns = vm.state.event_loop.used_unseen_code || vm.crowding.largest > 1;
    !vm.sketching
        && !vm.request.options.findings_only
        && has_unknowns
        && (forks > budget.segments / share || ((ran_out || steps > budget.steps / share) && forks > 20))
}

/// `None` where another kind of search is called for.
fn search(vm: &mut Vm, start: &State, budget: Budget) -> Result<Option<Explored>, Error> {
    let mut frontier = Frontier::new(start.clone());
    let mut stop: Option<Stop> = None;
    let mut complete = true;
    while let Some((node, state)) = frontier.take_next() {
        let mut segment = Some(Segment::default());
        while let Some(next) = segment.take() {
            if let Some(stop) = &stop {
                frontier.add_edge(node, Edge { events: Vec::new(), to: Destination::Cut(stop.clone()) });
                frontier.remains.partial = true;
                break;
            }
            if (vm.request.is_cancelled)() {
                return Err(Error::Cancelled);
            }
            (vm.state, vm.segment) = (state.clone(), next);
            let halt = vm.run_segment();
            let events = std::mem::take(&mut vm.segment.events);
            let finished = std::mem::take(&mut vm.segment);
            segment =
                finished.next_answers().map(|replay| Segment { replay, drawn: finished.drawn, ..Segment::default() });
            vm.budget.segments -= 1;
            vm.budget.steps -= STEPS_TO_COPY_A_STATE + i64::from(vm.state.heap.len()) / 16;
            frontier.hurried = vm.sketching || vm.budget.segments < budget.segments * 7 / 8;
            if is_out_of_hand(vm, budget, halt.as_ref()) {
                return Ok(None);
            }
            let to = match halt {
                Some(Halt::Cancelled) => return Err(Error::Cancelled),
                Some(Halt::Entangled) => return Ok(None),
                Some(Halt::Dropped) => None,
                Some(Halt::End(_)) if vm.state.unseen_error.is_some() => None,
                Some(Halt::End(ending)) => Some(Destination::End(ending)),
                Some(Halt::Cut(cut)) => {
                    complete = false;
                    stop = Some(cut.clone()).filter(|cut| !matches!(cut.reason, StopReason::Unsupported(_)));
                    Some(Destination::Cut(cut))
                }
                None => finished.pause.map(|pause| Destination::Node(frontier.arrive(vm, pause))),
            };
            if matches!(to, Some(Destination::End(_) | Destination::Cut(_))) {
                frontier.remains.add_finished(vm.state.clone());
            }
            if let Some(to) = to {
                frontier.add_edge(node, Edge { events, to });
            }
            if (vm.budget.segments < 0 || vm.budget.steps < 0)
                && stop.is_none()
                && (segment.is_some() || !frontier.is_empty())
            {
                complete = false;
                stop = Some(Stop { reason: StopReason::Forks, at: vm.user_place() });
            }
        }
    }
    let (nodes, remains) = frontier.finish();
    let graph = Graph { nodes: without_dead_ends(nodes), pairwise_only: vm.crowding.thinned };
    let complete = complete && !graph.nodes[0].iter().any(|edge| matches!(edge.to, Destination::Cut(_)));
    Ok(Some(Explored { graph, complete, exhausted: stop.is_some(), remains }))
}

/// Removes the nodes from which every run was dropped, and numbers the rest from the start.
fn without_dead_ends(mut nodes: Vec<Vec<Edge>>) -> Vec<Vec<Edge>> {
    let target = |edge: &Edge| if let Destination::Node(node) = edge.to { Some(node as usize) } else { None };
    let mut sources = vec![Vec::new(); nodes.len()];
    for (node, edges) in nodes.iter().enumerate() {
        edges.iter().filter_map(target).for_each(|to| sources[to].push(node));
    }
    let mut ways_on: Vec<usize> = nodes.iter().map(Vec::len).collect();
    let mut dead: Vec<usize> = (0..nodes.len()).filter(|&node| ways_on[node] == 0).collect();
    while let Some(node) = dead.pop() {
        for &source in &sources[node] {
            ways_on[source] -= 1;
            dead.extend((ways_on[source] == 0).then_some(source));
        }
    }
    if ways_on[0] == 0 {
        let stop = Stop { reason: StopReason::Unsupported("a loop that unseen code must end".to_owned()), at: None };
        return vec![vec![Edge { events: Vec::new(), to: Destination::Cut(stop) }]];
    }
    let mut renumbered = vec![None; nodes.len()];
    let mut order = vec![0];
    renumbered[0] = Some(0);
    let mut kept = Vec::new();
    while let Some(&node) = order.get(kept.len()) {
        let mut edges = std::mem::take(&mut nodes[node]);
        edges.retain(|edge| target(edge).is_none_or(|to| ways_on[to] > 0));
        for edge in &mut edges {
            if let Destination::Node(to) = &mut edge.to {
                *to = *renumbered[*to as usize].get_or_insert_with(|| {
                    order.push(*to as usize);
                    order.len() as u32 - 1
                });
            }
        }
        kept.push(edges);
    }
    kept
}
