//! Predicts the order of a JavaScript program's console output. Text in, plain data out: no I/O and no async.

mod builtins;
mod bytecode;
mod entry;
mod error;
mod explore;
mod host;
mod load;
mod lower;
mod machine;
mod messages;
mod report;
mod request;
mod reuse;
mod rules;
pub mod source;
mod span;
mod span_index;
mod trace;

pub use entry::*;
pub use error::Error;
pub use looplens_parser::STACK_SIZE;
pub use report::*;
pub use request::*;
pub use reuse::Cache;
pub use rules::{Fixer, RULES, apply_edits};
pub use source::{LineIndex, MAX_FILE_SIZE};
pub use span::Span;
