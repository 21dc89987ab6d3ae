//! Calling unseen code, and built-ins that cannot work on what they were given.

use super::{Delivery, Origin, Timing, Types, Unknown};
use crate::builtins::{self, Effect, Native, id};
use crate::host::library;
use crate::machine::{Call, Completion, Continuation, Flags, Halt, Key, Kind, Outcome, UnknownId, Value, Vm, name};

impl Vm<'_> {
    pub(in crate::machine) fn call_unknown(&mut self, id: UnknownId, call: &Call) -> Completion {
        self.argument_count_unknown = false;
        let callee = *self.unknowns.get(id);
        if let Some(held) = self.function_left_in(id)
            && self.choose(2)? == 0
        {
            return self.tail_call(held, call.this, &call.args, Continuation::Push);
        }
        if let Some(result) = library::call_model(self, callee, call)? {
            return Ok(result);
        }
        if let (Some(member), Value::Unknown(_)) = (callee.member, call.this) {
            let key = Key::Name(member);
            // A `catch` that is given a plain value is some library's own, such as a schema's fallback.
            let is_lookalike =
                key == name::CATCH && !self.types_of(call.arg(0)).intersects(Types::FUNCTION | Types::UNDEFINED);
            if matches!(key, name::THEN | name::CATCH | name::FINALLY) && !is_lookalike {
                let promise = self.promise_for_unseen(call.this);
                let method = self.get(promise.into(), key)?;
                return self.tail_call(method, promise.into(), &call.args, Continuation::Push);
            }
            if call.args.first().is_some_and(|&callback| self.is_callable(callback))
                && let Some(method) = builtins::vague_array_method(self, key)?
            {
                return self.tail_call(method, call.this, &call.args, Continuation::Push);
            }
        }
        let given_objects = call.args.iter().chain([&call.this]).any(|arg| matches!(arg, Value::Object(_)));
        if callee.types.contains(Types::HARMLESS) && !given_objects {
            return Ok(self.unknown(Types::ANY | Types::NOT_THENABLE));
        }
        self.call_unseen(callee, call)
    }

    /// A call of unseen code that no model knows.
    pub fn call_unseen(&mut self, callee: Unknown, call: &Call) -> Completion {
        self.risk_failure()?;
        let delivery = Delivery::unmodelled(self);
        let events = self.segment.events.len();
        self.lose_track(call.this)?;
        self.pass_own_methods(call.this)?;
        for &arg in &call.args {
            self.pass(arg, &delivery)?;
        }
        self.forget_unseen_state();
        self.state.event_loop.used_unseen_code = true;
        self.let_unseen_code_call_back()?;
        if self.segment.events.len() != events {
            self.state.knowledge.failure_covered = None;
        }
        Ok(self.result_of(callee, Types::ANY))
    }

    /// What unseen code returns belongs to the same library.
    pub fn result_of(&mut self, callee: Unknown, types: Types) -> Value {
        self.described(Unknown { types, origin: Origin::Fresh, member: None, ..callee })
    }

    pub(in crate::machine) fn construct_unknown(&mut self, id: UnknownId, call: &Call) -> Completion {
        self.argument_count_unknown = false;
        let callee = *self.unknowns.get(id);
        let call = Call { this: Value::Undefined, args: call.args.clone(), ..*call };
        if library::call_model(self, callee, &call)?.is_none() {
            self.call_unseen(callee, &call)?;
        }
        if call.new_target.is_none() {
            return Ok(self.result_of(callee, Types::OBJECT | Types::FUNCTION));
        }
        // `super(…)` into an unseen class, which then holds the instance.
        let proto = self.prototype_for(call.new_target, id::OBJECT_PROTO)?;
        let instance = self.alloc(Some(proto), Kind::Plain);
        self.escape(instance.into(), &Delivery::later())?;
        Ok(instance.into())
    }

    pub(in crate::machine) fn give_up_on_native(&mut self, native: &Native, call: &Call) -> Completion {
        self.tail = None;
        self.risk_implicit_calls(native, call)?;
        let changed = match native.effect {
            Effect::Reads(types) if !types.intersects(Types::OBJECT | Types::FUNCTION) => {
                for &callback in call.args.iter().filter(|&&arg| self.is_callable(arg)).collect::<Vec<_>>() {
                    self.lose_track(callback)?;
                }
                self.let_unseen_code_call_back_if_given(call)?;
                return Ok(self.unknown(types));
            }
            Effect::Reads(_) | Effect::Lists(_) | Effect::Aware => None,
            Effect::ChangesThis | Effect::UpdatesThis => call.this.as_object(),
            Effect::ChangesFirst | Effect::UpdatesFirst => call.arg(0).as_object(),
        };
        // The result may hold any of the operands' contents, which can then be used or changed unseen.
        for &operand in call.args.iter().chain([&call.this]) {
            match operand {
                Value::Object(id) if Some(id) == changed => self.open(id)?,
                Value::Object(id) if self.is_built_in(id) => {}
                Value::Object(_) if native.effect == Effect::Lists(Types::STRING) => {}
                Value::Object(id) if changed.is_none() && !self.is_callable(operand) => {
                    self.contents_of(id).into_iter().try_for_each(|content| self.lose_track(content))?;
                }
                _ => self.lose_track(operand)?,
            }
        }
        if !matches!(native.effect, Effect::Reads(_) | Effect::Lists(_) | Effect::Aware) {
            self.forget_unseen_state();
        }
        self.let_unseen_code_call_back_if_given(call)?;
        Ok(match native.effect {
            Effect::Reads(types) => self.unknown(types),
            Effect::Lists(types) => self.unknown_list(types),
            Effect::UpdatesThis => call.this,
            Effect::UpdatesFirst => call.arg(0),
            _ => self.unknown(Types::ANY),
        })
    }

    /// An array of any number of unknowns of these types.
    pub fn unknown_list(&mut self, types: Types) -> Value {
        let sample = self.unknown(types);
        let list = self.new_array(vec![sample]);
        self.object_mut(list).flags |= Flags::SAMPLED;
        list.into()
    }

    fn let_unseen_code_call_back_if_given(&mut self, call: &Call) -> Completion<()> {
        if call.args.iter().any(|&arg| self.is_callable(arg)) { self.let_unseen_code_call_back() } else { Ok(()) }
    }

    /// A JSX element: the framework renders it and calls its handlers later.
    pub(in crate::machine) fn create_element(&mut self, element: Value, props: Value) -> Completion {
        let tag = if let Value::String(tag) = element { Some(self.text(tag)) } else { None };
        let entries = props.as_object().map_or(Vec::new(), |props| self.object(props).properties.entries().to_vec());
        for (key, _) in entries {
            let (label, value) = (self.key_text(key), self.get(props, key)?);
            let event = label.strip_prefix("on").zip(tag.as_ref());
            let name = event.map(|(event, tag)| format!("{} on {tag}", event.to_lowercase()));
            self.escape(value, &Delivery { name, fallback_name: Some(label), ..Delivery::later() })?;
        }
        // What a component returns is rendered in the same task, before any microtask.
        let timing = if self.state.event_loop.started_by_unseen_code { Timing::Job } else { Timing::Task };
        self.escape(element, &Delivery { timing, ..Delivery::later() })?;
        Ok(self.unknown(Types::OBJECT | Types::NOT_THENABLE))
    }

    /// `unknown.onload = f`
    pub(super) fn hand_over_as_handler(&mut self, key: Key, value: Value) -> Completion<()> {
        if !self.is_callable(value) {
            return Ok(());
        }
        let name = self.key_text(key);
        let timing = if name.starts_with("on") { Timing::Task } else { Timing::Any };
        self.escape(value, &Delivery { timing, fallback_name: Some(name), ..Delivery::unmodelled(self) })
    }

    pub(in crate::machine) fn return_to_unseen(&mut self, outcome: Outcome) -> Completion<()> {
        match outcome {
            Outcome::Fulfilled(Value::Object(generator)) if self.coroutine(generator).is_some() => {
                let consume = self.get_named(id::INTRINSICS.into(), "$consume")?;
                self.start_call(consume, Value::Undefined, &[generator.into()], Continuation::Unseen)
            }
            Outcome::Fulfilled(value) => {
                // Only a returned function is likely to be called at once; an instance's methods are occasions apart.
                self.escape(value, &if self.is_callable(value) { Delivery::returned() } else { Delivery::apart() })
            }
            Outcome::Rejected(error) if self.state.unseen_error == Some(error) => Err(self.halt(Halt::Dropped)),
            // The caller may well catch it.
            Outcome::Rejected(error) => {
                self.observe_throw_to_unseen(error);
                Ok(())
            }
        }
    }

    /// Whether a value may be a promise whose timing is unknown.
    pub fn is_unseen_thenable(&self, value: Value) -> bool {
        match value {
            Value::Unknown(_) => self.may_be_object(value) && !self.types_of(value).contains(Types::NOT_THENABLE),
            Value::Object(id) => self.promise(id).is_some() && self.object(id).flags.contains(Flags::OPEN),
            _ => false,
        }
    }
}
