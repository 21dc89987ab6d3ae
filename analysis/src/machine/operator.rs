//! Unary and binary operators on known values.

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_traits::{FromPrimitive, Num, Signed, ToPrimitive, Zero};

use super::{Abort, Completion, Flags, Hint, Key, Kind, StrId, Value, Vm, name, to_int32};
use crate::builtins::id;
use crate::bytecode::{BinaryOp, ErrorKind, UnaryOp};

/// `None` for the two operators that need an object.
#[inline(always)]
pub fn on_numbers(op: BinaryOp, a: f64, b: f64) -> Option<Value> {
    let int = |result: i32| Value::Number(f64::from(result));
    Some(match op {
        BinaryOp::Add => Value::Number(a + b),
        BinaryOp::Sub => Value::Number(a - b),
        BinaryOp::Mul => Value::Number(a * b),
        BinaryOp::Div => Value::Number(a / b),
        BinaryOp::Rem => Value::Number(remainder(a, b)),
        BinaryOp::Pow if b.is_nan() || (a.abs() == 1.0 && b.is_infinite()) => Value::Number(f64::NAN),
        BinaryOp::Pow => Value::Number(a.powf(b)),
        BinaryOp::BitAnd => int(to_int32(a) & to_int32(b)),
        BinaryOp::BitOr => int(to_int32(a) | to_int32(b)),
        BinaryOp::BitXor => int(to_int32(a) ^ to_int32(b)),
        BinaryOp::Shl => int(to_int32(a).wrapping_shl(to_int32(b) as u32)),
        BinaryOp::Shr => int(to_int32(a).wrapping_shr(to_int32(b) as u32)),
        BinaryOp::UShr => Value::Number(f64::from((to_int32(a) as u32).wrapping_shr(to_int32(b) as u32))),
        BinaryOp::Eq | BinaryOp::StrictEq => Value::Bool(a == b),
        BinaryOp::NotEq | BinaryOp::StrictNotEq => Value::Bool(a != b),
        BinaryOp::Lt => Value::Bool(a < b),
        BinaryOp::LtEq => Value::Bool(a <= b),
        BinaryOp::Gt => Value::Bool(a > b),
        BinaryOp::GtEq => Value::Bool(a >= b),
        BinaryOp::In | BinaryOp::InstanceOf => return None,
    })
}

/// Floating-point remainder is many times slower than the integer one.
#[inline]
fn remainder(a: f64, b: f64) -> f64 {
    let (whole_a, whole_b) = (a as i64, b as i64);
    if whole_a > 0 && whole_b > 0 && whole_a as f64 == a && whole_b as f64 == b && a.max(b) < 9e15 {
        (whole_a % whole_b) as f64
    } else {
        a % b
    }
}

impl Vm<'_> {
    pub fn unary(&mut self, op: UnaryOp, value: Value) -> Completion {
        if let Some(result) = self.unary_on_unknown(op, value) {
            return Ok(result);
        }
        let operand = match op {
            UnaryOp::Not => return Ok(Value::Bool(!self.truthy(value)?)),
            UnaryOp::TypeOf => {
                let kind = self.type_of(value);
                return Ok(Value::String(self.strings.intern(kind)));
            }
            _ => self.to_primitive_or_unknown(value, Hint::Number)?,
        };
        if let Some(result) = self.unary_on_unknown(op, operand) {
            return Ok(result);
        }
        if let (Value::BigInt(number), true) = (operand, op != UnaryOp::Plus) {
            let number = &*self.big_int(number);
            return self.new_big_int(match op {
                UnaryOp::Negate => -number,
                UnaryOp::BitNot => !number,
                UnaryOp::Increment => number + 1,
                UnaryOp::Decrement => number - 1,
                _ => return Ok(operand),
            });
        }
        let number = self.to_number(operand)?;
        Ok(Value::Number(match op {
            UnaryOp::Negate => -number,
            UnaryOp::BitNot => f64::from(!to_int32(number)),
            UnaryOp::Increment => number + 1.0,
            UnaryOp::Decrement => number - 1.0,
            _ => number,
        }))
    }

    /// For a known value.
    pub fn type_of(&self, value: Value) -> &'static str {
        match value {
            Value::Bool(_) => "boolean",
            Value::Number(_) => "number",
            Value::String(_) => "string",
            Value::BigInt(_) => "bigint",
            Value::Symbol(_) => "symbol",
            Value::Object(_) if self.is_callable(value) => "function",
            Value::Object(_) | Value::Null => "object",
            Value::Undefined | Value::Hole | Value::Unknown(_) => "undefined",
        }
    }

    /// The result is an unknown value, not an abort, where an operand is unknown.
    pub fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Completion {
        match self.binary_on_known(op, a, b) {
            Err(Abort::Unknown) => self.binary_on_unknown(op, a, b),
            result => result,
        }
    }

    fn binary_on_known(&mut self, op: BinaryOp, a: Value, b: Value) -> Completion {
        let hint = match op {
            BinaryOp::StrictEq => return self.strict_equals(a, b).map(Value::Bool),
            BinaryOp::StrictNotEq => return Ok(Value::Bool(!self.strict_equals(a, b)?)),
            BinaryOp::Eq => return self.loose_equals(a, b).map(Value::Bool),
            BinaryOp::NotEq => return Ok(Value::Bool(!self.loose_equals(a, b)?)),
            BinaryOp::InstanceOf => return self.instance_of(a, b).map(Value::Bool),
            BinaryOp::In => {
                if b.is_unknown() {
                    self.to_primitive(a, Hint::String)?;
                }
                let object = self.require_object(b)?;
                let key = self.to_key(a)?;
                return self.has(object, key).map(Value::Bool);
            }
            BinaryOp::Add => Hint::Default,
            _ => Hint::Number,
        };
        let compares = matches!(op, BinaryOp::Lt | BinaryOp::LtEq | BinaryOp::Gt | BinaryOp::GtEq);
        let mut a = self.to_primitive_or_unknown(a, hint)?;
        if op != BinaryOp::Add && !compares && !a.is_unknown() {
            a = self.to_numeric(a)?;
        }
        let b = self.to_primitive_or_unknown(b, hint)?;
        if a.is_unknown() || b.is_unknown() {
            return self.binary_on_unknown(op, a, b);
        }
        if compares {
            return Ok(Value::Bool(self.compare(a, b)?.is_some_and(|order| match op {
                BinaryOp::Lt => order.is_lt(),
                BinaryOp::LtEq => order.is_le(),
                BinaryOp::Gt => order.is_gt(),
                _ => order.is_ge(),
            })));
        }
        if op == BinaryOp::Add && (matches!(a, Value::String(_)) || matches!(b, Value::String(_))) {
            let (a, b) = (self.to_string(a)?, self.to_string(b)?);
            return self.concat(a, b).map(Value::String);
        }
        match (self.to_numeric(a)?, self.to_numeric(b)?) {
            (Value::Number(a), Value::Number(b)) => on_numbers(op, a, b).ok_or(Abort::Unknown),
            (Value::BigInt(a), Value::BigInt(b)) => self.on_big_ints(op, &self.big_int(a), &self.big_int(b)),
            _ => Err(self.error(ErrorKind::Type, "Cannot mix BigInt and other types, use explicit conversions")),
        }
    }

    pub fn concat(&mut self, a: StrId, b: StrId) -> Completion<StrId> {
        self.check_memory(self.strings.bytes(a) as usize + self.strings.bytes(b) as usize)?;
        self.charge(8)?;
        Ok(self.strings.concat(a, b))
    }

    fn on_big_ints(&mut self, op: BinaryOp, a: &BigInt, b: &BigInt) -> Completion {
        let words = |number: &BigInt| number.bits() as usize / 64 + 1;
        let count = b.magnitude().to_usize().unwrap_or(usize::MAX);
        let shifts_left = (op == BinaryOp::Shl) != b.is_negative();
        self.charge(match op {
            BinaryOp::Mul | BinaryOp::Div | BinaryOp::Rem => words(a).saturating_mul(words(b)) / 4,
            BinaryOp::Pow if !b.is_negative() => {
                ((a.bits() as usize).saturating_mul(count) / 128).saturating_pow(2).max(count / 64)
            }
            BinaryOp::Shl | BinaryOp::Shr if shifts_left => words(a) + count / 64,
            _ => words(a) + words(b),
        })?;
        let result = match op {
            BinaryOp::Add => a + b,
            BinaryOp::Sub => a - b,
            BinaryOp::Mul => a * b,
            BinaryOp::Div | BinaryOp::Rem if b.is_zero() => {
                return Err(self.error(ErrorKind::Range, "Division by zero"));
            }
            BinaryOp::Div => a / b,
            BinaryOp::Rem => a % b,
            BinaryOp::Pow if b.is_negative() => return Err(self.unworded_error(ErrorKind::Range)),
            BinaryOp::Pow => num_traits::Pow::pow(a, count),
            BinaryOp::BitAnd => a & b,
            BinaryOp::BitOr => a | b,
            BinaryOp::BitXor => a ^ b,
            BinaryOp::Shl | BinaryOp::Shr if shifts_left => a << count,
            BinaryOp::Shl | BinaryOp::Shr => a >> count,
            _ => return Err(self.type_error()),
        };
        self.new_big_int(result)
    }

    /// StringToBigInt.
    pub fn parse_big_int(&mut self, text: StrId) -> Completion<Option<BigInt>> {
        self.charge((self.strings.bytes(text) as usize / 32).pow(2))?;
        let text = self.text(text);
        let (digits, radix) = match text.trim().as_bytes() {
            [] => return Ok(Some(BigInt::zero())),
            [b'0', b'x' | b'X', ..] => (&text.trim()[2..], 16),
            [b'0', b'o' | b'O', ..] => (&text.trim()[2..], 8),
            [b'0', b'b' | b'B', ..] => (&text.trim()[2..], 2),
            _ => (text.trim(), 10),
        };
        let plain = !digits.contains('_') && (radix == 10 || !digits.starts_with(['+', '-']));
        Ok(BigInt::from_str_radix(digits, radix).ok().filter(|_| plain))
    }

    /// The order of two known primitives, or `None` where one is not a number.
    pub fn compare(&mut self, a: Value, b: Value) -> Completion<Option<Ordering>> {
        Ok(match (a, b) {
            (Value::String(_), Value::String(_)) => {
                Some(self.to_text(a)?.encode_utf16().cmp(self.to_text(b)?.encode_utf16()))
            }
            (Value::BigInt(a), Value::BigInt(b)) => Some(self.big_int(a).cmp(&self.big_int(b))),
            (Value::BigInt(a), Value::String(b)) => self.parse_big_int(b)?.map(|b| (*self.big_int(a)).cmp(&b)),
            (Value::BigInt(a), _) => match self.to_number(b)? {
                b if b.is_infinite() => 0.0.partial_cmp(&b),
                b => BigInt::from_f64(b.floor()).map(|floor| {
                    (*self.big_int(a)).cmp(&floor).then(if b.fract() == 0.0 { Ordering::Equal } else { Ordering::Less })
                }),
            },
            (_, Value::BigInt(_)) => self.compare(b, a)?.map(Ordering::reverse),
            _ => self.to_number(a)?.partial_cmp(&self.to_number(b)?),
        })
    }

    pub fn strict_equals(&mut self, a: Value, b: Value) -> Completion<bool> {
        Ok(match (a, b) {
            (Value::Unknown(_), _) | (_, Value::Unknown(_)) => return Err(Abort::Unknown),
            (Value::String(a), Value::String(b)) => {
                self.charge(self.strings.bytes(a).min(self.strings.bytes(b)) as usize / 64)?;
                self.strings.equal(a, b)
            }
            (Value::BigInt(a), Value::BigInt(b)) => self.big_int(a) == self.big_int(b),
            (Value::Object(a), Value::Object(b)) if a == b => true,
            _ if self.may_be_same(a, b) => return Err(Abort::Unknown),
            _ => self.untagged(a) == self.untagged(b),
        })
    }

    /// A console method is the same function wherever it was passed.
    pub fn untagged(&self, value: Value) -> Value {
        match self.kind_of(value) {
            Some(Kind::ConsoleAt { method, .. }) => Value::Object(*method),
            _ => value,
        }
    }

    pub fn same_value(&mut self, a: Value, b: Value) -> Completion<bool> {
        match (a, b) {
            (Value::Number(a), Value::Number(b)) => Ok(a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan())),
            _ => self.strict_equals(a, b),
        }
    }

    fn loose_equals(&mut self, a: Value, b: Value) -> Completion<bool> {
        match (a, b) {
            (Value::Unknown(_), _) | (_, Value::Unknown(_)) => Err(Abort::Unknown),
            (Value::Object(_), Value::Object(_)) => self.strict_equals(a, b),
            _ if self.may_be_same(a, b) => Err(Abort::Unknown),
            _ if a.is_nullish() || b.is_nullish() => Ok(a.is_nullish() && b.is_nullish()),
            (Value::Object(_), _) | (_, Value::Object(_)) => {
                let (a, b) = (self.to_primitive(a, Hint::Default)?, self.to_primitive(b, Hint::Default)?);
                self.loose_equals(a, b)
            }
            (Value::Symbol(_), _) | (_, Value::Symbol(_)) => Ok(a == b),
            _ => Ok(self.compare(a, b)? == Some(Ordering::Equal)),
        }
    }

    fn instance_of(&mut self, value: Value, class: Value) -> Completion<bool> {
        self.require_object(class)?;
        let custom = self.get(class, Key::Symbol(id::SYMBOL_HAS_INSTANCE))?;
        if !custom.is_nullish() {
            return match self.call(custom, class, &[value])? {
                Value::Unknown(_) => Err(Abort::Unknown),
                result => self.truthy(result),
            };
        }
        if !self.is_callable(class) {
            return Err(self.error(ErrorKind::Type, "Right-hand side of 'instanceof' is not callable"));
        }
        self.ordinary_has_instance(class, value)
    }

    pub fn ordinary_has_instance(&mut self, class: Value, value: Value) -> Completion<bool> {
        if let Some(Kind::Bound(bound)) = self.kind_of(class) {
            return self.instance_of(value, bound.target.into());
        }
        let mut object = match value {
            Value::Unknown(_) => return Err(Abort::Unknown),
            Value::Object(object) if self.is_callable(class) => object,
            _ => return Ok(false),
        };
        let prototype = self.get(class, name::PROTOTYPE)?;
        let prototype = self.require_object(prototype)?;
        let mut partial = false;
        while let Some(parent) = self.prototype_of(object)? {
            self.charge(1)?;
            if parent == prototype {
                return Ok(true);
            }
            partial |= self.object(parent).flags.contains(Flags::PARTIAL);
            object = parent;
        }
        if partial { Err(Abort::Unknown) } else { Ok(false) }
    }
}
