//! The table of library models.

use super::check;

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
