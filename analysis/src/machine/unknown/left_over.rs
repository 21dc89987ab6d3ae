//! What an earlier timeline left in state that can change. It reads as unknown, but may well still be there, and its
//! functions print.

use super::{Operand, Origin};
use crate::machine::{Completion, Kind, UnknownId, Value, Vm};

/// How many members lead from a variable to a value, at most.
const LONGEST_PATH: u32 = 4;

impl Vm<'_> {
    fn left_in(&self, id: UnknownId, path_left: u32) -> Option<Value> {
        match self.unknowns.get(id).origin {
            Origin::Member { of: Operand::Object(cell), .. } if cell.index() < self.state.inherited => {
                self.cell_value(cell)
            }
            Origin::Member { of: Operand::Unknown(holder), key, .. } => {
                self.inherited_data(self.left_in(holder, path_left.checked_sub(1)?)?.as_object()?, key)
            }
            _ => None,
        }
    }

    /// The function of the file's own that this unknown was when the timeline began.
    pub(super) fn function_left_in(&self, id: UnknownId) -> Option<Value> {
        let function = self.left_in(id, LONGEST_PATH)?;
        let code = self.code_behind(function.as_object()?)?;
        self.is_own(self.program.locate(code).unit).then_some(function)
    }

    /// An unknown is about to stand for an item of this collection, so the items that were left in it are lost.
    pub(in crate::machine) fn lose_items_left_in(&mut self, collection: Value) -> Completion<()> {
        let left = match collection {
            Value::Unknown(id) => self.left_in(id, LONGEST_PATH).unwrap_or_default(),
            _ => collection,
        };
        let Some(id) = left.as_object().filter(|id| id.index() < self.state.inherited) else { return Ok(()) };
        let is_collection = matches!(self.object(id).kind, Kind::Array(_) | Kind::Collection(_) | Kind::Plain);
        if is_collection && self.contents_of(id).iter().any(|item| item.as_object().is_some()) {
            self.lose_track(left)?;
        }
        Ok(())
    }
}
