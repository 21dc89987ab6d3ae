//! What may have changed by the time that unseen code calls a function.

use super::entry_state::cell_in;
use crate::Host;
use crate::builtins::id;
use crate::bytecode::Op;
use crate::machine::{Attributes, Cell, Flags, Key, Kind, ObjId, Reference, Sharing, Slot, Types, Value, Vm, name};
use crate::trace::FunctionRef;

/// Lists the members that are assigned by those of `functions` that have not run, other than constructors.
pub fn note_assigned_members(vm: &mut Vm, functions: &[FunctionRef]) {
    for &at in functions {
        let code = vm.program.code_id(at);
        let function = vm.program.function(code);
        if vm.program.has_run(code) || function.kind.is_class() {
            continue;
        }
        let names =
            function.ops.iter().filter_map(|&op| if let Op::SetProp(name) = op { function.text(name) } else { None });
        vm.handovers.assigned_members.extend(names.map(|name| Key::Name(vm.strings.intern(name))));
    }
}

/// Opens every variable and object of the last timeline that code can change. An object stays exact only if its one
/// holder is a constant that the source merely reads.
pub fn open_mutable_state(vm: &mut Vm) {
    let first = vm.state.inherited;
    let mut holders = vec![0u8; (vm.state.heap.len() - first) as usize];
    let mut constants = Vec::new();
    for id in vm.state.heap.ids_from(first).chain([id::GLOBAL]) {
        let object = vm.object(id);
        let is_read_only =
            cell_in(&vm.state.heap, id).filter(|cell| !cell.sharing.intersects(Sharing::ASSIGNED | Sharing::TOUCHED));
        constants.extend(is_read_only.and_then(|cell| cell.value.as_object()));
        if !matches!(object.kind, Kind::Closure(_) | Kind::Iterator(_)) {
            Reference::each(object, |reference| {
                if let Reference::Object(held) = reference
                    && let Some(count) = held.index().checked_sub(first).map(|offset| &mut holders[offset as usize])
                {
                    *count = count.saturating_add(1);
                }
            });
        }
    }
    constants.retain(|id| id.index().checked_sub(first).is_some_and(|offset| holders[offset as usize] == 1));
    constants.sort_unstable();
    for id in vm.state.heap.ids_from(first) {
        let object = vm.object(id);
        let opens = match object.kind {
            Kind::Cell(cell) => {
                !object.flags.contains(Flags::INTERNAL)
                    && (cell.value == Value::Hole || cell.sharing.contains(Sharing::ASSIGNED))
            }
            Kind::Symbol { .. } | Kind::Namespace | Kind::Native { .. } | Kind::Iterator(_) | Kind::Timer(_) => false,
            Kind::Promise(_) | Kind::Coroutine(_) => true,
            Kind::Closure(_) => !object.flags.intersects(Flags::UNFURNISHED | Flags::INTERNAL),
            Kind::Plain if vm.is_model(id) => has_added_properties(vm, id),
            _ => {
                let is_constant = constants.binary_search(&id).is_ok() && !vm.may_change_when_read(id);
                !vm.is_model(id) && !object.flags.contains(Flags::INTERNAL) && !is_constant
            }
        };
        let is_handed_afresh = object.flags.contains(Flags::ESCAPED) && is_plain_data_or_function(vm, id);
        // Matching moves it on, though the source only seems to read it.
        if matches!(object.kind, Kind::RegExp { .. }) && !object.flags.contains(Flags::NOT_EXTENSIBLE) {
            let position = vm.unknown(Types::NUMBER);
            vm.put_with(id, name::LAST_INDEX, position, Attributes::WRITABLE);
        }
        // Unseen code that is given it again can call it during this timeline too.
        if is_handed_afresh {
            vm.object_mut(id).flags -= Flags::HANDED_OVER;
        }
        if opens {
            vm.object_mut(id).flags |= Flags::OPEN;
            for field in
                vm.contents_of(id).into_iter().filter(|_| matches!(vm.object(id).kind, Kind::Plain)).collect::<Vec<_>>()
            {
                if let Value::Object(field) = field
                    && field.index() >= first
                    && !vm.is_callable(field.into())
                {
                    vm.object_mut(field).flags |= Flags::DOUBTFUL;
                }
            }
        }
    }
    forget_assigned_globals(vm);
}

fn is_plain_data_or_function(vm: &Vm, id: ObjId) -> bool {
    let object = vm.object(id);
    match &object.kind {
        _ if object.flags.contains(Flags::INTERNAL) => false,
        Kind::Closure(closure) => !vm.program.function(closure.code).kind.is_class(),
        Kind::Plain => object.proto == Some(id::OBJECT_PROTO) && !vm.is_prototype(id),
        Kind::Array(_) | Kind::Collection(_) | Kind::Bound(_) => true,
        _ => false,
    }
}

/// Whether the program has kept data of its own on a DOM node, as in `button.clicks = 0`.
fn has_added_properties(vm: &Vm, model: ObjId) -> bool {
    vm.host == Host::Browser
        && vm.object(model).proto.is_some_and(|proto| vm.inherits_from_partial(proto))
        && vm.object(model).properties.entries().iter().any(|entry| matches!(entry.0, Key::Name(_)))
}

/// A global that the program made by assigning to it can be assigned again.
fn forget_assigned_globals(vm: &mut Vm) {
    let entries = vm.object(id::GLOBAL).properties.entries().iter().enumerate();
    let assigned = entries.filter_map(|(position, (_, property))| match property.slot {
        Slot::Data(value) if property.attributes.is_all() && !vm.has_behaviour(value) => Some((position, value)),
        _ => None,
    });
    for (position, value) in assigned.collect::<Vec<_>>() {
        let cell = vm.alloc(None, Kind::Cell(Cell { value, sharing: Sharing::all() }));
        vm.object_mut(cell).flags |= Flags::OPEN;
        vm.object_mut(id::GLOBAL).properties.at_mut(position).slot = Slot::Cell(cell);
    }
}
