//! Fixes that are tried together.

use std::cell::Cell;
use std::path::Path;

use looplens_analysis::{FileKind, Fixer, LoadedFile, Loader, ModuleKind, Options, Request};

use crate::on_large_stack;

/// Each simulation of a `.js` file asks once for its package's type.
#[derive(Default)]
struct SimulationCounter(Cell<usize>);

impl Loader for SimulationCounter {
    fn load(&self, _: &Path, _: &str) -> Option<LoadedFile> {
        None
    }

    fn package_type(&self, _: &Path) -> Option<ModuleKind> {
        self.0.set(self.0.get() + 1);
        None
    }
}

/// The text after one batch, and how many simulations that took, counting the one that found the pitfalls.
fn fix_once(text: &str, allow_unsafe: bool) -> (String, usize) {
    let (options, counter) = (Options { findings_only: true, ..Options::default() }, SimulationCounter::default());
    let request =
        Request { path: Some(Path::new("a.js")), loader: &counter, ..Request::new(text, FileKind::Js, &options) };
    let fixer = Fixer::new(&request).unwrap();
    let (fixed, _) = fixer.fix_together(&fixer.findings(), allow_unsafe).unwrap().expect("something is fixed");
    (fixed.text().to_owned(), counter.0.get())
}

/// Copies of `line`, each with its number for `N`.
fn copies(line: &str, count: usize) -> String {
    (0..count).map(|number| line.replace('N', &number.to_string()) + "\n").collect()
}

#[test]
fn one_trial_serves_hundreds_of_loops() {
    on_large_stack(|| {
        for name in ["iN", "i"] {
            let text = copies(&"for (var # = 0; # < 3; #++) setTimeout(() => console.log(#));".replace('#', name), 200);
            assert_eq!(fix_once(&text, false), (text.replace("var", "let"), 2));
        }
    });
}

#[test]
fn a_harmful_fix_is_left_out_and_the_rest_are_kept() {
    on_large_stack(|| {
        let sound = copies("if (ready()) console.log(N);", 16);
        let program = |sound: &str| {
            let functions = "const ready = async () => true, broken = async () => null;";
            format!("{functions}\n(async () => {{\n{sound}console.log(broken().name);\n{sound}}})();\n")
        };
        let (fixed, simulations) = fix_once(&program(&sound), true);
        assert_eq!(fixed, program(&sound.replace("ready()", "await ready()")));
        assert!(simulations < 16, "{simulations}");
    });
}

#[test]
fn fixes_that_touch_wait_for_the_next_batch_but_count_as_fixes() {
    on_large_stack(|| {
        let text = "for (var a = 0, b = 4; a < b; a++, b--) setTimeout(() => console.log(a, b));\n";
        let options = Options::default();
        let fixer = Fixer::new(&Request::new(text, FileKind::Js, &options)).unwrap();
        let fixes = fixer.best_fixes(&fixer.findings(), false).unwrap();
        assert_eq!(fixes.iter().flatten().count(), 2);
        assert_eq!(fixer.fix_together(&fixer.findings(), false).unwrap().unwrap().1, 1);
    });
}

#[test]
fn a_library_whose_only_pitfall_is_mended_is_still_simulated() {
    on_large_stack(|| {
        let text = "exports.run = () => { for (var i = 0; i < 2; i++) setTimeout(() => console.log(i)); };\n";
        let options = Options { findings_only: true, ..Options::default() };
        let fixer = Fixer::new(&Request::new(text, FileKind::Js, &options)).unwrap();
        let fix = fixer.best_fixes(&fixer.findings(), false).unwrap().remove(0).unwrap();
        assert_eq!(fix.title, "Use let: prints 0, 1");
    });
}

#[test]
fn what_the_budget_leaves_out_is_neither_blamed_on_a_fix_nor_taken_for_mended() {
    on_large_stack(|| {
        let work = "for (let k = 0; k < 30000; k++) sum += [k].length;";
        let program = |body: &str| {
            let function = format!("exports.fN = async () => {{ let sum = 0; {body} }};");
            format!("const busy = async () => false;\n{}", copies(&function, 60))
        };
        // The fixes spare the first functions some work, so the budget reaches later ones.
        let (fixed, simulations) = fix_once(&program(&format!("if (busy()) {work}")), true);
        let mended = fixed.matches("await").count();
        assert!((1..60).contains(&mended) && simulations == 2, "{mended} in {simulations}");

        // Here they add it, so the budget ends sooner.
        let (fixed, _) = fix_once(&program(&format!("if (!busy()) {work}")), true);
        assert!((1..60).contains(&fixed.matches("await").count()));
    });
}
