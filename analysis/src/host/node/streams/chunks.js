// The Buffers that a byte stream makes of strings: their text and size are known, and nothing else.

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

return { $chunks: { Chunk, isUtf8, isExact, from } };
