//! Formatting as Node's console does it.

use crate::machine::{Abort, Completion, Value, Vm};

pub struct Text {
    /// Unknown parts read `?`.
    pub shown: String,
    pub known: bool,
}

/// `util.format`. It never gives `Abort::Unknown`.
pub fn format(vm: &mut Vm, args: &[Value]) -> Completion<Text> {
    let mut parts = Vec::new();
    for &arg in args {
        parts.push(match (arg, vm.kind_of(arg).is_some() || matches!(arg, Value::Symbol(_))) {
            (_, true) | (Value::Unknown(_), _) => None,
            _ => Some(vm.to_text(arg).map_err(|_| Abort::Halt)?.to_string()),
        });
    }
    let known = parts.iter().all(Option::is_some);
    Ok(Text { shown: parts.iter().map(|part| part.as_deref().unwrap_or("?")).collect::<Vec<_>>().join(" "), known })
}
