//! The prototypes that the machine itself names, and the intrinsics that all built-in JavaScript shares.

use super::table::Shape;
use super::{Member, Native, Table, id};
use crate::bytecode::{ErrorKind, ResumeMode};
use crate::machine::{Abort, Call, Completion, Continuation, Kind, Value, Vm};

const fn aware(name: &'static str, length: u8, run: fn(&mut Vm, &Call) -> Completion) -> Member {
    Member::Method(Native::new(name, length, run).aware())
}

pub static TABLES: &[Table] = &[
    Table::dictionary(id::OBJECT_PROTO, &[]),
    Table::new(id::FUNCTION_PROTO, Shape::Function(Native::new("", 0, |_, _| Ok(Value::Undefined))), &[])
        .inheriting(id::OBJECT_PROTO),
    Table::new(id::THROW_TYPE_ERROR, Shape::Function(Native::new("", 0, |vm, _| Err(vm.type_error()))), &[]),
    Table::new(id::LIBRARY, Shape::Symbol { description: "library", private: true }, &[]),
    Table::new(id::ON_ESCAPE, Shape::Symbol { description: "onEscape", private: true }, &[]),
    Table::symbol(id::SYMBOL_ITERATOR, "Symbol.iterator"),
    Table::symbol(id::SYMBOL_ASYNC_ITERATOR, "Symbol.asyncIterator"),
    Table::symbol(id::SYMBOL_HAS_INSTANCE, "Symbol.hasInstance"),
    Table::symbol(id::SYMBOL_TO_PRIMITIVE, "Symbol.toPrimitive"),
    Table::symbol(id::SYMBOL_TO_STRING_TAG, "Symbol.toStringTag"),
    Table::symbol(id::SYMBOL_SPECIES, "Symbol.species"),
    Table::object(id::ITERATOR_PROTO, &[Member::Keyed(id::SYMBOL_ITERATOR, &aware("[Symbol.iterator]", 0, this))]),
    Table::object(
        id::ASYNC_ITERATOR_PROTO,
        &[Member::Keyed(id::SYMBOL_ASYNC_ITERATOR, &aware("[Symbol.asyncIterator]", 0, this))],
    ),
    Table::object(
        id::GENERATOR_PROTO,
        &[
            aware("next", 1, |vm, call| vm.call_generator(call.this, call.arg(0), ResumeMode::Next)),
            aware("return", 1, |vm, call| vm.call_generator(call.this, call.arg(0), ResumeMode::Return)),
            aware("throw", 1, |vm, call| vm.call_generator(call.this, call.arg(0), ResumeMode::Throw)),
            Member::Tag("Generator"),
        ],
    )
    .inheriting(id::ITERATOR_PROTO),
    Table::object(
        id::ASYNC_GENERATOR_PROTO,
        &[
            aware("next", 1, |vm, call| vm.call_async_generator(call.this, call.arg(0), ResumeMode::Next)),
            aware("return", 1, |vm, call| vm.call_async_generator(call.this, call.arg(0), ResumeMode::Return)),
            aware("throw", 1, |vm, call| vm.call_async_generator(call.this, call.arg(0), ResumeMode::Throw)),
            Member::Tag("AsyncGenerator"),
        ],
    )
    .inheriting(id::ASYNC_ITERATOR_PROTO),
    Table::object(id::ASYNC_FUNCTION_PROTO, &[Member::Tag("AsyncFunction")]).inheriting(id::FUNCTION_PROTO),
    Table::object(id::GENERATOR_FUNCTION_PROTO, &[Member::Tag("GeneratorFunction")]).inheriting(id::FUNCTION_PROTO),
    Table::object(id::ASYNC_GENERATOR_FUNCTION_PROTO, &[Member::Tag("AsyncGeneratorFunction")])
        .inheriting(id::FUNCTION_PROTO),
    Table::extend(
        id::INTRINSICS,
        &[
            aware("$call", 2, |vm, call| vm.tail_call(call.arg(0), call.arg(1), call.args_from(2), Continuation::Push)),
            aware("$typeError", 0, |vm, _| Ok(vm.new_error(ErrorKind::Type, None).into())),
            aware("$append", 2, append),
        ],
    ),
];

fn this(_: &mut Vm, call: &Call) -> Completion {
    Ok(call.this)
}

/// `$append(array, item)` adds an item where no setter can interfere, and gives its index.
fn append(vm: &mut Vm, call: &Call) -> Completion {
    let array = vm.require_object(call.arg(0))?;
    let Kind::Array(items) = &vm.object(array).kind else { return Err(Abort::Unknown) };
    let index = items.len();
    vm.append(array, call.arg(1)).map(|()| index.into())
}
