//! The virtual clock and the pending timers, and which of them can be the next to fire.
//!
//! Times are microseconds. They are nominal: real deadlines lie a little later, so close ones race.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::hash::{Hash, Hasher};

use super::Context;
use crate::machine::{ObjId, UnknownId, Value};

pub const MS: i64 = 1000;
/// Deadlines this far apart keep their order.
pub const MARGIN: i64 = 5 * MS;
/// The same, where Node's slow first print falls between the two calls.
const FIRST_PRINT_MARGIN: i64 = 20 * MS;
/// A timer this close can fall due while the loop does other work, such as loading one of Node's own modules.
const TURN_MARGIN: i64 = 8 * MS;
/// What each link in a chain of timers can add to its lateness.
const DRIFT: i64 = 1200;
/// What a turn of the loop can take.
const TURN: i64 = 50;

#[derive(Clone, Copy, Default)]
pub struct Clock {
    pub now: i64,
    /// Times in one era are late by the same unknown amount. Era 0 is not late.
    era: u32,
    eras: u32,
    /// Counts the waits of unknown length.
    pub stretch: u32,
    pub readings: u32,
    serial: u64,
    printed: bool,
    /// The time includes the cost of the first print.
    lagging: bool,
    /// How many timers in a row have led to this moment.
    pub links: u32,
    /// What the turns since the last timer may have taken.
    slack: i64,
    /// The browser's timer nesting level.
    pub nesting: u8,
}

impl Clock {
    pub fn warmed_up() -> Self {
        Self { printed: true, ..Self::default() }
    }

    pub fn milliseconds(&self) -> f64 {
        self.now as f64 / MS as f64
    }

    /// How late the chain of timers that led to this moment can have made it.
    pub fn drift_milliseconds(&self) -> f64 {
        (DRIFT * i64::from(self.links)) as f64 / MS as f64
    }

    pub fn block_for(&mut self, milliseconds: f64) {
        self.now += (milliseconds.clamp(0.0, 1e12) * MS as f64) as i64;
    }

    pub fn note_print(&mut self) {
        self.lagging |= !std::mem::replace(&mut self.printed, true);
    }

    pub fn turn(&mut self) {
        self.slack += TURN;
    }

    pub fn next_serial(&mut self) -> u64 {
        self.serial += 1;
        self.serial
    }

    fn new_era(&mut self) -> u32 {
        self.eras += 1;
        self.eras
    }

    /// Some time has passed, and it counts as the lateness of a chain of timers does.
    pub fn slip_by_up_to(&mut self, longest: i64) {
        self.stretch += 1;
        self.links += (longest / DRIFT) as u32;
    }

    pub fn lose_time(&mut self, timers_pending: bool) {
        self.stretch += 1;
        self.era = if timers_pending { self.new_era() } else { 0 };
    }
}

/// The object behind a timeout, an interval or an immediate.
#[derive(Clone, Hash)]
pub struct Timer {
    pub callback: Value,
    pub args: Box<[Value]>,
    pub delay: Delay,
    pub repeats: bool,
    pub referenced: bool,
    pub cleared: bool,
    pub context: Context,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Delay {
    Known(i64),
    /// With the least and the most that it can be, if it is random.
    Unknown(UnknownId, Option<(i64, i64)>),
    Immediate,
}

#[derive(Clone, Copy)]
pub struct Rearm {
    pub timer: ObjId,
    pub start: Start,
}

/// A moment of the clock, for timers to count from or be compared with.
#[derive(Clone, Copy, Default)]
pub struct Start {
    pub now: i64,
    pub serial: u64,
}

impl Start {
    pub fn of(clock: &Clock) -> Self {
        Self { now: clock.now, serial: clock.serial }
    }
}

/// Timers with one delay share a list and keep their order. The second field gives a timer a list of its own.
pub type ListKey = (i64, u64);

#[derive(Clone, Copy)]
pub struct Pending {
    pub timer: ObjId,
    pub deadline: i64,
    pub serial: u64,
    /// It follows only the timers up to this serial number by the rule of equal delays.
    follows: u64,
    unknown_delay: Option<UnknownId>,
    era: u32,
    /// For a random delay, how much later than the deadline it can be due, and the era in which it was set.
    spread: Option<(i64, u32)>,
    links: u32,
    before_first_print: bool,
    lagging: bool,
    nesting: u8,
}

#[derive(Clone)]
struct List {
    /// Earlier than the head's deadline once a head has been cleared or has run.
    expiry: (i64, u64),
    entries: VecDeque<Pending>,
}

#[derive(Clone, Default)]
pub struct Timers {
    lists: BTreeMap<ListKey, List>,
    by_expiry: BTreeSet<((i64, u64), ListKey)>,
    lists_of: BTreeMap<ObjId, ListKey>,
    /// Not all pending timers are of era 0.
    mixed_eras: bool,
    /// The list that Node's timer phase is working through.
    pub current: Option<ListKey>,
}

/// The head of a list.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub list: ListKey,
    pub head: Pending,
    /// When it counts as due, which for an overdue list is the list's expiry.
    due: i64,
    pub overdue: bool,
}

#[derive(Clone, Copy)]
pub enum Rules {
    Browser,
    /// In the timer phase that began at this moment.
    Node(Start),
}

impl Timers {
    pub fn len(&self) -> usize {
        self.lists_of.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Pending> {
        self.by_expiry.iter().flat_map(|(_, key)| &self.lists[key].entries)
    }

    /// `alone` keeps it from following the timers set since `start` merely because their delay is no longer.
    pub fn add(&mut self, clock: &mut Clock, timer: ObjId, delay: Delay, start: Start, alone: bool) {
        let serial = clock.next_serial();
        let (length, unknown_delay, spread) = match delay {
            Delay::Known(length) => (length, None, None),
            Delay::Unknown(id, Some((least, most))) => (least, Some(id), Some((most - least, clock.era))),
            Delay::Unknown(id, None) => (0, Some(id), None),
            Delay::Immediate => (0, None, None),
        };
        let era = if unknown_delay.is_some() { clock.new_era() } else { clock.era };
        let pending = Pending {
            timer,
            deadline: start.now + length,
            serial,
            follows: if alone { start.serial } else { serial },
            unknown_delay,
            era,
            spread,
            links: clock.links + 1,
            before_first_print: !clock.printed,
            lagging: clock.lagging,
            nesting: clock.nesting.saturating_add(1).min(6),
        };
        let key = (length, if alone || unknown_delay.is_some() { serial } else { 0 });
        self.mixed_eras = era != 0 || (self.mixed_eras && !self.lists.is_empty());
        self.lists_of.insert(timer, key);
        let list = self.lists.entry(key).or_insert_with(|| {
            self.by_expiry.insert(((pending.deadline, serial), key));
            List { expiry: (pending.deadline, serial), entries: VecDeque::new() }
        });
        list.entries.push_back(pending);
    }

    /// Returns how many entries it looked at.
    pub fn remove(&mut self, timer: ObjId) -> usize {
        let Some(key) = self.lists_of.remove(&timer) else { return 0 };
        let Some(list) = self.lists.get_mut(&key) else { return 0 };
        let is_last = list.entries.back().is_some_and(|last| last.timer == timer);
        let found = if is_last {
            Some(list.entries.len() - 1)
        } else {
            list.entries.iter().position(|each| each.timer == timer)
        };
        found.map(|position| list.entries.remove(position));
        if list.entries.is_empty() {
            self.by_expiry.remove(&(list.expiry, key));
            self.lists.remove(&key);
        }
        if is_last { 1 } else { found.unwrap_or(0) }
    }

    fn candidate(&self, key: ListKey, clock: &Clock, rules: Rules) -> Option<Candidate> {
        let list = self.lists.get(&key)?;
        let head = *list.entries.front()?;
        let overdue = match rules {
            Rules::Node(phase) => {
                head.serial <= phase.serial
                    && head.deadline + MARGIN <= phase.now
                    && (head.era == 0 || head.era == clock.era)
            }
            Rules::Browser => false,
        };
        Some(Candidate { list: key, head, due: if overdue { list.expiry.0 } else { head.deadline }, overdue })
    }

    /// The next timer of the list that Node is working through.
    pub fn next_in_current_list(&self, clock: &Clock, phase: Start) -> Option<Candidate> {
        self.candidate(self.current?, clock, Rules::Node(phase)).filter(|next| next.head.serial <= phase.serial)
    }

    /// The timers that no other is sure to precede, the usual one first, and how many lists that took to find.
    pub fn candidates(&self, clock: &Clock, rules: Rules) -> (Vec<Candidate>, usize) {
        if let Rules::Node(phase) = rules
            && let Some(next) = self.next_in_current_list(clock, phase).filter(|next| next.overdue)
        {
            return (vec![next], 1);
        }
        let mut heads: Vec<Candidate> = Vec::new();
        let mut horizon = i64::MAX;
        for &((expiry, _), key) in &self.by_expiry {
            // A browser may run a fresh timer ahead of overdue ones.
            let may_jump_queue = matches!(rules, Rules::Browser) && expiry <= clock.now;
            if expiry > horizon && !self.mixed_eras && !may_jump_queue {
                break;
            }
            let Some(head) = self.candidate(key, clock, rules) else { continue };
            horizon = horizon.min(head.due + FIRST_PRINT_MARGIN + DRIFT * i64::from(head.head.links));
            heads.push(head);
        }
        let is_next = |b: &&Candidate| !heads.iter().any(|a| a.list != b.list && precedes(a, b, rules));
        let mut next: Vec<Candidate> = heads.iter().filter(is_next).copied().collect();
        // Overdue lists can make the two rules disagree.
        next.extend(heads.first().filter(|_| next.is_empty()));
        next.sort_by_key(|candidate| (candidate.due, candidate.head.serial));
        (next, heads.len())
    }

    /// Takes a timer out, and moves the clock to the moment at which it fires.
    pub fn fire(&mut self, clock: &mut Clock, candidate: Candidate) {
        let Candidate { head, list, .. } = candidate;
        self.remove(head.timer);
        self.current = Some(list);
        if head.era != clock.era {
            clock.stretch += 1;
            clock.era = if head.deadline < clock.now { clock.new_era() } else { head.era };
        }
        if head.deadline >= clock.now + FIRST_PRINT_MARGIN {
            clock.lagging = head.lagging;
        }
        clock.now = clock.now.max(head.deadline);
        (clock.links, clock.nesting, clock.slack) = (head.links, head.nesting, 0);
        self.refresh_expiries(clock.now);
    }

    /// An expired list whose head is not yet overdue takes that head's deadline.
    fn refresh_expiries(&mut self, now: i64) {
        let is_stale = |(expiry, key): &&((i64, u64), ListKey)| {
            self.lists[key].entries.front().is_some_and(|head| head.deadline > expiry.0 && head.deadline + MARGIN > now)
        };
        let expired = self.by_expiry.iter().take_while(|(expiry, _)| expiry.0 <= now).take(32);
        for (old, key) in expired.filter(is_stale).copied().collect::<Vec<_>>() {
            if let Some(list) = self.lists.get_mut(&key) {
                list.expiry = (list.entries[0].deadline, list.entries[0].serial);
                self.by_expiry.remove(&(old, key));
                self.by_expiry.insert((list.expiry, key));
            }
        }
    }

    pub fn hash_from(&self, clock: &Clock, phase: Option<Start>, hasher: &mut impl Hasher) {
        let mut pending: Vec<(&ListKey, &List, &Pending)> =
            self.lists.iter().flat_map(|(key, list)| list.entries.iter().map(move |each| (key, list, each))).collect();
        pending.sort_by_key(|entry| entry.2.serial);
        let mut eras = vec![0];
        let mut rank = |era: u32| {
            eras.iter().position(|&known| known == era).unwrap_or_else(|| {
                eras.push(era);
                eras.len() - 1
            })
        };
        for &(key, list, each) in &pending {
            (each.timer, key.0, each.deadline - clock.now, rank(each.era), each.nesting).hash(hasher);
            (list.expiry.0 - clock.now, self.current == Some(*key), phase.map(|phase| each.serial <= phase.serial))
                .hash(hasher);
            each.spread.map(|(width, era)| (width, rank(era))).hash(hasher);
            (each.before_first_print && clock.lagging, each.lagging == clock.lagging).hash(hasher);
        }
        (!pending.is_empty()).then(|| rank(clock.era)).hash(hasher);
    }
}

impl Pending {
    /// How much later than its deadline it can be due, apart from the lateness of this era.
    fn bounds(&self) -> (i64, u32) {
        self.spread.unwrap_or((0, self.era))
    }
}

impl Candidate {
    /// Whether it can be due before the nominal time `by`, in a loop that has other work.
    pub fn may_be_due_by(&self, clock: &Clock, by: i64) -> bool {
        let margin = if self.head.before_first_print && clock.lagging { FIRST_PRINT_MARGIN } else { TURN_MARGIN };
        let drift = DRIFT * i64::from(clock.links.saturating_sub(self.head.links));
        self.head.bounds().1 != clock.era || self.head.deadline < by + margin.max(drift) + clock.slack
    }
}

fn precedes(a: &Candidate, b: &Candidate, rules: Rules) -> bool {
    let (first, second) = (&a.head, &b.head);
    let no_longer = match (first.unknown_delay, second.unknown_delay) {
        (None, None) => a.list.0 <= b.list.0,
        (None, Some(_)) => a.list.0 <= if matches!(rules, Rules::Browser) { 0 } else { MS },
        (Some(first), second) => Some(first) == second,
    };
    let list_goes_first = b.overdue && b.due < second.deadline;
    if first.serial <= second.follows && first.serial < second.serial && no_longer && !list_goes_first {
        return true;
    }
    if matches!(rules, Rules::Browser)
        && b.list.0 == 0
        && first.serial < second.serial
        && second.unknown_delay.is_none()
    {
        return false;
    }
    let margin = if first.lagging && !second.lagging { FIRST_PRINT_MARGIN } else { MARGIN };
    let drift = DRIFT * i64::from(first.links.saturating_sub(second.links)) + MS;
    let (width, era) = first.bounds();
    (era == 0 || era == second.bounds().1) && a.due + width + margin.max(drift) <= b.due
}
