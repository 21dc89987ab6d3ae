//! `BigInt`.

use num_bigint::BigInt;
use num_traits::FromPrimitive;

use super::failure::{in_unknown_locale, may_be_invalid};
use super::list::LONGEST;
use super::number::to_radix;
use super::text::new_string;
use super::wrapper::this_primitive;
use super::{Member, Native, Table, id};
use crate::bytecode::ErrorKind;
use crate::machine::{Call, Completion, Hint, Types, Value, Vm};

const BIG: Types = Types::SYMBOL_OR_BIG_INT;

pub static TABLES: &[Table] = &[
    Table::class(
        id::BIG_INT,
        Native::new("BigInt", 1, construct).returning(BIG),
        id::BIG_INT_PROTO,
        &[
            Member::reads("asUintN", 2, BIG, |vm, call| wrap(vm, call, false)),
            Member::reads("asIntN", 2, BIG, |vm, call| wrap(vm, call, true)),
        ],
    ),
    Table::object(
        id::BIG_INT_PROTO,
        &[
            Member::reads("toString", 0, Types::STRING, to_string),
            Member::reads("toLocaleString", 0, Types::STRING, in_unknown_locale),
            Member::reads("valueOf", 0, BIG, |vm, call| this_primitive(vm, call.this, id::BIG_INT_PROTO)),
            Member::Tag("BigInt"),
        ],
    ),
    Table::extend(id::GLOBAL, &[Member::Object("BigInt", id::BIG_INT)]),
];

fn to_big_int(vm: &mut Vm, value: Value) -> Completion<BigInt> {
    match vm.to_primitive(value, Hint::Number)? {
        Value::BigInt(big) => vm.charge(vm.big_int(big).bits() as usize / 256).map(|()| (*vm.big_int(big)).clone()),
        Value::Bool(flag) => Ok(flag.into()),
        Value::String(text) => vm.parse_big_int(text)?.ok_or_else(|| vm.unworded_error(ErrorKind::Syntax)),
        _ => Err(vm.type_error()),
    }
}

fn construct(vm: &mut Vm, call: &Call) -> Completion {
    if call.new_target.is_some() {
        return Err(vm.error(ErrorKind::Type, "BigInt is not a constructor"));
    }
    let given = vm.to_primitive(call.arg(0), Hint::Number);
    let big = match may_be_invalid(vm, given)? {
        Value::Number(number) => BigInt::from_f64(number)
            .filter(|_| number.fract() == 0.0)
            .ok_or_else(|| vm.unworded_error(ErrorKind::Range))?,
        primitive => to_big_int(vm, primitive)?,
    };
    vm.new_big_int(big)
}

fn wrap(vm: &mut Vm, call: &Call, signed: bool) -> Completion {
    let bits = vm.to_integer(call.arg(0))?;
    if !(0.0..=LONGEST as f64).contains(&bits) {
        return Err(vm.unworded_error(ErrorKind::Range));
    }
    let (big, bits) = (to_big_int(vm, call.arg(1))?, bits as u64);
    vm.charge(bits as usize / 16)?;
    let modulus = BigInt::from(1) << bits;
    let wrapped: BigInt = big & (&modulus - 1);
    vm.new_big_int(if signed && bits > 0 && wrapped.bit(bits - 1) { wrapped - modulus } else { wrapped })
}

fn to_string(vm: &mut Vm, call: &Call) -> Completion {
    let big = this_primitive(vm, call.this, id::BIG_INT_PROTO).and_then(|this| to_big_int(vm, this))?;
    let radix = to_radix(vm, call.arg(0))?;
    vm.charge((big.bits() as usize / 64).pow(2))?;
    new_string(vm, &big.to_str_radix(radix))
}
