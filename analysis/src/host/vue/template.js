// Templates. One of plain tags, text and `{{ a.b }}` is rendered exactly; of any other, only its words are used.

const { isObject } = $reactivity;

const CONDITIONS = ["v-if", "v-for", "v-else", "<slot", "v-slot", "<template #", "v-once", "v-memo", "v-pre"];
const VOID_TAGS = ["br", "hr", "img", "input"];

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

function analyse(source) {
  if ($isUnknown(source) || typeof source !== "string" || source[0] === "#") source = $fileTemplate();
  if (source === undefined)
    return { source, paths: [], isExact: false, isPlain: false, isConditional: true, isInteractive: false };
  const expressions = partsOf(source).filter((_, index) => index % 2 === 1);
  const shown = withoutHandlers(source);
  const isConditional = CONDITIONS.some((sign) => source.includes(sign));
  const isExact =
    !isConditional && expressions.every(isPath) && ![" :", "\t:", "\n:", "v-"].some((sign) => shown.includes(sign));
  return {
    source,
    shown,
    paths: [...(isConditional ? [] : expressions.filter(isPath))],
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
    const [tag, text] = [piece.slice(0, piece.indexOf(">")), piece.slice(piece.indexOf(">") + 1)];
    if (tag[0] === "/") {
      open.pop();
    } else {
      const node = element(tag, refs);
      if (open.length > 0) $tree.insert(open.at(-1), [node], null);
      else $append(roots, node);
      if (!tag.endsWith("/") && !VOID_TAGS.includes(node.tag)) $append(open, node);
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
function childrenIn({ source }, components) {
  if (source === undefined || components.length === 0) return [];
  const plain = (name) => name.replaceAll("-", "").toLowerCase();
  const tags = source
    .split("<")
    .map((piece) => plain($attributes.tokens(piece.split(">")[0].replaceAll("/", " /"))[0] ?? ""));
  return tags.flatMap((tag) =>
    components
      .filter(([name]) => plain(name) === tag)
      .slice(0, 1)
      .map(([, options]) => options),
  );
}

return { $template: { analyse, build, childrenIn, render, valueAt } };
