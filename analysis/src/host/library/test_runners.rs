//! Jest, Vitest, Mocha and `node:test`: what `test_runners.js` needs of the machine.

use super::{Modelled, Use, names};
use crate::Queue;
use crate::builtins::{Member, Prelude, Table, id};
use crate::machine::{Attributes, Call, Completion, Continuation, Delivery, Halt, Key, Origin, Timing, Value, Vm};

static RUNNERS: Prelude = Prelude::with_state(include_str!("test_runners.js"));

pub const GLOBALS: &str = "describe context suite it test before after beforeAll afterAll beforeEach afterEach";

pub static TABLES: &[Table] = &[
    Table::extend(id::PACKAGES, &[Member::Scripts(&RUNNERS, "vitest mocha @jest/globals node:test")]),
    Table::extend(
        id::INTRINSICS,
        &[
            Member::Scripts(&RUNNERS, "$testGlobals"),
            Member::aware("$runAs", 0, run_as),
            Member::aware("$soon", 0, soon),
            Member::aware("$mayRunWhole", 0, may_run_whole),
            Member::aware("$overlook", 0, overlook),
            Member::aware("$isBusy", 0, is_busy),
        ],
    ),
];

/// Sends `test(…)` or `test.skip(…)` on a global that the file does not declare to the model of a runner.
pub fn forward(vm: &mut Vm, used: &Use) -> Modelled {
    let is_package = |origin| matches!(origin, Origin::Named(_));
    let takes_function = used.call.args.iter().any(|&arg| vm.is_callable(arg));
    if is_package(used.callee.origin) || vm.origin_of(used.call.this).is_some_and(is_package) {
        return Ok(None);
    }
    let globals = vm.get_named(id::INTRINSICS.into(), "$testGlobals")?;
    let mut target = vm.get_named(globals, used.library)?;
    if used.member != used.library {
        target = vm.get_named(target, used.member)?;
    }
    let fits = vm.is_callable(target) && (takes_function || used.member == "each");
    fits.then(|| vm.tail_call(target, Value::Undefined, &used.call.args, Continuation::Push)).transpose()
}

/// `jest.mock`: the user's own files are not what the test imports.
pub fn mock(vm: &mut Vm, used: &Use) -> Modelled {
    if !vm.imported_files().is_empty() {
        // The simulation starts again with imports left unseen.
        return Err(vm.unsupported("a mocked import"));
    }
    vm.surroundings.leave_imports_unseen = true;
    vm.escape(used.call.arg(1), &Delivery::apart()).map(|()| Some(Value::Undefined))
}

/// `$runAs(f, name, entry)`: the timeline of `f` has this name and, given an entry, starts with `entry.enter()`.
fn run_as(vm: &mut Vm, call: &Call) -> Completion {
    let name = vm.to_text(call.arg(1))?;
    names::name_function(vm, call.arg(0), &name);
    if let (Value::Object(function), Value::Object(_)) = (call.arg(0), call.arg(2)) {
        vm.put_with(function, Key::Symbol(id::ENTRY), call.arg(2), Attributes::empty());
    }
    Ok(Value::Undefined)
}

/// `$soon(f)` calls `f` once, between any two later jobs.
fn soon(vm: &mut Vm, call: &Call) -> Completion {
    let function = vm.require_object(call.arg(0))?;
    // In a test's own timeline, its body reads as that of any other function.
    let queue = if vm.state.event_loop.started_by_unseen_code { Queue::Sync } else { Queue::Task };
    let delivery = Delivery { timing: Timing::Job, queue, once: true, ..Delivery::later() };
    vm.await_unseen_call(function, &delivery, 1, true);
    // It is the runner that waits, and no call in the file.
    if let Some(cause) = vm.causes.last_mut() {
        cause.site = None;
    }
    Ok(Value::Undefined)
}

/// `$isBusy()`: the program has left work behind.
fn is_busy(vm: &mut Vm, _: &Call) -> Completion {
    let event_loop = &vm.state.event_loop;
    Ok((event_loop.pending_jobs() > event_loop.unseen.len() || event_loop.unseen.contexts().next().is_some()).into())
}

/// `$overlook(error)`: a failure of unseen code that only the runner sees does not count.
fn overlook(vm: &mut Vm, call: &Call) -> Completion {
    if vm.state.unseen_error == Some(call.arg(0)) { Err(vm.halt(Halt::Dropped)) } else { Ok(Value::Undefined) }
}

/// `$mayRunWhole()` is false once running a file's tests in a row has proved too much for the top level.
fn may_run_whole(vm: &mut Vm, _: &Call) -> Completion {
    vm.handovers.ran_tests_whole = !vm.surroundings.leave_tests_unordered;
    Ok(vm.handovers.ran_tests_whole.into())
}
