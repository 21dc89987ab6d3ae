//! Making, throwing and catching errors.

use super::{Abort, Attributes, Completion, Kind, ObjId, Types, Value, Vm, name};
use crate::Host;
use crate::builtins::id;
use crate::bytecode::ErrorKind;

impl Vm<'_> {
    pub fn throw(&mut self, error: Value) -> Abort {
        self.thrown_at = self.user_place();
        self.observe_throw(error);
        self.rethrow(error)
    }

    /// Throws an error that keeps the place where it was first thrown.
    pub fn rethrow(&mut self, error: Value) -> Abort {
        self.exception = error;
        Abort::Throw
    }

    /// The error, if `abort` is an exception; any other abort passes on.
    pub fn catch(&mut self, abort: Abort) -> Completion {
        if abort == Abort::Throw { Ok(self.exception) } else { Err(abort) }
    }

    /// An error object with a `stack` and no `message`.
    pub fn new_error_object(&mut self, proto: ObjId) -> ObjId {
        let error = self.alloc(Some(proto), Kind::Error);
        let stack = self.unknown(Types::STRING | Types::TRUTHY);
        self.put_with(error, name::STACK, stack, Attributes::HIDDEN);
        error
    }

    /// Programs print messages, so `message` must be V8's very words, or `None`, which leaves them unknown.
    pub fn new_error(&mut self, kind: ErrorKind, message: Option<&str>) -> ObjId {
        let error = self.new_error_object(id::error_proto(kind));
        let message = match message {
            Some(message) => self.string(message),
            None => self.unknown(Types::STRING | Types::TRUTHY),
        };
        self.put_with(error, name::MESSAGE, message, Attributes::HIDDEN);
        error
    }

    /// Throws an error in the words of today's V8, which Node 10 may not share.
    pub fn error(&mut self, kind: ErrorKind, message: &str) -> Abort {
        let lasting = message.ends_with("is not defined") || message.ends_with("is not a function");
        let error = self.new_error(kind, (lasting || self.host != Host::Node10).then_some(message));
        self.throw(error.into())
    }

    /// Throws an error whose wording is left unknown.
    pub fn unworded_error(&mut self, kind: ErrorKind) -> Abort {
        let error = self.new_error(kind, None);
        self.throw(error.into())
    }

    pub fn type_error(&mut self) -> Abort {
        self.unworded_error(ErrorKind::Type)
    }

    /// "TypeError: …", as far as it is known without running any code.
    pub fn describe_error(&mut self, error: Value) -> Option<String> {
        let Value::Object(object) = error else {
            return match error {
                Value::Unknown(_) | Value::Symbol(_) => None,
                _ => self.to_text(error).ok().map(|text| text.to_string()),
            };
        };
        let [title, message] = [name::NAME, name::MESSAGE].map(|key| match self.inherited_data(object, key)? {
            Value::String(text) => Some(self.text(text)).filter(|text| !text.is_empty()),
            _ => None,
        });
        match (title, message) {
            (Some(title), Some(message)) => Some(format!("{title}: {message}")),
            (title, _) => title.map(|title| title.to_string()),
        }
    }
}
