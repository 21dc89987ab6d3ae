/* exported SourceView */

// Each group is named after its CSS class. Colour is only an aid, so this need not be a full lexer.
const TOKEN = new RegExp(
  [
    /(?<comment>\/\/.*|\/\*[^]*?(?:\*\/|$))/,
    /(?<string>"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?|`(?:\\[^]|[^`\\])*`?)/,
    /(?<number>\d[\w.]*)/,
    /(?<word>[\w$]+)/,
  ]
    .map((part) => part.source)
    .join("|"),
  "g",
);
const KEYWORDS = new Set(
  `async await break case catch class const continue default delete do else export extends false finally for from
  function if import in instanceof let new null of return static super switch this throw true try typeof undefined var
  void while yield`.split(/\s+/),
);
/** A longer source, such as a bundle, is shown without colour so that it opens at once. */
const MAX_HIGHLIGHTED = 200_000;
const MAX_BADGES = 4;

/** The numbered source, with the running line marked and each print's number beside its line. */
class SourceView {
  #pane = byId("source");
  /** @type {HTMLElement[]} */
  #rows = [];

  get lineCount() {
    return this.#rows.length;
  }

  /** @param {PageData} data */
  load({ source, highlight }) {
    const text = source.replace(/\r\n?/g, "\n").trimEnd();
    const lines = element("div", "lines");
    this.#rows = [];
    const addRow = () => {
      const number = String(this.#rows.length + 1);
      const code = element("code", "");
      const row = lines.appendChild(element("div", "row", element("span", "gutter", number), code));
      row.dataset.line = number;
      this.#rows.push(row);
      return code;
    };
    let code = addRow();
    for (const [kind, token] of highlight && text.length <= MAX_HIGHLIGHTED ? tokens(text) : [["", text]]) {
      token.split("\n").forEach((piece, index) => {
        if (index > 0) code = addRow();
        code.append(kind ? element("span", kind, piece) : piece);
      });
    }
    this.#pane.replaceChildren(lines);
  }

  /**
   * @param {Step} step
   * @param {OutputLine[]} printed
   */
  show(step, printed) {
    for (const row of this.#pane.querySelectorAll(".running, .calling")) row.className = "row";
    for (const badge of this.#pane.querySelectorAll(".badge")) badge.remove();

    for (const frame of step.stack) this.#row(frame.line)?.classList.add("calling");
    printed.forEach(({ line, queue }, index) => {
      const row = this.#row(line);
      const count = row?.querySelectorAll(".badge").length ?? 0;
      if (count > MAX_BADGES) return;
      row?.append(element("span", `badge queue-${queue}`, count < MAX_BADGES ? `#${index + 1}` : "…"));
    });
    const running = this.#row(step.line);
    if (running) {
      running.classList.add("running", `queue-${PHASES[step.phase].queue}`);
      keepInView(this.#pane, running);
    }
  }

  /** @param {number} line */
  reveal(line) {
    const row = this.#row(line);
    if (row) keepInView(this.#pane, row);
  }

  /** @param {number} line */
  point(line) {
    this.reveal(line);
    this.#row(line)?.animate({ opacity: [1, 0.3, 1] }, 400);
  }

  /** @param {number | null} line */
  #row(line) {
    return line ? this.#rows.at(line - 1) : undefined;
  }
}

/**
 * Splits `text` into pieces, each with its CSS class or none.
 * @param {string} text
 * @returns {Generator<[string, string]>}
 */
function* tokens(text) {
  let end = 0;
  for (const { 0: token, index, groups = {} } of text.matchAll(TOKEN)) {
    let kind = Object.keys(groups).find((name) => groups[name]) ?? "";
    if (kind === "word") {
      if (KEYWORDS.has(token) && text[index - 1] !== ".") kind = "keyword";
      else if (text[index + token.length] === "(") kind = "call";
      else continue;
    }
    yield ["", text.slice(end, index)];
    yield [kind, token];
    end = index + token.length;
  }
  yield ["", text.slice(end)];
}
