//! The phases of Node's loop.

use std::hash::{Hash, Hasher};

use crate::host::crowd::Pick;
use crate::host::endless::Chain;
use crate::host::timers::{Candidate, Clock, MS, Rules, Start};
use crate::host::unseen::UNKNOWN_STORES;
use crate::host::{Context, EventLoop, Task};
use crate::machine::{Completion, Halt, ObjId, Value, Vm};
use crate::trace::{CauseKind, Ending, RaceKind};
use crate::{Host, Queue};

/// A port that keeps receiving gives way after this many messages.
const MESSAGES_IN_A_VISIT: u32 = 1000;
const UNSETTLED_AWAIT_CODE: f64 = 13.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Phase {
    #[default]
    Script,
    Timers,
    Poll,
    Check,
    Close,
    BeforeExit,
    Exit,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Drain {
    #[default]
    Normal,
    /// An error has cut it short, so the next callback of the phase comes first.
    Abandoned,
    /// An error has cut it short after a callback, so it waits for any other callback, or for the check phase.
    Postponed,
    /// Node 10 goes straight on to the next timer of a list, or the next immediate.
    Deferred,
}

#[derive(Clone, Copy, Default)]
pub struct Turn {
    phase: Phase,
    /// When the phase began. What has been scheduled since then waits for the next turn.
    start: Start,
    immediates_left: usize,
    /// The loop has slept until a timer is due.
    woke_for_timer: bool,
    /// Unseen code ran last, in an unknown phase, so even overdue timers may wait a turn.
    adrift: bool,
    /// The timer phase before the first turn has no stop test after it.
    first: bool,
    drain: Drain,
    /// The message port that the poll phase is visiting, and how many messages it has delivered.
    visit: Option<(ObjId, u32)>,
    /// Ports from this place in the heap on were made since the phase began.
    first_new_port: u32,
}

impl Turn {
    pub fn anywhere() -> Self {
        Self { phase: Phase::Close, adrift: true, ..Self::default() }
    }

    pub fn enter_poll(&mut self) {
        *self = Self { phase: Phase::Poll, ..Self::default() };
    }

    pub fn lose_place(&mut self) {
        if self.phase != Phase::Check || self.immediates_left == 0 {
            *self = Self::anywhere();
        }
    }

    pub fn resume_drains(&mut self) {
        self.drain = Drain::Normal;
    }

    pub fn skips_drain(&self) -> bool {
        self.drain != Drain::Normal
    }

    pub fn is_ending(&self) -> bool {
        self.phase == Phase::Exit
    }

    pub fn phase_start(&self) -> Option<Start> {
        (self.phase == Phase::Timers).then_some(self.start)
    }

    pub fn phase_name(&self) -> &'static str {
        match self.phase {
            Phase::Script => "script",
            Phase::Timers => "timers",
            Phase::Poll => "poll",
            Phase::Check => "check",
            Phase::Close => "close",
            Phase::BeforeExit | Phase::Exit => "exit",
        }
    }

    pub fn hash_from(&self, clock: &Clock, hasher: &mut impl Hasher) {
        (self.phase, self.immediates_left, self.woke_for_timer, self.adrift, self.first, self.drain).hash(hasher);
        self.visit.hash(hasher);
        self.phase_start().map(|start| clock.now - start.now).hash(hasher);
    }
}

impl EventLoop {
    /// Whether the host has anything of its own to run.
    pub(in crate::host) fn has_tasks(&self) -> bool {
        self.timers.len() > 0 || !self.immediates.is_empty() || !self.tasks.is_empty()
    }

    /// Whether anything is sure to run ahead of I/O that starts now.
    pub(in crate::host) fn has_jobs_before_io(&self) -> bool {
        !self.immediates.is_empty()
            || self.tasks.iter().any(|task| task.latest.0.is_some())
            || (self.turn.phase == Phase::Timers && self.timers.len() > 0)
    }

    fn enter(&mut self, phase: Phase) {
        (self.timers.current, self.turn.visit) = (None, None);
        (self.turn.phase, self.turn.start) = (phase, Start::of(&self.clock));
        self.turn.immediates_left = if phase == Phase::Check { self.immediates.len() } else { 0 };
    }

    /// Whether the poll phase returns at once rather than waiting.
    fn has_prompt_work(&self) -> bool {
        let is_for_next_turn = |task: &Task| task.serial.0 > self.turn.start.serial;
        self.turn.skips_drain()
            || !self.immediates.is_empty()
            || self.tasks.iter().any(|task| task.latest.0.is_some() || is_for_next_turn(task))
    }

    /// The port that the poll phase comes to next, with the position of its message. Ports take turns in the order in
    /// which they were made, and each delivers all that it has.
    fn next_message(&self) -> Option<(ObjId, usize)> {
        let Turn { visit, first_new_port, start, .. } = self.turn;
        let is_ahead = |port: ObjId, task: &Task| match visit {
            Some((current, count)) if current == port => count < MESSAGES_IN_A_VISIT || task.serial.0 <= start.serial,
            _ => port.index() < first_new_port && visit.is_none_or(|(current, _)| port > current),
        };
        let tasks = self.tasks.iter().enumerate();
        tasks.filter_map(|(position, task)| Some((port_of(task).filter(|&port| is_ahead(port, task))?, position))).min()
    }
}

fn port_of(task: &Task) -> Option<ObjId> {
    task.source?.as_object().filter(|_| task.queue == Queue::Message)
}

/// Whether a phase started a job or paused, or is over.
#[derive(PartialEq)]
enum Progress {
    Yielded,
    PhaseOver,
}

impl Vm<'_> {
    pub(in crate::host) fn start_node_task(&mut self) -> Completion<()> {
        loop {
            self.charge(2)?;
            let Turn { phase, first, drain, .. } = self.state.event_loop.turn;
            let progress = match phase {
                Phase::Timers => self.run_timer_phase()?,
                Phase::Poll => self.run_poll_phase()?,
                Phase::Check => self.run_check_phase()?,
                Phase::Close => self.run_close_phase()?,
                Phase::Script | Phase::BeforeExit => Progress::PhaseOver,
                Phase::Exit => return Err(self.halt(Halt::End(Ending::Idle))),
            };
            if progress == Progress::Yielded {
                return Ok(());
            }
            let waits = drain == Drain::Postponed && phase != Phase::Poll && self.is_alive()?;
            if drain != Drain::Normal && !waits {
                self.state.event_loop.turn.drain = Drain::Normal;
                if phase == Phase::Timers {
                    self.state.event_loop.timers.current = None;
                }
                return Ok(());
            }
            let tests_liveness = match phase {
                Phase::Script | Phase::BeforeExit => true,
                Phase::Timers => self.host == Host::Node && !first,
                _ => self.host == Host::Node10 && phase == Phase::Close,
            };
            if tests_liveness && !self.is_alive()? {
                return self.end_loop(phase == Phase::BeforeExit);
            }
            let event_loop = &mut self.state.event_loop;
            event_loop.turn.first = matches!(phase, Phase::Script | Phase::BeforeExit);
            event_loop.turn.first_new_port = self.state.heap.len();
            event_loop.turn.adrift &= phase != Phase::Timers;
            event_loop.enter(match phase {
                Phase::Timers => Phase::Poll,
                Phase::Poll => Phase::Check,
                Phase::Check => Phase::Close,
                _ => Phase::Timers,
            });
        }
    }

    /// A listener has handled an error that a job from this queue threw.
    pub(in crate::host) fn abandon_drain(&mut self, queue: Queue) {
        let event_loop = &mut self.state.event_loop;
        let is_batched = matches!(queue, Queue::Timer | Queue::Immediate);
        event_loop.turn.drain = if is_batched { Drain::Abandoned } else { Drain::Postponed };
        // Node goes back into the check phase, and having finished its batch, takes the next one.
        if queue == Queue::Immediate && event_loop.turn.immediates_left == 0 {
            event_loop.turn.immediates_left = event_loop.immediates.len();
        }
    }

    fn is_alive(&mut self) -> Completion<bool> {
        let event_loop = &self.state.event_loop;
        let holds_loop = |id| self.timer(id).referenced && !self.timer(id).cleared;
        let waiting =
            || event_loop.timers.iter().map(|pending| pending.timer).chain(event_loop.immediates.iter().copied());
        if !event_loop.tasks.is_empty() || waiting().any(holds_loop) {
            return Ok(true);
        }
        let is_held = event_loop.holds > 0 || event_loop.unseen.is_owed();
        let may_be_held = event_loop.used_unseen_code;
        Ok(waiting().next().is_some() && (is_held || (may_be_held && self.choose(2)? == 0)))
    }

    fn end_loop(&mut self, warned: bool) -> Completion<()> {
        let event_loop = &mut self.state.event_loop;
        if event_loop.unseen.is_owed() {
            // The run in which unseen code acts now stands for this one.
            return Err(self.halt(Halt::Dropped));
        }
        if event_loop.hooks.is_none() || event_loop.holds > 0 || event_loop.started_by_unseen_code {
            return Err(self.halt(Halt::End(Ending::Idle)));
        }
        event_loop.enter(if warned { Phase::Exit } else { Phase::BeforeExit });
        let context = self.new_context(CauseKind::Callback, Queue::Exit);
        self.enter_job(Context { store: Some(UNKNOWN_STORES), ..context })?;
        if !warned {
            return self.call_hook("beforeExit", &[]).map(drop);
        }
        let code = self.is_top_level_waiting().then_some(UNSETTLED_AWAIT_CODE.into());
        self.call_hook("exit", code.as_slice())?;
        self.state.event_loop.ticks.clear();
        Ok(())
    }

    fn is_top_level_waiting(&self) -> bool {
        let mut parked =
            self.state.heap.ids_from(self.state.inherited).filter_map(|id| self.coroutine(id)?.frame.as_ref());
        parked.any(|frame| frame.code.at.index == 0)
    }

    /// Runs the `exit` listeners of a process that is ending abruptly.
    pub fn emit_exit(&mut self, code: Option<Value>) -> Completion<()> {
        if self.state.event_loop.hooks.is_some() && !self.state.event_loop.turn.is_ending() {
            self.state.event_loop.enter(Phase::Exit);
            self.state.context = self.new_context(CauseKind::Callback, Queue::Exit);
            let heard = self.call_hook("exit", code.as_slice());
            self.outcome_of(heard.map(Value::Bool))?;
        }
        Ok(())
    }

    fn run_timer_phase(&mut self) -> Completion<Progress> {
        let event_loop = &self.state.event_loop;
        let Turn { start, woke_for_timer, adrift, drain, .. } = event_loop.turn;
        let has_other_work =
            !event_loop.immediates.is_empty() || !event_loop.tasks.is_empty() || !event_loop.is_drained();
        let mut candidates = match drain {
            Drain::Deferred if !event_loop.is_drained() => {
                event_loop.timers.next_in_current_list(&event_loop.clock, start).into_iter().collect()
            }
            _ if event_loop.timers.len() == 0 => Vec::new(),
            _ => self.timer_candidates(Rules::Node(start))?,
        };
        let clock = &self.state.event_loop.clock;
        let is_due = |timer: &Candidate| timer.head.serial <= start.serial && timer.may_be_due_by(clock, start.now);
        candidates.retain(|timer| woke_for_timer || is_due(timer));
        let must_fire = woke_for_timer || (!adrift && candidates.iter().any(|timer| timer.overdue));
        // Node finishes a list whose timers have all fallen due before it looks at another.
        let in_same_list = self.state.event_loop.timers.next_in_current_list(clock, start).filter(is_due);
        let jumps_queue = in_same_list.filter(|next| candidates.iter().all(|timer| timer.list != next.list));
        // With nothing else to run, a later phase would fire the same timers, unless the process ends first.
        if !must_fire && !has_other_work {
            candidates.retain(|timer| !self.timer(timer.head.timer).referenced);
        }
        let mut options: Vec<Option<Candidate>> = candidates.into_iter().map(Some).collect();
        if !must_fire || options.is_empty() {
            let usual = options.iter().flatten().take_while(|timer| timer.head.deadline <= start.now + MS).count();
            options.insert(usual, None);
        }
        options.extend(jumps_queue.map(Some));
        let race = if must_fire { RaceKind::CloseDeadlines } else { RaceKind::TimerDue };
        let Some(answer) = self.choose_job(options.len(), race)? else { return Ok(Progress::Yielded) };
        self.state.event_loop.turn.woke_for_timer = false;
        let Some(timer) = options[answer] else { return Ok(Progress::PhaseOver) };
        let turn = &mut self.state.event_loop.turn;
        turn.start.now = start.now.max(timer.head.deadline);
        (turn.adrift, turn.drain) = (false, if self.host == Host::Node10 { Drain::Deferred } else { Drain::Normal });
        self.fire_timer(timer).map(|()| Progress::Yielded)
    }

    /// Handles close newest first.
    fn run_close_phase(&mut self) -> Completion<Progress> {
        let EventLoop { tasks, turn, .. } = &self.state.event_loop;
        let last = tasks.iter().rposition(|task| task.queue == Queue::Close && task.serial.0 <= turn.start.serial);
        let Some(position) = last else { return Ok(Progress::PhaseOver) };
        self.start_task(position).map(|()| Progress::Yielded)
    }

    fn deliver_message(&mut self, port: ObjId, position: usize) -> Completion<Progress> {
        let visit = &mut self.state.event_loop.turn.visit;
        *visit = Some((port, visit.filter(|visit| visit.0 == port).map_or(1, |visit| visit.1 + 1)));
        self.start_task(position).map(|()| Progress::Yielded)
    }

    fn run_poll_phase(&mut self) -> Completion<Progress> {
        let Turn { start, visit, drain, .. } = self.state.event_loop.turn;
        // What a callback of this phase starts cannot complete before the next one.
        let is_ready = |task: &Task| task.queue != Queue::Close && task.serial.0 <= start.serial;
        let mut ready = self.leading_tasks(|task| is_ready(task) && port_of(task).is_none())?;
        // A port finishes a postponed drain before it delivers.
        let message = self.state.event_loop.next_message().filter(|_| drain == Drain::Normal);
        match message {
            Some((port, position)) if visit.is_some() => return self.deliver_message(port, position),
            _ => ready.extend(message.map(|message| message.1)),
        }
        let event_loop = &self.state.event_loop;
        let owes_task = ready.iter().any(|&position| event_loop.tasks[position].latest.0.is_some());
        let (is_prompt, has_timers) = (event_loop.has_prompt_work(), event_loop.timers.len() > 0);
        let mut options: Vec<Option<Pick>> = self.thin_tasks(ready).into_iter().map(Some).collect();
        if options.is_empty() || (!owes_task && (is_prompt || has_timers)) {
            options.insert(if is_prompt { 0 } else { options.len() }, None);
        }
        let Some(answer) = self.choose_job(options.len(), RaceKind::Io)? else { return Ok(Progress::Yielded) };
        let Some(pick) = options[answer] else {
            self.state.event_loop.turn.woke_for_timer = !is_prompt && has_timers;
            return Ok(Progress::PhaseOver);
        };
        match message {
            Some((port, position)) if position == pick.run => self.deliver_message(port, position),
            _ => self.start_picked_task(pick).map(|()| Progress::Yielded),
        }
    }

    fn run_check_phase(&mut self) -> Completion<Progress> {
        while self.state.event_loop.turn.immediates_left > 0 {
            let event_loop = &mut self.state.event_loop;
            event_loop.turn.immediates_left -= 1;
            let Some(immediate) = event_loop.immediates.pop_front() else { break };
            if !self.timer(immediate).cleared {
                let event_loop = &mut self.state.event_loop;
                event_loop.turn.drain = if self.host == Host::Node10 { Drain::Deferred } else { Drain::Normal };
                event_loop.clock.turn();
                self.follow_task(&Chain::TASKS, self.timer(immediate).context);
                return self.start_timer_callback(immediate).map(|()| Progress::Yielded);
            }
        }
        Ok(Progress::PhaseOver)
    }
}
