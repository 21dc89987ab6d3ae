//! Rewriting every offset and every unit-wide index that lowered code holds.

use crate::Span;
use crate::bytecode::{Binding, Body, Function, Mark, Op, Site};

pub(super) trait Relocation {
    fn offset(&self, offset: u32) -> u32;
    fn function(&self, index: u32) -> u32;
    fn binding(&self, index: u32) -> u32;
    fn site(&self, index: u32) -> u32;
    fn mark(&self, mark: Mark) -> Mark;

    fn move_span(&self, span: &mut Span) {
        *span = Span::new(self.offset(span.start), self.offset(span.end));
    }

    fn move_function(&self, function: &mut Function) {
        self.move_span(&mut function.span);
        function.parent = function.parent.map(|index| self.function(index));
        let captured = function.captures.iter_mut().map(|capture| &mut capture.binding);
        let bindings = function.slots.iter_mut().flatten().chain(captured).chain(&mut function.binding);
        bindings.for_each(|index| *index = self.binding(*index));
        function.ops.iter_mut().for_each(|op| self.move_op(op));
        function.spans.iter_mut().for_each(|span| self.move_span(span));
        function.handlers.iter_mut().for_each(|handler| self.move_span(&mut handler.span));
        function.loops.iter_mut().for_each(|each| self.move_span(&mut each.span));
        function.body.iter_mut().for_each(|body| self.move_body(body));
    }

    fn move_op(&self, op: &mut Op) {
        if let Op::Closure(index) = op {
            *index = self.function(*index);
        } else if let Some(index) = op.site_mut() {
            *index = self.site(*index);
        }
    }

    fn move_body(&self, Body { block, start, end }: &mut Body) {
        self.move_span(block);
        (*start, *end) = (self.mark(*start), self.mark(*end));
    }

    fn move_binding(&self, binding: &mut Binding) {
        self.move_span(&mut binding.span);
        binding.function = self.function(binding.function);
    }

    fn move_site(&self, site: &mut Site) {
        self.move_span(&mut site.span);
        self.move_span(&mut site.callee);
        site.function = self.function(site.function);
    }
}
