//! The life of a connection: which message is answered how, and when a build is made.

use std::panic::{AssertUnwindSafe, catch_unwind};

use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use serde::Deserialize;
use serde_json::{Value, json};
use tsdev_editor::Workspace;
use tsdev_project::Overrides;

use super::diagnostics::Published;
use super::documents::OpenDocuments;
use super::requests::{self, Context, RequestError};
use super::stamped_disk::StampedDisk;

/// What an editor shows of one file can depend on another, so it is told to ask again.
const REFRESHES: [(&str, &str); 2] = [
    ("/capabilities/workspace/inlayHint/refreshSupport", "workspace/inlayHint/refresh"),
    ("/capabilities/workspace/semanticTokens/refreshSupport", "workspace/semanticTokens/refresh"),
];

pub enum Ending {
    AfterShutdown,
    Abrupt,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Starting,
    Serving,
    ShutDown,
}

/// The editor's `initializationOptions`.
#[derive(Clone, Copy, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    /// Its Markdown can show a PNG.
    pub pictures: bool,
    pub line_number_hints: bool,
    pub t_state_hints: bool,
    #[serde(skip)]
    pub shows_disabled_actions: bool,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            pictures: false,
            line_number_hints: true,
            t_state_hints: true,
            shows_disabled_actions: false,
        }
    }
}

pub struct Server {
    stage: Stage,
    has_exited: bool,
    settings: Settings,
    workspace: Workspace,
    disk: StampedDisk,
    documents: OpenDocuments,
    published: Published,
    /// Those of [`REFRESHES`] that the editor knows.
    refreshes: Vec<&'static str>,
    is_refresh_due: bool,
    requests_sent: i32,
    outgoing: Vec<Message>,
}

impl Server {
    pub fn new(lone: Overrides) -> Server {
        Server {
            stage: Stage::Starting,
            has_exited: false,
            settings: Settings::default(),
            workspace: Workspace::new(lone),
            disk: StampedDisk::default(),
            documents: OpenDocuments::default(),
            published: Published::default(),
            refreshes: Vec::new(),
            is_refresh_due: false,
            requests_sent: 0,
            outgoing: Vec::new(),
        }
    }

    pub fn has_exited(&self) -> bool {
        self.has_exited
    }

    pub fn ending(&self) -> Ending {
        if self.stage == Stage::ShutDown { Ending::AfterShutdown } else { Ending::Abrupt }
    }

    pub fn take_messages(&mut self) -> Vec<Message> {
        std::mem::take(&mut self.outgoing)
    }

    /// Takes all the messages that are waiting. Changes that follow one another share a build.
    pub fn receive(&mut self, messages: Vec<Message>) {
        let cancelled: Vec<RequestId> = messages.iter().filter_map(cancelled_request).collect();
        for message in messages {
            match message {
                _ if self.has_exited => {}
                Message::Request(request) => {
                    let id = request.id.clone();
                    let answer = if cancelled.contains(&id) {
                        Err(RequestError(ErrorCode::RequestCanceled, "it was cancelled".into()))
                    } else {
                        self.request(request)
                    };
                    self.outgoing.push(Message::Response(match answer {
                        Ok(result) => Response { id, response_result: Ok(result) },
                        Err(RequestError(code, text)) => Response::new_err(id, code as i32, text),
                    }));
                }
                Message::Notification(notification) => self.notification(notification),
                Message::Response(_) => {}
            }
        }
        self.rebuild();
    }

    /// The editor has said nothing for a while.
    pub fn idle(&mut self) {
        self.look_at_disk();
        self.rebuild();
        if std::mem::take(&mut self.is_refresh_due) && self.stage == Stage::Serving {
            for method in &self.refreshes {
                self.requests_sent = self.requests_sent.wrapping_add(1);
                let request = Request::new(self.requests_sent.into(), method.to_string(), ());
                self.outgoing.push(request.into());
            }
        }
    }

    fn look_at_disk(&mut self) {
        if self.disk.take_change() {
            self.workspace.note_disk_change();
            self.is_refresh_due = true;
        }
    }

    /// A fault in one build must not take the user's editor features away for good.
    fn rebuild(&mut self) {
        let build = AssertUnwindSafe(|| self.workspace.refresh(&self.disk));
        if self.stage == Stage::Serving && catch_unwind(build).unwrap_or(false) {
            self.outgoing.extend(self.published.update(&self.workspace, &self.documents));
        }
    }

    fn request(&mut self, request: Request) -> Result<Value, RequestError> {
        let refuse = |code, text: &str| Err(RequestError(code, text.to_owned()));
        match (self.stage, &*request.method) {
            (Stage::Starting, "initialize") => self.initialise(&request.params),
            (Stage::Starting, _) => {
                refuse(ErrorCode::ServerNotInitialized, "`initialize` comes first")
            }
            (Stage::ShutDown, _) => {
                refuse(ErrorCode::InvalidRequest, "the server has been shut down")
            }
            (Stage::Serving, "initialize") => refuse(ErrorCode::InvalidRequest, "it has been done"),
            (Stage::Serving, "shutdown") => {
                self.stage = Stage::ShutDown;
                Ok(Value::Null)
            }
            (Stage::Serving, _) => {
                // An edit that is made for old text would spoil the new.
                self.look_at_disk();
                self.rebuild();
                let Server { workspace, documents, settings, .. } = &*self;
                let context = Context { workspace, documents, settings: *settings };
                catch_unwind(AssertUnwindSafe(|| requests::answer(context, request)))
                    .unwrap_or_else(|_| refuse(ErrorCode::InternalError, "tsdev has a fault here"))
            }
        }
    }

    fn initialise(&mut self, parameters: &Value) -> Result<Value, RequestError> {
        let can = |pointer: &str| parameters.pointer(pointer) == Some(&Value::Bool(true));
        if let Some(options) = parameters.get("initializationOptions").filter(|it| it.is_object()) {
            self.settings = Settings::deserialize(options)?;
        }
        self.settings.shows_disabled_actions =
            can("/capabilities/textDocument/codeAction/disabledSupport");
        let known = REFRESHES.into_iter().filter(|(capability, _)| can(capability));
        self.refreshes = known.map(|(_, method)| method).collect();
        self.stage = Stage::Serving;
        Ok(json!({
            "capabilities": requests::capabilities(),
            "serverInfo": {"name": "tsdev", "version": env!("CARGO_PKG_VERSION")},
        }))
    }

    fn notification(&mut self, Notification { method, params }: Notification) {
        let Server { workspace, documents, .. } = self;
        let outcome = match &*method {
            "exit" => return self.has_exited = true,
            _ if self.stage != Stage::Serving => return,
            "textDocument/didOpen" => {
                serde_json::from_value(params).map(|it| documents.open(it, workspace))
            }
            "textDocument/didChange" => {
                serde_json::from_value(params).map(|it| documents.change(it, workspace))
            }
            "textDocument/didClose" => {
                serde_json::from_value(params).map(|it| documents.close(it, workspace))
            }
            _ => return,
        };
        self.is_refresh_due |= self.documents.count() > 1;
        if let Err(error) = outcome {
            let text = json!({"type": 1, "message": format!("cannot read {method}: {error}")});
            self.outgoing.push(Notification::new("window/logMessage".to_owned(), text).into());
        }
    }
}

fn cancelled_request(message: &Message) -> Option<RequestId> {
    match message {
        Message::Notification(it) if it.method == "$/cancelRequest" => {
            RequestId::deserialize(it.params.get("id")?).ok()
        }
        _ => None,
    }
}
