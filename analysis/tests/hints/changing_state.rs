//! What a function cannot rely on, since earlier calls or its caller may have changed it.

use crate::check;

#[test]
fn a_function_keeps_properties_between_calls() {
    check(
        r#"
export function init() {
  console.log("start");                //~ init #1 sync
  if (init.done) console.log("again"); //~ init #2? sync
  init.done = true;
}
"#,
    );
}

#[test]
fn what_looks_like_a_read_may_change_a_constant() {
    check(
        r#"
const cache = { hits: 0, get() { return ++this.hits; } };
const ids = { last: 0, get next() { return ++this.last; } };
const word = /a/g;
const limits = { most: 3 };
export function use() {
  if (cache.get() > 1) console.log("warm");  //~ use #1? sync
  if (ids.next > 1) console.log("later");    //~ use #2? sync
  if (!word.test("a")) console.log("moved"); //~ use #3? sync
  if (limits.most > 3) console.log("more");  //~ never
}
"#,
    );
}

#[test]
fn a_method_that_another_function_assigns_may_be_another() {
    check(
        r#"
const mode = { isQuiet: () => false };
export function mute() { mode.isQuiet = () => true; }
export function report() {
  console.log("start");                     //~ report #1 sync
  if (mode.isQuiet()) console.log("quiet"); //~ report #2? sync
}
"#,
    );
}

#[test]
fn the_caller_may_use_new() {
    check(
        r#"
export function Shape() {
  console.log("start");                       //~ Shape #1 sync
  if (new.target) console.log("constructed"); //~ Shape #2? sync
}
"#,
    );
}

#[test]
fn a_library_may_be_slow_but_a_timer_is_not_early() {
    check(
        r#"
export function time(job) {
  console.log("start");                                //~ time #1 sync
  const start = Date.now();
  job.run();
  if (Date.now() - start > 100) console.log("slow");   //~ time #2? sync
  setTimeout(() => {
    if (Date.now() - start < 20) console.log("early"); //~ never
  }, 50);
}
"#,
    );
}

#[test]
fn operators_that_need_an_object_may_throw() {
    check(
        r#"
export function has(value) {
  try { "id" in value; } catch { console.log("no object"); }  //~ has #1? on error
  try { delete value.id; } catch { console.log("no value"); } //~ has #2? on error
}
"#,
    );
}

#[test]
fn a_variable_may_still_hold_the_function_that_it_was_left_with() {
    check(
        r#"
let report = () => console.log("default"); //~ run #2? sync
export const replace = (other) => (report = other);
export function run() {
  console.log("start");                    //~ run #1 sync
  report();
  console.log("end");                      //~ run #3 sync
}
"#,
    );
}

#[test]
fn a_list_may_still_hold_the_functions_that_it_was_left_with() {
    check(
        r#"
const hooks = [() => console.log("hook")];
export const add = (hook) => hooks.push(hook);
export function run() {
  console.log("start"); //~ run #1 sync
  for (const hook of hooks) hook();
  console.log("end");   //~ run #2~3 sync
}
"#,
    );
}

#[test]
fn an_export_that_is_handed_over_again_prints_in_that_timeline() {
    check(
        r#"
export function hello() { console.log("hello"); }
const commands = { hello };
export function run(name) {
  console.log("start"); //~ run #1 sync
  commands[name]();
  console.log("end");   //~ run #2~3 sync
}
"#,
    );
}

#[test]
fn a_callback_changes_what_the_listeners_that_it_calls_change() {
    check(
        r#"
import bus from "bus";
let heard = false;
const listeners = [() => (heard = true)];
bus.on(() => listeners.forEach((listener) => listener()));
if (heard) console.log("heard"); //~ #1? sync
"#,
    );
}

#[test]
fn a_callback_changes_the_parts_that_it_takes_out_of_a_constant() {
    check(
        r#"
import bus from "bus";
const store = { user: { visits: 0 }, limits: { most: 3 } };
const jobs = [{ done: false }];
bus.on(() => {
  const { user } = store;
  user.visits = store.limits.most;
  for (const job of jobs) job.done = true;
});
if (store.limits.most) console.log("limit"); //~ #1 sync
if (store.user.visits) console.log("seen");  //~ #2? sync
if (jobs[0].done) console.log("done");       //~ #3? sync
"#,
    );
}

#[test]
fn what_was_known_of_a_variable_ends_when_it_is_assigned() {
    check(
        r#"
let count = 0;
export function list(items) {
  for (const item of items) {
    if (count === 0) count++;
    else console.log("more"); //~ list #1~2+ per item
    console.log("item");      //~ list #1~2+ per item
  }
}
"#,
    );
}
