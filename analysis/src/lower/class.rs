//! Classes.

use swc_atoms::{Atom, atom};
use swc_common::{Span, Spanned};
use swc_ecma_ast::*;

use super::expression::Use;
use super::function::{Naming, Parameter};
use super::scope::Meaning;
use super::syntax::{key_name, private_name};
use super::variable::Implicit;
use super::{BindingId, Lowerer};
use crate::bytecode::{self, BindingKind, FunctionKind, Op, Usage};
use crate::source::span_of;

/// A field's key, as its initializer finds it.
#[derive(Clone)]
enum FieldKey {
    Name(Atom),
    Private(BindingId),
    Computed(BindingId),
}

/// What an initializer does to an instance or to the class.
enum Step<'a> {
    PrivateMethod { name: BindingId, closure: BindingId, kind: bytecode::MethodKind },
    Field { key: FieldKey, value: Option<&'a Expr>, is_decorated: bool },
    Block(&'a BlockStmt),
}

#[derive(Default)]
struct Initializers<'a> {
    instance: Vec<(Span, Step<'a>)>,
    class: Vec<(Span, Step<'a>)>,
}

impl<'a> Initializers<'a> {
    fn add(&mut self, member: &ClassMember, is_static: bool, step: Step<'a>) {
        let steps = if is_static { &mut self.class } else { &mut self.instance };
        steps.push((member.span(), step));
    }
}

impl Lowerer {
    pub(super) fn class_declaration(&mut self, name: &Ident, class: &Class) {
        let outer = self.scopes.variable(&name.sym);
        let inner = self.at(class, |this| this.class(Some(name), class, Naming::variable(&name.sym, outer)));
        self.class_names.extend(outer.zip(inner));
        self.initialize_name(name);
        if let Some(outer) = outer {
            // Both are constants once the declaration is over.
            let replace = |this: &mut Self| {
                for id in inner.into_iter().chain([outer]) {
                    this.emit(Op::Dup);
                    this.store(id, Usage::empty());
                }
                this.emit(Op::Pop);
            };
            self.decorate(class, |this| this.load(outer, Use::Escape.usage()), replace);
        }
    }

    /// Both variables of a class declaration hold one object.
    pub(super) fn share_class_usage(&mut self) {
        for (outer, inner) in std::mem::take(&mut self.class_names) {
            for (from, to) in [(outer, inner), (inner, outer)] {
                let (usage, inner_usage) = (self.binding(from).usage, self.binding(from).inner_usage);
                self.binding(to).usage |= usage & Usage::TOUCHED;
                self.binding(to).inner_usage |= inner_usage & Usage::TOUCHED;
            }
        }
    }

    /// `→ constructor`
    pub(super) fn class_expression(&mut self, expression: &ClassExpr, naming: Naming) {
        self.class(expression.ident.as_ref(), &expression.class, naming);
        self.decorate(&expression.class, |this| this.emit(Op::Dup), |this| this.emit_all([Op::Swap, Op::Pop]));
    }

    /// `→ constructor`; returns the variable through which the class sees itself.
    fn class(&mut self, name: Option<&Ident>, class: &Class, naming: Naming) -> Option<BindingId> {
        let was_strict = std::mem::replace(&mut self.frame().strict, true);
        let own_name = self.scoped(|this| {
            let own_name = name.map(|name| this.declare_lexical(name, BindingKind::Const));
            this.make_scope_cells();
            match &class.super_class {
                Some(parent) => this.expression(parent, Use::Inspect),
                None => this.emit(Op::Hole),
            }
            class.body.iter().for_each(|member| this.declare_private_name(member));
            let naming = naming.or_own(name);
            let (owner, after_key) = (naming.title.clone(), naming.after_key);
            this.constructor(class, Naming { after_key: false, ..naming });
            if after_key {
                this.emit_all([Op::Pick(2), Op::Swap, Op::NameFunction, Op::Swap, Op::Pop]);
            }
            this.emit(Op::MakeClass);

            let mut initializers = Initializers::default();
            for member in &class.body {
                this.at(member, |this| this.class_member(member, owner.as_ref(), &mut initializers));
            }
            if initializers.instance.is_empty() {
                this.emit(Op::Pop);
            } else {
                this.initializer(initializers.instance, owner.as_ref());
                this.emit_all([Op::Swap, Op::SetHome, Op::SetFieldInitializer]);
            }
            if let Some(id) = own_name {
                this.emit(Op::Dup);
                this.initialize(id);
            }
            if !initializers.class.is_empty() {
                this.initializer(initializers.class, owner.as_ref());
                this.emit_all([Op::Pick(1), Op::SetHome, Op::Pick(1)]);
                this.implied_call(0);
                this.emit(Op::Pop);
            }
            own_name
        });
        self.frame().strict = was_strict;
        own_name
    }

    fn declare_private_name(&mut self, member: &ClassMember) {
        let key = match member {
            ClassMember::PrivateMethod(PrivateMethod { key, .. })
            | ClassMember::PrivateProp(PrivateProp { key, .. })
            | ClassMember::AutoAccessor(AutoAccessor { key: Key::Private(key), .. }) => key,
            _ => return,
        };
        let name = private_name(key);
        if self.scopes.own(&name).is_none() {
            let id = self.at(key, |this| this.new_private_name(&name));
            self.scopes.add(&name, Meaning::Variable(id));
        }
    }

    fn new_private_name(&mut self, name: &Atom) -> BindingId {
        self.emit_named(Op::NewPrivateName, name);
        self.remember(name)
    }

    /// `value →`, into a new hidden variable.
    fn remember(&mut self, description: &Atom) -> BindingId {
        let id = self.hidden_variable(description);
        self.initialize(id);
        id
    }

    fn private_variable(&self, key: &PrivateName) -> BindingId {
        self.scopes.variable(&private_name(key)).expect("a class declares its private names first")
    }

    fn constructor(&mut self, class: &Class, naming: Naming) {
        let is_derived = class.super_class.is_some();
        let kind = if is_derived { FunctionKind::DerivedConstructor } else { FunctionKind::BaseConstructor };
        let written = class.body.iter().filter_map(ClassMember::as_constructor).find(|it| it.body.is_some());
        self.closure(kind, naming, |this| match written {
            Some(constructor) => this.written_constructor(constructor, is_derived),
            None if is_derived => {
                let arguments = this.temporary();
                this.frame().function.rest_slot = Some(arguments);
                let site = this.site(this.span);
                this.emit_all([Op::Callee, Op::SuperConstructor, Op::NewTarget, Op::GetLocal(arguments)]);
                this.emit_all([Op::NewSpread(site), Op::Dup, Op::Callee, Op::InitFields, Op::Pop, Op::Return]);
            }
            None => {
                this.initialize_instance();
                this.return_statement(None);
            }
        });
    }

    fn written_constructor(&mut self, constructor: &Constructor, is_derived: bool) {
        let parameters: Vec<Parameter> = constructor.params.iter().map(constructor_parameter).collect();
        let properties = constructor.params.iter().filter(|parameter| parameter.is_ts_param_prop());
        let has_properties = properties.clone().next().is_some();
        self.reserve_arguments(&parameters);
        let derived = is_derived.then(|| (self.unbound_this(), self.label()));
        self.frame().epilogue = derived.map(|(_, epilogue)| epilogue);
        if !is_derived && !has_properties {
            self.initialize_instance();
        }
        self.with_parameters(&parameters, |this| {
            let names = properties.filter_map(|property| match constructor_parameter(property) {
                Parameter::Name(name) => Some(&name.sym),
                Parameter::Defaulted(assign) => assign.left.as_ident().map(|name| &name.sym),
                _ => None,
            });
            this.frame().parameter_properties = names.filter_map(|name| this.scopes.variable(name)).collect();
            let statements = constructor.body.as_ref().map_or(&[][..], |body| &body.stmts);
            this.enter_body(statements);
            if !is_derived && has_properties {
                this.initialize_instance();
            }
            this.statements(statements);
            this.return_statement(None);
        });
        if let Some((this, epilogue)) = derived {
            self.place(epilogue);
            self.load_unchecked(this, Usage::READ);
            self.emit_all([Op::DerivedResult, Op::Return]);
        }
    }

    fn unbound_this(&mut self) -> BindingId {
        let id = self.hidden_variable(&atom!("this"));
        let variable = self.variable(id);
        (variable.in_dead_zone, variable.is_checked) = (true, true);
        self.frame().implicit[Implicit::This as usize] = Some(id);
        id
    }

    /// Gives `this` its parameter properties, then its fields, which may read them.
    pub(super) fn initialize_instance(&mut self) {
        let this_usage = Use::Mutate.usage();
        for id in self.frames[self.this_depth()].parameter_properties.clone() {
            self.load_implicit(Implicit::This, this_usage);
            self.load(id, Use::Escape.usage());
            let name = self.binding(id).name.clone();
            self.emit_named(Op::InitProp, &name);
            self.emit(Op::Pop);
        }
        self.load_implicit(Implicit::This, this_usage);
        self.load_implicit(Implicit::Callee, Usage::READ);
        self.emit_all([Op::InitFields, Op::Pop]);
    }

    /// `constructor prototype → constructor prototype`
    fn class_member<'a>(&mut self, member: &'a ClassMember, owner: Option<&Atom>, steps: &mut Initializers<'a>) {
        match member {
            ClassMember::Method(method) if method.function.body.is_some() => {
                self.emit(Op::Pick(method.is_static.into()));
                self.key(&method.key);
                self.method(&method.function, key_name(&method.key), owner);
                self.emit_all([Op::InitMethod { kind: method_kind(method.kind), enumerable: false }, Op::Pop]);
            }
            ClassMember::PrivateMethod(method) if method.function.body.is_some() => {
                self.method(&method.function, Some(&private_name(&method.key)), owner);
                let step = self.private_method(&method.key, method_kind(method.kind), method.is_static);
                steps.add(member, method.is_static, step);
            }
            ClassMember::ClassProp(field) if !field.declare && !field.is_abstract => {
                let key = self.field_key(&field.key);
                let is_decorated = !field.decorators.is_empty();
                steps.add(member, field.is_static, Step::Field { key, value: field.value.as_deref(), is_decorated });
            }
            ClassMember::PrivateProp(field) => {
                let key = FieldKey::Private(self.private_variable(&field.key));
                let is_decorated = !field.decorators.is_empty();
                steps.add(member, field.is_static, Step::Field { key, value: field.value.as_deref(), is_decorated });
            }
            ClassMember::AutoAccessor(accessor) if !accessor.is_abstract => {
                let key = self.auto_accessor(accessor);
                let (value, is_decorated) = (accessor.value.as_deref(), !accessor.decorators.is_empty());
                steps.add(member, accessor.is_static, Step::Field { key, value, is_decorated });
            }
            ClassMember::StaticBlock(block) => steps.add(member, true, Step::Block(&block.body)),
            _ => {}
        }
    }

    /// `constructor prototype closure → constructor prototype`
    fn private_method(&mut self, key: &PrivateName, kind: bytecode::MethodKind, is_static: bool) -> Step<'static> {
        self.emit_all([Op::Pick(1 + u8::from(is_static)), Op::SetHome]);
        Step::PrivateMethod { name: self.private_variable(key), closure: self.remember(&private_name(key)), kind }
    }

    fn field_key(&mut self, key: &PropName) -> FieldKey {
        key_name(key).cloned().map(FieldKey::Name).unwrap_or_else(|| {
            self.key(key);
            FieldKey::Computed(self.remember(&atom!("key")))
        })
    }

    /// Defines the getter and setter of `accessor x`, and returns the key of the field behind them.
    fn auto_accessor(&mut self, accessor: &AutoAccessor) -> FieldKey {
        let key = match &accessor.key {
            Key::Private(key) => return FieldKey::Private(self.private_variable(key)),
            Key::Public(key) => key,
        };
        let storage = self.new_private_name(&atom!("#accessor"));
        self.emit(Op::Pick(accessor.is_static.into()));
        self.key(key);
        self.emit(Op::Dup2);
        for kind in [bytecode::MethodKind::Getter, bytecode::MethodKind::Setter] {
            self.closure(FunctionKind::Method, Naming::default(), |this| {
                this.emit(Op::This);
                this.load(storage, Usage::READ);
                if kind == bytecode::MethodKind::Setter {
                    let value = this.temporary();
                    let function = &mut this.frame().function;
                    (function.params, function.length) = (1, 1);
                    this.emit_all([Op::GetLocal(value), Op::SetPrivate, Op::Return]);
                } else {
                    this.emit_all([Op::GetPrivate, Op::Return]);
                }
            });
            self.emit_all([Op::InitMethod { kind, enumerable: false }, Op::Pop]);
        }
        FieldKey::Private(storage)
    }

    /// `→ closure`
    fn initializer(&mut self, mut steps: Vec<(Span, Step)>, owner: Option<&Atom>) {
        let extent = steps.iter().map(|(span, _)| *span).reduce(|all, next| all.with_hi(next.hi));
        let outer_span = std::mem::replace(&mut self.span, span_of(&extent.unwrap_or_default()));
        steps.sort_by_key(|(_, step)| !matches!(step, Step::PrivateMethod { .. }));
        self.closure(FunctionKind::Initializer, Naming::default(), |this| {
            for (span, step) in steps {
                this.at(&span, |this| this.initializer_step(step, owner));
            }
            this.return_statement(None);
        });
        self.span = outer_span;
    }

    fn initializer_step(&mut self, step: Step, owner: Option<&Atom>) {
        match step {
            Step::Block(block) => return self.scoped(|this| this.body(&block.stmts)),
            Step::PrivateMethod { name, closure, kind } => {
                self.emit(Op::This);
                self.load(name, Usage::READ);
                self.load(closure, Usage::READ);
                self.emit(Op::InitMethod { kind, enumerable: false });
            }
            Step::Field { key, value, is_decorated } => {
                self.emit(Op::This);
                if let FieldKey::Private(id) | FieldKey::Computed(id) = key {
                    self.load(id, Usage::READ);
                }
                match (value, &key) {
                    // A decorator usually fills such a field in.
                    (None, _) => self.emit(if is_decorated { Op::Unknown } else { Op::Undefined }),
                    (Some(value), FieldKey::Name(name)) => self.member_value(value, owner, name),
                    (Some(value), &FieldKey::Private(id)) => {
                        let name = self.binding(id).name.clone();
                        self.member_value(value, owner, &name);
                    }
                    (Some(value), FieldKey::Computed(_)) => self.keyed_value(value),
                }
                match key {
                    FieldKey::Name(name) if is_decorated => self.initialize_decorated_field(&name, value.is_some()),
                    FieldKey::Name(name) => self.emit_named(Op::InitProp, &name),
                    _ => self.emit(Op::InitElem),
                }
            }
        }
        self.emit(Op::Pop);
    }
}

fn constructor_parameter(parameter: &ParamOrTsParamProp) -> Parameter<'_> {
    match parameter {
        ParamOrTsParamProp::Param(parameter) => (&parameter.pat).into(),
        ParamOrTsParamProp::TsParamProp(property) => match &property.param {
            TsParamPropParam::Ident(name) => Parameter::Name(name),
            TsParamPropParam::Assign(assign) => Parameter::Defaulted(assign),
        },
    }
}

fn method_kind(kind: MethodKind) -> bytecode::MethodKind {
    match kind {
        MethodKind::Method => bytecode::MethodKind::Method,
        MethodKind::Getter => bytecode::MethodKind::Getter,
        MethodKind::Setter => bytecode::MethodKind::Setter,
    }
}
