//! Handlers that a page gives as source text.

use std::sync::Arc;

use crate::builtins::Member;
use crate::host::intrinsics::intrinsic;
use crate::load;
use crate::machine::{Call, Completion, Value, Vm};
use crate::source::Goal;
use crate::trace::{LoadedUnit, UnitOrigin};

pub(super) const MEMBERS: &[Member] = &[intrinsic("$compileAttribute", compile_attribute)];

/// `$compileAttribute(source)` is the function that an `on…` attribute stands for.
fn compile_attribute(vm: &mut Vm, call: &Call) -> Completion {
    let text = format!("return function (event) {{\n{}\n}}", vm.to_text(call.arg(0))?);
    let make = vm.compile_silent(Arc::from(text), Goal::CommonJs, "a console call in an attribute")?;
    vm.call(make, Value::Undefined, &[])
}

impl Vm<'_> {
    /// A timer's handler that is not a function is source text.
    pub(in crate::host) fn compile_handler(&mut self, handler: Value) -> Completion {
        let text = Arc::from(&*self.to_text(handler)?);
        self.compile_silent(text, Goal::Classic, "a timer given source text")
    }

    /// The top level of source text that is in no script. Its prints would have no place in the file to be hinted at.
    fn compile_silent(&mut self, text: Arc<str>, goal: Goal, feature: &str) -> Completion {
        self.charge(text.len() * 8 + 200)?;
        match load::snippet(&text, goal) {
            Some(code) if code.sites.iter().all(|site| !site.prints) => {
                let unit = self.add_unit(LoadedUnit { code, origin: UnitOrigin::BuiltIn, text }, goal);
                Ok(self.top_level(unit))
            }
            _ => Err(self.unsupported(feature)),
        }
    }
}
