//! The language's library, one file an object.
//!
//! What calls back into the program is written in JavaScript (see [`Prelude`]), so that forked runs can merge inside
//! it and it handles unknowns as any program does. The rest is Rust.

mod array;
mod array_change;
mod array_iterator;
mod array_read;
mod array_sort;
mod atomics;
mod big_int;
mod calendar;
mod clone;
mod collection;
mod core;
mod date;
mod decorator;
mod error;
mod failure;
mod function;
mod global;
pub mod id;
pub mod inspect;
mod iterator;
mod json_parse;
mod json_stringify;
mod list;
mod map;
mod math;
mod number;
mod object;
mod prelude;
mod promise;
pub mod proxy;
mod realm;
mod reflect;
mod reflection;
mod reg_exp;
mod string;
mod string_pattern;
mod symbol;
mod table;
mod text;
mod vague_array;
mod weak_ref;
mod wrapper;

pub use collection::{Collection, Flavor};
pub use prelude::Prelude;
pub use realm::Realm;
pub use table::{Effect, Hosts, Member, Native, Table};
pub use vague_array::vague_array_method;

use crate::machine::ObjId;

static TABLES: &[&[Table]] = &[
    core::TABLES,
    symbol::TABLES,
    object::TABLES,
    function::TABLES,
    decorator::TABLES,
    error::TABLES,
    array::TABLES,
    array_change::TABLES,
    array_iterator::TABLES,
    array_read::TABLES,
    array_sort::TABLES,
    string::TABLES,
    string_pattern::TABLES,
    number::TABLES,
    big_int::TABLES,
    math::TABLES,
    global::TABLES,
    json_parse::TABLES,
    json_stringify::TABLES,
    map::TABLES,
    date::TABLES,
    proxy::TABLES,
    reflect::TABLES,
    reg_exp::TABLES,
    reg_exp::MATCHING_TABLES,
    iterator::TABLES,
    weak_ref::TABLES,
    clone::TABLES,
    atomics::TABLES,
    inspect::TABLES,
    promise::TABLES,
    vague_array::TABLES,
];

/// What built-ins keep during an analysis that is no part of any run's state.
#[derive(Default)]
pub struct Scratch {
    /// The arrays being joined, one inside another.
    joining: Vec<ObjId>,
    patterns: reg_exp::Patterns,
}
