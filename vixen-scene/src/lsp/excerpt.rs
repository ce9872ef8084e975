//! Some rows of an open file as a file of their own, so that an answer costs little in a large one.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::workspace::OpenFile;
use crate::SceneFile;
use crate::diagnostic::Span;
use crate::document::Rows;
use crate::file::excerpt::{Excerpt, Wanted};

pub(super) struct Extract {
    /// Each of the rows is on the line that it has in the whole.
    pub(super) file: SceneFile,
    excerpt: Excerpt,
    rows: Arc<Rows>,
}

fn overlap(first: &Span, second: &Span) -> bool {
    first.start <= second.end && second.start <= first.end
}

impl Extract {
    /// Of what `span` touches. `None` if the rows of the file cannot be told apart.
    pub(super) fn of(open: OpenFile<'_>, span: &Span) -> Option<Self> {
        let whole = open.file();
        let rows = whole.rows().ok()?.clone();
        let touched = (0..rows.heads.len()).filter(|&row| overlap(&rows.heads[row].span, span));
        let touched = touched.filter(|&row| rows.error_in(row).is_none());
        let wanted = Wanted {
            rows: rows.with_families(BTreeSet::from_iter(touched)),
            has_resources: rows
                .resources
                .as_ref()
                .is_some_and(|resources| overlap(resources, span)),
            names: Vec::new(),
        };
        let excerpt = whole.excerpt(&wanted).ok()?;
        let file = open.with_text(excerpt.text.clone());
        Some(Self { file, excerpt, rows })
    }

    /// Which of its rows has this offset of the whole, and where that row lies in the whole.
    pub(super) fn row_at(&self, offset: usize) -> Option<(usize, Span)> {
        let has_it = |&row: &usize| {
            self.rows.heads[row].span.contains(&offset) && self.rows.error_in(row).is_none()
        };
        let item = self.excerpt.rows.iter().position(has_it)?;
        Some((item, self.rows.heads[self.excerpt.rows[item]].span.clone()))
    }

    pub(super) fn resources(&self) -> Option<Span> {
        self.rows.resources.clone().filter(|_| !self.excerpt.resources.is_empty())
    }

    /// Where one of its offsets is in the whole, unless it lies in a stub.
    pub(super) fn in_whole(&self, offset: usize) -> Option<usize> {
        self.excerpt.in_file(&self.rows, offset)
    }
}
