// The merging half of Timsort, which only arrays of 64 items or more need.

const GALLOP_AFTER = 7;

// How many of `length` sorted items satisfy `precedes`, searching outwards from `hint`.
function gallop(items, base, length, hint, precedes) {
  const rightwards = precedes(items[base + hint]);
  const limit = rightwards ? length - hint : hint + 1;
  let near = 0;
  let far = 1;
  while (far < limit && precedes(items[base + hint + (rightwards ? far : -far)]) === rightwards) {
    near = far;
    far = far * 2 + 1;
  }
  if (far > limit) far = limit;
  let low = (rightwards ? hint + near : hint - far) + 1;
  let high = rightwards ? hint + far : hint - near;
  while (low < high) {
    const middle = low + ((high - low) >> 1);
    if (precedes(items[base + middle])) low = middle + 1;
    else high = middle;
  }
  return high;
}

function $runMerger(items, order) {
  const runs = [];
  let threshold = GALLOP_AFTER;
  const below = (key) => (item) => order(item, key) < 0;
  const notAbove = (key) => (item) => order(key, item) >= 0;

  // Merges from the low end if `step` is 1, or from the high end if it is -1. The run at that end is set aside.
  function mergeFrom(step, base, lengthA, lengthB) {
    const forwards = step > 0;
    const spare = [];
    let spareLeft = forwards ? lengthA : lengthB;
    let otherLeft = forwards ? lengthB : lengthA;
    for (let index = 0; index < spareLeft; index++) $append(spare, items[base + (forwards ? 0 : lengthA) + index]);
    let spareAt = forwards ? 0 : lengthB - 1;
    let otherAt = forwards ? base + lengthA : base + lengthA - 1;
    let to = forwards ? base : base + lengthA + lengthB - 1;
    const takeSpare = (count) => {
      for (; count > 0; count--, spareLeft--, to += step, spareAt += step) items[to] = spare[spareAt];
      return spareLeft <= 1;
    };
    const takeOther = (count) => {
      for (; count > 0; count--, otherLeft--, to += step, otherAt += step) items[to] = items[otherAt];
      return otherLeft === 0;
    };
    const streak = (source, at, left, precedes) =>
      forwards ? gallop(source, at, left, 0, precedes) : left - gallop(source, at - left + 1, left, left - 1, precedes);

    // Each of these goes on until the other should take over, and says if a run is used up.
    function oneByOne() {
      for (let winsA = 0, winsB = 0; winsA < threshold && winsB < threshold;) {
        const answer = forwards ? order(items[otherAt], spare[spareAt]) : order(spare[spareAt], items[otherAt]);
        const otherWins = answer < 0;
        if (otherWins ? takeOther(1) : takeSpare(1)) return true;
        winsA = otherWins ? 0 : winsA + 1;
        winsB = otherWins ? winsB + 1 : 0;
      }
      return false;
    }
    function galloping() {
      threshold++;
      for (let winsA = GALLOP_AFTER, winsB = 0; winsA >= GALLOP_AFTER || winsB >= GALLOP_AFTER;) {
        if (threshold > 1) threshold--;
        if (forwards) {
          winsA = streak(spare, spareAt, spareLeft, notAbove(items[otherAt]));
          if (takeSpare(winsA) || takeOther(1)) return true;
          winsB = streak(items, otherAt, otherLeft, below(spare[spareAt]));
          if (takeOther(winsB) || takeSpare(1)) return true;
        } else {
          winsA = streak(items, otherAt, otherLeft, notAbove(spare[spareAt]));
          if (takeOther(winsA) || takeSpare(1)) return true;
          winsB = streak(spare, spareAt, spareLeft, below(items[otherAt]));
          if (takeSpare(winsB) || takeOther(1)) return true;
        }
      }
      threshold++;
      return false;
    }

    let done = takeOther(1) || spareLeft === 1;
    while (!done) done = oneByOne() || galloping();
    takeOther(otherLeft);
    takeSpare(spareLeft);
  }

  function mergeAt(index) {
    const { base, length } = runs[index];
    const next = runs[index + 1];
    runs[index] = { base, length: length + next.length };
    runs[index + 1] = runs[runs.length - 1];
    runs.length--;
    const placed = gallop(items, base, length, 0, notAbove(items[next.base]));
    if (placed === length) return;
    const lengthB = gallop(items, next.base, next.length, next.length - 1, below(items[next.base - 1]));
    if (lengthB > 0) mergeFrom(length - placed <= lengthB ? 1 : -1, base + placed, length - placed, lengthB);
  }

  const isBalanced = (index) => index < 2 || runs[index - 2].length > runs[index - 1].length + runs[index].length;
  const mergeSmaller = (index) =>
    mergeAt(index > 0 && runs[index - 1].length < runs[index + 1].length ? index - 1 : index);

  return {
    add(base, length) {
      $append(runs, { base, length });
      while (runs.length > 1) {
        const index = runs.length - 2;
        if (!isBalanced(index + 1) || !isBalanced(index)) mergeSmaller(index);
        else if (runs[index].length <= runs[index + 1].length) mergeAt(index);
        else break;
      }
    },
    finish() {
      while (runs.length > 1) mergeSmaller(runs.length - 2);
    },
  };
}

return { $runMerger };
