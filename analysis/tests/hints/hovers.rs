//! Hovers. `$0` marks the cursor.

use std::cell::Cell;
use std::path::Path;

use looplens_analysis::{FileKind, LoadedFile, Loader, Locale, ModuleKind, Options, Request, hover};

use crate::on_big_stack;

fn hover_with(options: &Options, path: Option<&Path>, marked: &str) -> Option<String> {
    let (offset, source) = (marked.find("$0").unwrap(), marked.replacen("$0", "", 1));
    on_big_stack(|| {
        let request = Request { path, ..Request::new(&source, FileKind::Js, options) };
        hover(&request, offset as u32).unwrap().map(|hover| hover.markdown)
    })
}

/// The hover must hold each phrase, in this order.
#[track_caller]
fn check(marked: &str, phrases: &[&str]) {
    assert_holds(&hover_with(&Options::default(), None, marked).unwrap(), phrases);
}

#[track_caller]
fn assert_holds(markdown: &str, phrases: &[&str]) {
    let mut rest = markdown;
    for phrase in phrases {
        rest = rest.split_once(phrase).unwrap_or_else(|| panic!("no {phrase:?} in its place in:\n{markdown}")).1;
    }
}

const SLEEP: &str = "const sleep = () => new Promise((resolve) => {
  setTimeout(() => resolve(), 100);
});
(async () => {
  await sleep();
  $0console.log('awake');
})();
console.log('start');";

#[test]
fn follows_the_chain_of_causes() {
    check(
        SLEEP,
        &[
            "#2 microtask",
            "Print 2 of 2, in every run.",
            "1. `setTimeout` on line 2 set a timer for 100 ms",
            "2. `resolve` on line 2 settled a promise",
            "3. that resumed the `await` on line 5",
            "**Just after** #1 `start` (line 8). Synchronous code finishes",
            "**Microtasks**",
        ],
    );
}

#[cfg(unix)]
#[test]
fn links_lines_where_the_file_has_a_path() {
    let markdown = hover_with(&Options::default(), Some(Path::new("/my app/(a).js")), SLEEP).unwrap();
    assert_holds(&markdown, &["[line 2](file:///my%20app/%28a%29.js#L2)"]);
}

#[test]
fn speaks_the_clients_language() {
    let options = Options { locale: Locale::SimplifiedChinese, ..Options::default() };
    assert_holds(&hover_with(&options, None, SLEEP).unwrap(), &["第 2 行的 `setTimeout`", "**微任务**"]);
}

#[test]
fn names_the_rule_and_what_a_module_would_do() {
    check(
        "Promise.resolve().then(() => $0console.log('b'));\nprocess.nextTick(() => console.log('a'));",
        &["#1 `a` (line 2). Node empties the tick queue", "**As an ES module:** `#1`"],
    );
}

#[test]
fn says_what_node_10_would_do() {
    check(
        "setImmediate(() => Promise.resolve().then(() => console.log('a')));\nsetImmediate(() => $0console.log('b'));",
        &["#2 immediate", "**In Node 10:** `#1`"],
    );
}

#[test]
fn is_silent_on_hosts_that_agree_or_cannot_run_the_file() {
    let markdown = hover_with(&Options::default(), None, "setImmediate(() => $0console.log('a'));").unwrap();
    assert!(!markdown.contains("**In ") && !markdown.contains("**As "), "{markdown}");
}

#[test]
fn explains_a_race_of_the_host() {
    check(
        "console.log('a');\nsetTimeout(() => $0console.log('t'));\nsetImmediate(() => console.log('i'));",
        &["**Always after** #1 `a`", "**Races with** #2~3 `i` (line 3).", "whether the timer is already due"],
    );
}

#[test]
fn says_what_is_only_usual_in_chromium() {
    check(
        "// looplens: browser\nsetTimeout(() => $0console.log('t'));\nrequestIdleCallback(() => console.log('i'));",
        &["different task sources", "Chromium usually runs a due timer before an idle callback"],
    );
}

const HANDLER: &str = "import { audit, db } from 'services';
export async function show(id) {
  const order = await db.find(id);
  if (!order) {
    console.log('missing');
    return;
  }
  audit.record(id).then(() => console.log('audited'));
  await db.items(id);
  console.log('shown');
}";

fn handler_at(text: &str) -> String {
    HANDLER.replacen(text, &format!("$0{text}"), 1)
}

#[test]
fn names_the_condition() {
    check(&handler_at("console.log('missing')"), &["one call of `show`", "**Only if** `!order` (line 4)."]);
}

#[test]
fn names_what_nothing_awaits_and_the_assumption() {
    check(
        &handler_at("console.log('shown')"),
        &["**Races with**", "`audited`", "Nothing awaits `audit.record()`.", "Assumes that unseen code"],
    );
}

#[test]
fn an_await_on_unseen_code_has_no_fixed_cost() {
    check(&handler_at("await db.find"), &["It waits for `db.find` on line 3, which is unseen code"]);
}

#[test]
fn says_why_a_call_is_undecided_or_never_prints() {
    check("for (let i = 0; ; i++) {}\n$0console.log('a');", &["#?", "step budget", "line 1"]);
    check("setTimeout(() => $0console.log('a'));\nnull.x;", &["never", "The process dies", "TypeError", "line 2"]);
}

#[test]
fn a_scheduling_call_tells_its_queue_and_its_prints() {
    check(
        "set$0Timeout(() => console.log('a'), 50);",
        &["`setTimeout` feeds the **timer** queue.", "due after 50 ms", "#1 `a` (line 1)", "**Timers**"],
    );
}

#[test]
fn an_await_tells_its_cost() {
    check("(async () => { $0await 1; })();", &["1 microtask turn later"]);
    check("const f = async () => Promise.resolve();\n(async () => { $0await f(); })();", &["3 microtask turns later"]);
}

#[test]
fn other_code_has_no_hover() {
    assert_eq!(hover_with(&Options::default(), None, "Math.$0max(1, 2); console.log(1);"), None);
}

#[test]
fn printed_markup_stays_text() {
    check("console.log('`[a](b)` <img>');\n$0console.log('b');", &["`` `[a](b)` <img> ``"]);
}

#[test]
fn code_that_is_no_valid_module_still_has_a_hover() {
    check("console.$0log(\"\\033\");", &["Print 1 of 1"]);
}

#[test]
fn other_hosts_are_simulated_only_to_compare_numbers() {
    /// A simulation of a `.js` file asks once for its package's type, unless the kind of module is given.
    struct Counter(Cell<usize>);
    impl Loader for Counter {
        fn load(&self, _: &Path, _: &str) -> Option<LoadedFile> {
            None
        }

        fn package_type(&self, _: &Path) -> Option<ModuleKind> {
            self.0.set(self.0.get() + 1);
            None
        }
    }
    let simulations = |name: &str| {
        let (text, options, counter) = ("setTimeout(() => console.log(1));", Options::default(), Counter(Cell::new(0)));
        let request =
            Request { path: Some(Path::new("a.js")), loader: &counter, ..Request::new(text, FileKind::Js, &options) };
        assert!(hover(&request, text.find(name).unwrap() as u32).unwrap().is_some());
        counter.0.get()
    };
    assert_eq!(on_big_stack(|| (simulations("setTimeout"), simulations("console"))), (1, 3));
}
