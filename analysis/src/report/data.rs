//! The plain data that an analysis returns. The serialised fields are the public JSON format.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{Host, ModuleKind, Span};

#[derive(Clone, Debug, Serialize)]
pub struct Report {
    pub host: Host,
    #[serde(rename = "module")]
    pub module_kind: ModuleKind,
    /// The top level comes first. In Markdown each fence has a top level of its own.
    pub timelines: Vec<Timeline>,
    /// Sorted by offset.
    #[serde(skip)]
    pub hints: Vec<Hint>,
    /// Sorted by offset, less those that an ignore comment silences.
    #[serde(skip)]
    pub findings: Vec<Finding>,
    /// The user's files that the simulation followed.
    #[serde(skip)]
    pub imports: Vec<PathBuf>,
    /// False where `Options::focus` let the analysis leave timelines out.
    #[serde(skip)]
    pub whole: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Timeline {
    pub name: Option<String>,
    pub line: u32,
    #[serde(skip)]
    pub span: Span,
    pub complete: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Where an incomplete simulation stopped.
    #[serde(skip)]
    pub stopped_at: Option<Span>,
    /// How every run ends, where that is an uncaught error: "Uncaught TypeError: … (line 3)".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ending: Option<String>,
    pub prints: Vec<Print>,
    pub orders: Vec<Vec<u32>>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Print {
    pub line: u32,
    /// 1-based, in characters, not counting a BOM.
    pub column: u32,
    #[serde(skip)]
    pub span: Span,
    /// The imported file that holds the console call; `line` and `column` then point at the call into it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<PathBuf>,
    pub text: Option<String>,
    pub queue: Queue,
    pub first: u32,
    pub last: u32,
    pub maybe: bool,
    pub repeats: bool,
    pub after: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Queue {
    Sync,
    Microtask,
    NextTick,
    Timer,
    Immediate,
    Io,
    Close,
    Message,
    Frame,
    Idle,
    Event,
    Task,
    Exit,
}

impl Queue {
    pub fn name(self) -> &'static str {
        match self {
            Self::Sync => "sync",
            Self::Microtask => "microtask",
            Self::NextTick => "nextTick",
            Self::Timer => "timer",
            Self::Immediate => "immediate",
            Self::Io => "io",
            Self::Close => "close",
            Self::Message => "message",
            Self::Frame => "frame",
            Self::Idle => "idle",
            Self::Event => "event",
            Self::Task => "task",
            Self::Exit => "exit",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Hint {
    /// Where the label sits.
    pub offset: u32,
    /// The console call.
    pub call: Span,
    /// One line, free of control characters.
    pub label: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Hover {
    pub span: Span,
    pub markdown: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub rule: &'static str,
    pub severity: Severity,
    pub span: Span,
    /// Plain text.
    pub message: String,
    pub related: Vec<(Span, String)>,
}

impl Finding {
    /// What sorts the findings of a text, and tells them apart.
    pub(crate) fn key(&self) -> (Span, &'static str) {
        (self.span, self.rule)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Hint,
    Warning,
    Error,
}

#[derive(Clone, Copy, Debug)]
pub struct RuleInfo {
    pub id: &'static str,
    pub severity: Severity,
    pub summary: &'static str,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fix {
    pub title: String,
    /// A safe fix changes nothing but the values at fault.
    pub safe: bool,
    /// Sorted, and not overlapping.
    pub edits: Vec<Edit>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}
