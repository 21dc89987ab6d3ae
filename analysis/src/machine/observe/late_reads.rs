//! Functions that outlive the turn of a loop that made or scheduled them, and then read its variables.

use super::loop_variables::LoopVariable;
use super::watch::{Marks, Watch};
use crate::Span;
use crate::builtins::id;
use crate::bytecode::{Op, Variable};
use crate::machine::{Code, Continuation, Delivery, Frame, Key, Kind, ObjId, Slot, Timing, Value, Vm};
use crate::trace::{CauseKind, FunctionRef, LateRead, Observation};

/// Past this many, tickets are dropped from the middle, which keeps the oldest and the newest.
const MOST_TICKETS: usize = 48;
const DEEPEST_FRAMES: usize = 24;
/// How many functions a wrapper is searched through.
const MOST_WRAPPED: usize = 16;
/// On an unknown value, these are taken to be an emitter's, as `forEach` is taken to be an array's.
const LISTENING_METHODS: [&str; 3] = ["on", "once", "addListener"];

/// Says that a function belongs to one turn of a loop, as far as one variable goes.
#[derive(Clone, Copy)]
pub(super) struct Ticket {
    function: ObjId,
    unit: u32,
    /// An index into the unit's loop variables.
    variable: usize,
    /// The variable's cell, or the global object.
    holder: ObjId,
    /// The value that belongs to its turn.
    expected: Value,
    turn_is_over: bool,
    is_stale: bool,
    /// It is kept, for later, by code that is not simulated.
    is_held: bool,
}

impl Vm<'_> {
    fn tickets(&self) -> &[Ticket] {
        self.state.notes.as_ref().map_or(&[], |notes| &notes.tickets)
    }

    fn variable_of(&self, ticket: &Ticket) -> &LoopVariable {
        &self.observer.loop_variables[&ticket.unit][ticket.variable]
    }

    fn holder_at(&self, frame: &Frame, pc: u32) -> Option<ObjId> {
        match frame.code.function().op(pc) {
            Op::SetCell(slot) => self.state.stack[(frame.base + slot) as usize].as_object(),
            Op::GetCapture(index) | Op::SetCapture(index) => Some(self.closure(frame.callee)?.captures[index as usize]),
            _ => Some(id::GLOBAL),
        }
    }

    fn value_in(&mut self, holder: ObjId, variable: &Variable) -> Value {
        let Variable::Global(name) = variable else { return self.cell_value(holder).unwrap_or_default() };
        let key: Key = self.key(name);
        match self.object(holder).properties.get(key).map(|property| property.slot) {
            Some(Slot::Data(value)) => value,
            Some(Slot::Cell(cell)) => self.cell_value(cell).unwrap_or_default(),
            _ => Value::Undefined,
        }
    }

    fn is_same_value(&mut self, a: Value, b: Value) -> bool {
        a == b || matches!((a, b), (Value::String(a), Value::String(b)) if self.text(a) == self.text(b))
    }

    pub(super) fn observe_loop_variables(&mut self, code: &Code, watch: &Watch, marks: Marks) {
        let pc = self.frame().current();
        let own = || watch.loop_variables.iter().enumerate().filter(|(_, each)| each.function == code.at.index);
        if marks.contains(Marks::TURN) && !self.tickets().is_empty() {
            own().filter(|(_, each)| each.turn == pc).for_each(|(index, each)| self.end_turn(index, each));
        }
        if marks.contains(Marks::LOOP_WRITE) && !self.tickets().is_empty() {
            own().filter(|(_, each)| each.writes.contains(&pc)).for_each(|(index, each)| self.note_write(index, each));
        }
        if marks.contains(Marks::LOOP_READ) {
            self.note_read(code, pc);
        }
        if marks.contains(Marks::DEFERS) {
            match code.function().op(pc) {
                // The closure is the next object to be allocated.
                Op::Closure(index) => {
                    self.issue_tickets(ObjId::new(self.state.heap.len()), FunctionRef { index, ..code.at })
                }
                _ => self.issue_tickets(self.frame().callee, code.at),
            }
        }
    }

    /// The positions of the tickets for a variable of the loop that is running.
    fn tickets_for(&self, index: usize, each: &LoopVariable) -> Vec<usize> {
        let (unit, holder) = (self.frame().code.at.unit, self.holder_at(self.frame(), each.writes[0]));
        let is_for = |ticket: &Ticket| (ticket.unit, ticket.variable, Some(ticket.holder)) == (unit, index, holder);
        self.tickets()
            .iter()
            .enumerate()
            .filter(|(_, ticket)| is_for(ticket) && !ticket.is_stale)
            .map(|(at, _)| at)
            .collect()
    }

    fn end_turn(&mut self, index: usize, each: &LoopVariable) {
        for position in self.tickets_for(index, each) {
            self.notes_mut().tickets[position].turn_is_over = true;
        }
    }

    fn note_write(&mut self, index: usize, each: &LoopVariable) {
        let value = self.peek(0);
        for position in self.tickets_for(index, each) {
            let mut ticket = self.tickets()[position];
            if each.steers || ticket.turn_is_over {
                ticket.is_stale = !self.is_same_value(value, ticket.expected);
            } else {
                ticket.expected = value;
            }
            self.notes_mut().tickets[position] = ticket;
            if ticket.is_stale && ticket.is_held {
                self.report_held(ticket);
            }
        }
    }

    /// The loops in mid-turn whose variables a function reads: for each variable, the innermost.
    fn running_loops(&self, reader: FunctionRef) -> Vec<(usize, ObjId)> {
        let mut running: Vec<(usize, ObjId)> = Vec::new();
        let frames = self.state.frames.iter().rev().take(DEEPEST_FRAMES);
        for frame in frames.filter(|frame| frame.code.at.unit == reader.unit) {
            let Some(watch) = &frame.code.watch else { continue };
            for (index, each) in watch.loop_variables.iter().enumerate().rev() {
                if each.function == frame.code.at.index
                    && each.function != reader.index
                    && each.ops.contains(&frame.current())
                    && !running.iter().any(|&(inner, _)| watch.loop_variables[inner].variable == each.variable)
                    && each.is_read_by(&frame.code.unit, reader.index)
                {
                    running.extend(self.holder_at(frame, each.writes[0]).map(|holder| (index, holder)));
                }
            }
        }
        running
    }

    fn issue_tickets(&mut self, function: ObjId, at: FunctionRef) {
        // What a function makes belongs to the same turn as it does.
        let maker = self.state.frames.last().map(|frame| frame.callee).filter(|_| !self.is_called_unseen());
        let is_inherited = |ticket: &&Ticket| Some(ticket.function) == maker && ticket.function != function;
        let inherited = self.tickets().iter().filter(is_inherited);
        let mut issued: Vec<Ticket> = inherited.map(|&ticket| Ticket { function, is_held: false, ..ticket }).collect();
        for (variable, holder) in self.running_loops(at) {
            let all = self.observer.loop_variables[&at.unit].clone();
            let expected = self.value_in(holder, &all[variable].variable);
            let (unit, turn_is_over, is_stale, is_held) = (at.unit, false, false, false);
            issued.retain(|ticket| ticket.holder != holder);
            issued.push(Ticket { function, unit, variable, holder, expected, turn_is_over, is_stale, is_held });
        }
        for ticket in issued {
            let suspends = self.variable_of(&ticket).suspends;
            let tickets = &mut self.notes_mut().tickets;
            let key = |ticket: &Ticket| (ticket.function, ticket.variable, ticket.holder);
            match tickets.iter_mut().find(|earlier| key(earlier) == key(&ticket)) {
                // A function that every turn schedules has had time to run only if the loop waits.
                Some(earlier) if suspends && earlier.turn_is_over => *earlier = ticket,
                Some(_) => {}
                None => tickets.push(ticket),
            }
            if tickets.len() > MOST_TICKETS {
                tickets.remove(MOST_TICKETS / 2);
            }
        }
    }

    /// Unseen code may call back at once or later, so a call by it says nothing about when it really happens.
    fn is_called_unseen(&self) -> bool {
        self.causes[self.state.context.cause.0 as usize].kind == CauseKind::UnseenCallback
            && self.state.frames.iter().any(|frame| frame.then == Continuation::Unseen)
    }

    /// Whether the loop itself has called what is running.
    fn is_inside(&self, ticket: &Ticket) -> bool {
        let each = self.variable_of(ticket);
        let owner = FunctionRef { unit: ticket.unit, index: each.function };
        let mut frames = self.state.frames.iter().rev().take(DEEPEST_FRAMES);
        frames.any(|frame| frame.code.at == owner && each.ops.contains(&frame.current()))
    }

    fn note_read(&mut self, code: &Code, pc: u32) {
        let (Some(variable), holder) = (code.function().read_at(pc), self.holder_at(self.frame(), pc)) else { return };
        let frames = || self.state.frames.iter().rev().take(DEEPEST_FRAMES);
        let is_late = |ticket: &&Ticket| {
            ticket.is_stale
                && Some(ticket.holder) == holder
                && self.variable_of(ticket).variable == variable
                && frames().any(|frame| frame.callee == ticket.function)
        };
        let Some(&ticket) = self.tickets().iter().find(is_late) else { return };
        let value = self.value_in(ticket.holder, &variable);
        let is_exact = !value.is_unknown() && !self.object(ticket.holder).is_vague();
        if self.is_inside(&ticket)
            || self.is_called_unseen()
            || (is_exact && self.is_same_value(value, ticket.expected))
        {
            return;
        }
        let cause = self.causes[self.state.context.cause.0 as usize];
        let timer = self.own_site_span(cause.site).filter(|_| matches!(cause.kind, CauseKind::Timer { .. }));
        self.report_late_read(ticket, code.at.index, code.function().span_at(pc), timer);
    }

    fn report_held(&mut self, ticket: Ticket) {
        let Some(closure) = self.closure(ticket.function) else { return };
        let unit = &self.program.units[ticket.unit as usize].code;
        let reader = self.program.locate(closure.code).index;
        if let Some(read) = unit.first_read(reader, &self.variable_of(&ticket).variable) {
            self.report_late_read(ticket, reader, read, None);
        }
    }

    fn report_late_read(&mut self, ticket: Ticket, reader: u32, read: Span, timer: Option<Span>) {
        let (each, unit) = (self.variable_of(&ticket), &self.program.units[ticket.unit as usize].code);
        let holds_loop = |index: &u32| unit.function(*index).span.contains(each.span);
        let outermost = unit.lineage(reader).take_while(|index| !holds_loop(index)).last().unwrap_or(reader);
        self.observe(Observation::LateRead(LateRead {
            variable: each.variable.clone(),
            owner: FunctionRef { unit: ticket.unit, index: each.function },
            looped: each.span,
            steers: each.steers,
            callback: unit.function(outermost).span,
            read,
            timer,
        }));
    }

    /// A function, and the functions that it wraps or captures.
    fn wrapped_in(&self, function: ObjId) -> Vec<ObjId> {
        let mut found = vec![function];
        for next in 0..MOST_WRAPPED {
            let inner: Vec<Value> = match found.get(next).map(|&id| &self.object(id).kind) {
                Some(Kind::Bound(bound)) => bound.args.iter().copied().chain([bound.target.into()]).collect(),
                Some(Kind::Closure(closure)) => {
                    closure.captures.iter().filter_map(|&cell| self.cell_value(cell)).collect()
                }
                Some(_) => continue,
                None => break,
            };
            let functions = inner.into_iter().filter(|&value| self.is_callable(value)).filter_map(Value::as_object);
            let new: Vec<ObjId> = functions.filter(|id| !found.contains(id)).collect();
            found.extend(new);
        }
        found
    }

    fn has_loop_variables(&self) -> bool {
        self.is_observing() && self.observer.loop_variables.values().any(|variables| !variables.is_empty())
    }

    /// A scheduler has been given a function, which may have been declared outside the loop that is running.
    pub fn observe_scheduled(&mut self, function: Value) {
        self.observe_scheduled_in_try(function);
        if self.has_loop_variables()
            && let Some(code) = function.as_object().and_then(|function| self.closure(function)).map(|each| each.code)
            && let (at, Value::Object(function)) = (self.program.locate(code), function)
            && self.is_own(at.unit)
            && !self.tickets().iter().any(|ticket| ticket.function == function && !ticket.turn_is_over)
        {
            self.issue_tickets(function, at);
        }
    }

    /// Unseen code has been given a function.
    pub(in crate::machine) fn observe_handover(&mut self, function: ObjId, delivery: &Delivery) {
        if !self.has_loop_variables() {
            return;
        }
        let keeps = |frame: &Frame| {
            let (code, pc) = (frame.code.function(), frame.current());
            code.op(pc) == Op::SetElem || code.method_called(pc).is_some_and(|name| LISTENING_METHODS.contains(&name))
        };
        let is_for_later = delivery.timing != Timing::Any || self.own_frame().is_some_and(keeps);
        if is_for_later {
            self.observe_scheduled(function.into());
        }
        let functions = self.wrapped_in(function);
        for position in 0..self.tickets().len() {
            let ticket = self.tickets()[position];
            // A loop that waits may see its listeners called within their turn.
            if !functions.contains(&ticket.function) || self.variable_of(&ticket).suspends {
                continue;
            }
            self.notes_mut().tickets[position].is_held |= is_for_later;
            if ticket.is_stale && (is_for_later || (delivery.inline && !self.is_inside(&ticket))) {
                self.report_held(ticket);
            }
        }
    }
}
