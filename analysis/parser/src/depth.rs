//! An upper bound on the depth of a syntax tree, kept up to date token by token.

use swc_common::Span;
use swc_ecma_parser::unstable::{Token, TokenAndSpan};

use crate::{Exceeded, MAX_DEPTH, MAX_NESTING, refuse};

/// swc walks a chain of `else if` or labels once for each link, at this many links for the price of a token.
const LINKS_PER_TOKEN: usize = 128;
/// swc sets aside kilobytes for each class, however small.
const TOKENS_PER_CLASS: usize = 40;

#[derive(Clone)]
pub(crate) struct Gauge {
    pub reading: Reading,
    /// Each level as it was when a bracket opened in it. None is removed, so that an earlier reading stays valid.
    outer: Vec<Level>,
    is_typescript: bool,
}

/// All that must be restored when the parser backs up.
#[derive(Clone, Copy, Default)]
pub(crate) struct Reading {
    level: Level,
    last: Last,
    in_closing_tag: bool,
}

/// What lies directly inside one pair of brackets.
#[derive(Clone, Copy, Default)]
struct Level {
    /// An index into [`Gauge::outer`].
    parent: Option<u32>,
    /// It is the parentheses after `if`, `while`, `for` or `with`, which a statement follows.
    is_header: bool,
    nesting: u16,
    /// The depth at which it opened.
    base: u16,
    /// That of its tallest statement so far.
    height: u16,
    statement: Statement,
}

#[derive(Clone, Copy, Default)]
struct Statement {
    /// `if`, `else` and loops, which outlast a comma.
    links: u16,
    /// Operators since the last comma.
    expression_links: u16,
    /// Type arguments, `implements` lists and decorators that may be open. No expression ends within one.
    clauses: u16,
    /// Each `do` that has yet to meet its `while`.
    dos: u16,
    /// The height of its tallest bracket, which later links push further down the tree.
    tallest_child: u16,
}

/// The previous token.
#[derive(Clone, Copy, Default, PartialEq)]
enum Last {
    #[default]
    Operator,
    Operand,
    Dot,
    Slash,
    /// A `>`, unless it ends a JSX element.
    Angle,
    HeaderKeyword,
    /// `;` or `}`. The statement is over unless the next token continues it.
    Semicolon,
    Brace,
}

impl Gauge {
    pub(crate) fn new(is_typescript: bool) -> Self {
        Self { reading: Reading::default(), outer: Vec::new(), is_typescript }
    }

    /// Returns the extra work that the token costs swc, in tokens.
    #[inline]
    pub(crate) fn read(&mut self, TokenAndSpan { token, span, had_line_break }: TokenAndSpan) -> usize {
        use Token::*;
        let last = self.reading.last;
        let token = if last == Last::Dot && token.is_word() { Ident } else { token };
        let may_start_statement = match last {
            Last::Semicolon => true,
            Last::Brace => token.is_word(),
            Last::Operand => had_line_break && token.is_word(),
            _ => false,
        };
        if may_start_statement && !self.continues_statement(token) {
            *self.statement() = Statement::default();
        }

        let mut rework = 0;
        self.reading.last = match token {
            Ident | Str | Num | BigInt | Regex | TemplateTail | JSXText => Last::Operand,
            This | Super | Null | True | False | Eof => Last::Operand,
            NoSubstitutionTemplateLiteral => {
                self.link(span);
                Last::Operand
            }
            Semi => Last::Semicolon,
            Comma => {
                if self.statement().clauses == 0 {
                    self.statement().expression_links = 0;
                }
                Last::Operator
            }
            LParen | LBracket | TemplateHead => {
                self.link(span);
                self.open(span, last == Last::HeaderKeyword)
            }
            LBrace | TemplateMiddle => self.open(span, false),
            RParen | RBracket | RBrace => match self.close() {
                Level { is_header: true, .. } => Last::Operator,
                _ if token == RBrace => Last::Brace,
                _ => Last::Operand,
            },
            If | While | For | With | Else | Do => {
                let statement = self.statement();
                statement.links += 1;
                statement.dos += u16::from(token == Do);
                rework = usize::from(statement.links) / LINKS_PER_TOKEN;
                if matches!(token, Else | Do) {
                    statement.expression_links = 0;
                }
                self.measure(span);
                if matches!(token, Else | Do) { Last::Operator } else { Last::HeaderKeyword }
            }
            Await if last == Last::HeaderKeyword => last,
            Colon => {
                rework = usize::from(self.statement().expression_links) / LINKS_PER_TOKEN;
                self.operator(token, span, false)
            }
            Class => {
                rework = TOKENS_PER_CLASS;
                self.operator(token, span, false)
            }
            _ if token.is_known_ident() && !is_contextual_operator(token) => Last::Operand,
            _ => self.operator(token, span, last == Last::Operand && !had_line_break),
        };
        rework
    }

    fn continues_statement(&mut self, token: Token) -> bool {
        use Token::*;
        let statement = self.statement();
        match token {
            Else | Catch | Finally | In | InstanceOf | As | Satisfies | Extends | Implements | Of | Is => true,
            Class => statement.clauses > 0,
            While => statement.dos.checked_sub(1).map(|dos| statement.dos = dos).is_some(),
            _ => false,
        }
    }

    fn operator(&mut self, token: Token, span: Span, may_be_postfix: bool) -> Last {
        use Token::*;
        self.link(span);
        let Reading { level: Level { statement, .. }, last, in_closing_tag } = &mut self.reading;
        match token {
            Dot | OptionalChain => return Last::Dot,
            Slash => return Last::Slash,
            PlusPlus | MinusMinus | Bang if may_be_postfix => return Last::Operand,
            Lt | LShift | Implements if self.is_typescript => statement.clauses = statement.clauses.saturating_add(1),
            At => statement.clauses = statement.clauses.saturating_add(1),
            Gt => {
                statement.clauses = statement.clauses.saturating_sub(1);
                let ends_element = std::mem::take(in_closing_tag) || *last == Last::Slash;
                return if ends_element { Last::Operand } else { Last::Angle };
            }
            _ => {}
        }
        Last::Operator
    }

    /// Comes before each child of a JSX element is read, and before its closing tag.
    pub(crate) fn start_jsx_child(&mut self, span: Span, is_closing_tag: bool) {
        if self.reading.last == Last::Angle {
            self.open(span, false);
        }
        *self.statement() = Statement::default();
        if is_closing_tag {
            self.close();
        }
        (self.reading.last, self.reading.in_closing_tag) = (Last::Operator, is_closing_tag);
    }

    fn statement(&mut self) -> &mut Statement {
        &mut self.reading.level.statement
    }

    fn link(&mut self, span: Span) {
        self.statement().expression_links += 1;
        self.measure(span);
    }

    fn open(&mut self, span: Span, is_header: bool) -> Last {
        let outer @ Level { nesting, base, statement, .. } = self.reading.level;
        if usize::from(nesting) == MAX_NESTING {
            refuse(Exceeded::Depth { limit: MAX_NESTING }, span);
        }
        let (parent, base) = (Some(self.outer.len() as u32), base + statement.links + statement.expression_links);
        self.outer.push(outer);
        self.reading.level = Level { parent, is_header, nesting: nesting + 1, base, ..Level::default() };
        Last::Operator
    }

    /// Returns the level that has ended.
    fn close(&mut self) -> Level {
        let inner = self.reading.level;
        if let Some(parent) = inner.parent {
            let outer = &mut self.reading.level;
            *outer = self.outer[parent as usize];
            outer.statement.tallest_child = outer.statement.tallest_child.max(inner.height + 1);
            outer.note_height();
        }
        inner
    }

    fn measure(&mut self, span: Span) {
        let level = &mut self.reading.level;
        level.note_height();
        if usize::from(level.base + level.height) > MAX_DEPTH {
            refuse(Exceeded::Depth { limit: MAX_DEPTH }, span);
        }
    }
}

impl Level {
    fn note_height(&mut self) {
        let Statement { links, expression_links, tallest_child, .. } = self.statement;
        self.height = self.height.max(links + expression_links + tallest_child);
    }
}

/// The words that can be names, but can also take an operand.
fn is_contextual_operator(token: Token) -> bool {
    use Token::*;
    matches!(
        token,
        As | Satisfies | Of | Is | Implements | Keyof | Readonly | Unique | Infer | Asserts | Abstract | Out
    )
}
