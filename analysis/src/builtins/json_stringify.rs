//! `JSON.stringify`.

use super::list::{self, List};
use super::object::is_stand_in;
use super::text::{Builder, Subject};
use super::{Hosts, Member, Table, id, reflection};
use crate::bytecode::ErrorKind;
use crate::machine::{Abort, Completion, Key, Kind, ObjId, Types, Value, Vm, name};

pub static TABLES: &[Table] = &[Table::extend(
    id::JSON,
    &[
        Member::reads("stringify", 3, Types::STRING.union(Types::UNDEFINED), |vm, call| {
            stringify(vm, call.arg(0), call.arg(1), call.arg(2))
        }),
        Member::On(Hosts::MODERN, &[Member::Unmodelled("rawJSON isRawJSON")]),
    ],
)];

#[derive(Default)]
struct Writer {
    out: Builder,
    replacer: Option<Value>,
    allowed: Option<Vec<Key>>,
    gap: String,
    ancestors: Vec<ObjId>,
    /// Something unknown has been written, which may hold a cycle or a BigInt.
    may_fail: bool,
}

pub fn stringify(vm: &mut Vm, value: Value, replacer: Value, space: Value) -> Completion {
    let mut writer = Writer::default();
    if vm.is_callable(replacer) {
        writer.replacer = Some(replacer);
    } else if list::is_array(vm, replacer)? {
        writer.allowed = Some(allowed_keys(vm, replacer)?);
    }
    writer.gap = match unboxed(vm, space)? {
        Value::Number(count) => " ".repeat((count as usize).min(10)),
        Value::Unknown(_) => {
            writer.out.unknown = true;
            String::new()
        }
        text @ Value::String(_) => {
            let gap = Subject::of(vm, text)?;
            gap.text[..gap.byte_at(vm, 10)?].to_owned()
        }
        _ => String::new(),
    };
    let root = vm.new_object();
    vm.put(root, name::EMPTY, value);
    let Some(value) = writer.prepare(vm, root, name::EMPTY)? else { return Ok(Value::Undefined) };
    writer.write(vm, value)?;
    if writer.may_fail {
        vm.risk_failure()?;
    }
    if value.is_unknown() { Err(Abort::Unknown) } else { Ok(writer.out.finish(vm)) }
}

fn allowed_keys(vm: &mut Vm, replacer: Value) -> Completion<Vec<Key>> {
    let (list, mut keys) = (List::of(vm, replacer)?, Vec::new());
    for index in 0..list.length {
        let item = list.get(vm, index)?;
        let inner = if let Some(&Kind::Boxed(inner)) = vm.kind_of(item) { inner } else { item };
        if matches!(inner, Value::String(_) | Value::Number(_) | Value::Unknown(_)) {
            let key = vm.to_string(item).map(|text| vm.strings.key(text))?;
            vm.charge(keys.len() / 8)?;
            keys.extend((!keys.contains(&key)).then_some(key));
        }
    }
    Ok(keys)
}

fn unboxed(vm: &mut Vm, value: Value) -> Completion {
    match vm.kind_of(value) {
        Some(Kind::Boxed(Value::Number(_))) => vm.to_number(value).map(Value::Number),
        Some(Kind::Boxed(Value::String(_))) => vm.to_string(value).map(Value::String),
        Some(&Kind::Boxed(inner)) if !matches!(inner, Value::Symbol(_)) => Ok(inner),
        _ => Ok(value),
    }
}

impl Writer {
    /// The value that stands for a property, unless it is left out.
    fn prepare(&mut self, vm: &mut Vm, holder: ObjId, key: Key) -> Completion<Option<Value>> {
        vm.charge(4)?;
        let mut value = vm.get(holder.into(), key)?;
        if matches!(value, Value::Object(_) | Value::BigInt(_)) {
            match vm.get_named(value, "toJSON")? {
                Value::Unknown(_) if vm.is_callable(value) => {}
                Value::Unknown(_) => value = vm.unknown(Types::ANY),
                method if vm.is_callable(method) => {
                    let key = vm.key_value(key);
                    value = vm.call(method, value, &[key])?;
                }
                _ => {}
            }
        }
        // An unknown value goes to the replacer below, as unseen code would give it: each answer could nest further.
        if let Some(replacer) = self.replacer.filter(|_| !value.is_unknown()) {
            let args = [vm.key_value(key), value];
            value = vm.call(replacer, holder.into(), &args)?;
        }
        let value = unboxed(vm, value)?;
        Ok((!matches!(value, Value::Undefined | Value::Symbol(_)) && !vm.is_callable(value)).then_some(value))
    }

    fn write(&mut self, vm: &mut Vm, value: Value) -> Completion<()> {
        match value {
            Value::String(_) => {
                let text = vm.to_text(value)?;
                vm.charge(text.len() / 8)?;
                self.out.push(vm, &serde_json::to_string(&*text).map_err(|_| Abort::Unknown)?)
            }
            Value::Number(number) if !number.is_finite() => self.out.push(vm, "null"),
            Value::BigInt(_) => Err(vm.error(ErrorKind::Type, "Do not know how to serialize a BigInt")),
            Value::Object(object) if self.ancestors.contains(&object) => Err(vm.type_error()),
            Value::Object(object) if !vm.object(object).is_vague() && !is_stand_in(vm, object) => {
                self.ancestors.push(object);
                vm.deeper(|vm| self.write_object(vm, object))
            }
            // The replacer would be called for whatever is inside.
            Value::Object(_) | Value::Unknown(_) => {
                self.out.unknown = true;
                self.may_fail |= vm.types_of(value).intersects(Types::OBJECT | Types::SYMBOL_OR_BIG_INT);
                self.replacer.map_or(Ok(()), |replacer| vm.lose_track(replacer))
            }
            _ => self.out.push_value(vm, value),
        }
    }

    fn write_object(&mut self, vm: &mut Vm, object: ObjId) -> Completion<()> {
        let is_array = list::is_array(vm, object.into())?;
        let keys = if is_array {
            let length = List::of(vm, object.into())?.length;
            vm.charge(length as usize).map(|()| (0..length as u32).map(Key::Index).collect())?
        } else {
            self.allowed.clone().map_or_else(|| reflection::enumerable_keys(vm, object), Ok)?
        };
        self.out.push(vm, if is_array { "[" } else { "{" })?;
        let mut is_empty = true;
        for key in keys {
            let Some(value) = self.prepare(vm, object, key)?.or(is_array.then_some(Value::Null)) else { continue };
            self.out.push(vm, if is_empty { "" } else { "," })?;
            self.break_line(vm)?;
            if !is_array {
                let label = vm.key_value(key);
                self.write(vm, label)?;
                self.out.push(vm, if self.gap.is_empty() { ":" } else { ": " })?;
            }
            self.write(vm, value)?;
            is_empty = false;
        }
        self.ancestors.pop();
        if !is_empty {
            self.break_line(vm)?;
        }
        self.out.push(vm, if is_array { "]" } else { "}" })
    }

    fn break_line(&mut self, vm: &mut Vm) -> Completion<()> {
        if self.gap.is_empty() {
            Ok(())
        } else {
            self.out.push(vm, &format!("\n{}", self.gap.repeat(self.ancestors.len())))
        }
    }
}
