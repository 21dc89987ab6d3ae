use super::lower;
use super::verify::verify;
use crate::bytecode::{Op, Unit, Usage};
use crate::source::{Goal, parse, programs};
use crate::{Error, FileKind};

fn unit_of(text: &str, kind: FileKind, goal: Goal) -> Unit {
    let script = programs(text, kind).unwrap()[0].scripts[0];
    let unit = lower(&parse(text, &script).unwrap(), goal);
    verify(&unit);
    unit
}

fn script(text: &str) -> Unit {
    unit_of(text, FileKind::Js, Goal::CommonJs)
}

fn count(unit: &Unit, wanted: impl Fn(&Op) -> bool) -> usize {
    unit.functions.iter().flat_map(|function| &function.ops).filter(|op| wanted(op)).count()
}

fn usage(text: &str) -> Usage {
    script(text).bindings.iter().find(|binding| binding.name == "x").unwrap().usage
}

#[test]
fn awkward_control_flow_keeps_the_stack_balanced() {
    let unit = script(
        "async function* f(a, { b = 1, [a]: c, ...d }, ...[e]) {
           outer: for await (const [x = yield 1, ...y] of a) {
             try { g(1, [a.b, c[yield]] = yield* b); if (x) continue outer; return y; }
             catch ({ message }) { break; }
             finally { for (a.b in c) switch (x) { case 1: break outer; default: continue; } }
           }
           (a?.b)(), a?.[b]?.(c).d, delete a?.b, a[b] ??= 1, g(a[b]++), a.b`${c}`;
         }
         class A extends B { #p = 1; static #m() {} get #g() {} accessor q; static { var v; }
           constructor() { (() => super())(); try { return; } finally { g(super.x++, #p in this); } } }",
    );
    assert_eq!(unit.early_error, None);
    assert!(unit.functions[1].loops.iter().any(|each| each.suspends && each.exits_early));
}

#[test]
fn only_captured_variables_become_cells() {
    let unit = script("let shared = 0, own = 0; for (let i = 0; i < 2; i++) own++; f(() => shared);");
    assert_eq!(count(&unit, |op| matches!(op, Op::MakeCell(_))), 1);
    assert_eq!(count(&unit, |op| matches!(op, Op::RenewCell(_) | Op::Dup | Op::Nop)), 0);
}

#[test]
fn dead_zones_are_checked_only_where_they_can_be_met() {
    let checks = |text| count(&script(text), |op| matches!(op, Op::CheckInitialized(_)));
    assert_eq!(checks("let x = 1; x; () => x;"), 0);
    assert_eq!(checks("x; let x;"), 1);
    assert_eq!(checks("let x; function hoisted() { x; }"), 1);
    assert_eq!(checks("switch (a) { case 0: let x; case 1: x; }"), 1);
}

#[test]
fn usage_tells_reads_from_changes() {
    assert_eq!(usage("const x = []; x.length; x.forEach(f); [...x]; console.log(x);"), Usage::READ);
    for text in ["x.push(1)", "x.a.b = 1", "f(x)", "f(a || x)", "delete x.a", "y = { x }"] {
        assert_eq!(usage(&format!("const x = []; {text}")), Usage::READ | Usage::TOUCHED, "{text}");
    }
    assert_eq!(usage("var x = 1;"), Usage::empty());
    for text in ["var x = 1; var x = 2;", "while (a) { var x = 1; }", "let x; [x] = a;"] {
        assert_eq!(usage(text), Usage::ASSIGNED, "{text}");
    }
}

#[test]
fn globals_include_the_wrapper_parameters_in_use() {
    let unit = script("require('fs'); typeof window; undefined;");
    let globals: Vec<_> = unit.globals.iter().map(|global| (global.name.as_str(), global.usage)).collect();
    assert_eq!(globals, [("require", Usage::READ), ("window", Usage::empty())]);
    assert_eq!(unit.specifiers, ["fs"]);
}

#[test]
fn prints_are_found_through_constant_aliases() {
    let text = "function f() { say(1); warn(a); other(2); }
        const say = console.log.bind(console), { warn } = console; let other = console.log; other = f;
        p.catch(console.error); { const console = {}; console.log(3); }";
    let unit = script(text);
    let prints = unit.sites.iter().filter(|site| site.prints);
    let prints: Vec<_> = prints.map(|site| (&text[site.span.range()], site.literal_arguments, site.on_error)).collect();
    assert_eq!(prints, [("say(1)", true, false), ("warn(a)", false, false), ("console.error", false, true)]);
}

#[test]
fn functions_have_the_titles_that_their_authors_use() {
    let unit =
        script("exports.load = () => {}; class Cart { checkout() {} } const api = { get() {} }; function save() {}");
    let titles: Vec<_> = unit.functions.iter().filter_map(|function| function.title.as_deref()).collect();
    assert_eq!(titles, ["exports.load", "Cart", "Cart.checkout", "api.get", "save"]);
}

#[test]
fn typescript_drops_imports_that_only_types_use() {
    let text = "import { A } from 'a'; import b from 'b'; import 'c'; import type D from 'd'; const x: A = b;";
    let unit = unit_of(text, FileKind::Ts, Goal::Module);
    assert_eq!(unit.specifiers, ["b", "c"]);
    assert_eq!(count(&unit, |op| matches!(op, Op::Import(_))), 2);
}

#[test]
fn arguments_is_refused_only_where_aliasing_shows() {
    let is_refused = |text| count(&script(text), |op| matches!(op, Op::Unsupported(_))) > 0;
    assert!(is_refused("function f(a) { a = 1; return arguments[0]; }"));
    assert!(is_refused("function f(a) { a = 1; return { arguments }; }"));
    assert!(!is_refused("function f(a) { a = 1; return arguments.length; }"));
    assert!(!is_refused("function f(a) { a = arguments[1]; return [].slice.call(arguments, 1); }"));
    assert!(!is_refused("function f(a) { return g(a, arguments); }"));
    assert!(!is_refused("function f(a) { 'use strict'; a = 1; return arguments[0]; }"));
}

#[test]
fn redeclarations_are_early_errors() {
    let clashes = [
        "let a; let a;",
        "let a; var a;",
        "{ let a; { var a; } }",
        "{ function a() {} var a; }",
        "{ function a() {} function a() {} }",
        "function f(a) { const a = 1; }",
        "function f({ a }) { let a; }",
        "(a, a) => {};",
        "try {} catch (a) { let a; }",
        "function a() {} function a() {}",
        "import a from 'a'; import a from 'b';",
        "import a from 'a'; var a;",
    ];
    for text in clashes {
        let error = unit_of(text, FileKind::Js, Goal::Module).early_error;
        let Some(Error::Syntax { message, .. }) = error else { panic!("accepted {text}") };
        assert_eq!(message, "Identifier 'a' has already been declared");
    }
    for text in [
        "var a; var a; function a() {}",
        "try {} catch (a) { var a; }",
        "{ function a() {} } let a;",
        "function f(a, a) {}",
        "{ function a() {} function a() {} }",
        "function f(a = 1) { var a; { let a; } }",
    ] {
        assert_eq!(script(text).early_error, None, "{text}");
    }
}

#[test]
fn a_second_export_and_a_stray_super_are_early_errors() {
    for text in
        ["export default 1; export default 2;", "export let a; export { a };", "class A { constructor() { super(); } }"]
    {
        assert!(unit_of(text, FileKind::Js, Goal::Module).early_error.is_some(), "{text}");
    }
}
