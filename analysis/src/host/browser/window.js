// The window as an event target: errors, rejections and the page's lifecycle.

const { EventTarget, atOnce, dispatch, drainingBetween, hostEvent, eventState, newTargetState, setHandler } = $events;

const PARSER = 0;
const STATES = ["loading", "interactive", "complete"];
const TROUBLE = { __proto__: null, error: true, unhandledrejection: true, rejectionhandled: true };
const LIFECYCLE = { __proto__: null, DOMContentLoaded: true, load: true, readystatechange: true, pageshow: true };

// `stage` is undefined until the program asks, so that a page that never does has no lifecycle tasks to race with.
const page = { stage: undefined, document: undefined, reporting: false, event: undefined };

function listening(target, listener) {
  const { type, callback } = listener;
  if (LIFECYCLE[type]) return followLifecycle();
  if (target !== state || !(TROUBLE[type] || type === "message"))
    return $listening.share(target, listener, target === state ? "window" : "document");
  if (TROUBLE[type]) $setHooks(hooks);
  if (type === "message" && !$mentions("postMessage(")) $escape(callback, "apart", "message", "message on window");
  else $offer(callback, `${type} on window`);
}

const state = newTargetState(globalThis, { listening });

function* atDocument(type, bubbles) {
  if (page.document) yield* dispatch(page.document, hostEvent(type, { bubbles }), [state]);
  else yield* dispatch(newTargetState($unknown("object")), hostEvent(type, { bubbles }), [state]);
}

function* finishParsing() {
  page.stage = 1;
  yield* atDocument("readystatechange", false);
}

function* finishLoading() {
  page.stage = 2;
  yield* atDocument("readystatechange", false);
  for (const type of ["load", "pageshow"]) {
    const event = hostEvent(type);
    eventState(event).origin = page.document?.target;
    yield* dispatch(state, event);
  }
}

function followLifecycle() {
  // A function's own timeline can start at any stage, whatever an earlier one saw.
  if (page.stage !== undefined && page.resumed === $isResumed()) return;
  page.resumed = $isResumed();
  const known = knownState();
  const steps = [finishParsing, () => atDocument("DOMContentLoaded", true), finishLoading];
  const done = known === undefined ? 3 - $choose(4) : known === "loading" ? 0 : 1;
  page.stage = [0, 1, 1, 2][done];
  for (let step = done; step < steps.length; step++) {
    const next = steps[step];
    $task("event", () => drainingBetween("event", next()), PARSER, undefined, 0.5);
  }
}

// A script that asks whether the page has loaded is written to be included at any stage.
const knownState = () => ($hasMarkup() || !$mentions("if (document.readyState") ? $readyState() : undefined);

function readyState() {
  const known = knownState();
  if (known !== undefined) {
    followLifecycle();
    return known;
  }
  if (page.stage === undefined && !$isResumed() && !$mentions("DOMContentLoaded", "load'", 'load"', "onload"))
    return $unknown("string");
  followLifecycle();
  return STATES[page.stage];
}

function describe(error) {
  if ($isUnknown(error)) return $unknown("string");
  if (typeof error === "string" || typeof error === "number") return `Uncaught ${error}`;
  const isPlain = error instanceof Error && [Error, TypeError, RangeError, ReferenceError].includes(error.constructor);
  return isPlain && !Object.hasOwn(error, "name") ? `Uncaught ${error}` : $unknown("string");
}

function reportException(error) {
  if (page.reporting) return true;
  const message = describe(error);
  const event = hostEvent("error", { cancelable: true }, { error, message });
  eventState(event).handlerArguments = [message, $unknown("string"), $unknown("number"), $unknown("number"), error];
  page.reporting = true;
  atOnce(dispatch(state, event));
  page.reporting = false;
  return true;
}

// Each announcement waits for the microtasks of the one before.
const announcements = [];

function* announceAll() {
  for (let index = 0; index < announcements.length; index++) {
    const event = announcements[index];
    // An earlier listener may have handled it, and then nobody hears of it at all.
    if (event.type === "unhandledrejection" && $isHandled(event.promise)) $setEntry(event.promise, { isSilent: true });
    if (!$entryOf(event.promise)?.isSilent) yield* dispatch(state, event);
  }
  announcements.length = 0;
}

function announce(type, promise, reason) {
  if ($append(announcements, hostEvent(type, { cancelable: true }, { promise, reason })) === 0) {
    $followUp("event", () => drainingBetween("event", announceAll()));
  }
  return true;
}

const hooks = {
  uncaughtException: reportException,
  unhandledRejection: (reason, promise) => announce("unhandledrejection", promise, reason),
  rejectionHandled: (promise, reason) => announce("rejectionhandled", promise, reason),
};

const { addEventListener, removeEventListener, dispatchEvent } = EventTarget.prototype;

return {
  addEventListener,
  removeEventListener,
  dispatchEvent,
  // Unseen code calls listeners too, so outside a modelled dispatch there may still be one.
  get event() {
    return page.event && !$isInherited(page.event) ? page.event : $unknown("data");
  },
  reportError: (error) => void reportException(error),
  $window: {
    state,
    listening,
    readyState,
    adopt(document) {
      page.document = document;
    },
    swapEvent(event) {
      const outer = page.event;
      page.event = event;
      return outer;
    },
    setHandler: (type, callback) => setHandler(state, type, callback),
  },
};
