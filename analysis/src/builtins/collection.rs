//! The ordered table behind maps and sets.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHashMap;

use crate::machine::{Abort, Completion, Flags, Key, Operand, Value, Vm};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Flavor {
    Map,
    Set,
    WeakMap,
    WeakSet,
}

impl Flavor {
    pub fn is_weak(self) -> bool {
        matches!(self, Self::WeakMap | Self::WeakSet)
    }
}

/// Equal exactly where the keys are the same by SameValueZero.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Identity {
    Text(Key),
    Digits(Key),
    Other(Operand),
}

impl Identity {
    pub fn of(vm: &mut Vm, key: Value) -> Completion<Self> {
        Ok(match key {
            Value::Unknown(_) => return Err(Abort::Unknown),
            Value::Object(object) if vm.object(object).flags.contains(Flags::DOUBTFUL) => return Err(Abort::Unknown),
            Value::String(text) => Self::Text(vm.strings.key(text)),
            Value::BigInt(_) => Self::Digits(vm.to_key(key)?),
            Value::Number(number) if number.is_nan() => Self::Other(vm.operand(f64::NAN.into())),
            Value::Number(number) => Self::Other(vm.operand((number + 0.0).into())),
            _ => Self::Other(vm.operand(vm.untagged(key))),
        })
    }
}

#[derive(Clone)]
pub struct Collection {
    pub flavor: Flavor,
    /// A deleted entry leaves a gap, so that iterators keep their places.
    entries: Vec<Option<(Value, Value)>>,
    /// Everything before this is a gap.
    first: usize,
    positions: FxHashMap<Identity, u32>,
}

impl Collection {
    pub fn new(flavor: Flavor) -> Self {
        Self { flavor, entries: Vec::new(), first: 0, positions: FxHashMap::default() }
    }

    pub fn size(&self) -> usize {
        self.positions.len()
    }

    pub fn get(&self, identity: Identity) -> Option<Value> {
        self.entries[*self.positions.get(&identity)? as usize].map(|entry| entry.1)
    }

    /// Says whether the key is new.
    pub fn insert(&mut self, identity: Identity, key: Value, value: Value) -> bool {
        let position = *self.positions.entry(identity).or_insert(self.entries.len() as u32) as usize;
        match self.entries.get_mut(position) {
            Some(Some(entry)) => {
                entry.1 = value;
                false
            }
            _ => {
                self.entries.push(Some((key, value)));
                true
            }
        }
    }

    pub fn remove(&mut self, identity: Identity) -> bool {
        let Some(position) = self.positions.remove(&identity) else { return false };
        self.entries[position as usize] = None;
        self.first += self.entries[self.first..].iter().take_while(|entry| entry.is_none()).count();
        true
    }

    pub fn clear(&mut self) {
        self.positions = FxHashMap::default();
        self.first = self.entries.len();
    }

    /// The entries from a position on, each with the position after it.
    pub fn entries_from(&self, start: u32) -> impl Iterator<Item = (u32, Value, Value)> {
        let start = self.first.max(start as usize).min(self.entries.len());
        (start as u32 + 1..)
            .zip(&self.entries[start..])
            .filter_map(|(next, entry)| entry.map(|(key, value)| (next, key, value)))
    }

    /// How many gaps a walk over the entries meets.
    pub fn gaps(&self) -> usize {
        self.entries.len() - self.first - self.size()
    }
}

impl Hash for Collection {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.flavor, self.size()).hash(hasher);
        self.entries_from(0).for_each(|(_, key, value)| (key, value).hash(hasher));
    }
}
