//! Node: its loop, and its built-in modules.

mod intrinsics;
mod modules;
mod turn;

pub use intrinsics::{TABLES as INTRINSICS, is_import_meta};
pub use modules::TABLES;
pub use turn::Turn;
