//! Points at places in a source file.

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet, Title};
use looplens_analysis::{LineIndex, Span};
use serde::Serialize;

use crate::files::BOM;
use crate::terminal::escape;

/// A longer line is generated code: an excerpt of it helps nobody, and is slow to lay out.
const MAX_EXCERPT_LINE: usize = 4000;

pub struct Source<'a> {
    name: &'a str,
    text: &'a str,
    lines: LineIndex,
}

/// 1-based. Columns count characters, and not a BOM.
#[derive(Clone, Copy, Serialize)]
pub struct Place {
    pub line: u32,
    pub column: u32,
}

impl<'a> Source<'a> {
    pub fn new(name: &'a str, text: &'a str) -> Self {
        Self { name, text, lines: LineIndex::new(text) }
    }

    pub fn place(&self, offset: u32) -> Place {
        let offset = self.clamp(offset);
        let before = &self.text[self.line_around(offset).start as usize..offset as usize];
        Place { line: self.lines.line_of(offset) + 1, column: before.chars().count() as u32 + 1 }
    }

    /// A styled message with the lines that it is about.
    pub fn render(&self, title: Title<'_>, span: Span, related: &[(Span, String)], help: Option<&str>) -> String {
        let name = escape(self.name);
        let main = self.first_line_of(span);
        let related: Vec<_> = related.iter().map(|(span, label)| (self.first_line_of(*span), escape(label))).collect();
        let lines = || related.iter().map(|(span, _)| span).chain([&main]).map(|span| self.line_around(span.start));

        let group = if lines().any(|line| line.range().len() > MAX_EXCERPT_LINE) {
            let Place { line, column } = self.place(main.start);
            title.element(Origin::path(name).line(line as usize).char_column(column as usize))
        } else {
            let start = lines().map(|line| line.start).fold(main.start, u32::min);
            let end = lines().map(|line| line.end).fold(main.end, u32::max);
            let within = |span: Span| Span::new(span.start - start, span.end - start).range();
            let context =
                related.iter().map(|(span, label)| AnnotationKind::Context.span(within(*span)).label(&**label));
            title.element(
                Snippet::source(inert(&self.text[Span::new(start, end).range()]))
                    .path(name)
                    .line_start(self.lines.line_of(start) as usize + 1)
                    .annotation(AnnotationKind::Primary.span(within(main)))
                    .annotations(context),
            )
        };
        Renderer::styled().render(&[group.elements(help.map(|help| Level::HELP.message(escape(help))))])
    }

    fn first_line_of(&self, span: Span) -> Span {
        let line = self.line_around(self.clamp(span.start));
        let start = self.clamp(span.start).min(line.end);
        Span::new(start, self.clamp(span.end).clamp(start, line.end))
    }

    fn line_around(&self, offset: u32) -> Span {
        let line = self.lines.line_span(self.lines.line_of(offset));
        Span::new(self.clamp(line.start), line.end)
    }

    fn clamp(&self, offset: u32) -> u32 {
        let first = if self.text.starts_with(BOM) { BOM.len_utf8() } else { 0 };
        self.text.floor_char_boundary(offset as usize).max(first) as u32
    }
}

/// Replaces what the renderer would mishandle, and keeps every offset.
fn inert(text: &str) -> String {
    let replace = |(at, character): (usize, char)| match character {
        '\r' if !text[at..].starts_with("\r\n") => '\n',
        '\u{80}'..='\u{9f}' => '¿',
        _ => character,
    };
    text.char_indices().map(replace).collect()
}
