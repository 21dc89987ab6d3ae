//! Defining properties and reflecting on them.

use super::budget::PROPERTY_BYTES;
use super::{Abort, Attributes, Completion, Flags, Key, Kind, ObjId, Property, Slot, Value, Vm, name, to_int32};
use crate::builtins::{id, proxy};
use crate::bytecode::ErrorKind;

/// A property descriptor, each of whose fields may be absent.
#[derive(Clone, Copy, Default)]
pub struct Descriptor {
    pub value: Option<Value>,
    pub get: Option<Option<ObjId>>,
    pub set: Option<Option<ObjId>>,
    pub writable: Option<bool>,
    pub enumerable: Option<bool>,
    pub configurable: Option<bool>,
}

impl Descriptor {
    pub fn data(value: Value, attributes: Attributes) -> Self {
        Self {
            value: Some(value),
            writable: Some(attributes.contains(Attributes::WRITABLE)),
            enumerable: Some(attributes.contains(Attributes::ENUMERABLE)),
            configurable: Some(attributes.contains(Attributes::CONFIGURABLE)),
            ..Self::default()
        }
    }

    pub fn is_accessor(&self) -> bool {
        self.get.is_some() || self.set.is_some()
    }

    pub fn is_data(&self) -> bool {
        self.value.is_some() || self.writable.is_some()
    }

    pub fn applied_to(self, current: Option<Property>) -> Property {
        let Property { slot, mut attributes } =
            current.unwrap_or(Property::data(Value::Undefined, Attributes::empty()));
        let slot = match slot {
            Slot::Accessor { get, set } if !self.is_data() => {
                Slot::Accessor { get: self.get.unwrap_or(get), set: self.set.unwrap_or(set) }
            }
            _ if self.is_accessor() => {
                attributes -= Attributes::WRITABLE;
                Slot::Accessor { get: self.get.flatten(), set: self.set.flatten() }
            }
            Slot::Accessor { .. } => Slot::Data(self.value.unwrap_or_default()),
            _ => self.value.map_or(slot, Slot::Data),
        };
        let changes = [
            (Attributes::WRITABLE, self.writable),
            (Attributes::ENUMERABLE, self.enumerable),
            (Attributes::CONFIGURABLE, self.configurable),
        ];
        for (attribute, change) in changes {
            attributes.set(attribute, change.unwrap_or(attributes.contains(attribute)));
        }
        Property { slot, attributes }
    }
}

impl Vm<'_> {
    /// `[[GetOwnProperty]]`. The slot is `Data` or `Accessor`.
    pub fn own_property(&mut self, id: ObjId, key: Key) -> Completion<Option<Property>> {
        let object = self.object(id);
        if let Kind::Proxy { .. } = object.kind {
            return proxy::own_property(self, id, key);
        }
        if object.is_vague() {
            return Err(Abort::Unknown);
        }
        let partial = object.flags.contains(Flags::PARTIAL);
        match self.stored_property(id, key)? {
            None if partial || (id == id::GLOBAL && self.may_be_global(key)) => Err(Abort::Unknown),
            Some(Property { slot: slot @ (Slot::Cell(_) | Slot::Script(_) | Slot::Unmodelled), attributes }) => {
                Ok(Some(Property::data(self.read_slot(id, key, slot, id.into())?, attributes)))
            }
            property => Ok(property),
        }
    }

    /// `[[OwnPropertyKeys]]`
    pub fn own_keys(&mut self, id: ObjId) -> Completion<Vec<Key>> {
        self.furnish(id);
        let object = self.object(id);
        if object.is_vague() || self.inherits_from_partial(id) || id == id::GLOBAL {
            return Err(Abort::Unknown);
        }
        let mut keys: Vec<Key> = match &object.kind {
            Kind::Proxy { .. } => return proxy::own_keys(self, id),
            Kind::Array(items) => {
                let present = (0..).zip(items).filter(|(_, item)| **item != Value::Hole);
                present.map(|(index, _)| Key::Index(index)).chain([name::LENGTH]).collect()
            }
            Kind::Boxed(Value::String(text)) => (0..self.strings.units(*text)).map(Key::Index).collect(),
            _ => Vec::new(),
        };
        let scanned = if let Kind::Array(items) = &object.kind { items.len() } else { 0 };
        keys.extend(object.properties.entries().iter().map(|entry| entry.0).filter(|&key| !self.is_private(key)));
        self.order_keys(id, &mut keys);
        self.charge(keys.len() + scanned)?;
        Ok(keys)
    }

    /// From the order in which an object got its keys to the order in which it lists them.
    pub fn order_keys(&mut self, id: ObjId, keys: &mut [Key]) {
        if matches!(self.object(id).kind, Kind::Namespace) {
            keys.sort_by_cached_key(|&key| self.key_text(key).encode_utf16().collect::<Vec<_>>());
        }
        keys.sort_by_key(|key| key.rank());
    }

    pub fn is_enumerable(&mut self, id: ObjId, key: Key) -> Completion<bool> {
        Ok(self.own_property(id, key)?.is_some_and(|property| property.attributes.contains(Attributes::ENUMERABLE)))
    }

    /// CreateDataPropertyOrThrow.
    pub fn create_property(&mut self, id: ObjId, key: Key, value: Value) -> Completion<()> {
        if self.define(id, key, Descriptor::data(value, Attributes::all()))? { Ok(()) } else { Err(self.type_error()) }
    }

    /// `[[DefineOwnProperty]]`
    pub fn define(&mut self, id: ObjId, key: Key, descriptor: Descriptor) -> Completion<bool> {
        self.furnish(id);
        let object = self.object(id);
        let flags = object.flags;
        match (&object.kind, key) {
            (Kind::Proxy { .. }, _) if !self.is_private(key) => return proxy::define(self, id, key, descriptor),
            // An open object keeps its methods, as in `{ ...unknown, save() {} }`.
            (Kind::Plain, Key::Name(_))
                if !flags.contains(Flags::ESCAPED) && descriptor.value.is_some_and(|value| self.is_callable(value)) => {
            }
            _ if object.is_vague() && !self.is_model_state(key) => {
                if let Some(value) = descriptor.value {
                    return self.set_on_vague(id, key, value).map(|()| true);
                }
            }
            (Kind::Arguments, Key::Index(index)) if descriptor.value.is_some() && self.is_parameter_too(id, index) => {
                return Err(self.unsupported("arguments"));
            }
            (Kind::Array(_), name::LENGTH) => return self.define_length(id, descriptor),
            (Kind::Array(items), Key::Index(index))
                if index as usize >= items.len() && flags.contains(Flags::FIXED_LENGTH) =>
            {
                return Ok(false);
            }
            _ => {}
        }
        let current = self.stored_property(id, key)?;
        match current {
            None if flags.contains(Flags::NOT_EXTENSIBLE) && !self.is_private(key) => return Ok(false),
            None => self.reserve(PROPERTY_BYTES as usize)?,
            Some(current) if !self.may_redefine(current, descriptor)? => return Ok(false),
            Some(Property { slot: Slot::Cell(cell), .. }) => {
                return descriptor.value.map_or(Ok(()), |value| self.write_cell(cell, value)).map(|()| true);
            }
            Some(_) => {}
        }
        let property = descriptor.applied_to(current);
        match (&self.object(id).kind, key) {
            (Kind::Array(_), Key::Index(index)) => self.store_element(id, index, property)?,
            (Kind::Boxed(Value::String(text)), Key::Index(index)) if index < self.strings.units(*text) => {}
            _ => self.object_mut(id).properties.insert(key, property),
        }
        Ok(true)
    }

    /// IsCompatiblePropertyDescriptor, for a property that exists.
    pub fn may_redefine(&mut self, current: Property, change: Descriptor) -> Completion<bool> {
        let has = |attribute| current.attributes.contains(attribute);
        if has(Attributes::CONFIGURABLE) {
            return Ok(true);
        }
        if change.configurable == Some(true) || change.enumerable == Some(!has(Attributes::ENUMERABLE)) {
            return Ok(false);
        }
        Ok(match current.slot {
            Slot::Accessor { get, set } => {
                !change.is_data() && change.get.is_none_or(|new| new == get) && change.set.is_none_or(|new| new == set)
            }
            _ if change.is_accessor() => false,
            _ if has(Attributes::WRITABLE) => true,
            _ if change.writable == Some(true) => false,
            Slot::Data(value) => change.value.map_or(Ok(true), |new| self.same_value(new, value))?,
            _ => change.value.is_none(),
        })
    }

    fn store_element(&mut self, id: ObjId, index: u32, property: Property) -> Completion<()> {
        self.grow_array(id, index as usize + 1)?;
        let object = self.object_mut(id);
        let Kind::Array(items) = &mut object.kind else { return Ok(()) };
        match property.slot {
            Slot::Data(value) if property.attributes.is_all() && object.properties.get(Key::Index(index)).is_none() => {
                items[index as usize] = value;
            }
            _ => {
                items[index as usize] = Value::Hole;
                object.properties.insert(Key::Index(index), property);
            }
        }
        Ok(())
    }

    fn grow_array(&mut self, id: ObjId, length: usize) -> Completion<()> {
        if let Kind::Array(items) = &self.object(id).kind
            && length > items.len()
        {
            self.reserve((length - items.len()) * size_of::<Value>())?;
            if let Kind::Array(items) = &mut self.object_mut(id).kind {
                items.resize(length, Value::Hole);
            }
        }
        Ok(())
    }

    /// ArraySetLength.
    fn define_length(&mut self, id: ObjId, mut descriptor: Descriptor) -> Completion<bool> {
        if descriptor.value.is_some_and(Value::is_unknown) {
            return self.open(id).map(|()| true);
        }
        let mut wanted = None;
        if let Some(value) = descriptor.value {
            let length = to_int32(self.to_number(value)?) as u32;
            if f64::from(length) != self.to_number(value)? {
                return Err(self.error(ErrorKind::Range, "Invalid array length"));
            }
            (wanted, descriptor.value) = (Some(length), Some(Value::Number(length.into())));
        }
        let Some(current) = self.stored_property(id, name::LENGTH)? else { return Ok(false) };
        if !self.may_redefine(current, descriptor)? {
            return Ok(false);
        }
        self.grow_array(id, wanted.unwrap_or(0) as usize)?;
        let object = self.object_mut(id);
        if descriptor.writable == Some(false) {
            object.flags |= Flags::FIXED_LENGTH;
        }
        let (Some(wanted), Kind::Array(items)) = (wanted, &mut object.kind) else { return Ok(true) };
        let fixed = object.properties.entries().iter().filter_map(|&(key, property)| match key {
            Key::Index(index) if !property.attributes.contains(Attributes::CONFIGURABLE) => Some(index + 1),
            _ => None,
        });
        let length = fixed.fold(wanted, u32::max);
        items.truncate(length as usize);
        object.properties.retain(|key| !matches!(key, Key::Index(index) if index >= length));
        Ok(length == wanted)
    }

    /// CopyDataProperties. A source that is not fully known leaves the target open.
    pub fn copy_properties(&mut self, target: ObjId, source: Value, excluded: &[Key]) -> Completion<()> {
        if source.is_nullish() {
            return Ok(());
        }
        let copied = self.to_object(source).and_then(|object| {
            for key in self.own_keys(object)? {
                if !excluded.contains(&key) && self.is_enumerable(object, key)? {
                    let value = self.get(object.into(), key)?;
                    self.create_property(target, key, value)?;
                }
            }
            Ok(())
        });
        match copied {
            Err(Abort::Unknown) => self.lose_track(source).and_then(|()| self.open(target)),
            result => result,
        }
    }
}
