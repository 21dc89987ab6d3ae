// Messages to the window and to ports: one task each, on a source for each receiver.

const { EventTarget, defineHandlers, dispatch, drainingBetween, hostEvent, targetState } = $events;

const WINDOW_MESSAGES = 2;
const PROMPTLY = 5;

function send(source, state, event, isOpen = () => true) {
  $task("message", () => isOpen() && drainingBetween("message", dispatch(state, event)), source, PROMPTLY);
}

const { structuredClone } = globalThis;

const copy = (data) =>
  $isUnknown(data) || typeof data === "object" || typeof data === "function" ? structuredClone(data) : data;

// Ports move rather than being copied.
function message(data, transfer) {
  const given = $isUnknown(transfer) || Array.isArray(transfer) ? transfer : (transfer?.transfer ?? []);
  if ($isVague(given)) return hostEvent("message", undefined, { data: $unknown("data") });
  const ports = [];
  for (const item of given) if (!$isUnknown(item) && item instanceof MessagePort) $append(ports, item);
  if (ports.length > 0 && typeof data === "object" && data !== null) {
    $escape(data, "task");
    return hostEvent("message", undefined, { data: $unknown("data"), ports: $listLike(ports, false) });
  }
  return hostEvent("message", undefined, { data: copy(data), ports: $listLike(ports, false) });
}

let entangle;

class MessagePort extends EventTarget {
  #state = { other: undefined, started: false, closed: false, escaped: false, waiting: [] };

  constructor() {
    super();
    targetState(this).owner = {
      listening: (_, listener) => {
        if (listener.isHandler && listener.type === "message") this.start();
        if (this.#state.other.#state.escaped) this.#expect(listener);
      },
    };
  }

  static {
    entangle = (first, second) => {
      first.#state.other = second;
      second.#state.other = first;
    };
  }

  #expect({ callback }) {
    $escape(callback, "task", "message", "message on port");
  }

  #receive(event) {
    send(this, targetState(this), event, () => !this.#state.closed);
  }

  postMessage(data, transfer) {
    const event = message(data, transfer);
    const { other, closed } = this.#state;
    if (closed || other.#state.closed) return;
    if (other.#state.started || other.#state.escaped) other.#receive(event);
    else $append(other.#state.waiting, event);
  }

  start() {
    const { waiting } = this.#state;
    this.#state.started = true;
    this.#state.waiting = [];
    for (const event of waiting) this.#receive(event);
  }

  close() {
    this.#state.closed = true;
  }

  // Whoever holds this port can write to the other.
  [$onEscape]() {
    this.#state.escaped = true;
    for (const listener of targetState(this.#state.other).listeners) this.#expect(listener);
  }
}
defineHandlers(MessagePort.prototype, ["message", "messageerror"]);

class MessageChannel {
  #ports = [new MessagePort(), new MessagePort()];

  constructor() {
    entangle(this.#ports[0], this.#ports[1]);
  }

  get port1() {
    return this.#ports[0];
  }

  get port2() {
    return this.#ports[1];
  }

  [$onEscape]() {
    for (const port of this.#ports) $escape(port, "task");
  }
}

function postMessage(data, target, transfer) {
  const hasOptions = !$isUnknown(target) && typeof target === "object";
  const origin = hasOptions ? target?.targetOrigin : target;
  const event = message(data, hasOptions ? target : transfer);
  event.source = globalThis;
  // An unknown origin is nearly always the page's own, while a literal one may be another's.
  const isOwn = $isUnknown(origin) || origin === undefined || origin === "*" || origin === "/";
  if (isOwn || $choose(2) === 0) send(WINDOW_MESSAGES, $window.state, event);
}

return { MessageChannel, postMessage };
