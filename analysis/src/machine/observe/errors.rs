//! Errors that nothing catches, and the `try` blocks and executors that they pass on the way.

use crate::bytecode::{BindingKind, Function, HandlerKind, Op, Unit};
use crate::machine::{Code, Completion, Continuation, Frame, ObjId, Outcome, Timing, Value, Vm};
use crate::trace::{CauseKind, Escape, FunctionRef, Observation, Place, Route};
use crate::{Queue, Span};

const MOST_COVERED: usize = 32;
/// A `try` further up the stack than this does not seem to cover what is scheduled.
const DEEPEST_WRAPPER: usize = 2;

/// A promise whose rejection a `try` block or an executor seems to cover, but does not.
#[derive(Clone, Copy)]
pub(super) struct Covered {
    promise: ObjId,
    route: Route,
    at: Span,
    cover: Span,
}

impl Vm<'_> {
    fn covered(&self) -> &[Covered] {
        self.state.notes.as_ref().map_or(&[], |notes| &notes.covered)
    }

    fn cover(&mut self, covered: Covered) {
        match self.promise(covered.promise).map(|promise| promise.outcome) {
            Some(Some(Outcome::Rejected(error))) => self.report_escape(covered, Some(error)),
            Some(None) => {
                let all = &mut self.notes_mut().covered;
                all.truncate(MOST_COVERED);
                all.insert(0, covered);
            }
            _ => {}
        }
    }

    fn report_escape(&mut self, Covered { promise, route, at, cover }: Covered, error: Option<Value>) {
        if route != Route::Floating || self.promise(promise).is_some_and(|promise| !promise.handled) {
            let error = error.and_then(|error| self.describe_error(error));
            self.observe(Observation::Escaped(Escape { route, at, cover, error }));
        }
    }

    pub(super) fn observe_leaving_try(&mut self, code: &Code, pc: u32) {
        let function = code.function();
        let (Value::Object(promise), Some(handler)) = (self.peek(0), function.catch_around(pc)) else { return };
        let route = if function.op(pc) == Op::Pop { Route::Floating } else { Route::Returned };
        // A promise with a handler of its own, or one that others await too, does not rely on this `catch`.
        if self.promise(promise).is_some_and(|promise| !promise.handled) {
            self.cover(Covered { promise, route, at: function.span_at(pc - 1), cover: handler.span });
        }
    }

    pub fn observe_executor(&mut self, executor: Value) {
        if self.is_observing()
            && let Some(code) = executor.as_object().and_then(|executor| self.code_behind(executor))
            && self.is_own(self.program.locate(code).unit)
            && let Some(call) = self.own_span(self.user_place())
        {
            self.observer.executors.insert(call, code);
        }
    }

    pub(in crate::machine) fn observe_executor_result(&mut self, result: Completion) {
        if self.is_observing()
            && let Ok(Value::Object(promise)) = result
            && let Some(call) = self.own_span(self.user_place())
            && let Some(executor) = self.observer.executors.get(&call).map(|&code| self.program.function(code))
            && executor.is_async
        {
            self.cover(Covered { promise, route: Route::AsyncExecutor, at: call, cover: executor.span });
        }
    }

    pub(in crate::machine) fn observe_rejection(&mut self, promise: ObjId, error: Value) {
        if let Some(&covered) = self.covered().iter().find(|covered| covered.promise == promise) {
            self.report_escape(covered, Some(error));
        }
    }

    /// Unseen code is about to settle a promise. No run has it reject where the program has no handler to see that.
    pub(in crate::machine) fn observe_risk_of_rejection(&mut self, source: ObjId) {
        if self.covered().is_empty() {
            return;
        }
        for promise in self.rejected_along_with(source) {
            if let Some(&covered) = self.covered().iter().find(|covered| covered.promise == promise) {
                self.report_escape(covered, None);
            }
        }
    }

    /// An error or a rejection has reached the host, and no listener has taken it on.
    pub fn observe_uncaught(&mut self, error: Value, at: Option<Place>, is_rejection: bool) {
        if !self.is_observing() || self.state.unseen_error == Some(error) {
            return;
        }
        let Some(place) = at.filter(|place| self.is_own(place.unit)) else { return };
        if is_rejection {
            self.observe_throw_from_async_callback(place, error);
        } else {
            self.observe_throw_from_callback(place, error);
        }
        let (at, error) = (place.span, self.describe_error(error));
        self.observe(if is_rejection {
            Observation::Unhandled { at, error }
        } else {
            Observation::Uncaught { at, error }
        });
    }

    pub fn observe_unhandled(&mut self, promise: ObjId) {
        if let Some(promise) = self.promise(promise).filter(|_| self.is_observing())
            && let Some(Outcome::Rejected(error)) = promise.outcome
        {
            self.observe_uncaught(error, promise.rejected_at.0.as_deref().copied(), true);
        }
    }

    /// The job that is running has thrown. It may have been scheduled inside a `try` or an executor.
    fn observe_throw_from_callback(&mut self, thrown: Place, error: Value) {
        let cause = self.causes[self.state.context.cause.0 as usize];
        let Some(site) = cause.site.filter(|site| site.unit == thrown.unit && cause.kind != CauseKind::Await) else {
            return;
        };
        let (unit, site) = (&self.program.units[thrown.unit as usize].code, self.program.site(site));
        let around_site = self.cover_around(unit, site.function, site.span);
        let index = unit.function_around(thrown.span);
        let thrower = unit.function(index);
        let around_wrapper =
            self.observer.scheduled_in_try.get(&self.program.code_id(FunctionRef { unit: thrown.unit, index }));
        let around_site = around_site.or(around_wrapper.map(|&block| (Route::CallbackOfTry, block)));
        let around_throw = || self.cover_around(unit, thrower.parent?, thrower.span);
        // A callback that does nothing but throw a caught error again means it to reach the host.
        let rethrows = matches!(thrower.ops[..], [Op::GetCapture(_), Op::Throw, ..]);
        if let Some(cover) = around_site.or_else(around_throw).filter(|_| !rethrows) {
            self.report_throw(cover, thrown.span, error);
        }
    }

    /// The promise of an async callback is dropped by whatever calls it, unlike that of a function called on the spot.
    fn observe_throw_from_async_callback(&mut self, thrown: Place, error: Value) {
        let unit = &self.program.units[thrown.unit as usize].code;
        let index = unit.function_around(thrown.span);
        let thrower = unit.function(index);
        let Some(parent) = thrower.parent.filter(|_| thrower.is_async && thrower.binding.is_none()) else { return };
        let is_called_at_once =
            unit.function(parent).ops.windows(2).any(|pair| pair == [Op::Closure(index), Op::Undefined]);
        if let Some(cover) = self.cover_around(unit, parent, thrower.span).filter(|_| !is_called_at_once) {
            self.report_throw(cover, thrown.span, error);
        }
    }

    pub(super) fn observe_scheduled_in_try(&mut self, function: Value) {
        let block = |frame: &Frame| Some(frame.code.function().catch_around(frame.current())?.span);
        let own =
            || self.user_frames().take(DEEPEST_WRAPPER).filter(|frame| frame.code.watch.is_some()).find_map(block);
        if self.is_observing()
            && let Some(code) = function.as_object().and_then(|function| self.code_behind(function))
            && let Some(block) = own()
        {
            self.observer.scheduled_in_try.insert(code, block);
        }
    }

    /// A function has thrown into the unseen code that called it.
    pub(in crate::machine) fn observe_throw_to_unseen(&mut self, error: Value) {
        let Some(thrown) = self.thrown_at.filter(|thrown| self.is_observing() && self.is_own(thrown.unit)) else {
            return;
        };
        let unit = &self.program.units[thrown.unit as usize].code;
        let index = unit.function_around(thrown.span);
        let delivery = self.handovers.escaped.get(&self.program.code_id(FunctionRef { unit: thrown.unit, index }));
        let queue = self.current_queue();
        // Only a callback that is known to run in a later task has left its `try` behind.
        let is_later = delivery.is_some_and(|delivery| delivery.timing == Timing::Task) || queue == Queue::Io;
        let thrower = unit.function(index);
        if let Some(cover) = thrower.parent.and_then(|parent| self.cover_around(unit, parent, thrower.span))
            && is_later
        {
            self.report_throw(cover, thrown.span, error);
        }
    }

    fn report_throw(&mut self, (route, cover): (Route, Span), at: Span, error: Value) {
        let error = self.describe_error(error);
        self.observe(Observation::Escaped(Escape { route, at, cover, error }));
    }

    /// The `try` block or executor around some source, looking out through anonymous callbacks only.
    fn cover_around(&self, unit: &Unit, innermost: u32, span: Span) -> Option<(Route, Span)> {
        for function in unit.lineage(innermost).map(|index| unit.function(index)) {
            let mut catches = function.handlers.iter().filter(|handler| handler.kind == HandlerKind::Catch);
            if let Some(handler) = catches.find(|handler| handler.span.contains(span)) {
                return Some((Route::CallbackOfTry, handler.span));
            }
            if self.observer.executors.values().any(|&code| std::ptr::eq(self.program.function(code), function)) {
                return Some((Route::CallbackOfExecutor, function.span));
            }
            if function.binding.is_some() {
                return None;
            }
        }
        None
    }

    /// The top frame is raising an error.
    pub(in crate::machine) fn observe_throw(&mut self, error: Value) {
        let Some(frame) = self.state.frames.last().filter(|frame| frame.code.watch.is_some() && !frame.code.built_in)
        else {
            return;
        };
        let is_guarded = |frame: &Frame| {
            let is_executor = matches!(frame.then, Continuation::Executor { .. });
            is_executor || (!frame.code.built_in && frame.code.function().catch_around(frame.current()).is_some())
        };
        if self.is_misnamed(frame) && !self.state.frames.iter().any(is_guarded) {
            let at = frame.code.function().span_at(frame.current());
            let error = self.describe_error(error);
            self.observe(Observation::Misnamed { at, error });
        }
    }

    fn is_misnamed(&self, frame: &Frame) -> bool {
        let (unit, function) = (&frame.code.unit, frame.code.function());
        match function.op(frame.current()) {
            Op::CheckInitialized(_) => true,
            Op::GetGlobal(name) => {
                function.text(name).is_some_and(|name| is_out_of_its_block(unit, frame.code.at.index, name))
            }
            _ => assigns_constant(function, frame.current()),
        }
    }
}

/// Whether a free name is that of a `let` or `const` in a block of the same function, or of one around it.
pub(super) fn is_out_of_its_block(unit: &Unit, index: u32, name: &str) -> bool {
    let mut bindings = unit.bindings.iter().filter(|binding| binding.name == name);
    bindings.any(|binding| {
        matches!(binding.kind, BindingKind::Let | BindingKind::Const)
            && unit.lineage(index).any(|around| around == binding.function)
    })
}

pub(super) fn assigns_constant(function: &Function, pc: u32) -> bool {
    let Op::ThrowError { message, .. } = function.op(pc) else { return false };
    function.text(message).is_some_and(|text| text.contains("constant"))
}
