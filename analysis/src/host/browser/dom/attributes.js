// Attributes, and the views of them: `classList`, `dataset` and `style`.

const { page, changed, dataOf, lose } = $tree;

const isAbsent = (value) => $identical(value, undefined) || $identical(value, null);

function get(node, name, absent = null) {
  if ($isUnknown(name)) return $unknown("data");
  const value = dataOf(node)[name];
  return isAbsent(value) ? absent : value;
}

function has(node, name) {
  const value = get(node, name);
  return $isUnknown(value) ? value !== null : !isAbsent(value);
}

// A null value removes it.
function set(node, name, value) {
  if ($isUnknown(name)) return lose(node);
  const oldValue = get(node, name);
  const isRemoval = $identical(value, null);
  if (
    isRemoval &&
    ($identical(oldValue, null) ||
      ($isUnknown(oldValue) && page.observed && $observers.hears(node) && oldValue === null))
  )
    return;
  node.data[name] = value;
  if (name.startsWith("on")) $activation.setAttributeHandler(node, name, value);
  if (name === "id") node.id = $isSteered() ? undefined : value;
  if (node.index !== undefined && (name === "id" || name === "class" || $mentions(`[${name}`))) page.edited = true;
  if (node.index !== undefined && name === "id") page.hasStrays = true;
  changed(node, { type: "attributes", name, oldValue });
}

const tokens = (text) =>
  text
    .replaceAll("\n", " ")
    .replaceAll("\t", " ")
    .split(" ")
    .filter((token) => token !== "");

let nodeOf;

class View {
  #node;

  constructor(node) {
    this.#node = node;
  }

  static {
    nodeOf = (view) => view.#node;
  }

  [$onEscape]() {
    lose(this.#node);
  }
}

function classesOf(node, names) {
  const text = get(node, "class", "");
  return $isUnknown(text) || $isVague(names) || names.some((name) => $isUnknown(name)) ? undefined : tokens(text);
}

function editClasses(list, names, edit) {
  const node = nodeOf(list);
  const classes = classesOf(node, names);
  const edited = classes && edit(classes).filter((name, index, all) => all.indexOf(name) === index);
  if (edited?.length !== 0 || has(node, "class")) set(node, "class", edited ? edited.join(" ") : $unknown("string"));
}

class ClassList extends View {
  contains(name) {
    return classesOf(nodeOf(this), [name])?.includes(name) ?? $unknown("boolean");
  }

  add(...names) {
    editClasses(this, names, (classes) => [...classes, ...names]);
  }

  remove(...names) {
    editClasses(this, names, (classes) => classes.filter((name) => !names.includes(name)));
  }

  toggle(name, force) {
    const had = this.contains(name);
    const wanted = $identical(force, undefined) ? !had : !!force;
    const mayStay = !$identical(force, undefined) && page.observed && $observers.hears(nodeOf(this));
    if (mayStay && wanted === had) return wanted;
    if ($isUnknown(wanted)) set(nodeOf(this), "class", $unknown("string"));
    else if (wanted) this.add(name);
    else this.remove(name);
    return wanted;
  }
}
$partial(ClassList.prototype, "DOM");

function dashed(key) {
  let name = "";
  for (const letter of key) name += letter === letter.toLowerCase() ? letter : `-${letter.toLowerCase()}`;
  return name;
}

const DATASET = {
  get(view, key) {
    if (key === Symbol.toStringTag) return "DOMStringMap";
    if (typeof key !== "string" || key === "then" || key in Object.prototype) return Object.prototype[key];
    const value = get(nodeOf(view), `data-${dashed(key)}`);
    return $identical(value, null) ? undefined : value;
  },
  set(view, key, value) {
    set(nodeOf(view), `data-${dashed(key)}`, `${value}`);
    return true;
  },
  has: (view, key) => has(nodeOf(view), `data-${dashed(key)}`),
  getOwnPropertyDescriptor: () => $unknown("data"),
  deleteProperty(view, key) {
    set(nodeOf(view), `data-${dashed(key)}`, null);
    return true;
  },
  ownKeys: () => $unknown("object"),
};

// Writing the value that a property already has changes nothing.
function setStyle(node, name, value) {
  if ($isUnknown(name)) return lose(node);
  if (page.observed && $observers.hears(node)) {
    const old = dataOf(node)[`#style ${name}`];
    if ($identical(old, value) || (!$isUnknown(old) && !$isUnknown(value) && (old ?? "") === value)) return;
    node.data[`#style ${name}`] = value;
  }
  set(node, "style", $unknown("string"));
}

const STYLE = {
  get(view, key) {
    if (key === "setProperty") return (name, value) => setStyle(nodeOf(view), name, value);
    if (key === "removeProperty") return (name) => setStyle(nodeOf(view), name, "");
    if (key === "getPropertyValue") return () => $unknown("string");
    return typeof key === "string" && key !== "then" ? $unknown("string") : undefined;
  },
  set(view, key, value) {
    setStyle(nodeOf(view), dashed(key), value);
    return true;
  },
  has: () => $unknown("boolean"),
  ownKeys: () => $unknown("object"),
};

return {
  $attributes: {
    get,
    has,
    set,
    tokens,
    classList: (node) => new ClassList(node),
    dataset: (node) => new Proxy(new View(node), DATASET),
    style: (node) => new Proxy(new View(node), STYLE),
  },
};
