function methodOf(object, key) {
  const method = object[key];
  return $isUnknown(method) || (method !== undefined && method !== null) ? $callback(method, object) : undefined;
}

function fromVague(source, transform) {
  const items = $itemsOf(source);
  if ($isUndefined(transform)) return $listLike([...items], true);
  return $call($vagueArray.map, items, (item, index) => transform(item, index));
}

async function collect(constructor, source, callback, thisArg) {
  const transform = $isUndefined(callback) ? undefined : $callback(callback, thisArg);
  const maps = !$isUndefined(transform);
  const iterateAsync = $isUnknown(source) ? undefined : methodOf(source, $asyncIterator);
  const iterate = $isUnknown(source) || iterateAsync ? undefined : methodOf(source, $iterator);
  let result;
  let count = 0;
  if ($isUnknown(source) || iterateAsync || iterate) {
    result = $arrayOf(constructor);
    const items = $isVague(source) ? source : { [$asyncIterator]: iterateAsync, [$iterator]: iterate };
    for await (const item of items) {
      $defineItem(result, count, maps ? await transform(item, count) : item);
      count++;
    }
  } else {
    const list = $toObject(source);
    const known = $lengthOf(list);
    const length = known < 0 ? $unknown("number") : known;
    result = $arrayOf(constructor, length);
    for (; count < length; count++) {
      const item = await list[count];
      $defineItem(result, count, maps ? await transform(item, count) : item);
    }
  }
  result.length = count;
  return result;
}

return {
  from(source, callback = undefined, thisArg = undefined) {
    const transform = $isUndefined(callback) ? undefined : $callback(callback, thisArg);
    const maps = !$isUndefined(transform);
    if ($isVague(source)) return fromVague(source, transform);
    const iterate = methodOf(source, $iterator);
    if ($isUnknown(iterate)) return fromVague(source, transform);
    let result;
    let count = 0;
    if (iterate) {
      result = $arrayOf(this);
      for (const item of { [$iterator]: iterate }) {
        $defineItem(result, count, maps ? transform(item, count) : item);
        count++;
      }
    } else {
      const list = $toObject(source);
      const length = $lengthOf(list);
      if (length < 0) return fromVague(list, transform);
      result = $arrayOf(this, length);
      for (; count < length; count++) $defineItem(result, count, maps ? transform(list[count], count) : list[count]);
    }
    result.length = count;
    return result;
  },
  fromAsync(source, callback = undefined, thisArg = undefined) {
    return collect(this, source, callback, thisArg);
  },
};
