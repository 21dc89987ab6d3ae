use super::*;

fn scripts(text: &str, kind: FileKind) -> Vec<(&str, Dialect, Option<ModuleKind>)> {
    let scripts = programs(text, kind).unwrap().into_iter().flat_map(|program| program.scripts);
    scripts.map(|script| (text[script.span.range()].trim(), script.dialect, script.module_kind)).collect()
}

fn parse_first(text: &str, kind: FileKind) -> Result<Parsed, Error> {
    parse(text, &programs(text, kind)?[0].scripts[0])
}

fn error_at(text: &str, kind: FileKind) -> (String, &str) {
    match parse_first(text, kind) {
        Err(Error::Syntax { message, span }) => (message, &text[span.range()]),
        _ => panic!("no syntax error in {text}"),
    }
}

#[test]
fn a_page_runs_only_its_inline_javascript() {
    let page =
        "\u{feff}<!-- <script>no</script> --><SCRIPT>a < b; '<p>é'</SCRIPT>\r\n<script type=importmap>{}</script>
        <template><script>no</script></template><textarea><script>no</script></textarea>
        <script nomodule>no</script><script type='module'>\r\nm\r\n</script ><script src=x.js>no</script><script>no";
    let expected =
        [("a < b; '<p>é'", Dialect::Js, Some(ModuleKind::Script)), ("m", Dialect::Js, Some(ModuleKind::Module))];
    assert_eq!(scripts(page, FileKind::Html), expected);
    assert!(programs(page, FileKind::Html).unwrap()[0].has_unseen_scripts);
}

#[test]
fn markup_gets_its_implied_tags() {
    let page = "<title>t</title><ul id=list><li>a<li><img><b>b</b></ul><p>c<div></div>";
    let markup = programs(page, FileKind::Html).unwrap().remove(0).markup;
    let parent = |element: &MarkupElement| element.parent.map_or("", |index| &markup[index as usize].tag);
    let pairs: Vec<_> = markup.iter().map(|element| format!("{}>{}", parent(element), element.tag)).collect();
    assert_eq!(pairs.join(" "), ">html html>head head>title html>body body>ul ul>li ul>li li>img li>b body>p body>div");
    assert_eq!(markup[4].attribute("id"), Some("list"));
}

#[test]
fn a_component_has_module_scripts() {
    let component = "<template><template v-if='a > b'><textarea /><x-y /></template>{{ a <b }}</template>
        <script>a</script><script setup lang=\"ts\" generic=\"T extends A<B>\">b</script><style>p {}</style>";
    let module = Some(ModuleKind::Module);
    assert_eq!(scripts(component, FileKind::Vue), [("a", Dialect::Js, module), ("b", Dialect::Ts, module)]);
    assert!(programs(component, FileKind::Vue).unwrap()[0].scripts[1].vue_setup);
}

#[test]
fn each_script_fence_is_a_program() {
    let page = "\u{feff}```JS title=a\na\n```\n```json\nno\n```\n```js\n```\n```\nno\n```\n- item\n\n  ~~~ts\n  b\n  c\n  ~~~\n";
    for line_end in ["\n", "\r\n", "\r"] {
        let page = page.replace('\n', line_end);
        let second = format!("b{line_end}  c");
        assert_eq!(scripts(&page, FileKind::Markdown), [("a", Dialect::Js, None), (&second, Dialect::Ts, None)]);
    }
}

#[test]
fn a_quoted_fence_keeps_its_offsets() {
    assert_eq!(error_at("> ```js\n> a\n> > b;\n>\n> let é = ];\n> ```", FileKind::Markdown).1, "]");
}

#[test]
fn a_bom_and_a_shebang_keep_offsets() {
    assert_eq!(error_at("\u{feff}#!/usr/bin/env node\rlet a = ];", FileKind::Js).1, "]");
}

#[test]
fn module_syntax_ignores_types() {
    let is_module = |text| parse_first(text, FileKind::Ts).unwrap().has_module_syntax;
    for text in ["import a from 'a'", "export {}", "await a", "for await (a of b);", "() => import.meta"] {
        assert!(is_module(text), "{text}");
    }
    for text in ["import type A from 'a'; async () => await a", "export type A = 1", "import a = require('a')"] {
        assert!(!is_module(text), "{text}");
    }
}

#[test]
fn errors_that_swc_recovers_from_are_still_errors() {
    for text in
        ["function f() {", "'open", "const a;", "1 = 2", "'use strict'; with (a) {}", "function f() { await a }"]
    {
        error_at(text, FileKind::Js);
    }
    error_at("await a", FileKind::Cjs);
}

#[test]
fn sloppy_scripts_are_accepted() {
    for text in ["with (a) {} 010; var let, yield, await; delete a; return", "if (a) function f() {}"] {
        assert_eq!(parse_first(text, FileKind::Js).err(), None, "{text}");
    }
    assert_eq!(parse_first("if (a) return; function f(a?: 1 = 1) {}", FileKind::Ts).err(), None);
}

#[test]
fn an_oversized_file_is_refused() {
    let refusal = programs(&" ".repeat(MAX_FILE_SIZE + 1), FileKind::Js).unwrap_err();
    assert_eq!(refusal, Error::TooLarge { limit: MAX_FILE_SIZE });
}
