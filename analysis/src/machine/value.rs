//! Values and the handles inside them.

use std::hash::{Hash, Hasher};
use std::num::NonZeroU32;

/// The wide tag leaves no odd bytes to copy.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(u32)]
pub enum Value {
    #[default]
    Undefined,
    Null,
    Bool(bool),
    Number(f64),
    /// Equal text can have several ids: compare with `Vm::strict_equals`.
    String(StrId),
    BigInt(BigId),
    Symbol(ObjId),
    Object(ObjId),
    Unknown(UnknownId),
    /// A binding in its dead zone, or a gap in an array. Programs never hold one.
    Hole,
}

impl Value {
    pub fn is_nullish(self) -> bool {
        matches!(self, Self::Undefined | Self::Null)
    }

    pub fn is_unknown(self) -> bool {
        matches!(self, Self::Unknown(_))
    }

    pub fn as_object(self) -> Option<ObjId> {
        match self {
            Self::Object(id) => Some(id),
            _ => None,
        }
    }
}

impl From<ObjId> for Value {
    fn from(id: ObjId) -> Self {
        Self::Object(id)
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

impl From<f64> for Value {
    fn from(value: f64) -> Self {
        Self::Number(value)
    }
}

impl From<usize> for Value {
    fn from(value: usize) -> Self {
        Self::Number(value as f64)
    }
}

/// An index into the heap of one state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ObjId(NonZeroU32);

impl ObjId {
    pub const fn new(index: u32) -> Self {
        Self(NonZeroU32::new(index).expect("the heap's first place stays empty"))
    }

    pub const fn index(self) -> u32 {
        self.0.get()
    }
}

/// Strings, big integers and unknowns never change, so all states share their tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StrId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BigId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct UnknownId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Index(u32),
    /// Always the interned id.
    Name(StrId),
    Symbol(ObjId),
}

impl Key {
    /// Indices are listed first, in order, then names, then symbols.
    pub fn rank(self) -> (u8, u32) {
        match self {
            Self::Index(index) => (0, index),
            Self::Name(_) => (1, 0),
            Self::Symbol(_) => (2, 0),
        }
    }
}

/// A handle met while hashing.
///
/// Handles hash through `Hasher::write_i128`, which nothing else in a state uses. A hasher that overrides that one
/// method therefore visits every handle in any `#[derive(Hash)]` type, and no type needs a traversal of its own.
#[derive(Clone, Copy, Debug)]
pub enum Reference {
    Object(ObjId),
    String(StrId),
    BigInt(BigId),
    Unknown(UnknownId),
}

impl Reference {
    fn write(tag: i128, index: u32, hasher: &mut impl Hasher) {
        hasher.write_i128(tag << 32 | i128::from(index));
    }

    pub fn decode(word: i128) -> Self {
        let index = word as u32;
        match word >> 32 {
            0 => Self::Object(ObjId::new(index)),
            1 => Self::String(StrId(index)),
            2 => Self::BigInt(BigId(index)),
            _ => Self::Unknown(UnknownId(index)),
        }
    }

    /// Calls `visit` for each handle in `data`.
    pub fn each(data: &impl Hash, visit: impl FnMut(Reference)) {
        struct Visitor<F>(F);
        impl<F: FnMut(Reference)> Hasher for Visitor<F> {
            fn finish(&self) -> u64 {
                0
            }
            fn write(&mut self, _: &[u8]) {}
            fn write_i128(&mut self, word: i128) {
                self.0(Reference::decode(word));
            }
        }
        data.hash(&mut Visitor(visit));
    }
}

impl Hash for ObjId {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        Reference::write(0, self.index(), hasher);
    }
}

impl Hash for StrId {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        Reference::write(1, self.0, hasher);
    }
}

impl Hash for BigId {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        Reference::write(2, self.0, hasher);
    }
}

impl Hash for UnknownId {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        Reference::write(3, self.0, hasher);
    }
}

impl Hash for Key {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        match *self {
            Self::Index(index) => hasher.write_u64(u64::from(index) | 1 << 32),
            Self::Name(name) => hasher.write_u64(u64::from(name.0)),
            Self::Symbol(symbol) => symbol.hash(hasher),
        }
    }
}

impl Hash for Value {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        std::mem::discriminant(self).hash(hasher);
        match self {
            Self::Undefined | Self::Null | Self::Hole => {}
            Self::Bool(value) => value.hash(hasher),
            Self::Number(value) => value.to_bits().hash(hasher),
            Self::String(id) => id.hash(hasher),
            Self::BigInt(id) => id.hash(hasher),
            Self::Symbol(id) | Self::Object(id) => id.hash(hasher),
            Self::Unknown(id) => id.hash(hasher),
        }
    }
}

/// Part of a state that cannot change what it goes on to print, so that states which differ only here are one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Incidental<T>(pub T);

impl<T> Hash for Incidental<T> {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}
