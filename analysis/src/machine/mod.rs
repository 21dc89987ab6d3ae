//! An interpreter over concrete values plus *unknown*. It reaches no file, network or process.

mod budget;
mod call;
mod choice;
mod class;
mod code;
mod convert;
mod coroutine;
mod descriptor;
mod enter;
mod error;
mod examine;
mod fast;
mod function;
mod global;
mod heap;
mod instruction;
mod iteration;
mod liveness;
mod module;
pub mod name;
mod object;
mod observe;
mod operator;
mod private;
mod promise;
mod property;
mod quick;
mod run;
mod state;
mod step_log;
mod strings;
mod unknown;
mod value;

use std::rc::Rc;

pub use budget::Budget;
use budget::PROPERTY_BYTES;
pub use call::Call;
pub use choice::{Answers, Pause, Segment};
pub use code::{Code, CodeId, Program};
pub use convert::{Hint, number_to_string, string_to_number, to_int32};
pub use coroutine::Role;
pub use descriptor::Descriptor;
pub use global::Surroundings;
pub use heap::Heap;
use num_bigint::BigInt;
pub use object::*;
pub use observe::Interest;
pub use promise::{Capability, Handlers, Outcome, Promise, Reaction};
pub use state::{Continuation, Doubts, Frame, State};
pub use step_log::StepLog;
pub use strings::Strings;
pub use unknown::*;
pub use value::*;

use crate::builtins::{Realm, Scratch, id};
use crate::host::{Crowding, START};
use crate::trace::{Cause, Ending, Place, SiteRef, Stop, UnitOrigin};
use crate::{Host, Request};

/// Why an operation has no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Abort {
    /// A JavaScript exception; `Vm::catch` takes it.
    Throw,
    /// The result depends on an unknown value. A built-in that ends this way returns an unknown.
    Unknown,
    /// The run is over.
    Halt,
}

pub type Completion<T = Value> = Result<T, Abort>;

#[derive(Clone, Debug)]
pub enum Halt {
    End(Ending),
    Cut(Stop),
    /// The run breaks an assumption, or other runs stand for it.
    Dropped,
    /// Jobs that were taken to be independent are not, so the timeline must be explored again.
    Entangled,
    Cancelled,
}

/// One analysis of one program: the tables that all of its runs share, and the state of the current run.
pub struct Vm<'a> {
    pub request: Request<'a>,
    pub host: Host,
    pub surroundings: Surroundings,
    pub program: Program,
    pub strings: Strings,
    big_ints: Vec<Rc<BigInt>>,
    pub unknowns: Unknowns,
    pub causes: Vec<Cause>,
    pub handovers: Handovers,
    observer: observe::Observer,
    imports: module::Imports,
    realm_size: u32,

    pub state: State,
    pub segment: Segment,
    pub budget: Budget,
    fuel: i64,
    budget_at_start: i64,
    /// By the timelines before the current one.
    pub steps_spent: i64,
    refuelled: bool,
    prints_left_at_last_look: i64,
    pub crowding: Crowding,
    /// The timeline has too many runs, so whatever does not bear on its prints is given up.
    pub sketching: bool,
    named_globals: NamedGlobals,
    pub step_log: Option<Box<StepLog>>,

    exception: Value,
    /// Where the latest exception was first thrown.
    pub thrown_at: Option<Place>,
    pub halted: Option<Halt>,
    /// How many Rust callers are waiting for JavaScript.
    nesting: u32,
    tail: Option<call::Tail>,
    tails: u32,
    /// The call about to be made spreads a list of unknown length.
    argument_count_unknown: bool,
    /// So did the call of the built-in that started last.
    pub given_unknown_count: bool,
    pub scratch: Scratch,
}

impl<'a> Vm<'a> {
    pub fn new(request: Request<'a>, host: Host, surroundings: Surroundings) -> Self {
        let Realm { heap, strings } = Realm::of(host);
        Self {
            request,
            host,
            surroundings,
            program: Program::default(),
            strings,
            big_ints: Vec::new(),
            unknowns: Unknowns::default(),
            causes: vec![START],
            handovers: Handovers::default(),
            observer: observe::Observer::default(),
            imports: module::Imports::default(),
            realm_size: heap.len(),
            state: State::new(heap),
            segment: Segment::default(),
            budget: Budget::default(),
            fuel: 0,
            budget_at_start: 0,
            steps_spent: 0,
            refuelled: false,
            prints_left_at_last_look: 0,
            crowding: Crowding::default(),
            sketching: false,
            named_globals: NamedGlobals::default(),
            step_log: None,
            exception: Value::Undefined,
            thrown_at: None,
            halted: None,
            nesting: 0,
            tail: None,
            tails: 0,
            argument_count_unknown: false,
            given_unknown_count: false,
            scratch: Scratch::default(),
        }
    }

    pub fn halt(&mut self, why: Halt) -> Abort {
        if let Halt::End(Ending::Idle) = why {
            self.observe_idle_end();
        }
        self.halted = Some(why);
        Abort::Halt
    }

    #[inline]
    pub fn object(&self, id: ObjId) -> &Object {
        &self.state.heap[id]
    }

    #[inline]
    pub fn object_mut(&mut self, id: ObjId) -> &mut Object {
        self.state.heap.get_mut(id)
    }

    #[inline]
    pub fn alloc(&mut self, proto: Option<ObjId>, kind: Kind) -> ObjId {
        self.count_object();
        self.state.heap.alloc(Object::new(proto, kind))
    }

    pub fn new_object(&mut self) -> ObjId {
        self.alloc(Some(id::OBJECT_PROTO), Kind::Plain)
    }

    pub fn new_array(&mut self, items: Vec<Value>) -> ObjId {
        self.budget.bytes -= size_of_val(items.as_slice()) as i64;
        self.alloc(Some(id::ARRAY_PROTO), Kind::Array(items))
    }

    /// Adds or replaces an ordinary property of an object that Rust code has just made.
    pub fn put(&mut self, object: ObjId, key: Key, value: Value) {
        self.put_with(object, key, value, Attributes::all());
    }

    pub fn put_with(&mut self, object: ObjId, key: Key, value: Value, attributes: Attributes) {
        self.budget.bytes -= PROPERTY_BYTES;
        self.object_mut(object).properties.insert(key, Property::data(value, attributes));
    }

    pub fn string(&mut self, text: &str) -> Value {
        Value::String(self.strings.add(text))
    }

    pub fn text(&mut self, id: StrId) -> Rc<str> {
        self.strings.text(id)
    }

    pub fn key(&mut self, name: &str) -> Key {
        let id = self.strings.intern(name);
        self.strings.key(id)
    }

    pub fn big_int(&self, id: BigId) -> Rc<BigInt> {
        self.big_ints[id.0 as usize].clone()
    }

    pub fn new_big_int(&mut self, number: BigInt) -> Completion {
        self.reserve(number.bits() as usize / 8 + 64)?;
        self.big_ints.push(Rc::new(number));
        Ok(Value::BigInt(BigId(self.big_ints.len() as u32 - 1)))
    }

    /// The frames of code that somebody wrote, innermost first.
    pub fn user_frames(&self) -> impl Iterator<Item = &Frame> {
        self.state.frames.iter().rev().filter(|frame| !frame.code.built_in)
    }

    pub fn is_own(&self, unit: u32) -> bool {
        self.program.units[unit as usize].origin == UnitOrigin::Own
    }

    /// The user's call or `await` on whose behalf the machine is working.
    pub fn user_site(&self) -> Option<SiteRef> {
        let running = self.user_frames().next().and_then(|frame| frame.code.site(frame.current()));
        running.or(self.causes[self.state.context.cause.0 as usize].site)
    }

    /// The place in the analysed file on whose behalf the machine is working.
    pub fn user_place(&self) -> Option<Place> {
        let frame = self.user_frames().find(|frame| self.is_own(frame.code.at.unit));
        frame.map(|frame| frame.code.place(frame.current())).or_else(|| {
            let site = self.causes[self.state.context.cause.0 as usize].site?;
            Some(Place { unit: site.unit, span: self.program.site(site).span })
        })
    }
}
