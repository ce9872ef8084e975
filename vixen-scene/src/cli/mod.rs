//! The scene command, which checks, edits, converts and describes scene files.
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

mod arguments;
mod catalogue;
mod check;
mod commands;
mod entities;
mod project;
#[cfg(feature = "record")]
mod recordings;

use std::process::ExitCode;

use clap::{ArgMatches, FromArgMatches, Parser, Subcommand};

use arguments::Command;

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

/// The scene subcommands, to be flattened into a game's own. A game that has a subcommand with one
/// of their names nests them instead, with `#[command(subcommand)]` in place of `flatten`.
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
        Command::augment_subcommands(command)
    }

    fn augment_subcommands_for_update(command: clap::Command) -> clap::Command {
        Command::augment_subcommands_for_update(command)
    }

    fn has_subcommand(name: &str) -> bool {
        Command::has_subcommand(name)
    }
}
