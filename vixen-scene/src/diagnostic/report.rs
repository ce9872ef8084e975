//! Collecting diagnostics by offset, and placing them all in one sweep of the text.

use std::fmt::Display;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::error::MOST_ERRORS;
use super::{Diagnostic, Location, SceneError};

pub(crate) type Span = Range<usize>;
/// An error that ends the reading.
pub(crate) type Failure = (Span, Diagnostic);

/// How much of a line is kept on either side of a mark. Without a bound, a file of one line
/// would be copied for each diagnostic.
const EXCERPT_REACH: usize = 160;

/// A text, and the file that its diagnostics name.
#[derive(Clone, Copy)]
pub(crate) struct Source<'s> {
    pub(crate) text: &'s str,
    pub(crate) file: Option<&'s Path>,
}

impl Source<'_> {
    pub(crate) fn fail(self, failure: Failure) -> SceneError {
        SceneError::of_many(place(vec![failure], self), 0)
    }

    /// Places diagnostics of another text, each of which starts at the given offset in this one.
    pub(crate) fn place_again(self, mut moved: Vec<(usize, Diagnostic)>) -> Vec<Diagnostic> {
        moved.sort_by_key(|&(start, _)| start);
        let spanned = |(start, diagnostic): (usize, Diagnostic)| {
            (start..start + diagnostic.span().len(), diagnostic)
        };
        place(moved.into_iter().map(spanned).collect(), self)
    }
}

/// The diagnostics of one text.
#[derive(Clone, Default)]
pub(crate) struct Report {
    /// The id of the entity that the next diagnostics are about.
    pub(crate) entity: Option<Arc<str>>,
    /// Where the text that is being read differs from the file's, in order: each span of the one,
    /// and the span that it replaces in the other.
    pub(crate) edits: Vec<(Span, Span)>,
    /// Sorted, and only the first `MOST_ERRORS` in the text.
    errors: Vec<(Span, Diagnostic)>,
    unlisted: usize,
    warnings: Vec<(Span, Diagnostic)>,
}

impl Report {
    /// `message` is printed only for an error that will be listed, since finding advice is slow.
    pub(crate) fn error(&mut self, at: impl Into<Span>, path: impl Display, message: impl Display) {
        let span = self.in_file(at.into());
        let at = self.errors.partition_point(|(other, _)| other.start <= span.start);
        if at < MOST_ERRORS {
            let error = Diagnostic::error(message).within(self.entity.clone(), path);
            self.errors.insert(at, (span, error));
        }
        if at == MOST_ERRORS || self.errors.len() > MOST_ERRORS {
            self.errors.truncate(MOST_ERRORS);
            self.unlisted += 1;
        }
    }

    pub(crate) fn warn(&mut self, at: impl Into<Span>, path: impl Display, message: impl Display) {
        self.add_warning(at.into(), Diagnostic::warning(message).within(self.entity.clone(), path));
    }

    pub(crate) fn add_warning(&mut self, at: Span, warning: Diagnostic) {
        self.warnings.push((self.in_file(at), warning));
    }

    /// Where a span of the text that is being read lies in the file.
    pub(crate) fn in_file(&self, span: Span) -> Span {
        let place = |at: usize| match self.edits
            [..self.edits.partition_point(|(new, _)| new.start <= at)]
            .last()
        {
            Some((new, old)) if at < new.end => old.start,
            Some((new, old)) => old.end + (at - new.end),
            None => at,
        };
        let start = place(span.start);
        start..place(span.end).max(start + usize::from(!self.edits.is_empty()))
    }

    pub(crate) fn first_error(&self) -> Option<&Diagnostic> {
        self.errors.first().map(|(_, error)| error)
    }

    pub(crate) fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.errors.is_empty() && self.warnings.is_empty()
    }

    /// The warnings, unless there are errors.
    pub(crate) fn finish(mut self, source: Source<'_>) -> Result<Vec<Diagnostic>, SceneError> {
        if self.has_errors() {
            return Err(SceneError::of_many(place(self.errors, source), self.unlisted));
        }
        self.warnings.sort_by_key(|(span, _)| span.start);
        Ok(place(self.warnings, source))
    }
}

fn place(
    sorted: Vec<(Span, Diagnostic)>,
    Source { text: source, file }: Source<'_>,
) -> Vec<Diagnostic> {
    let file = file.map(Arc::from);
    let mut swept = 0;
    let mut line = 1;
    let mut line_start = 0;
    let mut column = 1;
    let placed = sorted.into_iter().map(|(span, diagnostic)| {
        let start = source.floor_char_boundary(span.start);
        let passed = &source[swept..start];
        if let Some(last_break) = passed.rfind('\n') {
            line += passed.bytes().filter(|&byte| byte == b'\n').count();
            (line_start, column) = (swept + last_break + 1, 1);
        }
        column += source[swept.max(line_start)..start].chars().count();
        swept = start;

        let from = source.ceil_char_boundary(line_start.max(start.saturating_sub(EXCERPT_REACH)));
        let ahead = &source[start..source.floor_char_boundary(start + EXCERPT_REACH)];
        let to = start + ahead.find(['\r', '\n']).unwrap_or(ahead.len());
        let marked = start - from..source.floor_char_boundary(span.end.clamp(start, to)) - from;
        let span = start..source.floor_char_boundary(span.end).max(start);
        let place = Location { span, line, column, excerpt: source[from..to].to_owned(), marked };
        Diagnostic { file: file.clone(), place: Some(Box::new(place)), ..diagnostic }
    });
    placed.collect()
}
