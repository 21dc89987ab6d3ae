// The events of `process`, and its clocks.

const OWN_EVENTS = [
  "exit",
  "beforeExit",
  "uncaughtException",
  "uncaughtExceptionMonitor",
  "unhandledRejection",
  "rejectionHandled",
  "warning",
  "newListener",
  "removeListener",
];

// Node wraps a rejection that does not look like an error.
function asError(reason) {
  if ($isUnknown(reason)) return reason;
  const looksLikeError = typeof reason === "object" && reason !== null && Object.hasOwn(reason, "stack");
  return looksLikeError ? reason : $nodeError(Error, "ERR_UNHANDLED_REJECTION");
}

const hooks = {
  uncaughtException(thrown, fromPromise, isRejection) {
    const error = isRejection ? asError(thrown) : thrown;
    const origin = fromPromise ? "unhandledRejection" : "uncaughtException";
    if ($nodeVersion > 10) process.emit("uncaughtExceptionMonitor", error, origin);
    return process.emit("uncaughtException", error, origin);
  },
  unhandledRejection(reason, promise) {
    const heard = process.emit("unhandledRejection", reason, promise);
    if (!heard && $nodeVersion === 10 && process.listenerCount("warning") > 0) $unsupported("Node 10's warnings");
    return heard;
  },
  rejectionHandled(promise) {
    if (!process.emit("rejectionHandled", promise)) emitWarning($unknown("string"), "PromiseRejectionHandledWarning");
  },
  beforeExit() {
    process.emit("beforeExit", process.exitCode ?? 0);
  },
  exit(code) {
    if (code !== undefined) process.exitCode = code;
    process.emit("exit", process.exitCode ?? 0);
  },
};

function $watchProcess(type, listener) {
  $setHooks(hooks);
  if ($isUnknown(type) || typeof type !== "string") return;
  if (OWN_EVENTS.includes(type)) {
    // The rest of the application can fail or end the process too.
    if ($hasUnseenCode()) $escape(listener, "apart", "event", `${type} listener`);
    return;
  }
  const comesFromOutside = type.startsWith("SIG") || type === "message" || type === "disconnect";
  if (comesFromOutside) $unknownOf(":signal").on(listener);
  else if ($hasUnseenCode() || type === "multipleResolves" || type === "worker") $escape(listener, "any", "event");
}

function emitWarning(message, options, code) {
  let warning = message;
  if ($isUnknown(message) || typeof message === "string") {
    const details = typeof options === "object" ? options : { type: options, code };
    warning = new Error("");
    warning.message = message;
    warning.name = typeof details.type === "string" ? details.type : "Warning";
    if (typeof details.code === "string") warning.code = details.code;
    if (typeof details.detail === "string") warning.detail = details.detail;
    // Node's own warnings have more fields.
    if ($isUnknown(message)) $partial(warning, "errors");
  }
  process.nextTick(() => process.emit("warning", warning));
}

const warnedOf = { __proto__: null };

// Only an overflow is reported more than once.
function $warnOfDelay(name) {
  if (name === "TimeoutOverflowWarning" || !warnedOf[name]) emitWarning($unknown("string"), name);
  warnedOf[name] = true;
}

// Reading the clock tells the machine that a loop which does so takes time.
function hrtime() {
  $performanceNow();
  return $listLike([$unknown("number"), $unknown("number")], false);
}

hrtime.bigint = () => {
  $performanceNow();
  return $unknown("data");
};

return {
  ...$EventEmitter.prototype,
  emitWarning,
  hrtime,
  uptime: () => $performanceNow() / 1000,
  exitCode: undefined,
  $watchProcess,
  $warnOfDelay,
};
