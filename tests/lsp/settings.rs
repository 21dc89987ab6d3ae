//! Settings from the editor and from the project file.

use std::fs;

use serde_json::{Value, json};

use crate::buffer::Buffer;
use crate::client::{Client, file_uri};
use crate::features::{TWO_HINTS, TWO_PRINTS};

fn host(client: &mut Client, buffer: &Buffer) -> Value {
    client.request("looplens/order", buffer.id())["host"].take()
}

#[test]
fn hint_settings_apply_without_a_restart() {
    let mut client = Client::start_with(json!({ "initializationOptions": { "hints": { "values": false } } }));
    let buffer = client.open("console.log(1 + 1);\nexport const f = () => console.log('a');");
    let mut labels = |hints: Value| {
        client.configure(json!({ "hints": hints }));
        json!(client.hints(&buffer).as_array().unwrap().iter().map(|hint| &hint["label"]).collect::<Vec<_>>())
    };
    assert_eq!(labels(json!([])), json!(["#1 sync"]));
    assert_eq!(labels(json!({ "values": true })), json!(["#1 sync → 2"]));
    assert_eq!(labels(json!({ "detail": "number", "loneLogs": true })), json!(["#1", "f #1"]));
    assert_eq!(labels(json!({ "enabled": false })), json!([]));
}

#[test]
fn pulls_its_section_at_the_start_and_when_told() {
    let workspace = json!({ "configuration": true, "inlayHint": { "refreshSupport": true } });
    let mut client = Client::start_with(json!({ "capabilities": { "workspace": workspace } }));
    client.settings = json!({ "host": "browser" });
    let buffer = client.open("");
    assert_eq!(client.called("workspace/configuration")["items"][0]["section"], "looplens");
    client.called("workspace/inlayHint/refresh");
    assert_eq!(host(&mut client, &buffer), "browser");

    client.settings = json!({ "host": "node10" });
    client.notify("workspace/didChangeConfiguration", json!({ "settings": null }));
    client.called("workspace/inlayHint/refresh");
    assert_eq!(host(&mut client, &buffer), "node10");
}

#[test]
fn a_bad_setting_is_reported_and_the_rest_apply() {
    let mut client = Client::start();
    let buffer = client.open(TWO_PRINTS);
    let mistakes = [
        (json!(7), "`looplens` must be an object"),
        (json!({ "budget": -1 }), "`budget` must be a whole number"),
        (json!({ "hints": { "enabled": "no" } }), "`hints.enabled` must be true or false"),
        (json!({ "hots": "node" }), "there is no setting `hots`"),
        (json!({ "vue": 4, "host": "browser" }), "`vue` must be one of auto, 2, 3"),
    ];
    for (settings, expected) in mistakes {
        client.configure(settings);
        let notice = client.called("window/showMessage");
        assert!(notice["message"].as_str().unwrap().contains(expected), "{notice}");
        assert_eq!(client.shown(&buffer), TWO_HINTS);
    }
    assert_eq!(host(&mut client, &buffer), "browser");
}

#[test]
fn the_project_file_decides_what_the_editor_leaves_open() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(".looplens.json"), r#"{ "host": "node10", "vue": 9 }"#).unwrap();
    let mut client = Client::start_with(json!({ "initializationOptions": { "host": "auto" } }));
    let buffer = client.open_as(&file_uri(&folder.path().join("src/a.js")), "javascript", "");
    assert_eq!(host(&mut client, &buffer), "node10");
    let notice = client.called("window/showMessage");
    assert!(notice["message"].as_str().unwrap().contains(".looplens.json: `vue` must be"), "{notice}");

    client.configure(json!({ "host": "browser" }));
    assert_eq!(host(&mut client, &buffer), "browser");
}
