//! From a file's text to syntax trees.

mod erasure;
mod html;
#[cfg(test)]
mod limit_tests;
mod limits;
mod line_index;
mod markdown;
mod markup;
mod method_text;
mod parse;
#[cfg(test)]
mod tests;

pub(crate) use erasure::{has_value, is_module_syntax};
pub use limits::MAX_FILE_SIZE;
pub use line_index::LineIndex;
pub use markup::MarkupElement;
pub(crate) use method_text::without_static;
pub(crate) use parse::span_of;
pub use parse::{Parsed, parse};

use crate::{Error, FileKind, ModuleKind, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dialect {
    /// With JSX.
    Js,
    Ts,
    Tsx,
}

/// How a script's top level runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Goal {
    CommonJs,
    /// A browser's script.
    Classic,
    Module,
    /// A strict function body in which free names that start with `$` are intrinsics.
    BuiltIn,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Script {
    pub span: Span,
    pub dialect: Dialect,
    /// Set where the container or the extension decides. It selects the grammar, as only a module reads `await (x)` as
    /// an `await`.
    pub module_kind: Option<ModuleKind>,
    /// It is one part of a page, a component or a Markdown file.
    pub is_embedded: bool,
    pub vue_setup: bool,
    /// How many Markdown block quotes it lies in.
    pub quote_depth: usize,
    /// Its lines start with indentation or quote marks that Markdown does not count as code.
    pub has_margin: bool,
}

/// Scripts that run together.
#[derive(Clone, Debug, Default)]
pub struct Program {
    pub scripts: Vec<Script>,
    pub span: Span,
    /// It has a `<script src>`.
    pub has_unseen_scripts: bool,
    /// A page's elements in document order, from `<html>` down. `<html>`, `<head>` and `<body>` are always there.
    pub markup: Vec<MarkupElement>,
}

/// The programs in a file: one, except that Markdown has one for each JavaScript or TypeScript fence.
pub fn programs(text: &str, kind: FileKind) -> Result<Vec<Program>, Error> {
    if text.len() > MAX_FILE_SIZE {
        return Err(Error::TooLarge { limit: MAX_FILE_SIZE });
    }
    Ok(match kind {
        FileKind::Html => vec![html::page(text)],
        FileKind::Vue => vec![html::component(text)],
        FileKind::Markdown => markdown::fences(text),
        _ => vec![Program::of_script(Script::new(Span::of(text), kind))],
    })
}

impl Program {
    fn of_script(script: Script) -> Self {
        Self { scripts: vec![script], span: script.span, ..Self::default() }
    }
}

impl Script {
    pub fn new(span: Span, kind: FileKind) -> Self {
        let dialect = match kind {
            FileKind::Ts | FileKind::Mts | FileKind::Cts => Dialect::Ts,
            FileKind::Tsx => Dialect::Tsx,
            _ => Dialect::Js,
        };
        let module_kind = match kind {
            FileKind::Mjs | FileKind::Mts => Some(ModuleKind::Module),
            FileKind::Cjs | FileKind::Cts => Some(ModuleKind::Script),
            _ => None,
        };
        Self { span, dialect, module_kind, is_embedded: false, vue_setup: false, quote_depth: 0, has_margin: false }
    }

    fn embedded(span: Span, kind: FileKind) -> Self {
        Self { is_embedded: true, ..Self::new(span, kind) }
    }
}

/// The kind of script that a fence's or a `lang` attribute's word names.
fn script_kind(language: &str) -> Option<FileKind> {
    Some(match language.to_ascii_lowercase().as_str() {
        "js" | "javascript" => FileKind::Js,
        "mjs" => FileKind::Mjs,
        "cjs" => FileKind::Cjs,
        "jsx" => FileKind::Jsx,
        "ts" | "typescript" => FileKind::Ts,
        "mts" => FileKind::Mts,
        "cts" => FileKind::Cts,
        "tsx" => FileKind::Tsx,
        _ => return None,
    })
}
