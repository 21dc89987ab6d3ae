//! Inlay hints, and the hovers that explain them.

use std::panic::{AssertUnwindSafe, catch_unwind};

use looplens_analysis::{Error, FileKind, Hint, Span, analyze};
use serde::Deserialize;
use serde_json::json;
use tower_lsp::lsp_types::{Hover, HoverContents, InlayHint, MarkupContent, MarkupKind, Position, Range, Url};

use super::carried::Anchored;
use super::snapshot::{Analyze, Snapshot};
use super::{hurried, messages};

/// Kept in a hint's `data` to find its call again: the document, its version and the call's offset.
#[derive(Deserialize)]
pub struct Origin(pub Url, pub i32, pub u32);

/// `None` where it takes a worker. After a panic it does, as a worker's panic is logged.
pub fn at_once(snapshot: &Snapshot, range: Range) -> Option<Vec<InlayHint>> {
    if !snapshot.document.pace.invites_attempt(snapshot.text.content()) {
        return None;
    }
    catch_unwind(AssertUnwindSafe(|| within(snapshot, range, hurried::analyze))).ok()?
}

/// `None` if the analysis was cancelled.
pub fn within(snapshot: &Snapshot, range: Range, analyze: Analyze) -> Option<Vec<InlayHint>> {
    if !snapshot.config.shows_hints {
        return Some(Vec::new());
    }
    let span = snapshot.text.span(range);
    let hints = match snapshot.hints(span, analyze) {
        Ok(hints) => hints,
        Err(Error::Syntax { .. }) => snapshot.earlier.hints.surviving(),
        Err(Error::Cancelled) => return None,
        Err(_) => return Some(Vec::new()),
    };
    let wanted = hints.iter().filter(|hint| (span.start..=span.end).contains(&hint.offset));
    Some(wanted.map(|hint| inlay_hint(snapshot, hint)).collect())
}

fn inlay_hint(snapshot: &Snapshot, hint: &Hint) -> InlayHint {
    InlayHint {
        position: snapshot.text.position(hint.offset),
        label: hint.label.clone().into(),
        kind: None,
        text_edits: None,
        tooltip: None,
        padding_left: Some(true),
        padding_right: None,
        data: Some(json!([snapshot.document.uri, snapshot.version, hint.call.start])),
    }
}

pub fn hover(snapshot: &Snapshot, position: Position) -> Option<Hover> {
    let (span, explanation) = explain(snapshot, snapshot.text.offset(position))?;
    Some(Hover { contents: HoverContents::Markup(explanation), range: Some(snapshot.text.range(span)) })
}

pub fn tooltip(snapshot: &Snapshot, version: i32, offset: u32) -> Option<MarkupContent> {
    let is_current = version == snapshot.version && snapshot.text.content().is_char_boundary(offset as usize);
    Some(is_current.then(|| explain(snapshot, offset))??.1)
}

fn explain(snapshot: &Snapshot, offset: u32) -> Option<(Span, MarkupContent)> {
    let cursor = Span::new(offset, offset);
    let awaiting = |hints: &[Hint]| {
        let hint = hints.iter().find(|hint| snapshot.config.shows_hints && hint.anchor().touches(cursor))?;
        Some((hint.call, messages::awaits_parse(snapshot.document.agreement.locale).to_owned()))
    };
    let hover = snapshot.with_request(&snapshot.options(), |request| looplens_analysis::hover(request, offset));
    let (span, value) = match hover {
        Ok(Some(hover)) => (hover.span, hover.markdown),
        Ok(None) if snapshot.document.kind == FileKind::Markdown => awaiting(&snapshot.hints(cursor, analyze).ok()?)?,
        Err(Error::Syntax { .. }) => awaiting(&snapshot.earlier.hints.surviving())?,
        _ => return None,
    };
    Some((span, MarkupContent { kind: MarkupKind::Markdown, value }))
}
