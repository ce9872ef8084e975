//! The project that a command works in, and saying what it has changed.

use std::collections::HashSet;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::arguments::{ChangeArguments, RootArgument};
use super::commands::{complain, print};
use crate::project::recover;
use crate::{Project, ProjectChange, ReadOptions, SceneError};

const SILENT_START: Duration = Duration::from_secs(1);
const BETWEEN_UPDATES: Duration = Duration::from_millis(100);
/// Goes to the start of the line, and clears that.
pub(super) const ERASE_LINE: &str = "\r\x1b[K";

impl RootArgument {
    /// The project of the file or folder at `path`.
    pub(super) fn open(&self, path: &Path, options: ReadOptions) -> Result<Project, SceneError> {
        recover(path)?;
        let project = self
            .root
            .as_ref()
            .map_or_else(|| Project::around(path), Project::open)?
            .options(options);
        Ok(if io::stderr().is_terminal() { project.on_progress(progress()) } else { project })
    }
}

impl ChangeArguments {
    pub(super) fn open(&self, path: &Path) -> Result<Project, SceneError> {
        Ok(self.project.open(path, self.limits.options())?.force(self.force))
    }
}

/// Keeps one line of the terminal up to date, once the command has taken a while.
fn progress() -> impl Fn(usize, usize) + Send + Sync {
    let start = Instant::now();
    let next = Mutex::new(SILENT_START);
    move |done, total| {
        let Ok(mut next) = next.lock() else { return };
        let now = start.elapsed();
        if done == total && now >= SILENT_START {
            _ = write!(io::stderr(), "{ERASE_LINE}");
        } else if now >= *next {
            *next = now + BETWEEN_UPDATES;
            _ = write!(io::stderr(), "{ERASE_LINE}{done} of {total} files");
        }
    }
}

/// Prints the warnings, and a line for each file with what was `done` to it. With no such word,
/// only the files that were upgraded along with another get one.
pub(super) fn report(changed: &ProjectChange, done: Option<&str>) -> Result<(), SceneError> {
    for warning in changed.warnings() {
        complain(warning);
    }
    let upgraded = HashSet::<_>::from_iter(changed.upgraded());
    for file in changed.files() {
        if let Some(done) = if upgraded.contains(file) { Some("upgraded") } else { done } {
            print(format_args!("{}: {done}\n", file.display()))?;
        }
    }
    Ok(())
}
