//! What each instruction means.

use super::{
    Abort, Attributes, Cell, Code, Completion, Continuation, Flags, Hint, Key, Kind, ObjId, Outcome, Types, Value, Vm,
    name,
};
use crate::builtins::id;
use crate::bytecode::{ErrorKind, FunctionKind, Op, SiteIndex};
use crate::trace::{SiteRef, Test};

impl Vm<'_> {
    #[inline]
    pub(super) fn push(&mut self, value: impl Into<Value>) {
        self.state.stack.push(value.into());
    }

    #[inline]
    pub(super) fn pop(&mut self) -> Value {
        self.state.stack.pop().unwrap_or_default()
    }

    /// The top `N` operands, deepest first.
    #[inline]
    pub(super) fn take<const N: usize>(&mut self) -> [Value; N] {
        let rest = self.state.stack.len() - N;
        let values = std::array::from_fn(|index| self.state.stack[rest + index]);
        self.state.stack.truncate(rest);
        values
    }

    #[inline]
    pub(super) fn peek(&self, depth: usize) -> Value {
        self.state.stack[self.state.stack.len() - 1 - depth]
    }

    /// An operand that the machine itself made, and so is an object.
    pub(super) fn made(value: Value) -> Completion<ObjId> {
        value.as_object().ok_or(Abort::Unknown)
    }

    fn take_list(&mut self, count: u32) -> Vec<Value> {
        self.state.stack.split_off(self.state.stack.len() - count as usize)
    }

    pub(super) fn jump_if(&mut self, condition: bool, target: u32) {
        if condition {
            self.frame_mut().pc = target;
        }
    }

    pub(super) fn step(&mut self) -> Completion<()> {
        let frame = self.frame_mut();
        let (code, base) = (frame.code.clone(), frame.base as usize);
        let op = code.function().ops[frame.pc as usize];
        frame.pc += 1;
        if let Some(watch) = &code.watch {
            self.observe_instruction(&code, watch, op);
        }
        self.charge(4)?;
        let key = |constant: u32| code.keys[constant as usize];
        let local = |slot: u32| base + slot as usize;
        let result: Value = match op {
            Op::Undefined => Value::Undefined,
            Op::Null => Value::Null,
            Op::Bool(value) => value.into(),
            Op::Int(number) => f64::from(number).into(),
            Op::Const(index) => code.constants[index as usize],
            Op::Hole => Value::Hole,
            Op::Unknown => self.unknown(Types::ANY),
            Op::Dup => self.peek(0),
            Op::Dup2 => {
                self.push(self.peek(1));
                self.peek(1)
            }
            Op::Pick(depth) => self.peek(depth.into()),
            Op::GetLocal(slot) => self.state.stack[local(slot)],
            Op::GetCell(slot) => self.read_cell(Self::made(self.state.stack[local(slot)])?),
            Op::GetCapture(index) => self.read_cell(self.capture(index)?),
            Op::GetGlobal(name) => self.get_global(key(name), false)?,
            Op::ProbeGlobal(name) => self.get_global(key(name), true)?,
            Op::Intrinsic(name) => self.intrinsic(key(name))?,
            Op::This => self.this_value(&code, base)?,
            Op::NewTarget => self.new_target(&code),
            Op::Callee => self.frame().callee.into(),
            Op::HomeObject => self.home_object(),
            Op::GetProp(name) => {
                let object = self.pop();
                self.get(object, key(name))?
            }
            Op::GetMethod(name) => {
                let object = self.pop();
                let method = self.get(object, key(name))?;
                self.push(method);
                object
            }
            Op::SetProp(name) => {
                let [object, value] = self.take();
                self.assign(object, key(name), value, code.strict)?;
                value
            }
            Op::GetElem => {
                let [object, key] = self.take();
                self.get_element(object, key)?
            }
            Op::SetElem => {
                let [object, key, value] = self.take();
                self.set_element(object, key, value, code.strict)?;
                value
            }
            Op::Delete => {
                let [object, key] = self.take();
                self.delete_element(object, key, code.strict)?
            }
            Op::ToKey => match self.pop() {
                object @ Value::Object(_) => self.to_primitive_or_unknown(object, Hint::String)?,
                primitive => primitive,
            },
            Op::NewObject => {
                let object = self.new_object();
                self.mark_if_built_in(&code, object)
            }
            Op::NewArray(count) => {
                let items = self.take_list(count);
                let array = self.new_array(items);
                self.mark_if_built_in(&code, array)
            }
            Op::RestObject(count) => {
                let keys = self.take_list(count);
                let (source, rest) = (self.pop(), self.new_object());
                match keys.into_iter().map(|key| self.to_key(key)).collect::<Completion<Vec<Key>>>() {
                    Err(Abort::Unknown) => self.lose_track(source).and_then(|()| self.open(rest))?,
                    keys => self.copy_properties(rest, source, &keys?)?,
                }
                rest.into()
            }
            Op::NewRegExp => {
                let args: [Value; 2] = self.take();
                let constructor = self.get_named(id::INTRINSICS.into(), "$RegExp")?;
                self.construct(constructor, &args, constructor)?
            }
            Op::ToString => {
                let value = self.pop();
                match self.to_string(value) {
                    Err(Abort::Unknown) => self.unknown(Types::STRING),
                    text => Value::String(text?),
                }
            }
            Op::Concat(count) => {
                let parts = self.take_list(count);
                self.concat_parts(&parts)?
            }
            Op::TemplateObject(site) => self.template_object(SiteRef { unit: code.at.unit, index: site })?,
            Op::Closure(index) => self.new_closure(&code, index, base)?.into(),
            Op::Unary(op) => {
                let value = self.pop();
                self.unary(op, value)?
            }
            Op::Binary(op) => {
                let [a, b] = self.take();
                self.binary(op, a, b)?
            }
            Op::TagConsole(site) => {
                let method = self.pop();
                self.tag_console(method, SiteRef { unit: code.at.unit, index: site })
            }
            Op::GetImport(name) => {
                let module = self.pop();
                self.get_import(module, key(name))?
            }
            Op::DynamicImport(_) => {
                self.pop();
                self.import_later()
            }
            Op::ImportMeta => self.unseen_value("import.meta", Types::OBJECT),
            Op::Jsx(_) => {
                let [element, props] = self.take();
                self.create_element(element, props)?
            }
            _ => return self.step_without_result(op, &code, base),
        };
        self.push(result);
        Ok(())
    }

    fn step_without_result(&mut self, op: Op, code: &Code, base: usize) -> Completion<()> {
        let key = |constant: u32| code.keys[constant as usize];
        let local = |slot: u32| base + slot as usize;
        let height = self.state.stack.len();
        match op {
            Op::Nop => {}
            Op::Pop => drop(self.pop()),
            Op::Swap => self.state.stack.swap(height - 1, height - 2),
            Op::Bury(depth) => self.state.stack[height - 1 - usize::from(depth)..].rotate_right(1),
            Op::SetLocal(slot) => self.state.stack[local(slot)] = self.pop(),
            Op::MakeCell(slot) => {
                let sharing = self.program.sharing(code.at.unit, code.function().slots[slot as usize]);
                let cell = self.alloc(None, Kind::Cell(Cell { value: self.state.stack[local(slot)], sharing }));
                self.state.stack[local(slot)] = self.mark_if_built_in(code, cell);
            }
            Op::RenewCell(slot) => {
                let old = Self::made(self.state.stack[local(slot)])?;
                if let Kind::Cell(cell) = self.object(old).kind {
                    let value = self.read_cell(old);
                    let cell = self.alloc(None, Kind::Cell(Cell { value, ..cell }));
                    self.state.stack[local(slot)] = self.mark_if_built_in(code, cell);
                }
            }
            Op::SetCell(slot) => {
                let value = self.pop();
                self.write_cell(Self::made(self.state.stack[local(slot)])?, value)?;
            }
            Op::SetCapture(index) => {
                let value = self.pop();
                self.write_cell(self.capture(index)?, value)?;
            }
            Op::CheckInitialized(name) if self.peek(0) == Value::Hole => return Err(self.uninitialized(key(name))),
            Op::CheckInitialized(_) => {}
            Op::SetGlobal(name) => {
                let value = self.pop();
                self.set_global(key(name), value, code.strict)?;
            }
            Op::ShareGlobal(slot) => self.share_global(code, slot, local(slot))?,
            Op::InitProp(name) => {
                let value = self.pop();
                self.create_property(Self::made(self.peek(0))?, key(name), value)?;
            }
            Op::InitPrototype => {
                let proto = match self.pop() {
                    Value::Object(proto) => Some(proto),
                    Value::Null => None,
                    unknown @ Value::Unknown(_) => Some(self.stand_in_for(unknown, id::OBJECT_PROTO)),
                    _ => return Ok(()),
                };
                self.object_mut(Self::made(self.peek(0))?).proto = proto;
            }
            Op::SpreadObject => {
                let source = self.pop();
                self.copy_properties(Self::made(self.peek(0))?, source, &[])?;
            }
            Op::RequireObjectCoercible if self.peek(0).is_nullish() => return Err(self.type_error()),
            Op::RequireObject if !matches!(self.peek(0), Value::Object(_) | Value::Unknown(_)) => {
                return Err(self.type_error());
            }
            Op::RequireObjectCoercible | Op::RequireObject => {}
            Op::ArrayPush => {
                let item = self.pop();
                self.append(Self::made(self.peek(0))?, item)?;
            }
            Op::ArraySpread => {
                let iterable = self.pop();
                self.spread_into(Self::made(self.peek(0))?, iterable)?;
            }
            Op::Jump(target) => self.jump_if(true, target),
            Op::JumpIfFalse(target) | Op::JumpIfTrue(target) => {
                let value = self.pop();
                let truthy = self.truthy(value)?;
                self.jump_if(truthy == matches!(op, Op::JumpIfTrue(_)), target);
            }
            Op::JumpIfNullish(target) | Op::JumpIfNotNullish(target) => {
                let value = self.pop();
                let nullish = self.test(value, Test::Nullish)?;
                self.jump_if(nullish == matches!(op, Op::JumpIfNullish(_)), target);
            }
            Op::JumpIfNotUndefined(target) => {
                let value = self.pop();
                let undefined = self.test(value, Test::Undefined)?;
                self.jump_if(!undefined, target);
            }
            Op::LoopEnter(index) => self.enter_loop(index),
            Op::LoopTurn(index) => self.start_turn(index)?,
            Op::Call { argc, site } => self.call_at(code, site, argc.into(), false)?,
            Op::New { argc, site } => self.call_at(code, site, argc.into(), true)?,
            Op::CallSpread(site) | Op::NewSpread(site) => {
                let list = self.pop();
                let args = self.spread_arguments(list)?;
                self.state.stack.extend_from_slice(&args);
                let started = self.call_at(code, site, args.len(), matches!(op, Op::NewSpread(_)));
                self.argument_count_unknown = false;
                started?;
            }
            Op::Return => {
                let value = self.pop();
                self.leave_frame(Outcome::Fulfilled(value))?;
            }
            Op::Throw | Op::Rethrow => {
                let error = self.pop();
                return Err(if op == Op::Throw && !code.built_in { self.throw(error) } else { self.rethrow(error) });
            }
            Op::ThrowError { kind, message } => {
                let message = self.key_text(key(message));
                return Err(self.error(kind, &message));
            }
            Op::Unsupported(feature) => {
                let feature = self.key_text(key(feature));
                return Err(self.unsupported(&feature));
            }
            Op::Await(_) => self.await_top()?,
            Op::StartGenerator => self.start_generator()?,
            Op::Yield | Op::YieldResult => self.yield_top(op == Op::YieldResult)?,
            Op::Import(specifier) => {
                let specifier = self.key_text(key(specifier));
                self.import(code.at.unit, &specifier)?;
            }
            Op::Export { .. } | Op::ExportValue(_) | Op::Reexport(_) | Op::ExportAll => self.export(op, code, base)?,
            Op::GetIterator
            | Op::GetAsyncIterator
            | Op::GetKeyIterator
            | Op::IterStep(_)
            | Op::IterRest
            | Op::IterNextAsync
            | Op::IterUnpack(_)
            | Op::IterClose { .. }
            | Op::IterReturnAsync(_)
            | Op::IterParts => self.step_iteration(op)?,
            _ => self.step_class(op, code)?,
        }
        Ok(())
    }

    fn call_at(&mut self, code: &Code, site: SiteIndex, argc: usize, constructs: bool) -> Completion<()> {
        let callee = self.peek(argc + 1);
        if callee.is_unknown() || if constructs { self.is_constructor(callee) } else { self.is_callable(callee) } {
            return if constructs { self.begin_construct(argc) } else { self.begin_call(argc, Continuation::Push) };
        }
        // V8 prints the callee from its syntax tree, which agrees with the source only for plain names.
        let text = self.program.source(code.at.unit, code.unit.sites[site as usize].callee);
        if code.built_in || !text.chars().all(|c| c.is_alphanumeric() || matches!(c, '.' | '_' | '$')) {
            return Err(self.type_error());
        }
        let message = format!("{text} is not a {}", if constructs { "constructor" } else { "function" });
        Err(self.error(ErrorKind::Type, &message))
    }

    pub(super) fn capture(&self, index: u32) -> Completion<ObjId> {
        match &self.object(self.frame().callee).kind {
            Kind::Closure(closure) => Ok(closure.captures[index as usize]),
            _ => Err(Abort::Unknown),
        }
    }

    fn mark_if_built_in(&mut self, code: &Code, object: ObjId) -> Value {
        if code.built_in {
            self.object_mut(object).flags |= Flags::INTERNAL;
        }
        object.into()
    }

    fn new_target(&mut self, code: &Code) -> Value {
        let frame = self.frame();
        match frame.new_target {
            // Unseen code may have used `new`.
            None if frame.then == Continuation::Unseen && code.function().kind == FunctionKind::Plain => {
                self.unknown(Types::FUNCTION | Types::UNDEFINED)
            }
            target => target.map_or(Value::Undefined, Value::Object),
        }
    }

    fn this_value(&mut self, code: &Code, base: usize) -> Completion {
        let this = match self.state.stack[base - 1] {
            this @ (Value::Object(_) | Value::Unknown(_)) => this,
            this if code.strict => this,
            Value::Undefined | Value::Null => id::GLOBAL.into(),
            primitive => self.to_object(primitive)?.into(),
        };
        self.state.stack[base - 1] = this;
        Ok(this)
    }

    /// Adds an item to an array literal.
    pub fn append(&mut self, array: ObjId, item: Value) -> Completion<()> {
        self.reserve(size_of::<Value>())?;
        if let Kind::Array(items) = &mut self.object_mut(array).kind {
            items.push(item);
        }
        Ok(())
    }

    fn delete_element(&mut self, object: Value, key: Value, strict: bool) -> Completion {
        match self.to_object(object).and_then(|object| Ok((object, self.to_key(key)?))) {
            Ok((object, key)) => match self.delete(object, key)? {
                false if strict => Err(self.type_error()),
                deleted => Ok(deleted.into()),
            },
            Err(Abort::Unknown) => self.set_unknown_key(object, key, Value::Undefined).map(|()| true.into()),
            Err(abort) => Err(abort),
        }
    }

    fn concat_parts(&mut self, parts: &[Value]) -> Completion {
        let mut joined = name::EMPTY_STRING;
        let mut known = true;
        for &part in parts {
            match self.to_string(part) {
                Err(Abort::Unknown) => known = false,
                text => joined = self.concat(joined, text?)?,
            }
        }
        let filled = if self.strings.bytes(joined) > 0 { Types::TRUTHY } else { Types::empty() };
        Ok(if known { Value::String(joined) } else { self.unknown(Types::STRING | filled) })
    }

    fn template_object(&mut self, site: SiteRef) -> Completion {
        let [cooked, raw] = self.take();
        let key = self.key(&format!("{}:{}", site.unit, site.index));
        if let known @ Value::Object(_) = self.get(id::TEMPLATES.into(), key)? {
            return Ok(known);
        }
        self.put_with(Self::made(cooked)?, name::RAW, raw, Attributes::empty());
        self.put(id::TEMPLATES, key, cooked);
        let freeze = self.get_named(id::INTRINSICS.into(), "$freeze")?;
        self.call(freeze, Value::Undefined, &[raw])?;
        self.call(freeze, Value::Undefined, &[cooked])
    }
}
