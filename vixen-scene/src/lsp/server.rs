//! The process that answers. It gives each message to its handler.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{self, PathBuf};
use std::time::{Duration, Instant};
use std::{env, io};

use gen_lsp_types::{self as lsp, Uri};
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};

use super::diagnostics::Checks;
use super::process::Outbox;
use super::text::OPEN;
use super::workspace::Workspace;
use super::{actions, completion, hints, hover, navigation, outline};
use crate::diagnostic::{Diagnostic, SceneError};
use crate::resolve::ReadOptions;

/// The supervisor's first message, with the parameters of `initialize`.
pub(super) const START: &str = "vixen/start";
pub(super) const PUBLISH: &str = "textDocument/publishDiagnostics";

/// A check waits so long after a key, since a request for completions often follows that.
const BEFORE_A_CHECK: Duration = Duration::from_millis(3);
/// After a check that has taken longer, the next waits for a pause in the typing.
const SLOW_CHECK: Duration = Duration::from_millis(150);
/// How often it looks at the files on which the open ones depend.
const BETWEEN_LOOKS: Duration = Duration::from_millis(400);

pub(super) fn capabilities() -> Value {
    json!({
        "textDocumentSync": {"openClose": true, "change": lsp::TextDocumentSyncKind::Incremental},
        "completionProvider": {"triggerCharacters": ["\"", ".", "/", "(", "{", "[", ":"]},
        "hoverProvider": true,
        "inlayHintProvider": true,
        "definitionProvider": true,
        "typeDefinitionProvider": true,
        "referencesProvider": true,
        "renameProvider": {"prepareProvider": true},
        "documentSymbolProvider": true,
        "codeActionProvider": true,
    })
}

struct Server {
    workspace: Workspace,
    checks: Checks,
    /// Whether the client asks for its hints again when it is told to.
    refreshes_hints: bool,
    refresh_count: i32,
    has_slow_checks: bool,
    /// The first check of a file reads all of it, and says nothing of the next.
    is_after_an_opening: bool,
}

pub(super) fn serve(
    outbox: &Outbox,
    root: Option<PathBuf>,
    options: ReadOptions,
) -> io::Result<()> {
    let workspace = Workspace::new(root.map(path::absolute).transpose()?, options);
    let mut server = Server {
        workspace,
        checks: Checks::default(),
        refreshes_hints: false,
        refresh_count: 0,
        has_slow_checks: false,
        is_after_an_opening: false,
    };
    let inbox = Outbox::inbox();
    let mut last_look = Instant::now();
    let mut patience = BETWEEN_LOOKS;
    loop {
        match inbox.recv_timeout(patience) {
            Ok(None) => return Ok(()),
            Ok(Some(Message::Request(request))) => outbox.send(server.answer(request))?,
            Ok(Some(Message::Notification(notification))) => {
                server.hear(&notification);
                patience = if server.has_slow_checks { SLOW_CHECK } else { BEFORE_A_CHECK };
            }
            Ok(Some(Message::Response(_))) => {}
            Err(_) => {
                if last_look.elapsed() >= BETWEEN_LOOKS {
                    last_look = Instant::now();
                    server.checks.look_at_disk();
                }
                server.publish(outbox)?;
                patience = BETWEEN_LOOKS;
            }
        }
    }
}

impl Server {
    fn hear(&mut self, notification: &Notification) {
        if notification.method == START {
            return self.start(&notification.params);
        }
        if let Some(file) = self.workspace.follow(notification) {
            self.is_after_an_opening = notification.method == OPEN;
            self.checks.note_change(&file);
        }
    }

    fn start(&mut self, client: &Value) {
        let has =
            |capability: &str| client["capabilities"].pointer(capability) == Some(&json!(true));
        self.refreshes_hints = has("/workspace/inlayHint/refreshSupport");
        self.workspace.has_snippets = has("/textDocument/completion/completionItem/snippetSupport");
        // A project with no Cargo.toml is that of the current folder.
        let folder = client["workspaceFolders"][0]["uri"].as_str().or(client["rootUri"].as_str());
        if let Some(folder) = folder.and_then(|uri| Uri::parse(uri).ok()?.to_file_path().ok()) {
            _ = env::set_current_dir(folder);
        }
    }

    fn publish(&mut self, outbox: &Outbox) -> io::Result<()> {
        let start = Instant::now();
        if self.checks.catch_up(&self.workspace) && !self.is_after_an_opening {
            self.has_slow_checks = start.elapsed() > SLOW_CHECK;
        }
        for news in self.checks.news(&self.workspace) {
            outbox.send(Notification::new(PUBLISH.into(), news))?;
        }
        let has_outdated_hints = self.checks.take_outside_change() || self.refresh_count == 0;
        if has_outdated_hints && self.refreshes_hints {
            self.refresh_count += 1;
            let id = format!("{}-{}", std::process::id(), self.refresh_count);
            outbox.send(Request::new(id.into(), "workspace/inlayHint/refresh".into(), ()))?;
        }
        Ok(())
    }

    fn answer(&mut self, Request { id, method, params }: Request) -> Response {
        let outcome = catch_unwind(AssertUnwindSafe(|| self.dispatch(&method, params)));
        let panicked = || {
            Err((ErrorCode::InternalError, "it has panicked; the server's log says where".into()))
        };
        match outcome.unwrap_or_else(|_| panicked()) {
            Ok(result) => Response::new_ok(id, result),
            Err((code, why)) => Response::new_err(id, code as i32, why),
        }
    }

    fn dispatch(&mut self, method: &str, params: Value) -> Answer {
        let Self { workspace, checks, .. } = self;
        match method {
            "textDocument/completion" => {
                ask(params, |params| completion::complete(workspace, &params))
            }
            "textDocument/hover" => ask(params, |params| hover::hover(workspace, &params)),
            "textDocument/inlayHint" => ask(params, |params| hints::hints(workspace, &params)),
            "textDocument/definition" => {
                ask(params, |params| navigation::definition(workspace, &params))
            }
            "textDocument/typeDefinition" => {
                ask(params, |params| navigation::type_definition(workspace, &params))
            }
            "textDocument/references" => {
                try_to(params, |params| navigation::references(workspace, &params))
            }
            "textDocument/prepareRename" => {
                ask(params, |params| navigation::prepare_rename(workspace, &params))
            }
            "textDocument/rename" => {
                try_to(params, |params| navigation::rename(workspace, &params))
            }
            "textDocument/documentSymbol" => {
                ask(params, |params| outline::symbols(workspace, &params))
            }
            "textDocument/codeAction" => {
                checks.catch_up(workspace);
                ask(params, |params| actions::actions(workspace, checks, &params))
            }
            // It comes here so that the earlier requests have their answers first.
            "shutdown" => Ok(Value::Null),
            _ => Err((ErrorCode::MethodNotFound, format!("there is no method {method:?}"))),
        }
    }
}

type Answer = Result<Value, (ErrorCode, String)>;

fn ask<Params: serde::de::DeserializeOwned, Output: serde::Serialize>(
    params: Value,
    handler: impl FnOnce(Params) -> Output,
) -> Answer {
    try_to(params, |params| Ok(handler(params)))
}

fn try_to<Params: serde::de::DeserializeOwned, Output: serde::Serialize>(
    params: Value,
    handler: impl FnOnce(Params) -> Result<Output, SceneError>,
) -> Answer {
    let params = serde_json::from_value(params)
        .map_err(|error| (ErrorCode::InvalidParams, error.to_string()))?;
    match handler(params) {
        Ok(output) => Ok(json!(output)),
        Err(error) => {
            let causes = Vec::from_iter(error.diagnostics().iter().map(with_its_place));
            Err((ErrorCode::RequestFailed, causes.join("\n")))
        }
    }
}

/// An editor shows a refusal in one line, and the fault may lie in another file.
fn with_its_place(cause: &Diagnostic) -> String {
    match (cause.file(), cause.line()) {
        (None, _) => cause.message().to_owned(),
        (Some(file), 0) => format!("{}: {}", file.display(), cause.message()),
        (Some(file), line) => format!("{}:{line}: {}", file.display(), cause.message()),
    }
}
