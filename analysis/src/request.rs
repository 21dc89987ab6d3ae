//! What a caller asks of the analysis.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Cache, Span};

/// One file to analyse. Every offset in the answer is a UTF-8 byte offset into `text`, BOM included.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub text: &'a str,
    pub kind: FileKind,
    /// `None` for standard input and untitled buffers, whose imports stay unseen.
    pub path: Option<&'a Path>,
    pub options: &'a Options,
    pub loader: &'a dyn Loader,
    /// Polled during simulation; once it is true, the call returns [`Error::Cancelled`](crate::Error::Cancelled).
    pub is_cancelled: &'a dyn Fn() -> bool,
    /// Spares parsing what earlier requests about this file have parsed.
    pub cache: Option<&'a Cache>,
}

impl<'a> Request<'a> {
    /// A request for text that has no place on disk.
    pub fn new(text: &'a str, kind: FileKind, options: &'a Options) -> Self {
        Self { text, kind, path: None, options, loader: &NoFiles, is_cancelled: &|| false, cache: None }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// Overrides everything, as `--host` does.
    pub host: Option<Host>,
    /// The editor's or project's setting, which a `// looplens: HOST` comment overrides.
    pub default_host: Option<Host>,
    pub vue: Option<VueVersion>,
    /// Overrides Node's rules for the module kind.
    pub module_kind: Option<ModuleKind>,
    /// Multiplies every budget.
    pub budget: u32,
    pub locale: Locale,
    pub hints: HintOptions,
    /// Look for pitfalls, which also simulates functions that never print.
    pub find_pitfalls: bool,
    /// With `find_pitfalls`: no timelines or hints are wanted, so only code that a rule could fire on is simulated.
    pub findings_only: bool,
    /// Only hints within this span are wanted. They equal those of a whole analysis.
    pub focus: Option<Span>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            host: None,
            default_host: None,
            vue: None,
            module_kind: None,
            budget: 1,
            locale: Locale::English,
            hints: HintOptions::default(),
            find_pitfalls: false,
            findings_only: false,
            focus: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HintOptions {
    /// Name the queue or the wait after the number.
    pub queues: bool,
    /// Show printed values where they add to what the source shows.
    pub values: bool,
    /// Hint a function's only print too.
    pub lone_logs: bool,
}

impl Default for HintOptions {
    fn default() -> Self {
        Self { queues: true, values: true, lone_logs: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Host {
    Node,
    Browser,
    Node10,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VueVersion {
    Two,
    Three,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ModuleKind {
    /// CommonJS in Node, a classic script in a browser.
    Script,
    Module,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Locale {
    English,
    SimplifiedChinese,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Js,
    Mjs,
    Cjs,
    Jsx,
    Ts,
    Mts,
    Cts,
    Tsx,
    Html,
    Vue,
    Markdown,
}

impl FileKind {
    /// Whether its scripts are in `<script>` elements.
    pub fn is_page(self) -> bool {
        matches!(self, Self::Html | Self::Vue)
    }

    /// Whether it holds scripts, rather than being one.
    pub fn is_container(self) -> bool {
        self.is_page() || self == Self::Markdown
    }

    /// Whether a path names a TypeScript declaration file, which never runs.
    pub fn is_declarations(path: &Path) -> bool {
        let name = path.as_os_str().as_encoded_bytes();
        [".d.ts", ".d.mts", ".d.cts"].iter().any(|ending| name.ends_with(ending.as_bytes()))
    }

    pub fn from_path(path: &Path) -> Option<Self> {
        Some(match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "js" => Self::Js,
            "mjs" => Self::Mjs,
            "cjs" => Self::Cjs,
            "jsx" => Self::Jsx,
            "ts" => Self::Ts,
            "mts" => Self::Mts,
            "cts" => Self::Cts,
            "tsx" => Self::Tsx,
            "html" | "htm" => Self::Html,
            "vue" => Self::Vue,
            "md" | "markdown" => Self::Markdown,
            _ => return None,
        })
    }
}

/// The analysis's only view of other files.
pub trait Loader {
    /// The user's own source file that a relative `specifier` names, or `None` to leave it unseen.
    fn load(&self, importer: &Path, specifier: &str) -> Option<LoadedFile>;

    /// The `type` field of the `package.json` nearest to `file`.
    fn package_type(&self, file: &Path) -> Option<ModuleKind>;
}

#[derive(Clone, Debug)]
pub struct LoadedFile {
    /// The same for every specifier that names this file.
    pub path: PathBuf,
    pub text: Arc<str>,
}

struct NoFiles;

impl Loader for NoFiles {
    fn load(&self, _: &Path, _: &str) -> Option<LoadedFile> {
        None
    }

    fn package_type(&self, _: &Path) -> Option<ModuleKind> {
        None
    }
}
