//! Half-typed text, and long runs of edits.

use std::path::{Path, PathBuf};
use std::{env, fs};

use fastrand::Rng;
use serde_json::json;

use crate::client::{Client, file_uri};
use crate::features::{TWO_HINTS, TWO_PRINTS};

#[test]
fn hints_stay_on_unchanged_calls_while_a_line_is_half_typed() {
    for (locale, awaiting) in [("en", "awaits a parse"), ("zh-cn", "等待代码解析")] {
        let mut client = Client::start_with(json!({ "locale": locale }));
        let mut buffer = client.open(TWO_PRINTS);
        let before = client.shown(&buffer);

        client.edit_all(&mut buffer, &[(0..0, "const 字 = (\r\n")]);
        assert_eq!(client.shown(&buffer), format!("const 字 = (\r\n{before}"));
        let hover = client.hover(&buffer, "log('a')");
        assert!(hover["contents"]["value"].as_str().unwrap().contains(awaiting), "{hover}");
        assert_eq!(buffer.span(&hover["range"]), buffer.find("console.log('a')"));
        assert!(client.diagnostics(&buffer).is_empty());
    }
}

#[test]
fn an_edited_call_loses_its_hint_until_the_text_parses() {
    let mut client = Client::start();
    let mut buffer = client.open(TWO_PRINTS);
    client.hints(&buffer);

    buffer.text = TWO_PRINTS.replace("'a'", "'a' +");
    let whole_text = json!([{ "text": buffer.text }]);
    client.send_changes(&mut buffer, whole_text);
    assert_eq!(client.shown(&buffer), TWO_HINTS.replace("'a')«#1 sync»", "'a' +)"));

    client.replace(&mut buffer, " +", "");
    assert_eq!(client.shown(&buffer), TWO_HINTS);
}

#[test]
fn a_half_typed_fence_keeps_its_hints_while_the_others_stay_fresh() {
    let mut client = Client::start();
    let fences = "```js\nconsole.log('a');\n```\n\n```js\n// here\nconsole.log('b');\n```\n";
    let mut buffer = client.open_as("untitled:a", "markdown", fences);
    let before = client.shown(&buffer);

    client.replace(&mut buffer, "// here", "foo(");
    client.diagnostics(&buffer);
    client.replace(&mut buffer, "'a');", "'a'); console.log('c');");

    let expected = before.replace("// here", "foo(").replacen(";", "; console.log('c')«#2 sync»;", 1);
    assert_eq!(client.shown(&buffer), expected);
    assert!(client.hover(&buffer, "log('b')")["contents"]["value"].as_str().unwrap().contains("awaits a parse"));
}

/// Set `LOOPLENS_PROGRAMS` to type the programs of another folder.
#[test]
fn every_prefix_of_a_program_gets_hints_inside_its_text() {
    let own = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/lsp/programs");
    let folder = fs::canonicalize(env::var_os("LOOPLENS_PROGRAMS").map_or(own, PathBuf::from)).unwrap();
    let mut client = Client::start();
    let mut hints_seen = 0;
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if looplens_analysis::FileKind::from_path(&path).is_none() {
            continue;
        }
        let mut buffer = client.open_as(&file_uri(&path), "", "");
        for character in fs::read_to_string(&path).unwrap().chars() {
            let end = buffer.text.len();
            client.edit_all(&mut buffer, &[(end..end, &character.to_string())]);
            let hints = client.hints(&buffer);
            let hints = hints.as_array().unwrap_or_else(|| panic!("the analysis failed on {:?}", buffer.text));
            hints_seen += hints.iter().filter(|hint| buffer.offset(&hint["position"]) > 0).count();
        }
        client.diagnostics(&buffer);
        client.close(&buffer);
    }
    assert!(hints_seen > 0);
    assert!(client.unread.iter().all(|message| message["method"] != "window/logMessage"), "{:?}", client.unread);
}

#[test]
fn ten_thousand_random_edits_equal_a_fresh_open() {
    // Any mixture of these is a valid comment body, so the program always parses.
    const PIECES: [&str; 8] = ["a", "bc ", "é", "字", "😀", "\n", "\r\n", "\r"];
    const HEAD: &str = "/*";
    const TAIL: &str = "*/ console.log('end'); setTimeout(() => console.log('later'));";

    for (seed, encoding) in [(1, "utf-8"), (2, "utf-16")] {
        let mut rng = Rng::with_seed(seed);
        let mut client = Client::start_in(encoding);
        let mut buffer = client.open(&[HEAD, TAIL].concat());
        for round in 1..=10_000 {
            let body = HEAD.len()..=buffer.text.len() - TAIL.len();
            let places: Vec<_> = buffer.places().into_iter().map(|(at, _)| at).filter(|at| body.contains(at)).collect();
            let first = rng.usize(..places.len());
            let last = (first + rng.usize(..=places.len() / 8)).min(places.len() - 1);
            let inserted: String = (0..rng.usize(..4)).map(|_| PIECES[rng.usize(..PIECES.len())]).collect();
            client.edit_all(&mut buffer, &[(places[first]..places[last], &inserted)]);

            if round % 250 == 0 {
                let fresh = client.open(&buffer.text);
                assert_eq!(client.shown(&buffer), client.shown(&fresh));
                assert_eq!(client.request("looplens/steps", buffer.id())["source"], buffer.text);
                client.close(&fresh);
            }
        }
    }
}
