//! What stays the same about a document from `didOpen` to `didClose`.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};

use dashmap::DashMap;
use looplens_analysis::{Cache, FileKind};
use tower_lsp::lsp_types::Url;

use super::capabilities::Agreement;
use super::hurried::Pace;
use super::lock;
use super::snapshot::Snapshot;
use crate::files::real_path;

/// The latest snapshot of each open document.
pub type Documents = DashMap<Url, Arc<Snapshot>>;

pub struct Document {
    pub uri: Url,
    /// `None` for an untitled buffer.
    pub path: Option<PathBuf>,
    pub kind: FileKind,
    pub agreement: Arc<Agreement>,
    pub pace: Pace,
    neighbours: Arc<Documents>,
    cache: Mutex<Weak<Cache>>,
}

impl Document {
    /// `None` for a document that holds no JavaScript.
    pub fn new(uri: Url, language_id: &str, agreement: Arc<Agreement>, neighbours: Arc<Documents>) -> Option<Self> {
        let kind = FileKind::from_path(Path::new(uri.path())).or_else(|| kind_of_language(language_id))?;
        let path = uri.to_file_path().ok().filter(|_| uri.scheme() == "file").map(|path| real_path(&path));
        Some(Self { uri, path, kind, agreement, pace: Pace::default(), neighbours, cache: Mutex::default() })
    }

    /// `None` unless [`RecentCaches`] keeps it.
    pub fn cache(&self) -> Option<Arc<Cache>> {
        lock(&self.cache).upgrade()
    }

    /// The editor's text of `file`, if it is open.
    pub fn neighbour_text(&self, file: &Path) -> Option<Arc<str>> {
        let open = self.neighbours.iter().find(|open| open.document.path.as_deref() == Some(file))?;
        Some(open.text.content().clone())
    }
}

/// Keeps alive the caches of the documents being worked on, the least recently used first.
#[derive(Default)]
pub struct RecentCaches(Mutex<Vec<Arc<Cache>>>);

impl RecentCaches {
    /// Lowered code is many times the size of its text.
    const CAPACITY: usize = 3;

    pub fn keep_for(&self, document: &Document) {
        let (mut recent, mut own) = (lock(&self.0), lock(&document.cache));
        let cache = own.upgrade().unwrap_or_default();
        *own = Arc::downgrade(&cache);
        recent.retain(|other| !Arc::ptr_eq(other, &cache));
        recent.push(cache);
        if recent.len() > Self::CAPACITY {
            recent.remove(0);
        }
    }
}

fn kind_of_language(language_id: &str) -> Option<FileKind> {
    Some(match language_id {
        "javascript" => FileKind::Js,
        "javascriptreact" | "jsx" => FileKind::Jsx,
        "typescript" => FileKind::Ts,
        "typescriptreact" | "tsx" => FileKind::Tsx,
        "html" => FileKind::Html,
        "vue" => FileKind::Vue,
        "markdown" => FileKind::Markdown,
        _ => return None,
    })
}
