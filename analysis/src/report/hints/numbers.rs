//! The numbers of a label: `#3`, `#2,4,6`, `#3~4`, `#3?`, `#3+`.

use std::fmt;

use super::MAX_LISTED;
use super::tags::is_per_item;
use crate::report::numbering::Numbered;
use crate::report::program::{Appearance, Program};
use crate::trace::{FunctionRef, SiteRef};

/// One entry of the list.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::report) struct Slot {
    first: u32,
    last: u32,
    maybe: bool,
    repeats: bool,
}

impl fmt::Display for Slot {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}", self.first)?;
        if self.last > self.first {
            write!(out, "~{}", self.last)?;
        }
        write!(out, "{}{}", if self.maybe { "?" } else { "" }, if self.repeats { "+" } else { "" })
    }
}

pub(in crate::report) fn slot(program: &Program, print: &Numbered) -> Slot {
    // That data may be empty goes without saying.
    let maybe = print.maybe && !is_per_item(program, print);
    Slot { first: print.first, last: print.last, maybe, repeats: print.repeats }
}

pub(in crate::report) fn numbers(program: &Program, site: SiteRef, appearance: &Appearance) -> String {
    let (least, most) = program.numberings[appearance.timeline].count_bounds(&appearance.prints);
    let mut slots = slots(program, appearance);
    let repeats = slots.iter().any(|slot| slot.repeats);
    if most == 1 && !repeats {
        slots = vec![Slot { last: slots.iter().map(|slot| slot.last).fold(0, u32::max), ..slots[0] }];
    }
    if least >= slots.len() {
        slots.iter_mut().for_each(|slot| slot.maybe = false);
    }
    let list = |slots: &[Slot]| slots.iter().map(Slot::to_string).collect::<Vec<_>>().join(",");
    let is_open = may_print_more(program, site, appearance);
    if slots.len() > 1 && least == slots.len() && !is_open && slots.iter().all(|slot| *slot == slots[0]) {
        return format!("#{} ×{least}", slots[0]);
    }
    if slots.len() <= MAX_LISTED {
        return format!("#{}{}", list(&slots), if is_open { "…" } else { "" });
    }
    let total = match (repeats, is_open) {
        (true, _) => "+".to_owned(),
        (false, true) => String::new(),
        (false, false) if least == most => format!(" ×{most}"),
        (false, false) => format!(" ×{least}~{most}"),
    };
    format!("#{},…{total}", list(&slots[..MAX_LISTED - 1]))
}

/// One slot for each print, except that alternatives with the same numbers share one.
fn slots(program: &Program, appearance: &Appearance) -> Vec<Slot> {
    let numbering = &program.numberings[appearance.timeline];
    let mut slots: Vec<_> =
        appearance.prints.iter().map(|&print| (print, slot(program, &numbering.prints[print]))).collect();
    slots.dedup_by(|(later, slot), (earlier, same)| slot == same && !numbering.share_a_run(*earlier, *later));
    let mut slots: Vec<Slot> = slots.into_iter().map(|(_, slot)| slot).collect();
    // One range covers prints that repeat, as any of them may be the call's first.
    slots.dedup_by(|later, earlier| {
        let is_among_repeats = earlier.maybe && later.maybe && later.first <= earlier.last;
        let merges = earlier.repeats && (later.repeats || is_among_repeats);
        if merges {
            (earlier.last, earlier.maybe) = (earlier.last.max(later.last), earlier.maybe && later.maybe);
        }
        merges
    });
    // `#2,3,4+` says no more than `#2+`.
    while let [.., before, repeating] = slots[..]
        && repeating == (Slot { first: before.first + 1, last: before.first + 1, repeats: true, ..before })
    {
        slots.truncate(slots.len() - 2);
        slots.push(Slot { repeats: true, ..before });
    }
    slots
}

/// Whether the call could print again in the part of its timeline that was not simulated.
pub(in crate::report) fn may_print_more(program: &Program, site: SiteRef, appearance: &Appearance) -> bool {
    if program.numberings[appearance.timeline].stop.is_none() {
        return false;
    }
    let call = program.sources.site(site);
    let function = FunctionRef { unit: site.unit, index: call.function };
    let runs_once = call.function == 0 || program.timeline_of(function) == Some(appearance.timeline);
    let is_passed_on = call.span == call.callee;
    !runs_once || program.sources.is_in_loop(site) || is_passed_on || appearance.prints.len() > 1
}
