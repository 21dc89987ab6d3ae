//! Limits on a timeline's work. They count steps and bytes, not time, so that answers repeat.

use super::{Abort, Completion, Halt, Key, Object, Property, Vm};
use crate::Options;
use crate::trace::{Stop, StopReason};

/// Memory and cancellation are checked once in this many steps.
const CHECK_INTERVAL: i64 = 20_000;
/// With a share of what it points to.
pub(super) const OBJECT_BYTES: i64 = size_of::<Object>() as i64 + 32;
pub(super) const PROPERTY_BYTES: i64 = size_of::<(Key, Property)>() as i64;

#[derive(Clone, Copy, Debug, Default)]
pub struct Budget {
    pub steps: i64,
    pub bytes: i64,
    pub prints: i64,
    /// Stretches of a run between two forks.
    pub segments: i64,
}

impl Budget {
    const TOP_LEVEL: Self = Self { steps: 4_000_000, bytes: 24 << 20, prints: 20_000, segments: 5_000 };
    const FUNCTION: Self = Self { steps: 3_000_000, bytes: 16 << 20, prints: 5_000, segments: 5_000 };

    fn times(self, factor: u32) -> Self {
        let factor = i64::from(factor.max(1));
        // Handles are 32 bits wide, and no budget should exhaust a real machine.
        let bytes = (self.bytes * factor).min(2 << 30);
        Self { steps: self.steps * factor, bytes, prints: self.prints * factor, segments: self.segments * factor }
    }

    /// Pitfalls show early in a run, if at all, so a search for them alone gives up sooner on a thicket of forks.
    /// A fence takes at most half of the steps that earlier ones have left, so that some remain for later ones.
    pub fn for_top_level(options: &Options, steps_spent: i64) -> Self {
        let segments = Self::TOP_LEVEL.segments / if options.findings_only { 12 } else { 1 };
        let whole = Self { segments, ..Self::TOP_LEVEL }.times(options.budget);
        Self { steps: whole.steps.min((Self::for_program(options) - steps_spent) / 2), ..whole }
    }

    /// The steps that all the timelines of one file may cost together.
    pub fn for_program(options: &Options) -> i64 {
        i64::from(options.budget) * if options.findings_only { 8_000_000 } else { 40_000_000 }
    }

    pub fn for_function(options: &Options) -> Self {
        let whole = Self::FUNCTION;
        let brief = Self { steps: whole.steps / 5, segments: whole.segments / 20, ..whole };
        if options.findings_only { brief } else { whole }.times(options.budget)
    }

    pub fn divided(self, divisor: i64) -> Self {
        Self { steps: (self.steps / divisor).max(2 * CHECK_INTERVAL), segments: self.segments / divisor, ..self }
    }
}

impl Vm<'_> {
    pub fn set_budget(&mut self, budget: Budget) {
        self.steps_spent += self.budget_at_start - self.budget.steps - self.fuel;
        self.budget = budget;
        (self.fuel, self.budget_at_start) = (0, budget.steps);
        self.strings.allocated = 0;
    }

    /// Pays for work, at about one step for each instruction, element or few characters.
    #[inline]
    pub fn charge(&mut self, steps: usize) -> Completion<()> {
        self.fuel = self.fuel.saturating_sub(steps.min(1 << 50) as i64);
        if self.fuel < 0 { self.refuel() } else { Ok(()) }
    }

    /// Pays for memory before it is allocated.
    pub fn reserve(&mut self, bytes: usize) -> Completion<()> {
        self.budget.bytes -= bytes.min(1 << 50) as i64;
        self.check_memory(0)
    }

    /// Fails if a temporary of this size would not fit.
    pub fn check_memory(&mut self, bytes: usize) -> Completion<()> {
        let wanted = self.strings.allocated.saturating_add(bytes).min(1 << 50) as i64;
        if wanted > self.budget.bytes { Err(self.stop(StopReason::Memory)) } else { Ok(()) }
    }

    #[inline]
    pub(super) fn count_object(&mut self) {
        self.budget.bytes -= OBJECT_BYTES;
    }

    #[cold]
    pub(super) fn refuel(&mut self) -> Completion<()> {
        if (self.request.is_cancelled)() {
            return Err(self.halt(Halt::Cancelled));
        }
        self.check_memory(0)?;
        self.budget.steps += self.fuel - CHECK_INTERVAL;
        self.refuelled = self.budget.steps < self.budget_at_start - 2 * CHECK_INTERVAL;
        self.fuel = CHECK_INTERVAL;
        if self.budget.steps < 0 { Err(self.stop(StopReason::Steps)) } else { Ok(()) }
    }

    /// Ends the run as incomplete.
    pub fn stop(&mut self, reason: StopReason) -> Abort {
        let reason = match (reason, self.state.event_loop.starving_queue()) {
            (StopReason::Steps | StopReason::Memory | StopReason::Prints, Some(queue)) => StopReason::Starved(queue),
            (reason, _) => reason,
        };
        let at = self.user_place();
        self.halt(Halt::Cut(Stop { reason, at }))
    }

    pub fn unsupported(&mut self, feature: &str) -> Abort {
        self.stop(StopReason::Unsupported(feature.to_owned()))
    }
}
