//! `String`, apart from the methods that take a pattern.

use std::cmp::Ordering;

use super::array_iterator::{Cursor, UNKNOWN_ITERATOR};
use super::failure::{may_be_invalid, to_count};
use super::list::{List, position, relative};
use super::table::{Run, Shape};
use super::text::{Builder, Subject, is_space, new_string};
use super::wrapper::{this_primitive, wrap_if_constructed};
use super::{Hosts, Member, Native, Table, id, symbol};
use crate::bytecode::ErrorKind;
use crate::machine::{Abort, Call, Completion, Key, Kind, Types, Value, Vm, Yields, name, number_to_string, to_int32};

/// V8 refuses longer strings.
const LONGEST: f64 = 536_870_888.0;

const fn text(name: &'static str, length: u8, run: Run) -> Member {
    Member::reads(name, length, Types::STRING, run)
}

pub static TABLES: &[Table] = &[
    Table::class(
        id::STRING,
        Native::new("String", 1, construct).aware(),
        id::STRING_PROTO,
        &[text("fromCharCode", 1, from_char_code), text("fromCodePoint", 1, from_code_point), text("raw", 1, raw)],
    ),
    Table::new(
        id::STRING_PROTO,
        Shape::Boxed(|| Value::String(name::EMPTY_STRING)),
        &[
            Member::Number("length", 0.0),
            text("toString", 0, |vm, call| this_primitive(vm, call.this, id::STRING_PROTO)),
            text("valueOf", 0, |vm, call| this_primitive(vm, call.this, id::STRING_PROTO)),
            text("charAt", 1, char_at),
            Member::reads("charCodeAt", 1, Types::NUMBER, |vm, call| code_at(vm, call, false)),
            Member::reads("codePointAt", 1, Types::NUMBER.union(Types::UNDEFINED), |vm, call| code_at(vm, call, true)),
            text("concat", 1, concat),
            Member::reads("indexOf", 1, Types::NUMBER, index_of),
            Member::reads("lastIndexOf", 1, Types::NUMBER, last_index_of),
            Member::reads("includes", 1, Types::BOOLEAN, |vm, call| {
                test_part(vm, call, false, |text, at, part| text[at..].contains(part))
            }),
            Member::reads("startsWith", 1, Types::BOOLEAN, |vm, call| {
                test_part(vm, call, false, |text, at, part| text[at..].starts_with(part))
            }),
            Member::reads("endsWith", 1, Types::BOOLEAN, |vm, call| {
                test_part(vm, call, true, |text, at, part| text[..at].ends_with(part))
            }),
            text("slice", 2, slice),
            text("substring", 2, substring),
            text("substr", 2, substr),
            text("repeat", 1, repeat),
            text("padStart", 1, |vm, call| pad(vm, call, true)),
            text("padEnd", 1, |vm, call| pad(vm, call, false)),
            text("trim", 0, |vm, call| convert(vm, call, |text| text.trim_matches(is_space).into())),
            text("trimStart", 0, trim_start),
            text("trimLeft", 0, trim_start),
            text("trimEnd", 0, trim_end),
            text("trimRight", 0, trim_end),
            text("toLowerCase", 0, |vm, call| convert(vm, call, str::to_lowercase)),
            text("toUpperCase", 0, |vm, call| convert(vm, call, str::to_uppercase)),
            text("toLocaleLowerCase", 0, |vm, call| convert_in_any_locale(vm, call, str::to_lowercase)),
            text("toLocaleUpperCase", 0, |vm, call| convert_in_any_locale(vm, call, str::to_uppercase)),
            text("normalize", 0, normalize),
            Member::reads("localeCompare", 1, Types::NUMBER, locale_compare),
            Member::Keyed(id::SYMBOL_ITERATOR, &Member::reads("[Symbol.iterator]", 0, UNKNOWN_ITERATOR, iterator)),
            Member::Unmodelled("anchor big blink bold fixed fontcolor fontsize italics link small strike sub sup"),
            Member::On(
                Hosts::MODERN,
                &[
                    Member::reads("at", 1, Types::STRING.union(Types::UNDEFINED), at),
                    Member::reads("isWellFormed", 0, Types::BOOLEAN, |vm, call| {
                        Subject::this(vm, call.this).map(|_| true.into())
                    }),
                    text("toWellFormed", 0, |vm, call| convert(vm, call, str::to_owned)),
                ],
            ),
        ],
    ),
    Table::object(
        id::STRING_ITERATOR_PROTO,
        &[Member::reads("next", 0, UNKNOWN_ITERATOR, next), Member::Tag("String Iterator")],
    )
    .inheriting(id::ITERATOR_PROTO),
    Table::extend(id::GLOBAL, &[Member::Object("String", id::STRING)]),
];

/// ToString, where an unknown gives an unknown string.
pub fn string_or_unknown(vm: &mut Vm, value: Value) -> Completion {
    match vm.to_string(value) {
        Err(Abort::Unknown) if vm.types_of(value) & Types::ANY == Types::STRING => Ok(value),
        Err(Abort::Unknown) => Ok(vm.unknown(Types::STRING)),
        text => text.map(Value::String),
    }
}

fn construct(vm: &mut Vm, call: &Call) -> Completion {
    let text = match call.args.first() {
        None => vm.string(""),
        Some(&Value::Symbol(given)) if call.new_target.is_none() => {
            let text = symbol::describe(vm, given);
            vm.string(&text)
        }
        Some(&value) => string_or_unknown(vm, value)?,
    };
    wrap_if_constructed(vm, call, text, id::STRING_PROTO)
}

fn from_units(vm: &mut Vm, units: &[u16]) -> Completion {
    new_string(vm, &String::from_utf16(units).map_err(|_| Abort::Unknown)?)
}

fn from_char_code(vm: &mut Vm, call: &Call) -> Completion {
    let units = call.args.iter().map(|&code| Ok(to_int32(vm.to_number(code)?) as u16));
    let units = units.collect::<Completion<Vec<_>>>()?;
    from_units(vm, &units)
}

fn from_code_point(vm: &mut Vm, call: &Call) -> Completion {
    let mut units = Vec::new();
    for &code in &call.args {
        let code = vm.to_number(code)?;
        if code.fract() != 0.0 || !(0.0..=f64::from(char::MAX as u32)).contains(&code) {
            return Err(vm.unworded_error(ErrorKind::Range));
        }
        match char::from_u32(code as u32) {
            Some(character) => units.extend_from_slice(character.encode_utf16(&mut [0; 2])),
            None => units.push(code as u16),
        }
    }
    from_units(vm, &units)
}

fn raw(vm: &mut Vm, call: &Call) -> Completion {
    let template = vm.to_object(call.arg(0))?;
    let parts = vm.get(template.into(), name::RAW)?;
    let (parts, mut result) = (List::of(vm, parts)?, Builder::default());
    for index in 0..parts.length {
        if let Some(&substitution) = call.args.get(index as usize).filter(|_| index > 0) {
            result.push_value(vm, substitution)?;
        }
        let part = parts.get(vm, index)?;
        result.push_value(vm, part)?;
    }
    Ok(result.finish(vm))
}

fn char_at(vm: &mut Vm, call: &Call) -> Completion {
    let (subject, index) = (Subject::this(vm, call.this)?, vm.to_integer(call.arg(0))?);
    if (0.0..subject.length as f64).contains(&index) {
        Ok(vm.character_at(subject.id, index as u32))
    } else {
        new_string(vm, "")
    }
}

fn at(vm: &mut Vm, call: &Call) -> Completion {
    let subject = Subject::this(vm, call.this)?;
    let index = position(vm, call.arg(0), subject.length)?;
    Ok(index.map_or(Value::Undefined, |index| vm.character_at(subject.id, index as u32)))
}

fn code_at(vm: &mut Vm, call: &Call, whole: bool) -> Completion {
    let (subject, index) = (Subject::this(vm, call.this)?, vm.to_integer(call.arg(0))?);
    let (byte, second_half) = vm.strings.locate(subject.id, index as usize);
    Ok(match subject.text[byte..].chars().next().filter(|_| index >= 0.0) {
        None if whole => Value::Undefined,
        None => f64::NAN.into(),
        Some(character) if whole && !second_half => f64::from(character as u32).into(),
        Some(character) => f64::from(character.encode_utf16(&mut [0; 2])[usize::from(second_half)]).into(),
    })
}

fn concat(vm: &mut Vm, call: &Call) -> Completion {
    let first = Subject::this(vm, call.this)?.id;
    let joined =
        call.args.iter().try_fold(first, |joined, &part| vm.to_string(part).and_then(|part| vm.concat(joined, part)));
    joined.map(Value::String)
}

fn clamped(vm: &mut Vm, value: Value, subject: &Subject, default: u64) -> Completion<u64> {
    Ok(if value == Value::Undefined { default } else { (vm.to_integer(value)? as u64).min(subject.length) })
}

fn found_at(vm: &mut Vm, subject: &Subject, byte: Option<usize>) -> Completion {
    Ok(byte.map_or(Value::Number(-1.0), |byte| subject.unit_at(vm, byte).into()))
}

fn index_of(vm: &mut Vm, call: &Call) -> Completion {
    let (subject, part) = (Subject::this(vm, call.this)?, vm.to_text(call.arg(0))?);
    let start = clamped(vm, call.arg(1), &subject, 0)?;
    let start = subject.byte_at(vm, start)?;
    let offset = subject.text[start..].find(&*part);
    vm.charge(offset.unwrap_or(subject.text.len() - start) / 16)?;
    found_at(vm, &subject, offset.map(|offset| start + offset))
}

fn last_index_of(vm: &mut Vm, call: &Call) -> Completion {
    let (subject, part) = (Subject::this(vm, call.this)?, vm.to_text(call.arg(0))?);
    let last = vm.to_number(call.arg(1))?;
    let last = subject.byte_at(vm, if last.is_nan() { u64::MAX } else { last as u64 })?;
    let searched = &subject.text.as_bytes()[..subject.text.len().min(last + part.len())];
    vm.charge(searched.len() / 16)?;
    found_at(vm, &subject, memchr::memmem::rfind(searched, part.as_bytes()))
}

/// IsRegExp.
pub fn is_reg_exp(vm: &mut Vm, value: Value) -> Completion<bool> {
    let Value::Object(object) = value else { return Ok(false) };
    match vm.get(value, Key::Symbol(id::SYMBOL_MATCH))? {
        Value::Undefined => Ok(matches!(vm.object(object).kind, Kind::RegExp { .. })),
        matcher => vm.truthy(matcher),
    }
}

fn test_part(vm: &mut Vm, call: &Call, from_end: bool, test: fn(&str, usize, &str) -> bool) -> Completion {
    let subject = Subject::this(vm, call.this)?;
    if is_reg_exp(vm, call.arg(0))? {
        return Err(vm.type_error());
    }
    let part = vm.to_text(call.arg(0))?;
    let at = clamped(vm, call.arg(1), &subject, if from_end { subject.length } else { 0 })?;
    let at = subject.byte_at(vm, at)?;
    vm.charge(subject.text.len() / 32).map(|()| test(&subject.text, at, &part).into())
}

fn slice(vm: &mut Vm, call: &Call) -> Completion {
    let subject = Subject::this(vm, call.this)?;
    let start = relative(vm, call.arg(0), subject.length, 0)?;
    let end = relative(vm, call.arg(1), subject.length, subject.length)?;
    subject.slice(vm, start, end)
}

fn substring(vm: &mut Vm, call: &Call) -> Completion {
    let subject = Subject::this(vm, call.this)?;
    let (start, end) = (clamped(vm, call.arg(0), &subject, 0)?, clamped(vm, call.arg(1), &subject, subject.length)?);
    subject.slice(vm, start.min(end), start.max(end))
}

fn substr(vm: &mut Vm, call: &Call) -> Completion {
    let subject = Subject::this(vm, call.this)?;
    let start = relative(vm, call.arg(0), subject.length, 0)?;
    let count = clamped(vm, call.arg(1), &subject, subject.length)?;
    subject.slice(vm, start, start + count)
}

fn repeated(vm: &mut Vm, part: &Subject, count: f64) -> Completion<String> {
    if part.length as f64 * count > LONGEST {
        return Err(vm.error(ErrorKind::Range, "Invalid string length"));
    }
    let count = if part.length == 0 { 0 } else { count as usize };
    vm.check_memory(2 * part.text.len() * count).map(|()| part.text.repeat(count))
}

fn repeat(vm: &mut Vm, call: &Call) -> Completion {
    let (subject, count) = (Subject::this(vm, call.this)?, to_count(vm, call.arg(0))?);
    if count < 0.0 || count.is_infinite() {
        return Err(match call.arg(0) {
            Value::Number(given) => {
                vm.error(ErrorKind::Range, &format!("Invalid count value: {}", number_to_string(given)))
            }
            _ => vm.unworded_error(ErrorKind::Range),
        });
    }
    let text = repeated(vm, &subject, count)?;
    new_string(vm, &text)
}

fn pad(vm: &mut Vm, call: &Call, at_start: bool) -> Completion {
    let subject = Subject::this(vm, call.this)?;
    let missing = (vm.to_integer(call.arg(0))? as u64).saturating_sub(subject.length);
    let filler = if call.arg(1) == Value::Undefined || missing == 0 { new_string(vm, " ")? } else { call.arg(1) };
    let filler = Subject::of(vm, filler)?;
    let Some(count) = missing.checked_div(filler.length) else { return Ok(Value::String(subject.id)) };
    let padding = repeated(vm, &filler, count as f64)? + &filler.text[..filler.byte_at(vm, missing % filler.length)?];
    new_string(vm, &if at_start { padding + &subject.text } else { [&*subject.text, &padding].concat() })
}

fn convert(vm: &mut Vm, call: &Call, change: fn(&str) -> String) -> Completion {
    let subject = Subject::this(vm, call.this)?;
    vm.charge(subject.text.len() / 8)?;
    new_string(vm, &change(&subject.text))
}

fn trim_start(vm: &mut Vm, call: &Call) -> Completion {
    convert(vm, call, |text| text.trim_start_matches(is_space).into())
}

fn trim_end(vm: &mut Vm, call: &Call) -> Completion {
    convert(vm, call, |text| text.trim_end_matches(is_space).into())
}

/// Only ASCII text, with no options, needs no Unicode tables.
fn convert_in_any_locale(vm: &mut Vm, call: &Call, change: fn(&str) -> String) -> Completion {
    let subject = Subject::this(vm, call.this)?;
    if subject.is_ascii() && call.args.is_empty() {
        new_string(vm, &change(&subject.text))
    } else {
        Err(Abort::Unknown)
    }
}

/// No form changes ASCII.
fn normalize(vm: &mut Vm, call: &Call) -> Completion {
    let subject = Subject::this(vm, call.this)?;
    if call.arg(0) != Value::Undefined {
        let form = vm.to_text(call.arg(0));
        if !matches!(&*may_be_invalid(vm, form)?, "NFC" | "NFD" | "NFKC" | "NFKD") {
            return Err(vm.unworded_error(ErrorKind::Range));
        }
    }
    if subject.is_ascii() { Ok(Value::String(subject.id)) } else { Err(Abort::Unknown) }
}

/// The root collation of letters, digits and spaces: case only breaks ties, with lower case first.
fn locale_compare(vm: &mut Vm, call: &Call) -> Completion {
    let (a, b) = (Subject::this(vm, call.this)?.text, vm.to_text(call.arg(0))?);
    vm.charge((a.len() + b.len()) / 4)?;
    let is_plain = |text: &str| text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b' ');
    let order = match a == b {
        true => Ordering::Equal,
        false if call.args.len() > 1 || !is_plain(&a) || !is_plain(&b) => return Err(Abort::Unknown),
        false => a.to_ascii_lowercase().cmp(&b.to_ascii_lowercase()).then_with(|| b.cmp(&a)),
    };
    Ok(f64::from(order as i8).into())
}

fn iterator(vm: &mut Vm, call: &Call) -> Completion {
    let source = Value::String(Subject::this(vm, call.this)?.id);
    Ok(Cursor::start(vm, id::STRING_ITERATOR_PROTO, source, Yields::Values))
}

/// The cursor counts bytes.
fn next(vm: &mut Vm, call: &Call) -> Completion {
    let cursor = Cursor::of(vm, call.this, id::STRING_ITERATOR_PROTO)?;
    let Value::String(source) = cursor.source else { return cursor.finish(vm) };
    let rest = vm.text(source);
    let Some(character) = rest.get(cursor.next as usize..).and_then(|rest| rest.chars().next()) else {
        return cursor.finish(vm);
    };
    let item = new_string(vm, character.encode_utf8(&mut [0; 4]))?;
    cursor.advance(vm, cursor.next + character.len_utf8() as u32, item, item)
}
