//! From text to lowered units: which host a program is for, and which kind of module each script is.

use std::path::Path;
use std::sync::Arc;

use crate::bytecode::{Op, Unit};
use crate::host::globals;
use crate::lower::lower;
use crate::machine::Surroundings;
use crate::reuse::{Lowered, Place, Reader};
use crate::source::{self, Dialect, Goal, Program, Script};
use crate::{Error, FileKind, Host, LoadedFile, ModuleKind, Request, Span};

const NODE_MODULES: &str = "assert async_hooks buffer child_process cluster console crypto dgram dns events fs http \
    http2 https module net os path perf_hooks process readline stream timers tls tty url util v8 vm worker_threads zlib";
const BROWSER_PACKAGES: &str = "react react-dom vue preact svelte solid-js jquery @angular";
/// Names that a program for Node may well use for something of its own, or only test for.
const WEAK_SIGNS: &str = "name status event origin open close focus blur print stop top parent self location require \
    module exports global";

/// A program, ready to simulate.
pub struct Loaded {
    pub host: Host,
    pub module_kind: ModuleKind,
    pub span: Span,
    /// In source order.
    pub units: Vec<(Arc<Unit>, Goal)>,
    pub has_unseen_scripts: bool,
    pub surroundings: Surroundings,
}

pub fn program(request: &Request, program: Program) -> Result<Loaded, Error> {
    let options = request.options;
    let is_page = matches!(request.kind, FileKind::Html | FileKind::Vue);
    let package_type = || request.loader.package_type(request.path.filter(|_| request.kind != FileKind::Markdown)?);
    // Fences are small, and have no lasting identity.
    let cache = request.cache.filter(|_| request.kind != FileKind::Markdown);
    let mut readers = Vec::new();
    for (index, script) in program.scripts.iter().enumerate() {
        let assumed = options.module_kind.filter(|_| !is_page).unwrap_or_else(|| assumed_kind(script, package_type));
        readers.push(Reader::new(request.text, *script, assumed, cache.map(|cache| (cache, Place::Own(index)))));
    }
    let chosen = options.host.or(is_page.then_some(Host::Browser));
    let chosen = chosen.or_else(|| host_comment(&request.text[program.span.range()])).or(options.default_host);
    let mut lower_all = |classic| -> Result<Vec<(Arc<Unit>, Goal)>, Error> {
        let script_goal = if classic { Goal::Classic } else { Goal::CommonJs };
        readers.iter_mut().map(|reader| reader.lower(script_goal).map(|lowered| (lowered.unit, lowered.goal))).collect()
    };
    let first_as_classic = chosen == Some(Host::Browser);
    let mut units = lower_all(first_as_classic)?;
    let host = chosen.unwrap_or_else(|| detect_host(&units, options.vue.is_some()));
    let imports_anything = units.iter().any(|(unit, _)| !unit.specifiers.is_empty());
    let exports_anything = uses_any(&units, |name| matches!(name, "module" | "exports"));
    let bundled = host == Host::Browser && request.kind != FileKind::Html && (imports_anything || exports_anything);
    let classic = host == Host::Browser && !bundled;
    if classic != first_as_classic && units.iter().any(|(_, goal)| *goal != Goal::Module) {
        units = lower_all(classic)?;
    }
    if let Some(error) = units.iter().find_map(|(unit, _)| unit.early_error.clone()) {
        return Err(error);
    }
    let mut specifiers = units.iter().flat_map(|(unit, _)| &unit.specifiers);
    let shares_globals = program.has_unseen_scripts
        || request.kind == FileKind::Vue
        || specifiers.any(|specifier| !is_node_module(specifier))
        || (host == Host::Browser && !is_page && uses_any(&units, |name| matches!(name, "window" | "document")));
    // Only the names that are also used freely can matter.
    let is_free =
        |name: &swc_atoms::Atom| units.iter().any(|(unit, _)| unit.globals.iter().any(|used| used.name == *name));
    let names = units.iter().flat_map(|(unit, _)| &unit.bindings).map(|binding| &binding.name);
    let few_globals = units.iter().all(|(unit, _)| unit.globals.len() < 32);
    let declared = names.filter(|name| !few_globals || is_free(name)).cloned().collect();
    Ok(Loaded {
        host,
        module_kind: if matches!(units.first(), Some((_, Goal::Module))) {
            ModuleKind::Module
        } else {
            ModuleKind::Script
        },
        span: program.span,
        units,
        has_unseen_scripts: program.has_unseen_scripts,
        surroundings: Surroundings {
            shares_globals,
            bundled: bundled || program.has_unseen_scripts,
            declared,
            markup: program.markup,
            setup_script: program.scripts.iter().position(|script| script.vue_setup).map(|unit| unit as u32),
            ..Surroundings::default()
        },
    })
}

/// Node's rules: the extension, then the nearest `package.json`. Module syntax overrides both, as in a CommonJS package
/// it is compiled before it runs.
fn assumed_kind(script: &Script, package_type: impl FnOnce() -> Option<ModuleKind>) -> ModuleKind {
    script.module_kind.or_else(package_type).unwrap_or(ModuleKind::Script)
}

fn host_comment(text: &str) -> Option<Host> {
    memchr::memmem::find_iter(text.as_bytes(), "looplens:").find_map(|at| {
        let before = text[..at].trim_end_matches([' ', '\t']);
        let word =
            text[at + "looplens:".len()..].trim_start_matches([' ', '\t']).split(|c: char| !c.is_alphanumeric()).next();
        match word.filter(|_| before.ends_with("//") || before.ends_with("/*"))? {
            "node" => Some(Host::Node),
            "browser" => Some(Host::Browser),
            "node10" => Some(Host::Node10),
            _ => None,
        }
    })
}

fn uses_any(units: &[(Arc<Unit>, Goal)], wanted: impl Fn(&str) -> bool) -> bool {
    units.iter().flat_map(|(unit, _)| &unit.globals).any(|used| !used.usage.is_empty() && wanted(&used.name))
}

fn package_of(specifier: &str) -> &str {
    specifier.split('/').next().unwrap_or_default()
}

fn is_node_module(specifier: &str) -> bool {
    specifier.starts_with("node:") || globals::lists(NODE_MODULES, package_of(specifier))
}

fn detect_host(units: &[(Arc<Unit>, Goal)], has_vue: bool) -> Host {
    let imports =
        |wanted: &dyn Fn(&str) -> bool| units.iter().flat_map(|(unit, _)| &unit.specifiers).any(|each| wanted(each));
    let is_sign = |names, name: &str| globals::lists(names, name) && !globals::lists(WEAK_SIGNS, name);
    let functions = || units.iter().flat_map(|(unit, _)| &unit.functions);
    // Bundled browser code reads `process.env`, so `process` alone does not outweigh the DOM.
    let for_node =
        imports(&is_node_module) || uses_any(units, |name| name != "process" && is_sign(globals::NODE_ONLY, name));
    let for_browser = has_vue
        || uses_any(units, |name| {
            is_sign(globals::BROWSER_ONLY, name) || matches!(name, "Vue" | "localStorage" | "jQuery")
        })
        || imports(&|specifier| globals::lists(BROWSER_PACKAGES, package_of(specifier)))
        || functions().any(|function| function.ops.iter().any(|op| matches!(op, Op::Jsx(_))));
    if for_browser && !for_node { Host::Browser } else { Host::Node }
}

/// One of the user's imported files, if it is a plain script that parses.
pub fn imported_file(file: &LoadedFile, request: &Request) -> Option<(Arc<Unit>, Goal)> {
    let path: &Path = &file.path;
    let kind = FileKind::from_path(path)
        .filter(|kind| !matches!(kind, FileKind::Html | FileKind::Vue | FileKind::Markdown))?;
    let script = *source::programs(&file.text, kind).ok()?.first()?.scripts.first()?;
    let assumed = assumed_kind(&script, || request.loader.package_type(path));
    let cache = request.cache.map(|cache| (cache, Place::Imported(path.to_owned())));
    let Lowered { unit, goal, .. } = Reader::new(&file.text, script, assumed, cache).lower(Goal::CommonJs).ok()?;
    unit.early_error.is_none().then_some((unit, goal))
}

/// Plain JavaScript that is not in any file.
pub fn snippet(text: &str, goal: Goal) -> Option<Arc<Unit>> {
    let span = Span::new(0, text.len() as u32);
    let script =
        Script { span, dialect: Dialect::Js, module_kind: Some(ModuleKind::Script), vue_setup: false, quote_depth: 0 };
    let unit = lower(&source::parse(text, &script).ok()?, goal);
    unit.early_error.is_none().then(|| Arc::new(unit))
}
