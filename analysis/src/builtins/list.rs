//! Arrays and array-likes as the array methods see them.

use super::id;
use crate::bytecode::ErrorKind;
use crate::machine::{Abort, Completion, Flags, Key, Kind, ObjId, Value, Vm, name};

pub const LONGEST: u64 = (1 << 53) - 1;

/// An object and its length when the method began.
#[derive(Clone, Copy)]
pub struct List {
    pub object: ObjId,
    pub length: u64,
}

impl List {
    pub fn of(vm: &mut Vm, value: Value) -> Completion<Self> {
        let object = if value.is_nullish() { Err(vm.type_error()) } else { vm.to_object(value) }?;
        let length = match &vm.object(object).kind {
            _ if vm.object(object).is_vague() => return Err(Abort::Unknown),
            Kind::Array(items) => items.len() as u64,
            _ => vm.length_of(object.into())?,
        };
        Ok(Self { object, length })
    }

    /// Its items, if it still has its length and they can be used as they are stored.
    pub fn dense<'v>(self, vm: &'v Vm) -> Option<&'v Vec<Value>> {
        dense(vm, self.object).filter(|items| items.len() as u64 == self.length)
    }

    pub fn dense_mut<'v>(self, vm: &'v mut Vm) -> Option<&'v mut Vec<Value>> {
        self.dense(vm)?;
        if let Kind::Array(items) = &mut vm.object_mut(self.object).kind { Some(items) } else { None }
    }

    pub fn get(self, vm: &mut Vm, index: u64) -> Completion {
        vm.charge(1)?;
        let key = index_key(vm, index);
        vm.get(self.object.into(), key)
    }

    /// The item, or `Value::Hole`.
    pub fn entry(self, vm: &mut Vm, index: u64) -> Completion {
        vm.charge(1)?;
        let key = index_key(vm, index);
        if vm.has(self.object, key)? { vm.get(self.object.into(), key) } else { Ok(Value::Hole) }
    }

    /// Storing `Value::Hole` deletes.
    pub fn store(self, vm: &mut Vm, index: u64, item: Value) -> Completion<()> {
        vm.charge(2)?;
        let key = index_key(vm, index);
        match item {
            Value::Hole if vm.delete(self.object, key)? => Ok(()),
            Value::Hole => Err(vm.type_error()),
            _ => vm.set(self.object.into(), key, item),
        }
    }

    pub fn set_length(self, vm: &mut Vm, length: u64) -> Completion {
        vm.set(self.object.into(), name::LENGTH, number(length)).map(|()| number(length))
    }

    /// Moves `count` entries, which may overlap their destination.
    pub fn shift(self, vm: &mut Vm, from: u64, to: u64, count: u64) -> Completion<()> {
        for step in 0..count {
            let offset = if from < to && to < from + count { count - 1 - step } else { step };
            let item = self.entry(vm, from + offset)?;
            self.store(vm, to + offset, item)?;
        }
        Ok(())
    }

    /// The items in a range, with `undefined` for holes.
    pub fn values(self, vm: &mut Vm, range: std::ops::Range<u64>) -> Completion<Vec<Value>> {
        vm.check_memory((range.end - range.start) as usize * size_of::<Value>())?;
        range.map(|index| self.get(vm, index)).collect()
    }
}

/// The items of an ordinary array, where no attribute or inherited element makes a difference.
pub fn dense<'v>(vm: &'v Vm, array: ObjId) -> Option<&'v Vec<Value>> {
    let (object, parent) = (vm.object(array), vm.object(id::ARRAY_PROTO));
    let Kind::Array(items) = &object.kind else { return None };
    let ordinary = !object.flags.intersects(Flags::NOT_EXTENSIBLE | Flags::FIXED_LENGTH | Flags::OPEN | Flags::SAMPLED)
        && (object.proto, parent.proto) == (Some(id::ARRAY_PROTO), Some(id::OBJECT_PROTO))
        && matches!(&parent.kind, Kind::Array(inherited) if inherited.is_empty())
        && !object.properties.has_indices()
        && !vm.object(id::OBJECT_PROTO).properties.has_indices();
    ordinary.then_some(items)
}

pub fn number(index: u64) -> Value {
    Value::Number(index as f64)
}

pub fn index_key(vm: &mut Vm, index: u64) -> Key {
    if index < u64::from(u32::MAX) { Key::Index(index as u32) } else { vm.key(&index.to_string()) }
}

/// A position that counts from the end if it is negative, clamped to the length.
pub fn relative(vm: &mut Vm, value: Value, length: u64, default: u64) -> Completion<u64> {
    if value == Value::Undefined {
        return Ok(default);
    }
    let index = vm.to_integer(value)?;
    Ok(if index < 0.0 { length.saturating_sub(-index as u64) } else { (index as u64).min(length) })
}

/// The index that `at` means, if it is in range.
pub fn position(vm: &mut Vm, value: Value, length: u64) -> Completion<Option<u64>> {
    let index = vm.to_integer(value)?;
    let index = if index < 0.0 { index + length as f64 } else { index };
    Ok((0.0..length as f64).contains(&index).then_some(index as u64))
}

/// IsArray.
pub fn is_array(vm: &mut Vm, mut value: Value) -> Completion<bool> {
    loop {
        match vm.kind_of(value) {
            Some(Kind::Proxy { handler: None, .. }) => return Err(vm.type_error()),
            Some(&Kind::Proxy { target, .. }) => value = target.into(),
            None if vm.may_be_object(value) => return Err(Abort::Unknown),
            kind => return Ok(matches!(kind, Some(Kind::Array(_))) && !vm.is_dom_list(value)),
        }
        vm.charge(1)?;
    }
}

pub fn check_length(vm: &mut Vm, length: u64) -> Completion<()> {
    if length > u64::from(u32::MAX) { Err(vm.error(ErrorKind::Range, "Invalid array length")) } else { Ok(()) }
}

/// ArrayCreate.
pub fn with_holes(vm: &mut Vm, length: u64) -> Completion<ObjId> {
    check_length(vm, length)?;
    vm.check_memory(length as usize * size_of::<Value>())?;
    vm.charge(length as usize / 8)?;
    Ok(vm.new_array(vec![Value::Hole; length as usize]))
}

/// ArraySpeciesCreate.
pub fn species_create(vm: &mut Vm, original: ObjId, length: u64) -> Completion<ObjId> {
    let mut class = Value::Undefined;
    if is_array(vm, original.into())? {
        class = vm.get(original.into(), name::CONSTRUCTOR)?;
    }
    if let Value::Object(_) = class {
        class = Some(vm.get(class, Key::Symbol(id::SYMBOL_SPECIES))?)
            .filter(|&species| species != Value::Null)
            .unwrap_or_default();
    }
    if matches!(class, Value::Undefined | Value::Object(id::ARRAY)) {
        return with_holes(vm, length);
    }
    let made = vm.construct(class, &[number(length)], class)?;
    vm.require_object(made)
}

/// CreateDataPropertyOrThrow for an index. A hole is skipped.
pub fn define_item(vm: &mut Vm, target: ObjId, index: u64, item: Value) -> Completion<()> {
    vm.charge(1)?;
    if item == Value::Hole {
        return Ok(());
    }
    let object = vm.object_mut(target);
    if let Kind::Array(items) = &mut object.kind
        && object.flags.is_empty()
        && object.properties.entries().is_empty()
    {
        if let Some(slot) = items.get_mut(index as usize) {
            *slot = item;
            return Ok(());
        } else if index as usize == items.len() {
            return vm.append(target, item);
        }
    }
    let key = index_key(vm, index);
    vm.create_property(target, key, item)
}
