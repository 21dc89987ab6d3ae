//! Drives the real binary over standard input and output, as an editor would.

mod actions;
mod buffer;
mod client;
mod features;
mod imports;
mod protocol;
mod settings;
mod typing;
