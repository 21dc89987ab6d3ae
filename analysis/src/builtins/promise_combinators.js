// The static methods of Promise that take many promises, step for step with ECMAScript.

// `watch(promise, record, capability)` subscribes to one item; `finish(list, capability)` runs once all have recorded.
function combine(constructor, iterable, watch, finish, finishAtOnce = finish) {
  const capability = $capability(constructor);
  try {
    const promiseResolve = constructor.resolve;
    if (typeof promiseResolve !== "function") throw $typeError();
    const vague = $isVague(iterable);
    const results = [];
    let remaining = 1;
    for (const item of iterable) {
      const index = $append(results, undefined);
      const promise = $call(promiseResolve, constructor, item);
      let recorded = false;
      remaining++;
      const record = (result) => {
        if (recorded) return undefined;
        recorded = true;
        results[index] = result;
        return --remaining === 0 ? finish($listLike(results, vague), capability) : undefined;
      };
      watch(promise, record, capability);
    }
    if (--remaining === 0) finishAtOnce($listLike(results, vague), capability);
  } catch (error) {
    const { reject } = capability;
    reject(error);
  }
  return capability.promise;
}

const fulfil = (list, { resolve }) => resolve(list);

// A crowd of requests is not tried in every order, so any of them but the last to settle may turn out to have lost.
function contenders() {
  const crowded = $contest();
  let pending = 0;
  return (resolve) => {
    if (!crowded) return resolve;
    pending++;
    return (value) => (--pending === 0 || $choose(2) === 0 ? resolve(value) : undefined);
  };
}

function aggregate(errors) {
  return new $AggregateError(errors, "All promises were rejected");
}

return {
  all(iterable) {
    return combine(
      this,
      iterable,
      (promise, record, { reject }) => promise.then((value) => record(value), reject),
      fulfil,
    );
  },
  allSettled(iterable) {
    // Each mix of outcomes would otherwise be a state of its own.
    const entry = $isCrowded() ? (outcome) => ($escape(outcome, "any"), $unknown("object")) : (outcome) => outcome;
    const watch = (promise, record) =>
      promise.then(
        (value) => record(entry({ status: "fulfilled", value })),
        (reason) => record(entry({ status: "rejected", reason })),
      );
    return combine(this, iterable, watch, fulfil);
  },
  any(iterable) {
    const contender = contenders();
    return combine(
      this,
      iterable,
      (promise, record, { resolve }) => promise.then(contender(resolve), (error) => record(error)),
      (errors, { reject }) => reject(aggregate(errors)),
      (errors) => {
        throw aggregate(errors);
      },
    );
  },
  race(iterable) {
    const contender = contenders();
    const watch = (promise, record, { resolve, reject }) => promise.then(contender(resolve), reject);
    return combine(this, iterable, watch, () => {});
  },
  withResolvers() {
    const { promise, resolve, reject } = $capability(this);
    return { promise, resolve, reject };
  },
  try(callback, ...args) {
    const { promise, resolve, reject } = $capability(this);
    let result;
    try {
      result = callback(...args);
    } catch (error) {
      reject(error);
      return promise;
    }
    resolve(result);
    return promise;
  },
};
