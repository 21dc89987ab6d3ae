//! `Date`. The present is a reading of the virtual clock; whatever depends on the zone or the locale is unknown.

use super::calendar::{self, Fields};
use super::failure::in_unknown_locale;
use super::{Member, Native, Table, id};
use crate::bytecode::ErrorKind;
use crate::machine::{Abort, Attributes, Call, ClockKind, Completion, Hint, Kind, Types, Value, Vm, name};

const TEXT: Types = Types::STRING.union(Types::TRUTHY);

/// The four methods for each field, which is given with the number of fields that its setter takes.
macro_rules! field_methods {
    ($($name:literal $index:literal $count:literal)*) => {
        &[
            $(
                Member::reads(concat!("get", $name), 0, Types::NUMBER, local_field),
                Member::reads(concat!("getUTC", $name), 0, Types::NUMBER, |vm, call| {
                    Ok(calendar::fields_of(known_time(vm, call.this)?)[$index].into())
                }),
                Member::aware(concat!("set", $name), $count, set_local_field),
                Member::aware(concat!("setUTC", $name), $count, |vm, call| set_fields(vm, call, $index, $count)),
            )*
        ]
    };
}

pub static TABLES: &[Table] = &[
    Table::class(
        id::DATE,
        Native::new("Date", 7, construct).aware(),
        id::DATE_PROTO,
        &[
            Member::aware("now", 0, |vm, _| Ok(vm.read_clock(ClockKind::Date))),
            Member::reads("parse", 1, Types::NUMBER, |vm, call| parse(vm, call.arg(0))),
            Member::reads("UTC", 7, Types::NUMBER, utc),
        ],
    ),
    Table::object(
        id::DATE_PROTO,
        &[
            Member::reads("getTime", 0, Types::NUMBER, |vm, call| time_value(vm, call.this)),
            Member::reads("valueOf", 0, Types::NUMBER, |vm, call| time_value(vm, call.this)),
            Member::aware("setTime", 1, |vm, call| {
                let time = clipped(vm, call.arg(0));
                store(vm, call.this, time)
            }),
            Member::reads("getUTCDay", 0, Types::NUMBER, |vm, call| {
                Ok(calendar::weekday(known_time(vm, call.this)?).into())
            }),
            Member::reads("getDay", 0, Types::NUMBER, local_field),
            Member::reads("getYear", 0, Types::NUMBER, local_field),
            Member::reads("getTimezoneOffset", 0, Types::NUMBER, local_field),
            Member::aware("setYear", 1, set_local_field),
            Member::reads("toISOString", 0, TEXT, to_iso_string),
            Member::reads("toJSON", 1, Types::STRING.union(Types::NULL), to_json),
            Member::reads("toUTCString", 0, TEXT, to_utc_string),
            Member::reads("toGMTString", 0, TEXT, to_utc_string),
            Member::reads("toString", 0, TEXT, local_text),
            Member::reads("toDateString", 0, TEXT, local_text),
            Member::reads("toTimeString", 0, TEXT, local_text),
            Member::reads("toLocaleString", 0, TEXT, locale_text),
            Member::reads("toLocaleDateString", 0, TEXT, locale_text),
            Member::reads("toLocaleTimeString", 0, TEXT, locale_text),
            Member::Keyed(
                id::SYMBOL_TO_PRIMITIVE,
                &Member::With(
                    Attributes::CONFIGURABLE,
                    &Member::reads("[Symbol.toPrimitive]", 1, Types::PRIMITIVE, to_primitive),
                ),
            ),
        ],
    ),
    Table::extend(
        id::DATE_PROTO,
        field_methods!("FullYear" 0 3 "Month" 1 2 "Date" 2 1 "Hours" 3 4 "Minutes" 4 3 "Seconds" 5 2 "Milliseconds" 6 1),
    ),
    Table::extend(id::GLOBAL, &[Member::Object("Date", id::DATE)]),
];

/// A date's time, which may be an unknown.
fn time_value(vm: &mut Vm, this: Value) -> Completion {
    let date = vm.require_object(this)?;
    match vm.object(date).kind {
        Kind::Date(_) if vm.object(date).is_vague() => Ok(vm.unknown(Types::NUMBER)),
        Kind::Date(time) => Ok(time),
        _ => Err(vm.type_error()),
    }
}

fn known_time(vm: &mut Vm, this: Value) -> Completion<f64> {
    time_value(vm, this).and_then(|time| vm.to_number(time))
}

fn or_unknown(vm: &mut Vm, time: Completion) -> Completion {
    if time == Err(Abort::Unknown) { Ok(vm.unknown(Types::NUMBER)) } else { time }
}

/// A reading of the clock stays one.
fn clipped(vm: &mut Vm, value: Value) -> Completion {
    if vm.reading_of(value).is_some() { Ok(value) } else { Ok(calendar::clip(vm.to_number(value)?).into()) }
}

fn store(vm: &mut Vm, this: Value, time: Completion) -> Completion {
    let time = or_unknown(vm, time)?;
    time_value(vm, this)?;
    let date = vm.require_object(this)?;
    vm.object_mut(date).kind = Kind::Date(time);
    Ok(time)
}

fn construct(vm: &mut Vm, call: &Call) -> Completion {
    if call.new_target.is_none() {
        return Ok(vm.unknown(TEXT));
    }
    let time = match call.args[..] {
        [] => Ok(vm.read_clock(ClockKind::Date)),
        [date] if matches!(vm.kind_of(date), Some(Kind::Date(_))) => time_value(vm, date),
        [value] => match vm.to_primitive_or_unknown(value, Hint::Default)? {
            text @ Value::String(_) => parse(vm, text),
            primitive => clipped(vm, primitive),
        },
        _ => utc(vm, call).and(Err(Abort::Unknown)),
    };
    let (time, proto) = (or_unknown(vm, time)?, vm.prototype_for(call.new_target, id::DATE_PROTO)?);
    Ok(vm.alloc(Some(proto), Kind::Date(time)).into())
}

fn parse(vm: &mut Vm, text: Value) -> Completion {
    calendar::parse(&vm.to_text(text)?).map(Value::Number).ok_or(Abort::Unknown)
}

/// Overwrites fields with the arguments, the first of which is required.
fn read_fields(vm: &mut Vm, call: &Call, fields: &mut [f64]) -> Completion<()> {
    for (index, field) in fields.iter_mut().enumerate().take(call.args.len().max(1)) {
        *field = vm.to_number(call.arg(index))?;
    }
    Ok(())
}

fn utc(vm: &mut Vm, call: &Call) -> Completion {
    let mut fields: Fields = [0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0];
    read_fields(vm, call, &mut fields)?;
    if (0.0..=99.0).contains(&fields[0].trunc()) {
        fields[0] = fields[0].trunc() + 1900.0;
    }
    Ok(calendar::time_of(fields).into())
}

fn set_fields(vm: &mut Vm, call: &Call, first: usize, count: usize) -> Completion {
    let time = known_time(vm, call.this).and_then(|time| {
        let mut fields = calendar::fields_of(if first == 0 && time.is_nan() { 0.0 } else { time });
        read_fields(vm, call, &mut fields[first..first + count]).map(|()| calendar::time_of(fields).into())
    });
    store(vm, call.this, time)
}

fn set_local_field(vm: &mut Vm, call: &Call) -> Completion {
    store(vm, call.this, Err(Abort::Unknown))
}

fn local_field(vm: &mut Vm, call: &Call) -> Completion {
    if known_time(vm, call.this)?.is_nan() { Ok(f64::NAN.into()) } else { Err(Abort::Unknown) }
}

fn local_text(vm: &mut Vm, call: &Call) -> Completion {
    local_field(vm, call).map(|_| vm.string("Invalid Date"))
}

fn locale_text(vm: &mut Vm, call: &Call) -> Completion {
    match local_text(vm, call) {
        Err(Abort::Unknown) => in_unknown_locale(vm, call),
        text => text,
    }
}

fn to_iso_string(vm: &mut Vm, call: &Call) -> Completion {
    let time = time_value(vm, call.this)?;
    // A reading of the clock is always valid.
    if time.is_unknown() && vm.reading_of(time).is_none() {
        vm.risk_failure()?;
    }
    match vm.to_number(time)? {
        time if time.is_nan() => Err(vm.error(ErrorKind::Range, "Invalid time value")),
        time => Ok(vm.string(&calendar::iso_text(time))),
    }
}

fn to_utc_string(vm: &mut Vm, call: &Call) -> Completion {
    match known_time(vm, call.this)? {
        time if time.is_nan() => local_text(vm, call),
        time => Ok(vm.string(&calendar::utc_text(time))),
    }
}

fn to_json(vm: &mut Vm, call: &Call) -> Completion {
    let object = vm.to_object(call.this)?.into();
    if matches!(vm.to_primitive(object, Hint::Number)?, Value::Number(time) if !time.is_finite()) {
        return Ok(Value::Null);
    }
    let key = vm.key("toISOString");
    vm.invoke(object, key, &[])
}

fn to_primitive(vm: &mut Vm, call: &Call) -> Completion {
    vm.require_object(call.this)?;
    let order = match &*vm.to_text(call.arg(0))? {
        "string" | "default" => [name::TO_STRING, name::VALUE_OF],
        "number" => [name::VALUE_OF, name::TO_STRING],
        _ => return Err(vm.type_error()),
    };
    for key in order {
        let method = vm.get(call.this, key)?;
        if vm.is_callable(method) || method.is_unknown() {
            let result = vm.call(method, call.this, &[])?;
            if result.as_object().is_none() {
                return Ok(result);
            }
        }
    }
    Err(vm.type_error())
}
