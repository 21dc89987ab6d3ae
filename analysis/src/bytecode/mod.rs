//! Lowered code: plain data that one process can share between analyses and threads.

mod op;
mod query;
mod reading;
mod seams;
mod stack;

use std::ops::Range;

pub use op::*;
pub use query::Variable;
pub use reading::is_reading_method;
pub use seams::{Body, Mark, Mention, Seams, Statement};
use swc_atoms::Atom;

use crate::{Error, Span};

/// One script or module.
#[derive(Clone, Debug, Default)]
pub struct Unit {
    /// In order of their start in the source, so a parent precedes its children. The first is the top level.
    pub functions: Vec<Function>,
    pub bindings: Vec<Binding>,
    pub sites: Vec<Site>,
    /// Free names, each once.
    pub globals: Vec<GlobalUse>,
    /// The specifiers of `import`, `export … from` and `require("…")`, less type-only imports.
    pub specifiers: Vec<Atom>,
    /// Has a `catch` or `finally`, or names `.catch`, `.finally`, `.allSettled`, `.any` or a two-argument `.then`.
    pub handles_errors: bool,
    /// Its top level has a `let`, `const` or `class` named after one of CommonJS's five parameters.
    pub redeclares_wrapper: bool,
    /// A syntax error that only scope analysis finds, such as a name declared twice. The unit must not run.
    pub early_error: Option<Error>,
    pub seams: Seams,
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    /// The value of its `name` property.
    pub name: Atom,
    /// What its author would call it, where the syntax says: `save`, `Cart.checkout`, `exports.load`.
    pub title: Option<Atom>,
    pub span: Span,
    pub parent: Option<u32>,
    /// The variable that a declaration, or a `const f = …`, binds it to.
    pub binding: Option<u32>,
    pub kind: FunctionKind,
    /// Also set on a module's top level if it awaits.
    pub is_async: bool,
    pub is_generator: bool,
    pub strict: bool,
    /// The value of its `length` property.
    pub length: u32,
    /// Arguments fill the first `params` slots; every other slot starts as `undefined`. A CommonJS top level has five:
    /// `exports`, `require`, `module`, `__filename`, `__dirname`.
    pub params: u32,
    /// Receives an array of the arguments past `params`.
    pub rest_slot: Option<Slot>,
    pub arguments_slot: Option<Slot>,
    /// The binding in each slot, or `None` for a temporary. A slot never serves two bindings.
    pub slots: Vec<Option<u32>>,
    pub captures: Vec<Capture>,
    pub ops: Vec<Op>,
    /// The source of each instruction. A conditional jump has its condition's span.
    pub spans: Vec<Span>,
    pub constants: Vec<Constant>,
    /// Inner before outer.
    pub handlers: Vec<Handler>,
    /// Outer before inner.
    pub loops: Vec<Loop>,
    /// `None` for a constructor, and for a function without braces of its own.
    pub body: Option<Body>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FunctionKind {
    #[default]
    TopLevel,
    Plain,
    Arrow,
    /// A method or an accessor.
    Method,
    /// The fields of a class, or a static block.
    Initializer,
    /// Its span is the whole class.
    BaseConstructor,
    DerivedConstructor,
}

impl FunctionKind {
    pub fn is_class(self) -> bool {
        matches!(self, Self::BaseConstructor | Self::DerivedConstructor)
    }
}

#[derive(Clone, Debug)]
pub enum Constant {
    Number(f64),
    String(Atom),
    BigInt(Box<num_bigint::BigInt>),
}

/// A cell that a closure takes from the frame that creates it.
#[derive(Clone, Copy, Debug)]
pub struct Capture {
    pub from: CaptureSource,
    pub binding: u32,
    /// What this function, or one nested in it, does with the variable.
    pub usage: Usage,
}

#[derive(Clone, Copy, Debug)]
pub enum CaptureSource {
    Slot(Slot),
    Capture(u32),
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Usage: u8 {
        const READ = 1;
        /// Assigned other than by its one declaration. A `var` initialised twice, or in a loop, counts.
        const ASSIGNED = 2;
        /// An object in it may change: it roots a member that is assigned, deleted or called, or the value itself is
        /// passed, returned, exported or stored. Reading members, iterating, spreading, testing and calling it are not.
        const TOUCHED = 4;
    }
}

#[derive(Clone, Debug)]
pub struct Binding {
    /// `this` for the variable through which arrows see it.
    pub name: Atom,
    /// The name in its first declaration.
    pub span: Span,
    pub kind: BindingKind,
    pub function: u32,
    /// Everything that the unit does with it.
    pub usage: Usage,
    /// What functions other than its own do with it.
    pub inner_usage: Usage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BindingKind {
    Var,
    Let,
    Const,
    Function,
    Class,
    Parameter,
    /// Made by lowering: `this`, an imported module, a private name.
    Hidden,
}

#[derive(Clone, Debug)]
pub struct GlobalUse {
    pub name: Atom,
    /// Empty for a name that is only the operand of `typeof`.
    pub usage: Usage,
    pub inner_usage: Usage,
}

/// A call, an `await`, a JSX element, or `console.log` passed as an argument.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub span: Span,
    /// What is called. For an `await`, the callee of its operand if that is a call, or else the operand.
    pub callee: Span,
    pub function: u32,
    /// The syntax shows a printing method of the global `console`, directly or through a constant alias.
    pub prints: bool,
    /// Every argument is a literal, so the printed text adds nothing to the source.
    pub literal_arguments: bool,
    /// It lies in a `catch` clause of its function, or its function is written as a rejection handler.
    pub on_error: bool,
}

/// On a throw within `covers`, the operand stack is emptied, the error is pushed, and control goes to `target`.
#[derive(Clone, Debug)]
pub struct Handler {
    pub covers: Range<u32>,
    pub target: Target,
    pub kind: HandlerKind,
    /// The `try` block.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HandlerKind {
    Catch,
    Finally,
    /// Made by lowering, to close an iterator.
    Cleanup,
}

#[derive(Clone, Debug)]
pub struct Loop {
    pub span: Span,
    /// From just after `LoopEnter` to the loop's exit.
    pub ops: Range<u32>,
    /// The instructions that decide whether to go on. Empty for `for (;;)` and a constant true test.
    pub test: Range<u32>,
    /// A `break`, `return` or `throw` in the body can leave it.
    pub exits_early: bool,
    /// It holds an `await` or a `yield`.
    pub suspends: bool,
}
