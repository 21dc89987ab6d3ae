// A response, and each read of its body, arrives in a task of its own at an unknown time.

function fromNetwork(signal, makeValue) {
  const { promise, resolve, reject } = $capability(Promise);
  const isWatched = !$isUnknown(signal) && signal !== undefined && signal !== null;
  if (isWatched && signal.aborted) {
    reject(signal.reason);
    return promise;
  }
  const request = { aborted: false };
  if (isWatched) {
    const cancel = (reason) => {
      request.aborted = true;
      reject(reason);
    };
    // Node's `fetch` is an ordinary listener.
    if ($inBrowser()) $whenAborted(signal, cancel);
    else signal.addEventListener("abort", () => cancel(signal.reason));
  }
  $task("io", () => {
    if (request.aborted) return;
    const error = $riskRejection(promise);
    if ($isUnknown(error)) reject(error);
    else resolve(makeValue());
  });
  return promise;
}

class Response {
  #signal;
  #ok = $unknown("boolean");
  #status = $unknown("number");

  constructor(signal) {
    this.#signal = signal;
  }

  get ok() {
    return this.#ok;
  }

  get status() {
    return this.#status;
  }

  #read(type) {
    return fromNetwork(this.#signal, () => $unknown(type));
  }

  json() {
    return this.#read("data");
  }

  text() {
    return this.#read("string");
  }

  blob() {
    return this.#read("object");
  }

  arrayBuffer() {
    return this.#read("object");
  }

  formData() {
    return this.#read("object");
  }

  clone() {
    return new Response(this.#signal);
  }
}
$partial(Response.prototype, "fetch");

function fetch(resource, options) {
  const signal = $isUnknown(options) ? undefined : options?.signal;
  const response = fromNetwork(signal, () => new Response(signal));
  // Node passes the result through one more promise.
  return $inBrowser() ? response : response.then();
}

return { fetch };
