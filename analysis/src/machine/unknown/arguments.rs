//! Calls with an unknown number of arguments: those that unseen code makes, and those that spread unknown data.

use super::{Origin, Types, Unknown};
use crate::machine::{Completion, Continuation, Flags, Kind, ObjId, Object, Value, Vm};

/// Enough to fill the parameters of any function.
const UNKNOWN_ARGUMENTS: usize = 12;

impl Vm<'_> {
    /// Starts a call with any number of unknown arguments of these types. A class is constructed.
    pub fn start_unseen_call(
        &mut self,
        function: ObjId,
        this: Value,
        types: Types,
        then: Continuation,
    ) -> Completion<()> {
        let code = self.closure(function).map(|closure| closure.code).map(|code| self.code(code));
        let count = code.as_ref().map_or(UNKNOWN_ARGUMENTS, |code| code.params as usize);
        let library = self.code_behind(function).and_then(|code| self.handovers.notes.get(&code)?.library);
        let argument = Unknown { types, origin: Origin::Fresh, library, member: None };
        let args: Vec<Value> = (0..count).map(|_| self.described(argument)).collect();
        self.argument_count_unknown = true;
        let started = if code.is_some_and(|code| code.function().kind.is_class()) {
            self.state.stack.extend([function.into(), Value::from(function)].iter().chain(&args));
            self.begin_construct(count).map(|()| self.frame_mut().then = then)
        } else {
            self.start_call(function.into(), this, &args, then)
        };
        self.argument_count_unknown = false;
        started
    }

    pub fn call_as_unseen_code(&mut self, function: ObjId, this: Value) -> Completion<()> {
        let types = Types::ANY | Types::NOT_THENABLE;
        self.nested(|vm| vm.start_unseen_call(function, this, types, Continuation::Unseen)).map(drop)
    }

    /// The arguments that a list spreads to. Where its length is unknown, the next call is told so.
    pub fn spread_arguments(&mut self, list: Value) -> Completion<Vec<Value>> {
        let mut args = match list.as_object().map(|list| self.object(list)) {
            Some(object) if !object.is_vague() => return self.to_list(list),
            Some(Object { kind: Kind::Array(items), flags, .. }) if !flags.contains(Flags::OPEN) => items.clone(),
            None if !list.is_unknown() => return Err(self.type_error()),
            _ => Vec::new(),
        };
        let certain = args.iter().take_while(|arg| !arg.is_unknown()).count();
        for lost in args.split_off(certain) {
            self.lose_track(lost)?;
        }
        args.extend((0..UNKNOWN_ARGUMENTS).map(|_| self.unknown(Types::ANY)));
        self.argument_count_unknown = true;
        Ok(args)
    }
}
