//! Keeps the last results in place while the text does not parse.

use std::sync::Arc;

use looplens_analysis::{Finding, Hint, Span};

use super::text::Splice;

/// A result that holds for as long as some stretch of text is unchanged.
pub trait Anchored: Clone {
    fn anchor(&self) -> Span;
    fn moved_to(&self, anchor: Span) -> Self;
}

/// Results for an earlier text, and where each belongs now. An edit moves only the places, so it copies no strings.
#[derive(Clone)]
pub struct Carried<T> {
    items: Arc<[T]>,
    places: Vec<Option<Span>>,
}

impl<T> Default for Carried<T> {
    fn default() -> Self {
        Self { items: Arc::default(), places: Vec::new() }
    }
}

impl<T: Anchored> Carried<T> {
    pub fn new(items: &Arc<[T]>) -> Self {
        Self { items: items.clone(), places: items.iter().map(|item| Some(item.anchor())).collect() }
    }

    pub fn follow(&mut self, splice: Splice) {
        for place in &mut self.places {
            *place = place.and_then(|span| splice.carry(span));
        }
    }

    pub fn surviving(&self) -> Arc<[T]> {
        self.items.iter().zip(&self.places).filter_map(|(item, place)| Some(item.moved_to((*place)?))).collect()
    }
}

impl Anchored for Hint {
    fn anchor(&self) -> Span {
        Span::new(self.call.start.min(self.offset), self.call.end.max(self.offset))
    }

    fn moved_to(&self, anchor: Span) -> Self {
        let moved = |offset: u32| offset - self.anchor().start + anchor.start;
        let call = Span::new(moved(self.call.start), moved(self.call.end));
        Self { offset: moved(self.offset), call, label: self.label.clone() }
    }
}

impl Anchored for Finding {
    fn anchor(&self) -> Span {
        self.span
    }

    fn moved_to(&self, span: Span) -> Self {
        Self { span, related: Vec::new(), ..self.clone() }
    }
}
