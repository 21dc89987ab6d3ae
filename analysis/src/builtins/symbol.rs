//! `Symbol` and the well-known symbols.

use super::wrapper::this_primitive;
use super::{Hosts, Member, Native, Table, id};
use crate::bytecode::ErrorKind;
use crate::machine::{Attributes, Call, Completion, Kind, ObjId, Slot, StrId, Types, Value, Vm};

const SYMBOL: Types = Types::SYMBOL_OR_BIG_INT.union(Types::TRUTHY);
const OPTIONAL_TEXT: Types = Types::STRING.union(Types::UNDEFINED);

pub static TABLES: &[Table] = &[
    Table::symbol(id::SYMBOL_ITERATOR, "Symbol.iterator"),
    Table::symbol(id::SYMBOL_ASYNC_ITERATOR, "Symbol.asyncIterator"),
    Table::symbol(id::SYMBOL_HAS_INSTANCE, "Symbol.hasInstance"),
    Table::symbol(id::SYMBOL_TO_PRIMITIVE, "Symbol.toPrimitive"),
    Table::symbol(id::SYMBOL_TO_STRING_TAG, "Symbol.toStringTag"),
    Table::symbol(id::SYMBOL_SPECIES, "Symbol.species"),
    Table::symbol(id::SYMBOL_IS_CONCAT_SPREADABLE, "Symbol.isConcatSpreadable"),
    Table::symbol(id::SYMBOL_UNSCOPABLES, "Symbol.unscopables"),
    Table::symbol(id::SYMBOL_DISPOSE, "Symbol.dispose"),
    Table::symbol(id::SYMBOL_ASYNC_DISPOSE, "Symbol.asyncDispose"),
    Table::symbol(id::SYMBOL_MATCH, "Symbol.match"),
    Table::symbol(id::SYMBOL_MATCH_ALL, "Symbol.matchAll"),
    Table::symbol(id::SYMBOL_REPLACE, "Symbol.replace"),
    Table::symbol(id::SYMBOL_SEARCH, "Symbol.search"),
    Table::symbol(id::SYMBOL_SPLIT, "Symbol.split"),
    Table::dictionary(id::SYMBOL_REGISTRY, &[]),
    Table::class(
        id::SYMBOL,
        Native::new("Symbol", 0, construct).returning(SYMBOL),
        id::SYMBOL_PROTO,
        &[
            Member::reads("for", 1, SYMBOL, registered),
            Member::reads("keyFor", 1, OPTIONAL_TEXT, key_for),
            Member::Symbol("iterator", id::SYMBOL_ITERATOR),
            Member::Symbol("asyncIterator", id::SYMBOL_ASYNC_ITERATOR),
            Member::Symbol("hasInstance", id::SYMBOL_HAS_INSTANCE),
            Member::Symbol("toPrimitive", id::SYMBOL_TO_PRIMITIVE),
            Member::Symbol("toStringTag", id::SYMBOL_TO_STRING_TAG),
            Member::Symbol("species", id::SYMBOL_SPECIES),
            Member::Symbol("isConcatSpreadable", id::SYMBOL_IS_CONCAT_SPREADABLE),
            Member::Symbol("unscopables", id::SYMBOL_UNSCOPABLES),
            Member::Symbol("match", id::SYMBOL_MATCH),
            Member::Symbol("replace", id::SYMBOL_REPLACE),
            Member::Symbol("search", id::SYMBOL_SEARCH),
            Member::Symbol("split", id::SYMBOL_SPLIT),
            Member::On(
                Hosts::MODERN,
                &[
                    Member::Symbol("matchAll", id::SYMBOL_MATCH_ALL),
                    Member::Symbol("dispose", id::SYMBOL_DISPOSE),
                    Member::Symbol("asyncDispose", id::SYMBOL_ASYNC_DISPOSE),
                ],
            ),
        ],
    ),
    Table::object(
        id::SYMBOL_PROTO,
        &[
            Member::reads("toString", 0, Types::STRING, |vm, call| {
                let text = this_symbol(vm, call.this).map(|symbol| describe(vm, symbol))?;
                Ok(vm.string(&text))
            }),
            Member::reads("valueOf", 0, SYMBOL, value_of),
            Member::Keyed(
                id::SYMBOL_TO_PRIMITIVE,
                &Member::With(Attributes::CONFIGURABLE, &Member::reads("[Symbol.toPrimitive]", 1, SYMBOL, value_of)),
            ),
            Member::On(
                Hosts::MODERN,
                &[Member::getter("get description", OPTIONAL_TEXT, |vm, call| {
                    let symbol = this_symbol(vm, call.this)?;
                    Ok(description(vm, symbol).map_or(Value::Undefined, Value::String))
                })],
            ),
            Member::Tag("Symbol"),
        ],
    ),
    Table::extend(id::GLOBAL, &[Member::Object("Symbol", id::SYMBOL)]),
    Table::extend(
        id::INTRINSICS,
        &[
            Member::Symbol("$iterator", id::SYMBOL_ITERATOR),
            Member::Symbol("$asyncIterator", id::SYMBOL_ASYNC_ITERATOR),
        ],
    ),
];

fn description(vm: &Vm, symbol: ObjId) -> Option<StrId> {
    if let Kind::Symbol { description, .. } = vm.object(symbol).kind { description } else { None }
}

/// SymbolDescriptiveString.
pub fn describe(vm: &mut Vm, symbol: ObjId) -> String {
    format!("Symbol({})", description(vm, symbol).map(|text| vm.text(text)).unwrap_or_default())
}

/// The symbol that `Symbol.for` has given for this description, if it has been asked.
pub fn find_registered(vm: &mut Vm, description: StrId) -> Option<ObjId> {
    let key = vm.strings.key(description);
    match vm.object(id::SYMBOL_REGISTRY).properties.get(key)?.slot {
        Slot::Data(Value::Symbol(symbol)) => Some(symbol),
        _ => None,
    }
}

pub fn is_registered(vm: &mut Vm, symbol: ObjId) -> bool {
    description(vm, symbol).is_some_and(|text| find_registered(vm, text) == Some(symbol))
}

fn construct(vm: &mut Vm, call: &Call) -> Completion {
    if call.new_target.is_some() {
        return Err(vm.error(ErrorKind::Type, "Symbol is not a constructor"));
    }
    let description = (call.arg(0) != Value::Undefined).then(|| vm.to_string(call.arg(0))).transpose()?;
    Ok(Value::Symbol(vm.alloc(None, Kind::Symbol { description, private: false })))
}

fn registered(vm: &mut Vm, call: &Call) -> Completion {
    let text = vm.to_string(call.arg(0))?;
    Ok(Value::Symbol(find_registered(vm, text).unwrap_or_else(|| {
        let (key, symbol) =
            (vm.strings.key(text), vm.alloc(None, Kind::Symbol { description: Some(text), private: false }));
        vm.put(id::SYMBOL_REGISTRY, key, Value::Symbol(symbol));
        symbol
    })))
}

fn key_for(vm: &mut Vm, call: &Call) -> Completion {
    if call.arg(0).as_object().is_some() {
        return Err(vm.type_error());
    }
    let symbol = this_symbol(vm, call.arg(0))?;
    Ok(description(vm, symbol).filter(|_| is_registered(vm, symbol)).map_or(Value::Undefined, Value::String))
}

fn value_of(vm: &mut Vm, call: &Call) -> Completion {
    this_primitive(vm, call.this, id::SYMBOL_PROTO)
}

fn this_symbol(vm: &mut Vm, this: Value) -> Completion<ObjId> {
    match this_primitive(vm, this, id::SYMBOL_PROTO)? {
        Value::Symbol(symbol) => Ok(symbol),
        _ => Err(vm.type_error()),
    }
}
