//! `// looplens-ignore RULE`, which silences the next line.

use rustc_hash::FxHashMap;

use crate::{Finding, LineIndex};

const MARKER: &str = "looplens-ignore";

pub(super) struct Ignores<'a> {
    lines: LineIndex,
    /// The rules that the comment on each line names.
    comments: FxHashMap<u32, Vec<&'a str>>,
}

impl<'a> Ignores<'a> {
    pub fn new(text: &'a str) -> Self {
        let lines = LineIndex::new(text);
        let mut comments = FxHashMap::default();
        for at in memchr::memmem::find_iter(text.as_bytes(), MARKER) {
            let before = text[..at].trim_end_matches([' ', '\t']);
            if before.ends_with("//") || before.ends_with("/*") {
                let line = lines.line_of(at as u32);
                let rest = &text[at + MARKER.len()..lines.line_span(line).end as usize];
                let words = rest.split(|c: char| !c.is_alphanumeric() && c != '-');
                comments.insert(line, words.take_while(|&word| word != "--").collect());
            }
        }
        Self { lines, comments }
    }

    /// The comment may stand above the finding or above a place that it points to, alone or in a stack of its kind.
    pub fn silences(&self, finding: &Finding) -> bool {
        let mut spans = finding.related.iter().map(|related| related.0).chain([finding.span]);
        spans.any(|span| {
            let mut above = (0..self.lines.line_of(span.start)).rev().map_while(|line| self.comments.get(&line));
            above.any(|rules| rules.contains(&finding.rule))
        })
    }
}
