//! Random numbers: unknowns whose bounds are known, so that a random delay races only with the timers within them.

use super::{Origin, Types};
use crate::bytecode::BinaryOp;
use crate::machine::operator::on_numbers;
use crate::machine::{Value, Vm};

impl Vm<'_> {
    pub fn number_between(&mut self, a: f64, b: f64) -> Value {
        self.derived(Origin::Between(a.min(b).to_bits(), a.max(b).to_bits()), Types::NUMBER)
    }

    pub fn bounds_of_random(&self, value: Value) -> Option<(f64, f64)> {
        let Origin::Between(least, most) = self.origin_of(value)? else { return None };
        Some((f64::from_bits(least), f64::from_bits(most)))
    }

    /// Applies a function that only rises or only falls to a random number.
    pub fn map_random(&mut self, value: Value, apply: impl Fn(f64) -> f64) -> Option<Value> {
        // A turn that stands for many cannot tell how far the others move the bounds.
        let (least, most) = self.bounds_of_random(value).filter(|_| !self.in_many())?;
        let (a, b) = (apply(least), apply(most));
        (a.is_finite() && b.is_finite()).then(|| self.number_between(a, b))
    }

    pub(super) fn binary_on_random(&mut self, op: BinaryOp, a: Value, b: Value) -> Option<Value> {
        let apply = |a, b| if let Some(Value::Number(result)) = on_numbers(op, a, b) { result } else { f64::NAN };
        match (op, a, b) {
            (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Div, _, Value::Number(b)) => {
                self.map_random(a, |a| apply(a, b))
            }
            (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul, Value::Number(a), _) => self.map_random(b, |b| apply(a, b)),
            _ => None,
        }
    }
}
