// What `click()` and `focus()` dispatch, and the handlers that markup declares.

const { Event, atOnce, dispatch, eventState, find } = $events;
const { ancestorsOf, dataOf, isInPage } = $tree;

function fire(node, type, bubbles, cancelable) {
  const event = new Event(type, { bubbles, cancelable });
  atOnce(dispatch(node.events, event));
  return !eventState(event).prevented;
}

const hears = (node, ...types) =>
  [node, ...ancestorsOf(node)].some((each) => find(each.events, (listener) => types.includes(listener.type)));

// What is unknown of an unseen page's element is taken not to get in the way.
function attribute(node, name) {
  const value = dataOf(node)[name];
  return $isUnknown(value) ? undefined : (value ?? undefined);
}

function click(node) {
  const tag = $isUnknown(node.tag) ? "" : node.tag;
  const isControl = ["button", "input", "select", "textarea"].includes(tag);
  if (node.clicking || (isControl && attribute(node, "disabled") !== undefined)) return;
  const type = attribute(node, "type") ?? (tag === "button" ? "submit" : "");
  const isToggle = tag === "input" && (type === "checkbox" || type === "radio");
  const was = isToggle && node.self.checked;
  if (isToggle) node.self.checked = type === "radio" || !was;
  node.clicking = true;
  if (!fire(node, "click", true, true)) {
    if (isToggle) node.self.checked = was;
  } else if (isToggle && isInPage(node) && hears(node, "input", "change") && (type === "checkbox" || !was)) {
    fire(node, "input", true, false);
    fire(node, "change", true, false);
  } else if (isControl && type === "submit" && isInPage(node)) {
    const form = ancestorsOf(node).find((each) => $identical(each.tag, "form"));
    // A form that does not validate is not submitted.
    if (form && hears(form, "submit") && !($mentions("required", "pattern") && $choose(2) === 1))
      fire(form, "submit", true, true);
  }
  node.clicking = false;
}

// Whether the focus moves depends on the window and on styles.
function moveFocus(node, type, bubblingType) {
  if (!isInPage(node) || !hears(node, type, bubblingType) || $choose(2) === 1) return;
  fire(node, type, false, false);
  fire(node, bubblingType, true, false);
}

function addAttributeHandler(node, name, source) {
  function callback(event) {
    return $call($compileAttribute(source), this, event);
  }
  $append(node.events.listeners, {
    type: name.slice(2),
    callback,
    capture: false,
    isHandler: true,
    inMarkup: true,
    removed: false,
  });
}

return { $activation: { addAttributeHandler, click, moveFocus } };
