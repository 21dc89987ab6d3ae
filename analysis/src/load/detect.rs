//! Which host a program seems to be for.

use super::Units;
use crate::Host;
use crate::bytecode::Op;
use crate::host::globals;

const NODE_MODULES: &str = "assert async_hooks buffer child_process cluster console crypto dgram dns events fs http \
    http2 https module net os path perf_hooks process readline stream timers tls tty url util v8 vm worker_threads zlib";
const BROWSER_PACKAGES: &str = "react react-dom vue preact svelte solid-js jquery @angular";
/// Names that a program for Node may well use for something of its own, or only test for.
const WEAK_SIGNS: &str = "name status event origin open close focus blur print stop top parent self location require \
    module exports global";

pub(super) fn host_comment(text: &str) -> Option<Host> {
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

pub(super) fn uses_any(units: &Units, wanted: impl Fn(&str) -> bool) -> bool {
    units.iter().flat_map(|(unit, _)| &unit.globals).any(|used| !used.usage.is_empty() && wanted(&used.name))
}

fn package_of(specifier: &str) -> &str {
    specifier.split('/').next().unwrap_or_default()
}

pub(super) fn is_node_module(specifier: &str) -> bool {
    specifier.starts_with("node:") || globals::lists(NODE_MODULES, package_of(specifier))
}

pub(super) fn detect_host(units: &Units, has_vue: bool) -> Host {
    let imports =
        |wanted: &dyn Fn(&str) -> bool| units.iter().flat_map(|(unit, _)| &unit.specifiers).any(|each| wanted(each));
    let is_sign = |names, name: &str| globals::lists(names, name) && !globals::lists(WEAK_SIGNS, name);
    let functions = || units.iter().flat_map(|(unit, _)| &unit.functions);
    // Bundled browser code reads `process.env`, so `process` alone does not outweigh the DOM.
    let for_node =
        || imports(&is_node_module) || uses_any(units, |name| name != "process" && is_sign(globals::NODE_ONLY, name));
    let for_browser = has_vue
        || uses_any(units, |name| {
            is_sign(globals::BROWSER_ONLY, name) || matches!(name, "Vue" | "localStorage" | "jQuery")
        })
        || imports(&|specifier| globals::lists(BROWSER_PACKAGES, package_of(specifier)))
        || functions().any(|function| function.ops.iter().any(|op| matches!(op, Op::Jsx(_))));
    if for_browser && !for_node() { Host::Browser } else { Host::Node }
}
