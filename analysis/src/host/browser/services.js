// What a page can ask of its browser, where the answer is unknown but no code of the program runs meanwhile.

const dialog = (type) => () => {
  $passTime();
  return type && $unknown(type);
};

// Layout decides when these call back, in the rendering step of some later frame.
const layoutObserver = (name) =>
  class {
    #callback;

    constructor(callback) {
      this.#callback = $scheduled(callback);
    }

    observe() {
      $escape(this.#callback, "task", "frame", name);
    }

    unobserve() {}

    disconnect() {}

    takeRecords() {
      return $listLike([], true);
    }

    [$onEscape]() {
      this.observe();
    }
  };

const MODIFIERS = { ctrlKey: false, shiftKey: false, altKey: false, metaKey: false };
const MOUSE = { ...MODIFIERS, button: 0, clientX: 0, clientY: 0 };

const inputEvent = (defaults) =>
  class extends $events.HostEvent {
    constructor(type, options) {
      super(type, options);
      for (const field in defaults) this[field] = options?.[field] ?? defaults[field];
      $events.eventState(this).isFromMouse = defaults === MOUSE;
    }
  };

return {
  alert: dialog(undefined),
  confirm: dialog("boolean"),
  prompt: dialog("data"),
  getComputedStyle: () => $unknown("object"),
  ResizeObserver: layoutObserver("ResizeObserver"),
  IntersectionObserver: layoutObserver("IntersectionObserver"),
  MouseEvent: inputEvent(MOUSE),
  PointerEvent: inputEvent(MOUSE),
  KeyboardEvent: inputEvent({ ...MODIFIERS, key: "", code: "" }),
  FocusEvent: inputEvent({ relatedTarget: null }),
  InputEvent: inputEvent({ data: null }),
};
