//! Replacing one function.

use std::sync::Arc;

use super::outline::Outline;
use super::relocate::Relocation;
use super::splice::{Family, Inward, indices, transplant};
use crate::bytecode::{Capture, Function, Unit};

/// Replaces the edited function with its version in `sketch`, the lowered outline. `None`, with nothing changed, if
/// the code around it might lower differently.
pub(super) fn replace(unit: &mut Arc<Unit>, edited: u32, sketch: &Unit, outline: &Outline) -> Option<()> {
    let old = family_of(unit, edited)?;
    let old_function = unit.function(edited);
    let (span, block) = (outline.locate_span(old_function.span), outline.locate_span(old.body.block));
    let index = (sketch.functions.iter())
        .position(|function| function.span == span && function.body.is_some_and(|body| body.block == block))?;
    let new = family_of(sketch, index as u32)?;
    let new_function = sketch.function(index as u32);

    let is_same = |(old, new): (&Capture, &Capture)| {
        let (before, after) = (&unit.bindings[old.binding as usize], &sketch.bindings[new.binding as usize]);
        outline.is_same_variable(before, after) && old.usage == new.usage
    };
    let captures = || old_function.captures.iter().zip(&new_function.captures);
    let is_captured = |binding: u32| new_function.captures.iter().any(|capture| capture.binding == binding);
    let is_known = |binding: u32| new.bindings.binary_search(&binding).is_ok() || is_captured(binding);
    let nested = &sketch.functions[indices(&new.functions)][1..];
    let fits = old_function.captures.len() == new_function.captures.len()
        && captures().all(is_same)
        // The first arrow to use `this` declares it for the function around.
        && old.declares_only_its_own()
        && new.binding_range().chain(nested.iter().filter_map(|function| function.binding)).all(is_known);
    if !fits {
        return None;
    }

    let captured = captures().map(|(old, new)| (new.binding, old.binding)).collect();
    let inward = Inward { old: &old, new: &new, start: (span.start, old_function.span.start), captured };
    transplant(Arc::make_mut(unit), sketch, &inward, outline.change, |unit, functions| {
        // Its links to the code around it stay as they are.
        let (own, before) = (&mut functions[0], unit.function(edited));
        (own.parent, own.binding, own.captures) = (None, None, Vec::new());
        functions.iter_mut().for_each(|function| inward.move_function(function));
        let own = &mut functions[0];
        (own.parent, own.binding, own.captures) = (before.parent, before.binding, before.captures.clone());
    });
    Some(())
}

/// `None` if other functions start among its own, as one in a method's computed key does.
fn family_of(unit: &Unit, index: u32) -> Option<Family> {
    let (Function { body, span, .. }, functions) = (unit.function(index), unit.family(index));
    let is_followed = unit.functions.get(functions.end as usize).is_some_and(|next| next.span.start < span.end);
    let family = Family::new(unit, (*body)?, functions);
    (family.functions.len() == family.nested() + 1 && !is_followed).then_some(family)
}
