//! Code actions: quick fixes, the ignore comment, and fixing a whole file.

use std::collections::HashMap;

use looplens_analysis::{Edit, Error, FileKind, Finding, Fix, Fixer, Request, Span, analyze, apply_edits};
use tower_lsp::lsp_types::{
    CodeAction, CodeActionContext, CodeActionKind, CodeActionOrCommand, CodeActionTriggerKind, DocumentChanges, OneOf,
    OptionalVersionedTextDocumentIdentifier, Range, TextDocumentEdit, WorkspaceEdit,
};

use super::snapshot::Snapshot;
use super::text::Splice;
use super::{diagnostics, messages};
use crate::files::BOM;
use crate::fix::Policy;

/// The second lets a user fix on save with looplens alone.
pub const FIX_ALL_KINDS: [CodeActionKind; 2] =
    [CodeActionKind::SOURCE_FIX_ALL, CodeActionKind::new("source.fixAll.looplens")];

/// Each costs several simulations, and a selection may cover a whole file.
const MAX_FINDINGS_PER_REQUEST: usize = 20;

pub fn within(snapshot: &Snapshot, range: Range, context: &CodeActionContext) -> Vec<CodeActionOrCommand> {
    let Ok(whole) = snapshot.whole() else { return Vec::new() };
    let is_wanted = |kind: &CodeActionKind| match &context.only {
        Some(only) => only.iter().any(|wanted| is_within(kind, wanted)),
        // Editors ask unprompted at every move of the cursor, and then show only quick fixes.
        None => *kind == CodeActionKind::QUICKFIX || context.trigger_kind != Some(CodeActionTriggerKind::AUTOMATIC),
    };
    let span = snapshot.text.span(range);
    let touched = whole.findings.iter().filter(|finding| finding.span.touches(span));
    let most = if is_wanted(&CodeActionKind::QUICKFIX) { MAX_FINDINGS_PER_REQUEST } else { 0 };
    let findings: Vec<Finding> = touched.take(most).cloned().collect();
    let fix_all_kind = FIX_ALL_KINDS.into_iter().find(is_wanted).filter(|_| !whole.findings.is_empty());
    if findings.is_empty() && fix_all_kind.is_none() {
        return Vec::new();
    }
    let actions = snapshot.with_request(&snapshot.pitfall_options(), |request| -> Result<_, Error> {
        let fixer = Fixer::new(request)?;
        let mut actions = Vec::new();
        for (finding, fixes) in findings.iter().zip(fixer.every_fix(&findings)?) {
            actions.extend(quick_fixes(snapshot, request, finding, fixes));
        }
        actions.extend(fix_all_kind.and_then(|kind| fix_all(snapshot, request, fixer, kind)));
        Ok(actions)
    });
    actions.unwrap_or_default().into_iter().map(CodeActionOrCommand::CodeAction).collect()
}

fn is_within(kind: &CodeActionKind, family: &CodeActionKind) -> bool {
    kind.as_str().strip_prefix(family.as_str()).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

fn quick_fixes(snapshot: &Snapshot, request: &Request, finding: &Finding, fixes: Vec<Fix>) -> Vec<CodeAction> {
    let quick_fix = |title, edits, is_preferred| CodeAction {
        diagnostics: Some(vec![diagnostics::of_finding(snapshot, finding)]),
        is_preferred: Some(is_preferred),
        ..action(snapshot, CodeActionKind::QUICKFIX, title, edits)
    };
    let fixes = fixes.into_iter().enumerate();
    let mut actions: Vec<_> = fixes.map(|(rank, fix)| quick_fix(fix.title, fix.edits, rank == 0 && fix.safe)).collect();
    if let Some(edit) = ignore_comment(snapshot, request, finding) {
        actions.push(quick_fix(messages::ignore_rule(request.options.locale, finding.rule), vec![edit], false));
    }
    actions
}

/// `None` where a line above would not be a comment, as in JSX or before a `<script>` tag.
fn ignore_comment(snapshot: &Snapshot, request: &Request, finding: &Finding) -> Option<Edit> {
    let line_span = snapshot.text.line_around(finding.span.start);
    let line = request.text[line_span.range()].trim_start_matches(BOM);
    let start = line_span.end - line.len() as u32;
    let is_margin =
        |character: char| character.is_whitespace() || (character == '>' && request.kind == FileKind::Markdown);
    let indent = &line[..line.len() - line.trim_start_matches(is_margin).len()];
    let line_end = match request.text.find(['\r', '\n']).map(|at| &request.text[at..]) {
        Some(rest) if rest.starts_with("\r\n") => "\r\n",
        Some(rest) => &rest[..1],
        None => "\n",
    };
    let text = format!("{indent}// looplens-ignore {}{line_end}", finding.rule);
    let span = Span::new(start, start);
    is_code_at(request, span, indent, finding).then_some(Edit { span, text })
}

/// Tries a line that is harmless in text and is never JavaScript. In code it leaves nothing to find.
fn is_code_at(request: &Request, place: Span, indent: &str, finding: &Finding) -> bool {
    let probe = Edit { span: place, text: format!("{indent}@@\n") };
    let moved = Splice { removed: place, inserted: probe.text.len() as u32 }.carry(finding.span);
    let report = analyze(&Request { text: &apply_edits(request.text, [&probe]), ..*request });
    !report.is_ok_and(|report| report.findings.iter().any(|left| Some(left.span) == moved))
}

fn fix_all(snapshot: &Snapshot, request: &Request, fixer: Fixer, kind: CodeActionKind) -> Option<CodeAction> {
    let policy = Policy { settings: &snapshot.settings(), allow_unsafe: false };
    let (fixed, _) = policy.fix_all(fixer).ok().filter(|&(_, applied)| applied > 0)?;
    let splice = Splice::between(request.text, fixed.text());
    let edit = Edit { span: splice.removed, text: fixed.text()[splice.added().range()].to_owned() };
    Some(action(snapshot, kind, messages::fix_all(request.options.locale).to_owned(), vec![edit]))
}

fn action(snapshot: &Snapshot, kind: CodeActionKind, title: String, edits: Vec<Edit>) -> CodeAction {
    let uri = snapshot.document.uri.clone();
    let edits = edits.into_iter().map(|edit| snapshot.text.text_edit(edit));
    let edit = if snapshot.document.agreement.takes_versioned_edits {
        let text_document = OptionalVersionedTextDocumentIdentifier::new(uri, snapshot.version);
        let change = TextDocumentEdit { text_document, edits: edits.map(OneOf::Left).collect() };
        WorkspaceEdit { document_changes: Some(DocumentChanges::Edits(vec![change])), ..WorkspaceEdit::default() }
    } else {
        WorkspaceEdit::new(HashMap::from([(uri, edits.collect())]))
    };
    CodeAction { title, kind: Some(kind), edit: Some(edit), ..CodeAction::default() }
}
