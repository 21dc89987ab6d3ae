//! Which TypeScript declarations are left once types are erased.

use swc_ecma_ast::*;

pub fn has_value(declaration: &Decl) -> bool {
    match declaration {
        Decl::Class(class) => !class.declare,
        Decl::Fn(function) => function.function.body.is_some(),
        Decl::Var(variables) => !variables.declare,
        Decl::Using(_) => true,
        Decl::TsEnum(enumeration) => !enumeration.declare,
        Decl::TsModule(namespace) => {
            !namespace.declare && !namespace.global && namespace.body.as_ref().is_some_and(holds_values)
        }
        Decl::TsInterface(_) | Decl::TsTypeAlias(_) => false,
    }
}

fn holds_values(body: &TsNamespaceBody) -> bool {
    match body {
        TsNamespaceBody::TsNamespaceDecl(inner) => holds_values(&inner.body),
        TsNamespaceBody::TsModuleBlock(block) => block.body.iter().any(|item| match item {
            ModuleItem::Stmt(Stmt::Decl(decl))
            | ModuleItem::ModuleDecl(ModuleDecl::ExportDecl(ExportDecl { decl, .. })) => has_value(decl),
            ModuleItem::ModuleDecl(ModuleDecl::TsImportEquals(import)) => import.is_export,
            _ => true,
        }),
    }
}

/// Whether it makes its file an ES module.
pub fn is_module_syntax(declaration: &ModuleDecl) -> bool {
    match declaration {
        ModuleDecl::Import(import) => !import.type_only,
        ModuleDecl::ExportNamed(export) => !export.type_only,
        ModuleDecl::ExportAll(export) => !export.type_only,
        ModuleDecl::ExportDecl(export) => has_value(&export.decl),
        ModuleDecl::ExportDefaultDecl(export) => !export.decl.is_ts_interface_decl(),
        ModuleDecl::ExportDefaultExpr(_) => true,
        ModuleDecl::TsImportEquals(_) | ModuleDecl::TsExportAssignment(_) | ModuleDecl::TsNamespaceExport(_) => false,
    }
}
