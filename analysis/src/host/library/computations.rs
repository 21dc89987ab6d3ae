//! Calls that run none of the program's code and change none of its data.

use super::{Modelled, Use};
use crate::Host;
use crate::builtins::id;
use crate::host::node::is_import_meta;
use crate::machine::{Origin, Types, Unknown, Value, Vm};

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

/// `Buffer.from("text")` is a chunk that streams can follow.
pub fn buffer_of_text(vm: &mut Vm, used: &Use) -> Modelled {
    let [text @ Value::String(_)] = used.call.args[..] else { return Ok(None) };
    if vm.host == Host::Browser || used.call.new_target.is_some() {
        return Ok(None);
    }
    let (chunks, from) = (vm.get_named(id::INTRINSICS.into(), "$chunks")?, vm.key("from"));
    vm.invoke(chunks, from, &[text]).map(Some)
}
