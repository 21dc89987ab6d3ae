//! The language's library, one file an object.
//!
//! What calls back into the program is written in JavaScript (see [`Prelude`]), so that forked runs can merge inside
//! it and it handles unknowns as any program does. The rest is Rust.

mod array;
mod core;
pub mod id;
pub mod inspect;
mod prelude;
mod promise;
pub mod proxy;
mod realm;
mod table;
mod vague_array;

pub use prelude::Prelude;
pub use realm::Realm;
pub use table::{Effect, Hosts, Member, Native, Table};
pub use vague_array::vague_array_method;

static TABLES: &[&[Table]] = &[core::TABLES, array::TABLES, promise::TABLES, vague_array::TABLES];
