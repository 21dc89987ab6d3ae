//! `Function`, its siblings for async functions and generators, and `Function.prototype`.

use super::table::Shape;
use super::text::new_string;
use super::{Member, Native, Table, id};
use crate::FileKind;
use crate::bytecode::FunctionKind;
use crate::machine::{Abort, Attributes, Bound, Call, Completion, Continuation, Kind, ObjId, Types, Value, Vm, name};
use crate::source::without_static;
use crate::trace::UnitOrigin;

/// A function made from text is unseen code.
const fn from_text(name: &'static str) -> Native {
    Native::new(name, 1, |_, _| Err(Abort::Unknown)).returning(Types::FUNCTION.union(Types::NOT_THENABLE))
}

const fn sibling(object: ObjId, name: &'static str, prototype: ObjId) -> Table {
    Table::class(object, from_text(name), prototype, &[]).inheriting(id::FUNCTION)
}

macro_rules! links {
    ($($name:literal => $object:expr),*) => {
        &[$(Member::With(Attributes::CONFIGURABLE, &Member::Object($name, $object))),*]
    };
}

pub static TABLES: &[Table] = &[
    Table::class(id::FUNCTION, from_text("Function"), id::FUNCTION_PROTO, &[]),
    Table::new(
        id::FUNCTION_PROTO,
        Shape::Function(Native::new("", 0, |_, _| Ok(Value::Undefined))),
        &[
            Member::aware("call", 1, |vm, call| vm.forward_call(call.this, call.arg(0), call.args_from(1))),
            Member::aware("apply", 2, |vm, call| {
                let list = Some(call.arg(1)).filter(|list| !list.is_nullish());
                apply(vm, call.this, call.arg(0), list)
            }),
            Member::reads("bind", 1, Types::FUNCTION.union(Types::NOT_THENABLE), bind),
            Member::reads("toString", 0, Types::STRING.union(Types::TRUTHY), to_string),
            Member::Keyed(
                id::SYMBOL_HAS_INSTANCE,
                &Member::With(Attributes::empty(), &Member::aware("[Symbol.hasInstance]", 1, has_instance)),
            ),
            Member::Accessor(Native::new("get arguments", 0, legacy), Native::new("set arguments", 1, legacy)),
            Member::Accessor(Native::new("get caller", 0, legacy), Native::new("set caller", 1, legacy)),
        ],
    )
    .inheriting(id::OBJECT_PROTO),
    sibling(id::ASYNC_FUNCTION, "AsyncFunction", id::ASYNC_FUNCTION_PROTO),
    sibling(id::GENERATOR_FUNCTION, "GeneratorFunction", id::GENERATOR_FUNCTION_PROTO),
    sibling(id::ASYNC_GENERATOR_FUNCTION, "AsyncGeneratorFunction", id::ASYNC_GENERATOR_FUNCTION_PROTO),
    Table::extend(id::ASYNC_FUNCTION_PROTO, links!("constructor" => id::ASYNC_FUNCTION)),
    Table::extend(
        id::GENERATOR_FUNCTION_PROTO,
        links!("constructor" => id::GENERATOR_FUNCTION, "prototype" => id::GENERATOR_PROTO),
    ),
    Table::extend(
        id::ASYNC_GENERATOR_FUNCTION_PROTO,
        links!("constructor" => id::ASYNC_GENERATOR_FUNCTION, "prototype" => id::ASYNC_GENERATOR_PROTO),
    ),
    Table::extend(id::GENERATOR_PROTO, links!("constructor" => id::GENERATOR_FUNCTION_PROTO)),
    Table::extend(id::ASYNC_GENERATOR_PROTO, links!("constructor" => id::ASYNC_GENERATOR_FUNCTION_PROTO)),
    Table::extend(id::GLOBAL, &[Member::Object("Function", id::FUNCTION)]),
];

pub fn apply(vm: &mut Vm, function: Value, this: Value, list: Option<Value>) -> Completion {
    vm.require_callable(function)?;
    let args = list.map_or(Ok(Vec::new()), |list| vm.spread_arguments(list))?;
    vm.tail_call(function, this, &args, Continuation::Push)
}

fn bind(vm: &mut Vm, call: &Call) -> Completion {
    let Value::Object(target) = vm.require_callable(call.this)? else {
        return vm.lose_track(call.arg(0)).and(Err(Abort::Unknown));
    };
    let args = call.args_from(1).to_vec();
    let proto = vm.prototype_of(target)?;
    let has_length = match vm.own_property(target, name::LENGTH) {
        Err(Abort::Unknown) => true,
        property => property?.is_some(),
    };
    let length = match if has_length { vm.get(call.this, name::LENGTH)? } else { Value::Undefined } {
        length @ Value::Number(_) => (vm.to_integer(length)? - args.len() as f64).max(0.0).into(),
        Value::Unknown(_) => vm.unknown(Types::NUMBER),
        _ => Value::Number(0.0),
    };
    let prefix = vm.strings.intern("bound ");
    let title = match vm.get(call.this, name::NAME)? {
        Value::String(title) => Value::String(vm.concat(prefix, title)?),
        Value::Unknown(_) => vm.unknown(Types::STRING | Types::TRUTHY),
        _ => Value::String(prefix),
    };
    vm.reserve(size_of_val(args.as_slice()))?;
    let bound = vm.alloc(proto, Kind::Bound(Box::new(Bound { target, this: call.arg(0), args })));
    vm.put_with(bound, name::LENGTH, length, Attributes::CONFIGURABLE);
    vm.put_with(bound, name::NAME, title, Attributes::CONFIGURABLE);
    Ok(bound.into())
}

fn to_string(vm: &mut Vm, call: &Call) -> Completion {
    vm.require_callable(call.this)?;
    let text = match vm.kind_of(call.this) {
        Some(Kind::Bound(_) | Kind::Resolver(_)) => "function () { [native code] }".to_owned(),
        // Compiled source, and what a host writes in JavaScript, read differently.
        Some(Kind::Closure(closure))
            if *vm.program.origin(closure.code) == UnitOrigin::Own && is_run_as_written(vm) =>
        {
            let unit = vm.program.locate(closure.code).unit;
            without_static(vm.program.source(unit, vm.program.function(closure.code).span))
                .ok_or(Abort::Unknown)?
                .to_owned()
        }
        _ => return Err(Abort::Unknown),
    };
    new_string(vm, &text)
}

fn is_run_as_written(vm: &Vm) -> bool {
    matches!(vm.request.kind, FileKind::Js | FileKind::Mjs | FileKind::Cjs | FileKind::Html)
}

fn has_instance(vm: &mut Vm, call: &Call) -> Completion {
    match vm.ordinary_has_instance(call.this, call.arg(0)) {
        Err(Abort::Unknown) => Ok(vm.unknown(Types::BOOLEAN)),
        answer => answer.map(Value::Bool),
    }
}

pub fn is_sloppy_function(vm: &Vm, value: Value) -> bool {
    let Some(Kind::Closure(closure)) = vm.kind_of(value) else { return false };
    let function = vm.program.function(closure.code);
    !function.strict && function.kind == FunctionKind::Plain && vm.is_constructor(value)
}

/// `arguments` and `caller`, which only a sloppy function has.
fn legacy(vm: &mut Vm, call: &Call) -> Completion {
    if is_sloppy_function(vm, call.this) { Ok(vm.unknown(Types::ANY)) } else { Err(vm.type_error()) }
}
