//! What lowering notes so that one function or statement can be replaced without lowering the rest again.

use std::ops::Range;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;
use swc_atoms::Atom;

use super::{GlobalUse, Unit, Usage};
use crate::Span;

#[derive(Clone, Debug, Default)]
pub struct Seams {
    /// In the order of lowering.
    pub mentions: Vec<Mention>,
    /// The top level's expression statements, less directives. They declare nothing.
    pub expression_statements: Vec<Statement>,
    /// A variable that starts as the console, or as one of its methods, is assigned somewhere.
    pub reassigns_console_alias: bool,
}

/// Something that a piece of code adds to the summary of its unit.
#[derive(Clone, Debug)]
pub enum Mention {
    Global(GlobalUse),
    Import(Atom),
    Require(Atom),
    ErrorHandling,
}

/// An expression statement, and its stretch of the top level's code. It shares no constant with the rest.
#[derive(Clone, Debug, Default)]
pub struct Statement {
    pub body: Body,
    pub ops: Range<u32>,
    pub constants: Range<u32>,
}

/// The braces of a function or the whole of a statement, and what was lowered with it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Body {
    pub block: Span,
    /// Taken when it has been counted, but nothing in it.
    pub start: Mark,
    pub end: Mark,
}

/// How many of each thing had been lowered at some moment.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mark {
    /// Functions and expression statements.
    pub parts: u32,
    pub bindings: u32,
    pub sites: u32,
    pub mentions: u32,
}

impl Unit {
    /// Derives `globals`, `specifiers` and `handles_errors` from the mentions.
    pub(crate) fn summarize_mentions(&mut self) {
        let mut globals: IndexMap<&Atom, (Usage, Usage), FxBuildHasher> = IndexMap::default();
        let (mut specifiers, mut required) = (IndexSet::<_, FxBuildHasher>::default(), Vec::new());
        self.handles_errors = false;
        for mention in &self.seams.mentions {
            match mention {
                Mention::Global(used) => {
                    let (usage, inner_usage) = globals.entry(&used.name).or_default();
                    *usage |= used.usage;
                    *inner_usage |= used.inner_usage;
                }
                Mention::Import(specifier) => _ = specifiers.insert(specifier),
                Mention::Require(specifier) => required.push(specifier),
                Mention::ErrorHandling => self.handles_errors = true,
            }
        }
        specifiers.extend(required);
        self.specifiers = specifiers.into_iter().cloned().collect();
        self.globals = (globals.into_iter())
            .map(|(name, (usage, inner_usage))| GlobalUse { name: name.clone(), usage, inner_usage })
            .collect();
    }
}
