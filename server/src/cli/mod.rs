//! The command line.

mod args;
mod check;
mod excerpt;
mod failure;
mod order;

use std::io::{self, BufWriter, ErrorKind, StdoutLock, Write};
use std::panic::catch_unwind;
use std::process::ExitCode;

use anstream::adapter::strip_str;
use anstream::{AutoStream, ColorChoice};
use clap::Parser;
use looplens_analysis::STACK_SIZE;

use self::args::Command;
use self::failure::Failure;
use crate::lsp;

enum Status {
    Clean = 0,
    Findings = 1,
    Failed = 2,
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(status as u8)
    }
}

pub fn run() -> ExitCode {
    // A panic prints its own message.
    let outcome = catch_unwind(|| {
        // A thread with this stack would add a tenth to the time of a snippet.
        stacker::grow(STACK_SIZE, run_command).inspect_err(Failure::report).ok()
    });
    outcome.ok().flatten().unwrap_or(Status::Failed.into())
}

fn run_command() -> Result<ExitCode, Failure> {
    match Command::parse() {
        Command::Lsp { .. } => lsp::run().map_err(|error| Failure::new(format!("cannot start the server: {error}"))),
        Command::Order(args) => order::run(&args).map(ExitCode::from),
        Command::Check(args) => check::run(&args).map(ExitCode::from),
    }
}

/// Writes text whose styles reach only a terminal that wants them.
fn print_styled(text: &str) -> Result<(), Failure> {
    if AutoStream::choice(&io::stdout()) == ColorChoice::Never {
        // Stripping as it writes would make a system call for every line.
        return print_with(|out| write!(out, "{}", strip_str(text)));
    }
    written(anstream::stdout().write_all(text.as_bytes()))
}

fn print_with(write: impl FnOnce(&mut BufWriter<StdoutLock>) -> io::Result<()>) -> Result<(), Failure> {
    let mut out = BufWriter::with_capacity(64 * 1024, io::stdout().lock());
    written(write(&mut out).and_then(|()| out.flush()))
}

/// A reader that has seen enough, such as `head`, is no failure.
fn written(result: io::Result<()>) -> Result<(), Failure> {
    match result {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Failure::new(format!("cannot write the output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Writes to standard error. If that fails there is nowhere left to say so.
fn tell(text: &str) {
    let _ = anstream::stderr().write_all(text.as_bytes());
}
