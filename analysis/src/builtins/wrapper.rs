//! Objects that wrap a primitive, such as `new Number(1)`.

use crate::machine::{Abort, Call, Completion, Kind, ObjId, Value, Vm};

/// The primitive that a method of `proto` works on.
pub fn this_primitive(vm: &mut Vm, this: Value, proto: ObjId) -> Completion {
    match if let Some(&Kind::Boxed(inner)) = vm.kind_of(this) { inner } else { this } {
        Value::Unknown(_) => Err(Abort::Unknown),
        primitive if Vm::prototype_of_primitive(primitive) == Some(proto) => Ok(primitive),
        _ => Err(vm.type_error()),
    }
}

/// The result of `String`, `Number` or `Boolean`, with or without `new`.
pub fn wrap_if_constructed(vm: &mut Vm, call: &Call, primitive: Value, proto: ObjId) -> Completion {
    if call.new_target.is_none() {
        return Ok(primitive);
    }
    let proto = vm.prototype_for(call.new_target, proto)?;
    let wrapper = match primitive {
        Value::Unknown(_) => {
            let wrapper = vm.alloc(None, Kind::Boxed(primitive));
            vm.open(wrapper).map(|()| wrapper)?
        }
        _ => vm.to_object(primitive)?,
    };
    vm.object_mut(wrapper).proto = Some(proto);
    Ok(wrapper.into())
}
