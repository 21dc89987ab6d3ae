// Each loop here runs over unknown data, so the machine lets a few turns stand for all.

const index = () => $unknown("number");

// Calls back for each item until the callback's answer is `stopAt`.
function search(list, callback, thisArg, stopAt, found, missing) {
  for (const item of list) {
    if ($call(callback, thisArg, item, index(), list) ? stopAt : !stopAt) return found(item);
  }
  return missing;
}

function unknownList(list) {
  $escape(list, "any");
  return $listLike([], true);
}

function reduce(callback, ...initial) {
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

function sort(compare) {
  if (compare !== undefined) for (const item of this) compare(item, $unknown());
  return unknownList(this);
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
  findLast: find,
  findIndex,
  findLastIndex: findIndex,
  reduce,
  reduceRight: reduce,
  sort,
  toSorted: sort,
};
