//! Whether the code outside a loop depends on the value that the loop leaves in its variable.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::head::Head;
use crate::Span;
use crate::bytecode::Variable;
use crate::rules::syntax::{Node, Syntax};
use crate::span_index::SpanIndex;
use crate::trace::FunctionRef;

/// What `let` must know of all the uses of a variable. Many loops may share one, so it is worked out once.
#[derive(Default)]
pub(super) struct Surveys(RefCell<FxHashMap<(u32, Variable, Change), Rc<Survey>>>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Change {
    /// `for (i = 0; …)` gains a `let`, and the old variable stays for the code outside.
    Shadow,
    /// `var` becomes `let`, and the old variable may be gone.
    Replace,
}

pub(super) struct Survey {
    /// For each loop that starts the variable afresh, the stretch of the uses that it is the innermost to serve.
    served: SpanIndex<Span>,
    /// The stretch of the uses that no such loop serves.
    unserved: Option<Span>,
    pub is_assigned_by_inner: bool,
}

impl Surveys {
    pub fn get(&self, syntax: &Syntax, owner: FunctionRef, variable: &Variable, change: Change) -> Rc<Survey> {
        let mut known = self.0.borrow_mut();
        let survey = || Rc::new(Survey::new(syntax, variable, change));
        known.entry((owner.unit, variable.clone(), change)).or_insert_with(survey).clone()
    }
}

impl Survey {
    fn new(syntax: &Syntax, variable: &Variable, change: Change) -> Self {
        let (name, uses) = (syntax.unit.name_of(variable), syntax.variables().uses(variable));
        let mut stretches: FxHashMap<Option<Span>, Span> = FxHashMap::default();
        for each in uses.iter().filter(|each| change == Change::Replace || !each.writes) {
            let serves = |head: &Head| {
                let reads_old_value = !each.writes && head.setup.contains(each.span);
                let keeps_name = change == Change::Shadow || head.assigned_at.is_none();
                head.statement.contains(each.span) && !reads_old_value && keeps_name
            };
            let restarts = |node: Node| match node {
                Node::Statement(statement) => Head::of(statement, name).filter(serves),
                _ => None,
            };
            let innermost = syntax.collect(each.span, restarts).pop().map(|head| head.statement);
            let stretch = stretches.entry(innermost).or_insert(each.span);
            stretch.end = stretch.end.max(each.span.end);
        }
        let owner = match *variable {
            Variable::Declared(binding) => syntax.unit.bindings[binding as usize].function,
            Variable::Global(_) => 0,
        };
        Self {
            unserved: stretches.get(&None).copied(),
            served: stretches.into_iter().filter_map(|(looped, stretch)| Some((looped?, stretch))).collect(),
            is_assigned_by_inner: uses.iter().any(|each| each.writes && each.function != owner),
        }
    }

    /// Whether each use lies in `scope`, or in a separate loop that starts the variable afresh.
    pub fn is_confined_to(&self, scope: Span) -> bool {
        let around = self.served.around(scope).map(|(_, &stretch)| stretch);
        around.chain(self.unserved).all(|stretch| scope.contains(stretch))
    }
}
