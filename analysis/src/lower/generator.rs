//! Suspension: `await`, `yield` and `yield*`.

use swc_atoms::{Atom, atom};
use swc_ecma_ast::YieldExpr;

use super::Lowerer;
use super::control::Exit;
use super::emit::Label;
use super::expression::Use;
use crate::Span;
use crate::bytecode::{BinaryOp, ErrorKind, FunctionKind, HandlerKind, Op, ResumeMode, Slot};

/// The temporaries of a `yield*`.
#[derive(Clone, Copy)]
struct Delegation {
    record: Slot,
    iterator: Slot,
    next: Slot,
    received: Slot,
}

impl Lowerer {
    pub(super) fn in_async_generator(&mut self) -> bool {
        let function = &self.frame().function;
        function.is_async && function.is_generator
    }

    fn suspend(&mut self, op: Op) {
        let frame = self.frame();
        if let Some(&index) = frame.open_loops.last() {
            frame.function.loops[index as usize].suspends = true;
        }
        self.emit(op);
    }

    pub(super) fn await_value(&mut self, callee: Span) {
        let function = &mut self.frame().function;
        function.is_async |= function.kind == FunctionKind::TopLevel;
        let site = self.site(callee);
        self.suspend(Op::Await(site));
    }

    fn await_if_async(&mut self) {
        if self.in_async_generator() {
            self.await_value(self.span);
        }
    }

    pub(super) fn yield_expression(&mut self, expression: &YieldExpr) {
        match &expression.arg {
            Some(operand) => self.expression(operand, if expression.delegate { Use::Inspect } else { Use::Escape }),
            None => self.emit(Op::Undefined),
        }
        if expression.delegate {
            return self.delegate();
        }
        self.await_if_async();
        self.suspend(Op::Yield);
        self.emit(Op::Dup);
        let resumed = self.jump_ahead(Op::JumpIfFalse);
        let returning = self.jump_if_returning();
        self.emit(Op::Throw);
        self.place(returning);
        self.await_if_async();
        self.return_from_expression();
        self.place(resumed);
        self.emit(Op::Pop);
    }

    /// `mode →`
    fn jump_if_returning(&mut self) -> Label {
        self.emit_all([Op::Int(ResumeMode::Return as i32), Op::Binary(BinaryOp::StrictEq)]);
        self.jump_ahead(Op::JumpIfTrue)
    }

    /// Returns the top of the stack, dropping the operands of the unfinished expression under it.
    fn return_from_expression(&mut self) {
        (1..self.affordable_height()).for_each(|_| self.emit_all([Op::Swap, Op::Pop]));
        self.exit(Exit::Return);
    }

    fn affordable_height(&mut self) -> usize {
        let height = usize::try_from(self.frame().height).unwrap_or(0);
        if self.afford(height) { height } else { 0 }
    }

    /// `iterable → result`
    fn delegate(&mut self) {
        let is_async = self.in_async_generator();
        self.emit_all([if is_async { Op::GetAsyncIterator } else { Op::GetIterator }, Op::Dup]);
        let record = self.stash();
        self.emit(Op::IterParts);
        let (iterator, next) = (self.stash(), self.stash());
        self.emit(Op::Undefined);
        let received = self.stash();
        // Entering a handler empties the stack.
        let saved: Vec<Slot> = (0..self.affordable_height()).map(|_| self.stash()).collect();

        self.delegation_loop(Delegation { record, iterator, next, received });

        for &slot in saved.iter().rev() {
            self.emit_all([Op::GetLocal(slot), Op::Swap]);
        }
        saved.into_iter().chain([record, iterator, next, received]).for_each(|slot| self.release(slot));
    }

    fn delegation_loop(&mut self, slots: Delegation) {
        let is_async = self.in_async_generator();
        let call_next = self.label_here();
        self.emit_all([Op::GetLocal(slots.next), Op::GetLocal(slots.iterator)]);
        let call = self.label_here();
        self.call_inner(slots);
        let done = self.jump_ahead(Op::JumpIfTrue);

        let pass_on = self.label_here();
        if is_async {
            self.emit_named(Op::GetProp, &atom!("value"));
        }
        self.suspend(if is_async { Op::Yield } else { Op::YieldResult });
        self.emit_all([Op::Swap, Op::SetLocal(slots.received), Op::Dup]);
        let abrupt = self.jump_ahead(Op::JumpIfTrue);
        self.emit(Op::Pop);
        self.jump(Op::Jump, call_next);
        self.place(abrupt);
        let returning = self.jump_if_returning();

        self.inner_method(slots, &atom!("throw"), call);
        self.close_iterator(slots.record, is_async);
        self.throw_error(ErrorKind::Type, "The iterator does not provide a 'throw' method");

        self.place(returning);
        if is_async {
            self.await_returned_value(slots, call_next);
        }
        let call_return = self.label();
        self.inner_method(slots, &atom!("return"), call_return);
        self.emit(Op::GetLocal(slots.received));
        self.await_if_async();
        self.exit(Exit::Return);
        self.place(call_return);
        self.call_inner(slots);
        self.jump(Op::JumpIfFalse, pass_on);
        self.emit_named(Op::GetProp, &atom!("value"));
        self.exit(Exit::Return);

        self.place(done);
        self.emit_named(Op::GetProp, &atom!("value"));
    }

    /// `function iterator → result done`
    fn call_inner(&mut self, slots: Delegation) {
        self.emit(Op::GetLocal(slots.received));
        self.implied_call(1);
        self.await_if_async();
        self.emit_all([Op::RequireObject, Op::Dup]);
        self.emit_named(Op::GetProp, &atom!("done"));
    }

    /// Jumps with `function iterator` on the stack if the inner iterator has this method.
    fn inner_method(&mut self, slots: Delegation, name: &Atom, found: Label) {
        self.emit(Op::GetLocal(slots.iterator));
        self.emit_named(Op::GetMethod, name);
        self.emit(Op::Pick(1));
        self.jump(Op::JumpIfNotNullish, found);
        self.emit_all([Op::Pop, Op::Pop]);
    }

    /// If the value given to `return()` rejects, V8 passes the error to the inner `next`, where ECMAScript has `throw`.
    fn await_returned_value(&mut self, slots: Delegation, call_next: Label) {
        let start = self.position();
        self.emit(Op::GetLocal(slots.received));
        self.await_value(self.span);
        self.emit(Op::SetLocal(slots.received));
        let covers = start..self.position();
        let fulfilled = self.jump_ahead(Op::Jump);
        self.start_handler(covers, HandlerKind::Cleanup);
        self.emit(Op::SetLocal(slots.received));
        self.jump(Op::Jump, call_next);
        self.place(fulfilled);
    }
}
