//! The error of every call that can fail.

use std::fmt::{self, Display};
use std::io;
use std::path::Path;
use std::sync::Arc;

use super::Diagnostic;

/// How many errors one call lists.
pub(crate) const MOST_ERRORS: usize = 100;

/// Why a scene could not be read, captured, edited or written. It prints as a compiler would.
///
/// ```
/// let error = vixen_scene::Scene::from_ron("(entities: [\n    (parnet: \"a\"),\n])").unwrap_err();
/// let first = &error.diagnostics()[0];
/// assert_eq!((first.line(), first.column()), (2, 6));
/// assert!(first.message().contains("did you mean `parent`?"));
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct SceneError {
    pub(crate) diagnostics: Vec<Diagnostic>,
    pub(crate) unlisted: usize,
    io_kind: Option<io::ErrorKind>,
    /// Whether it has ended the reading, so that there may be more.
    pub(crate) is_early: bool,
}

impl SceneError {
    /// An error that has only a message, for a [migration](crate::register_migration) that cannot
    /// go on. The reader adds the place.
    pub fn new(message: impl Display) -> Self {
        Diagnostic::error(message).into()
    }

    /// `unlisted` more errors follow those given.
    pub(crate) fn of_many(mut diagnostics: Vec<Diagnostic>, mut unlisted: usize) -> Self {
        unlisted += diagnostics.len().saturating_sub(MOST_ERRORS);
        diagnostics.truncate(MOST_ERRORS);
        Self { diagnostics, unlisted, io_kind: None, is_early: false }
    }

    /// Those of the first one's file come first, in its order.
    pub(crate) fn joined(errors: impl Iterator<Item = Self>) -> Self {
        let mut diagnostics = Vec::new();
        let mut unlisted = 0;
        for error in errors {
            diagnostics.extend(error.diagnostics);
            unlisted += error.unlisted;
        }
        let file = diagnostics.first().and_then(|first| first.file.clone());
        diagnostics.sort_by_key(|error| {
            Some((error.line(), error.column())).filter(|_| error.file == file).ok_or(())
        });
        Self::of_many(diagnostics, unlisted)
    }

    /// The same errors, after a first one that says what they have kept from being done.
    pub(crate) fn after(mut self, lead: impl Display) -> Self {
        self.diagnostics.insert(0, Diagnostic::error(lead));
        Self::of_many(self.diagnostics, self.unlisted)
    }

    pub(crate) fn of_io(action: &str, error: &io::Error) -> Self {
        let message = format_args!("cannot {action} the file: {error}");
        Self { io_kind: Some(error.kind()), ..Self::new(message) }
    }

    /// The errors that an edit has added to those there were `before`, if any.
    pub(crate) fn beyond(mut self, before: &Self) -> Option<Self> {
        let count = |error: &Self| error.diagnostics.len() + error.unlisted;
        if count(&self) > count(before) && self.unlisted > 0 {
            return Some(self);
        }
        // Mending one error brings another into the list.
        self.diagnostics.truncate(
            MOST_ERRORS - (before.unlisted.saturating_sub(self.unlisted)).min(MOST_ERRORS),
        );
        let mut known: Vec<_> = before.diagnostics.iter().collect();
        self.diagnostics.retain(|error| {
            let is_same = |earlier: &&Diagnostic| {
                (&earlier.entity, &earlier.path, &earlier.message)
                    == (&error.entity, &error.path, &error.message)
            };
            known.iter().position(is_same).map(|index| known.swap_remove(index)).is_none()
        });
        if self.diagnostics.is_empty() { None } else { Some(Self::of_many(self.diagnostics, 0)) }
    }

    pub(crate) fn in_file(mut self, file: Option<&Path>) -> Self {
        let file = file.map(Arc::from);
        self.diagnostics.iter_mut().for_each(|diagnostic| diagnostic.file = file.clone());
        self
    }

    /// The errors, in the order of the file: at least one, and at most the first 100.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The system's reason, if the file could not be read or written. That tells a save game which
    /// is not there from one which is damaged.
    pub fn io_error_kind(&self) -> Option<io::ErrorKind> {
        self.io_kind
    }
}

impl From<Diagnostic> for SceneError {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::of_many(vec![diagnostic], 0)
    }
}

impl Display for SceneError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut each: Vec<_> = self.diagnostics.iter().map(Diagnostic::to_string).collect();
        if self.unlisted > 0 {
            each.push(format!("... and {} more errors", self.unlisted));
        }
        f.write_str(&each.join("\n\n"))
    }
}

/// The same as `Display`, so that `unwrap` and `?` in `main` are readable.
impl fmt::Debug for SceneError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl std::error::Error for SceneError {}
