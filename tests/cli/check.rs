//! `looplens check`, without `--fix`.

use serde_json::json;

use crate::sandbox::{Sandbox, VAR_IN_LOOP};

fn files_reported(sandbox: &Sandbox, paths: &[&str]) -> Vec<String> {
    let run = sandbox.run(&[&["check", "--format", "json"], paths].concat());
    run.findings("file").iter().map(|file| file.replace('\\', "/")).collect()
}

#[test]
fn a_clean_folder_passes() {
    let run = Sandbox::new(&[("a.js", "console.log(1)"), ("b.ts", "let a: 1"), ("c.txt", "(")]).run(&["check", "."]);
    assert_eq!((run.status, &*run.stdout, &*run.stderr), (0, "", "Checked 2 files: no problems.\n"));
}

#[test]
fn text_shows_an_excerpt_and_the_fix() {
    let run = Sandbox::new(&[("a.js", VAR_IN_LOOP)]).run(&["check", "a.js"]);
    for part in ["warning[var-in-loop]", "--> a.js:", "setTimeout(() => console.log(i));", "(--fix)"] {
        assert!(run.stdout.contains(part), "expected {part:?} in:\n{}", run.stdout);
    }
    assert_eq!((run.status, &*run.stderr), (1, "Checked 1 file: 1 problem; 1 fixable with --fix.\n"));
}

#[test]
fn json_and_sarif_agree() {
    let sandbox = Sandbox::new(&[("my file#1.js", VAR_IN_LOOP)]);
    let finding = sandbox.run(&["check", "--format", "json"]).json()[0].clone();
    let (line, column, message) = (&finding["line"], &finding["column"], &finding["message"]);
    let expected = json!({
        "file": "my file#1.js", "line": line, "column": column,
        "rule": "var-in-loop", "severity": "warning", "message": message, "fixable": true,
    });
    assert_eq!(finding, expected);

    let sarif = sandbox.run(&["check", "--format", "sarif"]).json()["runs"][0].clone();
    let result = &sarif["results"][0];
    let location = &result["locations"][0]["physicalLocation"];
    assert_eq!((&result["ruleId"], &result["message"]["text"]), (&finding["rule"], message));
    assert_eq!(location["artifactLocation"]["uri"], "my%20file%231.js");
    assert_eq!((&location["region"]["startLine"], &location["region"]["startColumn"]), (line, column));
    assert!(sarif["tool"]["driver"]["rules"].as_array().unwrap().iter().any(|rule| rule["id"] == "var-in-loop"));
}

#[test]
fn skips_ignored_files_and_packages_unless_they_are_named() {
    let sandbox = Sandbox::new(&[(".gitignore", "dist\nnode_modules\n")]);
    for name in ["src/a.js", "dist/b.js", "node_modules/p/dist/c.js", "src/node_modules/q/d.js"] {
        sandbox.write(name, VAR_IN_LOOP);
    }
    assert_eq!(files_reported(&sandbox, &[]), ["src/a.js"]);
    assert_eq!(files_reported(&sandbox, &["dist"]), ["dist/b.js"]);
    assert_eq!(files_reported(&sandbox, &["node_modules/p"]), ["node_modules/p/dist/c.js"]);
}

#[test]
fn reports_each_file_once_and_in_order() {
    let sandbox = Sandbox::new(&[]);
    let names: Vec<_> = (0..30).map(|index| format!("{}/{index:02}.js", index / 10)).collect();
    names.iter().rev().for_each(|name| sandbox.write(name, VAR_IN_LOOP));
    assert_eq!(files_reported(&sandbox, &["2", ".", "0/03.js"]), names);
}

#[test]
fn a_bad_file_fails_the_run_after_the_others_are_done() {
    let sandbox = Sandbox::new(&[("a.js", "let = ;"), ("b.js", VAR_IN_LOOP)]);
    let run = sandbox.run(&["check", "--format", "json", "missing.js", "a.js", "b.js"]);
    run.assert_fails_with("cannot read missing.js");
    run.assert_fails_with("a.js:1:");
    assert_eq!(run.findings("file"), ["b.js"]);
}

#[test]
fn a_fragment_in_markdown_is_no_error() {
    let markdown = format!("```js\nif (...) {{\n```\n\n```js\n{VAR_IN_LOOP}```\n");
    let run = Sandbox::new(&[("a.md", &markdown)]).run(&["check", "--format", "json"]);
    assert_eq!((run.status, run.findings("rule")), (1, vec!["var-in-loop".to_owned()]));
}
