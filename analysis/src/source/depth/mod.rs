//! Refuses code too deep to parse. swc recurses without a limit, both to build a tree and to drop it, and a stack
//! overflow ends the process, so this scan comes first. It knows only enough to tell code from text.

mod gauge;
#[cfg(test)]
mod tests;

use memchr::{memchr2, memchr3, memmem};

use self::gauge::{Bracket, Exceeded, Gauge};
use super::Dialect;
use super::limits::MAX_NESTING;
use crate::{Error, Span};

/// `start` is the offset of `code` in its file. Returns how many tokens swc may read again.
pub(super) fn check(code: &str, start: u32, dialect: Dialect) -> Result<usize, Error> {
    let mut scanner =
        Scanner { code, position: 0, dialect, gauge: Gauge::default(), last: Last::Operator, after_line_end: false };
    scanner.run().and_then(|()| scanner.gauge.check()).map(|()| scanner.gauge.rework()).map_err(|exceeded| {
        let end = code.ceil_char_boundary(scanner.position);
        let span = Span::new(start + code.floor_char_boundary(end.saturating_sub(1)) as u32, start + end as u32);
        match exceeded {
            Exceeded::Depth { limit } => Error::TooDeep { limit, span },
            Exceeded::Rework => Error::TooComplex { span },
        }
    })
}

/// The previous token.
#[derive(Clone, Copy, PartialEq)]
enum Last {
    Operator,
    Operand,
    Dot,
    HeaderKeyword,
    /// `;` or `}`. The statement is over unless the next token continues it.
    Semicolon,
    Brace,
}

struct Scanner<'a> {
    code: &'a str,
    position: usize,
    dialect: Dialect,
    gauge: Gauge,
    last: Last,
    after_line_end: bool,
}

type Scanned = Result<(), Exceeded>;

impl<'a> Scanner<'a> {
    fn rest(&self) -> &'a [u8] {
        self.code.as_bytes().get(self.position..).unwrap_or_default()
    }

    fn next(&mut self) -> Option<u8> {
        let byte = *self.code.as_bytes().get(self.position)?;
        self.position += 1;
        Some(byte)
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.rest().first() == Some(&byte);
        self.position += usize::from(found);
        found
    }

    /// Skips this many bytes, or else all that are left.
    fn skip(&mut self, count: Option<usize>) {
        self.position = count.map_or(self.code.len(), |count| self.position + count);
    }

    fn skip_line(&mut self) {
        self.skip(memchr2(b'\n', b'\r', self.rest()));
    }

    fn run(&mut self) -> Scanned {
        if self.rest().starts_with(b"#!") {
            self.skip_line();
        }
        while let Some(byte) = self.next() {
            match (self.gauge.bracket(), byte) {
                (Bracket::Children, _) => self.jsx_text(byte)?,
                (_, b' ' | b'\t' | 0x0b | 0x0c) => {}
                (_, b'\n' | b'\r') => self.after_line_end = true,
                (_, b'/') if self.eat(b'/') => self.skip_line(),
                (_, b'/') if self.eat(b'*') => self.skip(memmem::find(self.rest(), b"*/").map(|at| at + 2)),
                (Bracket::Tag, _) => self.jsx_tag(byte)?,
                _ => {
                    self.gauge.note_token();
                    self.last = self.token(byte)?;
                    self.after_line_end = false;
                }
            }
        }
        Ok(())
    }

    fn token(&mut self, byte: u8) -> Result<Last, Exceeded> {
        if is_word_byte(byte) {
            return self.word();
        }
        if self.last == Last::Semicolon || (self.last == Last::Brace && byte == b'{') {
            self.gauge.end_statement();
        }
        let expects_operand = self.last != Last::Operand;
        match byte {
            b';' => return Ok(Last::Semicolon),
            b',' => self.gauge.end_expression(),
            b'(' | b'[' | b'{' => {
                self.gauge.link_expression()?;
                let is_header = self.last == Last::HeaderKeyword;
                self.gauge.open(if is_header { Bracket::Header } else { Bracket::Plain })?;
            }
            b')' | b']' | b'}' => {
                return match self.gauge.close() {
                    Bracket::Substitution => self.template(),
                    Bracket::Header => Ok(Last::Operator),
                    _ => Ok(if byte == b'}' { Last::Brace } else { Last::Operand }),
                };
            }
            b'"' | b'\'' => return Ok(self.string(byte)),
            b'`' => return self.gauge.link_expression().and_then(|()| self.template()),
            b'/' if expects_operand => return self.regex(),
            b'<' if expects_operand && self.dialect != Dialect::Ts && self.starts_jsx() => {
                self.gauge.open(Bracket::Tag)?;
            }
            _ => return self.operator(byte),
        }
        Ok(Last::Operator)
    }

    fn operator(&mut self, byte: u8) -> Result<Last, Exceeded> {
        let is_doubled = matches!(byte, b'+' | b'-' | b'&' | b'|' | b'=' | b'<') && self.eat(byte);
        let is_arrow = byte == b'=' && self.eat(b'>');
        let ends_in_equals = !is_arrow && self.eat(b'=');
        match byte {
            b'<' if self.dialect != Dialect::Js && !ends_in_equals => {
                self.gauge.open_angle();
                // A type assertion, or a generic arrow function.
                if self.last != Last::Operand {
                    self.gauge.note_guess();
                }
            }
            b':' => {
                self.gauge.note_colon();
                // A conditional's other half, or an arrow function's result type.
                let before = self.code.as_bytes()[..self.position - 1].trim_ascii_end();
                if self.dialect != Dialect::Js && before.ends_with(b")") {
                    self.gauge.note_guess();
                }
            }
            b'>' => self.gauge.close_angle(),
            _ => {}
        }
        self.gauge.link_expression()?;
        let may_be_postfix = self.last == Last::Operand && !self.after_line_end && !ends_in_equals;
        Ok(match byte {
            b'+' | b'-' if is_doubled && may_be_postfix => Last::Operand,
            b'!' if may_be_postfix => Last::Operand,
            b'.' if !self.code.as_bytes()[..self.position].ends_with(b"..") => Last::Dot,
            _ => Last::Operator,
        })
    }

    /// Empty for white space beyond ASCII, such as a no-break space.
    fn read_word(&mut self) -> &'a [u8] {
        let start = self.code.floor_char_boundary(self.position - 1);
        let text = &self.code[start..];
        let is_part =
            |c: char| if c.is_ascii() { is_word_byte(c as u8) } else { !c.is_whitespace() && c != '\u{feff}' };
        let length = text.find(|c| !is_part(c)).unwrap_or(text.len());
        self.position = start + text.ceil_char_boundary(length.max(1));
        &text.as_bytes()[..length]
    }

    fn word(&mut self) -> Result<Last, Exceeded> {
        let word = self.read_word();
        if word.is_empty() {
            return Ok(self.last);
        }
        if self.last == Last::Dot {
            return Ok(Last::Operand);
        }
        let continues = matches!(
            word,
            b"else" | b"catch" | b"finally" | b"in" | b"instanceof" | b"as" | b"satisfies" | b"extends" | b"of"
        );
        let follows_statement =
            matches!(self.last, Last::Semicolon | Last::Brace) || (self.last == Last::Operand && self.after_line_end);
        if follows_statement && !continues && !(word == b"while" && self.gauge.close_do()) {
            self.gauge.end_statement();
        }
        match word {
            b"class" => self.gauge.link_class().map(|()| Last::Operator),
            b"if" | b"while" | b"for" | b"with" => self.gauge.link_statement().map(|()| Last::HeaderKeyword),
            b"await" if self.last == Last::HeaderKeyword => Ok(Last::HeaderKeyword),
            b"else" | b"do" => {
                if word == b"do" {
                    self.gauge.open_do();
                }
                self.gauge.end_expression();
                self.gauge.link_statement().map(|()| Last::Operator)
            }
            b"await" | b"yield" | b"typeof" | b"void" | b"delete" | b"new" | b"in" | b"instanceof" | b"of" | b"as"
            | b"satisfies" | b"extends" | b"keyof" | b"readonly" | b"unique" | b"infer" | b"is" | b"return"
            | b"throw" | b"case" | b"default" => self.gauge.link_expression().map(|()| Last::Operator),
            _ => Ok(Last::Operand),
        }
    }

    fn string(&mut self, quote: u8) -> Last {
        loop {
            let end = memchr3(quote, b'\\', b'\n', self.rest()).map(|at| at + 1);
            self.skip(end);
            if end.is_none() || self.code.as_bytes()[self.position - 1] != b'\\' {
                return Last::Operand;
            }
            if self.next() == Some(b'\r') {
                self.eat(b'\n');
            }
        }
    }

    /// Up to the template's end or its next substitution.
    fn template(&mut self) -> Result<Last, Exceeded> {
        loop {
            self.skip(memchr3(b'`', b'\\', b'$', self.rest()));
            match self.next() {
                Some(b'\\') => _ = self.next(),
                Some(b'$') if self.eat(b'{') => return self.gauge.open(Bracket::Substitution).map(|()| Last::Operator),
                Some(b'$') => {}
                _ => return Ok(Last::Operand),
            }
        }
    }

    fn regex(&mut self) -> Result<Last, Exceeded> {
        let (mut in_class, mut groups) = (false, 0_usize);
        loop {
            match self.next() {
                None | Some(b'\n' | b'\r') => return Ok(Last::Operand),
                Some(b'/') if !in_class => return Ok(Last::Operand),
                Some(b'\\') => _ = self.next(),
                Some(bracket @ (b'[' | b']')) => in_class = bracket == b'[',
                Some(b'(') if !in_class && groups == MAX_NESTING => return Err(Exceeded::Depth { limit: MAX_NESTING }),
                Some(b'(') if !in_class => groups += 1,
                Some(b')') if !in_class => groups = groups.saturating_sub(1),
                _ => {}
            }
        }
    }

    /// After a `<`: false for type parameters such as `<T,>` and `<T extends U>`.
    fn starts_jsx(&self) -> bool {
        let rest = self.rest().trim_ascii_start();
        let name = rest.iter().take_while(|&&byte| is_word_byte(byte)).count();
        let after = rest[name..].trim_ascii_start();
        let is_generic = after.starts_with(b",") || after.starts_with(b"=") || after.starts_with(b"extends ");
        (name > 0 || rest.starts_with(b">")) && !is_generic
    }

    fn jsx_tag(&mut self, byte: u8) -> Scanned {
        match byte {
            b'"' | b'\'' => self.skip(memchr::memchr(byte, self.rest()).map(|at| at + 1)),
            b'{' => return self.open_code(),
            b'<' => return self.gauge.open(Bracket::Tag),
            b'.' => return self.gauge.link_expression(),
            b'/' => self.close_element(),
            b'>' => {
                self.gauge.close();
                // A tag directly inside a tag is a list of type arguments.
                if self.gauge.bracket() != Bracket::Tag {
                    return self.gauge.open(Bracket::Children);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn jsx_text(&mut self, byte: u8) -> Scanned {
        match byte {
            b'{' => return self.open_code(),
            b'<' if self.rest().trim_ascii_start().starts_with(b"/") => self.close_element(),
            b'<' => return self.gauge.open(Bracket::Tag),
            // Text cannot hold these, so the tag was a list of type parameters.
            b'>' | b'}' if self.dialect == Dialect::Tsx => {
                self.gauge.close();
                self.position -= 1;
            }
            _ => {}
        }
        Ok(())
    }

    fn open_code(&mut self) -> Scanned {
        self.last = Last::Operator;
        self.gauge.open(Bracket::Plain)
    }

    fn close_element(&mut self) {
        self.skip(memchr::memchr(b'>', self.rest()).map(|at| at + 1));
        self.gauge.close();
        self.last = Last::Operand;
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'#' | b'\\' | 0x80..)
}
