//! The common cases of the common instructions, in a loop that keeps its registers.
//!
//! Anything else is left, unstarted, for `Vm::step`, which defines what every instruction means.

use std::iter::once_with;

use super::budget::{OBJECT_BYTES, PROPERTY_BYTES};
use super::enter::DEEPEST_CALL;
use super::iteration::IteratorRecord;
use super::operator::on_numbers;
use super::quick::Quick;
use super::{
    Attributes, Continuation, Flags, Frame, Heap, Key, Kind, ObjId, Object, Property, Slot, State, Value, Vm, name,
};
use crate::builtins::id;
use crate::bytecode::UnaryOp;

/// Why the loop has left a frame.
enum Exit {
    Slow,
    Call(usize),
    Return,
}

impl Vm<'_> {
    pub(super) fn run_simple_instructions(&mut self, floor: usize) {
        let State { heap, stack, frames, .. } = &mut self.state;
        loop {
            let depth = frames.len();
            let Some(frame) = frames.last_mut() else { return };
            match run_frame(frame, stack, heap, &mut self.fuel, &mut self.budget.bytes) {
                Exit::Call(argc) if self.fuel > 0 && frame.doubts.is_none() && depth < DEEPEST_CALL => {
                    let base = stack.len() - argc;
                    let Value::Object(callee) = stack[base - 2] else { return };
                    let Kind::Closure(closure) = &heap[callee].kind else { return };
                    let Some(code) =
                        self.program.linked[closure.code.0 as usize].as_ref().filter(|code| code.simple_call)
                    else {
                        return;
                    };
                    self.fuel -= i64::from(code.slots);
                    stack.truncate(base + code.params as usize);
                    while stack.len() < base + code.slots as usize {
                        stack.push(Value::Undefined);
                    }
                    frame.pc += 1;
                    frames.extend(once_with(|| Frame::new(code.clone(), base, callee)));
                }
                Exit::Return
                    if depth > floor + 1
                        && matches!(frame.then, Continuation::Push)
                        && !frame.code.is_async
                        && frame.coroutine.is_none() =>
                {
                    let base = frame.base as usize;
                    stack[base - 2] = copy(&stack[stack.len() - 1]);
                    stack.truncate(base - 1);
                    frames.truncate(depth - 1);
                }
                _ => return,
            }
        }
    }
}

/// Copies part by part, since a value that was just written in parts is slow to read back as one block. Plainer arms
/// are compiled to that block copy.
#[inline(always)]
fn copy(value: &Value) -> Value {
    match *value {
        Value::Number(number) => Value::Number(number * 1.0),
        Value::Object(id) => Value::Object(ObjId::new(id.index())),
        other => other,
    }
}

#[inline(always)]
fn run_frame(frame: &mut Frame, stack: &mut Vec<Value>, heap: &mut Heap, tank: &mut i64, bytes: &mut i64) -> Exit {
    let code = &*frame.code;
    let (ops, base) = (&*code.ops, frame.base as usize);
    let (mut pc, mut fuel) = (frame.pc as usize, *tank);
    macro_rules! or_slow {
        ($option:expr) => {
            match $option {
                Some(value) => value,
                None => break Exit::Slow,
            }
        };
    }
    macro_rules! number {
        ($value:expr) => {
            match $value {
                Value::Number(number) => number,
                _ => break Exit::Slow,
            }
        };
    }
    macro_rules! jump_unless {
        ($result:expr, $target:expr) => {
            match $result {
                Some(Value::Bool(true)) => pc += 3,
                Some(Value::Bool(false)) if fuel > 0 => pc = ($target as usize).wrapping_sub(1),
                _ => break Exit::Slow,
            }
        };
    }
    let exit = loop {
        fuel -= 1;
        let top = stack.len() - 1;
        match ops[pc] {
            Quick::Slow => break Exit::Slow,
            Quick::Undefined => stack.push(Value::Undefined),
            Quick::Bool(value) => stack.push(Value::Bool(value)),
            Quick::Number(number) => stack.push(Value::Number(number)),
            Quick::Const(index) => stack.push(code.constants[index as usize]),
            Quick::Pop => stack.truncate(top),
            Quick::Dup => stack.push(copy(&stack[top])),
            Quick::This => stack.push(or_slow!(stack[base - 1].as_object()).into()),
            Quick::GetLocal(slot) => stack.push(copy(&stack[base + slot as usize])),
            Quick::SetLocal(slot) => {
                stack[base + slot as usize] = copy(&stack[top]);
                stack.truncate(top);
            }
            Quick::GetCell { slot, width } => {
                stack.push(or_slow!(stack[base + slot as usize].as_object().and_then(|cell| read_cell(heap, cell))));
                pc += usize::from(width) - 1;
            }
            Quick::GetCapture { index, width } => {
                stack.push(or_slow!(capture(heap, frame.callee, index).and_then(|cell| read_cell(heap, cell))));
                pc += usize::from(width) - 1;
            }
            Quick::SetCell(slot) => {
                or_slow!(stack[base + slot as usize].as_object().and_then(|cell| write_cell(heap, cell, &stack[top])));
                stack.truncate(top);
            }
            Quick::SetCapture(index) => {
                or_slow!(capture(heap, frame.callee, index).and_then(|cell| write_cell(heap, cell, &stack[top])));
                stack.truncate(top);
            }
            Quick::Binary(op) => {
                stack[top - 1] = or_slow!(on_numbers(op, number!(stack[top - 1]), number!(stack[top])));
                stack.truncate(top);
            }
            Quick::BinaryNumber(op, right) => {
                stack[top] = or_slow!(on_numbers(op, number!(stack[top]), right));
                pc += 1;
            }
            Quick::BinaryLocal(op, slot) => {
                stack[top] = or_slow!(on_numbers(op, number!(stack[top]), number!(stack[base + slot as usize])));
                pc += 1;
            }
            Quick::LocalBinaryNumber(op, slot, right) => {
                stack.push(or_slow!(on_numbers(op, number!(stack[base + usize::from(slot)]), right)));
                pc += 2;
            }
            Quick::LocalBinaryLocal(op, left, right) => {
                let (left, right) =
                    (number!(stack[base + usize::from(left)]), number!(stack[base + usize::from(right)]));
                stack.push(or_slow!(on_numbers(op, left, right)));
                pc += 2;
            }
            Quick::Unary(op) => match (op, &mut stack[top]) {
                (UnaryOp::Increment, Value::Number(number)) => *number += 1.0,
                (UnaryOp::Decrement, Value::Number(number)) => *number -= 1.0,
                (UnaryOp::Negate, Value::Number(number)) => *number = -*number,
                (UnaryOp::Not, Value::Bool(value)) => *value = !*value,
                (UnaryOp::ToNumeric, Value::Number(_)) => {}
                _ => break Exit::Slow,
            },
            Quick::AddToLocal(slot, amount) => {
                let Value::Number(number) = &mut stack[base + slot as usize] else { break Exit::Slow };
                *number += amount;
                pc += 2;
            }
            Quick::Jump(target) if fuel > 0 => pc = (target as usize).wrapping_sub(1),
            Quick::JumpIf(wanted, target) if fuel > 0 => {
                let Value::Bool(condition) = stack[top] else { break Exit::Slow };
                stack.truncate(top);
                if condition == wanted {
                    pc = (target as usize).wrapping_sub(1);
                }
            }
            Quick::Jump(_) | Quick::JumpIf(..) => break Exit::Slow,
            Quick::UnlessLocalNumber { op, slot, number, target } => {
                jump_unless!(on_numbers(op, number!(stack[base + usize::from(slot)]), number.into()), target);
            }
            Quick::UnlessLocalLocal { op, left, right, target } => {
                let (left, right) =
                    (number!(stack[base + usize::from(left)]), number!(stack[base + usize::from(right)]));
                jump_unless!(on_numbers(op, left, right), target);
            }
            Quick::LoopMark if frame.doubts.is_none() => {}
            Quick::LoopMark => break Exit::Slow,
            Quick::GetProp(key) => stack[top] = or_slow!(read_property(heap, &stack[top], key)),
            Quick::GetLocalProp(slot, key) => {
                stack.push(or_slow!(read_property(heap, &stack[base + slot as usize], key)));
                pc += 1;
            }
            Quick::GetMethod(key) => {
                let (method, receiver) = (or_slow!(read_property(heap, &stack[top], key)), copy(&stack[top]));
                stack[top] = method;
                stack.push(receiver);
            }
            Quick::SetProp(key) => {
                or_slow!(write_property(heap, &stack[top - 1], key, &stack[top]));
                stack[top - 1] = copy(&stack[top]);
                stack.truncate(top);
            }
            Quick::InitProp(key) => {
                let object = or_slow!(stack[top - 1].as_object().filter(|&id| is_plain(heap, id)));
                heap.get_mut(object).properties.insert(key, Property::data(copy(&stack[top]), Attributes::all()));
                *bytes -= PROPERTY_BYTES;
                stack.truncate(top);
            }
            Quick::GetElem => {
                stack[top - 1] = or_slow!(element(heap, &stack[top - 1], &stack[top])).2;
                stack.truncate(top);
            }
            Quick::SetElem => {
                let (array, index, _) = or_slow!(element(heap, &stack[top - 2], &stack[top - 1]));
                if let Kind::Array(items) = &mut heap.get_mut(array).kind {
                    items[index] = copy(&stack[top]);
                }
                stack[top - 2] = copy(&stack[top]);
                stack.truncate(top - 1);
            }
            Quick::HasElem => {
                or_slow!(element(heap, &stack[top], &stack[top - 1]));
                stack[top - 1] = Value::Bool(true);
                stack.truncate(top);
            }
            Quick::Intrinsic(name) => stack.push(or_slow!(read_property(heap, &id::INTRINSICS.into(), name))),
            Quick::NewObject if !code.built_in => {
                *bytes -= OBJECT_BYTES;
                stack.push(heap.alloc(Object::new(Some(id::OBJECT_PROTO), Kind::Plain)).into());
            }
            Quick::NewObject => break Exit::Slow,
            Quick::NextOfArray => stack[top] = or_slow!(next_of_array(heap, &stack[top])),
            Quick::Call(argc) => break Exit::Call(argc.into()),
            Quick::Return => break Exit::Return,
        }
        pc = pc.wrapping_add(1);
    };
    (frame.pc, *tank) = (pc as u32, fuel);
    exit
}

#[inline(always)]
fn capture(heap: &Heap, callee: ObjId, index: u32) -> Option<ObjId> {
    if let Kind::Closure(closure) = &heap[callee].kind { closure.captures.get(index as usize).copied() } else { None }
}

#[inline(always)]
fn read_cell(heap: &Heap, id: ObjId) -> Option<Value> {
    let object = &heap[id];
    match &object.kind {
        Kind::Cell(cell) if (object.flags - Flags::INTERNAL).is_empty() && !matches!(cell.value, Value::Hole) => {
            Some(copy(&cell.value))
        }
        _ => None,
    }
}

#[inline(always)]
fn write_cell(heap: &mut Heap, id: ObjId, value: &Value) -> Option<()> {
    (heap[id].flags - Flags::INTERNAL).is_empty().then_some(())?;
    let Kind::Cell(cell) = &mut heap.get_mut(id).kind else { return None };
    cell.value = copy(value);
    Some(())
}

#[inline(always)]
fn is_plain(heap: &Heap, id: ObjId) -> bool {
    matches!(heap[id].kind, Kind::Plain) && (heap[id].flags - Flags::INTERNAL).is_empty()
}

/// A data property of an object or of one of its nearest prototypes.
#[inline(always)]
pub(super) fn read_property(heap: &Heap, object: &Value, key: Key) -> Option<Value> {
    let mut id = object.as_object()?;
    for _ in 0..4 {
        let object = &heap[id];
        match (&object.kind, key) {
            _ if object.flags.intersects(Flags::OPEN | Flags::SAMPLED | Flags::UNFURNISHED) => return None,
            (Kind::Array(items), name::LENGTH) => return Some(items.len().into()),
            (Kind::Proxy { .. }, _) | (_, Key::Index(_)) => return None,
            _ => {}
        }
        match object.properties.get(key) {
            Some(Property { slot: Slot::Data(value), .. }) => return Some(copy(value)),
            Some(_) => return None,
            None => id = object.proto?,
        }
    }
    None
}

/// Overwrites a plain object's own data property.
#[inline(always)]
fn write_property(heap: &mut Heap, object: &Value, key: Key, value: &Value) -> Option<()> {
    let id = object.as_object().filter(|&id| is_plain(heap, id) && id != id::GLOBAL)?;
    let position = heap[id].properties.position(key)?;
    let property = &heap[id].properties.entries()[position].1;
    (matches!(property.slot, Slot::Data(_)) && property.attributes.contains(Attributes::WRITABLE)).then_some(())?;
    heap.get_mut(id).properties.at_mut(position).slot = Slot::Data(copy(value));
    Some(())
}

/// An element that is present in a known array, with its place.
#[inline(always)]
fn element(heap: &Heap, array: &Value, index: &Value) -> Option<(ObjId, usize, Value)> {
    let (&Value::Object(id), &Value::Number(number)) = (array, index) else { return None };
    let (object, index) = (&heap[id], number as u32);
    match &object.kind {
        Kind::Array(items) if f64::from(index) == number && !object.is_vague() => items
            .get(index as usize)
            .filter(|item| !matches!(item, Value::Hole))
            .map(|item| (id, index as usize, copy(item))),
        _ => None,
    }
}

#[inline]
fn next_of_array(heap: &mut Heap, record: &Value) -> Option<Value> {
    let record = record.as_object()?;
    let Kind::Iterator(IteratorRecord::Array { array, next }) = heap[record].kind else { return None };
    let (_, _, item) = element(heap, &array.into(), &Value::Number(next.into()))?;
    if let Kind::Iterator(IteratorRecord::Array { next, .. }) = &mut heap.get_mut(record).kind {
        *next += 1;
    }
    Some(item)
}
