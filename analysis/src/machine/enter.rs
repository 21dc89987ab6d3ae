//! Pushing the frame of a call to a function that is written in JavaScript.

use std::rc::Rc;

use smallvec::SmallVec;

use super::unknown::Level;
use super::{Attributes, Code, Completion, Continuation, Frame, Key, Kind, ObjId, Property, Slot, Value, Vm, name};
use crate::builtins::id;
use crate::bytecode::Usage;
use crate::trace::StopReason;

/// A little under what V8's stack holds, so that no program runs here that would overflow there.
pub const DEEPEST_CALL: usize = 7_000;

impl Vm<'_> {
    pub(super) fn enter(
        &mut self,
        code: Rc<Code>,
        callee: ObjId,
        argc: usize,
        new_target: Option<ObjId>,
        then: Continuation,
    ) -> Completion<()> {
        if self.state.frames.len() >= DEEPEST_CALL {
            return Err(self.stop(StopReason::CallDepth));
        }
        self.charge(code.slots as usize)?;
        let base = self.state.stack.len() - argc;
        // The calls that unseen code makes are counted out one by one.
        if self.state.context.many && !code.built_in && then != Continuation::Unseen {
            self.generalize_for_many_jobs(callee, (code.id, 0))?;
        }
        let mut doubts = None;
        if self.is_steered() {
            let Level::Simulated(level) = self.level_of_call(&code, callee, base)? else {
                let call = self.pop_call(callee, argc, new_target);
                let result = self.skip_recursive_call(&call);
                return self.deliver(then, result);
            };
            doubts = Some(level);
        }
        let mut extras = SmallVec::<[(u32, Value); 2]>::new();
        if !code.simple_call {
            let function = code.function();
            if let Some(slot) = function.arguments_slot {
                extras.push((slot, self.new_arguments(callee, base, function.strict).into()));
            }
            if let Some(slot) = function.rest_slot {
                let rest = self.state.stack.get(base + code.params as usize..).unwrap_or_default().to_vec();
                extras.push((slot, self.new_array(rest).into()));
            }
        }
        if std::mem::take(&mut self.argument_count_unknown) {
            for list in extras.iter().filter_map(|extra| extra.1.as_object()) {
                self.open(list)?;
            }
        }
        let stack = &mut self.state.stack;
        stack.truncate(base + code.params as usize);
        stack.resize(base + code.slots as usize, Value::Undefined);
        for (slot, value) in extras {
            stack[base + slot as usize] = value;
        }
        self.state.frames.push(Frame { new_target, then, doubts, ..Frame::new(code, base, callee) });
        Ok(())
    }

    /// Whether an element of a sloppy function's `arguments` is also a parameter that the function reads.
    pub(super) fn is_parameter_too(&self, arguments: ObjId, index: u32) -> bool {
        let slot = |key| self.object(arguments).properties.get(key).map(|property| property.slot);
        let (Some(_), Some(Slot::Data(callee))) = (slot(Key::Index(index)), slot(name::CALLEE)) else { return false };
        let Some(Kind::Closure(closure)) = self.kind_of(callee) else { return false };
        let unit = &self.program.units[self.program.locate(closure.code).unit as usize].code;
        let function = self.program.function(closure.code);
        let parameters = &function.slots[..function.params as usize];
        let is_read = |binding: u32| unit.bindings[binding as usize].usage.contains(Usage::READ);
        let are_simple = function.rest_slot.is_none() && parameters.iter().all(Option::is_some);
        are_simple && parameters.get(index as usize).is_some_and(|binding| binding.is_some_and(is_read))
    }

    fn new_arguments(&mut self, callee: ObjId, base: usize, strict: bool) -> ObjId {
        let arguments = self.alloc(Some(id::OBJECT_PROTO), Kind::Arguments);
        let count = self.state.stack.len() - base;
        for index in 0..count {
            self.put(arguments, Key::Index(index as u32), self.state.stack[base + index]);
        }
        self.put_with(arguments, name::LENGTH, count.into(), Attributes::HIDDEN);
        self.put_with(arguments, Key::Symbol(id::SYMBOL_ITERATOR), id::ARRAY_VALUES.into(), Attributes::HIDDEN);
        if strict {
            let slot = Slot::Accessor { get: Some(id::THROW_TYPE_ERROR), set: Some(id::THROW_TYPE_ERROR) };
            let poisoned = Property { slot, attributes: Attributes::empty() };
            self.object_mut(arguments).properties.insert(name::CALLEE, poisoned);
        } else {
            self.put_with(arguments, name::CALLEE, callee.into(), Attributes::HIDDEN);
        }
        arguments
    }
}
