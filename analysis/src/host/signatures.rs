//! The `name` and `length` of a host's functions, which a model need not share with the real thing.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::TABLES;
use crate::builtins::{Member, Native, Prelude};
use crate::machine::{Kind, ObjId, Types, Value, Vm};

/// The addresses of the natives and the files that the hosts declare.
static DECLARED: LazyLock<FxHashSet<usize>> = LazyLock::new(|| {
    let mut declared = FxHashSet::default();
    let mut members: Vec<&Member> = TABLES.iter().copied().flatten().flat_map(|table| table.members).collect();
    while let Some(member) = members.pop() {
        match *member {
            Member::Method(ref native) => declared.extend([address::<Native>(native)]),
            Member::Scripts(prelude, _) => declared.extend([address::<Prelude>(prelude)]),
            Member::Keyed(_, inner) | Member::With(_, inner) => members.push(inner),
            Member::On(_, inner) => members.extend(inner),
            _ => {}
        }
    }
    declared
});

fn address<T>(item: &'static T) -> usize {
    std::ptr::from_ref(item).addr()
}

impl Vm<'_> {
    /// What the program may know of a function's declared length and name. A host's lengths differ between its
    /// versions, and only its natives are declared under their real names.
    pub fn visible_signature(&mut self, function: ObjId, length: Value, name: Value) -> (Value, Value) {
        let is_hosts = |prelude| DECLARED.contains(&address::<Prelude>(prelude));
        match &self.object(function).kind {
            &Kind::Native { native, .. } if DECLARED.contains(&address(native)) => (self.unknown(Types::NUMBER), name),
            Kind::Closure(closure) if self.prelude_of(self.program.locate(closure.code).unit).is_some_and(is_hosts) => {
                (self.unknown(Types::NUMBER), self.unknown(Types::STRING))
            }
            _ => (length, name),
        }
    }
}
