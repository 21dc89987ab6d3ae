//! Applying edits to text, and following a place through them.

use crate::{Edit, Span};

/// `edits` are sorted and do not overlap.
pub fn apply_edits<'a>(text: &str, edits: impl IntoIterator<Item = &'a Edit>) -> String {
    let mut edited = String::with_capacity(text.len());
    let mut copied = 0;
    for edit in edits {
        edited.push_str(&text[copied..edit.span.start as usize]);
        edited.push_str(&edit.text);
        copied = edit.span.end as usize;
    }
    edited.push_str(&text[copied..]);
    edited
}

/// The end of each edit in the old text, and how much the text has grown up to there.
pub(super) struct Shifts(Vec<(u32, i32)>);

impl Shifts {
    /// `edits` are sorted and do not overlap.
    pub fn new(edits: &[&Edit]) -> Self {
        let mut growth = 0;
        let shift = |edit: &&Edit| {
            growth += edit.text.len() as i32 - edit.span.range().len() as i32;
            (edit.span.end, growth)
        };
        Self(edits.iter().map(shift).collect())
    }

    /// Where a span of the old text lies in the new.
    pub fn moved(&self, span: Span) -> Span {
        let shift = |offset: u32| {
            let earlier = &self.0[..self.0.partition_point(|&(end, _)| end <= offset)];
            offset.saturating_add_signed(earlier.last().map_or(0, |&(_, growth)| growth))
        };
        Span::new(shift(span.start), shift(span.end))
    }
}
