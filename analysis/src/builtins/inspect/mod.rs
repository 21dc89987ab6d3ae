//! Formatting as Node's `util.format` and `util.inspect` do it.
//!
//! Where Node's versions differ, or the real object has more to it than the simulated one, the text is still shown
//! but is not known.

mod head;
mod layout;
mod object;
mod table;

use object::Inspector;
pub use table::table;

use super::text::new_string;
use super::{Member, Table, id, json_stringify, symbol};
use crate::Host;
use crate::machine::{Abort, Call, Completion, Key, Kind, Types, Value, Vm, name, number_to_string};

pub const DEFAULT_DEPTH: f64 = 2.0;

pub static TABLES: &[Table] = &[Table::extend(
    id::INTRINSICS,
    &[
        Member::aware("$format", 0, |vm, call| format_call(vm, call, 0)?.into_value(vm)),
        Member::aware("$inspect", 2, |vm, call| inspect_with(vm, call.arg(0), call.arg(1), true)?.into_value(vm)),
    ],
)];

pub struct Text {
    /// Unknown parts read `?`.
    pub shown: String,
    pub known: bool,
}

impl Text {
    pub fn known(shown: impl Into<String>) -> Self {
        Self { shown: shown.into(), known: true }
    }

    pub fn unknown() -> Self {
        Self { shown: "?".into(), known: false }
    }

    /// ToString, for whatever a conversion has given.
    pub fn of(vm: &mut Vm, value: Completion) -> Completion<Self> {
        match value.and_then(|value| vm.to_text(value)) {
            Err(Abort::Unknown) => Ok(Self::unknown()),
            text => Ok(Self::known(&*text?)),
        }
    }

    pub fn then(mut self, separator: &str, next: &Self) -> Self {
        self.shown.extend([separator, &next.shown]);
        self.known &= next.known;
        self
    }

    pub fn into_value(self, vm: &mut Vm) -> Completion {
        if self.known { new_string(vm, &self.shown) } else { Ok(vm.unknown(Types::STRING)) }
    }
}

/// Formats the running built-in's arguments from `first` on, whose number may be unknown.
pub fn format_call(vm: &mut Vm, call: &Call, first: usize) -> Completion<Text> {
    let args = call.args_from(first);
    let is_padding = |count: usize| vm.given_unknown_count && count > 1 && args[count - 2].is_unknown();
    let count = (0..=args.len()).rev().find(|&count| !is_padding(count)).unwrap_or(0);
    format(vm, &args[..count])
}

/// `util.format`. It never gives `Abort::Unknown`.
pub fn format(vm: &mut Vm, args: &[Value]) -> Completion<Text> {
    let Some((&first, mut rest)) = args.split_first() else { return Ok(Text::known("")) };
    let has_template = matches!(first, Value::String(_));
    // After anything but a template, Node 10 quotes strings.
    let quotes = vm.host == Host::Node10 && !has_template;
    let show = |vm: &mut Vm, value| match value {
        Value::String(_) if !quotes => Text::of(vm, Ok(value)),
        Value::Object(_) if vm.host == Host::Node10 && has_template && vm.is_callable(value) => Text::of(vm, Ok(value)),
        Value::Number(_) | Value::BigInt(_) if vm.host == Host::Node10 && has_template => Text::of(vm, Ok(value)),
        _ => inspect(vm, value, DEFAULT_DEPTH),
    };
    let mut text = show(vm, first)?;
    if has_template && !rest.is_empty() && text.shown.contains('%') {
        text = substitute(vm, &text.shown, &mut rest)?;
    }
    for &value in rest {
        text = text.then(" ", &show(vm, value)?);
        vm.check_memory(text.shown.len())?;
    }
    Ok(text)
}

fn substitute(vm: &mut Vm, mut template: &str, args: &mut &[Value]) -> Completion<Text> {
    let mut text = Text::known("");
    while let Some((before, rest)) = template.split_once('%') {
        let (part, used) = match (rest.bytes().next(), args.split_first()) {
            (Some(b'%'), _) => (Text::known("%"), 1),
            (Some(specifier), Some((&value, others))) if b"sdifjoOc".contains(&specifier) => {
                *args = others;
                let mut part = convert(vm, specifier, value)?;
                let is_lasting =
                    matches!((specifier, value), (b's', Value::String(_)) | (b's' | b'd', Value::Number(1.0..)));
                part.known &= is_lasting || vm.host != Host::Node10;
                (part, 1)
            }
            _ => (Text::known("%"), 0),
        };
        text = text.then(before, &part);
        vm.check_memory(text.shown.len())?;
        template = &rest[used..];
    }
    Ok(text.then(template, &Text::known("")))
}

fn convert(vm: &mut Vm, specifier: u8, value: Value) -> Completion<Text> {
    let number = match (specifier, value) {
        (b'c', _) => return Ok(Text::known("")),
        (b'j', _) => {
            return match json_stringify::stringify(vm, value, Value::Undefined, Value::Undefined) {
                // Node prints a mark for a cycle, and throws other errors on.
                Err(Abort::Throw) => Ok(Text::unknown()),
                json => Text::of(vm, json),
            };
        }
        (b'o', Value::Object(_)) => return Ok(Text { known: false, ..inspect(vm, value, 4.0)? }),
        (b's', Value::Object(_)) if !vm.is_callable(value) && has_built_in_text(vm, value)? => {
            return inspect(vm, value, 0.0);
        }
        (b's', Value::Object(_) | Value::String(_)) => return Text::of(vm, Ok(value)),
        (b's' | b'o' | b'O', _) | (b'd' | b'i', Value::BigInt(_)) => return inspect(vm, value, DEFAULT_DEPTH),
        (_, Value::Symbol(_)) => Ok(f64::NAN.into()),
        (b'd', _) => vm.to_number(value).map(Value::Number),
        (b'i', _) => vm.call(id::PARSE_INT.into(), Value::Undefined, &[value]),
        _ => vm.call(id::PARSE_FLOAT.into(), Value::Undefined, &[value]),
    };
    match number {
        Err(Abort::Unknown) => Ok(Text::unknown()),
        number => inspect(vm, number?, 0.0),
    }
}

fn has_built_in_text(vm: &mut Vm, mut value: Value) -> Completion<bool> {
    if let Some(&Kind::Proxy { target, .. }) = vm.kind_of(value) {
        value = target.into();
    }
    let methods = [vm.get(value, Key::Symbol(id::SYMBOL_TO_PRIMITIVE))?, vm.get(value, name::TO_STRING)?];
    Ok(!methods.iter().any(|&method| matches!(vm.kind_of(method), Some(Kind::Closure(_) | Kind::Bound(_)))))
}

/// `util.inspect` with its default options, apart from the depth.
pub fn inspect(vm: &mut Vm, value: Value, depth: f64) -> Completion<Text> {
    Inspector::new(depth).inspect(vm, value)
}

/// `util.inspect(value, options)`. Of the options, only `depth` is modelled.
pub fn inspect_with(vm: &mut Vm, value: Value, options: Value, calls_custom: bool) -> Completion<Text> {
    let (mut inspector, mut understood) = (Inspector::new(DEFAULT_DEPTH), options == Value::Undefined);
    inspector.calls_custom = calls_custom;
    if let Some(options) = options.as_object().filter(|&options| !vm.object(options).is_vague()) {
        understood = true;
        for (key, _) in vm.object(options).properties.entries().to_vec() {
            match (vm.key_text(key).as_str(), vm.get(options.into(), key)?) {
                ("depth", Value::Null) => inspector.depth = f64::INFINITY,
                ("depth", Value::Number(depth)) => inspector.depth = depth,
                ("colors" | "showHidden", Value::Bool(false)) => {}
                _ => understood = false,
            }
        }
    }
    inspector.inspect(vm, value).map(|text| Text { known: text.known && understood, ..text })
}

/// Any known primitive but a string.
fn primitive_text(vm: &mut Vm, value: Value) -> Completion<String> {
    Ok(match value {
        Value::Number(number) if number == 0.0 && number.is_sign_negative() => "-0".into(),
        Value::Number(number) => number_to_string(number),
        Value::BigInt(_) => format!("{}n", vm.to_text(value)?),
        Value::Symbol(symbol) => symbol::describe(vm, symbol),
        _ => vm.to_text(value)?.to_string(),
    })
}
