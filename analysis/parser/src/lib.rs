//! swc's parser, with limits. swc recurses without a bound, both to build a tree and to drop it, and a stack overflow
//! ends the process. So each token is measured on its way from the lexer to the parser.
//!
//! The parser is generic over its tokens and is compiled where they are defined. That is why this is a crate: a debug
//! build can optimise it alone.

mod depth;
mod guard;

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use swc_common::Span;
use swc_ecma_ast::{EsVersion, Program};
use swc_ecma_parser::error::Error;
use swc_ecma_parser::{Lexer, PResult, Parser, StringInput, Syntax};

use self::guard::Guard;

/// How many brackets, template substitutions and JSX elements can be open at once.
pub const MAX_NESTING: usize = 1_000;

/// How deep a syntax tree can be, counting each link of a chain: `a + b + …`, `.then(…).then(…)`, `else if`.
pub const MAX_DEPTH: usize = 20_000;

/// The stack that a thread needs to analyse any file within the limits. Only the part in use takes memory.
pub const STACK_SIZE: usize = 256 * 1024 * 1024;

#[derive(Clone, Copy)]
pub enum Grammar {
    Module,
    CommonJs,
    /// A module if it has a module's syntax.
    Either,
}

pub struct Outcome {
    pub program: PResult<Program>,
    /// The errors that parsing went on from.
    pub recovered: Vec<Error>,
    pub rework: usize,
}

/// The token at which a limit was passed.
pub struct Refusal {
    pub exceeded: Exceeded,
    pub span: Span,
}

pub enum Exceeded {
    Depth { limit: usize },
    Rework,
}

/// swc takes quadratic time over a few forms. `most_rework` caps their total, in tokens read again.
pub fn parse(input: StringInput, syntax: Syntax, grammar: Grammar, most_rework: usize) -> Result<Outcome, Refusal> {
    let rework = Cell::new(0);
    let parse = || {
        let lexer = Lexer::new(syntax, EsVersion::latest(), input, None);
        let mut parser = Parser::new_from(Guard::new(lexer, &rework, most_rework));
        let program = match grammar {
            Grammar::Module => parser.parse_module().map(Program::Module),
            Grammar::CommonJs => parser.parse_commonjs().map(Program::Script),
            Grammar::Either => parser.parse_program(),
        };
        Outcome { program, recovered: parser.take_errors(), rework: rework.get() }
    };
    catch_unwind(AssertUnwindSafe(parse)).map_err(|payload| *payload.downcast().unwrap_or_else(|it| resume_unwind(it)))
}

/// Leaves the parser by unwinding. An error token would not do, as the parser backs up and tries another reading.
#[cold]
fn refuse(exceeded: Exceeded, span: Span) -> ! {
    resume_unwind(Box::new(Refusal { exceeded, span }))
}
