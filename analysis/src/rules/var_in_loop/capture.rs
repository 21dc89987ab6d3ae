//! Handing each callback its own turn's value, and leaving the variable as it is.

use swc_ecma_ast::{Expr, Prop, Stmt};

use super::Fault;
use crate::rules::syntax::{Node, Syntax, insert, touching};
use crate::source::span_of;
use crate::{Edit, Span};

/// `const currentI = i;` before the first callback, which then reads that.
pub(super) fn in_constant(syntax: &Syntax, fault: &Fault) -> Option<Vec<Edit>> {
    let mut callbacks: Vec<Span> = fault.reads.iter().map(|late| late.callback).collect();
    callbacks.dedup();
    let hull = Span::new(callbacks.first()?.start, callbacks.last()?.end);
    let (statement, is_listed) = statement_before(syntax, fault, hull)?;
    if !keeps_value(syntax, fault, Span::new(statement.start, hull.end.max(statement.end))) {
        return None;
    }
    let mut letters = fault.name.chars();
    let copy = syntax.fresh_name(&format!("current{}{}", letters.next()?.to_uppercase(), letters.as_str()));
    let declaration = format!("const {copy} = {};", fault.name);
    let mut edits = match is_listed {
        true => vec![insert(statement.start, declaration + syntax.separator(statement.start))],
        false => vec![insert(statement.start, format!("{{ {declaration} ")), insert(statement.end, " }")],
    };
    for callback in callbacks {
        edits.extend(renamed(syntax, fault, callback, &copy)?);
    }
    Some(edits)
}

/// `setTimeout((i) => …, delay, i)`
pub(super) fn in_timer(syntax: &Syntax, fault: &Fault) -> Option<Vec<Edit>> {
    let late = fault.first();
    let timer = late.timer.filter(|&timer| fault.reads.iter().all(|other| other.timer == Some(timer)))?;
    let callback = syntax.unit.function(syntax.function_at(late.callback)?);
    if callback.params > 0
        || callback.rest_slot.or(callback.arguments_slot).is_some()
        || !keeps_value(syntax, fault, timer)
    {
        return None;
    }
    syntax.call(timer, |call| {
        let [function, delay] = &call.args[..] else { return None };
        let parameters = late.callback.start + syntax.source(late.callback).find("()")? as u32 + 1;
        let is_direct = span_of(function) == late.callback && syntax.function_around(timer) == late.owner.index;
        is_direct
            .then(|| vec![insert(parameters, &fault.name), insert(span_of(delay).end, format!(", {}", fault.name))])
    })
}

/// The innermost statement of the loop's own code before which all the callbacks can be served, and whether it stands
/// in a list of statements.
fn statement_before(syntax: &Syntax, fault: &Fault, hull: Span) -> Option<(Span, bool)> {
    let late = fault.first();
    let holder = |node: Node| match node {
        Node::List(list) if span_of(list.last()?).end >= hull.end => {
            let first = touching(list, hull)
                .iter()
                .map(span_of)
                .find(|span| span.start <= hull.start && hull.start < span.end)?;
            Some((first, true))
        }
        Node::Statement(statement @ Stmt::Expr(_)) => {
            Some((span_of(statement), false)).filter(|(span, _)| span.contains(hull))
        }
        _ => None,
    };
    let is_in_turn = |span: Span| {
        late.looped.contains(span) && span != late.looped && syntax.function_around(span) == late.owner.index
    };
    let holders: Vec<_> = syntax.collect(hull, holder).into_iter().filter(|&(span, _)| is_in_turn(span)).collect();
    holders.iter().rfind(|holder| holder.1).or(holders.last()).copied()
}

/// Whether the value at the start of `span` is the one that the callbacks in it were meant to see. A counter may step
/// later in the turn; any other variable may be getting its value only then.
fn keeps_value(syntax: &Syntax, fault: &Fault, span: Span) -> bool {
    let late = fault.first();
    let end = if late.steers { span.end } else { late.looped.end };
    let uses = syntax.variables().uses_from(&late.variable, Span::new(span.start, end));
    !uses.iter().any(|each| each.writes && each.function == late.owner.index)
}

fn renamed(syntax: &Syntax, fault: &Fault, callback: Span, copy: &str) -> Option<Vec<Edit>> {
    let is_namesake = |other| *syntax.unit.name_of(&other) == *fault.name && other != fault.first().variable;
    if syntax.variables().declared_within(callback).any(is_namesake) {
        return None;
    }
    let rename = |node: Node| match node {
        Node::Expression(Expr::Ident(name)) if name.sym == *fault.name => {
            Some(Edit { span: span_of(name), text: copy.to_owned() })
        }
        Node::Property(Prop::Shorthand(name)) if name.sym == *fault.name => {
            Some(insert(span_of(name).end, format!(": {copy}")))
        }
        _ => None,
    };
    Some(syntax.collect(callback, rename).into_iter().filter(|edit| callback.contains(edit.span)).collect())
}
