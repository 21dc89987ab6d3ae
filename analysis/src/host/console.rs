//! The console: each call of a printing method is one print.

use crate::Host;
use crate::builtins::inspect::{self, Text, format_call};
use crate::builtins::{Member, Table, id};
use crate::bytecode::BinaryOp;
use crate::machine::{Call, Completion, Continuation, Key, Kind, Types, Value, Vm, name};
use crate::trace::{Event, PrintEvent, SiteRef, StopReason};

/// In `CONSOLE_STATE`, where counts and timers have their labels after a prefix.
const GROUP_DEPTH: Key = name::LENGTH;
/// Set once a label has been unknown, since it may have been any other.
const LABELS_LOST: Key = name::DONE;
/// How many frames down a print looks for the unseen code that called back.
const DEEPEST_CALLBACK: usize = 64;

pub static TABLES: &[Table] = &[
    Table::object(
        id::CONSOLE,
        &[
            Member::aware("log", 0, log),
            Member::aware("info", 0, log),
            Member::aware("warn", 0, log),
            Member::aware("error", 0, log),
            Member::aware("debug", 0, log),
            Member::aware("dirxml", 0, log),
            Member::aware("trace", 0, trace),
            Member::aware("table", 0, table),
            Member::aware("dir", 0, |vm, call| {
                inspect::inspect_with(vm, call.arg(0), call.arg(1), false).and_then(|text| vm.print(call, text))
            }),
            Member::aware("assert", 0, assert),
            Member::aware("count", 0, count),
            Member::aware("countReset", 0, |vm, call| set_labelled(vm, call, "count", Value::Number(0.0))),
            Member::aware("group", 0, group),
            Member::aware("groupCollapsed", 0, group),
            Member::aware("groupEnd", 0, |vm, _| indent(vm, -1.0)),
            Member::aware("time", 0, |vm, call| set_labelled(vm, call, "time", true.into())),
            Member::aware("timeLog", 0, |vm, call| report_time(vm, call, false)),
            Member::aware("timeEnd", 0, |vm, call| report_time(vm, call, true)),
            Member::aware("clear", 0, ignore),
            Member::aware("profile", 0, ignore),
            Member::aware("profileEnd", 0, ignore),
            Member::aware("timeStamp", 0, ignore),
        ],
    )
    .partial("console"),
    Table::dictionary(id::CONSOLE_STATE, &[Member::Value("length", Value::Number(0.0))]),
    Table::extend(id::GLOBAL, &[Member::Object("console", id::CONSOLE)]),
];

fn ignore(_: &mut Vm, _: &Call) -> Completion {
    Ok(Value::Undefined)
}

fn log(vm: &mut Vm, call: &Call) -> Completion {
    format_call(vm, call, 0).and_then(|text| vm.print(call, text))
}

/// What the program has put in place of a method. Node's other methods print through it; a browser's do not.
fn replacement_of(vm: &mut Vm, name: &str) -> Completion<Option<Value>> {
    let method = vm.get_named(id::CONSOLE.into(), name)?;
    let is_built_in = method.as_object().is_some_and(|method| vm.is_built_in(method));
    Ok((vm.host != Host::Browser && !is_built_in).then_some(method))
}

fn print_through(vm: &mut Vm, call: &Call, name: &str, text: Text) -> Completion {
    let Some(method) = replacement_of(vm, name)? else { return vm.print(call, text) };
    let text = text.into_value(vm)?;
    vm.call(method, id::CONSOLE.into(), &[text]).map(|_| Value::Undefined)
}

/// A stack follows the message.
fn trace(vm: &mut Vm, call: &Call) -> Completion {
    let message = format_call(vm, call, 0)?;
    let text = Text::known("Trace").then(if message.shown.is_empty() { "" } else { ": " }, &message);
    print_through(vm, call, "error", Text { known: false, ..text })
}

fn table(vm: &mut Vm, call: &Call) -> Completion {
    let columns = call.arg(1);
    let may_be_list = columns.is_unknown() || matches!(vm.kind_of(columns), Some(Kind::Array(_) | Kind::Proxy { .. }));
    if vm.host != Host::Browser && columns != Value::Undefined && !may_be_list {
        return Err(vm.type_error());
    }
    let text = match call.arg(0) {
        Value::Object(data) if !vm.is_callable(call.arg(0)) => inspect::table(vm, data, columns)?,
        other => inspect::format(vm, &[other])?,
    };
    print_through(vm, call, "log", text)
}

fn assert(vm: &mut Vm, call: &Call) -> Completion {
    if vm.truthy(call.arg(0))? {
        return Ok(Value::Undefined);
    }
    let mut text =
        Text::known("Assertion failed").then(if call.args.len() > 1 { ": " } else { "" }, &format_call(vm, call, 1)?);
    // Versions of Node differ on a message that is not a string.
    text.known &= matches!(call.args.get(1), None | Some(Value::String(_)));
    print_through(vm, call, "warn", text)
}

/// A call's label, and where its count or timer is kept if that can be known.
fn labelled(vm: &mut Vm, call: &Call, prefix: &str) -> Completion<(Text, Option<Key>)> {
    let label = if call.arg(0) == Value::Undefined { Text::known("default") } else { Text::of(vm, Ok(call.arg(0)))? };
    if !label.known {
        vm.put(id::CONSOLE_STATE, LABELS_LOST, true.into());
    }
    let is_tracked = vm.object(id::CONSOLE_STATE).properties.get(LABELS_LOST).is_none();
    let key = is_tracked.then(|| vm.key(&format!("{prefix} {}", label.shown)));
    Ok((label, key))
}

fn set_labelled(vm: &mut Vm, call: &Call, prefix: &str, value: Value) -> Completion {
    if let (_, Some(key)) = labelled(vm, call, prefix)? {
        vm.put(id::CONSOLE_STATE, key, value);
    }
    Ok(Value::Undefined)
}

fn count(vm: &mut Vm, call: &Call) -> Completion {
    let (label, key) = labelled(vm, call, "count")?;
    let mut count = vm.unknown(Types::NUMBER);
    if let Some(key) = key {
        count = match vm.get(id::CONSOLE_STATE.into(), key)? {
            Value::Undefined => Value::Number(1.0),
            before => vm.binary(BinaryOp::Add, before, Value::Number(1.0))?,
        };
        vm.put(id::CONSOLE_STATE, key, count);
    }
    let text = label.then(": ", &Text::of(vm, Ok(count))?);
    print_through(vm, call, "log", text)
}

/// A label with no running timer gets only a warning.
fn report_time(vm: &mut Vm, call: &Call, ends: bool) -> Completion {
    let (label, key) = labelled(vm, call, "time")?;
    if let Some(key) = key {
        // Another timeline, or unseen code, may have started it.
        let may_be_running = vm.state.event_loop.started_by_unseen_code.into();
        let running = Some(vm.get(id::CONSOLE_STATE.into(), key)?).filter(|&running| running != Value::Undefined);
        if !vm.truthy(running.unwrap_or(may_be_running))? {
            return Ok(Value::Undefined);
        }
        vm.put(id::CONSOLE_STATE, key, (!ends).into());
    }
    let mut text = label.then(": ", &Text::unknown());
    if !ends && call.args.len() > 1 {
        text = text.then(" ", &inspect::format(vm, call.args_from(1))?);
    }
    print_through(vm, call, "log", text)
}

fn group(vm: &mut Vm, call: &Call) -> Completion {
    let may_be_empty = vm.given_unknown_count && call.arg(0).is_unknown();
    if !call.args.is_empty() && (!may_be_empty || vm.has_another_item()?) {
        match replacement_of(vm, "log")? {
            Some(method) => vm.call(method, id::CONSOLE.into(), &call.args)?,
            None => log(vm, call)?,
        };
    }
    indent(vm, 1.0)
}

fn indent(vm: &mut Vm, change: f64) -> Completion {
    if let Value::Number(depth) = vm.get(id::CONSOLE_STATE.into(), GROUP_DEPTH)? {
        vm.put(id::CONSOLE_STATE, GROUP_DEPTH, (depth + change).max(0.0).into());
    }
    Ok(Value::Undefined)
}

fn indented(vm: &mut Vm, text: Text) -> Completion<Text> {
    Ok(match vm.get(id::CONSOLE_STATE.into(), GROUP_DEPTH)? {
        Value::Number(0.0) => text,
        Value::Number(depth) => {
            vm.check_memory(2 * depth as usize * text.shown.split('\n').count())?;
            let margin = "  ".repeat(depth as usize);
            Text { shown: margin.clone() + &text.shown.replace('\n', &format!("\n{margin}")), ..text }
        }
        _ => Text { known: false, ..text },
    })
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

    /// The nearest other call in the file on whose behalf a site prints.
    fn caller_of(&self, site: SiteRef) -> Option<SiteRef> {
        // Which unseen call happened to call back is no part of a print's identity.
        let frames = &self.state.frames;
        let depth = frames.iter().rev().take(DEEPEST_CALLBACK).position(|frame| frame.then == Continuation::Unseen);
        let outermost = depth.map_or(0, |depth| frames.len() - 1 - depth);
        let calls = frames[outermost..].iter().rev().filter_map(|frame| frame.code.site(frame.current()));
        let scheduled_at = self.causes[self.state.context.cause.0 as usize].site.filter(|_| !self.is_own(site.unit));
        calls.chain(scheduled_at).find(|&caller| caller != site && self.is_own(caller.unit))
    }

    fn print(&mut self, call: &Call, text: Text) -> Completion {
        let passed_at =
            if let Kind::ConsoleAt { site, .. } = self.object(call.callee).kind { Some(site) } else { None };
        let Some(site) = passed_at.or_else(|| self.user_site()) else { return Ok(Value::Undefined) };
        let text = indented(self, text)?;
        self.budget.prints -= 1;
        if self.budget.prints < 0 {
            return Err(self.stop(StopReason::Prints));
        }
        self.reserve(text.shown.len() + size_of::<Event>())?;
        let (caller, cause, many) = (self.caller_of(site), self.state.context.cause.0, self.in_many());
        let late = many && self.in_late_sample();
        let print = PrintEvent { site, caller, text: text.shown.into(), text_known: text.known, cause, many, late };
        self.segment.events.push(Event::Print(print));
        self.state.knowledge.failure_covered = None;
        if self.host != Host::Browser {
            self.state.event_loop.clock.note_print();
        }
        Ok(Value::Undefined)
    }
}
