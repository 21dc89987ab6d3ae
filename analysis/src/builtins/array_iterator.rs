//! The iterators over arrays, and what all built-in iterators share.

use super::table::Shape;
use super::{Member, Native, Table, id};
use crate::machine::{Abort, Call, Completion, Key, Kind, ObjId, Types, Value, Vm, Yields};

/// An iterator over data of unknown length.
pub const UNKNOWN_ITERATOR: Types = Types::OBJECT.union(Types::NOT_THENABLE).union(Types::HARMLESS);

pub static TABLES: &[Table] = &[
    Table::extend(
        id::ARRAY_PROTO,
        &[
            Member::reads("keys", 0, UNKNOWN_ITERATOR, |vm, call| iterator(vm, call, Yields::Keys)),
            Member::reads("entries", 0, UNKNOWN_ITERATOR, |vm, call| iterator(vm, call, Yields::Entries)),
            Member::Object("values", id::ARRAY_VALUES),
            Member::Keyed(id::SYMBOL_ITERATOR, &Member::Object("", id::ARRAY_VALUES)),
        ],
    ),
    Table::new(
        id::ARRAY_VALUES,
        Shape::Function(
            Native::new("values", 0, |vm, call| iterator(vm, call, Yields::Values)).returning(UNKNOWN_ITERATOR),
        ),
        &[],
    ),
    Table::new(id::ARRAY_ITERATOR_NEXT, Shape::Function(Native::new("next", 0, next).returning(UNKNOWN_ITERATOR)), &[]),
    Table::object(
        id::ARRAY_ITERATOR_PROTO,
        &[Member::Object("next", id::ARRAY_ITERATOR_NEXT), Member::Tag("Array Iterator")],
    )
    .inheriting(id::ITERATOR_PROTO),
    Table::extend(id::INTRINSICS, &[Member::aware("$itemsOf", 1, items_of)]),
];

/// A built-in iterator's place in its source, which is `undefined` once it has finished.
#[derive(Clone, Copy)]
pub struct Cursor {
    iterator: ObjId,
    pub source: Value,
    pub next: u32,
    pub yields: Yields,
}

impl Cursor {
    pub fn start(vm: &mut Vm, proto: ObjId, source: Value, yields: Yields) -> Value {
        vm.alloc(Some(proto), Kind::ArrayIterator { source, next: 0, yields }).into()
    }

    pub fn of(vm: &mut Vm, this: Value, proto: ObjId) -> Completion<Self> {
        let iterator = vm.require_object(this)?;
        let object = vm.object(iterator);
        match object.kind {
            Kind::ArrayIterator { .. } if object.is_vague() => Err(Abort::Unknown),
            Kind::ArrayIterator { source, next, yields } if object.proto == Some(proto) => {
                Ok(Self { iterator, source, next, yields })
            }
            _ => Err(vm.type_error()),
        }
    }

    pub fn finish(self, vm: &mut Vm) -> Completion {
        vm.object_mut(self.iterator).kind =
            Kind::ArrayIterator { source: Value::Undefined, next: 0, yields: self.yields };
        Ok(vm.iterator_result(Value::Undefined, true))
    }

    pub fn advance(self, vm: &mut Vm, next: u32, key: Value, value: Value) -> Completion {
        vm.object_mut(self.iterator).kind = Kind::ArrayIterator { source: self.source, next, yields: self.yields };
        let item = match self.yields {
            Yields::Keys => key,
            Yields::Values => value,
            Yields::Entries => vm.new_array(vec![key, value]).into(),
        };
        Ok(vm.iterator_result(item, false))
    }
}

fn iterator(vm: &mut Vm, call: &Call, yields: Yields) -> Completion {
    let source = vm.to_object(call.this)?;
    if vm.object(source).is_vague() {
        return Err(Abort::Unknown);
    }
    Ok(Cursor::start(vm, id::ARRAY_ITERATOR_PROTO, source.into(), yields))
}

fn next(vm: &mut Vm, call: &Call) -> Completion {
    let cursor = Cursor::of(vm, call.this, id::ARRAY_ITERATOR_PROTO)?;
    let Cursor { source, next, yields, .. } = cursor;
    if source == Value::Undefined || u64::from(next) >= vm.length_of(source)? {
        return cursor.finish(vm);
    }
    let value = if yields == Yields::Keys { Value::Undefined } else { vm.get(source, Key::Index(next))? };
    cursor.advance(vm, next + 1, f64::from(next).into(), value)
}

/// `$itemsOf(list)`: for an array-like of unknown length, something that `for…of` takes as unknown data.
fn items_of(vm: &mut Vm, call: &Call) -> Completion {
    match call.arg(0) {
        Value::Object(list) if !matches!(vm.object(list).kind, Kind::Array(_)) => {
            vm.contents_of(list).into_iter().try_for_each(|content| vm.lose_track(content))?;
            Ok(vm.unknown_list(Types::ANY))
        }
        list => Ok(list),
    }
}
