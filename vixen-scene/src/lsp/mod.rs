//! The language server. Each answer comes from the open files, the project and the edits that the
//! commands make, so this has no rule of its own.
//!
//! It is two processes. The *supervisor* talks to the client, and runs none of the game's code. The
//! *worker* answers, and is replaced when the game is built again or when it dies.

mod actions;
mod completion;
mod diagnostics;
mod excerpt;
mod hints;
mod hover;
mod meaning;
mod navigation;
mod outline;
mod process;
mod server;
mod supervisor;
mod text;
mod workspace;

use std::path::PathBuf;
use std::process::ExitCode;

use crate::diagnostic::SceneError;
use crate::resolve::ReadOptions;

pub(crate) fn run(root: Option<PathBuf>, options: ReadOptions) -> Result<ExitCode, SceneError> {
    let outcome = match process::Outbox::of_a_worker() {
        Some(outbox) => server::serve(&outbox, root, options).map(|()| ExitCode::SUCCESS),
        None => supervisor::supervise(),
    };
    outcome
        .map_err(|error| SceneError::new(format_args!("the language server has failed: {error}")))
}
