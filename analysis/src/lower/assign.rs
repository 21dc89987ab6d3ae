//! Assignment and update expressions.

use swc_atoms::Atom;
use swc_ecma_ast::*;

use super::Lowerer;
use super::expression::{Operator, Use, operator};
use super::function::Naming;
use super::pattern::Binder;
use super::syntax::{bare, member_path};
use crate::bytecode::{self, ErrorKind, Op, Usage};

/// Something assignable, whose operands are on the stack.
#[derive(Clone, Copy)]
pub(super) enum Place<'a> {
    Name(&'a Atom),
    Property(&'a Atom),
    Element,
    Private,
    Super,
    /// Such as a call, which is an error only once it has run.
    Invalid,
}

impl Place<'_> {
    pub(super) fn operands(self) -> u8 {
        match self {
            Self::Name(_) | Self::Invalid => 0,
            Self::Property(_) => 1,
            Self::Element | Self::Private => 2,
            Self::Super => 3,
        }
    }
}

impl Lowerer {
    pub(super) fn open_place<'a>(&mut self, target: &'a Expr) -> Place<'a> {
        match bare(target) {
            Expr::Ident(name) => Place::Name(&name.sym),
            Expr::Member(member) => self.open_member(member),
            Expr::SuperProp(member) => {
                self.super_operands(member);
                Place::Super
            }
            other => {
                self.discard(other);
                self.throw_error(ErrorKind::Reference, "Invalid left-hand side in assignment");
                Place::Invalid
            }
        }
    }

    fn open_member<'a>(&mut self, member: &'a MemberExpr) -> Place<'a> {
        self.expression(&member.obj, Use::Mutate);
        self.member_key(&member.prop)
    }

    /// `object → object key?`
    pub(super) fn member_key<'a>(&mut self, key: &'a MemberProp) -> Place<'a> {
        match key {
            MemberProp::Ident(name) => Place::Property(&name.sym),
            MemberProp::Computed(key) => {
                self.expression(&key.expr, Use::Inspect);
                Place::Element
            }
            MemberProp::PrivateName(name) => {
                self.load_private_name(name);
                Place::Private
            }
        }
    }

    fn open_target<'a>(&mut self, target: &'a SimpleAssignTarget) -> Place<'a> {
        match target {
            SimpleAssignTarget::Ident(name) => Place::Name(&name.sym),
            SimpleAssignTarget::Member(member) => self.open_member(member),
            SimpleAssignTarget::SuperProp(member) => {
                self.super_operands(member);
                Place::Super
            }
            SimpleAssignTarget::Paren(ParenExpr { expr, .. })
            | SimpleAssignTarget::TsAs(TsAsExpr { expr, .. })
            | SimpleAssignTarget::TsSatisfies(TsSatisfiesExpr { expr, .. })
            | SimpleAssignTarget::TsNonNull(TsNonNullExpr { expr, .. })
            | SimpleAssignTarget::TsTypeAssertion(TsTypeAssertion { expr, .. })
            | SimpleAssignTarget::TsInstantiation(TsInstantiation { expr, .. }) => self.open_place(expr),
            SimpleAssignTarget::OptChain(_) | SimpleAssignTarget::Invalid(_) => {
                self.reject("Invalid left-hand side in assignment".into(), self.span);
                Place::Invalid
            }
        }
    }

    /// `operand… → value`
    pub(super) fn read_place(&mut self, place: Place) {
        match place {
            Place::Name(name) => self.load_name(name, Usage::READ),
            Place::Property(name) => self.emit_named(Op::GetProp, name),
            Place::Element => self.emit(Op::GetElem),
            Place::Private => self.emit(Op::GetPrivate),
            Place::Super => self.emit(Op::GetSuper),
            Place::Invalid => self.emit(Op::Undefined),
        }
    }

    /// `operand… → operand… value`
    fn peek_place(&mut self, place: Place) {
        match place.operands() {
            0 => {}
            1 => self.emit(Op::Dup),
            2 => self.emit(Op::Dup2),
            _ => self.emit_all([Op::Pick(2); 3]),
        }
        self.read_place(place);
    }

    /// `operand… value → value?`
    pub(super) fn write_place(&mut self, place: Place, keep: bool) {
        match place {
            Place::Name(name) => {
                if keep {
                    self.emit(Op::Dup);
                }
                return self.assign_name(name);
            }
            Place::Property(name) => self.emit_named(Op::SetProp, name),
            Place::Element => self.emit(Op::SetElem),
            Place::Private => self.emit(Op::SetPrivate),
            Place::Super => self.emit(Op::SetSuper),
            Place::Invalid => {}
        }
        if !keep {
            self.emit(Op::Pop);
        }
    }

    pub(super) fn assignment(&mut self, assignment: &AssignExpr, keep: bool) {
        let target = match &assignment.left {
            AssignTarget::Simple(target) => target,
            AssignTarget::Pat(pattern) => return self.destructuring_assignment(pattern, &assignment.right, keep),
        };
        let place = self.open_target(target);
        match assignment.op.to_update().map(operator) {
            None => {
                self.assigned_value(target, &assignment.right);
                self.write_place(place, keep);
            }
            Some(Operator::Strict(op)) => {
                self.peek_place(place);
                self.expression(&assignment.right, Use::Inspect);
                self.emit(Op::Binary(op));
                self.write_place(place, keep);
            }
            Some(Operator::ShortCircuit(skip)) => {
                self.peek_place(place);
                self.emit(Op::Dup);
                let unchanged = self.at(target, |this| this.jump_ahead(skip));
                self.emit(Op::Pop);
                self.assigned_value(target, &assignment.right);
                self.write_place(place, true);
                let end = self.jump_ahead(Op::Jump);
                self.place(unchanged);
                (0..place.operands()).for_each(|_| self.emit_all([Op::Swap, Op::Pop]));
                self.place(end);
                if !keep {
                    self.emit(Op::Pop);
                }
            }
        }
    }

    fn assigned_value(&mut self, target: &SimpleAssignTarget, value: &Expr) {
        match target {
            _ if !Naming::applies_to(value) => self.value(value),
            SimpleAssignTarget::Ident(name) => self.named_value(value, self.naming_after(&name.sym, None)),
            SimpleAssignTarget::Member(member) => {
                self.named_value(value, Naming { title: member_path(member), ..Naming::default() });
            }
            _ => self.value(value),
        }
    }

    fn destructuring_assignment(&mut self, pattern: &AssignTargetPat, value: &Expr, keep: bool) {
        self.expression(value, if keep { Use::Escape } else { Use::Inspect });
        if keep {
            self.emit(Op::Dup);
        }
        match pattern {
            AssignTargetPat::Array(array) => self.array_pattern(array, Binder::Assignment),
            AssignTargetPat::Object(object) => self.object_pattern(object, Binder::Assignment),
            AssignTargetPat::Invalid(_) => self.invalid_pattern(),
        }
    }

    pub(super) fn update(&mut self, update: &UpdateExpr, keep: bool) {
        let place = self.open_place(&update.arg);
        self.peek_place(place);
        if keep && !update.prefix {
            self.emit_all([Op::Unary(bytecode::UnaryOp::ToNumeric), Op::Dup]);
            if place.operands() > 0 {
                self.emit(Op::Bury(place.operands() + 1));
            }
        }
        self.emit(Op::Unary(match update.op {
            UpdateOp::PlusPlus => bytecode::UnaryOp::Increment,
            UpdateOp::MinusMinus => bytecode::UnaryOp::Decrement,
        }));
        self.write_place(place, keep && update.prefix);
    }
}
