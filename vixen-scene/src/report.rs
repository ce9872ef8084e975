//! Collecting diagnostics by offset, and placing them all in one sweep of the text.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Place, SceneError};

pub(crate) type Span = Range<usize>;

pub(crate) const MOST_ERRORS: usize = 100;
/// How much of a line is kept on either side of a mark. Without a bound, a file of one line
/// would be copied for each diagnostic.
const EXCERPT_REACH: usize = 160;

#[derive(Default)]
pub(crate) struct Report {
    /// Sorted, and only the first `MOST_ERRORS` in the text.
    errors: Vec<(Span, Diagnostic)>,
    unlisted: usize,
    warnings: Vec<(Span, Diagnostic)>,
}

impl Report {
    /// `describe` runs only for an error that will be listed, since finding advice is slow.
    pub(crate) fn error(&mut self, span: Span, describe: impl FnOnce() -> Diagnostic) {
        let at = self.errors.partition_point(|(other, _)| other.start <= span.start);
        if at < MOST_ERRORS {
            self.errors.insert(at, (span, describe()));
        }
        if at == MOST_ERRORS || self.errors.len() > MOST_ERRORS {
            self.errors.truncate(MOST_ERRORS);
            self.unlisted += 1;
        }
    }

    pub(crate) fn warn(&mut self, span: Span, warning: Diagnostic) {
        self.warnings.push((span, warning));
    }

    pub(crate) fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    /// The warnings, unless there are errors.
    pub(crate) fn finish(
        mut self,
        source: &str,
        file: Option<&Path>,
    ) -> Result<Vec<Diagnostic>, SceneError> {
        if self.has_errors() {
            return Err(SceneError::of_many(place(self.errors, source, file), self.unlisted));
        }
        self.warnings.sort_by_key(|(span, _)| span.start);
        Ok(place(self.warnings, source, file))
    }
}

/// An error that ends the reading, and so stands alone.
pub(crate) fn fatal(
    source: &str,
    file: Option<&Path>,
    span: Span,
    error: Diagnostic,
) -> SceneError {
    SceneError::of_many(place(vec![(span, error)], source, file), 0)
}

fn place(sorted: Vec<(Span, Diagnostic)>, source: &str, file: Option<&Path>) -> Vec<Diagnostic> {
    let file = file.map(Arc::from);
    let (mut swept, mut line, mut line_start, mut column) = (0, 1, 0, 1);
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
        let place = Place { line, column, excerpt: source[from..to].to_owned(), marked };
        Diagnostic { file: file.clone(), place: Some(Box::new(place)), ..diagnostic }
    });
    placed.collect()
}
