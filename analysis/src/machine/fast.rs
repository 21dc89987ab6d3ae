//! The common cases of the common instructions, in a loop that keeps its registers.
//!
//! Anything else is left, unstarted, for `Vm::step`, which defines what every instruction means.

use super::call::DEEPEST_CALL;
use super::operator::on_numbers;
use super::{Cell, Continuation, Flags, Frame, Heap, Key, Kind, ObjId, Property, Slot, Value, Vm, name};
use crate::bytecode::{Op, UnaryOp};

impl Vm<'_> {
    pub(super) fn run_simple_instructions(&mut self, floor: usize) {
        let super::State { heap, stack, frames, .. } = &mut self.state;
        let mut fuel = self.fuel;
        'frame: loop {
            let depth = frames.len();
            let Some(frame) = frames.last_mut() else { break };
            let code = &*frame.code;
            let (ops, base) = (&*code.ops, frame.base as usize);
            let mut pc = frame.pc as usize;
            loop {
                fuel -= 1;
                match ops[pc] {
                    Op::Undefined => stack.push(Value::Undefined),
                    Op::Int(number) => stack.push(Value::Number(number.into())),
                    Op::Const(index) => stack.push(code.constants[index as usize]),
                    Op::Pop => drop(stack.pop()),
                    Op::Dup => stack.push(stack[stack.len() - 1]),
                    Op::GetLocal(slot) => stack.push(stack[base + slot as usize]),
                    Op::SetLocal(slot) => stack[base + slot as usize] = stack.pop().unwrap_or_default(),
                    Op::GetCell(slot) => {
                        match stack[base + slot as usize].as_object().and_then(|id| plain_cell(heap, id)) {
                            Some(value) => stack.push(value),
                            None => break,
                        }
                    }
                    Op::GetCapture(index) => {
                        let Kind::Closure(closure) = &heap[frame.callee].kind else { break };
                        let Some(value) = plain_cell(heap, closure.captures[index as usize]) else { break };
                        stack.push(value);
                    }
                    Op::CheckInitialized(_) if stack.last() != Some(&Value::Hole) => {}
                    Op::Binary(op) => {
                        let [.., Value::Number(a), Value::Number(b)] = stack[..] else { break };
                        let Some(result) = on_numbers(op, a, b) else { break };
                        stack.truncate(stack.len() - 2);
                        stack.push(result);
                    }
                    Op::Unary(op) => match (op, stack.last_mut()) {
                        (UnaryOp::Increment, Some(Value::Number(number))) => *number += 1.0,
                        (UnaryOp::Decrement, Some(Value::Number(number))) => *number -= 1.0,
                        (UnaryOp::ToNumeric, Some(Value::Number(_))) => {}
                        _ => break,
                    },
                    Op::Jump(target) if fuel > 0 => {
                        pc = target as usize;
                        continue;
                    }
                    op @ (Op::JumpIfFalse(target) | Op::JumpIfTrue(target)) if fuel > 0 => {
                        let Some(&Value::Bool(condition)) = stack.last() else { break };
                        stack.pop();
                        if condition == matches!(op, Op::JumpIfTrue(_)) {
                            pc = target as usize;
                            continue;
                        }
                    }
                    Op::LoopEnter(_) | Op::LoopTurn(_) if frame.doubts.is_none() => {}
                    Op::GetProp(key) => {
                        let Some(top @ &mut Value::Object(id)) = stack.last_mut() else { break };
                        let Some(value) = plain_property(heap, id, code.keys[key as usize]) else { break };
                        *top = value;
                    }
                    Op::Call { argc, .. } if fuel > 0 && frame.doubts.is_none() && depth < DEEPEST_CALL => {
                        let base = stack.len() - argc as usize;
                        let Value::Object(callee) = stack[base - 2] else { break };
                        let Kind::Closure(closure) = &heap[callee].kind else { break };
                        let Some(code) = self.program.linked[closure.code.0 as usize].as_ref() else { break };
                        if !code.simple_call {
                            break;
                        }
                        fuel -= i64::from(code.slots);
                        stack.truncate(base + code.params as usize);
                        stack.resize(base + code.slots as usize, Value::Undefined);
                        frame.pc = pc as u32 + 1;
                        frames.push(Frame {
                            code: code.clone(),
                            pc: 0,
                            base: base as u32,
                            callee,
                            new_target: None,
                            coroutine: None,
                            then: Continuation::Push,
                            doubts: None,
                        });
                        continue 'frame;
                    }
                    Op::Return
                        if depth > floor + 1
                            && matches!(frame.then, Continuation::Push)
                            && !code.is_async
                            && frame.coroutine.is_none() =>
                    {
                        stack[base - 2] = stack[stack.len() - 1];
                        stack.truncate(base - 1);
                        frames.pop();
                        continue 'frame;
                    }
                    _ => break,
                }
                pc += 1;
            }
            frame.pc = pc as u32;
            break;
        }
        self.fuel = fuel;
    }
}

#[inline]
fn plain_cell(heap: &Heap, id: ObjId) -> Option<Value> {
    let object = &heap[id];
    match object.kind {
        Kind::Cell(Cell { value, .. }) if !object.flags.contains(Flags::OPEN) => Some(value),
        _ => None,
    }
}

#[inline]
fn plain_property(heap: &Heap, id: ObjId, key: Key) -> Option<Value> {
    let object = &heap[id];
    match (&object.kind, object.properties.get(key)) {
        _ if object.is_vague() => None,
        (_, Some(&Property { slot: Slot::Data(value), .. })) => Some(value),
        (Kind::Array(items), _) if key == name::LENGTH => Some(items.len().into()),
        _ => None,
    }
}
