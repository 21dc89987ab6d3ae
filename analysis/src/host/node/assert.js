// `assert`. An assertion that cannot be decided is treated like a call of unseen code: it fails only where the
// program would see that.

class AssertionError extends Error {
  name = "AssertionError";
  code = "ERR_ASSERTION";

  constructor(options) {
    super();
    this.message = options?.message ?? $unknown("string");
  }
}

function fail(message) {
  if (!$isUnknown(message) && message instanceof Error) throw message;
  throw $nodeError(AssertionError, "ERR_ASSERTION", message ?? $unknown("string"));
}

function check(holds, message) {
  if ($isUnknown(holds)) $riskFailure();
  else if (!holds) fail(message);
}

function isRecord(value) {
  if (Array.isArray(value)) return Object.keys(value).length === value.length;
  return Object.getPrototypeOf(value) === Object.prototype && Object.getOwnPropertySymbols(value).length === 0;
}

// True, false or unknown. Only arrays without holes and plain objects without symbols are compared.
function isDeeplyEqual(left, right, same, depth = 0) {
  if ($isVague(left) || $isVague(right) || depth > 16) return $unknown("boolean");
  if (Object(left) !== left || Object(right) !== right || left === right) return same(left, right);
  if (!isRecord(left) || !isRecord(right)) return $unknown("boolean");
  const keys = Object.keys(left);
  if (Array.isArray(left) !== Array.isArray(right) || keys.length !== Object.keys(right).length) return false;
  for (const key of keys) {
    const equal = Object.keys(right).includes(key) && isDeeplyEqual(left[key], right[key], same, depth + 1);
    if ($isUnknown(equal) || !equal) return equal;
  }
  return true;
}

const loosely = (left, right) => left == right || Object.is(left, right);
const strictly = (left, right) => Object.is(left, right);

function comparisons(same, suffix) {
  const shallow = (left, right) => ($isUnknown(left) || $isUnknown(right) ? $unknown("boolean") : same(left, right));
  const deep = (left, right) => isDeeplyEqual(left, right, same);
  const not = (test) => (left, right) => !test(left, right);
  // Node may add the values to a message.
  const asserting = (test) => (left, right, message) =>
    check(test(left, right), $isUnknown(message) || typeof message === "string" ? undefined : message);
  return {
    [suffix === "" ? "equal" : "strictEqual"]: asserting(shallow),
    [`not${suffix}Equal`]: asserting(not(shallow)),
    [`deep${suffix}Equal`]: asserting(deep),
    [`notDeep${suffix}Equal`]: asserting(not(deep)),
  };
}

function checkError(error, expected) {
  if (expected !== undefined) $unknown()(expected, error);
}

const common = {
  ...comparisons(strictly, "Strict"),
  AssertionError,
  fail,
  ok: check,
  ifError(error) {
    if ($isUnknown(error)) $riskFailure();
    else if (error !== undefined && error !== null) fail();
  },
  throws(callback, expected) {
    try {
      callback();
    } catch (error) {
      return checkError(error, expected);
    }
    // Unseen code is expected to throw here, although it usually is not.
    check($hasUnseenCode() && $unknown("boolean"));
  },
  doesNotThrow(callback, expected) {
    try {
      callback();
    } catch (error) {
      // An error other than the one named passes through.
      if (expected !== undefined && typeof expected !== "string" && $unknown("boolean")) throw error;
      fail();
    }
  },
  async rejects(subject, expected) {
    let rejected = true;
    try {
      await (!$isUnknown(subject) && typeof subject === "function" ? subject() : subject);
      rejected = $hasUnseenCode() && $unknown("boolean");
    } catch (error) {
      checkError(error, expected);
    }
    // How many microtasks Node's checks take is not modelled.
    await $unknown();
    check(rejected);
  },
};

function flavour(same) {
  const assert = (holds, message) => check(holds, message);
  return $partial(Object.assign(assert, common, comparisons(same, "")), "assert");
}

const assert = flavour(loosely);
assert.strict = flavour(strictly);

return { assert, "assert/strict": assert.strict };
