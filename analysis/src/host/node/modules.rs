//! Node's globals and built-in modules. A module that is not listed here is an unseen library.

use crate::builtins::{Hosts, Member, Prelude, Table, id};
use crate::machine::{Call, Completion, Halt, Vm};
use crate::trace::Ending;

static ASSERT: Prelude = Prelude::new(include_str!("assert.js"));
static ASYNC_HOOKS: Prelude = Prelude::new(include_str!("async_hooks.js"));
static ERRORS: Prelude = Prelude::new(include_str!("errors.js"));
static EVENTS: Prelude = Prelude::new(include_str!("events.js"));
static EVENT_PROMISES: Prelude = Prelude::new(include_str!("event_promises.js"));
static FS: Prelude = Prelude::new(include_str!("fs.js"));
static LISTENERS: Prelude = Prelude::new(include_str!("listeners.js"));
static PERF_HOOKS: Prelude = Prelude::new(include_str!("perf_hooks.js"));
static PORTS: Prelude = Prelude::with_state(include_str!("ports.js"));
static PROCESS_EVENTS: Prelude = Prelude::with_state(include_str!("process.js"));
static TIMERS: Prelude = Prelude::new(include_str!("timers.js"));
static UTIL: Prelude = Prelude::new(include_str!("util.js"));

static CHUNKS: Prelude = Prelude::new(include_str!("streams/chunks.js"));
static ITERATION: Prelude = Prelude::new(include_str!("streams/iteration.js"));
static LIFE: Prelude = Prelude::new(include_str!("streams/life.js"));
static PIPELINE: Prelude = Prelude::new(include_str!("streams/pipeline.js"));
static PIPES: Prelude = Prelude::new(include_str!("streams/pipes.js"));
static READABLE: Prelude = Prelude::new(include_str!("streams/readable.js"));
static STREAM: Prelude = Prelude::new(include_str!("streams/module.js"));
static WRITABLE: Prelude = Prelude::new(include_str!("streams/writable.js"));

pub static TABLES: &[Table] = &[
    Table::object(
        id::PROCESS,
        &[
            Member::aware("exit", 1, exit),
            Member::Scripts(
                &PROCESS_EVENTS,
                "on once off emit addListener removeListener removeAllListeners listeners",
            ),
            Member::Scripts(&PROCESS_EVENTS, "prependListener prependOnceListener listenerCount setMaxListeners"),
            Member::Scripts(&PROCESS_EVENTS, "emitWarning exitCode hrtime uptime"),
            Member::Unmodelled("constructor argv env stdin stdout stderr versions"),
            Member::Tag("process"),
        ],
    )
    .partial("process"),
    Table::extend(
        id::GLOBAL,
        &[
            Member::On(
                Hosts::ANY_NODE,
                &[Member::Object("process", id::PROCESS), Member::Object("global", id::GLOBAL), Member::Tag("global")],
            ),
            Member::On(Hosts::NODE, &[Member::Scripts(&PORTS, "MessageChannel MessagePort")]),
        ],
    ),
    Table::dictionary(
        id::NODE_MODULES,
        &[
            Member::Object("process", id::PROCESS),
            Member::Object("console", id::CONSOLE),
            Member::Scripts(&ASSERT, "assert"),
            Member::Scripts(&EVENTS, "events"),
            Member::Scripts(&FS, "fs"),
            Member::Scripts(&PERF_HOOKS, "perf_hooks"),
            Member::Scripts(&TIMERS, "timers"),
            Member::Scripts(&UTIL, "util"),
            Member::On(
                Hosts::NODE,
                &[
                    Member::Scripts(&ASSERT, "assert/strict"),
                    Member::Scripts(&ASYNC_HOOKS, "async_hooks"),
                    Member::Scripts(&FS, "fs/promises"),
                    Member::Scripts(&PORTS, "worker_threads"),
                    // Node 10's streams keep different time.
                    Member::Scripts(&STREAM, "stream stream/promises"),
                    Member::Scripts(&TIMERS, "timers/promises"),
                ],
            ),
        ],
    ),
    // What these files take from each other.
    Table::extend(
        id::INTRINSICS,
        &[Member::On(
            Hosts::ANY_NODE,
            &[
                Member::Scripts(&ERRORS, "$nodeError $abortError $requireFunction"),
                Member::Scripts(&EVENTS, "$EventEmitter"),
                Member::Scripts(&EVENT_PROMISES, "$nextEvent $eachEvent"),
                Member::Scripts(&LISTENERS, "$giveListeners $listenersOf"),
                Member::Scripts(&PROCESS_EVENTS, "$watchProcess $warnOfDelay"),
                Member::Scripts(&TIMERS, "$timerPromises"),
                Member::Scripts(&CHUNKS, "$chunks $Buffer"),
                Member::Scripts(&ITERATION, "$iterateStream $streamFrom $streamOwnFile"),
                Member::Scripts(&LIFE, "$streams"),
                Member::Scripts(&PIPELINE, "$pipelines"),
                Member::Scripts(&PIPES, "$pipes"),
                Member::Scripts(&READABLE, "$readable"),
                Member::Scripts(&WRITABLE, "$writable"),
            ],
        )],
    ),
];

fn exit(vm: &mut Vm, call: &Call) -> Completion {
    vm.emit_exit(call.args.first().copied())?;
    Err(vm.halt(Halt::End(Ending::Exit)))
}
