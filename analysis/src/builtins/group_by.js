return {
  groupBy(items, callback) {
    const keyOf = $callback(callback);
    const groups = $newObject(null);
    let index = 0;
    for (const item of items) {
      const key = $toKey(keyOf(item, index++));
      if ($isUnknown(key) || $isVague(groups)) {
        $escape(groups, "any");
        $escape(item, "any");
      } else {
        $append((groups[key] ??= $arrayOf()), item);
      }
    }
    return groups;
  },
};
