async function greet(name) {
  console.log(`你好, ${name} 😀`);
  await null;
  console.log("resumed");
}
for (var i = 0; i < 2; i++) setTimeout(() => console.log(i), 5);
greet("world").then(console.log);
