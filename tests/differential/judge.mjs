// Holds a predicted timeline against the lines that a real run printed.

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

/** Without a list of orders, gives each log the earliest unused print that fits it. */
function misplacement(prints, logs) {
  const order = [];
  for (const log of logs) {
    const fitting = [...prints.keys()].filter((index) => matches(prints[index], log));
    const unused = fitting.filter((index) => !order.includes(index));
    const earliest = unused.find((index) => !unused.some((other) => precedes(prints, other, index)));
    if (earliest !== undefined) order.push(earliest);
    else if (!fitting.some((index) => prints[index].repeats)) return `"${log.text}" was not predicted`;
  }
  return misnumbering(prints, order);
}

/** What the prediction leaves open that could be known, or `null`. */
export function vagueness({ prints, orders, complete, reason }, mayRace) {
  if (!complete) return `incomplete: ${reason}`;
  if (prints.some((print) => print.text === null)) return "a printed value is unknown";
  if (!orders.length) return "the orders are too many to list";
  return orders.length > 1 && !mayRace ? "a race is reported where there is none" : null;
}
