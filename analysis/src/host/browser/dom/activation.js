// What `click()`, `focus()` and the methods of a form dispatch, and the handlers that markup declares.

const { Event, atOnce, dispatch, eventState, find } = $events;
const { page, ancestorsOf, dataOf, isInPage, lose } = $tree;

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

const hasTag = (node, ...tags) => tags.some((tag) => $identical(node.tag, tag));
const isDisabled = (node) =>
  hasTag(node, "button", "input", "select", "textarea") && attribute(node, "disabled") !== undefined;

function click(node) {
  if (node.clicking || isDisabled(node)) return;
  node.clicking = true;
  const type = hasTag(node, "input") ? attribute(node, "type") : undefined;
  if (type === "checkbox" || type === "radio") toggle(node, type === "radio");
  else if (fire(node, "click", true, true)) activate([node, ...ancestorsOf(node)]);
  node.clicking = false;
}

// Listeners see the new state, which is undone if they cancel the click.
function toggle(node, isRadio) {
  const was = node.self.checked;
  node.self.checked = isRadio || !was;
  if (!fire(node, "click", true, true)) {
    node.self.checked = was;
  } else if (isInPage(node) && hears(node, "input", "change") && (!isRadio || !was)) {
    fire(node, "input", true, false);
    fire(node, "change", true, false);
  }
}

// The innermost element that does something with a click does it.
function activate(path) {
  const node = path.find((each) => hasTag(each, "a", "button", "input", "select", "textarea", "label"));
  if (!node || isDisabled(node)) return;
  if (hasTag(node, "label")) {
    const id = attribute(node, "for");
    return (id === undefined ? $query.first(node, "input") : $query.byId(id))?.click();
  }
  const form = hasTag(node, "button", "input") && isInPage(node) && path.find((each) => hasTag(each, "form"));
  const type = form && (attribute(node, "type") ?? (hasTag(node, "button") ? "submit" : "text"));
  if (type === "submit") submit(form);
  else if (type === "reset") reset(form);
}

// A form that does not validate is not submitted.
function submit(form) {
  if (hears(form, "submit") && !($mentions("required", "pattern") && $choose(2) === 1))
    fire(form, "submit", true, true);
}

// What its controls then hold is not followed.
function reset(form) {
  if (hears(form, "reset")) fire(form, "reset", true, true);
  page.shared = true;
  lose(form);
}

// Whether the focus moves depends on the window and on styles.
function moveFocus(node, type, bubblingType) {
  if (!isInPage(node) || !hears(node, type, bubblingType) || $choose(2) === 1) return;
  fire(node, type, false, false);
  fire(node, bubblingType, true, false);
}

function blur(node) {
  if (page.focused === node) page.focused = undefined;
  moveFocus(node, "blur", "focusout");
}

function focus(node) {
  if (page.focused && page.focused !== node) blur(page.focused);
  moveFocus(node, "focus", "focusin");
  if (hears(node, "blur", "focusout")) page.focused = node;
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

return { $activation: { addAttributeHandler, blur, click, focus, reset, submit } };
