//! Finding the spans around a place without looking at all of them.

use std::cmp::Reverse;

use crate::Span;

/// Spans with a value each. Where they nest or lie apart, as pieces of syntax do, a search costs their depth.
pub(crate) struct SpanIndex<T> {
    /// By start, and outer before inner.
    entries: Vec<Entry<T>>,
}

struct Entry<T> {
    span: Span,
    value: T,
    /// The nearest earlier entry that holds this one.
    outer: Option<usize>,
}

impl<T> SpanIndex<T> {
    /// The spans that hold `span`, innermost first. Of equal ones, the last given counts as the innermost.
    pub fn around(&self, span: Span) -> impl Iterator<Item = (Span, &T)> {
        let last = self.entries.partition_point(|entry| entry.span.start <= span.start).checked_sub(1);
        let holders = self.outwards(last).filter(move |&at| self.entries[at].span.end >= span.end);
        holders.map(|at| (self.entries[at].span, &self.entries[at].value))
    }

    /// Whether any span [touches](Span::touches) this one.
    pub fn touches(&self, span: Span) -> bool {
        self.around(Span::new(span.end, span.start)).next().is_some()
    }

    /// The spans that lie within `span`, in source order.
    pub fn within(&self, span: Span) -> impl Iterator<Item = (Span, &T)> {
        let first = self.entries.partition_point(|entry| entry.span.start < span.start);
        let starting = self.entries[first..].iter().take_while(move |entry| entry.span.start <= span.end);
        starting.filter(move |entry| entry.span.end <= span.end).map(|entry| (entry.span, &entry.value))
    }

    fn outwards(&self, innermost: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(innermost, |&at| self.entries[at].outer)
    }
}

impl<T> FromIterator<(Span, T)> for SpanIndex<T> {
    fn from_iter<I: IntoIterator<Item = (Span, T)>>(items: I) -> Self {
        let mut items = Vec::from_iter(items);
        items.sort_by_key(|(span, _)| (span.start, Reverse(span.end)));
        let mut index = Self { entries: Vec::with_capacity(items.len()) };
        for (span, value) in items {
            let previous = index.entries.len().checked_sub(1);
            let outer = index.outwards(previous).find(|&at| index.entries[at].span.end >= span.end);
            index.entries.push(Entry { span, value, outer });
        }
        index
    }
}

impl FromIterator<Span> for SpanIndex<()> {
    fn from_iter<I: IntoIterator<Item = Span>>(spans: I) -> Self {
        spans.into_iter().map(|span| (span, ())).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_a_search_of_every_span() {
        let spans = [(0, 20), (1, 6), (2, 3), (4, 6), (4, 6), (8, 8), (9, 15), (9, 11), (12, 14), (23, 25)];
        let spans = spans.map(|(start, end)| Span::new(start, end));
        let index: SpanIndex<usize> = spans.into_iter().zip(0..).collect();
        let those =
            |wanted: &dyn Fn(Span) -> bool| (0..spans.len()).filter(|&at| wanted(spans[at])).collect::<Vec<_>>();
        for asked in (0..27).flat_map(|start| (start..27).map(move |end| Span::new(start, end))) {
            let mut around: Vec<usize> = index.around(asked).map(|(_, &at)| at).collect();
            around.reverse();
            assert_eq!(around, those(&|span| span.contains(asked)));
            assert_eq!(Vec::from_iter(index.within(asked).map(|(_, &at)| at)), those(&|span| asked.contains(span)));
            assert_eq!(index.touches(asked), !those(&|span| span.touches(asked)).is_empty());
        }
    }
}
