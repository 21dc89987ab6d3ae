// The DOM's interfaces. Whatever they lack is unknown, and a call of it gives the node to unseen code.

const { CustomEvent, Event, EventTarget, defineHandlers, find, targetState } = $events;
const { ELEMENT, TEXT, COMMENT, DOCUMENT, FRAGMENT, SOMEWHERE, page } = $tree;
const { ancestorsOf, childrenOf, create, createText, elementsOf, insert, isExact, isInPage } = $tree;
const { lose, remove, unknownNode } = $tree;
const { listOf, liveListOf } = $lists;

const EVENT_KINDS = { __proto__: null, event: Event, events: Event, htmlevents: Event, customevent: CustomEvent };

let nodeOf;

const text = (value) => ($identical(value, null) ? "" : `${value}`);
const lower = (name) => ($isUnknown(name) ? name : `${name}`.toLowerCase());

function share(node, listener, inPage = isInPage(node)) {
  const label = (listener.label ??=
    $receiverName() ?? node.label ?? (typeof node.id === "string" ? `#${node.id}` : node.tag));
  $listening.share(node.events, listener, $isUnknown(label) ? "element" : label, inPage);
}

function targetsOf(node, ancestors) {
  const targets = [];
  for (const ancestor of ancestors) $append(targets, ancestor.events);
  if (isInPage(node)) $append(targets, $window.state);
  return targets;
}

const OWNER = {
  listening: (state, listener) =>
    state.node.type === DOCUMENT ? $window.listening(state, listener) : share(state.node, listener),
  ancestors({ node }, type) {
    const hears = (other) => find(other.events, (listener) => listener.type === type);
    return targetsOf(node, ancestorsOf(node, hears));
  },
  knownAncestors: ({ node }) => targetsOf(node, ancestorsOf(node)),
  isLeaf: ({ node }) =>
    node.index !== undefined &&
    node.children.length === 0 &&
    !page.hasStrays &&
    $markupChildren(node.index).length === 0,
  click: ({ node }, event) => $activation.sendClick(node, event),
  escaped: ({ node }) => lose(node),
};

// Strings become text. Undefined if any of them is unknown.
function toNodes(values) {
  if ($isVague(values) || values.some((value) => $isUnknown(value) && typeof value !== "string")) return undefined;
  return values.map((value) => nodeOf(value) ?? createText(`${value}`));
}

function insertValues(parent, values, before) {
  const nodes = toNodes(values);
  if (nodes) return insert(parent, nodes, before);
  $escape(values, "any");
  lose(parent);
}

function requireNode(value) {
  if (!$isUnknown(value) && !nodeOf(value)) throw $typeError();
  return value;
}

function pick(nodes, at) {
  if (!nodes) return unknownNode();
  const node = nodes.at(at);
  return node ? node.self : null;
}

function sibling(node, list, step) {
  if (node.parent === null) return null;
  const nodes = node.parent === SOMEWHERE ? undefined : list(node.parent);
  if (!nodes?.includes(node)) return unknownNode();
  const next = nodes[nodes.indexOf(node) + step];
  return next ? next.self : null;
}

function insertBeside(node, values, step) {
  const { parent } = node;
  if (parent === SOMEWHERE) return $escape([node.self, values], "any");
  if (parent === null) return;
  const siblings = childrenOf(parent);
  insertValues(parent, values, siblings && (siblings[siblings.indexOf(node) + step] ?? null));
}

class Node extends EventTarget {
  #node;

  constructor(node) {
    super();
    this.#node = node;
    node.self = this;
    node.events = targetState(this);
    node.events.owner = OWNER;
    node.events.node = node;
  }

  static {
    nodeOf = (value) =>
      !$isUnknown(value) && typeof value === "object" && !$identical(value, null) && #node in value
        ? value.#node
        : undefined;
  }

  get nodeType() {
    return this.#node.type;
  }

  get nodeName() {
    const { type, tag } = this.#node;
    return type === ELEMENT ? tag.toUpperCase() : tag;
  }

  get isConnected() {
    return isExact(this.#node) ? isInPage(this.#node) : $unknown("boolean");
  }

  get parentNode() {
    const { parent } = this.#node;
    if (parent === SOMEWHERE || (!isExact(this.#node) && (this.#node.index === undefined || page.edited)))
      return unknownNode();
    return parent === null ? null : parent.self;
  }

  get parentElement() {
    return this.#node.parent?.type === DOCUMENT || this.#node.parent?.type === FRAGMENT ? null : this.parentNode;
  }

  get childNodes() {
    const node = this.#node;
    return liveListOf(node, "childNodes", () => childrenOf(node), $NodeList);
  }

  get children() {
    const node = this.#node;
    return liveListOf(node, "children", () => elementsOf(node));
  }

  get childElementCount() {
    return elementsOf(this.#node)?.length ?? $unknown("number");
  }

  get firstChild() {
    return pick(childrenOf(this.#node), 0);
  }

  get lastChild() {
    return pick(childrenOf(this.#node), -1);
  }

  get firstElementChild() {
    return pick(elementsOf(this.#node), 0);
  }

  get lastElementChild() {
    return pick(elementsOf(this.#node), -1);
  }

  get nextSibling() {
    return sibling(this.#node, childrenOf, 1);
  }

  get previousSibling() {
    return sibling(this.#node, childrenOf, -1);
  }

  get nextElementSibling() {
    return sibling(this.#node, elementsOf, 1);
  }

  get previousElementSibling() {
    return sibling(this.#node, elementsOf, -1);
  }

  get textContent() {
    return $tree.textOf(this.#node);
  }

  set textContent(value) {
    $tree.setText(this.#node, $identical(value, undefined) ? "" : text(value));
  }

  hasChildNodes() {
    const children = childrenOf(this.#node);
    return children ? children.length > 0 : $unknown("boolean");
  }

  contains(other) {
    const node = nodeOf(other);
    if (!node || !isExact(node)) return $identical(other, null) ? false : $unknown("boolean");
    return node === this.#node || ancestorsOf(node, (each) => each === this.#node).includes(this.#node);
  }

  appendChild(child) {
    insertValues(this.#node, [requireNode(child)], null);
    return child;
  }

  insertBefore(child, before) {
    insertValues(this.#node, [requireNode(child)], $identical(before, null) ? null : nodeOf(before));
    return child;
  }

  append(...values) {
    insertValues(this.#node, values, null);
  }

  prepend(...values) {
    const children = childrenOf(this.#node);
    insertValues(this.#node, values, children && (children[0] ?? null));
  }

  before(...values) {
    insertBeside(this.#node, values, 0);
  }

  after(...values) {
    insertBeside(this.#node, values, 1);
  }

  replaceChildren(...values) {
    const nodes = toNodes(values);
    if (nodes) $tree.replaceChildren(this.#node, nodes);
    else insertValues(this.#node, values, null);
  }

  removeChild(child) {
    const node = nodeOf(requireNode(child));
    if (node && node.parent !== this.#node && node.parent !== SOMEWHERE && isExact(node))
      throw $domException("NotFoundError");
    if (node) remove(node);
    else lose(this.#node);
    return child;
  }

  remove() {
    remove(this.#node);
  }

  cloneNode() {
    return $unknown("object");
  }

  querySelector(selector) {
    return $query.first(this.#node, selector);
  }

  querySelectorAll(selector) {
    return listOf($query.all(this.#node, selector));
  }

  getElementsByTagName(tag) {
    const node = this.#node;
    return $isUnknown(tag) ? listOf(undefined) : liveListOf(node, `<${tag}`, () => $query.all(node, tag));
  }

  getElementsByClassName(names) {
    if ($isUnknown(names)) return listOf(undefined);
    const [node, selector] = [this.#node, `.${$attributes.tokens(names).join(".")}`];
    return liveListOf(node, selector, () => $query.all(node, selector));
  }
}
$partial(Node.prototype, "DOM");
defineHandlers(Node.prototype, [
  ...["click", "dblclick", "contextmenu", "input", "change", "submit", "focus", "blur", "scroll", "load", "error"],
  ...["keydown", "keyup", "keypress", "mousedown", "mouseup", "mousemove", "mouseover", "mouseout"],
  ...["mouseenter", "mouseleave", "pointerdown", "pointerup", "pointermove", "touchstart", "touchmove", "touchend"],
  ...["wheel", "dragstart", "dragover", "drop", "ended", "animationend", "transitionend", "readystatechange"],
  ...["dragend", "copy", "paste", "reset", "toggle", "animationstart", "select", "invalid", "play", "pause", "close"],
]);

class Text extends Node {
  get data() {
    return this.textContent;
  }

  set data(value) {
    this.textContent = text(value);
  }

  get nodeValue() {
    return this.textContent;
  }

  set nodeValue(value) {
    this.textContent = value;
  }

  appendData(more) {
    this.textContent += `${more}`;
  }
}

class Document extends Node {
  get readyState() {
    return $window.readyState();
  }

  get documentElement() {
    return page.html.self;
  }

  get head() {
    return page.head.self;
  }

  get body() {
    const body = $tree.body();
    return body ? body.self : null;
  }

  get cookie() {
    return $unknown("string");
  }

  set cookie(value) {}

  get title() {
    return $attributes.get(nodeOf(this), "#title", $unknown("string"));
  }

  set title(value) {
    $tree.dataOf(nodeOf(this))["#title"] = $isUnknown(value)
      ? $unknown("string")
      : $attributes.tokens(`${value}`).join(" ");
  }

  createEvent(kind) {
    const Kind = $isUnknown(kind) ? undefined : EVENT_KINDS[lower(kind)];
    return Kind ? new Kind("") : $unknown("object");
  }

  getElementById(id) {
    return $isUnknown(id) ? unknownNode() : $query.byId(`${id}`);
  }

  createElement(tag) {
    return create(ELEMENT, $isUnknown(tag) ? $unknown("string") : lower(tag)).self;
  }

  createTextNode(value) {
    return createText(`${value}`).self;
  }

  createComment(value) {
    return createText(`${value}`, COMMENT).self;
  }

  createDocumentFragment() {
    return create(FRAGMENT, "#document-fragment").self;
  }
}

const CLASSES = { [TEXT]: Text, [COMMENT]: Text, [DOCUMENT]: Document, [FRAGMENT]: Node };

return {
  get document() {
    return $tree.documentNode().self;
  },
  $nodes: {
    Node,
    text,
    lower,
    nodeOf: (value) => nodeOf(value),
    share,
    wrap: (node) => new (CLASSES[node.type] ?? $Element)(node),
  },
};
