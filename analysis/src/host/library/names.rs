//! Naming timelines as their authors would.

use crate::bytecode::Op;
use crate::machine::{CodeId, Note, Value, Vm};
use crate::trace::FunctionRef;

pub fn known_text(vm: &mut Vm, value: Value) -> Option<String> {
    if let Value::String(text) = value { Some(vm.text(text).to_string()) } else { None }
}

pub fn note_on<'v>(vm: &'v mut Vm, function: Value) -> Option<&'v mut Note> {
    let code = vm.code_behind(function.as_object()?)?;
    Some(vm.handovers.notes.entry(code).or_default())
}

/// The first name that a function is given stays.
pub fn name_function(vm: &mut Vm, function: Value, name: &str) {
    if let Some(note) = note_on(vm, function) {
        note.name.get_or_insert_with(|| name.to_owned());
    }
}

fn name_code(vm: &mut Vm, function: FunctionRef, name: &str) {
    vm.handovers.notes.entry(vm.program.code_id(function)).or_default().name.get_or_insert_with(|| name.to_owned());
}

/// Names the functions among the running call's arguments, even those that a wrapper receives first.
pub fn name_functions_in_call(vm: &mut Vm, name: &str) {
    let Some(at) = vm.user_site() else { return };
    let (site, functions) = (vm.program.site(at), &vm.program.units[at.unit as usize].code.functions);
    let first = functions.partition_point(|function| function.span.start < site.callee.end);
    let inside = (first as u32..).zip(&functions[first..]).take_while(|entry| entry.1.span.start < site.span.end);
    let direct: Vec<u32> = inside.filter(|entry| entry.1.parent == Some(site.function)).map(|entry| entry.0).collect();
    direct.into_iter().for_each(|index| name_code(vm, FunctionRef { unit: at.unit, index }, name));
}

fn is_name_part(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$')
}

fn last_name(text: &str) -> Option<&str> {
    text.rsplit(|character| !is_name_part(character)).next().filter(|name| !name.is_empty())
}

/// `data on req` for the running `req.on("data", …)`.
pub fn listener_name(vm: &mut Vm, event: Value) -> String {
    let event = known_text(vm, event).unwrap_or_else(|| "event".to_owned());
    let callee = vm.user_site().map(|site| vm.program.source(site.unit, vm.program.site(site).callee));
    let receiver = callee.and_then(|callee| last_name(callee.rsplit_once('.')?.0.trim_end()));
    match receiver {
        Some(receiver) if receiver != "this" => format!("{event} on {receiver}"),
        _ => format!("{event} listener"),
    }
}

/// `save` for the running call in `const save = useCallback(…)`.
pub fn assigned_name(vm: &Vm) -> Option<String> {
    let site = vm.user_site()?;
    let before = &vm.program.units[site.unit as usize].text[..vm.program.site(site).span.start as usize];
    let declaration = before.trim_end().strip_suffix('=')?.rsplit('\n').next()?;
    // A type may follow the name.
    last_name(declaration.split(':').next()?.trim_end()).map(str::to_owned)
}

/// Names the functions that are written as what a function returns.
pub fn name_returned_functions(vm: &mut Vm, code: CodeId, name: &str) {
    let parent = vm.program.locate(code);
    let ops = vm.program.function(code).ops.windows(2);
    let returned = ops.filter_map(|pair| if let [Op::Closure(index), Op::Return] = *pair { Some(index) } else { None });
    for index in returned.collect::<Vec<_>>() {
        name_code(vm, FunctionRef { index, ..parent }, name);
    }
}
