//! The built-in objects of a host. Each thread builds them once; an analysis starts from a copy that shares them.

use std::cell::OnceCell;

use super::table::{Member, Native, Shape, Table};
use super::{TABLES, id};
use crate::machine::{Attributes, Flags, Heap, Key, Kind, ObjId, Object, Property, Slot, Strings, Value, name};
use crate::{Host, host};

#[derive(Clone)]
pub struct Realm {
    pub heap: Heap,
    pub strings: Strings,
}

thread_local! {
    static REALMS: [OnceCell<Realm>; 3] = const { [OnceCell::new(), OnceCell::new(), OnceCell::new()] };
}

impl Realm {
    pub fn of(host: Host) -> Self {
        REALMS.with(|realms| realms[host as usize].get_or_init(|| Self::build(host)).clone())
    }

    fn build(host: Host) -> Self {
        let mut realm = Self { heap: Heap::new(id::COUNT), strings: Strings::with_names(name::ALL) };
        let tables = || TABLES.iter().chain(host::TABLES).flat_map(|tables| tables.iter());
        tables().for_each(|table| realm.shape(table));
        for table in tables() {
            table.members.iter().for_each(|member| realm.add(host, table.object, member, None, None));
        }
        realm
    }

    fn key(&mut self, name: &str) -> Key {
        let id = self.strings.intern(name);
        self.strings.key(id)
    }

    fn text(&mut self, text: &str) -> Value {
        Value::String(self.strings.intern(text))
    }

    fn put(&mut self, object: ObjId, key: Key, slot: Slot, attributes: Attributes) {
        self.heap.get_mut(object).properties.insert(key, Property { slot, attributes });
    }

    fn shape(&mut self, table: &'static Table) {
        let kind = match &table.shape {
            Shape::Extension => return,
            Shape::Plain => Kind::Plain,
            Shape::Array => Kind::Array(Vec::new()),
            Shape::Boxed(value) => Kind::Boxed(value()),
            &Shape::Symbol { description, private } => {
                Kind::Symbol { description: Some(self.strings.intern(description)), private }
            }
            Shape::Function(native) | Shape::Class(native, _) => Kind::Native { native, data: Value::Undefined },
        };
        let object = self.heap.get_mut(table.object);
        (object.proto, object.kind) = (table.proto, kind);
        object.flags.set(Flags::PARTIAL, table.partial.is_some());
        object.flags.set(Flags::INTERNAL, matches!(table.shape, Shape::Symbol { private: true, .. }));
        if let Some(library) = table.partial {
            let library = self.text(library);
            self.put(table.object, Key::Symbol(id::LIBRARY), Slot::Data(library), Attributes::empty());
        }
        if let Shape::Function(native) | Shape::Class(native, _) = &table.shape {
            let title = self.text(native.name);
            self.put(table.object, name::LENGTH, Slot::Data(f64::from(native.length).into()), Attributes::CONFIGURABLE);
            self.put(table.object, name::NAME, Slot::Data(title), Attributes::CONFIGURABLE);
        }
        if let Shape::Class(_, prototype) = table.shape {
            self.put(table.object, name::PROTOTYPE, Slot::Data(prototype.into()), Attributes::empty());
            self.put(prototype, name::CONSTRUCTOR, Slot::Data(table.object.into()), Attributes::HIDDEN);
        }
    }

    fn function(&mut self, native: &'static Native) -> ObjId {
        let object = Object::new(Some(id::FUNCTION_PROTO), Kind::Native { native, data: Value::Undefined });
        self.heap.alloc(Object { flags: Flags::UNFURNISHED, ..object })
    }

    fn add(&mut self, host: Host, object: ObjId, member: &'static Member, key: Option<Key>, with: Option<Attributes>) {
        let (names, slot, attributes) = match member {
            Member::On(hosts, members) => {
                return members
                    .iter()
                    .filter(|_| hosts.include(host))
                    .for_each(|member| self.add(host, object, member, key, with));
            }
            Member::Keyed(symbol, member) => return self.add(host, object, member, Some(Key::Symbol(*symbol)), with),
            Member::With(attributes, member) => return self.add(host, object, member, key, Some(*attributes)),
            Member::Tag(tag) => {
                let tag = Slot::Data(self.text(tag));
                return self.put(object, Key::Symbol(id::SYMBOL_TO_STRING_TAG), tag, Attributes::CONFIGURABLE);
            }
            Member::Method(native) => (native.name, Slot::Data(self.function(native).into()), Attributes::HIDDEN),
            Member::Getter(native) => {
                let slot = Slot::Accessor { get: Some(self.function(native)), set: None };
                (native.name.trim_start_matches("get "), slot, Attributes::CONFIGURABLE)
            }
            Member::Accessor(get, set) => {
                let slot = Slot::Accessor { get: Some(self.function(get)), set: Some(self.function(set)) };
                (get.name.trim_start_matches("get "), slot, Attributes::CONFIGURABLE)
            }
            &Member::Value(name, value) => (name, Slot::Data(value), Attributes::HIDDEN),
            &Member::Object(name, value) => (name, Slot::Data(value.into()), Attributes::HIDDEN),
            &Member::Text(name, text) => (name, Slot::Data(self.text(text)), Attributes::HIDDEN),
            &Member::Number(name, number) => (name, Slot::Data(number.into()), Attributes::empty()),
            &Member::Symbol(name, symbol) => (name, Slot::Data(Value::Symbol(symbol)), Attributes::empty()),
            &Member::Scripts(prelude, names) => (names, Slot::Script(prelude), Attributes::HIDDEN),
            &Member::Unmodelled(names) => (names, Slot::Unmodelled, Attributes::HIDDEN),
        };
        let attributes = with.unwrap_or(attributes);
        if let Some(key) = key {
            return self.put(object, key, slot, attributes);
        }
        for name in names.split_ascii_whitespace() {
            let key = self.key(name);
            self.put(object, key, slot, attributes);
        }
    }
}
