// Past this length, an unknown verdict on each item makes too many different arrays to follow.
const LONGEST_FORKED_FILTER = 3;

return {
  forEach(callback, thisArg = undefined) {
    const list = $toObject(this);
    const length = $lengthOf(list);
    const visit = $callback(callback, thisArg);
    if (length < 0) return $call($vagueArray.forEach, $itemsOf(list), visit);
    for (let index = 0; index < length; index++) {
      if (index in list) visit(list[index], index, list);
    }
    return undefined;
  },
  map(callback, thisArg = undefined) {
    const list = $toObject(this);
    const length = $lengthOf(list);
    const transform = $callback(callback, thisArg);
    if (length < 0) return $call($vagueArray.map, $itemsOf(list), transform);
    const result = $arrayLike(list, length);
    for (let index = 0; index < length; index++) {
      if (index in list) $defineItem(result, index, transform(list[index], index, list));
    }
    return result;
  },
  filter(callback, thisArg = undefined) {
    const list = $toObject(this);
    const length = $lengthOf(list);
    const accepts = $callback(callback, thisArg);
    if (length < 0) return $call($vagueArray.filter, $itemsOf(list), accepts);
    const result = $arrayLike(list, 0);
    let count = 0;
    let doubted = false;
    for (let index = 0; index < length; index++) {
      if (!(index in list)) continue;
      const item = list[index];
      const verdict = accepts(item, index, list);
      const doubtful = length > LONGEST_FORKED_FILTER && $isUnknown(verdict);
      if (doubtful) doubted = true;
      if (doubtful || verdict) $defineItem(result, count++, item);
    }
    if (doubted) $escape(result, "any");
    return result;
  },
};
