//! The name of each queue, on each host that has it.

use looplens_analysis::{FileKind, Host, Options};

use crate::{check, check_with};

#[track_caller]
fn check_on(host: Host, source: &str) {
    check_with(FileKind::Js, &Options { host: Some(host), ..Options::default() }, source);
}

#[test]
fn ticks_beat_microtasks_in_commonjs() {
    check(
        r#"
setTimeout(() => console.log("d"), 10);         //~ #4 timer 10ms
Promise.resolve().then(() => console.log("c")); //~ #3 microtask
process.nextTick(() => console.log("b"));       //~ #2 nextTick
console.log("a");                               //~ #1 sync
"#,
    );
}

#[test]
fn microtasks_beat_ticks_in_a_module() {
    check_with(
        FileKind::Mjs,
        &Options::default(),
        r#"
process.nextTick(() => console.log("c")); //~ #3 nextTick
queueMicrotask(() => console.log("a"));   //~ #1 microtask
await null;
console.log("b");                         //~ #2 microtask
"#,
    );
}

#[test]
fn node_runs_io_then_immediates_then_timers() {
    check(
        r#"
require("fs").readFile(__filename, () => {
  setTimeout(() => console.log("c"));        //~ #3 timer 1ms
  setImmediate(() => console.log("b"));      //~ #2 immediate
  console.log("a");                          //~ #1 io
});
process.on("exit", () => console.log("d"));  //~ #4 exit
"#,
    );
}

#[test]
fn node_delivers_messages_before_immediates_and_closes_after() {
    check_on(
        Host::Node,
        r#"
const { port1, port2 } = new MessageChannel();
port1.on("close", () => console.log("c")); //~ #3 close
port1.on("message", () => {
  console.log("a");                        //~ #1 message
  port1.close();
});
port2.postMessage(0);
setImmediate(() => console.log("b"));      //~ #2 immediate
"#,
    );
}

#[test]
fn node_10_runs_no_microtasks_between_immediates() {
    check_on(
        Host::Node10,
        r#"
setImmediate(() => Promise.resolve().then(() => console.log("b"))); //~ #2 microtask
setImmediate(() => console.log("a"));                               //~ #1 immediate
"#,
    );
}

#[test]
fn a_browser_names_each_source_of_tasks() {
    check_on(
        Host::Browser,
        r#"
const { port1, port2 } = new MessageChannel();
setTimeout(() => {
  console.log("a");                                   //~ #1 timer 0ms
  port2.postMessage(0);
});
port1.onmessage = () => {
  console.log("b");                                   //~ #2 message
  requestAnimationFrame(() => {
    console.log("c");                                 //~ #3 frame
    requestIdleCallback(() => {
      console.log("d");                               //~ #4 idle
      scheduler.postTask(() => console.log("e"));     //~ #5 task
    });
  });
};
"#,
    );
}

#[test]
fn a_browser_fires_page_events_as_tasks() {
    check_on(
        Host::Browser,
        r#"
addEventListener("load", () => console.log("c"));                       //~ #3 event
document.addEventListener("DOMContentLoaded", () => console.log("b"));  //~ #2 event
console.log("a");                                                       //~ #1 sync
"#,
    );
}

#[test]
fn a_browser_carries_on_after_an_error() {
    check_on(
        Host::Browser,
        r#"
setTimeout(() => console.log("a"), 5); //~ #1 timer 5ms
throw new Error("boom");
console.log("b");                      //~ never
"#,
    );
}

#[test]
fn a_handled_error_postpones_the_rest_of_the_drain() {
    check(
        r#"
process.on("uncaughtException", () => {});
setImmediate(() => {
  setImmediate(() => console.log("next"));    //~ #1 immediate
  queueMicrotask(() => console.log("micro")); //~ #2 microtask
  throw 1;
});
"#,
    );
    check(
        r#"
process.on("uncaughtException", () => {});
require("fs").stat(__filename, () => console.log("stat")); //~ #1~2 io
process.nextTick(() => { throw 1; });
process.nextTick(() => console.log("tick"));               //~ #1~2 nextTick
"#,
    );
}

#[test]
fn like_prints_of_many_requests_may_all_be_held_back() {
    check(
        r#"
const api = require("api");
for (const id of [1, 2, 3, 4]) {
  api.get(id).then(async () => {
    console.log("got"); //~ #1,2~5,3~6,4~7 after api.get
    await api.save(id);
    console.log("saved"); //~ #2~5,3~6,4~7,8 after api.save
  });
}
"#,
    );
}

#[test]
fn a_timer_has_none_of_the_programs_members() {
    check(
        r#"
const user = { name: "Ada", greet() { console.log(this.name); } }; //~ #1 timer 10ms → undefined
setTimeout(user.greet, 10);
setTimeout(function () { console.log(this._repeat); }, 50);        //~ #2 timer 50ms
"#,
    );
}

#[test]
fn node_says_that_a_timer_was_given_a_result_for_a_callback() {
    check(
        r#"
try {
  setTimeout(undefined, 10);
} catch (error) {
  console.log(error.message.endsWith("Received undefined")); //~ #1 sync → true
}
"#,
    );
}

#[test]
fn a_random_delay_races_only_within_its_bounds() {
    check(
        r#"
setTimeout(() => console.log("job"), 100 + Math.floor(Math.random() * 100)); //~ #2~3 timer
setTimeout(() => console.log("late"), 300);                                  //~ #4 timer 300ms
setTimeout(() => console.log("within"), 150);                                //~ #2~3 timer 150ms
setTimeout(() => console.log("early"), 50);                                  //~ #1 timer 50ms
"#,
    );
}

#[test]
fn a_length_of_time_can_be_rounded_and_limited() {
    check(
        r#"
const start = Date.now();
setTimeout(() => {
  const seconds = (Date.now() - start) / 1000;
  console.log(Math.round(seconds), seconds.toFixed(1));                          //~ #1 timer 2000ms → 2 2.0
  console.log(Math.floor(seconds));                                              //~ #2 timer 2000ms
  setTimeout(() => console.log("rest"), Math.max(0, start + 2500 - Date.now())); //~ #3 timer 500ms
}, 2000);
setTimeout(() => console.log("end"), 3000);                                      //~ #4 timer 3000ms
"#,
    );
}

#[test]
fn the_clock_does_not_go_back_or_move_for_a_loop_that_never_reads_it() {
    check(
        r#"
const calls = [Date.now()];
const now = Date.now();
if (now < calls[0]) console.log("back"); //~ never
while (calls.length > 0 && now - calls[0] > 1000) calls.shift();
console.log(calls.length);               //~ #1 sync → 1
"#,
    );
}
