//! The language's global values and functions.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::failure::may_be_invalid;
use super::number::MAX_SAFE_INTEGER;
use super::table::Shape;
use super::text::{is_space, new_string};
use super::{Member, Native, Table, id};
use crate::bytecode::ErrorKind;
use crate::machine::{Abort, Attributes, Call, Completion, Types, Value, Vm, string_to_number, to_int32};

/// What gives a URI its structure.
const RESERVED: &[u8] = b";/?:@&=+$,#";
const IN_COMPONENT: AsciiSet = without(NON_ALPHANUMERIC, b"-_.!~*'()");
const IN_URI: AsciiSet = without(&IN_COMPONENT, RESERVED);

const fn without(set: &AsciiSet, bytes: &[u8]) -> AsciiSet {
    match bytes {
        [] => set.union(AsciiSet::EMPTY),
        [first, rest @ ..] => without(&set.remove(*first), rest),
    }
}

pub static TABLES: &[Table] = &[
    Table::new(id::PARSE_INT, Shape::Function(Native::new("parseInt", 2, parse_int).returning(Types::NUMBER)), &[]),
    Table::new(
        id::PARSE_FLOAT,
        Shape::Function(Native::new("parseFloat", 1, parse_float).returning(Types::NUMBER)),
        &[],
    ),
    Table::extend(
        id::GLOBAL,
        &[
            Member::With(Attributes::empty(), &Member::Value("undefined", Value::Undefined)),
            Member::Number("NaN", f64::NAN),
            Member::Number("Infinity", f64::INFINITY),
            Member::Object("parseInt", id::PARSE_INT),
            Member::Object("parseFloat", id::PARSE_FLOAT),
            Member::reads("isNaN", 1, Types::BOOLEAN, |vm, call| Ok(vm.to_number(call.arg(0))?.is_nan().into())),
            Member::reads("isFinite", 1, Types::BOOLEAN, |vm, call| Ok(vm.to_number(call.arg(0))?.is_finite().into())),
            Member::reads("encodeURI", 1, Types::STRING, |vm, call| encode(vm, call, &IN_URI)),
            Member::reads("encodeURIComponent", 1, Types::STRING, |vm, call| encode(vm, call, &IN_COMPONENT)),
            Member::reads("decodeURI", 1, Types::STRING, |vm, call| decode(vm, call, RESERVED)),
            Member::reads("decodeURIComponent", 1, Types::STRING, |vm, call| decode(vm, call, b"")),
        ],
    ),
];

fn parse_int(vm: &mut Vm, call: &Call) -> Completion {
    let (text, radix) = (vm.to_text(call.arg(0))?, to_int32(vm.to_number(call.arg(1))?) as u32);
    let text = text.trim_start_matches(is_space);
    let sign = if text.starts_with('-') { -1.0 } else { 1.0 };
    let text = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (text, radix) = match (radix, text.as_bytes()) {
        (0 | 16, [b'0', b'x' | b'X', ..]) => (&text[2..], 16),
        (0, _) => (text, 10),
        (2..=36, _) => (text, radix),
        _ => return Ok(f64::NAN.into()),
    };
    let digits = &text[..text.find(|digit: char| !digit.is_digit(radix)).unwrap_or(text.len())];
    let magnitude = match u64::from_str_radix(digits, radix) {
        _ if digits.is_empty() => f64::NAN,
        _ if radix == 10 => string_to_number(digits),
        Ok(whole) if radix.is_power_of_two() || whole <= MAX_SAFE_INTEGER as u64 => whole as f64,
        _ => return Err(Abort::Unknown),
    };
    Ok((sign * magnitude).into())
}

/// The number at the start of a text.
pub fn leading_float(text: &str) -> f64 {
    let text = text.trim_start_matches(is_space);
    let skip =
        |at: usize, bytes: &[u8]| at + usize::from(text.as_bytes().get(at).is_some_and(|byte| bytes.contains(byte)));
    let digits = |at: usize| at + text[at..].bytes().take_while(u8::is_ascii_digit).count();
    let start = skip(0, b"+-");
    if text[start..].starts_with("Infinity") {
        return string_to_number(&text[..start + "Infinity".len()]);
    }
    let mantissa = digits(skip(digits(start), b"."));
    let exponent = if skip(mantissa, b"eE") > mantissa { digits(skip(mantissa + 1, b"+-")) } else { mantissa };
    text[..exponent].parse().or_else(|_| text[..mantissa].parse()).unwrap_or(f64::NAN)
}

fn parse_float(vm: &mut Vm, call: &Call) -> Completion {
    Ok(leading_float(&vm.to_text(call.arg(0))?).into())
}

fn encode(vm: &mut Vm, call: &Call, escaped: &'static AsciiSet) -> Completion {
    let text = vm.to_text(call.arg(0))?;
    vm.charge(text.len() / 2)?;
    new_string(vm, &utf8_percent_encode(&text, escaped).to_string())
}

fn decode(vm: &mut Vm, call: &Call, kept: &[u8]) -> Completion {
    let text = vm.to_text(call.arg(0));
    let text = may_be_invalid(vm, text)?;
    vm.charge(text.len() / 2)?;
    // An escape that must stay is escaped again.
    let mut pieces = text.split('%');
    let start = pieces.next().unwrap_or_default().to_owned();
    let guarded = pieces.try_fold(start, |guarded, piece| {
        let byte = u8::from_str_radix(piece.get(..2).filter(|digits| !digits.starts_with('+'))?, 16).ok()?;
        Some(guarded + if kept.contains(&byte) { "%25" } else { "%" } + piece)
    });
    match guarded.as_deref().and_then(|guarded| percent_decode_str(guarded).decode_utf8().ok()) {
        Some(decoded) => new_string(vm, &decoded),
        None => Err(vm.error(ErrorKind::Uri, "URI malformed")),
    }
}
