//! How a built-in is declared: once, in a static table.

use std::hash::{Hash, Hasher};

use super::{Prelude, id};
use crate::Host;
use crate::machine::{Attributes, Call, Completion, ObjId, Types, Value, Vm};

pub type Run = fn(&mut Vm, &Call) -> Completion;

/// A built-in function written in Rust.
pub struct Native {
    pub name: &'static str,
    pub length: u8,
    pub run: Run,
    pub effect: Effect,
    pub constructs: bool,
}

/// What to assume of a built-in that met an unknown and ended with `Abort::Unknown`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// It changes nothing, and returns one of these types.
    Reads(Types),
    /// It changes nothing, and returns a new array whose items have these types.
    Lists(Types),
    ChangesThis,
    ChangesFirst,
    /// It changes `this` and returns it.
    UpdatesThis,
    /// It changes its first argument and returns it.
    UpdatesFirst,
    /// It deals with unknown arguments itself, and with an unknown number of them.
    Aware,
}

impl Native {
    pub const SPECIES: Self = Self::new("get [Symbol.species]", 0, |_, call| Ok(call.this));

    pub const fn new(name: &'static str, length: u8, run: Run) -> Self {
        Self { name, length, run, effect: Effect::Reads(Types::ANY), constructs: false }
    }

    pub const fn with(self, effect: Effect) -> Self {
        Self { effect, ..self }
    }

    pub const fn returning(self, types: Types) -> Self {
        self.with(Effect::Reads(types))
    }

    pub const fn aware(self) -> Self {
        self.with(Effect::Aware)
    }

    pub const fn constructor(self) -> Self {
        Self { constructs: true, ..self }
    }
}

impl Hash for Native {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.name.hash(hasher);
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy)]
    pub struct Hosts: u8 {
        const NODE = 1;
        const BROWSER = 2;
        const NODE10 = 4;
        const ANY_NODE = Self::NODE.bits() | Self::NODE10.bits();
        const MODERN = Self::NODE.bits() | Self::BROWSER.bits();
    }
}

impl Hosts {
    pub fn include(self, host: Host) -> bool {
        self.contains(match host {
            Host::Node => Self::NODE,
            Host::Browser => Self::BROWSER,
            Host::Node10 => Self::NODE10,
        })
    }
}

/// A property. Unless it says otherwise, it is writable, configurable and not enumerable.
pub enum Member {
    Method(Native),
    /// The property is the function's name, less `get `.
    Getter(Native),
    /// A getter and a setter.
    Accessor(Native, Native),
    Object(&'static str, ObjId),
    Value(&'static str, Value),
    Text(&'static str, &'static str),
    /// Read-only.
    Number(&'static str, f64),
    /// Read-only.
    Symbol(&'static str, ObjId),
    /// The space-separated names that a file of built-in JavaScript exports.
    Scripts(&'static Prelude, &'static str),
    /// Space-separated names that are real but have no model, and so are unknown.
    Unmodelled(&'static str),
    /// `Symbol.toStringTag`
    Tag(&'static str),
    /// A member under a symbol rather than its name.
    Keyed(ObjId, &'static Member),
    /// A member with other attributes than its usual ones.
    With(Attributes, &'static Member),
    On(Hosts, &'static [Member]),
}

impl Member {
    pub const SPECIES: Self = Self::Keyed(id::SYMBOL_SPECIES, &Self::Getter(Native::SPECIES));

    pub const fn method(name: &'static str, length: u8, effect: Effect, run: Run) -> Self {
        Self::Method(Native::new(name, length, run).with(effect))
    }

    /// A method that deals with unknowns itself.
    pub const fn aware(name: &'static str, length: u8, run: Run) -> Self {
        Self::method(name, length, Effect::Aware, run)
    }

    /// A method that changes nothing and returns one of these types.
    pub const fn reads(name: &'static str, length: u8, types: Types, run: Run) -> Self {
        Self::method(name, length, Effect::Reads(types), run)
    }

    pub const fn getter(name: &'static str, types: Types, run: Run) -> Self {
        Self::Getter(Native::new(name, 0, run).returning(types))
    }
}

/// One of the realm's named objects, or more members for it.
pub struct Table {
    pub object: ObjId,
    pub shape: Shape,
    pub proto: Option<ObjId>,
    /// The library whose unknowns stand for whatever the object lacks.
    pub partial: Option<&'static str>,
    pub members: &'static [Member],
}

pub enum Shape {
    /// Another table says what it is.
    Extension,
    Plain,
    Array,
    Boxed(fn() -> Value),
    Symbol {
        description: &'static str,
        private: bool,
    },
    Function(Native),
    /// A constructor, which is linked with this prototype.
    Class(Native, ObjId),
}

impl Table {
    pub const fn new(object: ObjId, shape: Shape, members: &'static [Member]) -> Self {
        let proto = match shape {
            Shape::Function(_) | Shape::Class(..) => Some(id::FUNCTION_PROTO),
            Shape::Symbol { .. } => None,
            _ => Some(id::OBJECT_PROTO),
        };
        Self { object, shape, proto, partial: None, members }
    }

    pub const fn object(object: ObjId, members: &'static [Member]) -> Self {
        Self::new(object, Shape::Plain, members)
    }

    pub const fn dictionary(object: ObjId, members: &'static [Member]) -> Self {
        Self { proto: None, ..Self::object(object, members) }
    }

    pub const fn extend(object: ObjId, members: &'static [Member]) -> Self {
        Self::new(object, Shape::Extension, members)
    }

    pub const fn class(object: ObjId, native: Native, prototype: ObjId, members: &'static [Member]) -> Self {
        Self::new(object, Shape::Class(native.constructor(), prototype), members)
    }

    pub const fn symbol(object: ObjId, description: &'static str) -> Self {
        Self::new(object, Shape::Symbol { description, private: false }, &[])
    }

    pub const fn inheriting(self, proto: ObjId) -> Self {
        Self { proto: Some(proto), ..self }
    }

    pub const fn partial(self, library: &'static str) -> Self {
        Self { partial: Some(library), ..self }
    }
}
