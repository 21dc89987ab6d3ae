//! A progress line for long runs on a terminal.

use std::convert::Infallible;
use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use crate::cli::tell;

const QUIET_START: Duration = Duration::from_millis(500);
const INTERVAL: Duration = Duration::from_millis(100);

/// Counts files until every sender of `finished` is gone, then erases the line.
pub fn show_until(finished: &Receiver<Infallible>, done: &AtomicUsize, total: usize) {
    if !io::stderr().is_terminal() {
        return;
    }
    let mut width = 0;
    while finished.recv_timeout(if width == 0 { QUIET_START } else { INTERVAL }) == Err(RecvTimeoutError::Timeout) {
        let line = format!("Checking: {} of {total} files", done.load(Ordering::Relaxed));
        width = line.len();
        tell(&format!("\r{line}"));
    }
    if width > 0 {
        tell(&format!("\r{:width$}\r", ""));
    }
}
