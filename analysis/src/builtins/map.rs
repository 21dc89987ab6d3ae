//! `Map`, `Set`, `WeakMap` and `WeakSet`. Writing under an unknown key leaves the collection open.

use super::array_iterator::{Cursor, UNKNOWN_ITERATOR};
use super::collection::Flavor::{self, Map, Set, WeakMap, WeakSet};
use super::collection::{Collection, Identity};
use super::table::Shape;
use super::{Effect, Hosts, Member, Native, Prelude, Table, id, symbol};
use crate::Host;
use crate::bytecode::ErrorKind;
use crate::machine::{Abort, Call, Completion, Key, Kind, ObjId, Types, Value, Vm, Yields};

static MAP_METHODS: Prelude = Prelude::new(include_str!("map.js"));
static SET_METHODS: Prelude = Prelude::new(include_str!("set.js"));
static SET_ALGEBRA: Prelude = Prelude::new(include_str!("set_algebra.js"));

/// What an entry costs, with its place in the index.
const ENTRY_BYTES: usize = 72;

/// A method that is told which kind of collection it belongs to.
macro_rules! on {
    ($flavor:ident, $run:ident $(, $more:expr)*) => {
        |vm, call| $run(vm, call, $flavor $(, $more)*)
    };
}

pub static TABLES: &[Table] = &[
    Table::class(
        id::MAP,
        Native::new("Map", 0, on!(Map, construct)).aware(),
        id::MAP_PROTO,
        &[Member::SPECIES, Member::On(Hosts::MODERN, &[Member::Scripts(&MAP_METHODS, "groupBy")])],
    ),
    Table::object(
        id::MAP_PROTO,
        &[
            Member::aware("get", 1, on!(Map, get)),
            Member::method("set", 2, Effect::UpdatesThis, on!(Map, set)),
            Member::aware("has", 1, on!(Map, has)),
            Member::aware("delete", 1, on!(Map, delete)),
            Member::method("clear", 0, Effect::ChangesThis, on!(Map, clear)),
            Member::getter("get size", Types::NUMBER, on!(Map, size)),
            Member::Scripts(&MAP_METHODS, "forEach"),
            Member::reads("keys", 0, UNKNOWN_ITERATOR, on!(Map, iterator, Yields::Keys)),
            Member::reads("values", 0, UNKNOWN_ITERATOR, on!(Map, iterator, Yields::Values)),
            Member::Object("entries", id::MAP_ENTRIES),
            Member::Keyed(id::SYMBOL_ITERATOR, &Member::Object("", id::MAP_ENTRIES)),
            Member::On(Hosts::MODERN, &[Member::Unmodelled("getOrInsert getOrInsertComputed")]),
            Member::Tag("Map"),
        ],
    ),
    Table::new(
        id::MAP_ENTRIES,
        Shape::Function(Native::new("entries", 0, on!(Map, iterator, Yields::Entries)).returning(UNKNOWN_ITERATOR)),
        &[],
    ),
    Table::object(
        id::MAP_ITERATOR_PROTO,
        &[Member::reads("next", 0, UNKNOWN_ITERATOR, on!(Map, next)), Member::Tag("Map Iterator")],
    )
    .inheriting(id::ITERATOR_PROTO),
    Table::class(id::SET, Native::new("Set", 0, on!(Set, construct)).aware(), id::SET_PROTO, &[Member::SPECIES]),
    Table::object(
        id::SET_PROTO,
        &[
            Member::method("add", 1, Effect::UpdatesThis, on!(Set, set)),
            Member::aware("has", 1, on!(Set, has)),
            Member::aware("delete", 1, on!(Set, delete)),
            Member::method("clear", 0, Effect::ChangesThis, on!(Set, clear)),
            Member::getter("get size", Types::NUMBER, on!(Set, size)),
            Member::Scripts(&SET_METHODS, "forEach"),
            Member::reads("entries", 0, UNKNOWN_ITERATOR, on!(Set, iterator, Yields::Entries)),
            Member::Object("values", id::SET_VALUES),
            Member::Object("keys", id::SET_VALUES),
            Member::Keyed(id::SYMBOL_ITERATOR, &Member::Object("", id::SET_VALUES)),
            Member::On(
                Hosts::MODERN,
                &[
                    Member::Scripts(&SET_ALGEBRA, "union intersection difference symmetricDifference"),
                    Member::Scripts(&SET_ALGEBRA, "isSubsetOf isSupersetOf isDisjointFrom"),
                ],
            ),
            Member::Tag("Set"),
        ],
    ),
    Table::new(
        id::SET_VALUES,
        Shape::Function(Native::new("values", 0, on!(Set, iterator, Yields::Values)).returning(UNKNOWN_ITERATOR)),
        &[],
    ),
    Table::object(
        id::SET_ITERATOR_PROTO,
        &[Member::reads("next", 0, UNKNOWN_ITERATOR, on!(Set, next)), Member::Tag("Set Iterator")],
    )
    .inheriting(id::ITERATOR_PROTO),
    Table::class(id::WEAK_MAP, Native::new("WeakMap", 0, on!(WeakMap, construct)).aware(), id::WEAK_MAP_PROTO, &[]),
    Table::object(
        id::WEAK_MAP_PROTO,
        &[
            Member::aware("get", 1, on!(WeakMap, get)),
            Member::method("set", 2, Effect::UpdatesThis, on!(WeakMap, set)),
            Member::aware("has", 1, on!(WeakMap, has)),
            Member::aware("delete", 1, on!(WeakMap, delete)),
            Member::On(Hosts::MODERN, &[Member::Unmodelled("getOrInsert getOrInsertComputed")]),
            Member::Tag("WeakMap"),
        ],
    ),
    Table::class(id::WEAK_SET, Native::new("WeakSet", 0, on!(WeakSet, construct)).aware(), id::WEAK_SET_PROTO, &[]),
    Table::object(
        id::WEAK_SET_PROTO,
        &[
            Member::method("add", 1, Effect::UpdatesThis, on!(WeakSet, set)),
            Member::aware("has", 1, on!(WeakSet, has)),
            Member::aware("delete", 1, on!(WeakSet, delete)),
            Member::Tag("WeakSet"),
        ],
    ),
    Table::extend(
        id::GLOBAL,
        &[
            Member::Object("Map", id::MAP),
            Member::Object("Set", id::SET),
            Member::Object("WeakMap", id::WEAK_MAP),
            Member::Object("WeakSet", id::WEAK_SET),
        ],
    ),
    Table::extend(
        id::INTRINSICS,
        &[
            Member::Object("$Map", id::MAP),
            Member::Object("$Set", id::SET),
            Member::Object("$mapEntries", id::MAP_ENTRIES),
            Member::Object("$setValues", id::SET_VALUES),
            Member::getter("get $unknownSet", Types::ANY, |vm, _| {
                let set = new_collection(vm, Set, id::SET_PROTO);
                vm.open(set).map(|()| set.into())
            }),
            Member::method("$setAdd", 1, Effect::UpdatesThis, on!(Set, set)),
            Member::aware("$setHas", 1, on!(Set, has)),
            Member::aware("$setDelete", 1, on!(Set, delete)),
            Member::reads("$setSize", 0, Types::NUMBER, on!(Set, size)),
        ],
    ),
];

pub fn new_collection(vm: &mut Vm, flavor: Flavor, proto: ObjId) -> ObjId {
    vm.budget.bytes -= size_of::<Collection>() as i64;
    vm.alloc(Some(proto), Kind::Collection(Box::new(Collection::new(flavor))))
}

/// The table behind a method's `this`.
fn table<'v>(vm: &'v mut Vm, this: Value, flavor: Flavor) -> Completion<&'v Collection> {
    let object = vm.require_object(this)?;
    if !matches!(&vm.object(object).kind, Kind::Collection(table) if table.flavor == flavor) {
        return Err(vm.type_error());
    }
    match &vm.object(object).kind {
        Kind::Collection(table) if !vm.object(object).is_vague() => Ok(table),
        _ => Err(Abort::Unknown),
    }
}

fn table_mut<'v>(vm: &'v mut Vm, this: Value, flavor: Flavor) -> Completion<&'v mut Collection> {
    table(vm, this, flavor)?;
    let object = vm.require_object(this)?;
    if let Kind::Collection(table) = &mut vm.object_mut(object).kind { Ok(table) } else { Err(Abort::Unknown) }
}

fn construct(vm: &mut Vm, call: &Call, flavor: Flavor) -> Completion {
    let (title, proto, adder) = match flavor {
        Map => ("Map", id::MAP_PROTO, "set"),
        Set => ("Set", id::SET_PROTO, "add"),
        WeakMap => ("WeakMap", id::WEAK_MAP_PROTO, "set"),
        WeakSet => ("WeakSet", id::WEAK_SET_PROTO, "add"),
    };
    if call.new_target.is_none() {
        return Err(vm.error(ErrorKind::Type, &format!("Constructor {title} requires 'new'")));
    }
    let proto = vm.prototype_for(call.new_target, proto)?;
    let object = new_collection(vm, flavor, proto);
    if call.arg(0).is_nullish() {
        return Ok(object.into());
    }
    let adder = vm.get_named(object.into(), adder).and_then(|adder| vm.require_callable(adder))?;
    let filled = vm.iterate(call.arg(0), |vm, item| {
        let args = match (flavor, item) {
            (Set | WeakSet, _) => &[item][..],
            (_, Value::Object(_) | Value::Unknown(_)) => &[vm.get(item, Key::Index(0))?, vm.get(item, Key::Index(1))?],
            _ => return Err(vm.type_error()),
        };
        vm.call(adder, object.into(), args).map(drop)
    });
    match filled {
        Err(Abort::Unknown) => vm.lose_track(call.arg(0)).and_then(|()| vm.open(object)),
        filled => filled,
    }
    .map(|()| object.into())
}

fn look_up(vm: &mut Vm, call: &Call, flavor: Flavor) -> Completion<Option<Value>> {
    if table(vm, call.this, flavor)?.size() == 0 {
        return Ok(None);
    }
    let identity = Identity::of(vm, call.arg(0))?;
    Ok(table(vm, call.this, flavor)?.get(identity))
}

fn get(vm: &mut Vm, call: &Call, flavor: Flavor) -> Completion {
    match look_up(vm, call, flavor) {
        Err(Abort::Unknown) => {
            let Ok(table) = table(vm, call.this, flavor) else { return Ok(vm.unknown(Types::ANY)) };
            let values: Vec<Value> = table.entries_from(0).map(|entry| entry.2).collect();
            vm.charge(values.len())?;
            values.iter().try_for_each(|&value| vm.lose_track(value))?;
            let types = values.iter().fold(Types::UNDEFINED, |types, &value| types.join(vm.types_of(value)));
            Ok(vm.unknown(types))
        }
        found => found.map(Option::unwrap_or_default),
    }
}

fn has(vm: &mut Vm, call: &Call, flavor: Flavor) -> Completion {
    match look_up(vm, call, flavor) {
        Err(Abort::Unknown) => Ok(vm.unknown(Types::BOOLEAN)),
        found => Ok(found?.is_some().into()),
    }
}

pub fn insert(vm: &mut Vm, this: Value, flavor: Flavor, key: Value, value: Value) -> Completion<()> {
    let identity = Identity::of(vm, key)?;
    let key = if let Value::Number(number) = key { (number + 0.0).into() } else { key };
    let value = if matches!(flavor, Set | WeakSet) { key } else { value };
    if table_mut(vm, this, flavor)?.insert(identity, key, value) {
        vm.charge(8).and_then(|()| vm.reserve(ENTRY_BYTES))
    } else {
        Ok(())
    }
}

fn set(vm: &mut Vm, call: &Call, flavor: Flavor) -> Completion {
    let can_be_weak = match call.arg(0) {
        Value::Symbol(key) => vm.host != Host::Node10 && !symbol::is_registered(vm, key),
        key => matches!(key, Value::Object(_) | Value::Unknown(_)),
    };
    if flavor.is_weak() && call.arg(0).is_unknown() {
        vm.risk_failure()?;
    }
    match flavor {
        WeakMap if !can_be_weak => Err(vm.error(ErrorKind::Type, "Invalid value used as weak map key")),
        WeakSet if !can_be_weak => Err(vm.error(ErrorKind::Type, "Invalid value used in weak set")),
        _ => insert(vm, call.this, flavor, call.arg(0), call.arg(1)).map(|()| call.this),
    }
}

fn delete(vm: &mut Vm, call: &Call, flavor: Flavor) -> Completion {
    match look_up(vm, call, flavor) {
        Ok(None) => Ok(false.into()),
        Err(Abort::Unknown) => {
            call.this.as_object().map_or(Ok(()), |object| vm.open(object))?;
            Ok(vm.unknown(Types::BOOLEAN))
        }
        found => {
            let identity = found.and_then(|_| Identity::of(vm, call.arg(0)))?;
            Ok(table_mut(vm, call.this, flavor)?.remove(identity).into())
        }
    }
}

fn clear(vm: &mut Vm, call: &Call, flavor: Flavor) -> Completion {
    match table_mut(vm, call.this, flavor) {
        Err(Abort::Unknown) => {}
        table => table?.clear(),
    }
    Ok(Value::Undefined)
}

fn size(vm: &mut Vm, call: &Call, flavor: Flavor) -> Completion {
    Ok(table(vm, call.this, flavor)?.size().into())
}

fn iterator_proto(flavor: Flavor) -> ObjId {
    if flavor == Map { id::MAP_ITERATOR_PROTO } else { id::SET_ITERATOR_PROTO }
}

fn iterator(vm: &mut Vm, call: &Call, flavor: Flavor, yields: Yields) -> Completion {
    let gaps = table(vm, call.this, flavor)?.gaps();
    vm.charge(gaps / 16)?;
    Ok(Cursor::start(vm, iterator_proto(flavor), call.this, yields))
}

fn next(vm: &mut Vm, call: &Call, flavor: Flavor) -> Completion {
    let cursor = Cursor::of(vm, call.this, iterator_proto(flavor))?;
    if cursor.source == Value::Undefined {
        return cursor.finish(vm);
    }
    let entry = table(vm, cursor.source, flavor)?.entries_from(cursor.next).next();
    match entry {
        Some((next, key, value)) => cursor.advance(vm, next, key, value),
        None => cursor.finish(vm),
    }
}
