//! Parsing one script with swc.

use looplens_parser::{Exceeded, Grammar, Outcome, Refusal};
use swc_common::{BytePos, Spanned};
use swc_ecma_ast::{self as ast, ModuleItem};
use swc_ecma_parser::error::{Error as ParseError, SyntaxError};
use swc_ecma_parser::{EsSyntax, StringInput, Syntax, TsSyntax};
use swc_ecma_visit::{Visit, VisitWith};

use super::{Dialect, Script, is_module_syntax, markdown};
use crate::{Error, ModuleKind, Span};

/// swc reserves position 0 for code without a source.
const FIRST_POSITION: u32 = 1;

pub struct Parsed {
    pub(crate) items: Vec<ModuleItem>,
    pub script: Script,
    /// It imports or exports a value, awaits at its top level, or reads `import.meta`.
    pub has_module_syntax: bool,
    /// How much of [`Script::most_rework`] it took.
    pub(crate) rework: usize,
}

pub fn span_of(node: &impl Spanned) -> Span {
    let span = node.span();
    Span::new(span.lo.0.saturating_sub(FIRST_POSITION), span.hi.0.saturating_sub(FIRST_POSITION))
}

/// `text` is the whole file.
pub fn parse(text: &str, script: &Script) -> Result<Parsed, Error> {
    let code = markdown::unquoted(&text[script.span.range()], script.quote_depth);
    let code = code.strip_prefix('\u{feff}').unwrap_or(&code);
    let end = script.span.end + FIRST_POSITION;
    let input = StringInput::new(code, BytePos(end - code.len() as u32), BytePos(end));
    let grammar = match script.module_kind {
        Some(ModuleKind::Module) => Grammar::Module,
        // TypeScript compiles `import` and `export` for CommonJS too.
        Some(ModuleKind::Script) if script.dialect == Dialect::Js => Grammar::CommonJs,
        _ => Grammar::Either,
    };
    let Outcome { program, recovered, rework } =
        looplens_parser::parse(input, syntax(script.dialect), grammar, script.most_rework()).map_err(limit_error)?;
    let recovered = recovered.into_iter().filter(|error| stops_execution(error, text));
    if let Some(first) = recovered.chain(program.as_ref().err().cloned()).min_by_key(|error| error.span().lo) {
        return Err(syntax_error(&first, script.span));
    }

    let (items, has_module_syntax) = match program.map_err(|error| syntax_error(&error, script.span))? {
        ast::Program::Script(script) => (script.body.into_iter().map(ModuleItem::Stmt).collect(), false),
        ast::Program::Module(module) => {
            let has_module_syntax = uses_module_syntax(&module);
            (module.body, has_module_syntax)
        }
    };
    Ok(Parsed { items, script: *script, has_module_syntax, rework })
}

fn syntax(dialect: Dialect) -> Syntax {
    match dialect {
        Dialect::Js => Syntax::Es(EsSyntax {
            jsx: true,
            decorators: true,
            decorators_before_export: true,
            import_attributes: true,
            allow_return_outside_function: true,
            auto_accessors: true,
            explicit_resource_management: true,
            ..EsSyntax::default()
        }),
        _ => Syntax::Typescript(TsSyntax { tsx: dialect == Dialect::Tsx, decorators: true, ..TsSyntax::default() }),
    }
}

/// swc also objects to some code that runs: what TypeScript's checker dislikes, and `if (a) function f() {}`.
fn stops_execution(error: &ParseError, text: &str) -> bool {
    use SyntaxError::*;
    match error.kind() {
        DeclNotAllowed => text.get(span_of(error).range()) != Some("function"),
        ReturnNotAllowed | TS1015 | TS1029(..) | TS1047 | TS1056 | TS1096 | TS1196 | TS2703 | TS4112 => false,
        _ => true,
    }
}

fn limit_error(Refusal { exceeded, span }: Refusal) -> Error {
    match exceeded {
        Exceeded::Depth { limit } => Error::TooDeep { limit, span: span_of(&span) },
        Exceeded::Rework => Error::TooComplex { span: span_of(&span) },
    }
}

fn syntax_error(error: &ParseError, script: Span) -> Error {
    let span = span_of(error);
    let clamp = |offset: u32| offset.clamp(script.start, script.end);
    Error::Syntax { message: error.kind().msg().into_owned(), span: Span::new(clamp(span.start), clamp(span.end)) }
}

fn uses_module_syntax(module: &ast::Module) -> bool {
    module.body.iter().filter_map(ModuleItem::as_module_decl).any(is_module_syntax) || {
        let mut search = ModuleOnlyExpressions::default();
        module.visit_with(&mut search);
        search.found
    }
}

#[derive(Default)]
struct ModuleOnlyExpressions {
    in_function: bool,
    found: bool,
}

impl ModuleOnlyExpressions {
    fn enter_function(&mut self, function: &impl VisitWith<Self>) {
        let outer = std::mem::replace(&mut self.in_function, true);
        function.visit_children_with(self);
        self.in_function = outer;
    }
}

impl Visit for ModuleOnlyExpressions {
    fn visit_function(&mut self, function: &ast::Function) {
        self.enter_function(function);
    }

    fn visit_arrow_expr(&mut self, arrow: &ast::ArrowExpr) {
        self.enter_function(arrow);
    }

    fn visit_await_expr(&mut self, expression: &ast::AwaitExpr) {
        self.found |= !self.in_function;
        expression.visit_children_with(self);
    }

    fn visit_for_of_stmt(&mut self, statement: &ast::ForOfStmt) {
        self.found |= statement.is_await && !self.in_function;
        statement.visit_children_with(self);
    }

    fn visit_meta_prop_expr(&mut self, meta: &ast::MetaPropExpr) {
        self.found |= meta.kind == ast::MetaPropKind::ImportMeta;
    }
}
