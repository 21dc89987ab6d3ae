//! `Error` and its subclasses.

use super::object::is_stand_in;
use super::string::string_or_unknown;
use super::table::Run;
use super::text::Builder;
use super::{Effect, Hosts, Member, Native, Table, id};
use crate::Host;
use crate::machine::{Abort, Attributes, Call, Completion, Descriptor, Flags, Kind, ObjId, Types, Value, Vm, name};

const fn subclass(object: ObjId, name: &'static str, length: u8, prototype: ObjId, run: Run) -> Table {
    Table::class(object, Native::new(name, length, run).aware(), prototype, &[]).inheriting(id::ERROR)
}

macro_rules! with_subclasses {
    ([$($table:expr,)*] $($name:literal $class:ident $proto:ident)*) => {
        &[
            $($table,)*
            $(
                subclass(id::$class, $name, 1, id::$proto, |vm, call| construct(vm, call, id::$proto, 0)),
                Table::object(id::$proto, &[Member::Text("name", $name), Member::Text("message", "")])
                    .inheriting(id::ERROR_PROTO),
            )*
            Table::extend(id::GLOBAL, &[Member::Object("Error", id::ERROR), $(Member::Object($name, id::$class)),*]),
        ]
    };
}

pub static TABLES: &[Table] = with_subclasses! {
    [ERROR, ERROR_PROTO, AGGREGATE, AGGREGATE_PROTO, AGGREGATE_GLOBAL, AGGREGATE_INTRINSIC,]
    "TypeError" TYPE_ERROR TYPE_ERROR_PROTO
    "RangeError" RANGE_ERROR RANGE_ERROR_PROTO
    "ReferenceError" REFERENCE_ERROR REFERENCE_ERROR_PROTO
    "SyntaxError" SYNTAX_ERROR SYNTAX_ERROR_PROTO
    "EvalError" EVAL_ERROR EVAL_ERROR_PROTO
    "URIError" URI_ERROR URI_ERROR_PROTO
};

const ERROR: Table = Table::class(
    id::ERROR,
    Native::new("Error", 1, |vm, call| construct(vm, call, id::ERROR_PROTO, 0)).aware(),
    id::ERROR_PROTO,
    &[
        Member::method("captureStackTrace", 2, Effect::Aware, capture_stack_trace),
        Member::With(Attributes::all(), &Member::Value("stackTraceLimit", Value::Number(10.0))),
        Member::On(Hosts::NODE, &[Member::Unmodelled("prepareStackTrace")]),
        Member::On(Hosts::MODERN, &[Member::reads("isError", 1, Types::BOOLEAN, is_error)]),
    ],
);
const ERROR_PROTO: Table = Table::object(
    id::ERROR_PROTO,
    &[
        Member::Text("name", "Error"),
        Member::Text("message", ""),
        Member::reads("toString", 0, Types::STRING, to_string),
    ],
);
const AGGREGATE: Table = subclass(id::AGGREGATE_ERROR, "AggregateError", 2, id::AGGREGATE_ERROR_PROTO, aggregate);
const AGGREGATE_PROTO: Table =
    Table::object(id::AGGREGATE_ERROR_PROTO, &[Member::Text("name", "AggregateError"), Member::Text("message", "")])
        .inheriting(id::ERROR_PROTO);
const AGGREGATE_GLOBAL: Table =
    Table::extend(id::GLOBAL, &[Member::On(Hosts::MODERN, &[Member::Object("AggregateError", id::AGGREGATE_ERROR)])]);
const AGGREGATE_INTRINSIC: Table =
    Table::extend(id::INTRINSICS, &[Member::Object("$AggregateError", id::AGGREGATE_ERROR)]);

/// The message is argument `first`, and the options follow it.
fn construct(vm: &mut Vm, call: &Call, proto: ObjId, first: usize) -> Completion {
    let proto = vm.prototype_for(call.new_target, proto)?;
    let error = vm.new_error_object(proto);
    if call.arg(first) != Value::Undefined {
        let message = string_or_unknown(vm, call.arg(first))?;
        vm.put_with(error, name::MESSAGE, message, Attributes::HIDDEN);
    }
    let (options, key) = (call.arg(first + 1), vm.key("cause"));
    if vm.host != Host::Node10 && vm.may_be_object(options) {
        let cause = match vm.require_object(options).and_then(|options| vm.has(options, key)) {
            Ok(false) => return Ok(error.into()),
            // Whether it has a cause at all is unknown.
            Err(Abort::Unknown) => {
                vm.object_mut(error).flags |= Flags::PARTIAL;
                return vm.lose_track(options).map(|()| error.into());
            }
            has => has.and_then(|_| vm.get(options, key))?,
        };
        vm.put_with(error, key, cause, Attributes::HIDDEN);
    }
    Ok(error.into())
}

fn aggregate(vm: &mut Vm, call: &Call) -> Completion {
    let error = construct(vm, call, id::AGGREGATE_ERROR_PROTO, 1)?.as_object().ok_or(Abort::Unknown)?;
    let errors = vm.new_array(Vec::new());
    match vm.iterate(call.arg(0), |vm, item| vm.append(errors, item)) {
        Err(Abort::Unknown) => vm.lose_track(call.arg(0)).and_then(|()| vm.open(errors))?,
        finished => finished?,
    }
    let key = vm.key("errors");
    vm.put_with(error, key, errors.into(), Attributes::HIDDEN);
    Ok(error.into())
}

fn capture_stack_trace(vm: &mut Vm, call: &Call) -> Completion {
    if !call.arg(0).is_unknown() {
        let (object, stack) = (vm.require_object(call.arg(0))?, vm.unknown(Types::STRING | Types::TRUTHY));
        vm.define(object, name::STACK, Descriptor::data(stack, Attributes::HIDDEN))?;
    }
    Ok(Value::Undefined)
}

fn is_error(vm: &mut Vm, call: &Call) -> Completion {
    match call.arg(0) {
        Value::Object(object) if matches!(vm.object(object).kind, Kind::Error) => Ok(true.into()),
        Value::Object(object) if is_stand_in(vm, object) => Err(Abort::Unknown),
        Value::Unknown(_) => Err(Abort::Unknown),
        _ => Ok(false.into()),
    }
}

fn to_string(vm: &mut Vm, call: &Call) -> Completion {
    vm.require_object(call.this)?;
    let mut text = Builder::default();
    match vm.get(call.this, name::NAME)? {
        Value::Undefined => text.push(vm, "Error")?,
        title => text.push_value(vm, title)?,
    }
    match vm.get(call.this, name::MESSAGE)? {
        Value::Undefined => {}
        message => match string_or_unknown(vm, message)? {
            Value::String(message) if vm.strings.bytes(message) == 0 => {}
            message => {
                text.push(vm, if text.text.is_empty() { "" } else { ": " })?;
                text.push_value(vm, message)?;
            }
        },
    }
    Ok(text.finish(vm))
}
