//! What well-known libraries do with the functions that they are given.

use crate::machine::{Call, Completion, Unknown, Value, Vm};

/// Makes a call that the table has a row for.
pub fn call_model(_vm: &mut Vm, _callee: Unknown, _call: &Call) -> Completion<Option<Value>> {
    Ok(None)
}
