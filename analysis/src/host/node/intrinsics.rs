//! The `$` functions on which Node's modules are written.

use crate::Host;
use crate::builtins::{Hosts, Member, Table, id};
use crate::host::intrinsics::intrinsic;
use crate::host::library;
use crate::host::timers::MS;
use crate::machine::{Attributes, Call, Completion, Key, Operand, Origin, Types, Unknown, Value, Vm};

pub static TABLES: &[Table] = &[Table::extend(
    id::INTRINSICS,
    &[
        Member::On(Hosts::NODE, &[Member::Number("$nodeVersion", 24.0)]),
        Member::On(Hosts::NODE10, &[Member::Number("$nodeVersion", 10.0)]),
        intrinsic("$listenersIn", listeners_in),
        intrinsic("$keepListeners", keep_listeners),
        intrinsic("$awaitsEvent", awaits_event),
        intrinsic("$isInherited", is_inherited),
        intrinsic("$hasUnseenCode", |vm, _| {
            Ok((vm.state.event_loop.used_unseen_code || vm.surroundings.shares_globals).into())
        }),
        intrinsic("$unknownOf", unknown_of),
        intrinsic("$stall", stall),
        intrinsic("$ownFileSize", own_file_size),
        intrinsic("$byteLength", |vm, call| Ok(vm.to_text(call.arg(0))?.len().into())),
        intrinsic("$hasElements", has_elements),
    ],
)];

/// `$listenersIn(value)`: those that it or a prototype keeps, if any.
fn listeners_in(vm: &mut Vm, call: &Call) -> Completion {
    Ok(call.arg(0).as_object().and_then(|id| vm.inherited_data(id, Key::Symbol(id::LISTENERS))).unwrap_or_default())
}

/// `$keepListeners(emitter, listeners, onEscape)` makes any object an emitter.
fn keep_listeners(vm: &mut Vm, call: &Call) -> Completion {
    let emitter = vm.require_object(call.arg(0))?;
    vm.put_with(emitter, Key::Symbol(id::LISTENERS), call.arg(1), Attributes::empty());
    vm.put_with(emitter, Key::Symbol(id::ON_ESCAPE), call.arg(2), Attributes::empty());
    Ok(Value::Undefined)
}

/// `$awaitsEvent(listener, type)`
fn awaits_event(vm: &mut Vm, call: &Call) -> Completion {
    let name = library::listener_name(vm, call.arg(1));
    if let Some(note) = library::note_on(vm, call.arg(0)) {
        note.awaits_event = true;
        note.name.get_or_insert(name);
    }
    Ok(Value::Undefined)
}

/// `$isInherited(object)`: an earlier timeline made it, so others may have changed it since.
fn is_inherited(vm: &mut Vm, call: &Call) -> Completion {
    Ok(call.arg(0).as_object().is_some_and(|id| id.index() < vm.state.inherited).into())
}

/// `$unknownOf(library)` is an unknown object to which that library's rows apply.
fn unknown_of(vm: &mut Vm, call: &Call) -> Completion {
    let name = vm.to_text(call.arg(0))?;
    let (types, library) = (Types::OBJECT | Types::NOT_THENABLE, Some(vm.strings.intern(&name)));
    Ok(vm.described(Unknown { types, origin: Origin::Fresh, library, member: None }))
}

fn is_named(vm: &mut Vm, value: Value, name: &str) -> bool {
    vm.origin_of(value) == Some(Origin::Named(vm.strings.intern(name)))
}

pub fn is_import_meta(vm: &mut Vm, value: Value, property: &str) -> bool {
    let Some(Origin::Member { of: Operand::Unknown(holder), key, .. }) = vm.origin_of(value) else { return false };
    key == vm.key(property) && is_named(vm, Value::Unknown(holder), "import.meta")
}

/// `$ownFileSize(path)`: the size of the running script if the path is its own, which makes it sure to exist.
fn own_file_size(vm: &mut Vm, call: &Call) -> Completion {
    let is_own = is_named(vm, call.arg(0), "__filename") || is_import_meta(vm, call.arg(0), "filename");
    let unit = vm.user_site().filter(|_| is_own).map(|site| &vm.program.units[site.unit as usize]);
    Ok(unit.map_or(Value::Undefined, |unit| unit.text.len().into()))
}

/// `$hasElements(object)`: the program has stored something under an index.
fn has_elements(vm: &mut Vm, call: &Call) -> Completion {
    let object = vm.require_object(call.arg(0))?;
    Ok(vm.object(object).properties.entries().iter().any(|entry| matches!(entry.0, Key::Index(_))).into())
}

/// `$stall()`: Node is loading a large module of its own, which upsets the timers that are nearly due.
fn stall(vm: &mut Vm, _: &Call) -> Completion {
    const LONGEST_STALL: i64 = 200 * MS;
    let event_loop = &mut vm.state.event_loop;
    if event_loop.timers.iter().next().is_some_and(|next| next.deadline < event_loop.clock.now + LONGEST_STALL) {
        event_loop.pass_unknown_time();
    }
    Ok(Value::Undefined)
}

impl Vm<'_> {
    /// Emits the `warning` that an odd timer delay earns.
    pub(in crate::host) fn warn_of_delay(&mut self, delay: f64) -> Completion<()> {
        let name = match self.host {
            _ if delay > f64::from(i32::MAX) => "TimeoutOverflowWarning",
            Host::Node if delay < 0.0 => "TimeoutNegativeWarning",
            Host::Node if delay.is_nan() => "TimeoutNaNWarning",
            _ => return Ok(()),
        };
        let (warn, name) = (self.get_named(id::INTRINSICS.into(), "$warnOfDelay")?, self.string(name));
        self.call(warn, Value::Undefined, &[name]).map(drop)
    }
}
