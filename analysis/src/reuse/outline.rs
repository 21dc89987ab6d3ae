//! The text that stands in for an edited script: the edited function, and only what gives it its meaning.

use crate::Span;
use crate::bytecode::{Function, Unit};

/// A larger function lets more edits through, as what happens between it and those inside it is its own affair. Up to
/// this many bytes, that is worth the longer parse.
const SMALL_FUNCTION: usize = 4096;

/// Where two versions differ.
#[derive(Clone, Copy)]
pub(super) struct Change {
    /// In the old file.
    removed: Span,
    inserted: u32,
}

impl Change {
    /// `None` if they are equal. `start` is the offset of both in their files.
    pub(super) fn between(old: &str, new: &str, start: u32) -> Option<Self> {
        const BLOCK: usize = 256;
        let (old, new) = (old.as_bytes(), new.as_bytes());
        let skipped = equal_length(old.chunks(BLOCK), new.chunks(BLOCK));
        let before = skipped + equal_length(old[skipped..].chunks(1), new[skipped..].chunks(1));
        let (old, new) = (&old[before..], &new[before..]);
        let skipped = equal_length(old.rchunks(BLOCK), new.rchunks(BLOCK));
        let after = skipped + equal_length(old.rchunks(1).skip(skipped), new.rchunks(1).skip(skipped));
        let (start, removed, inserted) = (start + before as u32, old.len() - after, new.len() - after);
        (removed + inserted > 0)
            .then(|| Self { removed: Span::new(start, start + removed as u32), inserted: inserted as u32 })
    }

    /// Where an offset outside the change is afterwards.
    pub(super) fn carry(self, offset: u32) -> u32 {
        if offset > self.removed.end { offset + self.inserted - self.removed.range().len() as u32 } else { offset }
    }

    fn carry_span(self, span: Span) -> Span {
        Span::new(self.carry(span.start), self.carry(span.end))
    }

    fn is_within_braces_of(self, function: &Function) -> bool {
        function.body.is_some_and(|body| body.block.start < self.removed.start && self.removed.end < body.block.end)
    }
}

fn equal_length<'a>(old: impl Iterator<Item = &'a [u8]>, new: impl Iterator<Item = &'a [u8]>) -> usize {
    old.zip(new).take_while(|(old, new)| old == new).map(|(old, _)| old.len()).sum()
}

/// The new script less the bodies of other functions and the top level's other expression statements. Neither can
/// affect how the edited function is parsed, or what its names mean.
pub(super) struct Outline {
    pub text: String,
    pub change: Change,
    /// The edited function's index in the old unit.
    pub function: u32,
    /// Where each copied piece starts in the new file, and in `text`.
    pieces: Vec<(u32, u32)>,
}

impl Outline {
    /// `text` and `script` are new. `None` unless the change lies in a function much smaller than the script.
    pub(super) fn around(change: Change, old: &Unit, text: &str, script: Span) -> Option<Self> {
        let size = |index: u32| old.function(index).span.range().len();
        let holders: Vec<u32> = (0..old.functions.len() as u32)
            .filter(|&index| change.is_within_braces_of(old.function(index)) && size(index) < size(0) / 2)
            .collect();
        let function = *holders.iter().find(|&&index| size(index) <= SMALL_FUNCTION).or(holders.last())?;
        let edited = old.function(function).span;

        let blocks = old.functions.iter().filter_map(|function| Some((function.body?.block, "{}")));
        let statements = old.seams.expression_statements.iter().map(|&span| (span, ";"));
        let mut cuts: Vec<(Span, &str)> =
            blocks.chain(statements).filter(|(cut, _)| cut.end <= edited.start || edited.end <= cut.start).collect();
        cuts.sort_by_key(|(cut, _)| cut.start);

        let mut outline = Self { text: String::new(), change, function, pieces: Vec::new() };
        let mut copied = script.start;
        for (cut, filler) in cuts {
            let cut = change.carry_span(cut);
            if cut.start >= copied {
                outline.copy(text, Span::new(copied, cut.start));
                outline.text.push_str(filler);
                copied = cut.end;
            }
        }
        outline.copy(text, Span::new(copied, script.end));
        Some(outline)
    }

    fn copy(&mut self, text: &str, piece: Span) {
        self.pieces.push((piece.start, self.text.len() as u32));
        self.text.push_str(&text[piece.range()]);
    }

    /// Where an offset in the old file is in the outline, given that it was kept.
    pub(super) fn locate(&self, old_offset: u32) -> u32 {
        let offset = self.change.carry(old_offset);
        let (in_file, in_outline) = self.pieces[self.pieces.partition_point(|piece| piece.0 <= offset) - 1];
        offset - in_file + in_outline
    }

    pub(super) fn locate_span(&self, old: Span) -> Span {
        Span::new(self.locate(old.start), self.locate(old.end))
    }
}
