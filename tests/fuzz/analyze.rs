//! Analyses any text as any kind of file. A panic, a stall, or an answer that points outside the text is a fault.
#![no_main]

use std::sync::LazyLock;
use std::sync::mpsc::{self, SyncSender};

use looplens_analysis::{FileKind, Fixer, Host, Options, Request, STACK_SIZE, Span, analyze, hover};

const KINDS: [FileKind; 8] = [
    FileKind::Js,
    FileKind::Js,
    FileKind::Mjs,
    FileKind::Ts,
    FileKind::Tsx,
    FileKind::Html,
    FileKind::Vue,
    FileKind::Markdown,
];
const HOSTS: [Option<Host>; 4] = [None, None, Some(Host::Browser), Some(Host::Node10)];

/// The fuzzer's own thread has too little stack.
static WORKER: LazyLock<SyncSender<(u8, String, SyncSender<()>)>> = LazyLock::new(|| {
    let (sender, inputs) = mpsc::sync_channel::<(u8, String, SyncSender<()>)>(0);
    let work = move || inputs.into_iter().for_each(|(selector, text, _done)| check(selector.into(), &text));
    std::thread::Builder::new().stack_size(STACK_SIZE).spawn(work).expect("a thread starts");
    sender
});

fn check(selector: usize, text: &str) {
    let options = Options { host: HOSTS[selector / 8 % 4], find_pitfalls: true, ..Options::default() };
    let request = Request::new(text, KINDS[selector % 8], &options);
    let Ok(report) = analyze(&request) else { return };
    let in_text = |span: Span| text.get(span.range()).is_some();
    assert!(report.hints.iter().all(|hint| in_text(hint.call) && text.is_char_boundary(hint.offset as usize)));
    assert!(report.findings.iter().all(|finding| in_text(finding.span)));
    for timeline in &report.timelines {
        let count = timeline.prints.len() as u32;
        assert!(
            timeline.prints.iter().all(|print| 1 <= print.first && print.first <= print.last && print.last <= count)
        );
    }
    if !report.findings.is_empty() {
        let fixes = Fixer::new(&request).and_then(|fixer| fixer.best_fixes(&report.findings, true));
        let fixes = fixes.expect("the text parsed before");
        assert!(fixes.iter().flatten().flat_map(|fix| &fix.edits).all(|edit| in_text(edit.span)));
    }
    if let Some(hint) = report.hints.first().filter(|_| selector >= 224) {
        hover(&request, hint.call.start).expect("the text parsed before");
    }
}

// The first byte chooses the kind of file and the host.
libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let Some((&selector, rest)) = data.split_first() {
        let (done, finished) = mpsc::sync_channel(0);
        WORKER.send((selector, String::from_utf8_lossy(rest).into_owned(), done)).expect("the worker is alive");
        finished.recv().expect_err("the worker only hangs up");
    }
});
