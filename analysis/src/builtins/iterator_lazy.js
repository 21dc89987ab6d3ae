class Helper extends $Iterator {
  #source;
  #callback;
  #generator;
  #started = false;

  // `work` is a generator function over the source's items.
  constructor(source, callback, work) {
    super();
    this.#source = source;
    this.#callback = callback;
    this.#generator = work($stepsOf(source));
  }
  next() {
    this.#started = true;
    return this.#generator.next();
  }
  return() {
    if (!this.#started) this.#source.return?.();
    this.#started = true;
    return this.#generator.return();
  }
  [$onEscape]() {
    $escape(this.#source, "any");
    $escape(this.#callback, "any");
    this.#generator = $unknown("object");
  }
  get [Symbol.toStringTag]() {
    return "Iterator Helper";
  }
}

function countOf(limit) {
  const count = +limit;
  if (!$isUnknown(count) && !(count > -1)) throw new RangeError($unknown("string"));
  return count;
}

// GetIteratorFlattenable.
function iteratorOf(value) {
  const iterate = value[$iterator];
  return iterate === undefined || iterate === null ? value : $call(iterate, value);
}

return {
  from(value) {
    const iterator = iteratorOf(value);
    if ($isUnknown(iterator) || iterator instanceof $Iterator) return iterator;
    return new Helper(iterator, undefined, function* (items) {
      for (const item of items) yield item;
    });
  },
  map(callback) {
    const transform = $beginHelper(this, callback);
    return new Helper(this, transform, function* (items) {
      let index = 0;
      for (const item of items) yield transform(item, index++);
    });
  },
  filter(callback) {
    const accepts = $beginHelper(this, callback);
    return new Helper(this, accepts, function* (items) {
      let index = 0;
      for (const item of items) if (accepts(item, index++)) yield item;
    });
  },
  flatMap(callback) {
    const transform = $beginHelper(this, callback);
    return new Helper(this, transform, function* (items) {
      let index = 0;
      for (const item of items) {
        const inner = transform(item, index++);
        if (!$isUnknown(inner) && typeof inner === "string") throw $typeError();
        for (const part of $isUnknown(inner) ? inner : $stepsOf(iteratorOf(inner))) yield part;
      }
    });
  },
  take(limit) {
    let remaining = countOf(limit);
    const source = this;
    return new Helper(source, undefined, function* (items) {
      if (remaining < 1) {
        source.return?.();
        return;
      }
      for (const item of items) {
        yield item;
        if (--remaining < 1) return;
      }
    });
  },
  drop(limit) {
    let remaining = countOf(limit);
    return new Helper(this, undefined, function* (items) {
      for (const item of items) {
        if (remaining < 1) yield item;
        else remaining--;
      }
    });
  },
};
