//! The language's library. Each expected output is what Node 24 prints, or unknown where its versions differ.

use looplens_analysis::{FileKind, Host, Options, Request, STACK_SIZE, Timeline, analyze};

fn top_level(source: &str, host: Host) -> Timeline {
    let options = Options { host: Some(host), ..Options::default() };
    let run = || analyze(&Request::new(source, FileKind::Cjs, &options)).expect("the program parses");
    let thread = std::thread::Builder::new().stack_size(STACK_SIZE);
    std::thread::scope(|scope| thread.spawn_scoped(scope, run).unwrap().join().unwrap()).timelines.remove(0)
}

/// One line a print: `?` for unknown text, after `maybe ` if only some runs print it.
#[track_caller]
fn check_on(host: Host, source: &str, expected: &str) {
    let timeline = top_level(source, host);
    assert_eq!(timeline.reason, None);
    let lines = timeline
        .prints
        .iter()
        .map(|print| format!("{}{}", if print.maybe { "maybe " } else { "" }, print.text.as_deref().unwrap_or("?")));
    assert_eq!(lines.collect::<Vec<_>>().join("\n"), expected.trim());
}

#[track_caller]
fn check(source: &str, expected: &str) {
    check_on(Host::Node, source, expected);
}

#[test]
fn arrays_change_and_copy() {
    check(
        r#"
const a = [3, 1, , 2]; console.log(a.splice(1, 1, "x", "y"), a.toReversed(), a.with(-1, 0), a.concat([[4]]).flat());
console.log(Array.from({ length: 3 }, (_, i) => i * i), [10, 9, 1].sort(), [NaN].includes(NaN), [NaN].indexOf(NaN));
const loop = [1]; loop.push(loop); console.log(loop.join("-"), [1, 2, 3].reduceRight((x, y) => `${x}${y}`));"#,
        r"
[ 1 ] [ 2, undefined, 'y', 'x', 3 ] [ 3, 'x', 'y', undefined, 0 ] [ 3, 'x', 'y', 2, 4 ]
[ 0, 1, 4 ] [ 1, 10, 9 ] true -1
1- 321",
    );
}

#[test]
fn a_comparator_is_called_as_in_v8() {
    check(
        r"
const pairs = []; [3, 1, 2, 5, 4, 6, 7, 8].sort((a, b) => (pairs.push(`${a}${b}`), a - b)); console.log(pairs.join());
let trail = 0; const long = Array.from({ length: 300 }, (_, i) => (i * 37) % 101);
long.sort((a, b) => ((trail = (trail * 31 + a * 7 + b) % 1000003), a - b)); console.log(trail, long[150]);",
        r"
13,21,23,21,52,53,43,45,63,65,74,76,84,86,87
252708 50",
    );
}

#[test]
fn a_short_sort_calls_its_comparator_as_each_version_does() {
    let source =
        "let calls = 0; [3, 1, 2].sort((a, b) => (calls++, a - b)); console.log(calls); console.log(calls > 2);";
    check_on(Host::Browser, source, "3\ntrue");
    check(source, "maybe 4\nmaybe 3\ntrue");
}

#[test]
fn to_locale_string_calls_the_elements() {
    check(
        r#"console.log([{ toLocaleString: (locale) => (console.log(locale), "a") }, null, "b"].toLocaleString("de"));"#,
        "de\na,,b",
    );
}

#[test]
fn strings_count_utf16_units() {
    check(
        r#"
const s = "a😀é"; console.log(s.length, s.slice(1, 3), s.indexOf("é"), s.charCodeAt(2), [...s], s.padStart(6, "xy"));
console.log("a-b".replace("-", "[$`$&]"), "a,b,c".split(",", 2), "a".localeCompare("B"));"#,
        r"
4 😀 3 56832 [ 'a', '😀', 'é' ] xya😀é
a[a-]b [ 'a', 'b' ] -1",
    );
}

#[test]
fn numbers_round_as_in_javascript() {
    check(
        r#"
console.log((2.5).toFixed(0), (1.005).toFixed(2), (99.95).toPrecision(3), (1250).toExponential(1), (255).toString(16));
console.log(parseInt("0x1fz"), parseFloat("1.5e"), Math.round(-0.5), Math.log10(1000), BigInt.asIntN(4, 15n));"#,
        r"
3 1.00 100 1.3e+3 ff
31 1.5 -0 3 -1n",
    );
}

#[test]
fn patterns_follow_javascript() {
    check(
        r#"
console.log("1234567".replace(/\B(?=(\d{3})+$)/g, ","), "a1b22".split(/(\d+)/), /^\w$/.test("é"));
const r = /(?<word>[a-z]+)/gi; console.log(r.exec("Hi there").groups.word, r.lastIndex, /(a)?\1b/.test("b"));
try { new RegExp("("); } catch (error) { console.log(error.name); }"#,
        r"
1,234,567 [ 'a', '1', 'b', '22', '' ] false
Hi 2 true
SyntaxError",
    );
}

#[test]
fn json_round_trips_and_fails_in_v8s_words() {
    check(
        r#"
console.log(JSON.stringify({ a: [undefined, new Date(0)], b() {} }), JSON.parse("[1,2]", (k, v) => (k ? v * 2 : v)));
for (const text of ["{a}", "<html>", ""]) try { JSON.parse(text); } catch (error) { console.log(error.message); }"#,
        r#"
{"a":[null,"1970-01-01T00:00:00.000Z"]} [ 2, 4 ]
Expected property name or '}' in JSON at position 1 (line 1 column 2)
Unexpected token '<', "<html>" is not valid JSON
Unexpected end of JSON input"#,
    );
}

#[test]
fn collections_are_live_while_iterated() {
    check(
        r"
const s = new Set([1, 2]); s.forEach((n) => { s.delete(2); if (n < 4) s.add(n + 2); }); console.log(s);
console.log(new Map([[NaN, 1], [-0, 2]]).get(NaN), s.union(new Set([0])), Map.groupBy([1, 2, 3], (n) => n % 2));
console.log(s.values().map((n) => n * 2).drop(1).toArray(), structuredClone({ s }));",
        r"
Set(3) { 1, 3, 5 }
1 Set(4) { 1, 3, 5, 0 } Map(2) { 1 => [ 1, 3 ], 0 => [ 2 ] }
[ 6, 10 ] { s: Set(3) { 1, 3, 5 } }",
    );
}

#[test]
fn printing_calls_no_getter_or_trap() {
    check(
        r#"
const p = new Proxy({ get a() { console.log("getter"); } }, { get: (_, key) => console.log("trap", key) });
console.log(p); p.b;"#,
        r"
?
trap b",
    );
}

#[test]
fn objects_print_as_in_node() {
    check(
        r#"
class A { x = -0 } const o = { a: new A(), deep: { b: { c: {} , d: [1] } }, s: "it's" }; o.self = o; console.log(o);
console.log(Array.from({ length: 28 }, (_, i) => i * 4));
console.log(Promise.resolve([A, , () => {}]), new Number(1)); console.log("%s=%d %j%%", "n", "2", { a: 1 }, "rest");"#,
        r#"
<ref *1> {
  a: A { x: -0 },
  deep: { b: { c: {}, d: [Array] } },
  s: "it's",
  self: [Circular *1]
}
[
   0,   4,   8,  12, 16, 20, 24, 28,
  32,  36,  40,  44, 48, 52, 56, 60,
  64,  68,  72,  76, 80, 84, 88, 92,
  96, 100, 104, 108
]
Promise { [ [class A], <1 empty item>, [Function (anonymous)] ] } [Number: 1]
n=2 {"a":1}% rest"#,
    );
}

#[test]
fn the_console_counts_groups_and_tabulates() {
    check(
        r#"
console.group("g"); console.count(); console.count(); console.assert(true, "no"); console.assert(false, "yes");
console.groupEnd(); console.table([{ a: 1 }, { b: "x" }]);"#,
        r"
g
  default: 1
  default: 2
  Assertion failed: yes
┌─────────┬───┬─────┐
│ (index) │ a │ b   │
├─────────┼───┼─────┤
│ 0       │ 1 │     │
│ 1       │   │ 'x' │
└─────────┴───┴─────┘",
    );
}

#[test]
fn nodes_console_prints_through_a_replaced_method() {
    let source = r#"
const { log } = console; console.log = (text) => log(`> ${text}`); console.warn = () => {};
console.count(); console.assert(false); try { console.table([], {}); } catch { log("refused"); }"#;
    check(source, "> default: 1\nrefused");
}

#[test]
fn common_built_ins_print_but_their_keys_vary() {
    check(
        "
console.log([].constructor, Object.prototype, Reflect.ownKeys(Promise).indexOf('name'));
console.log(Object.getOwnPropertyNames(Object.prototype));
console.log(Reflect.ownKeys(function () {}));",
        "[Function: Array] [Object: null prototype] {} 1\n?\n?",
    );
}

#[test]
fn a_weak_target_may_go_once_nothing_holds_it() {
    check(
        r#"
const held = {}, kept = new WeakRef(held), lost = new WeakRef({});
queueMicrotask(() => console.log(lost.deref()));
setTimeout(() => { console.log(kept.deref() === held); if (!lost.deref()) console.log("gone"); });"#,
        "{}\ntrue\nmaybe gone",
    );
}

#[test]
fn a_typed_array_does_not_keep_what_it_is_given() {
    for view in ["new Int32Array(new SharedArrayBuffer(4))", "new Uint8Array(1)", "Buffer.alloc(1)"] {
        check(&format!("const view = {view}; view[0] = 1.5; console.log(view[0]); console.log([...view]);"), "?\n?");
    }
}

#[test]
fn a_built_in_may_reject_an_unknown() {
    let attempt =
        |call: &str| format!("const u = require('unseen').value; try {{ {call}; }} catch {{ console.log(1); }}");
    for call in [
        "decodeURIComponent(u)",
        "new RegExp(u)",
        "BigInt(u)",
        "JSON.stringify({ u })",
        "structuredClone(u)",
        "new Date(u).toISOString()",
        "new Date(0).toLocaleString('en', { timeZone: u })",
        "Object.keys(u)",
        "new Array(u)",
        "'a'.repeat(u)",
        "(1).toFixed(u)",
        "new WeakSet().add(u)",
        "String(u).split('').reduce((a, b) => a)",
    ] {
        assert_eq!(top_level(&attempt(call), Host::Node).prints.len(), 1, "{call}");
    }
    check(&attempt("new Date().toISOString(); JSON.stringify({ at: Date.now() }); Math.floor(u)"), "");
}

#[test]
fn a_built_in_that_changes_an_unknown_is_not_overlooked() {
    check(
        r#"
const u = require("unseen").value; u.a = 1; Object.assign(u, { a: 2 }); console.log(u.a);
/(a)/.test("a"); const first = RegExp.$1; /(b)/.test("b"); if (first && !RegExp.$1) console.log("changed");"#,
        "?\nmaybe changed",
    );
}

#[test]
fn known_first_items_say_nothing_of_the_last() {
    check(
        r#"
const u = require("unseen").value, list = () => [1, 2].concat(u), item = { n: 0 }, sorted = list();
console.log(list().findLast(() => true));
[item].concat(u).reduce((first) => first).n++; console.log(item.n);
console.log(sorted.sort() === sorted, list().indexOf(2));"#,
        "?\n?\ntrue 1",
    );
}

#[test]
fn node_10_lacks_newer_members() {
    check_on(
        Host::Node10,
        "console.log(typeof [].flat, typeof Object.fromEntries, [1, 2]);",
        "undefined undefined [ 1, 2 ]",
    );
}

#[test]
fn what_surrounds_an_unknown_stays_known() {
    check(
        r#"
const u = require("unseen").value;
console.log([u].length, Object.keys({ a: u }), Array.isArray(Object.values(u)), typeof String(u), [u, 1].includes(1));
console.log(new Map().has(u), new Error(u) instanceof Error, [3, 1, 2].sort(() => Math.random() - 0.5).length);
console.log(Object.assign({ a: 1 }, u).a);
console.log(new Map([[1, 2]]).set(u, 3).get(1));
(function (...rest) { console.log(rest.length); }).call(null, ...u);"#,
        "1 [ 'a' ] true string true\nfalse true 3\n?\n?\n?",
    );
}

#[test]
fn callbacks_over_unknown_data_may_run() {
    check(
        r#"
const u = require("unseen").value;
Array.prototype.forEach.call(u, () => console.log("each"));
Array.from({ length: u }, () => console.log("from"));
new Set(u).forEach(() => console.log("set"));
console.log("end");"#,
        "maybe each\nmaybe from\nmaybe set\nend",
    );
}

#[test]
fn what_cannot_be_reproduced_is_unknown() {
    check(
        r#"
console.log("😀".slice(1));
console.log(/^.$/.test("😀"));
console.log(/^(a+)+\1$/.test("a".repeat(40) + "b"));
console.log(new Date(0).getHours());
console.log(new Error("has a stack"));"#,
        "?\n?\n?\n?\n?",
    );
}

#[test]
fn blocking_waits_move_the_clock() {
    for wait in [
        "const start = new Date(); while (new Date() - start < 100);",
        "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100);",
    ] {
        check(
            &format!("setTimeout(() => console.log(50), 50); {wait} setTimeout(() => console.log(10), 10);"),
            "50\n10",
        );
    }
}

#[test]
fn runaways_stop_within_the_budget() {
    for runaway in [
        "'a'.repeat(5e8)",
        "'a'.padStart(5e8)",
        "new Array(4e9).fill(0)",
        "Array.from({ length: 1e9 })",
        "Array.prototype.join.call({ length: 2 ** 53 - 1 })",
        "JSON.parse('['.repeat(1e6))",
        "JSON.stringify(deep)",
        "deep.flat(Infinity)",
        "String(deep)",
        "structuredClone(deep)",
        "console.dir(deep, { depth: null })",
        "let p = {}; for (let i = 0; i < 1e4; i++) p = new Proxy(p, {}); p.x",
        "for (let b = 2n; ; b *= b) String(b)",
        r"for (;;) /^(a+)+\1$/.test('a'.repeat(40) + 'b')",
    ] {
        let source =
            format!("let deep = []; for (let i = 0; i < 1e4; i++) deep = [deep]; console.log(deep); {runaway}");
        let timeline = top_level(&source, Host::Node);
        assert!(!timeline.complete, "{runaway}");
        assert_eq!(timeline.prints[0].text.as_deref(), Some("[ [ [ [Array] ] ] ]"), "{runaway}");
    }
}

#[test]
fn indexing_costs_the_same_in_any_script() {
    check(
        r#"
const text = "a汉é😀".repeat(4000); let sum = 0, found = 0;
for (let i = 0; i < text.length; i++) sum += text.charCodeAt(i) + (i % 5 < 3 && text[i] === text.slice(i, i + 1));
for (let at = -1; (at = text.indexOf("é", at + 1)) >= 0; ) found += at;
console.log(sum, found, text.codePointAt(19998), text.lastIndexOf(""));"#,
        "560972000 39998000 128512 20000",
    );
}

#[test]
fn an_operation_on_an_unknown_may_call_into_its_other_operands() {
    for operation in [
        "Math.max(unknown, new (class { valueOf() { console.log('called'); } })())",
        "unknown == { valueOf() { console.log('called'); } }",
        "Object.assign(new (class { set a(_) { console.log('called'); } })(), unknown)",
        "new (class { set a(_) { console.log('called'); } })()[unknown] = 1",
        "new (class { get a() { console.log('called'); } })()[unknown]",
        "unknown in new Proxy({}, { has() { console.log('called'); } })",
        "Reflect.has(new Proxy({}, { has() { console.log('called'); } }), unknown)",
    ] {
        check(&format!("const unknown = require('unseen').value; {operation};"), "maybe called");
    }
    check("({ toString() { console.log('called'); } }) in require('unseen');", "called");
}

#[test]
fn details_that_depend_on_an_unknown_or_a_version_stay_open() {
    check(
        r#"
const unknown = require("unseen"), error = new Error("failed", unknown);
console.log(error.message); console.log("cause" in error);
console.log("value" in Object.getOwnPropertyDescriptor(new Error(), "stack"));
console.group(...unknown);"#,
        "failed\n?\n?\nmaybe ?",
    );
}

#[test]
fn normalize_checks_its_form() {
    check(
        "try { console.log('a'.normalize('NFD')); 'a'.normalize('nfd'); } catch (e) { console.log(e.name); }",
        "a\nRangeError",
    );
}
