//! Diagnostics and code actions.

use serde_json::{Value, json};

use crate::buffer::Buffer;
use crate::client::Client;

const VAR_IN_LOOP: &str = "\t/* 😀 */ for (var i = 0; i < 3; i++) setTimeout(() => console.log(i), 5);\r\n";

fn actions(client: &mut Client, buffer: &Buffer, only: &str) -> Vec<Value> {
    let params = json!({
        "textDocument": { "uri": buffer.uri },
        "range": buffer.range(0..buffer.text.len()),
        "context": { "diagnostics": [], "only": [only] },
    });
    client.request("textDocument/codeAction", params).as_array().unwrap().clone()
}

fn apply(client: &mut Client, buffer: &mut Buffer, action: &Value) {
    let edits = action["edit"]["changes"][&buffer.uri].as_array().unwrap().iter().rev();
    let edits: Vec<_> = edits.map(|edit| (buffer.span(&edit["range"]), edit["newText"].as_str().unwrap())).collect();
    client.edit_all(buffer, &edits);
}

#[test]
fn open_edit_hover_fix_and_shut_down() {
    for encoding in ["utf-8", "utf-16"] {
        let mut client = Client::start_in(encoding);
        let mut buffer = client.open(VAR_IN_LOOP);
        client.replace(&mut buffer, "< 3", "< 2");
        assert!(client.shown(&buffer).contains("console.log(i)«#1,2 timer 5ms → 2, 2»"));
        assert!(client.hover(&buffer, "console")["contents"]["value"].as_str().unwrap().contains("timer"));
        let diagnostics = client.diagnostics(&buffer);
        let [diagnostic] = &diagnostics[..] else { panic!("{diagnostics:?}") };
        assert_eq!((&diagnostic["source"], &diagnostic["code"]), (&json!("looplens"), &json!("var-in-loop")));

        let fix = actions(&mut client, &buffer, "quickfix").remove(0);
        assert_eq!((&fix["isPreferred"], &fix["diagnostics"][0]), (&json!(true), diagnostic));
        apply(&mut client, &mut buffer, &fix);
        assert_eq!(buffer.text, VAR_IN_LOOP.replace("var", "let").replace("< 3", "< 2"));
        assert!(client.shown(&buffer).contains("console.log(i)«#1,2 timer 5ms → 0, 1»"));
        assert!(client.diagnostics(&buffer).is_empty());

        assert_eq!(client.request("shutdown", Value::Null), Value::Null);
        assert_eq!(client.exit(), Some(0));
    }
}

#[test]
fn the_ignore_comment_keeps_indentation_and_line_ends() {
    let mut client = Client::start();
    let mut buffer = client.open(VAR_IN_LOOP);
    let ignore = actions(&mut client, &buffer, "quickfix").pop().unwrap();
    apply(&mut client, &mut buffer, &ignore);
    assert_eq!(buffer.text, format!("\t// looplens-ignore var-in-loop\r\n{VAR_IN_LOOP}"));
    assert!(client.diagnostics(&buffer).is_empty());
}

#[test]
fn the_ignore_comment_is_offered_only_where_it_would_be_a_comment() {
    let mut client = Client::start();
    let line = VAR_IN_LOOP.trim();
    let cases = [
        ("html", format!("<script>\n{line}\n</script>"), true),
        ("markdown", format!("```js\n{line}\n```\n"), true),
        ("html", format!("<p>\n<script>{line}</script>"), false),
        ("javascript", format!("const text = `\n`; {line}"), false),
        ("javascriptreact", format!("const element = <p>\n</p>; {line}"), false),
    ];
    for (index, (language, text, is_offered)) in cases.into_iter().enumerate() {
        let buffer = client.open_as(&format!("untitled:{index}"), language, &text);
        let last = actions(&mut client, &buffer, "quickfix").pop().unwrap();
        assert_eq!(last["title"] == "Ignore var-in-loop on this line", is_offered, "{text}");
    }
}

#[test]
fn fix_all_fixes_every_loop() {
    let source = VAR_IN_LOOP.to_owned() + &VAR_IN_LOOP.replace("i ", "j ").replace("i++", "j++").replace("(i)", "(j)");
    for kind in ["source.fixAll", "source.fixAll.looplens"] {
        let mut client = Client::start();
        let mut buffer = client.open(&source);
        let offered = actions(&mut client, &buffer, kind);
        assert_eq!((offered.len(), &offered[0]["kind"]), (1, &json!(kind)));
        apply(&mut client, &mut buffer, &offered[0]);
        assert_eq!(buffer.text, source.replace("var", "let"));
    }
}

#[test]
fn edits_name_their_version_where_the_client_allows() {
    let capabilities = json!({ "workspace": { "workspaceEdit": { "documentChanges": true } } });
    let mut client = Client::start_with(json!({ "capabilities": capabilities }));
    let mut buffer = client.open(VAR_IN_LOOP);
    client.replace(&mut buffer, "3", "4");
    let fix = actions(&mut client, &buffer, "quickfix").remove(0);
    assert_eq!(fix["edit"]["documentChanges"][0]["textDocument"], json!({ "uri": buffer.uri, "version": 2 }));
}

#[test]
fn findings_move_with_half_typed_text_and_go_at_close() {
    let mut client = Client::start();
    let mut buffer = client.open(VAR_IN_LOOP);
    let before = client.diagnostics(&buffer);
    let marked = buffer.span(&before[0]["range"]);

    client.edit_all(&mut buffer, &[(0..0, "foo(\n")]);
    let after = client.diagnostics(&buffer);
    assert_eq!((after.len(), buffer.span(&after[0]["range"])), (1, marked.start + 5..marked.end + 5));
    assert!(actions(&mut client, &buffer, "quickfix").is_empty());

    client.close(&buffer);
    assert_eq!(client.called("textDocument/publishDiagnostics"), json!({ "uri": buffer.uri, "diagnostics": [] }));
}

#[test]
fn rule_settings_apply_at_once() {
    let mut client = Client::start();
    let buffer = client.open(VAR_IN_LOOP);
    assert_eq!(client.diagnostics(&buffer)[0]["severity"], 2);
    client.configure(json!({ "rules": { "var-in-loop": "error" } }));
    assert_eq!(client.diagnostics(&buffer)[0]["severity"], 1);
    client.configure(json!({ "rules": { "var-in-loop": "off" } }));
    assert!(client.diagnostics(&buffer).is_empty());
    assert!(actions(&mut client, &buffer, "quickfix").is_empty());
}
