// Holds a predicted timeline against the lines that a real run printed.

/** An output that fits in more ways than this so far is let pass. */
const MAX_ATTEMPTS = 2000;

const isSettled = (print) => print.first === print.last && !print.maybe && !print.repeats;

/** Each printed line with the source line of its call, found by its label. */
function locate(output, source) {
  const lines = source.split("\n");
  return output.map((text) => ({
    text,
    line: 1 + lines.findIndex((line) => line.includes(`'${text.split(" ")[0]}'`)),
  }));
}

const matches = (print, log) => print.line === log.line && (print.text === null || print.text === log.text);

function precedes(prints, a, b) {
  return prints[a].last < prints[b].first || prints[b].after.includes(a);
}

/** Why the output breaks the prediction, or `null` if it does not. */
export function contradiction({ prints, orders, complete }, output, source) {
  const logs = locate(output, source);
  for (const [place, print] of prints.entries()) {
    if (!isSettled(print)) break;
    if (print.first !== place + 1 || place >= logs.length || !matches(print, logs[place])) {
      return `#${print.first} is said to be "${print.text}", but was "${output[place] ?? "nothing"}"`;
    }
  }
  if (!complete) return null;
  const isOutput = (order) =>
    order.length === logs.length && order.every((index, at) => matches(prints[index], logs[at]));
  const listed = orders.find(isOutput);
  if (orders.length && !listed) return `the output is not among the ${orders.length} predicted`;
  return listed ? misnumbering(prints, listed) : misplacement(prints, logs);
}

function misnumbering(prints, order) {
  for (const [place, index] of order.entries()) {
    const overtaken = order.slice(place + 1).find((later) => precedes(prints, later, index));
    if (overtaken !== undefined) return `line ${prints[index].line} came before line ${prints[overtaken].line}`;
  }
  const missing = prints.find((print, index) => !print.maybe && !order.includes(index));
  return missing ? `line ${missing.line} is said to print in every run, but did not` : null;
}

/** Without a list of orders, looks for any way to give each log a print. Reports the attempt that came furthest. */
function misplacement(prints, logs) {
  let attempts = [[]];
  for (const log of logs) {
    const fitting = [...prints.keys()].filter((index) => matches(prints[index], log));
    const extend = (order) =>
      fitting.flatMap((index) => (!order.includes(index) ? [[...order, index]] : prints[index].repeats ? [order] : []));
    const extended = attempts.flatMap(extend);
    if (!extended.length) return `"${log.text}" was not predicted${fitting.length ? " so often" : ""}`;
    const isInOrder = (order) => !order.some((earlier) => precedes(prints, order.at(-1), earlier));
    const viable = extended.filter(isInOrder);
    if (!viable.length) return misnumbering(prints, extended[0]);
    const distinct = new Map(viable.map((order) => [order.toSorted().join(), order]));
    attempts = [...distinct.values()];
    if (attempts.length > MAX_ATTEMPTS) return null;
  }
  return attempts.some((order) => !misnumbering(prints, order)) ? null : misnumbering(prints, attempts[0]);
}

/** What the prediction leaves open that could be known, or `null`. */
export function vagueness({ prints, orders, complete, reason }, mayRace) {
  if (!complete) return `incomplete: ${reason}`;
  if (prints.some((print) => print.text === null)) return "a printed value is unknown";
  if (!orders.length) return "the orders are too many to list";
  return orders.length > 1 && !mayRace ? "a race is reported where there is none" : null;
}
