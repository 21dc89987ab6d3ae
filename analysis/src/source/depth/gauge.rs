//! An upper bound on the depth of a syntax tree, kept up to date token by token.

use crate::source::limits::{MAX_DEPTH, MAX_NESTING, MAX_REWORK};

pub(super) enum Exceeded {
    Depth { limit: usize },
    Rework,
}

/// Ordinary TypeScript stays within this many open guesses.
const FREE_GUESSES: usize = 8;
/// swc walks a chain of `else if` or labels once for each link, at this many links for the price of a token.
const LINKS_PER_TOKEN: usize = 128;
/// swc sets aside kilobytes for each class, however small.
const TOKENS_PER_CLASS: usize = 40;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Bracket {
    #[default]
    Plain,
    /// The parentheses after `if`, `while`, `for` or `with`, which a statement follows.
    Header,
    Substitution,
    /// A JSX tag, with its attributes.
    Tag,
    /// What lies between a JSX element's tags.
    Children,
}

#[derive(Clone, Copy, Default)]
struct Level {
    bracket: Bracket,
    /// The depth, and the nesting, at which it opened.
    base: usize,
    nesting: usize,
    /// Links of the current statement that outlast a comma: `if`, `else`, loops and labels.
    statement_links: usize,
    /// Operators since the last comma.
    expression_links: usize,
    /// Each `<` of the current statement that may still be open, as type arguments.
    angles: usize,
    /// Each `do` that has yet to meet its `while`.
    dos: usize,
    /// Places in the current expression, and around it, where swc may try one reading and then another.
    guesses: usize,
    outer_guesses: usize,
    /// The height of the tallest bracket in the current statement. Later links push it further down the tree.
    tallest_child: usize,
    height: usize,
}

#[derive(Default)]
pub(super) struct Gauge {
    level: Level,
    outer: Vec<Level>,
    rework: usize,
}

impl Gauge {
    pub(super) fn bracket(&self) -> Bracket {
        self.level.bracket
    }

    pub(super) fn rework(&self) -> usize {
        self.rework
    }

    pub(super) fn open(&mut self, bracket: Bracket) -> Result<(), Exceeded> {
        let Level { base, nesting, statement_links, expression_links, angles, .. } = self.level;
        let base = base + statement_links + expression_links;
        let inner = Level {
            bracket,
            base,
            nesting: nesting + angles + 1,
            outer_guesses: self.open_guesses(),
            ..Level::default()
        };
        self.outer.push(std::mem::replace(&mut self.level, inner));
        self.check()
    }

    pub(super) fn close(&mut self) -> Bracket {
        let Some(outer) = self.outer.pop() else { return Bracket::Plain };
        let inner = std::mem::replace(&mut self.level, outer);
        self.level.tallest_child = self.level.tallest_child.max(inner.height + 1);
        self.measure();
        inner.bracket
    }

    pub(super) fn link_expression(&mut self) -> Result<(), Exceeded> {
        self.level.expression_links += 1;
        self.check()
    }

    pub(super) fn link_statement(&mut self) -> Result<(), Exceeded> {
        self.level.statement_links += 1;
        self.rework += self.level.statement_links / LINKS_PER_TOKEN;
        self.check()
    }

    pub(super) fn link_class(&mut self) -> Result<(), Exceeded> {
        self.rework += TOKENS_PER_CLASS;
        self.link_expression()
    }

    pub(super) fn note_colon(&mut self) {
        self.rework += self.level.expression_links / LINKS_PER_TOKEN;
    }

    pub(super) fn note_guess(&mut self) {
        self.level.guesses += 1;
    }

    pub(super) fn note_token(&mut self) {
        self.rework += self.open_guesses().saturating_sub(FREE_GUESSES);
    }

    fn open_guesses(&self) -> usize {
        self.level.outer_guesses + self.level.guesses + self.level.angles
    }

    pub(super) fn open_angle(&mut self) {
        self.level.angles += 1;
    }

    pub(super) fn close_angle(&mut self) {
        self.level.angles = self.level.angles.saturating_sub(1);
    }

    pub(super) fn open_do(&mut self) {
        self.level.dos += 1;
    }

    /// Whether a `while` that follows a statement belongs to a `do`.
    pub(super) fn close_do(&mut self) -> bool {
        self.level.dos.checked_sub(1).map(|dos| self.level.dos = dos).is_some()
    }

    pub(super) fn end_expression(&mut self) {
        (self.level.expression_links, self.level.guesses) = (0, 0);
    }

    pub(super) fn end_statement(&mut self) {
        let Level { bracket, base, nesting, height, outer_guesses, .. } = self.level;
        self.level = Level { bracket, base, nesting, height, outer_guesses, ..Level::default() };
    }

    fn measure(&mut self) {
        let level = &mut self.level;
        level.height = level.height.max(level.statement_links + level.expression_links + level.tallest_child);
    }

    pub(super) fn check(&mut self) -> Result<(), Exceeded> {
        self.measure();
        if self.level.nesting + self.level.angles > MAX_NESTING {
            Err(Exceeded::Depth { limit: MAX_NESTING })
        } else if self.level.base + self.level.height > MAX_DEPTH {
            Err(Exceeded::Depth { limit: MAX_DEPTH })
        } else if self.rework > MAX_REWORK {
            Err(Exceeded::Rework)
        } else {
            Ok(())
        }
    }
}
