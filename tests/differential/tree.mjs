// Programs as trees of source text, so that they can be cut down and stay well formed.

/** A template tag. Its holes take text, numbers and other trees, and its own line breaks count as spaces. */
export function js(strings, ...holes) {
  const texts = strings.map((text) => text.replace(/\n */g, " "));
  return { kind: "code", parts: texts.flatMap((text, index) => (index ? [holes[index - 1], text] : [text])) };
}

export const block = (statements) => ({ kind: "block", parts: statements });

/** An expression that a settled promise can stand in for. */
export const promise = (expression) => ({ kind: "promise", parts: [expression] });

const isTree = (part) => typeof part === "object";

function inline(part) {
  if (!isTree(part)) return String(part);
  if (part.kind !== "block") return part.parts.map(inline).join("");
  return `{\n${render(part).replace(/^(?=.)/gm, "  ")}}`;
}

/** The statements of a block, one a line. */
export function render(statements) {
  return statements.parts.map((statement) => `${inline(statement)}\n`).join("");
}

function* outermostBlocks(part) {
  if (!isTree(part)) return;
  if (part.kind === "block") yield part;
  else for (const inner of part.parts) yield* outermostBlocks(inner);
}

/** Every tree that is one cut smaller, the largest cuts first. */
export function* reductions(tree) {
  if (!isTree(tree)) return;
  const replacing = (index, ...parts) => ({ ...tree, parts: tree.parts.toSpliced(index, 1, ...parts) });
  if (tree.kind === "promise") yield "Promise.resolve(0)";
  if (tree.kind === "block") {
    for (const index of tree.parts.keys()) yield replacing(index);
    for (const [index, statement] of tree.parts.entries()) {
      for (const body of outermostBlocks(statement)) yield replacing(index, ...body.parts);
    }
  }
  for (const [index, part] of tree.parts.entries()) {
    for (const smaller of reductions(part)) yield replacing(index, smaller);
  }
}

/** The smallest tree found for which `stillFails` holds, asking it at most `attempts` times. */
export async function shrink(tree, stillFails, attempts) {
  let skipped = 0;
  for (let attempt = 0; attempt < attempts; attempt++) {
    const candidate = [...reductions(tree)][skipped];
    if (!candidate) break;
    if (await stillFails(candidate)) tree = candidate;
    else skipped++;
  }
  return tree;
}
