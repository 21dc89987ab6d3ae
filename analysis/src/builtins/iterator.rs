//! `Iterator` and its helpers.

use super::table::Shape;
use super::{Hosts, Member, Native, Prelude, Table, id, reflection};
use crate::machine::{Attributes, Call, Completion, Kind, Value, Vm, name};

static LAZY: Prelude = Prelude::new(include_str!("iterator_lazy.js"));
static EAGER: Prelude = Prelude::new(include_str!("iterator_eager.js"));

pub static TABLES: &[Table] = &[
    Table::new(
        id::ITERATOR,
        Shape::Function(Native::new("Iterator", 0, construct).constructor()),
        &[
            Member::With(Attributes::empty(), &Member::Object("prototype", id::ITERATOR_PROTO)),
            Member::Scripts(&LAZY, "from"),
            Member::Unmodelled("concat"),
            Member::On(Hosts::BROWSER, &[Member::Unmodelled("zip zipKeyed")]),
        ],
    ),
    Table::extend(
        id::ITERATOR_PROTO,
        &[Member::On(
            Hosts::MODERN,
            &[
                Member::Scripts(&LAZY, "map filter take drop flatMap"),
                Member::Scripts(&EAGER, "toArray forEach reduce some every find"),
                Member::Accessor(
                    Native::new("get constructor", 0, |_, _| Ok(id::ITERATOR.into())),
                    Native::new("set constructor", 1, set_constructor),
                ),
            ],
        )],
    ),
    Table::extend(id::GLOBAL, &[Member::On(Hosts::MODERN, &[Member::Object("Iterator", id::ITERATOR)])]),
    Table::extend(
        id::INTRINSICS,
        &[Member::Object("$Iterator", id::ITERATOR), Member::Scripts(&EAGER, "$stepsOf $beginHelper")],
    ),
];

fn construct(vm: &mut Vm, call: &Call) -> Completion {
    reflection::insist(vm, call.new_target.is_some_and(|class| class != id::ITERATOR))?;
    let proto = vm.prototype_for(call.new_target, id::ITERATOR_PROTO)?;
    Ok(vm.alloc(Some(proto), Kind::Plain).into())
}

fn set_constructor(vm: &mut Vm, call: &Call) -> Completion {
    let object = vm.require_object(call.this)?;
    vm.create_property(object, name::CONSTRUCTOR, call.arg(0)).map(|()| Value::Undefined)
}
