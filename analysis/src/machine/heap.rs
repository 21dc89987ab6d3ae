//! An arena of objects whose copies share every chunk that neither has written to.

use std::ops::Index;
use std::rc::Rc;

use super::{Flags, Key, Kind, ObjId, Object};

const CHUNK: usize = 16;
type Chunk = [Object; CHUNK];

#[derive(Clone)]
pub struct Heap {
    /// The list is shared too, since most copies of a state are never written to.
    chunks: Rc<Vec<Rc<Chunk>>>,
    len: u32,
    /// Objects below this are common to every state of the timeline, apart from those in `dirty`.
    frozen: u32,
    /// Sorted.
    dirty: Vec<ObjId>,
    /// A write to program data below this sets `wrote_watched`. Never below `frozen`.
    watched: u32,
    pub wrote_watched: bool,
}

impl Heap {
    /// A heap whose first `reserved` places await the realm's objects.
    pub fn new(reserved: u32) -> Self {
        let chunks = (0..(reserved as usize).div_ceil(CHUNK)).map(|_| Rc::default()).collect();
        Self { chunks: Rc::new(chunks), len: reserved, frozen: 0, dirty: Vec::new(), watched: 0, wrote_watched: false }
    }

    pub fn len(&self) -> u32 {
        self.len
    }

    #[inline]
    pub fn alloc(&mut self, object: Object) -> ObjId {
        let index = self.len as usize;
        if index.is_multiple_of(CHUNK) {
            self.add_chunk();
        }
        self.len += 1;
        *self.place(index) = object;
        ObjId::new(index as u32)
    }

    fn add_chunk(&mut self) {
        owned(&mut self.chunks).push(Rc::default());
    }

    #[inline(always)]
    fn place(&mut self, index: usize) -> &mut Object {
        &mut owned(&mut owned(&mut self.chunks)[index / CHUNK])[index % CHUNK]
    }

    #[inline]
    pub fn get_mut(&mut self, id: ObjId) -> &mut Object {
        if id.index() < self.watched {
            self.note_write(id);
        }
        self.place(id.index() as usize)
    }

    #[cold]
    fn note_write(&mut self, id: ObjId) {
        let object = &self[id];
        let is_plumbing = matches!(object.kind, Kind::Promise(_) | Kind::Coroutine(_) | Kind::Iterator(_));
        self.wrote_watched |= !is_plumbing && !object.flags.contains(Flags::INTERNAL);
        if id.index() < self.frozen
            && let Err(position) = self.dirty.binary_search(&id)
        {
            self.dirty.insert(position, id);
        }
    }

    /// Marks the present objects as the common past of all later states.
    pub fn freeze(&mut self) {
        (self.frozen, self.watched) = (self.len, self.len);
        self.dirty.clear();
    }

    /// Starts afresh to watch for writes to any present object.
    pub fn watch(&mut self) {
        (self.watched, self.wrote_watched) = (self.len, false);
    }

    pub fn frozen(&self) -> u32 {
        self.frozen
    }

    pub fn dirty(&self) -> &[ObjId] {
        &self.dirty
    }

    pub fn ids_from(&self, start: u32) -> impl Iterator<Item = ObjId> + use<> {
        (start.max(1)..self.len).map(ObjId::new)
    }

    /// A private field of a class in built-in JavaScript, which unseen code cannot reach.
    pub fn is_model_state(&self, key: Key) -> bool {
        matches!(key, Key::Symbol(symbol) if self[symbol].flags.contains(Flags::INTERNAL))
    }

    /// The objects of `earlier` that may since have changed.
    pub fn changed_since(&self, earlier: &Heap) -> Vec<ObjId> {
        let pairs = self.chunks.iter().zip(&*earlier.chunks).enumerate();
        let copied = pairs.filter(|(_, (now, then))| !Rc::ptr_eq(now, then));
        let indices = copied.flat_map(|(chunk, _)| (chunk * CHUNK) as u32..((chunk + 1) * CHUNK) as u32);
        indices.filter(|&index| index > 0 && index < earlier.len.min(self.len)).map(ObjId::new).collect()
    }
}

/// `Rc::make_mut`, with its common case inlined.
#[inline(always)]
fn owned<T: Clone>(shared: &mut Rc<T>) -> &mut T {
    if Rc::get_mut(shared).is_none() {
        return Rc::make_mut(shared);
    }
    Rc::get_mut(shared).expect("it has one owner")
}

impl Index<ObjId> for Heap {
    type Output = Object;

    #[inline]
    fn index(&self, id: ObjId) -> &Object {
        let index = id.index() as usize;
        &self.chunks[index / CHUNK][index % CHUNK]
    }
}
