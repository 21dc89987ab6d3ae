// Makes an async program from a seed. Every console call has a line and a label of its own.

import { hosts } from "./hosts.mjs";
import * as language from "./language.mjs";
import { Place } from "./place.mjs";
import { Random } from "./random.mjs";
import { block, js, render } from "./tree.mjs";

const MAX_DEPTH = 4;
/** More tasks that race would give more orders than looplens lists. */
const MAX_RACING_TASKS = 4;

class Scope extends Place {
  inCallback = { isAsync: false, isGenerator: false };

  number() {
    return 1 + this.program.random.below(99);
  }

  get isSpent() {
    return this.program.fuel <= 0 || this.traits.depth >= MAX_DEPTH;
  }

  /** Whether there is room for one more compound form. */
  spend() {
    if (this.isSpent) return false;
    this.program.fuel--;
    return true;
  }

  /** Whether there is room for one more task that may race. */
  spendRace() {
    const cost = this.traits.isRepeated ? 2 : 1;
    if (this.program.races < cost) return false;
    this.program.races -= cost;
    return true;
  }

  /** The head of a loop of two turns, whose variable becomes `lastName`. */
  counter() {
    const name = (this.lastName = `i${++this.program.names}`);
    return `${name} = 0; ${name} < 2; ${name}++`;
  }

  log(value) {
    const label = `p${++this.program.names}`;
    return value ? js`console.log('${label}', String(${value}));` : js`console.log('${label}');`;
  }

  leaf(shows) {
    return block([this.log(shows)]);
  }

  /** A block that prints, does a little more, and finishes with what `ends` makes. */
  body({ shows, ends, ...traits }) {
    const inner = new Scope(this.program, { ...this.traits, ...traits, depth: this.traits.depth + 1 });
    const statements = [inner.log(shows), ...inner.statements(this.program.random.below(3))];
    const last = ends?.(inner);
    if (last) statements.push(last);
    if (last && traits.isAsync && this.oneIn(2)) statements.push(inner.log());
    return block(statements);
  }

  callback(options) {
    return this.body({ ...this.inCallback, ...options });
  }

  /** A statement that runs `callback` from some queue. */
  schedule(callback) {
    const { host, steadyTask } = this.program;
    if (this.oneIn(3)) return this.pick(host.jobs)(this, callback);
    if (steadyTask) return steadyTask(this, callback);
    return this.pick(this.spendRace() ? host.tasks : host.jobs)(this, callback);
  }

  /** A promise from the host, if there is room for one. */
  wait() {
    return this.spendRace() ? this.pick(this.program.host.waits)(this) : null;
  }

  statements(count) {
    return Array.from({ length: count }).flatMap(() => (this.spend() ? [this.statement()] : []));
  }

  statement() {
    const { host } = this.program;
    if (this.traits.isGenerator && this.oneIn(3)) return this.pick(language.generatorStatements)(this);
    if (this.traits.isAsync && this.oneIn(2)) return this.pick(language.awaitingStatements)(this);
    if (this.oneIn(8)) return this.pick(host.statements)(this);
    if (this.oneIn(8) && this.spendRace()) return this.pick(host.racingStatements)(this);
    if (this.oneIn(2)) return this.pick(language.statements)(this);
    // The queue is chosen first, so that outer tasks get their share of the races.
    const callback = js`() => `;
    const statement = this.schedule(callback);
    callback.parts.push(this.callback({}));
    return statement;
  }
}

/** `mayRace` is false for a program that has one possible order by construction. */
export function generate(hostName, seed) {
  const random = new Random(seed);
  const host = hosts[hostName];
  const [isModule, mayRace] = [random.oneIn(3), !random.oneIn(3)];
  const steadyTask = mayRace ? null : random.pick(host.steadyTasks);
  const program = { random, host, steadyTask, races: mayRace ? MAX_RACING_TASKS : 0, fuel: 0, names: 0 };
  const scope = new Scope(program, { depth: 0, isAsync: isModule && random.oneIn(2) });

  const statements = host.listeners.filter(() => random.oneIn(5)).map((listener) => listener(scope));
  for (let count = 3 + random.below(4); count > 0; count--) {
    program.fuel = 1 + random.below(6);
    statements.push(...scope.statements(1));
  }
  return { host: hostName, isModule, mayRace, tree: block([...statements, scope.log()]) };
}

export function sourceOf({ host, isModule, tree }) {
  const body = render(tree);
  const imports = Object.entries(hosts[host].imports)
    .filter(([name]) => body.includes(`${name}.`))
    .map(([name, from]) => (isModule ? `import ${name} from '${from}';` : `const ${name} = require('${from}');`));
  const prelude = language.prelude.filter(({ uses }) => uses.test(body)).map(({ code }) => code);
  return render(block([...imports, ...prelude])) + body;
}
