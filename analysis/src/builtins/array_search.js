// `every` and `some`, which skip holes.
function test(self, callback, thisArg, name, stopAt) {
  const list = $toObject(self);
  const length = $lengthOf(list);
  const holds = $callback(callback, thisArg);
  if (length < 0) return $call($vagueArray[name], $itemsOf(list), holds);
  for (let index = 0; index < length; index++) {
    if (index in list && (holds(list[index], index, list) ? stopAt : !stopAt)) return stopAt;
  }
  return !stopAt;
}

function find(self, callback, thisArg, name, backwards, wantsIndex) {
  const list = $toObject(self);
  const length = $lengthOf(list);
  const holds = $callback(callback, thisArg);
  if (length < 0) return $call($vagueArray[name], $itemsOf(list), holds);
  for (let step = 0; step < length; step++) {
    const index = backwards ? length - 1 - step : step;
    const item = list[index];
    if (holds(item, index, list)) return wantsIndex ? index : item;
  }
  return wantsIndex ? -1 : undefined;
}

return {
  some(callback, thisArg = undefined) {
    return test(this, callback, thisArg, "some", true);
  },
  every(callback, thisArg = undefined) {
    return test(this, callback, thisArg, "every", false);
  },
  find(callback, thisArg = undefined) {
    return find(this, callback, thisArg, "find", false, false);
  },
  findIndex(callback, thisArg = undefined) {
    return find(this, callback, thisArg, "findIndex", false, true);
  },
  findLast(callback, thisArg = undefined) {
    return find(this, callback, thisArg, "findLast", true, false);
  },
  findLastIndex(callback, thisArg = undefined) {
    return find(this, callback, thisArg, "findLastIndex", true, true);
  },
};
