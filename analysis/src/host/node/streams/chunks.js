// The Buffers that a byte stream makes of strings: their text and size are known, and nothing else.

const MOST_SHOWN = 50;

class Chunk {
  #text;
  #size;

  constructor(text, size) {
    this.#text = text;
    this.#size = size;
  }

  static isChunk(value) {
    return !$isUnknown(value) && Object(value) === value && #size in value;
  }

  get length() {
    return this.#size;
  }

  toString(...args) {
    const isPlain = args.length === 0 || (args.length === 1 && isUtf8(args[0]));
    return isPlain && !$hasElements(this) ? this.#text : $unknown("string");
  }

  [Symbol.for("nodejs.util.inspect.custom")]() {
    const text = this.toString();
    if ($isUnknown(text) || text.length !== this.#size || this.#size > MOST_SHOWN) return $unknown("string");
    return `<Buffer ${[...text].map((letter) => letter.charCodeAt(0).toString(16).padStart(2, "0")).join(" ")}>`;
  }

  [$onEscape]() {
    this.#text = $unknown("string");
  }

  [Symbol.iterator]() {
    return $unknown("object")[Symbol.iterator]();
  }

  toJSON() {
    return $unknown("object");
  }
}

$partial(Chunk.prototype, "Buffer");

function isUtf8(encoding) {
  return !$isUnknown(encoding) && (encoding === "utf8" || encoding === "utf-8");
}

// Whether a byte stream can be followed exactly once it holds this.
function isExact(value, encoding) {
  if (Chunk.isChunk(value)) return true;
  return !$isUnknown(value) && typeof value === "string" && (typeof encoding !== "string" || isUtf8(encoding));
}

function from(value) {
  return typeof value === "string" ? new Chunk(value, $byteLength(value)) : value;
}

function join(chunks) {
  const text = chunks.reduce((all, chunk) => all + chunk.toString(), "");
  return new Chunk(
    text,
    chunks.reduce((size, chunk) => size + chunk.length, 0),
  );
}

function isPlainText(text, encoding) {
  if ($isUnknown(text) || $isUnknown(encoding) || typeof text !== "string") return false;
  return encoding === undefined || isUtf8(encoding) || (encoding === "ascii" && $byteLength(text) === text.length);
}

// The functions of `Buffer`. Each gives undefined where it has no exact answer.
const statics = {
  from: (text, encoding) => (isPlainText(text, encoding) ? from(text) : undefined),
  byteLength: (text, encoding) => (isPlainText(text, encoding) ? $byteLength(text) : undefined),
  isBuffer: (value) => (Chunk.isChunk(value) ? true : $isUnknown(value) || Object(value) === value ? undefined : false),
  concat(chunks, size) {
    const isWhole = !$isVague(chunks) && $identical(size, undefined) && Array.isArray(chunks);
    return isWhole && chunks.every(Chunk.isChunk) ? join(chunks) : undefined;
  },
};

return { $chunks: { Chunk, isUtf8, isExact, from }, $Buffer: statics };
