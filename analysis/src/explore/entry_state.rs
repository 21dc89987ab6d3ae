//! The state that a function's own timeline starts from.
//!
//! Constants and functions are as the timeline that made the closure left them. Whatever can change is unknown, and so
//! is whatever differs between that timeline's runs or between two closures of the function.

use rustc_hash::FxHashMap;

use super::mutable_state::open_mutable_state;
use super::search::Remains;
use crate::builtins::id;
use crate::bytecode::Op;
use crate::host::{Action, Context, EventLoop, Job};
use crate::machine::{
    Attributes, Cell, Closure, CodeId, Completion, Flags, Heap, Key, Kind, ObjId, Sharing, Slot, State, Timing, Types,
    Value, Vm, name,
};

/// More closures of one function than this are not compared: what they capture is simply unknown.
const MOST_COMPARED: usize = 24;
const DEEPEST_COMPARISON: u32 = 4;

/// The closures that one timeline has made.
pub struct Legacy {
    remains: Remains,
    /// For each function, its closures by state and address. Built on first use.
    closures: Option<FxHashMap<CodeId, Vec<(usize, ObjId)>>>,
    generalized: FxHashMap<usize, State>,
}

/// A closure, by legacy, state and address.
pub type Instance = (usize, usize, ObjId);

impl Legacy {
    pub fn new(remains: Remains) -> Self {
        Self { remains, closures: None, generalized: FxHashMap::default() }
    }

    pub fn used_unseen_code(&self) -> bool {
        self.remains.states.iter().any(|state| state.event_loop.used_unseen_code)
    }

    /// States are kept only for the sake of the closures in them.
    pub fn without_unneeded_states(mut self, vm: &Vm) -> Self {
        if self.closures(vm).is_empty() {
            self.remains = Remains::default();
        }
        self
    }

    pub fn closures(&mut self, vm: &Vm) -> &FxHashMap<CodeId, Vec<(usize, ObjId)>> {
        self.closures.get_or_insert_with(|| {
            let mut closures: FxHashMap<CodeId, Vec<(usize, ObjId)>> = FxHashMap::default();
            for (index, state) in self.remains.states.iter().enumerate() {
                // Every state has the closures from before the first fork.
                let start = if index == 0 { state.inherited } else { state.heap.frozen().max(state.inherited) };
                for id in state.heap.ids_from(start) {
                    if let Kind::Closure(closure) = &state.heap[id].kind
                        && vm.is_own(vm.program.locate(closure.code).unit)
                    {
                        let found = closures.entry(closure.code).or_default();
                        found.extend((found.len() <= MOST_COMPARED).then_some((index, id)));
                    }
                }
            }
            closures
        })
    }

    fn generalized(&mut self, vm: &mut Vm, index: usize) -> State {
        let remains = &self.remains;
        let generalize = || {
            vm.state = remains.states[index].clone();
            let mut changed: Vec<ObjId> = remains.states.iter().flat_map(|state| state.heap.dirty()).copied().collect();
            changed.sort_unstable();
            changed.dedup();
            for id in changed.into_iter().filter(|&id| cell_in(&remains.states[index].heap, id).is_some()) {
                let others = remains.states.iter().enumerate().filter(|(other, _)| *other != index);
                others.for_each(|(_, other)| reconcile_cells(&mut vm.state.heap, id, &other.heap, id, 0));
                if remains.partial {
                    doubt_cell(&mut vm.state.heap, id);
                }
            }
            open_mutable_state(vm);
            vm.state.clone()
        };
        self.generalized.entry(index).or_insert_with(generalize).clone()
    }
}

/// Puts the machine in the state in which unseen code is about to call a function. With no instance, the function
/// was never reached, and everything that it captures is unknown.
pub fn prepare(
    vm: &mut Vm,
    legacies: &mut [Legacy],
    code: CodeId,
    instances: &[Instance],
    timing: Timing,
) -> Completion<()> {
    let (legacy, state, closure) =
        instances.first().map_or((0, 0, None), |&(legacy, state, id)| (legacy, state, Some(id)));
    if !legacies[legacy].remains.states.is_empty() {
        vm.state = legacies[legacy].generalized(vm, state);
    }
    let function = closure.unwrap_or_else(|| closure_over_unknowns(vm, code));
    for &(other_legacy, other_state, other) in instances.iter().skip(1) {
        let other_heap = &legacies[other_legacy].remains.states[other_state].heap;
        reconcile_closures(&mut vm.state.heap, function, other_heap, other, 0);
    }
    let made_after_fork = legacies[legacy].remains.partial && function.index() >= vm.state.heap.frozen();
    if instances.len() > MOST_COMPARED || made_after_fork {
        let common = if made_after_fork { vm.state.heap.frozen() } else { 0 };
        let captures = vm.closure(function).map(|closure| closure.captures.clone()).unwrap_or_default();
        captures
            .into_iter()
            .filter(|cell| cell.index() >= common)
            .for_each(|cell| doubt_cell(&mut vm.state.heap, cell));
    }
    let earlier = std::mem::replace(&mut vm.state, State::new(Heap::new(0)));
    vm.state = State { modules: earlier.modules, ..State::new(earlier.heap) };
    vm.state.heap.freeze();
    vm.steps_spent += i64::from(vm.state.heap.len()) / 4;
    vm.state.event_loop = EventLoop::resumed(&earlier.event_loop, timing == Timing::Task);
    let this = receiver_of(vm, function)?;
    vm.state.event_loop = EventLoop::resumed(&earlier.event_loop, timing == Timing::Task);
    if vm.handovers.notes.get(&code).is_some_and(|note| note.polled) {
        vm.state.event_loop.turn.enter_poll();
    }
    // A model speaks for the one closure that it was given.
    let is_alone = instances.windows(2).all(|pair| pair[0].0 == pair[1].0 && pair[0].1 != pair[1].1);
    let action = match vm.entry_of(function.into()).filter(|_| is_alone) {
        Some(entry) => {
            Action::Call { callback: vm.get_named(entry, "enter")?, this: entry, args: [function.into()].into() }
        }
        None => Action::Enter { function, this },
    };
    vm.state.event_loop.follow_ups.push_back(Job { action, context: Context::default() });
    vm.state.has_forked = false;
    vm.forget_unseen_state();
    Ok(())
}

fn closure_over_unknowns(vm: &mut Vm, code: CodeId) -> ObjId {
    let captures = (0..vm.program.function(code).captures.len()).map(|_| {
        let cell = vm.alloc(None, Kind::Cell(Cell { value: Value::Undefined, sharing: Sharing::all() }));
        vm.object_mut(cell).flags |= Flags::OPEN;
        cell
    });
    let captures = captures.collect();
    let home = vm.unknown(Types::OBJECT);
    let home = vm.stand_in_for(home, id::OBJECT_PROTO);
    let home = Some(vm.alloc(Some(home), Kind::Plain));
    vm.new_function_from(Closure { code, captures, home, field_initializer: None })
}

/// `this` for a call by unseen code: the object literal, the class, or an instance with unknown fields.
fn receiver_of(vm: &mut Vm, function: ObjId) -> Completion {
    let home = vm.closure(function).and_then(|closure| closure.home).or_else(|| owner_of(vm, function));
    let Some(home) = home else { return Ok(vm.unknown(Types::OBJECT | Types::FUNCTION)) };
    let class = match vm.object(home).properties.get(name::CONSTRUCTOR) {
        Some(property) if !property.attributes.contains(Attributes::ENUMERABLE) => property.slot,
        _ => return Ok(home.into()),
    };
    let instance = vm.alloc(Some(home), Kind::Plain);
    let first_new = instance.index();
    // Arrow-function fields and private methods exist only on an instance.
    if let Slot::Data(Value::Object(class)) = class
        && let Some(initializer) = vm.closure(class).and_then(|closure| closure.field_initializer)
    {
        let initialized = vm.call(initializer.into(), instance.into(), &[]);
        vm.outcome_of(initialized)?;
    }
    vm.state.inherited = first_new;
    open_mutable_state(vm);
    vm.state.inherited = vm.state.heap.len();
    Ok(instance.into())
}

/// The prototype that a plain function was assigned to, as in `Cart.prototype.add = function () {…}`.
fn owner_of(vm: &Vm, function: ObjId) -> Option<ObjId> {
    let closure = vm.closure(function)?;
    let uses_this = vm.program.function(closure.code).ops.contains(&Op::This);
    let holds = |id: &ObjId| {
        let mut entries = vm.object(*id).properties.entries().iter();
        entries.any(|entry| matches!(entry.1.slot, Slot::Data(value) if value == function.into()))
    };
    let near = function.index().saturating_sub(256).max(id::COUNT)..vm.state.heap.len().min(function.index() + 16);
    near.rev().map(ObjId::new).filter(|_| uses_this).filter(|&id| !vm.is_built_in(id)).find(holds)
}

pub fn cell_in(heap: &Heap, id: ObjId) -> Option<Cell> {
    // A run that was cut short may not have come as far.
    if let Kind::Cell(cell) = (id.index() < heap.len()).then(|| &heap[id].kind)? { Some(*cell) } else { None }
}

fn doubt_cell(heap: &mut Heap, id: ObjId) {
    let is_exempt = |cell: Cell| cell.sharing.contains(Sharing::DECLARES_FUNCTION);
    if !cell_in(heap, id).is_none_or(is_exempt) && !heap[id].flags.intersects(Flags::INTERNAL | Flags::OPEN) {
        heap.get_mut(id).flags |= Flags::OPEN;
    }
}

/// Makes a variable unknown unless it is the same in another run or closure.
fn reconcile_cells(heap: &mut Heap, id: ObjId, other_heap: &Heap, other: ObjId, depth: u32) {
    let (Some(mine), Some(theirs)) = (cell_in(heap, id), cell_in(other_heap, other)) else { return };
    let agree = match (mine.value, theirs.value) {
        // A variable that a run never reached cannot be read in it.
        (_, Value::Hole) | (Value::Unknown(_), Value::Unknown(_)) => true,
        (Value::Object(a), Value::Object(b)) if a == b && a.index() < heap.frozen().min(other_heap.frozen()) => true,
        (Value::Object(a), Value::Object(b)) => match (&heap[a].kind, &other_heap[b].kind) {
            (Kind::Closure(mine), Kind::Closure(theirs)) if mine.code == theirs.code && depth < DEEPEST_COMPARISON => {
                reconcile_closures(heap, a, other_heap, b, depth + 1);
                true
            }
            (Kind::Closure(mine), Kind::Closure(theirs)) => mine.code == theirs.code,
            (Kind::Plain, Kind::Plain) | (Kind::Array(_), Kind::Array(_)) if keys(heap, a).eq(keys(other_heap, b)) => {
                if !heap[a].flags.contains(Flags::INTERNAL) {
                    heap.get_mut(a).flags |= Flags::OPEN;
                }
                true
            }
            _ => false,
        },
        (a, b) => a == b,
    };
    if !agree && !heap[id].flags.contains(Flags::INTERNAL) {
        heap.get_mut(id).flags |= Flags::OPEN;
    }
}

/// The names of an object's public properties. Private ones have a different key in each run.
fn keys(heap: &Heap, id: ObjId) -> impl Iterator<Item = Key> {
    heap[id].properties.entries().iter().map(|entry| entry.0).filter(|key| !matches!(key, Key::Symbol(_)))
}

fn reconcile_closures(heap: &mut Heap, id: ObjId, other_heap: &Heap, other: ObjId, depth: u32) {
    let (Kind::Closure(mine), Kind::Closure(theirs)) = (&heap[id].kind, &other_heap[other].kind) else { return };
    let common = heap.frozen().min(other_heap.frozen());
    for (mine, &theirs) in mine.captures.clone().into_iter().zip(&theirs.captures) {
        if mine != theirs || mine.index() >= common {
            reconcile_cells(heap, mine, other_heap, theirs, depth);
        }
    }
}
