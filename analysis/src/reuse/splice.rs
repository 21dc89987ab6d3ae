//! Moving what was lowered with one function or statement from an outline's unit into the script's.

use std::ops::Range;

use super::outline::Change;
use super::relocate::Relocation;
use crate::bytecode::{Body, Function, Mark, Unit};

/// `move_functions` relocates the new functions, once the unit has made room for them.
pub(super) fn transplant(
    unit: &mut Unit,
    sketch: &Unit,
    inward: &Inward,
    change: Change,
    move_functions: impl FnOnce(&Unit, &mut [Function]),
) {
    let Inward { old, new, .. } = *inward;
    let around = Around { old, change, new_end: inward.mark(new.body.end) };
    unit.functions.iter_mut().for_each(|function| around.move_function(function));
    unit.bindings.iter_mut().for_each(|binding| around.move_binding(binding));
    unit.sites.iter_mut().for_each(|site| around.move_site(site));
    unit.seams.expression_statements.iter_mut().for_each(|statement| around.move_body(&mut statement.body));

    let mut functions = sketch.functions[indices(&new.functions)].to_vec();
    move_functions(unit, &mut functions);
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

pub(super) fn indices(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

/// What was lowered with a function or a statement.
pub(super) struct Family {
    pub body: Body,
    pub functions: Range<u32>,
    /// Those of its functions, in ascending order.
    pub bindings: Vec<u32>,
}

impl Family {
    pub fn new(unit: &Unit, body: Body, functions: Range<u32>) -> Self {
        let is_own = |&binding: &u32| functions.contains(&unit.bindings[binding as usize].function);
        Self { bindings: (body.start.bindings..body.end.bindings).filter(is_own).collect(), body, functions }
    }

    /// How many functions were lowered within it.
    pub fn nested(&self) -> usize {
        (self.body.end.parts - self.body.start.parts) as usize
    }

    pub fn declares_only_its_own(&self) -> bool {
        self.bindings.len() == self.binding_range().len()
    }

    pub fn binding_range(&self) -> Range<u32> {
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
pub(super) fn rebase(value: u32, from: u32, to: u32) -> u32 {
    value - from + to
}

/// From the outline's unit to the script's.
pub(super) struct Inward<'a> {
    pub old: &'a Family,
    pub new: &'a Family,
    /// Where the part starts in the outline, and in the file.
    pub start: (u32, u32),
    /// Each outer variable that it uses, in the outline's unit, and in the script's old one.
    pub captured: Vec<(u32, u32)>,
}

impl Relocation for Inward<'_> {
    fn offset(&self, offset: u32) -> u32 {
        rebase(offset, self.start.0, self.start.1)
    }

    fn function(&self, index: u32) -> u32 {
        if index == 0 { 0 } else { rebase(index, self.new.functions.start, self.old.functions.start) }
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
            parts: rebase(mark.parts, from.parts, to.parts),
            bindings: to.bindings + self.new.bindings.partition_point(|&index| index < mark.bindings) as u32,
            sites: self.site(mark.sites),
            mentions: rebase(mark.mentions, from.mentions, to.mentions),
        }
    }
}

/// Moves an index that lies past a stretch whose end has moved.
pub(super) fn shift(index: u32, old_end: u32, new_end: u32) -> u32 {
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
        shift(index, end, end + self.new_end.parts - self.old.body.end.parts)
    }

    fn binding(&self, index: u32) -> u32 {
        shift(index, self.old.body.end.bindings, self.new_end.bindings)
    }

    fn site(&self, index: u32) -> u32 {
        shift(index, self.old.body.end.sites, self.new_end.sites)
    }

    fn mark(&self, mark: Mark) -> Mark {
        let old_end = self.old.body.end;
        // Only this count tells earlier from later, as the part may have added nothing to the others.
        if mark.parts < old_end.parts {
            return mark;
        }
        Mark {
            parts: shift(mark.parts, old_end.parts, self.new_end.parts),
            bindings: self.binding(mark.bindings),
            sites: self.site(mark.sites),
            mentions: shift(mark.mentions, old_end.mentions, self.new_end.mentions),
        }
    }
}
