//! Analysis on the thread that reads messages. For a snippet, waking a worker and being woken by it add about a third
//! to the time of the work.
//!
//! Every other message waits meanwhile, so whatever could be slow is given up and left to a worker.

use std::cell::Cell;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use looplens_analysis::{Error, LoadedFile, Loader, ModuleKind, Report, Request};

/// In bytes. Parsing cannot be interrupted.
const MAX_SNIPPET_SIZE: usize = 4096;

const PATIENCE: Duration = Duration::from_millis(2);

/// Whether a document's last hints were slow. Then the next are not attempted here, so it holds up the others only once.
#[derive(Default)]
pub struct Pace {
    was_slow: AtomicBool,
}

impl Pace {
    pub fn time<T>(&self, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        self.was_slow.store(start.elapsed() > PATIENCE, Ordering::Relaxed);
        result
    }

    pub fn invites_attempt(&self, text: &str) -> bool {
        // A sign of an import only spares a vain attempt: `NoImports` catches the rest.
        text.len() <= MAX_SNIPPET_SIZE && !self.was_slow.load(Ordering::Relaxed) && !text.contains("./")
    }
}

/// The same report as a worker's, or else [`Error::Cancelled`].
pub fn analyze(request: &Request) -> Result<Report, Error> {
    // A larger budget allows single steps of any length, such as building a huge string.
    if request.options.budget > 1 {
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
    fn only_a_snippet_that_was_quick_is_attempted() {
        let pace = Pace::default();
        assert!(pace.invites_attempt("console.log(1);"));
        assert!(!pace.invites_attempt(&" ".repeat(MAX_SNIPPET_SIZE + 1)));
        pace.time(|| std::thread::sleep(2 * PATIENCE));
        assert!(!pace.invites_attempt("console.log(1);"));
    }

    #[test]
    fn gives_up_whatever_could_be_slow() {
        assert!(gives_up("console.log(1); while (true) {}", 1));
        assert!(gives_up("console.log(require('./other.js'));", 1));
        assert!(gives_up("console.log(1);", 2));
    }
}
