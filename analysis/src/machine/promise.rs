//! Promises, step for step with ECMAScript wherever a step decides the order of jobs.

use super::{
    Abort, Completion, Continuation, Delivery, Flags, Incidental, Key, Kind, ObjId, Object, Resolver, Value, Vm, name,
};
use crate::Queue;
use crate::builtins::id;
use crate::bytecode::ErrorKind;
use crate::host::{Action, Context, Job};
use crate::trace::{Cause, CauseId, CauseKind, Place, SiteRef};

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum Outcome {
    Fulfilled(Value),
    Rejected(Value),
}

#[derive(Clone, Default, Hash)]
pub struct Promise {
    pub outcome: Option<Outcome>,
    pub reactions: Vec<Reaction>,
    /// Goes up each time a pair of resolving functions is used.
    pub ticket: u32,
    pub handled: bool,
    /// The host has announced it as unhandled.
    pub reported: bool,
    /// Where its rejection began.
    pub rejected_at: Incidental<Option<Box<Place>>>,
}

#[derive(Clone, Copy, Hash)]
pub struct Reaction {
    pub handlers: Handlers,
    /// As at registration.
    pub context: Context,
    pub site: Incidental<Option<SiteRef>>,
}

#[derive(Clone, Copy, Hash)]
pub enum Handlers {
    Then {
        on_fulfilled: Value,
        on_rejected: Value,
        result: Capability,
    },
    Await(ObjId),
    /// The await in a `return()` on an async generator that has finished.
    GeneratorReturn(ObjId),
}

/// The promise that a reaction settles.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum Capability {
    None,
    Promise(ObjId),
    /// An object with a subclass's `resolve` and `reject`.
    Custom(ObjId),
}

impl Vm<'_> {
    #[inline]
    pub fn new_promise(&mut self) -> ObjId {
        self.alloc(Some(id::PROMISE_PROTO), Kind::Promise(Promise::default()))
    }

    pub fn promise(&self, id: ObjId) -> Option<&Promise> {
        if let Kind::Promise(promise) = &self.object(id).kind { Some(promise) } else { None }
    }

    pub fn promise_mut(&mut self, id: ObjId) -> &mut Promise {
        match &mut self.object_mut(id).kind {
            Kind::Promise(promise) => promise,
            _ => unreachable!("resolvers and jobs name only promises"),
        }
    }

    /// CreateResolvingFunctions: `resolve`, `reject` and the ticket that they share.
    pub fn resolving_functions(&mut self, promise: ObjId) -> ([Value; 2], u32) {
        self.state.made_resolver = true;
        let ticket = self.promise(promise).map_or(0, |promise| promise.ticket);
        let functions = [false, true].map(|rejects| {
            self.new_function(id::FUNCTION_PROTO, Kind::Resolver(Resolver { promise, ticket, rejects }))
        });
        (functions.map(Value::Object), ticket)
    }

    /// Whether a promise that its constructor made is still to be settled by hand. Its `resolve` was made next.
    pub(super) fn awaits_resolver(&self, promise: ObjId) -> bool {
        let next = self.state.heap.ids_from(promise.index() + 1).next();
        next.is_some_and(|next| {
            matches!(self.object(next).kind, Kind::Resolver(resolver) if resolver.promise == promise && self.is_live(resolver))
        })
    }

    pub fn is_live(&self, resolver: Resolver) -> bool {
        let promise = self.promise(resolver.promise);
        // An earlier timeline's promise has its reactions in that timeline.
        promise.is_some_and(|promise| promise.ticket == resolver.ticket && promise.outcome.is_none())
            && !self.object(resolver.promise).flags.contains(Flags::OPEN)
    }

    pub(super) fn resolve_with_ticket(&mut self, promise: ObjId, ticket: u32, outcome: Outcome) -> Completion<()> {
        if !self.is_live(Resolver { promise, ticket, rejects: false }) {
            return Ok(());
        }
        if let Outcome::Rejected(_) = outcome
            // A reaction that calls `reject` only passes an error on.
            && (!self.state.frames.is_empty() || self.current_queue() != Queue::Microtask)
        {
            self.thrown_at = self.user_place();
        }
        self.promise_mut(promise).ticket += 1;
        self.complete(Capability::Promise(promise), outcome)
    }

    pub fn complete(&mut self, capability: Capability, outcome: Outcome) -> Completion<()> {
        match (capability, outcome) {
            (Capability::None, _) => Ok(()),
            (Capability::Promise(promise), Outcome::Fulfilled(value)) => self.resolve(promise, value),
            (Capability::Promise(promise), Outcome::Rejected(_)) => self.settle(promise, outcome),
            (Capability::Custom(functions), Outcome::Fulfilled(value) | Outcome::Rejected(value)) => {
                let which = if matches!(outcome, Outcome::Fulfilled(_)) { "resolve" } else { "reject" };
                let function = self.get_named(functions.into(), which)?;
                self.call(function, Value::Undefined, &[value]).map(drop)
            }
        }
    }

    /// The body of a promise's resolve function.
    pub fn resolve(&mut self, promise: ObjId, resolution: Value) -> Completion<()> {
        if self.is_unseen_thenable(resolution) {
            self.settle_when_unseen_does(promise, resolution, false);
            return Ok(());
        }
        let Value::Object(thenable) = resolution else { return self.settle(promise, Outcome::Fulfilled(resolution)) };
        if thenable == promise {
            let error = self.new_error(ErrorKind::Type, Some("Chaining cycle detected for promise #<Promise>"));
            return self.settle(promise, Outcome::Rejected(error.into()));
        }
        let then = self.get(resolution, name::THEN);
        match self.outcome_of(then)? {
            Outcome::Fulfilled(then) if self.is_callable(then) || then.is_unknown() => {
                let job =
                    self.new_job(Action::Adopt { promise, thenable, then }, CauseKind::Adoption, Queue::Microtask);
                self.state.event_loop.microtasks.push_back(job);
                Ok(())
            }
            Outcome::Fulfilled(_) => self.settle(promise, Outcome::Fulfilled(resolution)),
            rejected => self.settle(promise, rejected),
        }
    }

    /// FulfillPromise or RejectPromise.
    pub fn settle(&mut self, id: ObjId, outcome: Outcome) -> Completion<()> {
        let thrown_at = self.thrown_at;
        let promise = self.promise_mut(id);
        promise.outcome = Some(outcome);
        let (reactions, handled) = (std::mem::take(&mut promise.reactions), promise.handled);
        if let Outcome::Rejected(error) = outcome {
            promise.rejected_at.0 = thrown_at.map(Box::new);
            self.observe_rejection(id, error);
            if !handled {
                self.track_rejection(id);
            }
        }
        if !reactions.is_empty() {
            let by = self.user_frames().next().and_then(|frame| frame.code.site(frame.current()));
            let released = Some((self.state.context.cause.0, by));
            for reaction in reactions {
                self.queue_reaction(reaction, id, released);
            }
        }
        match outcome {
            Outcome::Fulfilled(value) if self.object(id).flags.contains(Flags::ESCAPED) => {
                self.escape(value, &Delivery::apart())
            }
            _ => Ok(()),
        }
    }

    fn queue_reaction(&mut self, reaction: Reaction, promise: ObjId, released: Option<(CauseId, Option<SiteRef>)>) {
        let Reaction { handlers, context, site } = reaction;
        let kind = if matches!(handlers, Handlers::Then { .. }) { CauseKind::Reaction } else { CauseKind::Await };
        let cause = Cause { kind, queue: Queue::Microtask, site: site.0, registered_in: context.cause.0, released };
        let mut context = Context { cause: self.add_cause(cause), ..context };
        // What wakes an endless loop any number of times makes its turns stand for many too.
        if let (Handlers::Await(reader), Some(_)) = (handlers, released) {
            context.many |= self.in_many() && self.is_parked_in_endless_loop(reader);
        }
        self.state.event_loop.microtasks.push_back(Job { action: Action::React { handlers, promise }, context });
    }

    /// PerformPromiseThen.
    pub fn react(&mut self, id: ObjId, handlers: Handlers) {
        let context = match handlers {
            Handlers::Then { on_fulfilled, on_rejected, .. } => {
                self.note_scheduled(on_fulfilled);
                self.note_scheduled(on_rejected);
                self.inheritable_context()
            }
            // The parked frame remembers whether it is in a loop.
            _ => self.state.context,
        };
        let reaction = Reaction { handlers, context, site: Incidental(self.user_site()) };
        self.budget.bytes -= size_of::<Reaction>() as i64;
        let Some(&Promise { outcome, handled, .. }) = self.promise(id) else { return };
        if outcome.is_none() {
            let promise = self.promise_mut(id);
            promise.handled = true;
            promise.reactions.reserve_exact(usize::from(promise.reactions.is_empty()));
            promise.reactions.push(reaction);
            return;
        }
        if !handled && matches!(outcome, Some(Outcome::Rejected(_))) {
            self.mark_handled(id);
        }
        self.queue_reaction(reaction, id, None);
    }

    /// PromiseResolve, for the built-in constructor.
    pub fn promise_resolve(&mut self, value: Value) -> Completion<ObjId> {
        if let Value::Object(id) = value
            && self.promise(id).is_some()
            && !self.object(id).is_vague()
            && self.get(value, name::CONSTRUCTOR)? == Value::Object(id::PROMISE)
        {
            return Ok(id);
        }
        if self.is_unseen_thenable(value) {
            return Ok(self.promise_for_unseen(value));
        }
        let promise = self.new_promise();
        self.resolve(promise, value).map(|()| promise)
    }

    /// SpeciesConstructor.
    pub fn species_of(&mut self, object: Value, default: ObjId) -> Completion {
        let constructor = match self.get(object, name::CONSTRUCTOR)? {
            Value::Undefined => return Ok(default.into()),
            constructor => self.require_object(constructor)?,
        };
        match self.get(constructor.into(), Key::Symbol(id::SYMBOL_SPECIES))? {
            Value::Undefined | Value::Null => Ok(default.into()),
            Value::Unknown(_) => Err(Abort::Unknown),
            species if self.is_constructor(species) => Ok(species),
            _ => Err(self.type_error()),
        }
    }

    /// Starts a reaction job.
    pub fn run_reaction(&mut self, handlers: Handlers, promise: ObjId) -> Completion<()> {
        let Some(Promise { outcome: Some(outcome), rejected_at, .. }) = self.promise(promise) else { return Ok(()) };
        let outcome = *outcome;
        if let Some(place) = &rejected_at.0 {
            self.thrown_at = Some(**place);
        }
        let (handler, argument, result) = match (handlers, outcome) {
            (Handlers::Await(coroutine), _) => return self.resume_after_await(coroutine, outcome),
            (Handlers::GeneratorReturn(generator), _) => return self.finish_async_generator(generator, outcome),
            (Handlers::Then { on_fulfilled, result, .. }, Outcome::Fulfilled(value)) => (on_fulfilled, value, result),
            (Handlers::Then { on_rejected, result, .. }, Outcome::Rejected(error)) => {
                if self.is_error_handler(on_rejected) {
                    self.note_error_seen(error);
                }
                (on_rejected, error, result)
            }
        };
        if handler.is_unknown() || self.is_callable(handler) {
            self.start_call(handler, Value::Undefined, &[argument], Continuation::Settle(result))
        } else {
            self.complete(result, outcome)
        }
    }

    /// Whether a rejection handler does anything but pass the error on.
    pub(super) fn is_error_handler(&self, handler: Value) -> bool {
        let passes_on =
            |object: &Object| matches!(object.kind, Kind::Resolver(_)) || object.flags.contains(Flags::INTERNAL);
        handler.is_unknown()
            || handler
                .as_object()
                .map(|id| self.object(id))
                .is_some_and(|object| object.is_callable() && !passes_on(object))
    }

    /// Starts the job in which a promise calls a thenable's `then`.
    pub fn run_adoption(&mut self, promise: ObjId, thenable: ObjId, then: Value) -> Completion<()> {
        let (functions, ticket) = self.resolving_functions(promise);
        self.start_call(then, thenable.into(), &functions, Continuation::Executor { promise, ticket, push: false })
    }
}
