// Templates. One of plain tags, text and `{{ a.b }}` is rendered exactly; of any other, only its words are used.

const { isObject } = $reactivity;

const CONDITIONS = ["v-if", "v-for", "v-else", "<slot", "v-slot", "<template #", "v-once", "v-memo", "v-pre"];
const VOID_TAGS = ["br", "hr", "img", "input", "link", "meta"];

const LONGEST = 20_000;
const READERS = [":", "v-bind:", "v-model", "v-show", "v-text", "v-html"];
// Ends a path whose value is read but not looked into.
const SHALLOW = ".$shallow";

const splitTag = (piece) => [piece.slice(0, piece.indexOf(">")), piece.slice(piece.indexOf(">") + 1)];
const isEmpty = (tag, name) => tag.endsWith("/") || VOID_TAGS.includes(name);

const plainName = (name) => name.replaceAll("-", "").toLowerCase();
const tagsIn = (source) =>
  source.split("<").map((piece) => plainName($attributes.tokens(splitTag(piece)[0].replaceAll("/", " /"))[0] ?? ""));

const isPath = (source) => source.split(".").every((part) => $hasWord(part, part) && !"0123456789".includes(part[0]));

// Text and expressions, by turns.
function partsOf(text) {
  const [first, ...rest] = text.split("{{");
  return [
    first,
    ...rest.flatMap((piece) => [piece.slice(0, piece.indexOf("}}")).trim(), piece.slice(piece.indexOf("}}") + 2)]),
  ];
}

function withoutHandlers(source) {
  const [first, ...rest] = source.replaceAll("v-on:", "@").split(" @");
  return first + rest.map((piece) => piece.split('"').slice(2).join('"')).join("");
}

// The paths that a tag's directives read. Of a conditional tag, only the condition is sure to be.
function pathsInTag(tag, isConditional) {
  const pieces = tag.split('"');
  return pieces.flatMap((value, at) => {
    const name = at % 2 === 1 ? ($attributes.tokens(pieces[at - 1]).at(-1) ?? "") : "";
    if (name === "v-for=") return [`${value.split(" in ").at(-1).trim()}.length`];
    const isRead = isConditional
      ? name === "v-if=" && !tag.includes("v-for")
      : READERS.some((it) => name.startsWith(it));
    return isRead ? [`${value.replace("!", "").trim()}${SHALLOW}`] : [];
  });
}

// What every render reads: the paths outside conditions, loops and other components' slots.
function pathsAlwaysRead(source) {
  const isAwkward = (piece, at) => at % 2 === 1 && (piece.includes("<") || piece.includes(">"));
  const pieces = source.split('"').map((piece, at) => (isAwkward(piece, at) ? "?" : piece));
  const paths = [];
  // For each open tag, whether its content is sure to be rendered.
  const open = [true];
  for (const piece of `>${pieces.join('"')}`.split("<")) {
    const [tag, text] = splitTag(piece);
    const [name = ""] = $attributes.tokens(tag);
    const isConditional = CONDITIONS.some((sign) => `<${tag}`.includes(sign));
    if (open.at(-1) && !tag.includes("v-else")) paths.push(...pathsInTag(tag, isConditional));
    if (tag[0] === "/") {
      if (open.length > 1) open.pop();
    } else if (name !== "" && name[0] !== "!" && !isEmpty(tag, name)) {
      open.push(open.at(-1) && !isConditional && name === name.toLowerCase() && !name.includes("-"));
    }
    if (open.at(-1)) paths.push(...partsOf(text).filter((_, index) => index % 2 === 1));
  }
  return [...paths.filter(isPath)];
}

function analyse(source) {
  if ($isUnknown(source) || typeof source !== "string" || source[0] === "#") source = $fileTemplate();
  if (source === undefined)
    return { source, paths: [], isExact: false, isPlain: false, isConditional: true, isInteractive: false };
  const expressions = partsOf(source).filter((_, index) => index % 2 === 1);
  const shown = withoutHandlers(source);
  const isConditional = CONDITIONS.some((sign) => source.includes(sign));
  const isReadable = source.length <= LONGEST && !expressions.some((each) => each.includes("<"));
  const paths = isReadable ? pathsAlwaysRead(source) : [];
  const isExact =
    !isConditional &&
    expressions.every((each) => paths.includes(each)) &&
    ![" :", "\t:", "\n:", "v-"].some((sign) => shown.includes(sign));
  return {
    source,
    shown,
    tags: $mentions("component") ? [...tagsIn(source)] : [],
    paths,
    isConditional,
    isExact,
    isPlain: isExact && !["=>", "<!", "&", "<script"].some((sign) => source.includes(sign)),
    isInteractive: [" @", "v-on", "v-model"].some((sign) => source.includes(sign)),
  };
}

function valueAt(self, path) {
  let value = self;
  for (const key of path.split(".")) value = $isUnknown(value) ? $unknown() : value?.[key];
  return value;
}

function display(self, path) {
  if (path.endsWith(SHALLOW)) return valueAt(self, path.slice(0, -SHALLOW.length));
  const value = valueAt(self, path);
  if (isObject(value)) $reactivity.traverse(value);
  return $isUnknown(value) || isObject(value) ? $unknown("string") : `${value ?? ""}`;
}

function fill(self, text) {
  const filled = partsOf(text).reduce((all, part, index) => all + (index % 2 === 1 ? display(self, part) : part), "");
  // The two versions condense white space differently.
  return text.includes("\n") || text.includes("  ") || text.trim() === "" ? $unknown("string") : filled;
}

function element(tag, refs) {
  const [name] = $attributes.tokens(tag.replaceAll("/", " "));
  const node = $tree.create($tree.ELEMENT, name.toLowerCase());
  const pieces = tag.replaceAll("'", '"').split('"');
  for (let at = 0; at + 1 < pieces.length; at += 2) {
    const attribute = $attributes.tokens(pieces[at]).at(-1)?.slice(0, -1);
    if (attribute === "ref") refs[pieces[at + 1]] = node.self;
    else if (attribute === "id" || attribute === "class") $attributes.set(node, attribute, pieces[at + 1]);
  }
  return node;
}

// The one root of a plain template and its text nodes, or undefined.
function build(source, refs) {
  const [lead, ...pieces] = source.trim().split("<");
  const [roots, open, texts] = [[], [], []];
  for (const piece of pieces) {
    const [tag, text] = splitTag(piece);
    if (tag[0] === "/") {
      open.pop();
    } else {
      const node = element(tag, refs);
      if (open.length > 0) $tree.insert(open.at(-1), [node], null);
      else $append(roots, node);
      if (!isEmpty(tag, node.tag)) $append(open, node);
    }
    if (text === "") continue;
    if (open.length === 0) return undefined;
    $append(texts, { text, node: $tree.createText("") });
    $tree.insert(open.at(-1), [texts.at(-1).node], null);
  }
  return lead === "" && roots.length === 1 ? { root: roots[0], texts } : undefined;
}

// Reads what the template shows, and brings the page up to date.
function render({ self, template, view }) {
  if (!view) return template.paths.forEach((path) => display(self, path));
  for (const { text, node } of view.texts) {
    const filled = fill(self, text);
    const old = $tree.textOf(node);
    if ($isUnknown(filled) ? text.includes("{{") || old === "" : $isUnknown(old) || filled !== old)
      $tree.setText(node, filled);
  }
}

// The registered components that the template names, once for each use, in order.
function childrenIn({ tags = [] }, components) {
  const optionsOf = (tag) =>
    components
      .filter(([name]) => plainName(name) === tag)
      .slice(0, 1)
      .map(([, options]) => options);
  return components.some(([, options]) => isObject(options)) ? tags.flatMap(optionsOf) : [];
}

return { $template: { analyse, build, childrenIn, render, valueAt } };
