//! The table of library models.

use looplens_analysis::{FileKind, Options};

use super::{check, check_with};

#[test]
fn a_server_listens_before_it_serves_from_the_poll_phase() {
    check(
        r#"
const server = require("http").createServer(() => {
  setTimeout(() => console.log("timer")); //~ request #3 timer 1ms
  setImmediate(() => console.log("immediate")); //~ request #2 immediate
  process.nextTick(() => console.log("tick")); //~ request #1 nextTick
});
server.listen(80, () => console.log("listening")); //~ #2 after server.listen
console.log("starting"); //~ #1 sync
"#,
    );
}

#[test]
fn routes_go_by_method_and_path() {
    check(
        r#"
const app = require("express")();
app.get("/orders/:id", require("guard")(async (req) => {
  console.log("asked"); //~ GET /orders/:id #1 sync
  console.log(await req.load()); //~ GET /orders/:id #2 after req.load
}));
app.route("/cart").put(() => {
  console.log("a"); //~ PUT /cart #1 sync
  console.log("b"); //~ PUT /cart #2 sync
});
app.use((error, req, res, next) => {
  console.log("c"); //~ error handler #1 sync
  console.log("d"); //~ error handler #2 sync
});
"#,
    );
}

#[test]
fn a_router_does_not_run_its_handlers_at_once() {
    check(
        r#"
require("fastify")().route({ method: "GET", url: "/", handler: () => console.log("fastify") });
new (require("hono").Hono)().get("/", () => console.log("hono"));
new (require("@koa/router"))().get("/", () => console.log("koa"));
queueMicrotask(() => console.log("microtask")); //~ #1 microtask
"#,
    );
}

#[test]
fn an_application_that_is_called_directly_runs_its_handlers_at_once() {
    for (app, call) in [
        (r#"new (require("hono").Hono)()"#, r#"app.request("/")"#),
        (r#"require("express")()"#, "app(process.request, process.response)"),
    ] {
        check(&format!(
            r#"
const app = {app};
app.get("/", () => console.log("handled"));
{call};
console.log("asked"); //~ #1~2 sync
"#
        ));
    }
}

#[test]
fn some_events_of_servers_are_synchronous() {
    for (emitter, event, call) in [
        (r#"require("express")()"#, "mount", r#"require("express")().use(emitter)"#),
        (r#"require("socket.io")()"#, "new_namespace", r#"emitter.of("/chat")"#),
        (r#"require("socket.io")().client"#, "disconnect", "emitter.disconnectSockets()"),
    ] {
        check(&format!(
            r#"
const emitter = {emitter};
emitter.on("{event}", () => console.log("heard"));
{call};
console.log("called"); //~ #1~2 sync
"#
        ));
    }
}

#[test]
fn a_message_may_come_in_the_packet_that_opens_a_socket() {
    check(
        r#"
const socket = new (require("ws").WebSocket)("ws://localhost");
socket.on("open", () => {
  socket.on("message", () => console.log("message"));
  queueMicrotask(() => console.log("opened")); //~ open on socket #1~2 microtask
});
"#,
    );
}

#[test]
fn search_parameters_change_their_url() {
    check(
        r#"
const address = new (require("url").URL)("http://localhost");
if (!address.search) {
  address.searchParams.set("page", "2");
  if (address.search) console.log("changed"); //~ #1? sync
}
"#,
    );
}

#[test]
fn some_renderers_call_components_at_once() {
    for (import, call) in [
        (r#"{ renderToString } from "react-dom/server""#, "renderToString(<App />)"),
        (r#"{ render } from "@testing-library/react""#, "render(<App />)"),
        (r#"{ render } from "react-dom""#, "render(<App />, document.body)"),
        (r#"{ flushSync } from "react-dom""#, "flushSync(() => window.root.render(<App />))"),
    ] {
        let source = format!(
            r#"
import {import};
const App = () => console.log("rendered");
{call};
console.log("after"); //~ #1~2 sync
"#
        );
        check_with(FileKind::Jsx, &Options::default(), &source);
    }
}

#[test]
fn a_child_may_render_before_its_parents_microtasks() {
    check_with(
        FileKind::Jsx,
        &Options::default(),
        r#"
const Child = () => console.log("child");
export function Parent() {
  queueMicrotask(() => console.log("microtask")); //~ Parent #1~2 microtask
  return <Child />;
}
"#,
    );
}

#[test]
fn a_get_that_is_not_a_route_may_call_back_at_once() {
    check(
        r#"
require("express")().locals.cache.get("key", () => console.log("cached"));
console.log("asked"); //~ #1~2 sync
"#,
    );
}

#[test]
fn work_in_the_thread_pool_is_io() {
    check(
        r#"
require("crypto").pbkdf2("a", "b", 1, 8, "sha1", () => console.log("hashed")); //~ #2 io
queueMicrotask(() => console.log("microtask")); //~ #1 microtask
"#,
    );
}

#[test]
fn a_child_process_calls_back_once_in_a_later_task() {
    check(
        r#"
require("child_process").exec("ls", () => console.log("listed")); //~ #2 after exec
queueMicrotask(() => console.log("microtask")); //~ #1 microtask
"#,
    );
}

#[test]
fn closing_readline_may_emit_at_once() {
    check(
        r#"
const lines = require("readline").createInterface({ input: process.stdin });
lines.on("close", () => console.log("closed")); //~ #2~3?
console.log("open"); //~ #1 sync
lines.close();
console.log("after"); //~ #2~3 sync
"#,
    );
}

#[test]
fn a_socket_names_its_listeners() {
    check(
        r#"
new (require("ws").WebSocketServer)().on("connection", (socket) => {
  socket.on("message", () => {
    console.log("a"); //~ message on socket #1 sync
    console.log("b"); //~ message on socket #2 sync
  });
  queueMicrotask(() => console.log("connected")); //~ connection listener #1 microtask
});
"#,
    );
}

#[test]
fn react_runs_effects_after_the_render() {
    check(
        r#"
import { useCallback, useEffect, useMemo, useState } from "react";
export function Clock() {
  const [, setTime] = useState(0);
  useEffect(() => {
    console.log("a"); //~ effect #1 sync
    setTime(1);
    console.log("b"); //~ effect #2 sync
    return () => {
      console.log("c"); //~ cleanup #1 sync
      console.log("d"); //~ cleanup #2 sync
    };
  }, []);
  useMemo(() => console.log("memo"), []); //~ Clock #1? sync
  const reset = useCallback(() => {
    console.log("e"); //~ reset #1 sync
    console.log("f"); //~ reset #2 sync
  }, []);
  console.log("rendered"); //~ Clock #2 sync
  return reset;
}
"#,
    );
}

#[test]
fn a_function_of_the_same_name_is_not_a_library() {
    check(
        r#"
const useEffect = (effect) => effect();
const test = (title, body) => body();
useEffect(() => console.log("effect")); //~ #1 sync
test("title", () => console.log("test")); //~ #2 sync
"#,
    );
}

#[test]
fn a_router_with_fifty_handlers_is_complete() {
    let mut source = String::from(r#"const app = require("express")(), db = require("db");"#);
    for n in 0..50 {
        source += &format!(
            r#"
app.get("/{n}", async () => {{ console.log("a"); try {{ await db.get(); }} catch {{ console.log("b"); }} }});"#
        );
        source += &format!(r#" //~ GET /{n} #1 sync //~ GET /{n} #2? on error"#);
    }
    check(&source);
}

#[test]
fn a_function_given_twice_is_called_for_each() {
    check(
        r#"
const { exec } = require("child_process");
const report = () => console.log("ran"); //~ #1,2 io
exec("a", report);
exec("b", report);
"#,
    );
}

#[test]
fn a_function_given_for_later_can_be_given_for_now() {
    check(
        r#"
const lib = require("lib");
let calls = 0;
const count = () => calls++;
lib.onchange = count;
lib.run(count);
if (calls) console.log("called"); //~ #1? sync
"#,
    );
}

#[test]
fn an_inherited_method_may_call_the_subclass_at_once() {
    check(
        r#"
const { Server } = require("lib");
let started = false;
class Mine extends Server {
  onStart() { started = true; }
}
const server = new Mine();
if (started) console.log("too soon"); //~ never
server.start();
if (started) console.log("started");  //~ #1? sync
"#,
    );
}

#[test]
fn a_console_method_with_an_unknown_name_may_print() {
    check(
        r#"
const { level } = require("settings");
console[level]("first"); //~ #1? sync
console.log("second");   //~ #2 sync
"#,
    );
}

#[test]
fn no_random_bytes_come_at_once() {
    check(
        r#"
require("crypto").randomBytes(0, () => console.log("filled")); //~ #1 sync
console.log("asked"); //~ #2 sync
"#,
    );
}

#[test]
fn versions_of_react_differ_on_a_transition_that_throws() {
    check(
        r#"
import { startTransition } from "react";
try {
  startTransition(() => { throw new Error("failed"); });
  console.log("reported"); //~ #1? sync
} catch {}
"#,
    );
}
