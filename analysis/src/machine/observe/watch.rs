//! Which instructions of a function are observed. The fast loop leaves those to `Vm::step`.

use std::cell::LazyCell;
use std::rc::Rc;

use super::loop_variables::LoopVariables;
use super::result_uses::{self, ResultUse};
use crate::bytecode::{Function, Op, Unit, Variable};
use crate::machine::Vm;
use crate::trace::{FunctionRef, UnitOrigin};

bitflags::bitflags! {
    #[derive(Clone, Copy, Default)]
    pub(super) struct Marks: u16 {
        /// Starts a turn of a loop that has loop variables.
        const TURN = 1;
        const LOOP_WRITE = 1 << 1;
        const LOOP_READ = 1 << 2;
        /// Makes a function, or suspends one, that may read a loop variable later.
        const DEFERS = 1 << 3;
        /// Where a built-in `forEach` drops its callback's result.
        const DROPS_RESULT = 1 << 4;
        /// A call whose result is tested, compared or looked into.
        const MAY_PROMISE = 1 << 5;
        /// Such a use.
        const USES_RESULT = 1 << 6;
        /// A call that is given the result of another.
        const PASSES_RESULT = 1 << 7;
        /// Returns or drops a value inside a `try`.
        const LEAVES_TRY = 1 << 8;
        const ASYNC_PREDICATE = 1 << 9;
    }
}

pub struct Watch {
    /// For each instruction.
    pub(super) marks: Box<[Marks]>,
    /// Those of the whole unit.
    pub(super) loop_variables: Rc<LoopVariables>,
    uses: Vec<ResultUse>,
}

impl Watch {
    /// The function's instructions, with each observed one replaced by one that the fast loop does not know.
    pub fn blank(&self, ops: &[Op]) -> Vec<Op> {
        ops.iter().zip(&self.marks).map(|(&op, marks)| if marks.is_empty() { op } else { Op::Nop }).collect()
    }

    pub(super) fn uses_at(&self, pc: u32) -> impl Iterator<Item = &ResultUse> {
        self.uses[self.uses.partition_point(|each| each.pc < pc)..].iter().take_while(move |each| each.pc == pc)
    }
}

impl Vm<'_> {
    pub(in crate::machine) fn plan_watch(&mut self, at: FunctionRef) -> Option<Box<Watch>> {
        if !self.is_observing() {
            return None;
        }
        let loaded = &self.program.units[at.unit as usize];
        let (unit, function) = (&*loaded.code, loaded.code.function(at.index));
        let mut watch = match loaded.origin {
            UnitOrigin::Imported(_) => return None,
            UnitOrigin::BuiltIn if function.name != "forEach" => return None,
            _ => Watch {
                marks: vec![Marks::empty(); function.ops.len()].into(),
                loop_variables: Rc::default(),
                uses: vec![],
            },
        };
        if loaded.origin == UnitOrigin::BuiltIn {
            for pc in function.positions().skip(1).filter(|&pc| drops_result(function, pc)) {
                watch.marks[pc as usize] |= Marks::DROPS_RESULT;
            }
        } else {
            let known = self.observer.loop_variables.entry(at.unit);
            watch.loop_variables = known.or_insert_with(|| LoopVariables::of(unit).into()).clone();
            watch.mark_loop_variables(unit, at.index);
            watch.mark_results(unit, at.index);
        }
        Some(Box::new(watch))
    }
}

impl Watch {
    fn mark_loop_variables(&mut self, unit: &Unit, index: u32) {
        let (function, variables) = (unit.function(index), &*self.loop_variables);
        if variables.is_empty() {
            return;
        }
        for each in variables.of_function(index) {
            self.marks[each.turn as usize] |= Marks::TURN;
            each.writes.iter().for_each(|&pc| self.marks[pc as usize] |= Marks::LOOP_WRITE);
        }
        let reads_outer = LazyCell::new(|| variables.read_by(unit, index).any(|each| each.function != index));
        for pc in function.positions() {
            self.marks[pc as usize] |= match function.op(pc) {
                Op::Closure(child) if variables.read_by(unit, child).next().is_some() => Marks::DEFERS,
                Op::Await(_) if *reads_outer => Marks::DEFERS,
                Op::GetCapture(_) | Op::GetGlobal(_)
                    if function.read_at(pc).is_some_and(|read| variables.has(&read)) =>
                {
                    Marks::LOOP_READ
                }
                _ => continue,
            };
        }
    }

    fn mark_results(&mut self, unit: &Unit, index: u32) {
        let function = unit.function(index);
        self.uses = result_uses::find(unit, index);
        for each in &self.uses {
            self.marks[each.pc as usize] |= Marks::USES_RESULT;
            self.marks[each.call as usize] |= Marks::MAY_PROMISE;
        }
        for pc in function.positions().skip(1) {
            self.marks[pc as usize].set(Marks::PASSES_RESULT, passed_results(function, pc).next().is_some());
            self.marks[pc as usize].set(Marks::ASYNC_PREDICATE, has_async_predicate(unit, function, pc));
            self.marks[pc as usize].set(Marks::LEAVES_TRY, leaves_try(function, pc));
        }
    }
}

/// The name of the method that an instruction looks up.
pub(super) fn method_name(function: &Function, op: Op) -> Option<&str> {
    if let Op::GetMethod(name) = op { Some(function.text(name)?.as_str()) } else { None }
}

pub(super) fn drops_result(function: &Function, pc: u32) -> bool {
    function.op(pc) == Op::Pop && function.op(pc - 1).is_call()
}

/// Which of the first two arguments of the call at `pc` are calls themselves, and where.
pub(super) fn passed_results(function: &Function, pc: u32) -> impl Iterator<Item = (u16, u32)> {
    let count = if let Op::Call { argc, .. } = function.op(pc) { argc.min(2) } else { 0 };
    let arguments = (0..count).filter_map(move |index| Some((index, function.argument(pc, index)?)));
    arguments.filter(|&(_, made)| matches!(function.op(made), Op::Call { .. } | Op::CallSpread(_)))
}

/// Whether the value on the stack at `pc` leaves a `try` without being awaited.
pub(super) fn leaves_try(function: &Function, pc: u32) -> bool {
    let may_leave = matches!(function.op(pc), Op::Return | Op::Jump(_) | Op::Pop);
    let Some(handler) = may_leave.then(|| function.catch_around(pc)).flatten() else { return false };
    // A `return` that has a `finally` to run first jumps there with its value.
    let is_return = match function.op(pc) {
        Op::Return => true,
        Op::Jump(target) => matches!(function.op(target), Op::SetLocal(_)) && !handler.covers.contains(&target),
        _ => return drops_result(function, pc) && !attaches_handler(function, pc - 1),
    };
    // A plain function's `try` may be there for what its other calls throw at once.
    let calls = || handler.covers.clone().filter(|&pc| function.op(pc).is_call()).count();
    is_return && !function.is_generator && (function.is_async || calls() == 1)
}

/// Whether the call at `pc` is a `catch`, or a `then` with two callbacks.
pub(super) fn attaches_handler(function: &Function, pc: u32) -> bool {
    let method = function.method_called(pc);
    method == Some("catch") || (method == Some("then") && matches!(function.op(pc), Op::Call { argc: 2.., .. }))
}

/// Whether the call at `pc` may be of an array method that tests the results of an async callback.
pub(super) fn has_async_predicate(unit: &Unit, function: &Function, pc: u32) -> bool {
    const TESTING: [&str; 7] = ["filter", "some", "every", "find", "findIndex", "findLast", "findLastIndex"];
    let is_async = || match (function.op(pc - 1), function.read_at(pc - 1)) {
        (Op::Closure(index), _) => unit.function(index).is_async,
        (_, Some(Variable::Declared(binding))) => {
            unit.functions.iter().any(|each| each.is_async && each.binding == Some(binding))
        }
        _ => false,
    };
    matches!(function.op(pc), Op::Call { argc: 1, .. })
        && pc > 1
        && method_name(function, function.op(pc - 2)).is_some_and(|name| TESTING.contains(&name))
        && is_async()
}
