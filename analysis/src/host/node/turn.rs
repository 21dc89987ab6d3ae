//! The phases of Node's loop.

use std::hash::{Hash, Hasher};

use crate::host::crowd::Pick;
use crate::host::timers::{Candidate, Clock, MS, Rules, Start};
use crate::host::{EventLoop, Task};
use crate::machine::{Completion, Halt, Value, Vm};
use crate::trace::{CauseKind, Ending, RaceKind};
use crate::{Host, Queue};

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
}

impl Turn {
    pub fn anywhere() -> Self {
        Self { phase: Phase::Close, adrift: true, ..Self::default() }
    }

    pub fn lose_place(&mut self) {
        if self.phase != Phase::Check || self.immediates_left == 0 {
            *self = Self::anywhere();
        }
    }

    pub fn abandon_drain(&mut self) {
        self.drain = Drain::Abandoned;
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
        self.phase_start().map(|start| clock.now - start.now).hash(hasher);
    }
}

impl EventLoop {
    /// Whether the host has anything of its own to run.
    pub(in crate::host) fn has_tasks(&self) -> bool {
        self.timers.len() > 0 || !self.immediates.is_empty() || !self.tasks.is_empty()
    }

    fn enter(&mut self, phase: Phase) {
        self.timers.current = None;
        (self.turn.phase, self.turn.start) = (phase, Start::of(&self.clock));
        self.turn.immediates_left = if phase == Phase::Check { self.immediates.len() } else { 0 };
    }

    /// Whether the poll phase returns at once rather than waiting.
    fn has_prompt_work(&self) -> bool {
        !self.immediates.is_empty() || self.tasks.iter().any(|task| task.latest.0.is_some())
    }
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
                Phase::Close => self.run_prompt_task(|task| task.queue == Queue::Close)?,
                Phase::Script | Phase::BeforeExit => Progress::PhaseOver,
                Phase::Exit => return Err(self.halt(Halt::End(Ending::Idle))),
            };
            if progress == Progress::Yielded {
                return Ok(());
            }
            // An error in the first drain lets the first timers ahead of what remains.
            if drain != Drain::Normal && (phase != Phase::Script || !self.is_alive()?) {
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
            event_loop.turn.adrift &= phase != Phase::Timers;
            event_loop.enter(match phase {
                Phase::Timers => Phase::Poll,
                Phase::Poll => Phase::Check,
                Phase::Check => Phase::Close,
                _ => Phase::Timers,
            });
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
        self.enter_job(context)?;
        if !warned {
            return self.call_hook("beforeExit", &[]).map(drop);
        }
        self.call_hook("exit", &[])?;
        self.state.event_loop.ticks.clear();
        Ok(())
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
        // With nothing else to run, a later phase would fire the same timers, unless the process ends first.
        if !must_fire && !has_other_work {
            candidates.retain(|timer| !self.timer(timer.head.timer).referenced);
        }
        let mut options: Vec<Option<Candidate>> = candidates.into_iter().map(Some).collect();
        if !must_fire || options.is_empty() {
            let usual = options.iter().flatten().take_while(|timer| timer.head.deadline <= start.now + MS).count();
            options.insert(usual, None);
        }
        let race = if must_fire { RaceKind::CloseDeadlines } else { RaceKind::TimerDue };
        let Some(answer) = self.choose_job(options.len(), race)? else { return Ok(Progress::Yielded) };
        self.state.event_loop.turn.woke_for_timer = false;
        let Some(timer) = options[answer] else { return Ok(Progress::PhaseOver) };
        let turn = &mut self.state.event_loop.turn;
        turn.start.now = start.now.max(timer.head.deadline);
        (turn.adrift, turn.drain) = (false, if self.host == Host::Node10 { Drain::Deferred } else { Drain::Normal });
        self.fire_timer(timer).map(|()| Progress::Yielded)
    }

    /// Runs a task that is sure to be ready in the first such phase after it was queued.
    fn run_prompt_task(&mut self, wanted: impl Fn(&Task) -> bool) -> Completion<Progress> {
        let start = self.state.event_loop.turn.start;
        let ready =
            self.leading_tasks(|task| wanted(task) && task.latest.0.is_some() && task.serial.0 <= start.serial)?;
        let Some(&position) = ready.first() else { return Ok(Progress::PhaseOver) };
        self.start_task(position).map(|()| Progress::Yielded)
    }

    fn run_poll_phase(&mut self) -> Completion<Progress> {
        let start = self.state.event_loop.turn.start;
        let ready = self.leading_tasks(|task| match task.latest.0 {
            Some(_) => task.queue != Queue::Close && task.serial.0 <= start.serial,
            None => true,
        })?;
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
        self.start_picked_task(pick).map(|()| Progress::Yielded)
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
                return self.start_timer_callback(immediate).map(|()| Progress::Yielded);
            }
        }
        Ok(Progress::PhaseOver)
    }
}
