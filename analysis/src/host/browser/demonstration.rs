//! Whether a script dispatches events of its own accord, as a demonstration does, judged from its source.

use crate::bytecode::{Site, Unit};
use crate::machine::Vm;
use crate::trace::UnitOrigin;

/// How many named functions may lie between the top level and a dispatch that counts as the script's own doing.
const LONGEST_CALL_CHAIN: u32 = 3;
const MOST_DISPATCHES: usize = 32;

pub(in crate::host) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$').filter(|word| !word.is_empty())
}

/// Whether the script gets to a call with no event to prompt it, as a demonstration does.
fn runs_unprompted(text: &str, unit: &Unit, site: &Site, chain: u32) -> bool {
    let registers = |other: &Site| text[other.callee.range()].ends_with("addEventListener");
    if site.function == 0 {
        return true;
    }
    if unit.sites.iter().any(|other| other.span.contains(site.span) && registers(other)) {
        return false;
    }
    let mut functions = std::iter::successors(Some(site.function), |&index| unit.functions[index as usize].parent);
    let Some(named) = functions.find(|&index| index > 0 && unit.functions[index as usize].title.is_some()) else {
        return true;
    };
    let function = &unit.functions[named as usize];
    let uses_it = |other: &&Site| {
        let callee = &text[other.callee.range()];
        let shown = if callee.ends_with("setTimeout") { &text[other.span.range()] } else { callee };
        !function.span.contains(other.span) && words(shown).any(|word| word == &*function.name)
    };
    let mut callers = unit.sites.iter().filter(uses_it).take(LONGEST_CALL_CHAIN as usize);
    chain < LONGEST_CALL_CHAIN && callers.any(|caller| runs_unprompted(text, unit, caller, chain + 1))
}

impl Vm<'_> {
    /// Whether the script makes events of this type without being prompted by another.
    pub(super) fn dispatches_itself(&self, name: &str) -> bool {
        let text = self.request.text;
        let follows_click = matches!(name, "click" | "input" | "change" | "submit");
        let makes_it = |after: &str| !after.starts_with(['"', '\'']) || words(after).next() == words(name).next();
        let is_made = || text.split("Event(").skip(1).any(|after| !after.starts_with("new ") && makes_it(after));
        let own_units = self.program.units.iter().take_while(|unit| unit.origin == UnitOrigin::Own);
        own_units.map(|unit| &unit.code).any(|unit| {
            let dispatches = |site: &&Site| {
                let callee = &text[site.callee.range()];
                (follows_click && callee.ends_with(".click")) || (callee.ends_with("dispatchEvent") && is_made())
            };
            let mut found = unit.sites.iter().filter(dispatches).take(MOST_DISPATCHES);
            found.any(|site| runs_unprompted(text, unit, site, 0))
        })
    }
}
