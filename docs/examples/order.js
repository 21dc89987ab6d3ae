async function load() {
  console.log("load starts");
  await Promise.resolve();
  console.log("load resumes");
}

setTimeout(() => console.log("timeout"), 0);
Promise.resolve().then(() => console.log("then"));
process.nextTick(() => console.log("tick"));
load();
console.log("script ends");
