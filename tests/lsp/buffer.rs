//! An editor's copy of a document, with position arithmetic that shares nothing with the server's.

use serde_json::{Value, json};

pub struct Buffer {
    pub uri: String,
    pub version: i32,
    pub text: String,
    pub counts_bytes: bool,
}

impl Buffer {
    pub fn id(&self) -> Value {
        json!({ "textDocument": { "uri": self.uri } })
    }

    /// Every offset that a position can name, with its line and column.
    pub fn places(&self) -> Vec<(usize, (usize, usize))> {
        let (mut line, mut column) = (0, 0);
        let mut places = vec![(0, (line, column))];
        for (at, character) in self.text.char_indices() {
            match character {
                '\r' if self.text[at..].starts_with("\r\n") => continue,
                '\r' | '\n' => (line, column) = (line + 1, 0),
                _ => column += if self.counts_bytes { character.len_utf8() } else { character.len_utf16() },
            }
            places.push((at + character.len_utf8(), (line, column)));
        }
        places
    }

    pub fn position(&self, offset: usize) -> Value {
        let (_, (line, character)) = self.places().into_iter().rfind(|&(at, _)| at <= offset).unwrap();
        json!({ "line": line, "character": character })
    }

    pub fn range(&self, range: std::ops::Range<usize>) -> Value {
        json!({ "start": self.position(range.start), "end": self.position(range.end) })
    }

    /// Panics for a position that is not in the text.
    #[track_caller]
    pub fn offset(&self, position: &Value) -> usize {
        let wanted = ["line", "character"].map(|key| position[key].as_u64().unwrap() as usize).into();
        let place = self.places().into_iter().find(|&(_, place)| place == wanted);
        place.unwrap_or_else(|| panic!("{position} is outside {:?}", self.text)).0
    }

    pub fn span(&self, range: &Value) -> std::ops::Range<usize> {
        self.offset(&range["start"])..self.offset(&range["end"])
    }

    pub fn find(&self, part: &str) -> std::ops::Range<usize> {
        let start = self.text.find(part).unwrap_or_else(|| panic!("no {part:?} in {:?}", self.text));
        start..start + part.len()
    }

    /// The text as the user sees it, with each hint in place as `«label»`.
    pub fn show(&self, hints: &Value) -> String {
        let mut shown = self.text.clone();
        for hint in hints.as_array().unwrap().iter().rev() {
            shown.insert_str(self.offset(&hint["position"]), &format!("«{}»", hint["label"].as_str().unwrap()));
        }
        shown
    }
}
