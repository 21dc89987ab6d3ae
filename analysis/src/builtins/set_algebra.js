const valuesOf = (set) => $call($setValues, set);
const sizeOf = (set) => $call($setSize, set);
const holds = (set, value) => $call($setHas, set, value);
const add = (set, value) => $call($setAdd, set, value);
const remove = (set, value) => $call($setDelete, set, value);

const isObject = (value) => typeof value === "function" || (typeof value === "object" && value !== null);

function copyOf(set) {
  const copy = new $Set();
  for (const value of valuesOf(set)) add(copy, value);
  return copy;
}

// GetSetRecord. Its `keys()` is ready for `for…of`.
function recordOf(other) {
  if (!isObject(other)) throw $typeError();
  const number = +other.size;
  if (number !== number) throw $typeError();
  const size = number === Infinity ? number : number - (number % 1);
  if (number <= -1) throw new RangeError($unknown("string"));
  const has = $callback(other.has, other);
  const keys = $callback(other.keys, other);
  return {
    size,
    has,
    keys() {
      const iterator = keys();
      if (!isObject(iterator)) throw $typeError();
      const next = $callback(iterator.next, iterator);
      return { [$iterator]: () => ({ next, return: () => (iterator.return ?? (() => ({}))).call(iterator) }) };
    },
  };
}

function operate(set, other, givesSet, work) {
  sizeOf(set);
  if (!$isVague(set) && !$isVague(other)) return work(recordOf(other));
  if (!givesSet) return $unknown("boolean");
  $escape(set, "any");
  $escape(other, "any");
  return $unknownSet;
}

function any(values, test) {
  for (const value of values) if (test(value)) return true;
  return false;
}

return {
  union(other) {
    return operate(this, other, true, ({ keys }) => {
      const values = keys();
      const result = copyOf(this);
      for (const value of values) add(result, value);
      return result;
    });
  },
  intersection(other) {
    return operate(this, other, true, ({ size, has, keys }) => {
      const result = new $Set();
      const walksThis = sizeOf(this) <= size;
      for (const value of walksThis ? valuesOf(this) : keys()) {
        if (walksThis ? has(value) : holds(this, value)) add(result, value);
      }
      return result;
    });
  },
  difference(other) {
    return operate(this, other, true, ({ size, has, keys }) => {
      const result = copyOf(this);
      const walksThis = sizeOf(this) <= size;
      for (const value of walksThis ? valuesOf(result) : keys()) if (!walksThis || has(value)) remove(result, value);
      return result;
    });
  },
  symmetricDifference(other) {
    return operate(this, other, true, ({ keys }) => {
      const values = keys();
      const result = copyOf(this);
      for (const value of values) (holds(this, value) ? remove : add)(result, value);
      return result;
    });
  },
  isSubsetOf(other) {
    return operate(
      this,
      other,
      false,
      ({ size, has }) => sizeOf(this) <= size && !any(valuesOf(this), (value) => !has(value)),
    );
  },
  isSupersetOf(other) {
    return operate(
      this,
      other,
      false,
      ({ size, keys }) => sizeOf(this) >= size && !any(keys(), (value) => !holds(this, value)),
    );
  },
  isDisjointFrom(other) {
    return operate(this, other, false, ({ size, has, keys }) =>
      sizeOf(this) <= size ? !any(valuesOf(this), has) : !any(keys(), (value) => holds(this, value)),
    );
  },
};
