//! `Math`. A result is known only where `libm` gives the very bits that V8 does.

use std::f64::consts;

use super::table::Run;
use super::{Hosts, Member, Table, id};
use crate::bytecode::BinaryOp;
use crate::machine::{Abort, Call, Completion, Types, Value, Vm, to_int32};

const fn function(name: &'static str, length: u8, run: Run) -> Member {
    Member::reads(name, length, Types::NUMBER, run)
}

macro_rules! unary {
    ($name:literal, $apply:expr) => {
        function($name, 1, |vm, call| vm.to_number(call.arg(0)).map($apply).map(Value::Number))
    };
}

/// V8 rounds these functions in its own way, so only cases such as `Math.log10(100)` are known.
macro_rules! exact_cases {
    ($name:literal, $apply:expr) => {
        function($name, 1, |vm, call| {
            let x = vm.to_number(call.arg(0))?;
            let is_whole = |number: f64| !number.is_finite() || (number.fract() == 0.0 && number.abs() <= 1e9);
            Some($apply(x))
                .filter(|&y| y.is_nan() || (is_whole(x) && is_whole(y)))
                .map(Value::Number)
                .ok_or(Abort::Unknown)
        })
    };
}

pub static TABLES: &[Table] = &[
    Table::object(
        id::MATH,
        &[
            unary!("abs", f64::abs),
            function("floor", 1, |vm, call| rounded(vm, call.arg(0), f64::floor)),
            function("ceil", 1, |vm, call| rounded(vm, call.arg(0), f64::ceil)),
            function("trunc", 1, |vm, call| rounded(vm, call.arg(0), f64::trunc)),
            function("round", 1, |vm, call| rounded(vm, call.arg(0), round)),
            unary!("sign", |x| if x == 0.0 { x } else { x.signum() }),
            unary!("sqrt", f64::sqrt),
            unary!("fround", |x| f64::from(x as f32)),
            unary!("clz32", |x| f64::from(to_int32(x).leading_zeros())),
            exact_cases!("cbrt", libm::cbrt),
            exact_cases!("exp", libm::exp),
            exact_cases!("expm1", libm::expm1),
            exact_cases!("log", libm::log),
            exact_cases!("log1p", libm::log1p),
            exact_cases!("log2", libm::log2),
            exact_cases!("log10", libm::log10),
            exact_cases!("sin", libm::sin),
            exact_cases!("cos", libm::cos),
            exact_cases!("tan", libm::tan),
            unary!("asin", libm::asin),
            unary!("acos", libm::acos),
            unary!("atan", libm::atan),
            exact_cases!("sinh", libm::sinh),
            exact_cases!("cosh", libm::cosh),
            exact_cases!("tanh", libm::tanh),
            exact_cases!("asinh", libm::asinh),
            exact_cases!("acosh", libm::acosh),
            exact_cases!("atanh", libm::atanh),
            function("atan2", 2, |vm, call| match pair(vm, call)? {
                (y, x) if x * y == 0.0 || x.abs() == y.abs() => Ok(libm::atan2(y, x).into()),
                _ => Err(Abort::Unknown),
            }),
            function("pow", 2, |vm, call| {
                pair(vm, call).and_then(|(x, y)| vm.binary(BinaryOp::Pow, x.into(), y.into()))
            }),
            function("imul", 2, |vm, call| {
                pair(vm, call).map(|(x, y)| f64::from(to_int32(x).wrapping_mul(to_int32(y))).into())
            }),
            function("max", 2, |vm, call| extreme(vm, call, 1.0)),
            function("min", 2, |vm, call| extreme(vm, call, -1.0)),
            function("hypot", 2, hypot),
            function("random", 0, |vm, _| Ok(vm.number_between(0.0, 1.0))),
            Member::On(Hosts::MODERN, &[function("f16round", 1, |_, _| Err(Abort::Unknown))]),
            Member::On(Hosts::BROWSER, &[Member::Unmodelled("sumPrecise")]),
            Member::Number("E", consts::E),
            Member::Number("LN10", consts::LN_10),
            Member::Number("LN2", consts::LN_2),
            Member::Number("LOG10E", consts::LOG10_E),
            Member::Number("LOG2E", consts::LOG2_E),
            Member::Number("PI", consts::PI),
            Member::Number("SQRT1_2", consts::FRAC_1_SQRT_2),
            Member::Number("SQRT2", consts::SQRT_2),
            Member::Tag("Math"),
        ],
    ),
    Table::extend(id::GLOBAL, &[Member::Object("Math", id::MATH)]),
];

fn round(x: f64) -> f64 {
    let floor = x.floor();
    if x - floor >= 0.5 { floor + 1.0 } else { floor }.copysign(x)
}

fn rounded(vm: &mut Vm, value: Value, round: fn(f64) -> f64) -> Completion {
    let bounded = vm.round_duration(value, round).or_else(|| vm.map_random(value, round));
    bounded.map_or_else(|| Ok(round(vm.to_number(value)?).into()), Ok)
}

fn pair(vm: &mut Vm, call: &Call) -> Completion<(f64, f64)> {
    Ok((vm.to_number(call.arg(0))?, vm.to_number(call.arg(1))?))
}

/// The greatest argument, or with a `direction` of -1 the least.
fn extreme(vm: &mut Vm, call: &Call, direction: f64) -> Completion {
    if let [Value::Number(limit), duration] | [duration, Value::Number(limit)] = call.args[..]
        && let Some((least, most)) = vm.bounds_of_duration(duration)
        && (limit < least || limit > most)
    {
        return Ok(if (limit - least) * direction > 0.0 { limit.into() } else { duration });
    }
    let mut best = f64::NEG_INFINITY;
    for &arg in &call.args {
        let number = vm.to_number(arg)? * direction;
        if number.is_nan() || (!best.is_nan() && number.total_cmp(&best).is_gt()) {
            best = number;
        }
    }
    Ok((best * direction).into())
}

/// V8 scales by the largest argument and compensates the sum.
fn hypot(vm: &mut Vm, call: &Call) -> Completion {
    let sides = call.args.iter().map(|&arg| vm.to_number(arg).map(f64::abs)).collect::<Completion<Vec<_>>>()?;
    let largest = sides.iter().copied().fold(0.0, f64::max);
    if largest.is_infinite() || sides.iter().all(|&side| side == 0.0) {
        return Ok(largest.into());
    }
    let (mut sum, mut lost) = (0.0, 0.0);
    for side in sides {
        let term = (side / largest) * (side / largest) - lost;
        lost = ((sum + term) - sum) - term;
        sum += term;
    }
    Ok((f64::sqrt(sum) * largest).into())
}
