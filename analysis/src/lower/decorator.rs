//! Decorators, evaluated in the order of TypeScript's `experimentalDecorators`.

use swc_atoms::{Atom, atom};
use swc_ecma_ast::*;

use super::Lowerer;
use super::expression::Use;
use super::syntax::key_name;
use crate::bytecode::{Op, Slot};

/// A class or one of its members.
struct Subject<'a> {
    /// The intrinsic that applies its own decorators.
    applier: Atom,
    key: Option<&'a PropName>,
    is_static: bool,
    own: &'a [Decorator],
    /// Each with the index of its parameter.
    on_parameters: Vec<(&'a Decorator, usize)>,
}

impl<'a> Subject<'a> {
    fn member(member: &'a ClassMember) -> Option<Self> {
        let (is_static, key, own, parameters) = match member {
            ClassMember::Method(it) => (it.is_static, &it.key, &it.function.decorators, &it.function.params[..]),
            ClassMember::ClassProp(it) => (it.is_static, &it.key, &it.decorators, &[][..]),
            ClassMember::AutoAccessor(it) => (it.is_static, it.key.as_public()?, &it.decorators, &[][..]),
            _ => return None,
        };
        let applier = if member.is_class_prop() { atom!("$decorateField") } else { atom!("$decorateMethod") };
        let on_parameters = indexed(parameters.iter().map(|parameter| &parameter.decorators));
        Some(Self { applier, key: Some(key), is_static, own, on_parameters }).filter(Self::is_decorated)
    }

    fn class(class: &'a Class) -> Option<Self> {
        let parameters = class.body.iter().filter_map(ClassMember::as_constructor).flat_map(|it| &it.params);
        let on_parameters = indexed(parameters.map(|parameter| match parameter {
            ParamOrTsParamProp::Param(parameter) => &parameter.decorators,
            ParamOrTsParamProp::TsParamProp(property) => &property.decorators,
        }));
        let (applier, own) = (atom!("$decorateClass"), &class.decorators);
        Some(Self { applier, key: None, is_static: true, own, on_parameters }).filter(Self::is_decorated)
    }

    fn is_decorated(&self) -> bool {
        !self.own.is_empty() || !self.on_parameters.is_empty()
    }
}

fn indexed<'a>(parameters: impl Iterator<Item = &'a Vec<Decorator>>) -> Vec<(&'a Decorator, usize)> {
    parameters.enumerate().flat_map(|(index, list)| list.iter().map(move |it| (it, index))).collect()
}

impl Lowerer {
    /// `replace` takes from the stack the class that the class's own decorators leave.
    pub(super) fn decorate(&mut self, class: &Class, load_class: impl Fn(&mut Self), replace: impl FnOnce(&mut Self)) {
        let mut members: Vec<_> = class.body.iter().filter_map(Subject::member).collect();
        members.sort_by_key(|member| member.is_static);
        for member in members {
            load_class(self);
            if !member.is_static {
                self.emit_named(Op::GetProp, &atom!("prototype"));
            }
            self.apply_decorators(&member);
            self.emit(Op::Pop);
        }
        if let Some(subject) = Subject::class(class) {
            load_class(self);
            self.apply_decorators(&subject);
            replace(self);
        }
    }

    /// `target → result`; evaluates the decorators in order, then calls them in reverse.
    fn apply_decorators(&mut self, subject: &Subject) {
        let target = self.stash();
        self.emit_named(Op::Intrinsic, &subject.applier);
        self.emit_all([Op::Undefined, Op::GetLocal(target)]);
        if subject.key.is_some() {
            self.decorated_key(subject.key);
        }
        subject.own.iter().for_each(|decorator| self.expression(&decorator.expr, Use::Inspect));
        self.decorate_parameters(subject, target);
        let count = 1 + usize::from(subject.key.is_some()) + subject.own.len();
        match (subject.own.first(), u16::try_from(count)) {
            (Some(first), Ok(count)) => self.at(first, |this| this.implied_call(count)),
            (None, Ok(count)) => self.implied_call(count),
            (_, Err(_)) => {
                self.unsupported("more than 65,533 decorators");
                (0..=count).for_each(|_| self.emit(Op::Pop));
            }
        }
        self.release(target);
    }

    fn decorate_parameters(&mut self, subject: &Subject, target: Slot) {
        subject.on_parameters.iter().for_each(|(decorator, _)| self.expression(&decorator.expr, Use::Inspect));
        for &(decorator, index) in subject.on_parameters.iter().rev() {
            self.at(decorator, |this| {
                this.emit_all([Op::Undefined, Op::GetLocal(target)]);
                this.decorated_key(subject.key);
                this.emit(Op::Int(index as i32));
                this.implied_call(3);
                this.emit(Op::Pop);
            });
        }
    }

    fn decorated_key(&mut self, key: Option<&PropName>) {
        match key.map(key_name) {
            Some(Some(name)) => self.emit_named(Op::Const, name),
            Some(None) => self.emit(Op::Unknown),
            None => self.emit(Op::Undefined),
        }
    }

    /// `this value → any`. Accessors that a decorator defines work only where fields are assigned, so this one is.
    pub(super) fn initialize_decorated_field(&mut self, name: &Atom, has_initializer: bool) {
        self.emit_named(Op::Intrinsic, &atom!("$hasAccessor"));
        self.emit_all([Op::Undefined, Op::This]);
        self.emit_named(Op::Const, name);
        self.implied_call(2);
        let plain = self.jump_ahead(Op::JumpIfFalse);
        if has_initializer {
            self.emit_named(Op::SetProp, name);
        } else {
            self.emit(Op::Pop);
        }
        let end = self.jump_ahead(Op::Jump);
        self.place(plain);
        self.emit_named(Op::InitProp, name);
        self.place(end);
    }
}
