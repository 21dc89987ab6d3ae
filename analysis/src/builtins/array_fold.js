function fold(self, callback, initial, backwards) {
  const list = $toObject(self);
  const length = $lengthOf(list);
  const combine = $callback(callback);
  if (length < 0) return $call($vagueArray[backwards ? "reduceRight" : "reduce"], $itemsOf(list), combine, ...initial);
  let started = initial.length > 0;
  let accumulator = started ? initial[0] : undefined;
  for (let step = 0; step < length; step++) {
    const index = backwards ? length - 1 - step : step;
    if (!(index in list)) continue;
    accumulator = started ? combine(accumulator, list[index], index, list) : list[index];
    started = true;
  }
  return started ? accumulator : $emptyReduce();
}

return {
  reduce(callback, ...initial) {
    return fold(this, callback, initial, false);
  },
  reduceRight(callback, ...initial) {
    return fold(this, callback, initial, true);
  },
  flatMap(callback, thisArg = undefined) {
    const list = $toObject(this);
    const length = $lengthOf(list);
    const transform = $callback(callback, thisArg);
    if (length < 0) return $call($vagueArray.flatMap, $itemsOf(list), transform);
    const result = $arrayLike(list, 0);
    let count = 0;
    for (let index = 0; index < length; index++) {
      if (index in list) count = $flattenInto(result, count, transform(list[index], index, list));
    }
    return result;
  },
};
