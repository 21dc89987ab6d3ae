//! Which parts of a component's data the program can also reach without going through the component.

use rustc_hash::FxHashSet;

use crate::builtins::id;
use crate::machine::{Call, Completion, Flags, Kind, ObjId, Value, Vm};

/// `$heldParts(data)` lists the objects in `data`, and `data` itself, that one of the program's variables leads to.
pub fn held_parts(vm: &mut Vm, call: &Call) -> Completion {
    let cells = vm.state.heap.ids_from(id::COUNT).filter(|&id| !vm.object(id).flags.contains(Flags::INTERNAL));
    let locals = vm.user_frames().flat_map(|frame| {
        let (base, slots) = (frame.base as usize, frame.code.function().slots.iter());
        vm.state.stack[base..].iter().zip(slots).filter(|(_, binding)| binding.is_some()).map(|(&value, _)| value)
    });
    let held: FxHashSet<ObjId> = reachable(vm, cells.filter_map(|id| vm.cell_value(id)).chain(locals)).collect();
    let parts: Vec<ObjId> = reachable(vm, [call.arg(0)]).collect();
    vm.charge(vm.state.heap.len() as usize / 16 + held.len() + parts.len())?;
    let parts = parts.into_iter().filter(|part| held.contains(part)).map(Value::Object).collect();
    Ok(vm.new_array(parts).into())
}

fn reachable(vm: &Vm, roots: impl IntoIterator<Item = Value>) -> impl Iterator<Item = ObjId> {
    let mut pending: Vec<ObjId> = roots.into_iter().filter_map(Value::as_object).collect();
    let mut seen = FxHashSet::default();
    std::iter::from_fn(move || {
        let is_data = |id| !vm.is_built_in(id) && !vm.is_model(id) && !matches!(vm.object(id).kind, Kind::Proxy { .. });
        let next = std::iter::from_fn(|| pending.pop()).find(|&id| is_data(id) && seen.insert(id))?;
        pending.extend(vm.contents_of(next).into_iter().filter_map(Value::as_object));
        Some(next)
    })
}
