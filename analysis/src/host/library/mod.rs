//! What well-known libraries do with the functions that they are given.

mod calls;
mod computations;
mod names;
mod react;
mod table;
mod test_runners;

use std::sync::LazyLock;

use fixedbitset::FixedBitSet;
pub use names::{listener_name, note_on};
use rustc_hash::FxHashMap;
use table::{Model, ROWS, Row};
pub use test_runners::TABLES;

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
    for row in rows_for(&library, &member) {
        // A model declines a call that does not have the shape it knows.
        if let Some(result) = apply(vm, &row.model, &used)? {
            return Ok(Some(result));
        }
    }
    Ok(None)
}

/// The rows that match a call, in the table's order.
fn rows_for(library: &str, member: &str) -> impl Iterator<Item = &'static Row> + use<> {
    static BY_LIBRARY: LazyLock<Index> = LazyLock::new(|| Index::new(|row| row.libraries));
    static BY_MEMBER: LazyLock<Index> = LazyLock::new(|| Index::new(|row| row.members));
    BY_LIBRARY.rows(library).intersection(BY_MEMBER.rows(member)).map(|position| &ROWS[position])
}

/// For each name in one column of the table, the rows that have it or `*` there.
struct Index {
    named: FxHashMap<&'static str, FixedBitSet>,
    any: FixedBitSet,
}

impl Index {
    fn new(column: fn(&Row) -> &'static str) -> Self {
        let any: FixedBitSet = (0..ROWS.len()).filter(|&position| column(&ROWS[position]) == "*").collect();
        let mut named = FxHashMap::default();
        for (position, row) in ROWS.iter().enumerate() {
            for name in column(row).split_ascii_whitespace() {
                named.entry(name).or_insert_with(|| any.clone()).grow_and_insert(position);
            }
        }
        Self { named, any }
    }

    fn rows(&self, name: &str) -> &FixedBitSet {
        self.named.get(name).unwrap_or(&self.any)
    }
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
