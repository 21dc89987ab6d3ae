//! Functions that a library holds but cannot call yet.

use super::unseen::{Callback, Unseen};
use crate::Queue;
use crate::machine::{Completion, Delivery, ObjId, Order, Timing, Vm};

#[derive(Clone, Copy, Hash)]
pub struct Deferred {
    function: ObjId,
    queue: Queue,
    order: Order,
}

impl Vm<'_> {
    pub fn defer_release(&mut self, function: ObjId, delivery: &Delivery) {
        let deferred = Deferred { function, queue: delivery.queue, order: delivery.order };
        self.state.event_loop.unseen.deferred.push(deferred);
    }

    fn take_deferred(&mut self, wanted: impl Fn(&Deferred) -> bool) -> Vec<Deferred> {
        self.state.event_loop.unseen.deferred.extract_if(.., |deferred| wanted(deferred)).collect()
    }

    /// A `data` listener is simulated in the run only to place it before an `end`. Without one it is released.
    fn defer_unrivalled_listeners(&mut self) {
        let Unseen { callbacks, deferred, .. } = &mut self.state.event_loop.unseen;
        let ranks = |callback: &Callback| match callback.order {
            Order::Ranked { source, rank } => Some((source, rank)),
            _ => None,
        };
        let all: Vec<_> = callbacks.iter().filter_map(ranks).collect();
        let is_last = |(source, rank)| !all.iter().any(|other| other.0 == source && other.1 > rank);
        let is_spare = |callback: &mut Callback| {
            callback.calls_left > 1 && callback.has_timeline && ranks(callback).is_some_and(is_last)
        };
        let spare = callbacks.extract_if(.., is_spare);
        deferred.extend(spare.map(|Callback { function, .. }| Deferred {
            function,
            queue: Queue::Io,
            order: Order::Free,
        }));
    }

    /// Between two jobs, releases the functions whose time has come.
    pub(super) fn release_deferred(&mut self, idle: bool) -> Completion<()> {
        self.defer_unrivalled_listeners();
        let unseen = &self.state.event_loop.unseen;
        if unseen.deferred.is_empty() {
            return Ok(());
        }
        let is_listening = !unseen.callbacks.iter().any(|callback| callback.order == Order::Listening);
        let is_due = |deferred: &Deferred| match deferred.order {
            Order::AfterListening => is_listening,
            Order::Serving => is_listening && idle,
            _ => true,
        };
        for Deferred { function, queue, .. } in self.take_deferred(is_due) {
            self.announce(function, Some(queue));
            self.state.event_loop.unexposed.push(function);
        }
        Ok(())
    }

    /// A server is listening, and has no callback to say so.
    pub(super) fn begin_serving(&mut self) {
        let callbacks = self.state.event_loop.unseen.callbacks.iter_mut();
        callbacks
            .filter(|callback| callback.order == Order::Listening)
            .for_each(|callback| callback.order = Order::Free);
    }

    /// The running call may make a library emit or render on the spot, so what waits for `queue` need wait no longer.
    pub(super) fn wake_listeners(&mut self, queue: Queue) -> Completion<()> {
        let event_loop = &mut self.state.event_loop;
        for callback in &mut event_loop.unseen.callbacks {
            if !callback.certain && self.causes[callback.context.cause.0 as usize].queue == queue {
                (callback.timing, callback.order) = (Timing::Any, Order::Free);
            }
        }
        let waiting = event_loop.unreleased.extract_if(.., |entry| entry.1 == Some(queue));
        let mut functions: Vec<ObjId> = waiting.map(|entry| entry.0).collect();
        functions.extend(self.take_deferred(|deferred| deferred.queue == queue).iter().map(|each| each.function));
        functions.into_iter().try_for_each(|function| self.release(function, Some(queue)))
    }
}
