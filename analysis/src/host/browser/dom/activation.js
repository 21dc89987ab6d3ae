// What `click()`, `focus()` and the methods of a form dispatch, and the handlers that markup declares.

const { HostEvent, atOnce, dispatch, eventState, find, placeOfHandler, setHandler } = $events;
const { page, ancestorsOf, dataOf, isInPage, lose } = $tree;

function send(node, event) {
  atOnce(dispatch(node.events, event));
  return !eventState(event).prevented;
}

const fire = (node, type, bubbles, cancelable) => send(node, new HostEvent(type, { bubbles, cancelable }));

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
  sendClick(node, new HostEvent("click", { bubbles: true, cancelable: true }));
  node.clicking = false;
}

function sendClick(node, event) {
  const type = hasTag(node, "input") ? attribute(node, "type") : undefined;
  if (type === "checkbox" || type === "radio") toggle(node, event, type === "radio");
  else if (send(node, event)) activate([node, ...ancestorsOf(node)], event.bubbles);
}

// Listeners see the new state, which is undone if they cancel the click.
function toggle(node, event, isRadio) {
  const was = node.self.checked;
  node.self.checked = isRadio || !was;
  if (!send(node, event)) {
    node.self.checked = was;
  } else if (isInPage(node) && hears(node, "input", "change") && (!isRadio || !was)) {
    fire(node, "input", true, false);
    fire(node, "change", true, false);
  }
}

// The innermost element that does something with a click does it.
function activate(path, bubbles) {
  const node = path.find((each) => hasTag(each, "a", "button", "input", "select", "textarea", "label"));
  if (!node || isDisabled(node) || (node !== path[0] && !bubbles)) return;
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

// A null source removes the handler.
function setAttributeHandler(node, name, source) {
  const type = name.slice(2);
  if ($identical(source, null)) return setHandler(node.events, type, null);
  function callback(event) {
    return $call($compileAttribute(source), this, event);
  }
  Object.assign(placeOfHandler(node.events, type), { callback, inMarkup: true });
}

return { $activation: { blur, click, focus, reset, sendClick, setAttributeHandler, submit } };
