//! Code that unknown data makes run any number of times.

use crate::check;

#[test]
fn a_variable_that_comes_to_hold_an_object_steers_later_turns() {
    check(
        r#"
export function gaps(rows) {
  console.log("start");           //~ gaps #1 sync
  let last = null;
  for (const row of rows) {
    if (last) console.log("gap"); //~ gaps #2+ per item
    last = { row };
  }
}
"#,
    );
}

#[test]
fn a_counter_in_an_array_method_goes_on_counting() {
    check(
        r#"
export function scan(rows) {
  console.log("start");                  //~ scan #1 sync
  let seen = 0;
  rows.forEach(() => {
    if (++seen > 9) console.log("many"); //~ scan #2+ per item
  });
}
"#,
    );
}

#[test]
fn a_generator_that_each_turn_moves_on_can_end() {
    check(
        r#"
export function take(rows) {
  console.log("start");       //~ take #1 sync
  function* ids() {
    for (let id = 0; id < 9; id++) yield id;
    console.log("none left"); //~ take #2? sync
  }
  const source = ids();
  for (const row of rows) source.next();
}
"#,
    );
}

#[test]
fn jobs_from_an_unknown_loop_go_on_counting() {
    check(
        r#"
export function chain(rows) {
  console.log("start");                                //~ chain #1 sync
  let done = 0;
  for (const row of rows) {
    row.save().then(() => {
      if (++done % 100 === 0) console.log("progress"); //~ chain #2+ per item
    });
  }
}
export function wait(rows) {
  console.log("start");                                //~ wait #1 sync
  let done = 0;
  rows.map(async (row) => {
    await row.save();
    if (++done % 100 === 0) console.log("progress");   //~ wait #2+ per item
  });
}
"#,
    );
}

#[test]
fn a_callback_is_called_until_its_flags_settle() {
    check(
        r#"
export function third(list) {
  console.log("start");                     //~ third #1 sync
  let once = false, twice = false, thrice = false;
  list.each(() => { thrice = twice; twice = once; once = true; });
  if (thrice) console.log("three or more"); //~ third #2? sync
}
"#,
    );
}

#[test]
fn an_endless_worker_repeats() {
    check(
        r#"
import queue from "queue";
export async function work() {
  console.log("start"); //~ work #1 sync
  for (let done = 0; ; done++) {
    await queue.next();
    console.log("job"); //~ work #2+ after queue.next
  }
}
"#,
    );
    check(
        r#"
const fs = require("fs");
function watch() {
  fs.stat(__filename, () => {
    console.log("looked"); //~ #1+ io
    watch();
  });
}
watch();
"#,
    );
}

#[test]
fn a_chain_of_immediates_reaches_a_deadline() {
    check(
        r#"
let over = false;
setTimeout(() => (over = true), 100);
(function spin() {
  if (over) console.log("over"); //~ #1 immediate
  else setImmediate(spin);
})();
"#,
    );
}

#[test]
fn a_set_that_one_turn_fills_steers_every_later_turn() {
    check(
        r#"
export function unique(rows) {
  console.log("start");                          //~ unique #1 sync
  const seen = new Set();
  for (const row of rows) {
    if (seen.has(row.id)) console.log("double"); //~ unique #2+ per item
    seen.add(row.id);
  }
}
"#,
    );
}

#[test]
fn a_loop_over_an_async_generator_turns_as_often_as_the_generator_does() {
    check(
        r#"
async function* pages(api) {
  while (await api.hasMore()) yield 1;
}
export async function list(api) {
  for await (const page of pages(api)) console.log("page"); //~ list #1+ per item
}
"#,
    );
}

#[test]
fn a_print_that_only_the_last_sample_reaches_repeats() {
    check(
        r#"
import bus from "bus";
let ready = false;
await new Promise((resolve) => bus.on(() => {
  if (ready) console.log("late"); //~ #1?+ task
  resolve();
}));
ready = true;
"#,
    );
    check(
        r#"
export function load(ids, api) {
  let last = null;
  ids.forEach((id) => api.get(id).then(() => {
    if (last?.before) console.log("third"); //~ load #1+ per item
    last = { before: last };
  }));
}
"#,
    );
}

#[test]
fn a_flag_that_each_job_flips_never_settles() {
    check(
        r#"
export function stripe(ids, api) {
  let odd = false;
  ids.forEach((id) => api.get(id).then(() => {
    odd = !odd;
    if (odd) console.log("odd"); //~ stripe #1+ per item
  }));
}
"#,
    );
}

#[test]
fn the_turns_of_a_known_loop_are_not_levels_of_recursion() {
    check(
        r#"
async function walk(node) {
  for (let step = 0; step < 3; step++) await null;
  console.log("node"); //~ main #1+ microtask, per item
  for (const child of node.children) await walk(child);
}
export async function main(tree) {
  await walk(tree);
}
"#,
    );
}

#[test]
fn a_list_that_each_job_replaces_can_grow_to_any_length() {
    check(
        r#"
export function gather(ids, api) {
  let batch = [];
  ids.forEach((id) => api.get(id).then(() => {
    batch = [...batch, 1];
    if (batch.length > 4) console.log("full"); //~ gather #1+ per item
  }));
}
"#,
    );
}

#[test]
fn a_list_that_each_turn_replaces_steers_every_later_turn() {
    check(
        r#"
export function gather(rows) {
  console.log("start");                    //~ gather #1 sync
  let batch = [];
  rows.forEach((row) => {
    if (batch.length) console.log("more"); //~ gather #2+ per item
    batch = [...batch, 1];
  });
}
"#,
    );
}

#[test]
fn a_generator_that_hands_on_to_another_turns_as_often() {
    check(
        r#"
async function* pages(api) {
  while (await api.hasMore()) yield 1;
}
async function* all(api) {
  yield* pages(api);
}
export async function list(api) {
  for await (const page of all(api)) console.log("page"); //~ list #1+ per item
}
"#,
    );
}

#[test]
fn what_an_unknown_loop_buffers_is_taken_out_any_number_of_times() {
    check(
        r#"
import { EventEmitter, on } from "events";
import { Readable } from "stream";
export function stream(rows) {
  const source = new Readable({ objectMode: true, read() {} });
  source.on("data", () => console.log("row")); //~ stream #1?+ after source.push
  for (const row of rows) source.push({ row });
}
export async function emit(rows) {
  const emitter = new EventEmitter();
  const events = on(emitter, "row");
  for (const row of rows) emitter.emit("row", row);
  for await (const event of events) console.log("event"); //~ emit #1+ per item
}
"#,
    );
}

#[test]
fn prints_that_the_last_call_chooses_between_can_come_in_either_order() {
    check(
        r#"
import bus from "bus";
let count = 0;
bus.on(() => {
  if (count === 4) console.log("fifth");   //~ #1~2?+
  else if (count > 0) console.log("more"); //~ #1~2?+
  count++;
});
"#,
    );
}

#[test]
fn a_print_that_only_a_third_turn_reaches_repeats() {
    check(
        r#"
export async function poll(api) {
  let count = -1;
  let last = null;
  while ((await api.get()).ok) {
    if (last !== null) {
      if (count === 0) console.log("again"); //~ poll #1+ per item
      count = 0;
    }
    last = api.item;
  }
}
"#,
    );
}

#[test]
fn a_callback_that_settles_a_promise_repeats_the_prints_of_its_helpers() {
    check(
        r#"
const report = () => console.log("heard"); //~ wait #1?+
export function wait(bus) {
  return new Promise((resolve) => bus.on(() => {
    report();
    resolve();
  }));
}
"#,
    );
}

#[test]
fn a_generator_sees_what_its_consumer_has_added() {
    check(
        r#"
export function run(rows) {
  console.log("start");                    //~ run #1 sync
  const hooks = [];
  function* each() {
    for (const row of rows) yield hooks.forEach((hook) => hook());
  }
  for (const _ of each()) {
    hooks.push(() => console.log("hook")); //~ run #2+ per item
  }
}
"#,
    );
}

#[test]
fn a_promise_that_a_sketch_loses_may_never_settle() {
    check(
        r#"
import lib from "lib";
export async function load(groups) {
  const stats = { inner: { size: 0 } };
  const all = [];
  for (const group of groups) {
    all.push(new Promise((resolve) => group.items.forEach(() => lib.get().then(() => {
      if (stats.inner.size === 4) resolve();
    }))));
  }
  await Promise.all(all);
  await Promise.resolve().finally(() => console.log("loaded")); //~ load #1? microtask
}
"#,
    );
}

#[test]
fn a_reader_is_woken_any_number_of_times() {
    for writer in ["for (const row of source) { wake(); await row.save(); }", "source.on('row', () => wake());"] {
        check(&format!(
            r#"
export async function feed(source) {{
  console.log("start");    //~ feed #1 sync
  let wake;
  (async () => {{
    for (;;) {{
      await new Promise((resolve) => (wake = resolve));
      console.log("read"); //~ feed #2+ per item
    }}
  }})();
  {writer}
}}
"#
        ));
    }
}

#[test]
fn a_print_before_a_loops_await_repeats_where_the_file_makes_the_call() {
    check(
        r#"
import db from "db";
async function main() {
  for (const row of db.rows()) {
    console.log("saving"); //~ #1+ per item
    await db.save(row);
  }
}
main();
"#,
    );
}
