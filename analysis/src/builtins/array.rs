//! `Array`, the methods that call back, and the intrinsics on which those are written.

use super::list::{self, List};
use super::table::Shape;
use super::{Effect, Hosts, Member, Native, Prelude, Table, id};
use crate::bytecode::{BinaryOp, ErrorKind};
use crate::machine::{Abort, Attributes, Bound, Call, Completion, Kind, Operand, Origin, Types, Value, Vm};

static EACH: Prelude = Prelude::new(include_str!("array_each.js"));
static SEARCH: Prelude = Prelude::new(include_str!("array_search.js"));
static FOLD: Prelude = Prelude::new(include_str!("array_fold.js"));
static FROM: Prelude = Prelude::new(include_str!("array_from.js"));

pub static TABLES: &[Table] = &[
    Table::class(
        id::ARRAY,
        Native::new("Array", 1, construct).with(Effect::Lists(Types::ANY)),
        id::ARRAY_PROTO,
        &[
            Member::aware("isArray", 1, is_array),
            Member::method("of", 0, Effect::Lists(Types::ANY), of),
            Member::Scripts(&FROM, "from"),
            Member::On(Hosts::MODERN, &[Member::Scripts(&FROM, "fromAsync")]),
            Member::SPECIES,
        ],
    ),
    Table::new(
        id::ARRAY_PROTO,
        Shape::Array,
        &[
            Member::Scripts(&EACH, "forEach map filter"),
            Member::Scripts(&SEARCH, "some every find findIndex"),
            Member::Scripts(&FOLD, "reduce reduceRight"),
            Member::On(
                Hosts::MODERN,
                &[Member::Scripts(&SEARCH, "findLast findLastIndex"), Member::Scripts(&FOLD, "flatMap")],
            ),
            Member::Keyed(
                id::SYMBOL_UNSCOPABLES,
                &Member::With(Attributes::CONFIGURABLE, &Member::Object("", id::ARRAY_UNSCOPABLES)),
            ),
        ],
    ),
    Table::dictionary(id::ARRAY_UNSCOPABLES, &[]).partial("Array"),
    Table::extend(id::GLOBAL, &[Member::Object("Array", id::ARRAY)]),
    Table::extend(
        id::INTRINSICS,
        &[
            Member::Object("$vagueArray", id::VAGUE_ARRAY),
            Member::aware("$toObject", 1, to_object),
            Member::aware("$lengthOf", 1, length_of),
            Member::aware("$callback", 2, callback),
            Member::aware("$arrayLike", 2, array_like),
            Member::aware("$arrayOf", 1, |vm, call| create(vm, call.arg(0), call.args_from(1))),
            Member::method("$defineItem", 3, Effect::ChangesFirst, define_item),
            Member::aware("$isUndefined", 1, |_, call| Ok((call.arg(0) == Value::Undefined).into())),
            Member::aware("$emptyReduce", 0, |vm, _| {
                Err(vm.error(ErrorKind::Type, "Reduce of empty array with no initial value"))
            }),
        ],
    ),
];

fn construct(vm: &mut Vm, call: &Call) -> Completion {
    let proto = vm.prototype_for(call.new_target, id::ARRAY_PROTO)?;
    let array = match call.args[..] {
        [Value::Number(length)] => {
            let is_valid = length >= 0.0 && length.fract() == 0.0;
            list::with_holes(vm, if is_valid { length as u64 } else { u64::MAX })?
        }
        [only @ Value::Unknown(_)] if vm.types_of(only).contains(Types::NUMBER) => {
            vm.risk_failure()?;
            vm.unknown_list(Types::ANY).as_object().ok_or(Abort::Unknown)?
        }
        _ => vm.new_array(call.args.to_vec()),
    };
    vm.object_mut(array).proto = Some(proto);
    Ok(array.into())
}

fn is_array(vm: &mut Vm, call: &Call) -> Completion {
    match list::is_array(vm, call.arg(0)) {
        Err(Abort::Unknown) => {
            let origin = Origin::Compare(BinaryOp::InstanceOf, vm.operand(call.arg(0)), Operand::Object(id::ARRAY));
            Ok(vm.derived(origin, Types::BOOLEAN))
        }
        answer => answer.map(Value::Bool),
    }
}

/// The object that a static method fills: an instance of `class` if that is a constructor, or else an array.
fn create(vm: &mut Vm, class: Value, length: &[Value]) -> Completion {
    let class = if vm.is_constructor(class) { class } else { id::ARRAY.into() };
    vm.construct(class, length, class)
}

fn of(vm: &mut Vm, call: &Call) -> Completion {
    let made = create(vm, call.this, &[call.args.len().into()])?;
    let result = List { object: vm.require_object(made)?, length: call.args.len() as u64 };
    (0..).zip(&call.args).try_for_each(|(index, &item)| list::define_item(vm, result.object, index, item))?;
    result.set_length(vm, result.length).map(|_| made)
}

fn to_object(vm: &mut Vm, call: &Call) -> Completion {
    match call.arg(0) {
        value @ Value::Unknown(_) => Ok(value),
        Value::Undefined | Value::Null => Err(vm.type_error()),
        value => vm.to_object(value).map(Value::Object),
    }
}

/// `$lengthOf(list)` is LengthOfArrayLike, or -1 where that is unknown.
fn length_of(vm: &mut Vm, call: &Call) -> Completion {
    match List::of(vm, call.arg(0)) {
        Err(Abort::Unknown) => Ok(Value::Number(-1.0)),
        list => Ok(list::number(list?.length)),
    }
}

/// `$callback(f, thisArg)` checks `f` and gives a function to call plainly, which is faster than `$call`.
fn callback(vm: &mut Vm, call: &Call) -> Completion {
    match (vm.require_callable(call.arg(0))?, call.arg(1)) {
        (function, Value::Undefined) => Ok(function),
        (Value::Object(target), this) => {
            let bound = Box::new(Bound { target, this, args: Vec::new() });
            Ok(vm.alloc(Some(id::FUNCTION_PROTO), Kind::Bound(bound)).into())
        }
        (unseen, this) => vm.lose_track(this).map(|()| unseen),
    }
}

/// `$arrayLike(original, length)` is ArraySpeciesCreate.
fn array_like(vm: &mut Vm, call: &Call) -> Completion {
    let (original, length) = (vm.require_object(call.arg(0))?, vm.to_number(call.arg(1))?);
    list::species_create(vm, original, length as u64).map(Value::Object)
}

/// `$defineItem(array, index, item)`
fn define_item(vm: &mut Vm, call: &Call) -> Completion {
    let (target, index) = (vm.require_object(call.arg(0))?, vm.to_number(call.arg(1))?);
    list::define_item(vm, target, index as u64, call.arg(2)).map(|()| Value::Undefined)
}
