//! Who else can run a page's listeners.

use super::words;
use crate::builtins::{Member, id};
use crate::host::globals;
use crate::host::intrinsics::intrinsic;
use crate::machine::{Attributes, Call, Completion, Delivery, Key, Slot, Value, Vm};
use crate::trace::{Event, UnitOrigin};
use crate::{Host, Queue};

const FEW_LISTENERS: usize = 4;

pub(super) const MEMBERS: &[Member] = &[
    intrinsic("$offer", offer),
    intrinsic("$releaseInEveryRun", release_in_every_run),
    intrinsic("$entryOf", |vm, call| Ok(vm.entry_of(call.arg(0)).unwrap_or_default())),
    intrinsic("$setEntry", set_entry),
    intrinsic("$receiverName", |vm, _| Ok(vm.receiver_name().map_or(Value::Undefined, |name| vm.string(&name)))),
    intrinsic("$mentions", mentions),
    intrinsic("$dispatchesItself", |vm, call| vm.to_text(call.arg(0)).map(|name| vm.dispatches_itself(&name).into())),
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

impl Vm<'_> {
    pub fn entry_of(&self, function: Value) -> Option<Value> {
        self.object(function.as_object()?).properties.get(Key::Symbol(id::ENTRY))?.slot.data()
    }

    fn offer(&mut self, function: Value, name: Option<String>) {
        let code = function.as_object().and_then(|function| self.code_behind(function));
        if let Some(code) = code.filter(|&code| *self.program.origin(code) == UnitOrigin::Own) {
            self.handovers.escaped.entry(code).or_insert(Delivery { queue: Queue::Event, name, ..Delivery::later() });
        }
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

    /// `click()` or `dispatchEvent` on an unknown, which may be inside any element that has a listener.
    pub(in crate::host) fn dispatch_at_unknown(&mut self) -> Completion<Option<Value>> {
        if self.host == Host::Browser {
            let (listening, method) =
                (self.get_named(id::INTRINSICS.into(), "$listening")?, self.key("releaseOffered"));
            self.invoke(listening, method, &[])?;
        }
        Ok(None)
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
        let Some(event) = globals::window_event_of(&name) else { return Ok(false) };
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
}
