//! The prototypes that the machine itself names, and the intrinsics that all built-in JavaScript shares.

use super::table::Shape;
use super::{Member, Native, Table, id};
use crate::bytecode::{ErrorKind, ResumeMode};
use crate::machine::{Abort, Call, Completion, Kind, Vm};

pub static TABLES: &[Table] = &[
    Table::new(id::THROW_TYPE_ERROR, Shape::Function(Native::new("", 0, |vm, _| Err(vm.type_error()))), &[]),
    Table::new(id::LIBRARY, Shape::Symbol { description: "library", private: true }, &[]),
    Table::new(id::OMITTED, Shape::Symbol { description: "omitted", private: true }, &[]),
    Table::new(id::ON_ESCAPE, Shape::Symbol { description: "onEscape", private: true }, &[]),
    Table::new(id::LISTENERS, Shape::Symbol { description: "listeners", private: true }, &[]),
    Table::new(id::ENTRY, Shape::Symbol { description: "entry", private: true }, &[]),
    Table::object(
        id::ITERATOR_PROTO,
        &[Member::Keyed(id::SYMBOL_ITERATOR, &Member::aware("[Symbol.iterator]", 0, this))],
    ),
    Table::object(
        id::ASYNC_ITERATOR_PROTO,
        &[Member::Keyed(id::SYMBOL_ASYNC_ITERATOR, &Member::aware("[Symbol.asyncIterator]", 0, this))],
    ),
    Table::object(
        id::GENERATOR_PROTO,
        &[
            Member::aware("next", 1, |vm, call| vm.call_generator(call.this, call.arg(0), ResumeMode::Next)),
            Member::aware("return", 1, |vm, call| vm.call_generator(call.this, call.arg(0), ResumeMode::Return)),
            Member::aware("throw", 1, |vm, call| vm.call_generator(call.this, call.arg(0), ResumeMode::Throw)),
            Member::Tag("Generator"),
        ],
    )
    .inheriting(id::ITERATOR_PROTO),
    Table::object(
        id::ASYNC_GENERATOR_PROTO,
        &[
            Member::aware("next", 1, |vm, call| vm.call_async_generator(call.this, call.arg(0), ResumeMode::Next)),
            Member::aware("return", 1, |vm, call| vm.call_async_generator(call.this, call.arg(0), ResumeMode::Return)),
            Member::aware("throw", 1, |vm, call| vm.call_async_generator(call.this, call.arg(0), ResumeMode::Throw)),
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
            Member::aware("$call", 2, |vm, call| vm.forward_call(call.arg(0), call.arg(1), call.args_from(2))),
            Member::aware("$typeError", 0, |vm, _| Ok(vm.new_error(ErrorKind::Type, None).into())),
            Member::aware("$append", 2, append),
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
