//! Reading, writing and deleting properties.

use super::fast::read_property;
use super::{
    Abort, Attributes, Completion, Descriptor, Flags, Key, Kind, ObjId, Property, Slot, StrId, Types, Value, Vm, name,
};
use crate::builtins::{id, proxy};
use crate::bytecode::ErrorKind;

impl Vm<'_> {
    /// An own property as it is stored, without regard to proxies or to what unseen code may have done.
    pub fn stored_property(&mut self, id: ObjId, key: Key) -> Completion<Option<Property>> {
        let object = self.object(id);
        match (&object.kind, key) {
            (Kind::Array(items), Key::Index(index)) => {
                if let Some(&item) = items.get(index as usize).filter(|&&item| item != Value::Hole) {
                    return Ok(Some(Property::data(item, Attributes::all())));
                }
            }
            (Kind::Array(items), name::LENGTH) => {
                let fixed = object.flags.contains(Flags::FIXED_LENGTH);
                let attributes = if fixed { Attributes::empty() } else { Attributes::WRITABLE };
                return Ok(Some(Property::data(items.len().into(), attributes)));
            }
            (&Kind::Boxed(Value::String(text)), Key::Index(index)) if index < self.strings.units(text) => {
                return Ok(Some(Property::data(self.character_at(text, index), Attributes::ENUMERABLE)));
            }
            (_, name::LENGTH | name::NAME | name::PROTOTYPE) => self.furnish(id),
            _ => {}
        }
        Ok(self.object(id).properties.get(key).copied())
    }

    /// The one-unit string at an index within the text.
    pub fn character_at(&mut self, id: StrId, index: u32) -> Value {
        let (text, (byte, _)) = (self.text(id), self.strings.locate(id, index as usize));
        match text[byte..].chars().next().filter(|character| character.len_utf16() == 1) {
            Some(character) => Value::String(self.strings.intern(character.encode_utf8(&mut [0; 4]))),
            None => self.unknown(Types::STRING | Types::TRUTHY),
        }
    }

    pub fn get(&mut self, value: Value, key: Key) -> Completion {
        match (value, key) {
            (Value::Object(object), _) => match read_property(&self.state.heap, &value, key) {
                Some(found) => Ok(found),
                None => self.get_from(object, key, value),
            },
            (Value::Unknown(unknown), _) => self.get_on_unknown(unknown, key),
            (Value::String(text), name::LENGTH) => Ok(Value::Number(f64::from(self.strings.units(text)))),
            (Value::String(text), Key::Index(index)) if index < self.strings.units(text) => {
                Ok(self.character_at(text, index))
            }
            _ => match Self::prototype_of_primitive(value) {
                Some(proto) => match self.get_from(proto, key, value)? {
                    // Some libraries add to these prototypes.
                    Value::Undefined
                        if self.surroundings.shares_globals
                            && matches!(key, Key::Name(_))
                            && key != name::THEN
                            && key != name::LENGTH =>
                    {
                        Ok(self.unknown(Types::ANY))
                    }
                    found => Ok(found),
                },
                None => Err(self.nullish_access(value, key, "read", "reading")),
            },
        }
    }

    pub fn get_named(&mut self, value: Value, name: &str) -> Completion {
        let key = self.key(name);
        self.get(value, key)
    }

    fn nullish_access(&mut self, value: Value, key: Key, verb: &str, gerund: &str) -> Abort {
        if matches!(key, Key::Symbol(_)) {
            return self.type_error();
        }
        let what = if value == Value::Null { "null" } else { "undefined" };
        let key = self.key_text(key);
        self.error(ErrorKind::Type, &format!("Cannot {verb} properties of {what} ({gerund} '{key}')"))
    }

    /// `[[Get]]`
    pub fn get_from(&mut self, start: ObjId, key: Key, receiver: Value) -> Completion {
        let mut partial = None;
        let mut next = Some(start);
        while let Some(holder) = next {
            self.fuel -= 1;
            let object = self.object(holder);
            let flags = object.flags;
            next = object.proto;
            if let Kind::Proxy { .. } = object.kind {
                return proxy::get(self, holder, key, receiver);
            }
            if object.is_vague()
                && let Some(value) = self.get_on_vague(holder, key)?
            {
                return Ok(value);
            }
            if let Some(property) = self.stored_property(holder, key)? {
                return self.read_slot(holder, key, property.slot, receiver);
            }
            if flags.contains(Flags::PARTIAL) && self.may_omit(holder, start, key) {
                partial = partial.or(Some(holder));
            }
        }
        self.get_missing(start, partial, key)
    }

    pub(super) fn read_slot(&mut self, holder: ObjId, key: Key, slot: Slot, receiver: Value) -> Completion {
        match slot {
            Slot::Data(value) => Ok(value),
            Slot::Accessor { get: Some(getter), .. } => self.call_getter(getter, receiver),
            Slot::Accessor { get: None, .. } => Ok(Value::Undefined),
            Slot::Cell(cell) => match self.read_cell(cell) {
                Value::Hole => Err(self.uninitialized(key)),
                value => Ok(value),
            },
            Slot::Script(prelude) => {
                let exports = self.load_prelude(prelude)?;
                self.get(exports, key)
            }
            Slot::Unmodelled => Ok(self.unmodelled_member(holder, key)),
        }
    }

    pub(super) fn uninitialized(&mut self, name: Key) -> Abort {
        match self.key_text(name).as_str() {
            "this" => self.error(
                ErrorKind::Reference,
                "Must call super constructor in derived class before accessing 'this' or returning from derived \
                 constructor",
            ),
            name => self.error(ErrorKind::Reference, &format!("Cannot access '{name}' before initialization")),
        }
    }

    pub fn read_cell(&mut self, id: ObjId) -> Value {
        let object = self.object(id);
        match object.kind {
            Kind::Cell(_) if object.flags.contains(Flags::OPEN) => self.read_volatile(id, name::VALUE),
            Kind::Cell(cell) => cell.value,
            _ => Value::Undefined,
        }
    }

    pub fn write_cell(&mut self, id: ObjId, value: Value) -> Completion<()> {
        let flags = self.object(id).flags;
        if flags.contains(Flags::OPEN) {
            return self.write_volatile(id.into(), name::VALUE, value);
        }
        if let Kind::Cell(cell) = &mut self.object_mut(id).kind {
            cell.value = value;
        }
        if flags.contains(Flags::ESCAPED) { self.expose_content(id) } else { Ok(()) }
    }

    /// An assignment, which throws where strict code would.
    pub fn set(&mut self, target: Value, key: Key, value: Value) -> Completion<()> {
        self.assign(target, key, value, true)
    }

    pub(super) fn assign(&mut self, target: Value, key: Key, value: Value, strict: bool) -> Completion<()> {
        let start = match target {
            Value::Object(object) => object,
            Value::Unknown(unknown) => return self.set_on_unknown(unknown, key, value),
            _ => match Self::prototype_of_primitive(target) {
                Some(proto) => proto,
                None => return Err(self.nullish_access(target, key, "set", "setting")),
            },
        };
        if self.set_from(start, key, value, target)? || !strict { Ok(()) } else { Err(self.type_error()) }
    }

    /// `[[Set]]`
    pub fn set_from(&mut self, start: ObjId, key: Key, value: Value, receiver: Value) -> Completion<bool> {
        let mut next = Some(start);
        while let Some(holder) = next {
            self.fuel -= 1;
            if let Kind::Proxy { .. } = self.object(holder).kind {
                return proxy::set(self, holder, key, value, receiver);
            }
            match self.stored_property(holder, key)? {
                Some(Property { slot: Slot::Accessor { set, .. }, .. }) => {
                    return set.map_or(Ok(false), |setter| self.call(setter.into(), receiver, &[value]).map(|_| true));
                }
                Some(property) if !property.attributes.contains(Attributes::WRITABLE) => return Ok(false),
                Some(_) => break,
                None => next = self.object(holder).proto,
            }
        }
        let Value::Object(receiver) = receiver else { return Ok(false) };
        if self.object(receiver).is_vague() {
            return self.set_on_vague(receiver, key, value).map(|()| true);
        }
        let kept = if receiver == id::GLOBAL { self.as_window_keeps(key, value)? } else { Some(value) };
        let Some(value) = kept else { return Ok(false) };
        if receiver == id::GLOBAL && !self.set_window_handler(key, value)? && self.surroundings.shares_globals {
            // Other scripts can find it, though not before this one's turn is over.
            self.state.event_loop.published.extend(value.as_object());
        }
        let existing = match self.object(receiver).kind {
            Kind::Proxy { .. } => self.own_property(receiver, key)?,
            _ => self.stored_property(receiver, key)?,
        };
        match existing {
            Some(Property { slot: Slot::Accessor { .. }, .. }) => Ok(false),
            Some(property) if !property.attributes.contains(Attributes::WRITABLE) => Ok(false),
            Some(_) => self.define(receiver, key, Descriptor { value: Some(value), ..Default::default() }),
            None => self.define(receiver, key, Descriptor::data(value, Attributes::all())),
        }
    }

    /// `[[HasProperty]]`
    pub fn has(&mut self, start: ObjId, key: Key) -> Completion<bool> {
        let mut partial = false;
        let mut next = Some(start);
        while let Some(holder) = next {
            self.fuel -= 1;
            let object = self.object(holder);
            if let Kind::Proxy { .. } = object.kind {
                return proxy::has(self, holder, key);
            }
            if holder == start && object.is_vague() && !object.is_callable() {
                return Err(Abort::Unknown);
            }
            partial |= object.flags.contains(Flags::PARTIAL);
            next = object.proto;
            if self.stored_property(holder, key)?.is_some() {
                return Ok(true);
            }
        }
        if partial || (start == id::GLOBAL && self.may_be_global(key)) { Err(Abort::Unknown) } else { Ok(false) }
    }

    /// `[[Delete]]`
    pub fn delete(&mut self, id: ObjId, key: Key) -> Completion<bool> {
        if let Kind::Proxy { .. } = self.object(id).kind {
            return proxy::delete(self, id, key);
        }
        if self.object(id).is_vague() {
            self.forget_unseen_state();
            return self.open(id).map(|()| true);
        }
        match self.stored_property(id, key)? {
            None => return Ok(true),
            Some(property) if !property.attributes.contains(Attributes::CONFIGURABLE) => return Ok(false),
            Some(_) => self.charge(self.object(id).properties.entries().len())?,
        }
        let object = self.object_mut(id);
        if let (Kind::Array(items), Key::Index(index)) = (&mut object.kind, key) {
            items[index as usize] = Value::Hole;
        }
        object.properties.retain(|other| other != key);
        Ok(true)
    }

    /// `[[GetPrototypeOf]]`
    pub fn prototype_of(&mut self, id: ObjId) -> Completion<Option<ObjId>> {
        match self.object(id).kind {
            Kind::Proxy { .. } => proxy::prototype_of(self, id),
            _ => Ok(self.object(id).proto),
        }
    }

    /// `object[key]`, where the key may be unknown.
    pub(super) fn get_element(&mut self, object: Value, key: Value) -> Completion {
        if object.is_nullish() && !matches!(key, Value::String(_) | Value::Number(_)) {
            return Err(self.type_error());
        }
        match self.to_key(key) {
            Ok(key) => self.get(object, key),
            Err(Abort::Unknown) => self.get_unknown_key(object),
            Err(abort) => Err(abort),
        }
    }

    pub(super) fn set_element(&mut self, object: Value, key: Value, value: Value, strict: bool) -> Completion<()> {
        if object.is_nullish() && !matches!(key, Value::String(_) | Value::Number(_)) {
            return Err(self.type_error());
        }
        match self.to_key(key) {
            Ok(key) => self.assign(object, key, value, strict),
            Err(Abort::Unknown) => self.set_unknown_key(object, key, value),
            Err(abort) => Err(abort),
        }
    }
}
