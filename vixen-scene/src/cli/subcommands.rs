//! Adding the subcommands to a game's parser. One that came after the first release gives way to
//! the game's own, so that no game stops working.

use std::cell::RefCell;

use clap::Subcommand;

use super::arguments::Command;

const LATER: [&str; 8] =
    ["upgrade", "new", "create", "delete", "rename", "reparent", "enable", "disable"];

thread_local! {
    /// Those that gave way. clap asks `has_subcommand` without showing the parser.
    static TAKEN: RefCell<Vec<&'static str>> = RefCell::default();
}

/// They have no place in the help yet, and so take the next ones in the game's.
fn all(is_for_update: bool) -> Vec<clap::Command> {
    let empty = clap::Command::new("scene").next_display_order(None);
    let augment = if is_for_update {
        Command::augment_subcommands_for_update
    } else {
        Command::augment_subcommands
    };
    augment(empty).get_subcommands().cloned().collect()
}

pub(super) fn add<const IS_FOR_UPDATE: bool>(game: clap::Command) -> clap::Command {
    let first = all(IS_FOR_UPDATE).into_iter().filter(|it| !LATER.contains(&it.get_name()));
    game.subcommands(first).defer(add_later::<IS_FOR_UPDATE>)
}

/// clap calls this once the game has added all of its own.
fn add_later<const IS_FOR_UPDATE: bool>(game: clap::Command) -> clap::Command {
    // Some settings show only once the command has been built, which rendering does.
    let mut built = game.clone();
    built.render_usage();
    let is_taken = |name: &&str| {
        built.find_subcommand(name).is_some() || built.is_allow_external_subcommands_set()
    };
    let (taken, free): (Vec<_>, Vec<_>) = LATER.into_iter().partition(is_taken);
    TAKEN.set(taken);
    game.subcommands(all(IS_FOR_UPDATE).into_iter().filter(|it| free.contains(&it.get_name())))
}

pub(super) fn has(name: &str) -> bool {
    Command::has_subcommand(name) && !TAKEN.with_borrow(|taken| taken.contains(&name))
}
