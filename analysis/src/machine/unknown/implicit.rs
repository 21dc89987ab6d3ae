//! The functions that an operation calls unasked, and that it may have called had its other operands been known.

use crate::builtins::{Effect, Native, id};
use crate::machine::{Call, Completion, Key, Kind, ObjId, Slot, Value, Vm, name};
use crate::trace::UnitOrigin;

/// What an operation may do with an object's properties.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    ReadOwn,
    Read,
    Write,
}

impl Vm<'_> {
    /// A built-in has given up before it was done with its operands.
    pub(super) fn risk_implicit_calls(&mut self, native: &Native, call: &Call) -> Completion<()> {
        match native.effect {
            Effect::ChangesThis | Effect::UpdatesThis => self.risk_access(call.this, Access::Write),
            Effect::ChangesFirst | Effect::UpdatesFirst => self.risk_access(call.arg(0), Access::Write),
            Effect::Reads(_) | Effect::Lists(_) => call
                .args
                .iter()
                .try_for_each(|&arg| self.risk_conversion(arg).and_then(|()| self.risk_access(arg, Access::ReadOwn))),
            Effect::Aware => Ok(()),
        }
    }

    /// The value may be converted to a primitive.
    pub(super) fn risk_conversion(&mut self, value: Value) -> Completion<()> {
        let Value::Object(object) = value else { return Ok(()) };
        let keys = [Key::Symbol(id::SYMBOL_TO_PRIMITIVE), name::VALUE_OF, name::TO_STRING];
        let methods = keys.into_iter().filter_map(|key| self.inherited_data(object, key)?.as_object());
        self.risk_calls(methods.collect())
    }

    /// The value's accessors or traps may run.
    pub fn risk_access(&mut self, value: Value, access: Access) -> Completion<()> {
        let Value::Object(object) = value else { return Ok(()) };
        let (mut functions, mut scanned) = (Vec::new(), 0);
        for holder in self.prototype_chain(object).filter(|&holder| !self.is_built_in(holder)) {
            if let Kind::Proxy { handler: Some(handler), .. } = self.object(holder).kind {
                functions.extend(self.contents_of(handler).into_iter().filter_map(Value::as_object));
            }
            let properties = self.object(holder).properties.entries();
            scanned += properties.len();
            functions.extend(properties.iter().filter_map(|entry| match entry.1.slot {
                Slot::Accessor { set, .. } if access == Access::Write => set,
                Slot::Accessor { get, .. } if access == Access::Read || holder == object => get,
                _ => None,
            }));
        }
        self.charge(scanned / 32)?;
        self.risk_calls(functions)
    }

    fn risk_calls(&mut self, mut functions: Vec<ObjId>) -> Completion<()> {
        functions
            .retain(|&it| self.code_behind(it).is_some_and(|code| *self.program.origin(code) != UnitOrigin::BuiltIn));
        functions.into_iter().try_for_each(|function| self.lose_track(function.into()))
    }
}
