//! Gives the analysis the user's own files, and nothing else.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use looplens_analysis::{FileKind, LoadedFile, Loader, MAX_FILE_SIZE, ModuleKind};
use oxc_resolver::{ResolveOptions, Resolver};
use serde::Deserialize;

use crate::files::{BOM, read_regular};

pub const PACKAGES_FOLDER: &str = "node_modules";

/// Finds the unsaved text of a file that is open in an editor.
type Buffers<'a> = &'a (dyn Fn(&Path) -> Option<Arc<str>> + Sync);

/// Remembers what it has seen of the folder tree, so it should not outlive a run or a request.
#[derive(Default)]
pub struct FileLoader<'a> {
    buffers: Option<Buffers<'a>>,
    /// Built on the first relative import: most snippets have none.
    resolver: OnceLock<Resolver>,
    package_types: Mutex<HashMap<PathBuf, Option<ModuleKind>>>,
}

impl<'a> FileLoader<'a> {
    pub fn with_buffers(buffers: Buffers<'a>) -> Self {
        Self { buffers: Some(buffers), ..Self::default() }
    }

    fn resolve(&self, folder: &Path, specifier: &str) -> Option<PathBuf> {
        if !matches!(specifier.split('/').next(), Some("." | "..")) {
            return None;
        }
        let resolution = self.resolver.get_or_init(new_resolver).resolve(folder, specifier).ok()?;
        // A bundler's `?raw` or `?worker` imports something other than the module.
        resolution.query().is_none().then(|| resolution.into_path_buf())
    }
}

impl Loader for FileLoader<'_> {
    fn load(&self, importer: &Path, specifier: &str) -> Option<LoadedFile> {
        let path = self.resolve(importer.parent()?, specifier)?;
        let is_container = matches!(FileKind::from_path(&path)?, FileKind::Html | FileKind::Vue | FileKind::Markdown);
        if is_container || enters_packages(importer, &path) {
            return None;
        }
        let text = match self.buffers.and_then(|buffer_of| buffer_of(&path)) {
            Some(text) => text,
            None => read_regular(&path).ok()?.into(),
        };
        (text.len() <= MAX_FILE_SIZE).then_some(LoadedFile { path, text })
    }

    fn package_type(&self, file: &Path) -> Option<ModuleKind> {
        let folder = file.parent()?;
        let mut known = self.package_types.lock().unwrap_or_else(PoisonError::into_inner);
        *known.entry(folder.to_owned()).or_insert_with(|| read_package_type(folder))
    }
}

fn new_resolver() -> Resolver {
    let strings = |items: &[&str]| items.iter().map(|&item| item.to_owned()).collect::<Vec<_>>();
    Resolver::new(ResolveOptions {
        // The last two are never read, but Node prefers them to a folder of the same name.
        extensions: strings(&[".js", ".ts", ".tsx", ".jsx", ".mjs", ".mts", ".cjs", ".cts", ".json", ".node"]),
        extension_alias: vec![
            (".js".to_owned(), strings(&[".js", ".ts", ".tsx"])),
            (".jsx".to_owned(), strings(&[".jsx", ".tsx"])),
            (".mjs".to_owned(), strings(&[".mjs", ".mts"])),
            (".cjs".to_owned(), strings(&[".cjs", ".cts"])),
        ],
        node_path: false,
        ..ResolveOptions::default()
    })
}

/// Whether the way from `importer` to `target` leads into `node_modules`.
fn enters_packages(importer: &Path, target: &Path) -> bool {
    let shared = importer.iter().zip(target).take_while(|(ours, theirs)| ours == theirs).count();
    target.iter().skip(shared.saturating_sub(1)).any(|name| name == PACKAGES_FOLDER)
}

fn read_package_type(folder: &Path) -> Option<ModuleKind> {
    #[derive(Deserialize)]
    struct Manifest {
        r#type: Option<String>,
    }

    let text = folder
        .ancestors()
        .take_while(|folder| !folder.ends_with(PACKAGES_FOLDER))
        .find_map(|folder| read_regular(&folder.join("package.json")).ok())?;
    match serde_json::from_str::<Manifest>(text.trim_start_matches(BOM)).ok()?.r#type?.as_str() {
        "module" => Some(ModuleKind::Module),
        "commonjs" => Some(ModuleKind::Script),
        _ => None,
    }
}
