// Asynchronous iteration over a synchronous iterator, and generators that unseen code drives.

const isObject = (value) =>
  $isUnknown(value) || (typeof value === "object" && value !== null) || typeof value === "function";

function closeQuietly(iterator) {
  try {
    iterator.return?.();
  } catch {
    // The error that caused the close is the one to report.
  }
}

// AsyncFromSyncIteratorContinuation, for the result that `step` gives.
function continuation(iterator, closeOnRejection, step) {
  const capability = $capability($Promise);
  try {
    const result = step(capability);
    if (result === capability) return capability.promise;
    if (!isObject(result)) throw $typeError();
    const done = !!result.done;
    const value = result.value;
    const closes = !done && closeOnRejection;
    let wrapper;
    try {
      wrapper = $promiseResolve($Promise, value);
    } catch (error) {
      if (closes) closeQuietly(iterator);
      throw error;
    }
    const close = (error) => {
      closeQuietly(iterator);
      throw error;
    };
    $react(wrapper, (value) => ({ value, done }), closes ? close : undefined, capability);
  } catch (error) {
    capability.reject(error);
  }
  return capability.promise;
}

async function consumeAsync(generator) {
  while (!(await generator.next($unknown())).done && $choose(2) === 0);
}

return {
  // CreateAsyncFromSyncIterator.
  $asyncFromSync: (iterator, next) => ({
    __proto__: null,
    next: (...args) => continuation(iterator, true, () => $call(next, iterator, ...args)),
    return: (...args) =>
      continuation(iterator, false, (capability) => {
        const method = iterator.return;
        if (method !== undefined && method !== null) return $call(method, iterator, ...args);
        capability.resolve({ value: args[0], done: true });
        return capability;
      }),
    throw: (...args) =>
      continuation(iterator, true, () => {
        const method = iterator.throw;
        if (method !== undefined && method !== null) return $call(method, iterator, ...args);
        iterator.return?.();
        throw $typeError();
      }),
  }),

  // Unseen code takes items from a generator for as long as it likes.
  $consume(generator) {
    if (Symbol.asyncIterator in generator) return consumeAsync(generator);
    while (!generator.next($unknown()).done && $choose(2) === 0);
    return undefined;
  },
};
