//! What must hold for a call to print: the choices that lie on every path to it.

use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;
use indexmap::IndexSet;

use super::references::MAX_QUOTE;
use crate::report::program::Program;
use crate::report::text::code;
use crate::trace::{Choice, Destination, Event, Graph, Place, SiteRef, Test};

const MAX_CONDITIONS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Answer {
    at: Place,
    /// `None` asks whether unseen code failed.
    test: Option<Test>,
    outcome: bool,
}

impl Answer {
    fn of(event: &Event) -> Option<Self> {
        match *event {
            Event::Chose(Choice::Branch { at, test, outcome }) => Some(Self { at, test: Some(test), outcome }),
            Event::Chose(Choice::Failure { at, failed }) => Some(Self { at, test: None, outcome: failed }),
            _ => None,
        }
    }

    fn opposite(self) -> Self {
        Self { outcome: !self.outcome, ..self }
    }

    fn is_success(self) -> bool {
        self.test.is_none() && !self.outcome
    }
}

pub(super) fn condition(program: &Program, site: SiteRef, timeline: usize) -> Option<String> {
    let graph = &program.simulation.timelines[timeline].graph;
    let all: IndexSet<Answer> = graph.events().filter_map(Answer::of).collect();
    let needed: IndexSet<Answer> = on_every_path(graph, &all, site)?.ones().map(|index| all[index]).collect();
    let is_telling = |answer: &Answer| {
        let is_decisive = all.contains(&answer.opposite()) && !needed.contains(&answer.opposite());
        let is_visible = program.line_link(answer.at).is_some();
        is_visible && if answer.test == Some(Test::HasItem) { answer.outcome } else { is_decisive }
    };
    let (successes, mut answers): (Vec<Answer>, Vec<Answer>) =
        needed.iter().copied().filter(is_telling).partition(|answer| answer.is_success());

    // That nothing failed on the way is worth a mention only where there is nothing else to say.
    let on_error = program.sources.site(site).on_error;
    if answers.is_empty() && !on_error {
        answers.extend(successes.iter().max_by_key(|answer| answer.at.span.end));
    }
    let mut clauses: Vec<_> =
        answers.iter().rev().take(MAX_CONDITIONS).rev().map(|&answer| clause(program, answer)).collect();
    if on_error && answers.iter().all(|answer| answer.test.is_some()) {
        clauses.push(program.locale.something_fails());
    }
    let conditions = clauses.into_iter().reduce(|some, other| program.locale.both(some, other))?;
    Some(program.locale.only_if(conditions))
}

/// Indices into `answers`; `None` if no path prints from the site.
fn on_every_path(graph: &Graph, answers: &IndexSet<Answer>, site: SiteRef) -> Option<FixedBitSet> {
    /// Returns whether the set is new or smaller.
    fn narrow(known: &mut Option<FixedBitSet>, given: &FixedBitSet) -> bool {
        let changes = known.as_ref().is_none_or(|known| !known.is_subset(given));
        known.get_or_insert_with(|| given.clone()).intersect_with(given);
        changes
    }

    let mut at_site = None;
    let mut at_node = vec![None; graph.nodes.len()];
    at_node[0] = Some(FixedBitSet::with_capacity(answers.len()));
    let mut pending = BTreeSet::from([0]);
    while let Some(node) = pending.pop_first() {
        for edge in &graph.nodes[node] {
            let mut given = at_node[node].clone()?;
            for event in &edge.events {
                given.extend(Answer::of(event).and_then(|answer| answers.get_index_of(&answer)));
                if matches!(event, Event::Print(print) if print.site == site) {
                    narrow(&mut at_site, &given);
                }
            }
            if let Destination::Node(next) = edge.to
                && narrow(&mut at_node[next as usize], &given)
            {
                pending.insert(next as usize);
            }
        }
    }
    at_site
}

fn clause(program: &Program, answer: Answer) -> String {
    let locale = program.locale;
    let source = code(program.sources.text(answer.at), MAX_QUOTE);
    let is_operand = !program.sources.text(answer.at).contains(['=', '<', '>', '(', ' ']);
    let call = || {
        let site = program.sources.sites_of(answer.at.unit).find(|&site| program.sources.place(site) == answer.at)?;
        Some(code(&program.sources.awaited_name(site)?, MAX_QUOTE))
    };
    let is_negated = program.sources.file_text(answer.at.unit)[..answer.at.span.start as usize].ends_with('!');
    let clause = match (answer.test, answer.outcome) {
        (Some(Test::Truthy), true) if is_operand => locale.is_truthy(source),
        (Some(Test::Truthy), true) => source,
        (Some(Test::Truthy), false) if is_negated => code(&format!("!{}", program.sources.text(answer.at)), MAX_QUOTE),
        (Some(Test::Truthy), false) => locale.is_falsy(source),
        (Some(Test::Nullish), true) => locale.is_nullish(source),
        (Some(Test::Nullish), false) => locale.is_not_nullish(source),
        (Some(Test::Undefined), true) => locale.is_undefined(source),
        (Some(Test::Undefined), false) => locale.is_defined(source),
        (Some(Test::HasItem), _) => locale.has_items(source),
        (None, true) => locale.fails(call().unwrap_or(source)),
        (None, false) => locale.succeeds(call().unwrap_or(source)),
    };
    program.noting_line(clause, Some(answer.at))
}
