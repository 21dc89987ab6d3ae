//! The internal methods of a proxy.

use crate::machine::{Abort, Call, Completion, Descriptor, Key, ObjId, Property, Value, Vm};

pub fn get(_: &mut Vm, _: ObjId, _: Key, _: Value) -> Completion {
    Err(Abort::Unknown)
}
pub fn set(_: &mut Vm, _: ObjId, _: Key, _: Value, _: Value) -> Completion<bool> {
    Err(Abort::Unknown)
}
pub fn has(_: &mut Vm, _: ObjId, _: Key) -> Completion<bool> {
    Err(Abort::Unknown)
}
pub fn delete(_: &mut Vm, _: ObjId, _: Key) -> Completion<bool> {
    Err(Abort::Unknown)
}
pub fn prototype_of(_: &mut Vm, _: ObjId) -> Completion<Option<ObjId>> {
    Err(Abort::Unknown)
}
pub fn own_property(_: &mut Vm, _: ObjId, _: Key) -> Completion<Option<Property>> {
    Err(Abort::Unknown)
}
pub fn own_keys(_: &mut Vm, _: ObjId) -> Completion<Vec<Key>> {
    Err(Abort::Unknown)
}
pub fn define(_: &mut Vm, _: ObjId, _: Key, _: Descriptor) -> Completion<bool> {
    Err(Abort::Unknown)
}
/// Constructs where `call.new_target` is set.
pub fn call(_: &mut Vm, _: &Call) -> Completion {
    Err(Abort::Unknown)
}
