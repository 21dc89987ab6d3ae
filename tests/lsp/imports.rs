//! Importers follow the files that they import.

use std::fs;

use serde_json::json;

use crate::client::{Client, file_uri};

const MAIN: &str = "import { word } from './word.js';\nconsole.log(word);";

fn start() -> Client {
    Client::start_with(json!({ "capabilities": { "workspace": { "inlayHint": { "refreshSupport": true } } } }))
}

#[test]
fn an_open_buffer_stands_in_for_its_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("word.js");
    fs::write(&path, "export const word = 'saved';").unwrap();
    let mut client = start();
    let main = client.open_as(&file_uri(&folder.path().join("main.js")), "javascript", MAIN);
    assert!(client.shown(&main).contains("saved"));

    let mut word = client.open_as(&file_uri(&path), "javascript", "export const word = ;");
    client.called("workspace/inlayHint/refresh");
    assert!(!client.shown(&main).contains("saved"));

    client.replace(&mut word, ";", "'typed';");
    client.called("workspace/inlayHint/refresh");
    assert!(client.shown(&main).contains("typed"));

    client.close(&word);
    client.called("workspace/inlayHint/refresh");
    assert!(client.shown(&main).contains("saved"));
}

#[test]
fn a_file_that_appears_or_changes_on_disk_refreshes_its_importers() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("word.js");
    let mut client = start();
    let main = client.open_as(&file_uri(&folder.path().join("main.js")), "javascript", MAIN);
    client.diagnostics(&main);

    for (change_type, word) in [(1, "created"), (2, "changed")] {
        fs::write(&path, format!("export const word = '{word}';")).unwrap();
        let changes = json!([{ "uri": file_uri(&path), "type": change_type }]);
        client.notify("workspace/didChangeWatchedFiles", json!({ "changes": changes }));
        client.called("workspace/inlayHint/refresh");
        assert!(client.shown(&main).contains(word));
    }
}
