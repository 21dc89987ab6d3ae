use looplens_parser::{MAX_DEPTH, MAX_NESTING};

use crate::lower::lower;
use crate::source::{Goal, parse, programs};
use crate::{Error, FileKind, STACK_SIZE};

/// Parses, lowers and drops on the stack that callers provide.
fn load(text: &str, kind: FileKind) -> Result<(), Error> {
    let work = || {
        let parsed = parse(text, &programs(text, kind)?[0].scripts[0])?;
        lower(&parsed, Goal::Module).early_error.map_or(Ok(()), Err)
    };
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work).unwrap().join().unwrap()
    })
}

/// Head, opening, middle and closing; the opening and the closing repeat.
type Form = [&'static str; 4];

fn nest([head, open, middle, close]: Form, depth: usize) -> String {
    [head, &open.repeat(depth), middle, &close.repeat(depth)].concat()
}

/// Each form works at a fifth of the limit, as one link may take several tokens, and is refused past the limit.
fn check_forms(kind: FileKind, limit: usize, forms: &[Form]) {
    for &form in forms {
        assert_eq!(load(&nest(form, limit / 5), kind), Ok(()), "{form:?}");
        let refusal = load(&nest(form, limit + 1), kind);
        assert!(matches!(refusal, Err(Error::TooDeep { .. } | Error::TooComplex { .. })), "{form:?}: {refusal:?}");
    }
}

#[test]
fn brackets_of_every_kind_are_limited() {
    let forms = [
        ["", "(", "1", ")"],
        ["", "[", "1", "]"],
        ["", "{", "", "}"],
        ["", "`${", "1", "}`"],
        ["", "f(function () {", "", "})"],
        ["", "<a>", "", "</a>"],
        ["", "<a b={", "1", "} />"],
        ["", "(')' + /[)/]/ + /* ) */", "1", ")"],
        ["", "<a>it's {", "1", "}</a>"],
        ["", "<><a /><b></b>", "", "</>"],
        ["x = {} / ", "[", "1", "]"],
        ["of / '/' + ", "[", "1", "]"],
        ["// a line\u{2028}", "[", "1", "]"],
    ];
    check_forms(FileKind::Js, MAX_NESTING, &forms);
    check_forms(FileKind::Ts, MAX_NESTING, &[["", "<T>(", "1", ")"]]);
}

#[test]
fn chains_of_every_kind_are_limited() {
    let forms = [
        ["", "a => ", "1", ""],
        ["", "!", "1", ""],
        ["", "typeof\u{a0}", "1", ""],
        ["", "new ", "a", ""],
        ["", "a ? b : ", "1", ""],
        ["", "a +\n", "1", ""],
        ["", "", "a", "\n.then(f)"],
        ["", "", "a", "`${b}`"],
        ["", "", "a", "``"],
        ["", "if (a) b, c;\nelse ", "d", ""],
        ["", "if (a) do b; while (c); else ", "d", ""],
        ["", "for (const a of b) ", "c", ""],
        ["x = ", "class extends ", "B", " {}"],
        ["", "", "a", " + function\nf() {}"],
        ["", "", "a", " + @d\nclass {}"],
    ];
    check_forms(FileKind::Js, MAX_DEPTH, &forms);
    let forms = [
        ["let x: ", "keyof ", "T", ""],
        ["let x: ", "A<B, ", "C", ">"],
        ["let x: ", "", "T", "[]"],
        ["", "", "a", " as T"],
        ["", "", "a", "<B, C>()"],
        ["", "", "a", " + class implements B, C {}"],
    ];
    check_forms(FileKind::Ts, MAX_DEPTH, &forms);
}

#[test]
fn the_deepest_code_allowed_fits_the_stack() {
    for form in [["", "async a => ", "1", ""], ["", "", "a", "``"]] {
        assert_eq!(load(&nest(form, MAX_DEPTH), FileKind::Js), Ok(()));
    }
}

#[test]
fn chains_add_up_through_brackets() {
    let text = ["(".repeat(30), "a".to_owned(), format!("{})", " + a".repeat(1000)).repeat(30)].concat();
    assert!(matches!(load(&text, FileKind::Js), Err(Error::TooDeep { limit: MAX_DEPTH, .. })));
}

#[test]
fn work_that_nesting_multiplies_is_limited() {
    let guesses = nest(["", "a ? (b) : c => ", "1", ""], 3000);
    assert!(matches!(load(&guesses, FileKind::Ts), Err(Error::TooComplex { .. })));
    let names = (0..2000).map(|index| format!("v{index}")).collect::<Vec<_>>().join(",");
    let captures = format!("let {names}; {} [{names}]", "() => ".repeat(2000));
    assert!(matches!(load(&captures, FileKind::Js), Err(Error::TooComplex { .. })));
}

#[test]
fn one_of_many_scripts_cannot_take_the_work_of_a_whole_file() {
    let names = (0..500).map(|index| format!("v{index}")).collect::<Vec<_>>().join(",");
    let captures = format!("let {names}; {} [{names}]", "() => ".repeat(500));
    assert_eq!(load(&captures, FileKind::Js), Ok(()));
    assert!(matches!(load(&format!("```js\n{captures}\n```"), FileKind::Markdown), Err(Error::TooComplex { .. })));
}

#[test]
fn long_flat_code_is_not_deep() {
    let lines = [
        "a.b(c)\n",
        "if (a) { b() } ",
        "a = b + c, ",
        "if (a) /[(]/.test(b);",
        "x = (a) / b + '(' + c++ / d;",
        "x = a && <p>don't :( {b}</p>;",
        "{} /[[(]/.test(`${a}${b}`);",
        "x = <a b={c}>d</a>\n",
        "count++\n",
        "f<A<B<C>>>(a);",
        "f(<T,>(a: T) => a < b);",
        "{ let f: <T>(a: T) => T; }",
    ];
    for line in lines {
        assert_eq!(load(&(line.repeat(MAX_DEPTH + 1) + "end"), FileKind::Tsx), Ok(()), "{line}");
    }
}
