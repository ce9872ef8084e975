//! The game's binary as a worker, and the way that messages take to and from it.

use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::{self, Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::SystemTime;
use std::{env, fs, thread};

use lsp_server::Message;

/// Names the binary to follow, for a supervisor that runs from a copy.
const BINARY: &str = "VIXEN_LSP_BINARY";
/// Set for a worker, to what its messages start with. All else that it prints is the game's.
const MARK: &str = "VIXEN_LSP_MARK";

/// When a file was written, and how long it is.
pub(super) type Stamp = Option<(SystemTime, u64)>;

pub(super) fn stamp_of(path: &Path) -> Stamp {
    let metadata = fs::metadata(path).ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

/// Sends on each message of the standard input. One that is no JSON is passed over.
pub(super) fn read_input<Event: Send + 'static>(
    events: Sender<Event>,
    wrap: fn(Option<Message>) -> Event,
) {
    thread::spawn(move || {
        let mut input = io::stdin().lock();
        loop {
            match Message::read(&mut input) {
                Ok(Some(message)) => _ = events.send(wrap(Some(message))),
                Err(error) if error.kind() == ErrorKind::InvalidData => eprintln!("{error}"),
                Ok(None) | Err(_) => return events.send(wrap(None)),
            }
        }
    });
}

/// A worker's end.
pub(super) struct Outbox {
    mark: String,
}

impl Outbox {
    pub(super) fn of_a_worker() -> Option<Self> {
        env::var(MARK).ok().map(|mark| Self { mark })
    }

    pub(super) fn inbox() -> Receiver<Option<Message>> {
        // This tells the supervisor that the program has started.
        println!();
        let (sender, inbox) = mpsc::channel();
        read_input(sender, |message| message);
        inbox
    }

    pub(super) fn send(&self, message: impl Into<Message>) -> io::Result<()> {
        let line = format!("\n{}{}\n", self.mark, serde_json::to_string(&message.into())?);
        io::stdout().lock().write_all(line.as_bytes())
    }
}

/// A copy of the binary beside it, so that a build can replace the binary.
struct Duplicate(PathBuf);

impl Duplicate {
    /// `None` in a folder that cannot be written to, and so has no builds.
    fn of(binary: &Path, number: u64) -> Option<Self> {
        let name = format!(".vixen-lsp-{}-{number}{}", process::id(), env::consts::EXE_SUFFIX);
        let duplicate = Self(binary.with_file_name(name));
        fs::copy(binary, &duplicate.0).ok().map(|_| duplicate)
    }
}

impl Drop for Duplicate {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.0);
    }
}

/// The command that has started this process, with another program.
fn command(program: &Path) -> Command {
    let mut command = Command::new(program);
    command.args(env::args_os().skip(1));
    command
}

/// The binary to follow. Where a process can change its program, this goes on from a copy.
pub(super) fn let_go_of_binary() -> io::Result<PathBuf> {
    let own = env::current_exe()?;
    if let Some(binary) = env::var_os(BINARY) {
        if own.file_name().is_some_and(|name| name.to_string_lossy().starts_with(".vixen-lsp-")) {
            drop(Duplicate(own));
        }
        return std::path::absolute(binary);
    }
    #[cfg(unix)]
    if let Some(duplicate) = Duplicate::of(&own, 0) {
        // It returns only if it fails, and the original then serves as well.
        _ = std::os::unix::process::CommandExt::exec(command(&duplicate.0).env(BINARY, &own));
    }
    Ok(own)
}

/// The supervisor's end.
pub(super) struct Worker {
    /// It counts from 1.
    pub(super) number: u64,
    child: Child,
    /// A thread writes these, so that a worker that hangs holds nothing up.
    outgoing: Sender<Message>,
    _duplicate: Option<Duplicate>,
}

impl Worker {
    /// `report` gets each of its messages, and then `None`.
    pub(super) fn start(
        binary: &Path,
        number: u64,
        report: impl Fn(Option<Message>) + Send + 'static,
    ) -> io::Result<Self> {
        let duplicate = Duplicate::of(binary, number);
        let mark = format!("vixen-lsp-{}-{number} ", process::id());
        let mut command = command(duplicate.as_ref().map_or(binary, |duplicate| &duplicate.0));
        let mut child =
            command.env(MARK, &mark).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        // Where a running program can be deleted, not even a kill then leaves its copy behind.
        let (mut until_started, duplicate) =
            if cfg!(unix) { (duplicate, None) } else { (None, duplicate) };

        let output = BufReader::new(child.stdout.take().expect("it is piped"));
        thread::spawn(move || {
            for line in output.split(b'\n').map_while(Result::ok) {
                drop(until_started.take());
                match line.strip_prefix(mark.as_bytes()).map(serde_json::from_slice) {
                    Some(Ok(message)) => report(Some(message)),
                    Some(Err(_)) => break,
                    None if line.is_empty() => {}
                    None => eprintln!("{}", String::from_utf8_lossy(&line)),
                }
            }
            report(None);
        });
        let mut input = child.stdin.take().expect("it is piped");
        let (outgoing, waiting) = mpsc::channel::<Message>();
        thread::spawn(move || waiting.iter().try_for_each(|message| message.write(&mut input)));
        Ok(Self { number, child, outgoing, _duplicate: duplicate })
    }

    pub(super) fn send(&self, message: impl Into<Message>) {
        // Its death is reported by the other thread.
        _ = self.outgoing.send(message.into());
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
