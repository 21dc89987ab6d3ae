//! JavaScript and TypeScript fences in Markdown.

use std::borrow::Cow;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use super::{Program, script_kind};
use crate::Span;

pub(super) fn fences(text: &str) -> Vec<Program> {
    let body = text.strip_prefix('\u{feff}').unwrap_or(text);
    let offset = |position: usize| (text.len() - body.len() + position) as u32;
    let body = without_lone_cr(body);
    let mut programs = Vec::new();
    let (mut kind, mut code) = (None, None::<Span>);
    for (event, range) in Parser::new(&body).into_offset_iter() {
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                kind = info.split(|c: char| !c.is_alphanumeric()).next().and_then(script_kind);
            }
            Event::Text(_) if kind.is_some() => {
                code = Some(Span::new(code.map_or(offset(range.start), |code| code.start), offset(range.end)));
            }
            Event::End(TagEnd::CodeBlock) => {
                programs.extend(code.take().zip(kind.take()).map(|(span, kind)| Program::of_script(span, kind)));
            }
            _ => {}
        }
    }
    programs
}

/// pulldown-cmark does not end a fence's lines at a lone CR.
fn without_lone_cr(text: &str) -> String {
    text.split("\r\n").map(|piece| piece.replace('\r', "\n")).collect::<Vec<_>>().join("\r\n")
}

/// A script's text. Where it is a fence in a block quote, the quote's marks are blanked out so that offsets hold.
pub(super) fn unquoted(text: &str, script: Span) -> Cow<'_, str> {
    let code = &text[script.range()];
    let margin = text[..script.start as usize].chars().rev().take_while(|c| matches!(c, '>' | ' ' | '\t'));
    let before = text[..script.start as usize].trim_end_matches(['>', ' ', '\t']);
    let depth = margin.filter(|&c| c == '>').count();
    if depth == 0 || !before.ends_with(['\n', '\r']) || !follows_fence(before) {
        return code.into();
    }
    let mut lines = code.split_inclusive(['\n', '\r']);
    let first = lines.next().unwrap_or_default().to_owned();
    Cow::Owned(lines.fold(first, |mut all, line| {
        let (margin, rest) = line.split_at(line.len() - line.trim_start_matches(['>', ' ', '\t']).len());
        all.push_str(&margin.replacen('>', " ", depth));
        all + rest
    }))
}

fn follows_fence(before: &str) -> bool {
    let line = before.trim_end().rsplit(['\n', '\r']).next().unwrap_or_default();
    line.contains("```") || line.contains("~~~")
}
