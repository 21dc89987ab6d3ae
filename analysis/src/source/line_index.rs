//! Lines of a text. A line ends at LF, CRLF or a lone CR.

use std::sync::Arc;

use crate::Span;

/// Cheap to clone.
#[derive(Clone, Debug)]
pub struct LineIndex {
    /// Never empty: text that ends with a line end has an empty last line.
    lines: Arc<[Span]>,
}

impl LineIndex {
    pub fn new(text: &str) -> Self {
        let bytes = text.as_bytes();
        let mut lines = Vec::new();
        let mut start = 0;
        for end in memchr::memchr2_iter(b'\n', b'\r', bytes) {
            let completes_crlf = end < start;
            if !completes_crlf {
                lines.push(Span::new(start as u32, end as u32));
                start = end + if bytes[end..].starts_with(b"\r\n") { 2 } else { 1 };
            }
        }
        lines.push(Span::new(start as u32, bytes.len() as u32));
        Self { lines: lines.into() }
    }

    pub fn line_count(&self) -> u32 {
        self.lines.len() as u32
    }

    /// Counts from 0. An offset past the end is on the last line.
    pub fn line_of(&self, offset: u32) -> u32 {
        self.lines.partition_point(|line| line.start <= offset) as u32 - 1
    }

    /// The line less its line end. A line past the last is the empty span at the end of the text.
    pub fn line_span(&self, line: u32) -> Span {
        let end = self.lines.last().map_or(0, |last| last.end);
        self.lines.get(line as usize).copied().unwrap_or(Span::new(end, end))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_at_every_kind_of_line_end() {
        let text = "a\nbb\r\n\rc\r\n";
        let index = LineIndex::new(text);
        let lines: Vec<_> = (0..index.line_count()).map(|line| &text[index.line_span(line).range()]).collect();
        assert_eq!(lines, ["a", "bb", "", "c", ""]);
        assert_eq!([0, 1, 2, 5, 6, 7].map(|offset| index.line_of(offset)), [0, 0, 1, 1, 2, 3]);
    }

    #[test]
    fn clamps_past_the_end() {
        let index = LineIndex::new("a\nb");
        assert_eq!(index.line_of(99), 1);
        assert_eq!(index.line_span(99), Span::new(3, 3));
    }
}
