//! Vue 2 and 3: the scheduler, reactivity, and as much of a component as decides the order of its code.

mod clues;
mod held;

use rustc_hash::FxHashSet;

use super::browser::words;
use super::intrinsics::intrinsic;
use super::{Action, Context, Job};
use crate::builtins::{Hosts, Member, Native, Prelude, Table, id};
use crate::machine::{Call, Completion, Delivery, Key, ObjId, Value, Vm};
use crate::trace::UnitOrigin;
use crate::{FileKind, Queue};

static API: Prelude = Prelude::with_state(include_str!("api.js"));
static SCHEDULER: Prelude = Prelude::with_state(include_str!("scheduler.js"));
static REACTIVITY: Prelude = Prelude::with_state(include_str!("reactivity.js"));
static WATCHERS: Prelude = Prelude::new(include_str!("watchers.js"));
static DEFINITION: Prelude = Prelude::new(include_str!("definition.js"));
static COMPONENT: Prelude = Prelude::new(include_str!("component.js"));
static TEMPLATE: Prelude = Prelude::new(include_str!("template.js"));

static MOUNT_SETUP: Native = Native::new("", 0, |vm, _| vm.call_vue("mountSetup", &[])).aware();

const INTRINSICS: &[Member] = &[
    Member::Scripts(&API, "$vue"),
    Member::Scripts(&SCHEDULER, "$vueScheduler"),
    Member::Scripts(&REACTIVITY, "$reactivity"),
    Member::Scripts(&WATCHERS, "$watchers"),
    Member::Scripts(&DEFINITION, "$definition"),
    Member::Scripts(&COMPONENT, "$component"),
    Member::Scripts(&TEMPLATE, "$template"),
    intrinsic("$vueVersion", clues::version),
    intrinsic("$isComponentFile", |vm, _| Ok((vm.request.kind == FileKind::Vue).into())),
    intrinsic("$isSettingUp", |vm, _| {
        let top_level = vm.state.frames.first().filter(|frame| frame.code.at.index == 0 && !frame.code.is_async);
        Ok(top_level.is_some_and(|frame| Some(frame.code.at.unit) == vm.surroundings.setup_script).into())
    }),
    intrinsic("$fileTemplate", |vm, _| Ok(vm.file_template().map_or(Value::Undefined, |text| vm.string(&text)))),
    intrinsic("$hasWord", |vm, call| {
        let (text, wanted) = (vm.to_text(call.arg(0))?, vm.to_text(call.arg(1))?);
        vm.charge(text.len() / 32)?;
        Ok(words(&text).any(|word| word == &*wanted).into())
    }),
    intrinsic("$heldParts", held::held_parts),
    intrinsic("$isCounting", clues::is_counting),
    intrinsic("$mayChangeWhatItReads", clues::may_change_what_it_reads),
    intrinsic("$watchedName", clues::watched_name),
    intrinsic("$writtenKeys", written_keys),
    intrinsic("$writtenName", clues::written_name),
];

pub static TABLES: &[Table] = &[
    Table::extend(id::GLOBAL, &[Member::On(Hosts::BROWSER, &[Member::Scripts(&API, "Vue")])]),
    Table::extend(id::PACKAGES, &[Member::On(Hosts::BROWSER, &[Member::Scripts(&API, "vue")])]),
    Table::extend(id::INTRINSICS, &[Member::On(Hosts::BROWSER, INTRINSICS)]),
];

/// `$writtenKeys(object)` lists the names that an object is known to have, though a spread may have added others.
fn written_keys(vm: &mut Vm, call: &Call) -> Completion {
    let object = vm.require_object(call.arg(0))?;
    let name = |(key, _): &(Key, _)| if let Key::Name(name) = *key { Some(Value::String(name)) } else { None };
    let names = vm.object(object).properties.entries().iter().filter_map(name).collect();
    Ok(vm.new_array(names).into())
}

impl Vm<'_> {
    fn call_vue(&mut self, name: &str, args: &[Value]) -> Completion {
        let (vue, method) = (self.get_named(id::INTRINSICS.into(), "$vue")?, self.key(name));
        self.invoke(vue, method, args)
    }

    /// The text of a component or a page, less its scripts.
    fn file_template(&self) -> Option<String> {
        let mut rest =
            Some(self.request.text).filter(|_| matches!(self.request.kind, FileKind::Vue | FileKind::Html))?;
        let mut template = String::new();
        for unit in self.program.units.iter().take_while(|unit| unit.origin == UnitOrigin::Own) {
            let (script, passed) = (unit.code.functions[0].span.range(), self.request.text.len() - rest.len());
            template += rest.get(..script.start.checked_sub(passed)?)?;
            rest = rest.get(script.end - passed..)?;
        }
        Some(template + rest)
    }

    /// A `<script setup>` is its component's `setup`, so the component mounts before any microtask runs.
    pub(super) fn mount_after_setup(&mut self, unit: u32) {
        let top_level = &self.program.units[unit as usize].code.functions[0];
        if self.surroundings.setup_script == Some(unit) && !top_level.is_async {
            let callback = self.new_native(&MOUNT_SETUP, Value::Undefined).into();
            let action = Action::Call { callback, this: Value::Undefined, args: Box::default() };
            self.state.event_loop.microtasks.push_front(Job { action, context: Context::default() });
        }
    }

    /// Vue now holds a component file's options, and the functions that its template names.
    pub(super) fn release_component(&mut self) -> Completion<()> {
        if self.request.kind != FileKind::Vue {
            return Ok(());
        }
        for exports in self.own_exports()? {
            if let options @ Value::Object(_) = self.get_named(exports, "default")? {
                self.call_vue("describe", &[options])?;
            }
        }
        let (Some(unit), Some(template)) = (self.surroundings.setup_script, self.file_template()) else {
            return Ok(());
        };
        let named: FxHashSet<&str> = words(&template).collect();
        let is_handler = |&function: &ObjId| {
            self.closure(function).is_some_and(|closure| {
                let code = self.program.function(closure.code);
                self.program.locate(closure.code).unit == unit && code.parent == Some(0) && named.contains(&*code.name)
            })
        };
        let handlers: Vec<ObjId> = self.state.heap.ids_from(id::COUNT).filter(is_handler).collect();
        let delivery = Delivery { queue: Queue::Event, ..Delivery::apart() };
        handlers.into_iter().try_for_each(|handler| self.escape(handler.into(), &delivery))
    }
}
