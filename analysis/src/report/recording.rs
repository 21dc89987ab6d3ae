//! The data behind the step-through view.

use serde::Serialize;

use crate::{Host, Queue};

/// Every timeline of one file on one host, step by step.
#[derive(Clone, Debug, Serialize)]
pub struct Recording {
    pub host: Host,
    pub timelines: Vec<RecordedTimeline>,
}

#[derive(Clone, Debug, Serialize)]
pub struct RecordedTimeline {
    pub name: Option<String>,
    pub line: u32,
    /// One for each side of a race or condition, the usual one first.
    pub runs: Vec<RecordedRun>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct RecordedRun {
    pub steps: Vec<Step>,
    pub output: Vec<OutputLine>,
    /// Why the recording ends before the program does.
    pub cut: Option<String>,
    /// What ended the program before its work was done.
    pub ending: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Step {
    /// The running line; `None` between jobs.
    pub line: Option<u32>,
    /// Where the event loop is: `script`, `microtasks`, `ticks`, `timers`, `poll`, `check`, `close`, `task`,
    /// `render` or `exit`.
    pub phase: &'static str,
    /// Virtual milliseconds since the start.
    pub clock: f64,
    /// Outermost call first.
    pub stack: Vec<StepEntry>,
    /// The queues that hold anything.
    pub queues: Vec<StepQueue>,
    /// How many lines of `output` have been printed.
    pub printed: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct StepQueue {
    pub queue: Queue,
    /// True for timers that are not due and operations that have not finished.
    pub waiting: bool,
    pub jobs: Vec<StepEntry>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct StepEntry {
    pub label: String,
    pub line: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct OutputLine {
    pub line: u32,
    /// Unknown parts read `?`.
    pub text: String,
    pub queue: Queue,
}
