//! Errors and warnings, as a compiler would give them.

mod error;
mod fix;
mod limits;
mod report;

use std::fmt::{self, Display};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
pub(crate) use vixen_ecs::__dynamic::shortened;

pub(crate) use error::MOST_ERRORS;
pub use error::SceneError;
pub(crate) use fix::Fix;
pub(crate) use limits::Limits;
pub(crate) use report::{Failure, Report, Source, Span};

/// Whether a [`Diagnostic`] stops a scene from loading.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// It does not.
    Warning,
    /// It does.
    Error,
}

/// One error or warning about a scene. It prints with its source line and a caret.
#[derive(Clone, PartialEq, Eq)]
pub struct Diagnostic {
    pub(crate) severity: Severity,
    pub(crate) message: Box<str>,
    pub(crate) file: Option<Arc<Path>>,
    pub(crate) entity: Option<Arc<str>>,
    pub(crate) path: Box<str>,
    /// How the load came to a prefab's file, from the outermost file on.
    pub(crate) chain: Option<Arc<[Link]>>,
    pub(crate) fix: Option<Box<Fix>>,
    place: Option<Box<Location>>,
}

/// A line that names a prefab.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Link {
    pub(crate) file: Arc<Path>,
    pub(crate) line: usize,
}

impl Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file.display(), self.line)
    }
}

#[derive(Clone, PartialEq, Eq)]
struct Location {
    span: Span,
    line: usize,
    column: usize,
    /// The line, or a piece of it if it is long.
    excerpt: String,
    marked: Range<usize>,
}

impl Diagnostic {
    pub(crate) fn new(severity: Severity, message: impl Display) -> Self {
        let message = message.to_string().into();
        Self {
            severity,
            message,
            file: None,
            entity: None,
            path: Box::default(),
            chain: None,
            fix: None,
            place: None,
        }
    }

    pub(crate) fn error(message: impl Display) -> Self {
        Self::new(Severity::Error, message)
    }

    pub(crate) fn warning(message: impl Display) -> Self {
        Self::new(Severity::Warning, message)
    }

    pub(crate) fn within(self, entity: Option<Arc<str>>, path: impl Display) -> Self {
        Self { entity, path: path.to_string().into(), ..self }
    }

    pub(crate) fn reached_by(self, chain: &Arc<[Link]>) -> Self {
        Self { chain: (!chain.is_empty()).then(|| chain.clone()), ..self }
    }

    /// Whether it is an error or a warning.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// The cause and the fix.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The file, if the scene came from one.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    /// The line, counted from 1. It is 0 if this is not about a place in a text.
    pub fn line(&self) -> usize {
        self.place.as_ref().map_or(0, |place| place.line)
    }

    /// The column in characters, counted from 1. It is 0 if this is not about a place in a text.
    pub fn column(&self) -> usize {
        self.place.as_ref().map_or(0, |place| place.column)
    }

    /// The bytes of the text that it is about, as [`SceneFile::text`](crate::SceneFile::text) has
    /// that. The range is empty if this is not about a place in a text.
    ///
    /// ```
    /// let text = r#"(entities: [(parnet: "a")])"#;
    /// let error = vixen_scene::Scene::from_ron(text).unwrap_err();
    /// assert_eq!(&text[error.diagnostics()[0].span()], "parnet");
    /// ```
    pub fn span(&self) -> Range<usize> {
        self.place.as_ref().map_or(0..0, |place| place.span.clone())
    }

    /// The id of the entity concerned, if it has one.
    pub fn entity(&self) -> Option<&str> {
        self.entity.as_deref()
    }

    /// The path of the field concerned, as in `Quest.steps[2].x`.
    pub fn path(&self) -> Option<&str> {
        Some(&*self.path).filter(|path| !path.is_empty())
    }

    /// What [`SceneFile::fix`](crate::SceneFile::fix) would do about it, if anything.
    pub fn fix(&self) -> Option<String> {
        self.fix.as_deref().map(Fix::to_string)
    }

    /// Adds a clause to the message.
    pub(crate) fn and(self, clause: impl Display) -> Self {
        Self { message: format!("{}; {clause}", self.message).into(), ..self }
    }

    /// Whether `text` has what it quotes at its place.
    pub(crate) fn is_placed_in(&self, text: &str) -> bool {
        self.place.as_deref().is_some_and(|Location { span, excerpt, marked, .. }| {
            text.get(span.start - marked.start..).is_some_and(|rest| rest.starts_with(excerpt))
        })
    }

    fn context(&self) -> Option<String> {
        // A terminal would obey a control character in a name.
        let escaped = |character: char| {
            if character.is_control() {
                character.escape_debug().collect()
            } else {
                String::from(character)
            }
        };
        let path = self.path().map(|path| String::from_iter(path.chars().map(escaped)));
        match (self.entity().map(shortened), path) {
            (Some(entity), Some(path)) => Some(format!("in entity {entity:?}, at {path}")),
            (Some(entity), None) => Some(format!("in entity {entity:?}")),
            (None, path) => path.map(|path| format!("at {path}")),
        }
    }

    fn render(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let level = if self.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
        let group = Group::with_title(level.primary_title(&*self.message));
        let file = self.file().map(Path::to_string_lossy);
        let Some(Location { line, column, excerpt, marked, .. }) = self.place.as_deref() else {
            f.write_str(&Renderer::plain().render(&[group]))?;
            file.map_or(Ok(()), |file| write!(f, "\n --> {file}"))?;
            return self.context().map_or(Ok(()), |note| write!(f, "\n  = note: {note}"));
        };
        let mark = AnnotationKind::Primary.span(marked.clone()).label(self.context());
        let snippet =
            Snippet::source(excerpt).line_start(*line).path(file.unwrap_or("<scene>".into()));
        let rendered = Renderer::plain().render(&[group.element(snippet.annotation(mark))]);
        // The renderer counts the column within the excerpt, which may start inside its line.
        let counted = excerpt[..marked.start].chars().count() + 1;
        f.write_str(&rendered.replacen(
            &format!(":{line}:{counted}\n"),
            &format!(":{line}:{column}\n"),
            1,
        ))
    }
}

impl Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.render(f)?;
        let mut innermost_first = self.chain.iter().flat_map(|chain| chain.iter().rev());
        innermost_first.try_for_each(|link| write!(f, "\n  = note: in a prefab named at {link}"))
    }
}

impl fmt::Debug for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}
