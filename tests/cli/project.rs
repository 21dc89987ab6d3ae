//! `.looplens.json`.

use crate::sandbox::{Sandbox, VAR_IN_LOOP};

#[test]
fn the_nearest_file_sets_the_host_unless_a_comment_or_option_does() {
    let sandbox = Sandbox::new(&[
        (".looplens.json", r#"{ "host": "browser" }"#),
        ("old/.looplens.json", "\u{feff}{ \"host\": \"node10\" }\r\n"),
        ("src/deep/a.js", ""),
        ("src/marked.js", "// looplens: node\n"),
        ("old/a.js", ""),
    ]);
    let host = |args: &[&str]| sandbox.run(&[&["order", "--json"], args].concat()).json()["host"].clone();
    assert_eq!(host(&["src/deep/a.js"]), "browser");
    assert_eq!(host(&["old/a.js"]), "node10");
    assert_eq!(host(&["src/marked.js"]), "node");
    assert_eq!(host(&["src/marked.js", "--host", "node10"]), "node10");
}

#[test]
fn a_mistake_names_the_file_and_the_cause() {
    let mistakes = [
        ("{ \"host\": }", "not valid JSON: expected value at line 1 column 11"),
        (r#"{ "host": "deno" }"#, "`host` must be one of auto, node, browser, node10, not \"deno\""),
        (r#"{ "hots": "node" }"#, "there is no setting `hots`"),
        (r#"{ "budget": 0 }"#, "`budget` must be a whole number from 1"),
        (r#"{ "rules": { "no-such": "off" } }"#, "there is no setting `rules.no-such`"),
    ];
    for (json, cause) in mistakes {
        let sandbox = Sandbox::new(&[(".looplens.json", json), ("a.js", ""), ("b.js", "")]);
        for run in [sandbox.run(&["order", "a.js"]), sandbox.run(&["check"])] {
            run.assert_fails_with(cause);
            assert_eq!(run.stderr.matches(".looplens.json").count(), 1);
        }
    }
}

#[test]
fn rules_can_be_turned_on_off_and_up() {
    let race = "setTimeout(() => console.log('t'));\nsetImmediate(() => console.log('i'));";
    let sandbox = Sandbox::new(&[("loop.js", VAR_IN_LOOP), ("race.js", race)]);
    let check = |rules: &str| {
        sandbox.write(".looplens.json", format!(r#"{{ "rules": {{ {rules} }} }}"#));
        sandbox.run(&["check", "--format", "json"])
    };
    assert_eq!(check("").findings("rule"), ["var-in-loop"]);
    assert_eq!(check(r#""var-in-loop": "error""#).findings("severity"), ["error"]);
    assert_eq!(check(r#""var-in-loop": "off""#).status, 0);
    assert!(check(r#""order-race": "hint""#).findings("rule").contains(&"order-race".to_owned()));
}
