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
