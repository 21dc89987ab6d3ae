//! Node: its loop, and its built-in modules.

mod modules;
mod turn;

pub use modules::TABLES;
pub use turn::Turn;
