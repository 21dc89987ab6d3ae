//! Hints and hovers, as annotated source. A `//~` comment gives the hints of its line; a missing or extra one fails.

mod browser;
mod budgets;
mod changing_state;
mod functions;
mod hovers;
mod labels;
mod libraries;
mod node_modules;
mod node_streams;
mod queues;
mod repetition;
mod soundness;
mod test_runners;
mod vue;

use looplens_analysis::{FileKind, Hint, Options, Report, Request, STACK_SIZE, analyze};

const MARKER: &str = "//~";

fn on_big_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work).unwrap();
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn report(source: &str, kind: FileKind, options: &Options) -> Report {
    analyze(&Request::new(source, kind, options)).unwrap()
}

#[track_caller]
fn check(source: &str) {
    check_with(FileKind::Js, &Options::default(), source);
}

/// Also checks that each hint is the same when the analysis is focused on it.
#[track_caller]
fn check_with(kind: FileKind, options: &Options, source: &str) {
    let (hints, focused) = on_big_stack(|| {
        let hints = report(source, kind, options).hints;
        let focus_on = |hint: &Hint| {
            let options = Options { focus: Some(hint.call), ..options.clone() };
            report(source, kind, &options).hints.into_iter().find(|focused| focused.call == hint.call)
        };
        let focused: Vec<Hint> = hints.iter().filter_map(focus_on).collect();
        (hints, focused)
    });
    let (expected, found) = (annotate(source, None), annotate(source, Some(&hints)));
    assert!(expected == found, "expected:\n{expected}\nfound:\n{found}");
    assert_eq!(focused, hints, "a focus changed the hints");
}

/// The source with its markers respaced, or replaced by `hints`.
fn annotate(source: &str, hints: Option<&[Hint]>) -> String {
    let mut start = 0;
    let annotate_line = |line: &str| {
        let offsets = start..start + line.len() as u32;
        start = offsets.end;
        let (code, marked) = line.split_once(MARKER).unwrap_or((line, ""));
        let labels: Vec<&str> = match hints {
            Some(hints) => {
                hints.iter().filter(|hint| offsets.contains(&hint.offset)).map(|hint| &*hint.label).collect()
            }
            None => marked.split(MARKER).map(str::trim).filter(|label| !label.is_empty()).collect(),
        };
        [code.trim_end()].into_iter().chain(labels).collect::<Vec<_>>().join(&format!(" {MARKER} ")) + "\n"
    };
    source.split_inclusive('\n').map(annotate_line).collect()
}
