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
