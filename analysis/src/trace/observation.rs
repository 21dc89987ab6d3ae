//! What a run saw that a pitfall rule may care about. Every span is in the analysed file.

use crate::bytecode::Variable;
use crate::trace::FunctionRef;
use crate::{Queue, Span};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Observation {
    LateRead(LateRead),
    /// A built-in `forEach` dropped a pending promise. `later` runs before it settles; `None` stands for whatever
    /// awaits the function around the call.
    DroppedPromise {
        call: Span,
        later: Option<Span>,
        /// Its `forEach` gives the values, where a loop over it would give the entries.
        is_map: bool,
    },
    /// The promise that `operand` gives was used as if it were its result. `made_by` is the call that returned it.
    PromiseUsed {
        operand: Span,
        made_by: Option<Span>,
        usage: PromiseUse,
    },
    /// A scheduler was given the result of `call` as its callback.
    ResultScheduled {
        call: Span,
        scheduler: Span,
        may_be_function: bool,
    },
    /// In milliseconds: the delay as JavaScript writes it, and what the host made of it.
    LongDelay {
        call: Span,
        asked: String,
        actual: i32,
    },
    Escaped(Escape),
    /// An error reached the host, and no listener took it on.
    Uncaught {
        at: Span,
        error: Option<String>,
    },
    Unhandled {
        at: Span,
        error: Option<String>,
    },
    /// A variable was used outside its scope, before its declaration or against its `const`, with no `catch` around.
    Misnamed {
        at: Span,
        error: Option<String>,
    },
    /// The run ended with this `await` or `then` waiting for a promise whose `resolve` nothing holds.
    Stuck {
        wait: Span,
    },
    /// Deep in one drain, a chain of jobs queued its next link. If `endless`, no test can end the chain.
    Requeued {
        at: Span,
        queue: Queue,
        endless: bool,
    },
}

/// A function that one turn of a loop made or scheduled reads a variable that the loop has since changed.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct LateRead {
    pub variable: Variable,
    /// The function that holds the loop.
    pub owner: FunctionRef,
    /// The loop, or the callback of an array method that serves as one.
    pub looped: Span,
    /// The variable counts the turns.
    pub steers: bool,
    /// The loop holds an `await` or a `yield`.
    pub loop_waits: bool,
    pub callback: Span,
    pub read: Span,
    /// The call that set the timer in which the read happened.
    pub timer: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PromiseUse {
    Condition,
    Operand,
    /// A property that promises lack was read.
    Member,
    /// The operand is an async function, whose results an array method tests.
    Predicate,
}

/// An error passes a `try` block or an executor that seems to cover it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Escape {
    pub route: Route,
    /// The throw in a callback, or else the expression whose promise rejects.
    pub at: Span,
    pub cover: Span,
    /// `None` where it is unknown, as that of unseen code is.
    pub error: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Route {
    CallbackOfTry,
    CallbackOfExecutor,
    Returned,
    Floating,
    AsyncExecutor,
}
