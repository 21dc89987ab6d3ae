//! The language and its containers, through `analyze`. Node 24 printed what each `check` expects; TypeScript and JSX
//! went through `tsc` first.

use std::path::Path;

use looplens_analysis::{
    Error, FileKind, LoadedFile, Loader, ModuleKind, Options, Report, Request, STACK_SIZE, analyze,
};

/// The files that a test can import.
struct Modules;

impl Loader for Modules {
    fn load(&self, _: &Path, specifier: &str) -> Option<LoadedFile> {
        let text = match specifier {
            "./counter.mjs" => "export let n = 0; export function bump() { n++; }",
            "./barrel.mjs" => {
                "export { n, bump } from './counter.mjs'; import { n } from './counter.mjs'; export { n as m };"
            }
            "./cycle.mjs" => "export { late as again } from './main.mjs';",
            "./early.mjs" => "import { bump } from './main.mjs'; export const kind = typeof bump;",
            "./main.mjs" => "",
            _ => return None,
        };
        Some(LoadedFile { path: specifier.into(), text: text.into() })
    }

    fn package_type(&self, _: &Path) -> Option<ModuleKind> {
        None
    }
}

fn report(kind: FileKind, path: Option<&str>, text: &str) -> Result<Report, Error> {
    let (path, options) = (path.map(Path::new), Options::default());
    let work = || analyze(&Request { path, loader: &Modules, ..Request::new(text, kind, &options) });
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work).unwrap().join().unwrap()
    })
}

/// Each timeline's prints, joined by ` | `.
fn outputs(kind: FileKind, text: &str) -> Vec<String> {
    let report = report(kind, Some("./main.mjs"), text).unwrap();
    let outputs = report.timelines.iter().map(|timeline| {
        assert_eq!((&timeline.reason, &timeline.ending), (&None, &None));
        assert!(timeline.prints.iter().all(|print| !print.maybe && print.first == print.last));
        timeline.prints.iter().map(|print| print.text.as_deref().unwrap_or("?")).collect::<Vec<_>>().join(" | ")
    });
    outputs.collect()
}

#[track_caller]
fn check(kind: FileKind, code: &str, expected: &str) {
    assert_eq!(outputs(kind, &format!("const {{ log }} = console;{code}"))[0], expected);
}

#[test]
fn a_pages_scripts_share_globals_and_modules_wait() {
    let page = "<script type=module>console.log('module', shared)</script>
        <script>let shared = 1; function bump() { shared++ } queueMicrotask(() => console.log('job'))</script>
        <script>bump(); console.log('second', shared, typeof window.bump, typeof window.shared)</script>";
    assert_eq!(outputs(FileKind::Html, page), ["job | second 2 function undefined | module 2"]);
}

#[test]
fn a_component_runs_its_script() {
    let component = "<template><p /></template>\n<script setup lang=ts>const n: number = 1; console.log(n)</script>";
    assert_eq!(outputs(FileKind::Vue, component), ["1"]);
}

#[test]
fn fences_run_apart() {
    let page = "```js\nconst n = 1; console.log(n)\n```\n\n> ```ts\n> const n: number = 2;\n> console.log(n)\n> ```\n";
    assert_eq!(outputs(FileKind::Markdown, page), ["1", "2"]);
}

#[test]
fn a_template_that_spans_a_margin_is_unknown() {
    let fence = "```js\nconsole.log(`a`)\nconsole.log(`a\nb`.length)\n```\n";
    assert_eq!(outputs(FileKind::Markdown, fence), ["a | 3"]);
    for (first, margin) in [("- ", "  "), ("> ", "> "), ("  ", "  "), ("1. Step\n\n   ", "   ")] {
        let page = first.to_owned() + &fence.replace('\n', &format!("\n{margin}"));
        assert_eq!(outputs(FileKind::Markdown, &page), ["a | ?"], "{page}");
    }
}

#[test]
fn fences_share_one_budget() {
    let costly = "```js\nconst text = 'a'.repeat(1e6); for (let i = 0; i < 40; i++) text.indexOf('b');\n```\n";
    let timelines = report(FileKind::Markdown, None, &costly.repeat(40)).unwrap().timelines;
    assert_eq!(timelines.len(), 40);
    assert!(timelines[0].complete && !timelines[39].complete);
}

#[test]
fn a_declaration_file_has_nothing_to_run() {
    let text = "export const limit: number;";
    assert!(matches!(report(FileKind::Ts, Some("limit.ts"), text), Err(Error::Syntax { .. })));
    assert!(report(FileKind::Ts, Some("limit.d.ts"), text).unwrap().timelines[0].prints.is_empty());
}

#[test]
fn a_file_as_saved_gives_the_clean_result() {
    let clean = "// é\nconst 名 = `a\nb`\nconsole.log(名.length, String.raw`\n`.length)\n";
    for saved in
        [format!("\u{feff}#!/usr/bin/env node\n{clean}"), clean.replace('\n', "\r\n"), clean.replace('\n', "\r")]
    {
        assert_eq!(outputs(FileKind::Js, &saved), ["3 1"], "{saved:?}");
    }
}

#[test]
fn a_reexport_is_the_variable_itself() {
    check(FileKind::Mjs, "import { n, m, bump } from './barrel.mjs'; bump(); log(n, m);", "1 1");
    check(FileKind::Mjs, "import { again } from './cycle.mjs'; export const late = 1; log(again);", "1");
}

#[test]
fn a_module_lists_its_exports_by_name() {
    check(FileKind::Mjs, "import * as all from './barrel.mjs'; log(Object.keys(all).join());", "bump,m,n");
}

#[test]
fn a_reexport_that_a_cycle_reads_early_is_unknown() {
    let code = "import { kind } from './early.mjs'; export { bump } from './counter.mjs'; log(kind);";
    assert_eq!(outputs(FileKind::Mjs, &format!("const {{ log }} = console; {code}"))[0], "?");
}

#[test]
fn closures_in_loops_get_their_own_variables() {
    check(
        FileKind::Js,
        r#"
        const fs = [];
        for (let i = 0, get = () => i; i < 2; i++) fs.push(() => i, get);
        for (const k in { a: 1, b: 2 }) { let twice = k + k; fs.push(() => twice); }
        for (var v of [1, 2]) fs.push(() => v);
        log(fs.map(f => f()).join());
        "#,
        "0,0,1,0,aa,bb,2,2",
    );
}

#[test]
fn dead_zones_and_constants_throw() {
    check(
        FileKind::Js,
        r#"
        const attempt = f => { try { f(); } catch (e) { log(e.message); } };
        attempt(() => { x; let x; });
        attempt(() => { for (const y of [y]); });
        attempt(() => { for (let i = 0; i < 2; i++) { if (i) z; let z = 1; } });
        attempt(() => { switch (1) { case 0: let s; case 1: s = 1; } });
        attempt(() => { const c = 1; c++; });
        attempt((a = b, b) => {});
        attempt(function own() { own = 1; log(typeof own); });
        "#,
        "Cannot access 'x' before initialization | Cannot access 'y' before initialization | \
         Cannot access 'z' before initialization | Cannot access 's' before initialization | \
         Assignment to constant variable. | Cannot access 'b' before initialization | \
         function",
    );
}

#[test]
fn sloppy_functions_in_blocks_also_hoist() {
    check(
        FileKind::Js,
        r#"
        log(typeof a);
        { log(typeof a); function a() {} }
        log(typeof a);
        { let b = 1; { function b() {} } }
        log(typeof b);
        if (true) function c() {}
        log(typeof c);
        (function (d) { { function d() {} } log(d); })(1);
        "#,
        "undefined | function | function | undefined | function | 1",
    );
}

#[test]
fn parameters_have_their_own_scope() {
    check(
        FileKind::Js,
        r#"
        function f(a, get = () => a, { length } = arguments) { var a; log(a); a = 2; log(get(), length); }
        f(1);
        log(f.length, ((...rest) => rest.length)(1, 2));
        (function () { var arguments; log((() => arguments[0])()); })("first");
        "#,
        "1 | 1 1 | 1 2 | first",
    );
}

#[test]
fn changing_a_parameter_through_arguments_stops_the_timeline() {
    let is_complete = |body: &str| {
        let text = format!("function f(a, unread) {{ {body}; console.log(a); }} f(1, 2, 3);");
        report(FileKind::Js, None, &text).unwrap().timelines[0].complete
    };
    for body in ["arguments[0] = 2", "const all = arguments; all[0]++", "[].shift.call(arguments)"] {
        assert!(!is_complete(body), "{body}");
    }
    for body in ["arguments[1] = arguments[2] = 2", "arguments[0].toFixed()", "'use strict'; arguments[0] = 2"] {
        assert!(is_complete(body), "{body}");
    }
}

#[test]
fn node_runs_a_file_that_redeclares_a_commonjs_name_as_a_module() {
    let race = "process.nextTick(() => log('tick')); queueMicrotask(() => log('job'));";
    check(FileKind::Js, &format!("const module = {{}}; {race}"), "job | tick");
    check(FileKind::Ts, &format!("const module = {{}}; {race}"), "job | tick");
    check(FileKind::Js, &format!("{{ const module = {{}}; }} {race}"), "tick | job");
}

#[test]
fn finally_runs_on_every_way_out() {
    check(
        FileKind::Js,
        r#"
        function f() {
          outer: for (const n of [0, 1, 2]) {
            try { try { if (n == 0) continue outer; if (n == 1) throw n; return "result"; } finally { log("inner", n); } }
            catch (e) { log("caught", e); }
            finally { held: try { return "dropped"; } finally { break held; } }
          }
        }
        log(f());
        "#,
        "inner 0 | inner 1 | caught 1 | inner 2 | result",
    );
}

#[test]
fn iterators_close_outside_inner_handlers() {
    check(
        FileKind::Js,
        r#"
        const items = { [Symbol.iterator]: () => ({ next: () => ({}), return() { log("closed"); throw "late"; } }) };
        function f() { for (const _ of items) try { return; } catch { log("wrong"); } }
        try { f(); } catch (e) { log(e); }
        try { for (const _ of items) throw "early"; } catch (e) { log(e); }
        try { const [a] = items; } catch (e) { log(e); }
        "#,
        "closed | late | closed | early | closed | late",
    );
}

#[test]
fn a_generator_returns_from_inside_an_expression() {
    check(
        FileKind::Js,
        r#"
        function* inner() { try { yield 1; } finally { log("inner"); } }
        function* f() { for (;;) try { log(1, [2, yield* inner()]); } finally { break; } log(3 + (yield 4)); }
        const g = f();
        g.next();
        log(g.return(5).value);
        g.next(6);
        "#,
        "inner | 4 | 9",
    );
}

#[test]
fn async_generators_take_as_many_jobs_as_in_v8() {
    check(
        FileKind::Js,
        r#"
        async function* inner() { try { yield 1; } finally { log("closing"); } }
        async function* outer() { yield* [0]; yield* inner(); return 2; }
        (async () => { for await (const n of outer()) { log("got", n); if (n) break; } log("left"); })();
        (async () => { for (let tick = 0; tick < 20; tick++) await log(tick); })();
        "#,
        "0 | 1 | 2 | got 0 | 3 | 4 | 5 | 6 | 7 | got 1 | 8 | 9 | closing | 10 | 11 | left | 12 | 13 | 14 | \
         15 | 16 | 17 | 18 | 19",
    );
}

#[test]
fn targets_are_evaluated_before_values() {
    check(
        FileKind::Js,
        r#"
        const note = (text, value) => (log(text), value);
        const target = {};
        ({ [note("key", "a")]: note("target", target).a = note("default", 1), ...target.rest } = { b: 2 });
        [note("head", target).head, ...target.tail] = [3, 4, 5];
        note("object", target)[note("index", "n")] ??= note("value", 6);
        log(target.n++, ++target.n, target.a, target.rest.b, target.tail.length);
        "#,
        "key | target | default | head | object | index | value | 6 8 1 2 2",
    );
}

#[test]
fn optional_chains_stop_short_and_keep_this() {
    check(
        FileKind::Js,
        r#"
        const o = { n: 1, get() { return this.n; } }, none = null;
        log(none?.a.b(log("skipped")), o.missing?.().c, o?.get(), (o?.get)(), o["get"]?.(), delete none?.a);
        "#,
        "undefined undefined 1 1 1 true",
    );
}

#[test]
fn functions_take_names_from_their_place() {
    check(
        FileKind::Js,
        r#"
        const a = () => {}, [b = function () {}] = [], o = { ["c"]: class {}, 1: () => {} };
        let d;
        d ||= () => {};
        o.e = () => {};
        class K { static f = () => {}; static #g = () => {}; static g = K.#g; }
        log([a, b, o.c, o[1], d, o.e, K.f, K.g].map(f => f.name).join());
        "#,
        "a,b,c,1,d,,f,#g",
    );
}

#[test]
fn the_text_of_a_method_leaves_out_static() {
    check(
        FileKind::Js,
        r#"
        class A { static a() {} static /* b */ // c
            async b() {} static*c() {} static static() {} static () {} statics() {} }
        for (const method of [A.a, A.b, A.c, A.static, new A().static, new A().statics]) log(`${method}`);
        "#,
        "a() {} | async b() {} | *c() {} | static() {} | ? | statics() {}",
    );
}

#[test]
fn classes_initialize_in_order() {
    check(
        FileKind::Js,
        r#"
        class A { a = log("A field"); constructor(n = log("A default")) { log(new.target.name); } who() { return "A"; } }
        class B extends A {
          [(log("key"), "b")] = log(this.#who());
          static { log("static", this === B); }
          #who() { return super.who(); }
          constructor() { try { this; } catch { log("no this"); } (() => super())(); log(#who in this); }
        }
        new (class C extends B {})();
        "#,
        "key | static true | no this | A field | A default | C | A | true",
    );
}

#[test]
fn enums_count_and_map_back() {
    check(
        FileKind::Ts,
        r#"
        log(Early.B);
        const enum Early { A = 1, B = A << 2 }
        enum E { A, B = 5, C, D = "d", F = C * 2 }
        enum E { G = F + 1 }
        log(E.A, E.C, E[6], E.D, E.G, Object.keys(E).length);
        "#,
        "4 | 0 6 C d 13 11",
    );
}

#[test]
fn namespaces_merge_and_share_variables() {
    check(
        FileKind::Ts,
        r#"
        namespace Types { export type T = 1; }
        namespace A.B { export let unset: number, n = 1; export function bump() { return ++n; } }
        namespace A { export namespace B { export const { m } = { m: bump() }; } }
        function f() {}
        namespace f { export class C { v = A.B.n; } }
        import B = A.B;
        B.n += 10;
        log(B.bump(), B.m, new f.C().v, "unset" in B);
        "#,
        "13 2 13 false",
    );
}

#[test]
fn types_leave_no_trace() {
    check(
        FileKind::Ts,
        r#"
        declare const absent: number;
        function f(this: void, a: string): string;
        function f(this: void, a: any) { return a; }
        abstract class A { abstract x: number; declare y: number; abstract m(): void; accessor z = 1; }
        class B extends A { x = 2; m() {} constructor(private p: number, readonly q = p + 1) { super(); } }
        const b = new B(3) satisfies A, none = undefined as any;
        (b.z as number)++;
        log(f(<string>"a"), f.length, typeof absent, Object.keys(b).sort().join(), b.q, b.z!, none?.a!.b);
        "#,
        "a 1 undefined p,q,x 4 2 undefined",
    );
}

#[test]
fn decorators_run_after_their_class() {
    check(
        FileKind::Ts,
        r#"
        const d = (name: string) => (log("make", name), (_: any, key?: any) => log("apply", name, key));
        @d("class") class A {
          @d("static") static s = log("static field");
          @d("outer") @d("inner") m(@d("parameter") p: number) {}
          constructor(@d("injected") private i: number) {}
        }
        "#,
        "static field | make outer | make inner | make parameter | apply parameter m | apply inner m | \
         apply outer m | make static | apply static s | make class | make injected | \
         apply injected undefined | apply class undefined",
    );
}

#[test]
fn jsx_evaluates_props_then_children() {
    check(
        FileKind::Tsx,
        r#"
        const note = (text: string) => (log(text), text);
        <div id={note("id")} {...{ a: note("spread") }}>it's {note("child")}<><b>{note("nested")}</b></></div>;
        "#,
        "id | spread | child | nested",
    );
}

#[test]
fn a_rejected_return_reaches_the_inner_next_as_in_v8() {
    check(
        FileKind::Js,
        r#"
        const inner = { [Symbol.asyncIterator]: () => inner, next: v => (log("next", v), {}), throw: () => log("throw") };
        const g = (async function* () { yield* inner; })();
        g.next();
        g.return(Promise.reject("error"));
        "#,
        "next undefined | next error",
    );
}

#[test]
fn decorators_replace_methods_and_classes() {
    check(
        FileKind::Ts,
        r#"
        const traced = (_: any, key: string, descriptor: PropertyDescriptor) => {
          const method = descriptor.value;
          descriptor.value = function (n: number) { log(key); return method.call(this, n); };
        };
        const doubled = (_: any, __: string, { value }: any) => ({ value: (n: number) => 2 * value(n) });
        const stamped = (base: any) => class extends base { stamp = 1; };
        @stamped class A { @traced @doubled next(n: number) { return n + 1; } static make() { return new A(); } }
        log(new A().next(1), A.make().stamp);
        "#,
        "next | 4 1",
    );
}

#[test]
fn an_unseen_decorator_leaves_the_work_of_others() {
    check(
        FileKind::Ts,
        r#"
        import { Controller, Get } from "framework";
        const fixed = (_: any, __: string, descriptor: PropertyDescriptor) => { descriptor.value = () => 2; };
        @Controller() class A { @Get() a() { return 1; } @Get() @fixed b() { return 1; } }
        log(new A().a(), new A().b());
        "#,
        "1 2",
    );
}

#[test]
fn a_field_goes_through_the_accessors_of_its_decorator() {
    check(
        FileKind::Ts,
        r#"
        function loud(target: any, key: string) {
          let text = "unset";
          Object.defineProperty(target, key, { get: () => text, set(given) { text = given.toUpperCase(); } });
        }
        class A { @loud a = "a"; @loud b!: string; }
        log(new A().a, new A().b);
        "#,
        "A unset",
    );
}

#[test]
fn a_standard_decorator_stops_the_timeline() {
    for decorator in
        ["(m, context) => {}", "(m, { name }) => {}", "(m, c: ClassMethodDecoratorContext) => {}", "m => () => m()"]
    {
        let text = format!("const traced = {decorator}; class A {{ @traced m() {{}} }}");
        assert!(!report(FileKind::Ts, None, &text).unwrap().timelines[0].complete, "{decorator}");
    }
}

#[test]
fn enums_and_namespaces_are_compiled_to_variables_and_properties() {
    check(
        FileKind::Ts,
        r#"
        log(typeof E, typeof N);
        enum E { A }
        namespace N { export const f = () => {}; export function g() {} }
        log(N.f.name.length, N.g.name);
        try { (() => { F; enum F {} })(); } catch (e) { log(e.name); }
        "#,
        "undefined undefined | 0 g | ReferenceError",
    );
}
