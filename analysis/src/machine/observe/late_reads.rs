//! Functions that outlive the turn of a loop that made or scheduled them, and then read its variables.

use std::rc::Rc;

use super::loop_variables::LoopVariable;
use super::tickets::{Ticket, TicketId, Tickets};
use super::watch::{Marks, Watch};
use crate::Span;
use crate::builtins::id;
use crate::bytecode::{Op, Variable};
use crate::machine::{Code, Continuation, Delivery, Frame, Key, Kind, ObjId, Slot, Timing, Value, Vm};
use crate::trace::{CauseKind, FunctionRef, LateRead, Observation};

const DEEPEST_FRAMES: usize = 24;
/// How many functions a wrapper is searched through.
const MOST_WRAPPED: usize = 16;
/// On an unknown value, these are taken to be an emitter's, as `forEach` is taken to be an array's.
const LISTENING_METHODS: [&str; 3] = ["on", "once", "addListener"];

impl Vm<'_> {
    fn tickets(&self) -> Option<&Tickets> {
        self.state.notes.as_ref().map(|notes| &*notes.tickets)
    }

    fn tickets_of(&self, function: ObjId) -> impl Iterator<Item = Ticket> {
        self.tickets().into_iter().flat_map(move |tickets| tickets.of_function(function))
    }

    fn put_ticket(&mut self, ticket: Ticket) {
        Rc::make_mut(&mut self.notes_mut().tickets).put(ticket);
    }

    fn variable_of(&self, ticket: &Ticket) -> &LoopVariable {
        self.observer.loop_variables[&ticket.id.unit].get(ticket.id.variable)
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
        let running = || watch.loop_variables.around(code.at.index, pc);
        if marks.contains(Marks::TURN) {
            running().filter(|(_, each)| each.turn == pc).for_each(|(index, each)| self.end_turn(index, each));
        }
        if marks.contains(Marks::LOOP_WRITE) {
            running()
                .filter(|(_, each)| each.writes.contains(&pc))
                .for_each(|(index, each)| self.note_write(index, each));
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

    /// The tickets for a variable of the loop that is running, unless they are stale already.
    fn fresh_tickets(&self, index: usize, each: &LoopVariable) -> Vec<Ticket> {
        let (unit, holder) = (self.frame().code.at.unit, self.holder_at(self.frame(), each.writes[0]));
        let all = self.tickets().into_iter().flat_map(|tickets| tickets.of_variable(unit, index));
        all.filter(|ticket| Some(ticket.id.holder) == holder && !ticket.is_stale).collect()
    }

    fn end_turn(&mut self, index: usize, each: &LoopVariable) {
        for ticket in self.fresh_tickets(index, each) {
            self.put_ticket(Ticket { turn_is_over: true, ..ticket });
        }
    }

    fn note_write(&mut self, index: usize, each: &LoopVariable) {
        let value = self.peek(0);
        for mut ticket in self.fresh_tickets(index, each) {
            if each.steers || ticket.turn_is_over {
                ticket.is_stale = !self.is_same_value(value, ticket.expected);
            } else {
                ticket.expected = value;
            }
            self.put_ticket(ticket);
            if ticket.is_stale && ticket.is_held {
                self.report_held(ticket);
            }
        }
    }

    /// The loops in mid-turn whose variables a function reads: for each variable, the innermost.
    fn running_loops(&self, reader: FunctionRef) -> Vec<(usize, ObjId)> {
        let mut running: Vec<(usize, ObjId)> = Vec::new();
        for frame in self.nearest_frames().filter(|frame| frame.code.at.unit == reader.unit) {
            let Some(variables) = frame.code.watch.as_ref().map(|watch| &watch.loop_variables) else { continue };
            for (index, each) in variables.around(frame.code.at.index, frame.current()) {
                if each.function != reader.index
                    && !running.iter().any(|&(inner, _)| variables.get(inner).variable == each.variable)
                    && each.is_read_by(&frame.code.unit, reader.index)
                {
                    running.extend(self.holder_at(frame, each.writes[0]).map(|holder| (index, holder)));
                }
            }
        }
        running
    }

    fn nearest_frames(&self) -> impl Iterator<Item = &Frame> {
        self.state.frames.iter().rev().take(DEEPEST_FRAMES)
    }

    fn issue_tickets(&mut self, function: ObjId, at: FunctionRef) {
        // What a function makes belongs to the same turn as it does.
        let maker = self.state.frames.last().map(|frame| frame.callee);
        let maker = maker.filter(|&maker| maker != function && !self.is_called_unseen());
        let inherit = |ticket: Ticket| Ticket { id: TicketId { function, ..ticket.id }, is_held: false, ..ticket };
        let mut issued: Vec<Ticket> = maker.into_iter().flat_map(|maker| self.tickets_of(maker)).map(inherit).collect();
        for (index, holder) in self.running_loops(at) {
            let variable = self.observer.loop_variables[&at.unit].get(index).variable.clone();
            let (id, expected) =
                (TicketId { function, unit: at.unit, variable: index, holder }, self.value_in(holder, &variable));
            issued.retain(|ticket| ticket.id.holder != holder || self.variable_of(ticket).variable != variable);
            issued.push(Ticket { id, expected, turn_is_over: false, is_stale: false, is_held: false });
        }
        for ticket in issued {
            let earlier = self.tickets().and_then(|tickets| tickets.get(ticket.id));
            // A function that every turn schedules has had time to run only if the loop waits.
            if earlier.is_none_or(|earlier| earlier.turn_is_over && self.variable_of(&ticket).suspends) {
                self.put_ticket(ticket);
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
        let owner = FunctionRef { unit: ticket.id.unit, index: each.function };
        self.nearest_frames().any(|frame| frame.code.at == owner && each.ops.contains(&frame.current()))
    }

    fn note_read(&mut self, code: &Code, pc: u32) {
        let (Some(variable), holder) = (code.function().read_at(pc), self.holder_at(self.frame(), pc)) else { return };
        let is_late = |ticket: &Ticket| {
            ticket.is_stale && Some(ticket.id.holder) == holder && self.variable_of(ticket).variable == variable
        };
        let running = self.nearest_frames().flat_map(|frame| self.tickets_of(frame.callee));
        let Some(ticket) = running.filter(is_late).min_by_key(|ticket| ticket.id) else { return };
        let value = self.value_in(ticket.id.holder, &variable);
        let is_exact = !value.is_unknown() && !self.object(ticket.id.holder).is_vague();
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
        let Some(closure) = self.closure(ticket.id.function) else { return };
        let unit = &self.program.units[ticket.id.unit as usize].code;
        let reader = self.program.locate(closure.code).index;
        if let Some(read) = unit.first_read(reader, &self.variable_of(&ticket).variable) {
            self.report_late_read(ticket, reader, read, None);
        }
    }

    fn report_late_read(&mut self, ticket: Ticket, reader: u32, read: Span, timer: Option<Span>) {
        let (each, unit) = (self.variable_of(&ticket), &self.program.units[ticket.id.unit as usize].code);
        let holds_loop = |index: &u32| unit.function(*index).span.contains(each.span);
        let outermost = unit.lineage(reader).take_while(|index| !holds_loop(index)).last().unwrap_or(reader);
        self.observe(Observation::LateRead(LateRead {
            variable: each.variable.clone(),
            owner: FunctionRef { unit: ticket.id.unit, index: each.function },
            looped: each.span,
            steers: each.steers,
            // An array method does not wait for an async callback.
            loop_waits: each.suspends && unit.function(each.function).span != each.span,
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
            && self.tickets_of(function).all(|ticket| ticket.turn_is_over)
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
        // A loop that waits may see its listeners called within their turn.
        let tickets = self.wrapped_in(function).into_iter().flat_map(|function| self.tickets_of(function));
        let tickets: Vec<Ticket> = tickets.filter(|ticket| !self.variable_of(ticket).suspends).collect();
        for ticket in tickets {
            self.put_ticket(Ticket { is_held: ticket.is_held || is_for_later, ..ticket });
            if ticket.is_stale && (is_for_later || (delivery.inline && !self.is_inside(&ticket))) {
                self.report_held(ticket);
            }
        }
    }
}
