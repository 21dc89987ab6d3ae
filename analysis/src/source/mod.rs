//! From a file's text to syntax trees.

mod limits;
mod line_index;

pub use limits::{MAX_FILE_SIZE, STACK_SIZE};
pub use line_index::LineIndex;
