// Searches. Each answers undefined where the page does not decide it.

const { ELEMENT, SOMEWHERE, page, ancestorsOf, createUnseen, elementsOf, isInPage, parsedAt, place } = $tree;

const MOST_CANDIDATES = 200;

// An element is taken to keep its id.
function attributeOf(node, name) {
  if (name === "id" && node.id !== undefined) return node.id;
  return $tree.dataOf(node)[name];
}

function passes(node, [operator, name, wanted]) {
  const value = operator === "tag" ? node.tag : attributeOf(node, name);
  if ($isUnknown(value)) return undefined;
  if (value === undefined || value === null) return false;
  if (operator === "lists") return $attributes.tokens(value).includes(wanted);
  return operator === "has" || value === wanted || (operator === "tag" && wanted === "");
}

function matches(node, steps, last = steps.length - 1) {
  if (node.type !== ELEMENT) return false;
  const [isChild, tests] = steps[last];
  let isSure = true;
  for (const test of tests) {
    const result = passes(node, test);
    if (result === false) return false;
    isSure &&= result === true;
  }
  if (last === 0) return isSure || undefined;
  let mayMatch = false;
  for (let above = node.parent; above !== null; above = isChild ? null : above.parent) {
    if (above === SOMEWHERE) return undefined;
    const result = matches(above, steps, last - 1);
    if (result === true) return isSure || undefined;
    mayMatch ||= result === undefined;
  }
  return mayMatch ? undefined : false;
}

function collect(node, steps, found) {
  const result = matches(node, steps);
  if (result && !found.includes(node)) $append(found, node);
  return result !== undefined && collectBelow(node, steps, found);
}

function collectBelow(node, steps, found) {
  const elements = elementsOf(node);
  if (!elements) for (const child of node.children) collect(child, steps, found);
  return elements !== undefined && elements.every((child) => collect(child, steps, found));
}

const isInside = (node, scope) => ancestorsOf(node).includes(scope);

// The matches, and whether they are all of them, in order.
function search(scope, steps) {
  const found = [];
  if (!isInPage(scope) || (scope.index === undefined && scope !== page.document && elementsOf(scope))) {
    return { found, isWhole: collectBelow(scope, steps, found) };
  }
  const tests = steps.at(-1)[1];
  const isById = tests.some((test) => test[1] === "id");
  let isWhole = $hasMarkup() && !page.hasStrays && (isById || !page.edited) && !$sharesPage();
  // Another function may have added what the markup lacks.
  if (page.shared || $isResumed())
    isWhole &&= !$mentions(
      "createElement",
      "innerHTML",
      "insertAdjacent",
      "cloneNode",
      "classList",
      "className",
      "Attribute(",
      ".remove",
    );
  if ($hasMarkup()) {
    const [, name, word] = tests.at(-1);
    const candidates = $findMarkup(name, word);
    if (candidates.length > MOST_CANDIDATES) return { found, isWhole: false };
    for (const index of candidates) {
      const node = parsedAt(index);
      const result = isInside(node, scope) && matches(node, steps);
      if (result) $append(found, node);
      if (result === undefined) return { found, isWhole: false };
    }
  }
  const inMarkup = found.length;
  for (const node of page.added) if (isInside(node, scope) && !collect(node, steps, found)) isWhole = false;
  const isOrdered =
    found.length < 2 ||
    found.length === inMarkup ||
    (inMarkup === 0 && !page.isShuffled && found.every((node) => node.parent === found[0].parent));
  return { found, isWhole: isWhole && isOrdered };
}

const mayBeRemoved = (node) =>
  (node.lost || page.shared || $isResumed()) &&
  $mentions(".remove(", "removeChild", "replaceWith", "replaceChild", "outerHTML");

// The same search of an unseen page finds the same element, which may not be there.
function inUnseenPage(scope, selector, steps) {
  const known = page.found.find((entry) => entry.scope === scope && entry.selector === selector);
  if (known) return known.node;
  const tests = steps?.at(-1)[1] ?? [];
  const tag = tests.find((test) => test[0] === "tag" && test[2] !== "")?.[2];
  const node = createUnseen(tag ?? $unknown("string"), SOMEWHERE);
  const id = tests.find((test) => test[1] === "id" && test[0] === "is")?.[2];
  if (id !== undefined) node.id = node.data.id = id;
  node.label = selector;
  $doubtful(node.self);
  if (scope !== page.document) place(scope, node, true);
  // Runs could not merge if each remembered what only it had asked for.
  if ($isSteered()) page.shared = true;
  else $append(page.found, { scope, selector, node });
  return node;
}

function first(scope, selector, steps = $parseSelector(selector)) {
  if ($isUnknown(selector)) return $tree.unknownNode();
  if (!steps) return $hasMarkup() ? $tree.unknownNode() : inUnseenPage(scope, selector, steps).self;
  const { found, isWhole } = search(scope, steps);
  const isById = steps.at(-1)[1].some((test) => test[1] === "id");
  // What the script has put in an unseen page is taken to be what it then looks for.
  const isOwn = found.length === 1 && (isById || !page.hasStrays);
  if (found.length > 0 && (isWhole || isOwn || (found[0].index !== undefined && !page.edited))) {
    return mayBeRemoved(found[0]) ? $doubtful(found[0].self) : found[0].self;
  }
  if (isWhole) return null;
  const isUnseen = found.length === 0 && isInPage(scope) && (isById || !$hasMarkup());
  return isUnseen ? inUnseenPage(scope, selector, steps).self : $tree.unknownNode();
}

function all(scope, selector) {
  const steps = $parseSelector(selector);
  const result = steps && search(scope, steps);
  return result?.isWhole ? result.found : undefined;
}

function closest(node, selector) {
  const steps = $parseSelector(selector);
  for (let at = node; at !== null; at = at.parent) {
    const result = steps && at !== SOMEWHERE ? matches(at, steps) : undefined;
    if (result !== false) return result ? at.self : $tree.unknownNode();
  }
  return null;
}

function isMatch(node, selector) {
  const steps = $parseSelector(selector);
  return (steps && matches(node, steps)) ?? $unknown("boolean");
}

const byId = (id) => first(page.document, `#${id}`, [[false, [["is", "id", id]]]]);

function makeGlobal(id) {
  Object.defineProperty(globalThis, id, {
    configurable: true,
    get: () => byId(id) ?? undefined,
    set(value) {
      Object.defineProperty(globalThis, id, { value, writable: true, enumerable: true });
    },
  });
}

return { $query: { all, byId, closest, first, isMatch, makeGlobal } };
