//! The instruction set: a stack machine whose variables live in numbered frame slots.
//!
//! `a b → c` gives an instruction's operands and results, top of the stack last. The operand stack is empty between
//! statements, and is emptied when a handler is entered, so loops and `finally` keep their state in slots.

/// An index into [`Function::constants`](super::Function::constants).
pub type Const = u32;
/// An index into [`Unit::sites`](super::Unit::sites).
pub type SiteIndex = u32;
pub type Slot = u32;
pub type Target = u32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Op {
    Nop,
    Undefined,
    Null,
    Bool(bool),
    Int(i32),
    Const(Const),
    /// The mark of a binding in its dead zone, and of a gap in an array literal.
    Hole,
    /// A value that lowering cannot express, such as a string with a lone surrogate.
    Unknown,
    Pop,
    Dup,
    /// `a b → a b a b`
    Dup2,
    Swap,
    /// Moves the top value down past this many others: with 2, `a b c → c a b`.
    Bury(u8),
    /// Copies the value this far below the top: with 1, `a b → a b a`.
    Pick(u8),

    GetLocal(Slot),
    /// `value →`
    SetLocal(Slot),
    /// Boxes the slot's value in a new cell. The `Binding` is `function.slots[slot]`.
    MakeCell(Slot),
    /// Replaces the slot's cell with a copy, for the next turn of a `for (let …)`.
    RenewCell(Slot),
    /// Reads the cell in a slot.
    GetCell(Slot),
    /// `value →`
    SetCell(Slot),
    /// Reads one of the running closure's cells.
    GetCapture(u32),
    /// `value →`
    SetCapture(u32),
    /// `value → value`; throws the dead-zone ReferenceError for this name if the value is a hole.
    CheckInitialized(Const),
    GetGlobal(Const),
    /// As `GetGlobal`, but a missing name is `undefined`: the operand of `typeof`.
    ProbeGlobal(Const),
    /// `value →`
    SetGlobal(Const),
    /// Shares the cell in a slot with a page's other scripts, under its binding's name. For a `var` or function that
    /// an earlier script declared, the slot takes that script's cell.
    ShareGlobal(Slot),
    /// Built-in JavaScript only: pushes the intrinsic for a free name that starts with `$`.
    Intrinsic(Const),

    /// The frame's `this`; sloppy functions box it. Arrows capture a variable instead, and derived constructors keep
    /// theirs in a variable that starts as a hole.
    This,
    NewTarget,
    Callee,
    /// The object that the running method, accessor, constructor or field initializer was defined on.
    HomeObject,

    /// `object → value`
    GetProp(Const),
    /// `object → function object`
    GetMethod(Const),
    /// `object value → value`
    SetProp(Const),
    /// `object key → value`
    GetElem,
    /// `object key value → value`
    SetElem,
    /// `object key → boolean`
    Delete,
    /// `value → key`, for computed keys, which convert only once.
    ToKey,
    /// `this home key → value`
    GetSuper,
    /// `this home key value → value`
    SetSuper,
    /// `→ name`
    NewPrivateName(Const),
    /// `object name → value`
    GetPrivate,
    /// `object name value → value`
    SetPrivate,
    /// `name object → boolean`
    HasPrivate,

    NewObject,
    /// `object value → object`
    InitProp(Const),
    /// `object key value → object`: defines a data property. The key may be a private name.
    InitElem,
    /// `object key function → object`: also names the function and sets its home object. The key may be a private name.
    InitMethod {
        kind: MethodKind,
        enumerable: bool,
    },
    /// `function object → function`, for private methods and field initializers, whose home is not their owner.
    SetHome,
    /// `key function → key function`: names an anonymous function after a computed key.
    NameFunction,
    /// `object prototype → object`, for `__proto__: …`.
    InitPrototype,
    /// `object source → object`
    SpreadObject,
    /// `source key… → rest`, with this many excluded keys.
    RestObject(u32),
    /// `value → value`; throws if it is null or undefined.
    RequireObjectCoercible,
    /// `value → value`; throws unless it is an object, as an iterator's result must be.
    RequireObject,
    /// `item… → array`
    NewArray(u32),
    /// `array item → array`
    ArrayPush,
    /// `array iterable → array`
    ArraySpread,
    /// `pattern flags → regexp`
    NewRegExp,
    /// `part… → string`; converts each part as a template literal does.
    Concat(u32),
    /// `value → string`, for a template's substitution.
    ToString,
    /// `cooked raw → strings`: the one frozen array of a tagged template.
    TemplateObject(SiteIndex),
    /// `→ closure`, for an index into `Unit::functions`.
    Closure(u32),
    /// `parent constructor → constructor prototype`; the parent is a hole without `extends`.
    MakeClass,
    /// `constructor initializer → constructor`: the closure that defines each instance's fields on its `this`.
    SetFieldInitializer,
    /// `this constructor → ignored`: calls the constructor's field initializer, if it has one.
    InitFields,

    Unary(UnaryOp),
    Binary(BinaryOp),

    Jump(Target),
    /// `condition →`
    JumpIfFalse(Target),
    JumpIfTrue(Target),
    /// `value →`; jumps if it is null or undefined.
    JumpIfNullish(Target),
    JumpIfNotNullish(Target),
    /// `value →`, for default values.
    JumpIfNotUndefined(Target),
    /// Precedes a loop, for an index into `Function::loops`.
    LoopEnter(u32),
    /// Runs each time the loop's test has passed, before the turn's bindings are made. In `for…of` and `for…in` the
    /// item is on the stack.
    LoopTurn(u32),

    /// `function this argument… → result`
    Call {
        argc: u16,
        site: SiteIndex,
    },
    /// `function this array → result`
    CallSpread(SiteIndex),
    /// `constructor new_target argument… → object`
    New {
        argc: u16,
        site: SiteIndex,
    },
    /// `constructor new_target array → object`
    NewSpread(SiteIndex),
    /// `constructor → parent`, for `super(…)`.
    SuperConstructor,
    /// `function → function`: follows `console.log` passed as an argument, so that its prints point there.
    TagConsole(SiteIndex),
    /// `value →`
    Return,
    /// `value this → object`: what a derived constructor returns. Throws as the language requires.
    DerivedResult,
    /// `error →`
    Throw,
    /// `error →`: passes on an error that a `finally` or an iterator's clean-up held up.
    Rethrow,
    ThrowError {
        kind: ErrorKind,
        message: Const,
    },
    /// Ends the timeline as incomplete, naming a feature such as `with`.
    Unsupported(Const),

    /// `iterable → record`
    GetIterator,
    /// `iterable → record`; wraps a synchronous iterator.
    GetAsyncIterator,
    /// `object → record` over the keys that `for…in` visits.
    GetKeyIterator,
    /// `record → item`, or `record →` and a jump once it is done. A record that is done, or whose step threw, stays done.
    IterStep(Target),
    /// `record → array` of the items that are left, for `[a, ...rest] = …`. The record is then done.
    IterRest,
    /// `record → result` of calling `next()` on an asynchronous record, to be awaited.
    IterNextAsync,
    /// `record result → item`, or `record result →` and a jump once it is done.
    IterUnpack(Target),
    /// `record →`: calls `return` unless the record is done. A `quiet` close, made for a throw, ignores errors.
    IterClose {
        quiet: bool,
    },
    /// `record → result` of calling `return` on an asynchronous record, to be awaited; or `record →` and a jump where
    /// the record is done or has no such method.
    IterReturnAsync(Target),
    /// `record → next iterator`, for `yield*`.
    IterParts,

    /// `value → result`; a rejection is thrown here.
    Await(SiteIndex),
    /// Follows a generator's parameter bindings: returns the generator object, parked here.
    StartGenerator,
    /// `value → received mode`, where `mode` is the number of a [`ResumeMode`]. The code that follows throws or returns
    /// accordingly. In an async generator, that code also does the awaits before a yield and before a return.
    Yield,
    /// As `Yield`, but the value is already an iterator result: a synchronous `yield*`.
    YieldResult,

    /// `→ module`: evaluates the module that this specifier names, once.
    Import(Const),
    /// `module → value`: an imported name. `*` is the namespace.
    GetImport(Const),
    /// `specifier → promise`
    DynamicImport(SiteIndex),
    ImportMeta,
    /// Exports the cell in a slot under a name.
    Export {
        slot: u16,
        name: Const,
    },
    /// `value →`, for `export default …`.
    ExportValue(Const),
    /// `module imported_name →`: exports another module's variable under a name.
    Reexport(Const),
    /// `module →`
    ExportAll,
    /// `type props → element`. Children are in `props.children`.
    Jsx(SiteIndex),
}

impl Op {
    /// Where it can jump.
    pub fn target_mut(&mut self) -> Option<&mut Target> {
        match self {
            Self::Jump(target)
            | Self::JumpIfFalse(target)
            | Self::JumpIfTrue(target)
            | Self::JumpIfNullish(target)
            | Self::JumpIfNotNullish(target)
            | Self::JumpIfNotUndefined(target)
            | Self::IterStep(target)
            | Self::IterUnpack(target)
            | Self::IterReturnAsync(target) => Some(target),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ResumeMode {
    Next = 0,
    Throw = 1,
    Return = 2,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MethodKind {
    Method,
    Getter,
    Setter,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ErrorKind {
    Error,
    Type,
    Range,
    Reference,
    Syntax,
    Eval,
    Uri,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Not,
    Negate,
    Plus,
    BitNot,
    TypeOf,
    /// The old value of a postfix update.
    ToNumeric,
    Increment,
    Decrement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Pow,
    BitAnd,
    BitOr,
    BitXor,
    Shl,
    Shr,
    UShr,
    Eq,
    NotEq,
    StrictEq,
    StrictNotEq,
    Lt,
    LtEq,
    Gt,
    GtEq,
    In,
    InstanceOf,
}
