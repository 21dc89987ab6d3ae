//! A document's predicted output, and the code lenses that lead to it.

use std::sync::Arc;

use looplens_analysis::{Error, Span, Timeline, analyze};
use serde_json::{Value, json};
use tower_lsp::lsp_types::{CodeLens, Command};

use super::carried::Anchored;
use super::messages;
use super::snapshot::Snapshot;
use crate::table::Table;

/// Run by the client.
const SHOW_ORDER: &str = "looplens.showOrder";

#[derive(Clone)]
pub struct Lens {
    offset: u32,
    timeline: usize,
    prints: usize,
}

impl Anchored for Lens {
    fn anchor(&self) -> Span {
        Span::new(self.offset, self.offset)
    }

    fn moved_to(&self, anchor: Span) -> Self {
        Self { offset: anchor.start, ..*self }
    }
}

pub fn lenses_of(timelines: &[Timeline]) -> Arc<[Lens]> {
    let lenses = timelines.iter().enumerate().map(|(index, timeline)| Lens {
        offset: timeline.span.start,
        timeline: index,
        prints: timeline.prints.len(),
    });
    lenses.filter(|lens| lens.prints > 1).collect()
}

pub fn code_lenses(snapshot: &Snapshot) -> Vec<CodeLens> {
    let document = &snapshot.document;
    if !document.agreement.runs_commands || !snapshot.config.shows_lenses {
        return Vec::new();
    }
    let lenses = match snapshot.whole() {
        Ok(whole) => whole.lenses.clone(),
        // A lens takes up a line, so the text would jump if it came and went.
        Err(Error::Syntax { .. }) => snapshot.earlier.lenses.surviving(),
        Err(_) => return Vec::new(),
    };
    let code_lens = |lens: &Lens| {
        let title = messages::show_order(document.agreement.locale, lens.prints);
        let arguments = vec![json!(document.uri), json!(lens.timeline)];
        let command = Command::new(title, SHOW_ORDER.to_owned(), Some(arguments));
        CodeLens { range: snapshot.text.range(lens.anchor()), command: Some(command), data: None }
    };
    lenses.iter().map(code_lens).collect()
}

/// What `looplens order --json` prints, with ranges and the table added.
pub fn predicted_output(snapshot: &Snapshot) -> Result<Value, Error> {
    let report = snapshot.with_request(&snapshot.options(), analyze)?;
    let mut output = json!(report);
    for (index, timeline) in report.timelines.iter().enumerate() {
        let timeline_json = &mut output["timelines"][index];
        timeline_json["range"] = json!(snapshot.text.range(timeline.span));
        for (index, print) in timeline.prints.iter().enumerate() {
            timeline_json["prints"][index]["range"] = json!(snapshot.text.range(print.span));
        }
    }
    let table = Table { report: &report, source: snapshot.text.content(), abridged: true }.to_string();
    output["text"] = anstream::adapter::strip_str(&table).to_string().into();
    Ok(output)
}
