return {
  forEach(callback, thisArg = undefined) {
    const entries = $call($mapEntries, this);
    const visit = $callback(callback, thisArg);
    if ($isUnknown(entries)) for (const value of entries) visit(value, $unknown(), this);
    else for (const entry of entries) visit(entry[1], entry[0], this);
  },
  groupBy(items, callback) {
    const keyOf = $callback(callback);
    const groups = new $Map();
    let index = 0;
    for (const item of items) {
      const key = keyOf(item, index++);
      if ($isUnknown(key) || $isVague(groups)) {
        groups.set($unknown(), item);
      } else {
        if (!groups.has(key)) groups.set(key, $arrayOf());
        $append(groups.get(key), item);
      }
    }
    return groups;
  },
};
