//! Calls that run none of the program's code and change none of its data.

use super::{Modelled, Use};
use crate::Host;
use crate::builtins::id;
use crate::bytecode::BinaryOp;
use crate::host::node::is_import_meta;
use crate::machine::{Key, Origin, Types, Unknown, Value, Vm};

pub fn compute(vm: &mut Vm, used: &Use, types: Types, takes_time: bool) -> Modelled {
    if used.call.args.iter().any(|&arg| vm.is_callable(arg)) {
        return Ok(None);
    }
    vm.risk_failure()?;
    if takes_time {
        vm.state.event_loop.pass_unknown_time();
    }
    let library = used.callee.library.filter(|_| types.contains(Types::OBJECT));
    Ok(Some(vm.described(Unknown { types: types | Types::NOT_THENABLE, origin: Origin::Fresh, library, member: None })))
}

/// `fileURLToPath(import.meta.url)` is a module's `__filename`.
pub fn own_path(vm: &mut Vm, used: &Use) -> Modelled {
    let is_own = is_import_meta(vm, used.call.arg(0), "url");
    Ok(is_own.then(|| vm.unseen_value("__filename", Types::STRING | Types::TRUTHY)))
}

/// `Buffer.from("text")` is a chunk that streams can follow, and that the other functions of `Buffer` know.
pub fn on_buffers(vm: &mut Vm, used: &Use) -> Modelled {
    let is_modelled = vm.host != Host::Browser && used.call.new_target.is_none();
    let has_known_subject = used.call.args.first().is_some_and(|subject| !subject.is_unknown());
    let Some(name) = used.callee.member.filter(|_| is_modelled && has_known_subject) else { return Ok(None) };
    let functions = vm.get_named(id::INTRINSICS.into(), "$Buffer")?;
    Ok(Some(vm.invoke(functions, Key::Name(name), &used.call.args)?).filter(|&result| result != Value::Undefined))
}

/// `createRequire(import.meta.url)` is the `require` that a module would have had.
pub fn own_require(vm: &mut Vm, used: &Use) -> Modelled {
    let site = vm.user_site().filter(|_| is_import_meta(vm, used.call.arg(0), "url"));
    Ok(site.map(|site| vm.new_require(site.unit).into()))
}

/// `toFixed` on a length of time, where its uncertainty does not show.
pub fn duration_to_fixed(vm: &mut Vm, used: &Use) -> Modelled {
    let Some((least, most)) = vm.bounds_of_duration(used.call.this) else { return Ok(None) };
    let method = vm.key("toFixed");
    let [least, most] = [least, most].map(|bound| vm.invoke(bound.into(), method, &used.call.args));
    let (least, most) = (least?, most?);
    Ok((vm.binary(BinaryOp::StrictEq, least, most)? == Value::Bool(true)).then_some(least))
}
