//! The console: each call of a printing method is one print.

use crate::builtins::{Member, Native, Table, id, inspect};
use crate::machine::{Call, Completion, Kind, Types, Value, Vm};
use crate::trace::{Event, PrintEvent, SiteRef, StopReason};

const fn method(name: &'static str, run: fn(&mut Vm, &Call) -> Completion) -> Member {
    Member::Method(Native::new(name, 0, run).aware())
}

pub static TABLES: &[Table] = &[
    Table::object(
        id::CONSOLE,
        &[
            method("log", log),
            method("info", log),
            method("warn", log),
            method("error", log),
            method("debug", log),
            method("trace", log_unknown),
            method("table", log_unknown),
            method("dir", log_unknown),
        ],
    )
    .partial("console"),
    Table::extend(id::GLOBAL, &[Member::Object("console", id::CONSOLE)]),
];

fn log(vm: &mut Vm, call: &Call) -> Completion {
    let text = inspect::format(vm, &call.args)?;
    vm.print(call, text)
}

/// Prints something whose text is not modelled.
fn log_unknown(vm: &mut Vm, call: &Call) -> Completion {
    let unknown = vm.unknown(Types::STRING);
    let text = inspect::format(vm, &[unknown])?;
    vm.print(call, text)
}

impl Vm<'_> {
    pub fn tag_console(&mut self, method: Value, site: SiteRef) -> Value {
        match (method, self.kind_of(method)) {
            (Value::Object(method), Some(Kind::Native { .. })) => {
                self.alloc(Some(id::FUNCTION_PROTO), Kind::ConsoleAt { method, site }).into()
            }
            _ => method,
        }
    }

    fn print(&mut self, call: &Call, text: inspect::Text) -> Completion {
        let passed_at =
            if let Kind::ConsoleAt { site, .. } = self.object(call.callee).kind { Some(site) } else { None };
        let Some(site) = passed_at.or_else(|| self.user_site()) else { return Ok(Value::Undefined) };
        self.budget.prints -= 1;
        if self.budget.prints < 0 {
            return Err(self.stop(StopReason::Prints));
        }
        self.reserve(text.shown.len() + size_of::<Event>())?;
        let calls = self.user_frames().filter_map(|frame| frame.code.site(frame.current()));
        let scheduled_at = self.causes[self.state.context.cause.0 as usize].site.filter(|_| !self.is_own(site.unit));
        let caller = calls.chain(scheduled_at).find(|&caller| caller != site && self.is_own(caller.unit));
        let (cause, many) = (self.state.context.cause.0, self.in_many());
        let print = PrintEvent { site, caller, text: text.shown.into(), text_known: text.known, cause, many };
        self.segment.events.push(Event::Print(print));
        self.state.knowledge.failure_covered = None;
        if self.host != crate::Host::Browser {
            self.state.event_loop.clock.note_print();
        }
        Ok(Value::Undefined)
    }
}
