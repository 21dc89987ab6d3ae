//! Carries messages between the client and tower-lsp's service.
//!
//! tower-lsp's own loop starts handlers out of order, ends at the first message that it cannot decode, dies of a
//! handler's panic and outlives `exit`. This one does none of those.

use std::borrow::Cow;
use std::io;
use std::panic::AssertUnwindSafe;
use std::process::ExitCode;
use std::time::Duration;

use futures::{FutureExt, SinkExt, StreamExt};
use serde::Serialize;
use serde_json::{Map, Value};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tower::Service;
use tower_lsp::jsonrpc::{Error, Id, Request, Response};
use tower_lsp::{ClientSocket, LspService};

use super::backend::Backend;
use super::stdio::{Input, Output};

/// How long answers that are under way may delay the end of the process.
const FAREWELL: Duration = Duration::from_millis(500);

enum Message {
    Request(Request),
    Response(Response),
}

#[derive(Clone)]
struct Outbox(UnboundedSender<Vec<u8>>);

/// Serves until `exit`, or until the client is gone. Succeeds only after a `shutdown`.
pub async fn serve(input: Input, output: Output, mut service: LspService<Backend>, socket: ClientSocket) -> ExitCode {
    let (sender, frames) = unbounded_channel();
    let outbox = Outbox(sender);
    let writer = tokio::spawn(write_frames(output, frames));
    let (to_client, mut from_client) = socket.split();
    let forwarder = tokio::spawn(to_client.for_each({
        let outbox = outbox.clone();
        move |request| {
            outbox.send(&request);
            std::future::ready(())
        }
    }));

    let mut input = BufReader::with_capacity(64 * 1024, input);
    let mut code = ExitCode::FAILURE;
    while !writer.is_finished()
        && let Ok(Some(body)) = read_frame(&mut input).await
    {
        match decode(&body) {
            Ok(Message::Request(request)) if request.method() == "exit" => break,
            Ok(Message::Request(request)) => {
                if request.method() == "shutdown" {
                    code = ExitCode::SUCCESS;
                }
                dispatch(&mut service, request, &outbox);
            }
            Ok(Message::Response(response)) => drop(from_client.send(response).await),
            Err(error) => outbox.send(&Response::from_error(Id::Null, error)),
        }
    }

    forwarder.abort();
    drop(outbox);
    let _ = tokio::time::timeout(FAREWELL, writer).await;
    code
}

/// Runs a handler up to its first wait before the next message is read, so each sees exactly the edits before it.
fn dispatch(service: &mut LspService<Backend>, request: Request, outbox: &Outbox) {
    let id = request.id().cloned();
    let handler = AssertUnwindSafe(service.call(request)).catch_unwind();
    let outbox = outbox.clone();
    let mut answer = Box::pin(async move {
        let response = match handler.await {
            Ok(response) => response.ok().flatten(),
            Err(_panic) => id.map(|id| Response::from_error(id, Error::internal_error())),
        };
        if let Some(response) = response {
            outbox.send(&response);
        }
    });
    if (&mut answer).now_or_never().is_none() {
        tokio::spawn(answer);
    }
}

async fn read_frame(input: &mut BufReader<Input>) -> io::Result<Option<Vec<u8>>> {
    let mut length = None;
    let mut line = Vec::new();
    loop {
        line.clear();
        if input.read_until(b'\n', &mut line).await? == 0 {
            return Ok(None);
        }
        let header = String::from_utf8_lossy(line.trim_ascii());
        match (header.split_once(':'), length) {
            (Some((name, value)), _) if name.eq_ignore_ascii_case("content-length") => {
                length = value.trim().parse::<usize>().ok();
            }
            (None, Some(length)) if header.is_empty() => {
                let mut body = Vec::with_capacity(length.min(1 << 20));
                input.take(length as u64).read_to_end(&mut body).await?;
                return Ok((body.len() == length).then_some(body));
            }
            _ => {}
        }
    }
}

fn decode(body: &[u8]) -> Result<Message, Error> {
    let json = serde_json::from_slice(body)
        .or_else(|_| serde_json::from_str(&replace_lone_surrogates(String::from_utf8_lossy(body))))
        .map_err(|_| Error::parse_error())?;
    let mut fields: Map<String, Value> = match json {
        Value::Object(fields) => fields,
        _ => return Err(Error::invalid_request()),
    };
    let Some(Value::String(method)) = fields.remove("method") else {
        return serde_json::from_value(fields.into()).map(Message::Response).map_err(|_| Error::invalid_request());
    };
    let mut request = Request::build(method.clone());
    if let Some(id) = fields.remove("id") {
        request = request.id(serde_json::from_value::<Id>(id).map_err(|_| Error::invalid_request())?);
    }
    // Clients send `null` or `{}` for "none", and tower-lsp refuses both.
    if let Some(params) = fields.remove("params").filter(|params| !params.is_null() && method != "shutdown") {
        request = request.params(params);
    }
    Ok(Message::Request(request.finish()))
}

/// A buffer in VS Code can hold half of a surrogate pair, and a Rust string cannot. U+FFFD is as long in UTF-16.
fn replace_lone_surrogates(json: Cow<'_, str>) -> String {
    let mut json = json.into_owned();
    let unit_at = |json: &str, at: usize| u16::from_str_radix(json.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let mut next = 0;
    while let Some(at) = json.get(next..).and_then(|rest| rest.find('\\')).map(|found| next + found) {
        next = at + 2;
        match (unit_at(&json, at), unit_at(&json, at + 6)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => next = at + 12,
            (Some(0xd800..=0xdfff), _) => json.replace_range(at..at + 6, "\\ufffd"),
            _ => {}
        }
    }
    json
}

impl Outbox {
    /// Drops the message if the client has stopped reading, as the server is then about to end.
    fn send(&self, message: &impl Serialize) {
        if let Ok(body) = serde_json::to_vec(message) {
            let _ = self.0.send([format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), &body].concat());
        }
    }
}

async fn write_frames(mut output: Output, mut frames: UnboundedReceiver<Vec<u8>>) -> io::Result<()> {
    while let Some(frame) = frames.recv().await {
        output.write_all(&frame).await?;
        output.flush().await?;
    }
    Ok(())
}
