//! A browser: its loop, its globals, and a small DOM.

mod demonstration;
mod dom;
mod intrinsics;
mod listeners;
mod source_text;
mod tasks;

pub(super) use demonstration::words;
pub use dom::TABLES as DOM;

use crate::builtins::{Hosts, Member, Prelude, Table, id};

static WINDOW: Prelude = Prelude::with_state(include_str!("window.js"));
static LISTENING: Prelude = Prelude::with_state(include_str!("listening.js"));
static MESSAGES: Prelude = Prelude::new(include_str!("messages.js"));
static FRAMES: Prelude = Prelude::with_state(include_str!("frames.js"));
static SCHEDULER: Prelude = Prelude::with_state(include_str!("scheduler.js"));
static REQUEST: Prelude = Prelude::new(include_str!("request.js"));
static SERVICES: Prelude = Prelude::new(include_str!("services.js"));
static STORAGE: Prelude = Prelude::with_state(include_str!("storage.js"));

const GLOBALS: &[Member] = &[
    Member::Object("window", id::GLOBAL),
    Member::Object("self", id::GLOBAL),
    Member::Tag("Window"),
    Member::Scripts(&WINDOW, "addEventListener removeEventListener dispatchEvent reportError event"),
    Member::Scripts(&MESSAGES, "postMessage MessageChannel"),
    Member::Scripts(&FRAMES, "requestAnimationFrame cancelAnimationFrame requestIdleCallback cancelIdleCallback"),
    Member::Scripts(&SCHEDULER, "scheduler"),
    Member::Scripts(&REQUEST, "XMLHttpRequest"),
    Member::Scripts(&SERVICES, "alert confirm prompt getComputedStyle"),
    Member::Scripts(&STORAGE, "localStorage sessionStorage"),
    Member::Scripts(&SERVICES, "ResizeObserver IntersectionObserver"),
    Member::Scripts(&SERVICES, "MouseEvent KeyboardEvent PointerEvent FocusEvent InputEvent"),
    Member::Scripts(&dom::NODES, "document"),
    Member::Scripts(&dom::OBSERVERS, "MutationObserver"),
];

const MODULES: &[Member] = &[Member::Scripts(&WINDOW, "$window"), Member::Scripts(&LISTENING, "$listening")];

pub static TABLES: &[Table] = &[
    Table::extend(id::GLOBAL, &[Member::On(Hosts::BROWSER, GLOBALS)]),
    Table::extend(
        id::INTRINSICS,
        &[
            Member::On(Hosts::BROWSER, MODULES),
            Member::On(Hosts::BROWSER, intrinsics::MEMBERS),
            Member::On(Hosts::BROWSER, listeners::MEMBERS),
            Member::On(Hosts::BROWSER, source_text::MEMBERS),
            Member::On(Hosts::BROWSER, dom::MEMBERS),
        ],
    ),
];
