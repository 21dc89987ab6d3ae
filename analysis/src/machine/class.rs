//! The instructions that build classes and the methods of object literals, and those for `super`.

use super::{Abort, Attributes, Code, Completion, Continuation, Descriptor, Flags, Key, Kind, ObjId, Value, Vm, name};
use crate::builtins::id;
use crate::bytecode::{ErrorKind, MethodKind, Op};

impl Vm<'_> {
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
}
