//! The process that talks to the client. It remembers enough to start a worker anew.

use std::collections::HashSet;
use std::io::{self, StdoutLock};
use std::mem;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant};

use gen_lsp_types::{PublishDiagnosticsParams, Uri};
use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use serde_json::{Value, json};

use super::process::{Stamp, Worker, let_go_of_binary, read_input, stamp_of};
use super::server::{PUBLISH, START, capabilities};
use super::text::Buffers;

/// How often it looks at the binary. A new one must stay the same from one look to the next.
const BETWEEN_LOOKS: Duration = Duration::from_millis(400);

/// `None` is the end of the stream.
enum Event {
    OfClient(Option<Message>),
    OfWorker(u64, Option<Message>),
}

struct Supervisor {
    /// As long as this holds it, no thread of the game can print there.
    output: StdoutLock<'static>,
    events: Sender<Event>,
    binary: PathBuf,
    /// That of the binary when the last worker started, and at the last look.
    started: Stamp,
    seen: Stamp,
    worker: Option<Worker>,
    worker_count: u64,
    /// The parameters of `initialize`, once that has come.
    client: Option<Value>,
    buffers: Buffers,
    unanswered: Vec<Request>,
    with_diagnostics: HashSet<Uri>,
    is_shut_down: bool,
}

pub(super) fn supervise() -> io::Result<ExitCode> {
    let binary = let_go_of_binary()?;
    let (events, inbox) = mpsc::channel();
    read_input(events.clone(), Event::OfClient);
    let mut supervisor = Supervisor {
        output: io::stdout().lock(),
        events,
        binary,
        started: None,
        seen: None,
        worker: None,
        worker_count: 0,
        client: None,
        buffers: Buffers::default(),
        unanswered: Vec::new(),
        with_diagnostics: HashSet::new(),
        is_shut_down: false,
    };
    let mut last_look = Instant::now();
    loop {
        match inbox.recv_timeout(BETWEEN_LOOKS) {
            Ok(Event::OfClient(None)) => break,
            Ok(Event::OfClient(Some(Message::Notification(exit)))) if exit.method == "exit" => {
                break;
            }
            Ok(Event::OfClient(Some(message))) => supervisor.hear_client(message)?,
            Ok(Event::OfWorker(number, message)) => supervisor.hear_worker(number, message)?,
            Err(_) => {}
        }
        if last_look.elapsed() >= BETWEEN_LOOKS {
            last_look = Instant::now();
            supervisor.follow_binary()?;
        }
    }
    Ok(if supervisor.is_shut_down { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

impl Supervisor {
    fn tell(&mut self, message: impl Into<Message>) -> io::Result<()> {
        message.into().write(&mut self.output)
    }

    fn refuse(&mut self, id: RequestId, code: ErrorCode, why: &str) -> io::Result<()> {
        self.tell(Response::new_err(id, code as i32, why.to_owned()))
    }

    fn hear_client(&mut self, message: Message) -> io::Result<()> {
        match message {
            Message::Request(request) => return self.hear_request(request),
            Message::Notification(notification) if self.client.is_some() && !self.is_shut_down => {
                self.buffers.follow(&notification);
                match &self.worker {
                    Some(worker) => worker.send(notification),
                    None => return self.start_worker(),
                }
            }
            Message::Notification(_) | Message::Response(_) => {}
        }
        Ok(())
    }

    fn hear_request(&mut self, request: Request) -> io::Result<()> {
        match request.method.as_str() {
            _ if self.is_shut_down => {
                self.refuse(request.id, ErrorCode::InvalidRequest, "the server has been shut down")
            }
            "initialize" if self.client.is_none() => {
                self.client = Some(request.params);
                let about = json!({"name": "vixen", "version": env!("CARGO_PKG_VERSION")});
                let result = json!({"capabilities": capabilities(), "serverInfo": about});
                self.tell(Response::new_ok(request.id, result))
            }
            _ if self.client.is_none() => {
                self.refuse(request.id, ErrorCode::ServerNotInitialized, "send `initialize` first")
            }
            "shutdown" if self.worker.is_none() => {
                self.is_shut_down = true;
                self.tell(Response::new_ok(request.id, ()))
            }
            method => {
                self.is_shut_down = method == "shutdown";
                self.unanswered.push(request.clone());
                match &self.worker {
                    Some(worker) => worker.send(request),
                    None => self.start_worker()?,
                }
                Ok(())
            }
        }
    }

    fn hear_worker(&mut self, number: u64, message: Option<Message>) -> io::Result<()> {
        if self.worker.as_ref().is_none_or(|worker| worker.number != number) {
            return Ok(());
        }
        match &message {
            None => return self.bury_worker("the game's code has ended its process"),
            Some(Message::Response(response)) => {
                self.unanswered.retain(|request| request.id != response.id)
            }
            Some(Message::Notification(sent)) if sent.method == PUBLISH => {
                let uri = sent.params["uri"].as_str().and_then(|uri| uri.parse().ok());
                self.with_diagnostics.extend(uri);
            }
            Some(_) => {}
        }
        message.map_or(Ok(()), |message| self.tell(message))
    }

    /// The next message of the client starts another, so a text that kills each causes no loop.
    fn bury_worker(&mut self, why: &str) -> io::Result<()> {
        self.worker = None;
        let message = format!("Vixen cannot answer, since {why}; the server's log may say more.");
        for request in mem::take(&mut self.unanswered) {
            self.refuse(request.id, ErrorCode::RequestFailed, &message)?;
        }
        self.tell(Notification::new(
            "window/logMessage".into(),
            json!({"type": 1, "message": message}),
        ))
    }

    fn follow_binary(&mut self) -> io::Result<()> {
        let stamp = stamp_of(&self.binary);
        let is_settled = mem::replace(&mut self.seen, stamp) == stamp && stamp.is_some();
        if is_settled && stamp != self.started && self.worker_count > 0 && !self.is_shut_down {
            self.start_worker()?;
        }
        Ok(())
    }

    /// It is told of all that the last one knew.
    fn start_worker(&mut self) -> io::Result<()> {
        self.worker = None;
        self.worker_count += 1;
        self.started = stamp_of(&self.binary);
        let number = self.worker_count;
        let events = self.events.clone();
        let report = move |message| _ = events.send(Event::OfWorker(number, message));
        let worker = match Worker::start(&self.binary, number, report) {
            Ok(worker) => worker,
            Err(error) => {
                return self
                    .bury_worker(&format!("{} does not start: {error}", self.binary.display()));
            }
        };
        worker.send(Notification::new(START.into(), &self.client));
        self.buffers.openings().for_each(|opening| worker.send(opening));
        self.unanswered.iter().for_each(|request| worker.send(request.clone()));
        self.worker = Some(worker);
        for uri in mem::take(&mut self.with_diagnostics) {
            let none = PublishDiagnosticsParams { uri, version: None, diagnostics: Vec::new() };
            self.tell(Notification::new(PUBLISH.into(), none))?;
        }
        Ok(())
    }
}
