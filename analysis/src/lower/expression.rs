//! Expressions and operators.

use swc_atoms::atom;
use swc_ecma_ast::*;

use super::Lowerer;
use super::emit::Label;
use super::function::Naming;
use super::syntax::{as_call, bare, private_name};
use super::variable::Implicit;
use crate::bytecode::{self, ErrorKind, Op, Target, Usage};
use crate::source::span_of;

/// What becomes of an expression's value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Use {
    /// It is tested, converted, iterated or called, or its members are read.
    Inspect,
    /// It is passed, returned or stored.
    Escape,
    /// One of its members is assigned, deleted or called.
    Mutate,
}

impl Use {
    pub(super) fn usage(self) -> Usage {
        if self == Self::Inspect { Usage::READ } else { Usage::READ | Usage::TOUCHED }
    }

    /// The use of `a`, given this use of `a.b`.
    pub(super) fn of_object(self) -> Self {
        if self == Self::Mutate { self } else { Self::Inspect }
    }
}

impl Lowerer {
    pub(super) fn value(&mut self, expr: &Expr) {
        self.expression(expr, Use::Escape);
    }

    /// As `value`, where the syntax around it names a function, a class or an object's methods.
    pub(super) fn named_value(&mut self, expr: &Expr, naming: Naming) {
        let expr = bare(expr);
        self.at(expr, |this| match expr {
            Expr::Fn(function) => this.function_expression(function, naming),
            Expr::Arrow(arrow) => this.arrow(arrow, naming),
            Expr::Class(class) => this.class_expression(class, naming),
            Expr::Object(object) => this.object(object, naming.title.as_ref()),
            _ => this.value(expr),
        });
    }

    pub(super) fn expression(&mut self, expr: &Expr, using: Use) {
        let expr = bare(expr);
        self.at(expr, |this| match expr {
            Expr::Ident(name) => this.load_name(&name.sym, using.usage()),
            Expr::This(_) => this.load_implicit(Implicit::This, using.usage()),
            Expr::Lit(literal) => this.literal(literal),
            Expr::Array(array) => this.array(array.elems.iter().map(Option::as_ref)),
            Expr::Tpl(template) => this.template(template),
            Expr::TaggedTpl(tagged) => this.tagged_template(tagged),
            Expr::Fn(_) | Expr::Arrow(_) | Expr::Class(_) | Expr::Object(_) => {
                this.named_value(expr, Naming::default())
            }
            Expr::Member(_) | Expr::Call(_) | Expr::OptChain(_) => this.chain(expr, using),
            Expr::SuperProp(member) => {
                this.super_operands(member);
                this.emit(Op::GetSuper);
            }
            Expr::New(new) => this.construct(new),
            Expr::Unary(unary) => this.unary(unary),
            Expr::Update(update) => this.update(update, true),
            Expr::Assign(assignment) => this.assignment(assignment, true),
            Expr::Bin(binary) => this.binary(binary, using),
            Expr::Cond(conditional) => this.conditional(conditional, |this, arm| this.expression(arm, using)),
            Expr::Seq(sequence) => {
                if let Some((last, others)) = sequence.exprs.split_last() {
                    others.iter().for_each(|other| this.discard(other));
                    this.expression(last, using);
                }
            }
            Expr::Await(AwaitExpr { arg, .. }) => {
                this.expression(arg, using);
                this.await_value(span_of(as_call(arg).map_or(&**arg, |(callee, _)| callee)));
            }
            Expr::Yield(expression) => this.yield_expression(expression),
            Expr::MetaProp(meta) => match meta.kind {
                MetaPropKind::NewTarget => this.load_implicit(Implicit::NewTarget, Usage::READ),
                MetaPropKind::ImportMeta => this.emit(Op::ImportMeta),
            },
            Expr::JSXElement(element) => this.jsx_element(element),
            Expr::JSXFragment(fragment) => this.jsx_fragment(fragment),
            _ => {
                this.reject("Invalid or unexpected token".into(), this.span);
                this.emit(Op::Unknown);
            }
        });
    }

    /// Evaluates an expression only for its effects.
    pub(super) fn discard(&mut self, expr: &Expr) {
        let expr = bare(expr);
        self.at(expr, |this| match expr {
            Expr::Lit(Lit::Str(_)) => {}
            Expr::Assign(assignment) => this.assignment(assignment, false),
            Expr::Update(update) => this.update(update, false),
            Expr::Seq(sequence) => sequence.exprs.iter().for_each(|each| this.discard(each)),
            Expr::Cond(conditional) => this.conditional(conditional, Self::discard),
            Expr::Bin(BinExpr { op: op @ (BinaryOp::LogicalAnd | BinaryOp::LogicalOr), left, right, .. }) => {
                let end = this.label();
                this.branch(left, *op == BinaryOp::LogicalOr, end);
                this.discard(right);
                this.place(end);
            }
            _ => {
                this.expression(expr, Use::Inspect);
                this.emit(Op::Pop);
            }
        });
    }

    /// Jumps if the condition's truth equals `when`.
    pub(super) fn branch(&mut self, condition: &Expr, when: bool, target: Label) {
        match bare(condition) {
            Expr::Unary(UnaryExpr { op: UnaryOp::Bang, arg, .. }) => self.branch(arg, !when, target),
            Expr::Bin(BinExpr { op: op @ (BinaryOp::LogicalAnd | BinaryOp::LogicalOr), left, right, .. }) => {
                let decisive = *op == BinaryOp::LogicalOr;
                let fall_through = self.label();
                self.branch(left, decisive, if decisive == when { target } else { fall_through });
                self.branch(right, when, target);
                self.place(fall_through);
            }
            condition => self.at(condition, |this| {
                this.expression(condition, Use::Inspect);
                this.jump(if when { Op::JumpIfTrue } else { Op::JumpIfFalse }, target);
            }),
        }
    }

    fn conditional(&mut self, conditional: &CondExpr, arm: impl Fn(&mut Self, &Expr)) {
        let otherwise = self.label();
        self.branch(&conditional.test, false, otherwise);
        arm(self, &conditional.cons);
        let end = self.jump_ahead(Op::Jump);
        self.place(otherwise);
        arm(self, &conditional.alt);
        self.place(end);
    }

    fn unary(&mut self, unary: &UnaryExpr) {
        let operand = bare(&unary.arg);
        let op = match (unary.op, operand) {
            (UnaryOp::Delete, _) => return self.delete(operand),
            (UnaryOp::Minus, Expr::Lit(Lit::Num(number))) => return self.number(-number.value),
            (UnaryOp::Void, _) => {
                self.discard(operand);
                return self.emit(Op::Undefined);
            }
            (UnaryOp::TypeOf, Expr::Ident(name)) => {
                self.probe_name(&name.sym);
                return self.emit(Op::Unary(bytecode::UnaryOp::TypeOf));
            }
            (UnaryOp::TypeOf, _) => bytecode::UnaryOp::TypeOf,
            (UnaryOp::Minus, _) => bytecode::UnaryOp::Negate,
            (UnaryOp::Plus, _) => bytecode::UnaryOp::Plus,
            (UnaryOp::Bang, _) => bytecode::UnaryOp::Not,
            (UnaryOp::Tilde, _) => bytecode::UnaryOp::BitNot,
        };
        self.expression(operand, Use::Inspect);
        self.emit(Op::Unary(op));
    }

    fn delete(&mut self, operand: &Expr) {
        match operand {
            Expr::Member(_) | Expr::OptChain(_) if as_call(operand).is_none() => self.delete_member(operand),
            Expr::Ident(name) if self.resolve(&name.sym).is_some() => self.emit(Op::Bool(false)),
            Expr::Ident(name) => {
                self.emit_named(Op::GetGlobal, &atom!("globalThis"));
                self.emit_named(Op::Const, &name.sym);
                self.emit(Op::Delete);
            }
            Expr::SuperProp(member) => {
                self.super_operands(member);
                self.emit_all([Op::Pop, Op::Pop]);
                self.throw_error(ErrorKind::Reference, "Unsupported reference to 'super'");
            }
            _ => {
                self.discard(operand);
                self.emit(Op::Bool(true));
            }
        }
    }

    fn binary(&mut self, binary: &BinExpr, using: Use) {
        if let Expr::PrivateName(name) = &*binary.left {
            self.load_private_name(name);
            self.expression(&binary.right, Use::Inspect);
            return self.emit(Op::HasPrivate);
        }
        match operator(binary.op) {
            Operator::Strict(op) => {
                self.expression(&binary.left, Use::Inspect);
                self.expression(&binary.right, Use::Inspect);
                self.emit(Op::Binary(op));
            }
            Operator::ShortCircuit(skip) => {
                self.expression(&binary.left, using);
                self.emit(Op::Dup);
                let end = self.at(&binary.left, |this| this.jump_ahead(skip));
                self.emit(Op::Pop);
                self.expression(&binary.right, using);
                self.place(end);
            }
        }
    }

    pub(super) fn load_private_name(&mut self, name: &PrivateName) {
        let text = private_name(name);
        match self.scopes.variable(&text) {
            Some(id) => self.load(id, Usage::READ),
            None => {
                self.reject(format!("Private field '{text}' must be declared in an enclosing class"), span_of(name));
                self.emit(Op::Unknown);
            }
        }
    }

    /// `→ this home key`
    pub(super) fn super_operands(&mut self, member: &SuperPropExpr) {
        self.load_implicit(Implicit::This, Use::Mutate.usage());
        self.load_implicit(Implicit::HomeObject, Usage::READ);
        match &member.prop {
            SuperProp::Ident(name) => self.emit_named(Op::Const, &name.sym),
            SuperProp::Computed(key) => self.expression(&key.expr, Use::Inspect),
        }
    }
}

pub(super) enum Operator {
    Strict(bytecode::BinaryOp),
    /// The jump that skips the right operand.
    ShortCircuit(fn(Target) -> Op),
}

pub(super) fn operator(op: BinaryOp) -> Operator {
    use bytecode::BinaryOp as To;
    Operator::Strict(match op {
        BinaryOp::LogicalAnd => return Operator::ShortCircuit(Op::JumpIfFalse),
        BinaryOp::LogicalOr => return Operator::ShortCircuit(Op::JumpIfTrue),
        BinaryOp::NullishCoalescing => return Operator::ShortCircuit(Op::JumpIfNotNullish),
        BinaryOp::EqEq => To::Eq,
        BinaryOp::NotEq => To::NotEq,
        BinaryOp::EqEqEq => To::StrictEq,
        BinaryOp::NotEqEq => To::StrictNotEq,
        BinaryOp::Lt => To::Lt,
        BinaryOp::LtEq => To::LtEq,
        BinaryOp::Gt => To::Gt,
        BinaryOp::GtEq => To::GtEq,
        BinaryOp::LShift => To::Shl,
        BinaryOp::RShift => To::Shr,
        BinaryOp::ZeroFillRShift => To::UShr,
        BinaryOp::Add => To::Add,
        BinaryOp::Sub => To::Sub,
        BinaryOp::Mul => To::Mul,
        BinaryOp::Div => To::Div,
        BinaryOp::Mod => To::Rem,
        BinaryOp::Exp => To::Pow,
        BinaryOp::BitOr => To::BitOr,
        BinaryOp::BitXor => To::BitXor,
        BinaryOp::BitAnd => To::BitAnd,
        BinaryOp::In => To::In,
        BinaryOp::InstanceOf => To::InstanceOf,
    })
}
