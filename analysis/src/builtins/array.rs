//! Arrays and their iterators.

use super::table::Shape;
use super::{Member, Native, Table, id};
use crate::machine::{Abort, Call, Completion, Key, Kind, Value, Vm, Yields};

pub static TABLES: &[Table] = &[
    Table::new(
        id::ARRAY_PROTO,
        Shape::Array,
        &[
            Member::Object("values", id::ARRAY_VALUES),
            Member::Keyed(id::SYMBOL_ITERATOR, &Member::Object("", id::ARRAY_VALUES)),
        ],
    ),
    Table::new(
        id::ARRAY_VALUES,
        Shape::Function(Native::new("values", 0, |vm, call| iterator(vm, call, Yields::Values))),
        &[],
    ),
    Table::new(id::ARRAY_ITERATOR_NEXT, Shape::Function(Native::new("next", 0, next)), &[]),
    Table::object(
        id::ARRAY_ITERATOR_PROTO,
        &[Member::Object("next", id::ARRAY_ITERATOR_NEXT), Member::Tag("Array Iterator")],
    )
    .inheriting(id::ITERATOR_PROTO),
];

fn iterator(vm: &mut Vm, call: &Call, yields: Yields) -> Completion {
    let source = vm.to_object(call.this)?;
    if vm.object(source).is_vague() {
        return Err(Abort::Unknown);
    }
    Ok(vm.alloc(Some(id::ARRAY_ITERATOR_PROTO), Kind::ArrayIterator { source: source.into(), next: 0, yields }).into())
}

fn next(vm: &mut Vm, call: &Call) -> Completion {
    let this = vm.require_object(call.this)?;
    if vm.object(this).is_vague() {
        return Err(Abort::Unknown);
    }
    let Kind::ArrayIterator { source, next, yields } = vm.object(this).kind else { return Err(vm.type_error()) };
    let done = source == Value::Undefined || u64::from(next) >= vm.length_of(source)?;
    let remaining = if done { Value::Undefined } else { source };
    vm.object_mut(this).kind = Kind::ArrayIterator { source: remaining, next: next + 1, yields };
    let value = match yields {
        _ if done => Value::Undefined,
        Yields::Keys => f64::from(next).into(),
        Yields::Values => vm.get(source, Key::Index(next))?,
        Yields::Entries => {
            let entry = vec![f64::from(next).into(), vm.get(source, Key::Index(next))?];
            vm.new_array(entry).into()
        }
    };
    Ok(vm.iterator_result(value, done))
}
