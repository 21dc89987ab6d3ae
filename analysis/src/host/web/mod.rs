//! The web platform's interfaces that Node shares with browsers.

use super::intrinsics::intrinsic;
use crate::Host;
use crate::builtins::{Hosts, Member, Prelude, Table, id};
use crate::machine::{Call, Completion, Kind, Value, Vm};

static EVENTS: Prelude = Prelude::new(include_str!("events.js"));
static ABORT: Prelude = Prelude::new(include_str!("abort.js"));
static EXCEPTION: Prelude = Prelude::new(include_str!("exception.js"));
static FETCH: Prelude = Prelude::new(include_str!("fetch.js"));
static PERFORMANCE: Prelude = Prelude::new(include_str!("performance.js"));

pub static TABLES: &[Table] = &[
    Table::extend(
        id::GLOBAL,
        &[Member::On(
            Hosts::MODERN,
            &[
                Member::Scripts(&EVENTS, "EventTarget Event CustomEvent"),
                Member::Scripts(&ABORT, "AbortController AbortSignal"),
                Member::Scripts(&EXCEPTION, "DOMException"),
                Member::Scripts(&FETCH, "fetch"),
                Member::Scripts(&PERFORMANCE, "performance"),
            ],
        )],
    ),
    Table::extend(
        id::INTRINSICS,
        &[
            Member::Scripts(&EVENTS, "$events"),
            Member::Scripts(&ABORT, "$whenAborted"),
            Member::Scripts(&EXCEPTION, "$domException"),
            intrinsic("$inBrowser", |vm, _| Ok((vm.host == Host::Browser).into())),
            intrinsic("$hasPromptJobs", |vm, _| Ok(vm.state.event_loop.has_jobs_before_io().into())),
            intrinsic("$userData", user_data),
        ],
    ),
];

/// `$userData()` makes a record for the part of a model that follows the rules of the program's own data: runs that
/// differ in it can merge, and it is unknown in a function's own timeline.
fn user_data(vm: &mut Vm, _: &Call) -> Completion {
    Ok(Value::Object(vm.alloc(None, Kind::Plain)))
}
