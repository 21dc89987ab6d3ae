//! Runs the real binary as a user at a shell would.

mod check;
mod fix;
mod imports;
mod order;
mod project;
mod sandbox;
