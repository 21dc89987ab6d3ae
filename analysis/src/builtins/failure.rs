//! Built-ins that reject some values, and so may throw when they are given an unknown.

use crate::machine::{Abort, Call, Completion, ObjId, Value, Vm};

/// Passes on what became of an argument that has to be valid. If that is unknown, the call may also throw.
pub fn may_be_invalid<T>(vm: &mut Vm, outcome: Completion<T>) -> Completion<T> {
    if matches!(outcome, Err(Abort::Unknown)) {
        vm.risk_failure()?;
    }
    outcome
}

/// ToIntegerOrInfinity, for a count that has a limited range.
pub fn to_count(vm: &mut Vm, value: Value) -> Completion<f64> {
    let count = vm.to_integer(value);
    may_be_invalid(vm, count)
}

/// ToObject, which throws for an unknown that turns out to be null or undefined.
pub fn to_present_object(vm: &mut Vm, value: Value) -> Completion<ObjId> {
    if matches!(value, Value::Unknown(id) if vm.may_be_nullish(id)) {
        vm.risk_failure()?;
    }
    vm.to_object(value)
}

/// A text that depends on the locale. A locale that is written out is taken to be valid; options may not be.
pub fn in_unknown_locale(vm: &mut Vm, call: &Call) -> Completion {
    if call.args.iter().any(|arg| matches!(arg, Value::Object(_) | Value::Unknown(_))) {
        vm.risk_failure()?;
    }
    Err(Abort::Unknown)
}
