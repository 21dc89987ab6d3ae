//! Units and functions, linked to one analysis's tables on first use.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use super::liveness::Liveness;
use super::observe::Watch;
use super::quick::{self, Quick};
use super::{BigId, Key, Sharing, Value, Vm};
use crate::Span;
use crate::bytecode::{BindingKind, Constant, Function, Op, Site, Unit, Usage};
use crate::trace::{FunctionRef, LoadedUnit, Place, SiteRef, UnitOrigin};

/// Numbers the functions of all loaded units.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct CodeId(pub u32);

pub struct Code {
    pub id: CodeId,
    pub at: FunctionRef,
    pub unit: Arc<Unit>,
    pub(super) ops: Box<[Quick]>,
    pub constants: Box<[Value]>,
    /// Each string constant as a property key.
    pub keys: Box<[Key]>,
    pub params: u32,
    pub slots: u32,
    pub built_in: bool,
    pub strict: bool,
    pub is_async: bool,
    /// A call needs only its arguments padded: no `arguments`, rest or class check.
    pub simple_call: bool,
    pub(super) watch: Option<Box<Watch>>,
    pub(super) liveness: OnceCell<Liveness>,
}

impl Code {
    pub fn function(&self) -> &Function {
        &self.unit.functions[self.at.index as usize]
    }

    pub fn place(&self, pc: u32) -> Place {
        Place { unit: self.at.unit, span: self.function().spans.get(pc as usize).copied().unwrap_or_default() }
    }

    pub fn site(&self, pc: u32) -> Option<SiteRef> {
        match *self.function().ops.get(pc as usize)? {
            Op::Call { site, .. }
            | Op::New { site, .. }
            | Op::CallSpread(site)
            | Op::NewSpread(site)
            | Op::Await(site)
            | Op::DynamicImport(site)
            | Op::Jsx(site) => Some(SiteRef { unit: self.at.unit, index: site }),
            _ => None,
        }
    }
}

#[derive(Default)]
pub struct Program {
    pub units: Vec<LoadedUnit>,
    first_code: Vec<u32>,
    /// For each unit, what can happen to each of its bindings.
    sharing: Vec<Vec<Sharing>>,
    functions: Vec<FunctionRef>,
    /// Filled by the first call.
    pub linked: Vec<Option<Rc<Code>>>,
    /// Whether any run has made a closure of each function.
    pub made: Vec<bool>,
}

impl Program {
    pub fn add(&mut self, unit: LoadedUnit) -> u32 {
        let id = self.units.len() as u32;
        self.first_code.push(self.functions.len() as u32);
        self.functions.extend((0..unit.code.functions.len() as u32).map(|index| FunctionRef { unit: id, index }));
        self.linked.resize(self.functions.len(), None);
        self.made.resize(self.functions.len(), false);
        self.sharing.push(if unit.origin == UnitOrigin::BuiltIn { Vec::new() } else { sharing_of(&unit.code) });
        self.units.push(unit);
        id
    }

    pub fn code_id(&self, at: FunctionRef) -> CodeId {
        CodeId(self.first_code[at.unit as usize] + at.index)
    }

    pub fn locate(&self, code: CodeId) -> FunctionRef {
        self.functions[code.0 as usize]
    }

    pub fn function(&self, code: CodeId) -> &Function {
        let at = self.locate(code);
        &self.units[at.unit as usize].code.functions[at.index as usize]
    }

    /// A function and those nested in it.
    pub fn family(&self, code: CodeId) -> impl Iterator<Item = CodeId> + use<> {
        let at = self.locate(code);
        let count = self.units[at.unit as usize].code.family(at.index).len();
        (code.0..).take(count).map(CodeId)
    }

    pub fn has_run(&self, code: CodeId) -> bool {
        self.linked[code.0 as usize].is_some()
    }

    pub fn origin(&self, code: CodeId) -> &UnitOrigin {
        &self.units[self.locate(code).unit as usize].origin
    }

    pub fn site(&self, site: SiteRef) -> &Site {
        &self.units[site.unit as usize].code.sites[site.index as usize]
    }

    pub fn source(&self, unit: u32, span: Span) -> &str {
        self.units[unit as usize].text.get(span.range()).unwrap_or_default()
    }

    pub fn sharing(&self, unit: u32, binding: Option<u32>) -> Sharing {
        let of_unit = &self.sharing[unit as usize];
        binding.and_then(|binding| of_unit.get(binding as usize)).copied().unwrap_or_default()
    }
}

impl Sharing {
    pub fn from_usage(usage: Usage) -> Self {
        let mut sharing = Self::empty();
        sharing.set(Self::ASSIGNED, usage.contains(Usage::ASSIGNED));
        sharing.set(Self::TOUCHED, usage.contains(Usage::TOUCHED));
        sharing
    }
}

fn sharing_of(unit: &Unit) -> Vec<Sharing> {
    let mut all: Vec<Sharing> = (unit.bindings.iter())
        .map(|binding| {
            let mut sharing = Sharing::from_usage(binding.usage);
            sharing.set(Sharing::DECLARES_FUNCTION, matches!(binding.kind, BindingKind::Function | BindingKind::Class));
            sharing
        })
        .collect();
    for binding in unit.functions.iter().filter_map(|function| function.binding) {
        all[binding as usize] |= Sharing::DECLARES_FUNCTION;
    }
    all
}

impl Vm<'_> {
    #[inline]
    pub fn code(&mut self, id: CodeId) -> Rc<Code> {
        match &self.program.linked[id.0 as usize] {
            Some(code) => code.clone(),
            None => self.link(id),
        }
    }

    #[cold]
    fn link(&mut self, id: CodeId) -> Rc<Code> {
        let at = self.program.locate(id);
        let LoadedUnit { code: unit, origin, .. } = &self.program.units[at.unit as usize];
        let (unit, built_in) = (unit.clone(), *origin == UnitOrigin::BuiltIn);
        let function = &unit.functions[at.index as usize];
        let constants: Box<[Value]> = (function.constants.iter())
            .map(|constant| match constant {
                Constant::Number(number) => Value::Number(*number),
                Constant::String(text) => Value::String(self.strings.intern(text)),
                Constant::BigInt(number) => {
                    self.big_ints.push(Rc::new((**number).clone()));
                    Value::BigInt(BigId(self.big_ints.len() as u32 - 1))
                }
            })
            .collect();
        let keys: Box<[Key]> = (constants.iter())
            .map(|constant| if let Value::String(text) = constant { self.strings.key(*text) } else { Key::Index(0) })
            .collect();
        let watch = self.plan_watch(at);
        let blanked = watch.as_ref().map(|watch| watch.blank(&function.ops));
        let code = Rc::new(Code {
            id,
            at,
            ops: quick::fuse(blanked.as_ref().unwrap_or(&function.ops), &constants, &keys),
            constants,
            keys,
            params: function.params,
            slots: (function.slots.len() as u32).max(function.params),
            built_in,
            strict: function.strict,
            is_async: function.is_async,
            simple_call: !function.kind.is_class() && function.rest_slot.is_none() && function.arguments_slot.is_none(),
            unit: unit.clone(),
            watch,
            liveness: OnceCell::new(),
        });
        self.program.linked[id.0 as usize] = Some(code.clone());
        code
    }
}
