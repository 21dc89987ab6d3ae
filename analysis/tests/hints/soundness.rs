//! Hiding a helper behind an unseen import may blur a prediction, but must never rule out the true order.

use fastrand::Rng;
use looplens_analysis::{FileKind, Options, Print, Timeline};

use crate::{on_big_stack, report};

/// Each helper and the ways it may be written. None prints, and every promise settles, as unseen code must.
const HELPERS: [(&str, &[&str]); 5] = [
    ("flag", &["true", "false", "0"]),
    ("items", &["[]", "[1]", "[1, 2]"]),
    (
        "wait",
        &[
            "() => Promise.resolve()",
            "async () => { await 0; await 0; }",
            "() => new Promise((resolve) => process.nextTick(resolve))",
            "() => new Promise((resolve) => setTimeout(resolve, 130))",
        ],
    ),
    (
        "attempt",
        &[
            "async () => {}",
            "async () => { throw 1; }",
            "() => new Promise((resolve, reject) => setTimeout(reject, 170))",
        ],
    ),
    (
        "later",
        &[
            "(callback) => {}",
            "(callback) => { callback(); }",
            "(callback) => { queueMicrotask(callback); }",
            "(callback) => { setTimeout(callback, 70); }",
            "(callback) => { callback(); process.nextTick(callback); }",
        ],
    ),
];

/// Each `@` stands for a block. The last few need an async function around them.
const FORMS: [&str; 17] = [
    "if (flag) @ else @",
    "if (done) @",
    "done = true;",
    "for (const item of items) @",
    "items.forEach(() => @);",
    "later(() => @);",
    "wait().then(() => @);",
    "attempt().then(() => @, () => @);",
    "Promise.all([wait(), wait()]).then(() => @);",
    "Promise.resolve().then(() => @);",
    "process.nextTick(() => @);",
    "setTimeout(() => @, 100);",
    "(async () => @)();",
    "(async () => @)();",
    "await wait();",
    "await 0;",
    "try { await attempt(); @ } catch @",
];
const AWAITING_FORMS: usize = 3;

fn block(random: &mut Rng, fuel: &mut u32, is_async: bool) -> String {
    let mut text = String::from("{\nconsole.log('p');\n");
    while *fuel > 0 && random.bool() {
        text += &statement(random, fuel, is_async);
        text += if random.bool() { "console.log('p');\n" } else { "" };
    }
    text + "}"
}

fn statement(random: &mut Rng, fuel: &mut u32, is_async: bool) -> String {
    *fuel -= 1;
    let form = FORMS[random.usize(..FORMS.len() - if is_async { 0 } else { AWAITING_FORMS })];
    let is_async = form.contains("async") || (is_async && !form.contains("=>"));
    let mut parts = form.split('@');
    let head = parts.next().unwrap().to_owned();
    parts.fold(head, |text, part| text + &block(random, fuel, is_async) + part) + "\n"
}

/// A program, and the same with one helper unseen. Their lines correspond.
fn programs(seed: u64) -> Option<(String, String)> {
    let mut random = Rng::with_seed(seed);
    let mut body = String::from("let done = false;\n");
    for _ in 0..3 {
        body += &statement(&mut random, &mut 3, false);
    }
    body += "console.log('p');\n";
    let helpers = HELPERS.map(|(name, forms)| format!("const {name} = {};\n", forms[random.usize(..forms.len())]));
    let used: Vec<usize> = (0..HELPERS.len()).filter(|&helper| mentions(&body, HELPERS[helper].0)).collect();
    let hidden = random.choice(used)?;
    let mut hiding = helpers.clone();
    hiding[hidden] = format!("const {{ {} }} = require('library');\n", HELPERS[hidden].0);
    Some((helpers.concat() + &body, hiding.concat() + &body))
}

fn mentions(source: &str, name: &str) -> bool {
    source.split(|character: char| !character.is_alphabetic()).any(|word| word == name)
}

fn top_level(source: &str) -> Timeline {
    report(source, FileKind::Cjs, &Options::default()).timelines.swap_remove(0)
}

/// Why the timeline rules out a run that prints from these lines.
fn objection(timeline: &Timeline, lines: &[u32]) -> Option<&'static str> {
    let prints = &timeline.prints;
    let is_settled = |print: &&Print| print.first == print.last && !print.maybe && !print.repeats;
    if !lines.starts_with(&prints.iter().take_while(is_settled).map(|print| print.line).collect::<Vec<_>>()) {
        return Some("the exact prints differ");
    }
    let is_output = |order: &Vec<u32>| order.iter().map(|&print| prints[print as usize].line).eq(lines.iter().copied());
    if !timeline.orders.is_empty() && !timeline.orders.iter().any(is_output) {
        return Some("the order is not listed");
    }
    (timeline.complete && !can_assign(prints, lines, &mut Vec::new())).then_some("the numbers forbid the order")
}

/// Whether each line can be given a print, after those in `taken`, without breaking any claim.
fn can_assign(prints: &[Print], lines: &[u32], taken: &mut Vec<usize>) -> bool {
    let Some((&line, rest)) = lines.split_first() else {
        return (0..prints.len()).all(|print| prints[print].maybe || taken.contains(&print));
    };
    let precedes = |a: usize, b: usize| prints[a].last < prints[b].first || prints[b].after.contains(&(a as u32));
    (0..prints.len()).filter(|&print| prints[print].line == line).any(|print| {
        if taken.contains(&print) {
            return prints[print].repeats && can_assign(prints, rest, taken);
        }
        if taken.iter().any(|&earlier| precedes(print, earlier)) {
            return false;
        }
        taken.push(print);
        let fits = can_assign(prints, rest, taken);
        taken.pop();
        fits
    })
}

/// Requests whose prints look alike. Each `@` stands for a print, and each `#` for an earlier request.
const REQUESTS: [&str; 7] = [
    "wait()",
    "wait().then(@)",
    "wait().then(@)",
    "wait().then(@).then(wait).then(@)",
    "wait().then(() => { wait().then(@); wait().then(@); })",
    "Promise.all([#, #, #]).then(@)",
    "(async () => { await #; await #; })().then(@)",
];

/// Many concurrent requests that end in some order, and the same with their timing unseen.
fn crowds(seed: u64) -> Option<(String, String)> {
    let mut random = Rng::with_seed(seed);
    let mut body = ["a", "b", "c"].map(|name| format!("function {name}() {{ console.log('{name}'); }}\n")).concat();
    for count in 0..random.usize(5..8) {
        let form = REQUESTS[random.usize(..if count < 3 { 4 } else { REQUESTS.len() })];
        let fill = |character| match character {
            '@' => random.char('a'..='c').to_string(),
            '#' => format!("r{}", random.usize(..count)),
            _ => character.to_string(),
        };
        body += &format!("const r{count} = {};\n", form.chars().map(fill).collect::<String>());
    }
    // No two sums of these are close, so no timers race.
    let mut delays: Vec<u32> = (0..20).map(|power| 100 << power).collect();
    random.shuffle(&mut delays);
    let seen =
        format!("const delays = {delays:?}, wait = () => new Promise((end) => setTimeout(end, delays.pop()));\n");
    Some((seen + &body, "const wait = () => require('library').wait();\n".to_owned() + &body))
}

/// `make` gives a program with one order, and the same with something unseen.
#[track_caller]
fn check_soundness(seeds: u64, make: fn(u64) -> Option<(String, String)>) {
    let (mut compared, mut complete, mut failures) = (0, 0, Vec::new());
    on_big_stack(|| {
        for (seed, (original, hiding)) in (0..seeds).filter_map(|seed| Some((seed, make(seed)?))) {
            let (truth, blurred) = (top_level(&original), top_level(&hiding));
            let [order] = &truth.orders[..] else { continue };
            let lines: Vec<u32> = order.iter().map(|&print| truth.prints[print as usize].line).collect();
            compared += 1;
            complete += usize::from(blurred.complete);
            if let Some(objection) = objection(&blurred, &lines) {
                failures
                    .push(format!("seed {seed}: {objection}; lines {lines:?} print in\n{original}hidden:\n{hiding}"));
            }
        }
    });
    let shortest = failures.iter().min_by_key(|failure| failure.len());
    assert!(failures.is_empty(), "{} of {compared} are unsound, such as {}", failures.len(), shortest.unwrap());
    assert!(
        compared * 3 > seeds as usize * 2 && complete * 10 > compared * 9,
        "only {complete} of {compared} are complete"
    );
}

#[test]
fn hiding_a_helper_keeps_the_true_order_possible() {
    check_soundness(600, programs);
}

#[test]
fn a_crowd_of_requests_keeps_each_true_order_possible() {
    check_soundness(150, crowds);
}
