//! Runs the examples in each rule's reference page, and in its page of further cases.
//!
//! Each fence is a program. A `//~ RULE` comment expects a finding on its line, and `//~ RULE: MESSAGE` its message
//! too; any other finding fails the test. A paragraph `**TITLE** (safe)` or `**TITLE** (unsafe)` makes the next fence
//! the result of that fix on the last program, and the paragraph `No fix.` expects that program to have none.
//! ``No fix titled `TITLE`.`` rules out one kind.

use std::path::Path;

use looplens_analysis::{FileKind, Fix, LineIndex, Options, RULES, Request, analyze};

use crate::{apply, findings, fixes_of, on_large_stack};

struct Example {
    /// Without its markers.
    text: String,
    kind: FileKind,
    markers: Vec<(u32, String)>,
}

impl Example {
    fn new(fence: &str) -> Self {
        let (language, code) = fence.split_once('\n').unwrap();
        let kind = FileKind::from_path(Path::new(&format!("example.{language}"))).unwrap();
        let mut example = Self { text: String::new(), kind, markers: Vec::new() };
        for (number, line) in (0..).zip(code.lines()) {
            let mut parts = line.split(" //~ ");
            example.text += parts.next().unwrap().trim_end();
            example.text.push('\n');
            example.markers.extend(parts.map(|marker| (number, marker.to_owned())));
        }
        example
    }

    fn check(&self) -> Result<(), String> {
        let report = |options: Options| analyze(&Request::new(&self.text, self.kind, &options)).unwrap();
        let (plain, observed) = (report(Options::default()), report(crate::options()));
        let (found, lines) = (observed.findings, LineIndex::new(&self.text));
        let shown: Vec<_> = found
            .iter()
            .map(|each| (lines.line_of(each.span.start), format!("{}: {}", each.rule, each.message)))
            .collect();
        let agrees = |(shown, marker): (&(u32, String), &(u32, String))| {
            shown == marker || (shown.0 == marker.0 && shown.1.starts_with(&format!("{}: ", marker.1)))
        };
        if shown.len() != self.markers.len() || !shown.iter().zip(&self.markers).all(agrees) {
            return Err(format!("found {shown:#?}"));
        }
        if (plain.hints, plain.timelines) != (observed.hints, observed.timelines) {
            return Err("looking for pitfalls changes the hints".to_owned());
        }
        let filtered = report(Options { findings_only: true, ..crate::options() }).findings;
        if filtered == found { Ok(()) } else { Err(format!("with findings only, found {filtered:#?}")) }
    }

    fn fixes(&self) -> Vec<Fix> {
        findings(&self.text, self.kind).iter().flat_map(|finding| fixes_of(&self.text, self.kind, finding)).collect()
    }

    fn check_fix(&self, heading: &str, expected: &Example) -> Result<(), String> {
        let describe = |fix: Fix| {
            (format!("**{}** ({})", fix.title, if fix.safe { "safe" } else { "unsafe" }), apply(&self.text, &fix))
        };
        let offered: Vec<_> = self.fixes().into_iter().map(describe).collect();
        let is_offered = offered.iter().any(|(title, text)| title == heading && *text == expected.text);
        if is_offered { Ok(()) } else { Err(format!("expected {heading}, but offered {offered:#?}")) }
    }
}

/// The start of the titles that the paragraph after a fence rules out.
fn refused_title(following: &str) -> Option<&str> {
    let rest = following.trim_start().strip_prefix("No fix")?;
    Some(rest.strip_prefix(" titled `").and_then(|title| title.split('`').next()).unwrap_or_default())
}

/// Returns how many findings the page shows.
fn run_page(path: &Path, failures: &mut Vec<String>) -> usize {
    let page = std::fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    let parts: Vec<&str> = page.split("```").collect();
    let mut program: Option<Example> = None;
    let mut shown = 0;
    for (position, fence) in parts.iter().enumerate().skip(1).step_by(2) {
        let (example, heading) =
            (Example::new(fence), parts[position - 1].trim_end().lines().last().unwrap_or_default());
        let mut result = match program.as_ref().filter(|_| heading.starts_with("**")) {
            Some(program) => program.check_fix(heading, &example),
            None => {
                shown += example.markers.len();
                program.insert(example).check()
            }
        };
        let program = program.as_ref().unwrap();
        if let Some(title) = refused_title(parts[position + 1])
            && program.fixes().iter().any(|fix| fix.title.starts_with(title))
        {
            result = Err(format!("offered {:#?}", program.fixes()));
        }
        failures.extend(result.err().map(|failure| format!("{}:\n{}{failure}\n", path.display(), program.text)));
    }
    shown
}

fn run_pages(folder: &str) {
    on_large_stack(|| {
        let mut failures = Vec::new();
        for rule in RULES {
            let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder).join(rule.id).with_extension("md");
            assert!(run_page(&path, &mut failures) > 0, "{} shows no finding", path.display());
        }
        assert!(failures.is_empty(), "{} failed:\n\n{}", failures.len(), failures.join("\n"));
    });
}

#[test]
fn reference_pages_are_true() {
    run_pages("../docs/rules");
}

#[test]
fn further_cases_hold() {
    run_pages("tests/rules/cases");
}

#[test]
fn the_index_lists_each_rule() {
    let index = include_str!("../../../docs/rules/README.md");
    for rule in RULES {
        let severity = format!("{:?}", rule.severity).to_lowercase();
        let row = format!("| [`{0}`]({0}.md) | {severity} | {1} |", rule.id, rule.summary);
        assert!(index.contains(&row), "missing: {row}");
    }
}
