//! A small LSP client.

use std::io::{BufRead, BufReader, Read, Write};
use std::ops::Range;
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use crate::buffer::Buffer;

/// Turns a hang into a failure. No test depends on its length.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Client {
    pub server: Child,
    /// The reply to `workspace/configuration`.
    pub settings: Value,
    /// What has arrived and no test has yet waited for.
    pub unread: Vec<Value>,
    incoming: Receiver<Value>,
    next_id: u64,
    counts_bytes: bool,
}

impl Client {
    pub fn spawn() -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_looplens"));
        let mut server = command.args(["lsp", "--stdio"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, incoming) = mpsc::channel();
        thread::spawn(move || {
            std::iter::from_fn(|| read_message(&mut output)).try_for_each(|message| sender.send(message))
        });
        Self { server, settings: Value::Null, unread: Vec::new(), incoming, next_id: 0, counts_bytes: false }
    }

    pub fn start() -> Self {
        Self::start_with(json!({}))
    }

    pub fn start_with(params: Value) -> Self {
        let mut client = Self::spawn();
        client.initialize(params);
        client
    }

    pub fn start_in(encoding: &str) -> Self {
        let client = Self::start_with(json!({ "capabilities": { "general": { "positionEncodings": [encoding] } } }));
        assert_eq!(client.counts_bytes, encoding == "utf-8");
        client
    }

    pub fn initialize(&mut self, mut params: Value) {
        params.as_object_mut().unwrap().entry("capabilities").or_insert(json!({}));
        self.counts_bytes = self.request("initialize", params)["capabilities"]["positionEncoding"] == "utf-8";
        self.notify("initialized", json!({}));
    }

    pub fn send_raw(&mut self, body: &str) {
        let frame = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        self.server.stdin.as_mut().unwrap().write_all(frame.as_bytes()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send_raw(&json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string());
    }

    pub fn ask(&mut self, method: &str, params: Value) -> u64 {
        self.next_id += 1;
        self.send_raw(&json!({ "jsonrpc": "2.0", "id": self.next_id, "method": method, "params": params }).to_string());
        self.next_id
    }

    pub fn response(&mut self, id: u64) -> Value {
        self.wait_for(|message| message["id"] == id && message.get("method").is_none())
    }

    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.ask(method, params);
        let response = self.response(id);
        response.get("result").unwrap_or_else(|| panic!("{method} failed: {response}")).clone()
    }

    pub fn error_of(&mut self, method: &str, params: Value) -> Value {
        let id = self.ask(method, params);
        self.response(id)["error"].take()
    }

    pub fn wait_for(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        if let Some(index) = self.unread.iter().position(&is_wanted) {
            return self.unread.remove(index);
        }
        loop {
            let message = self.incoming.recv_timeout(PATIENCE).expect("the server is silent or gone");
            if let (Some(id), Some(method)) = (message.get("id"), message.get("method")) {
                let result = if method == "workspace/configuration" { json!([self.settings]) } else { Value::Null };
                self.send_raw(&json!({ "jsonrpc": "2.0", "id": id, "result": result }).to_string());
            }
            if is_wanted(&message) {
                return message;
            }
            self.unread.push(message);
        }
    }

    /// The parameters of the server's next call of `method`.
    pub fn called(&mut self, method: &str) -> Value {
        self.wait_for(|message| message["method"] == method)["params"].take()
    }

    pub fn open(&mut self, text: &str) -> Buffer {
        self.next_id += 1;
        self.open_as(&format!("untitled:Untitled-{}", self.next_id), "javascript", text)
    }

    pub fn open_as(&mut self, uri: &str, language: &str, text: &str) -> Buffer {
        let document = json!({ "uri": uri, "languageId": language, "version": 1, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
        Buffer { uri: uri.to_owned(), version: 1, text: text.to_owned(), counts_bytes: self.counts_bytes }
    }

    pub fn close(&mut self, buffer: &Buffer) {
        self.notify("textDocument/didClose", buffer.id());
    }

    /// Each edit applies to the text that the one before it left.
    pub fn edit_all(&mut self, buffer: &mut Buffer, edits: &[(Range<usize>, &str)]) {
        let mut changes = Vec::new();
        for (range, text) in edits {
            changes.push(json!({ "range": buffer.range(range.clone()), "text": text }));
            buffer.text.replace_range(range.clone(), text);
        }
        self.send_changes(buffer, changes.into());
    }

    pub fn replace(&mut self, buffer: &mut Buffer, old: &str, new: &str) {
        self.edit_all(buffer, &[(buffer.find(old), new)]);
    }

    pub fn send_changes(&mut self, buffer: &mut Buffer, changes: Value) {
        buffer.version += 1;
        let document = json!({ "uri": buffer.uri, "version": buffer.version });
        self.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": changes }));
    }

    pub fn configure(&mut self, settings: Value) {
        self.notify("workspace/didChangeConfiguration", json!({ "settings": { "looplens": settings } }));
    }

    pub fn ask_hints(&mut self, buffer: &Buffer, range: Range<usize>) -> u64 {
        let params = json!({ "textDocument": { "uri": buffer.uri }, "range": buffer.range(range) });
        self.ask("textDocument/inlayHint", params)
    }

    pub fn hints(&mut self, buffer: &Buffer) -> Value {
        let id = self.ask_hints(buffer, 0..buffer.text.len());
        self.response(id)["result"].take()
    }

    /// The buffer's text with its hints in place.
    pub fn shown(&mut self, buffer: &Buffer) -> String {
        buffer.show(&self.hints(buffer))
    }

    pub fn hover(&mut self, buffer: &Buffer, part: &str) -> Value {
        let position = buffer.position(buffer.find(part).start);
        self.request("textDocument/hover", json!({ "textDocument": { "uri": buffer.uri }, "position": position }))
    }

    /// The next diagnostics for the buffer's current version.
    pub fn diagnostics(&mut self, buffer: &Buffer) -> Vec<Value> {
        let published = self.wait_for(|message| {
            message["method"] == "textDocument/publishDiagnostics"
                && message["params"]["uri"] == buffer.uri
                && message["params"]["version"] == buffer.version
        });
        published["params"]["diagnostics"].as_array().unwrap().clone()
    }

    /// Sends `exit` and keeps standard input open, as editors do.
    pub fn exit(&mut self) -> Option<i32> {
        self.notify("exit", Value::Null);
        let _input = self.server.stdin.take();
        self.exit_status()
    }

    pub fn exit_status(&mut self) -> Option<i32> {
        while let Ok(message) = self.incoming.recv_timeout(PATIENCE) {
            self.unread.push(message);
        }
        assert_eq!(self.incoming.try_recv(), Err(mpsc::TryRecvError::Disconnected), "the server lives on");
        self.server.wait().unwrap().code()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

pub fn file_uri(path: &Path) -> String {
    url::Url::from_file_path(path).unwrap().into()
}

fn read_message(output: &mut BufReader<ChildStdout>) -> Option<Value> {
    let header = output.lines().next()?.ok()?;
    let mut body = vec![0; header.strip_prefix("Content-Length: ")?.parse::<usize>().ok()? + "\r\n".len()];
    output.read_exact(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}
