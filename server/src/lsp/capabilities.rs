//! What the client and the server agree on at the start.

use looplens_analysis::Locale;
use serde_json::{Value, json};
use tower_lsp::lsp_types::notification::{DidChangeConfiguration, DidChangeWatchedFiles, Notification};
use tower_lsp::lsp_types::*;

use super::actions::FIX_ALL_KINDS;
use super::text::Encoding;
use crate::project;

pub struct Agreement {
    pub encoding: Encoding,
    pub locale: Locale,
    /// The initialization options, on which later settings build.
    pub options: Value,
    pub wants_status: bool,
    pub runs_commands: bool,
    pub serves_settings: bool,
    pub takes_versioned_edits: bool,
    pub refreshes_hints: bool,
    pub refreshes_lenses: bool,
    pub registrations: Vec<Registration>,
}

impl Agreement {
    pub fn new(params: InitializeParams) -> Self {
        let options = params.initialization_options.unwrap_or_default();
        let encodings = params.capabilities.general.and_then(|general| general.position_encodings).unwrap_or_default();
        let workspace = params.capabilities.workspace.unwrap_or_default();
        Self {
            encoding: if encodings.contains(&PositionEncodingKind::UTF8) { Encoding::Utf8 } else { Encoding::Utf16 },
            locale: params.locale.as_deref().map_or(Locale::English, locale),
            wants_status: options["status"] == true,
            runs_commands: options["commands"] == true,
            options,
            registrations: registrations(&workspace),
            serves_settings: workspace.configuration == Some(true),
            takes_versioned_edits: workspace.workspace_edit.and_then(|edit| edit.document_changes) == Some(true),
            refreshes_hints: workspace.inlay_hint.and_then(|hints| hints.refresh_support) == Some(true),
            refreshes_lenses: workspace.code_lens.and_then(|lenses| lenses.refresh_support) == Some(true),
        }
    }

    pub fn server_capabilities(&self) -> ServerCapabilities {
        ServerCapabilities {
            position_encoding: Some(match self.encoding {
                Encoding::Utf8 => PositionEncodingKind::UTF8,
                Encoding::Utf16 => PositionEncodingKind::UTF16,
            }),
            text_document_sync: Some(TextDocumentSyncCapability::Options(TextDocumentSyncOptions {
                open_close: Some(true),
                change: Some(TextDocumentSyncKind::INCREMENTAL),
                ..Default::default()
            })),
            inlay_hint_provider: Some(OneOf::Right(InlayHintServerCapabilities::Options(InlayHintOptions {
                resolve_provider: Some(true),
                ..Default::default()
            }))),
            hover_provider: Some(true.into()),
            code_action_provider: Some(CodeActionProviderCapability::Options(CodeActionOptions {
                code_action_kinds: Some([CodeActionKind::QUICKFIX].into_iter().chain(FIX_ALL_KINDS).collect()),
                ..Default::default()
            })),
            code_lens_provider: self.runs_commands.then_some(CodeLensOptions { resolve_provider: Some(false) }),
            ..Default::default()
        }
    }
}

/// Reads both `zh-cn` and `zh_CN.UTF-8`.
fn locale(tag: &str) -> Locale {
    let tag = tag.to_ascii_lowercase();
    let mut parts = tag.split(['-', '_', '.']);
    match (parts.next(), parts.next()) {
        (Some("zh"), None | Some("cn" | "sg" | "hans")) => Locale::SimplifiedChinese,
        _ => Locale::English,
    }
}

fn registrations(workspace: &WorkspaceClientCapabilities) -> Vec<Registration> {
    let watchers = json!({ "watchers": [
        { "globPattern": "**/*.{js,mjs,cjs,jsx,ts,mts,cts,tsx}" },
        { "globPattern": "**/package.json" },
        { "globPattern": format!("**/{}", project::FILE_NAME) },
    ] });
    let files = workspace.did_change_watched_files.as_ref().and_then(|files| files.dynamic_registration);
    let settings = workspace.did_change_configuration.as_ref().and_then(|settings| settings.dynamic_registration);
    [(files, DidChangeWatchedFiles::METHOD, watchers), (settings, DidChangeConfiguration::METHOD, json!({}))]
        .into_iter()
        .filter(|(is_dynamic, ..)| *is_dynamic == Some(true))
        .map(|(_, method, options)| Registration {
            id: method.to_owned(),
            method: method.to_owned(),
            register_options: Some(options),
        })
        .collect()
}
