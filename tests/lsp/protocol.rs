//! Whatever the client sends, the server answers and stays up.

use looplens_analysis::MAX_FILE_SIZE;
use serde_json::{Value, json};

use crate::client::Client;
use crate::features::{TWO_HINTS, TWO_PRINTS};

const REQUEST_CANCELLED: i32 = -32800;
const CONTENT_MODIFIED: i32 = -32801;

/// With the largest budget, this outlasts any test unless it is cancelled.
const RUNAWAY: &str = "console.log('a'); for (let i = 0; ; i++) {}";

fn start_with_endless_budget() -> Client {
    Client::start_with(json!({ "initializationOptions": { "budget": 1_000_000, "commands": true } }))
}

#[test]
fn a_burst_of_edits_is_applied_in_order() {
    let mut client = Client::start();
    let mut buffer = client.open("");
    let mut asked = Vec::new();
    for character in TWO_PRINTS.replace('\r', "").chars() {
        let end = buffer.text.len();
        client.edit_all(&mut buffer, &[(end..end, &character.to_string())]);
        asked.push(client.ask_hints(&buffer, 0..buffer.text.len()));
    }
    assert_eq!(client.shown(&buffer), TWO_HINTS.replace('\r', ""));
    for id in asked {
        let response = client.response(id);
        assert!(response["result"].is_array() || response["error"]["code"] == CONTENT_MODIFIED, "{response}");
    }
}

#[test]
fn a_runaway_stalls_no_other_document_and_ends_at_the_next_edit() {
    let mut client = start_with_endless_budget();
    let mut runaway = client.open(RUNAWAY);
    let pending = client.ask_hints(&runaway, 0..RUNAWAY.len());

    for _ in 0..30 {
        client.ask("textDocument/codeLens", runaway.id());
        client.ask("looplens/order", runaway.id());
    }

    let other = client.open(TWO_PRINTS);
    assert_eq!(client.shown(&other), TWO_HINTS);
    assert!(client.diagnostics(&other).is_empty());

    client.replace(&mut runaway, "; ;", "; i < 1;");
    assert_eq!(client.response(pending)["error"]["code"], CONTENT_MODIFIED);
    assert!(client.shown(&runaway).contains("«#1 sync»"));
}

#[test]
fn a_slow_snippet_gets_its_hints_all_the_same() {
    let mut client = Client::start();
    let buffer = client.open("let i = 0; while (i < 200000) i++; console.log(i);");
    assert!(client.shown(&buffer).ends_with("«#1 sync → 200000»;"));
}

#[test]
fn a_cancelled_request_is_answered_as_such() {
    let mut client = start_with_endless_budget();
    let runaway = client.open(RUNAWAY);
    let pending = client.ask_hints(&runaway, 0..RUNAWAY.len());
    client.notify("$/cancelRequest", json!({ "id": pending }));
    assert_eq!(client.response(pending)["error"]["code"], REQUEST_CANCELLED);
}

#[test]
fn closed_and_unknown_documents_get_empty_answers() {
    let mut client = Client::start();
    let mut buffer = client.open(TWO_PRINTS);
    client.close(&buffer);
    client.close(&buffer);
    client.replace(&mut buffer, "'a'", "'b'");
    assert_eq!(client.hints(&buffer), Value::Null);
    assert_eq!(client.hover(&buffer, "console"), Value::Null);
    assert_eq!(client.request("textDocument/codeLens", buffer.id()), Value::Null);
    assert!(client.error_of("looplens/order", buffer.id())["message"].as_str().unwrap().contains(&buffer.uri));
}

#[test]
fn positions_past_the_end_are_clamped() {
    let mut client = Client::start();
    let mut buffer = client.open("console.log('a')\n");
    let past = |line: u32| json!({ "line": line, "character": u32::MAX });
    let changes = json!([
        { "range": { "start": past(0), "end": past(0) }, "text": ";" },
        { "range": { "start": past(u32::MAX), "end": past(7) }, "text": "console.log('b')" },
    ]);
    client.send_changes(&mut buffer, changes);
    buffer.text = "console.log('a');\nconsole.log('b')".to_owned();
    assert_eq!(client.shown(&buffer), "console.log('a')«#1 sync»;\nconsole.log('b')«#2 sync»");
    let hover =
        client.request("textDocument/hover", json!({ "textDocument": { "uri": buffer.uri }, "position": past(9) }));
    assert_eq!(buffer.span(&hover["range"]), buffer.find("console.log('b')"));
}

#[test]
fn malformed_messages_cost_only_themselves() {
    let mut client = Client::start();
    for (body, code) in [("{\"jsonrpc\":", -32700), ("[]", -32600), ("{\"id\":{},\"method\":\"a\"}", -32600)] {
        client.send_raw(body);
        assert_eq!(client.wait_for(|message| message.get("error").is_some())["error"]["code"], code);
    }
    assert_eq!(client.error_of("no/such", json!({}))["code"], -32601);
    assert_eq!(client.error_of("textDocument/hover", json!({}))["code"], -32602);
    let buffer = client.open(TWO_PRINTS);
    assert_eq!(client.shown(&buffer), TWO_HINTS);
}

#[test]
fn half_of_a_surrogate_pair_keeps_its_width() {
    let mut client = Client::start();
    let mut buffer = client.open("");
    let params = json!({ "textDocument": { "uri": buffer.uri, "version": 2 }, "contentChanges": [{ "text": "TEXT" }] });
    let message = json!({ "jsonrpc": "2.0", "method": "textDocument/didChange", "params": params }).to_string();
    client.send_raw(&message.replace("TEXT", r"/* \ud83d \ud83d\ude00 \\ud83d */ console.log('a');"));
    buffer.text = r"/* ? 😀 \ud83d */ console.log('a');".to_owned();
    assert!(client.shown(&buffer).ends_with("console.log('a')«#1 sync»;"));
}

#[test]
fn a_file_past_a_limit_gets_one_notice() {
    for (text, limit) in [(" ".repeat(MAX_FILE_SIZE + 1), "larger than the limit"), ("(".repeat(5000), "deeper than")] {
        let mut client = Client::start();
        let mut buffer = client.open(&text);
        for _ in 0..2 {
            assert!(client.diagnostics(&buffer).is_empty());
            client.send_changes(&mut buffer, json!([]));
        }
        assert!(client.called("window/showMessage")["message"].as_str().unwrap().contains(limit));
        client.diagnostics(&buffer);
        assert_eq!(client.unread, [json!(null); 0]);
    }
}

#[test]
fn follows_the_life_cycle() {
    let mut client = Client::spawn();
    let document = json!({ "textDocument": { "uri": "untitled:a" } });
    assert_eq!(client.error_of("looplens/order", document.clone())["code"], -32002);
    client.initialize(json!({}));
    assert_eq!(client.request("shutdown", Value::Null), Value::Null);
    assert_eq!(client.error_of("looplens/order", document)["code"], -32600);
    assert_eq!(client.exit(), Some(0));

    assert_eq!(Client::start().exit(), Some(1));
}

#[test]
fn answers_shutdown_even_if_exit_follows_at_once() {
    let mut client = Client::start();
    let id = client.ask("shutdown", json!({}));
    assert_eq!(client.exit(), Some(0));
    assert_eq!(client.response(id).get("result"), Some(&Value::Null));
}

#[test]
fn ends_when_the_client_dies_in_the_middle_of_an_analysis() {
    let mut client = start_with_endless_budget();
    let runaway = client.open(RUNAWAY);
    client.ask_hints(&runaway, 0..RUNAWAY.len());
    drop(client.server.stdin.take());
    assert_eq!(client.exit_status(), Some(1));
}
