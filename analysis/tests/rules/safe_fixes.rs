//! On generated loops, safe fixes parse and converge, and under real Node change nothing but the captured values.

use std::io::Write;
use std::process::{Command, Stdio};

use fastrand::Rng;
use looplens_analysis::FileKind;

use crate::{apply, findings, fixes_of, on_large_stack};

const SEEDS: u64 = 80;

/// Runs each program as a function with a console of its own, and prints all their outputs as JSON.
const RUNNER: &str = r#"
const outputs = JSON.parse(require("fs").readFileSync(0, "utf8")).map((code) => {
  const lines = [];
  new Function("console", code)({ log: (...values) => lines.push(values.join(" ")) });
  return lines;
});
process.on("exit", () => console.log(JSON.stringify(outputs)));
"#;

/// Each late print is `late ID VALUE`, and the turn that scheduled it has printed `turn ID VALUE`.
fn program(random: &mut Rng) -> String {
    let mut lines = vec!["var kept = [], sum = 0; // shared by every loop".to_owned()];
    for id in 0..random.usize(1..4) {
        // Loops may share a counter, as in hand-written code.
        let name = if random.bool() { "i".to_owned() } else { format!("v{id}") };
        lines.extend(looped(random, id, &name));
    }
    lines.push("kept.forEach((show) => show());".to_owned());
    lines.push("console.log('sum', sum);".to_owned());
    let indent = *random.choice(&["  ", "\t"]).unwrap();
    lines.join(if random.bool() { "\n" } else { "\r\n" }).replace('→', indent)
}

fn looped(random: &mut Rng, id: usize, name: &str) -> Vec<String> {
    let count = random.usize(2..4);
    let (head, first, last, end) = match random.u8(0..8) {
        0 => (format!("for (var {name} = 0; {name} < {count}; {name}++) {{"), "", "", "}"),
        1 => (format!("var {name}; for ({name} = {count}; {name} > 0; {name}--) {{"), "", "", "}"),
        2 => (format!("for (var {name} of [7, 8, 9]) {{"), "", "", "}"),
        3 => (format!("for (var {name} in {{ a: 1, b: 2 }}) {{"), "", "", "}"),
        4 => (format!("var {name} = 0; while ({name} < {count}) {{"), "", "→NAME++;", "}"),
        5 => (format!("var {name} = 0; do {{"), "", "", "} while (++NAME < 3);"),
        6 => ("for (const item of [1, 2, 3]) {".to_owned(), "→var NAME = item * 2;", "", "}"),
        _ => (
            format!("for (var {name} = 0, limit = 5; {name} < limit; {name}++) {{"),
            "",
            "→if (NAME === 1) NAME++;",
            "}",
        ),
    };
    let print = "console.log('late ID', NAME)";
    let callback = match random.u8(0..3) {
        0 => format!("() => {print}"),
        1 => format!("function () {{ /* later */ {print}; }}"),
        _ => "() => { const row = { NAME }; console.log('late ID', Object.values(row)[0]); }".to_owned(),
    };
    let schedulers = [
        "setTimeout(#, 0);",
        "Promise.resolve().then(#);",
        "process.nextTick(#);",
        "kept.push(#);",
        "(async () => { await null; (#)(); })();",
        "if (sum >= 0) queueMicrotask(#);",
    ];
    let schedule = format!("→{}", random.choice(schedulers).unwrap().replace('#', &callback));
    let after = if random.u8(0..3) == 0 { "console.log('after', NAME);" } else { "" };
    let turn = "→console.log('turn ID', NAME); // on time";
    let lines =
        [&head, first, turn, "→sum += 1;", &schedule, last, end, after].into_iter().filter(|line| !line.is_empty());
    lines.map(|line| line.replace("NAME", name).replace("ID", &id.to_string())).collect()
}

/// Applies one safe fix after another, chosen at random, until no finding is left.
fn fix_fully(random: &mut Rng, original: &str) -> String {
    let mut text = original.to_owned();
    let mut left = findings(&text, FileKind::Js);
    while let Some(finding) = left.first() {
        let safe: Vec<_> = fixes_of(&text, FileKind::Js, finding).into_iter().filter(|fix| fix.safe).collect();
        let fix = random.choice(safe).unwrap_or_else(|| panic!("no safe fix for {finding:?} in:\n{text}"));
        text = apply(&text, &fix);
        let remaining = findings(&text, FileKind::Js);
        assert!(remaining.len() < left.len(), "{} does not converge:\n{text}", fix.title);
        left = remaining;
    }
    text
}

fn run_in_node(programs: &[String]) -> Vec<Vec<String>> {
    let mut command = Command::new("node");
    let mut node =
        command.args(["-e", RUNNER]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("node runs");
    node.stdin.take().unwrap().write_all(&serde_json::to_vec(programs).unwrap()).unwrap();
    let output = node.wait_with_output().unwrap();
    assert!(output.status.success(), "a program threw");
    serde_json::from_slice(&output.stdout).unwrap()
}

/// The output with each late value replaced by the one that its turn printed.
fn intended(output: &[String]) -> Vec<String> {
    let mut turns: Vec<&str> = output.iter().filter_map(|line| line.strip_prefix("turn ")).collect();
    let correct = |line: &String| match line.strip_prefix("late ") {
        Some(late) => {
            let position = turns.iter().position(|turn| turn.split(' ').next() == late.split(' ').next()).unwrap();
            format!("late {}", turns.remove(position))
        }
        None => line.clone(),
    };
    output.iter().map(correct).collect()
}

fn layout(text: &str) -> (usize, usize, bool) {
    let has_bare_line_feed = text.replace("\r\n", "").contains('\n');
    (text.matches("//").count(), text.matches("/*").count(), has_bare_line_feed)
}

#[test]
fn safe_fixes_change_only_the_captured_values() {
    on_large_stack(|| {
        let mut programs = Vec::new();
        for seed in 0..SEEDS {
            let mut random = Rng::with_seed(seed);
            let original = program(&mut random);
            let fixed = fix_fully(&mut random, &original);
            assert_eq!(layout(&fixed), layout(&original), "seed {seed}:\n{fixed}");
            programs.extend([original, fixed]);
        }
        let outputs = run_in_node(&programs);
        for (seed, (texts, outputs)) in programs.chunks(2).zip(outputs.chunks(2)).enumerate() {
            assert_ne!(outputs[0], outputs[1], "seed {seed} has no fault:\n{}", texts[0]);
            assert_eq!(outputs[1], intended(&outputs[0]), "seed {seed}:\n{}\nbecame\n{}", texts[0], texts[1]);
        }
    });
}
