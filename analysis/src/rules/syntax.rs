//! The syntax tree and the bytecode around a finding, for writing its fixes.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;
use swc_common::Spanned;
use swc_ecma_ast::{CallExpr, ClassMember, Expr, ModuleItem, Prop, PropOrSpread, Stmt, VarDecl};
use swc_ecma_visit::{Visit, VisitWith};

use super::variables::Variables;
use crate::bytecode::{FunctionKind, Unit};
use crate::source::{Parsed, span_of};
use crate::span_index::SpanIndex;
use crate::{Edit, Locale, Request, Span};

/// One script. It serves all of the script's findings, so no question about one of them should search the whole.
pub(super) struct Syntax<'a> {
    pub text: &'a str,
    pub locale: Locale,
    pub unit: &'a Unit,
    parsed: &'a Parsed,
    /// The page's other scripts.
    neighbours: Vec<&'a Unit>,
    is_module: bool,
    functions: SpanIndex<u32>,
    variables: OnceCell<Variables>,
    words: OnceCell<FxHashSet<&'a str>>,
}

#[derive(Clone, Copy)]
pub(super) enum Node<'a> {
    Statement(&'a Stmt),
    /// The statements of a block, a function or a `case`.
    List(&'a [Stmt]),
    Declaration(&'a VarDecl),
    Expression(&'a Expr),
    Property(&'a Prop),
}

impl<'a> Syntax<'a> {
    pub fn new(
        request: &Request<'a>,
        parsed: &'a Parsed,
        unit: &'a Unit,
        neighbours: Vec<&'a Unit>,
        is_module: bool,
    ) -> Self {
        Self {
            text: request.text,
            locale: request.options.locale,
            unit,
            parsed,
            neighbours,
            is_module,
            functions: unit.functions.iter().map(|function| function.span).zip(0..).skip(1).collect(),
            variables: OnceCell::new(),
            words: OnceCell::new(),
        }
    }

    pub fn variables(&self) -> &Variables {
        self.variables.get_or_init(|| Variables::new(self.unit, &self.neighbours))
    }

    /// The function whose source is exactly this.
    pub fn function_at(&self, span: Span) -> Option<u32> {
        self.functions.around(span).next().filter(|(found, _)| *found == span).map(|(_, &index)| index)
    }

    /// As [`Unit::function_around`], without its search of the functions before.
    pub fn function_around(&self, span: Span) -> u32 {
        self.functions.around(span).find(|(found, _)| *found != span).map_or(0, |(_, &index)| index)
    }

    pub fn source(&self, span: Span) -> &str {
        &self.text[span.range()]
    }

    /// What `pick` makes of each node that touches `span`, outer nodes first.
    pub fn collect<T>(&self, span: Span, mut pick: impl FnMut(Node) -> Option<T>) -> Vec<T> {
        let mut picked = Vec::new();
        self.parsed.items.visit_with(&mut Walker { span, visit: &mut |node| picked.extend(pick(node)) });
        picked
    }

    pub fn statement<T>(&self, span: Span, pick: impl Fn(&Stmt) -> Option<T>) -> Option<T> {
        let pick = |node: Node| match node {
            Node::Statement(statement) if span_of(statement) == span => pick(statement),
            _ => None,
        };
        self.collect(span, pick).pop()
    }

    pub fn call<T>(&self, span: Span, pick: impl Fn(&CallExpr) -> Option<T>) -> Option<T> {
        let pick = |node: Node| match node {
            Node::Expression(Expr::Call(call)) if span_of(call) == span => pick(call),
            _ => None,
        };
        self.collect(span, pick).pop()
    }

    pub fn can_await(&self, span: Span) -> bool {
        let function = self.unit.function(self.function_around(span));
        function.is_async || (function.kind == FunctionKind::TopLevel && self.is_module)
    }

    /// Edits that await an expression, in parentheses where what follows would bind more tightly.
    pub fn awaiting(&self, span: Span) -> Option<Vec<Edit>> {
        let after = self.text[span.end as usize..].trim_start();
        let binds = after.starts_with(['.', '[', '(', '`']) || after.starts_with("?.") || after.starts_with("**");
        let edits = match binds {
            true if self.follows_open_statement(span.start) => {
                vec![insert(span.start, ";(await "), insert(span.end, ")")]
            }
            true => vec![insert(span.start, "(await "), insert(span.end, ")")],
            false => vec![insert(span.start, "await ")],
        };
        self.can_await(span).then_some(edits)
    }

    /// Whether a statement starts at `offset`, after one that has no semicolon and that a parenthesis might continue.
    fn follows_open_statement(&self, offset: u32) -> bool {
        let previous = |node: Node| match node {
            Node::List(list) => member_before(list, offset),
            _ => None,
        };
        let nested = self.collect(Span::new(offset, offset), previous).pop();
        nested
            .or_else(|| member_before(&self.parsed.items, offset))
            .is_some_and(|span| !self.source(span).ends_with(';'))
    }

    /// What goes between a new statement and the one at `offset`: its line end and indentation, or else a space.
    pub fn separator(&self, offset: u32) -> &str {
        let before = &self.text[..offset as usize];
        let line = before.trim_end_matches([' ', '\t', '>']);
        let rest = ["\r\n", "\n", "\r"].iter().find_map(|end| line.strip_suffix(end));
        rest.map_or(" ", |rest| &before[rest.len()..])
    }

    /// `stem`, numbered if the script uses that word already.
    pub fn fresh_name(&self, stem: &str) -> String {
        let script = &self.text[self.parsed.script.span.range()];
        let is_gap = |character: char| !character.is_alphanumeric() && character != '_' && character != '$';
        let words = self.words.get_or_init(|| script.split(is_gap).collect());
        let mut names = std::iter::once(stem.to_owned()).chain((2..).map(|number| format!("{stem}{number}")));
        names.find(|name| !words.contains(name.as_str())).unwrap_or_default()
    }

    /// An edit, unless it would remove a comment.
    pub fn replace(&self, span: Span, text: impl Into<String>) -> Option<Edit> {
        let old = self.source(span);
        (!old.contains("//") && !old.contains("/*")).then(|| Edit { span, text: text.into() })
    }
}

pub(super) fn insert(offset: u32, text: impl Into<String>) -> Edit {
    Edit { span: Span::new(offset, offset), text: text.into() }
}

/// The members of a list, which is in source order, that touch a span.
pub(super) fn touching<T: Spanned>(list: &[T], span: Span) -> &[T] {
    let rest = &list[list.partition_point(|member| span_of(member).end < span.start)..];
    &rest[..rest.partition_point(|member| span_of(member).start <= span.end)]
}

/// The member before the one that starts at `offset`.
fn member_before<T: Spanned>(list: &[T], offset: u32) -> Option<Span> {
    let position = list.binary_search_by_key(&offset, |member| span_of(member).start).ok()?;
    list[..position].last().map(span_of)
}

struct Walker<'v> {
    span: Span,
    visit: &'v mut dyn FnMut(Node),
}

impl Walker<'_> {
    fn enter<T: VisitWith<Self> + ?Sized>(&mut self, span: Span, node: Node, children: &T) {
        if span.touches(self.span) {
            (self.visit)(node);
            children.visit_children_with(self);
        }
    }
}

impl Visit for Walker<'_> {
    fn visit_stmt(&mut self, statement: &Stmt) {
        self.enter(span_of(statement), Node::Statement(statement), statement);
    }

    fn visit_stmts(&mut self, list: &[Stmt]) {
        if let (Some(first), Some(last)) = (list.first(), list.last()) {
            self.enter(Span::new(span_of(first).start, span_of(last).end), Node::List(list), touching(list, self.span));
        }
    }

    fn visit_module_items(&mut self, list: &[ModuleItem]) {
        touching(list, self.span).visit_children_with(self);
    }

    fn visit_class_members(&mut self, list: &[ClassMember]) {
        touching(list, self.span).visit_children_with(self);
    }

    fn visit_prop_or_spreads(&mut self, list: &[PropOrSpread]) {
        touching(list, self.span).visit_children_with(self);
    }

    fn visit_var_decl(&mut self, declaration: &VarDecl) {
        self.enter(span_of(declaration), Node::Declaration(declaration), declaration);
    }

    fn visit_expr(&mut self, expression: &Expr) {
        self.enter(span_of(expression), Node::Expression(expression), expression);
    }

    fn visit_prop(&mut self, property: &Prop) {
        self.enter(span_of(property), Node::Property(property), property);
    }
}
