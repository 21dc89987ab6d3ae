//! What a simulation hands to numbering, hovers and rules: plain data, free of the machine.

mod observation;

use std::path::PathBuf;
use std::sync::Arc;

pub use observation::*;

use crate::bytecode::{Site, Unit};
use crate::{Host, ModuleKind, Queue, Span};

/// One program: a file, a page with all its scripts, or one Markdown fence.
#[derive(Debug)]
pub struct Simulation {
    pub host: Host,
    pub module_kind: ModuleKind,
    /// Indexed by `Place::unit`.
    pub units: Vec<LoadedUnit>,
    /// The top level first, then functions in source order.
    pub timelines: Vec<TimelineTrace>,
    /// Indexed by `CauseId`.
    pub causes: Vec<Cause>,
    /// False where a focus left timelines out, so that `never` cannot be claimed.
    pub whole: bool,
}

impl Simulation {
    /// The index of a function's timeline, or with `None` of the top level's.
    pub fn timeline_of(&self, function: Option<FunctionRef>) -> Option<usize> {
        self.timelines.binary_search_by_key(&function, |timeline| timeline.function).ok()
    }

    /// The scripts of the file being analysed.
    pub fn own_units(&self) -> impl Iterator<Item = &Unit> {
        self.units.iter().filter(|unit| unit.origin == UnitOrigin::Own).map(|unit| &*unit.code)
    }

    pub fn follows_imports(&self) -> bool {
        self.units.iter().any(|unit| matches!(unit.origin, UnitOrigin::Imported(_)))
    }

    pub fn site(&self, site: SiteRef) -> &Site {
        &self.units[site.unit as usize].code.sites[site.index as usize]
    }

    /// The console call behind a print, or the call in the analysed file that led to it. Empty for a print of an
    /// import's own top level, which has neither.
    pub fn own_span(&self, print: &PrintEvent) -> Span {
        let is_own = |site: &SiteRef| self.units[site.unit as usize].origin == UnitOrigin::Own;
        let own = Some(print.site).filter(is_own).or(print.caller.filter(is_own));
        own.map(|site| self.site(site).span).unwrap_or_default()
    }
}

#[derive(Clone, Debug)]
pub struct LoadedUnit {
    pub code: Arc<Unit>,
    pub origin: UnitOrigin,
    /// The whole file that the unit's spans index.
    pub text: Arc<str>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum UnitOrigin {
    /// In the file being analysed.
    Own,
    Imported(PathBuf),
    BuiltIn,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FunctionRef {
    pub unit: u32,
    pub index: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SiteRef {
    pub unit: u32,
    pub index: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub unit: u32,
    pub span: Span,
}

#[derive(Debug)]
pub struct TimelineTrace {
    /// `None` for the top level.
    pub function: Option<FunctionRef>,
    pub name: Option<String>,
    pub span: Span,
    pub graph: Graph,
}

/// Each path from node 0 is a possible run. Cycles are possible, with or without prints.
#[derive(Debug, Default)]
pub struct Graph {
    /// The edges out of each node, the usual one first. Every node has at least one.
    pub nodes: Vec<Vec<Edge>>,
    /// The paths show every order of any two prints, but not every whole output, so `orders` cannot be listed.
    pub pairwise_only: bool,
}

impl Graph {
    pub fn edges(&self) -> impl Iterator<Item = &Edge> {
        self.nodes.iter().flatten()
    }

    /// The events of all runs, in no particular order.
    pub fn events(&self) -> impl Iterator<Item = &Event> {
        self.edges().flat_map(|edge| &edge.events)
    }
}

#[derive(Clone, Debug)]
pub struct Edge {
    pub events: Vec<Event>,
    pub to: Destination,
}

#[derive(Clone, Debug)]
pub enum Destination {
    Node(u32),
    End(Ending),
    /// The simulation stopped here, so anything may follow.
    Cut(Stop),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    /// Nothing is left to run.
    Idle,
    Exit,
    /// The process died of an error, described as "TypeError: …" where known.
    Uncaught {
        error: Option<String>,
        at: Option<Place>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Stop {
    pub reason: StopReason,
    pub at: Option<Place>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StopReason {
    Steps,
    Memory,
    Forks,
    CallDepth,
    Prints,
    /// Ticks or microtasks kept requeuing.
    Starved(Queue),
    /// A feature that is not modelled, by name.
    Unsupported(String),
}

#[derive(Clone, Debug)]
pub enum Event {
    Print(PrintEvent),
    /// From here on, unseen code may call this function any number of times. The prints of its own timeline, and of
    /// the functions that it releases in turn, belong in this order too: optional, repeating and mutually unordered.
    Released {
        function: FunctionRef,
        queue: Queue,
    },
    /// The run took one side of a fork.
    Chose(Choice),
    /// Only where pitfalls are looked for.
    Observed(Box<Observation>),
}

impl Event {
    pub fn print(&self) -> Option<&PrintEvent> {
        if let Self::Print(print) = self { Some(print) } else { None }
    }

    pub fn observation(&self) -> Option<&Observation> {
        if let Self::Observed(observation) = self { Some(observation) } else { None }
    }
}

#[derive(Clone, Debug)]
pub struct PrintEvent {
    /// The console call, which may lie in an imported file.
    pub site: SiteRef,
    /// The nearest call in the analysed file that led to the function holding `site`.
    pub caller: Option<SiteRef>,
    /// Unknown parts read `?`.
    pub text: Box<str>,
    pub text_known: bool,
    /// The job it ran in.
    pub cause: CauseId,
    /// Made in a turn that stands for many, so it repeats if a run can reach it twice.
    pub many: bool,
    /// It is made so late among those that none is left to show whether it would be made again.
    pub late: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Choice {
    /// The source at `at` was, or was not, what the test asks.
    Branch { at: Place, test: Test, outcome: bool },
    /// Unseen code at `at` threw or rejected, or did not.
    Failure { at: Place, failed: bool },
    /// Host timing or unseen code decided what runs next.
    Race(RaceKind),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Test {
    Truthy,
    Nullish,
    Undefined,
    /// A loop over unknown data had another item.
    HasItem,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RaceKind {
    /// Whether a timer is due by this turn of Node's loop.
    TimerDue,
    CloseDeadlines,
    Io,
    TaskSources,
    Unseen,
}

pub type CauseId = u32;

/// Why a job ran. Cause 0 is the start of a timeline.
#[derive(Clone, Copy, Debug)]
pub struct Cause {
    pub kind: CauseKind,
    pub queue: Queue,
    /// The user's call or `await` that registered the job.
    pub site: Option<SiteRef>,
    /// The job that was running at that time.
    pub registered_in: CauseId,
    /// For a reaction that had to wait: the job that settled its promise, and the user's call that did it, if one did.
    pub released: Option<(CauseId, Option<SiteRef>)>,
}

impl Cause {
    /// The job that queued this one.
    pub fn trigger(&self) -> CauseId {
        self.released.map_or(self.registered_in, |(by, _)| by)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CauseKind {
    Start,
    /// A `then`, `catch` or `finally` reaction, or a combinator's.
    Reaction,
    Await,
    /// The extra job in which a promise adopts another, or a thenable.
    Adoption,
    /// Any other callback; `queue` says of which kind.
    Callback,
    /// The delay is what the host made of the argument; `None` where it is unknown.
    Timer {
        delay: Option<u32>,
        interval: bool,
    },
    /// An unknown promise settled. `site` is the `await` or `then` that first waited for it.
    UnseenPromise,
    /// Unseen code called back. `site` is the call that gave it the function.
    UnseenCallback,
}
