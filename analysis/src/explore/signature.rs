//! Comparing states.
//!
//! A state is read from its roots, numbering objects as they are first met, so that addresses and garbage do not
//! count. Primitives that the program holds are its *leaves*; everything else is its *shape*. States of one shape can
//! be joined by making the leaves that differ unknown.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::quality::FixedState;
use rustc_hash::FxHashMap;

use crate::builtins::id;
use crate::machine::{
    Flags, Frame, Kind, ObjId, Operand, Origin, Outcome, Reference, Slot, State, Strings, Types, UnknownId, Unknowns,
    Value, Vm,
};

/// Data with more values in it than this takes too long to examine at every fork.
const LARGEST_PLAIN_DATA: u32 = 128;
const USUAL_OBJECTS: usize = 128;

/// Words of a shape that no key or tag has.
const LEAF: u64 = u64::MAX;
const END_OF_OBJECT: u64 = u64::MAX - 1;

pub struct Signature {
    pub shape: u64,
    pub leaves: Vec<Leaf>,
    /// What the run knows of its unknowns, and then what it has written to open objects.
    pub facts: Vec<u64>,
    /// The same, in the order of the state's own lists.
    all_facts: Vec<u64>,
    /// Arrays and records that hold nothing but more of the same.
    pub plain_data: Vec<ObjId>,
}

#[derive(Clone, Copy)]
pub struct Leaf {
    pub token: u64,
    pub types: Types,
    location: Location,
}

#[derive(Clone, Copy)]
enum Location {
    Stack(usize),
    Parked(ObjId, usize),
    Cell(ObjId),
    Property(ObjId, usize),
    Element(ObjId, usize),
    Fulfilment(ObjId),
}

/// Objects below this are not read, but known by their addresses, and roots if any run has changed them. Reading costs
/// time, but lets garbage drop out, so a small past is read.
pub fn opaque_below(state: &State) -> u32 {
    const SMALL_PAST: u32 = 300;
    if state.heap.frozen() <= state.inherited + SMALL_PAST { state.inherited } else { state.heap.frozen() }
}

fn hash(data: impl Hash) -> u64 {
    FixedState::default().hash_one(data)
}

impl Signature {
    /// Also drops the facts about unknowns that the state can no longer reach.
    pub fn of(vm: &mut Vm, changed: &[ObjId]) -> Self {
        let stateful: Vec<(u32, Value)> =
            vm.state.modules.iter().copied().filter(|entry| vm.has_state(entry.0)).collect();
        let state = &vm.state;
        let opaque = opaque_below(state);
        let mut reader = Reader {
            state,
            opaque,
            strings: &mut vm.strings,
            unknowns: &vm.unknowns,
            shape: Vec::with_capacity(USUAL_OBJECTS * 8),
            numbers: vec![0; (state.heap.len() - opaque) as usize],
            queue: Vec::with_capacity(USUAL_OBJECTS),
            names: FxHashMap::default(),
            forgotten: FxHashMap::default(),
            leaves: Vec::with_capacity(USUAL_OBJECTS / 4),
            plain_data: Vec::new(),
            work: 0,
        };
        let ends = state.frames.iter().skip(1).map(|frame| frame.base as usize - 2).chain([state.stack.len()]);
        for (frame, end) in state.frames.iter().zip(ends) {
            let start = frame.base as usize - 2;
            reader.read_frame(frame, &state.stack[start..end], &|offset| Location::Stack(start + offset));
        }
        let context = (!state.frames.is_empty()).then_some(state.context);
        (context, &state.event_loop, stateful, state.unseen_error).hash(&mut reader);
        changed.iter().for_each(|&id| reader.read_object(id));
        let mut next = 0;
        while let Some(&id) = reader.queue.get(next) {
            reader.read_object(id);
            next += 1;
        }
        let knowledge = &state.knowledge;
        let mut facts: Vec<Option<u64>> =
            knowledge.facts.iter().map(|&(id, classes)| Some(hash((reader.name(id, None)?, classes)))).collect();
        for &(holder, key, value) in &knowledge.written {
            let holder = reader.known_token(holder);
            facts.push(holder.zip(reader.known_token(value)).map(|tokens| hash((tokens, key))));
        }
        let Reader { shape, leaves, plain_data, work, .. } = reader;
        keep_facts(&mut vm.state, facts.iter().map(Option::is_some));
        vm.budget.steps -= work as i64;
        let facts: Vec<u64> = facts.into_iter().flatten().collect();
        Self { shape: hash(shape), leaves, all_facts: facts.clone(), facts, plain_data }
    }

    /// Makes the marked leaves of the machine's state unknown, and forgets what `facts` no longer lists.
    pub fn impose(&self, vm: &mut Vm, wide: &[Option<Types>]) {
        keep_facts(&mut vm.state, self.all_facts.iter().map(|fact| self.facts.contains(fact)));
        for (leaf, types) in self.leaves.iter().zip(wide).filter_map(|(leaf, wide)| Some((leaf, (*wide)?))) {
            let unknown = vm.unknown(types);
            let State { stack, heap, .. } = &mut vm.state;
            let (Location::Parked(id, _)
            | Location::Cell(id)
            | Location::Property(id, _)
            | Location::Element(id, _)
            | Location::Fulfilment(id)) = leaf.location
            else {
                if let Location::Stack(position) = leaf.location {
                    stack[position] = unknown;
                }
                continue;
            };
            let object = heap.get_mut(id);
            match (leaf.location, &mut object.kind) {
                (Location::Property(_, position), _) => object.properties.at_mut(position).slot = Slot::Data(unknown),
                (Location::Parked(_, position), Kind::Coroutine(coroutine)) => coroutine.stack[position] = unknown,
                (Location::Element(_, position), Kind::Array(items)) => items[position] = unknown,
                (_, Kind::Cell(cell)) => cell.value = unknown,
                (_, Kind::Promise(promise)) => promise.outcome = Some(Outcome::Fulfilled(unknown)),
                _ => {}
            }
        }
    }
}

fn keep_facts(state: &mut State, mut keep: impl Iterator<Item = bool>) {
    state.knowledge.facts.retain(|_| keep.next() == Some(true));
    state.knowledge.written.retain(|_| keep.next() == Some(true));
}

struct Reader<'a> {
    state: &'a State,
    opaque: u32,
    strings: &'a mut Strings,
    unknowns: &'a Unknowns,
    /// Hashed in one go, which is much faster than word by word.
    shape: Vec<u64>,
    /// For each object from `opaque` on, its place in `queue` counting from 1, or 0.
    numbers: Vec<u32>,
    queue: Vec<ObjId>,
    /// An unknown is named after the place where it is first met.
    names: FxHashMap<u32, u64>,
    /// So is open data.
    forgotten: FxHashMap<u32, u64>,
    leaves: Vec<Leaf>,
    plain_data: Vec<ObjId>,
    work: usize,
}

impl Hasher for Reader<'_> {
    fn finish(&self) -> u64 {
        hash(&self.shape)
    }

    fn write(&mut self, bytes: &[u8]) {
        self.shape.push(hash(bytes));
    }

    fn write_u8(&mut self, number: u8) {
        self.shape.push(number.into());
    }

    fn write_u16(&mut self, number: u16) {
        self.shape.push(number.into());
    }

    fn write_u32(&mut self, number: u32) {
        self.shape.push(number.into());
    }

    fn write_u64(&mut self, number: u64) {
        self.shape.push(number);
    }

    fn write_usize(&mut self, number: usize) {
        self.shape.push(number as u64);
    }

    #[inline]
    fn write_i128(&mut self, word: i128) {
        self.work += 1;
        let token = match Reference::decode(word) {
            Reference::Object(id) => self.number(id),
            Reference::String(id) => self.strings.identity(id),
            Reference::BigInt(id) => id.0.into(),
            Reference::Unknown(id) => self.token(Value::Unknown(id), 1 << 32 | self.shape.len() as u64),
        };
        self.shape.push(token);
    }
}

impl Reader<'_> {
    fn known_number(&self, id: ObjId) -> Option<u64> {
        let Some(offset) = id.index().checked_sub(self.opaque) else { return Some(id.index().into()) };
        self.numbers.get(offset as usize).filter(|&&number| number > 0).map(|&number| 2 << 32 | u64::from(number))
    }

    #[inline]
    fn number(&mut self, id: ObjId) -> u64 {
        self.known_number(id).unwrap_or_else(|| {
            self.queue.push(id);
            self.numbers[(id.index() - self.opaque) as usize] = self.queue.len() as u32;
            2 << 32 | self.queue.len() as u64
        })
    }

    /// What identifies an unknown across states. Without a `place` to name new ones after, those have no name.
    fn name(&mut self, id: UnknownId, place: Option<u64>) -> Option<u64> {
        let (state, origin) = (self.state, self.unknowns.get(id).origin);
        let operand = |reader: &mut Self, operand, side: u8| match operand {
            Operand::Unknown(inner) => reader.name(inner, place.map(|place| hash((place, side)))),
            Operand::Object(object) if place.is_some() && matches!(origin, Origin::Handle(_)) => {
                Some(reader.number(object))
            }
            Operand::Object(object) => reader.known_number(object),
            Operand::Constant(kind, bits) => Some(hash((kind, bits))),
        };
        let derived = match origin {
            _ if self.work > 1 << 22 => None,
            Origin::Named(name) => Some(hash((0, name.0))),
            Origin::Member { of, key, epoch } if epoch == 0 || epoch == state.knowledge.epoch => {
                operand(self, of, 0).map(|of| hash((1, of, key, epoch == 0)))
            }
            Origin::Is(of, classes) => operand(self, Operand::Unknown(of), 0).map(|of| hash((2, of, classes))),
            Origin::TypeOf(of) => operand(self, Operand::Unknown(of), 0).map(|of| hash((3, of))),
            Origin::Compare(op, a, b) => operand(self, a, 0).zip(operand(self, b, 1)).map(|sides| hash((4, op, sides))),
            Origin::Doubt(object) => operand(self, Operand::Object(object), 0).map(|of| hash((5, of))),
            Origin::Handle(timer) => operand(self, Operand::Object(timer), 0).map(|of| hash((6, of))),
            Origin::Clock(index) => {
                let (reading, clock) = (self.unknowns.readings[index as usize], &state.event_loop.clock);
                let from_now = reading.nominal - reading.starts * clock.milliseconds();
                let is_current = reading.stretch.map(|stretch| reading.starts == 0.0 || stretch == clock.stretch);
                Some(hash((7, reading.kind, [from_now, reading.starts, reading.scale].map(f64::to_bits), is_current)))
            }
            Origin::Fresh | Origin::Between(..) | Origin::Member { .. } => None,
        };
        self.work += 1;
        match (derived, place) {
            (Some(name), _) => Some(name),
            _ if self.unknowns.common.is_some_and(|common| id.0 < common) => Some(hash((8, id.0))),
            (None, Some(place)) => Some(*self.names.entry(id.0).or_insert(place)),
            (None, None) => self.names.get(&id.0).copied(),
        }
    }

    fn token(&mut self, value: Value, place: u64) -> u64 {
        match value {
            Value::Unknown(id) => {
                let unknown = self.unknowns.get(id);
                let bounds = matches!(unknown.origin, Origin::Between(..)).then_some(unknown.origin);
                hash((self.name(id, Some(place)), unknown.types, bounds))
            }
            Value::Object(id) if id.index() >= self.opaque => {
                *self.forgotten.entry(id.index()).or_insert(hash((10, place)))
            }
            _ => self.known_token(value).unwrap_or_default(),
        }
    }

    fn known_token(&mut self, value: Value) -> Option<u64> {
        match value {
            Value::Unknown(id) => self.name(id, None),
            Value::Object(id) | Value::Symbol(id) => self.known_number(id),
            Value::String(id) => Some(hash((9, self.strings.identity(id)))),
            _ => Some(hash(value)),
        }
    }

    /// `exact` keeps a known value in the shape: the machine's and the models' own bookkeeping must not be widened.
    fn read_value(&mut self, value: Value, location: Location, exact: bool) {
        let types = match value {
            Value::Unknown(id) if !matches!(self.unknowns.get(id).origin, Origin::Handle(_)) => {
                self.unknowns.get(id).types
            }
            Value::Undefined if !exact => Types::UNDEFINED,
            Value::Null if !exact => Types::NULL,
            Value::Bool(_) if !exact => Types::BOOLEAN,
            Value::Number(_) if !exact => Types::NUMBER,
            Value::String(_) if !exact => Types::STRING,
            Value::BigInt(_) if !exact => Types::SYMBOL_OR_BIG_INT,
            // Nothing can be read from it, so it is as good as an unknown.
            Value::Object(id) if !exact && self.is_forgotten(id) => Types::OBJECT | Types::NOT_THENABLE,
            _ => return value.hash(self),
        };
        self.work += 1;
        self.shape.push(LEAF);
        let token = self.token(value, self.leaves.len() as u64);
        self.leaves.push(Leaf { token, types, location });
    }

    /// `values` is the frame's part of the stack.
    fn read_frame(&mut self, frame: &Frame, values: &[Value], locate: &dyn Fn(usize) -> Location) {
        let many = frame.doubts.as_ref().is_some_and(|doubts| doubts.many);
        (frame.code.id, frame.pc, frame.callee, frame.new_target, frame.coroutine, frame.then, many, values.len())
            .hash(self);
        frame.active_loops().for_each(|state| state.hash(self));
        let (is_live, bindings) = (frame.code.liveness_at(frame.pc), &frame.code.function().slots);
        for (offset, &value) in values.iter().enumerate().skip(1) {
            let slot = offset.checked_sub(2).filter(|&slot| slot < frame.code.slots as usize);
            if slot.is_none_or(&is_live) {
                let is_temporary = slot.is_some_and(|slot| bindings.get(slot).is_none_or(Option::is_none));
                let is_code = matches!(value, Value::Number(_)) && (is_temporary || frame.code.built_in);
                self.read_value(value, locate(offset), is_code);
            }
        }
    }

    /// Whether an object is an array or record with no function, promise, timer or instance anywhere in it.
    fn is_plain_data(&self, id: ObjId) -> bool {
        self.is_plain_within(id.into(), &mut { LARGEST_PLAIN_DATA })
    }

    fn is_plain_within(&self, value: Value, room: &mut u32) -> bool {
        let Some(left) = room.checked_sub(1) else { return false };
        *room = left;
        let (id, object) = match value {
            Value::Object(id) => (id, &self.state.heap[id]),
            Value::Unknown(id) => return !matches!(self.unknowns.get(id).origin, Origin::Handle(_)),
            _ => return true,
        };
        let items = match &object.kind {
            Kind::Plain if object.proto == Some(id::OBJECT_PROTO) => &[][..],
            Kind::Array(items) => items,
            _ => return false,
        };
        let mut fields = object.properties.entries().iter();
        id.index() >= id::COUNT
            && !object.flags.intersects(Flags::INTERNAL | Flags::PARTIAL)
            && items.iter().all(|&item| self.is_plain_within(item, room))
            && fields.all(|field| matches!(field.1.slot, Slot::Data(value) if self.is_plain_within(value, room)))
    }

    fn is_forgotten(&self, id: ObjId) -> bool {
        self.state.heap[id].flags.contains(Flags::OPEN) && self.is_plain_data(id)
    }

    fn read_object(&mut self, id: ObjId) {
        let state = self.state;
        let object = &state.heap[id];
        let (open, exact) = (object.flags.contains(Flags::OPEN), object.flags.contains(Flags::INTERNAL));
        self.work += 4;
        // What releasing a function or an object has done to the state shows elsewhere.
        let marks = match object.kind {
            Kind::Promise(_) | Kind::Timer(_) | Kind::Cell(_) => Flags::empty(),
            _ => Flags::HANDED_OVER | Flags::EXPOSED,
        };
        (object.proto, object.flags - marks, std::mem::discriminant(&object.kind)).hash(self);
        match &object.kind {
            Kind::Cell(_) | Kind::Array(_) if open => {}
            Kind::Cell(cell) => self.read_value(cell.value, Location::Cell(id), exact),
            Kind::Array(items) => {
                items.len().hash(self);
                for (position, &item) in items.iter().enumerate() {
                    self.read_value(item, Location::Element(id, position), exact && item != Value::Undefined);
                }
            }
            Kind::Promise(promise) => match promise.outcome {
                Some(Outcome::Fulfilled(value)) => self.read_value(value, Location::Fulfilment(id), false),
                _ => promise.hash(self),
            },
            Kind::Coroutine(coroutine) => {
                coroutine.hash(self);
                if let Some(frame) = &coroutine.frame {
                    self.read_frame(frame, &coroutine.stack, &|offset| Location::Parked(id, offset));
                }
            }
            kind => kind.hash(self),
        }
        for (position, (key, property)) in object.properties.entries().iter().enumerate() {
            let is_model_state = state.heap.is_model_state(*key);
            match property.slot {
                Slot::Data(value)
                    if open && !is_model_state && value.as_object().is_none_or(|inner| self.is_plain_data(inner)) => {}
                Slot::Data(value) => {
                    (key, property.attributes).hash(self);
                    self.read_value(value, Location::Property(id, position), exact || is_model_state);
                }
                _ => (key, property).hash(self),
            }
        }
        self.shape.push(END_OF_OBJECT);
        let is_data = matches!(object.kind, Kind::Plain | Kind::Array(_));
        if is_data && !open && id.index() >= state.inherited && self.is_plain_data(id) {
            self.plain_data.push(id);
        }
    }
}
