//! Scripts in pages and in Vue components.

use html5gum::{DefaultEmitter, StartTag, State, Token, Tokenizer};

use super::{MarkupElement, Program, Script, script_kind};
use crate::{FileKind, ModuleKind, Span};

const VOID_TAGS: [&str; 13] =
    ["area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"];
const HEAD_TAGS: [&str; 8] = ["base", "link", "meta", "noscript", "script", "style", "template", "title"];

enum Tag {
    /// `content` is where the start tag ends.
    Start {
        element: MarkupElement,
        content: u32,
        self_closing: bool,
    },
    End {
        name: String,
        start: u32,
    },
}

/// In a component only scripts and styles hold raw text, since any other tag may close itself.
fn tags(text: &str, is_component: bool) -> impl Iterator<Item = Tag> {
    let mut emitter = DefaultEmitter::<usize>::new_with_span();
    emitter.naively_switch_states(!is_component);
    let mut tokenizer = Tokenizer::new_with_emitter(text, emitter);
    let tokens = std::iter::from_fn(move || {
        let Ok(token) = tokenizer.next()?;
        if is_component
            && matches!(&token, Token::StartTag(tag) if !tag.self_closing && matches!(&tag.name[..], b"script" | b"style"))
        {
            tokenizer.set_state(State::RawText);
        }
        Some(token)
    });
    tokens.filter_map(|token| match token {
        Token::StartTag(StartTag { name, attributes, span, self_closing }) => {
            let attributes = attributes.iter().map(|(name, value)| (decode(name), decode(&value.value))).collect();
            let element = MarkupElement { tag: decode(&name), attributes, parent: None, start: span.start as u32 };
            Some(Tag::Start { element, content: span.end as u32, self_closing })
        }
        Token::EndTag(tag) => Some(Tag::End { name: decode(&tag.name), start: tag.span.start as u32 }),
        _ => None,
    })
}

fn decode(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

impl MarkupElement {
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }
}

/// Pairs each tag with the text of the script that it starts. A script without its end tag never runs.
fn with_code(tags: impl Iterator<Item = Tag>) -> impl Iterator<Item = (Tag, Option<Span>)> {
    let mut tags = tags.peekable();
    std::iter::from_fn(move || {
        let tag = tags.next()?;
        let code = match (&tag, tags.peek()) {
            (Tag::Start { element, content, .. }, Some(Tag::End { start, .. })) if element.tag == "script" => {
                Some(Span::new(*content, *start))
            }
            _ => None,
        };
        Some((tag, code))
    })
}

/// Drops the contents of each `<template>`, which are not part of the page.
fn outside_templates(tags: impl Iterator<Item = Tag>) -> impl Iterator<Item = Tag> {
    let mut open = 0_usize;
    tags.filter(move |tag| {
        let was_outside = open == 0;
        match tag {
            Tag::Start { element, .. } if element.tag == "template" => open += 1,
            Tag::End { name, .. } if name == "template" => open = open.saturating_sub(1),
            _ => {}
        }
        was_outside || open == 0
    })
}

pub(super) fn component(text: &str) -> Program {
    let mut program = Program { span: Span::new(0, text.len() as u32), ..Program::default() };
    with_code(tags(text, true)).for_each(|(tag, code)| {
        let (Tag::Start { element, .. }, Some(span)) = (tag, code) else { return };
        match element.attribute("lang").map_or(Some(FileKind::Js), script_kind) {
            Some(kind) if element.attribute("src").is_none() => program.scripts.push(Script {
                module_kind: Some(ModuleKind::Module),
                vue_setup: element.attribute("setup").is_some(),
                ..Script::new(span, kind)
            }),
            _ => program.has_unseen_scripts = true,
        }
    });
    program
}

pub(super) fn page(text: &str) -> Program {
    let mut program = Program { span: Span::new(0, text.len() as u32), ..Program::default() };
    let mut tree = Tree::new();
    with_code(outside_templates(tags(text, false))).for_each(|(tag, code)| match tag {
        Tag::Start { element, self_closing, .. } => {
            if let Some((span, kind)) = code.zip(page_script_kind(&element)) {
                match element.attribute("src") {
                    Some(_) => program.has_unseen_scripts = true,
                    None => program.scripts.push(Script::new(span, kind)),
                }
            }
            tree.open(element, self_closing);
        }
        Tag::End { name, .. } => tree.close(&name),
    });
    tree.start_body(text.len() as u32);
    program.markup = tree.elements;
    program
}

/// `None` for a data block, and for a fallback that current browsers skip.
fn page_script_kind(script: &MarkupElement) -> Option<FileKind> {
    let media_type = script.attribute("type").unwrap_or_default().trim().to_ascii_lowercase();
    let subtype = media_type.strip_prefix("text/").or(media_type.strip_prefix("application/"));
    let is_classic = media_type.is_empty()
        || subtype.is_some_and(|it| matches!(it.trim_start_matches("x-"), "javascript" | "ecmascript"));
    match media_type.as_str() {
        "module" => Some(FileKind::Mjs),
        _ => (is_classic && script.attribute("nomodule").is_none()).then_some(FileKind::Cjs),
    }
}

/// Nests elements, with the commonest of HTML's implied tags.
struct Tree {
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

    fn new() -> Self {
        let elements = vec![implied("html", None, 0), implied("head", Some(Self::HTML as u32), 0)];
        Self { elements, open: vec![Self::HEAD as u32], body: None }
    }

    fn start_body(&mut self, start: u32) -> usize {
        *self.body.get_or_insert_with(|| {
            self.open = vec![self.elements.len() as u32];
            self.elements.push(implied("body", Some(Self::HTML as u32), start));
            self.elements.len() - 1
        })
    }

    fn open(&mut self, mut element: MarkupElement, self_closing: bool) {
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

    fn close(&mut self, tag: &str) {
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
    MarkupElement { tag: tag.to_owned(), attributes: Vec::new(), parent, start }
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
