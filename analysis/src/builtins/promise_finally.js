return {
  finally(onFinally) {
    if (this === null || (typeof this !== "object" && typeof this !== "function")) throw $typeError();
    const constructor = $promiseSpecies(this);
    if (!$isUnknown(onFinally) && typeof onFinally !== "function") return this.then(onFinally, onFinally);
    $scheduled(onFinally);
    return this.then(
      (value) => $promiseResolve(constructor, onFinally()).then(() => value),
      (reason) =>
        $promiseResolve(constructor, onFinally()).then(() => {
          throw reason;
        }),
    );
  },
};
