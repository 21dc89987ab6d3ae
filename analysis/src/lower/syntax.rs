//! Questions about syntax that need no scope.

use swc_atoms::Atom;
use swc_ecma_ast::*;

use crate::source::has_value;

/// Looks through parentheses and TypeScript's assertions.
pub(crate) fn bare(mut expr: &Expr) -> &Expr {
    while let Some(inner) = wrapped(expr) {
        expr = inner;
    }
    expr
}

fn wrapped(expr: &Expr) -> Option<&Expr> {
    match expr {
        Expr::Paren(ParenExpr { expr, .. })
        | Expr::TsAs(TsAsExpr { expr, .. })
        | Expr::TsConstAssertion(TsConstAssertion { expr, .. })
        | Expr::TsInstantiation(TsInstantiation { expr, .. })
        | Expr::TsNonNull(TsNonNullExpr { expr, .. })
        | Expr::TsSatisfies(TsSatisfiesExpr { expr, .. })
        | Expr::TsTypeAssertion(TsTypeAssertion { expr, .. }) => Some(expr),
        _ => None,
    }
}

/// `a.b` or `a?.b`.
pub(crate) fn as_member(expr: &Expr) -> Option<&MemberExpr> {
    match bare(expr) {
        Expr::Member(member) => Some(member),
        Expr::OptChain(chain) => chain.base.as_member(),
        _ => None,
    }
}

/// The callee and the arguments of `f()` or `f?.()`.
pub(crate) fn as_call(expr: &Expr) -> Option<(&Expr, &[ExprOrSpread])> {
    match bare(expr) {
        Expr::Call(call) => Some((call.callee.as_expr()?, &call.args)),
        Expr::OptChain(chain) => chain.base.as_call().map(|call| (&*call.callee, &*call.args)),
        _ => None,
    }
}

/// The `f` of `f.call` or `f.apply`.
pub(super) fn forwarded(callee: &Expr) -> Option<&Expr> {
    let member = as_member(callee)?;
    (member.prop.is_ident_with("call") || member.prop.is_ident_with("apply")).then_some(&member.obj)
}

pub(super) fn as_string(expr: &Expr) -> Option<&Atom> {
    match bare(expr) {
        Expr::Lit(Lit::Str(string)) => string.value.as_atom(),
        _ => None,
    }
}

/// The `b` of `a.b` or `a["b"]`.
pub(super) fn member_name(member: &MemberExpr) -> Option<&Atom> {
    match &member.prop {
        MemberProp::Ident(name) => Some(&name.sym),
        MemberProp::Computed(key) => as_string(&key.expr),
        MemberProp::PrivateName(_) => None,
    }
}

/// A key that is known without running anything, and is not an array index.
pub(super) fn key_name(key: &PropName) -> Option<&Atom> {
    match key {
        PropName::Ident(name) => Some(&name.sym),
        PropName::Str(string) => string.value.as_atom().filter(|name| !name.starts_with(|c: char| c.is_ascii_digit())),
        _ => None,
    }
}

pub(super) fn private_name(name: &PrivateName) -> Atom {
    format!("#{}", name.name).into()
}

/// `a.b.c` as text, where it is that simple.
pub(super) fn member_path(member: &MemberExpr) -> Option<Atom> {
    let mut parts = vec![member_name(member)?.as_str()];
    let mut object = bare(&member.obj);
    while let Expr::Member(inner) = object {
        parts.push(member_name(inner)?);
        object = bare(&inner.obj);
    }
    parts.push(if object.is_this() { "this" } else { &object.as_ident()?.sym });
    parts.reverse();
    Some(parts.join(".").into())
}

pub(super) fn is_literal(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Lit(_) => true,
        Expr::Tpl(template) => template.exprs.is_empty(),
        Expr::Unary(UnaryExpr { op: UnaryOp::Minus, arg, .. }) => arg.is_lit(),
        _ => false,
    }
}

pub(super) fn is_always_true(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Lit(Lit::Bool(literal)) => literal.value,
        Expr::Lit(Lit::Num(literal)) => literal.value != 0.0,
        _ => false,
    }
}

/// Whether it takes its name from what it is assigned to.
pub(super) fn is_anonymous_function(expr: &Expr) -> bool {
    matches!(
        bare(expr),
        Expr::Arrow(_) | Expr::Fn(FnExpr { ident: None, .. }) | Expr::Class(ClassExpr { ident: None, .. })
    )
}

pub(super) fn has_use_strict<'a>(statements: impl IntoIterator<Item = &'a Stmt>) -> bool {
    statements
        .into_iter()
        .map_while(|statement| statement.as_expr()?.expr.as_lit()?.as_str())
        .any(|directive| matches!(directive.raw.as_deref(), Some("'use strict'" | "\"use strict\"")))
}

/// Visits the names that a pattern binds.
pub(crate) fn bound_names<'a>(pattern: &'a Pat, visit: &mut impl FnMut(&'a Ident)) {
    match pattern {
        Pat::Ident(name) => visit(&name.id),
        Pat::Array(array) => array.elems.iter().flatten().for_each(|element| bound_names(element, visit)),
        Pat::Rest(rest) => bound_names(&rest.arg, visit),
        Pat::Assign(assign) => bound_names(&assign.left, visit),
        Pat::Object(object) => {
            for property in &object.props {
                match property {
                    ObjectPatProp::KeyValue(pair) => bound_names(&pair.value, visit),
                    ObjectPatProp::Assign(shorthand) => visit(&shorthand.key.id),
                    ObjectPatProp::Rest(rest) => bound_names(&rest.arg, visit),
                }
            }
        }
        Pat::Expr(_) | Pat::Invalid(_) => {}
    }
}

pub(super) fn declarator_names<'a>(declarators: &'a [VarDeclarator], visit: &mut impl FnMut(&'a Ident)) {
    declarators.iter().for_each(|declarator| bound_names(&declarator.name, visit));
}

/// Visits the names that a declaration binds at run time.
pub(super) fn declared_names<'a>(declaration: &'a Decl, visit: &mut impl FnMut(&'a Ident)) {
    match declaration {
        _ if !has_value(declaration) => {}
        Decl::Class(ClassDecl { ident, .. }) | Decl::Fn(FnDecl { ident, .. }) => visit(ident),
        Decl::Var(variables) => declarator_names(&variables.decls, visit),
        Decl::Using(variables) => declarator_names(&variables.decls, visit),
        Decl::TsEnum(enumeration) => visit(&enumeration.id),
        Decl::TsModule(namespace) => namespace.id.as_ident().into_iter().for_each(visit),
        Decl::TsInterface(_) | Decl::TsTypeAlias(_) => {}
    }
}

pub(super) fn is_var(declaration: &Decl) -> bool {
    matches!(declaration, Decl::Var(variables) if variables.kind == VarDeclKind::Var)
}

/// The declarations directly in a list of statements.
pub(super) fn declarations<'a>(
    statements: impl IntoIterator<Item = &'a Stmt, IntoIter: Clone>,
) -> impl Iterator<Item = &'a Decl> + Clone {
    statements.into_iter().filter_map(|mut statement| {
        while let Stmt::Labeled(labeled) = statement {
            statement = &labeled.body;
        }
        statement.as_decl()
    })
}
