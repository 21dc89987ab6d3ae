//! Hints inside functions that the top level does not run.

use looplens_analysis::{FileKind, HintOptions, Options};

use crate::{check, check_with, on_big_stack, report};

#[test]
fn an_export_counts_its_own_prints_and_names_its_waits() {
    check(
        r#"
import db from "db";
export async function save(row) {
  console.log("saving");       //~ save #1 sync
  try {
    await db.query(row);
    console.log("saved");      //~ save #2? after db.query
  } catch (error) {
    console.error(error);      //~ save #2? on error
  }
}
"#,
    );
}

#[test]
fn waits_on_unseen_code_race() {
    check(
        r#"
import { audit, db } from "services";
export async function load(id) {
  audit.record(id).then(() => console.log("audited")); //~ load #1~2 after audit.record
  await db.find(id);
  console.log("found");                                //~ load #1~2 after db.find
}
"#,
    );
}

#[test]
fn a_wait_for_several_is_named_by_its_combinator() {
    check(
        r#"
import api from "api";
export async function load() {
  await Promise.all([api.users(), api.orders()]);
  console.log("ready"); //~ load #1 after Promise.all
}
"#,
    );
}

#[test]
fn a_function_with_nothing_to_order_has_no_hints() {
    check(
        r#"
export function greet(name) { console.log(name); }
export function either(ok) { if (ok) console.log("yes"); else console.log("no"); }
export function each(items) { for (const item of items) console.log(item); }
export async function guard(task) { try { await task(); } catch (error) { console.error(error); } }
"#,
    );
}

#[test]
fn lone_logs_can_be_shown() {
    let options = Options { hints: HintOptions { lone_logs: true, ..HintOptions::default() }, ..Options::default() };
    check_with(FileKind::Js, &options, "export function greet() { console.log('hi'); } //~ greet #1 sync");
}

#[test]
fn a_long_name_leaves_room_for_the_number() {
    check(
        r#"
export function synchronizeEveryCustomerRecordWithTheWarehouse() {
  console.log("a"); //~ synchronizeEveryCustome… #1 sync
  console.log("b"); //~ synchronizeEveryCustome… #2 sync
}
"#,
    );
}

#[test]
fn a_callback_for_unseen_code_widens_the_ranges_after_it() {
    check(
        r#"
const { watch } = require("watcher");
console.log("start");   //~ #1 sync
watch(function changed() {
  console.log("first"); //~ changed #1 sync
  console.log("next");  //~ changed #2 sync
});
console.log("end");     //~ #2~4 sync
"#,
    );
}

#[test]
fn a_callback_that_shares_state_is_counted_in_its_parent() {
    check(
        r#"
const { load } = require("settings");
let ready = false;
load(() => {
  ready = true;
  console.log("loaded");           //~ #1?+ after load
});
if (ready) console.log("cached");  //~ #2? sync
"#,
    );
}

#[test]
fn a_function_that_the_top_level_runs_is_counted_there() {
    check(
        r#"
export function greet() { console.log("hello"); } //~ #2 sync
console.log("start");                             //~ #1 sync
greet();
"#,
    );
}

#[test]
fn a_library_promise_may_have_methods_of_its_own() {
    check(
        r#"
const schema = require("schema");
schema.text().catch(() => "").parse(1);
console.log("parsed"); //~ #1 sync
"#,
    );
}

#[test]
fn arithmetic_on_unknowns_may_give_a_big_int() {
    check(
        r#"
export function took(start, end) {
  if (end - start === 0n) console.log("instant");           //~ took #1? sync
  if (typeof -start !== "number") console.log("big");       //~ took #2? sync
  if (typeof (end - 1) !== "number") console.log("cannot"); //~ never
}
"#,
    );
}

#[test]
fn a_closure_from_one_of_very_many_runs_is_not_said_never_to_run() {
    let source = r#"
import lib from "lib";
let total = 0;
export const add = () => total++;
const read = () => total;
export async function main(rows) {
  let pending;
  rows.find(() => {
    while (lib.check()) pending ??= lib.get();
    return read() === 0;
  });
  while ((await lib.get()).ok) {
    const listeners = new Set([() => console.log("heard")]);
    lib.watch(() => listeners.forEach((listener) => listener()));
  }
  if (read() > 3) console.log("many");
}
"#;
    let timelines = on_big_stack(|| report(source, FileKind::Js, &Options::default())).timelines;
    assert!(timelines.iter().flat_map(|timeline| &timeline.prints).any(|print| print.text.as_deref() == Some("heard")));
}
