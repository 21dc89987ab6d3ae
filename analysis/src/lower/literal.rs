//! Literals: primitives, templates, arrays and objects.

use swc_atoms::{Atom, Wtf8Atom};
use swc_ecma_ast::*;

use super::Lowerer;
use super::expression::Use;
use super::function::Naming;
use super::syntax::{is_anonymous_function, key_name};
use crate::bytecode::{self, Constant, FunctionKind, Op};

/// Longer arrays are built an item at a time, to keep the operand stack small.
const MAX_ITEMS_ON_STACK: usize = 256;

impl Lowerer {
    pub(super) fn literal(&mut self, literal: &Lit) {
        match literal {
            Lit::Str(Str { value, .. }) | Lit::JSXText(JSXText { value, .. }) => self.text(value),
            Lit::Bool(boolean) => self.emit(Op::Bool(boolean.value)),
            Lit::Null(_) => self.emit(Op::Null),
            Lit::Num(number) => self.number(number.value),
            Lit::BigInt(integer) => self.big_integer(integer),
            Lit::Regex(regex) => {
                self.emit_named(Op::Const, &regex.exp);
                self.emit_named(Op::Const, &regex.flags);
                self.emit(Op::NewRegExp);
            }
        }
    }

    pub(super) fn text(&mut self, text: &Wtf8Atom) {
        match text.as_atom() {
            Some(text) => self.emit_named(Op::Const, text),
            None => self.emit(Op::Unknown),
        }
    }

    fn big_integer(&mut self, integer: &BigInt) {
        let constant = self.constant(Constant::BigInt(integer.value.clone()));
        self.emit(Op::Const(constant));
    }

    pub(super) fn template(&mut self, template: &Tpl) {
        let mut parts = 0;
        for (index, quasi) in template.quasis.iter().enumerate() {
            if !quasi.raw.is_empty() || template.exprs.is_empty() {
                self.cooked(quasi);
                parts += 1;
            }
            if let Some(substitution) = template.exprs.get(index) {
                self.expression(substitution, Use::Inspect);
                self.emit(Op::ToString);
                parts += 1;
            }
        }
        if parts > 1 {
            self.emit(Op::Concat(parts));
        }
    }

    fn cooked(&mut self, quasi: &TplElement) {
        match &quasi.cooked {
            _ if self.spans_margin(quasi) => self.emit(Op::Unknown),
            Some(text) => self.text(text),
            None => self.emit(Op::Undefined),
        }
    }

    fn raw(&mut self, quasi: &TplElement) {
        if self.spans_margin(quasi) {
            return self.emit(Op::Unknown);
        }
        self.emit_named(Op::Const, &quasi.raw.replace("\r\n", "\n").replace('\r', "\n").into());
    }

    /// A fence is parsed where it lies, so text over several lines takes in the margin.
    fn spans_margin(&self, quasi: &TplElement) -> bool {
        self.has_margin && quasi.raw.contains(['\n', '\r'])
    }

    /// `→ cooked raw`
    pub(super) fn template_strings(&mut self, template: &Tpl) {
        let gather = Op::NewArray(template.quasis.len() as u32);
        template.quasis.iter().for_each(|quasi| self.cooked(quasi));
        self.emit(gather);
        template.quasis.iter().for_each(|quasi| self.raw(quasi));
        self.emit(gather);
    }

    pub(super) fn array<'a>(&mut self, items: impl Iterator<Item = Option<&'a ExprOrSpread>> + Clone) {
        let is_single = |item: &Option<&ExprOrSpread>| item.is_none_or(|item| item.spread.is_none());
        let leading = items.clone().take(MAX_ITEMS_ON_STACK).take_while(is_single).count();
        let push = |this: &mut Self, item: Option<&ExprOrSpread>| match item {
            Some(item) => this.expression(&item.expr, if item.spread.is_some() { Use::Inspect } else { Use::Escape }),
            None => this.emit(Op::Hole),
        };
        items.clone().take(leading).for_each(|item| push(self, item));
        self.emit(Op::NewArray(leading as u32));
        for item in items.skip(leading) {
            push(self, item);
            self.emit(if is_single(&item) { Op::ArrayPush } else { Op::ArraySpread });
        }
    }

    /// `owner` is what the source calls the object.
    pub(super) fn object(&mut self, object: &ObjectLit, owner: Option<&Atom>) {
        self.emit(Op::NewObject);
        for property in &object.props {
            self.at(property, |this| match property {
                PropOrSpread::Spread(spread) => this.spread_properties(&spread.expr),
                PropOrSpread::Prop(property) => this.property(property, owner),
            });
        }
    }

    pub(super) fn spread_properties(&mut self, source: &Expr) {
        self.expression(source, Use::Inspect);
        self.emit(Op::SpreadObject);
    }

    fn property(&mut self, property: &Prop, owner: Option<&Atom>) {
        let (key, function, kind) = match property {
            Prop::KeyValue(KeyValueProp { key, value }) => return self.data_property(key, value, owner),
            Prop::Shorthand(name) => {
                self.load_name(&name.sym, Use::Escape.usage());
                return self.emit_named(Op::InitProp, &name.sym);
            }
            Prop::Assign(_) => return self.reject("Invalid shorthand property initializer".into(), self.span),
            Prop::Method(MethodProp { key, function, .. }) => (key, function, bytecode::MethodKind::Method),
            Prop::Getter(GetterProp { key, function, .. }) => (key, function, bytecode::MethodKind::Getter),
            Prop::Setter(SetterProp { key, function, .. }) => (key, function, bytecode::MethodKind::Setter),
        };
        self.key(key);
        self.method(function, key_name(key), owner);
        self.emit(Op::InitMethod { kind, enumerable: true });
    }

    /// A closure with the current span, so that its key is part of it.
    pub(super) fn method(&mut self, function: &Function, name: Option<&Atom>, owner: Option<&Atom>) {
        let naming = name.map_or_else(Naming::default, |name| Naming::member(owner, name));
        self.function(function, FunctionKind::Method, naming);
    }

    fn data_property(&mut self, key: &PropName, value: &Expr, owner: Option<&Atom>) {
        match key_name(key) {
            Some(name) if name == "__proto__" => {
                self.value(value);
                self.emit(Op::InitPrototype);
            }
            Some(name) => {
                self.member_value(value, owner, name);
                self.emit_named(Op::InitProp, name);
            }
            None => {
                self.key(key);
                self.keyed_value(value);
                self.emit(Op::InitElem);
            }
        }
    }

    pub(super) fn member_value(&mut self, value: &Expr, owner: Option<&Atom>, name: &Atom) {
        if Naming::applies_to(value) { self.named_value(value, Naming::member(owner, name)) } else { self.value(value) }
    }

    /// `key → key value`, naming an anonymous function after the key.
    pub(super) fn keyed_value(&mut self, value: &Expr) {
        self.named_value(value, Naming { after_key: is_anonymous_function(value), ..Naming::default() });
    }

    pub(super) fn key(&mut self, key: &PropName) {
        match key {
            PropName::Ident(name) => return self.emit_named(Op::Const, &name.sym),
            PropName::Str(string) => self.text(&string.value),
            PropName::Num(number) => self.number(number.value),
            PropName::BigInt(integer) => self.big_integer(integer),
            PropName::Computed(key) => self.expression(&key.expr, Use::Inspect),
        }
        self.emit(Op::ToKey);
    }
}
