//! Readings of the clock: unknown numbers whose differences are known to within a few milliseconds.

use super::{Origin, Types};
use crate::bytecode::BinaryOp;
use crate::machine::operator::on_numbers;
use crate::machine::{Completion, Value, Vm};

const TOLERANCE_MS: f64 = 5.0;
/// A value that is rounded for show must also survive a slow first print.
const ROUNDING_TOLERANCE_MS: f64 = 20.0;
/// How many calls down from a loop a reading is still taken to be that loop's.
const POLLING_DEPTH: usize = 16;
/// `Date.now()` lies within this much of `ABOUT_NOW` from 2020 to 2070.
const DATE_TOLERANCE_MS: f64 = 0.8e12;
const ABOUT_NOW: f64 = 2.38e12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ClockKind {
    /// Since 1970.
    Date,
    /// Since the process or the page began.
    Performance,
}

/// `starts` × the clock's unknown value at virtual time 0 + `nominal`.
#[derive(Clone, Copy, Debug)]
pub struct Reading {
    pub kind: ClockKind,
    pub nominal: f64,
    pub starts: f64,
    /// How much a millisecond counts in it.
    pub scale: f64,
    /// How it would change if its latest reading had been taken a millisecond later.
    slope: f64,
    latest: u32,
    /// How many readings it is made of, if they were all taken at one nominal time; and that time.
    instant: Option<(u8, i64)>,
    /// Its latest reading was taken inside a loop, which may be waiting for the clock.
    is_polled: bool,
    /// The number of waits of unknown length before it, or `None` if its readings lie on both sides of one.
    pub stretch: Option<u32>,
}

impl Reading {
    fn scaled(self, factor: f64) -> Self {
        let (nominal, starts, slope) = (self.nominal * factor, self.starts * factor, self.slope * factor);
        Self { nominal, starts, slope, scale: self.scale * factor.abs(), ..self }
    }

    fn plus(self, other: Self) -> Option<Self> {
        let latest = self.latest.max(other.latest);
        let slope = [self, other].iter().filter(|part| part.latest == latest).map(|part| part.slope).sum();
        let instant = self.instant.zip(other.instant).filter(|(a, b)| a.1 == b.1);
        (self.kind == other.kind).then_some(Self {
            nominal: self.nominal + other.nominal,
            starts: self.starts + other.starts,
            scale: self.scale.max(other.scale),
            stretch: self.stretch.filter(|_| self.stretch == other.stretch),
            instant: instant.map(|(a, b)| (a.0.saturating_add(b.0), a.1)),
            is_polled: if self.latest == latest { self.is_polled } else { other.is_polled },
            slope,
            latest,
            ..self
        })
    }

    /// Compares the time between two readings of one moment with zero: the clock does not go back.
    fn compare_elapsed(self, op: BinaryOp) -> Option<Value> {
        let is_elapsed = self.starts == 0.0 && self.nominal == 0.0 && matches!(self.instant, Some((2, _)));
        on_numbers(op, 0.0, 0.0).filter(|&at_once| is_elapsed && on_numbers(op, self.slope, 0.0) == Some(at_once))
    }

    /// Its likely value, and how far off that can be.
    pub fn estimate(self) -> (f64, f64) {
        match (self.kind, self.starts == 0.0) {
            (_, true) if self.stretch.is_some() => (self.nominal, TOLERANCE_MS * self.scale),
            (ClockKind::Date, false) => (self.nominal + self.starts * ABOUT_NOW, self.starts.abs() * DATE_TOLERANCE_MS),
            _ => (self.nominal, f64::INFINITY),
        }
    }
}

impl Vm<'_> {
    pub fn read_clock(&mut self, kind: ClockKind) -> Value {
        // A loop that waits in a way that is not understood takes an unknown time.
        if self.state.frames.iter().flat_map(|frame| frame.active_loops()).any(|state| !state.spins) {
            self.state.event_loop.pass_unknown_time();
        }
        let is_polled = self
            .state
            .frames
            .iter()
            .rev()
            .take(POLLING_DEPTH)
            .any(|frame| frame.code.function().loops.iter().any(|each| each.ops.contains(&frame.current())));
        let clock = &mut self.state.event_loop.clock;
        let instant = Some((1, clock.now));
        clock.readings += 1;
        let (nominal, latest, stretch) = (clock.milliseconds(), clock.readings, Some(clock.stretch));
        self.new_reading(Reading {
            kind,
            nominal,
            starts: 1.0,
            scale: 1.0,
            slope: 1.0,
            latest,
            instant,
            is_polled,
            stretch,
        })
    }

    fn new_reading(&mut self, reading: Reading) -> Value {
        self.unknowns.readings.push(reading);
        self.budget.bytes -= size_of::<Reading>() as i64;
        let (estimate, tolerance) = reading.estimate();
        let truthy = if estimate.abs() > tolerance || reading.starts > 0.0 { Types::TRUTHY } else { Types::empty() };
        self.derived(Origin::Clock(self.unknowns.readings.len() as u32 - 1), Types::NUMBER | truthy)
    }

    pub fn reading_of(&self, value: Value) -> Option<Reading> {
        if let Origin::Clock(index) = self.origin_of(value)? {
            Some(self.unknowns.readings[index as usize])
        } else {
            None
        }
    }

    fn linear(&self, a: Value, b: Value, sign: f64) -> Option<Reading> {
        match (self.reading_of(a), self.reading_of(b).map(|b| b.scaled(sign)), a, b) {
            (Some(a), Some(b), ..) => a.plus(b),
            (Some(a), None, _, Value::Number(b)) => Some(Reading { nominal: a.nominal + sign * b, ..a }),
            (None, Some(b), Value::Number(a), _) => Some(Reading { nominal: a + b.nominal, ..b }),
            _ => None,
        }
    }

    pub(super) fn binary_on_clock(&mut self, op: BinaryOp, a: Value, b: Value) -> Completion<Option<Value>> {
        let result = match (op, a, b) {
            (BinaryOp::Add, ..) => self.linear(a, b, 1.0),
            (BinaryOp::Sub, ..) => self.linear(a, b, -1.0),
            (BinaryOp::Mul, reading, Value::Number(factor)) | (BinaryOp::Mul, Value::Number(factor), reading) => {
                self.reading_of(reading).map(|reading| reading.scaled(factor))
            }
            (BinaryOp::Div, _, Value::Number(divisor)) => {
                self.reading_of(a).map(|reading| reading.scaled(1.0 / divisor))
            }
            (BinaryOp::Lt | BinaryOp::LtEq | BinaryOp::Gt | BinaryOp::GtEq, ..) => {
                return self.linear(a, b, -1.0).map_or(Ok(None), |difference| self.compare_with_zero(op, difference));
            }
            _ => None,
        };
        Ok(result.filter(|reading| reading.nominal.is_finite()).map(|reading| self.new_reading(reading)))
    }

    fn compare_with_zero(&mut self, op: BinaryOp, difference: Reading) -> Completion<Option<Value>> {
        let (estimate, tolerance) = difference.estimate();
        let wait = -estimate / difference.slope;
        let is_fresh = difference.latest == self.state.event_loop.clock.readings && difference.starts == 0.0;
        // Code that asks whether a library was slow is not told that it never is.
        let may_be_late = difference.starts == 0.0 && wait > 0.0 && self.state.event_loop.used_unseen_code;
        let answer = if estimate.abs() >= tolerance {
            on_numbers(op, estimate, 0.0).filter(|_| !may_be_late)
        } else {
            difference.compare_elapsed(op)
        };
        let may_wait = is_fresh && (difference.is_polled || answer.is_none());
        if let Some(index) =
            self.waiting_loop().filter(|_| may_wait && tolerance.is_finite() && (0.0..1e12).contains(&wait))
        {
            // A busy-wait: either it turns again, or the clock has reached the moment that ends it.
            self.consult_unknown(true);
            self.frame_mut().loop_state(index).spins = true;
            let over = self.choose(2)? == 0;
            if over {
                self.state.event_loop.clock.block_for(wait);
            }
            return Ok(on_numbers(op, if over { difference.slope } else { -difference.slope }, 0.0));
        }
        Ok(answer)
    }

    /// The least and the most that a length of time can be, where no unseen code can have added to it.
    pub fn bounds_of_duration(&self, value: Value) -> Option<(f64, f64)> {
        let event_loop = &self.state.event_loop;
        let reading = self.reading_of(value).filter(|reading| reading.starts == 0.0 && reading.stretch.is_some())?;
        let doubt = (ROUNDING_TOLERANCE_MS + event_loop.clock.drift_milliseconds()) * reading.scale;
        (!event_loop.used_unseen_code).then_some((reading.nominal - doubt, reading.nominal + doubt))
    }

    /// Applies a function that rounds to a length of time, if its uncertainty makes no difference.
    pub fn round_duration(&mut self, value: Value, round: fn(f64) -> f64) -> Option<Value> {
        let (reading, (least, most)) = self.reading_of(value).zip(self.bounds_of_duration(value))?;
        let (least, most) = (round(least), round(most));
        if least.to_bits() == most.to_bits() {
            return Some(least.into());
        }
        // Zero and minus zero compare alike, but print differently.
        (least == most).then(|| self.new_reading(reading.scaled(0.0)))
    }

    /// The innermost synchronous loop that the running comparison can end.
    fn waiting_loop(&self) -> Option<u32> {
        let frame = self.state.frames.last()?;
        let loops = &frame.code.function().loops;
        let index = loops.iter().rposition(|each| each.ops.contains(&frame.current()))?;
        let each = &loops[index];
        (!each.suspends && (each.exits_early || each.test.contains(&frame.current()))).then_some(index as u32)
    }
}
