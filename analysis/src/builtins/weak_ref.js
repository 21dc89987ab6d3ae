const canBeWeak = (value) =>
  $isUnknown(value) || (typeof value === "symbol" ? Symbol.keyFor(value) === undefined : $toObject(value) === value);

class WeakRef {
  #cell;
  #isKept = false;

  constructor(target) {
    if (!canBeWeak(target)) throw $typeError();
    this.#cell = { value: target };
    this.#keepForThisTask();
  }
  #keepForThisTask() {
    this.#isKept = true;
    $followUp("task", () => {
      this.#isKept = false;
    });
  }
  deref() {
    if (!this.#isKept && !$isUndefined(this.#cell.value)) {
      if ($isHeldElsewhere(this.#cell) || $choose(2) === 0) this.#keepForThisTask();
      else this.#cell.value = undefined;
    }
    return this.#cell.value;
  }
  [$onEscape]() {
    $escape(this.#cell.value, "any");
  }
  get [Symbol.toStringTag]() {
    return "WeakRef";
  }
}

return { WeakRef };
