//! Calls: from instructions, which push a frame, and from Rust, which waits for the result.

use smallvec::SmallVec;

use super::{Abort, Completion, Continuation, Key, Kind, ObjId, Outcome, Value, Vm, name};
use crate::builtins::{Effect, Native, id, proxy};
use crate::bytecode::{ErrorKind, FunctionKind, ResumeMode};
use crate::trace::StopReason;

/// Calls from Rust use the real stack.
const DEEPEST_NESTING: u32 = 400;
/// So do built-ins that tail-call each other, as in `call.call.call…`.
const LONGEST_TAIL: u32 = 8;

/// What a built-in function receives.
pub struct Call {
    pub callee: ObjId,
    pub this: Value,
    pub args: SmallVec<[Value; 4]>,
    pub new_target: Option<ObjId>,
}

impl Call {
    pub fn arg(&self, index: usize) -> Value {
        self.args.get(index).copied().unwrap_or_default()
    }

    pub fn args_from(&self, index: usize) -> &[Value] {
        self.args.get(index..).unwrap_or_default()
    }
}

/// Work that a built-in leaves to the instruction loop, where forked runs can merge.
pub(super) enum Tail {
    Call { callee: Value, this: Value, args: SmallVec<[Value; 4]>, then: Continuation },
    Resume { generator: ObjId, value: Value, mode: ResumeMode },
}

impl Vm<'_> {
    pub fn call(&mut self, callee: Value, this: Value, args: &[Value]) -> Completion {
        self.nested(|vm| vm.start_call(callee, this, args, Continuation::Push))
    }

    /// Every `then` reads `Symbol.species`, so its getter is spared the call.
    pub(super) fn call_getter(&mut self, getter: ObjId, this: Value) -> Completion {
        match self.object(getter).kind {
            Kind::Native { native, .. } if native.name == Native::SPECIES.name => Ok(this),
            _ => self.call(getter.into(), this, &[]),
        }
    }

    pub fn invoke(&mut self, receiver: Value, key: Key, args: &[Value]) -> Completion {
        let method = self.get(receiver, key)?;
        self.call(method, receiver, args)
    }

    pub fn construct(&mut self, callee: Value, args: &[Value], new_target: Value) -> Completion {
        self.nested(|vm| {
            vm.state.stack.extend([callee, new_target]);
            vm.state.stack.extend_from_slice(args);
            vm.begin_construct(args.len())
        })
    }

    /// Makes a call as the last act of the running built-in, whose result is then what `then` makes of the call's.
    pub fn tail_call(&mut self, callee: Value, this: Value, args: &[Value], then: Continuation) -> Completion {
        self.tail = Some(Tail::Call { callee, this, args: args.into(), then });
        Ok(Value::Undefined)
    }

    /// A tail call with the running built-in's own last arguments, whose number may be unknown.
    pub fn forward_call(&mut self, callee: Value, this: Value, args: &[Value]) -> Completion {
        self.argument_count_unknown = self.given_unknown_count && (callee.is_unknown() || self.is_callable(callee));
        self.tail_call(callee, this, args, Continuation::Push)
    }

    /// Whether the call being made spreads a list of unknown length. Whoever asks must act on it.
    pub fn take_unknown_count(&mut self) -> bool {
        std::mem::take(&mut self.argument_count_unknown)
    }

    /// One level of a built-in's recursion, which uses the real stack.
    pub fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> Completion<T>) -> Completion<T> {
        if self.nesting >= DEEPEST_NESTING {
            return Err(self.stop(StopReason::CallDepth));
        }
        self.nesting += 1;
        let result = self.charge(4).and_then(|()| work(self));
        self.nesting -= 1;
        result
    }

    /// Runs whatever `begin` starts until it has pushed its result.
    pub(super) fn nested(&mut self, begin: impl FnOnce(&mut Self) -> Completion<()>) -> Completion {
        if self.nesting >= DEEPEST_NESTING {
            return Err(self.stop(StopReason::CallDepth));
        }
        let (height, floor) = (self.state.stack.len(), self.state.frames.len());
        self.nesting += 1;
        let result = self.charge(8).and_then(|()| begin(self)).and_then(|()| self.run(floor));
        self.nesting -= 1;
        let value = self.state.stack.last().copied().unwrap_or_default();
        self.state.stack.truncate(height);
        result.map(|()| value)
    }

    /// Starts a call without waiting for it.
    pub fn start_call(&mut self, callee: Value, this: Value, args: &[Value], then: Continuation) -> Completion<()> {
        self.state.stack.extend([callee, this]);
        self.state.stack.extend_from_slice(args);
        self.begin_call(args.len(), then)
    }

    /// Calls the function that lies on the stack under `this` and `argc` arguments.
    pub(super) fn begin_call(&mut self, argc: usize, then: Continuation) -> Completion<()> {
        let base = self.state.stack.len() - argc;
        let callee = match self.state.stack[base - 2] {
            Value::Object(callee) => callee,
            Value::Unknown(callee) => {
                let call = self.pop_call(id::FUNCTION_PROTO, argc, None);
                let result = self.call_unknown(callee, &call);
                return self.complete_native(result, then);
            }
            _ => return self.reject_call(base, then),
        };
        let result = match &self.object(callee).kind {
            Kind::Closure(closure) => {
                let code = self.code(closure.code);
                if !code.simple_call && code.function().kind.is_class() {
                    self.state.stack.truncate(base - 2);
                    let name = &code.function().name;
                    let abort = self
                        .error(ErrorKind::Type, &format!("Class constructor {name} cannot be invoked without 'new'"));
                    return self.deliver(then, Err(abort));
                }
                if self.may_skip_call(&code, callee)? {
                    let call = self.pop_call(callee, argc, None);
                    let result = self.skip_call(&call);
                    return self.deliver(then, result);
                }
                return self.enter(code, callee, argc, None, then);
            }
            &Kind::Native { native, .. } => {
                let call = self.pop_call(callee, argc, None);
                self.call_native(native, &call)
            }
            &Kind::ConsoleAt { method, .. } => {
                let Kind::Native { native, .. } = self.object(method).kind else { return Err(Abort::Unknown) };
                let call = self.pop_call(callee, argc, None);
                self.call_native(native, &call)
            }
            &Kind::Resolver(resolver) => {
                let value = self.pop_call(callee, argc, None).arg(0);
                let outcome = if resolver.rejects { Outcome::Rejected(value) } else { Outcome::Fulfilled(value) };
                self.resolve_with_ticket(resolver.promise, resolver.ticket, outcome).map(|()| Value::Undefined)
            }
            Kind::Bound(_) => {
                let argc = self.unbind(callee, base)?;
                return self.begin_call(argc, then);
            }
            Kind::Proxy { callable: true, .. } => {
                let call = self.pop_call(callee, argc, None);
                proxy::call(self, &call)
            }
            _ => return self.reject_call(base, then),
        };
        self.complete_native(result, then)
    }

    /// Constructs the function that lies on the stack under `new.target` and `argc` arguments.
    pub(super) fn begin_construct(&mut self, argc: usize) -> Completion<()> {
        let base = self.state.stack.len() - argc;
        let (callee, new_target) = (self.state.stack[base - 2], self.state.stack[base - 1].as_object());
        if let Value::Unknown(callee) = callee {
            let call = self.pop_call(id::FUNCTION_PROTO, argc, new_target);
            let result = self.construct_unknown(callee, &call);
            return self.complete_native(result, Continuation::Push);
        }
        let (Some(callee), true) = (callee.as_object(), self.is_constructor(callee)) else {
            return self.reject_call(base, Continuation::Push);
        };
        let new_target = new_target.unwrap_or(callee);
        let result = match &self.object(callee).kind {
            Kind::Closure(closure) => {
                let code = self.code(closure.code);
                if code.function().kind == FunctionKind::DerivedConstructor {
                    return self.enter(code, callee, argc, Some(new_target), Continuation::Push);
                }
                let proto = self.prototype_for(Some(new_target), id::OBJECT_PROTO)?;
                let this = self.alloc(Some(proto), Kind::Plain);
                self.state.stack[base - 1] = this.into();
                return self.enter(code, callee, argc, Some(new_target), Continuation::Construct(this));
            }
            &Kind::Native { native, .. } => {
                let call = Call { this: Value::Undefined, ..self.pop_call(callee, argc, Some(new_target)) };
                self.call_native(native, &call)
            }
            Kind::Bound(_) => {
                let target_of = |&id: &ObjId| {
                    if let Kind::Bound(bound) = &self.object(id).kind { Some(bound.target) } else { None }
                };
                let is_in_chain = std::iter::successors(Some(callee), target_of).any(|id| id == new_target);
                let argc = self.unbind(callee, base)?;
                self.state.stack[base - 1] = if is_in_chain { self.state.stack[base - 2] } else { new_target.into() };
                return self.begin_construct(argc);
            }
            _ => {
                let call = self.pop_call(callee, argc, Some(new_target));
                proxy::call(self, &call)
            }
        };
        self.complete_native(result, Continuation::Push)
    }

    /// GetPrototypeFromConstructor.
    pub fn prototype_for(&mut self, new_target: Option<ObjId>, default: ObjId) -> Completion<ObjId> {
        let Some(new_target) = new_target else { return Ok(default) };
        Ok(match self.get(new_target.into(), name::PROTOTYPE)? {
            Value::Object(proto) => proto,
            unknown @ Value::Unknown(_) => self.stand_in_for(unknown, default),
            _ => default,
        })
    }

    /// Replaces a chain of bound functions on the stack by their target, and returns the new argument count.
    fn unbind(&mut self, mut callee: ObjId, base: usize) -> Completion<usize> {
        while let Kind::Bound(bound) = &self.state.heap[callee].kind {
            callee = bound.target;
            self.state.stack[base - 1] = bound.this;
            self.state.stack.splice(base..base, bound.args.iter().copied());
            self.charge(self.state.stack.len() - base + 1)?;
        }
        self.state.stack[base - 2] = callee.into();
        Ok(self.state.stack.len() - base)
    }

    pub(super) fn pop_call(&mut self, callee: ObjId, argc: usize, new_target: Option<ObjId>) -> Call {
        let stack = &mut self.state.stack;
        let base = stack.len() - argc;
        let call = Call { callee, this: stack[base - 1], args: SmallVec::from_slice(&stack[base..]), new_target };
        stack.truncate(base - 2);
        call
    }

    fn call_native(&mut self, native: &'static Native, call: &Call) -> Completion {
        self.charge(4)?;
        self.given_unknown_count = std::mem::take(&mut self.argument_count_unknown);
        if self.given_unknown_count && native.effect != Effect::Aware {
            return self.give_up_on_native(native, call);
        }
        match (native.run)(self, call) {
            Err(Abort::Unknown) => self.give_up_on_native(native, call),
            result => result,
        }
    }

    fn complete_native(&mut self, result: Completion, outer: Continuation) -> Completion<()> {
        let Some(tail) = self.tail.take() else { return self.deliver(outer, result) };
        let begin = |vm: &mut Self, outer| match tail {
            Tail::Call { callee, this, args, then } => {
                vm.start_call(callee, this, &args, if then == Continuation::Push { outer } else { then })
            }
            Tail::Resume { generator, value, mode } => vm.resume_generator(generator, value, mode, outer),
        };
        // A frame has room for one continuation.
        if outer == Continuation::Push && self.tails < LONGEST_TAIL {
            self.tails += 1;
            let result = begin(self, outer);
            self.tails -= 1;
            return result;
        }
        let result = self.nested(|vm| begin(vm, Continuation::Push));
        self.deliver(outer, result)
    }

    fn reject_call(&mut self, base: usize, then: Continuation) -> Completion<()> {
        self.state.stack.truncate(base - 2);
        let abort = self.type_error();
        self.deliver(then, Err(abort))
    }
}
