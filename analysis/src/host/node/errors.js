// The errors of Node's own modules. Programs test their codes; their wording changes between versions.

function $nodeError(Kind, code, message = $unknown("string")) {
  const error = new Kind("");
  error.message = message;
  error.code = code;
  return error;
}

class AbortError extends Error {}

function $abortError(signal) {
  const error = new AbortError("The operation was aborted", signal === undefined ? {} : { cause: signal.reason });
  return Object.assign(error, { code: "ABORT_ERR", name: "AbortError" });
}

return { $nodeError, $abortError };
