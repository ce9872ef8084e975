//! Diagnostics, and what keeps the session alive.

use std::fs;

use serde_json::{Value, json};

use crate::client::{Client, list, position, texts_of, within};

fn are_some(diagnostics: &[Value]) -> bool {
    !diagnostics.is_empty()
}

#[test]
fn a_place_is_right_in_any_script_with_crlf_and_a_byte_order_mark() {
    let mut client = Client::new();
    for start in ["", "\u{feff}", "// 火\r\n", "\u{feff}/* 🦊 */\r\n\r\n"] {
        let text = format!("{start}(entities: [(id: \"é🦊火\", parnet: None)])\r\n");
        let diagnostics = client.check("level.ron", &text);
        assert_eq!(within(&text, &diagnostics[0]["range"]), "parnet");

        let at = text.find("net").unwrap();
        let change = json!({"range": {"start": position(&text, at), "end": position(&text, at + 2)}, "text": "en"});
        let document = json!({"uri": client.uri("level.ron"), "version": 0});
        client.notify(
            "textDocument/didChange",
            json!({"textDocument": document, "contentChanges": [change]}),
        );
        client.diagnostics_once("level.ron", <[_]>::is_empty);
    }
}

#[test]
fn a_prefab_counts_as_its_buffer_has_it_and_else_as_the_disk_has() {
    let mut client = Client::new();
    let level = r#"(entities: [(id: "a", prefab: "bell.ron"), (part: "a/clapper")])"#;
    assert!(texts_of(&client.check("level.ron", level), "message")[0].contains("there is no file"));
    let bell = r#"(entities: [(id: "bell"), (id: "clapper", parent: "bell")])"#;
    fs::write(client.path("bell.ron"), bell).unwrap();
    client.diagnostics_once("level.ron", <[_]>::is_empty);

    client.open("bell.ron", &bell.replace("clapper", "tongue"));
    assert_eq!(client.diagnostics_once("level.ron", are_some)[0].0, r#""a/clapper""#);
    client.close("bell.ron");
    client.diagnostics_once("level.ron", <[_]>::is_empty);

    fs::write(client.path("bell.ron"), bell.replace("parent", "parnt")).unwrap();
    assert_eq!(client.diagnostics_once("bell.ron", are_some)[0].0, "parnt");
    assert!(client.diagnostics_once("level.ron", are_some)[0].1.contains("bell.ron has errors"));
    fs::write(client.path("bell.ron"), bell).unwrap();
    client.diagnostics_once("bell.ron", <[_]>::is_empty);
}

#[test]
fn a_file_that_is_no_scene_gets_no_diagnostics() {
    let mut client = Client::new();
    for text in ["(volume: 3)", "", "[1, 2", "Settings(entities: 5"] {
        assert_eq!(client.check("settings.ron", text), json!([]), "{text}");
    }
}

#[test]
fn no_message_ends_the_server_but_exit() {
    let mut client = Client::new();
    client.send("{ this is no JSON");
    client.notify("textDocument/didChange", json!(7));
    assert_eq!(client.request("textDocument/hover", json!({}))["error"]["code"], -32602);
    assert_eq!(client.request("vixen/unheard", json!({}))["error"]["code"], -32601);
    let deep = format!("(entities: [(components: {{Light: {}", "([{".repeat(100_000));
    assert!(!list(&client.check("level.ron", &deep)).is_empty());
    for method in ["completion", "hover", "documentSymbol", "codeAction", "references"] {
        let mut params = client.params("level.ron", deep.len());
        params["position"]["line"] = json!(99);
        client.ask(&format!("textDocument/{method}"), params);
    }
    client.ask("shutdown", Value::Null);
    client.notify("exit", Value::Null);
    assert!(client.server.wait().unwrap().success());
}
