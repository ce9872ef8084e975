//! A rebuild, after which the game has more types and behaves badly. This program stands for it.
#![cfg(unix)]

use std::fs;

use bytemuck::Zeroable;
use clap::Parser;
use serde_json::json;
use vixen_ecs::prelude::*;
use vixen_scene::cli::SceneCommand;

use crate::client::{Client, SAMPLE, list, texts_of};

#[derive(Clone, Zeroable, Component)]
struct Gong {
    #[vixen(file = "sounds/{}.ogg")]
    sound: Text,
    loudness: f32,
}

impl DefaultComponent for Gong {
    fn default_value() -> Self {
        print!("Content-Length: 5\r\n\r\nbong");
        Self::zeroed()
    }
}

#[derive(Clone, Zeroable, Component)]
#[vixen(isotope = u8)]
struct Trapdoor(u8);

impl DefaultComponent for Trapdoor {
    fn default_value() -> Self {
        std::process::exit(3)
    }
}

#[test]
#[ignore = "the next test runs it as its game"]
fn as_a_game() {
    #[derive(Parser)]
    enum Command {
        #[command(flatten)]
        Scene(SceneCommand),
    }

    if std::env::var_os("IS_THE_GAME").is_some() {
        let Command::Scene(command) = Command::parse_from(["game", "lsp"]);
        assert_eq!(command.run(), std::process::ExitCode::SUCCESS);
    }
}

#[test]
fn it_takes_up_a_new_build_and_outlives_what_that_prints_and_does() {
    let folder = tempfile::tempdir().unwrap();
    let game = folder.path().join("game");
    // Another test's child would inherit a file that this process had open for writing.
    assert!(std::process::Command::new("cp").arg(SAMPLE).arg(&game).status().unwrap().success());
    let mut client = Client::of(&game);
    let level = r#"(entities: [(components: {Gong: (sound: "de|ep")})])"#;
    assert!(texts_of(&client.check("level.ron", level), "message")[0].contains("`Gong`"));

    // Writing in place fails for a program that is running.
    let own = std::env::current_exe().unwrap();
    let script = format!(
        "#!/bin/sh\nIS_THE_GAME=1 exec '{}' as_a_game --ignored --nocapture\n",
        own.display()
    );
    fs::write(&game, script).unwrap();
    client.diagnostics_once("level.ron", |told| told.len() == 1 && told[0]["severity"] == 2);
    fs::create_dir(client.path("sounds")).unwrap();
    fs::write(client.path("sounds/deep.ogg"), "").unwrap();
    client.diagnostics_once("level.ron", <[_]>::is_empty);
    assert_eq!(texts_of(&client.ask_at("completion", level)["items"], "label"), ["deep"]);

    let offset = client.open("level.ron", "(entities: [(components: {Trapdoor: {|}})])");
    let mut params = client.params("level.ron", offset);
    client.open("level.ron", "(entities: [(components: {Trapdoor: {0: 1}})])");
    params["position"]["character"] = json!(offset + 1);
    assert!(
        client.request("textDocument/codeAction", params)["error"]["message"]
            .as_str()
            .unwrap()
            .contains("has ended its process")
    );
    assert!(list(&client.check("level.ron", level)).is_empty());
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1, "no copy is left behind");
}
