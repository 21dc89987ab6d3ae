const CODES = {
  __proto__: null,
  HierarchyRequestError: 3,
  NotFoundError: 8,
  InvalidStateError: 11,
  AbortError: 20,
  TimeoutError: 23,
  DataCloneError: 25,
  Error: 0,
};

class DOMException extends Error {
  #message;
  #name;

  constructor(message = "", name = "Error") {
    super();
    this.#message = `${message}`;
    this.#name = typeof name === "object" ? (name?.name ?? "Error") : `${name}`;
  }

  get message() {
    return this.#message;
  }

  get name() {
    return this.#name;
  }

  get code() {
    return CODES[this.#name] ?? $unknown("number");
  }

  get [Symbol.toStringTag]() {
    return "DOMException";
  }
}
$partial(DOMException, "DOMException");

return { DOMException, $domException: (name, message = $unknown("string")) => new DOMException(message, name) };
