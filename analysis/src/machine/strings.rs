//! The table of strings: UTF-8 text, ropes for long concatenations, and interning for property names.
//!
//! A lone surrogate has no UTF-8 form, so an operation that would make one yields an unknown string.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Key, StrId};

/// Shorter results are copied, since a rope node costs about as much.
const SHORTEST_ROPE: u32 = 48;
/// The bytes between two of the marks by which offsets in a text that is not ASCII are converted.
const MARK_SPACING: usize = 32;

#[derive(Clone)]
enum Content {
    Flat(Rc<str>),
    Rope(StrId, StrId),
}

#[derive(Clone)]
struct Entry {
    content: Content,
    bytes: u32,
    utf16_units: u32,
    key: Option<Key>,
}

#[derive(Clone, Default)]
pub struct Strings {
    entries: Vec<Entry>,
    interned: FxHashMap<Rc<str>, StrId>,
    /// For each long text that has been indexed, the UTF-16 units before each mark.
    marks: FxHashMap<StrId, Rc<[u32]>>,
    /// An estimate of the memory in use.
    pub allocated: usize,
}

impl Strings {
    pub fn with_names(names: &[&str]) -> Self {
        let mut strings = Self::default();
        strings.entries.reserve(1024);
        strings.interned.reserve(896);
        for name in names {
            strings.intern(name);
        }
        strings
    }

    pub fn add(&mut self, text: &str) -> StrId {
        let units = if text.is_ascii() { text.len() } else { text.encode_utf16().count() };
        self.allocated += text.len();
        self.push(Content::Flat(text.into()), text.len() as u32, units as u32)
    }

    fn push(&mut self, content: Content, bytes: u32, utf16_units: u32) -> StrId {
        self.allocated += size_of::<Entry>() + 16;
        self.entries.push(Entry { content, bytes, utf16_units, key: None });
        StrId(self.entries.len() as u32 - 1)
    }

    pub fn intern(&mut self, text: &str) -> StrId {
        if let Some(&id) = self.interned.get(text) {
            return id;
        }
        let id = self.add(text);
        let shared = self.text(id);
        self.entries[id.0 as usize].key = Some(array_index(text).map_or(Key::Name(id), Key::Index));
        self.interned.insert(shared, id);
        id
    }

    #[inline]
    pub fn key(&mut self, id: StrId) -> Key {
        match self.entries[id.0 as usize].key {
            Some(key) => key,
            None => self.first_key(id),
        }
    }

    fn first_key(&mut self, id: StrId) -> Key {
        let text = self.text(id);
        let key = match array_index(&text) {
            Some(index) => Key::Index(index),
            None => Key::Name(*self.interned.entry(text).or_insert(id)),
        };
        self.entries[id.0 as usize].key = Some(key);
        key
    }

    /// A number that only strings with this text have. Equal long strings may have different ones.
    pub fn identity(&mut self, id: StrId) -> u64 {
        match (self.bytes(id) <= 256).then(|| self.key(id)) {
            Some(Key::Name(interned)) => interned.0.into(),
            Some(Key::Index(index)) => 1 << 32 | u64::from(index),
            _ => id.0.into(),
        }
    }

    /// The string's `length`.
    pub fn units(&self, id: StrId) -> u32 {
        self.entries[id.0 as usize].utf16_units
    }

    pub fn bytes(&self, id: StrId) -> u32 {
        self.entries[id.0 as usize].bytes
    }

    /// Whether byte offsets and UTF-16 offsets agree.
    pub fn is_ascii(&self, id: StrId) -> bool {
        self.bytes(id) == self.units(id)
    }

    /// The byte at which a unit's character starts, and whether the unit is the second half of a pair.
    pub fn locate(&mut self, id: StrId, unit: usize) -> (usize, bool) {
        if unit >= self.units(id) as usize {
            return (self.bytes(id) as usize, false);
        } else if self.is_ascii(id) {
            return (unit, false);
        }
        let (text, marks) = (self.text(id), self.marks(id));
        let mark = marks.partition_point(|&units| units as usize <= unit) - 1;
        let (mut byte, mut units) = (mark * MARK_SPACING, marks[mark] as usize);
        while units + units_begun_by(&text.as_bytes()[byte..=byte]) <= unit {
            units += units_begun_by(&text.as_bytes()[byte..=byte]);
            byte += 1;
        }
        (byte, units < unit)
    }

    /// The UTF-16 offset of the character that starts at a byte.
    pub fn unit_at(&mut self, id: StrId, byte: usize) -> usize {
        if self.is_ascii(id) {
            return byte;
        }
        let mark = byte / MARK_SPACING;
        self.marks(id)[mark] as usize + units_begun_by(&self.text(id).as_bytes()[mark * MARK_SPACING..byte])
    }

    fn marks(&mut self, id: StrId) -> Rc<[u32]> {
        let text = self.text(id);
        if text.len() < MARK_SPACING {
            return Rc::new([0]);
        }
        let marks = self.marks.entry(id).or_insert_with(|| {
            self.allocated += text.len() / MARK_SPACING * size_of::<u32>();
            let totals = text.as_bytes().chunks(MARK_SPACING).scan(0, |units, chunk| {
                *units += units_begun_by(chunk) as u32;
                Some(*units)
            });
            std::iter::once(0).chain(totals).collect()
        });
        marks.clone()
    }

    /// The caller keeps the total length within the memory budget.
    pub fn concat(&mut self, left: StrId, right: StrId) -> StrId {
        match (self.bytes(left), self.bytes(right)) {
            (0, _) => right,
            (_, 0) => left,
            (a, b) if a + b < SHORTEST_ROPE => {
                let joined = [&*self.text(left), &*self.text(right)].concat();
                self.add(&joined)
            }
            (a, b) => self.push(Content::Rope(left, right), a + b, self.units(left) + self.units(right)),
        }
    }

    /// The text of a string that needs no joining, as no property's name does.
    pub fn flat_text(&self, id: StrId) -> Option<&str> {
        if let Content::Flat(text) = &self.entries[id.0 as usize].content { Some(text) } else { None }
    }

    pub fn text(&mut self, id: StrId) -> Rc<str> {
        if let Content::Flat(text) = &self.entries[id.0 as usize].content {
            return text.clone();
        }
        let mut flat = String::with_capacity(self.bytes(id) as usize);
        let mut pending = vec![id];
        while let Some(part) = pending.pop() {
            match &self.entries[part.0 as usize].content {
                Content::Flat(text) => flat.push_str(text),
                Content::Rope(left, right) => pending.extend([*right, *left]),
            }
        }
        self.allocated += flat.len();
        let text: Rc<str> = flat.into();
        self.entries[id.0 as usize].content = Content::Flat(text.clone());
        text
    }

    pub fn equal(&mut self, a: StrId, b: StrId) -> bool {
        a == b || (self.bytes(a) == self.bytes(b) && self.text(a) == self.text(b))
    }
}

/// The UTF-16 length of the characters whose first bytes are among these.
fn units_begun_by(bytes: &[u8]) -> usize {
    let units = |byte: &u8| match byte {
        0x80..0xc0 => 0,
        0xf0.. => 2,
        _ => 1,
    };
    bytes.iter().map(units).sum()
}

fn array_index(text: &str) -> Option<u32> {
    let canonical = matches!(text.as_bytes(), [b'0'] | [b'1'..=b'9', ..]);
    canonical.then(|| text.parse().ok()).flatten().filter(|&index| index != u32::MAX)
}
