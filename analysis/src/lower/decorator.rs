//! Decorators, called in the order and with the arguments of TypeScript's `experimentalDecorators`. What they return
//! is dropped.

use swc_atoms::atom;
use swc_ecma_ast::*;

use super::Lowerer;
use super::expression::Use;
use super::syntax::key_name;
use crate::bytecode::Op;

/// A decorator, and the index of the parameter that it is on.
type Applied<'a> = (&'a Decorator, Option<usize>);

fn applied<'a>(own: &'a [Decorator], parameters: impl Iterator<Item = &'a Vec<Decorator>>) -> Vec<Applied<'a>> {
    let on_parameters = parameters.enumerate().flat_map(|(index, list)| list.iter().map(move |it| (it, Some(index))));
    own.iter().map(|decorator| (decorator, None)).chain(on_parameters).collect()
}

/// Whether the member is static, its key, and its decorators.
fn decorated(member: &ClassMember) -> Option<(bool, &PropName, Vec<Applied<'_>>)> {
    let (is_static, key, own, parameters) = match member {
        ClassMember::Method(it) => (it.is_static, &it.key, &it.function.decorators, &it.function.params[..]),
        ClassMember::ClassProp(it) => (it.is_static, &it.key, &it.decorators, &[][..]),
        ClassMember::AutoAccessor(it) => (it.is_static, it.key.as_public()?, &it.decorators, &[][..]),
        _ => return None,
    };
    Some((is_static, key, applied(own, parameters.iter().map(|parameter| &parameter.decorators))))
}

impl Lowerer {
    pub(super) fn decorate(&mut self, class: &Class, load_class: impl Fn(&mut Self)) {
        let mut members: Vec<_> = class.body.iter().filter_map(decorated).filter(|it| !it.2.is_empty()).collect();
        members.sort_by_key(|&(is_static, ..)| is_static);
        for (is_static, key, decorators) in members {
            load_class(self);
            if !is_static {
                self.emit_named(Op::GetProp, &atom!("prototype"));
            }
            self.apply_decorators(&decorators, Some(key));
        }

        let parameters = class.body.iter().filter_map(ClassMember::as_constructor).flat_map(|it| &it.params);
        let parameters = parameters.map(|parameter| match parameter {
            ParamOrTsParamProp::Param(parameter) => &parameter.decorators,
            ParamOrTsParamProp::TsParamProp(property) => &property.decorators,
        });
        let decorators = applied(&class.decorators, parameters);
        if !decorators.is_empty() {
            load_class(self);
            self.apply_decorators(&decorators, None);
        }
    }

    /// `target →`; evaluates the decorators in order, then calls them in reverse.
    fn apply_decorators(&mut self, decorators: &[Applied], key: Option<&PropName>) {
        let target = self.stash();
        decorators.iter().for_each(|(decorator, _)| self.expression(&decorator.expr, Use::Inspect));
        for &(decorator, parameter) in decorators.iter().rev() {
            self.at(decorator, |this| {
                this.emit_all([Op::Undefined, Op::GetLocal(target)]);
                let on_class = key.is_none() && parameter.is_none();
                if !on_class {
                    match key.map(key_name) {
                        Some(Some(name)) => this.emit_named(Op::Const, name),
                        Some(None) => this.emit(Op::Unknown),
                        None => this.emit(Op::Undefined),
                    }
                    this.emit(parameter.map_or(Op::Unknown, |index| Op::Int(index as i32)));
                }
                this.implied_call(if on_class { 1 } else { 3 });
                this.emit(Op::Pop);
            });
        }
        self.release(target);
    }
}
