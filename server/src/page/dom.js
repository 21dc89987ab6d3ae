/* exported byId, element, keepInView, setOptions */

/**
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} id
 * @returns {T}
 */
function byId(id) {
  return /** @type {T} */ (document.getElementById(id));
}

/**
 * The only way the page makes content. Strings become text nodes, so nothing in the data is ever read as markup.
 * @param {string} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 * @returns {HTMLElement}
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/**
 * Scrolls just `pane`: `scrollIntoView` would move the page around it too.
 * @param {HTMLElement} pane
 * @param {HTMLElement} row
 */
function keepInView(pane, row) {
  const top = row.offsetTop - pane.scrollTop;
  if (top < 0 || top + row.offsetHeight > pane.clientHeight) {
    pane.scrollTop = row.offsetTop - pane.clientHeight / 2;
  }
}

/**
 * Fills a labelled menu, and hides it where there is nothing to choose.
 * @param {HTMLSelectElement} menu
 * @param {string[]} labels
 * @param {number} selected
 */
function setOptions(menu, labels, selected) {
  menu.replaceChildren(...labels.map((label) => new Option(label)));
  menu.selectedIndex = selected;
  menu.labels[0].hidden = labels.length < 2;
}
