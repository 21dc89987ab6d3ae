//! `JSON.parse`. Programs print its errors, so it finds them where V8 does and words them the same.

use super::failure::may_be_invalid;
use super::list::{self, List};
use super::object::RECORD;
use super::text::new_string;
use super::{Member, Table, id, reflection};
use crate::Host;
use crate::bytecode::ErrorKind;
use crate::machine::{Abort, Attributes, Call, Completion, Descriptor, Key, ObjId, Types, Value, Vm, name};

pub static TABLES: &[Table] = &[
    Table::object(
        id::JSON,
        &[Member::reads("parse", 2, Types::ANY.union(Types::NOT_THENABLE), parse), Member::Tag("JSON")],
    ),
    Table::extend(id::GLOBAL, &[Member::Object("JSON", id::JSON)]),
];

fn parse(vm: &mut Vm, call: &Call) -> Completion {
    let text = vm.to_text(call.arg(0));
    let text = may_be_invalid(vm, text)?;
    vm.charge(text.len() / 8)?;
    let mut parser = Parser { text: &text, at: 0 };
    let value = parser.value(vm)?;
    if parser.peek().is_some() {
        return Err(parser.fail(vm, "Unexpected non-whitespace character after JSON"));
    } else if call.arg(1).is_unknown() {
        return Err(Abort::Unknown);
    } else if !vm.is_callable(call.arg(1)) {
        return Ok(value);
    }
    let root = vm.new_object();
    vm.put(root, name::EMPTY, value);
    revive(vm, root, name::EMPTY, call.arg(1))
}

/// InternalizeJSONProperty.
fn revive(vm: &mut Vm, holder: ObjId, key: Key, reviver: Value) -> Completion {
    let value = vm.get(holder.into(), key)?;
    if let Value::Object(object) = value {
        let keys = if list::is_array(vm, value)? {
            let length = List::of(vm, value)?.length;
            vm.charge(length as usize).map(|()| (0..length as u32).map(Key::Index).collect())?
        } else {
            reflection::enumerable_keys(vm, object)?
        };
        for key in keys {
            match vm.deeper(|vm| revive(vm, object, key, reviver))? {
                Value::Undefined => vm.delete(object, key)?,
                revived => vm.define(object, key, Descriptor::data(revived, Attributes::all()))?,
            };
        }
    }
    let context = if vm.host == Host::Node10 { None } else { Some(vm.unknown(RECORD)) };
    let args: Vec<Value> = [vm.key_value(key), value].into_iter().chain(context).collect();
    vm.call(reviver, holder.into(), &args)
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
}

impl Parser<'_> {
    fn byte(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    fn skip(&mut self, wanted: impl Fn(u8) -> bool) -> usize {
        let count = self.text.as_bytes()[self.at..].iter().take_while(|&&byte| wanted(byte)).count();
        self.at += count;
        count
    }

    fn eat(&mut self, options: &[u8]) -> bool {
        let found = self.byte().is_some_and(|byte| options.contains(&byte));
        self.at += usize::from(found);
        found
    }

    /// The first byte of the next token.
    fn peek(&mut self) -> Option<u8> {
        self.skip(|byte| matches!(byte, b' ' | b'\t' | b'\n' | b'\r'));
        self.byte()
    }

    fn eat_token(&mut self, token: u8) -> bool {
        self.peek() == Some(token) && self.eat(&[token])
    }

    fn fail(&self, vm: &mut Vm, problem: &str) -> Abort {
        let before = &self.text[..self.at];
        if !before.is_ascii() || before.contains('\r') {
            return vm.unworded_error(ErrorKind::Syntax);
        }
        let line = before.matches('\n').count() + 1;
        let column = self.at - before.rfind('\n').map_or(0, |newline| newline + 1) + 1;
        vm.error(ErrorKind::Syntax, &format!("{problem} at position {} (line {line} column {column})", self.at))
    }

    fn unexpected(&self, vm: &mut Vm) -> Abort {
        const CONTEXT: usize = 10;
        let (text, at) = (self.text, self.at);
        let message = match self.byte() {
            None => "Unexpected end of JSON input".to_owned(),
            _ if matches!(text, "undefined" | "NaN" | "Infinity" | "[object Object]") => {
                format!("\"{text}\" is not valid JSON")
            }
            Some(b'"') => return self.fail(vm, "Unexpected string in JSON"),
            Some(b'-' | b'0'..=b'9') => return self.fail(vm, "Unexpected number in JSON"),
            _ if !text.is_ascii() => return vm.unworded_error(ErrorKind::Syntax),
            Some(byte) => {
                let source = match at {
                    _ if text.len() <= 2 * CONTEXT => format!("\"{text}\""),
                    ..CONTEXT => format!("\"{}\"...", &text[..at + CONTEXT]),
                    _ if at < text.len() - CONTEXT => format!("...\"{}\"...", &text[at - CONTEXT..at + CONTEXT]),
                    _ => format!("...\"{}\"", &text[at - CONTEXT..]),
                };
                format!("Unexpected token '{}', {source} is not valid JSON", char::from(byte))
            }
        };
        vm.error(ErrorKind::Syntax, &message)
    }

    fn value(&mut self, vm: &mut Vm) -> Completion {
        vm.charge(2)?;
        match self.peek() {
            Some(b'{') => vm.deeper(|vm| self.object(vm)),
            Some(b'[') => vm.deeper(|vm| self.array(vm)),
            Some(b'"') => self.string(vm).and_then(|text| new_string(vm, &text)),
            Some(b'-' | b'0'..=b'9') => self.number(vm),
            Some(b't') => self.word(vm, "true", true.into()),
            Some(b'f') => self.word(vm, "false", false.into()),
            Some(b'n') => self.word(vm, "null", Value::Null),
            _ => Err(self.unexpected(vm)),
        }
    }

    fn word(&mut self, vm: &mut Vm, word: &str, value: Value) -> Completion {
        if word.bytes().all(|byte| self.eat(&[byte])) { Ok(value) } else { Err(self.unexpected(vm)) }
    }

    fn object(&mut self, vm: &mut Vm) -> Completion {
        self.at += 1;
        let object = vm.new_object();
        let mut is_first = true;
        while !self.eat_token(b'}') {
            if !is_first && !self.eat_token(b',') {
                return Err(self.fail(vm, "Expected ',' or '}' after property value in JSON"));
            } else if self.peek() != Some(b'"') {
                let wanted = if is_first { "property name or '}'" } else { "double-quoted property name" };
                return Err(self.fail(vm, &format!("Expected {wanted} in JSON")));
            }
            let key = self.string(vm).map(|name| vm.key(&name))?;
            if !self.eat_token(b':') {
                // Versions of V8 differ about a later property.
                return Err(match is_first {
                    true => self.fail(vm, "Expected ':' after property name in JSON"),
                    false => vm.unworded_error(ErrorKind::Syntax),
                });
            }
            let value = self.value(vm)?;
            vm.put(object, key, value);
            is_first = false;
        }
        Ok(object.into())
    }

    fn array(&mut self, vm: &mut Vm) -> Completion {
        self.at += 1;
        let mut items = Vec::new();
        while !self.eat_token(b']') {
            if !items.is_empty() && !self.eat_token(b',') {
                return Err(self.fail(vm, "Expected ',' or ']' after array element in JSON"));
            }
            items.push(self.value(vm)?);
        }
        Ok(vm.new_array(items).into())
    }

    fn number(&mut self, vm: &mut Vm) -> Completion {
        let (start, is_digit) = (self.at, |byte: u8| byte.is_ascii_digit());
        self.eat(b"-");
        let problem = match self.eat(b"0") {
            true if self.byte().is_some_and(is_digit) => "Unexpected number in JSON",
            false if self.skip(is_digit) == 0 => "No number after minus sign in JSON",
            _ if self.eat(b".") && self.skip(is_digit) == 0 => "Unterminated fractional number in JSON",
            _ if self.eat(b"eE") && self.exponent_digits() == 0 => "Exponent part is missing a number in JSON",
            _ => return Ok(self.text[start..self.at].parse().unwrap_or(f64::NAN).into()),
        };
        Err(self.fail(vm, problem))
    }

    fn exponent_digits(&mut self) -> usize {
        self.eat(b"+-");
        self.skip(|byte| byte.is_ascii_digit())
    }

    fn string(&mut self, vm: &mut Vm) -> Completion<String> {
        let start = self.at;
        self.at += 1;
        let problem = loop {
            self.skip(|byte| !matches!(byte, b'"' | b'\\' | ..b' '));
            if self.eat(b"\"") {
                // What is left to fail is a lone surrogate.
                return serde_json::from_str(&self.text[start..self.at]).map_err(|_| Abort::Unknown);
            } else if !self.eat(b"\\") {
                break if self.byte().is_some() {
                    "Bad control character in string literal"
                } else {
                    "Unterminated string"
                };
            } else if self.eat(b"u") {
                if !(0..4).all(|_| self.eat(b"0123456789abcdefABCDEF")) {
                    break "Bad Unicode escape";
                }
            } else if self.byte().is_none_or(|byte| !byte.is_ascii()) {
                return Err(self.unexpected(vm));
            } else if !self.eat(b"\"\\/bfnrt") {
                break "Bad escaped character";
            }
        };
        Err(self.fail(vm, &format!("{problem} in JSON")))
    }
}
