//! Values that cannot be known without running unseen code, and what the machine does with them.

mod access;
mod arguments;
mod clock;
mod escape;
mod failure;
mod handover;
mod implicit;
mod invoke;
mod left_over;
mod long_loop;
mod parts;
mod random;
mod reach;
mod recursion;
mod repeat;
mod sketch;
mod test;
mod widen;

use std::collections::hash_map::Entry;

pub use clock::{ClockKind, Reading};
pub use handover::{Delivery, Handovers, Note, Order, Timing};
pub use implicit::Access;
pub(super) use recursion::Level;
pub use repeat::LoopState;
use rustc_hash::FxHashMap;
pub(super) use sketch::NamedGlobals;
pub use test::Classes;

use super::{CodeId, Key, ObjId, StrId, UnknownId, Value, Vm};
use crate::bytecode::BinaryOp;

bitflags::bitflags! {
    /// What a value may be.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Types: u16 {
        const UNDEFINED = 1;
        const NULL = 1 << 1;
        const BOOLEAN = 1 << 2;
        const NUMBER = 1 << 3;
        const STRING = 1 << 4;
        const SYMBOL_OR_BIG_INT = 1 << 5;
        const OBJECT = 1 << 6;
        const FUNCTION = 1 << 7;
        const PRIMITIVE = 0x3f;
        const ANY = 0xff;
        /// Unlike the types, these three narrow the value.
        const TRUTHY = 1 << 8;
        const NOT_THENABLE = 1 << 9;
        /// Part of the language, or a primitive's method: calling it runs no unseen code.
        const HARMLESS = 1 << 10;
    }
}

impl Types {
    pub fn join(self, other: Self) -> Self {
        let promises = |types: Self| {
            types | if types.intersects(Self::OBJECT | Self::FUNCTION) { Self::empty() } else { Self::NOT_THENABLE }
        };
        ((self | other) & Self::ANY) | (promises(self) & promises(other))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Unknown {
    pub types: Types,
    pub origin: Origin,
    /// The unseen module or global that it came from, however indirectly.
    pub library: Option<StrId>,
    /// The property that it was last read from.
    pub member: Option<StrId>,
}

/// Two unknowns with the same origin, other than `Fresh` and `Clock`, are one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    Fresh,
    /// An unseen module or global.
    Named(StrId),
    /// The epoch is 0 for a member that cannot change.
    Member {
        of: Operand,
        key: Key,
        epoch: u32,
    },
    /// Whether the value is in these classes.
    Is(UnknownId, Classes),
    Compare(BinaryOp, Operand, Operand),
    TypeOf(UnknownId),
    /// Null, or this doubtful object.
    Doubt(ObjId),
    /// An index into the clock readings.
    Clock(u32),
    /// A random number, with the bits of its bounds.
    Between(u64, u64),
    /// The number that names a timer.
    Handle(ObjId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Unknown(UnknownId),
    Object(ObjId),
    /// A primitive, by type and bits.
    Constant(u8, u64),
}

#[derive(Default)]
pub struct Unknowns {
    all: Vec<Unknown>,
    by_origin: FxHashMap<Origin, UnknownId>,
    epochs: u32,
    pub readings: Vec<Reading>,
    /// Unknowns below this were made before the timeline first forked, so they mean the same in all of its states.
    pub common: Option<u32>,
}

impl Unknowns {
    pub fn count(&self) -> u32 {
        self.all.len() as u32
    }

    pub fn get(&self, id: UnknownId) -> &Unknown {
        &self.all[id.0 as usize]
    }

    fn add(&mut self, unknown: Unknown) -> UnknownId {
        let id = UnknownId(self.count());
        if !matches!(unknown.origin, Origin::Fresh | Origin::Clock(_) | Origin::Between(..)) {
            match self.by_origin.entry(unknown.origin) {
                // Object ids mean different things in different runs, so the rest must match too.
                Entry::Occupied(known) if self.all[known.get().0 as usize].describes(&unknown) => return *known.get(),
                entry => drop(entry.insert_entry(id)),
            }
        }
        self.all.push(unknown);
        id
    }
}

impl Unknown {
    fn describes(&self, other: &Self) -> bool {
        self.types == other.types && self.library == other.library
    }
}

/// What one run has learnt about unknown values.
#[derive(Clone, Default)]
pub struct Knowledge {
    /// Changes whenever unseen code may have run, so that members are read afresh.
    pub epoch: u32,
    pub facts: Vec<(UnknownId, Classes)>,
    /// What this run has stored, in this epoch, where unseen code can overwrite it.
    pub written: Vec<(Value, Key, Value)>,
    /// The instruction at which a failure was last forked, if nothing has visibly happened since.
    pub failure_covered: Option<(CodeId, u32)>,
    /// The instructions at which a job that stands for many has begun.
    pub sampled_jobs: Vec<(CodeId, u32)>,
}

impl Vm<'_> {
    /// A new unknown.
    pub fn unknown(&mut self, types: Types) -> Value {
        self.derived(Origin::Fresh, types)
    }

    pub fn derived(&mut self, origin: Origin, types: Types) -> Value {
        self.described(Unknown { types, origin, library: None, member: None })
    }

    pub fn described(&mut self, unknown: Unknown) -> Value {
        self.budget.bytes -= size_of::<Unknown>() as i64;
        Value::Unknown(match unknown.origin {
            Origin::Fresh | Origin::Clock(_) | Origin::Between(..) => {
                UnknownId(self.segment.draw(|| self.unknowns.add(unknown).0))
            }
            _ => self.unknowns.add(unknown),
        })
    }

    /// The unseen module or global of this name.
    pub fn unseen_value(&mut self, name: &str, types: Types) -> Value {
        let name = self.strings.intern(name);
        self.described(Unknown { types, origin: Origin::Named(name), library: Some(name), member: None })
    }

    pub fn origin_of(&self, value: Value) -> Option<Origin> {
        if let Value::Unknown(id) = value { Some(self.unknowns.get(id).origin) } else { None }
    }

    pub fn types_of(&self, value: Value) -> Types {
        match value {
            Value::Undefined | Value::Hole => Types::UNDEFINED,
            Value::Null => Types::NULL,
            Value::Bool(_) => Types::BOOLEAN,
            Value::Number(_) => Types::NUMBER,
            Value::String(_) => Types::STRING,
            Value::BigInt(_) | Value::Symbol(_) => Types::SYMBOL_OR_BIG_INT,
            Value::Object(_) if self.is_callable(value) => Types::FUNCTION,
            Value::Object(_) => Types::OBJECT,
            Value::Unknown(id) => self.unknowns.get(id).types,
        }
    }

    pub fn may_be_object(&self, value: Value) -> bool {
        self.types_of(value).intersects(Types::OBJECT | Types::FUNCTION)
    }

    pub fn operand(&mut self, value: Value) -> Operand {
        match value {
            Value::Unknown(id) => Operand::Unknown(id),
            Value::Object(id) | Value::Symbol(id) => Operand::Object(id),
            Value::Undefined | Value::Hole => Operand::Constant(0, 0),
            Value::Null => Operand::Constant(1, 0),
            Value::Bool(value) => Operand::Constant(2, value.into()),
            Value::Number(number) => Operand::Constant(3, number.to_bits()),
            Value::BigInt(id) => Operand::Constant(4, id.0.into()),
            Value::String(id) => Operand::Constant(5, self.strings.identity(id)),
        }
    }

    /// Unseen code may have run, so whatever it can reach may have changed.
    pub fn forget_unseen_state(&mut self) {
        self.begin_epoch();
        self.state.knowledge.written.clear();
    }

    fn begin_epoch(&mut self) {
        self.unknowns.epochs += 1;
        self.state.knowledge.epoch = self.segment.draw(|| self.unknowns.epochs);
    }
}
