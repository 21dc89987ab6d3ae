//! The last resort for a timeline with too many runs: helpers that cannot print are treated as unseen code.

use rustc_hash::FxHashSet;

use super::{Origin, Types, Unknown};
use crate::builtins::id;
use crate::bytecode::{Constant, Function, Op, Unit};
use crate::machine::{Call, Code, Completion, Flags, Kind, ObjId, Slot, Value, Vm};

/// A function that reaches more objects than this is simulated rather than examined.
const MOST_EXAMINED: usize = 200;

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
                Kind::Native { .. } if self.contents_of(id::CONSOLE).contains(&id.into()) => return Ok(false),
                _ if self.is_built_in(id) || object.flags.contains(Flags::INTERNAL) => continue,
                Kind::Closure(closure) => {
                    let unit = self.program.units[self.program.locate(closure.code).unit as usize].code.clone();
                    let function = &unit.functions[self.program.locate(closure.code).index as usize];
                    values.extend(closure.captures.iter().filter_map(|&cell| self.cell_value(cell)));
                    if !self.add_globals_used(&unit, function, &mut values) {
                        return Ok(false);
                    }
                }
                _ => values.extend(object.proto.map(Value::Object)),
            }
            pending.extend(values.into_iter().filter_map(Value::as_object));
        }
        Ok(true)
    }

    /// False if the function may end the process, which unseen code is taken not to do.
    fn add_globals_used(&mut self, unit: &Unit, function: &Function, values: &mut Vec<Value>) -> bool {
        function.ops.iter().all(|op| match *op {
            Op::Closure(inner) => self.add_globals_used(unit, &unit.functions[inner as usize], values),
            Op::GetMethod(name) => {
                !matches!(&function.constants[name as usize], Constant::String(name) if name == "exit")
            }
            Op::GetGlobal(name) => {
                let Constant::String(name) = &function.constants[name as usize] else { return true };
                let key = self.key(name);
                for holder in [id::GLOBAL, id::GLOBAL_LEXICALS] {
                    match self.object(holder).properties.get(key).map(|property| property.slot) {
                        Some(Slot::Data(value)) => values.push(value),
                        Some(Slot::Cell(cell)) => values.extend(self.cell_value(cell)),
                        _ => {}
                    }
                }
                // Through these it could reach any global.
                !matches!(&**name, "globalThis" | "global" | "window" | "self")
            }
            _ => true,
        })
    }

    pub(in crate::machine) fn skip_call(&mut self, call: &Call) -> Completion {
        self.expose(call.callee)?;
        let callee = Unknown { types: Types::FUNCTION, origin: Origin::Fresh, library: None, member: None };
        self.call_unseen(callee, call)
    }
}
