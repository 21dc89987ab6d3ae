//! Node's streams, modelled and out of sight.

use super::check;

#[test]
fn an_array_flows_on_a_tick_and_closes_after_the_microtasks() {
    check(
        r#"
const stream = require("stream").Readable.from(["a", "b"]);
stream.on("close", () => console.log("close")); //~ #5 nextTick
stream.on("end", () => console.log("end")); //~ #3 nextTick
stream.on("data", (item) => console.log(item)); //~ #1,2 nextTick → a, b
queueMicrotask(() => console.log("microtask")); //~ #4 microtask
"#,
    );
}

#[test]
fn a_full_writable_drains() {
    check(
        r#"
const { Writable } = require("stream");
const sink = new Writable({ highWaterMark: 2, write: (chunk, encoding, done) => setImmediate(done) });
sink.on("drain", () => console.log("drain")); //~ #2 immediate
console.log(sink.write("a"), sink.write("b")); //~ #1 sync → true false
"#,
    );
}

#[test]
fn a_pipeline_calls_back_after_its_last_write() {
    check(
        r#"
const { Readable, Transform, Writable, pipeline } = require("stream");
const shout = new Transform({ transform: (chunk, encoding, done) => done(null, `${chunk}!`) });
const sink = new Writable({
  write(chunk, encoding, done) {
    console.log(chunk.toString()); //~ #1,2 nextTick → a!, b!
    done();
  },
});
pipeline(Readable.from(["a", "b"]), shout, sink, (error) => console.log(error)); //~ #3 nextTick → undefined
setImmediate(() => console.log("immediate")); //~ #4 immediate
"#,
    );
}

#[test]
fn a_stream_of_unknown_length_ends_after_its_data() {
    check(
        r#"
require("fs").createReadStream("rows.csv").pipe(require("csv-parser")())
  .on("end", () => console.log("end")) //~ #3? io
  .on("data", () => console.log("row")); //~ #2?+ io
console.log("piped"); //~ #1 sync
"#,
    );
}

#[test]
fn a_stream_piped_into_an_unseen_one_is_not_guessed() {
    check(
        r#"
const stream = require("stream").Readable.from(["a", "b"]);
stream.on("data", () => console.log("data"));
stream.pipe(require("slow-sink")());
console.log("piped"); //~ #1 sync
"#,
    );
}

#[test]
fn a_running_stream_that_unseen_code_gets_is_undecided() {
    check(
        r#"
const stream = new (require("stream").PassThrough)();
console.log(stream.write("a")); //~ #1 sync → true
require("library").consume(stream);
console.log("shared"); //~ #?
"#,
    );
}

#[test]
fn a_stream_has_none_of_its_subclasss_members_until_they_are_set() {
    check(
        r#"
class Counter extends require("stream").Readable {
  _read() {
    this.count = (this.count ?? 0) + 1;
    this.push(this.count > 2 ? null : Buffer.from(`${this.count}`, "ascii"));
  }
}
new Counter().toArray().then((chunks) => {
  console.log(Buffer.concat(chunks), Buffer.isBuffer(chunks[0])); //~ #1 microtask → <Buffer 31 32> true
});
"#,
    );
}
