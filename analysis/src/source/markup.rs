//! A page's elements, nested as a browser would nest them.

const VOID_TAGS: [&str; 13] =
    ["area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"];
const HEAD_TAGS: [&str; 8] = ["base", "link", "meta", "noscript", "script", "style", "template", "title"];

#[derive(Clone, Debug, PartialEq)]
pub struct MarkupElement {
    /// In lower case, as are the names of attributes.
    pub tag: String,
    pub attributes: Vec<(String, String)>,
    /// An index into [`Program::markup`](super::Program::markup).
    pub parent: Option<u32>,
    pub start: u32,
    /// Its text, if that is all that it holds and reads as written.
    pub text: Option<String>,
}

impl MarkupElement {
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// Takes what lies between its two tags.
    pub(super) fn hold(&mut self, content: &str) {
        const LONGEST_TEXT: usize = 200;
        let tag = self.tag.as_str();
        let is_special = VOID_TAGS.contains(&tag)
            || HEAD_TAGS.contains(&tag)
            || matches!(tag, "pre" | "textarea" | "table")
            || self.attribute("contenteditable").is_some();
        let is_plain = content.len() <= LONGEST_TEXT && !content.contains(['<', '&', '\r', '\0']);
        self.text = (is_plain && !is_special).then(|| content.to_owned());
    }
}

/// Nests elements, with the commonest of HTML's implied tags.
pub(super) struct Tree {
    elements: Vec<MarkupElement>,
    /// Ends with `<head>` or `<body>` and what is open inside it.
    open: Vec<u32>,
    body: Option<usize>,
}

impl Tree {
    const HTML: usize = 0;
    const HEAD: usize = 1;
    /// Browsers flatten what nests deeper.
    const MAX_DEPTH: usize = 512;

    pub(super) fn new() -> Self {
        let elements = vec![implied("html", None, 0), implied("head", Some(Self::HTML as u32), 0)];
        Self { elements, open: vec![Self::HEAD as u32], body: None }
    }

    /// `end` is where the page ends.
    pub(super) fn into_elements(mut self, end: u32) -> Vec<MarkupElement> {
        self.start_body(end);
        self.elements
    }

    fn start_body(&mut self, start: u32) -> usize {
        *self.body.get_or_insert_with(|| {
            self.open = vec![self.elements.len() as u32];
            self.elements.push(implied("body", Some(Self::HTML as u32), start));
            self.elements.len() - 1
        })
    }

    pub(super) fn open(&mut self, mut element: MarkupElement, self_closing: bool) {
        let existing = match element.tag.as_str() {
            "html" => Some(Self::HTML),
            "head" => Some(Self::HEAD),
            "body" => Some(self.start_body(element.start)),
            _ => None,
        };
        if let Some(index) = existing {
            return self.elements[index].attributes.append(&mut element.attributes);
        }
        if !HEAD_TAGS.contains(&element.tag.as_str()) {
            self.start_body(element.start);
        }
        while self.current().is_some_and(|current| is_ended_by(current, &element.tag)) {
            self.open.pop();
        }
        if element.tag == "tr" && self.current() == Some("table") {
            self.open(implied("tbody", None, element.start), false);
        }
        element.parent = self.open.last().copied();
        let is_foreign = |tag: &str| matches!(tag, "svg" | "math");
        let is_empty = VOID_TAGS.contains(&element.tag.as_str())
            || (self_closing && self.open_tags().chain([element.tag.as_str()]).any(is_foreign));
        if !is_empty && self.open.len() < Self::MAX_DEPTH {
            self.open.push(self.elements.len() as u32);
        }
        self.elements.push(element);
    }

    pub(super) fn close(&mut self, tag: &str) {
        let depth = self.open_tags().rposition(|open| open == tag);
        if let Some(depth) = depth.filter(|&depth| depth > 0) {
            self.open.truncate(depth);
        }
    }

    fn open_tags(&self) -> impl DoubleEndedIterator<Item = &str> + ExactSizeIterator {
        self.open.iter().map(|&index| self.elements[index as usize].tag.as_str())
    }

    fn current(&self) -> Option<&str> {
        self.open_tags().next_back()
    }
}

fn implied(tag: &str, parent: Option<u32>, start: u32) -> MarkupElement {
    MarkupElement { tag: tag.to_owned(), attributes: Vec::new(), parent, start, text: None }
}

/// Whether an open element needs no end tag before `next`.
fn is_ended_by(open: &str, next: &str) -> bool {
    const BLOCKS: [&str; 20] = [
        "article", "aside", "div", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "main", "ol",
        "p", "pre", "section", "table", "ul",
    ];
    match open {
        "p" => BLOCKS.contains(&next),
        "li" | "option" | "tr" => open == next,
        "dt" | "dd" => matches!(next, "dt" | "dd"),
        "td" | "th" => matches!(next, "td" | "th" | "tr"),
        _ => false,
    }
}
