//! The step-through view: its data, and the self-contained page that shows it.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use looplens_analysis::{Cache, Error, FileKind, Host, Options, Recording, Request, record};
use serde::Serialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::files::BOM;

const BODY: &str = include_str!("body.html");
const STYLE: &str = include_str!("style.css");
const SCRIPT: &str = concat!(
    include_str!("dom.js"),
    include_str!("terms.js"),
    include_str!("pace.js"),
    include_str!("story.js"),
    include_str!("source.js"),
    include_str!("machine.js"),
    include_str!("player.js"),
);

/// The source and its recording on every host, the file's own first. `data.d.ts` describes the shape.
#[derive(Serialize)]
struct Data<'a> {
    name: Cow<'a, str>,
    source: &'a str,
    highlight: bool,
    recordings: Vec<Recording>,
}

impl<'a> Data<'a> {
    fn of(request: &Request<'a>) -> Result<Self, Error> {
        let own_cache = Cache::default();
        let cached = Request { cache: request.cache.or(Some(&own_cache)), ..*request };
        let mut recordings = vec![record(&cached)?];
        for host in [Host::Node, Host::Browser, Host::Node10] {
            if host != recordings[0].host {
                let options = Options { host: Some(host), ..request.options.clone() };
                recordings.push(record(&Request { options: &options, ..cached })?);
            }
        }
        Ok(Self {
            // The name alone: a page that is passed on should not reveal its author's folders.
            name: request
                .path
                .and_then(|path| path.file_name())
                .map_or("untitled".into(), |name| name.to_string_lossy()),
            source: request.text.strip_prefix(BOM).unwrap_or(request.text),
            highlight: request.kind != FileKind::Markdown,
            recordings,
        })
    }
}

pub fn data(request: &Request) -> Result<Value, Error> {
    Ok(json!(Data::of(request)?))
}

/// One page that loads nothing, and runs no script but its own.
pub fn html(request: &Request) -> Result<String, Error> {
    let data = serde_json::to_string(&Data::of(request)?).expect("the data has no map");
    // With no `<` left, the user's text can neither close its element nor open a comment.
    let data = data.replace('<', "\\u003c");
    let policy = format!(
        "default-src 'none'; script-src '{}'; style-src '{}'; base-uri 'none'; form-action 'none'",
        policy_hash(SCRIPT),
        policy_hash(STYLE),
    );
    Ok(format!(
        r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>looplens</title>
<style>{STYLE}</style>
</head>
<body>
{BODY}<script id="data" type="application/json">{data}</script>
<script type="module">{SCRIPT}</script>
</body>
</html>
"#
    ))
}

fn policy_hash(content: &str) -> String {
    format!("sha256-{}", STANDARD.encode(Sha256::digest(content)))
}
