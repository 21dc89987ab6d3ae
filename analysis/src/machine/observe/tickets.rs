//! The record of which function belongs to which turn of a loop.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::machine::{ObjId, Value};

/// For one variable of one loop. Past this many, tickets are dropped from the middle, which keeps the oldest and the
/// newest.
const MOST_TICKETS: usize = 48;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct TicketId {
    pub function: ObjId,
    pub unit: u32,
    /// An index into the unit's loop variables.
    pub variable: usize,
    /// The variable's cell, or the global object.
    pub holder: ObjId,
}

/// Says that a function belongs to one turn of a loop, as far as one variable goes.
#[derive(Clone, Copy)]
pub(super) struct Ticket {
    pub id: TicketId,
    /// The value that belongs to its turn.
    pub expected: Value,
    pub turn_is_over: bool,
    pub is_stale: bool,
    /// It is kept, for later, by code that is not simulated.
    pub is_held: bool,
}

#[derive(Clone, Default)]
pub(super) struct Tickets {
    all: BTreeMap<TicketId, Ticket>,
    /// By unit and variable, oldest first.
    by_variable: FxHashMap<(u32, usize), Vec<TicketId>>,
}

impl Tickets {
    pub fn get(&self, id: TicketId) -> Option<Ticket> {
        self.all.get(&id).copied()
    }

    pub fn of_function(&self, function: ObjId) -> impl Iterator<Item = Ticket> {
        let first = TicketId { function, unit: 0, variable: 0, holder: ObjId::new(1) };
        self.all.range(first..).map(|(_, &ticket)| ticket).take_while(move |ticket| ticket.id.function == function)
    }

    pub fn of_variable(&self, unit: u32, variable: usize) -> impl Iterator<Item = Ticket> {
        self.by_variable.get(&(unit, variable)).into_iter().flatten().map(|id| self.all[id])
    }

    /// Adds a ticket, or replaces the one with its id.
    pub fn put(&mut self, ticket: Ticket) {
        if self.all.insert(ticket.id, ticket).is_none() {
            let ids = self.by_variable.entry((ticket.id.unit, ticket.id.variable)).or_default();
            ids.push(ticket.id);
            if ids.len() > MOST_TICKETS {
                self.all.remove(&ids.remove(MOST_TICKETS / 2));
            }
        }
    }
}
