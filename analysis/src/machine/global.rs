//! Free names: the global object, a page's shared declarations, and names that only unseen code could define.

use rustc_hash::FxHashSet;
use swc_atoms::Atom;

use super::{Abort, Attributes, Code, Completion, Key, Kind, ObjId, Property, Sharing, Slot, Types, Value, Vm};
use crate::Host;
use crate::builtins::id;
use crate::bytecode::{BindingKind, ErrorKind, Usage};
use crate::host::globals;
use crate::source::MarkupElement;
use crate::trace::UnitOrigin;

/// What is known of a program before it runs.
#[derive(Clone, Default)]
pub struct Surroundings {
    /// Other code runs in the same global scope, so a name that the file does not declare may exist.
    pub shares_globals: bool,
    /// A browser script that goes through a bundler, or follows a loader, which may supply Node's names.
    pub bundled: bool,
    /// Something in the program could see an error of unseen code.
    pub handles_errors: bool,
    /// Names that the file declares in some scope. Outside that scope they are the file's mistake, not a library.
    pub declared: FxHashSet<Atom>,
    /// The elements of an HTML file.
    pub markup: Vec<MarkupElement>,
    /// The unit of a component's `<script setup>`.
    pub setup_script: Option<u32>,
    /// Set where following the user's imports has kept the simulation from finishing.
    pub leave_imports_unseen: bool,
    /// Set where running a file's tests one after another has.
    pub leave_tests_unordered: bool,
}

impl Vm<'_> {
    pub(super) fn intrinsic(&mut self, name: Key) -> Completion {
        match self.get(id::INTRINSICS.into(), name)? {
            Value::Undefined => unreachable!("no intrinsic is named {}", self.key_text(name)),
            value => Ok(value),
        }
    }

    /// Whether a name that the modelled global object lacks may exist in the real one.
    pub(super) fn may_be_global(&mut self, key: Key) -> bool {
        let Key::Name(name) = key else { return false };
        let name = self.text(name);
        globals::presence(self.host, &name, self.surroundings.bundled).unwrap_or_else(|| {
            let in_function_timeline = self.state.event_loop.started_by_unseen_code;
            !self.surroundings.declared.contains(&Atom::new(&*name))
                && (self.surroundings.shares_globals || in_function_timeline || globals::is_library(&name))
        })
    }

    fn holder_of_global(&self, key: Key) -> Option<ObjId> {
        [id::GLOBAL_LEXICALS, id::GLOBAL, id::OBJECT_PROTO]
            .into_iter()
            .find(|&holder| self.object(holder).properties.get(key).is_some())
            .map(|holder| if holder == id::OBJECT_PROTO { id::GLOBAL } else { holder })
    }

    pub(super) fn get_global(&mut self, key: Key, probing: bool) -> Completion {
        match self.holder_of_global(key) {
            Some(holder) => self.get(holder.into(), key),
            None if self.may_be_global(key) && (probing || !self.risk_missing_global(key)?) => {
                Ok(self.unseen_global(key))
            }
            None if probing => Ok(Value::Undefined),
            None => Err(self.not_defined(key)),
        }
    }

    pub(super) fn set_global(&mut self, key: Key, value: Value, strict: bool) -> Completion<()> {
        match self.holder_of_global(key) {
            None if strict && !self.may_be_global(key) => Err(self.not_defined(key)),
            holder => self.assign(holder.unwrap_or(id::GLOBAL).into(), key, value, strict),
        }
    }

    /// What a property of the global object holds once it is assigned a value, unless it refuses.
    pub(super) fn as_window_keeps(&mut self, key: Key, value: Value) -> Completion<Option<Value>> {
        let (Key::Name(name), Host::Browser) = (key, self.host) else { return Ok(Some(value)) };
        let name = self.text(name);
        // A function may be going back where its declaration put it.
        if !globals::holds_text(&name) || self.is_callable(value) {
            return Ok((!globals::is_read_only(&name)).then_some(value));
        }
        match self.to_text(value) {
            Err(Abort::Unknown) => Ok(Some(self.unknown(Types::STRING))),
            text => Ok(Some(self.string(&text?))),
        }
    }

    fn not_defined(&mut self, key: Key) -> Abort {
        let message = format!("{} is not defined", self.key_text(key));
        self.error(ErrorKind::Reference, &message)
    }

    pub(super) fn share_global(&mut self, code: &Code, slot: u32, position: usize) -> Completion<()> {
        let Some(binding) = code.function().slots[slot as usize] else { return Ok(()) };
        let binding = &code.unit.bindings[binding as usize];
        let key = self.key(&binding.name);
        let lexical = !matches!(binding.kind, BindingKind::Var | BindingKind::Function);
        let holder = if lexical { id::GLOBAL_LEXICALS } else { id::GLOBAL };
        let mut cell = Self::made(self.state.stack[position])?;
        let mut sharing = self.sharing_among_scripts(&binding.name);
        match self.object(holder).properties.get(key).map(|property| property.slot) {
            Some(Slot::Cell(earlier)) if !lexical => {
                if let value @ Value::Object(_) = self.read_cell(cell) {
                    self.write_cell(earlier, value)?;
                }
                (cell, self.state.stack[position]) = (earlier, earlier.into());
                sharing |= Sharing::ASSIGNED | Sharing::TOUCHED;
            }
            // `var x` leaves an existing global's value alone.
            Some(_) if binding.kind == BindingKind::Var => {
                let value = self.get(holder.into(), key)?;
                self.write_cell(cell, value)?;
            }
            None if binding.kind == BindingKind::Var && globals::is_window_member(&binding.name) => {
                let value = self.unseen_global(key);
                self.write_cell(cell, value)?;
            }
            _ => {}
        }
        if let Kind::Cell(cell) = &mut self.object_mut(cell).kind {
            cell.sharing |= sharing;
        }
        let attributes = Attributes::WRITABLE | Attributes::ENUMERABLE;
        self.object_mut(holder).properties.insert(key, Property { slot: Slot::Cell(cell), attributes });
        Ok(())
    }

    /// What a page's other scripts do with a global.
    fn sharing_among_scripts(&self, name: &Atom) -> Sharing {
        let scripts = self.program.units.iter().take_while(|unit| unit.origin == UnitOrigin::Own);
        let uses = scripts.flat_map(|unit| &unit.code.globals).filter(|used| used.name == *name);
        Sharing::from_usage(uses.fold(Usage::empty(), |all, used| all | used.usage))
    }
}
