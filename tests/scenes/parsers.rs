//! The scene command inside a game's own parser.

use clap::{CommandFactory, Parser};
use vixen_scene::cli::SceneCommand;

#[test]
fn a_game_may_have_a_subcommand_of_its_own_named_upgrade() {
    #[derive(Parser)]
    enum Before {
        Upgrade {
            weapon: u8,
        },
        #[command(flatten)]
        Scene(SceneCommand),
    }

    #[derive(Parser)]
    enum After {
        #[command(flatten)]
        Scene(SceneCommand),
        Upgrade {
            weapon: u8,
        },
    }

    let arguments = ["game", "upgrade", "3"];
    assert!(matches!(Before::parse_from(arguments), Before::Upgrade { weapon: 3 }));
    assert!(matches!(After::parse_from(arguments), After::Upgrade { weapon: 3 }));
}

#[test]
fn a_game_that_takes_any_subcommand_still_gets_upgrade() {
    #[derive(Parser)]
    enum Open {
        #[command(flatten)]
        Scene(SceneCommand),
        #[command(external_subcommand)]
        Other(Vec<String>),
    }

    assert!(matches!(Open::parse_from(["game", "upgrade", "a"]), Open::Other(it) if it.len() == 2));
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
    let places = ["play", "host", "check", "set", "components", "quit", "upgrade"]
        .map(|name| help.find(&format!("\n  {name}")).unwrap());
    assert!(places.is_sorted(), "{help}");
    Game::parse_from(["game", "set", "a", "b", "c", "d"])
        .try_update_from(["game", "set", "e"])
        .unwrap();
}

#[test]
fn a_game_keeps_each_name_that_came_later_and_gets_the_others() {
    #[derive(Parser)]
    enum Game {
        New {
            seed: u8,
        },
        #[command(flatten)]
        Scene(SceneCommand),
        #[command(alias = "delete")]
        Forget,
        Create,
        Rename,
        Enable,
        Disable,
    }

    assert!(matches!(Game::parse_from(["game", "new", "3"]), Game::New { seed: 3 }));
    for name in ["delete", "create", "rename", "enable", "disable"] {
        assert!(!matches!(Game::parse_from(["game", name]), Game::Scene(_)), "{name}");
    }
    assert!(matches!(Game::parse_from(["game", "reparent", "a", "b"]), Game::Scene(_)));
}
