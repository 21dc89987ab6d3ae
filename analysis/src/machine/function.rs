//! Function objects: making them, naming them, and telling what they can do.

use super::{
    Abort, Attributes, Closure, Code, Completion, Flags, Key, Kind, ObjId, Object, Property, Slot, Value, Vm, name,
};
use crate::builtins::{Native, id};
use crate::bytecode::{CaptureSource, FunctionKind};
use crate::trace::FunctionRef;

impl Vm<'_> {
    pub fn is_callable(&self, value: Value) -> bool {
        value.as_object().is_some_and(|id| self.object(id).is_callable())
    }

    /// Fails on a known value that is not a function. An unknown one passes: calling it runs unseen code.
    pub fn require_callable(&mut self, value: Value) -> Completion {
        if value.is_unknown() || self.is_callable(value) { Ok(value) } else { Err(self.type_error()) }
    }

    pub fn is_constructor(&self, value: Value) -> bool {
        match self.kind_of(value) {
            Some(Kind::Closure(closure)) => {
                let function = self.program.function(closure.code);
                match function.kind {
                    FunctionKind::Plain => !function.is_async && !function.is_generator,
                    kind => kind.is_class(),
                }
            }
            Some(Kind::Native { native, .. }) => native.constructs,
            Some(Kind::Bound(bound)) => self.is_constructor(bound.target.into()),
            Some(Kind::Proxy { target, .. }) => self.is_constructor((*target).into()),
            _ => false,
        }
    }

    pub fn new_native(&mut self, native: &'static Native, data: Value) -> ObjId {
        self.new_function(id::FUNCTION_PROTO, Kind::Native { native, data })
    }

    #[inline]
    pub fn new_function(&mut self, proto: ObjId, kind: Kind) -> ObjId {
        self.count_object();
        let object = Object { flags: Flags::UNFURNISHED, ..Object::new(Some(proto), kind) };
        self.state.heap.alloc(object)
    }

    pub(super) fn new_closure(&mut self, creator: &Code, index: u32, base: usize) -> Completion<ObjId> {
        let captures = (creator.unit.functions[index as usize].captures.iter())
            .map(|capture| match capture.from {
                CaptureSource::Slot(slot) => Self::made(self.state.stack[base + slot as usize]),
                CaptureSource::Capture(index) => self.capture(index),
            })
            .collect::<Completion<_>>()?;
        self.state.made_closure |= !creator.built_in;
        let code = self.program.code_id(FunctionRef { unit: creator.at.unit, index });
        Ok(self.new_function_from(Closure { code, captures, home: None, field_initializer: None }))
    }

    pub fn new_function_from(&mut self, closure: Closure) -> ObjId {
        self.program.made[closure.code.0 as usize] = true;
        let function = self.program.function(closure.code);
        let proto = match (function.is_async, function.is_generator) {
            (false, false) => id::FUNCTION_PROTO,
            (true, false) => id::ASYNC_FUNCTION_PROTO,
            (false, true) => id::GENERATOR_FUNCTION_PROTO,
            (true, true) => id::ASYNC_GENERATOR_FUNCTION_PROTO,
        };
        self.new_function(proto, Kind::Closure(closure))
    }

    /// Gives a function the properties that it is born with, which few programs look at.
    #[inline]
    pub fn furnish(&mut self, function: ObjId) {
        if self.object(function).flags.contains(Flags::UNFURNISHED) {
            self.add_function_properties(function);
        }
    }

    fn add_function_properties(&mut self, id: ObjId) {
        self.object_mut(id).flags -= Flags::UNFURNISHED;
        let (length, title, prototype_parent) = match &self.state.heap[id].kind {
            Kind::Closure(closure) => {
                let function = self.program.function(closure.code);
                let parent = match (function.is_async, function.is_generator) {
                    (false, true) => Some(id::GENERATOR_PROTO),
                    (true, true) => Some(id::ASYNC_GENERATOR_PROTO),
                    (is_async, false) => {
                        (!is_async && function.kind == FunctionKind::Plain).then_some(id::OBJECT_PROTO)
                    }
                };
                (function.length, self.strings.intern(&function.name), parent)
            }
            Kind::Native { native, .. } => (native.length.into(), self.strings.intern(native.name), None),
            Kind::Resolver(_) => (1, name::EMPTY_STRING, None),
            _ => (0, name::EMPTY_STRING, None),
        };
        let (length, title) = self.visible_signature(id, f64::from(length).into(), Value::String(title));
        self.put_with(id, name::LENGTH, length, Attributes::CONFIGURABLE);
        self.put_with(id, name::NAME, title, Attributes::CONFIGURABLE);
        if let Some(parent) = prototype_parent {
            let prototype = self.alloc(Some(parent), Kind::Plain);
            if parent == id::OBJECT_PROTO {
                self.put_with(prototype, name::CONSTRUCTOR, id.into(), Attributes::HIDDEN);
            }
            self.put_with(id, name::PROTOTYPE, prototype.into(), Attributes::WRITABLE);
        }
    }

    pub fn closure(&self, function: ObjId) -> Option<&Closure> {
        if let Kind::Closure(closure) = &self.object(function).kind { Some(closure) } else { None }
    }

    pub(super) fn closure_mut(&mut self, function: Value) -> Completion<&mut Closure> {
        match &mut self.object_mut(Self::made(function)?).kind {
            Kind::Closure(closure) => Ok(closure),
            _ => Err(Abort::Unknown),
        }
    }

    pub(super) fn home_object(&self) -> Value {
        self.closure(self.frame().callee).and_then(|closure| closure.home).map_or(Value::Undefined, Value::Object)
    }

    pub(super) fn rename(&mut self, function: ObjId, prefix: &str, key: Key) {
        let title = format!("{prefix}{}", self.key_text(key));
        if self.closure(function).is_some_and(|closure| self.program.function(closure.code).name == *title) {
            return;
        }
        self.furnish(function);
        let untouched = |property: &Property| matches!(property.slot, Slot::Data(Value::String(_)));
        if self.object(function).properties.get(name::NAME).is_some_and(untouched) {
            let title = self.string(&title);
            self.put_with(function, name::NAME, title, Attributes::CONFIGURABLE);
        }
    }
}
