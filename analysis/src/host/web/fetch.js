// A response, and each read of its body, arrives in a task of its own at an unknown time. In Node, a body that came
// with its headers needs no task.

function fromNetwork(signal, makeValue, mayBeAtHand) {
  const { promise, resolve, reject } = $capability(Promise);
  const isWatched = !$isUnknown(signal) && signal !== undefined && signal !== null;
  if (isWatched && signal.aborted) {
    reject(signal.reason);
    return promise;
  }
  const request = $plumbing({ isOver: false });
  if (isWatched) {
    const cancel = (reason) => {
      request.isOver = true;
      reject(reason);
    };
    // Node's `fetch` is an ordinary listener.
    if ($inBrowser()) $whenAborted(signal, cancel);
    else signal.addEventListener("abort", () => cancel(signal.reason));
  }
  const arrive = () => {
    if (request.isOver) return;
    const error = $riskRejection(promise);
    if ($isUnknown(error)) reject(error);
    else resolve(makeValue());
  };
  $task("io", arrive);
  if (mayBeAtHand) {
    $followUp("io", () => {
      // With nothing to overtake, the task stands for this too.
      if (!$hasPromptJobs() || $choose(2) === 1) return;
      arrive();
      request.isOver = true;
    });
  }
  return promise;
}

class Response {
  #signal;
  #body = $plumbing({ isRead: false });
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
    // Only a response without a body can be read again.
    if (this.#body.isRead && $choose(2) === 0) return Promise.reject($typeError());
    this.#body.isRead = true;
    return fromNetwork(this.#signal, () => $unknown(type), !$inBrowser());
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
