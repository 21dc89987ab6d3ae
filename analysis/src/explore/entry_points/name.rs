//! What a function's timeline is called in a hint.

use crate::bytecode::Function;
use crate::machine::{CodeId, Vm};
use crate::trace::SiteRef;

pub(super) fn timeline_name(vm: &Vm, code: CodeId) -> String {
    let (function, delivery) = (vm.program.function(code), vm.handovers.escaped.get(&code));
    let declared = short_title(function);
    let given = delivery.and_then(|delivery| delivery.name.clone());
    let fallback = || delivery?.fallback_name.clone().or_else(|| named_after_call(vm, delivery?.site?));
    // A function with a name of its own goes by it wherever it is used.
    let own_name = declared.clone().filter(|_| function.binding.is_some());
    let noted = vm.handovers.notes.get(&code).and_then(|note| note.name.clone());
    own_name.or(given).or(noted).or(declared).or_else(fallback).unwrap_or_else(|| {
        let functions = &vm.program.units[vm.program.locate(code).unit as usize].code.functions;
        let parent = function.parent.and_then(|parent| short_title(&functions[parent as usize]));
        parent.map_or_else(|| "callback".to_owned(), |parent| format!("{parent} callback"))
    })
}

fn named_after_call(vm: &Vm, site: SiteRef) -> Option<String> {
    let callee = vm.program.source(site.unit, vm.program.site(site).callee);
    let last_name = callee.rsplit([')', ' ', '\n']).next()?.trim_matches('.');
    (!last_name.is_empty()).then(|| format!("{last_name} callback"))
}

/// A label has little room, so `exports.` and `.prototype` go.
fn short_title(function: &Function) -> Option<String> {
    let title = function.title.as_deref().filter(|title| !title.is_empty())?;
    let title = title.strip_prefix("module.exports.").or_else(|| title.strip_prefix("exports.")).unwrap_or(title);
    Some(title.replace(".prototype.", "."))
}
