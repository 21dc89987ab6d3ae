//! Calls, member reads and the optional chains that they form.

use swc_atoms::Atom;
use swc_common::Spanned;
use swc_ecma_ast::*;

use super::Lowerer;
use super::assign::Place;
use super::emit::Label;
use super::expression::Use;
use super::function::Naming;
use super::syntax::{as_member, as_string, bare, is_literal, member_name};
use super::variable::Implicit;
use crate::bytecode::{ErrorKind, FunctionKind, Mention, Op, SiteIndex, Usage, is_reading_method};
use crate::source::span_of;

/// Where an optional chain goes when it stops short.
#[derive(Default)]
struct Chain {
    /// With an object on the stack.
    no_object: Option<Label>,
    /// With a function and its `this` on the stack.
    no_function: Option<Label>,
}

/// One step of a chain, and whether `?.` precedes it.
enum Link<'a> {
    Member(&'a MemberExpr, bool),
    Call(&'a Expr, &'a [ExprOrSpread], bool),
}

fn link(expr: &Expr) -> Option<Link<'_>> {
    match expr {
        Expr::Member(member) => Some(Link::Member(member, false)),
        Expr::Call(call) => Some(Link::Call(call.callee.as_expr()?, &call.args, false)),
        Expr::OptChain(OptChainExpr { base, optional, .. }) => Some(match &**base {
            OptChainBase::Member(member) => Link::Member(member, *optional),
            OptChainBase::Call(call) => Link::Call(&call.callee, &call.args, *optional),
        }),
        // Unlike parentheses, these do not end a chain.
        Expr::TsNonNull(TsNonNullExpr { expr, .. }) | Expr::TsInstantiation(TsInstantiation { expr, .. }) => link(expr),
        _ => None,
    }
}

impl Lowerer {
    pub(super) fn chain(&mut self, expr: &Expr, using: Use) {
        self.in_chain([Op::Undefined], |this, chain| this.chain_value(expr, using, chain));
    }

    /// `short` pushes the result of a chain that stops short.
    fn in_chain<const N: usize>(&mut self, short: [Op; N], lower: impl FnOnce(&mut Self, &mut Chain)) {
        let mut chain = Chain::default();
        lower(self, &mut chain);
        if chain.no_object.is_none() && chain.no_function.is_none() {
            return;
        }
        let end = self.jump_ahead(Op::Jump);
        if let Some(label) = chain.no_function {
            self.place(label);
            self.emit(Op::Pop);
        }
        chain.no_object.into_iter().for_each(|label| self.place(label));
        self.emit(Op::Pop);
        self.emit_all(short);
        self.place(end);
    }

    fn chain_value(&mut self, expr: &Expr, using: Use, chain: &mut Chain) {
        self.at(expr, |this| match (link(expr), expr) {
            (Some(Link::Member(member, optional)), _) => {
                this.chain_object(member, optional, using.of_object(), chain);
                let place = this.member_key(&member.prop);
                this.read_place(place);
            }
            (Some(Link::Call(callee, arguments, optional)), _) => this.call(callee, arguments, optional, chain),
            (None, Expr::Call(call)) if call.callee.is_import() => this.dynamic_import(call),
            (None, Expr::Call(call)) => this.super_call(call),
            (None, _) => this.expression(expr, using),
        });
    }

    fn chain_object(&mut self, member: &MemberExpr, optional: bool, using: Use, chain: &mut Chain) {
        if let MemberProp::Computed(index) = &member.prop {
            self.expect_arguments_from(&member.obj, &index.expr);
        }
        match &*member.obj {
            Expr::Ident(name) if member.prop.is_ident_with("length") => self.load_opaque_name(&name.sym, using.usage()),
            object => self.chain_value(object, using, chain),
        }
        if optional {
            let label = *chain.no_object.get_or_insert_with(|| self.label());
            self.emit(Op::Dup);
            self.at(&member.obj, |this| this.jump(Op::JumpIfNullish, label));
        }
    }

    pub(super) fn delete_member(&mut self, operand: &Expr) {
        let Some(Link::Member(member, optional)) = link(operand) else { return self.emit(Op::Bool(true)) };
        self.in_chain([Op::Bool(true)], |this, chain| {
            this.chain_object(member, optional, Use::Mutate, chain);
            if let Place::Property(name) = this.member_key(&member.prop) {
                this.emit_named(Op::Const, name);
            }
            this.emit(Op::Delete);
        });
    }

    /// `→ function this`
    fn callee(&mut self, callee: &Expr, chain: &mut Chain) {
        match (link(callee), bare(callee)) {
            (Some(Link::Member(member, optional)), _) => self.at(callee, |this| {
                let only_reads =
                    bare(&member.obj).is_ident() && member_name(member).is_some_and(|name| is_reading_method(name));
                this.chain_object(member, optional, if only_reads { Use::Inspect } else { Use::Mutate }, chain);
                if let MemberProp::Ident(name) = &member.prop {
                    return this.emit_named(Op::GetMethod, &name.sym);
                }
                this.emit(Op::Dup);
                let place = this.member_key(&member.prop);
                this.read_place(place);
                this.emit(Op::Swap);
            }),
            (None, inner) if as_member(inner).is_some() => {
                self.in_chain([Op::Undefined; 2], |this, chain| this.callee(inner, chain));
            }
            (_, Expr::SuperProp(_)) => {
                self.expression(callee, Use::Inspect);
                self.load_implicit(Implicit::This, Use::Mutate.usage());
            }
            _ => {
                self.chain_value(callee, Use::Inspect, chain);
                self.emit(Op::Undefined);
            }
        }
    }

    fn call(&mut self, callee: &Expr, arguments: &[ExprOrSpread], optional: bool, chain: &mut Chain) {
        self.callee(callee, chain);
        if optional {
            let label = *chain.no_function.get_or_insert_with(|| self.label());
            self.emit(Op::Pick(1));
            self.at(callee, |this| this.jump(Op::JumpIfNullish, label));
        }
        let site = self.call_site(callee, arguments);
        let prints = self.mark_printing_call(site, callee);
        let method = as_member(callee).and_then(member_name).map(Atom::as_str);
        let rejection_handler = match method {
            Some("catch") => Some(0),
            Some("then") if arguments.len() > 1 => Some(1),
            _ => None,
        };
        if rejection_handler.is_some() || matches!(method, Some("finally" | "allSettled" | "any")) {
            self.mention(Mention::ErrorHandling);
        }
        let using = if prints || self.only_reads_arguments(callee) { Use::Inspect } else { Use::Escape };
        self.note_special_call(callee, arguments, optional);
        let op = match self.arguments(arguments, using, rejection_handler) {
            Some(argc) => Op::Call { argc, site },
            None => Op::CallSpread(site),
        };
        self.emit(op);
    }

    fn call_site(&mut self, callee: &impl Spanned, arguments: &[ExprOrSpread]) -> SiteIndex {
        let site = self.site(span_of(callee));
        self.unit.sites[site as usize].literal_arguments =
            arguments.iter().all(|argument| argument.spread.is_none() && is_literal(&argument.expr));
        site
    }

    fn note_special_call(&mut self, callee: &Expr, arguments: &[ExprOrSpread], optional: bool) {
        let Some(first) = arguments.first().map(|argument| bare(&argument.expr)) else { return };
        match bare(callee) {
            Expr::Ident(name) if name.sym == "require" => self.note_require(as_string(first)),
            Expr::Ident(name) if name.sym == "eval" && !optional && self.scopes.meaning(&name.sym).is_none() => {
                self.unsupported("eval");
            }
            _ => self.expect_sliced_arguments(callee, arguments),
        }
    }

    pub(super) fn note_require(&mut self, specifier: Option<&Atom>) {
        self.unit.seams.mentions.extend(specifier.cloned().map(Mention::Require));
    }

    fn only_reads_arguments(&self, callee: &Expr) -> bool {
        let Some(member) = as_member(callee) else { return false };
        let Some((object, method)) = member.obj.as_ident().zip(member_name(member)) else { return false };
        matches!(
            (object.sym.as_str(), method.as_str()),
            ("Object", "keys" | "values" | "entries" | "hasOwn")
                | ("Array", "isArray" | "from")
                | ("JSON", "stringify")
                | ("Promise", "all" | "allSettled" | "any" | "race")
        ) && self.scopes.meaning(&object.sym).is_none()
    }

    /// Pushes the arguments and returns their number, or else pushes one array of them.
    fn arguments(&mut self, arguments: &[ExprOrSpread], using: Use, rejection_handler: Option<usize>) -> Option<u16> {
        let argc = u16::try_from(arguments.len()).ok().filter(|_| arguments.iter().all(|each| each.spread.is_none()));
        if argc.is_none() {
            self.array(arguments.iter().map(Some));
            return None;
        }
        for (index, ExprOrSpread { expr, .. }) in arguments.iter().enumerate() {
            let on_error = rejection_handler == Some(index);
            if on_error {
                self.named_value(expr, Naming { on_error, ..Naming::default() });
            } else {
                self.expression(expr, using);
            }
            self.tag_passed_print(expr, on_error);
        }
        argc
    }

    pub(super) fn construct(&mut self, new: &NewExpr) {
        self.expression(&new.callee, Use::Inspect);
        self.emit(Op::Dup);
        self.finish_construct(&new.callee, new.args.as_deref().unwrap_or_default());
    }

    /// `constructor new_target → object`
    fn finish_construct(&mut self, callee: &impl Spanned, arguments: &[ExprOrSpread]) {
        let site = self.call_site(callee, arguments);
        let op = match self.arguments(arguments, Use::Escape, None) {
            Some(argc) => Op::New { argc, site },
            None => Op::NewSpread(site),
        };
        self.emit(op);
    }

    fn super_call(&mut self, call: &CallExpr) {
        if self.frames[self.this_depth()].function.kind != FunctionKind::DerivedConstructor {
            self.reject("'super' keyword unexpected here".into(), span_of(&call.callee));
        }
        self.load_implicit(Implicit::Callee, Usage::READ);
        self.emit(Op::SuperConstructor);
        self.load_implicit(Implicit::NewTarget, Usage::READ);
        self.finish_construct(&call.callee, &call.args);

        let called = self.implicit_variable(Implicit::SuperCalled);
        self.load(called, Usage::READ);
        let first_time = self.jump_ahead(Op::JumpIfFalse);
        self.throw_error(ErrorKind::Reference, "Super constructor may only be called once");
        self.place(first_time);
        self.emit(Op::Bool(true));
        self.store(called, Usage::empty());

        let this = self.implicit_variable(Implicit::This);
        self.emit(Op::Dup);
        self.store(this, Usage::empty());
        self.initialize_instance();
    }

    fn dynamic_import(&mut self, call: &CallExpr) {
        match call.args.split_first() {
            Some((specifier, options)) => {
                self.expression(&specifier.expr, Use::Inspect);
                options.iter().for_each(|option| self.discard(&option.expr));
            }
            None => self.emit(Op::Undefined),
        }
        let site = self.call_site(&call.callee, &call.args);
        self.emit(Op::DynamicImport(site));
    }

    pub(super) fn tagged_template(&mut self, tagged: &TaggedTpl) {
        self.in_chain([Op::Undefined; 2], |this, chain| this.callee(&tagged.tag, chain));
        let site = self.site(span_of(&tagged.tag));
        self.mark_printing_call(site, &tagged.tag);
        self.template_strings(&tagged.tpl);
        self.emit(Op::TemplateObject(site));
        tagged.tpl.exprs.iter().for_each(|substitution| self.value(substitution));
        let count = tagged.tpl.exprs.len() + 1;
        match u16::try_from(count) {
            Ok(argc) => self.emit(Op::Call { argc, site }),
            Err(_) => self.emit_all([Op::NewArray(count as u32), Op::CallSpread(site)]),
        }
    }
}
