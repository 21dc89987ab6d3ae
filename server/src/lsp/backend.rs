//! Routes each LSP method to the module that answers it.

use std::sync::{Arc, OnceLock};

use looplens_analysis::{Error as AnalysisError, analyze};
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp::lsp_types::*;
use tower_lsp::{Client, LanguageServer};

use super::capabilities::Agreement;
use super::config::SECTION;
use super::snapshot::{Lane, Snapshot};
use super::workspace::Workspace;
use super::{actions, hints, order};
use crate::files::real_path;
use crate::loader::PACKAGES_FOLDER;
use crate::page;

/// LSP's code for a valid request that cannot be met.
const REQUEST_FAILED: ErrorCode = ErrorCode::ServerError(-32803);

pub struct Backend {
    client: Client,
    workspace: OnceLock<Arc<Workspace>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DocumentParams {
    text_document: TextDocumentIdentifier,
}

impl Backend {
    pub fn new(client: Client) -> Self {
        Self { client, workspace: OnceLock::new() }
    }

    pub async fn order(&self, params: DocumentParams) -> Result<Value> {
        self.describe(params, order::predicted_output).await
    }

    pub async fn page(&self, params: DocumentParams) -> Result<Value> {
        self.describe(params, |snapshot| Ok(json!({ "html": snapshot.with_request(&snapshot.options(), page::html)? })))
            .await
    }

    pub async fn steps(&self, params: DocumentParams) -> Result<Value> {
        self.describe(params, |snapshot| snapshot.with_request(&snapshot.options(), page::data)).await
    }

    /// Answers a request that the user made on purpose, and so says why when there is no answer.
    async fn describe(
        &self,
        params: DocumentParams,
        work: fn(&Snapshot) -> std::result::Result<Value, AnalysisError>,
    ) -> Result<Value> {
        let uri = params.text_document.uri;
        let answer = self.workspace().query(&uri, Lane::Details, move |snapshot| {
            work(snapshot).map_err(|error| match error {
                AnalysisError::Syntax { message, span } => {
                    format!("syntax error on line {}: {message}", snapshot.text.position(span.start).line + 1)
                }
                error => error.to_string(),
            })
        });
        let answer = answer.await?.unwrap_or_else(|| Err(format!("looplens has no analysis of {uri}")));
        answer.map_err(|message| Error { code: REQUEST_FAILED, message: message.into(), data: None })
    }

    fn workspace(&self) -> &Arc<Workspace> {
        self.workspace.get().expect("tower-lsp passes nothing on before `initialize`")
    }

    async fn pull_settings(&self) {
        let item = ConfigurationItem { scope_uri: None, section: Some(SECTION.to_owned()) };
        if self.workspace().agreement.serves_settings
            && let Ok(sections) = self.client.configuration(vec![item]).await
            && let Some(section) = sections.first().filter(|section| !section.is_null())
        {
            self.workspace().configure(section);
        }
    }
}

#[tower_lsp::async_trait]
impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let workspace = self.workspace.get_or_init(|| Workspace::new(self.client.clone(), Agreement::new(params)));
        let server_info =
            ServerInfo { name: "looplens".to_owned(), version: Some(env!("CARGO_PKG_VERSION").to_owned()) };
        Ok(InitializeResult { capabilities: workspace.agreement.server_capabilities(), server_info: Some(server_info) })
    }

    async fn initialized(&self, _: InitializedParams) {
        let registrations = self.workspace().agreement.registrations.clone();
        let register = async {
            if !registrations.is_empty()
                && let Err(error) = self.client.register_capability(registrations).await
            {
                self.client.log_message(MessageType::WARNING, format!("cannot watch for changes: {error}")).await;
            }
        };
        tokio::join!(self.pull_settings(), register);
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.workspace().open(params.text_document);
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.workspace().edit(&params.text_document.uri, params.text_document.version, &params.content_changes);
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.workspace().close(&params.text_document.uri).await;
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        match params.settings.get(SECTION) {
            Some(section) => self.workspace().configure(section),
            None => self.pull_settings().await,
        }
    }

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        let mut edited = Vec::new();
        for event in params.changes {
            let Ok(path) = event.uri.to_file_path() else { continue };
            if path.iter().any(|name| name == PACKAGES_FOLDER) {
                continue;
            }
            // A new or deleted file can change what any import names, and a JSON file how anything is run.
            if event.typ != FileChangeType::CHANGED || path.extension().is_some_and(|extension| extension == "json") {
                return self.workspace().renew(|open| open.document.path.is_some());
            }
            edited.push(real_path(&path));
        }
        self.workspace().renew(|open| edited.iter().any(|path| open.imports(path)));
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        let (workspace, uri, range) = (self.workspace(), &params.text_document.uri, params.range);
        if let Some(hints) = workspace.snapshot(uri).and_then(|snapshot| hints::at_once(&snapshot, range)) {
            return Ok(Some(hints));
        }
        Ok(workspace.query(uri, Lane::Hints, move |snapshot| hints::within(snapshot, range, analyze)).await?.flatten())
    }

    async fn inlay_hint_resolve(&self, mut hint: InlayHint) -> Result<InlayHint> {
        if let Some(Ok(hints::Origin(uri, version, offset))) = hint.data.as_ref().map(hints::Origin::deserialize) {
            let tooltip =
                self.workspace().query(&uri, Lane::Details, move |snapshot| hints::tooltip(snapshot, version, offset));
            hint.tooltip = tooltip.await?.flatten().map(InlayHintTooltip::MarkupContent);
        }
        Ok(hint)
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position_params;
        Ok(self
            .workspace()
            .query(&text_document.uri, Lane::Details, move |snapshot| hints::hover(snapshot, position))
            .await?
            .flatten())
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let CodeActionParams { text_document, range, context, .. } = params;
        self.workspace()
            .query(&text_document.uri, Lane::Whole, move |snapshot| actions::within(snapshot, range, &context))
            .await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        self.workspace().query(&params.text_document.uri, Lane::Whole, order::code_lenses).await
    }
}
