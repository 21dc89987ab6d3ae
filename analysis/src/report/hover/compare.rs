//! What another host, or the other kind of module, makes of the same call.

use rustc_hash::FxHashSet;

use super::references::MAX_QUOTE;
use crate::report::Elsewhere;
use crate::report::hints::{NEVER, numbers};
use crate::report::program::{Program, Verdict};
use crate::report::text::code;
use crate::trace::{Ending, SiteRef};
use crate::{Error, Host, ModuleKind};

pub(super) fn differences(program: &Program, site: SiteRef, elsewhere: &Elsewhere) -> Result<Vec<String>, Error> {
    let Some(here) = standing(program, site) else { return Ok(Vec::new()) };
    let span = program.sources.site(site).span;
    let others = elsewhere()?;
    let difference = |simulation| {
        let other = Program::new(program.request, program.sources.own_lines(), simulation);
        let twin = other.console_calls().find(|&twin| other.sources.site(twin).span == span)?;
        let there = standing(&other, twin).filter(|there| *there != here && can_run(&other, program))?;
        Some(program.locale.differs(setting(program, &other), code(&there, MAX_QUOTE)))
    };
    Ok(others.iter().filter_map(difference).collect())
}

/// The call's numbers, unless unseen callbacks blur them: a host's missing feature would pass for one.
fn standing(program: &Program, site: SiteRef) -> Option<String> {
    let is_plain = |timeline: usize| program.numberings[timeline].prints.iter().all(|print| !print.spliced);
    match program.verdict(site) {
        Verdict::Prints(found) if is_plain(found.timeline) => Some(numbers(program, site, found)),
        Verdict::Never => Some(NEVER.to_owned()),
        Verdict::Prints(_) | Verdict::Undecided(_) => None,
    }
}

/// False where the other host seems to lack something that the file uses, which is no lesson about order.
fn can_run(other: &Program, original: &Program) -> bool {
    let printing_calls = |program: &Program| {
        let prints = program.numberings.iter().flat_map(|numbering| &numbering.prints);
        prints.map(|print| print.event.site).collect::<FxHashSet<_>>().len()
    };
    let is_lack =
        |error: &str| ["ReferenceError", "TypeError", "SyntaxError"].iter().any(|kind| error.starts_with(kind));
    match other.common_ending(0) {
        Some(ending @ Ending::Uncaught { error, .. }) => {
            !error.as_deref().is_none_or(is_lack) || original.common_ending(0) == Some(ending)
        }
        _ => printing_calls(other) >= printing_calls(original) && !lacks_a_global(other),
    }
}

fn lacks_a_global(program: &Program) -> bool {
    let missing: &[&str] = match program.simulation.host {
        Host::Browser => &["process", "setImmediate", "require", "module", "Buffer", "global"],
        Host::Node | Host::Node10 => &["window", "document", "requestAnimationFrame", "MutationObserver", "Vue"],
    };
    let mut globals = program.simulation.own_units().flat_map(|unit| &unit.globals);
    globals.any(|global| !global.usage.is_empty() && missing.contains(&&*global.name))
}

fn setting(program: &Program, other: &Program) -> String {
    let (locale, other) = (program.locale, other.simulation);
    match (other.host, other.module_kind) {
        (host, ModuleKind::Module) if host == program.simulation.host => locale.as_module(),
        (Host::Browser, _) if program.simulation.host == Host::Browser => locale.as_classic_script(),
        (host, _) if host == program.simulation.host => locale.as_commonjs(),
        (Host::Node, _) => locale.in_node(),
        (Host::Node10, _) => locale.in_node10(),
        (Host::Browser, _) => locale.in_browser(),
    }
}
