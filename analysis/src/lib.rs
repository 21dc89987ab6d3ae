//! Predicts the order of a JavaScript program's console output. Text in, plain data out: no I/O and no async.

pub mod bytecode;
mod error;
pub mod lower;
mod messages;
mod report;
mod request;
pub mod source;
mod span;
pub mod trace;

pub use error::Error;
pub use report::*;
pub use request::*;
pub use source::{LineIndex, MAX_FILE_SIZE, STACK_SIZE};
pub use span::Span;
