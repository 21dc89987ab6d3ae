//! Looks up the calls, lines and names that a simulation refers to.

use std::cell::OnceCell;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::text::one_line;
use crate::bytecode::{Function, Site};
use crate::trace::{FunctionRef, Place, Simulation, SiteRef, UnitOrigin};
use crate::{LineIndex, Span};

const MAX_NAME: usize = 24;

pub(super) struct Sources<'a> {
    simulation: &'a Simulation,
    own_lines: &'a LineIndex,
    other_lines: Vec<OnceCell<LineIndex>>,
    /// Calls by unit and end offset.
    calls_by_end: OnceCell<FxHashMap<(u32, u32), SiteRef>>,
}

impl<'a> Sources<'a> {
    pub fn new(simulation: &'a Simulation, own_lines: &'a LineIndex) -> Self {
        let other_lines = simulation.units.iter().map(|_| OnceCell::new()).collect();
        Self { simulation, own_lines, other_lines, calls_by_end: OnceCell::new() }
    }

    pub fn site(&self, site: SiteRef) -> &'a Site {
        self.simulation.site(site)
    }

    pub fn place(&self, site: SiteRef) -> Place {
        Place { unit: site.unit, span: self.site(site).span }
    }

    pub fn function(&self, function: FunctionRef) -> &'a Function {
        &self.simulation.units[function.unit as usize].code.functions[function.index as usize]
    }

    /// The functions around a site, innermost first, ending with its unit's top level.
    pub fn enclosing(&self, site: SiteRef) -> impl Iterator<Item = FunctionRef> {
        let innermost = FunctionRef { unit: site.unit, index: self.site(site).function };
        std::iter::successors(Some(innermost), |&inner| {
            Some(FunctionRef { index: self.function(inner).parent?, ..inner })
        })
    }

    /// Whether a loop of the site's own function holds it.
    pub fn is_in_loop(&self, site: SiteRef) -> bool {
        let Site { span, function, .. } = *self.site(site);
        self.function(FunctionRef { unit: site.unit, index: function })
            .loops
            .iter()
            .any(|turn| turn.span.contains(span))
    }

    pub fn origin(&self, unit: u32) -> &'a UnitOrigin {
        &self.simulation.units[unit as usize].origin
    }

    pub fn is_own(&self, unit: u32) -> bool {
        *self.origin(unit) == UnitOrigin::Own
    }

    pub fn imported_path(&self, unit: u32) -> Option<&'a Path> {
        match self.origin(unit) {
            UnitOrigin::Imported(path) => Some(path),
            UnitOrigin::Own | UnitOrigin::BuiltIn => None,
        }
    }

    /// The sites of the file being analysed.
    pub fn own_sites(&self) -> impl Iterator<Item = SiteRef> {
        (0..self.simulation.units.len() as u32).filter(|&unit| self.is_own(unit)).flat_map(|unit| self.sites_of(unit))
    }

    pub fn sites_of(&self, unit: u32) -> impl Iterator<Item = SiteRef> + use<> {
        (0..self.simulation.units[unit as usize].code.sites.len() as u32).map(move |index| SiteRef { unit, index })
    }

    pub fn file_text(&self, unit: u32) -> &'a str {
        &self.simulation.units[unit as usize].text
    }

    pub fn text(&self, place: Place) -> &'a str {
        self.file_text(place.unit).get(place.span.range()).unwrap_or_default()
    }

    pub fn own_lines(&self) -> &'a LineIndex {
        self.own_lines
    }

    fn lines(&self, unit: u32) -> &LineIndex {
        if self.is_own(unit) {
            return self.own_lines;
        }
        self.other_lines[unit as usize].get_or_init(|| LineIndex::new(self.file_text(unit)))
    }

    /// 1-based.
    pub fn line(&self, place: Place) -> u32 {
        self.lines(place.unit).line_of(place.span.start) + 1
    }

    /// Whether the source spells an `await` here. Those implied by `for await` and `yield` span just their operand.
    pub fn is_await(&self, site: SiteRef) -> bool {
        let Site { span, callee, .. } = *self.site(site);
        let text = self.text(self.place(site));
        callee.start > span.start && text.starts_with("await")
    }

    /// What a reader takes for the site's name: its `await`, or the dotted name just before its arguments.
    pub fn head(&self, site: SiteRef) -> Place {
        let Site { span, callee, .. } = *self.site(site);
        if self.is_await(site) {
            return Place { unit: site.unit, span: Span::new(span.start, span.start + "await".len() as u32) };
        }
        let name = trailing_name(self.text(Place { unit: site.unit, span: callee }));
        Place { unit: site.unit, span: Span::new(callee.end - name.len() as u32, callee.end) }
    }

    /// A short name for what a call or an `await` waits on: `db.query` for `await db.query(sql).then(parse)`.
    pub fn awaited_name(&self, mut site: SiteRef) -> Option<String> {
        loop {
            let callee = self.site(site).callee;
            let text = self.text(Place { unit: site.unit, span: callee });
            let receiver = receiver_of_reaction(text).unwrap_or(text);
            match self.call_ending_at(site.unit, callee.start + receiver.len() as u32) {
                Some(inner) => site = inner,
                None => return short_name(receiver),
            }
        }
    }

    /// Whether the site is a `then`, `catch` or `finally` on the result of a call, which nothing else can then hold.
    pub fn is_chained_on_call(&self, site: SiteRef) -> bool {
        let callee = self.text(Place { unit: site.unit, span: self.site(site).callee });
        receiver_of_reaction(callee).is_some_and(|receiver| receiver.ends_with(')'))
    }

    fn call_ending_at(&self, unit: u32, end: u32) -> Option<SiteRef> {
        let calls = self.calls_by_end.get_or_init(|| {
            let sites = (0..self.simulation.units.len() as u32).flat_map(|unit| self.sites_of(unit));
            sites
                .filter(|&site| !self.is_await(site) && self.site(site).callee.end < self.site(site).span.end)
                .map(|site| ((site.unit, self.site(site).span.end), site))
                .collect()
        });
        calls.get(&(unit, end)).copied()
    }
}

fn is_name_part(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$' | '#')
}

/// `a.b` for `f().a.b`.
fn trailing_name(callee: &str) -> &str {
    let start = callee.trim_end_matches(|character| is_name_part(character) || character == '.').len();
    callee[start..].trim_start_matches('.')
}

/// `p` for `p.then`, `p.catch` and `p.finally`.
fn receiver_of_reaction(callee: &str) -> Option<&str> {
    let before = ["then", "catch", "finally"].iter().find_map(|method| callee.strip_suffix(method))?;
    Some(before.trim_end().strip_suffix('.')?.trim_end_matches('?').trim_end())
}

/// As many of the last members of a callee as fit.
fn short_name(callee: &str) -> Option<String> {
    let mut members: Vec<&str> = Vec::new();
    for member in callee.rsplit('.').map(|member| member.trim().trim_end_matches(['?', '!'])) {
        let length: usize = members.iter().map(|kept| kept.chars().count() + 1).sum();
        let fits = members.is_empty() || (member != "this" && length + member.chars().count() <= MAX_NAME);
        if !fits || member.is_empty() || !member.chars().all(is_name_part) {
            break;
        }
        members.insert(0, member);
    }
    (!members.is_empty()).then(|| one_line(&members.join("."), MAX_NAME))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_keep_their_last_members() {
        assert_eq!(short_name("this.store?.get").as_deref(), Some("store.get"));
        assert_eq!(short_name("chat\n    .post").as_deref(), Some("chat.post"));
        assert_eq!(short_name("db.table('a.b').find").as_deref(), Some("find"));
        assert_eq!(short_name("services.billing.invoices.findAll").as_deref(), Some("billing.invoices.findAll"));
        assert_eq!(short_name("handlers[name]"), None);
    }
}
