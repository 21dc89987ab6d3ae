// What elements have beyond other nodes.

const { Node, lower, nodeOf, text } = $nodes;
const { dataOf, isInPage, lose } = $tree;

// Other controls adjust the value that they are given.
const isTextField = (element) =>
  $identical(nodeOf(element).tag, "input") &&
  [null, "text"].some((type) => $identical(element.getAttribute("type"), type));

class Element extends Node {
  get tagName() {
    return this.nodeName;
  }

  get classList() {
    return $attributes.classList(nodeOf(this));
  }

  get dataset() {
    return $attributes.dataset(nodeOf(this));
  }

  get style() {
    return $attributes.style(nodeOf(this));
  }

  set style(value) {
    this.setAttribute("style", $unknown("string"));
  }

  get innerHTML() {
    const known = dataOf(nodeOf(this))["#text"];
    return typeof known === "string" && !$isUnknown(known) && ![..."<>&\u00a0"].some((sign) => known.includes(sign))
      ? known
      : $unknown("string");
  }

  set innerHTML(html) {
    $tree.setMarkup(nodeOf(this), text(html));
  }

  set outerHTML(html) {
    lose(nodeOf(this));
  }

  get outerHTML() {
    return $unknown("string");
  }

  get innerText() {
    const shown = this.innerHTML;
    if ($isUnknown(shown) || !isInPage(nodeOf(this))) return shown;
    const keepsSpacing = shown === $attributes.tokens(shown).join(" ");
    return keepsSpacing && !$mentions("<style", ".css") ? shown : $unknown("string");
  }

  // A line break becomes an element.
  set innerText(value) {
    const given = text(value);
    this.textContent = !$isUnknown(given) && given.includes("\n") ? $unknown("string") : given;
  }

  // The user can change these at any time.
  get value() {
    const known = dataOf(nodeOf(this))["#value"];
    return $identical(known, undefined) || !isTextField(this) || $readyState() === undefined ? $unknown("data") : known;
  }

  set value(value) {
    dataOf(nodeOf(this))["#value"] = text(value).replaceAll("\n", "");
  }

  get checked() {
    const known = dataOf(nodeOf(this))["#checked"];
    if ($readyState() === undefined || $identical(this.getAttribute("type"), "radio")) return $unknown("boolean");
    return $identical(known, undefined) ? this.hasAttribute("checked") : known;
  }

  set checked(value) {
    dataOf(nodeOf(this))["#checked"] = !!value;
  }

  getAttribute(name) {
    return $attributes.get(nodeOf(this), lower(name));
  }

  hasAttribute(name) {
    return $attributes.has(nodeOf(this), lower(name));
  }

  setAttribute(name, value) {
    $attributes.set(nodeOf(this), lower(name), `${value}`);
  }

  removeAttribute(name) {
    $attributes.set(nodeOf(this), lower(name), null);
  }

  toggleAttribute(name, force) {
    const had = this.hasAttribute(name);
    const wanted = $identical(force, undefined) ? !had : !!force;
    if (wanted !== had) $attributes.set(nodeOf(this), lower(name), wanted ? "" : null);
    return wanted;
  }

  matches(selector) {
    return $query.isMatch(nodeOf(this), selector);
  }

  closest(selector) {
    return $query.closest(nodeOf(this), selector);
  }

  click() {
    $activation.click(nodeOf(this));
  }

  focus() {
    $activation.focus(nodeOf(this));
  }

  blur() {
    $activation.blur(nodeOf(this));
  }

  requestSubmit() {
    $activation.submit(nodeOf(this));
  }

  reset() {
    $activation.reset(nodeOf(this));
  }

  getBoundingClientRect() {
    return $unknown("object");
  }

  getContext() {
    return $unknown("data");
  }

  scrollIntoView() {}
}

const CONTROLS = "button fieldset input select textarea";
// Only these elements have the property. On others it is the program's own.
const OWNERS = {
  __proto__: null,
  name: `${CONTROLS} a details embed form frame iframe img map meta object output param slot`,
  disabled: `${CONTROLS} link optgroup option style`,
};

function lacks(element, property) {
  const { tag } = nodeOf(element);
  return property in OWNERS && !$isUnknown(tag) && !tag.includes("-") && !OWNERS[property].split(" ").includes(tag);
}

function reflect(property, name, read, write) {
  Object.defineProperty(Element.prototype, property, {
    configurable: true,
    get() {
      return lacks(this, property) ? dataOf(nodeOf(this))[`#${property}`] : read(nodeOf(this), name);
    },
    set(value) {
      if (lacks(this, property)) dataOf(nodeOf(this))[`#${property}`] = value;
      else $attributes.set(nodeOf(this), name, write(value));
    },
  });
}

const asText = (value) => `${value}`;
const asFlag = (value) => ($isUnknown(value) ? $unknown("data") : value ? "" : null);
const readText = (node, name) => $attributes.get(node, name, "");
const readUnknown = () => $unknown("data");
const readFlag = (node, name) => $attributes.has(node, name);
reflect("className", "class", readText, asText);
for (const name of ["id", "title", "lang", "name", "alt", "placeholder"]) reflect(name, name, readText, asText);
for (const name of ["disabled", "hidden", "required", "open", "readOnly"]) reflect(name, lower(name), readFlag, asFlag);
// The browser resolves or checks these, so what is read back is not what was written.
const ADJUSTED = ["href", "src", "type", "width", "height", "dir", "role", "rel", "target", "min", "max"];
for (const name of [...ADJUSTED, "tabIndex", "draggable", "contentEditable", "maxLength", "minLength", "step"])
  reflect(name, lower(name), readUnknown, asText);
for (const name of ["Label", "Hidden", "Expanded"]) reflect(`aria${name}`, `aria-${lower(name)}`, readUnknown, asText);
for (const name of ["scrollTop", "scrollLeft", "selectedIndex", "currentTime"]) {
  Object.defineProperty(Element.prototype, name, { get: () => $unknown("number"), set() {} });
}

return { $Element: Element };
