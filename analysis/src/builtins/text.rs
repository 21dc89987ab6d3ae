//! UTF-8 text addressed in UTF-16 units, and text built within the budget.

use std::rc::Rc;

use crate::machine::{Abort, Completion, StrId, Types, Value, Vm};

pub fn is_space(character: char) -> bool {
    (character.is_whitespace() && character != '\u{85}') || character == '\u{feff}'
}

#[derive(Clone)]
pub struct Subject {
    pub id: StrId,
    pub text: Rc<str>,
    /// In UTF-16 units.
    pub length: u64,
}

impl Subject {
    pub fn of(vm: &mut Vm, value: Value) -> Completion<Self> {
        let id = vm.to_string(value)?;
        Ok(Self { id, text: vm.text(id), length: vm.strings.units(id).into() })
    }

    /// The string that a method was called on.
    pub fn this(vm: &mut Vm, this: Value) -> Completion<Self> {
        if this.is_nullish() { Err(vm.type_error()) } else { Self::of(vm, this) }
    }

    pub fn is_ascii(&self) -> bool {
        self.text.len() as u64 == self.length
    }

    /// Cutting a pair in two has no UTF-8 result.
    pub fn byte_at(&self, vm: &mut Vm, unit: u64) -> Completion<usize> {
        match vm.strings.locate(self.id, unit as usize) {
            (byte, false) => Ok(byte),
            _ => Err(Abort::Unknown),
        }
    }

    pub fn unit_at(&self, vm: &mut Vm, byte: usize) -> usize {
        vm.strings.unit_at(self.id, byte)
    }

    pub fn slice(&self, vm: &mut Vm, start: u64, end: u64) -> Completion {
        if start >= end {
            return new_string(vm, "");
        } else if start == 0 && end >= self.length {
            return Ok(Value::String(self.id));
        }
        let range = self.byte_at(vm, start)?..self.byte_at(vm, end)?;
        new_string(vm, &self.text[range])
    }
}

/// A string that has been paid for.
pub fn new_string(vm: &mut Vm, text: &str) -> Completion {
    if text.chars().nth(1).is_none() {
        return vm.charge(1).map(|()| Value::String(vm.strings.intern(text)));
    }
    vm.check_memory(text.len())?;
    vm.charge(2 + text.len() / 32).map(|()| vm.string(text))
}

/// A string in the making. An unknown part makes it unknown, but the work goes on, as later parts may have effects.
#[derive(Default)]
pub struct Builder {
    pub text: String,
    pub unknown: bool,
}

impl Builder {
    pub fn push(&mut self, vm: &mut Vm, part: &str) -> Completion<()> {
        vm.check_memory(2 * (self.text.len() + part.len()))?;
        self.text.push_str(part);
        vm.charge(1 + part.len() / 32)
    }

    pub fn push_value(&mut self, vm: &mut Vm, value: Value) -> Completion<()> {
        match vm.to_text(value) {
            Err(Abort::Unknown) => self.unknown = true,
            part => self.push(vm, &part?)?,
        }
        Ok(())
    }

    pub fn finish(self, vm: &mut Vm) -> Value {
        match (self.unknown, self.text.is_empty()) {
            (true, true) => vm.unknown(Types::STRING),
            (true, false) => vm.unknown(Types::STRING | Types::TRUTHY),
            (false, _) => vm.string(&self.text),
        }
    }
}
