//! `RegExp`: its constructor and what describes a pattern. Nothing is compiled until it meets known text.

mod matching;
mod pattern;
mod translate;

pub use matching::TABLES as MATCHING_TABLES;
use pattern::Pattern;
pub use pattern::Patterns;

use super::failure::may_be_invalid;
use super::object::RECORD;
use super::string::{is_reg_exp, string_or_unknown};
use super::text::{Builder, new_string};
use super::{Hosts, Member, Native, Table, id};
use crate::bytecode::ErrorKind;
use crate::machine::{Abort, Attributes, Call, Completion, Kind, ObjId, Types, Value, Vm, name};

const FLAGS: &str = "dgimsuvy";

macro_rules! flag {
    ($name:literal, $letter:literal) => {
        Member::getter(concat!("get ", $name), Types::BOOLEAN, |vm, call| has_flag(vm, call, $letter))
    };
}

/// Any search changes these, so each read is a new unknown.
macro_rules! parts_of_last_match {
    ($($name:literal)*) => {
        &[$(Member::getter(concat!("get ", $name), Types::STRING, |_, _| Err(Abort::Unknown))),*]
    };
}

pub static TABLES: &[Table] = &[
    Table::class(
        id::REG_EXP,
        Native::new("RegExp", 2, construct).returning(RECORD),
        id::REG_EXP_PROTO,
        &[Member::SPECIES],
    )
    .partial("RegExp"),
    Table::extend(
        id::REG_EXP,
        parts_of_last_match!("$1" "$2" "$3" "$4" "$5" "$6" "$7" "$8" "$9" "$_" "$&" "$+" "$`" "$'"),
    ),
    Table::extend(id::REG_EXP, parts_of_last_match!("input" "lastMatch" "lastParen" "leftContext" "rightContext")),
    Table::object(
        id::REG_EXP_PROTO,
        &[
            Member::getter("get source", Types::STRING, source),
            Member::getter("get flags", Types::STRING, flags),
            flag!("global", 'g'),
            flag!("ignoreCase", 'i'),
            flag!("multiline", 'm'),
            flag!("dotAll", 's'),
            flag!("unicode", 'u'),
            flag!("sticky", 'y'),
            Member::On(Hosts::MODERN, &[flag!("hasIndices", 'd'), flag!("unicodeSets", 'v')]),
            Member::reads("toString", 0, Types::STRING, |vm, call| describe(vm, call.this)),
            Member::Unmodelled("compile"),
        ],
    ),
    Table::extend(id::GLOBAL, &[Member::Object("RegExp", id::REG_EXP)]),
    Table::extend(id::INTRINSICS, &[Member::Object("$RegExp", id::REG_EXP)]),
];

/// The source and the flags, which unseen code cannot change.
fn parts(vm: &mut Vm, this: Value) -> Completion<(Value, Value)> {
    let object = vm.require_object(this)?;
    if let Kind::RegExp { source, flags } = vm.object(object).kind { Ok((source, flags)) } else { Err(vm.type_error()) }
}

pub fn create(vm: &mut Vm, proto: ObjId, source: Value, flags: Value) -> Value {
    let object = vm.alloc(Some(proto), Kind::RegExp { source, flags });
    vm.put_with(object, name::LAST_INDEX, Value::Number(0.0), Attributes::WRITABLE);
    object.into()
}

fn construct(vm: &mut Vm, call: &Call) -> Completion {
    let (given, given_flags) = (call.arg(0), call.arg(1));
    let is_pattern = is_reg_exp(vm, given)?;
    if call.new_target.is_none()
        && is_pattern
        && given_flags == Value::Undefined
        && vm.get(given, name::CONSTRUCTOR)? == id::REG_EXP.into()
    {
        return Ok(given);
    }
    let (source, flags) = match vm.kind_of(given) {
        Some(&Kind::RegExp { source, flags }) => (source, flags),
        _ if is_pattern => (vm.get_named(given, "source")?, vm.get_named(given, "flags")?),
        _ if vm.may_be_object(given) && given.is_unknown() => (given, vm.unknown(Types::STRING)),
        _ => (given, Value::Undefined),
    };
    let proto = vm.prototype_for(call.new_target, id::REG_EXP_PROTO)?;
    let mut text = |value| if value == Value::Undefined { new_string(vm, "") } else { string_or_unknown(vm, value) };
    let (source, flags) = (text(source)?, text(if given_flags == Value::Undefined { flags } else { given_flags })?);
    let pattern = Pattern::of(vm, source, flags);
    match may_be_invalid(vm, pattern) {
        Ok(pattern) if !is_valid(&pattern) => Err(vm.unworded_error(ErrorKind::Syntax)),
        Ok(_) | Err(Abort::Unknown) => Ok(create(vm, proto, source, flags)),
        Err(abort) => Err(abort),
    }
}

fn is_valid(pattern: &Pattern) -> bool {
    FLAGS.chars().filter(|&flag| pattern.has(flag)).count() == pattern.flags.len()
        && !(pattern.has('u') && pattern.has('v'))
        && !matches!(pattern.translation, Err(translate::Refusal::Invalid))
}

fn has_flag(vm: &mut Vm, call: &Call, flag: char) -> Completion {
    if call.this == id::REG_EXP_PROTO.into() {
        return Ok(Value::Undefined);
    }
    let (_, flags) = parts(vm, call.this)?;
    Ok(vm.to_text(flags)?.contains(flag).into())
}

fn flags(vm: &mut Vm, call: &Call) -> Completion {
    let Some(&Kind::RegExp { flags, .. }) = vm.kind_of(call.this) else {
        return vm.require_object(call.this).and(Err(Abort::Unknown));
    };
    let flags = vm.to_text(flags)?;
    new_string(vm, &FLAGS.replace(|flag| !flags.contains(flag), ""))
}

/// EscapeRegExpPattern.
fn source(vm: &mut Vm, call: &Call) -> Completion {
    let text = if call.this == id::REG_EXP_PROTO.into() {
        "".into()
    } else {
        parts(vm, call.this).and_then(|parts| vm.to_text(parts.0))?
    };
    let (mut escaped, mut in_class, mut after_backslash) = (String::new(), false, false);
    for character in text.chars() {
        match character {
            '\n' | '\r' | '\u{2028}' | '\u{2029}' => return Err(Abort::Unknown),
            _ if after_backslash => {}
            '/' if !in_class => escaped.push('\\'),
            '[' | ']' => in_class = character == '[',
            _ => {}
        }
        escaped.push(character);
        after_backslash = !after_backslash && character == '\\';
    }
    new_string(vm, if escaped.is_empty() { "(?:)" } else { &escaped })
}

/// `/source/flags`
pub fn describe(vm: &mut Vm, this: Value) -> Completion {
    vm.require_object(this)?;
    let mut text = Builder::default();
    for part in ["source", "flags"] {
        text.push(vm, "/")?;
        vm.get_named(this, part).and_then(|part| text.push_value(vm, part))?;
    }
    Ok(text.finish(vm))
}
