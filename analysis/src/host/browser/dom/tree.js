// The tree behind the DOM's interfaces. A node here is a record, and `node.self` is what the program sees.
//
// `node.data` holds its attributes, and follows the rules of the program's own data. Beside them:
// `#whole` says that `node.children` lists all of its children, and `#text` is its text if that is all it holds.

const [ELEMENT, TEXT, COMMENT, DOCUMENT, FRAGMENT] = [1, 3, 8, 9, 11];
// The parent of a node that is somewhere in the body.
const SOMEWHERE = {};

const page = {
  document: undefined,
  html: undefined,
  head: undefined,
  body: undefined,
  // The nodes of the markup by index, and those of an unseen page with the searches that found them.
  parsed: { __proto__: null },
  found: [],
  // Roots that the script has put in the page.
  added: [],
  liveLists: [],
  // The markup no longer says which elements a search finds, apart from one for an id.
  edited: false,
  // Code that is not being simulated can change the page.
  shared: false,
  willBeShared: false,
  // The program holds nodes that are not followed.
  leaked: false,
  observed: false,
  // The nodes that every run starts with have been made.
  isReady: false,
  // The page has elements that no search here can find.
  hasStrays: false,
  // The script has inserted a node elsewhere than at an end.
  isShuffled: false,
  // The element that the script has focused, if anything would hear it lose the focus.
  focused: undefined,
};

function create(type, tag, data = $userData()) {
  const node = { type, tag, data, parent: null, children: [], index: undefined, label: undefined, lost: false };
  data["#whole"] = true;
  data["#text"] = undefined;
  $nodes.wrap(node);
  return node;
}

function createText(text, type = TEXT) {
  const node = create(type, type === TEXT ? "#text" : "#comment");
  node.data["#text"] = text;
  return node;
}

function createUnseen(tag, parent) {
  const node = create(ELEMENT, tag, $partial($userData(), "DOM"));
  node.parent = parent;
  node.data["#whole"] = false;
  return node;
}

function createParsed([tag, , attributes, text]) {
  const node = create(ELEMENT, tag, attributes);
  attributes["#whole"] = text !== undefined;
  attributes["#text"] = text;
  attributes["#changed"] = undefined;
  node.id = attributes.id ?? null;
  for (const name in attributes)
    if (name[0] === "o" && name[1] === "n") $activation.setAttributeHandler(node, name, attributes[name]);
  return node;
}

function parsedAt(index) {
  if (page.parsed[index]) return page.parsed[index];
  const row = $markupAt(index);
  const node = createParsed(row);
  node.index = index;
  node.parent = row[1] === undefined ? page.document : parsedAt(row[1]);
  // Runs could not merge if each remembered what only it had asked for.
  if (page.isReady && $isSteered()) {
    page.shared = true;
    $doubtful(node.self);
  } else {
    page.parsed[index] = node;
  }
  return node;
}

function documentNode() {
  if (page.document) return page.document;
  const document = (page.document = create(DOCUMENT, "#document"));
  document.data["#whole"] = false;
  $window.adopt(document.events);
  if ($hasMarkup()) {
    page.shared = $sharesPage();
    page.html = parsedAt(0);
    page.head = parsedAt(1);
    for (const index of $markupWithIds()) parsedAt(index);
    if ($hasUsersHandler()) shareAfterThisTurn();
  } else {
    page.html = createUnseen("html", document);
    page.head = createUnseen("head", page.html);
    page.body = createUnseen("body", page.html);
  }
  page.isReady = true;
  return document;
}

function body() {
  if (page.body) return page.body;
  const [index] = $findMarkup("", "body");
  return index === undefined ? undefined : parsedAt(index);
}

function rootOf(node) {
  while (node.parent !== null && node.parent !== SOMEWHERE) node = node.parent;
  return node;
}

function isInPage(node) {
  const root = rootOf(node);
  return root === page.document || root.parent === SOMEWHERE;
}

function dataOf(node) {
  if (!$isVague(node.data) && ($isResumed() ? isInPage(node) : page.shared)) $escape(node.data, "any");
  return node.data;
}

const isExact = (node) => !$isVague(dataOf(node));

// Whether one element of an unseen page holds another is unknown, so each run decides once.
function isAbove(upper, lower) {
  const said = (outer, inner) => inner.placed?.find((fact) => fact.outer === outer)?.isAbove;
  const answer = said(upper, lower) ?? (said(lower, upper) ? false : $choose(2) === 1);
  if (said(upper, lower) === undefined) place(upper, lower, answer);
  return answer;
}

function place(outer, inner, isAbove) {
  $append((inner.placed ??= []), { outer, isAbove });
}

// From the parent outwards. Of the unseen page's elements, only those that `matter` are considered.
function ancestorsOf(node, matters) {
  const ancestors = [];
  for (let at = node; at.parent !== null;) {
    if (at.parent === SOMEWHERE) {
      const between = [];
      for (const { node: other } of page.found) {
        if (other === at || other.parent !== SOMEWHERE || !matters?.(other) || !isAbove(other, at)) continue;
        const outer = between.findIndex((each) => isAbove(each, other));
        between.splice(outer < 0 ? between.length : outer, 0, other);
      }
      for (const each of between) $append(ancestors, each);
    }
    at = at.parent === SOMEWHERE ? (body() ?? page.html) : at.parent;
    $append(ancestors, at);
  }
  return ancestors;
}

// Undefined where they are not known.
function childrenOf(node) {
  const data = dataOf(node);
  if (!$identical(data["#whole"], true)) return undefined;
  const text = data["#text"];
  if (node.type !== TEXT && node.type !== COMMENT && !$identical(text, undefined)) {
    if ($isUnknown(text)) return undefined;
    data["#text"] = undefined;
    if (text !== "") node.children[$append(node.children, createText(text))].parent = node;
  }
  return node.children;
}

function elementsOf(node) {
  if (node.index !== undefined && $identical(dataOf(node)["#changed"], undefined) && !page.edited) {
    return $markupChildren(node.index).map(parsedAt);
  }
  if ($identical(dataOf(node)["#elements"], true)) return node.children;
  return childrenOf(node)?.filter((child) => child.type === ELEMENT);
}

function textOf(node) {
  const text = dataOf(node)["#text"];
  if (!$identical(text, undefined)) return $isUnknown(text) ? $unknown("string") : text;
  const children = childrenOf(node);
  if (!children) return $unknown("string");
  let joined = "";
  for (const child of children) if (child.type !== COMMENT) joined += textOf(child);
  return joined;
}

function changed(node, record) {
  if (page.observed) $observers.record(node, record);
  if (page.liveLists.length > 0) $lists.refresh();
}

function noteNewChildren(parent) {
  const data = dataOf(parent);
  if (parent.index !== undefined) data["#changed"] = true;
  return data;
}

function unlink(node) {
  const { parent } = node;
  if (node.index !== undefined) page.edited = true;
  if (page.added.includes(node)) page.added.splice(page.added.indexOf(node), 1);
  node.parent = null;
  if (parent === null || parent === SOMEWHERE) return;
  noteNewChildren(parent);
  if (parent.children.includes(node)) parent.children.splice(parent.children.indexOf(node), 1);
}

function remove(node) {
  const { parent } = node;
  if (parent === SOMEWHERE && page.observed) $observers.releaseAll();
  unlink(node);
  if (parent !== null && parent !== SOMEWHERE) changed(parent, { type: "childList", added: [], removed: [node] });
}

function shareListeners(node) {
  for (const listener of node.events.listeners) if (!listener.inMarkup) $nodes.share(node, listener, true);
  for (const child of node.children) shareListeners(child);
}

// Takes nodes from where they are; a fragment gives up its children.
function gather(nodes) {
  const gathered = [];
  for (const node of nodes) {
    if (node.type === FRAGMENT && !childrenOf(node)) return undefined;
    for (const each of node.type === FRAGMENT ? [...node.children] : [node]) $append(gathered, each);
  }
  for (const node of gathered) remove(node);
  return gathered;
}

// `before` is a child, null for the end, or undefined for a place that is not known.
function link(parent, nodes, before) {
  const isSteered = $isSteered();
  const isListed = childrenOf(parent) !== undefined && before !== undefined && !isSteered;
  const data = noteNewChildren(parent);
  const inPage = isInPage(parent);
  if (!isListed) data["#whole"] = false;
  if (!$identical(data["#elements"], undefined)) data["#elements"] = false;
  data["#text"] = undefined;
  for (const node of nodes) {
    node.parent = parent;
    if (isSteered) page.edited = page.hasStrays = true;
    else parent.children.splice(isListed && before ? parent.children.indexOf(before) : parent.children.length, 0, node);
    if (inPage && !isSteered && node.type === ELEMENT) $append(page.added, node);
    if (before !== null) page.isShuffled = true;
    if (inPage || isSteered) shareListeners(node);
  }
}

function insert(parent, given, before) {
  for (const node of given) {
    if (node === parent || ancestorsOf(parent).includes(node)) throw $domException("HierarchyRequestError");
  }
  const added = gather(given);
  if (!added) return lose(parent);
  link(parent, added, before?.parent === parent || before === null ? before : undefined);
  if (added.length > 0) changed(parent, { type: "childList", added, removed: [] });
}

// Gives the children that it had, or undefined if they are not known.
function empty(parent) {
  const known = page.observed ? childrenOf(parent) : parent.children;
  const removed = known && [...known];
  if (parent.index !== undefined && $markupChildren(parent.index).length > 0) page.edited = true;
  for (const child of [...parent.children]) unlink(child);
  for (const index in page.edited ? page.parsed : {})
    if (page.parsed[index].parent === parent) page.parsed[index].parent = null;
  const data = noteNewChildren(parent);
  data["#whole"] = true;
  data["#text"] = undefined;
  if (!$identical(data["#elements"], undefined)) data["#elements"] = false;
  return removed;
}

function replaceChildren(parent, given) {
  const added = gather(given);
  if (!added) return lose(parent);
  const removed = empty(parent);
  link(parent, added, null);
  if (added.length > 0 || (removed ? removed.length > 0 : page.observed && $observers.mayHear(parent))) {
    changed(parent, { type: "childList", added, removed });
  }
}

function setText(node, text) {
  if (node.type === TEXT || node.type === COMMENT) {
    const oldValue = dataOf(node)["#text"];
    node.data["#text"] = text;
    return changed(node, { type: "characterData", oldValue });
  }
  if (page.observed || page.liveLists.length > 0)
    return replaceChildren(node, $identical(text, "") ? [] : [createText(text)]);
  // The text node is made only if the program asks for it.
  empty(node);
  node.data["#text"] = text;
}

function setMarkup(node, html) {
  if (!$isUnknown(html) && !html.includes("<") && !html.includes("&")) return setText(node, html);
  const rows = $isSteered() ? undefined : $parseFragment(html);
  const removed = empty(node);
  node.data["#whole"] = false;
  if (rows) {
    const made = [undefined, undefined, node];
    for (const row of rows) {
      const [element, parent] = [createParsed(row), made[row[1]]];
      element.data["#elements"] = true;
      element.parent = parent;
      $append(parent.children, element);
      $append(made, element);
      if (parent === node && isInPage(node)) $append(page.added, element);
    }
    node.data["#elements"] = true;
  } else {
    page.edited = page.hasStrays = true;
  }
  changed(node, { type: "childList", added: undefined, removed });
}

// The program can now change any node of the page without being seen to.
function leak() {
  if (page.leaked) return;
  page.leaked = page.shared = true;
  if (page.observed) $observers.releaseAll();
}

// Unseen code holds the node.
function lose(node) {
  $escape(node.data, "any");
  if (page.observed) $observers.release(node);
  page.edited = page.hasStrays = true;
  if (node.parent === null && node.type !== DOCUMENT) {
    node.parent = SOMEWHERE;
    shareListeners(node);
  }
  node.lost = true;
  for (const child of node.children) lose(child);
}

// A framework fills the node with what it likes.
function rewrite(node) {
  lose(node);
  leak();
}

function replace(old, node) {
  const { parent } = old;
  if (parent !== SOMEWHERE && parent !== null) insert(parent, [node], old);
  if (parent === SOMEWHERE) page.added[$append(page.added, node)].parent = SOMEWHERE;
  page.found = [...page.found.filter((entry) => entry.node !== old)];
  remove(old);
}

function unknownNode(type = "data") {
  leak();
  return $unknown(type);
}

function shareAfterThisTurn() {
  if (page.willBeShared || $isResumed()) return;
  page.willBeShared = true;
  $followUp("task", () => {
    page.shared = true;
  });
}

return {
  $tree: {
    ELEMENT,
    TEXT,
    COMMENT,
    DOCUMENT,
    FRAGMENT,
    SOMEWHERE,
    page,
    ancestorsOf,
    body,
    changed,
    childrenOf,
    create,
    createText,
    createUnseen,
    dataOf,
    documentNode,
    elementsOf,
    insert,
    isExact,
    isInPage,
    leak,
    lose,
    parsedAt,
    place,
    remove,
    replace,
    replaceChildren,
    rewrite,
    setMarkup,
    setText,
    shareAfterThisTurn,
    textOf,
    unknownNode,
  },
};
