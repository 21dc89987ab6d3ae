// `util`.

const custom = Symbol.for("nodejs.util.promisify.custom");

function promisify(original) {
  // What an unknown function returns is already taken for a promise that settles at an unknown time.
  if ($isUnknown(original)) return $unknown();
  $requireFunction(original);
  if (original === setTimeout) return $timerPromises.setTimeout;
  if (original === setImmediate) return $timerPromises.setImmediate;
  if (original[custom] !== undefined) return original[custom];
  function promisified(...args) {
    return new Promise((resolve, reject) => {
      $call(original, this, ...args, (error, value) => (error ? reject(error) : resolve(value)));
    });
  }
  Object.defineProperty(promisified, custom, { value: promisified, configurable: true });
  for (const key of ["name", "length"]) Object.defineProperty(promisified, key, { value: original[key] });
  return $isVague(original) ? $partial(promisified, "util") : Object.assign(promisified, original);
}

promisify.custom = custom;

function callbackify(original) {
  $requireFunction(original);
  return function (...args) {
    const last = args.pop();
    $requireFunction(last);
    const callback = (...results) => process.nextTick(() => $call(last, this, ...results));
    $scheduled(last);
    $call(original, this, ...args).then(
      (value) => callback(null, value),
      (reason) => callback(reason || Object.assign($nodeError(Error, "ERR_FALSY_VALUE_REJECTION"), { reason })),
    );
  };
}

function inherits(child, parent) {
  Object.defineProperty(child, "super_", { value: parent, writable: true, configurable: true });
  Object.setPrototypeOf(child.prototype, parent.prototype);
}

function inspect(value, options, depth, colors = false) {
  return $inspect(value, $identical(depth, undefined) ? options : { showHidden: options, depth, colors });
}

inspect.custom = Symbol.for("nodejs.util.inspect.custom");

const format = (...args) => $format(...args);

return { util: $partial({ promisify, callbackify, inherits, format, inspect: $partial(inspect, "util") }, "util") };
