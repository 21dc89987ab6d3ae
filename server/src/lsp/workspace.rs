//! The open documents: keeps their snapshots current, and runs work on them.

use std::path::Path;
use std::sync::{Arc, Weak};
use std::time::Duration;

use dashmap::DashSet;
use looplens_analysis::Error;
use serde_json::Value;
use tokio::sync::{Notify, Semaphore, watch};
use tower_lsp::lsp_types::{MessageType, TextDocumentContentChangeEvent, TextDocumentItem, Url};
use tower_lsp::{Client, jsonrpc};

use super::capabilities::Agreement;
use super::config::Config;
use super::diagnostics::{self, Status, StatusParams};
use super::document::{Document, Documents, RecentCaches};
use super::snapshot::{Lane, Snapshot};
use crate::settings::Problems;

/// Lets the hints go first, and spares the whole analysis of a version that the next edit replaces at once.
const REVIEW_DELAY: Duration = Duration::from_millis(20);

/// Two, so that one runaway program does not hold back the diagnostics of other documents.
const CONCURRENT_REVIEWS: usize = 2;

pub struct Workspace {
    pub client: Client,
    pub agreement: Arc<Agreement>,
    config: watch::Sender<Arc<Config>>,
    documents: Arc<Documents>,
    caches: RecentCaches,
    reviews: Semaphore,
    /// Set off when results change although their document's text did not.
    outdated: Notify,
    notices_shown: DashSet<String>,
}

impl Workspace {
    pub fn new(client: Client, agreement: Agreement) -> Arc<Self> {
        let workspace = Arc::new(Self {
            client,
            agreement: agreement.into(),
            config: watch::Sender::default(),
            documents: Arc::default(),
            caches: RecentCaches::default(),
            reviews: Semaphore::new(CONCURRENT_REVIEWS),
            outdated: Notify::new(),
            notices_shown: DashSet::new(),
        });
        workspace.configure(&Value::Null);
        tokio::spawn(workspace.clone().request_refreshes());
        workspace
    }

    /// Takes the editor's whole section. What it leaves out falls back to the initialization options.
    pub fn configure(self: &Arc<Self>, section: &Value) {
        let (mut config, mut problems) = (Config::default(), Problems::default());
        config.update(&self.agreement.options, &mut problems);
        config.update(section, &mut problems);
        for problem in problems.0 {
            self.notify_once(format!("looplens ignores a setting: {problem}."));
        }
        if **self.config.borrow() != config {
            self.config.send_replace(config.into());
            self.renew(|_| true);
        }
    }

    pub fn open(self: &Arc<Self>, item: TextDocumentItem) {
        if let Some(document) =
            Document::new(item.uri, &item.language_id, self.agreement.clone(), self.documents.clone())
        {
            let snapshot = Snapshot::opened(document, item.version, &item.text, self.config.borrow().clone());
            self.renew_importers(&self.install(snapshot));
        }
    }

    pub fn edit(self: &Arc<Self>, uri: &Url, version: i32, changes: &[TextDocumentContentChangeEvent]) {
        if let Some(snapshot) = self.snapshot(uri) {
            self.caches.keep_for(&snapshot.document);
            self.renew_importers(&self.install(snapshot.edited(version, changes)));
        }
    }

    pub async fn close(self: &Arc<Self>, uri: &Url) {
        if let Some((uri, snapshot)) = self.documents.remove(uri) {
            snapshot.supersede();
            self.renew_importers(&snapshot);
            self.client.publish_diagnostics(uri, Vec::new(), None).await;
        }
    }

    /// Has the documents that `is_affected` picks analysed afresh.
    pub fn renew(self: &Arc<Self>, is_affected: impl Fn(&Snapshot) -> bool) {
        let affected: Vec<_> =
            self.documents.iter().filter(|open| is_affected(open)).map(|open| open.clone()).collect();
        for snapshot in affected {
            self.install(snapshot.renewed(self.config.borrow().clone()));
            self.outdated.notify_one();
        }
    }

    fn renew_importers(self: &Arc<Self>, changed: &Snapshot) {
        if let Some(path) = &changed.document.path {
            self.renew(|open| open.imports(path));
        }
    }

    pub fn snapshot(&self, uri: &Url) -> Option<Arc<Snapshot>> {
        self.documents.get(uri).map(|open| open.clone())
    }

    fn install(self: &Arc<Self>, snapshot: Snapshot) -> Arc<Snapshot> {
        let snapshot = Arc::new(snapshot);
        if let Some(replaced) = self.documents.insert(snapshot.document.uri.clone(), snapshot.clone()) {
            replaced.supersede();
        }
        tokio::spawn(self.clone().review(Arc::downgrade(&snapshot)));
        snapshot
    }

    /// Runs `work` on a worker, for the text as it is now. `None` for a document that is not open, or after a panic.
    pub async fn query<T: Send + 'static>(
        &self,
        uri: &Url,
        lane: Lane,
        work: impl Fn(&Snapshot) -> T + Clone + Send + 'static,
    ) -> jsonrpc::Result<Option<T>> {
        let Some(mut snapshot) = self.snapshot(uri) else { return Ok(None) };
        self.caches.keep_for(&snapshot.document);
        loop {
            let answer = self.on_worker(&snapshot, lane, work.clone()).await;
            if !snapshot.is_superseded() {
                return Ok(answer);
            }
            // New settings or imports leave the request's positions valid; new text does not.
            let renewed = self.snapshot(uri).filter(|current| Arc::ptr_eq(&current.text, &snapshot.text));
            snapshot = renewed.ok_or_else(jsonrpc::Error::content_modified)?;
        }
    }

    async fn on_worker<T: Send + 'static>(
        &self,
        snapshot: &Arc<Snapshot>,
        lane: Lane,
        work: impl FnOnce(&Snapshot) -> T + Send + 'static,
    ) -> Option<T> {
        let (shared, turn) = (snapshot.clone(), snapshot.take_turn(lane).await?);
        let worker = tokio::task::spawn_blocking(move || {
            // Held here, since a cancelled request does not stop its worker.
            let _turn = turn;
            (!shared.is_superseded()).then(|| work(&shared))
        });
        match worker.await {
            Ok(answer) => answer,
            Err(panic) => {
                let message = format!("looplens failed on {}; this is a bug: {panic}", snapshot.document.uri);
                self.client.log_message(MessageType::ERROR, message).await;
                None
            }
        }
    }

    /// Analyses a whole document and publishes what it finds.
    async fn review(self: Arc<Self>, snapshot: Weak<Snapshot>) {
        tokio::time::sleep(REVIEW_DELAY).await;
        let Some(snapshot) = snapshot.upgrade() else { return };
        // Hints that are under way need the processor more.
        drop(snapshot.take_turn(Lane::Hints).await);
        let _turn = self.reviews.acquire().await;
        let review = self.on_worker(&snapshot, Lane::Whole, |snapshot| {
            (diagnostics::of_document(snapshot), snapshot.whole().map(|whole| whole.host))
        });
        let review = review.await;
        if snapshot.is_superseded() {
            return;
        }

        let uri = &snapshot.document.uri;
        let (diagnostics, host) = review.unzip();
        if let Some(problem) = &snapshot.project().problem {
            self.notify_once(format!("looplens ignores what is wrong in {problem}."));
        }
        if let Some(Err(limit @ (Error::TooLarge { .. } | Error::TooDeep { .. } | Error::TooComplex { .. }))) = &host {
            let name = snapshot.document.path.as_deref().map(Path::to_string_lossy);
            self.notify_once(format!("looplens skips {}: {limit}.", name.as_deref().unwrap_or(uri.as_str())));
        }
        self.client.publish_diagnostics(uri.clone(), diagnostics.unwrap_or_default(), Some(snapshot.version)).await;
        if let Some(Ok(host)) = host.filter(|_| self.agreement.wants_status) {
            self.client.send_notification::<Status>(StatusParams { uri: uri.clone(), host }).await;
        }
    }

    /// Asks the client to fetch hints and lenses again, once for any number of changes since it was last asked.
    async fn request_refreshes(self: Arc<Self>) {
        loop {
            self.outdated.notified().await;
            // Neither waits for its reply: a client that gives none must still be asked the next time.
            let (for_hints, for_lenses) = (self.client.clone(), self.client.clone());
            if self.agreement.refreshes_hints {
                tokio::spawn(async move { for_hints.inlay_hint_refresh().await });
            }
            if self.agreement.refreshes_lenses && self.agreement.runs_commands {
                tokio::spawn(async move { for_lenses.code_lens_refresh().await });
            }
            tokio::time::sleep(REVIEW_DELAY).await;
        }
    }

    fn notify_once(&self, message: String) {
        if self.notices_shown.insert(message.clone()) {
            let client = self.client.clone();
            tokio::spawn(async move { client.show_message(MessageType::WARNING, message).await });
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::StreamExt;
    use tower_lsp::LspService;
    use tower_lsp::lsp_types::InitializeParams;

    use super::*;
    use crate::lsp::backend::Backend;

    #[tokio::test]
    async fn a_panic_is_logged_and_costs_one_answer() {
        let mut workspace = None;
        let (_service, mut to_client) = LspService::new(|client| {
            workspace = Some(Workspace::new(client.clone(), Agreement::new(InitializeParams::default())));
            Backend::new(client)
        });
        let (workspace, uri) = (workspace.unwrap(), Url::parse("untitled:a").unwrap());
        workspace.open(TextDocumentItem::new(uri.clone(), "javascript".to_owned(), 7, String::new()));

        let failing = workspace.query(&uri, Lane::Hints, |_| panic!("on purpose"));
        let (answer, logged) = tokio::join!(failing, to_client.next());

        assert_eq!(answer, Ok(None::<()>));
        assert!(logged.unwrap().params().unwrap()["message"].as_str().unwrap().contains("on purpose"));
        assert_eq!(workspace.query(&uri, Lane::Hints, |snapshot| snapshot.version).await, Ok(Some(7)));
    }
}
