//! The pitfall rules and their fixes, through the library's public functions.

mod batches;
mod pages;
mod safe_fixes;

use std::path::Path;

use looplens_analysis::{
    FileKind, Finding, Fix, Fixer, LoadedFile, Loader, Locale, ModuleKind, Options, Request, STACK_SIZE, analyze,
    apply_edits,
};

fn on_large_stack(test: impl FnOnce() + Send) {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, test).unwrap();
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    });
}

fn options() -> Options {
    Options { find_pitfalls: true, ..Options::default() }
}

fn findings(text: &str, kind: FileKind) -> Vec<Finding> {
    analyze(&Request::new(text, kind, &options())).unwrap_or_else(|error| panic!("{error}:\n{text}")).findings
}

fn fixes_of(text: &str, kind: FileKind, finding: &Finding) -> Vec<Fix> {
    fixes(&Request::new(text, kind, &options()), finding)
}

fn fixes(request: &Request, finding: &Finding) -> Vec<Fix> {
    Fixer::new(request).unwrap().every_fix(std::slice::from_ref(finding)).unwrap().remove(0)
}

fn apply(text: &str, fix: &Fix) -> String {
    apply_edits(text, &fix.edits)
}

const LOOP: &str = "for (var i = 0; i < 2; i++) {\n  setTimeout(() => console.log(i));\n}\nconsole.log(i);\n";

fn fixed(text: &str, kind: FileKind) -> String {
    apply(text, &fixes_of(text, kind, &findings(text, kind)[0])[0])
}

#[test]
fn findings_and_fixes_speak_chinese() {
    on_large_stack(|| {
        let options = Options { locale: Locale::SimplifiedChinese, ..options() };
        let request = Request::new(LOOP, FileKind::Js, &options);
        let finding = &analyze(&request).unwrap().findings[0];
        assert_eq!(finding.message, "每一轮循环共用同一个 `i`，因此输出 2、2：回调在循环结束之后才运行");
        assert_eq!(fixes(&request, finding)[0].title, "在每一轮中保存 `i` 的值：输出 0、1");
    });
}

#[test]
fn a_fix_is_the_same_however_the_file_is_saved_or_embedded() {
    type Form<'a> = &'a dyn Fn(&str) -> String;
    on_large_stack(|| {
        let quoted =
            |code: &str| format!("```js\n{code}```").lines().map(|line| format!("> {line}\n")).collect::<String>();
        let forms: [(FileKind, Form); 3] = [
            (FileKind::Js, &|code| format!("\u{feff}// 循环\n{code}").replace('\n', "\r\n")),
            (FileKind::Html, &|code| format!("<script>let a;</script>\n<script>\n{code}</script>")),
            (FileKind::Markdown, &quoted),
        ];
        let plain = fixed(LOOP, FileKind::Js);
        for (kind, form) in forms {
            assert_eq!(fixed(&form(LOOP), kind), form(&plain));
        }
    });
}

#[test]
fn findings_only_follows_the_imports_that_matter() {
    struct Auth;
    impl Loader for Auth {
        fn load(&self, _: &Path, _: &str) -> Option<LoadedFile> {
            Some(LoadedFile {
                path: "auth.mjs".into(),
                text: "export async function isAdmin() { return false; }".into(),
            })
        }

        fn package_type(&self, _: &Path) -> Option<ModuleKind> {
            None
        }
    }
    on_large_stack(|| {
        let options = Options { findings_only: true, ..options() };
        let run = |condition: &str| {
            let text = format!(
                "import {{ isAdmin }} from './auth.mjs';\nexport async function f() {{ if ({condition}) return 1; }}"
            );
            let request = Request::new(&text, FileKind::Mjs, &options);
            let report = analyze(&Request { path: Some(Path::new("main.mjs")), loader: &Auth, ..request }).unwrap();
            (report.findings.iter().map(|finding| finding.rule).collect::<Vec<_>>(), report.imports.len())
        };
        assert_eq!(run("isAdmin()"), (vec!["missing-await"], 1));
        assert_eq!(run("await isAdmin()"), (vec![], 0));
    });
}

#[test]
fn fragments_and_declaration_files_are_not_programs() {
    on_large_stack(|| {
        let (fragment, declarations) = ("await this.hook('start');\n", "export default Cron;\nexport class Cron {}\n");
        assert_eq!(findings(fragment, FileKind::Mjs).len(), 1);
        assert_eq!(findings(&format!("```js\n{fragment}```\n"), FileKind::Markdown), []);

        assert_eq!(findings("```js\n(async (t) => t.after())({});\n```\n", FileKind::Markdown), []);

        let options = options();
        let request = Request::new(declarations, FileKind::Ts, &options);
        let count = |path| analyze(&Request { path: Some(Path::new(path)), ..request }).unwrap().findings.len();
        assert_eq!((count("cron.ts"), count("cron.d.ts")), (1, 0));
    });
}
