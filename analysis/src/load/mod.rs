//! From text to lowered units: which host a program is for, and which kind of module each script is.

mod detect;

use std::sync::Arc;

use rustc_hash::FxHashSet;

use self::detect::{detect_host, host_comment, is_node_module, uses_any};
use crate::bytecode::Unit;
use crate::lower::lower;
use crate::machine::Surroundings;
use crate::reuse::{Lowered, Place, Reader};
use crate::source::{self, Goal, Program, Script};
use crate::{Error, FileKind, Host, LoadedFile, ModuleKind, Request, Span};

type Units = [(Arc<Unit>, Goal)];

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
    let mut readers = readers(request, &program);
    let mut lower_all = |script_goal| -> Result<Vec<(Arc<Unit>, Goal)>, Error> {
        readers.iter_mut().map(|reader| reader.lower(script_goal).map(|lowered| (lowered.unit, lowered.goal))).collect()
    };
    let chosen = options.host.or(request.kind.is_page().then_some(Host::Browser));
    let chosen = chosen.or_else(|| host_comment(&request.text[program.span.range()])).or(options.default_host);

    // The lowered code shows the host, and the host decides how scripts run, so the first goal is a guess.
    let guess = if chosen == Some(Host::Browser) { Goal::Classic } else { Goal::CommonJs };
    let mut units = lower_all(guess)?;
    let host = chosen.unwrap_or_else(|| detect_host(&units, options.vue.is_some()));
    let bundled = host == Host::Browser && request.kind != FileKind::Html && imports_or_exports(&units);
    let goal = match host {
        Host::Browser if !bundled => Goal::Classic,
        Host::Node if is_retried_as_module(&program, &units) => Goal::Module,
        _ => Goal::CommonJs,
    };
    if goal != guess && units.iter().any(|(_, goal)| *goal != Goal::Module) {
        units = lower_all(goal)?;
    }
    if let Some(error) = units.iter().find_map(|(unit, _)| unit.early_error.clone()) {
        return Err(error);
    }

    let Program { span, has_unseen_scripts, .. } = program;
    let is_module = matches!(units.first(), Some((_, Goal::Module)));
    let module_kind = if is_module { ModuleKind::Module } else { ModuleKind::Script };
    let surroundings = surroundings(request.kind, program, &units, host, bundled);
    Ok(Loaded { host, module_kind, span, units, has_unseen_scripts, surroundings })
}

fn readers<'a>(request: &Request<'a>, program: &Program) -> Vec<Reader<'a>> {
    // A fence is in no package, and has no identity that lasts from one edit to the next.
    let (path, cache) = if request.kind == FileKind::Markdown { (None, None) } else { (request.path, request.cache) };
    let forced = request.options.module_kind.filter(|_| !request.kind.is_page());
    let reader = |(index, script): (usize, &Script)| {
        let assumed = forced.unwrap_or_else(|| assumed_kind(script, || request.loader.package_type(path?)));
        Reader::new(request.text, *script, assumed, cache.map(|cache| (cache, Place::Own(index))))
    };
    program.scripts.iter().enumerate().map(reader).collect()
}

fn imports_or_exports(units: &Units) -> bool {
    units.iter().any(|(unit, _)| !unit.specifiers.is_empty())
        || uses_any(units, |name| matches!(name, "module" | "exports"))
}

/// `const module = …` is a syntax error in CommonJS, after which Node tries the file as a module.
fn is_retried_as_module(program: &Program, units: &Units) -> bool {
    program.scripts.iter().zip(units).any(|(script, (unit, _))| unit.redeclares_wrapper && script.module_kind.is_none())
}

fn surroundings(kind: FileKind, program: Program, units: &Units, host: Host, bundled: bool) -> Surroundings {
    let units_only = || units.iter().map(|(unit, _)| unit);
    let shares_globals = program.has_unseen_scripts
        || kind == FileKind::Vue
        || units_only().flat_map(|unit| &unit.specifiers).any(|specifier| !is_node_module(specifier))
        || (host == Host::Browser && !kind.is_page() && uses_any(units, |name| matches!(name, "window" | "document")));
    // Only the names that are also used freely can matter.
    let free: FxHashSet<_> = units_only().flat_map(|unit| &unit.globals).map(|used| &used.name).collect();
    let names = units_only().flat_map(|unit| &unit.bindings).map(|binding| &binding.name);
    Surroundings {
        shares_globals,
        bundled: bundled || program.has_unseen_scripts,
        declared: names.filter(|name| free.contains(name)).cloned().collect(),
        markup: program.markup,
        setup_script: program.scripts.iter().position(|script| script.vue_setup).map(|unit| unit as u32),
        ..Surroundings::default()
    }
}

/// Node's rules: the extension, then the nearest `package.json`. Module syntax overrides both, as in a CommonJS package
/// it is compiled before it runs.
fn assumed_kind(script: &Script, package_type: impl FnOnce() -> Option<ModuleKind>) -> ModuleKind {
    script.module_kind.or_else(package_type).unwrap_or(ModuleKind::Script)
}

/// One of the user's imported files, if it is a plain script that parses.
pub fn imported_file(file: &LoadedFile, request: &Request) -> Option<(Arc<Unit>, Goal)> {
    let path = &file.path;
    let kind = FileKind::from_path(path).filter(|kind| !kind.is_container())?;
    let script = *source::programs(&file.text, kind).ok()?.first()?.scripts.first()?;
    let assumed = assumed_kind(&script, || request.loader.package_type(path));
    let cache = request.cache.map(|cache| (cache, Place::Imported(path.to_owned())));
    let Lowered { unit, goal, .. } = Reader::new(&file.text, script, assumed, cache).lower(Goal::CommonJs).ok()?;
    unit.early_error.is_none().then_some((unit, goal))
}

/// Plain JavaScript that is not in any file.
pub fn snippet(text: &str, goal: Goal) -> Option<Arc<Unit>> {
    let script = Script::new(Span::of(text), FileKind::Cjs);
    let unit = lower(&source::parse(text, &script).ok()?, goal);
    unit.early_error.is_none().then(|| Arc::new(unit))
}
