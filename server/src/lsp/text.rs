//! One version of a document's text. Byte offsets become LSP positions here and nowhere else.

use std::sync::{Arc, OnceLock};

use looplens_analysis::{Edit, LineIndex, Span};
use tower_lsp::lsp_types::{Position, Range, TextDocumentContentChangeEvent, TextEdit};

/// Columns further into a line than this are counted from a table, so that minified code costs no more than other.
const CHUNK: usize = 1024;

/// What a column counts.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Encoding {
    Utf8,
    #[default]
    Utf16,
}

pub struct Text {
    content: Arc<str>,
    lines: LineIndex,
    encoding: Encoding,
    units_before_chunk: OnceLock<Vec<usize>>,
}

/// Where an edit changed the text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Splice {
    pub removed: Span,
    pub inserted: u32,
}

impl Text {
    pub fn new(content: &str, encoding: Encoding) -> Self {
        Self { lines: LineIndex::new(content), content: content.into(), encoding, units_before_chunk: OnceLock::new() }
    }

    pub fn content(&self) -> &Arc<str> {
        &self.content
    }

    pub fn line_around(&self, offset: u32) -> Span {
        self.lines.line_span(self.lines.line_of(offset))
    }

    /// Clamps, because a client can name a place past the end of a line or inside a character.
    pub fn offset(&self, position: Position) -> u32 {
        let span = self.lines.line_span(position.line);
        let line = &self.content[span.range()];
        let column = position.character as usize;
        let within = match self.encoding {
            Encoding::Utf8 => line.floor_char_boundary(column),
            Encoding::Utf16 => {
                let mut units = 0;
                let reaches_past_column = |character: char| {
                    units += character.len_utf16();
                    units > column
                };
                line.find(reaches_past_column).unwrap_or(line.len())
            }
        };
        span.start + within as u32
    }

    pub fn position(&self, offset: u32) -> Position {
        let line = self.lines.line_of(offset);
        let span = self.lines.line_span(line).range();
        let end = self.content.floor_char_boundary(span.end.min(offset as usize));
        let column = match self.encoding {
            Encoding::Utf8 => end - span.start,
            Encoding::Utf16 if end - span.start <= CHUNK => utf16_len(&self.content.as_bytes()[span.start..end]),
            Encoding::Utf16 => self.units_before(end) - self.units_before(span.start),
        };
        Position::new(line, column as u32)
    }

    pub fn span(&self, range: Range) -> Span {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        Span::new(start.min(end), start.max(end))
    }

    pub fn range(&self, span: Span) -> Range {
        Range::new(self.position(span.start), self.position(span.end))
    }

    pub fn text_edit(&self, edit: Edit) -> TextEdit {
        TextEdit::new(self.range(edit.span), edit.text)
    }

    pub fn changed(&self, change: &TextDocumentContentChangeEvent) -> (Self, Splice) {
        let old = change.range.map_or(0..self.content.len(), |range| self.span(range).range());
        let content = [&self.content[..old.start], &change.text, &self.content[old.end..]].concat();
        // Some clients resend a whole line or file for one keystroke.
        let Splice { removed, inserted } = Splice::between(&self.content[old.clone()], &change.text);
        let removed = Span::new(old.start as u32 + removed.start, old.start as u32 + removed.end);
        (Self::new(&content, self.encoding), Splice { removed, inserted })
    }

    fn units_before(&self, offset: usize) -> usize {
        let bytes = self.content.as_bytes();
        let table = self.units_before_chunk.get_or_init(|| {
            let totals = bytes.chunks(CHUNK).scan(0, |total, chunk| {
                *total += utf16_len(chunk);
                Some(*total)
            });
            [0].into_iter().chain(totals).collect()
        });
        table[offset / CHUNK] + utf16_len(&bytes[offset - offset % CHUNK..offset])
    }
}

/// Counts each character at its first byte, so `bytes` may start or end inside one.
fn utf16_len(bytes: &[u8]) -> usize {
    bytes.iter().map(|&byte| usize::from(byte & 0xc0 != 0x80) + usize::from(byte >= 0xf0)).sum()
}

impl Splice {
    /// The smallest single change that turns `old` into `new` and that positions can express.
    pub fn between(old: &str, new: &str) -> Self {
        let can_cut =
            |at: usize| old.is_char_boundary(at) && !(old[..at].ends_with('\r') && old[at..].starts_with('\n'));
        let same_start = old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b).count();
        let start = (0..=same_start).rfind(|&at| can_cut(at)).unwrap_or(0);
        let same_end = old[start..].bytes().rev().zip(new[start..].bytes().rev()).take_while(|(a, b)| a == b).count();
        let end = (old.len() - same_end..old.len()).find(|&at| can_cut(at)).unwrap_or(old.len());
        Self { removed: Span::new(start as u32, end as u32), inserted: (new.len() + end - old.len() - start) as u32 }
    }

    /// The span of the inserted text in the new version.
    pub fn added(self) -> Span {
        Span::new(self.removed.start, self.removed.start + self.inserted)
    }

    /// Where `span` is afterwards, unless the change is inside it.
    pub fn carry(self, span: Span) -> Option<Span> {
        if span.start >= self.removed.end {
            let moved = |offset| offset - self.removed.end + self.added().end;
            Some(Span::new(moved(span.start), moved(span.end)))
        } else {
            (span.end <= self.removed.start).then_some(span)
        }
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    const PIECES: [&str; 10] = ["a", "b ", "é", "字", "😀", "😁", "\n", "\r\n", "\r", "\u{feff}"];
    const ENCODINGS: [Encoding; 2] = [Encoding::Utf8, Encoding::Utf16];

    fn random_text(rng: &mut Rng, pieces: &[&str], most: usize) -> String {
        (0..rng.usize(..=most)).map(|_| pieces[rng.usize(..pieces.len())]).collect()
    }

    /// Every offset that a position can name, found the slow and obvious way.
    fn places(content: &str, encoding: Encoding) -> Vec<(u32, Position)> {
        let mut places = vec![(0, Position::new(0, 0))];
        let mut position = Position::new(0, 0);
        for (at, character) in content.char_indices() {
            match (character, encoding) {
                ('\r', _) if content[at..].starts_with("\r\n") => continue,
                ('\r' | '\n', _) => position = Position::new(position.line + 1, 0),
                (_, Encoding::Utf8) => position.character += character.len_utf8() as u32,
                (_, Encoding::Utf16) => position.character += character.len_utf16() as u32,
            }
            places.push(((at + character.len_utf8()) as u32, position));
        }
        places
    }

    #[test]
    fn converts_every_place_both_ways() {
        let mut rng = Rng::with_seed(1);
        for round in 0..300 {
            let has_long_line = round % 100 == 0;
            let content = random_text(&mut rng, &PIECES, 30)
                + &random_text(&mut rng, &PIECES[..6], 9).repeat(if has_long_line { 150 } else { 1 });
            for encoding in ENCODINGS {
                let text = Text::new(&content, encoding);
                for (offset, position) in places(&content, encoding) {
                    assert_eq!((text.position(offset), text.offset(position)), (position, offset), "{content:?}");
                }
            }
        }
    }

    #[test]
    fn counts_columns_of_a_long_line() {
        let text = Text::new(&format!("é\n{}", "a😀".repeat(1000)), Encoding::Utf16);
        assert_eq!(text.position(3 + 5 * 900), Position::new(1, 3 * 900));
    }

    #[test]
    fn clamps_any_position_to_a_place() {
        let mut rng = Rng::with_seed(2);
        for _ in 0..1000 {
            let content = random_text(&mut rng, &PIECES, 20);
            for encoding in ENCODINGS {
                let (text, places) = (Text::new(&content, encoding), places(&content, encoding));
                let position = Position::new(rng.u32(..8), if rng.bool() { rng.u32(..12) } else { u32::MAX });
                let nearest = places.iter().rfind(|(_, place)| *place <= position).unwrap();
                assert_eq!(text.offset(position), nearest.0, "{content:?} at {position:?}");
            }
        }
    }

    #[test]
    fn edits_replace_their_range_and_carry_the_rest() {
        let mut rng = Rng::with_seed(3);
        for _ in 0..2000 {
            let (content, inserted) = (random_text(&mut rng, &PIECES, 20), random_text(&mut rng, &PIECES, 3));
            let encoding = ENCODINGS[rng.usize(..2)];
            let places = places(&content, encoding);
            let mut pick_two = || {
                let first = rng.usize(..places.len());
                (places[first], places[rng.usize(first..places.len())])
            };
            let ((from, to), (kept_from, kept_to)) = (pick_two(), pick_two());
            let mut expected = content.clone();
            expected.replace_range(from.0 as usize..to.0 as usize, &inserted);

            let range = Some(Range::new(from.1, to.1));
            let change = TextDocumentContentChangeEvent { range, range_length: None, text: inserted };
            let (text, splice) = Text::new(&content, encoding).changed(&change);

            assert_eq!(&**text.content(), expected);
            let kept = Span::new(kept_from.0, kept_to.0);
            match splice.carry(kept) {
                Some(carried) => assert_eq!(expected[carried.range()], content[kept.range()]),
                None => assert!(kept.touches(Span::new(from.0, to.0))),
            }
        }
    }

    #[test]
    fn a_splice_is_an_edit_that_positions_can_express() {
        let mut rng = Rng::with_seed(4);
        for _ in 0..2000 {
            let (old, new) = (random_text(&mut rng, &PIECES[4..9], 5), random_text(&mut rng, &PIECES[4..9], 5));
            let (text, splice) = (Text::new(&old, Encoding::Utf16), Splice::between(&old, &new));
            let mut edited = old.clone();
            edited.replace_range(text.span(text.range(splice.removed)).range(), &new[splice.added().range()]);
            assert_eq!(edited, new);
        }
    }
}
