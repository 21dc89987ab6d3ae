// Each loop here runs over unknown data, so the machine lets a few turns stand for all.

const index = () => $unknown("number");

// Calls back for each item until the callback's answer is `stopAt`.
function search(list, callback, thisArg, stopAt, found, missing) {
  for (const item of list) {
    if ($call(callback, thisArg, item, index(), list) ? stopAt : !stopAt) return found(item);
  }
  return missing;
}

// An array's first samples are its first items, which says nothing to a method that takes them in another order.
function withoutSamples(list) {
  $escape(list, "any");
  return list;
}

const backwards = (method) =>
  function (...args) {
    return $call(method, withoutSamples(this), ...args);
  };

function unknownList(list) {
  withoutSamples(list);
  return $listLike([], true);
}

function reduce(callback, ...initial) {
  if (initial.length === 0) {
    // It may be empty, and its first item is not given to the callback.
    $riskFailure();
    withoutSamples(this);
  }
  let accumulator = initial.length > 0 ? initial[0] : $unknown();
  for (const item of this) accumulator = callback(accumulator, item, index(), this);
  return accumulator;
}

function find(callback, thisArg) {
  return search(this, callback, thisArg, true, (item) => item, undefined);
}

function findIndex(callback, thisArg) {
  return search(this, callback, thisArg, true, index, -1);
}

function toSorted(compare) {
  const result = unknownList(this);
  if (!$isUndefined(compare)) for (const item of this) compare(item, $unknown());
  return result;
}

return {
  forEach(callback, thisArg) {
    for (const item of this) $call(callback, thisArg, item, index(), this);
    // Some libraries chain on it.
    return $isUnknown(this) ? $unknown("data") : undefined;
  },
  map(callback, thisArg) {
    const results = [];
    for (const item of this) $append(results, $call(callback, thisArg, item, index(), this));
    return $listLike(results, true);
  },
  flatMap(callback, thisArg) {
    for (const item of this) $escape($call(callback, thisArg, item, index(), this), "any");
    return $listLike([], true);
  },
  filter(callback, thisArg) {
    for (const item of this) $call(callback, thisArg, item, index(), this);
    return unknownList(this);
  },
  some(callback, thisArg) {
    return search(this, callback, thisArg, true, () => true, false);
  },
  every(callback, thisArg) {
    return search(this, callback, thisArg, false, () => false, true);
  },
  find,
  findLast: backwards(find),
  findIndex,
  findLastIndex: backwards(findIndex),
  reduce,
  reduceRight: backwards(reduce),
  sort(compare) {
    const result = $call(toSorted, this, compare);
    return $isUnknown(this) ? result : this;
  },
  toSorted,
};
