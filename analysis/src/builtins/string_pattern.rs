//! The string methods that take a pattern: plain text here, or an object that does the work itself.

use std::ops::Range;
use std::rc::Rc;

use super::array_iterator::UNKNOWN_ITERATOR;
use super::string::is_reg_exp;
use super::text::{Builder, Subject, new_string};
use super::{Effect, Hosts, Member, Table, id};
use crate::machine::{Abort, Call, Completion, Key, ObjId, Types, Value, Vm, to_int32};

/// An array of matches, or null.
pub const MATCHES: Types = Types::OBJECT.union(Types::NULL).union(Types::NOT_THENABLE).union(Types::HARMLESS);

pub static TABLES: &[Table] = &[Table::extend(
    id::STRING_PROTO,
    &[
        Member::method("split", 2, Effect::Lists(Types::STRING), split),
        Member::reads("replace", 2, Types::STRING, |vm, call| replace(vm, call, false)),
        Member::reads("match", 1, MATCHES, |vm, call| with_reg_exp(vm, call, id::SYMBOL_MATCH, "")),
        Member::reads("search", 1, Types::NUMBER, |vm, call| with_reg_exp(vm, call, id::SYMBOL_SEARCH, "")),
        Member::On(
            Hosts::MODERN,
            &[
                Member::reads("replaceAll", 2, Types::STRING, |vm, call| {
                    require_global(vm, call).and_then(|()| replace(vm, call, true))
                }),
                Member::reads("matchAll", 1, UNKNOWN_ITERATOR, |vm, call| {
                    require_global(vm, call).and_then(|()| with_reg_exp(vm, call, id::SYMBOL_MATCH_ALL, "g"))
                }),
            ],
        ),
    ],
)];

/// Where a pattern matched, in bytes.
pub struct Match {
    pub range: Range<usize>,
    pub captures: Vec<Value>,
    /// An object of the named captures, or undefined.
    pub groups: Value,
}

/// The result of the pattern's own method, if it has one.
fn delegate(vm: &mut Vm, call: &Call, symbol: ObjId, rest: &[Value]) -> Completion<Option<Value>> {
    let pattern = call.arg(0);
    if call.this.is_nullish() {
        return Err(vm.type_error());
    } else if pattern.as_object().is_none() {
        return Ok(None);
    }
    match vm.get(pattern, Key::Symbol(symbol))? {
        method if method.is_nullish() => Ok(None),
        method => vm.call(method, pattern, &[&[call.this], rest].concat()).map(Some),
    }
}

fn require_global(vm: &mut Vm, call: &Call) -> Completion<()> {
    if call.this.is_nullish() || !is_reg_exp(vm, call.arg(0))? {
        return Ok(());
    }
    let flags = vm.get_named(call.arg(0), "flags")?;
    if vm.to_text(flags)?.contains('g') { Ok(()) } else { Err(vm.type_error()) }
}

fn with_reg_exp(vm: &mut Vm, call: &Call, symbol: ObjId, flags: &str) -> Completion {
    if let Some(result) = delegate(vm, call, symbol, &[])? {
        return Ok(result);
    }
    let subject = Value::String(vm.to_string(call.this)?);
    let source =
        if call.arg(0) == Value::Undefined { vm.string("") } else { Value::String(vm.to_string(call.arg(0))?) };
    let args = [source, vm.string(flags)];
    let reg_exp = vm.construct(id::REG_EXP.into(), &args, id::REG_EXP.into())?;
    vm.invoke(reg_exp, Key::Symbol(symbol), &[subject])
}

pub fn split_limit(vm: &mut Vm, limit: Value) -> Completion<usize> {
    Ok(if limit == Value::Undefined { u32::MAX } else { to_int32(vm.to_number(limit)?) as u32 } as usize)
}

fn split(vm: &mut Vm, call: &Call) -> Completion {
    if let Some(result) = delegate(vm, call, id::SYMBOL_SPLIT, &[call.arg(1)])? {
        return Ok(result);
    }
    let (text, limit) = (vm.to_text(call.this)?, split_limit(vm, call.arg(1))?);
    let separator = vm.to_text(call.arg(0))?;
    let parts: Box<dyn Iterator<Item = Option<&str>>> = if call.arg(0) == Value::Undefined {
        Box::new([Some(&*text)].into_iter())
    } else if separator.is_empty() {
        let units =
            |character| std::iter::repeat_n((str::len(character) < 4).then_some(character), 1 + character.len() / 4);
        Box::new(text.split_inclusive(|_| true).flat_map(units))
    } else {
        Box::new(text.split(&*separator).map(Some))
    };
    let half_of_pair = Types::STRING | Types::TRUTHY;
    let parts = parts.take(limit).map(|part| match part {
        Some(part) => vm.charge(3).and_then(|()| new_string(vm, part)),
        None => vm.charge(2).map(|()| vm.unknown(half_of_pair)),
    });
    let parts = parts.collect::<Completion<_>>()?;
    Ok(vm.new_array(parts).into())
}

fn replace(vm: &mut Vm, call: &Call, all: bool) -> Completion {
    if let Some(result) = delegate(vm, call, id::SYMBOL_REPLACE, &[call.arg(1)])? {
        return Ok(result);
    }
    let (subject, pattern) = (Subject::of(vm, call.this)?, vm.to_text(call.arg(0))?);
    let replacement = Replacement::of(vm, call.arg(1))?;
    vm.charge(subject.text.len() / 16)?;
    if all && pattern.is_empty() && subject.text.chars().any(|character| character.len_utf16() > 1) {
        return Err(Abort::Unknown);
    }
    let found = subject.text.match_indices(&*pattern).take(if all { usize::MAX } else { 1 });
    let matches =
        found.map(|(at, part)| Match { range: at..at + part.len(), captures: Vec::new(), groups: Value::Undefined });
    replacement.apply(vm, &subject, matches)
}

pub enum Replacement {
    /// A function, or an unknown that may be one.
    Computed(Value),
    Template(Rc<str>),
}

impl Replacement {
    pub fn of(vm: &mut Vm, value: Value) -> Completion<Self> {
        if vm.is_callable(value) || value.is_unknown() {
            Ok(Self::Computed(value))
        } else {
            vm.to_text(value).map(Self::Template)
        }
    }

    pub fn apply(&self, vm: &mut Vm, subject: &Subject, matches: impl Iterator<Item = Match>) -> Completion {
        let (mut result, mut copied) = (Builder::default(), 0);
        for found in matches {
            result.push(vm, &subject.text[copied..found.range.start])?;
            copied = found.range.end;
            match self {
                Self::Template(template) => expand(vm, &mut result, template, &subject.text, &found)?,
                Self::Computed(Value::Unknown(_)) => result.unknown = true,
                &Self::Computed(function) => {
                    let mut args = vec![new_string(vm, &subject.text[found.range.clone()])?];
                    args.extend(found.captures);
                    args.extend([subject.unit_at(vm, found.range.start).into(), Value::String(subject.id)]);
                    args.extend(found.groups.as_object().map(Value::Object));
                    let part = vm.call(function, Value::Undefined, &args)?;
                    result.push_value(vm, part)?;
                }
            }
        }
        result.push(vm, &subject.text[copied..]).map(|()| result.finish(vm))
    }
}

/// GetSubstitution.
fn expand(vm: &mut Vm, result: &mut Builder, mut template: &str, text: &str, found: &Match) -> Completion<()> {
    while let Some((before, rest)) = template.split_once('$') {
        result.push(vm, before)?;
        let numbered = |digits: usize| {
            let number = rest.get(..digits).filter(|number| !number.starts_with('+'))?.parse::<usize>().ok()?;
            Some((digits, *found.captures.get(number.checked_sub(1)?)?))
        };
        let named =
            rest.strip_prefix('<').filter(|_| found.groups != Value::Undefined).and_then(|rest| rest.split_once('>'));
        let capture = match named {
            Some((name, _)) => Some((name.len() + 2, vm.get_named(found.groups, name)?)),
            None => numbered(2).or_else(|| numbered(1)),
        };
        let (used, part) = match (capture, rest.bytes().next()) {
            (Some((used, Value::Undefined)), _) => (used, ""),
            (Some((used, capture)), _) => result.push_value(vm, capture).map(|()| (used, ""))?,
            (_, Some(b'$')) => (1, "$"),
            (_, Some(b'&')) => (1, &text[found.range.clone()]),
            (_, Some(b'`')) => (1, &text[..found.range.start]),
            (_, Some(b'\'')) => (1, &text[found.range.end..]),
            _ => (0, "$"),
        };
        result.push(vm, part)?;
        template = &rest[used..];
    }
    result.push(vm, template)
}
