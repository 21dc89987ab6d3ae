//! Questions about objects that run no code and change nothing.

use super::{Flags, Key, Kind, ObjId, Property, Reference, Slot, Value, Vm, name};
use crate::builtins::id;
use crate::bytecode::is_reading_method;

impl Vm<'_> {
    /// The kind of a value that is an object.
    pub fn kind_of(&self, value: Value) -> Option<&Kind> {
        value.as_object().map(|id| &self.object(id).kind)
    }

    /// An object and those that it inherits from, without regard to proxies.
    pub fn prototype_chain(&self, start: ObjId) -> impl Iterator<Item = ObjId> {
        std::iter::successors(Some(start), |&id| self.object(id).proto)
    }

    /// The value of the nearest property with this key, if that is plain data.
    pub fn inherited_data(&self, start: ObjId, key: Key) -> Option<Value> {
        self.prototype_chain(start).find_map(|id| self.object(id).properties.get(key))?.slot.data()
    }

    pub fn is_prototype(&self, id: ObjId) -> bool {
        self.object(id).properties.get(name::CONSTRUCTOR).is_some()
    }

    /// The values that a read of an object's own properties or elements can give.
    pub fn contents_of(&self, id: ObjId) -> Vec<Value> {
        let object = self.object(id);
        let mut contents = Vec::new();
        match &object.kind {
            Kind::Closure(_) | Kind::Promise(_) | Kind::Coroutine(_) | Kind::Timer(_) | Kind::Resolver(_) => {}
            kind => Reference::each(kind, |reference| match reference {
                Reference::Object(id) => contents.push(Value::Object(id)),
                Reference::Unknown(id) => contents.push(Value::Unknown(id)),
                _ => {}
            }),
        }
        for (_, property) in object.properties.entries().iter().filter(|entry| !self.is_model_state(entry.0)) {
            match property.slot {
                Slot::Data(value @ (Value::Object(_) | Value::Unknown(_))) => contents.push(value),
                Slot::Accessor { get, set } => contents.extend([get, set].into_iter().flatten().map(Value::Object)),
                Slot::Cell(cell) => contents.extend(self.cell_value(cell)),
                _ => {}
            }
        }
        contents
    }

    pub fn cell_value(&self, cell: ObjId) -> Option<Value> {
        if let Kind::Cell(cell) = self.object(cell).kind { Some(cell.value) } else { None }
    }

    /// Whether a value is unknown, or an object whose contents are.
    pub fn is_vague(&self, value: Value) -> bool {
        value.is_unknown() || value.as_object().is_some_and(|id| self.object(id).is_vague())
    }

    /// Whether a value is a function, or has methods that somebody wrote. An open object keeps such fields.
    pub fn has_behaviour(&self, value: Value) -> bool {
        let Some(object) = value.as_object().map(|id| self.object(id)) else { return false };
        let is_method = |entry: &(Key, Property)| matches!(entry.1.slot, Slot::Data(value) if self.is_callable(value));
        object.is_callable()
            || object.proto.is_some_and(|proto| !self.is_built_in(proto))
            || object.properties.entries().iter().any(is_method)
    }

    /// Whether what looks like a read of an object can run code of the program's: a getter, or its own `get` or `find`.
    pub fn may_change_when_read(&self, id: ObjId) -> bool {
        let is_written =
            |&holder: &ObjId| !self.is_built_in(holder) && !self.object(holder).flags.contains(Flags::INTERNAL);
        let holders = self.prototype_chain(id).take_while(is_written);
        holders.flat_map(|holder| self.object(holder).properties.entries()).any(|entry| match (entry.0, entry.1.slot) {
            (_, Slot::Accessor { .. }) => true,
            (Key::Name(name), Slot::Data(value)) if self.is_callable(value) => {
                self.strings.flat_text(name).is_some_and(is_reading_method)
            }
            _ => false,
        })
    }

    /// Whether an object is part of the realm.
    pub fn is_built_in(&self, id: ObjId) -> bool {
        id.index() < self.realm_size
    }

    pub fn is_partly_known(&self, value: Value) -> bool {
        value.as_object().is_some_and(|id| self.object(id).is_vague() || self.inherits_from_partial(id))
    }

    pub fn inherits_from_partial(&self, id: ObjId) -> bool {
        self.prototype_chain(id).any(|id| self.object(id).flags.contains(Flags::PARTIAL))
    }

    pub(super) fn is_emitter(&self, id: ObjId) -> bool {
        self.object(id).properties.get(Key::Symbol(id::LISTENERS)).is_some()
    }

    /// Whether built-in JavaScript made this object's class, and no user class extends it.
    pub fn is_model(&self, id: ObjId) -> bool {
        let object = self.object(id);
        let is_internal = |proto: ObjId| self.object(proto).flags.contains(Flags::INTERNAL);
        object.proto.is_some_and(is_internal) || object.flags.contains(Flags::INTERNAL | Flags::PARTIAL)
    }

    pub fn is_model_state(&self, key: Key) -> bool {
        self.state.heap.is_model_state(key)
    }

    pub fn is_private(&self, key: Key) -> bool {
        matches!(key, Key::Symbol(symbol) if matches!(self.object(symbol).kind, Kind::Symbol { private: true, .. }))
    }
}
