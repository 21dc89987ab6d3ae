//! What the server pushes after a whole analysis.

use looplens_analysis::{Error, Finding, Host, Severity};
use serde::{Deserialize, Serialize};
use tower_lsp::lsp_types::notification::Notification;
use tower_lsp::lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, Location, NumberOrString, Url,
};

use super::snapshot::Snapshot;

pub enum Status {}

impl Notification for Status {
    type Params = StatusParams;
    const METHOD: &'static str = "looplens/status";
}

#[derive(Serialize, Deserialize)]
pub struct StatusParams {
    pub uri: Url,
    pub host: Host,
}

/// A syntax error is left to the editor's own JavaScript support.
pub fn of_document(snapshot: &Snapshot) -> Vec<Diagnostic> {
    let findings = match snapshot.whole() {
        Ok(whole) => whole.findings.clone(),
        Err(Error::Syntax { .. }) => snapshot.earlier.findings.surviving(),
        Err(_) => return Vec::new(),
    };
    findings.iter().map(|finding| of_finding(snapshot, finding)).collect()
}

pub fn of_finding(snapshot: &Snapshot, finding: &Finding) -> Diagnostic {
    let related = finding.related.iter().map(|(span, message)| DiagnosticRelatedInformation {
        location: Location::new(snapshot.document.uri.clone(), snapshot.text.range(*span)),
        message: message.clone(),
    });
    Diagnostic {
        range: snapshot.text.range(finding.span),
        severity: Some(match finding.severity {
            Severity::Hint => DiagnosticSeverity::HINT,
            Severity::Warning => DiagnosticSeverity::WARNING,
            Severity::Error => DiagnosticSeverity::ERROR,
        }),
        code: Some(NumberOrString::String(finding.rule.to_owned())),
        source: Some("looplens".to_owned()),
        message: finding.message.clone(),
        related_information: (!finding.related.is_empty()).then(|| related.collect()),
        ..Diagnostic::default()
    }
}
