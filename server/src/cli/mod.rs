//! The command line.

mod args;
mod check;
mod excerpt;
mod failure;
mod order;

use std::io::{self, BufWriter, ErrorKind, StdoutLock, Write};
use std::process::ExitCode;
use std::thread;

use anstream::AutoStream;
use clap::Parser;
use looplens_analysis::STACK_SIZE;

use self::args::Command;
use self::failure::Failure;

#[derive(Clone, Copy, PartialEq)]
enum Status {
    Clean = 0,
    Findings = 1,
    Failed = 2,
}

/// The command runs, and ends the process, on a thread that can analyse. On a snippet, handing work to that thread and
/// waiting for it to wind down would be a tenth of the whole time.
pub fn run() -> ExitCode {
    thread::scope(|scope| match spawn_analysis(scope, run_command) {
        Ok(command) => command.join().unwrap_or(ExitCode::from(Status::Failed as u8)),
        Err(failure) => exit_with(Err(failure)),
    })
}

fn run_command() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Lsp { .. } => match crate::lsp::run() {
            Ok(code) => return code,
            Err(error) => Err(Failure::new(format!("cannot start the server: {error}"))),
        },
        Command::Order(args) => order::run(&args),
        Command::Check(args) => check::run(&args),
    };
    exit_with(outcome)
}

fn exit_with(outcome: Result<Status, Failure>) -> ! {
    let status = outcome.unwrap_or_else(|failure| {
        failure.report();
        Status::Failed
    });
    std::process::exit(status as i32)
}

/// Starts a thread with the stack that the analysis needs.
fn spawn_analysis<'scope, T: Send + 'scope>(
    scope: &'scope thread::Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> Result<thread::ScopedJoinHandle<'scope, T>, Failure> {
    thread::Builder::new()
        .stack_size(STACK_SIZE)
        .spawn_scoped(scope, work)
        .map_err(|error| Failure::new(format!("cannot start a thread: {error}")))
}

/// Writes text whose styles reach only a terminal that wants them.
fn print_styled(text: &str) -> Result<(), Failure> {
    if AutoStream::choice(&io::stdout()) == anstream::ColorChoice::Never {
        // Stripping as it writes would make a system call for every line.
        return print_with(|out| write!(out, "{}", anstream::adapter::strip_str(text)));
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
