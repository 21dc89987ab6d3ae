// `fs` and `fs/promises`. Nothing is read: each operation is an I/O task whose result is unknown.

// These succeed on the script's own file.
const READS = ["readFile", "stat", "lstat", "access", "realpath", "open"];
const WITH_RESULT = [...READS, "readdir", "readlink", "mkdir", "mkdtemp", "opendir", "statfs"];
const WRITES = ["writeFile", "appendFile"];
const WITHOUT_RESULT = [...WRITES, "unlink", "rename", "copyFile", "cp", "rm", "rmdir", "truncate"];
const ON_DESCRIPTORS = ["close", "read", "write", "fstat", "fsync"];

const CHUNK_SIZE = 65536;

const promisified = Symbol.for("nodejs.util.promisify.custom");

function isSure(name, [path, option]) {
  if ($ownFileSize(path) === undefined || !READS.includes(name) || $isUnknown(option)) return false;
  return name === "open" || name === "access" ? option === undefined || option === "r" : true;
}

const lacksResult = (name) => ["access", "close", "fsync"].includes(name) || WITHOUT_RESULT.includes(name);

function resultOf(name, [, option]) {
  if (lacksResult(name)) return undefined;
  if (name === "readFile" && !$isUnknown(option) && typeof option === "string") return $unknown("string");
  return $unknown(name.endsWith("stat") || (name === "readFile" && option === undefined) ? "object" : "data");
}

// A signal can end an operation without any I/O, and a filter or an iterable is run by it.
function isBeyondModel(args) {
  const isActive = (arg) => (arg?.signal ?? arg?.next ?? arg?.pipe ?? arg?.filter) !== undefined;
  return $isVague(args) || args.some((arg) => !$isVague(arg) && typeof arg === "object" && isActive(arg));
}

const isMissing = (value) => !$isUnknown(value) && (value === undefined || value === null);

function isUnwritable(data) {
  if ($isVague(data) || typeof data === "string") return false;
  return typeof data !== "object" || data === null || Object.getPrototypeOf(data) === Object.prototype;
}

// Node 10 converts any data to a string.
const isInvalid = (name, [path, data]) =>
  isMissing(path) || (WRITES.includes(name) && $nodeVersion > 10 && isUnwritable(data));

function withCallback(name) {
  return (...args) => {
    if (isBeyondModel(args)) return void $unknown()(...args);
    const last = args[args.length - 1];
    const hasCallback = args.length > 1 && ($isUnknown(last) || typeof last === "function");
    const lacksCallback = !hasCallback && name !== "close";
    if (lacksCallback || isInvalid(name, args)) throw $nodeError(TypeError, "ERR_INVALID_ARG_TYPE");
    const callback = hasCallback ? $scheduled(args.pop()) : () => {};
    const sure = isSure(name, args);
    $task("io", () => {
      const error = sure ? null : $unknown("data");
      if (lacksResult(name)) callback(error);
      else if (name === "read" || name === "write") callback(error, $unknown("data"), $unknown("data"));
      else callback(error, sure ? resultOf(name, args) : $unknown("data"));
    });
  };
}

function withPromise(name) {
  return (...args) => {
    if (isBeyondModel(args)) return Promise.resolve($unknown()(...args));
    if (isInvalid(name, args)) return Promise.resolve($unknown());
    const { promise, resolve, reject } = $capability(Promise);
    const sure = isSure(name, args);
    const result = resultOf(name, args);
    $task("io", () => {
      const error = sure ? undefined : $riskRejection(promise);
      if (error === undefined) resolve(result);
      else reject(error);
    });
    return promise;
  };
}

function blocking(name) {
  return (...args) => {
    if (!isSure(name, args)) $riskFailure();
    return resultOf(name, args);
  };
}

const promises = {};
const fs = {
  promises,
  exists: (path, callback) => $task("io", () => callback($ownFileSize(path) !== undefined || $unknown("boolean"))),
  existsSync: (path) => $ownFileSize(path) !== undefined || $unknown("boolean"),
  createReadStream(path, options) {
    const size = $ownFileSize(path);
    if ($nodeVersion > 10 && size !== undefined && size < CHUNK_SIZE && !$isVague(options)) {
      const { encoding, ...others } = typeof options === "string" ? { encoding: options } : (options ?? {});
      if (Object.keys(others).length === 0) return $streamOwnFile(size, encoding);
    }
    return $unknownOf("fs").createReadStream(path, options);
  },
};
fs.exists[promisified] = (path) => new Promise((resolve) => fs.exists(path, resolve));
for (const name of [...WITH_RESULT, ...WITHOUT_RESULT, ...ON_DESCRIPTORS]) {
  fs[name] = withCallback(name);
  fs[name][promisified] = withPromise(name);
  if (!ON_DESCRIPTORS.includes(name)) promises[name] = fs[name][promisified];
}
for (const name of READS) fs[`${name}Sync`] = blocking(name);

return { fs: $partial(fs, "fs"), "fs/promises": $partial(promises, "fs") };
