// MessageChannel as Node has it. The loop visits ports in the order in which they were made; see `turn.rs`.

const channelOf = Symbol("channel");

// Node loads its whole fetch implementation to make the first MessageEvent.
let hasMadeEvent = false;
function noteEvent() {
  if (!hasMadeEvent) $stall();
  hasMadeEvent = true;
}

class MessagePort {
  #peer;
  #listeners = { message: [], close: [] };
  #handler = null;
  // Messages that wait for the port to be started.
  #unread = [];
  #pending = 0;
  #started = false;
  #referenced = false;
  #delivering = false;
  #closed = false;
  #shared = false;
  // Listeners see the stores of where the port was made, not of where a message was sent.
  #stores = $store();

  constructor(key, peer) {
    if (key !== channelOf) throw $nodeError(TypeError, "ERR_CONSTRUCT_CALL_INVALID");
    this.#peer = peer;
    if (peer !== undefined) peer.#peer = this;
  }

  postMessage(value, transfer) {
    if (transfer !== undefined) $unsupported("transferring through a MessagePort");
    const isPrimitive = $isUnknown(value) || Object(value) !== value;
    const data = isPrimitive ? value : structuredClone(value);
    if (!this.#closed) this.#peer.#receive({ data });
  }

  #receive(message) {
    if (this.#closed || this.#shared) return;
    if (!this.#started) return void $append(this.#unread, message);
    if (!this.#referenced) $unsupported("a message to an unreferenced port");
    this.#pending++;
    $task("message", () => this.#deliver(message), this, 0);
  }

  #deliver(message) {
    this.#pending--;
    if (this.#closed) return;
    if (message.closes) return this.close();
    if (!this.#started) return void $append(this.#unread, message);
    this.#delivering = true;
    this.#dispatch("message", message.data);
    this.#delivering = false;
  }

  #dispatch(type, data) {
    $setStore(this.#stores);
    const event = $partial({ type, data, target: this }, "worker_threads");
    for (const entry of this.#listeners[type]) {
      if (!this.#listeners[type].includes(entry)) continue;
      if (entry.once) this.#remove(type, entry.listener);
      if (entry.takesEvent && type === "message") noteEvent();
      try {
        $call(entry.isHandler ? this.#handler : entry.listener, this, entry.takesEvent ? event : data);
      } catch (error) {
        $events.report(error);
      }
    }
  }

  #add(type, entry, listener = entry.listener) {
    $awaitsEvent(listener, type);
    if ($isInherited(this) || this.#shared) return $escape(listener, "task", "message");
    const list = this.#listeners[type];
    if (list === undefined || list.some((other) => other.listener === entry.listener)) return;
    this.#listeners[type] = [...list, entry];
    if (type !== "message" || list.length > 0) return;
    this.ref();
    this.start();
  }

  #remove(type, listener) {
    const list = this.#listeners[type] ?? [];
    const rest = [];
    for (const entry of list) if (entry.listener !== listener) $append(rest, entry);
    if (rest.length === list.length) return;
    this.#listeners[type] = rest;
    if (type !== "message" || rest.length > 0) return;
    this.#started = false;
    this.#setReferenced(false);
  }

  #setReferenced(referenced) {
    if (referenced !== this.#referenced) $hold(referenced);
    this.#referenced = referenced;
  }

  on(type, listener) {
    this.#add(type, { listener });
    return this;
  }

  once(type, listener) {
    this.#add(type, { listener, once: true });
    return this;
  }

  off(type, listener) {
    this.#remove(type, listener);
    return this;
  }

  addEventListener(type, listener, options) {
    this.#add(type, { listener, takesEvent: true, once: options?.once });
  }

  get onmessage() {
    return this.#handler;
  }

  // The handler keeps its place among the listeners when it is replaced.
  set onmessage(handler) {
    this.#handler = handler;
    if (handler === null) this.#remove("message", this);
    else this.#add("message", { listener: this, takesEvent: true, isHandler: true }, handler);
  }

  start() {
    if (this.#listeners.message.length === 0) return;
    const unread = this.#unread;
    this.#started = true;
    this.#unread = [];
    for (const message of unread) this.#receive(message);
  }

  ref() {
    this.#setReferenced(!this.#closed);
  }

  unref() {
    if (this.#pending > 0 && !this.#delivering) $unsupported("a message to an unreferenced port");
    this.#setReferenced(false);
  }

  hasRef() {
    return this.#referenced;
  }

  close(listener) {
    if (listener !== undefined) this.once("close", listener);
    if (this.#closed) return;
    this.#closed = true;
    this.#setReferenced(false);
    const finish = () => {
      this.#peer.#hearOfClosing();
      this.#dispatch("close", undefined);
    };
    $task("close", finish, undefined, 0);
  }

  #hearOfClosing() {
    if (this.#referenced) this.#receive({ closes: true });
    else if (!this.#closed && this.#listeners.close.length > 0) $unsupported("closing an unreferenced port's peer");
  }

  // Unseen code can now send to either end, and close both.
  [$onEscape]() {
    for (const port of [this, this.#peer]) {
      if (port.#pending > 0) $unsupported("a busy MessagePort shared with unseen code");
      port.#shared = true;
      port.#setReferenced(false);
      for (const { listener, isHandler } of [...port.#listeners.message, ...port.#listeners.close]) {
        $escape(isHandler ? port.#handler : listener, "task", "message");
      }
    }
  }
}

const { on, off } = MessagePort.prototype;
Object.assign($partial(MessagePort.prototype, "worker_threads"), {
  addListener: on,
  removeListener: off,
  removeEventListener: off,
});

class MessageChannel {
  constructor() {
    this.port1 = new MessagePort(channelOf);
    this.port2 = new MessagePort(channelOf, this.port1);
  }
}

return { MessageChannel, MessagePort, worker_threads: $partial({ MessageChannel, MessagePort }, "worker_threads") };
