//! Jest, Vitest, Mocha and `node:test`.

use super::check;

#[test]
fn a_test_runs_between_its_hooks() {
    check(
        r#"
describe("cart", () => {
  beforeEach(() => console.log("set up")); //~ #2 task
  afterEach(() => console.log("tear down")); //~ #5 task
  test("saves", async () => {
    console.log("start"); //~ test "saves" #2 sync
    await require("db").save();
    console.log("saved"); //~ test "saves" #3 after save
  });
  console.log("collected"); //~ #1 sync
});
"#,
    );
}

#[test]
fn jest_runs_tests_as_written() {
    check(
        r#"
describe("inner", () => test("a", () => console.log("a"))); //~ #2 task
test("b", (done) => setTimeout(() => done(console.log("b")), 10)); //~ test "b" #1 timer 10ms
afterAll(() => console.log("after")); //~ #4 task
beforeAll(() => console.log("before")); //~ #1 task
"#,
    );
}

#[test]
fn mocha_runs_tests_before_inner_suites() {
    check(
        r#"
const { describe, it } = require("mocha");
describe("inner", () => it("a", () => console.log("a"))); //~ #2 task
it("b", () => console.log("b")); //~ #1 task
"#,
    );
}

#[test]
fn globals_that_either_could_own_leave_that_open() {
    check(
        r#"
describe("inner", () => it("a", () => console.log("a"))); //~ #1~2 task
it("b", () => console.log("b")); //~ #1~2 task
"#,
    );
}

#[test]
fn vitest_collects_suites_after_the_file_and_unwinds_hooks() {
    check(
        r#"
import { afterAll, describe, it } from "vitest";
describe("suite", () => {
  console.log("collected"); //~ #2 task
  afterAll(() => console.log("first hook")); //~ #4 task
  afterAll(() => console.log("second hook")); //~ #3 task
  it("a", () => {});
});
console.log("file"); //~ #1 sync
"#,
    );
}

#[test]
fn the_node_runner_starts_after_the_file() {
    check(
        r#"
const test = require("node:test");
test("a", () => console.log("a")); //~ #2 task
test("b", () => console.log("b")); //~ #3 task
console.log("file"); //~ #1 sync
"#,
    );
}

#[test]
fn fake_timers_are_not_guessed() {
    check(
        r#"
test("waits", () => {
  jest.useFakeTimers();
  setTimeout(() => console.log("timer"), 10); //~ #?
  jest.runAllTimers();
  console.log("after"); //~ #?
});
"#,
    );
}

#[test]
fn a_file_with_fifty_tests_is_complete() {
    let mut source = String::from(r#"const db = require("db"); beforeEach(() => db.reset());"#);
    for n in 0..50 {
        source += &format!(
            r#"
test("{n}", async () => {{ console.log("a"); await db.get(); console.log("b"); }});"#
        );
        source += &format!(r#" //~ test "{n}" #1 sync //~ test "{n}" #2 after db.get"#);
    }
    check(&source);
}

#[test]
fn jest_runs_every_after_hook() {
    check(
        r#"
afterEach(() => { throw new Error("failed"); });
afterEach(() => console.log("tear down")); //~ #1 task
test("a", () => {});
"#,
    );
}

#[test]
fn mocha_may_skip_what_follows_a_failed_hook() {
    check(
        r#"
const { afterEach, it } = require("mocha");
afterEach(() => { throw new Error("failed"); });
it("a", () => console.log("a")); //~ #1 task
it("b", () => console.log("b"));
"#,
    );
}

#[test]
fn jest_tears_down_after_a_failed_set_up() {
    check(
        r#"
beforeAll(() => { throw new Error("failed"); });
beforeAll(() => console.log("set up"));    //~ #1 task
afterEach(() => console.log("tear down")); //~ #2 task
afterAll(() => console.log("end"));        //~ #3 task
test("a", () => {});
"#,
    );
}
