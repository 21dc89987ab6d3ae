//! Scripts in pages and in Vue components.

use html5gum::{DefaultEmitter, StartTag, State, Token, Tokenizer};

use super::markup::Tree;
use super::{MarkupElement, Program, Script, script_kind};
use crate::{FileKind, ModuleKind, Span};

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
            let element =
                MarkupElement { tag: decode(&name), attributes, parent: None, start: span.start as u32, text: None };
            Some(Tag::Start { element, content: span.end as u32, self_closing })
        }
        Token::EndTag(tag) => Some(Tag::End { name: decode(&tag.name), start: tag.span.start as u32 }),
        _ => None,
    })
}

fn decode(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// Pairs each start tag with what follows it, if the next tag ends it. A script without its end tag never runs.
fn with_content(tags: impl Iterator<Item = Tag>) -> impl Iterator<Item = (Tag, Option<Span>)> {
    let mut tags = tags.peekable();
    std::iter::from_fn(move || {
        let tag = tags.next()?;
        let content = match (&tag, tags.peek()) {
            (Tag::Start { element, content, .. }, Some(Tag::End { name, start })) if element.tag == *name => {
                Some(Span::new(*content, *start))
            }
            _ => None,
        };
        Some((tag, content))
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
    let mut program = Program { span: Span::of(text), ..Program::default() };
    with_content(tags(text, true)).for_each(|(tag, content)| {
        let (Tag::Start { element, .. }, Some(span)) = (tag, content) else { return };
        if element.tag != "script" {
            return;
        }
        match element.attribute("lang").map_or(Some(FileKind::Js), script_kind) {
            Some(kind) if element.attribute("src").is_none() => program.scripts.push(Script {
                module_kind: Some(ModuleKind::Module),
                vue_setup: element.attribute("setup").is_some(),
                ..Script::embedded(span, kind)
            }),
            _ => program.has_unseen_scripts = true,
        }
    });
    program
}

pub(super) fn page(text: &str) -> Program {
    let mut program = Program { span: Span::of(text), ..Program::default() };
    let mut tree = Tree::new();
    with_content(outside_templates(tags(text, false))).for_each(|(tag, content)| match tag {
        Tag::Start { mut element, self_closing, .. } => {
            if let Some(content) = content {
                element.hold(&text[content.range()]);
            }
            let code = content.filter(|_| element.tag == "script");
            if let Some((span, kind)) = code.zip(page_script_kind(&element)) {
                match element.attribute("src") {
                    Some(_) => program.has_unseen_scripts = true,
                    None => program.scripts.push(Script::embedded(span, kind)),
                }
            }
            tree.open(element, self_closing);
        }
        Tag::End { name, .. } => tree.close(&name),
    });
    program.markup = tree.into_elements(program.span.end);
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
