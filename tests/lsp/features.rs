//! Hints, hovers, lenses and the custom requests.

use serde_json::json;

use crate::client::Client;

pub const TWO_PRINTS: &str = "setTimeout(() => console.log('😀 b'), 5);\r\n/* 字 */ console.log('a');\r\n";
pub const TWO_HINTS: &str =
    "setTimeout(() => console.log('😀 b')«#2 timer 5ms», 5);\r\n/* 字 */ console.log('a')«#1 sync»;\r\n";

#[test]
fn hints_and_hovers_sit_right_in_both_encodings() {
    for encoding in ["utf-8", "utf-16"] {
        let mut client = Client::start_in(encoding);
        let buffer = client.open(TWO_PRINTS);
        assert_eq!(client.shown(&buffer), TWO_HINTS);

        let hover = client.hover(&buffer, "log('😀");
        assert_eq!(&buffer.text[buffer.span(&hover["range"])], "console.log('😀 b')");
        assert!(hover["contents"]["value"].as_str().unwrap().contains("setTimeout"), "{hover}");
        assert_eq!(client.hover(&buffer, "字"), json!(null));
    }
}

#[test]
fn a_range_gets_the_same_hints_as_the_whole_file() {
    let mut client = Client::start();
    let handler = |name| format!("export function {name}() {{ console.log(1); console.log(2); }}\n");
    let buffer = client.open(&["a", "b", "c"].map(handler).concat());
    let in_ranges = ["c", "a", "b"].map(|name| {
        let id = client.ask_hints(&buffer, buffer.find(&handler(name)));
        client.response(id)["result"].as_array().unwrap().clone()
    });
    client.diagnostics(&buffer);

    let [c, a, b] = in_ranges;
    assert_eq!([a.len(), b.len(), c.len()], [2, 2, 2]);
    assert_eq!(client.hints(&buffer), json!([a, b, c].concat()));
}

#[test]
fn each_fence_of_a_markdown_file_gets_its_hints_in_turn() {
    let mut client = Client::start();
    let fences = ["a", "b"].map(|text| format!("```js\nconsole.log('{text}');\n```\n"));
    let buffer = client.open_as("untitled:a", "markdown", &fences.join("\n"));
    for fence in fences {
        let id = client.ask_hints(&buffer, buffer.find(&fence));
        assert_eq!(client.response(id)["result"].as_array().unwrap().len(), 1);
    }
}

#[test]
fn a_hint_resolves_to_its_hover_while_its_version_lasts() {
    let mut client = Client::start();
    let mut buffer = client.open(TWO_PRINTS);
    let hint = client.hints(&buffer)[0].take();
    let hover = client.hover(&buffer, "console");
    assert_eq!(client.request("inlayHint/resolve", hint.clone())["tooltip"], hover["contents"]);

    client.replace(&mut buffer, "'a'", "'c'");
    assert_eq!(client.request("inlayHint/resolve", hint.clone()), hint);
}

#[test]
fn the_extension_or_else_the_language_names_the_file_kind() {
    let mut client = Client::start();
    let cases = [
        ("untitled:a", "typescript", "console.log('a' as string)"),
        ("untitled:b", "html", "<p>(</p><script>console.log('a')</script>"),
        ("untitled:c", "markdown", "# (\n```js\nconsole.log('a')\n```\n"),
        ("file:///no%20folder/[id].TS", "plaintext", "console.log('a' as string)"),
    ];
    for (uri, language, text) in cases {
        let buffer = client.open_as(uri, language, text);
        assert_eq!(client.hints(&buffer).as_array().unwrap().len(), 1, "{uri}");
    }
    let other = client.open_as("untitled:d", "python", "console.log('a')");
    assert_eq!(client.hints(&other), json!(null));
}

#[test]
fn a_lens_leads_to_its_timeline() {
    let source =
        "console.log(0);\nexport function quiet() {}\nexport function loud() { console.log(1); console.log(2); }";
    let mut client = Client::start_with(json!({ "initializationOptions": { "commands": true } }));
    let buffer = client.open(source);
    let lenses = client.request("textDocument/codeLens", buffer.id());
    let [lens] = &lenses.as_array().unwrap()[..] else { panic!("{lenses}") };
    let arguments = &lens["command"]["arguments"];
    assert_eq!(lens["command"]["command"], "looplens.showOrder");
    assert_eq!((&lens["range"]["start"]["line"], &arguments[0]), (&json!(2), &json!(buffer.uri)));
    let order = client.request("looplens/order", buffer.id());
    assert_eq!(order["timelines"][arguments[1].as_u64().unwrap() as usize]["name"], "loud");

    client.configure(json!({ "codeLens": false }));
    assert_eq!(client.request("textDocument/codeLens", buffer.id()), json!([]));
}

#[test]
fn lenses_and_status_are_only_for_clients_that_ask() {
    let mut client = Client::start();
    let buffer = client.open(TWO_PRINTS);
    client.diagnostics(&buffer);
    assert_eq!(client.request("textDocument/codeLens", buffer.id()), json!([]));
    assert_eq!(client.unread, [json!(null); 0]);

    let mut client = Client::start_with(json!({ "initializationOptions": { "status": true } }));
    let buffer = client.open("// looplens: browser\n");
    assert_eq!(client.called("looplens/status"), json!({ "uri": buffer.uri, "host": "browser" }));
}

#[test]
fn order_has_ranges_and_the_table() {
    let mut client = Client::start();
    let mut buffer = client.open(TWO_PRINTS);
    let order = client.request("looplens/order", buffer.id());
    let top_level = &order["timelines"][0];
    assert_eq!(buffer.span(&top_level["range"]).start, 0);
    assert_eq!(&buffer.text[buffer.span(&top_level["prints"][1]["range"])], "console.log('😀 b')");
    assert!(order["text"].as_str().unwrap().ends_with("  1  sync      2  a\n  2  timer     1  😀 b\n"), "{order}");

    client.replace(&mut buffer, "'a'", ",");
    let error = client.error_of("looplens/order", buffer.id());
    assert!(error["message"].as_str().unwrap().starts_with("syntax error on line 2: "), "{error}");
}

#[test]
fn serves_the_page_and_its_data() {
    let mut client = Client::start();
    let buffer = client.open(TWO_PRINTS);
    assert_eq!(client.request("looplens/steps", buffer.id())["source"], TWO_PRINTS);
    assert!(client.request("looplens/page", buffer.id())["html"].as_str().unwrap().contains("console.log('😀 b')"));
}
