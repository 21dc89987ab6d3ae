//! Recording single runs step by step, for the step-through view.

use std::collections::VecDeque;

use crate::host::Thinning;
use crate::machine::{Answers, Budget, Halt, Segment, State, StepLog, Vm};
use crate::trace::{Ending, Event};
use crate::{LineIndex, OutputLine, RecordedRun};

/// Runs with different outputs that are kept for a timeline, and runs that are tried in search of them.
const MOST_RUNS: usize = 8;
const MOST_ATTEMPTS: usize = 48;
const MOST_STEPS_IN_A_RUN: usize = 1_500;

/// Each side of the timeline's races and conditions, the usual one first. `steps_left` is shared by a file's timelines.
pub fn record_runs(vm: &mut Vm, start: &State, lines: &LineIndex, steps_left: &mut usize) -> Vec<RecordedRun> {
    let mut runs: Vec<RecordedRun> = Vec::new();
    let mut pending = VecDeque::from([Answers::new()]);
    (vm.crowding.thinning, vm.sketching) = (Thinning::Never, false);
    for _ in 0..MOST_ATTEMPTS {
        let Some(replay) = pending.pop_front().filter(|_| runs.len() < MOST_RUNS && *steps_left > 0) else { break };
        let fixed = replay.len();
        let run = record_run(vm, start, replay, lines, MOST_STEPS_IN_A_RUN.min(*steps_left));
        // Early forks first, as they make the biggest difference.
        for (position, &(_, options)) in vm.segment.taken.iter().enumerate().skip(fixed) {
            let before = vm.segment.taken[..position].iter().map(|taken| taken.0);
            pending.extend((1..options).map(|answer| before.clone().chain([answer]).collect::<Answers>()));
        }
        if let Some(run) = run.filter(|run| runs.iter().all(|known| known.output != run.output)) {
            *steps_left = steps_left.saturating_sub(run.steps.len());
            runs.push(run);
        }
    }
    runs
}

/// `None` for a run that breaks an assumption.
fn record_run(
    vm: &mut Vm,
    start: &State,
    replay: Answers,
    lines: &LineIndex,
    most_steps: usize,
) -> Option<RecordedRun> {
    vm.set_budget(Budget::for_function(vm.request.options));
    (vm.state, vm.segment) = (start.clone(), Segment { replay, ..Segment::default() });
    vm.step_log = Some(Box::new(StepLog::new(lines.clone(), most_steps)));
    let locale = vm.request.options.locale;
    let mut halt = None;
    while halt.is_none() {
        halt = vm.run_segment();
        (vm.segment.pause, vm.segment.advanced) = (None, false);
    }
    vm.state.frames.clear();
    vm.log_step();
    let log = vm.step_log.take()?;
    let ending = match &halt {
        Some(Halt::End(Ending::Uncaught { error: Some(error), .. })) => Some(locale.uncaught(error)),
        Some(Halt::End(Ending::Uncaught { error: None, .. })) => Some(locale.uncaught_unknown()),
        Some(Halt::End(Ending::Exit)) => Some("process.exit()".to_owned()),
        _ => None,
    };
    let cut = match halt? {
        _ if log.is_full() => Some(locale.recording_cut(most_steps)),
        Halt::End(_) if vm.state.unseen_error.is_none() => None,
        Halt::Cut(stop) => Some(locale.stop_reason(&stop.reason)),
        _ => return None,
    };
    let prints =
        vm.segment.events.iter().filter_map(|event| if let Event::Print(print) = event { Some(print) } else { None });
    let output = prints.take(log.steps.last().map_or(0, |step| step.printed as usize)).map(|print| {
        let site = Some(print.site).filter(|site| vm.is_own(site.unit)).or(print.caller);
        OutputLine {
            line: site.map_or(1, |site| lines.line_of(vm.program.site(site).span.start) + 1),
            text: print.text.to_string(),
            queue: vm.causes[print.cause as usize].queue,
        }
    });
    Some(RecordedRun { output: output.collect(), steps: log.steps, cut, ending })
}
