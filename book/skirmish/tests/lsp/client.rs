//! A client that has the sample's levels in a folder of its own.

use std::collections::HashMap;
use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};
use skirmish::assets::FILES;
use tempfile::TempDir;

pub const SAMPLE: &str = env!("CARGO_BIN_EXE_skirmish");
/// Only a test that fails waits so long.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Client {
    pub server: Child,
    pub input: ChildStdin,
    messages: Receiver<Value>,
    folder: TempDir,
    count: u64,
    pub texts: HashMap<String, String>,
    /// The last for each file.
    published: HashMap<String, Value>,
}

/// As the protocol counts. It is written apart from the server's.
pub fn position(text: &str, offset: usize) -> Value {
    let line_start = text[..offset].rfind('\n').map_or(0, |end| end + 1);
    json!({"line": text[..offset].matches('\n').count(), "character": text[line_start..offset].encode_utf16().count()})
}

#[track_caller]
pub fn offset(text: &str, position: &Value) -> usize {
    let line = position["line"].as_u64().unwrap() as usize;
    let mut offset = text.split_inclusive('\n').take(line).map(str::len).sum();
    let mut units = position["character"].as_u64().unwrap() as usize;
    while units > 0 {
        let character =
            text[offset..].chars().next().filter(|&next| next != '\n').expect("it is in its line");
        units = units.checked_sub(character.len_utf16()).expect("it splits no character");
        offset += character.len_utf8();
    }
    offset
}

#[track_caller]
pub fn within<'t>(text: &'t str, range: &Value) -> &'t str {
    &text[offset(text, &range["start"])..offset(text, &range["end"])]
}

#[track_caller]
pub fn applied(text: &str, edits: &[Value]) -> String {
    let mut new = text.to_owned();
    for edit in edits.iter().rev() {
        let [start, end] = ["start", "end"].map(|side| offset(text, &edit["range"][side]));
        new.replace_range(start..end, edit["newText"].as_str().unwrap());
    }
    new
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn texts_of<'v>(values: &'v Value, key: &str) -> Vec<&'v str> {
    list(values).iter().map(|value| value[key].as_str().unwrap()).collect()
}

fn read_message(output: &mut impl BufRead) -> Option<Value> {
    let mut header = String::new();
    output.read_line(&mut header).ok()?;
    let length = header.strip_prefix("Content-Length: ")?.trim().parse().unwrap();
    output.read_line(&mut header).unwrap();
    let mut body = Vec::new();
    output.take(length).read_to_end(&mut body).unwrap();
    Some(serde_json::from_slice(&body).unwrap())
}

impl Client {
    pub fn new() -> Self {
        Self::of(Path::new(SAMPLE))
    }

    pub fn of(game: &Path) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("props")).unwrap();
        for (name, text) in FILES.into_iter().chain([("Cargo.toml", "")]) {
            fs::write(folder.path().join(name), text).unwrap();
        }
        let mut command = Command::new(game);
        command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut server = command.spawn().unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || {
            std::iter::from_fn(|| read_message(&mut output))
                .try_for_each(|message| sender.send(message))
        });
        let input = server.stdin.take().unwrap();
        let mut client = Self {
            server,
            input,
            messages,
            folder,
            count: 0,
            texts: HashMap::new(),
            published: HashMap::new(),
        };
        client.ask("initialize", json!({"capabilities": {}}));
        client.notify("initialized", json!({}));
        client
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().canonicalize().unwrap().join(name)
    }

    pub fn uri(&self, name: &str) -> String {
        format!("file://{}", self.path(name).display())
    }

    pub fn name(&self, uri: &str) -> String {
        uri.strip_prefix(&self.uri("")).unwrap_or(uri).to_owned()
    }

    /// That of its buffer, or else of its file.
    pub fn text(&self, name: &str) -> String {
        self.texts
            .get(name)
            .cloned()
            .unwrap_or_else(|| fs::read_to_string(self.path(name)).unwrap())
    }

    pub fn send(&mut self, body: &str) {
        self.input
            .write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())
            .unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(&json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
    }

    #[track_caller]
    fn next(&mut self) -> Value {
        let message = self
            .messages
            .recv_timeout(PATIENCE)
            .expect("the server is silent, or its stream is corrupt");
        if message["method"] == "textDocument/publishDiagnostics" {
            let name = self.name(message["params"]["uri"].as_str().unwrap());
            self.published.insert(name, message["params"].clone());
        }
        message
    }

    /// The whole response.
    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.count += 1;
        self.send(
            &json!({"jsonrpc": "2.0", "id": self.count, "method": method, "params": params})
                .to_string(),
        );
        loop {
            let message = self.next();
            if message["id"] == self.count {
                return message;
            }
        }
    }

    #[track_caller]
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        let mut response = self.request(method, params.clone());
        assert!(response["error"].is_null(), "{response} for {method} with {params}");
        response["result"].take()
    }

    /// Gives a buffer a whole text, and returns the offset of a `|` in it, which is left out.
    pub fn open(&mut self, name: &str, text: &str) -> usize {
        self.count += 1;
        let clean = text.replacen('|', "", 1);
        let document = json!({"uri": self.uri(name), "languageId": "ron", "version": self.count, "text": clean});
        self.published.remove(name);
        match self.texts.insert(name.to_owned(), clean.clone()) {
            None => self.notify("textDocument/didOpen", json!({"textDocument": document})),
            Some(_) => self.notify(
                "textDocument/didChange",
                json!({"textDocument": document, "contentChanges": [{"text": clean}]}),
            ),
        }
        text.find('|').unwrap_or(0)
    }

    pub fn close(&mut self, name: &str) {
        self.texts.remove(name);
        self.notify("textDocument/didClose", json!({"textDocument": {"uri": self.uri(name)}}));
    }

    /// Enough for any request at a place.
    pub fn params(&self, name: &str, offset: usize) -> Value {
        let position = position(&self.texts[name], offset);
        json!({
            "textDocument": {"uri": self.uri(name)},
            "position": position,
            "range": {"start": position, "end": position},
            "context": {"diagnostics": [], "includeDeclaration": true, "triggerKind": 1},
            "newName": "renamed",
        })
    }

    /// Asks at the `|` of a text that is opened as `level.ron`.
    #[track_caller]
    pub fn ask_at(&mut self, method: &str, text: &str) -> Value {
        let offset = self.open("level.ron", text);
        self.ask(&format!("textDocument/{method}"), self.params("level.ron", offset))
    }

    /// Waits until those of a file are as wanted, and gives each one's text and message.
    #[track_caller]
    pub fn diagnostics_once(
        &mut self,
        name: &str,
        are_wanted: impl Fn(&[Value]) -> bool,
    ) -> Vec<(String, String)> {
        while !self.published.get(name).is_some_and(|told| are_wanted(list(&told["diagnostics"]))) {
            self.next();
        }
        let text = self.text(name);
        let read = |diagnostic: &Value| {
            (
                within(&text, &diagnostic["range"]).to_owned(),
                diagnostic["message"].as_str().unwrap().to_owned(),
            )
        };
        list(&self.published[name]["diagnostics"]).iter().map(read).collect()
    }

    /// Those of a new text.
    #[track_caller]
    pub fn check(&mut self, name: &str, text: &str) -> Value {
        self.open(name, text);
        let version = self.count;
        while !self.published.get(name).is_some_and(|told| told["version"] == version) {
            self.next();
        }
        self.published[name]["diagnostics"].clone()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}
