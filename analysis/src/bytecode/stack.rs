//! What each instruction does to the operand stack.

use super::Op;

/// A jump is taken after the pops, without the pushes.
#[derive(Clone, Copy)]
pub struct StackEffect {
    pub pops: u32,
    pub pushes: u32,
}

impl StackEffect {
    pub fn net(self) -> i32 {
        self.pushes as i32 - self.pops as i32
    }
}

impl Op {
    pub fn stack_effect(self) -> StackEffect {
        use Op::*;
        let (pops, pushes) = match self {
            Nop | MakeCell(_) | RenewCell(_) | ShareGlobal(_) | Jump(_) | LoopEnter(_) | LoopTurn(_) => (0, 0),
            ThrowError { .. } | Unsupported(_) | StartGenerator | Export { .. } => (0, 0),
            Undefined | Null | Bool(_) | Int(_) | Const(_) | Hole | Unknown | NewObject | NewPrivateName(_) => (0, 1),
            GetLocal(_) | GetCell(_) | GetCapture(_) | GetGlobal(_) | ProbeGlobal(_) | Intrinsic(_) => (0, 1),
            This | NewTarget | Callee | HomeObject | Closure(_) | Import(_) | ImportMeta => (0, 1),
            Pop | SetLocal(_) | SetCell(_) | SetCapture(_) | SetGlobal(_) | Return | Throw | Rethrow => (1, 0),
            JumpIfFalse(_) | JumpIfTrue(_) | JumpIfNullish(_) | JumpIfNotNullish(_) | JumpIfNotUndefined(_) => (1, 0),
            IterClose { .. } | ExportValue(_) | ExportAll => (1, 0),
            CheckInitialized(_) | GetProp(_) | ToKey | RequireObjectCoercible | RequireObject | ToString => (1, 1),
            Unary(_) | SuperConstructor | TagConsole(_) | Await(_) | GetImport(_) | DynamicImport(_) => (1, 1),
            GetIterator | GetAsyncIterator | GetKeyIterator | IterStep(_) | IterRest => (1, 1),
            IterNextAsync | IterReturnAsync(_) => (1, 1),
            Dup | GetMethod(_) | IterParts | Yield | YieldResult => (1, 2),
            SetProp(_) | GetElem | Delete | GetPrivate | HasPrivate | InitProp(_) | SetHome | InitPrototype => (2, 1),
            SpreadObject | ArrayPush | ArraySpread | NewRegExp | TemplateObject(_) | SetFieldInitializer => (2, 1),
            InitFields | Binary(_) | DerivedResult | IterUnpack(_) | Jsx(_) => (2, 1),
            Swap | NameFunction | MakeClass => (2, 2),
            Dup2 => (2, 4),
            SetElem | GetSuper | SetPrivate | InitElem | InitMethod { .. } | CallSpread(_) | NewSpread(_) => (3, 1),
            Reexport(_) => (2, 0),
            SetSuper => (4, 1),
            Bury(past) => (u32::from(past) + 1, u32::from(past) + 1),
            Pick(below) => (u32::from(below) + 1, u32::from(below) + 2),
            RestObject(keys) => (keys + 1, 1),
            NewArray(count) | Concat(count) => (count, 1),
            Call { argc, .. } | New { argc, .. } => (u32::from(argc) + 2, 1),
        };
        StackEffect { pops, pushes }
    }
}
