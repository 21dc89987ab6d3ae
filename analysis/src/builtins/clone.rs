//! `structuredClone`.

use rustc_hash::FxHashMap;

use super::collection::Flavor;
use super::{Hosts, Member, Table, id, list, map, object, reflection, reg_exp};
use crate::bytecode::ErrorKind;
use crate::machine::{Abort, Attributes, Call, Completion, Kind, ObjId, Types, Value, Vm, name};

const DATA: Types = Types::PRIMITIVE.union(Types::OBJECT).union(Types::NOT_THENABLE);

pub static TABLES: &[Table] =
    &[Table::extend(id::GLOBAL, &[Member::On(Hosts::MODERN, &[Member::aware("structuredClone", 1, clone)])])];

type Copies = FxHashMap<ObjId, Value>;

fn clone(vm: &mut Vm, call: &Call) -> Completion {
    reflection::insist(vm, !call.args.is_empty())?;
    copy(vm, call.arg(0), &mut Copies::default())
}

fn refuse(vm: &mut Vm) -> Abort {
    let args = [vm.unknown(Types::STRING | Types::TRUTHY), vm.string("DataCloneError")];
    match vm.get_named(id::GLOBAL.into(), "DOMException").and_then(|class| vm.construct(class, &args, class)) {
        Ok(error) => vm.throw(error),
        Err(abort) => abort,
    }
}

/// What cannot be seen may hold something that cannot be cloned.
fn unknown_copy(vm: &mut Vm, types: Types) -> Completion {
    vm.risk_failure().map(|()| vm.unknown(types))
}

fn copy(vm: &mut Vm, value: Value, copies: &mut Copies) -> Completion {
    match value {
        Value::Symbol(_) => Err(refuse(vm)),
        Value::Unknown(_) if vm.may_be_object(value) => unknown_copy(vm, DATA),
        Value::Object(_) if vm.is_callable(value) => Err(refuse(vm)),
        Value::Object(original) if vm.object(original).is_vague() || object::is_stand_in(vm, original) => {
            unknown_copy(vm, object::RECORD)
        }
        Value::Object(original) => match copies.get(&original) {
            Some(&copy) => Ok(copy),
            None => vm.deeper(|vm| copy_object(vm, original, copies)),
        },
        _ => Ok(value),
    }
}

fn copy_object(vm: &mut Vm, original: ObjId, copies: &mut Copies) -> Completion {
    let (mut entries, mut has_properties) = (None, false);
    let result = match vm.object(original).kind {
        Kind::Plain | Kind::Array(_) => {
            has_properties = true;
            match &vm.object(original).kind {
                Kind::Array(items) => list::with_holes(vm, items.len() as u64)?.into(),
                _ => vm.new_object().into(),
            }
        }
        Kind::Collection(ref table) if !table.flavor.is_weak() => {
            let flavor = table.flavor;
            entries = Some((flavor, table.entries_from(0).collect::<Vec<_>>()));
            map::new_collection(vm, flavor, if flavor == Flavor::Map { id::MAP_PROTO } else { id::SET_PROTO }).into()
        }
        Kind::Date(time) => vm.alloc(Some(id::DATE_PROTO), Kind::Date(time)).into(),
        Kind::RegExp { source, flags } => reg_exp::create(vm, id::REG_EXP_PROTO, source, flags),
        Kind::Boxed(inner) => copy(vm, inner, copies).and_then(|inner| vm.to_object(inner))?.into(),
        Kind::Error => copy_error(vm, original)?,
        _ => return Err(refuse(vm)),
    };
    copies.insert(original, result);
    if let Some((flavor, entries)) = entries {
        for (_, key, value) in entries {
            let (key, value) = (copy(vm, key, copies)?, copy(vm, value, copies)?);
            map::insert(vm, result, flavor, key, value)?;
        }
    } else if let (true, Value::Object(target)) = (has_properties, result) {
        reflection::each_enumerable(vm, original, |vm, key| {
            let value = vm.get(original.into(), key).and_then(|value| copy(vm, value, copies))?;
            vm.create_property(target, key, value)
        })?;
    }
    Ok(result)
}

fn copy_error(vm: &mut Vm, original: ObjId) -> Completion {
    let (title, cause) = (vm.get(original.into(), name::NAME)?, vm.key("cause"));
    let kind = match &*vm.to_text(title)? {
        "TypeError" => ErrorKind::Type,
        "RangeError" => ErrorKind::Range,
        "ReferenceError" => ErrorKind::Reference,
        "SyntaxError" => ErrorKind::Syntax,
        "EvalError" => ErrorKind::Eval,
        "URIError" => ErrorKind::Uri,
        _ => ErrorKind::Error,
    };
    let error = vm.new_error_object(id::error_proto(kind));
    for key in [name::MESSAGE, cause] {
        if vm.own_property(original, key)?.is_some() {
            let value = vm.get(original.into(), key)?;
            let value = if vm.may_be_object(value) { vm.unknown(DATA) } else { value };
            vm.put_with(error, key, value, Attributes::HIDDEN);
        }
    }
    Ok(error.into())
}
