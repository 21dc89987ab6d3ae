// A comparator can print or count, so it is called on the same pairs, in the same order, as V8 calls it.

const UNKNOWN_ORDER = {};
// Node 10 sorts longer arrays in an unstable way that is not modelled.
const LONGEST_OLD_SORT = 10;
// From these lengths on, Node 26 and Chromium first look for a run, as earlier versions always do.
const SHORTEST_RUN_SEARCH = { node: 8, browser: 16 };
// Shorter arrays need no merging, which Chromium does in an order that is not modelled.
const SHORTEST_MERGE = 64;

// Puts the run that starts at `low` in ascending order, and gives its end.
function findRun(items, low, order) {
  let end = low + 1;
  if (end === items.length) return end;
  const descends = order(items[end], items[low]) < 0;
  end++;
  while (end < items.length && order(items[end], items[end - 1]) < 0 === descends) end++;
  for (let left = low, right = end - 1; descends && left < right; left++, right--) {
    const item = items[left];
    items[left] = items[right];
    items[right] = item;
  }
  return end;
}

function insertEach(items, low, sorted, end, order) {
  for (let next = sorted; next < end; next++) {
    const item = items[next];
    let left = low;
    for (let right = next; left < right;) {
      const middle = left + ((right - left) >> 1);
      if (order(item, items[middle]) < 0) right = middle;
      else left = middle + 1;
    }
    for (let index = next; index > left; index--) items[index] = items[index - 1];
    items[left] = item;
  }
}

function timsort(items, order) {
  let shortest = items.length;
  let odd = 0;
  for (; shortest >= SHORTEST_MERGE; shortest >>= 1) odd |= shortest & 1;
  const merger = shortest < items.length ? $runMerger(items, order) : undefined;
  for (let low = 0; low < items.length;) {
    const sorted = findRun(items, low, order);
    const wanted = low + shortest + odd < items.length ? low + shortest + odd : items.length;
    insertEach(items, low, sorted, wanted, order);
    const end = sorted > wanted ? sorted : wanted;
    merger?.add(low, end - low);
    low = end;
  }
  merger?.finish();
}

function oldSort(items, order) {
  if (items.length > LONGEST_OLD_SORT) throw UNKNOWN_ORDER;
  for (let next = 1; next < items.length; next++) {
    const item = items[next];
    let index = next;
    for (; index > 0 && order(items[index - 1], item) > 0; index--) items[index] = items[index - 1];
    items[index] = item;
  }
}

const insertionSort = (items, order) => insertEach(items, 0, 1, items.length, order);

// They all give the same result, so only a comparator with effects can tell them apart.
function algorithmFor(length, compare) {
  const host = $sortingHost();
  if (host === "node10") return oldSort;
  const isShort = length < SHORTEST_RUN_SEARCH[host];
  if (host === "node")
    return isShort && length > 2 && $showsEffects(compare) && $choose(2) === 1 ? insertionSort : timsort;
  if (length >= SHORTEST_MERGE && $showsEffects(compare)) throw UNKNOWN_ORDER;
  return isShort ? insertionSort : timsort;
}

function sorted(items, compare) {
  if ($isUndefined(compare)) return $sortAsText(items);
  const work = $listLike(items, false);
  const order = (a, b) => {
    const answer = $sortOrder(compare(a, b));
    if (answer === undefined) throw UNKNOWN_ORDER;
    return answer;
  };
  try {
    algorithmFor(work.length, compare)(work, order);
    return work;
  } catch (error) {
    if ($isUnknown(error) || error !== UNKNOWN_ORDER) throw error;
  }
  const shuffled = $shuffle(items);
  if (items.length > 2) $call($vagueArray.sort, $listLike([], true), compare);
  return shuffled;
}

// The list's items in order, then its `undefined`s.
function sortedItems(list, length, compare, skipsHoles) {
  const items = [];
  let undefineds = 0;
  for (let index = 0; index < length; index++) {
    if (skipsHoles && !(index in list)) continue;
    const item = list[index];
    if ($isUndefined(item)) undefineds++;
    else $append(items, item);
  }
  const result = $listLike(sorted(items, compare), false);
  for (; undefineds > 0; undefineds--) $append(result, undefined);
  return result;
}

return {
  sort(compare) {
    if (!$isUndefined(compare)) $callback(compare);
    const list = $toObject(this);
    const length = $lengthOf(list);
    if (length < 0) {
      $call($vagueArray.sort, $itemsOf(list), compare);
      return list;
    }
    if (length < 2) return list;
    const items = sortedItems(list, length, compare, true);
    for (let index = 0; index < items.length; index++) list[index] = items[index];
    for (let index = items.length; index < length; index++) delete list[index];
    return list;
  },
  toSorted(compare) {
    if (!$isUndefined(compare)) $callback(compare);
    const list = $toObject(this);
    const length = $lengthOf(list);
    if (length < 0) return $call($vagueArray.toSorted, $itemsOf(list), compare);
    if (length >= 2 ** 32) $arrayOf(undefined, length);
    return sortedItems(list, length, compare, false);
  },
};
