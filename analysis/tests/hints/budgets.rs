//! What must fit in the default budget, and what a runaway program keeps.

use std::cell::Cell;

use looplens_analysis::{Error, FileKind, Options, Report, Request, Timeline, analyze, record};

use super::{check, on_big_stack, report};

fn analysed(source: &str) -> Report {
    on_big_stack(|| report(source, FileKind::Js, &Options::default()))
}

fn lines(count: usize, line: &str) -> String {
    (0..count).map(|index| line.replace('N', &index.to_string()) + "\n").collect()
}

/// The timeline of an exported async function with this body, which can use `api`.
#[track_caller]
fn complete_function(body: &str) -> Timeline {
    let source = format!("import api from 'api';\nexport async function run(input) {{\n{body}}}");
    let timeline = analysed(&source).timelines.into_iter().find(|each| each.name.as_deref() == Some("run")).unwrap();
    assert!(timeline.complete, "{:?}", timeline.reason);
    timeline
}

fn range_of(timeline: &Timeline, text: &str) -> (u32, u32) {
    let print = timeline.prints.iter().find(|print| print.text.as_deref() == Some(text)).unwrap();
    (print.first, print.last)
}

#[test]
fn a_search_of_few_steps_and_many_forks_can_be_cancelled_midway() {
    let source = lines(20, "if (process.env.AN) console.log(N);");
    let result = on_big_stack(|| {
        let (options, polls) = (Options::default(), Cell::new(0));
        let is_cancelled = || polls.replace(polls.get() + 1) >= 10;
        analyze(&Request { is_cancelled: &is_cancelled, ..Request::new(&source, FileKind::Js, &options) })
    });
    assert!(matches!(result, Err(Error::Cancelled)));
}

#[test]
fn thirty_unknown_branches_keep_their_order() {
    for branch in [
        "if (input.kN) console.log('pN');",
        "if (input.kN) { total += N; seen.kN = true; list.push(N); console.log('pN'); }",
        "try { if (input.kN) { await api.save(); console.log('pN'); } } catch {}",
    ] {
        let start = "let total = 0; const seen = {}, list = [];";
        let timeline = complete_function(&format!("{start}\n{}return [total, seen, list];", lines(30, branch)));
        for index in 0..30 {
            assert_eq!(range_of(&timeline, &format!("p{index}")), (index + 1, index + 1), "{branch}");
        }
    }
}

#[test]
fn eight_concurrent_requests_race_and_then_join() {
    for request in [
        "api.get(N).then(() => console.log('rN')),",
        "api.get(N).then((value) => { results.push(value); console.log('rN'); }),",
        "(async () => { const { data } = await (await api.get(N)).json(); console.log('rN'); return data; })(),",
    ] {
        let wait = format!("await Promise.all([{}]); console.log('all');", lines(8, request));
        let timeline = complete_function(&format!("const results = []; try {{ {wait} }} catch {{}}"));
        for index in 0..8 {
            assert_eq!(range_of(&timeline, &format!("r{index}")), (1, 8), "{request}");
        }
        assert_eq!(range_of(&timeline, "all"), (9, 9), "{request}");
    }
}

#[test]
fn a_request_can_beat_several_that_print_the_same() {
    let timeline = complete_function(
        "for (const id of [1, 2]) Promise.all([api.get(id), api.get(id)]).then(() => console.log('pair'));
         api.get(3).then(() => console.log('single'));",
    );
    assert_eq!(range_of(&timeline, "single"), (1, 3));
}

#[test]
fn a_router_with_fifty_handlers_has_fifty_timelines() {
    let route =
        "app.get('/N', async (req, res) => { hits++; console.log('in'); await db.get(); console.log('out'); });";
    let report = analysed(&format!(
        "const app = require('express')(), db = require('db');\nlet hits = 0;\n{}",
        lines(50, route)
    ));
    assert!(report.timelines.iter().all(|timeline| timeline.complete));
    assert_eq!(report.timelines.len(), 51);
    assert!(report.timelines[1..].iter().all(|timeline| range_of(timeline, "out") == (2, 2)));
}

#[test]
fn recursion_through_promises_converges() {
    check(
        r#"
const api = require("api");
async function pages(cursor) {
  const page = await api.page(cursor);
  if (page.next) await pages(page.next);
}
exports.all = async () => {
  console.log("start"); //~ all #1 sync
  await pages(null);
  console.log("done");  //~ all #2 after pages
};
"#,
    );
}

#[test]
fn a_counting_loop_too_long_to_run_still_ends() {
    check(
        r#"
setTimeout(() => console.log("timer"), 0); //~ #2 timer 1ms
let sum = 0;
for (let i = 0; i < 1e9; i++) sum += i;
console.log(sum);                          //~ #1 sync
"#,
    );
    assert!(!analysed("for (let i = 0; i < 10; i--) {}\nconsole.log(1);").timelines[0].complete);
}

#[test]
fn a_runaway_keeps_its_earlier_prints_and_says_where_it_stopped() {
    for runaway in [
        "while (true) {}",
        "(function f() { f(); })();",
        "({ get x() { return this.x; } }).x;",
        "`${{ toString() { return `${this}`; } }}`;",
        "const p = new Proxy({}, { get: (_, key) => p[key] }); p.x;",
        "(function f() { process.nextTick(f); })();",
        "(function f() { setTimeout(f, 10); setTimeout(f, 10); })();",
        "[...(function* () { for (;;) yield 1; })()];",
        "let s = 'ab'; for (;;) s += s;",
        "let n = 2n; for (;;) n *= n;",
    ] {
        let source = format!("console.log('first');\n{runaway}");
        let top = &analysed(&source).timelines[0];
        assert!(!top.complete, "{runaway}");
        assert_eq!(range_of(top, "first"), (1, 1), "{runaway}");
        assert!(top.stopped_at.is_some_and(|span| span.start > 21), "{runaway}");
    }
}

#[test]
fn a_recording_has_each_side_of_a_race() {
    let source = "setTimeout(() => console.log('t'), 0);\nsetImmediate(() => console.log('i'));";
    let recording = on_big_stack(|| record(&Request::new(source, FileKind::Js, &Options::default())).unwrap());
    let runs = &recording.timelines[0].runs;
    let outputs: Vec<String> = runs.iter().map(|run| run.output.iter().map(|line| &*line.text).collect()).collect();
    assert_eq!(outputs, ["ti", "it"]);
    assert!(runs[0].steps.iter().any(|step| step.phase == "check" && step.printed == 2));
}
