//! The text that stands in for an edited script: the edited function or statement, and only what gives it its meaning.

use crate::Span;
use crate::bytecode::{Binding, BindingKind, Function, Unit};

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
        function.body.is_some_and(|body| self.is_within(body.block))
    }

    fn is_within(self, span: Span) -> bool {
        span.start < self.removed.start && self.removed.end < span.end
    }
}

fn equal_length<'a>(old: impl Iterator<Item = &'a [u8]>, new: impl Iterator<Item = &'a [u8]>) -> usize {
    old.zip(new).take_while(|(old, new)| old == new).map(|(old, _)| old.len()).sum()
}

/// What an edit lies in, by its index in the old unit.
#[derive(Clone, Copy)]
pub(super) enum Part {
    Function(u32),
    /// One of the top level's expression statements.
    Statement(usize),
}

impl Part {
    /// `None` unless it is much smaller than the script. `text` is the new file.
    fn holding(change: Change, old: &Unit, text: &str) -> Option<(Self, Span)> {
        let is_small = |span: Span| span.range().len() < old.function(0).span.range().len() / 2;
        let holders: Vec<(u32, Span)> = ((0..).zip(&old.functions))
            .filter(|(_, function)| change.is_within_braces_of(function) && is_small(function.span))
            .map(|(index, function)| (index, function.span))
            .collect();
        let function = holders.iter().find(|(_, span)| span.range().len() <= SMALL_FUNCTION).or(holders.last());
        function.map(|&(index, span)| (Self::Function(index), span)).or_else(|| {
            let mut spans = old.seams.expression_statements.iter().map(|statement| statement.body.block).enumerate();
            let (index, span) = spans.find(|&(_, span)| change.is_within(span) && is_small(span))?;
            // With other ends it might run together with a neighbour that the outline leaves out.
            let source = &text[change.carry_span(span).range()];
            let stands_apart = source.starts_with(|first: char| first.is_alphabetic()) && source.ends_with(';');
            stands_apart.then_some((Self::Statement(index), span))
        })
    }
}

/// The new script less the bodies of other functions and the top level's other expression statements. Neither can
/// affect how the edited part is parsed, or what its names mean.
pub(super) struct Outline {
    pub text: String,
    pub change: Change,
    pub part: Part,
    /// Where each copied piece starts in the new file, and in `text`.
    pieces: Vec<(u32, u32)>,
}

impl Outline {
    /// `text` and `script` are new.
    pub(super) fn around(change: Change, old: &Unit, text: &str, script: Span) -> Option<Self> {
        let (part, edited) = Part::holding(change, old, text)?;

        let blocks = old.functions.iter().filter_map(|function| Some((function.body?.block, "{}")));
        let statements = old.seams.expression_statements.iter().map(|statement| (statement.body.block, ";"));
        let mut cuts: Vec<(Span, &str)> =
            blocks.chain(statements).filter(|(cut, _)| cut.end <= edited.start || edited.end <= cut.start).collect();
        cuts.sort_by_key(|(cut, _)| cut.start);

        let mut outline = Self { text: String::new(), change, part, pieces: Vec::new() };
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

    /// Its text without the change. `old_code` is the old script, which starts at `start` in its file.
    pub(super) fn text_before(&self, old_code: &str, start: u32) -> Option<String> {
        let Change { removed, inserted } = self.change;
        let at = self.locate(removed.start) as usize;
        let restored = &old_code.as_bytes()[(removed.start - start) as usize..(removed.end - start) as usize];
        let text = self.text.as_bytes();
        // A change can begin or end within a character.
        String::from_utf8([&text[..at], restored, &text[at + inserted as usize..]].concat()).ok()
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

    /// Whether a variable of the old unit is this one of the outline's.
    pub(super) fn is_same_variable(&self, before: &Binding, after: &Binding) -> bool {
        // How an arrow uses `arguments` decides whether its owner can be simulated.
        let is_arguments = before.kind == BindingKind::Hidden && before.name == "arguments";
        before.name == after.name && self.locate(before.span.start) == after.span.start && !is_arguments
    }

    pub(super) fn locate_span(&self, old: Span) -> Span {
        Span::new(self.locate(old.start), self.locate(old.end))
    }
}
