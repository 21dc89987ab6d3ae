//! Destructuring and default values.

use swc_atoms::Atom;
use swc_ecma_ast::*;

use super::Lowerer;
use super::function::Naming;
use super::syntax::key_name;
use crate::bytecode::{Op, Slot};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Binder {
    Declaration,
    Assignment,
}

/// Pushes the value to bind. The language evaluates a target first, so this is told how many operands of the target
/// are on the stack by then.
type Fetch<'a> = &'a dyn Fn(&mut Lowerer, u8);

impl Lowerer {
    /// `value →`
    pub(super) fn bind_value(&mut self, pattern: &Pat, binder: Binder) {
        if pattern.is_expr() {
            self.bind(pattern, None, binder, &|this, operands| this.emit(Op::Pick(operands)));
            self.emit(Op::Pop);
        } else {
            self.bind(pattern, None, binder, &|_, _| {});
        }
    }

    pub(super) fn bind(&mut self, pattern: &Pat, default: Option<&Expr>, binder: Binder, fetch: Fetch) {
        match pattern {
            Pat::Ident(name) => self.bind_name(name, default, binder, fetch),
            Pat::Assign(assign) => self.bind(&assign.left, Some(&assign.right), binder, fetch),
            Pat::Rest(rest) => self.bind(&rest.arg, None, binder, fetch),
            Pat::Expr(target) => {
                let place = self.open_place(target);
                fetch(self, place.operands());
                self.apply_default(default, target.as_ident().map(|name| &name.sym));
                self.write_place(place, false);
            }
            Pat::Array(_) | Pat::Object(_) | Pat::Invalid(_) => {
                fetch(self, 0);
                self.apply_default(default, None);
                self.at(pattern, |this| match pattern {
                    Pat::Array(array) => this.array_pattern(array, binder),
                    Pat::Object(object) => this.object_pattern(object, binder),
                    _ => this.invalid_pattern(),
                });
            }
        }
    }

    pub(super) fn bind_name(&mut self, name: &Ident, default: Option<&Expr>, binder: Binder, fetch: Fetch) {
        fetch(self, 0);
        self.apply_default(default, Some(&name.sym));
        match binder {
            Binder::Declaration => self.initialize_name(name),
            Binder::Assignment => self.assign_name(&name.sym),
        }
    }

    fn apply_default(&mut self, default: Option<&Expr>, name: Option<&Atom>) {
        let Some(default) = default else { return };
        self.emit(Op::Dup);
        let given = self.at(default, |this| this.jump_ahead(Op::JumpIfNotUndefined));
        self.emit(Op::Pop);
        self.named_value(default, name.map_or_else(Naming::default, |name| self.naming_after(name, None)));
        self.place(given);
    }

    pub(super) fn invalid_pattern(&mut self) {
        self.reject("Invalid destructuring assignment target".into(), self.span);
        self.emit(Op::Pop);
    }

    /// `iterable →`
    pub(super) fn array_pattern(&mut self, pattern: &ArrayPat, binder: Binder) {
        self.emit(Op::GetIterator);
        let record = self.stash();
        let elements = |this: &mut Self| {
            for element in &pattern.elems {
                match element {
                    Some(rest @ Pat::Rest(_)) => {
                        this.bind(rest, None, binder, &|this, _| this.emit_all([Op::GetLocal(record), Op::IterRest]));
                    }
                    Some(element) => this.bind(element, None, binder, &|this, _| this.next_or_undefined(record)),
                    None => {
                        this.next_or_undefined(record);
                        this.emit(Op::Pop);
                    }
                }
            }
        };
        let cannot_throw = binder == Binder::Declaration && pattern.elems.iter().flatten().all(Pat::is_ident);
        if cannot_throw {
            elements(self);
        } else {
            let end = self.label();
            self.closing_iterator(record, false, elements, |this| this.jump(Op::Jump, end));
            self.place(end);
        }
        self.close_iterator(record, false);
        self.release(record);
    }

    fn next_or_undefined(&mut self, record: Slot) {
        self.emit(Op::GetLocal(record));
        let done = self.jump_ahead(Op::IterStep);
        let end = self.jump_ahead(Op::Jump);
        self.place(done);
        self.emit(Op::Undefined);
        self.place(end);
    }

    /// `object →`
    pub(super) fn object_pattern(&mut self, pattern: &ObjectPat, binder: Binder) {
        self.emit(Op::RequireObjectCoercible);
        let mut keys = Vec::new();
        for property in &pattern.props {
            match property {
                ObjectPatProp::Assign(AssignPatProp { key, value, .. }) => {
                    let taken = TakenKey::Name(&key.sym);
                    self.bind_name(key, value.as_deref(), binder, &|this, operands| this.take(taken, operands));
                    keys.push(taken);
                }
                ObjectPatProp::KeyValue(KeyValuePatProp { key, value }) => {
                    let taken = key_name(key).map(TakenKey::Name).unwrap_or_else(|| {
                        self.key(key);
                        TakenKey::Computed(self.stash())
                    });
                    self.bind(value, None, binder, &|this, operands| this.take(taken, operands));
                    keys.push(taken);
                }
                ObjectPatProp::Rest(rest) => self.bind(&rest.arg, None, binder, &|this, operands| {
                    this.emit(Op::Pick(operands));
                    for key in &keys {
                        match *key {
                            TakenKey::Name(name) => this.emit_named(Op::Const, name),
                            TakenKey::Computed(slot) => this.emit(Op::GetLocal(slot)),
                        }
                    }
                    this.emit(Op::RestObject(keys.len() as u32));
                }),
            }
        }
        self.emit(Op::Pop);
        for key in keys {
            if let TakenKey::Computed(slot) = key {
                self.release(slot);
            }
        }
    }

    /// Reads a property of the object that lies under a target's operands.
    fn take(&mut self, key: TakenKey, operands: u8) {
        self.emit(Op::Pick(operands));
        match key {
            TakenKey::Name(name) => self.emit_named(Op::GetProp, name),
            TakenKey::Computed(slot) => self.emit_all([Op::GetLocal(slot), Op::GetElem]),
        }
    }
}

#[derive(Clone, Copy)]
enum TakenKey<'a> {
    Name(&'a Atom),
    Computed(Slot),
}
