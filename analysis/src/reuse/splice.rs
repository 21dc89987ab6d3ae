//! Moving one function from an outline's unit into the script's.

use std::ops::Range;
use std::sync::Arc;

use super::outline::{Change, Outline};
use super::relocate::Relocation;
use crate::bytecode::{BindingKind, Body, Capture, Mark, Unit};

/// Replaces the edited function with its version in `sketch`, the lowered outline. `None`, with nothing changed, if
/// the code around it might lower differently.
pub(super) fn replace_function(unit: &mut Arc<Unit>, sketch: &Unit, outline: &Outline) -> Option<()> {
    let old = Family::of(unit, outline.function)?;
    let old_function = unit.function(outline.function);
    let (span, block) = (outline.locate_span(old_function.span), outline.locate_span(old.body.block));
    let index = (sketch.functions.iter())
        .position(|function| function.span == span && function.body.is_some_and(|body| body.block == block))?;
    let new = Family::of(sketch, index as u32)?;
    let new_function = sketch.function(index as u32);

    let is_same = |(old, new): (&Capture, &Capture)| {
        let (before, after) = (&unit.bindings[old.binding as usize], &sketch.bindings[new.binding as usize]);
        // How an arrow uses `arguments` decides whether its owner can be simulated.
        let is_arguments = before.kind == BindingKind::Hidden && before.name == "arguments";
        let is_same_variable = before.name == after.name && outline.locate(before.span.start) == after.span.start;
        is_same_variable && old.usage == new.usage && !is_arguments
    };
    let captures = || old_function.captures.iter().zip(&new_function.captures);
    let is_captured = |binding: u32| new_function.captures.iter().any(|capture| capture.binding == binding);
    let is_known = |binding: u32| new.bindings.binary_search(&binding).is_ok() || is_captured(binding);
    let nested = &sketch.functions[indices(&new.functions)][1..];
    let fits = sketch.early_error.is_none()
        && !(unit.seams.reassigns_console_alias || sketch.seams.reassigns_console_alias)
        && old_function.captures.len() == new_function.captures.len()
        && captures().all(is_same)
        // The first arrow to use `this` declares it for the function around.
        && old.bindings.len() == old.binding_range().len()
        && new.binding_range().chain(nested.iter().filter_map(|function| function.binding)).all(is_known);
    if !fits {
        return None;
    }

    let captured = captures().map(|(old, new)| (new.binding, old.binding)).collect();
    let inward = Inward { old: &old, new: &new, start: (span.start, old_function.span.start), captured };
    transplant(Arc::make_mut(unit), sketch, &inward, outline.change);
    Some(())
}

fn transplant(unit: &mut Unit, sketch: &Unit, inward: &Inward, change: Change) {
    let Inward { old, new, .. } = *inward;
    let around = Around { old, change, new_end: inward.mark(new.body.end) };
    unit.functions.iter_mut().for_each(|function| around.move_function(function));
    unit.bindings.iter_mut().for_each(|binding| around.move_binding(binding));
    unit.sites.iter_mut().for_each(|site| around.move_site(site));
    unit.seams.expression_statements.iter_mut().for_each(|span| around.move_span(span));

    let mut functions = sketch.functions[indices(&new.functions)].to_vec();
    // Its links to the code around it stay as they are.
    let (edited, before) = (&mut functions[0], unit.function(old.functions.start));
    (edited.parent, edited.binding, edited.captures) = (None, None, Vec::new());
    functions.iter_mut().for_each(|function| inward.move_function(function));
    let edited = &mut functions[0];
    (edited.parent, edited.binding, edited.captures) = (before.parent, before.binding, before.captures.clone());
    unit.functions.splice(indices(&old.functions), functions);

    let mut bindings: Vec<_> = new.bindings.iter().map(|&index| sketch.bindings[index as usize].clone()).collect();
    bindings.iter_mut().for_each(|binding| inward.move_binding(binding));
    unit.bindings.splice(indices(&old.binding_range()), bindings);

    let mut sites = sketch.sites[new.sites()].to_vec();
    sites.iter_mut().for_each(|site| inward.move_site(site));
    unit.sites.splice(old.sites(), sites);

    unit.seams.mentions.splice(old.mentions(), sketch.seams.mentions[new.mentions()].iter().cloned());
    unit.summarize_mentions();
}

fn indices(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

/// A function and everything in it.
struct Family {
    body: Body,
    functions: Range<u32>,
    /// Its own, in ascending order.
    bindings: Vec<u32>,
}

impl Family {
    /// `None` if other functions start among its own, as one in a method's computed key does.
    fn of(unit: &Unit, index: u32) -> Option<Self> {
        let (body, functions) = (unit.function(index).body?, unit.family(index));
        let is_own = |&binding: &u32| functions.contains(&unit.bindings[binding as usize].function);
        let bindings = (body.start.bindings..body.end.bindings).filter(is_own).collect();
        let nested = body.end.functions - body.start.functions;
        let span = unit.function(index).span;
        let is_followed = unit.functions.get(functions.end as usize).is_some_and(|next| next.span.start < span.end);
        (functions.len() as u32 == nested + 1 && !is_followed).then_some(Self { body, functions, bindings })
    }

    fn binding_range(&self) -> Range<u32> {
        self.body.start.bindings..self.body.end.bindings
    }

    fn sites(&self) -> Range<usize> {
        indices(&(self.body.start.sites..self.body.end.sites))
    }

    fn mentions(&self) -> Range<usize> {
        indices(&(self.body.start.mentions..self.body.end.mentions))
    }
}

/// Takes a value that is counted from one point, and counts it from another.
fn rebase(value: u32, from: u32, to: u32) -> u32 {
    value - from + to
}

/// From the outline's unit to the script's.
struct Inward<'a> {
    old: &'a Family,
    new: &'a Family,
    /// Where the function starts in the outline, and in the file.
    start: (u32, u32),
    /// Each captured variable in the outline's unit, and in the script's old one.
    captured: Vec<(u32, u32)>,
}

impl Relocation for Inward<'_> {
    fn offset(&self, offset: u32) -> u32 {
        rebase(offset, self.start.0, self.start.1)
    }

    fn function(&self, index: u32) -> u32 {
        rebase(index, self.new.functions.start, self.old.functions.start)
    }

    fn binding(&self, index: u32) -> u32 {
        let Range { start, end } = self.old.binding_range();
        if let Ok(rank) = self.new.bindings.binary_search(&index) {
            return start + rank as u32;
        }
        let &(_, old) = self.captured.iter().find(|pair| pair.0 == index).expect("other variables are captured");
        shift(old, end, start + self.new.bindings.len() as u32)
    }

    fn site(&self, index: u32) -> u32 {
        rebase(index, self.new.body.start.sites, self.old.body.start.sites)
    }

    fn mark(&self, mark: Mark) -> Mark {
        let (from, to) = (self.new.body.start, self.old.body.start);
        Mark {
            functions: rebase(mark.functions, from.functions, to.functions),
            bindings: to.bindings + self.new.bindings.partition_point(|&index| index < mark.bindings) as u32,
            sites: self.site(mark.sites),
            mentions: rebase(mark.mentions, from.mentions, to.mentions),
        }
    }
}

/// Moves an index that lies past a stretch whose end has moved.
fn shift(index: u32, old_end: u32, new_end: u32) -> u32 {
    if index >= old_end { rebase(index, old_end, new_end) } else { index }
}

/// Makes room in the script's unit.
struct Around<'a> {
    old: &'a Family,
    change: Change,
    new_end: Mark,
}

impl Relocation for Around<'_> {
    fn offset(&self, offset: u32) -> u32 {
        self.change.carry(offset)
    }

    fn function(&self, index: u32) -> u32 {
        let end = self.old.functions.end;
        shift(index, end, end + self.new_end.functions - self.old.body.end.functions)
    }

    fn binding(&self, index: u32) -> u32 {
        shift(index, self.old.body.end.bindings, self.new_end.bindings)
    }

    fn site(&self, index: u32) -> u32 {
        shift(index, self.old.body.end.sites, self.new_end.sites)
    }

    fn mark(&self, mark: Mark) -> Mark {
        let old_end = self.old.body.end;
        // Only this count tells earlier from later, as the function may have added nothing to the others.
        if mark.functions < old_end.functions {
            return mark;
        }
        Mark {
            functions: shift(mark.functions, old_end.functions, self.new_end.functions),
            bindings: self.binding(mark.bindings),
            sites: self.site(mark.sites),
            mentions: shift(mark.mentions, old_end.mentions, self.new_end.mentions),
        }
    }
}
