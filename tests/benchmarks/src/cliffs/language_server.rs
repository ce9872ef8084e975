//! Typing a new last row into a large level, through the protocol and both of the server's processes.

use std::cell::RefCell;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::{env, fs};

use serde_json::{Value, json};

use super::files::{Level, milliseconds};
use crate::method::Method;

struct Session {
    server: Child,
    output: BufReader<ChildStdout>,
    uri: String,
    /// That of the new row.
    line: usize,
    version: u64,
}

impl Session {
    fn start(level: &Level) -> Self {
        let mut command = Command::new(env::current_exe().unwrap());
        let mut server =
            command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(server.stdout.take().unwrap());
        let text = fs::read_to_string(level.path()).unwrap().replace("\n])", "\n\n])");
        let uri = format!("file://{}", level.path().display());
        let mut session = Self { server, output, uri, line: text.lines().count() - 2, version: 0 };
        session.send(json!({"id": 0, "method": "initialize", "params": {}}));
        let opened = json!({"uri": session.uri, "languageId": "ron", "version": 0, "text": text});
        session.send(json!({"method": "textDocument/didOpen", "params": {"textDocument": opened}}));
        session.wait_for_diagnostics();
        session
    }

    fn send(&mut self, message: Value) {
        let body = message.to_string();
        let framed = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        self.server.stdin.as_mut().unwrap().write_all(framed.as_bytes()).unwrap();
    }

    fn wait_for(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let mut header = String::new();
            while !header.ends_with("\r\n\r\n") {
                assert!(self.output.read_line(&mut header).unwrap() > 0, "the server has ended");
            }
            let mut body = vec![0; header["Content-Length:".len()..].trim().parse().unwrap()];
            self.output.read_exact(&mut body).unwrap();
            let message = serde_json::from_slice(&body).unwrap();
            if is_wanted(&message) {
                return message;
            }
        }
    }

    fn wait_for_diagnostics(&mut self) {
        let version = self.version;
        self.wait_for(|message| message["params"]["version"] == version);
    }

    fn at(&self, character: usize) -> Value {
        json!({"line": self.line, "character": character})
    }

    fn type_row(&mut self, row: &str) {
        self.version += 1;
        let change = json!({"range": {"start": self.at(0), "end": self.at(999)}, "text": format!("    {row} // {}", self.version)});
        let params = json!({"textDocument": {"uri": self.uri, "version": self.version}, "contentChanges": [change]});
        self.send(json!({"method": "textDocument/didChange", "params": params}));
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        _ = self.server.wait();
    }
}

fn beside_a_load(method: Method, measure: impl Fn(&mut Session) -> f64) -> [f64; 2] {
    let level = Level::new();
    let session = RefCell::new(Session::start(&level));
    level.beside_a_load(method, &|| measure(&mut session.borrow_mut()))
}

pub fn check(method: Method, row: &str) -> [f64; 2] {
    beside_a_load(method, |session| {
        milliseconds(|| {
            session.type_row(row);
            session.wait_for_diagnostics();
        })
    })
}

pub fn complete(method: Method, row: &str) -> [f64; 2] {
    beside_a_load(method, |session| {
        let time = milliseconds(|| {
            session.type_row(row);
            let params = json!({"textDocument": {"uri": session.uri}, "position": session.at(4 + row.len())});
            session.send(json!({"id": 1, "method": "textDocument/completion", "params": params}));
            let answer = session.wait_for(|message| message["id"] == 1);
            assert!(answer["result"]["items"][0].is_object());
        });
        session.wait_for_diagnostics();
        time
    })
}
