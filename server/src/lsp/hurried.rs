//! Analysis on the thread that reads messages. For a snippet, waking a worker and being woken by it add about a third
//! to the time of the work.
//!
//! Every other message waits meanwhile, so whatever could be slow is given up and left to a worker.

use std::cell::Cell;
use std::path::Path;
use std::time::{Duration, Instant};

use looplens_analysis::{Error, LoadedFile, Loader, ModuleKind, Report, Request};

/// In bytes. Parsing cannot be interrupted.
pub const MAX_SNIPPET_SIZE: usize = 4096;

const PATIENCE: Duration = Duration::from_millis(2);

/// The same report as a worker's, or else [`Error::Cancelled`].
pub fn analyze(request: &Request) -> Result<Report, Error> {
    // A larger budget allows single steps of any length, such as building a huge string.
    let has_long_steps = request.options.budget > 1;
    // This only spares a vain attempt: the loader catches the rest.
    let seems_to_import = request.text.contains("./");
    if has_long_steps || seems_to_import {
        return Err(Error::Cancelled);
    }
    let (deadline, gave_up) = (Instant::now() + PATIENCE, Cell::new(false));
    let is_cancelled = || {
        gave_up.set(gave_up.get() || Instant::now() > deadline);
        gave_up.get()
    };
    let loader = NoImports { real: request.loader, gave_up: &gave_up };
    // A worker may hold the cache's lock, and a snippet gains little from it.
    let hurried = Request { loader: &loader, is_cancelled: &is_cancelled, cache: None, ..*request };
    let report = looplens_analysis::analyze(&hurried);
    if gave_up.get() { Err(Error::Cancelled) } else { report }
}

/// Gives up at the first import, which can be of any size.
struct NoImports<'a> {
    real: &'a dyn Loader,
    gave_up: &'a Cell<bool>,
}

impl Loader for NoImports<'_> {
    fn load(&self, _: &Path, _: &str) -> Option<LoadedFile> {
        self.gave_up.set(true);
        None
    }

    fn package_type(&self, file: &Path) -> Option<ModuleKind> {
        self.real.package_type(file)
    }
}

#[cfg(test)]
mod tests {
    use looplens_analysis::{FileKind, Options, STACK_SIZE};

    use super::*;

    fn gives_up(text: &str, budget: u32) -> bool {
        let options = Options { budget, ..Options::default() };
        let request = Request { path: Some(Path::new("a.js")), ..Request::new(text, FileKind::Js, &options) };
        stacker::grow(STACK_SIZE, || matches!(analyze(&request), Err(Error::Cancelled)))
    }

    #[test]
    fn gives_up_whatever_could_be_slow() {
        assert!(gives_up("console.log(1); while (true) {}", 1));
        assert!(gives_up("console.log(require('..'));", 1));
        assert!(gives_up("console.log(1);", 2));
    }
}
