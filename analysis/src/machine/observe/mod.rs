//! What the pitfall rules need to know of a run, recorded as [`Event::Observed`].
//!
//! Observation reads the machine and never steers it: it forks nothing, runs no JavaScript, and keeps its notes out of
//! the comparison of states. Without `Options::find_pitfalls`, each hook is one test of a flag.

mod errors;
mod interest;
mod late_reads;
mod loop_variables;
mod misuse;
mod requeue;
mod result_uses;
mod tickets;
mod waits;
mod watch;

use std::rc::Rc;

pub use interest::Interest;
use rustc_hash::FxHashMap;
pub use watch::Watch;

use self::loop_variables::LoopVariables;
use self::tickets::Tickets;
use self::watch::Marks;
use super::{Code, CodeId, Frame, Vm};
use crate::Span;
use crate::bytecode::Op;
use crate::trace::{Event, Observation, Place, SiteRef};

/// A repeat among this many of the latest events is not recorded again.
const REPEAT_WINDOW: usize = 16;

/// What holds for all runs.
#[derive(Default)]
pub struct Observer {
    /// By unit.
    loop_variables: FxHashMap<u32, Rc<LoopVariables>>,
    /// The function that each `new Promise` was given.
    executors: FxHashMap<Span, CodeId>,
    /// The `try` block that was running when each function was scheduled.
    scheduled_in_try: FxHashMap<CodeId, Span>,
}

/// What one run has to remember. When two states merge, the notes of one stand for both.
#[derive(Clone, Default)]
pub struct Notes {
    /// Shared apart from the rest, which changes far more often.
    tickets: Rc<Tickets>,
    covered: Vec<errors::Covered>,
    calls: Vec<misuse::StartedCall>,
}

impl Vm<'_> {
    #[inline]
    fn is_observing(&self) -> bool {
        self.request.options.find_pitfalls
    }

    fn observe(&mut self, observation: Observation) {
        let mut latest = self.segment.events.iter().rev().take(REPEAT_WINDOW);
        if !latest.any(|event| matches!(event, Event::Observed(earlier) if **earlier == observation)) {
            self.segment.events.push(Event::Observed(Box::new(observation)));
        }
    }

    fn notes_mut(&mut self) -> &mut Notes {
        Rc::make_mut(self.state.notes.get_or_insert_default())
    }

    fn own_span(&self, place: Option<Place>) -> Option<Span> {
        place.filter(|place| self.is_own(place.unit)).map(|place| place.span)
    }

    fn own_site_span(&self, site: Option<SiteRef>) -> Option<Span> {
        site.filter(|site| self.is_own(site.unit)).map(|site| self.program.site(site).span)
    }

    /// The innermost frame of code that somebody wrote, if that code is in the analysed file.
    fn own_frame(&self) -> Option<&Frame> {
        self.user_frames().next().filter(|frame| self.is_own(frame.code.at.unit))
    }

    /// The top frame is about to carry out `op`, having advanced past it.
    pub(super) fn observe_instruction(&mut self, code: &Code, watch: &Watch, op: Op) {
        let pc = self.frame().current();
        let marks = watch.marks[pc as usize];
        if !marks.is_empty() {
            // The fast loop would have run it for less.
            self.fuel += 3;
        }
        if marks.intersects(Marks::TURN | Marks::LOOP_WRITE | Marks::LOOP_READ | Marks::DEFERS) {
            self.observe_loop_variables(code, watch, marks);
        }
        if marks.contains(Marks::DROPS_RESULT) {
            self.observe_dropped_result();
        }
        if marks.contains(Marks::USES_RESULT) {
            self.observe_used_result(code, watch, pc);
        }
        if marks.contains(Marks::MAY_PROMISE) {
            self.observe_call_start(code, pc);
        }
        if marks.contains(Marks::PASSES_RESULT) {
            self.observe_passed_result(code, pc);
        }
        if marks.contains(Marks::ASYNC_PREDICATE) {
            self.observe_async_predicate(code, pc);
        }
        if marks.contains(Marks::LEAVES_TRY) {
            self.observe_leaving_try(code, pc);
        }
        if !code.built_in && matches!(op, Op::Binary(_) | Op::Unary(_) | Op::ToString) {
            self.observe_operands(code, watch, pc);
        }
    }
}
