//! Chains of ticks or microtasks that queue their own successors, and whether any test can end them.

use std::ops::Range;

use crate::Queue;
use crate::bytecode::{Function, FunctionKind, Op, Unit, Variable};
use crate::machine::Vm;
use crate::trace::{Cause, CauseKind, FunctionRef, Observation, SiteRef};

/// The jobs of one drain, by number, whose successors are looked at.
const SAMPLED_JOBS: Range<u32> = 1_500..1_532;
/// A job with fewer ancestors than this is one of a crowd, not a link of a chain.
const SHORTEST_CHAIN: usize = 9;

impl Vm<'_> {
    /// A job is being queued.
    #[inline]
    pub fn observe_job(&mut self, cause: Cause) {
        if SAMPLED_JOBS.contains(&self.state.event_loop.jobs_in_drain) && self.is_observing() {
            self.observe_link(cause);
        }
    }

    #[cold]
    fn observe_link(&mut self, cause: Cause) {
        let parent =
            |cause: &Cause| Some(self.causes[cause.registered_in as usize]).filter(|_| cause.registered_in != 0);
        let chain: Vec<Cause> = std::iter::successors(Some(cause), parent).take(SHORTEST_CHAIN).collect();
        let is_urgent = matches!(cause.queue, Queue::Microtask | Queue::NextTick);
        let (Some(site), Some(at)) = (cause.site, self.own_site_span(cause.site)) else { return };
        if chain.len() < SHORTEST_CHAIN || !is_urgent {
            return;
        }
        let calls = || self.user_frames().map(|frame| (frame.code.at, frame.current()));
        let endless = chain.iter().all(|cause| cause.kind != CauseKind::UnseenPromise)
            && calls().chain(self.position_of(site)).all(|(function, pc)| self.is_reached_every_time(function, pc));
        self.observe(Observation::Requeued { at, queue: cause.queue, endless });
    }

    fn position_of(&self, site: SiteRef) -> Option<(FunctionRef, u32)> {
        let at = FunctionRef { unit: site.unit, index: self.program.site(site).function };
        let code = self.program.linked[self.program.code_id(at).0 as usize].as_ref()?;
        Some((at, code.function().positions().find(|&pc| code.site(pc) == Some(site))?))
    }

    /// Whether each test that could skip the instruction depends only on what the chain leaves alone.
    fn is_reached_every_time(&self, at: FunctionRef, pc: u32) -> bool {
        let unit = &self.program.units[at.unit as usize].code;
        let function = unit.function(at.index);
        let looped = function.loops.iter().rfind(|each| each.ops.contains(&pc)).map(|each| each.ops.clone());
        let is_steady = |branch: u32| {
            !matches!(function.op(branch), Op::IterStep(_) | Op::IterUnpack(_))
                && function.operands_of(branch).all(|operand| self.is_steady(unit, at, operand, looped.as_ref()))
        };
        guards(function, pc, looped.clone()).all(is_steady)
    }

    fn is_steady(&self, unit: &Unit, at: FunctionRef, operand: u32, looped: Option<&Range<u32>>) -> bool {
        let function = unit.function(at.index);
        let is_left_alone = |changes: &dyn Fn(&Function, u32) -> bool| {
            let mut own = looped.cloned().unwrap_or(function.positions());
            let mut others = unit.family(0).filter(|&index| index != at.index && self.may_join_chain(unit, at, index));
            !own.any(|pc| changes(function, pc))
                && !others.any(|index| unit.function(index).positions().any(|pc| changes(unit.function(index), pc)))
        };
        match function.op(operand) {
            Op::Undefined | Op::Null | Op::Bool(_) | Op::Int(_) | Op::Const(_) | Op::Dup | Op::This => true,
            Op::Unary(_) | Op::Binary(_) | Op::CheckInitialized(_) => true,
            Op::GetProp(name) => {
                let name = function.text(name);
                !name.is_some_and(|name| name == "length" || name == "size")
                    && is_left_alone(&|other, pc| matches!(other.op(pc), Op::SetProp(set) if other.text(set) == name))
            }
            // Each call has locals of its own.
            Op::GetLocal(_) | Op::GetCell(_) if looped.is_none() => false,
            _ => {
                let variable: Option<Variable> = function.read_at(operand);
                variable.is_some() && is_left_alone(&|other, pc| other.written_at(pc) == variable)
            }
        }
    }

    /// Whether a function may run as part of the chain: it has run, other than to set the chain up, or the chain
    /// names it.
    fn may_join_chain(&self, unit: &Unit, chain: FunctionRef, index: u32) -> bool {
        let function = unit.function(index);
        let has_run = self.program.has_run(self.program.code_id(FunctionRef { index, ..chain }));
        let sets_up = unit.lineage(chain.index).any(|around| around == index)
            || matches!(function.kind, FunctionKind::BaseConstructor | FunctionKind::DerivedConstructor);
        let caller = unit.function(chain.index);
        let calls_method = |op: &Op| matches!(*op, Op::GetMethod(name) if caller.text(name) == Some(&function.name));
        let is_named =
            function.binding.is_some_and(|binding| caller.reads(&Variable::Declared(binding)).next().is_some());
        (has_run && !sets_up) || is_named || caller.ops.iter().any(calls_method)
    }
}

/// The branches that decide whether `pc` is reached, or reached again in the loop around it.
fn guards(function: &Function, pc: u32, looped: Option<Range<u32>>) -> impl Iterator<Item = u32> {
    let end = looped.map_or(pc, |looped| looped.end);
    (0..end).filter(move |&branch| {
        let Some(target) = function.op(branch).target().filter(|_| function.op(branch).is_branch()) else {
            return false;
        };
        let passes = |target: u32| if branch < pc { target > pc } else { target >= end };
        let leaves = |op: Op| op.leaves_function() || op.target().is_some_and(passes);
        passes(target) || (branch..target).any(|skipped| leaves(function.op(skipped)))
    })
}
