//! What well-known libraries do with the functions that they are given.

mod calls;
mod computations;
mod names;
mod react;
mod table;
mod test_runners;

use std::sync::LazyLock;

pub use names::{listener_name, note_on};
use rustc_hash::FxHashMap;
use table::{Model, ROWS, Row};
pub use test_runners::TABLES;

use super::globals::lists;
use crate::Queue;
use crate::machine::{Call, Completion, StrId, Types, Unknown, Value, Vm};

/// What a call returns, or `None` if the model declines it.
type Modelled = Completion<Option<Value>>;

/// A call of an unknown that a row matches.
struct Use<'a> {
    callee: Unknown,
    call: &'a Call,
    library: &'a str,
    member: &'a str,
}

/// Makes a call that the table has a row for.
pub fn call_model(vm: &mut Vm, callee: Unknown, call: &Call) -> Modelled {
    let mut text = |id: Option<StrId>| id.map_or_else(|| "".into(), |id| vm.text(id));
    let (library, member) = (text(callee.library), text(callee.member));
    let used = Use { callee, call, library: &library, member: &member };
    for row in rows_for(&library).iter().filter(|row| row.members == "*" || lists(row.members, &member)) {
        // A model declines a call that does not have the shape it knows.
        if let Some(result) = apply(vm, &row.model, &used)? {
            return Ok(Some(result));
        }
    }
    Ok(None)
}

/// The rows that name a library or `*`, in the table's order.
fn rows_for(library: &str) -> &'static [&'static Row] {
    static INDEX: LazyLock<FxHashMap<&str, Vec<&Row>>> = LazyLock::new(|| {
        let names = |row: &Row| row.libraries.split_ascii_whitespace();
        let mut index: FxHashMap<_, _> = ROWS.iter().flat_map(names).map(|name| (name, Vec::new())).collect();
        for row in ROWS {
            match row.libraries {
                "*" => index.values_mut().for_each(|rows| rows.push(row)),
                _ => names(row).for_each(|name| index.entry(name).or_default().push(row)),
            }
        }
        index
    });
    INDEX.get(library).or_else(|| INDEX.get("*")).map_or(&[], Vec::as_slice)
}

fn apply(vm: &mut Vm, model: &Model, used: &Use) -> Modelled {
    match model {
        Model::Computes(types) => computations::compute(vm, used, *types, false),
        Model::Blocks => computations::compute(vm, used, Types::ANY, true),
        Model::Calls(calls) => calls::call_later(vm, used, calls),
        Model::Works => calls::work_in_pool(vm, used),
        Model::Listens(events) => calls::listen(vm, used, events),
        Model::Emits => vm.wake_listeners(Queue::Io).map(|()| None),
        Model::Renders => react::render_now(vm),
        Model::Pipes => calls::pipe(vm, used),
        Model::Routes(calls) => calls::route(vm, used, calls),
        Model::StartsRoute => calls::start_route(vm, used),
        Model::Serves => calls::serve(vm, used),
        Model::Unsupported(feature) => Err(vm.unsupported(feature)),
        Model::Custom(run) => run(vm, used),
    }
}
