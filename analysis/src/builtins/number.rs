//! `Number` and `Boolean`.

use num_traits::ToPrimitive;

use super::failure::{in_unknown_locale, to_count};
use super::table::Shape;
use super::text::new_string;
use super::wrapper::{this_primitive, wrap_if_constructed};
use super::{Member, Native, Table, id};
use crate::bytecode::{ErrorKind, UnaryOp};
use crate::machine::{Abort, Call, Completion, Hint, Types, Value, Vm, number_to_string};

pub const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;
const DIGITS: Types = Types::STRING.union(Types::TRUTHY);

pub static TABLES: &[Table] = &[
    Table::class(
        id::NUMBER,
        Native::new("Number", 1, construct).aware(),
        id::NUMBER_PROTO,
        &[
            Member::reads("isFinite", 1, Types::BOOLEAN, |vm, call| test(vm, call, f64::is_finite)),
            Member::reads("isNaN", 1, Types::BOOLEAN, |vm, call| test(vm, call, f64::is_nan)),
            Member::reads("isInteger", 1, Types::BOOLEAN, |vm, call| test(vm, call, |number| number.fract() == 0.0)),
            Member::reads("isSafeInteger", 1, Types::BOOLEAN, |vm, call| {
                test(vm, call, |number| number.fract() == 0.0 && number.abs() <= MAX_SAFE_INTEGER)
            }),
            Member::Object("parseFloat", id::PARSE_FLOAT),
            Member::Object("parseInt", id::PARSE_INT),
            Member::Number("MAX_VALUE", f64::MAX),
            Member::Number("MIN_VALUE", 5e-324),
            Member::Number("NaN", f64::NAN),
            Member::Number("NEGATIVE_INFINITY", f64::NEG_INFINITY),
            Member::Number("POSITIVE_INFINITY", f64::INFINITY),
            Member::Number("MAX_SAFE_INTEGER", MAX_SAFE_INTEGER),
            Member::Number("MIN_SAFE_INTEGER", -MAX_SAFE_INTEGER),
            Member::Number("EPSILON", f64::EPSILON),
        ],
    ),
    Table::new(
        id::NUMBER_PROTO,
        Shape::Boxed(|| Value::Number(0.0)),
        &[
            Member::reads("toString", 1, DIGITS, to_string),
            Member::reads("toFixed", 1, DIGITS, to_fixed),
            Member::reads("toExponential", 1, DIGITS, to_exponential),
            Member::reads("toPrecision", 1, DIGITS, to_precision),
            Member::reads("toLocaleString", 0, DIGITS, in_unknown_locale),
            Member::reads("valueOf", 0, Types::NUMBER, |vm, call| this_primitive(vm, call.this, id::NUMBER_PROTO)),
        ],
    ),
    Table::class(id::BOOLEAN, Native::new("Boolean", 1, construct_boolean).aware(), id::BOOLEAN_PROTO, &[]),
    Table::new(
        id::BOOLEAN_PROTO,
        Shape::Boxed(|| Value::Bool(false)),
        &[
            Member::reads("toString", 0, DIGITS, |vm, call| {
                this_primitive(vm, call.this, id::BOOLEAN_PROTO).and_then(|flag| vm.to_string(flag)).map(Value::String)
            }),
            Member::reads("valueOf", 0, Types::BOOLEAN, |vm, call| this_primitive(vm, call.this, id::BOOLEAN_PROTO)),
        ],
    ),
    Table::extend(id::GLOBAL, &[Member::Object("Number", id::NUMBER), Member::Object("Boolean", id::BOOLEAN)]),
];

fn construct(vm: &mut Vm, call: &Call) -> Completion {
    let given = call.args.first().copied().unwrap_or(Value::Number(0.0));
    let number = match vm.to_primitive_or_unknown(given, Hint::Number)? {
        Value::BigInt(big) => vm.big_int(big).to_f64().unwrap_or(f64::NAN).into(),
        primitive => vm.unary(UnaryOp::Plus, primitive)?,
    };
    wrap_if_constructed(vm, call, number, id::NUMBER_PROTO)
}

fn construct_boolean(vm: &mut Vm, call: &Call) -> Completion {
    let flag = vm.unary(UnaryOp::Not, call.arg(0)).and_then(|negated| vm.unary(UnaryOp::Not, negated))?;
    wrap_if_constructed(vm, call, flag, id::BOOLEAN_PROTO)
}

fn test(vm: &mut Vm, call: &Call, holds: fn(f64) -> bool) -> Completion {
    match call.arg(0) {
        Value::Number(number) => Ok(holds(number).into()),
        value if vm.types_of(value).contains(Types::NUMBER) => Err(Abort::Unknown),
        _ => Ok(false.into()),
    }
}

fn this_number(vm: &mut Vm, call: &Call) -> Completion<f64> {
    this_primitive(vm, call.this, id::NUMBER_PROTO).and_then(|number| vm.to_number(number))
}

pub fn to_radix(vm: &mut Vm, value: Value) -> Completion<u32> {
    match if value == Value::Undefined { 10.0 } else { to_count(vm, value)? } {
        radix @ 2.0..=36.0 => Ok(radix as u32),
        _ => Err(vm.error(ErrorKind::Range, "toString() radix argument must be between 2 and 36")),
    }
}

fn to_string(vm: &mut Vm, call: &Call) -> Completion {
    let (number, radix) = (this_number(vm, call)?, to_radix(vm, call.arg(0))?);
    if radix == 10 || !number.is_finite() {
        return Ok(vm.string(&number_to_string(number)));
    }
    // V8 rounds the other cases in a way of its own.
    if number.abs() > MAX_SAFE_INTEGER + 1.0 || (number.fract() != 0.0 && radix != 2) {
        return Err(Abort::Unknown);
    }
    let whole = num_bigint::BigUint::from(number.abs() as u64).to_str_radix(radix);
    let mut fraction = number.abs().fract();
    let mut text = format!("{}{whole}{}", sign(number), if fraction > 0.0 { "." } else { "" });
    while fraction > 0.0 {
        text.push(if fraction >= 0.5 { '1' } else { '0' });
        fraction = (fraction * 2.0).fract();
    }
    new_string(vm, &text)
}

fn sign(number: f64) -> &'static str {
    if number < 0.0 { "-" } else { "" }
}

fn to_fixed(vm: &mut Vm, call: &Call) -> Completion {
    let (number, places) = (this_number(vm, call)?, to_count(vm, call.arg(0))?);
    if !(0.0..=100.0).contains(&places) {
        return Err(vm.error(ErrorKind::Range, "toFixed() digits argument must be between 0 and 100"));
    }
    Ok(vm.string(ryu_js::Buffer::new().format_to_fixed(number, places as u8)))
}

/// So many significant digits, or as few as identify the number, and the power of ten of the first.
fn significant_digits(number: f64, count: Option<usize>) -> (String, i32) {
    /// No double has more.
    const EXACT_DIGITS: usize = 770;
    let magnitude = number.abs();
    let text = count.map_or_else(|| format!("{magnitude:e}"), |_| format!("{magnitude:.EXACT_DIGITS$e}"));
    let (mantissa, exponent) = text.split_once('e').unwrap_or_default();
    let (mut digits, exponent) = (mantissa.replace('.', ""), exponent.parse().unwrap_or(0));
    // Rust rounds a tie to even; JavaScript rounds it up.
    let Some(count) = count else { return (digits, exponent) };
    if digits.split_off(count).as_str() < "5" {
        return (digits, exponent);
    }
    match digits.trim_end_matches('9').as_bytes().split_last() {
        Some((last, kept)) => {
            (format!("{:0<count$}", format!("{}{}", &digits[..kept.len()], char::from(last + 1))), exponent)
        }
        None => (format!("{:0<count$}", "1"), exponent + 1),
    }
}

fn with_point(digits: &str, whole: usize) -> String {
    if whole < digits.len() { format!("{}.{}", &digits[..whole], &digits[whole..]) } else { digits.to_owned() }
}

fn to_exponential(vm: &mut Vm, call: &Call) -> Completion {
    let (number, places) = (this_number(vm, call)?, to_count(vm, call.arg(0))?);
    if !number.is_finite() {
        return Ok(vm.string(&number_to_string(number)));
    } else if !(0.0..=100.0).contains(&places) {
        return Err(vm.error(ErrorKind::Range, "toExponential() argument must be between 0 and 100"));
    }
    vm.charge(200)?;
    let (digits, exponent) =
        significant_digits(number, (call.arg(0) != Value::Undefined).then_some(places as usize + 1));
    Ok(vm.string(&format!("{}{}e{exponent:+}", sign(number), with_point(&digits, 1))))
}

fn to_precision(vm: &mut Vm, call: &Call) -> Completion {
    let (number, count) = (this_number(vm, call)?, to_count(vm, call.arg(0))?);
    if !number.is_finite() || call.arg(0) == Value::Undefined {
        return Ok(vm.string(&number_to_string(number)));
    } else if !(1.0..=100.0).contains(&count) {
        return Err(vm.error(ErrorKind::Range, "toPrecision() argument must be between 1 and 100"));
    }
    vm.charge(200)?;
    let (digits, exponent) = significant_digits(number, Some(count as usize));
    let text = match exponent {
        _ if exponent < -6 || exponent >= count as i32 => format!("{}e{exponent:+}", with_point(&digits, 1)),
        0.. => with_point(&digits, exponent as usize + 1),
        _ => format!("0.{}{digits}", "0".repeat((-exponent - 1) as usize)),
    };
    Ok(vm.string(&format!("{}{text}", sign(number))))
}
