//! One version of an open document, and what is known about it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use looplens_analysis::{
    Error, FileKind, Finding, Hint, Host, Options, Report, Request, Severity, Span, Timeline, analyze, source,
};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tower_lsp::lsp_types::TextDocumentContentChangeEvent;

use super::carried::Carried;
use super::config::Config;
use super::document::Document;
use super::lock;
use super::order::{Lens, lenses_of};
use super::text::Text;
use crate::loader::FileLoader;
use crate::project::Project;
use crate::settings::Settings;

/// The analysis itself, or its [hurried](super::hurried) form.
pub type Analyze = fn(&Request) -> Result<Report, Error>;

/// Replaced whenever the text, the settings or an imported file changes.
pub struct Snapshot {
    pub document: Arc<Document>,
    pub version: i32,
    pub text: Arc<Text>,
    pub config: Arc<Config>,
    pub earlier: Earlier,
    lanes: [Arc<Semaphore>; 3],
    superseded: AtomicBool,
    project: OnceLock<Project>,
    /// Noted as they are read, so that an analysis under way counts, and an import that does not parse.
    imports: Mutex<HashSet<PathBuf>>,
    /// The hints last asked for, and the span in which they are complete.
    focused: Mutex<Option<(Span, Arc<[Hint]>)>>,
    whole: OnceLock<Result<Whole, Error>>,
}

/// What the editor is shown of a whole analysis.
pub struct Whole {
    pub host: Host,
    pub hints: Arc<[Hint]>,
    pub findings: Arc<[Finding]>,
    pub lenses: Arc<[Lens]>,
}

/// The results of the last version that was analysed.
#[derive(Clone, Default)]
pub struct Earlier {
    pub hints: Carried<Hint>,
    pub findings: Carried<Finding>,
    pub lenses: Carried<Lens>,
}

/// Work on a snapshot takes turns within its lane, so that one slow document cannot occupy every worker.
#[derive(Clone, Copy)]
pub enum Lane {
    Hints,
    /// Hovers and the custom requests.
    Details,
    /// Whatever needs [`Snapshot::whole`].
    Whole,
}

const EVERYWHERE: Span = Span::new(0, u32::MAX);

impl Snapshot {
    pub fn opened(document: Document, version: i32, text: &str, config: Arc<Config>) -> Self {
        let text = Text::new(text, document.agreement.encoding);
        Self::new(document.into(), version, text.into(), config, Earlier::default())
    }

    pub fn edited(&self, version: i32, changes: &[TextDocumentContentChangeEvent]) -> Self {
        let (mut text, mut earlier) = (self.text.clone(), self.latest_results());
        for change in changes {
            let (changed, splice) = text.changed(change);
            text = changed.into();
            earlier.hints.follow(splice);
            earlier.findings.follow(splice);
            earlier.lenses.follow(splice);
        }
        Self::new(self.document.clone(), version, text, self.config.clone(), earlier)
    }

    /// The same text, to be analysed afresh.
    pub fn renewed(&self, config: Arc<Config>) -> Self {
        Self::new(self.document.clone(), self.version, self.text.clone(), config, self.latest_results())
    }

    fn new(document: Arc<Document>, version: i32, text: Arc<Text>, config: Arc<Config>, earlier: Earlier) -> Self {
        Self {
            document,
            version,
            text,
            config,
            earlier,
            lanes: std::array::from_fn(|_| Semaphore::new(1).into()),
            superseded: AtomicBool::new(false),
            project: OnceLock::new(),
            imports: Mutex::default(),
            focused: Mutex::default(),
            whole: OnceLock::new(),
        }
    }

    fn latest_results(&self) -> Earlier {
        if let Some(Ok(whole)) = self.whole.get() {
            let Whole { hints, findings, lenses, .. } = whole;
            return Earlier {
                hints: Carried::new(hints),
                findings: Carried::new(findings),
                lenses: Carried::new(lenses),
            };
        }
        let mut earlier = self.earlier.clone();
        if let Some((_, hints)) = &*lock(&self.focused) {
            earlier.hints = Carried::new(hints);
        }
        earlier
    }

    pub async fn take_turn(&self, lane: Lane) -> Option<OwnedSemaphorePermit> {
        self.lanes[lane as usize].clone().acquire_owned().await.ok()
    }

    /// Cancels every analysis of this snapshot.
    pub fn supersede(&self) {
        self.superseded.store(true, Ordering::Relaxed);
    }

    pub fn is_superseded(&self) -> bool {
        self.superseded.load(Ordering::Relaxed)
    }

    pub fn imports(&self, path: &Path) -> bool {
        lock(&self.imports).contains(path)
    }

    pub fn project(&self) -> &Project {
        let folder = self.document.path.as_deref().and_then(Path::parent);
        self.project.get_or_init(|| folder.map(Project::nearest).unwrap_or_default())
    }

    pub fn settings(&self) -> Settings {
        self.config.settings.over(self.project().settings.clone())
    }

    pub fn options(&self) -> Options {
        Options { locale: self.document.agreement.locale, hints: self.config.hints, ..self.settings().options() }
    }

    pub fn pitfall_options(&self) -> Options {
        Options { find_pitfalls: true, ..self.options() }
    }

    pub fn with_request<T>(&self, options: &Options, work: impl FnOnce(&Request) -> T) -> T {
        let cache = self.document.cache();
        let buffer_of = |file: &Path| {
            lock(&self.imports).insert(file.to_owned());
            self.document.neighbour_text(file)
        };
        work(&Request {
            text: self.text.content(),
            kind: self.document.kind,
            path: self.document.path.as_deref(),
            options,
            loader: &FileLoader::with_buffers(&buffer_of),
            is_cancelled: &|| self.is_superseded(),
            cache: cache.as_deref(),
        })
    }

    /// At least the hints within `span`. Never waits for the whole analysis.
    pub fn hints(&self, span: Span, analyze: Analyze) -> Result<Arc<[Hint]>, Error> {
        if self.whole.get().is_some() {
            return Ok(self.whole()?.hints.clone());
        }
        if let Some((_, hints)) = lock(&self.focused).as_ref().filter(|(covered, _)| covered.contains(span)) {
            return Ok(hints.clone());
        }
        let focus = Some(span).filter(|span| span.range().len() < self.text.content().len());
        let report = self.document.pace.time(|| self.with_request(&Options { focus, ..self.options() }, analyze))?;
        let hints = self.with_unparsed_fences(report.hints, &report.timelines);
        *lock(&self.focused) = Some((if report.whole { EVERYWHERE } else { span }, hints.clone()));
        Ok(hints)
    }

    pub fn whole(&self) -> Result<&Whole, Error> {
        let whole = self.whole.get_or_init(|| {
            let report = self.with_request(&self.pitfall_options(), analyze)?;
            Ok(Whole {
                host: report.host,
                lenses: lenses_of(&report.timelines),
                hints: self.with_unparsed_fences(report.hints, &report.timelines),
                findings: self.settings().select(report.findings, Severity::Hint).into(),
            })
        });
        whole.as_ref().map_err(Error::clone)
    }

    /// A fence that does not parse is no error and has no timeline. It keeps its earlier hints, as a file would.
    fn with_unparsed_fences(&self, mut hints: Vec<Hint>, timelines: &[Timeline]) -> Arc<[Hint]> {
        if self.document.kind == FileKind::Markdown {
            let parsed: HashSet<Span> = timelines.iter().map(|timeline| timeline.span).collect();
            let fences = source::programs(self.text.content(), FileKind::Markdown).unwrap_or_default();
            let earlier = self.earlier.hints.surviving();
            let is_unparsed = |hint: &&Hint| {
                let fence = fences.get(fences.partition_point(|fence| fence.span.end < hint.call.end));
                fence.is_some_and(|fence| fence.span.contains(hint.call) && !parsed.contains(&fence.span))
            };
            hints.extend(earlier.iter().filter(is_unparsed).cloned());
            hints.sort_by_key(|hint| hint.offset);
        }
        hints.into()
    }
}
