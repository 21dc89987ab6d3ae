// NodeList and HTMLCollection. A live one is filled again after each change to the tree.

const { page, leak } = $tree;
const { forEach, keys, values, entries } = Array.prototype;

// Of unknown length if `nodes` is undefined.
function arrayOf(nodes) {
  return nodes
    ? $listLike(
        nodes.map((node) => node.self),
        false,
      )
    : $listLike([], true);
}

// A page that extends these prototypes does so to use its lists as arrays.
function asList(array, prototype) {
  if (!$mentions("NodeList.prototype", "HTMLCollection.prototype")) return $inheriting(array, prototype);
  return $isVague(array) ? array : Object.defineProperty(array, "item", { value: item });
}

function listOf(nodes, prototype = $NodeList) {
  if (!nodes) leak();
  return asList(arrayOf(nodes), prototype);
}

function liveListOf(owner, key, compute, prototype = $HTMLCollection) {
  const known = page.liveLists.find((live) => live.owner === owner && live.key === key);
  if (known) return known.list;
  const list = listOf($isSteered() ? undefined : compute(), prototype);
  if (!$isVague(list)) $append(page.liveLists, { owner, key, list, compute });
  return list;
}

function refresh() {
  const lists = page.liveLists;
  page.liveLists = [];
  for (const live of lists) {
    const nodes = $isVague(live.list) ? undefined : live.compute();
    if (nodes) {
      live.list.length = 0;
      for (const node of nodes) $append(live.list, node.self);
      $append(page.liveLists, live);
    } else {
      $escape(live.list, "any");
      leak();
    }
  }
}

function item(index) {
  return this[index] ?? null;
}

return { item, forEach, keys, values, entries, $lists: { listOf, liveListOf, refresh } };
