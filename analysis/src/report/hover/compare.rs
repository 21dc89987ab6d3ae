//! What another host, or the other kind of module, makes of the same call.

use rustc_hash::FxHashSet;

use super::references::MAX_QUOTE;
use crate::report::hints::{NEVER, numbers};
use crate::report::program::{Program, Verdict};
use crate::report::text::code;
use crate::trace::{Ending, SiteRef};
use crate::{Host, ModuleKind};

pub(super) fn difference(program: &Program, site: SiteRef, other: &Program) -> Option<String> {
    let span = program.sources.site(site).span;
    let twin = other.console_calls().find(|&twin| other.sources.site(twin).span == span)?;
    let (here, there) = (standing(program, site)?, standing(other, twin)?);
    let differs = here != there && can_run(other, program);
    differs.then(|| program.locale.differs(setting(program, other), code(&there.1, MAX_QUOTE)))
}

/// The timeline's name and the call's numbers, where they are known.
fn standing<'a>(program: &Program<'a>, site: SiteRef) -> Option<(Option<&'a str>, String)> {
    match program.verdict(site) {
        Verdict::Prints(found) => Some((program.timeline_name(found.timeline), numbers(program, site, found))),
        Verdict::Never => Some((None, NEVER.to_owned())),
        Verdict::Undecided(_) => None,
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
            !error.as_deref().is_some_and(is_lack) || original.common_ending(0) == Some(ending)
        }
        _ => printing_calls(other) >= printing_calls(original),
    }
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
