//! The parts of an object that a function can call or change, although it only reads the object itself.

use crate::bytecode::Op;
use crate::machine::{CodeId, Flags, Key, Kind, ObjId, Value, Vm};

/// How many members deep such parts are looked for.
const DEEPEST_PART: u32 = 3;

impl Vm<'_> {
    /// Adds the functions in `whole`, and the objects in it that `reader` may take out, as in `const { user } = store`.
    pub(super) fn add_parts_taken(&self, whole: ObjId, reader: CodeId, depth: u32, parts: &mut Vec<Value>) {
        let object = self.object(whole);
        if object.flags.intersects(Flags::OPEN | Flags::INTERNAL) || self.is_built_in(whole) || depth > DEEPEST_PART {
            return;
        }
        match object.kind {
            Kind::Array(_) | Kind::Collection(_) => {
                parts.extend(self.contents_of(whole).into_iter().filter(|item| item.as_object().is_some()));
            }
            Kind::Plain => {
                for (key, property) in object.properties.entries() {
                    let Some(Value::Object(part)) = property.slot.data() else { continue };
                    let name = if let Key::Name(name) = *key { self.strings.flat_text(name) } else { None };
                    if self.may_take(reader, name) {
                        parts.push(part.into());
                    } else {
                        self.add_parts_taken(part, reader, depth + 1, parts);
                    }
                }
            }
            _ => {}
        }
    }

    /// Whether a function, or one inside it, may do more with a member of this name than read a member of that.
    fn may_take(&self, reader: CodeId, name: Option<&str>) -> bool {
        self.program.family(reader).map(|code| self.program.function(code)).any(|function| {
            function.ops.windows(2).any(|pair| match *pair {
                [_, Op::GetProp(_)] => false,
                [Op::GetProp(read), _] => function.text(read).map(|read| read.as_str()) == name,
                _ => pair[0] == Op::GetElem,
            })
        })
    }
}
