//! From the runs of a simulation to numbers, labels and explanations.

mod data;
mod recording;

pub use data::*;
pub use recording::*;
