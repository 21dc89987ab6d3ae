//! JavaScript and TypeScript fences in Markdown.

use std::borrow::Cow;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use super::{Program, Script, script_kind};
use crate::Span;

pub(super) fn fences(text: &str) -> Vec<Program> {
    let body = text.strip_prefix('\u{feff}').unwrap_or(text);
    let offset = |position: usize| (text.len() - body.len() + position) as u32;
    let body = without_lone_cr(body);
    let mut programs = Vec::new();
    let (mut kind, mut code, mut quote_depth, mut has_margin) = (None, None::<Span>, 0, false);
    for (event, range) in Parser::new(&body).into_offset_iter() {
        match event {
            Event::Start(Tag::BlockQuote(_)) => quote_depth += 1,
            Event::End(TagEnd::BlockQuote(_)) => quote_depth -= 1,
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                kind = info.split(|c: char| !c.is_alphanumeric()).next().and_then(script_kind);
                has_margin = range.start > 0 && !body[..range.start].ends_with('\n');
            }
            Event::Text(_) if kind.is_some() => {
                code = Some(Span::new(code.map_or(offset(range.start), |code| code.start), offset(range.end)));
            }
            Event::End(TagEnd::CodeBlock) => {
                let fence = code.take().zip(kind.take());
                programs.extend(fence.map(|(span, kind)| {
                    Program::of_script(Script { quote_depth, has_margin, ..Script::embedded(span, kind) })
                }));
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

/// Blanks out the marks of the block quotes around a fence, so that offsets hold.
pub(super) fn unquoted(code: &str, depth: usize) -> Cow<'_, str> {
    if depth == 0 {
        return code.into();
    }
    let mut lines = code.split_inclusive(['\n', '\r']);
    let first = lines.next().unwrap_or_default().to_owned();
    Cow::Owned(lines.fold(first, |all, line| {
        let (margin, rest) = line.split_at(line.len() - line.trim_start_matches(['>', ' ', '\t']).len());
        all + &margin.replacen('>', " ", depth) + rest
    }))
}
