//! The last resort for a timeline with too many runs: helpers that cannot print are treated as unseen code.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Origin, Types, Unknown};
use crate::builtins::id;
use crate::bytecode::Op;
use crate::machine::{Call, Code, CodeId, Completion, Flags, Key, Kind, ObjId, Slot, Value, Vm};

/// A function that reaches more objects than this is simulated rather than examined.
const MOST_EXAMINED: usize = 200;

/// What [`Vm::globals_named_in`] has worked out.
#[derive(Default)]
pub struct NamedGlobals(FxHashMap<CodeId, Option<Rc<[Key]>>>);

impl Vm<'_> {
    /// Whether a call can be left out without losing a print, an exit or the settling of a promise.
    pub(in crate::machine) fn may_skip_call(&mut self, code: &Code, callee: ObjId) -> Completion<bool> {
        if !self.sketching || code.built_in || self.state.frames.is_empty() || code.function().parent.is_none() {
            return Ok(false);
        }
        let (mut seen, mut pending) = (FxHashSet::default(), vec![callee]);
        while let Some(id) = pending.pop() {
            if !seen.insert(id) {
                continue;
            }
            self.charge(8)?;
            let mut values = self.contents_of(id);
            let object = self.object(id);
            match &object.kind {
                _ if id == id::CONSOLE || seen.len() > MOST_EXAMINED => return Ok(false),
                Kind::Resolver(_) | Kind::ConsoleAt { .. } => return Ok(false),
                Kind::Native { .. } if self.is_console_method(id) => return Ok(false),
                _ if self.is_built_in(id) || object.flags.contains(Flags::INTERNAL) => continue,
                Kind::Closure(closure) => {
                    values.extend(closure.captures.iter().filter_map(|&cell| self.cell_value(cell)));
                    let Some(globals) = self.globals_named_in(closure.code) else { return Ok(false) };
                    values.extend(globals.iter().flat_map(|&key| self.stored_globals(key)));
                }
                _ => values.extend(object.proto.map(Value::Object)),
            }
            pending.extend(values.into_iter().filter_map(Value::as_object));
        }
        Ok(true)
    }

    fn is_console_method(&self, function: ObjId) -> bool {
        self.object(id::CONSOLE).properties.entries().iter().any(|entry| entry.1.slot.data() == Some(function.into()))
    }

    /// The globals that a function and those in it name. `None` if it can reach any global, or may end the process,
    /// which unseen code is taken not to do.
    fn globals_named_in(&mut self, code: CodeId) -> Option<Rc<[Key]>> {
        if let Some(known) = self.named_globals.0.get(&code) {
            return known.clone();
        }
        let functions = self.program.family(code).map(|code| self.program.function(code));
        let ops = functions.flat_map(|function| function.ops.iter().map(move |&op| (function, op)));
        let names = ops.filter_map(|(function, op)| match op {
            Op::GetMethod(name) => (function.text(name)? == "exit").then_some(None),
            Op::GetGlobal(name) => {
                let name = function.text(name)?.as_str();
                Some((!matches!(name, "globalThis" | "global" | "window" | "self")).then_some(name))
            }
            _ => None,
        });
        let names: Option<BTreeSet<&str>> = names.collect();
        let keys = names.map(|names| names.into_iter().map(|name| Key::Name(self.strings.intern(name))).collect());
        self.named_globals.0.entry(code).or_insert(keys).clone()
    }

    fn stored_globals(&self, key: Key) -> impl Iterator<Item = Value> {
        [id::GLOBAL, id::GLOBAL_LEXICALS].into_iter().filter_map(move |holder| {
            match self.object(holder).properties.get(key)?.slot {
                Slot::Cell(cell) => self.cell_value(cell),
                slot => slot.data(),
            }
        })
    }

    pub(in crate::machine) fn skip_call(&mut self, call: &Call) -> Completion {
        self.expose(call.callee)?;
        let callee = Unknown { types: Types::FUNCTION, origin: Origin::Fresh, library: None, member: None };
        let result = self.call_unseen(callee, call)?;
        // Unlike the promises of unseen code, one that the file makes by hand may never settle.
        let may_hang = self.code_behind(call.callee).is_some_and(|code| self.constructs_promise(code));
        Ok(if may_hang && self.choose(2)? == 1 { self.new_promise().into() } else { result })
    }

    fn constructs_promise(&self, code: CodeId) -> bool {
        self.program.family(code).map(|code| self.program.function(code)).any(|function| {
            function.ops.windows(2).any(|pair| match *pair {
                [_, Op::GetMethod(_)] => false,
                [Op::GetGlobal(name), _] => function.text(name).is_some_and(|name| name == "Promise"),
                _ => false,
            })
        })
    }
}
