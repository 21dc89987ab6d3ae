//! Properties of unknown values, and of objects that are only partly known.

use super::{Access, Origin, Types, Unknown};
use crate::builtins::{self, id};
use crate::host::globals;
use crate::machine::{
    Attributes, Cell, Completion, Flags, Key, Kind, ObjId, Property, Slot, StrId, UnknownId, Value, Vm, name,
};

impl Vm<'_> {
    fn member_of(&mut self, of: Value, key: Key, epoch: u32, types: Types, library: Option<StrId>) -> Value {
        let written = self.state.knowledge.written.iter().find(|entry| entry.0 == of && entry.1 == key);
        if let Some(entry) = written {
            return entry.2;
        }
        let origin = Origin::Member { of: self.operand(of), key, epoch };
        let member = if let Key::Name(name) = key { Some(name) } else { None };
        self.described(Unknown { types, origin, library, member })
    }

    pub(in crate::machine) fn get_on_unknown(&mut self, id: UnknownId, key: Key) -> Completion {
        let Unknown { types, library, .. } = *self.unknowns.get(id);
        let primitive = !types.intersects(Types::OBJECT | Types::FUNCTION | Types::UNDEFINED | Types::NULL);
        if self.may_be_nullish(id) {
            self.risk_failure()?;
        }
        if matches!(key, Key::Index(_)) {
            self.lose_items_left_in(Value::Unknown(id))?;
        }
        let member_types = match key {
            name::LENGTH if primitive => Types::NUMBER,
            name::LENGTH => Types::ANY | Types::NOT_THENABLE,
            _ if primitive => Types::ANY | Types::HARMLESS | Types::NOT_THENABLE,
            _ => Types::ANY | (types & Types::HARMLESS),
        };
        let epoch = if primitive { 0 } else { self.state.knowledge.epoch };
        Ok(self.member_of(Value::Unknown(id), key, epoch, member_types, library))
    }

    /// An imported name.
    pub(in crate::machine) fn constant_member(&mut self, module: UnknownId, key: Key) -> Value {
        self.member_of(Value::Unknown(module), key, 0, Types::ANY, self.unknowns.get(module).library)
    }

    pub(in crate::machine) fn set_on_unknown(&mut self, id: UnknownId, key: Key, value: Value) -> Completion<()> {
        if self.may_be_nullish(id) {
            self.risk_failure()?;
        }
        self.hand_over_as_handler(key, value)?;
        if let Key::Index(_) = key {
            // It may be a typed array or a buffer, which converts what it is given.
            self.forget_unseen_state();
            return self.lose_track(value);
        }
        self.write_volatile(Value::Unknown(id), key, value)
    }

    /// Reads a variable or a field that code outside this timeline can change.
    pub(in crate::machine) fn read_volatile(&mut self, holder: ObjId, key: Key) -> Value {
        let is_length = key == name::LENGTH && matches!(self.object(holder).kind, Kind::Array(_));
        let types = if is_length { Types::NUMBER } else { Types::ANY };
        // What a variable held last says which library's rules apply to it.
        let library = match self.object(holder).kind {
            Kind::Cell(Cell { value: Value::Unknown(last), .. }) => self.unknowns.get(last).library,
            _ => None,
        };
        self.member_of(holder.into(), key, self.state.knowledge.epoch, types, library)
    }

    pub(in crate::machine) fn write_volatile(&mut self, holder: Value, key: Key, value: Value) -> Completion<()> {
        self.lose_track(value)?;
        // Where runs join, the value written may be forgotten. What was known of the old one must not then return.
        self.begin_epoch();
        // Any other unknown may be the same object, but a variable has no alias.
        let is_variable = matches!(self.kind_of(holder), Some(Kind::Cell(_)));
        self.state.knowledge.written.retain(|entry| if is_variable { entry.0 != holder } else { entry.1 != key });
        self.state.knowledge.written.push((holder, key, value));
        self.charge(self.state.knowledge.written.len())
    }

    /// The value of a property of an open or sampled object, unless the ordinary rules apply to it.
    pub(in crate::machine) fn get_on_vague(&mut self, holder: ObjId, key: Key) -> Completion<Option<Value>> {
        match (&self.object(holder).kind, key) {
            (Kind::Array(_), Key::Index(_)) => {
                self.lose_items_left_in(holder.into())?;
                self.open(holder)?;
            }
            (Kind::Array(_), name::LENGTH) => {}
            (Kind::Array(_), _) => return builtins::vague_array_method(self, key),
            _ if self.is_model_state(key) => return Ok(None),
            (Kind::Closure(_), name::PROTOTYPE | name::NAME | name::LENGTH) => return Ok(None),
            _ => match self.object(holder).properties.get(key) {
                Some(&Property { slot: Slot::Data(value), attributes })
                    if attributes.contains(Attributes::WRITABLE) =>
                {
                    let overwritten = |entry: &(Value, Key, Value)| entry.0 == holder.into() && entry.1 == key;
                    let is_overwritten = self.state.knowledge.written.iter().any(overwritten);
                    if self.has_behaviour(value) && !is_overwritten && !self.choose_replaced(holder, key, value)? {
                        return Ok(None);
                    }
                    if let Value::Unknown(last) = value {
                        let (epoch, library) = (self.state.knowledge.epoch, self.unknowns.get(last).library);
                        return Ok(Some(self.member_of(holder.into(), key, epoch, Types::ANY, library)));
                    }
                }
                _ => return Ok(None),
            },
        }
        Ok(Some(self.read_volatile(holder, key)))
    }

    pub(in crate::machine) fn set_on_vague(&mut self, object: ObjId, key: Key, value: Value) -> Completion<()> {
        self.open(object)?;
        // Unseen code leaves methods alone, so one that is stored now stays.
        if self.is_callable(value) && matches!(self.object(object).kind, Kind::Closure(_)) {
            self.furnish(object);
            self.put(object, key, value);
        } else if self.object(object).properties.get(key).is_some() {
            let unknown = self.unknown(Types::ANY);
            self.put(object, key, unknown);
        }
        self.write_volatile(object.into(), key, value)
    }

    /// Whether `start` may really have a property that the partial model `holder`, in its chain, lacks.
    pub(in crate::machine) fn may_omit(&mut self, holder: ObjId, start: ObjId, key: Key) -> bool {
        let omitted = self.object(holder).properties.get(Key::Symbol(id::OMITTED)).and_then(|it| it.slot.data());
        let (Some(Value::String(omitted)), Key::Name(name)) = (omitted, key) else { return true };
        start.index() < self.state.inherited || globals::lists(&self.text(omitted), &self.text(name))
    }

    /// The value of a property that no object in the chain has.
    pub(in crate::machine) fn get_missing(&mut self, start: ObjId, partial: Option<ObjId>, key: Key) -> Completion {
        // Otherwise every such object might be a thenable, or convert in its own way.
        if key == name::THEN || (matches!(key, Key::Symbol(_)) && !self.is_private(key)) {
            return Ok(Value::Undefined);
        }
        let is_open = self.object(start).flags.contains(Flags::OPEN)
            || (self.closure(start).is_some() && self.may_be_assigned_elsewhere(start, key));
        if partial.is_some() || is_open {
            let library = self.library_of(partial.unwrap_or(start));
            return Ok(self.member_of(start.into(), key, self.state.knowledge.epoch, Types::ANY, library));
        }
        Ok(if start == id::GLOBAL && self.may_be_global(key) { self.unseen_global(key) } else { Value::Undefined })
    }

    /// Whether another timeline may have set this member of an object that both start from.
    fn may_be_assigned_elsewhere(&self, holder: ObjId, key: Key) -> bool {
        holder.index() < self.state.inherited
            && !self.is_built_in(holder)
            && self.handovers.assigned_members.contains(&key)
    }

    /// Forks the case in which another timeline has replaced an object's own method.
    fn choose_replaced(&mut self, holder: ObjId, key: Key, method: Value) -> Completion<bool> {
        let is_doubtful =
            self.may_be_assigned_elsewhere(holder, key) && self.is_callable(method) && !self.is_prototype(holder);
        Ok(is_doubtful && self.choose(2)? == 1)
    }

    fn library_of(&self, model: ObjId) -> Option<StrId> {
        match self.object(model).properties.get(Key::Symbol(id::LIBRARY))?.slot {
            Slot::Data(Value::String(library)) => Some(library),
            Slot::Data(Value::Unknown(parent)) => self.unknowns.get(parent).library,
            _ => None,
        }
    }

    pub(in crate::machine) fn unseen_global(&mut self, key: Key) -> Value {
        let library = if let Key::Name(name) = key { Some(name) } else { None };
        self.member_of(id::GLOBAL.into(), key, self.state.knowledge.epoch, Types::ANY, library)
    }

    /// A real built-in that has no model.
    pub(in crate::machine) fn unmodelled_member(&mut self, holder: ObjId, key: Key) -> Value {
        let library = self.library_of(holder);
        let harmless = if library.is_none() { Types::HARMLESS | Types::NOT_THENABLE } else { Types::empty() };
        self.member_of(holder.into(), key, 0, Types::FUNCTION | Types::OBJECT | harmless, library)
    }

    /// An object to put in a prototype chain in place of an unknown one.
    pub fn stand_in_for(&mut self, unknown: Value, proto: ObjId) -> ObjId {
        let stand_in = self.alloc(Some(proto), Kind::Plain);
        self.object_mut(stand_in).flags |= Flags::PARTIAL;
        self.put_with(stand_in, Key::Symbol(id::LIBRARY), unknown, Attributes::empty());
        stand_in
    }

    pub fn stood_in_for(&self, object: ObjId) -> Option<Value> {
        match self.object(object).properties.get(Key::Symbol(id::LIBRARY))?.slot {
            Slot::Data(unknown @ Value::Unknown(_)) => Some(unknown),
            _ => None,
        }
    }

    /// `object[key]` for an unknown key: any of its values, which can then be used unseen.
    pub(in crate::machine) fn get_unknown_key(&mut self, object: Value) -> Completion {
        self.risk_access(object, Access::Read)?;
        self.lose_items_left_in(object)?;
        match object {
            Value::Unknown(id) if self.may_be_nullish(id) => self.risk_failure()?,
            // As in `console[level](…)`, though not every method prints.
            Value::Object(id::CONSOLE) if self.choose(2)? == 0 => return self.get_named(object, "log"),
            Value::Object(id) if !self.object(id).is_vague() => {
                for content in self.contents_of(id) {
                    self.lose_track(content)?;
                }
            }
            Value::Object(_) => self.lose_track(object)?,
            Value::String(_) => return Ok(self.unknown(Types::STRING | Types::UNDEFINED)),
            _ => {}
        }
        Ok(self.unknown(Types::ANY))
    }

    pub(in crate::machine) fn set_unknown_key(&mut self, object: Value, key: Value, value: Value) -> Completion<()> {
        if matches!(object, Value::Unknown(id) if self.may_be_nullish(id)) {
            self.risk_failure()?;
        }
        self.forget_unseen_state();
        self.risk_access(object, Access::Write)?;
        self.lose_track(key)?;
        self.lose_track(value)?;
        object.as_object().map_or(Ok(()), |object| self.open(object))
    }
}
