// Animation frames and idle callbacks.

const [RENDERING, IDLE] = [3, 4];
// A visible page renders at least this often, and usually at 60 Hz.
const [LONGEST_FRAME, USUAL_FRAME] = [50, 8];
const USUAL_IDLE = 17;

let cancel;

class Request {
  #state;

  constructor(queue, callback) {
    if (!$isUnknown(callback) && typeof callback !== "function") throw $typeError();
    this.#state = { queue, callback: $scheduled(callback), cancelled: false, escaped: false };
  }

  static {
    cancel = (queue, handle) => {
      const request = $handled(handle);
      if (request instanceof Request && request.#state.queue === queue) request.#state.cancelled = true;
    };
  }

  run(argument) {
    const { callback, cancelled, escaped } = this.#state;
    if (!cancelled && !(escaped && $choose(2) === 1)) callback(argument);
  }

  // Code that is not simulated here holds its handle, and may cancel it.
  [$onEscape]() {
    this.#state.escaped = true;
  }
}

const next = { jobs: [] };

function render() {
  const { jobs } = next;
  next.jobs = [];
  for (const job of jobs) $resume(job);
  $beginFrame();
}

function requestAnimationFrame(callback) {
  const request = new Request("frame", callback);
  if (!$hasTask(RENDERING)) {
    next.jobs = [];
    $task("frame", render, RENDERING, LONGEST_FRAME, USUAL_FRAME);
  }
  $append(
    next.jobs,
    $job("frame", () => request.run($unknown("number"))),
  );
  return $handle(request);
}

function requestIdleCallback(callback, options) {
  const request = new Request("idle", callback);
  const hasTimeout = $isUnknown(options) || !$identical(options?.timeout, undefined);
  const run = () => {
    $beginFrame();
    request.run(
      $partial(
        { didTimeout: hasTimeout && $unknown("boolean"), timeRemaining: () => $unknown("number") },
        "IdleDeadline",
      ),
    );
  };
  // One that times out can overtake the others.
  $task("idle", run, hasTimeout ? undefined : IDLE, undefined, USUAL_IDLE);
  return $handle(request);
}

return {
  requestAnimationFrame,
  requestIdleCallback,
  cancelAnimationFrame: (handle) => cancel("frame", handle),
  cancelIdleCallback: (handle) => cancel("idle", handle),
};
