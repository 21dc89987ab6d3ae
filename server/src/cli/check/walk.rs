//! Finds the files that the command line names.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use ignore::{DirEntry, WalkBuilder, WalkState};
use looplens_analysis::FileKind;

use crate::cli::Failure;
use crate::cli::args::kind_of_named_file;
use crate::files::real_path;
use crate::loader::PACKAGES_FOLDER;

pub struct Target {
    /// As the user would write it.
    pub name: String,
    /// Absolute, with no symbolic link in it.
    pub path: PathBuf,
    pub kind: FileKind,
}

/// Each file once, sorted by name.
pub fn find_targets(paths: &[PathBuf]) -> (Vec<Target>, Vec<Failure>) {
    let (mut targets, mut failures) = (Vec::new(), Vec::new());
    for path in paths {
        let name = path.display().to_string();
        match (fs::metadata(path), kind_of_named_file(path)) {
            (Err(error), _) => failures.push(Failure::unreadable(&name, error)),
            (Ok(metadata), _) if metadata.is_dir() => walk(path, &mut targets, &mut failures),
            (Ok(_), Some(kind)) => targets.push(Target { name, path: real_path(path), kind }),
            (Ok(_), None) => failures.push(Failure::unknown_kind(&name)),
        }
    }
    targets.sort_by(|a, b| a.name.cmp(&b.name));
    let mut seen = HashSet::new();
    targets.retain(|target| seen.insert(target.path.clone()));
    (targets, failures)
}

fn walk(root: &Path, targets: &mut Vec<Target>, failures: &mut Vec<Failure>) {
    let real_root = real_path(root);
    // The project's `.gitignore` says nothing about a package that the user asks for by name.
    let is_package = real_root.iter().any(|name| name == PACKAGES_FOLDER);
    let (sender, entries) = mpsc::channel();
    WalkBuilder::new(root)
        .require_git(false)
        .parents(!is_package)
        .filter_entry(|entry| entry.file_name() != PACKAGES_FOLDER)
        .build_parallel()
        .run(|| {
            Box::new(|entry| match sender.send(entry) {
                Ok(()) => WalkState::Continue,
                Err(_) => WalkState::Quit,
            })
        });

    let mut errors = Vec::new();
    for entry in entries.try_iter() {
        match entry {
            Ok(entry) => targets.extend(target(&entry, root, &real_root)),
            Err(error) if error.is_io() => errors.push(error.to_string()),
            // Git, too, passes over a pattern that it cannot read.
            Err(_) => {}
        }
    }
    errors.sort();
    failures.extend(errors.iter().map(Failure::new));
}

fn target(entry: &DirEntry, root: &Path, real_root: &Path) -> Option<Target> {
    let found = entry.path();
    let kind = FileKind::from_path(found).filter(|_| !FileKind::is_declarations(found))?;
    let path = if entry.path_is_symlink() {
        found.is_file().then(|| real_path(found))?
    } else {
        entry.file_type()?.is_file().then_some(real_root.join(found.strip_prefix(root).ok()?))?
    };
    Some(Target { name: found.strip_prefix(".").unwrap_or(found).display().to_string(), path, kind })
}
