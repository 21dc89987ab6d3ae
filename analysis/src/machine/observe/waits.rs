//! What waits for a promise, and whether anything is left that could settle it.

use rustc_hash::FxHashSet;

use crate::machine::{Capability, Flags, Handlers, Kind, ObjId, Reaction, Reference, Value, Vm};
use crate::trace::{Observation, SiteRef, UnitOrigin};

/// How many promises a chain is followed through.
const LONGEST_CHAIN: u32 = 16;
const MOST_FOLLOWED: usize = 64;
/// How many objects a combinator's handler is searched through for its promise.
const LARGEST_COMBINATOR: usize = 48;

impl Vm<'_> {
    /// The objects that can be reached from `roots`, nearest first, entering those that `enters` allows.
    fn reachable(&self, roots: Vec<ObjId>, limit: usize, enters: impl Fn(&Kind) -> bool) -> Vec<ObjId> {
        let mut seen: FxHashSet<u32> = roots.iter().map(|id| id.index()).collect();
        let mut found = roots;
        for next in 0..limit {
            let Some(object) = found.get(next).map(|&id| self.object(id)) else { break };
            let mut visit = |reference| match reference {
                Reference::Object(id) if seen.insert(id.index()) => found.push(id),
                _ => {}
            };
            if enters(&object.kind) {
                Reference::each(object, &mut visit);
            }
            if let Kind::Coroutine(coroutine) = &object.kind {
                Reference::each(&coroutine.stack, &mut visit);
            }
        }
        found
    }

    fn is_written_by_user(&self, handler: Value) -> bool {
        let code = handler.as_object().and_then(|handler| self.code_behind(handler));
        code.is_some_and(|code| *self.program.origin(code) != UnitOrigin::BuiltIn)
            || matches!(self.kind_of(handler), Some(Kind::ConsoleAt { .. }))
    }

    /// The handler that `finally` makes is built in, but calls the user's.
    fn runs_user_code(&self, handler: Value) -> bool {
        let captures =
            handler.as_object().and_then(|handler| self.closure(handler)).into_iter().flat_map(|each| &each.captures);
        captures.filter_map(|&cell| self.cell_value(cell)).chain([handler]).any(|each| self.is_written_by_user(each))
    }

    /// The pending promise that a `resolve`, or a combinator's handler, can settle.
    fn settled_through(&self, handler: Value) -> Option<ObjId> {
        let handler = handler.as_object().filter(|_| !self.is_written_by_user(handler))?;
        let enters = |kind: &Kind| matches!(kind, Kind::Closure(_) | Kind::Cell(_) | Kind::Plain);
        let objects = self.reachable(vec![handler], LARGEST_COMBINATOR, enters).into_iter();
        let mut resolvers = objects.filter_map(|id| match self.object(id).kind {
            Kind::Resolver(resolver) => Some(resolver),
            _ => None,
        });
        resolvers.next().filter(|&resolver| self.is_live(resolver)).map(|resolver| resolver.promise)
    }

    /// The `await` or `then` whose code cannot run until this promise is fulfilled.
    fn waiter_of(&self, promise: ObjId, depth: u32) -> Option<Option<SiteRef>> {
        let reactions = &self.promise(promise).filter(|_| depth < LONGEST_CHAIN)?.reactions;
        reactions.iter().take(4).find_map(|reaction| self.waiter_behind(reaction, depth))
    }

    fn waiter_behind(&self, reaction: &Reaction, depth: u32) -> Option<Option<SiteRef>> {
        let (has_work, next) = match reaction.handlers {
            Handlers::Await(coroutine) => {
                let coroutine = self.coroutine(coroutine)?;
                let frame = coroutine.frame.as_ref()?;
                (!frame.code.built_in && frame.code.function().work_after(frame.current()).is_some(), coroutine.promise)
            }
            Handlers::Then { on_fulfilled, result, .. } => {
                let result = if let Capability::Promise(result) = result { Some(result) } else { None };
                (self.runs_user_code(on_fulfilled), self.settled_through(on_fulfilled).or(result))
            }
            Handlers::GeneratorReturn(_) => return None,
        };
        let further = next.and_then(|next| self.waiter_of(next, depth + 1));
        // The loser of a race that has been decided keeps nobody waiting.
        let has_lost = further.is_none() && next.is_some_and(|next| self.has_lost_race(next));
        if has_work && !has_lost { Some(reaction.site.0) } else { further }
    }

    fn has_lost_race(&self, promise: ObjId) -> bool {
        let is_spent = |reaction: &Reaction| match reaction.handlers {
            Handlers::Then { on_fulfilled, .. } => {
                matches!(self.kind_of(on_fulfilled), Some(&Kind::Resolver(resolver)) if !self.is_live(resolver))
            }
            _ => false,
        };
        self.promise(promise).is_some_and(|promise| promise.reactions.iter().any(is_spent))
    }

    pub(super) fn has_waiter(&self, promise: ObjId) -> bool {
        self.waiter_of(promise, 0).is_some()
    }

    /// A promise, and those that its rejection would reject with no handler on the way.
    pub(super) fn rejected_along_with(&self, source: ObjId) -> Vec<ObjId> {
        let mut found = vec![source];
        for next in 0..MOST_FOLLOWED {
            let Some(promise) = found.get(next).and_then(|&id| self.promise(id)) else { break };
            found.extend(promise.reactions.iter().take(4).filter_map(|reaction| match reaction.handlers {
                Handlers::Await(coroutine) => {
                    let coroutine = self.coroutine(coroutine)?;
                    let frame = coroutine.frame.as_ref()?;
                    coroutine.promise.filter(|_| frame.code.function().catch_around(frame.current()).is_none())
                }
                Handlers::Then { on_rejected, result, .. } => match (self.kind_of(on_rejected), result) {
                    (Some(&Kind::Resolver(resolver)), _) => self.is_live(resolver).then_some(resolver.promise),
                    (_, Capability::Promise(result)) => (!self.is_error_handler(on_rejected)).then_some(result),
                    _ => None,
                },
                Handlers::GeneratorReturn(_) => None,
            }));
        }
        found
    }

    /// The run has nothing left to do.
    pub(in crate::machine) fn observe_idle_end(&mut self) {
        if !self.is_observing() || !self.state.made_resolver {
            return;
        }
        let resolvers = self.state.heap.ids_from(self.state.inherited).filter_map(|id| match self.object(id).kind {
            Kind::Resolver(resolver) if !resolver.rejects && self.is_live(resolver) => Some(resolver.promise),
            _ => None,
        });
        let waits = resolvers.filter_map(|promise| Some((promise, self.own_site_span(self.waiter_of(promise, 0)?)?)));
        let waits: Vec<_> = waits.take(MOST_FOLLOWED).collect();
        if waits.is_empty() {
            return;
        }
        let held = self.promises_that_can_settle();
        for (_, wait) in waits.into_iter().filter(|(promise, _)| !held.contains(&promise.index())) {
            self.observe(Observation::Stuck { wait });
        }
    }

    /// The promises whose resolving functions unseen code or the host can still reach, or that wait for unseen code.
    fn promises_that_can_settle(&self) -> FxHashSet<u32> {
        let heap = &self.state.heap;
        let is_root = |&id: &ObjId| {
            let object = self.object(id);
            // Holding a promise gives no way to settle it.
            let is_shared = object.flags.intersects(Flags::ESCAPED | Flags::OPEN | Flags::EXPOSED);
            id.index() < self.state.inherited || (is_shared && self.promise(id).is_none())
        };
        let mut roots: Vec<ObjId> = heap.ids_from(1).filter(is_root).collect();
        Reference::each(&(&self.state.event_loop, &self.state.modules), |reference| {
            if let Reference::Object(id) = reference {
                roots.push(id);
            }
        });
        let objects = self.reachable(roots, usize::MAX, |_| true).into_iter();
        let promises = objects.filter_map(|id| match self.object(id).kind {
            Kind::Resolver(resolver) => Some(resolver.promise.index()),
            _ => None,
        });
        promises.collect()
    }
}
