//! `looplens order`.

use looplens_analysis::MAX_FILE_SIZE;

use crate::sandbox::{Run, Sandbox};

const QUEUES: &str = r#"setTimeout(() => console.log("定时器"));
Promise.resolve().then(() => console.log("promise"));
console.log("😀 first");
"#;

fn order(source: &str, options: &[&str]) -> Run {
    Sandbox::new(&[("a.js", source)]).run(&[&["order", "a.js"], options].concat())
}

#[track_caller]
fn assert_table_has(source: &str, expected: &[&str]) {
    let run = order(source, &[]);
    assert_eq!(run.status, 0, "{}", run.stderr);
    for part in expected {
        assert!(run.stdout.contains(part), "expected {part:?} in:\n{}", run.stdout);
    }
}

#[test]
fn prints_a_table() {
    let expected = "\
Top level (Node, CommonJS)
  #  queue      line  text
  1  sync          3  😀 first
  2  microtask     2  promise
  3  timer         1  定时器
";
    assert_eq!(order(QUEUES, &[]).stdout, expected);
}

#[test]
fn spells_out_a_race() {
    let source = "setTimeout(() => console.log('t'));\nsetImmediate(() => console.log('i'));";
    assert_table_has(source, &["1~2  timer", "1~2  immediate", "t → i", "i → t"]);
}

#[test]
fn marks_conditions_and_unknown_text() {
    assert_table_has("if (process.env.A) console.log(process.env.B);", &["1?  sync", "‹console.log(process.env.B)›"]);
}

#[test]
fn a_program_that_throws_is_still_a_prediction() {
    assert_table_has("console.log('a'); throw new TypeError('no');", &["1  sync", "Uncaught TypeError: no"]);
}

#[test]
fn says_why_a_timeline_is_incomplete() {
    assert_table_has("console.log('a');\nwhile (true) {}", &["1  sync", "Incomplete: "]);
}

#[test]
fn lists_each_timeline() {
    let source = "export async function save(db) { console.log('a'); await db.put(); console.log('b'); }";
    assert_table_has(source, &["Prints nothing.", "\nsave (line 1)\n"]);
}

#[test]
fn colours_only_on_request_in_a_pipe() {
    let sandbox = Sandbox::new(&[("a.js", QUEUES)]);
    let has_colour = |variables: &[(&str, &str)]| {
        Run::of(sandbox.command(&["order", "a.js"]).envs(variables.iter().copied()), "").stdout.contains('\x1b')
    };
    assert!(!has_colour(&[]));
    assert!(has_colour(&[("CLICOLOR_FORCE", "1")]));
    assert!(!has_colour(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[test]
fn control_characters_stay_text() {
    let source = r#"console.log("\x1b[2J\x07\x9b\r\u202e")"#;
    assert_table_has(source, &[r"\u{1b}[2J\u{7}\u{9b}\r\u{202e}"]);
    let json = order(source, &["--json"]);
    assert!(json.stdout.is_ascii());
    assert_eq!(json.texts(), ["\x1b[2J\x07\u{9b}\r\u{202e}"]);

    let sandbox = Sandbox::new(&[("a.js", "'\x1b]0;title\x07\u{9b}' )")]);
    let error = Run::of(sandbox.command(&["order", "a.js"]).env("CLICOLOR_FORCE", "1"), "");
    error.assert_fails_with("]0;title");
    assert!(!error.stderr.contains("\x1b]") && !error.stderr.contains(['\x07', '\u{9b}']));
}

#[test]
fn files_as_saved_give_the_clean_result() {
    let clean = order(&format!("\n{QUEUES}"), &["--json"]);
    assert_eq!(clean.texts(), ["😀 first", "promise", "定时器"]);
    let variants = [
        ("bom.js", format!("\u{feff}\n{QUEUES}")),
        ("crlf.js", format!("\n{QUEUES}").replace('\n', "\r\n")),
        ("cr.js", format!("\n{QUEUES}").replace('\n', "\r")),
        ("script", format!("#!/usr/bin/env node\n{QUEUES}")),
        ("bom-shebang.js", format!("\u{feff}#!/usr/bin/env node\n{QUEUES}")),
        ("no-final-newline.js", format!("\n{}", QUEUES.trim_end())),
        ("my 文件/[id].JS", format!("\n{QUEUES}")),
    ];
    for (name, text) in variants {
        assert_eq!(Sandbox::new(&[(name, &text)]).run(&["order", "--json", name]).stdout, clean.stdout, "{name}");
    }
}

#[test]
fn reads_standard_input_as_the_named_kind() {
    let sandbox = Sandbox::new(&[]);
    let source = "const a: number = 1; console.log(a);";
    assert_eq!(Run::of(&mut sandbox.command(&["order", "--json", "--kind", "ts", "-"]), source).texts(), ["1"]);
    Run::of(&mut sandbox.command(&["order", "-"]), source).assert_fails_with("<stdin>:1:");
}

#[test]
fn a_syntax_error_gets_its_place_and_an_excerpt() {
    for line_end in ["\n", "\r\n", "\r"] {
        let run = order(&format!("\u{feff}let a;{line_end}let é = ;{line_end}"), &["--json"]);
        run.assert_fails_with("a.js:2:9");
        run.assert_fails_with("2 | let é = ;\n");
        assert_eq!(run.stdout, "");
    }
    order("foo(\n", &[]).assert_fails_with("syntax error");
    order(&format!("{})", "a();".repeat(2000)), &[]).assert_fails_with("a.js:1:8001");
}

#[test]
fn refusals_name_their_cause() {
    let sandbox = Sandbox::new(&[("a.js", ""), ("notes.txt", "")]);
    sandbox.write("latin1.js", b"console.log('caf\xe9')");
    sandbox.write("large.js", " ".repeat(MAX_FILE_SIZE + 1));
    sandbox.write("deep.js", "(".repeat(100_000));
    sandbox.run(&["order", "missing.js"]).assert_fails_with("cannot read missing.js");
    sandbox.run(&["order", "latin1.js"]).assert_fails_with("not UTF-8");
    sandbox.run(&["order", "large.js"]).assert_fails_with(&format!("limit of {MAX_FILE_SIZE} bytes"));
    sandbox.run(&["order", "deep.js"]).assert_fails_with("deeper than the limit");
    sandbox.run(&["order", "notes.txt"]).assert_fails_with("its extension is not js");
    sandbox.run(&["order", "a.js", "--host", "deno"]).assert_fails_with("node, browser, node10");
    sandbox.run(&["order", "a.js", "--budget", "0"]).assert_fails_with("--budget");
}

#[test]
fn a_closed_pipe_is_quiet() {
    for format in ["--json", "--all"] {
        let mut child = Sandbox::new(&[]).command(&["order", format, "-"]).current_dir(".").spawn().unwrap();
        drop(child.stdout.take());
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
    }
}

#[test]
fn writes_the_page_but_never_over_the_source() {
    let source = "<script>console.log('hello')</script>";
    let sandbox = Sandbox::new(&[("a.html", source)]);
    assert_eq!(sandbox.run(&["order", "a.html", "--html", "out.html"]).status, 0);
    assert!(sandbox.read("out.html").contains("console.log('hello')"));
    assert_eq!(sandbox.run(&["order", "a.html", "--html", "-"]).stdout, sandbox.read("out.html"));

    sandbox.run(&["order", "a.html", "--html", "./a.html"]).assert_fails_with("it is the source file");
    assert_eq!(sandbox.read("a.html"), source);
}
