// Makes, from a seed, a module whose top level or exported `main` works on unknown data with an unseen library.

import { Place } from "../place.mjs";
import { Random } from "../random.mjs";
import { block, js, render } from "../tree.mjs";
import { awaitingStatements, statements, test, variables } from "./forms.mjs";

const MAX_DEPTH = 3;

class Scope extends Place {
  /** Whether there is room for one more compound form. */
  spend() {
    return this.traits.depth < MAX_DEPTH && this.program.fuel-- > 0;
  }

  variable() {
    return this.pick(this.program.variables);
  }

  newName(stem) {
    return `${stem}${++this.program.names}`;
  }

  log() {
    return `console.log('${this.newName("p")}'${this.oneIn(5) ? `, String(${this.variable().shown})` : ""});`;
  }

  exit() {
    return this.pick([...(this.traits.inLoop ? ["break;", "continue;"] : []), this.traits.inFunction ? "return;" : ""]);
  }

  statement() {
    if (this.traits.isAsync && this.oneIn(3))
      return this.pick(awaitingStatements.slice(0, this.spend() ? undefined : 1))(this);
    if (this.oneIn(2) && this.spend()) return this.pick(statements)(this);
    if (this.oneIn(2)) return this.pick(this.variable().changes);
    return this.oneIn(2) ? this.log() : js`if (${test(this)}) ${this.log()}`;
  }

  statements(count) {
    return Array.from({ length: count }, () => this.statement());
  }

  /** A block that finishes with what `ends` makes. */
  body(ends, traits) {
    const inner = new Scope(this.program, { ...this.traits, ...traits, depth: this.traits.depth + 1 });
    const made = inner.statements(1 + this.program.random.below(3));
    if (this.oneIn(2)) made.splice(this.program.random.below(made.length + 1), 0, inner.log());
    return block(ends ? [...made, ends(inner)] : made);
  }

  loop() {
    return this.body(undefined, { inLoop: true });
  }

  callback(ends, traits) {
    return this.body(ends, { isAsync: false, inLoop: false, inFunction: true, ...traits });
  }

  asyncCallback(ends) {
    return this.callback(ends, { isAsync: true });
  }
}

/** `entry` is the function whose timeline is judged, or `null` for the top level. */
export function generate(seed) {
  const random = new Random(seed);
  const entry = random.oneIn(3) ? null : "main";
  const used = [...new Set([random.pick(variables), random.pick(variables)])].slice(random.below(2) ? 0 : -1);
  const program = { random, variables: used, fuel: 1 + random.below(4), names: 0 };
  const scope = new Scope(program, { depth: 0, isAsync: true, inFunction: entry !== null });
  const body = [];
  while (program.fuel > 0) body.push(scope.statement());
  body.push(js`if (${test(scope)}) ${scope.log()}`, scope.log());
  const shared = entry ? used.filter(() => random.oneIn(3)) : [];
  const disturbance = shared.map(({ changes }) => random.pick(changes)).join(" ");
  return { host: "node", isModule: true, entry, shared, disturbance, tree: block(body) };
}

export function sourceOf({ entry, shared, disturbance, tree }) {
  const hooks = [
    { name: "hook", declaration: "let hook = () => {};" },
    { name: "hooks", declaration: "const hooks = [];" },
  ];
  const text = render(tree) + disturbance;
  const declare = (all) => all.filter(({ name }) => RegExp(`\\b${name}\\b`).test(text)).map((each) => each.declaration);
  const local = [...variables.filter((variable) => !shared.includes(variable)), ...hooks];
  const body = ["const item = input.first;", ...declare(local), ...tree.parts];
  const rest = entry
    ? [
        ...declare(shared),
        `export function disturb(item) { ${disturbance} }`,
        js`export async function ${entry}(input) ${block(body)}`,
      ]
    : ["const input = lib.input;", ...body];
  return render(block(["import lib from 'lib';", ...rest]));
}
