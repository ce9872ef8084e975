//! The scene command: `check`, `fill`, `add`, `set`, `remove`, `upgrade`, `show`, `cook` and `components`.
//!
//! Components live in a game's own binary, so that is where the command must be. Alone, it is
//! the whole of `main`:
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     vixen_scene::cli::run()
//! }
//! ```
//!
//! [`SceneCommand`] puts it inside a game's own clap parser. It exits with 0 on success, 1 if a
//! file has errors or cannot be changed, and 2 if the command line is wrong.

mod catalogue;
mod check;
mod commands;
mod upgrade;

use std::cell::RefCell;
use std::process::ExitCode;

use clap::{ArgMatches, FromArgMatches, Parser, Subcommand};

use commands::Command;

/// Parses the program's arguments as a scene command, and runs it.
pub fn run() -> ExitCode {
    /// Checks, edits and converts scene files.
    #[derive(Parser)]
    #[command(name = "scene")]
    struct Arguments {
        #[command(subcommand)]
        command: Command,
    }

    SceneCommand(Arguments::parse().command).run()
}

/// The scene subcommands, to be flattened into a game's own.
///
/// ```
/// use clap::Parser;
/// use vixen_scene::cli::SceneCommand;
///
/// #[derive(Parser)]
/// enum Command {
///     Play,
///     #[command(flatten)]
///     Scene(SceneCommand),
/// }
///
/// let code = match Command::parse_from(["game", "components"]) {
///     Command::Play => std::process::ExitCode::FAILURE,
///     Command::Scene(command) => command.run(),
/// };
/// assert_eq!(code, std::process::ExitCode::SUCCESS);
/// ```
#[derive(Clone, Debug)]
pub struct SceneCommand(Command);

impl SceneCommand {
    /// Runs it, printing results to standard output and diagnostics to standard error.
    pub fn run(self) -> ExitCode {
        self.0.run().unwrap_or_else(|error| {
            commands::complain(error);
            ExitCode::FAILURE
        })
    }
}

/// The subcommands that came after the first release. A game may already have its own of such a name.
const LATER: [&str; 1] = ["upgrade"];

thread_local! {
    /// Those of them that the game's parser has. clap asks `has_subcommand` without showing that.
    static TAKEN: RefCell<Vec<&'static str>> = RefCell::default();
}

fn subcommands() -> Vec<clap::Command> {
    Command::augment_subcommands(clap::Command::new("scene")).get_subcommands().cloned().collect()
}

fn with_first_subcommands(game: clap::Command) -> clap::Command {
    game.subcommands(subcommands().into_iter().filter(|it| !LATER.contains(&it.get_name())))
}

/// clap calls this once the game has added all of its own, which keep their names.
fn with_later_subcommands(game: clap::Command) -> clap::Command {
    TAKEN.set(LATER.into_iter().filter(|name| game.find_subcommand(name).is_some()).collect());
    let mut missing = subcommands();
    missing.retain(|it| game.find_subcommand(it.get_name()).is_none());
    game.subcommands(missing)
}

#[doc(hidden)]
impl FromArgMatches for SceneCommand {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Command::from_arg_matches(matches).map(Self)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        self.0.update_from_arg_matches(matches)
    }
}

#[doc(hidden)]
impl Subcommand for SceneCommand {
    fn augment_subcommands(command: clap::Command) -> clap::Command {
        with_first_subcommands(command).defer(with_later_subcommands)
    }

    fn augment_subcommands_for_update(command: clap::Command) -> clap::Command {
        Self::augment_subcommands(command)
    }

    fn has_subcommand(name: &str) -> bool {
        Command::has_subcommand(name) && !TAKEN.with_borrow(|taken| taken.contains(&name))
    }
}
