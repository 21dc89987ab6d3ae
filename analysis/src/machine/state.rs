//! Everything that differs between two runs of a program. Cloning it forks the run.

use std::rc::Rc;

use super::observe::Notes;
use super::promise::Capability;
use super::unknown::{Knowledge, LoopState};
use super::{Code, Heap, Incidental, ObjId, Value};
use crate::host::{Context, EventLoop};

#[derive(Clone)]
pub struct State {
    pub heap: Heap,
    /// For each frame: the callee, `this`, the slots, then the operands.
    pub stack: Vec<Value>,
    pub frames: Vec<Frame>,
    /// That of the running job.
    pub context: Context,
    pub event_loop: EventLoop,
    pub knowledge: Knowledge,
    /// The units that have been evaluated, with their exports.
    pub modules: Vec<(u32, Value)>,
    /// An error of unseen code that no handler has seen yet. A run that ends this way does not count.
    pub unseen_error: Option<Value>,
    /// Objects below this belong to the realm, or to the timeline that this one starts from.
    pub inherited: u32,
    /// User code has made a function since the timeline first forked.
    pub made_closure: bool,
    pub made_resolver: bool,
    pub has_forked: bool,
    pub notes: Option<Rc<Notes>>,
}

impl State {
    pub fn new(heap: Heap) -> Self {
        Self {
            inherited: heap.len(),
            heap,
            stack: Vec::new(),
            frames: Vec::new(),
            context: Context::default(),
            event_loop: EventLoop::default(),
            knowledge: Knowledge::default(),
            modules: Vec::new(),
            unseen_error: None,
            made_closure: false,
            made_resolver: false,
            has_forked: false,
            notes: None,
        }
    }
}

#[derive(Clone)]
pub struct Frame {
    pub code: Rc<Code>,
    /// The next instruction.
    pub pc: u32,
    /// Where its first slot is on the stack.
    pub base: u32,
    pub callee: ObjId,
    pub new_target: Option<ObjId>,
    pub coroutine: Option<ObjId>,
    pub then: Continuation,
    /// Only frames that have met an unknown have any.
    pub doubts: Option<Box<Doubts>>,
}

impl Frame {
    /// The frame of a plain call, at its first instruction.
    #[inline]
    pub(super) fn new(code: Rc<Code>, base: usize, callee: ObjId) -> Self {
        let (base, then) = (base as u32, Continuation::Push);
        Self { code, pc: 0, base, callee, new_target: None, coroutine: None, then, doubts: None }
    }

    /// The instruction that is running, or that the frame is parked at.
    pub fn current(&self) -> u32 {
        self.pc.saturating_sub(1)
    }
}

/// How unknown values have steered a frame.
#[derive(Clone, Default, Hash)]
pub struct Doubts {
    pub loops: Vec<LoopState>,
    /// This call stands for many: it is a level of recursion over unknown data, or was made in an unknown loop.
    pub many: bool,
    pub forked: Incidental<bool>,
}

/// Where the result of a call goes.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum Continuation {
    /// On the caller's stack.
    Push,
    /// As `Push`, but this object replaces a result that is not an object.
    Construct(ObjId),
    Discard,
    /// A promise's executor or a thenable's `then`: a throw rejects while the ticket holds.
    Executor {
        promise: ObjId,
        ticket: u32,
        push: bool,
    },
    /// A reaction's handler.
    Settle(Capability),
    /// An imported file's top level: push its exports.
    Module(ObjId),
    /// The top level of one of the file's own scripts.
    Script,
    /// Unseen code made the call.
    Unseen,
}
