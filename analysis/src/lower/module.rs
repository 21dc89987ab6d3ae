//! A file's top level, with its imports and exports.

use std::ops::Range;

use rustc_hash::FxHashSet;
use swc_atoms::{Atom, atom};
use swc_ecma_ast::*;

use super::expression::Use;
use super::function::Naming;
use super::scope::{Meaning, Role};
use super::syntax::{declarations, declared_names, has_use_strict};
use super::{BindingId, Lowerer};
use crate::Span;
use crate::bytecode::{BindingKind, Body, FunctionKind, Mention, Op, Statement};
use crate::source::{Goal, is_module_syntax, span_of};

const WRAPPER_PARAMETERS: [&str; 5] = ["exports", "require", "module", "__filename", "__dirname"];

/// An `import` or an `export … from`, as emitted.
struct Request {
    specifier: Atom,
    ops: Range<usize>,
    /// The module's variable, if TypeScript drops the import when nothing reads that.
    optional: Option<BindingId>,
}

pub(super) fn item_declaration(item: &ModuleItem) -> Option<&Decl> {
    match item {
        ModuleItem::Stmt(statement) => declarations([statement]).next(),
        ModuleItem::ModuleDecl(declaration) => Some(&declaration.as_export_decl()?.decl),
    }
}

impl Lowerer {
    pub(super) fn top_level(&mut self, items: &[ModuleItem]) {
        self.open_function(FunctionKind::TopLevel, Naming::default());
        let linked = items.iter().filter_map(ModuleItem::as_module_decl);
        if matches!(self.goal, Goal::Module | Goal::BuiltIn)
            || has_use_strict(items.iter().map_while(ModuleItem::as_stmt))
            || linked.clone().any(is_module_syntax)
        {
            self.enter_strict_mode();
        }
        if self.goal == Goal::CommonJs {
            self.declare_wrapper();
        }
        let imports = linked.clone().filter_map(ModuleDecl::as_import);
        let modules: Vec<BindingId> = imports.map(|import| self.declare_import(import)).collect();
        let locals = items.iter().filter_map(item_declaration);
        self.declare_items(items, locals.clone());
        self.hoist_namespaces(locals.clone());
        self.make_scope_cells();
        if self.goal == Goal::Classic {
            self.share_globals();
        }

        // Exports come before imports, so that a cycle sees them.
        self.instantiate(locals);
        linked.clone().for_each(|declaration| self.at(declaration, |this| this.export_variables(declaration)));
        let mut modules = modules.into_iter();
        let requests: Vec<Request> = linked.clone().filter_map(|it| self.request(it, &mut modules)).collect();
        linked.filter_map(ModuleDecl::as_export_named).for_each(|export| self.export_imports(export));

        for item in items {
            match item.as_stmt().and_then(Stmt::as_expr).filter(|statement| !statement.expr.is_lit()) {
                Some(statement) => self.replaceable_item(item, span_of(statement)),
                None => self.item(item),
            }
        }
        self.span.start = self.span.end;
        self.return_statement(None);
        self.settle_requests(requests);
        self.reject_duplicate_export();
        self.finish_function();
    }

    /// Lowers an expression statement so that an edit can replace it alone.
    fn replaceable_item(&mut self, item: &ModuleItem, block: Span) {
        let index = self.unit.seams.expression_statements.len();
        self.unit.seams.expression_statements.push(Statement::default());
        let (start, first_op, first_constant) = (self.mark(), self.position(), self.stop_sharing_constants());
        self.item(item);
        self.unit.seams.expression_statements[index] = Statement {
            body: Body { block, start, end: self.mark() },
            ops: first_op..self.position(),
            constants: first_constant..self.stop_sharing_constants(),
        };
    }

    fn declare_wrapper(&mut self) {
        let function = &mut self.frame().function;
        function.params = WRAPPER_PARAMETERS.len() as u32;
        function.slots.resize(WRAPPER_PARAMETERS.len(), None);
        for (slot, name) in (0..).zip(WRAPPER_PARAMETERS) {
            let id = self.declare_argument(&name.into(), Span::new(self.span.start, self.span.start), slot);
            self.variable(id).role = Role::Wrapper;
        }
    }

    fn share_globals(&mut self) {
        for id in self.scopes.own_variables() {
            let variable = self.variable(id);
            variable.is_cell = true;
            let slot = variable.slot;
            self.emit(Op::ShareGlobal(slot));
        }
    }

    fn declare_import(&mut self, import: &ImportDecl) -> BindingId {
        let module = self.at(import, |this| this.hidden_variable(&import.src.value.to_atom_lossy()));
        for specifier in import.specifiers.iter().filter(|it| !import.type_only && !it.is_type_only()) {
            if !self.is_typescript && self.scopes.own(&specifier.local().sym).is_some() {
                self.reject_redeclaration(specifier.local());
            }
            let name = self.scopes.imported_names.len();
            self.scopes.imported_names.push(match specifier {
                ImportSpecifier::Default(_) => atom!("default"),
                ImportSpecifier::Namespace(_) => atom!("*"),
                ImportSpecifier::Named(named) => named.imported.as_ref().map_or(named.local.sym.clone(), export_name),
            });
            self.scopes.add(&specifier.local().sym, Meaning::Import { module, name });
        }
        module
    }

    /// Declares the names of a file or a namespace.
    pub(super) fn declare_items<'a>(&mut self, items: &'a [ModuleItem], locals: impl Iterator<Item = &'a Decl>) {
        for declaration in items.iter().filter_map(ModuleItem::as_module_decl) {
            match declaration {
                ModuleDecl::TsImportEquals(import) if !import.is_type_only => {
                    self.declare_lexical(&import.id, BindingKind::Const);
                }
                ModuleDecl::ExportDefaultDecl(export) => match &export.decl {
                    DefaultDecl::Fn(FnExpr { ident: Some(name), .. }) => self.declare_var(name, BindingKind::Function),
                    DefaultDecl::Class(ClassExpr { ident: Some(name), .. }) => {
                        self.declare_lexical(name, BindingKind::Class);
                    }
                    _ => {}
                },
                _ => {}
            }
        }
        self.declare_body(locals, items.iter().filter_map(ModuleItem::as_stmt));
    }

    fn export_variables(&mut self, declaration: &ModuleDecl) {
        let default = atom!("default");
        match declaration {
            ModuleDecl::ExportDecl(export) => declared_names(&export.decl, &mut |name| self.export(name, &name.sym)),
            ModuleDecl::TsImportEquals(import) if import.is_export => self.export(&import.id, &import.id.sym),
            ModuleDecl::ExportNamed(export) => {
                local_exports(export).for_each(|(local, name)| self.export(local, &name))
            }
            ModuleDecl::ExportDefaultDecl(export) => match &export.decl {
                DefaultDecl::Fn(FnExpr { function, .. }) if function.body.is_none() => {}
                DefaultDecl::Fn(FnExpr { ident: Some(name), function }) => {
                    self.hoist_function(name, function);
                    self.export(name, &default);
                }
                DefaultDecl::Fn(FnExpr { ident: None, function }) => {
                    self.at(function, |this| this.function(function, FunctionKind::Plain, default_naming()));
                    self.emit_named(Op::ExportValue, &default);
                }
                DefaultDecl::Class(ClassExpr { ident: Some(name), .. }) => self.export(name, &default),
                _ => {}
            },
            _ => {}
        }
    }

    fn export(&mut self, local: &Ident, name: &Atom) {
        let id = match self.scopes.meaning(&local.sym) {
            Some(Meaning::Variable(id)) => id,
            None if !self.is_typescript => {
                return self.reject(format!("Export '{}' is not defined in module", local.sym), span_of(local));
            }
            _ => return,
        };
        self.note_usage(id, Use::Escape.usage());
        let variable = self.variable(id);
        variable.is_cell = true;
        match u16::try_from(variable.slot) {
            Ok(slot) => {
                let name = self.string(name);
                self.emit(Op::Export { slot, name });
            }
            Err(_) => self.unsupported("more than 65,535 top-level variables"),
        }
    }

    /// `import { a } from …; export { a }`
    fn export_imports(&mut self, export: &NamedExport) {
        for (local, name) in local_exports(export) {
            if let Some(Meaning::Import { module, name: imported }) = self.scopes.meaning(&local.sym) {
                self.at(local, |this| {
                    this.load(module, Use::Escape.usage());
                    this.reexport(&this.scopes.imported_names[imported].clone(), &name);
                });
            }
        }
    }

    fn request(&mut self, declaration: &ModuleDecl, modules: &mut impl Iterator<Item = BindingId>) -> Option<Request> {
        let (source, module) = match declaration {
            ModuleDecl::Import(import) => (&import.src, modules.next()),
            ModuleDecl::ExportAll(export) => (&export.src, None),
            ModuleDecl::ExportNamed(export) => (export.src.as_ref()?, None),
            _ => return None,
        };
        if !is_module_syntax(declaration) {
            return None;
        }
        let specifier = source.value.to_atom_lossy().into_owned();
        let start = self.position() as usize;
        self.at(declaration, |this| {
            this.emit_named(Op::Import, &specifier);
            match (module, declaration) {
                (Some(module), _) => this.initialize(module),
                (None, ModuleDecl::ExportNamed(export)) => this.forward_exports(export),
                (None, _) => this.emit(Op::ExportAll),
            }
        });
        let binds_names = declaration.as_import().is_some_and(|import| !import.specifiers.is_empty());
        let optional = module.filter(|_| self.is_typescript && binds_names);
        Some(Request { specifier, ops: start..self.position() as usize, optional })
    }

    /// `module →`
    fn forward_exports(&mut self, export: &NamedExport) {
        for specifier in &export.specifiers {
            let (imported, name) = match specifier {
                ExportSpecifier::Namespace(all) => (atom!("*"), export_name(&all.name)),
                ExportSpecifier::Default(default) => (atom!("default"), default.exported.sym.clone()),
                ExportSpecifier::Named(named) if named.is_type_only => continue,
                ExportSpecifier::Named(named) => (export_name(&named.orig), exported_as(named)),
            };
            self.emit(Op::Dup);
            self.reexport(&imported, &name);
        }
        self.emit(Op::Pop);
    }

    /// `module →`
    fn reexport(&mut self, imported: &Atom, name: &Atom) {
        self.emit_named(Op::Const, imported);
        self.emit_named(Op::Reexport, name);
    }

    /// In TypeScript a name can be exported once for each declaration that merges into it.
    fn reject_duplicate_export(&mut self) {
        let (function, mut names) = (&self.frames[0].function, FxHashSet::default());
        let duplicate = function.positions().filter(|_| !self.is_typescript).find_map(|pc| match function.op(pc) {
            Op::Export { name, .. } | Op::ExportValue(name) | Op::Reexport(name) => {
                function.text(name).filter(|name| !names.insert(*name)).map(|name| (name, function.span_at(pc)))
            }
            _ => None,
        });
        if let Some((name, span)) = duplicate {
            self.reject(format!("Duplicate export of '{name}'"), span);
        }
    }

    fn settle_requests(&mut self, requests: Vec<Request>) {
        for Request { specifier, ops, optional } in requests {
            if optional.is_some_and(|module| self.binding(module).usage.is_empty()) {
                self.frame().function.ops[ops].fill(Op::Nop);
            } else {
                self.mention(Mention::Import(specifier));
            }
        }
    }

    pub(super) fn item(&mut self, item: &ModuleItem) {
        let declaration = match item {
            ModuleItem::Stmt(statement) => return self.statement(statement),
            ModuleItem::ModuleDecl(declaration) => declaration,
        };
        self.at(declaration, |this| match declaration {
            ModuleDecl::ExportDecl(export) => this.declaration(&export.decl),
            ModuleDecl::ExportDefaultExpr(export) if !this.names_a_type(&export.expr) => {
                this.named_value(&export.expr, default_naming());
                this.emit_named(Op::ExportValue, &atom!("default"));
            }
            ModuleDecl::ExportDefaultDecl(ExportDefaultDecl { decl: DefaultDecl::Class(class), .. }) => {
                match &class.ident {
                    Some(name) => this.class_declaration(name, &class.class),
                    None => {
                        this.at(class, |this| this.class_expression(class, default_naming()));
                        this.emit_named(Op::ExportValue, &atom!("default"));
                    }
                }
            }
            ModuleDecl::TsImportEquals(import) if !import.is_type_only => this.import_equals(import),
            ModuleDecl::TsExportAssignment(export) => this.export_assignment(&export.expr),
            _ => {}
        });
    }
}

fn default_naming() -> Naming {
    Naming { name: atom!("default"), ..Naming::default() }
}

fn export_name(name: &ModuleExportName) -> Atom {
    name.atom().into_owned()
}

fn exported_as(specifier: &ExportNamedSpecifier) -> Atom {
    export_name(specifier.exported.as_ref().unwrap_or(&specifier.orig))
}

/// The local and the public name of each value in `export { … }`.
fn local_exports(export: &NamedExport) -> impl Iterator<Item = (&Ident, Atom)> {
    let specifiers = if export.src.is_none() && !export.type_only { &export.specifiers[..] } else { &[] };
    specifiers.iter().filter_map(ExportSpecifier::as_named).filter(|named| !named.is_type_only).filter_map(|named| {
        let ModuleExportName::Ident(local) = &named.orig else { return None };
        Some((local, exported_as(named)))
    })
}
