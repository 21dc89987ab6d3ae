// MutationObserver: the first mutation queues one microtask, in which every observer with records is called.

const { page, ancestorsOf, isInPage } = $tree;
const { listOf } = $lists;

// In order of creation.
const observers = [];
const state = { queued: false };

const watches = (node) =>
  observers.some((observer) => observer.watched.some((entry) => entry.node === node && entry.options.subtree));

function entriesFor(node) {
  const ancestors = ancestorsOf(node, watches);
  const covers = (entry) => entry.node === node || (entry.options.subtree && ancestors.includes(entry.node));
  return observers.map((observer) => ({ observer, entries: observer.watched.filter(covers) }));
}

const hears = (node) => entriesFor(node).some(({ entries }) => entries.length > 0);

function take(observer) {
  const records = $listLike(observer.records, observer.many);
  observer.records = [];
  observer.many = false;
  return records;
}

function notify() {
  state.queued = false;
  for (const observer of [...observers]) {
    observer.watched = [...observer.watched.filter((entry) => !entry.isLeaving)];
    if (observer.records.length === 0) continue;
    try {
      $call(observer.callback, observer.self, take(observer), observer.self);
    } catch (error) {
      $reportError(error);
    }
  }
}

class MutationRecord {
  #change;

  constructor(node, change, keepsOldValue) {
    this.#change = change;
    this.type = change.type;
    this.target = node.self;
    this.attributeName = change.name ?? null;
    this.oldValue = keepsOldValue ? change.oldValue : null;
  }

  #nodes(which) {
    const nodes = this.#change.type === "childList" ? this.#change[which] : [];
    return nodes ? listOf(nodes) : $listLike([], true);
  }

  get addedNodes() {
    return this.#nodes("added");
  }

  get removedNodes() {
    return this.#nodes("removed");
  }
}
$partial(MutationRecord.prototype, "DOM");

function record(node, change) {
  const wants = ({ options }) =>
    options[change.type] && (change.type !== "attributes" || !options.filter || options.filter.includes(change.name));
  for (const { observer, entries } of entriesFor(node)) {
    // A node that leaves an observed subtree stays observed until the next delivery.
    for (const { options } of entries.filter((entry) => entry.options.subtree)) {
      for (const removed of change.removed ?? [])
        $append(observer.watched, { node: removed, options, isLeaving: true });
    }
    const interested = entries.filter(wants);
    if (interested.length === 0) continue;
    const keepsOldValue = interested.some(({ options }) => options.oldValues[change.type]);
    $append(observer.records, new MutationRecord(node, change, keepsOldValue));
    observer.many ||= $inMany();
    if (!state.queued) $microtask(notify);
    state.queued = true;
  }
}

const releaseObserver = (observer) => $escape(observer.callback, "any", "microtask", "MutationObserver");

// The parser adds whatever follows the running script, if only white space.
const isBeingParsed = (node) =>
  $hasMarkup() && $readyState() === "loading" && [page.document, page.html, $tree.body()].includes(node);

class MutationObserver {
  #observer;

  constructor(callback) {
    if (!$isUnknown(callback) && typeof callback !== "function") throw $typeError();
    this.#observer = { self: this, callback, watched: [], records: [], many: false };
    $append(observers, this.#observer);
  }

  observe(target, given) {
    const observer = this.#observer;
    const node = $nodes.nodeOf(target);
    if ($isUnknown(target) || $isVague(given)) return releaseObserver(observer);
    const { attributeFilter, attributeOldValue, characterDataOldValue, childList, subtree } = given ?? {};
    if ($isVague(attributeFilter)) return releaseObserver(observer);
    const attributes = given?.attributes ?? (attributeOldValue !== undefined || attributeFilter !== undefined);
    const characterData = given?.characterData ?? characterDataOldValue !== undefined;
    if (!node || !(attributes || characterData || childList)) throw $typeError();
    const oldValues = { attributes: attributeOldValue, characterData: characterDataOldValue, childList: false };
    const options = {
      attributes,
      characterData,
      childList,
      subtree,
      oldValues,
      filter: attributeFilter && [...attributeFilter],
    };
    observer.watched = [...observer.watched.filter((entry) => entry.node !== node), { node, options }];
    page.observed = true;
    if (node.lost || (page.leaked && isInPage(node))) releaseObserver(observer);
    else if (childList && isBeingParsed(node)) $escape(observer.callback, "task", "microtask", "MutationObserver");
    else if (!isInPage(node)) $scheduled(observer.callback);
    // The rest of an unseen page can change its elements too.
    else if (!$hasMarkup() || $sharesPage()) $offer(observer.callback, "MutationObserver");
  }

  disconnect() {
    this.#observer.watched = [];
    this.#observer.records = [];
  }

  takeRecords() {
    return take(this.#observer);
  }

  [$onEscape]() {
    releaseObserver(this.#observer);
  }
}

return {
  MutationObserver,
  $observers: {
    hears,
    record,
    // For a change that happens only if the node had children.
    mayHear: (node) => hears(node) && $choose(2) === 0,
    release(node) {
      for (const observer of observers) {
        const reaches = (entry) =>
          entry.node === node ||
          (entry.options.subtree && isInPage(entry.node)) ||
          ancestorsOf(entry.node).includes(node);
        if (observer.watched.some(reaches)) releaseObserver(observer);
      }
    },
    releaseAll() {
      for (const observer of observers)
        if (observer.watched.some((entry) => isInPage(entry.node))) releaseObserver(observer);
    },
  },
};
