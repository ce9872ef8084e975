//! The scene command inside a game's own parser.

use clap::{CommandFactory, Parser};
use vixen_scene::cli::SceneCommand;

#[test]
fn a_game_that_has_one_of_the_names_nests_the_scene_commands() {
    #[derive(Parser)]
    enum Game {
        Upgrade {
            weapon: u8,
        },
        #[command(subcommand)]
        Scene(SceneCommand),
    }
    assert!(matches!(Game::parse_from(["game", "upgrade", "3"]), Game::Upgrade { weapon: 3 }));
    assert!(matches!(Game::parse_from(["game", "scene", "upgrade", "a.ron"]), Game::Scene(_)));
}

#[test]
fn the_help_keeps_its_order_and_an_update_needs_only_what_changes() {
    #[derive(Parser)]
    enum Game {
        Play,
        Host,
        #[command(flatten)]
        Scene(SceneCommand),
        Quit,
    }
    let help = Game::command().render_help().to_string();
    let places = ["play", "host", "check", "set", "components", "quit"]
        .map(|name| help.find(&format!("\n  {name}")).unwrap());
    assert!(places.is_sorted(), "{help}");
    Game::parse_from(["game", "set", "a", "b", "c", "d"])
        .try_update_from(["game", "set", "e"])
        .unwrap();
}
