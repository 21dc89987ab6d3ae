//! Heap objects and their properties.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::coroutine::Coroutine;
use super::iteration::IteratorRecord;
use super::promise::Promise;
use super::{CodeId, Key, ObjId, StrId, Value};
use crate::builtins::{Collection, Native, Prelude};
use crate::host::Timer;
use crate::trace::SiteRef;

#[derive(Clone, Default, Hash)]
pub struct Object {
    pub proto: Option<ObjId>,
    pub flags: Flags,
    pub properties: Properties,
    pub kind: Kind,
}

impl Object {
    pub fn new(proto: Option<ObjId>, kind: Kind) -> Self {
        Self { proto, flags: Flags::empty(), properties: Properties::default(), kind }
    }

    pub fn is_callable(&self) -> bool {
        match self.kind {
            Kind::Closure(_) | Kind::Native { .. } | Kind::Bound(_) | Kind::Resolver(_) | Kind::ConsoleAt { .. } => {
                true
            }
            Kind::Proxy { callable, .. } => callable,
            _ => false,
        }
    }

    /// Whether its contents are only partly known, so that a built-in cannot work on them.
    pub fn is_vague(&self) -> bool {
        self.flags.intersects(Flags::OPEN | Flags::SAMPLED)
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u16 {
        const NOT_EXTENSIBLE = 1;
        /// An array whose `length` is read-only.
        const FIXED_LENGTH = 1 << 1;
        /// A function that has not yet been given its `name`, `length` and `prototype`.
        const UNFURNISHED = 1 << 2;
        /// Code that is not being simulated can change it at any time. Its data is unknown; its methods stay.
        const OPEN = 1 << 3;
        /// An array of unknown length whose elements stand for all of its real ones.
        const SAMPLED = 1 << 4;
        /// A model of something larger: a property that it and its prototypes lack is unknown.
        const PARTIAL = 1 << 5;
        /// The real value may be null instead.
        const DOUBTFUL = 1 << 6;
        /// The bookkeeping of built-in JavaScript, which stays exact when user data is made unknown.
        const INTERNAL = 1 << 7;
        /// Unseen code holds it.
        const ESCAPED = 1 << 8;
        /// A function whose possible changes to the state have all been made unknown.
        const EXPOSED = 1 << 9;
        /// A function that unseen code may call any number of times in later tasks.
        const CALLED_LATER = 1 << 10;
        /// One that it may also call at once.
        const CALLED_ANY_TIME = 1 << 11;
        const HANDED_OVER = Self::ESCAPED.bits() | Self::CALLED_LATER.bits() | Self::CALLED_ANY_TIME.bits();
    }
}

#[derive(Clone, Default, Hash)]
pub enum Kind {
    #[default]
    Plain,
    /// An element with unusual attributes is a hole here and lives among the properties.
    Array(Vec<Value>),
    Arguments,
    Error,
    /// A wrapper such as `new Number(1)`.
    Boxed(Value),
    Symbol {
        description: Option<StrId>,
        private: bool,
    },
    /// A variable that closures share.
    Cell(Cell),
    Closure(Closure),
    Native {
        native: &'static Native,
        data: Value,
    },
    Bound(Box<Bound>),
    Resolver(Resolver),
    /// A console method that was passed as an argument at `site`.
    ConsoleAt {
        method: ObjId,
        site: SiteRef,
    },
    Proxy {
        target: ObjId,
        handler: Option<ObjId>,
        callable: bool,
    },
    Promise(Promise),
    Coroutine(Box<Coroutine>),
    Iterator(IteratorRecord),
    /// The position of one of the built-in iterators over an array or the like.
    ArrayIterator {
        source: Value,
        next: u32,
        yields: Yields,
    },
    /// Its time: a number, or an unknown such as a reading of the clock.
    Date(Value),
    /// Both are strings.
    RegExp {
        source: Value,
        flags: Value,
    },
    Collection(Box<Collection>),
    Namespace,
    Timer(Box<Timer>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Yields {
    Keys,
    Values,
    Entries,
}

#[derive(Clone, Copy, Hash)]
pub struct Cell {
    pub value: Value,
    pub sharing: Sharing,
}

bitflags::bitflags! {
    /// What the source says can happen to a variable.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Sharing: u8 {
        const ASSIGNED = 1;
        const TOUCHED = 2;
        /// Every run binds it to the same function or class of the source.
        const DECLARES_FUNCTION = 4;
    }
}

#[derive(Clone, Hash)]
pub struct Closure {
    pub code: CodeId,
    pub captures: SmallVec<[ObjId; 4]>,
    pub home: Option<ObjId>,
    pub field_initializer: Option<ObjId>,
}

#[derive(Clone, Hash)]
pub struct Bound {
    pub target: ObjId,
    pub this: Value,
    pub args: Vec<Value>,
}

/// A promise's `resolve` or `reject`. It works while its ticket is the promise's.
#[derive(Clone, Copy, Hash)]
pub struct Resolver {
    pub promise: ObjId,
    pub ticket: u32,
    pub rejects: bool,
}

#[derive(Clone, Copy, Hash)]
pub struct Property {
    pub slot: Slot,
    pub attributes: Attributes,
}

impl Property {
    pub fn data(value: Value, attributes: Attributes) -> Self {
        Self { slot: Slot::Data(value), attributes }
    }
}

#[derive(Clone, Copy, Hash)]
pub enum Slot {
    Data(Value),
    Accessor {
        get: Option<ObjId>,
        set: Option<ObjId>,
    },
    /// An export or a script's global: the variable itself.
    Cell(ObjId),
    /// What this built-in JavaScript exports under the property's own name.
    Script(&'static Prelude),
    /// Real, but not modelled.
    Unmodelled,
}

impl Slot {
    #[inline]
    pub fn data(self) -> Option<Value> {
        if let Self::Data(value) = self { Some(value) } else { None }
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Attributes: u8 {
        const WRITABLE = 1;
        const ENUMERABLE = 2;
        const CONFIGURABLE = 4;
        /// As a built-in method is.
        const HIDDEN = Self::WRITABLE.bits() | Self::CONFIGURABLE.bits();
    }
}

/// Up to this many, a scan beats a hash.
const LONGEST_SCAN: usize = 8;

/// Properties in order of creation.
#[derive(Clone, Default)]
pub struct Properties {
    entries: Vec<(Key, Property)>,
    lookup: Option<Box<Lookup>>,
}

#[derive(Clone, Default)]
struct Lookup {
    positions: FxHashMap<Key, u32>,
    has_indices: bool,
}

impl Lookup {
    #[inline(never)]
    fn position(&self, key: Key) -> Option<usize> {
        self.positions.get(&key).map(|&position| position as usize)
    }
}

impl Properties {
    #[inline(always)]
    pub fn position(&self, key: Key) -> Option<usize> {
        match &self.lookup {
            None => self.entries.iter().position(|entry| entry.0 == key),
            Some(lookup) => lookup.position(key),
        }
    }

    #[inline(always)]
    pub fn get(&self, key: Key) -> Option<&Property> {
        self.position(key).map(|position| &self.entries[position].1)
    }

    #[inline]
    pub fn get_mut(&mut self, key: Key) -> Option<&mut Property> {
        self.position(key).map(|position| &mut self.entries[position].1)
    }

    pub fn insert(&mut self, key: Key, property: Property) {
        if let Some(existing) = self.get_mut(key) {
            *existing = property;
            return;
        }
        self.entries.push((key, property));
        match &mut self.lookup {
            Some(lookup) => {
                lookup.positions.insert(key, self.entries.len() as u32 - 1);
                lookup.has_indices |= matches!(key, Key::Index(_));
            }
            None if self.entries.len() > LONGEST_SCAN => self.rebuild_lookup(),
            None => {}
        }
    }

    pub fn retain(&mut self, mut keep: impl FnMut(Key) -> bool) {
        self.entries.retain(|entry| keep(entry.0));
        self.rebuild_lookup();
    }

    fn rebuild_lookup(&mut self) {
        let positions = self.entries.iter().zip(0..).map(|(entry, position)| (entry.0, position));
        self.lookup = None;
        if self.entries.len() > LONGEST_SCAN {
            self.lookup = Some(Box::new(Lookup { positions: positions.collect(), has_indices: self.has_indices() }));
        }
    }

    #[inline]
    pub fn has_indices(&self) -> bool {
        match &self.lookup {
            None => self.entries.iter().any(|entry| matches!(entry.0, Key::Index(_))),
            Some(lookup) => lookup.has_indices,
        }
    }

    pub fn entries(&self) -> &[(Key, Property)] {
        &self.entries
    }

    pub fn at_mut(&mut self, position: usize) -> &mut Property {
        &mut self.entries[position].1
    }
}

impl Hash for Properties {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.entries.hash(hasher);
    }
}
