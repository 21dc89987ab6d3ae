//! A browser: its loop, and its globals.

mod globals;
mod tasks;

pub use globals::TABLES;
