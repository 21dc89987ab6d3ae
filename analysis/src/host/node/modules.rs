//! Node's globals and built-in modules.

use crate::builtins::{Hosts, Member, Native, Table, id};
use crate::machine::{Call, Completion, Halt, Vm};
use crate::trace::Ending;

pub static TABLES: &[Table] = &[
    Table::object(id::PROCESS, &[Member::Method(Native::new("exit", 1, exit).aware())]).partial("process"),
    Table::extend(
        id::GLOBAL,
        &[Member::On(Hosts::ANY_NODE, &[Member::Object("process", id::PROCESS), Member::Object("global", id::GLOBAL)])],
    ),
    Table::dictionary(
        id::NODE_MODULES,
        &[Member::Object("process", id::PROCESS), Member::Object("console", id::CONSOLE)],
    ),
];

fn exit(vm: &mut Vm, call: &Call) -> Completion {
    vm.emit_exit(call.args.first().copied())?;
    Err(vm.halt(Halt::End(Ending::Exit)))
}
