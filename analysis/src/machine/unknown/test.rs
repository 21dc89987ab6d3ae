//! Operators and branches on unknown values.

use super::{Access, Operand, Origin, Types};
use crate::bytecode::{BinaryOp, UnaryOp};
use crate::machine::operator::on_numbers;
use crate::machine::{Completion, Flags, Kind, UnknownId, Value, Vm};
use crate::trace::{Choice, Test};

bitflags::bitflags! {
    /// The distinctions that a branch can make.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Classes: u8 {
        const UNDEFINED = 1;
        const NULL = 2;
        const OTHER_FALSY = 4;
        const TRUTHY = 8;
        const NULLISH = Self::UNDEFINED.bits() | Self::NULL.bits();
    }
}

impl Classes {
    fn of(types: Types) -> Self {
        let mut classes = Self::empty();
        if !types.contains(Types::TRUTHY) {
            classes.set(Self::UNDEFINED, types.contains(Types::UNDEFINED));
            classes.set(Self::NULL, types.contains(Types::NULL));
            classes.set(Self::OTHER_FALSY, types.intersects(Types::PRIMITIVE - Types::UNDEFINED - Types::NULL));
        }
        classes.set(Self::TRUTHY, types.intersects(Types::ANY - Types::UNDEFINED - Types::NULL));
        classes
    }
}

const NUMERIC: Types = Types::NUMBER.union(Types::SYMBOL_OR_BIG_INT);

/// What arithmetic on a value of these types can give.
fn arithmetic_on(types: Types) -> Types {
    if types.intersects(Types::SYMBOL_OR_BIG_INT | Types::OBJECT) { NUMERIC } else { Types::NUMBER }
}

impl Vm<'_> {
    pub(super) fn classes_of(&self, id: UnknownId) -> Classes {
        let fact = self.state.knowledge.facts.iter().rev().find(|fact| fact.0 == id);
        fact.map_or_else(|| Classes::of(self.unknowns.get(id).types), |fact| fact.1)
    }

    fn learn(&mut self, id: UnknownId, classes: Classes) {
        let facts = &mut self.state.knowledge.facts;
        facts.retain(|fact| fact.0 != id);
        facts.push((id, classes));
    }

    /// The unknown that decides a test of this value, if one does.
    fn doubt_about(&mut self, value: Value) -> Option<UnknownId> {
        let doubt = match value {
            Value::Object(id) if self.object(id).flags.contains(Flags::DOUBTFUL) => {
                self.derived(Origin::Doubt(id), Types::OBJECT | Types::NULL | Types::UNDEFINED)
            }
            _ => value,
        };
        if let Value::Unknown(id) = doubt { Some(id) } else { None }
    }

    /// Applies a branch's test, forking where the run does not yet know the outcome.
    pub fn test(&mut self, value: Value, test: Test) -> Completion<bool> {
        let mut wanted = match test {
            Test::Truthy | Test::HasItem => Classes::TRUTHY,
            Test::Nullish => Classes::NULLISH,
            Test::Undefined => Classes::UNDEFINED,
        };
        let Some(mut id) = self.doubt_about(value) else {
            return match test {
                Test::Truthy | Test::HasItem => self.truthy(value),
                Test::Nullish => Ok(value.is_nullish()),
                Test::Undefined => Ok(value == Value::Undefined),
            };
        };
        if let (Origin::Is(subject, classes), Classes::TRUTHY) = (self.unknowns.get(id).origin, wanted) {
            (id, wanted) = (subject, classes);
        }
        let possible = self.classes_of(id);
        let open = possible.intersects(wanted) && !wanted.contains(possible);
        self.consult_unknown(open);
        if !open {
            return Ok(possible.intersects(wanted));
        }
        // A value is usually present.
        let outcome = (self.choose(2)? == 0) == matches!(test, Test::Truthy | Test::HasItem);
        self.learn(id, if outcome { possible & wanted } else { possible - wanted });
        if let Some(at) = self.user_place() {
            self.note(Choice::Branch { at, test, outcome });
        }
        Ok(outcome)
    }

    pub fn has_another_item(&mut self) -> Completion<bool> {
        let more = self.unknown(Types::BOOLEAN);
        self.test(more, Test::HasItem)
    }

    fn is_in(&mut self, id: UnknownId, wanted: Classes) -> Value {
        let (id, wanted) = match self.unknowns.get(id).origin {
            Origin::Is(subject, classes)
                if wanted.contains(Classes::TRUTHY) != wanted.contains(Classes::OTHER_FALSY) =>
            {
                (subject, if wanted.contains(Classes::TRUTHY) { classes } else { !classes })
            }
            _ => (id, wanted),
        };
        self.derived(Origin::Is(id, wanted), Types::BOOLEAN)
    }

    fn negated(&mut self, value: Value, negate: bool) -> Value {
        match value {
            Value::Unknown(id) if negate => self.is_in(id, !Classes::TRUTHY),
            Value::Bool(value) => Value::Bool(value != negate),
            _ => value,
        }
    }

    pub(in crate::machine) fn unary_on_unknown(&mut self, op: UnaryOp, value: Value) -> Option<Value> {
        if op == UnaryOp::Not {
            let id = self.doubt_about(value)?;
            return Some(self.is_in(id, !Classes::TRUTHY));
        }
        let Value::Unknown(id) = value else { return None };
        let types = self.unknowns.get(id).types & Types::ANY;
        Some(match (op, types) {
            (UnaryOp::TypeOf, Types::NUMBER) => Value::String(self.strings.intern("number")),
            (UnaryOp::TypeOf, Types::STRING) => Value::String(self.strings.intern("string")),
            (UnaryOp::TypeOf, Types::BOOLEAN) => Value::String(self.strings.intern("boolean")),
            (UnaryOp::TypeOf, _) => self.derived(Origin::TypeOf(id), Types::STRING | Types::TRUTHY),
            (UnaryOp::Plus | UnaryOp::ToNumeric, Types::NUMBER) => value,
            (UnaryOp::ToNumeric, NUMERIC) => value,
            (UnaryOp::Plus, _) => self.unknown(Types::NUMBER),
            _ => self.unknown(arithmetic_on(types)),
        })
    }

    /// Whether two known values that look different might be the same one.
    pub(in crate::machine) fn may_be_same(&self, a: Value, b: Value) -> bool {
        let doubtful =
            |value: Value| value.as_object().is_some_and(|id| self.object(id).flags.contains(Flags::DOUBTFUL));
        (doubtful(a) && (b.is_nullish() || doubtful(b))) || (doubtful(b) && a.is_nullish())
    }

    pub(in crate::machine) fn binary_on_unknown(&mut self, op: BinaryOp, a: Value, b: Value) -> Completion {
        if let Some(result) = self.binary_on_clock(op, a, b)?.or_else(|| self.binary_on_random(op, a, b)) {
            return Ok(result);
        }
        // The id of a timer is at least 1.
        if let (Some(Origin::Handle(_)), Value::Number(other @ ..1.0)) = (self.origin_of(a), b)
            && let Some(answer @ Value::Bool(_)) = on_numbers(op, 1.0, other)
        {
            return Ok(answer);
        }
        let (left, right) = (self.types_of(a) & Types::ANY, self.types_of(b) & Types::ANY);
        if op == BinaryOp::In && right.intersects(Types::PRIMITIVE) && b.is_unknown() {
            self.risk_failure()?;
        }
        // An object is converted to be compared with a primitive.
        let convertible = Types::PRIMITIVE - Types::UNDEFINED - Types::NULL;
        if matches!(op, BinaryOp::Eq | BinaryOp::NotEq) && (left | right).intersects(convertible) {
            self.risk_conversion(a).and_then(|()| self.risk_conversion(b))?;
        }
        // A number and a BigInt do not mix.
        let numeric = arithmetic_on(left) & arithmetic_on(right);
        Ok(match op {
            BinaryOp::Eq | BinaryOp::NotEq | BinaryOp::StrictEq | BinaryOp::StrictNotEq => {
                let strict = matches!(op, BinaryOp::StrictEq | BinaryOp::StrictNotEq);
                let equal =
                    match self.equality_with_nothing(a, b, strict).or_else(|| self.equality_with_nothing(b, a, strict))
                    {
                        Some(equal) => equal,
                        None if strict && !left.intersects(right) => Value::Bool(false),
                        None => self.comparison(if strict { BinaryOp::StrictEq } else { BinaryOp::Eq }, a, b),
                    };
                self.negated(equal, matches!(op, BinaryOp::NotEq | BinaryOp::StrictNotEq))
            }
            BinaryOp::Lt | BinaryOp::LtEq | BinaryOp::Gt | BinaryOp::GtEq | BinaryOp::InstanceOf => {
                self.comparison(op, a, b)
            }
            // The answer changes as properties come and go.
            BinaryOp::In => {
                if matches!(self.kind_of(b), Some(Kind::Proxy { .. })) {
                    self.risk_access(b, Access::ReadOwn)?;
                }
                self.unknown(Types::BOOLEAN)
            }
            BinaryOp::Add if left == Types::STRING || right == Types::STRING => {
                let filled =
                    [a, b].iter().any(|part| matches!(*part, Value::String(text) if self.strings.bytes(text) > 0));
                self.unknown(Types::STRING | if filled { Types::TRUTHY } else { Types::empty() })
            }
            BinaryOp::Add if (left | right).intersects(Types::STRING | Types::OBJECT | Types::FUNCTION) => {
                self.unknown(numeric | Types::STRING)
            }
            BinaryOp::UShr => self.unknown(Types::NUMBER),
            _ => self.unknown(numeric),
        })
    }

    /// `subject == null`, `subject === undefined` and `typeof x === "undefined"`, which share what they learn.
    fn equality_with_nothing(&mut self, subject: Value, other: Value, strict: bool) -> Option<Value> {
        let id = self.doubt_about(subject)?;
        let (id, classes) = match (other, self.unknowns.get(id).origin) {
            (Value::Undefined | Value::Null, _) if !strict => (id, Classes::NULLISH),
            (Value::Undefined, _) => (id, Classes::UNDEFINED),
            (Value::Null, _) => (id, Classes::NULL),
            (Value::String(text), Origin::TypeOf(of)) if &*self.text(text) == "undefined" => (of, Classes::UNDEFINED),
            (Value::String(text), Origin::TypeOf(of))
                if self.unknowns.get(of).types & Types::ANY == Types::FUNCTION =>
            {
                return Some(Value::Bool(&*self.text(text) == "function"));
            }
            _ => return None,
        };
        Some(self.is_in(id, classes))
    }

    fn comparison(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        let (a, b): (Operand, Operand) = (self.operand(a), self.operand(b));
        self.derived(Origin::Compare(op, a, b), Types::BOOLEAN)
    }
}
