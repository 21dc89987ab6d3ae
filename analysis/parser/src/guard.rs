//! The lexer as the parser sees it: every token passes through, unless it breaks a limit.

use std::cell::Cell;

use swc_atoms::Atom;
use swc_common::{BytePos, Span};
use swc_ecma_ast::EsVersion;
use swc_ecma_parser::error::Error;
use swc_ecma_parser::input::Tokens;
use swc_ecma_parser::unstable::{Token, TokenAndSpan, TokenFlags, TokenValue};
use swc_ecma_parser::{Context, Lexer, SyntaxFlags};

use crate::depth::{Gauge, Reading};
use crate::{Exceeded, MAX_DEPTH, STACK_SIZE, refuse};

/// Code within the limits takes far less, so this matters only if the gauge misses a form of recursion.
const MOST_STACK: usize = STACK_SIZE / 4 * 3;

#[derive(Clone)]
pub(crate) struct Guard<'a> {
    lexer: Lexer<'a>,
    gauge: Gauge,
    stack_start: usize,
    /// A token that starts before this is being read again.
    furthest: BytePos,
    /// Shared with the copy of the parser that tries a text again as a script.
    rework: &'a Cell<usize>,
    most_rework: usize,
}

impl<'a> Guard<'a> {
    pub(crate) fn new(lexer: Lexer<'a>, rework: &'a Cell<usize>, most_rework: usize) -> Self {
        let gauge = Gauge::new(lexer.syntax().typescript());
        Self { lexer, gauge, stack_start: stack_address(), furthest: BytePos(0), rework, most_rework }
    }

    fn admit(&mut self, token: TokenAndSpan) -> TokenAndSpan {
        let rework = self.gauge.read(token) + usize::from(token.span.lo < self.furthest);
        self.furthest = self.furthest.max(token.span.lo);
        if rework > 0 {
            self.rework.update(|earlier| earlier + rework);
            if self.rework.get() > self.most_rework {
                refuse(Exceeded::Rework, token.span);
            }
        }
        if self.stack_start.abs_diff(stack_address()) > MOST_STACK {
            refuse(Exceeded::Depth { limit: MAX_DEPTH }, token.span);
        }
        token
    }
}

#[inline(always)]
fn stack_address() -> usize {
    let local = 0_u8;
    (&raw const local).addr()
}

/// Implements methods by calling the lexer's.
macro_rules! forward {
    ($(fn $name:ident(&self $(, $argument:ident: $type:ty)*) -> $result:ty;)*) => {
        $(fn $name(&self $(, $argument: $type)*) -> $result { self.lexer.$name($($argument),*) })*
    };
    ($(fn $name:ident(&mut self $(, $argument:ident: $type:ty)*) $(-> $result:ty)?;)*) => {
        $(fn $name(&mut self $(, $argument: $type)*) $(-> $result)? { Tokens::$name(&mut self.lexer $(, $argument)*) })*
    };
}

/// Implements methods that return a new token.
macro_rules! admit {
    ($(fn $name:ident(&mut self $(, $argument:ident: $type:ty)*);)*) => {
        $(fn $name(&mut self $(, $argument: $type)*) -> TokenAndSpan {
            let token = Tokens::$name(&mut self.lexer $(, $argument)*);
            self.admit(token)
        })*
    };
}

impl<'a> Tokens for Guard<'a> {
    type Checkpoint = (<Lexer<'a> as Tokens>::Checkpoint, Reading);

    fn checkpoint_save(&self) -> Self::Checkpoint {
        (self.lexer.checkpoint_save(), self.gauge.reading)
    }

    fn checkpoint_load(&mut self, (checkpoint, reading): Self::Checkpoint) {
        self.lexer.checkpoint_load(checkpoint);
        self.gauge.reading = reading;
    }

    fn try_load_lookahead(&mut self, (checkpoint, reading): Self::Checkpoint) -> bool {
        let is_loaded = self.lexer.try_load_lookahead(checkpoint);
        if is_loaded {
            self.gauge.reading = reading;
        }
        is_loaded
    }

    fn scan_jsx_token(&mut self) -> TokenAndSpan {
        let token = Tokens::scan_jsx_token(&mut self.lexer);
        self.gauge.start_jsx_child(token.span, token.token == Token::LessSlash);
        self.admit(token)
    }

    /// From a backtick this reads a token again. From a `}` it reads the template's next part.
    fn rescan_template_token(&mut self, start: BytePos, start_with_back_tick: bool) -> TokenAndSpan {
        let token = self.lexer.rescan_template_token(start, start_with_back_tick);
        if start_with_back_tick { token } else { self.admit(token) }
    }

    admit! {
        fn first_token(&mut self);
        fn next_token(&mut self);
        fn scan_jsx_attribute_value(&mut self);
        fn scan_jsx_open_el_terminal_token(&mut self);
        fn rescan_jsx_open_el_terminal_token(&mut self, reset: BytePos);
        fn rescan_type_gt(&mut self, span: Span);
    }

    forward! {
        // These two return a token that has been admitted already.
        fn rescan_jsx_token(&mut self, reset: BytePos) -> TokenAndSpan;
        fn scan_jsx_identifier(&mut self, start: BytePos) -> TokenAndSpan;
        fn set_ctx(&mut self, ctx: Context);
        fn ctx_mut(&mut self) -> &mut Context;
        fn set_expr_allowed(&mut self, allow: bool);
        fn set_next_regexp(&mut self, start: Option<BytePos>);
        fn add_error(&mut self, error: Error);
        fn add_module_mode_error(&mut self, error: Error);
        fn take_errors(&mut self) -> Vec<Error>;
        fn take_script_module_errors(&mut self) -> Vec<Error>;
        fn diagnostic_checkpoint_load(&mut self, checkpoint: (usize, usize));
        fn update_token_flags(&mut self, update: impl FnOnce(&mut TokenFlags));
        fn take_token_value(&mut self) -> Option<TokenValue>;
        fn set_token_value(&mut self, value: Option<TokenValue>);
    }

    forward! {
        fn ctx(&self) -> Context;
        fn syntax(&self) -> SyntaxFlags;
        fn target(&self) -> EsVersion;
        fn read_string(&self, span: Span) -> &str;
        fn read_atom(&self, span: Span) -> Atom;
        fn start_pos(&self) -> BytePos;
        fn end_pos(&self) -> BytePos;
        fn has_errors(&self) -> bool;
        fn diagnostic_checkpoint_save(&self) -> (usize, usize);
        fn token_flags(&self) -> TokenFlags;
        fn clone_token_value(&self) -> Option<TokenValue>;
        fn get_token_value(&self) -> Option<&TokenValue>;
    }
}
