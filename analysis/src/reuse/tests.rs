use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::Path;

use fastrand::Rng;

use super::*;
use crate::{FileKind, LoadedFile, Loader, Options, Request, STACK_SIZE, analyze};

const SCRIPT: &str = include_str!("programs/script.txt");
const MODULE: &str = include_str!("programs/module.txt");
const TYPED: &str = include_str!("programs/typed.txt");
const FLAT: &str = include_str!("programs/flat.txt");

/// What an edit inserts, one a line.
const PIECES: &str = include_str!("programs/pieces.txt");
const OPERANDS: &str = include_str!("programs/operands.txt");

/// Debug builds of swc fail these on some code that the end of the file cuts short.
const SWC_ASSERTIONS: [&str; 2] = ["parser should not call peek()", "self.cur() != Token::Eof"];

/// One script, lowered with a cache after each edit and compared with a fresh lowering.
struct Editor {
    cache: Cache,
    kind: FileKind,
    assumed: ModuleKind,
    goal: Goal,
}

#[derive(Debug, PartialEq)]
enum Outcome {
    Reused,
    Parsed,
    Refused,
}

impl Editor {
    fn new(kind: FileKind, assumed: ModuleKind, goal: Goal) -> Self {
        Self { cache: Cache::default(), kind, assumed, goal }
    }

    fn show(&self, text: &str) -> Outcome {
        catch_unwind(AssertUnwindSafe(|| self.compare(text))).unwrap_or_else(|panic| {
            let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            let is_from_swc = message.is_some_and(|message| SWC_ASSERTIONS.iter().any(|it| message.contains(it)));
            if is_from_swc { Outcome::Refused } else { resume_unwind(panic) }
        })
    }

    fn compare(&self, text: &str) -> Outcome {
        let Some(&script) = source::programs(text, self.kind).unwrap()[0].scripts.first() else {
            return Outcome::Refused;
        };
        let mut reader = Reader::new(text, script, self.assumed, Some((&self.cache, Place::Own(0))));
        let cached = reader.lower(self.goal);
        let fresh = Reader::new(text, script, self.assumed, None).lower(self.goal);
        let dump = |result: &Result<Lowered, Error>| format!("{:?}", result.as_ref().map(|it| (it.goal, &it.unit)));
        let (got, wanted) = (dump(&cached), dump(&fresh));
        let difference = got.split(", ").zip(wanted.split(", ")).find(|(got, wanted)| got != wanted);
        assert!(got == wanted, "{difference:?} in\n{text}");
        match cached {
            Ok(lowered) if lowered.unit.early_error.is_some() => Outcome::Refused,
            Ok(_) if reader.parsed.is_none() => Outcome::Reused,
            Ok(_) => Outcome::Parsed,
            Err(_) => Outcome::Refused,
        }
    }
}

fn edit(text: &str, rng: &mut Rng) -> String {
    let statement_ends: Vec<usize> = text.match_indices([';', '{']).map(|(at, _)| at + 1).collect();
    let anywhere = text.floor_char_boundary(rng.usize(..text.len()));
    let between_statements = rng.choice(&statement_ends).map_or(0, |&at| at);
    let piece = rng.choice(PIECES.lines().collect::<Vec<_>>()).unwrap();
    let (range, inserted) = match rng.u8(..10) {
        0 => (anywhere..text.ceil_char_boundary(anywhere + rng.usize(1..4)), ""),
        1 => (anywhere..anywhere, piece),
        2 | 3 => {
            (anywhere..anywhere, rng.choice(["x", " ", "\n", "é", "字", "}", "{", "`", "/*", "//", "\""]).unwrap())
        }
        4 | 5 => {
            let next = statement_ends.iter().find(|&&at| at > between_statements);
            (between_statements..*next.unwrap_or(&text.len()), "")
        }
        _ => (between_statements..between_statements, piece),
    };
    [&text[..range.start], inserted, &text[range.end..]].concat()
}

/// Mostly adds or removes an argument of a call.
fn edit_arguments(text: &str, rng: &mut Rng) -> String {
    let at = rng.choice(text.match_indices('(').map(|(at, _)| at + 1).collect::<Vec<_>>()).unwrap();
    let (before, after) = text.split_at(at);
    match rng.u8(..10) {
        0 | 1 => edit(text, rng),
        2..5 => [before, after.split_once(", ").map_or(after, |(_, rest)| rest)].concat(),
        _ => [before, rng.choice(OPERANDS.lines().collect::<Vec<_>>()).unwrap(), ", ", after].concat(),
    }
}

fn on_large_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(STACK_SIZE).spawn(test).unwrap().join().unwrap();
}

fn check_random_edits(original: String, editor: Editor) {
    check_edits(original, editor, edit);
}

/// `LOOPLENS_ROUNDS` lengthens the search.
fn check_edits(original: String, editor: Editor, edit: fn(&str, &mut Rng) -> String) {
    let rounds = std::env::var("LOOPLENS_ROUNDS").map_or(12, |rounds| rounds.parse().unwrap());
    on_large_stack(move || {
        let (mut reused, mut valid) = (0, 0);
        for seed in 0..rounds {
            let (mut rng, mut text) = (Rng::with_seed(seed), original.clone());
            assert_ne!(editor.show(&text), Outcome::Refused);
            for _ in 0..25 {
                let edited = edit(&text, &mut rng);
                let outcome = editor.show(&edited);
                if outcome != Outcome::Refused && edited != text {
                    reused += usize::from(outcome == Outcome::Reused);
                    valid += 1;
                    text = edited;
                }
            }
        }
        assert!(reused * 5 > valid, "only {reused} of {valid} edits were reused");
    });
}

#[test]
fn edits_of_a_commonjs_file_equal_fresh_lowerings() {
    let text = format!("\u{feff}{}", SCRIPT.replace('\n', "\r\n"));
    check_random_edits(text, Editor::new(FileKind::Js, ModuleKind::Script, Goal::CommonJs));
}

#[test]
fn edits_of_a_strict_file_equal_fresh_lowerings() {
    let text = format!("#!/usr/bin/env node\n'use strict'\n{SCRIPT}");
    check_random_edits(text, Editor::new(FileKind::Cjs, ModuleKind::Script, Goal::CommonJs));
}

#[test]
fn edits_in_a_package_of_modules_equal_fresh_lowerings() {
    check_random_edits(SCRIPT.into(), Editor::new(FileKind::Js, ModuleKind::Module, Goal::CommonJs));
}

#[test]
fn edits_of_a_page_equal_fresh_lowerings() {
    let text = format!("<title>页面</title>\n<script>\n{SCRIPT}</script>\n<p>After</p>");
    check_random_edits(text, Editor::new(FileKind::Html, ModuleKind::Script, Goal::Classic));
}

#[test]
fn edits_of_a_module_equal_fresh_lowerings() {
    check_random_edits(MODULE.into(), Editor::new(FileKind::Jsx, ModuleKind::Script, Goal::CommonJs));
}

#[test]
fn edits_of_typescript_equal_fresh_lowerings() {
    check_random_edits(TYPED.into(), Editor::new(FileKind::Ts, ModuleKind::Script, Goal::CommonJs));
}

#[test]
fn edits_of_a_component_equal_fresh_lowerings() {
    let text = format!("<template><p /></template>\n<script lang=\"ts\">\n{TYPED}</script>");
    check_random_edits(text, Editor::new(FileKind::Vue, ModuleKind::Module, Goal::Classic));
}

#[test]
fn edits_of_top_level_statements_equal_fresh_lowerings() {
    check_edits(FLAT.into(), Editor::new(FileKind::Js, ModuleKind::Script, Goal::CommonJs), edit_arguments);
    let page = format!("<p>é</p><script>{FLAT}</script>");
    check_edits(page, Editor::new(FileKind::Html, ModuleKind::Script, Goal::Classic), edit_arguments);
    let module = FLAT.replace(r#"const db = require("db"),"#, r#"import db from "db"; export const"#);
    check_edits(module, Editor::new(FileKind::Tsx, ModuleKind::Module, Goal::CommonJs), edit_arguments);
}

#[test]
fn editing_a_route_does_not_parse_the_file() {
    on_large_stack(|| {
        let editor = Editor::new(FileKind::Js, ModuleKind::Script, Goal::CommonJs);
        assert_eq!(editor.show(SCRIPT), Outcome::Parsed);
        assert_eq!(editor.show(&SCRIPT.replace(r#""/items","#, r#""/items/:id", guard("admin"),"#)), Outcome::Reused);
    });
}

#[test]
fn typing_a_statement_never_parses_valid_code_afresh() {
    on_large_stack(|| {
        let editor = Editor::new(FileKind::Js, ModuleKind::Script, Goal::CommonJs);
        assert_eq!(editor.show(SCRIPT), Outcome::Parsed);
        assert_eq!(editor.show(SCRIPT), Outcome::Reused);
        let (before, after) = SCRIPT.split_once("/* here */").unwrap();
        let statement = "const timer = setTimeout(() => { console.log(request.id, 'é'); }, 10);";
        let typed = statement.char_indices().map(|(at, _)| &statement[..at]).chain([statement]);
        let outcomes: Vec<_> = typed.map(|typed| editor.show(&format!("{before}{typed}{after}"))).collect();
        assert!(!outcomes.contains(&Outcome::Parsed));
        assert!(outcomes.contains(&Outcome::Refused));
        assert_eq!(outcomes.last(), Some(&Outcome::Reused));
    });
}

struct OneImport(&'static str);

impl Loader for OneImport {
    fn load(&self, _: &Path, _: &str) -> Option<LoadedFile> {
        Some(LoadedFile { path: "other.js".into(), text: self.0.into() })
    }

    fn package_type(&self, _: &Path) -> Option<ModuleKind> {
        None
    }
}

#[test]
fn an_import_is_lowered_again_only_when_it_changes() {
    on_large_stack(|| {
        let (cache, options) = (Cache::default(), Options::default());
        let text = "require('./other')(() => console.log(1)); console.log(2);";
        let imported_unit = |import| {
            let loader = &OneImport(import);
            let fresh =
                Request { path: Some(Path::new("main.js")), loader, ..Request::new(text, FileKind::Js, &options) };
            let hints = |request| format!("{:?}", analyze(request).unwrap().hints);
            assert_eq!(hints(&Request { cache: Some(&cache), ..fresh }), hints(&fresh));
            cache.versions.lock().unwrap()[&(Place::Imported("other.js".into()), Goal::CommonJs)].lowered.unit.clone()
        };
        let first = imported_unit("module.exports = (f) => f();");
        assert!(Arc::ptr_eq(&first, &imported_unit("module.exports = (f) => f();")));
        assert!(!Arc::ptr_eq(&first, &imported_unit("module.exports = (f) => setTimeout(f);")));
    });
}
