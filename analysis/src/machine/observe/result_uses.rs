//! Where a function treats the result of a call as a plain value, directly or through a variable.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::bytecode::{BinaryOp, Function, Op, UnaryOp, Unit, Usage, Variable};

#[derive(Clone, Copy)]
pub(super) struct ResultUse {
    pub pc: u32,
    /// Where the value is among the instruction's operands.
    pub depth: u32,
    /// The call, or the read of the variable that holds its result.
    pub operand: u32,
    pub call: u32,
}

/// In the order of their instructions. A variable that is also awaited, chained or given a property is known to hold a
/// promise, or to be likely to, and is left out.
pub(super) fn find(unit: &Unit, index: u32) -> Vec<ResultUse> {
    let function = unit.function(index);
    let mut stored = StoredResults { unit, index, calls: FxHashMap::default(), jumps: OnceCell::new() };
    let read_at = |pc: u32| declared(function.read_at(pc));
    let mut uses = Vec::new();
    let mut known = FxHashSet::default();
    for pc in function.positions() {
        stored.pass(pc);
        let depths = plain_operands(function, pc);
        let promise_depth = match function.op(pc) {
            Op::Await(_) | Op::GetProp(_) | Op::GetMethod(_) | Op::Unary(_) if depths.is_empty() => Some(0),
            Op::Binary(BinaryOp::InstanceOf) | Op::SetProp(_) => Some(1),
            _ => None,
        };
        known.extend(promise_depth.and_then(|depth| read_at(function.producer(pc, depth)?)));
        for (depth, operand) in depths.iter().filter_map(|&depth| Some((depth, function.producer(pc, depth)?))) {
            let direct = function.op(operand).is_call().then_some(operand);
            let call = direct.or_else(|| stored.call_behind(operand));
            uses.extend(call.map(|call| ResultUse { pc, depth, operand, call }));
        }
    }
    uses.retain(|each| read_at(each.operand).is_none_or(|binding| !known.contains(&binding)));
    uses
}

fn declared(variable: Option<Variable>) -> Option<u32> {
    if let Some(Variable::Declared(binding)) = variable { Some(binding) } else { None }
}

/// The operands that an instruction treats as plain values, by depth.
fn plain_operands(function: &Function, pc: u32) -> &'static [u32] {
    match function.op(pc) {
        Op::JumpIfFalse(_) | Op::JumpIfTrue(_) | Op::ToString => &[0],
        Op::Unary(op) if op != UnaryOp::TypeOf => &[0],
        Op::Binary(op) if !matches!(op, BinaryOp::In | BinaryOp::InstanceOf) => &[0, 1],
        Op::GetProp(name) | Op::GetMethod(name) => match function.text(name).map(|name| name.as_str()) {
            Some("then" | "catch" | "finally") => &[],
            _ => &[0],
        },
        _ => &[],
    }
}

/// What the variables of a function were last given, as its instructions are passed in order.
struct StoredResults<'a> {
    unit: &'a Unit,
    index: u32,
    /// By binding.
    calls: FxHashMap<u32, u32>,
    /// The target and the source of each jump, sorted. A handler is jumped to from the start of what it covers.
    jumps: OnceCell<Vec<(u32, u32)>>,
}

impl StoredResults<'_> {
    fn pass(&mut self, pc: u32) {
        let function = self.unit.function(self.index);
        let Some(binding) = declared(function.written_at(pc)) else { return };
        match function.producer(pc, 0).filter(|&made| function.op(made).is_call()) {
            Some(call) => self.calls.insert(binding, call),
            None => self.calls.remove(&binding),
        };
    }

    /// The call whose result a read gives. Where the variable may hold something else, a test asks whether it does.
    fn call_behind(&self, read: u32) -> Option<u32> {
        let function = self.unit.function(self.index);
        let binding = declared(function.read_at(read))?;
        let (&call, binding) = (self.calls.get(&binding)?, &self.unit.bindings[binding as usize]);
        let is_shared = binding.function != self.index || binding.inner_usage.contains(Usage::ASSIGNED);
        let lets_others_run =
            |pc: u32| function.op(pc).is_call() || matches!(function.op(pc), Op::Await(_) | Op::Yield);
        let is_kept = || self.always_leads(call, read) && !(is_shared && (call + 1..read).any(lets_others_run));
        let is_certain = if binding.usage.contains(Usage::ASSIGNED) { is_kept() } else { !self.is_one_arm(call) };
        is_certain.then_some(call)
    }

    /// Whether a call is the last arm of a conditional whose other arm is no call, as in `off ? null : start()`.
    fn is_one_arm(&self, call: u32) -> bool {
        let function = self.unit.function(self.index);
        let ends_plain_arm = |pc: u32| matches!(function.op(pc), Op::Jump(_)) && !function.op(pc - 1).is_call();
        self.jumps_into(call, call + 1).any(ends_plain_arm)
    }

    /// Whether every way to `to` comes straight from `from`.
    fn always_leads(&self, from: u32, to: u32) -> bool {
        self.jumps_into(from, to).all(|source| from < source && source < to)
    }

    /// The sources of the jumps that land after `from`, and no later than `to`.
    fn jumps_into(&self, from: u32, to: u32) -> impl Iterator<Item = u32> {
        let jumps = self.jumps.get_or_init(|| {
            let function = self.unit.function(self.index);
            let jumps = function.positions().filter_map(|pc| Some((function.op(pc).target()?, pc)));
            let throws = function.handlers.iter().map(|handler| (handler.target, handler.covers.start));
            let mut jumps: Vec<_> = jumps.chain(throws).collect();
            jumps.sort_unstable();
            jumps
        });
        let later = &jumps[jumps.partition_point(|&(target, _)| target <= from)..];
        later.iter().take_while(move |&&(target, _)| target <= to).map(|&(_, source)| source)
    }
}
