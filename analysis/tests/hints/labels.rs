//! Each form that a label can take.

use looplens_analysis::{FileKind, HintOptions, Options};

use crate::{check, check_with, on_big_stack, report};

#[test]
fn a_call_that_prints_several_times_lists_its_numbers() {
    check(
        r#"
for (var i = 0; i < 3; i++) {
  setTimeout(() => console.log(i), 1000); //~ #2,3,4 timer 1000ms → 3, 3, 3
}
console.log("end");                       //~ #1 sync
"#,
    );
}

#[test]
fn a_long_list_gives_its_count() {
    check(
        r#"
for (let i = 0; i < 4; i++) console.log("four");  //~ #1,2,3,4 sync
for (let i = 0; i < 100; i++) console.log(i * 2); //~ #5,6,7,… ×100 sync → 0, 2, 4, …
"#,
    );
}

#[test]
fn a_call_reached_from_several_queues_names_each() {
    check(
        r#"
const say = (word) => console.log(word); //~ #1,2,3 sync, timer → now, soon, late
setTimeout(say, 50, "late");
setTimeout(say, 10, "soon");
say("now");
"#,
    );
}

#[test]
fn a_race_is_a_range() {
    check(
        r#"
setTimeout(() => console.log("timer"), 0);    //~ #2~3 timer 1ms
setImmediate(() => console.log("immediate")); //~ #2~3 immediate
setTimeout(() => console.log("late"), 100);   //~ #4 timer 100ms
console.log("start");                         //~ #1 sync
"#,
    );
}

#[test]
fn a_skipped_print_keeps_its_number_and_alternatives_share_one() {
    check(
        r#"
if (process.env.DEBUG) console.log("debug");  //~ #1? sync
if (process.env.FAST) console.log("fast");    //~ #2? sync
else console.log("slow");                     //~ #2? sync
console.log("end");                           //~ #3 sync
"#,
    );
}

#[test]
fn a_call_whose_text_alone_varies_is_not_optional() {
    check(r#"console.log(process.env.FAST ? "fast" : "slow"); //~ #1 sync → fast | slow"#);
}

#[test]
fn a_print_whose_queue_varies_names_none() {
    check(
        r#"
const done = () => console.log("done"); //~ #1
if (process.env.NOW) done();
else setTimeout(done, 10);
"#,
    );
}

#[test]
fn a_loop_over_unknown_data_repeats() {
    check(
        r#"
const { users } = require("directory");
console.log("start");                        //~ #1 sync
for (const user of users) console.log(user); //~ #2+ per item
console.log("end");                          //~ #3 sync
"#,
    );
}

#[test]
fn an_interval_that_is_never_cleared_repeats() {
    check(
        r#"
setInterval(() => console.log("beat"), 100); //~ #2+ timer 100ms
console.log("start");                        //~ #1 sync
"#,
    );
}

#[test]
fn what_cannot_print_says_never() {
    check(
        r#"
new Promise(() => {}).then(() => console.log("unsettled")); //~ never
clearTimeout(setTimeout(() => console.log("cleared")));     //~ never
setTimeout(() => console.log("too late"), 50);              //~ never
setTimeout(() => { throw new Error("boom"); }, 10);
console.log("start");                                       //~ #1 sync
"#,
    );
}

#[test]
fn an_endless_loop_keeps_earlier_hints() {
    check(
        r#"
console.log("start");                   //~ #1 sync
setTimeout(() => console.log("timer")); //~ #?
for (let i = 0; ; i++) {}
"#,
    );
}

#[test]
fn a_cut_timeline_marks_calls_that_may_print_more() {
    check(
        r#"
function spin() {
  console.log("tick");                    //~ #1,2,3,… nextTick
  process.nextTick(spin);
}
process.nextTick(spin);
setImmediate(() => console.log("never")); //~ #?
"#,
    );
}

#[test]
fn aliases_and_passed_methods_are_hinted() {
    check(
        r#"
const { warn } = console;
Promise.resolve(7).then(console.log); //~ #2 microtask → 7
warn("careful");                      //~ #1 sync
"#,
    );
}

#[test]
fn a_call_over_several_lines_is_hinted_on_its_first() {
    check("console.log( //~ #1 sync\r\n  'a',\r\n);\r\n");
}

#[test]
fn values_stay_on_one_short_line() {
    check(
        r#"
const [lines, long] = ["a\n\x1b[31mb", "x".repeat(500)];
console.log(lines); //~ #1 sync → a [31mb
console.log(long);  //~ #2 sync → xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx…
"#,
    );
}

#[test]
fn options_drop_queues_and_values() {
    let options =
        Options { hints: HintOptions { queues: false, values: false, lone_logs: false }, ..Options::default() };
    check_with(FileKind::Js, &options, "setTimeout(() => console.log(1 + 1)); //~ #1");
}

#[test]
fn each_markdown_fence_counts_from_one() {
    let source = "```js\nconsole.log('a'); //~ #1 sync\n```\n\n```js\nconsole.log('b'); //~ #1 sync\n```\n";
    check_with(FileKind::Markdown, &Options::default(), source);
}

#[test]
fn columns_count_characters_after_the_byte_order_mark() {
    let source = "\u{feff}'😀'; console.log(1); console.log(2);\r\n/* 顺序 */ console.log(3);";
    let report = on_big_stack(|| report(source, FileKind::Js, &Options::default()));
    let positions: Vec<_> = report.timelines[0].prints.iter().map(|print| (print.line, print.column)).collect();
    assert_eq!(positions, [(1, 6), (1, 22), (2, 10)]);
}
