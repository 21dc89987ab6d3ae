// Test runners. Suites are collected first; then hooks and tests run one after another, each awaited.
//
// Each test has a timeline of its own, with its `beforeEach` and `afterEach` hooks. A short file is also run whole, to
// order its tests against each other.

const MOST_TESTS_RUN_WHOLE = 8;

// `doneAt` is the parameter that takes a callback, `defers` puts off the bodies of suites until the file has run,
// `unwinds` runs after-hooks last first, and `testsFirst` runs a suite's tests before its inner suites.
// After a hook has failed, `persists` still runs every hook but `beforeEach`, and `givesUp` may skip the tests that are
// left. `cleansUp` later calls a function that a hook returns.
const JEST = { doneAt: 0, persists: true };
const MOCHA = { doneAt: 0, testsFirst: true, givesUp: true };
const VITEST = { defers: true, unwinds: true, cleansUp: true };
const NODE = { doneAt: 1, startsAtOnce: true };
// Jest and Mocha share their global names.
const EITHER = { doneAt: 0, givesUp: true };

const newSuite = (parent) => ({ parent, children: [], before: [], after: [], beforeEach: [], afterEach: [] });

const root = newSuite(undefined);
const deferredSuites = [];
// Tests, and the hooks that run once.
const entries = [];
let current = root;
let runner = EITHER;
let started = false;
let hasBegun = false;
let isSequential = true;
let isOrderLost = false;

function isFunction(value) {
  return !$isUnknown(value) && typeof value === "function";
}

// Calls a hook or a test, and then `next(failed)` at some time after it has finished.
function perform(body, next) {
  let finished = false;
  const finish = (failed) => {
    isOrderLost ||= !finished && $isBusy();
    if (!finished) $soon(() => next(failed));
    finished = true;
  };
  const fail = $plumbing((error) => {
    $overlook(error);
    finish(true);
  });
  const takesDone = body.length > runner.doneAt;
  const args = [$unknown("object"), $unknown("object")];
  if (takesDone) args[runner.doneAt] = () => finish(false);
  try {
    const result = $call(body, $unknown("object"), ...args);
    if (takesDone) return;
    if (runner.cleansUp && isFunction(result)) $escape(result, "job", "task", "cleanup");
    if (!$isUnknown(result) && typeof result?.then !== "function") return finish(false);
    $react(Promise.resolve(result), () => finish(false), fail);
  } catch (error) {
    fail(error);
  }
}

// Performs each in turn, as far as the first that fails unless it `persists`, and gives that one to `next`.
function performAll(bodies, next, persists = false, position = 0, culprit = undefined) {
  if (position === bodies.length || (culprit && !persists)) return next(culprit);
  const body = bodies[position];
  perform(body, (failed) => performAll(bodies, next, persists, position + 1, culprit ?? (failed ? body : undefined)));
}

const inTeardownOrder = (hooks) => (runner.unwinds ? [...hooks].reverse() : hooks);

function runTest(test, next, isDoomed = false) {
  let setUp = [test.body];
  let tearDown = [];
  for (let suite = test.parent; suite !== undefined; suite = suite.parent) {
    setUp = [...suite.beforeEach, ...setUp];
    tearDown = [...tearDown, ...inTeardownOrder(suite.afterEach)];
  }
  const noting = (proceed) => (failed) => {
    if (failed && failed !== test.body && runner.givesUp) isOrderLost = true;
    proceed();
  };
  const finish = () => performAll(tearDown, noting(next), runner.persists);
  performAll(isDoomed ? [] : setUp, noting(finish));
}

const isTest = (child) => child.body !== undefined;
const hasTests = (child) => isTest(child) || child.children.some(hasTests);

// Whether a test is written after an inner suite, which is where runners disagree.
function hasLateTest({ children }) {
  const isLate = (child, position) => isTest(child) && position > 0 && !isTest(children[position - 1]);
  return children.some(isLate) || children.some((child) => !isTest(child) && hasLateTest(child));
}

// The tests of a suite are doomed once a hook before it has failed.
function runSuite(suite, testsFirst, next, isDoomed = false) {
  const due = suite.children.filter(hasTests);
  const children = testsFirst ? [...due.filter(isTest), ...due.filter((child) => !isTest(child))] : [...due];
  const runFrom = (position, isDoomed) => {
    const child = isDoomed && !runner.persists ? undefined : children[position];
    const proceed = () => runFrom(position + 1, isDoomed);
    if (child === undefined) runHooks(inTeardownOrder(suite.after), next);
    else if (!isTest(child)) runSuite(child, testsFirst, proceed, isDoomed);
    else if (admit([child.body])) runTest(child, proceed, isDoomed);
  };
  runHooks(suite.before, (failed) => runFrom(0, isDoomed || failed !== undefined));
}

function runHooks(hooks, next) {
  if (hooks.length === 0 || admit(hooks)) performAll(hooks, next, runner.persists);
}

// Work that outlives its test would multiply the runs of all later ones, so those are then left unordered.
// So are those that a runner may give up on.
function admit(bodies) {
  if (isOrderLost) return void leaveUnordered();
  for (const body of bodies) $escape(body, "apart", "task");
  return true;
}

// Those that have been admitted already stay as they are.
function leaveUnordered() {
  for (const body of entries) $escape(body, "job", "task");
}

function collect(suite, body) {
  const outer = current;
  current = suite;
  try {
    // Tests that an asynchronous body adds later cannot be placed.
    if ($call(body, $unknown("object"), $unknown("object")) instanceof Promise) isSequential = false;
  } finally {
    current = outer;
  }
}

// The whole run, once the file has been read.
function run() {
  while (deferredSuites.length > 0) {
    const later = deferredSuites.splice(1);
    collect(...deferredSuites.pop());
    deferredSuites.push(...later);
  }
  hasBegun = true;
  const isShort = entries.length <= MOST_TESTS_RUN_WHOLE;
  if (!isSequential || !isShort || !hasTests(root) || !$mayRunWhole()) return leaveUnordered();
  runSuite(root, runner === EITHER ? hasLateTest(root) && $choose(2) === 1 : runner.testsFirst, () => {});
}

function enlist(flavour) {
  if (flavour !== EITHER) runner = flavour;
  if (!started) $soon(run);
  started = true;
}

// A function that joins once the run has begun, or from another timeline, is called at some later time.
function schedule(body) {
  if (hasBegun || $isInherited(root)) $escape(body, "job", "task");
  else $append(entries, body);
}

function addTest(title, body) {
  const test = { parent: current, body };
  const name = $isUnknown(title) || typeof title !== "string" ? "test" : `test "${title}"`;
  $runAs(body, name, { enter: () => runTest(test, () => {}) });
  $append(current.children, test);
  schedule(body);
}

function addSuite(title, body) {
  const suite = newSuite(current);
  $append(current.children, suite);
  if (runner.defers && !hasBegun) $append(deferredSuites, [suite, body]);
  else collect(suite, body);
}

// `describe` or `test`, with the variants that hang off them.
function declarer(flavour, add, library) {
  const declare = (sequential) => {
    return (...args) => {
      const body = args.find(isFunction);
      const hasOptions = args.some((arg) => !$isUnknown(arg) && typeof arg === "object");
      enlist(flavour);
      isSequential &&= sequential && !hasOptions && body !== undefined;
      if (body !== undefined) add(args[0], body);
      // `node:test` returns a promise of the test's end.
      return flavour === NODE ? $unknown() : undefined;
    };
  };
  const skip = (...args) => args.filter(isFunction).forEach((body) => $escape(body, "apart", "task", "skipped"));
  const each = () => {
    return (title, body) => {
      enlist(flavour);
      isSequential = false;
      $runAs(body, $isUnknown(title) ? "test" : `${add === addTest ? "test" : "describe"} "${title}"`);
      $escape(body, add === addTest ? "job" : "any", "task");
    };
  };
  const variants = { only: declare(false), concurrent: declare(false), skip, todo: skip, each };
  return $partial(Object.assign(declare(true), variants), library);
}

function hook(flavour, kind, name) {
  return (...args) => {
    const body = args.find(isFunction);
    enlist(flavour);
    if (body === undefined) return;
    if (flavour.startsAtOnce && kind === "before" && current === root) {
      isSequential = false;
      return void body($unknown("object"), $unknown("object"));
    }
    $runAs(body, name);
    $append(current[kind], body);
    if (kind.endsWith("Each")) $escape(body, "apart", "task");
    else schedule(body);
  };
}

function api(flavour, library) {
  const describe = declarer(flavour, addSuite, library);
  // Names that only one of the two has say which it is.
  const [jest, mocha] = flavour === EITHER ? [JEST, MOCHA] : [flavour, flavour];
  const members = {
    describe,
    suite: describe,
    context: declarer(mocha, addSuite, library),
    it: declarer(flavour, addTest, library),
    test: declarer(jest, addTest, library),
    before: hook(mocha, "before", "before"),
    after: hook(mocha, "after", "after"),
    beforeAll: hook(jest, "before", "beforeAll"),
    afterAll: hook(jest, "after", "afterAll"),
    beforeEach: hook(flavour, "beforeEach", "beforeEach"),
    afterEach: hook(flavour, "afterEach", "afterEach"),
  };
  return flavour === NODE ? Object.assign(members.test, members) : $partial(members, library);
}

// The getters build only the one that a file uses.
const apis = { __proto__: null };
const apiOf = (flavour, library) => (apis[library] ??= api(flavour, library));

return {
  get $testGlobals() {
    return apiOf(EITHER, ":test");
  },
  get "@jest/globals"() {
    return apiOf(JEST, "@jest/globals");
  },
  get vitest() {
    return apiOf(VITEST, "vitest");
  },
  get mocha() {
    return apiOf(MOCHA, "mocha");
  },
  get "node:test"() {
    return apiOf(NODE, "node:test");
  },
};
