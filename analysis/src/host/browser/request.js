// XMLHttpRequest. Its headers, its body and its end each arrive in a task, at unknown times.

const { EventTarget, atOnce, defineHandlers, dispatch, drainingBetween, find, hostEvent, targetState } = $events;

const [UNSENT, OPENED, HEADERS_RECEIVED, LOADING, DONE] = [0, 1, 2, 3, 4];

class XMLHttpRequest extends EventTarget {
  // `sending` is the request in flight.
  #state = { isAsync: true, sending: undefined, data: $userData() };

  constructor() {
    super();
    this.#state.data.readyState = UNSENT;
    this.#state.data.status = 0;
  }

  get readyState() {
    return this.#state.data.readyState;
  }

  get status() {
    return this.#state.data.status;
  }

  get responseText() {
    return $unknown("string");
  }

  get response() {
    return $unknown("data");
  }

  get statusText() {
    return $unknown("string");
  }

  *#fire(...types) {
    for (const type of types) yield* dispatch(targetState(this), hostEvent(type));
  }

  *#advance(readyState, ...types) {
    this.#state.data.readyState = readyState;
    yield* this.#fire("readystatechange", ...types);
  }

  #hears(type) {
    return find(targetState(this), (listener) => listener.type === type) !== undefined;
  }

  // A failure counts only where a listener is there for it.
  #failure() {
    const possible = ["error", "timeout"].filter((type) => this.#hears(type));
    return [undefined, ...possible][$choose(possible.length + 1)];
  }

  #finish(...types) {
    this.#state.sending = undefined;
    return this.#advance(DONE, ...types, "loadend");
  }

  #fail(type) {
    this.#state.data.status = 0;
    return this.#finish(type);
  }

  open(method, url, ...rest) {
    this.#state.isAsync = rest.length === 0 || !!rest[0];
    this.#state.sending = undefined;
    this.#state.data.status = 0;
    if (!$identical(this.readyState, OPENED)) atOnce(this.#advance(OPENED));
  }

  send() {
    if ($identical(this.readyState, UNSENT) || (this.#state.sending && !$isUnknown(this.readyState)))
      throw $domException("InvalidStateError");
    if (!this.#state.isAsync) {
      $riskFailure();
      $passTime();
      this.#state.data.status = $unknown("number");
      return atOnce(this.#finish("load"));
    }
    const request = (this.#state.sending = {});
    const later = (step) =>
      $task("io", () => {
        if (this.#state.sending === request) drainingBetween("io", step());
      });
    const receiveBody = () => {
      later(() => this.#finish("load"));
      return this.#advance(LOADING, "progress");
    };
    atOnce(this.#fire("loadstart"));
    later(() => {
      const failure = this.#failure();
      if (failure) return this.#fail(failure);
      this.#state.data.status = $unknown("number");
      later(receiveBody);
      return this.#advance(HEADERS_RECEIVED);
    });
  }

  abort() {
    if (this.#state.sending) atOnce(this.#fail("abort"));
    if ($identical(this.readyState, DONE)) this.#state.data.readyState = UNSENT;
  }

  setRequestHeader() {}

  overrideMimeType() {}

  getResponseHeader() {
    return $unknown("data");
  }

  getAllResponseHeaders() {
    return $unknown("string");
  }
}
defineHandlers(XMLHttpRequest.prototype, [
  "readystatechange",
  "loadstart",
  "progress",
  "load",
  "error",
  "timeout",
  "abort",
  "loadend",
]);
for (const holder of [XMLHttpRequest, XMLHttpRequest.prototype])
  Object.assign(holder, { UNSENT, OPENED, HEADERS_RECEIVED, LOADING, DONE });
$partial(XMLHttpRequest.prototype, "XMLHttpRequest");

return { XMLHttpRequest };
