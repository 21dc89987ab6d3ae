// The listeners of one emitter, and what code outside the running timeline can do to them.

const FIELDS = ["_events", "_eventsCount", "_maxListeners"];

class Listeners {
  // By type. A list only grows; a removal replaces it, so that an emit in progress keeps its own.
  #lists = { __proto__: null };
  // When code that is not simulated here can emit: "apart", "task" or "any". See `$escape`.
  #sharing;
  #ownedByHost;
  #overLimit = { __proto__: null };
  limit;
  capturesRejections = false;
  // The life of the stream that the emitter is.
  stream;
  // An unknown that has taken over as the emitter.
  standIn;

  constructor(ownedByHost) {
    this.#ownedByHost = ownedByHost;
  }

  // Another timeline may have added or removed listeners, and may emit.
  get sharing() {
    return this.#sharing !== "any" && !this.#ownedByHost && $isInherited(this) ? "task" : this.#sharing;
  }

  get types() {
    return Reflect.ownKeys(this.#lists);
  }

  of(type) {
    return this.#lists[type] ?? [];
  }

  add(type, listener, once, first) {
    $awaitsEvent(listener, type);
    if (this.standIn !== undefined) return void this.standIn[once ? "once" : "on"](type, listener);
    if ($isUnknown(type)) return $escape(listener, "any", "event");
    const entry = { listener, once, fired: false };
    if (first || this.#lists[type] === undefined) this.#lists[type] = [entry, ...this.of(type)];
    else $append(this.#lists[type], entry);
    if (this.sharing !== undefined) $escape(listener, this.sharing, "event");
  }

  // Removes the last entry that matches, and says whether there was one.
  remove(type, matches) {
    if ($isUnknown(type)) return void this.share("any");
    const list = this.of(type);
    let position = list.length - 1;
    while (position >= 0 && !matches(list[position])) position--;
    if (position < 0) return false;
    const rest = [];
    for (const entry of list) if (entry !== list[position]) $append(rest, entry);
    if (rest.length > 0) this.#lists[type] = rest;
    else delete this.#lists[type];
    return true;
  }

  // True the first time that a type has more listeners than it should.
  exceeds(type, defaultLimit) {
    const limit = this.limit ?? defaultLimit;
    if ($isUnknown(type) || $isUnknown(limit) || limit === 0 || this.of(type).length <= limit) return false;
    return !this.#overLimit[type] && (this.#overLimit[type] = true);
  }

  // Whether an entry is still there, which elsewhere in the program may have been changed.
  holds(entry) {
    return (this.#sharing === undefined && !$isInherited(entry)) || $choose(2) === 0;
  }

  share(timing) {
    if (this.#sharing === "any") return;
    this.#sharing = timing;
    for (const type of this.types) for (const { listener } of this.of(type)) $escape(listener, timing, "event");
  }

  // From now on an unknown emitter has the listeners: the present ones too, if `withPresent`.
  handTo(standIn, withPresent) {
    this.standIn = standIn;
    for (const type of withPresent ? this.types : []) {
      for (const { listener, once } of this.of(type)) this.add(type, listener, once, false);
    }
    this.#lists = { __proto__: null };
    this.#sharing = "any";
  }
}

function onEscape(exposedOnly, atOnce) {
  const listeners = $listenersIn(this);
  if (listeners.stream !== undefined) $streams.loseSight(listeners.stream, exposedOnly, atOnce);
  else listeners.share(exposedOnly ? "apart" : "any");
}

function $giveListeners(emitter) {
  const listeners = $plumbing(new Listeners(emitter === process));
  if (!$isUnknown(emitter)) $keepListeners(emitter, listeners, onEscape);
  if ($isVague(emitter)) listeners.share("task");
  // Printing an emitter, or listing its keys, shows Node's own fields.
  else if (emitter !== process) for (const field of FIELDS) emitter[field] = $unknown("data");
  return listeners;
}

return { $giveListeners, $listenersOf: (emitter) => $listenersIn(emitter) ?? $giveListeners(emitter) };
