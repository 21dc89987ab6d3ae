//! `looplens check`: pitfalls in many files.

mod file;
mod progress;
mod sarif;
mod save;
mod walk;

use std::collections::HashSet;
use std::num::NonZero;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;

use looplens_analysis::STACK_SIZE;

use self::file::{Checked, Checker, Reported};
use self::walk::Target;
use super::args::{CheckArgs, Format};
use super::{Failure, Status, print_styled, print_with, tell};
use crate::terminal::{counted, write_json};

pub fn run(args: &CheckArgs) -> Result<Status, Failure> {
    let (targets, mut failures) = walk::find_targets(&args.paths);
    let mut findings = Vec::new();
    let (mut files, mut applied) = (0, 0);
    for outcome in check_all(args, &targets)? {
        match outcome {
            Ok(checked) => {
                files += 1;
                applied += checked.applied;
                findings.extend(checked.findings);
            }
            Err(failure) => failures.push(failure),
        }
    }

    match args.format {
        Format::Text => print_styled(&findings.iter().flat_map(|found| [&found.excerpt, "\n\n"]).collect::<String>())?,
        Format::Json => print_with(|out| write_json(out, &findings))?,
        Format::Sarif => print_with(|out| write_json(out, &sarif::log(&findings)))?,
    }
    // A bad project file fails every file under it in the same words.
    let mut seen = HashSet::new();
    failures.iter().filter(|&failure| seen.insert(failure)).for_each(Failure::report);
    if args.format == Format::Text {
        tell(&summary(args, &findings, files, applied, failures.len()));
    }

    Ok(match (failures.is_empty(), findings.is_empty()) {
        (false, _) => Status::Failed,
        (true, false) => Status::Findings,
        (true, true) => Status::Clean,
    })
}

/// Checks on every core. The outcomes are in the order of `targets`.
fn check_all(args: &CheckArgs, targets: &[Target]) -> Result<Vec<Result<Checked, Failure>>, Failure> {
    let checker = Checker::new(args);
    let outcomes: Vec<_> = targets.iter().map(|_| OnceLock::new()).collect();
    let (taken, done) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let work = || {
        loop {
            let index = taken.fetch_add(1, Ordering::Relaxed);
            let Some(target) = targets.get(index) else { break };
            outcomes[index].get_or_init(|| {
                catch_unwind(AssertUnwindSafe(|| checker.check(target)))
                    .unwrap_or_else(|_| Err(Failure::panicked(&target.name)))
            });
            done.fetch_add(1, Ordering::Relaxed);
        }
    };

    thread::scope(|scope| {
        let (running, finished) = mpsc::channel();
        for _ in 0..thread::available_parallelism().map_or(1, NonZero::get).min(targets.len()) {
            let running = running.clone();
            let worker = thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, move || {
                work();
                drop(running);
            });
            worker.map_err(|error| Failure::new(format!("cannot start a thread: {error}")))?;
        }
        drop(running);
        progress::show_until(&finished, &done, targets.len());
        Ok::<_, Failure>(())
    })?;
    Ok(outcomes.into_iter().filter_map(OnceLock::into_inner).collect())
}

fn summary(args: &CheckArgs, findings: &[Reported], files: usize, applied: usize, failed: usize) -> String {
    let found = match findings.len() {
        0 => "no problems".to_owned(),
        count => counted(count, "problem", "problems"),
    };
    let mut parts = vec![format!("Checked {}: {found}", counted(files, "file", "files"))];
    if applied > 0 {
        parts.push(format!("applied {}", counted(applied, "fix", "fixes")));
    }
    let fixable = findings.iter().filter(|finding| finding.fixable).count();
    if fixable > 0 {
        parts.push(format!("{fixable} fixable with --fix{}", if args.unsafe_fixes { " --unsafe-fixes" } else { "" }));
    }
    if failed > 0 {
        parts.push(format!("{failed} could not be checked"));
    }
    parts.join("; ") + ".\n"
}
