//! Messages on standard input and output, each after a header that gives its length.

use std::io::{self, BufRead, Read, Write};
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::mpsc::{Receiver, sync_channel};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

const MESSAGE_LIMIT: usize = 4_000_000;
const HEADER_LINE_LIMIT: u64 = 4096;
const LENGTH_FIELD: &str = "content-length:";
/// Requests that may wait to be answered before reading waits too.
const QUEUE_LENGTH: usize = 64;
/// Answers a message with no number. The protocol allows no 0, and no client gets this far.
const NO_SEQUENCE: i32 = i32::MAX;

static SENT: AtomicU32 = AtomicU32::new(0);
static IS_CLOSED: AtomicBool = AtomicBool::new(false);

#[derive(Deserialize)]
pub struct Request {
    seq: i32,
    pub command: String,
    #[serde(default)]
    arguments: Value,
}

/// A request's body, or why it has failed.
pub type Answer = Result<Value, String>;

/// A message that is no request, with as much as can be had from it.
pub struct Malformed(Request, String);

impl Request {
    pub fn arguments<T: DeserializeOwned>(&self) -> Result<T, String> {
        let arguments = if self.arguments.is_null() { &json!({}) } else { &self.arguments };
        T::deserialize(arguments)
            .map_err(|error| format!("bad arguments for `{}`: {error}", self.command))
    }

    pub fn answer(&self, answer: Answer) {
        let mut message = json!({
            "type": "response", "request_seq": self.seq, "command": self.command, "success": answer.is_ok(),
        });
        match answer {
            Ok(body) => message["body"] = body,
            Err(cause) => {
                message["message"] = json!(cause);
                // The cause goes in as a value, since braces in a format would be read as a name.
                message["body"] =
                    json!({"error": {"id": 1, "format": "{cause}", "variables": {"cause": cause}}});
            }
        }
        send(message);
    }
}

impl Malformed {
    fn new(message: &Value, cause: String) -> Malformed {
        let seq =
            message["seq"].as_i64().and_then(|seq| i32::try_from(seq).ok()).filter(|seq| *seq > 0);
        let command = message["command"].as_str().unwrap_or_default().to_owned();
        Malformed(
            Request { seq: seq.unwrap_or(NO_SEQUENCE), command, arguments: Value::Null },
            cause,
        )
    }

    /// A client ignores an answer that it is not waiting for, so its user is told as well.
    pub fn answer(self) {
        let Malformed(request, cause) = self;
        let cause = format!("malformed message: {cause}");
        request.answer(Err(cause.clone()));
        event("output", json!({"category": "stderr", "output": format!("error: {cause}\n")}));
    }
}

/// The protocol leaves out what has no value.
fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|name, value| !value.is_null() || name == "dataId");
            fields.values_mut().for_each(drop_nulls);
        }
        Value::Array(values) => values.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

fn send(mut message: Value) {
    let mut output = io::stdout().lock();
    message["seq"] = json!(SENT.fetch_add(1, Ordering::Relaxed) + 1);
    drop_nulls(&mut message);
    let text = message.to_string();
    let framed = format!("Content-Length: {}\r\n\r\n{text}", text.len());
    if output.write_all(framed.as_bytes()).and_then(|()| output.flush()).is_err() {
        IS_CLOSED.store(true, Ordering::Relaxed);
    }
}

pub fn event(name: &str, body: Value) {
    send(json!({"type": "event", "event": name, "body": body}));
}

/// Shows a line in the editor's console.
pub fn output(line: &str) {
    event("output", json!({"category": "console", "output": format!("{line}\n")}));
}

/// Whether the client has stopped listening.
pub fn is_closed() -> bool {
    IS_CLOSED.load(Ordering::Relaxed)
}

/// The length that the next header gives. None at the end of the input.
fn read_header(input: &mut impl BufRead) -> Option<Result<usize, String>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        input
            .take(HEADER_LINE_LIMIT)
            .read_until(b'\n', &mut line)
            .ok()
            .filter(|count| *count > 0)?;
        // After a bad header, the next may come straight after the body that was not read.
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        if let Some((_, digits)) = line.rsplit_once(LENGTH_FIELD) {
            let number = digits.trim().parse().ok().filter(|length| *length <= MESSAGE_LIMIT);
            length = Some(
                number.ok_or(format!("Content-Length must be a number up to {MESSAGE_LIMIT}")),
            );
        } else if !line.trim().is_empty() {
            length.get_or_insert(Err("its header has no Content-Length".to_owned()));
        } else if length.is_some() {
            return length;
        }
    }
}

fn read(input: &mut impl BufRead) -> Option<Result<Request, Malformed>> {
    let mut body = match read_header(input)? {
        Ok(length) => vec![0; length],
        Err(cause) => return Some(Err(Malformed::new(&Value::Null, cause))),
    };
    input.read_exact(&mut body).ok()?;
    Some(match serde_json::from_slice::<Value>(&body) {
        Err(error) => Err(Malformed::new(&Value::Null, format!("it is not JSON: {error}"))),
        Ok(message) if message["type"] != "request" => {
            Err(Malformed::new(&message, "its `type` is not `request`".to_owned()))
        }
        Ok(message) => {
            Request::deserialize(&message).map_err(|it| Malformed::new(&message, it.to_string()))
        }
    })
}

/// The channel closes when the input does.
pub fn listen() -> Receiver<Result<Request, Malformed>> {
    let (sender, receiver) = sync_channel(QUEUE_LENGTH);
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        std::iter::from_fn(|| read(&mut input)).try_for_each(|message| sender.send(message))
    });
    receiver
}
