//! Functions, methods, classes and private names.

use super::{
    Abort, Attributes, Closure, Code, Completion, Continuation, Descriptor, Flags, Key, Kind, ObjId, Property, Slot,
    Value, Vm, name,
};
use crate::builtins::id;
use crate::bytecode::{CaptureSource, ErrorKind, FunctionKind, MethodKind, Op};
use crate::trace::FunctionRef;

impl Vm<'_> {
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
        self.put_with(id, name::LENGTH, f64::from(length).into(), Attributes::CONFIGURABLE);
        self.put_with(id, name::NAME, Value::String(title), Attributes::CONFIGURABLE);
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

    fn closure_mut(&mut self, function: Value) -> Completion<&mut Closure> {
        match &mut self.object_mut(Self::made(function)?).kind {
            Kind::Closure(closure) => Ok(closure),
            _ => Err(Abort::Unknown),
        }
    }

    pub(super) fn home_object(&self) -> Value {
        self.closure(self.frame().callee).and_then(|closure| closure.home).map_or(Value::Undefined, Value::Object)
    }

    fn rename(&mut self, function: ObjId, prefix: &str, key: Key) {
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

    pub(super) fn step_class(&mut self, op: Op, code: &Code) -> Completion<()> {
        match op {
            Op::InitElem => {
                let [key, value] = self.take();
                match (self.peek(0), self.to_key(key)) {
                    (Value::Object(object), Ok(key)) => self.init_element(object, key, value)?,
                    (object, Ok(_) | Err(Abort::Unknown)) => self.set_unknown_key(object, key, value)?,
                    (_, Err(abort)) => return Err(abort),
                }
            }
            Op::InitMethod { kind, enumerable } => {
                let [key, function] = self.take();
                match (self.peek(0), self.to_key(key)) {
                    (Value::Object(object), Ok(key)) => self.init_method(object, key, function, kind, enumerable)?,
                    (object, Ok(_) | Err(Abort::Unknown)) => self.set_unknown_key(object, key, function)?,
                    (_, Err(abort)) => return Err(abort),
                }
            }
            Op::SetHome => {
                let home = self.pop().as_object();
                self.closure_mut(self.peek(0))?.home = home;
            }
            Op::NameFunction => match (self.to_key(self.peek(1)), self.peek(0)) {
                (Ok(key), Value::Object(function)) => self.rename(function, "", key),
                (Ok(_) | Err(Abort::Unknown), _) => {}
                (Err(abort), _) => return Err(abort),
            },
            Op::MakeClass => self.make_class()?,
            Op::SetFieldInitializer => {
                let initializer = self.pop().as_object();
                self.closure_mut(self.peek(0))?.field_initializer = initializer;
            }
            Op::InitFields => {
                let [this, constructor] = self.take();
                match self.closure(Self::made(constructor)?).and_then(|closure| closure.field_initializer) {
                    Some(initializer) => self.start_call(initializer.into(), this, &[], Continuation::Push)?,
                    None => self.push(Value::Undefined),
                }
            }
            Op::SuperConstructor => {
                let constructor = Self::made(self.pop())?;
                let parent = self.object(constructor).proto;
                let unknown = parent.and_then(|parent| self.stood_in_for(parent));
                self.push(unknown.or(parent.map(Value::Object)).unwrap_or(Value::Null));
            }
            Op::DerivedResult => {
                let result = match self.take() {
                    [result @ (Value::Object(_) | Value::Unknown(_)), _] => result,
                    [Value::Undefined, Value::Hole] => {
                        let this = self.key("this");
                        return Err(self.uninitialized(this));
                    }
                    [Value::Undefined, this] => this,
                    _ => return Err(self.type_error()),
                };
                self.push(result);
            }
            Op::GetSuper => {
                let [this, home, key] = self.take();
                let (parent, key) = (self.super_base(home)?, self.to_key(key)?);
                let value = self.get_from(parent, key, this)?;
                self.push(value);
            }
            Op::SetSuper => {
                let [this, home, key, value] = self.take();
                let (parent, key) = (self.super_base(home)?, self.to_key(key)?);
                if !self.set_from(parent, key, value, this)? && code.strict {
                    return Err(self.type_error());
                }
                self.push(value);
            }
            Op::NewPrivateName(name) => {
                let description = self.to_string(code.constants[name as usize]).ok();
                let symbol = self.alloc(None, Kind::Symbol { description, private: true });
                self.object_mut(symbol).flags.set(Flags::INTERNAL, code.built_in);
                self.push(Value::Symbol(symbol));
            }
            Op::GetPrivate | Op::SetPrivate | Op::HasPrivate => {
                let result = self.access_private(op)?;
                self.push(result);
            }
            _ => unreachable!("`Vm::step` handles {op:?}"),
        }
        Ok(())
    }

    fn super_base(&mut self, home: Value) -> Completion<ObjId> {
        self.object(Self::made(home)?).proto.ok_or_else(|| self.type_error())
    }

    fn init_element(&mut self, object: ObjId, key: Key, value: Value) -> Completion<()> {
        if self.is_private(key) && !self.object(object).is_vague() && self.object(object).properties.get(key).is_some()
        {
            return Err(self.type_error());
        }
        self.create_property(object, key, value)
    }

    fn init_method(
        &mut self,
        object: ObjId,
        key: Key,
        function: Value,
        kind: MethodKind,
        enumerable: bool,
    ) -> Completion<()> {
        let id = Self::made(function)?;
        let private = self.is_private(key);
        if private && kind == MethodKind::Method && self.object(object).properties.get(key).is_some() {
            return Err(self.type_error());
        }
        if self.closure(id).is_some_and(|closure| closure.home.is_none()) {
            self.closure_mut(function)?.home = Some(object);
        }
        let mut descriptor =
            Descriptor { enumerable: Some(enumerable), configurable: Some(true), ..Default::default() };
        let prefix = match kind {
            MethodKind::Method => {
                (descriptor.value, descriptor.writable) = (Some(function), Some(!private));
                ""
            }
            MethodKind::Getter => {
                descriptor.get = Some(Some(id));
                "get "
            }
            MethodKind::Setter => {
                descriptor.set = Some(Some(id));
                "set "
            }
        };
        self.rename(id, prefix, key);
        if self.define(object, key, descriptor)? { Ok(()) } else { Err(self.type_error()) }
    }

    fn make_class(&mut self) -> Completion<()> {
        let [parent, constructor] = self.take();
        let (constructor_parent, prototype_parent) = match parent {
            Value::Hole => (id::FUNCTION_PROTO, Some(id::OBJECT_PROTO)),
            Value::Null => (id::FUNCTION_PROTO, None),
            Value::Unknown(_) => {
                (self.stand_in_for(parent, id::FUNCTION_PROTO), Some(self.stand_in_for(parent, id::OBJECT_PROTO)))
            }
            Value::Object(class) if self.is_constructor(parent) => match self.get(parent, name::PROTOTYPE)? {
                Value::Object(prototype) => (class, Some(prototype)),
                Value::Null => (class, None),
                Value::Unknown(_) => return Err(Abort::Unknown),
                _ => return Err(self.type_error()),
            },
            _ => return Err(self.unworded_error(ErrorKind::Type)),
        };
        let (class, prototype) = (Self::made(constructor)?, self.alloc(prototype_parent, Kind::Plain));
        self.closure_mut(constructor)?.home = Some(prototype);
        self.object_mut(class).proto = Some(constructor_parent);
        self.furnish(class);
        self.put_with(class, name::PROTOTYPE, prototype.into(), Attributes::empty());
        self.put_with(prototype, name::CONSTRUCTOR, constructor, Attributes::HIDDEN);
        self.state.stack.extend([constructor, prototype.into()]);
        Ok(())
    }

    /// A private field of a class in built-in JavaScript, which unseen code cannot reach.
    pub fn is_model_state(&self, key: Key) -> bool {
        matches!(key, Key::Symbol(symbol) if self.object(symbol).flags.contains(Flags::INTERNAL))
    }

    fn access_private(&mut self, op: Op) -> Completion {
        let written = (op == Op::SetPrivate).then(|| self.pop());
        let [mut target, mut name] = self.take();
        if op == Op::HasPrivate {
            std::mem::swap(&mut target, &mut name);
        }
        let key = match (self.to_key(name), written) {
            (Err(Abort::Unknown), Some(value)) => return self.set_unknown_key(target, name, value).map(|()| value),
            (Err(Abort::Unknown), None) => return self.get_unknown_key(target),
            (key, _) => key?,
        };
        let object = match (target, written) {
            (Value::Object(object), _) => object,
            (Value::Unknown(_), Some(value)) => return self.set(target, key, value).map(|()| value),
            (Value::Unknown(_), None) => return self.get(target, key),
            _ => return Err(self.type_error()),
        };
        let property = self.object(object).properties.get(key).copied();
        let is_data = property.is_none_or(|property| property.attributes.contains(Attributes::WRITABLE));
        if self.object(object).is_vague() && is_data && (property.is_none() || !self.is_model_state(key)) {
            return match written {
                Some(value) => self.set_on_vague(object, key, value).map(|()| value),
                None => self.get(target, key),
            };
        }
        match (property, written) {
            _ if op == Op::HasPrivate => Ok(property.is_some().into()),
            (Some(Property { slot: Slot::Data(value), .. }), None) => Ok(value),
            (Some(Property { slot: Slot::Accessor { get: Some(getter), .. }, .. }), None) => {
                self.call(getter.into(), target, &[])
            }
            (Some(Property { slot: Slot::Accessor { set: Some(setter), .. }, .. }), Some(value)) => {
                self.call(setter.into(), target, &[value]).map(|_| value)
            }
            (Some(_), Some(value)) if is_data => {
                self.put(object, key, value);
                Ok(value)
            }
            _ => Err(self.type_error()),
        }
    }
}
