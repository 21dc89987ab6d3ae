//! JSX elements.

use swc_atoms::{Atom, atom};
use swc_ecma_ast::*;

use super::Lowerer;
use super::expression::Use;
use super::variable::Implicit;
use crate::Span;
use crate::bytecode::Op;
use crate::source::span_of;

impl Lowerer {
    pub(super) fn jsx_element(&mut self, element: &JSXElement) {
        self.at(element, |this| {
            let name = &element.opening.name;
            match name {
                JSXElementName::Ident(tag) if is_host_tag(&tag.sym) => this.emit_named(Op::Const, &tag.sym),
                JSXElementName::Ident(component) => this.load_name(&component.sym, Use::Escape.usage()),
                JSXElementName::JSXMemberExpr(member) => this.jsx_member(member),
                JSXElementName::JSXNamespacedName(tag) => this.emit_named(Op::Const, &qualified(tag)),
            }
            this.emit(Op::NewObject);
            for attribute in &element.opening.attrs {
                match attribute {
                    JSXAttrOrSpread::JSXAttr(attribute) => this.jsx_attribute(attribute),
                    JSXAttrOrSpread::SpreadElement(spread) => this.spread_properties(&spread.expr),
                }
            }
            this.finish_element(&element.children, span_of(name));
        });
    }

    pub(super) fn jsx_fragment(&mut self, fragment: &JSXFragment) {
        self.at(fragment, |this| {
            this.emit_named(Op::Const, &atom!(""));
            this.emit(Op::NewObject);
            this.finish_element(&fragment.children, span_of(&fragment.opening));
        });
    }

    fn jsx_member(&mut self, member: &JSXMemberExpr) {
        match &member.obj {
            JSXObject::Ident(name) if name.sym == "this" => self.load_implicit(Implicit::This, Use::Inspect.usage()),
            JSXObject::Ident(name) => self.load_name(&name.sym, Use::Inspect.usage()),
            JSXObject::JSXMemberExpr(object) => self.jsx_member(object),
        }
        self.emit_named(Op::GetProp, &member.prop.sym);
    }

    fn jsx_attribute(&mut self, attribute: &JSXAttr) {
        let name = match &attribute.name {
            JSXAttrName::Ident(name) => name.sym.clone(),
            JSXAttrName::JSXNamespacedName(name) => qualified(name),
        };
        match &attribute.value {
            None => self.emit(Op::Bool(true)),
            Some(JSXAttrValue::Str(string)) => self.text(&string.value),
            Some(JSXAttrValue::JSXElement(element)) => self.jsx_element(element),
            Some(JSXAttrValue::JSXFragment(fragment)) => self.jsx_fragment(fragment),
            Some(JSXAttrValue::JSXExprContainer(container)) => match &container.expr {
                JSXExpr::Expr(value) => {
                    self.member_value(value, None, &name);
                    self.tag_passed_print(value, false);
                }
                JSXExpr::JSXEmptyExpr(_) => self.emit(Op::Undefined),
            },
        }
        self.emit_named(Op::InitProp, &name);
    }

    /// `type props → element`
    fn finish_element(&mut self, children: &[JSXElementChild], name: Span) {
        let has_spread = children.iter().any(|child| matches!(child, JSXElementChild::JSXSpreadChild(_)));
        if has_spread {
            self.emit(Op::NewArray(0));
        }
        let mut count = 0;
        for child in children {
            if let Some(append) = self.jsx_child(child) {
                count += 1;
                if has_spread {
                    self.emit(append);
                }
            }
        }
        if count > 1 && !has_spread {
            self.emit(Op::NewArray(count));
        }
        if count > 0 {
            self.emit_named(Op::InitProp, &atom!("children"));
        }
        let site = self.site(name);
        self.emit(Op::Jsx(site));
    }

    /// Pushes the child, unless it is blank, and returns the instruction that would add it to an array.
    fn jsx_child(&mut self, child: &JSXElementChild) -> Option<Op> {
        match child {
            JSXElementChild::JSXText(text) => {
                let text = Some(collapse_lines(&text.value.to_atom_lossy())).filter(|text| !text.is_empty())?;
                self.emit_named(Op::Const, &text.into());
            }
            JSXElementChild::JSXExprContainer(container) => match &container.expr {
                JSXExpr::Expr(value) => self.value(value),
                JSXExpr::JSXEmptyExpr(_) => return None,
            },
            JSXElementChild::JSXElement(element) => self.jsx_element(element),
            JSXElementChild::JSXFragment(fragment) => self.jsx_fragment(fragment),
            JSXElementChild::JSXSpreadChild(spread) => {
                self.expression(&spread.expr, Use::Inspect);
                return Some(Op::ArraySpread);
            }
        }
        Some(Op::ArrayPush)
    }
}

fn is_host_tag(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_lowercase()) || name.contains('-')
}

fn qualified(name: &JSXNamespacedName) -> Atom {
    format!("{}:{}", name.ns.sym, name.name.sym).into()
}

/// White space around a line end becomes one space between words, and nothing at either end.
fn collapse_lines(text: &str) -> String {
    const BLANK: [char; 2] = [' ', '\t'];
    let lines: Vec<&str> = text.split(['\n', '\r']).collect();
    let trimmed = lines.iter().enumerate().map(|(index, &line)| {
        let line = if index > 0 { line.trim_start_matches(BLANK) } else { line };
        if index + 1 < lines.len() { line.trim_end_matches(BLANK) } else { line }
    });
    trimmed.filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
}
