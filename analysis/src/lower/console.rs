//! Recognising the console's printing methods from syntax alone.

use swc_atoms::Atom;
use swc_ecma_ast::*;

use super::syntax::{as_call, as_member, bare, forwarded, key_name, member_name};
use super::{BindingId, Lowerer};
use crate::bytecode::{Op, SiteIndex, Usage};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ConsoleAlias {
    Console,
    PrintingMethod,
}

/// How an expression reaches the console.
#[derive(Clone, Copy)]
enum Route {
    Direct,
    Alias(BindingId),
}

fn is_printing_method(name: &Atom) -> bool {
    matches!(name.as_str(), "log" | "info" | "warn" | "error" | "debug" | "trace" | "assert" | "dir" | "dirxml")
        || matches!(name.as_str(), "table" | "group" | "groupCollapsed" | "count" | "timeLog" | "timeEnd")
}

impl Lowerer {
    pub(super) fn note_console_alias(&mut self, declarator: &VarDeclarator) {
        let Some(init) = &declarator.init else { return };
        match &declarator.name {
            Pat::Ident(name) if self.console(init).is_some() => self.set_alias(name, ConsoleAlias::Console),
            Pat::Ident(name) if self.printer(init).is_some() => self.set_alias(name, ConsoleAlias::PrintingMethod),
            Pat::Object(pattern) if self.console(init).is_some() => {
                for property in &pattern.props {
                    let (key, name) = match property {
                        ObjectPatProp::Assign(shorthand) => (Some(&shorthand.key.sym), Some(&shorthand.key)),
                        ObjectPatProp::KeyValue(pair) => (key_name(&pair.key), pair.value.as_ident()),
                        ObjectPatProp::Rest(_) => (None, None),
                    };
                    if let Some(name) = name.filter(|_| key.is_some_and(is_printing_method)) {
                        self.set_alias(name, ConsoleAlias::PrintingMethod);
                    }
                }
            }
            _ => {}
        }
    }

    fn set_alias(&mut self, name: &Ident, alias: ConsoleAlias) {
        if let Some(id) = self.scopes.variable(&name.sym) {
            self.variable(id).console_alias = Some(alias);
        }
    }

    fn alias(&self, name: &Ident, wanted: ConsoleAlias) -> Option<Route> {
        let id = self.scopes.variable(&name.sym)?;
        (self.variables[id as usize].console_alias == Some(wanted)).then_some(Route::Alias(id))
    }

    fn console(&self, expr: &Expr) -> Option<Route> {
        let is_free = |name: &Ident| self.scopes.meaning(&name.sym).is_none();
        match bare(expr) {
            Expr::Ident(name) if name.sym == "console" && is_free(name) => Some(Route::Direct),
            Expr::Ident(name) => self.alias(name, ConsoleAlias::Console),
            other => {
                let member =
                    as_member(other).filter(|member| member_name(member).is_some_and(|key| key == "console"))?;
                let global = bare(&member.obj).as_ident().filter(|name| is_free(name))?;
                matches!(global.sym.as_str(), "globalThis" | "window" | "global" | "self").then_some(Route::Direct)
            }
        }
    }

    /// `console.log`, an alias of it, or `console.log.bind(…)`.
    fn printer(&self, expr: &Expr) -> Option<Route> {
        if let Expr::Ident(name) = bare(expr) {
            return self.alias(name, ConsoleAlias::PrintingMethod);
        }
        if let Some((callee, _)) = as_call(expr) {
            let bind = as_member(callee).filter(|member| member.prop.is_ident_with("bind"))?;
            return as_call(&bind.obj).is_none().then(|| self.printer(&bind.obj))?;
        }
        let member = as_member(expr).filter(|member| member_name(member).is_some_and(is_printing_method))?;
        self.console(&member.obj)
    }

    /// Returns whether the call prints.
    pub(super) fn mark_printing_call(&mut self, site: SiteIndex, callee: &Expr) -> bool {
        let route = self.printer(forwarded(callee).unwrap_or(callee));
        route.inspect(|&route| self.mark_print(site, route)).is_some()
    }

    /// `function → function`
    pub(super) fn tag_passed_print(&mut self, argument: &Expr, on_error: bool) {
        let Some(route) = self.printer(argument) else { return };
        self.at(argument, |this| {
            let site = this.site(this.span);
            this.unit.sites[site as usize].on_error |= on_error;
            this.mark_print(site, route);
            this.emit(Op::TagConsole(site));
        });
    }

    fn mark_print(&mut self, site: SiteIndex, route: Route) {
        self.unit.sites[site as usize].prints = true;
        if let Route::Alias(id) = route {
            self.aliased_prints.push((site, id));
        }
    }

    pub(super) fn drop_reassigned_aliases(&mut self) {
        self.unit.seams.reassigns_console_alias = (self.variables.iter().zip(&self.unit.bindings))
            .any(|(variable, binding)| variable.console_alias.is_some() && binding.usage.contains(Usage::ASSIGNED));
        for &(site, alias) in &self.aliased_prints {
            if self.unit.bindings[alias as usize].usage.contains(Usage::ASSIGNED) {
                self.unit.sites[site as usize].prints = false;
            }
        }
    }
}
