//! `Promise`, and the intrinsics on which its combinators are written.

use super::{Hosts, Member, Native, Prelude, Table, id};
use crate::bytecode::ErrorKind;
use crate::machine::{
    Abort, Call, Capability, Completion, Continuation, Flags, Handlers, Kind, ObjId, Outcome, Promise, Value, Vm, name,
};

static COMBINATORS: Prelude = Prelude::new(include_str!("promise_combinators.js"));
static FINALLY: Prelude = Prelude::new(include_str!("promise_finally.js"));
static ASYNC_ITERATION: Prelude = Prelude::new(include_str!("async_iteration.js"));

pub static TABLES: &[Table] = &[
    Table::class(
        id::PROMISE,
        Native::new("Promise", 1, construct).aware(),
        id::PROMISE_PROTO,
        &[
            Member::aware("resolve", 1, |vm, call| resolve_in(vm, call.this, call.arg(0))),
            Member::aware("reject", 1, reject),
            Member::Scripts(&COMBINATORS, "all race"),
            Member::On(Hosts::MODERN, &[Member::Scripts(&COMBINATORS, "allSettled any withResolvers try")]),
            Member::SPECIES,
        ],
    ),
    Table::object(
        id::PROMISE_PROTO,
        &[
            Member::aware("then", 2, then),
            Member::aware("catch", 1, catch),
            Member::Scripts(&FINALLY, "finally"),
            Member::Tag("Promise"),
        ],
    ),
    Table::extend(id::GLOBAL, &[Member::Object("Promise", id::PROMISE)]),
    Table::extend(
        id::INTRINSICS,
        &[
            Member::Object("$Promise", id::PROMISE),
            Member::Scripts(&ASYNC_ITERATION, "$asyncFromSync $consume"),
            Member::aware("$capability", 1, |vm, call| new_capability(vm, call.arg(0)).map(Value::Object)),
            Member::aware("$promiseResolve", 2, |vm, call| resolve_in(vm, call.arg(0), call.arg(1))),
            Member::aware("$promiseSpecies", 1, |vm, call| vm.species_of(call.arg(0), id::PROMISE)),
            Member::aware("$react", 4, react),
            Member::aware("$contest", 0, contest),
            Member::aware("$isCrowded", 0, |vm, _| Ok(vm.is_crowded().into())),
            Member::aware("$listLike", 2, list_like),
        ],
    ),
];

fn construct(vm: &mut Vm, call: &Call) -> Completion {
    if call.new_target.is_none() {
        return Err(vm.error(ErrorKind::Type, "Promise constructor cannot be invoked without 'new'"));
    }
    let executor = vm.require_callable(call.arg(0))?;
    vm.observe_executor(executor);
    let proto = vm.prototype_for(call.new_target, id::PROMISE_PROTO)?;
    let promise = vm.alloc(Some(proto), Kind::Promise(Promise::default()));
    let (functions, ticket) = vm.resolving_functions(promise);
    vm.tail_call(executor, Value::Undefined, &functions, Continuation::Executor { promise, ticket, push: true })
}

/// NewPromiseCapability, as an object with `promise`, `resolve` and `reject`.
fn new_capability(vm: &mut Vm, class: Value) -> Completion<ObjId> {
    static EXECUTOR: Native = Native::new("", 2, |vm, call| {
        let &Kind::Native { data, .. } = &vm.object(call.callee).kind else { return Err(Abort::Unknown) };
        if vm.get_named(data, "resolve")? != Value::Undefined || vm.get_named(data, "reject")? != Value::Undefined {
            return Err(vm.type_error());
        }
        store_functions(vm, data.as_object().ok_or(Abort::Unknown)?, [call.arg(0), call.arg(1)]);
        Ok(Value::Undefined)
    });
    let capability = vm.alloc(None, Kind::Plain);
    let promise = if class == id::PROMISE.into() {
        let promise = vm.new_promise();
        let (functions, _) = vm.resolving_functions(promise);
        store_functions(vm, capability, functions);
        promise.into()
    } else {
        let executor = vm.new_native(&EXECUTOR, capability.into());
        let promise = vm.construct(class, &[executor.into()], class)?;
        for which in ["resolve", "reject"] {
            let function = vm.get_named(capability.into(), which)?;
            vm.require_callable(function)?;
        }
        promise
    };
    let key = vm.key("promise");
    vm.put(capability, key, promise);
    Ok(capability)
}

fn store_functions(vm: &mut Vm, capability: ObjId, functions: [Value; 2]) {
    for (which, function) in ["resolve", "reject"].into_iter().zip(functions) {
        let key = vm.key(which);
        vm.put(capability, key, function);
    }
}

/// A promise of this class, and the cheapest way to settle it.
fn promise_in(vm: &mut Vm, class: Value) -> Completion<(Value, Capability)> {
    if class == id::PROMISE.into() {
        let promise = vm.new_promise();
        return Ok((promise.into(), Capability::Promise(promise)));
    }
    vm.require_object(class)?;
    let capability = new_capability(vm, class)?;
    Ok((vm.get_named(capability.into(), "promise")?, Capability::Custom(capability)))
}

/// PromiseResolve.
fn resolve_in(vm: &mut Vm, class: Value, value: Value) -> Completion {
    if class == id::PROMISE.into() {
        return vm.promise_resolve(value).map(Value::Object);
    }
    vm.require_object(class)?;
    if matches!(vm.kind_of(value), Some(Kind::Promise(_))) && vm.get(value, name::CONSTRUCTOR)? == class {
        return Ok(value);
    }
    let (promise, capability) = promise_in(vm, class)?;
    vm.complete(capability, Outcome::Fulfilled(value)).map(|()| promise)
}

fn reject(vm: &mut Vm, call: &Call) -> Completion {
    let (promise, capability) = promise_in(vm, call.this)?;
    vm.thrown_at = vm.user_place();
    vm.complete(capability, Outcome::Rejected(call.arg(0))).map(|()| promise)
}

fn then(vm: &mut Vm, call: &Call) -> Completion {
    let source = match call.this {
        this if vm.is_unseen_thenable(this) => vm.promise_for_unseen(this),
        Value::Object(id) if vm.promise(id).is_some() => id,
        _ => return Err(vm.type_error()),
    };
    let class = vm.species_of(source.into(), id::PROMISE)?;
    let (promise, result) = promise_in(vm, class)?;
    vm.react(source, Handlers::Then { on_fulfilled: call.arg(0), on_rejected: call.arg(1), result });
    // A library's own `then` may return something with more methods, such as `spread` or `should`.
    if let (Value::Object(derived), true) = (promise, vm.is_partly_known(call.this) || call.this.is_unknown()) {
        vm.object_mut(derived).flags |= Flags::PARTIAL;
    }
    Ok(promise)
}

fn catch(vm: &mut Vm, call: &Call) -> Completion {
    vm.invoke(call.this, name::THEN, &[Value::Undefined, call.arg(0)])
}

/// `$react(promise, onFulfilled, onRejected, capability)` is PerformPromiseThen.
fn react(vm: &mut Vm, call: &Call) -> Completion {
    let promise = vm.require_object(call.arg(0))?;
    let result = call.arg(3).as_object().map_or(Capability::None, Capability::Custom);
    vm.react(promise, Handlers::Then { on_fulfilled: call.arg(1), on_rejected: call.arg(2), result });
    Ok(Value::Undefined)
}

/// `$contest()` says that the first of some events matters, and whether they are too many to try in every order.
fn contest(vm: &mut Vm, _: &Call) -> Completion {
    let crowded = vm.is_crowded();
    vm.state.event_loop.crowd.contested |= !crowded;
    Ok(crowded.into())
}

/// `$listLike(items, vague)` copies a model's array for the program. If `vague`, the items are only samples.
fn list_like(vm: &mut Vm, call: &Call) -> Completion {
    let Some(Kind::Array(items)) = vm.kind_of(call.arg(0)) else { return Err(Abort::Unknown) };
    let items = items.clone();
    let keeps_samples = items.iter().any(|&item| vm.is_worth_following(item));
    vm.charge(items.len())?;
    let list = vm.new_array(items);
    match (call.arg(1) == Value::Bool(true), keeps_samples) {
        (true, true) => vm.object_mut(list).flags |= Flags::SAMPLED,
        (true, false) => vm.open(list)?,
        (false, _) => {}
    }
    Ok(list.into())
}
