//! Values in the wrong place: a promise for its result, a result for its function, a delay that does not fit.

use super::watch::{Watch, method_name, passed_results};
use crate::builtins::{Flavor, id};
use crate::bytecode::{BinaryOp, Function, Op, UnaryOp};
use crate::machine::{
    Capability, Code, CodeId, Continuation, Flags, Frame, Kind, ObjId, Types, Value, Vm, number_to_string, to_int32,
};
use crate::trace::{Observation, PromiseUse, UnitOrigin};
use crate::{Host, Span};

const MOST_STARTED_CALLS: usize = 16;

/// The built-ins that take a callback for later, and which argument it is.
pub(super) const SCHEDULERS: [(&str, u16); 12] = [
    ("setTimeout", 0),
    ("setInterval", 0),
    ("setImmediate", 0),
    ("queueMicrotask", 0),
    ("nextTick", 0),
    ("requestAnimationFrame", 0),
    ("requestIdleCallback", 0),
    ("then", 0),
    ("then", 1),
    ("catch", 0),
    ("finally", 0),
    ("addEventListener", 1),
];

/// A call that, if it returns a new promise once, does so always. A lookup in a cache is no such call.
#[derive(Clone, Copy)]
pub(super) struct StartedCall {
    at: (CodeId, u32),
    /// Objects from here on are its work.
    first_object: u32,
}

impl Vm<'_> {
    fn as_promise(&self, value: Value) -> Option<ObjId> {
        value.as_object().filter(|&id| self.promise(id).is_some() && !self.object(id).flags.contains(Flags::DOUBTFUL))
    }

    fn callee_at(&self, op: Op) -> Option<Value> {
        let (Op::Call { argc, .. } | Op::New { argc, .. }) = op else { return None };
        Some(self.peek(usize::from(argc) + 1))
    }

    pub(super) fn observe_call_start(&mut self, code: &Code, pc: u32) {
        let Some(Value::Object(callee)) = self.callee_at(code.function().op(pc)) else { return };
        let is_regular = self.code_behind(callee).is_none_or(|callee| {
            let function = self.program.function(callee);
            let is_built_in = *self.program.origin(callee) == UnitOrigin::BuiltIn;
            function.is_async || is_built_in || function.only_returns_calls()
        });
        if is_regular {
            let call = StartedCall { at: (code.id, pc), first_object: self.state.heap.len() };
            let calls = &mut self.notes_mut().calls;
            calls.retain(|earlier| earlier.at != call.at);
            calls.truncate(MOST_STARTED_CALLS);
            calls.insert(0, call);
        }
    }

    pub(super) fn observe_used_result(&mut self, code: &Code, watch: &Watch, pc: u32) {
        let function = code.function();
        for each in watch.uses_at(pc) {
            let Some(promise) = self.as_promise(self.peek(each.depth as usize)) else { continue };
            let mut calls = self.state.notes.iter().flat_map(|notes| &notes.calls);
            if !calls.any(|call| call.at == (code.id, each.call) && promise.index() >= call.first_object) {
                continue;
            }
            let usage = match function.op(pc) {
                Op::JumpIfFalse(_) | Op::JumpIfTrue(_) | Op::Unary(UnaryOp::Not) => PromiseUse::Condition,
                Op::GetProp(name) | Op::GetMethod(name) => {
                    let has = |id| self.object(id).properties.get(code.keys[name as usize]).is_some();
                    if self.prototype_chain(promise).any(has) || self.object(promise).is_vague() {
                        continue;
                    }
                    PromiseUse::Member
                }
                Op::Binary(op) if is_equality(op) => match self.peek(1 - each.depth as usize) {
                    Value::Bool(_) | Value::Number(_) | Value::String(_) => PromiseUse::Operand,
                    _ => continue,
                },
                _ => PromiseUse::Operand,
            };
            let (operand, made_by) = (function.span_at(each.operand), Some(function.span_at(each.call)));
            self.observe(Observation::PromiseUsed { operand, made_by, usage });
        }
    }

    /// Arithmetic on a promise, or text made from one, is a mistake wherever the promise came from.
    pub(super) fn observe_operands(&mut self, code: &Code, watch: &Watch, pc: u32) {
        let function = code.function();
        let count = match function.op(pc) {
            Op::Binary(BinaryOp::In | BinaryOp::InstanceOf) | Op::Unary(UnaryOp::Not | UnaryOp::TypeOf) => 0,
            Op::Binary(op) if is_equality(op) => 0,
            Op::Binary(_) => 2,
            _ => 1,
        };
        for depth in 0..count {
            let is_plain = |id: ObjId| self.object(id).proto == Some(id::PROMISE_PROTO);
            if self.as_promise(self.peek(depth as usize)).is_some_and(is_plain) {
                let operand = function.span_at(function.producer(pc, depth).unwrap_or(pc));
                let known = watch.uses_at(pc).find(|each| each.depth == depth);
                let made_by = known.map(|each| function.span_at(each.call));
                self.observe(Observation::PromiseUsed { operand, made_by, usage: PromiseUse::Operand });
            }
        }
    }

    pub(super) fn observe_async_predicate(&mut self, code: &Code, pc: u32) {
        if matches!(self.kind_of(self.peek(1)), Some(Kind::Array(_))) && self.built_in_name(self.peek(2)).is_some() {
            let operand = code.function().span_at(pc - 1);
            self.observe(Observation::PromiseUsed { operand, made_by: None, usage: PromiseUse::Predicate });
        }
    }

    /// The name under which a built-in was defined, or a promise's method on an unknown.
    fn built_in_name(&mut self, callee: Value) -> Option<String> {
        match (callee, self.kind_of(callee)) {
            (Value::Unknown(id), _) => {
                let member = self.text(self.unknowns.get(id).member?);
                matches!(&*member, "then" | "catch" | "finally" | "addEventListener").then(|| member.to_string())
            }
            (_, Some(Kind::Native { native, .. })) => Some(native.name.to_owned()),
            (_, Some(Kind::Closure(closure))) => {
                let is_built_in = *self.program.origin(closure.code) == UnitOrigin::BuiltIn;
                // The functions of `timers/promises` have the names of schedulers, but take a delay first.
                let function = self.program.function(closure.code);
                (is_built_in && !function.name.starts_with("set")).then(|| function.name.to_string())
            }
            _ => None,
        }
    }

    pub(super) fn observe_passed_result(&mut self, code: &Code, pc: u32) {
        let function = code.function();
        let Op::Call { argc, site } = function.op(pc) else { return };
        let Some(name) = self.built_in_name(self.peek(usize::from(argc) + 1)) else { return };
        for (index, made) in passed_results(function, pc).filter(|&(index, _)| SCHEDULERS.contains(&(&name, index))) {
            let result = self.peek(usize::from(argc - 1 - index));
            // A listener may be an object with `handleEvent`.
            let is_listener = index == 1 && name != "then" && self.as_promise(result).is_none();
            let accepted = if is_listener { Types::FUNCTION | Types::OBJECT } else { Types::FUNCTION };
            self.observe(Observation::ResultScheduled {
                call: function.span_at(made),
                scheduler: code.unit.sites[site as usize].callee,
                may_be_function: self.types_of(result).intersects(accepted),
            });
        }
    }

    pub fn observe_delay(&mut self, milliseconds: f64) {
        if milliseconds > f64::from(i32::MAX)
            && self.is_observing()
            && let Some(call) = self.own_span(self.user_place())
        {
            let actual = if self.host == Host::Browser { to_int32(milliseconds).max(0) } else { 1 };
            self.observe(Observation::LongDelay { call, asked: number_to_string(milliseconds).to_string(), actual });
        }
    }

    /// The top frame is a built-in `forEach`, with its callback's result on the stack.
    pub(super) fn observe_dropped_result(&mut self) {
        let Some(promise) = self.peek(0).as_object().and_then(|id| self.promise(id)) else { return };
        let callback = self.state.stack[self.frame().base as usize].as_object().and_then(|id| self.code_behind(id));
        let starts_work = callback.is_some_and(|callback| starts_work(self.program.function(callback)));
        let Some(caller) = self.own_frame().filter(|_| starts_work && promise.outcome.is_none() && !promise.handled)
        else {
            return;
        };
        let call = caller.code.function().span_at(caller.current());
        let hurries =
            |frame: &Frame| work_after_call(frame).map(Some).or_else(|| self.is_awaited(frame).then_some(None));
        let found = self.user_frames().filter(|frame| self.is_own(frame.code.at.unit)).find_map(hurries);
        if let Some(later) = found {
            let receiver = self.kind_of(self.state.stack[self.frame().base as usize - 1]);
            let is_map = matches!(receiver, Some(Kind::Collection(collection)) if collection.flavor == Flavor::Map);
            self.observe(Observation::DroppedPromise { call, later, is_map });
        }
    }

    /// Whether something waits, or may wait, for the promise of a frame that has no caller to return to.
    fn is_awaited(&self, frame: &Frame) -> bool {
        let promise = match frame.then {
            Continuation::Unseen => return frame.code.is_async,
            Continuation::Settle(Capability::Promise(promise)) => Some(promise),
            _ => frame.coroutine.and_then(|coroutine| self.coroutine(coroutine)?.promise),
        };
        promise.is_some_and(|promise| self.object(promise).flags.contains(Flags::ESCAPED) || self.has_waiter(promise))
    }
}

fn is_equality(op: BinaryOp) -> bool {
    matches!(op, BinaryOp::Eq | BinaryOp::NotEq | BinaryOp::StrictEq | BinaryOp::StrictNotEq)
}

/// A callback such as `p => p.then(show)` returns a promise only in passing.
pub(super) fn starts_work(callback: &Function) -> bool {
    let chains = |&op: &Op| matches!(method_name(callback, op), Some("then" | "catch" | "finally"));
    callback.is_async || (callback.only_returns_calls() && !callback.ops.iter().any(chains))
}

/// Attaching a rejection handler to the call's result is not work that could need the callbacks to have finished.
fn work_after_call(frame: &Frame) -> Option<Span> {
    let (function, mut pc) = (frame.code.function(), frame.current());
    if let [next, rest @ ..] = &function.ops[pc as usize + 1..]
        && method_name(function, *next) == Some("catch")
    {
        pc += 2 + rest.iter().position(|op| op.is_call())? as u32;
    }
    function.work_after(pc)
}
