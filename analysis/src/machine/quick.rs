//! Instructions as the fast loop runs them: common sequences fused, operands resolved.
//!
//! A fused instruction takes the place of its first part and leaves the others where they are, so positions do not
//! change, and a jump into the middle still works.

use super::{Key, Value};
use crate::bytecode::{BinaryOp, Op, UnaryOp};

#[derive(Clone, Copy)]
pub enum Quick {
    /// Left to `Vm::step`.
    Slow,
    Undefined,
    Bool(bool),
    Number(f64),
    Const(u32),
    Pop,
    Dup,
    This,
    GetLocal(u32),
    SetLocal(u32),
    /// `width` is 2 where a dead-zone check follows.
    GetCell {
        slot: u32,
        width: u8,
    },
    GetCapture {
        index: u32,
        width: u8,
    },
    SetCell(u32),
    SetCapture(u32),
    Binary(BinaryOp),
    /// With a number or a slot as the right operand.
    BinaryNumber(BinaryOp, f64),
    BinaryLocal(BinaryOp, u32),
    LocalBinaryNumber(BinaryOp, u16, f64),
    LocalBinaryLocal(BinaryOp, u16, u16),
    Unary(UnaryOp),
    /// `slot++` as a statement.
    AddToLocal(u32, f64),
    Jump(u32),
    JumpIf(bool, u32),
    /// A comparison, then a jump if it fails.
    UnlessLocalNumber {
        op: BinaryOp,
        slot: u16,
        number: i32,
        target: u32,
    },
    UnlessLocalLocal {
        op: BinaryOp,
        left: u16,
        right: u16,
        target: u32,
    },
    LoopMark,
    GetProp(Key),
    GetLocalProp(u32, Key),
    GetMethod(Key),
    SetProp(Key),
    InitProp(Key),
    GetElem,
    SetElem,
    /// `index in array`
    HasElem,
    Intrinsic(Key),
    NewObject,
    NextOfArray,
    Call(u16),
    Return,
}

pub fn fuse(ops: &[Op], constants: &[Value], keys: &[Key]) -> Box<[Quick]> {
    let number = |op: Op| match op {
        Op::Int(number) => Some(f64::from(number)),
        Op::Const(index) => match constants[index as usize] {
            Value::Number(number) => Some(number),
            _ => None,
        },
        _ => None,
    };
    let key = |index: u32| keys[index as usize];
    (0..ops.len())
        .map(|pc| sequence(&ops[pc..], &number, &key).unwrap_or_else(|| single(&ops[pc..], &number, &key)))
        .collect()
}

fn sequence(ops: &[Op], number: &impl Fn(Op) -> Option<f64>, key: &impl Fn(u32) -> Key) -> Option<Quick> {
    let short = |slot: u32| u16::try_from(slot).ok();
    Some(match *ops {
        [_, Op::Binary(BinaryOp::In), ..] | [_, _, Op::Binary(BinaryOp::In), ..] => return None,
        [Op::GetLocal(slot), Op::Int(number), Op::Binary(op), Op::JumpIfFalse(target), ..] => {
            Quick::UnlessLocalNumber { op, slot: short(slot)?, number, target }
        }
        [Op::GetLocal(left), Op::GetLocal(right), Op::Binary(op), Op::JumpIfFalse(target), ..] => {
            Quick::UnlessLocalLocal { op, left: short(left)?, right: short(right)?, target }
        }
        [Op::GetLocal(left), Op::GetLocal(right), Op::Binary(op), ..] => {
            Quick::LocalBinaryLocal(op, short(left)?, short(right)?)
        }
        [Op::GetLocal(slot), right, Op::Binary(op), ..] if number(right).is_some() => {
            Quick::LocalBinaryNumber(op, short(slot)?, number(right)?)
        }
        [Op::GetLocal(slot), Op::Unary(op @ (UnaryOp::Increment | UnaryOp::Decrement)), Op::SetLocal(same), ..]
            if slot == same =>
        {
            Quick::AddToLocal(slot, if op == UnaryOp::Increment { 1.0 } else { -1.0 })
        }
        [Op::GetLocal(slot), Op::GetProp(name), ..] => Quick::GetLocalProp(slot, key(name)),
        [Op::GetLocal(slot), Op::Binary(op), ..] => Quick::BinaryLocal(op, slot),
        [right, Op::Binary(op), ..] => Quick::BinaryNumber(op, number(right)?),
        _ => return None,
    })
}

fn single(ops: &[Op], number: &impl Fn(Op) -> Option<f64>, key: &impl Fn(u32) -> Key) -> Quick {
    let width = if matches!(ops.get(1), Some(Op::CheckInitialized(_))) { 2 } else { 1 };
    match ops[0] {
        Op::Undefined => Quick::Undefined,
        Op::Bool(value) => Quick::Bool(value),
        Op::Int(value) => Quick::Number(value.into()),
        Op::Const(index) => number(ops[0]).map_or(Quick::Const(index), Quick::Number),
        Op::Pop => Quick::Pop,
        Op::Dup => Quick::Dup,
        Op::This => Quick::This,
        Op::GetLocal(slot) => Quick::GetLocal(slot),
        Op::SetLocal(slot) => Quick::SetLocal(slot),
        Op::GetCell(slot) => Quick::GetCell { slot, width },
        Op::GetCapture(index) => Quick::GetCapture { index, width },
        Op::SetCell(slot) => Quick::SetCell(slot),
        Op::SetCapture(index) => Quick::SetCapture(index),
        Op::Binary(BinaryOp::In) => Quick::HasElem,
        Op::Intrinsic(name) => Quick::Intrinsic(key(name)),
        Op::NewObject => Quick::NewObject,
        Op::Binary(op) => Quick::Binary(op),
        Op::Unary(op) => Quick::Unary(op),
        Op::Jump(target) => Quick::Jump(target),
        Op::JumpIfFalse(target) => Quick::JumpIf(false, target),
        Op::JumpIfTrue(target) => Quick::JumpIf(true, target),
        Op::LoopEnter(_) | Op::LoopTurn(_) => Quick::LoopMark,
        Op::GetProp(name) => Quick::GetProp(key(name)),
        Op::GetMethod(name) => Quick::GetMethod(key(name)),
        Op::SetProp(name) => Quick::SetProp(key(name)),
        Op::InitProp(name) => Quick::InitProp(key(name)),
        Op::GetElem => Quick::GetElem,
        Op::SetElem => Quick::SetElem,
        Op::IterStep(_) => Quick::NextOfArray,
        Op::Call { argc, .. } => Quick::Call(argc),
        Op::Return => Quick::Return,
        _ => Quick::Slow,
    }
}
