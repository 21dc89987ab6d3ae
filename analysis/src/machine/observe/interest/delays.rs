//! The functions that may give a timer, or a wrapper of one, too long a delay.

use rustc_hash::FxHashSet;

use super::Source;
use crate::bytecode::{Constant, Function, Op, Variable};
use crate::machine::Value;
use crate::machine::operator::on_numbers;

const TIMERS: [&str; 2] = ["setTimeout", "setInterval"];
const DEEPEST_EXPRESSION: u32 = 12;

/// `schedulers` are the functions that call any scheduler.
pub(super) fn suspects(source: Source, schedulers: &[u32]) -> Vec<u32> {
    let unit = source.unit;
    let sets_timer =
        |index: &&u32| unit.function(**index).ops.iter().any(|&op| TIMERS.contains(&source.callee_name(op)));
    let wrappers = schedulers.iter().filter(sets_timer).flat_map(|&index| unit.lineage(index).take(2));
    let mut names: FxHashSet<&str> = wrappers.map(|index| unit.function(index).name.as_str()).collect();
    if names.is_empty() {
        return Vec::new();
    }
    names.remove("");
    names.extend(TIMERS);
    let overflows = |function: &Function, pc: u32| {
        let mut arguments = (0..2).filter_map(|index| function.argument(pc, index));
        arguments.any(|made| largest(source, function, made, DEEPEST_EXPRESSION) > Some(f64::from(i32::MAX)))
    };
    let is_suspect = |function: &Function| {
        function.positions().any(|pc| names.contains(source.callee_name(function.op(pc))) && overflows(function, pc))
    };
    source.functions().filter(|(_, function)| is_suspect(function)).map(|(index, _)| index).collect()
}

/// The number that an instruction makes from literals, and from variables that are first given such numbers.
fn largest(source: Source, function: &Function, pc: u32, depth: u32) -> Option<f64> {
    let depth = depth.checked_sub(1)?;
    let operand = |below: u32| largest(source, function, function.producer(pc, below)?, depth);
    match (function.op(pc), function.read_at(pc)) {
        (Op::Int(number), _) => Some(number.into()),
        (Op::Const(index), _) => match function.constants[index as usize] {
            Constant::Number(number) => Some(number),
            _ => None,
        },
        (Op::GetProp(name), _) => function.text(name)?.starts_with("MAX_").then_some(f64::INFINITY),
        (Op::Binary(op), _) => match on_numbers(op, operand(1)?, operand(0)?)? {
            Value::Number(number) => Some(number),
            _ => None,
        },
        (_, Some(variable @ Variable::Declared(binding))) => {
            let owner = source.unit.function(source.unit.bindings[binding as usize].function);
            let made = |write: u32| largest(source, owner, owner.producer(write, 0)?, depth);
            owner.writes(&variable).take(2).filter_map(made).reduce(f64::max)
        }
        _ => None,
    }
}
