// The errors of Node's own modules. Programs test their codes; their wording changes between versions.

function toString() {
  return `${this.name} [${this.code}]: ${this.message}`;
}

function $nodeError(Kind, code, message = $unknown("string")) {
  const error = new Kind("");
  error.message = message;
  error.code = code;
  Object.defineProperty(error, "toString", { value: toString, writable: true, configurable: true });
  // Some have more fields, such as an assertion's `actual`.
  return $partial(error, "errors");
}

function $requireFunction(value) {
  if (!$isUnknown(value) && typeof value !== "function") throw $nodeError(TypeError, "ERR_INVALID_ARG_TYPE");
}

class AbortError extends Error {}

function $abortError(signal) {
  const error = new AbortError("The operation was aborted", signal === undefined ? {} : { cause: signal.reason });
  return Object.assign(error, { code: "ABORT_ERR", name: "AbortError" });
}

return { $nodeError, $abortError, $requireFunction };
