//! The language server.
//!
//! One thread reads, writes and edits documents. Analysis runs on a worker, against an immutable
//! [`snapshot::Snapshot`], unless it is [`hurried`].

mod actions;
mod backend;
mod capabilities;
mod carried;
mod config;
mod diagnostics;
mod document;
mod hints;
mod hurried;
mod messages;
mod order;
mod snapshot;
mod stdio;
mod text;
mod transport;
mod workspace;

use std::io;
use std::process::ExitCode;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use looplens_analysis::STACK_SIZE;
use tower_lsp::LspService;

use self::backend::Backend;

/// A worker starts only when all others are busy. Each reserves [`STACK_SIZE`] of address space.
const MAX_WORKERS: usize = 12;

/// A worker caches built-ins, so it is worth keeping.
const WORKER_IDLE_LIFE: Duration = Duration::from_secs(24 * 60 * 60);

pub fn run() -> io::Result<ExitCode> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .thread_name("analysis")
        .thread_stack_size(STACK_SIZE)
        .thread_keep_alive(WORKER_IDLE_LIFE)
        .max_blocking_threads(MAX_WORKERS)
        .build()?;
    let (service, socket) = LspService::build(Backend::new)
        .custom_method("looplens/order", Backend::order)
        .custom_method("looplens/page", Backend::page)
        .custom_method("looplens/steps", Backend::steps)
        .finish();
    let code =
        runtime.block_on(async { Ok(transport::serve(stdio::input()?, stdio::output()?, service, socket).await) });
    runtime.shutdown_background();
    code
}

/// Goes on after a panic elsewhere, which should cost one analysis and no more.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
