//! Who else can run a page's listeners, and what the source says about the events that it makes itself.

use std::sync::Arc;

use crate::builtins::{Member, id};
use crate::bytecode::{Site, Unit};
use crate::host::intrinsics::intrinsic;
use crate::machine::{Attributes, Call, Completion, Delivery, Key, Slot, Value, Vm};
use crate::source::Goal;
use crate::trace::{Event, LoadedUnit, UnitOrigin};
use crate::{Host, Queue, load};

/// How many named functions may lie between the top level and a dispatch that counts as the script's own doing.
const LONGEST_CALL_CHAIN: u32 = 3;
const MOST_DISPATCHES: usize = 32;
const FEW_LISTENERS: usize = 4;

pub(super) const MEMBERS: &[Member] = &[
    intrinsic("$offer", offer),
    intrinsic("$releaseInEveryRun", release_in_every_run),
    intrinsic("$entryOf", |vm, call| Ok(vm.entry_of(call.arg(0)).unwrap_or_default())),
    intrinsic("$setEntry", set_entry),
    intrinsic("$receiverName", |vm, _| Ok(vm.receiver_name().map_or(Value::Undefined, |name| vm.string(&name)))),
    intrinsic("$mentions", mentions),
    intrinsic("$dispatchesItself", |vm, call| vm.to_text(call.arg(0)).map(|name| vm.dispatches_itself(&name).into())),
    intrinsic("$compileAttribute", compile_attribute),
];

/// `$offer(f, name)` gives a function a timeline of its own, and assumes that nothing else calls it during this one.
fn offer(vm: &mut Vm, call: &Call) -> Completion {
    let name = if let Value::String(name) = call.arg(1) { Some(vm.text(name).to_string()) } else { None };
    vm.offer(call.arg(0), name);
    Ok(Value::Undefined)
}

/// `$releaseInEveryRun(f, name)` says whether it took a listener on. A script with many, each behind its own test, would
/// have a state for each set of them; so all of its runs release them all, as their prints are optional anyway.
fn release_in_every_run(vm: &mut Vm, call: &Call) -> Completion {
    vm.charge(vm.request.text.len() / 4096)?;
    let is_crowded = memchr::memmem::find_iter(vm.request.text.as_bytes(), "addEventListener").nth(FEW_LISTENERS);
    let function = call.arg(0).as_object().filter(|_| is_crowded.is_some());
    let Some((function, code)) = function.and_then(|function| Some((function, vm.code_behind(function)?))) else {
        return Ok(false.into());
    };
    offer(vm, call)?;
    if vm.running_script().is_some() && *vm.program.origin(code) == UnitOrigin::Own {
        vm.handovers.page_listeners.insert(code);
        vm.expose(function)?;
    } else {
        vm.release(function, Some(Queue::Event))?;
    }
    Ok(true.into())
}

/// `$setEntry(f, entry)`: the timeline of `f` starts with `entry.enter(f)`, which calls it as its host would.
/// On any other object, the entry is only a model's note.
fn set_entry(vm: &mut Vm, call: &Call) -> Completion {
    if let Some(object) = call.arg(0).as_object().filter(|&object| !vm.is_built_in(object)) {
        vm.put_with(object, Key::Symbol(id::ENTRY), call.arg(1), Attributes::empty());
    }
    Ok(Value::Undefined)
}

/// `$mentions(...words)`: whether any of them is anywhere in the file.
fn mentions(vm: &mut Vm, call: &Call) -> Completion {
    let text = vm.request.text;
    for &word in &call.args {
        vm.charge(text.len() / 4096)?;
        if memchr::memmem::find(text.as_bytes(), vm.to_text(word)?.as_bytes()).is_some() {
            return Ok(true.into());
        }
    }
    Ok(false.into())
}

/// `$compileAttribute(source)` is the function that an `on…` attribute stands for.
fn compile_attribute(vm: &mut Vm, call: &Call) -> Completion {
    let text = format!("return function (event) {{\n{}\n}}", vm.to_text(call.arg(0))?);
    let make = vm.compile_silent(Arc::from(text), Goal::CommonJs, "a console call in an attribute")?;
    vm.call(make, Value::Undefined, &[])
}

pub(in crate::host) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$').filter(|word| !word.is_empty())
}

/// Whether the script gets to a call with no event to prompt it, as a demonstration does.
fn runs_unprompted(text: &str, unit: &Unit, site: &Site, chain: u32) -> bool {
    let registers = |other: &Site| text[other.callee.range()].ends_with("addEventListener");
    if site.function == 0 {
        return true;
    }
    if unit.sites.iter().any(|other| other.span.contains(site.span) && registers(other)) {
        return false;
    }
    let mut functions = std::iter::successors(Some(site.function), |&index| unit.functions[index as usize].parent);
    let Some(named) = functions.find(|&index| index > 0 && unit.functions[index as usize].title.is_some()) else {
        return true;
    };
    let function = &unit.functions[named as usize];
    let uses_it = |other: &&Site| {
        let callee = &text[other.callee.range()];
        let shown = if callee.ends_with("setTimeout") { &text[other.span.range()] } else { callee };
        !function.span.contains(other.span) && words(shown).any(|word| word == &*function.name)
    };
    let mut callers = unit.sites.iter().filter(uses_it).take(LONGEST_CALL_CHAIN as usize);
    chain < LONGEST_CALL_CHAIN && callers.any(|caller| runs_unprompted(text, unit, caller, chain + 1))
}

impl Vm<'_> {
    pub fn entry_of(&self, function: Value) -> Option<Value> {
        match self.object(function.as_object()?).properties.get(Key::Symbol(id::ENTRY))?.slot {
            Slot::Data(entry) => Some(entry),
            _ => None,
        }
    }

    fn offer(&mut self, function: Value, name: Option<String>) {
        let code = function.as_object().and_then(|function| self.code_behind(function));
        if let Some(code) = code.filter(|&code| *self.program.origin(code) == UnitOrigin::Own) {
            self.handovers.escaped.entry(code).or_insert(Delivery { queue: Queue::Event, name, ..Delivery::later() });
        }
    }

    /// Whether the script makes events of this type without being prompted by another.
    fn dispatches_itself(&self, name: &str) -> bool {
        let text = self.request.text;
        let follows_click = matches!(name, "click" | "input" | "change" | "submit");
        let makes_it = |after: &str| !after.starts_with(['"', '\'']) || words(after).next() == words(name).next();
        let is_made = || text.split("Event(").skip(1).any(|after| !after.starts_with("new ") && makes_it(after));
        let own_units = self.program.units.iter().take_while(|unit| unit.origin == UnitOrigin::Own);
        own_units.map(|unit| &unit.code).any(|unit| {
            let dispatches = |site: &&Site| {
                let callee = &text[site.callee.range()];
                (follows_click && callee.ends_with(".click")) || (callee.ends_with("dispatchEvent") && is_made())
            };
            let mut found = unit.sites.iter().filter(dispatches).take(MOST_DISPATCHES);
            found.any(|site| runs_unprompted(text, unit, site, 0))
        })
    }

    /// `addEventListener` on an unknown. Only a browser's own events are sure to wait for a task.
    pub(in crate::host) fn listen_to_unknown(&mut self, call: &Call) -> Completion<Option<Value>> {
        let event = if let Value::String(event) = call.arg(0) { self.text(event) } else { "event".into() };
        let name = Some(self.receiver_name().map_or_else(|| event.to_string(), |name| format!("{event} on {name}")));
        let is_from_host = self.host == Host::Browser && &*event != "abort" && !self.dispatches_itself(&event);
        let delivery = if is_from_host { Delivery::later() } else { Delivery::returned() };
        self.risk_failure()?;
        self.escape(call.arg(1), &Delivery { queue: Queue::Event, name, ..delivery })?;
        Ok(Some(Value::Undefined))
    }

    /// The variable or field to which the program is adding a listener, if it is that simple.
    fn receiver_name(&self) -> Option<String> {
        let place = self.user_place()?;
        let source = self.program.source(place.unit, place.span);
        let (receiver, _) = source.split_once(".addEventListener").or_else(|| source.split_once(".on"))?;
        let path = receiver.trim_end().trim_end_matches('?');
        let is_path = path.chars().all(|c| c.is_alphanumeric() || "_$.#".contains(c));
        path.rsplit('.').find(|&name| is_path && !matches!(name, "this" | "current" | "value")).map(str::to_owned)
    }

    /// `window.onload = f`, and the like. Says whether the property is such a handler.
    pub fn set_window_handler(&mut self, key: Key, value: Value) -> Completion<bool> {
        let (Key::Name(name), Host::Browser) = (key, self.host) else { return Ok(false) };
        let name = self.text(name);
        let Some(event) = name.strip_prefix("on").filter(|event| crate::host::globals::lists(WINDOW_EVENTS, event))
        else {
            return Ok(false);
        };
        let (window, event) = (self.get_named(id::INTRINSICS.into(), "$window")?, self.string(event));
        let method = self.key("setHandler");
        self.invoke(window, method, &[event, value]).map(|_| true)
    }

    /// The scripts have run, so the user can now reach their listeners, and the functions that `on…` attributes name.
    pub(in crate::host) fn release_page_listeners(&mut self) -> Completion<()> {
        for &code in &self.handovers.page_listeners {
            self.segment.events.push(Event::Released { function: self.program.locate(code), queue: Queue::Event });
        }
        let mut named = Vec::new();
        for element in &self.surroundings.markup {
            for (attribute, source) in &element.attributes {
                let Some(event) = attribute.strip_prefix("on") else { continue };
                named.extend(words(source).map(|word| (word.to_owned(), event.to_owned())));
            }
        }
        named.sort_unstable();
        named.dedup();
        for (name, event) in named {
            let key = self.key(&name);
            let slot = |holder| self.object(holder).properties.get(key).map(|property| property.slot);
            let value = match slot(id::GLOBAL_LEXICALS).or_else(|| slot(id::GLOBAL)) {
                Some(Slot::Cell(cell)) => self.cell_value(cell).unwrap_or_default(),
                Some(Slot::Data(value)) => value,
                _ => continue,
            };
            if self.dispatches_itself(&event) {
                self.offer(value, None);
            } else if self.has_behaviour(value) {
                self.escape(value, &Delivery { queue: Queue::Event, ..Delivery::later() })?;
            }
        }
        Ok(())
    }

    /// The top level of source text that is in no script. Its prints would have no place in the file to be hinted at.
    pub(super) fn compile_silent(&mut self, text: Arc<str>, goal: Goal, feature: &str) -> Completion {
        self.charge(text.len() * 8 + 200)?;
        match load::snippet(&text, goal) {
            Some(code) if code.sites.iter().all(|site| !site.prints) => {
                let unit = self.add_unit(LoadedUnit { code, origin: UnitOrigin::BuiltIn, text }, goal);
                Ok(self.top_level(unit))
            }
            _ => Err(self.unsupported(feature)),
        }
    }
}

const WINDOW_EVENTS: &str = "load message messageerror error unhandledrejection rejectionhandled beforeunload unload \
    pageshow pagehide hashchange popstate storage online offline resize scroll focus blur click dblclick contextmenu \
    keydown keyup keypress mousedown mouseup mousemove wheel pointerdown pointerup pointermove";
