class WeakRef {
  #target;

  constructor(target) {
    if (!$isUnknown(target) && typeof target !== "symbol" && $toObject(target) !== target) throw $typeError();
    this.#target = target;
  }
  // A short program ends before the collector takes anything.
  deref() {
    return this.#target;
  }
  [$onEscape]() {
    $escape(this.#target, "any");
  }
  get [Symbol.toStringTag]() {
    return "WeakRef";
  }
}

return { WeakRef };
