// GetIteratorDirect, ready for `for…of`.
function $stepsOf(iterator) {
  const next = iterator.next;
  const close = () => (iterator.return === undefined || iterator.return === null ? {} : iterator.return());
  const steps = { next: () => $call(next, iterator), return: close };
  return $isVague(iterator) ? $itemsOf(iterator) : { [$iterator]: () => steps };
}

// Checks a helper's receiver and callback.
function $beginHelper(iterator, callback) {
  if ($toObject(iterator) !== iterator && !$isUnknown(iterator)) throw $typeError();
  return $callback(callback);
}

function search(iterator, callback, stopAt, found, missing) {
  const holds = $beginHelper(iterator, callback);
  let index = 0;
  for (const item of $stepsOf(iterator)) if (holds(item, index++) ? stopAt : !stopAt) return found(item);
  return missing;
}

return {
  $stepsOf,
  $beginHelper,
  toArray() {
    const items = $arrayOf();
    for (const item of $stepsOf(this)) $defineItem(items, items.length, item);
    return items;
  },
  forEach(callback) {
    const visit = $beginHelper(this, callback);
    let index = 0;
    for (const item of $stepsOf(this)) visit(item, index++);
  },
  reduce(callback, ...initial) {
    const combine = $beginHelper(this, callback);
    let accumulator = initial[0];
    let index = 0;
    for (const item of $stepsOf(this)) {
      accumulator = index === 0 && initial.length === 0 ? item : combine(accumulator, item, index);
      index++;
    }
    if (index === 0 && initial.length === 0) throw $typeError();
    return accumulator;
  },
  some(callback) {
    return search(this, callback, true, () => true, false);
  },
  every(callback) {
    return search(this, callback, false, () => false, true);
  },
  find(callback) {
    return search(this, callback, true, (item) => item, undefined);
  },
};
