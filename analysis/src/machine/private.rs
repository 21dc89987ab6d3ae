//! Reading, writing and testing for a class's `#private` names.

use super::{Abort, Attributes, Completion, Property, Slot, Value, Vm};
use crate::bytecode::Op;

impl Vm<'_> {
    pub(super) fn access_private(&mut self, op: Op) -> Completion {
        let written = (op == Op::SetPrivate).then(|| self.pop());
        let [mut target, mut name] = self.take();
        if op == Op::HasPrivate {
            std::mem::swap(&mut target, &mut name);
        }
        let key = match (self.to_key(name), written) {
            (Err(Abort::Unknown), Some(value)) => return self.set_unknown_key(target, name, value).map(|()| value),
            (Err(Abort::Unknown), None) => return self.get_unknown_key(target),
            (key, _) => key?,
        };
        let object = match (target, written) {
            (Value::Object(object), _) => object,
            (Value::Unknown(_), Some(value)) => return self.set(target, key, value).map(|()| value),
            (Value::Unknown(_), None) => return self.get(target, key),
            _ => return Err(self.type_error()),
        };
        let property = self.object(object).properties.get(key).copied();
        let is_data = property.is_none_or(|property| property.attributes.contains(Attributes::WRITABLE));
        if self.object(object).is_vague() && is_data && (property.is_none() || !self.is_model_state(key)) {
            return match written {
                Some(value) => self.set_on_vague(object, key, value).map(|()| value),
                None => self.get(target, key),
            };
        }
        match (property, written) {
            _ if op == Op::HasPrivate => Ok(property.is_some().into()),
            (Some(Property { slot: Slot::Data(value), .. }), None) => Ok(value),
            (Some(Property { slot: Slot::Accessor { get: Some(getter), .. }, .. }), None) => {
                self.call(getter.into(), target, &[])
            }
            (Some(Property { slot: Slot::Accessor { set: Some(setter), .. }, .. }), Some(value)) => {
                self.call(setter.into(), target, &[value]).map(|_| value)
            }
            (Some(_), Some(value)) if is_data => {
                self.put(object, key, value);
                Ok(value)
            }
            _ => Err(self.type_error()),
        }
    }
}
