//! The language's type conversions. An unknown operand gives `Abort::Unknown`.

use std::rc::Rc;

use num_traits::Zero;

use super::{Abort, Attributes, Completion, Flags, Key, Kind, ObjId, StrId, Types, Value, Vm, name};
use crate::builtins::id;
use crate::bytecode::ErrorKind;
use crate::trace::Test;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hint {
    Default,
    Number,
    String,
}

pub fn number_to_string(number: f64) -> String {
    if number.fract() == 0.0 && number.abs() < 1e15 {
        return (number as i64).to_string();
    }
    ryu_js::Buffer::new().format(number).to_owned()
}

pub fn string_to_number(text: &str) -> f64 {
    let text = text.trim_matches(|c: char| (c.is_whitespace() && c != '\u{85}') || c == '\u{feff}');
    let radix = match text.as_bytes() {
        [] => return 0.0,
        [b'0', b'x' | b'X', _, ..] => 16,
        [b'0', b'o' | b'O', _, ..] => 8,
        [b'0', b'b' | b'B', _, ..] => 2,
        _ => {
            // Rust also reads `inf` and `nan`.
            let decimal = text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'e' | b'E' | b'+' | b'-'));
            let valid = decimal || matches!(text, "Infinity" | "+Infinity" | "-Infinity");
            return if valid { text.parse().unwrap_or(f64::NAN) } else { f64::NAN };
        }
    };
    let add_digit = |sum: f64, digit: char| Some(sum * f64::from(radix) + f64::from(digit.to_digit(radix)?));
    text[2..].chars().try_fold(0.0, add_digit).unwrap_or(f64::NAN)
}

#[inline]
pub fn to_int32(number: f64) -> i32 {
    if number.abs() < 9e18 { number as i64 as i32 } else { (number % 4_294_967_296.0) as i64 as i32 }
}

#[allow(clippy::wrong_self_convention, reason = "the specification's names, which convert an argument")]
impl Vm<'_> {
    /// Forks where the value is unknown.
    pub fn truthy(&mut self, value: Value) -> Completion<bool> {
        Ok(match value {
            Value::Undefined | Value::Null | Value::Hole => false,
            Value::Bool(value) => value,
            Value::Number(number) => number != 0.0 && !number.is_nan(),
            Value::String(text) => self.strings.bytes(text) > 0,
            Value::BigInt(number) => !self.big_int(number).is_zero(),
            Value::Object(id) if self.object(id).flags.contains(Flags::DOUBTFUL) => self.test(value, Test::Truthy)?,
            Value::Symbol(_) | Value::Object(_) => true,
            Value::Unknown(_) => self.test(value, Test::Truthy)?,
        })
    }

    pub fn to_primitive(&mut self, value: Value, hint: Hint) -> Completion {
        let result = self.to_primitive_or_unknown(value, hint)?;
        if result.is_unknown() { Err(Abort::Unknown) } else { Ok(result) }
    }

    pub fn to_primitive_or_unknown(&mut self, value: Value, hint: Hint) -> Completion {
        if !matches!(value, Value::Object(_)) {
            return Ok(value);
        }
        let exotic = self.get(value, Key::Symbol(id::SYMBOL_TO_PRIMITIVE))?;
        if !exotic.is_nullish() {
            let hint = match hint {
                Hint::Default => "default",
                Hint::Number => "number",
                Hint::String => "string",
            };
            let hint = Value::String(self.strings.intern(hint));
            let result = self.call(exotic, value, &[hint])?;
            if !matches!(result, Value::Object(_)) {
                return Ok(result);
            }
        } else {
            let order = if hint == Hint::String {
                [name::TO_STRING, name::VALUE_OF]
            } else {
                [name::VALUE_OF, name::TO_STRING]
            };
            for key in order {
                let method = self.get(value, key)?;
                if method.is_unknown() {
                    return Ok(self.unknown(Types::PRIMITIVE));
                }
                if self.is_callable(method) {
                    let result = self.call(method, value, &[])?;
                    if !matches!(result, Value::Object(_)) {
                        return Ok(result);
                    }
                }
            }
        }
        Err(self.error(ErrorKind::Type, "Cannot convert object to primitive value"))
    }

    /// A number or a BigInt.
    pub fn to_numeric(&mut self, value: Value) -> Completion {
        match self.to_primitive(value, Hint::Number)? {
            big @ Value::BigInt(_) => Ok(big),
            primitive => self.to_number(primitive).map(Value::Number),
        }
    }

    pub fn to_number(&mut self, value: Value) -> Completion<f64> {
        Ok(match value {
            Value::Number(number) => number,
            Value::Undefined | Value::Hole => f64::NAN,
            Value::Null => 0.0,
            Value::Bool(value) => f64::from(value),
            Value::String(text) => {
                self.charge(self.strings.bytes(text) as usize / 4)?;
                string_to_number(&self.text(text))
            }
            Value::BigInt(_) => return Err(self.error(ErrorKind::Type, "Cannot convert a BigInt value to a number")),
            Value::Symbol(_) => return Err(self.error(ErrorKind::Type, "Cannot convert a Symbol value to a number")),
            Value::Object(_) => {
                let primitive = self.to_primitive(value, Hint::Number)?;
                self.to_number(primitive)?
            }
            Value::Unknown(_) => return Err(Abort::Unknown),
        })
    }

    /// ToIntegerOrInfinity.
    pub fn to_integer(&mut self, value: Value) -> Completion<f64> {
        let number = self.to_number(value)?;
        Ok(if number.is_nan() { 0.0 } else { number.trunc() + 0.0 })
    }

    /// LengthOfArrayLike.
    pub fn length_of(&mut self, object: Value) -> Completion<u64> {
        let length = self.get(object, name::LENGTH)?;
        Ok(self.to_integer(length)?.clamp(0.0, 9_007_199_254_740_991.0) as u64)
    }

    pub fn to_string(&mut self, value: Value) -> Completion<StrId> {
        Ok(match value {
            Value::String(text) => text,
            Value::Undefined | Value::Hole => self.strings.intern("undefined"),
            Value::Null => self.strings.intern("null"),
            Value::Bool(value) => self.strings.intern(if value { "true" } else { "false" }),
            Value::Number(number) => self.strings.add(&number_to_string(number)),
            Value::BigInt(number) => {
                let number = self.big_int(number);
                self.charge((number.bits() as usize / 64).pow(2))?;
                self.strings.add(&number.to_string())
            }
            Value::Symbol(_) => return Err(self.error(ErrorKind::Type, "Cannot convert a Symbol value to a string")),
            Value::Object(_) => {
                let primitive = self.to_primitive(value, Hint::String)?;
                self.to_string(primitive)?
            }
            Value::Unknown(_) => return Err(Abort::Unknown),
        })
    }

    /// ToString, paid for by length.
    pub fn to_text(&mut self, value: Value) -> Completion<Rc<str>> {
        let id = self.to_string(value)?;
        self.charge(self.strings.bytes(id) as usize / 32)?;
        Ok(self.text(id))
    }

    pub fn to_key(&mut self, value: Value) -> Completion<Key> {
        Ok(match value {
            Value::Number(number) if f64::from(number as u32) == number && number as u32 != u32::MAX => {
                Key::Index(number as u32)
            }
            Value::Symbol(symbol) => Key::Symbol(symbol),
            Value::Object(_) => {
                let primitive = self.to_primitive(value, Hint::String)?;
                self.to_key(primitive)?
            }
            _ => {
                let text = self.to_string(value)?;
                self.strings.key(text)
            }
        })
    }

    pub fn key_value(&mut self, key: Key) -> Value {
        match key {
            Key::Index(index) => self.string(&index.to_string()),
            Key::Name(name) => Value::String(name),
            Key::Symbol(symbol) => Value::Symbol(symbol),
        }
    }

    /// The key as a function's name shows it.
    pub fn key_text(&mut self, key: Key) -> String {
        match key {
            Key::Index(index) => index.to_string(),
            Key::Name(name) => self.text(name).to_string(),
            Key::Symbol(symbol) => match self.object(symbol).kind {
                Kind::Symbol { description: Some(text), private: true } => self.text(text).to_string(),
                Kind::Symbol { description: Some(text), .. } => format!("[{}]", self.text(text)),
                _ => String::new(),
            },
        }
    }

    pub fn prototype_of_primitive(value: Value) -> Option<ObjId> {
        match value {
            Value::Bool(_) => Some(id::BOOLEAN_PROTO),
            Value::Number(_) => Some(id::NUMBER_PROTO),
            Value::String(_) => Some(id::STRING_PROTO),
            Value::BigInt(_) => Some(id::BIG_INT_PROTO),
            Value::Symbol(_) => Some(id::SYMBOL_PROTO),
            _ => None,
        }
    }

    pub fn to_object(&mut self, value: Value) -> Completion<ObjId> {
        match (value, Self::prototype_of_primitive(value)) {
            (Value::Object(object), _) => Ok(object),
            (Value::Unknown(_), _) => Err(Abort::Unknown),
            (_, None) => Err(self.error(ErrorKind::Type, "Cannot convert undefined or null to object")),
            (_, proto) => {
                let object = self.alloc(proto, Kind::Boxed(value));
                if let Value::String(text) = value {
                    let length = Value::Number(f64::from(self.strings.units(text)));
                    self.put_with(object, name::LENGTH, length, Attributes::empty());
                }
                Ok(object)
            }
        }
    }

    /// The object in `value`, or a TypeError.
    pub fn require_object(&mut self, value: Value) -> Completion<ObjId> {
        match value {
            Value::Object(object) => Ok(object),
            Value::Unknown(_) => Err(Abort::Unknown),
            _ => Err(self.type_error()),
        }
    }

    /// CreateListFromArrayLike.
    pub fn to_list(&mut self, value: Value) -> Completion<Vec<Value>> {
        self.require_object(value)?;
        let length = self.length_of(value)? as usize;
        self.charge(length)?;
        (0..length as u32).map(|index| self.get(value, Key::Index(index))).collect()
    }
}
