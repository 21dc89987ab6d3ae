//! The parts of TypeScript that run: enums, namespaces, `import x = …` and `export =`.

use indexmap::IndexMap;
use swc_atoms::{Atom, atom};
use swc_ecma_ast::*;

use super::expression::Use;
use super::function::Naming;
use super::module::item_declaration;
use super::scope::Meaning;
use super::syntax::{bare, declared_names};
use super::{BindingId, Lowerer};
use crate::bytecode::{self, BindingKind, Op, Usage};
use crate::source::has_value;

impl Lowerer {
    /// At a file's top level, and only there, an enum or a namespace is compiled to a `var`.
    pub(super) fn hoist_namespaces<'a>(&mut self, declarations: impl Iterator<Item = &'a Decl>) {
        for declaration in declarations.filter(|it| matches!(it, Decl::TsEnum(_) | Decl::TsModule(_))) {
            declared_names(declaration, &mut |name| {
                if let Some(id) =
                    self.scopes.own_variable(&name.sym).filter(|&id| self.binding(id).kind == BindingKind::Let)
                {
                    let variable = self.variable(id);
                    (variable.starts_as_hole, variable.in_dead_zone) = (false, false);
                }
            });
        }
    }

    /// What a namespace exports as a variable is a property, and so gives a function no name.
    pub(super) fn naming_after(&self, name: &Atom, binding: Option<BindingId>) -> Naming {
        let naming = Naming::variable(name, binding);
        match self.scopes.meaning(name) {
            Some(Meaning::Member { .. }) => Naming { name: Atom::default(), ..naming },
            _ => naming,
        }
    }

    /// Opens a scope in which an enum's or a namespace's earlier members are names, creating its object if need be.
    fn extending(&mut self, name: &Ident, lower: impl FnOnce(&mut Self, BindingId)) {
        let Some(holder) = self.scopes.variable(&name.sym) else { return };
        if !self.variable(holder).has_value {
            self.emit(Op::NewObject);
            self.initialize(holder);
        }
        let earlier = self.namespace_members.get(&holder).map_or(0, IndexMap::len);
        let visible = if self.afford(earlier) { earlier } else { 0 };
        self.scoped(|this| {
            for (member, _) in this.namespace_members.get(&holder).into_iter().flatten().take(visible) {
                this.scopes.add(member, Meaning::Member { holder });
            }
            lower(this, holder);
        });
    }

    fn add_member(&mut self, holder: BindingId, name: &Atom) {
        self.scopes.add(name, Meaning::Member { holder });
        self.namespace_members.entry(holder).or_default().insert(name.clone(), None);
    }

    pub(super) fn enumeration(&mut self, enumeration: &TsEnumDecl) {
        self.extending(&enumeration.id, |this, holder| {
            let mut previous = None;
            for member in &enumeration.members {
                let name = match &member.id {
                    TsEnumMemberId::Ident(name) => name.sym.clone(),
                    TsEnumMemberId::Str(name) => name.value.to_atom_lossy().into_owned(),
                };
                this.at(member, |this| this.enum_member(holder, &name, member.init.as_deref(), previous.as_ref()));
                this.add_member(holder, &name);
                previous = Some(name);
            }
        });
    }

    fn enum_member(&mut self, holder: BindingId, name: &Atom, init: Option<&Expr>, previous: Option<&Atom>) {
        self.load(holder, Usage::empty());
        self.emit(Op::Dup);
        match (init, previous) {
            (Some(init), _) => self.expression(init, Use::Inspect),
            (None, None) => self.emit(Op::Int(0)),
            (None, Some(previous)) => {
                self.emit(Op::Dup);
                self.emit_named(Op::GetProp, previous);
                self.emit(Op::Unary(bytecode::UnaryOp::Increment));
            }
        }
        self.emit_named(Op::SetProp, name);

        // Only numbers map back to their names.
        let end = self.label();
        if init.is_some_and(|init| !matches!(bare(init), Expr::Lit(Lit::Num(_)))) {
            self.emit_all([Op::Dup, Op::Unary(bytecode::UnaryOp::TypeOf)]);
            self.emit_named(Op::Const, &atom!("string"));
            self.emit(Op::Binary(bytecode::BinaryOp::StrictEq));
            self.jump(Op::JumpIfTrue, end);
        }
        self.emit(Op::Dup2);
        self.emit_named(Op::Const, name);
        self.emit_all([Op::SetElem, Op::Pop]);
        self.place(end);
        self.emit_all([Op::Pop, Op::Pop]);
    }

    pub(super) fn namespace_declaration(&mut self, namespace: &TsModuleDecl) {
        if let Some((name, body)) = namespace.id.as_ident().zip(namespace.body.as_ref()) {
            self.namespace(name, body);
        }
    }

    fn namespace(&mut self, name: &Ident, body: &TsNamespaceBody) {
        self.extending(name, |this, holder| match body {
            TsNamespaceBody::TsModuleBlock(block) => this.namespace_block(holder, &block.body),
            TsNamespaceBody::TsNamespaceDecl(inner) => this.scoped(|this| {
                this.declare_lexical(&inner.id, BindingKind::Let);
                this.make_scope_cells();
                this.adopt_earlier_member(holder, &inner.id);
                this.namespace(&inner.id, &inner.body);
                this.publish_member(holder, &inner.id);
            }),
        });
    }

    fn namespace_block(&mut self, holder: BindingId, items: &[ModuleItem]) {
        // An exported variable exists only as a property.
        let is_exported_variable = |item: &&ModuleItem| exported(item).is_some_and(Decl::is_var);
        for declaration in items.iter().filter(is_exported_variable).filter_map(exported) {
            declared_names(declaration, &mut |name| self.add_member(holder, &name.sym));
        }
        self.scoped(|this| {
            let locals = items.iter().filter(|item| !is_exported_variable(item)).filter_map(item_declaration);
            this.declare_items(items, locals.clone());
            this.make_scope_cells();
            this.instantiate(locals);
            for item in items {
                let exported = exported(item).filter(|declaration| !declaration.is_var());
                if let Some(merging @ (Decl::TsEnum(_) | Decl::TsModule(_))) = exported {
                    declared_names(merging, &mut |name| this.adopt_earlier_member(holder, name));
                }
                this.item(item);
                exported.into_iter().for_each(|it| declared_names(it, &mut |name| this.publish_member(holder, name)));
                if let ModuleItem::ModuleDecl(ModuleDecl::TsImportEquals(import)) = item
                    && import.is_export
                {
                    this.publish_member(holder, &import.id);
                }
            }
        });
    }

    /// Makes a nested enum or namespace continue the one that an earlier block of `holder` exported.
    fn adopt_earlier_member(&mut self, holder: BindingId, name: &Ident) {
        let earlier = self.namespace_members.get(&holder).and_then(|members| *members.get(&name.sym)?);
        if let Some((earlier, id)) = earlier.zip(self.scopes.variable(&name.sym))
            && !self.variable(id).has_value
        {
            let members = self.namespace_members.remove(&earlier).unwrap_or_default();
            self.namespace_members.insert(id, members);
            self.load(holder, Usage::READ);
            self.emit_named(Op::GetProp, &name.sym);
            self.initialize_name(name);
        }
    }

    fn publish_member(&mut self, holder: BindingId, name: &Ident) {
        self.load(holder, Usage::empty());
        self.load_name(&name.sym, Use::Escape.usage());
        self.emit_named(Op::SetProp, &name.sym);
        self.emit(Op::Pop);
        self.namespace_members.entry(holder).or_default().insert(name.sym.clone(), self.scopes.variable(&name.sym));
    }

    pub(super) fn import_equals(&mut self, import: &TsImportEqualsDecl) {
        match &import.module_ref {
            TsModuleRef::TsExternalModuleRef(external) => {
                self.note_require(external.expr.value.as_atom());
                self.load_name(&atom!("require"), Usage::READ);
                self.emit(Op::Undefined);
                self.text(&external.expr.value);
                self.implied_call(1);
            }
            TsModuleRef::TsEntityName(name) => self.entity(name),
        }
        self.initialize_name(&import.id);
    }

    /// The name may be only a type's, so a missing part is no error.
    fn entity(&mut self, name: &TsEntityName) {
        match name {
            TsEntityName::Ident(name) => self.probe_name(&name.sym),
            TsEntityName::TsQualifiedName(qualified) => {
                self.entity(&qualified.left);
                self.emit(Op::Dup);
                let missing = self.jump_ahead(Op::JumpIfNullish);
                self.emit_named(Op::GetProp, &qualified.right.sym);
                self.place(missing);
            }
        }
    }

    pub(super) fn export_assignment(&mut self, value: &Expr) {
        if self.names_a_type(value) {
            return;
        }
        self.load_name(&atom!("module"), Use::Mutate.usage());
        self.named_value(value, Naming::default());
        self.emit_named(Op::SetProp, &atom!("exports"));
        self.emit(Op::Pop);
    }

    /// Whether an exported name has no value in this file.
    pub(super) fn names_a_type(&self, exported: &Expr) -> bool {
        self.is_typescript && exported.as_ident().is_some_and(|name| self.scopes.meaning(&name.sym).is_none())
    }
}

fn exported(item: &ModuleItem) -> Option<&Decl> {
    Some(&item.as_module_decl()?.as_export_decl()?.decl).filter(|declaration| has_value(declaration))
}
