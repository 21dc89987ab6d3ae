// The errors of Node's own modules. Programs test their codes; their wording changes between versions.

function $nodeError(Kind, code, message = $unknown("string")) {
  const error = new Kind("");
  error.message = message;
  error.code = code;
  return error;
}

function $abortError(signal) {
  const error = $nodeError(Error, "ABORT_ERR", "The operation was aborted");
  error.name = "AbortError";
  if (signal !== undefined) error.cause = signal.reason;
  return error;
}

return { $nodeError, $abortError };
