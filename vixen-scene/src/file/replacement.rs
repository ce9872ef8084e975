//! The way from one version of an open file to another, which is as small as their difference.

use std::sync::Arc;

use super::SceneFile;
use crate::diagnostic::Span;
use crate::document::{DeletedRow, RowIds};

pub(crate) struct Replacement {
    span: Span,
    text: String,
    row_ids: RowIds,
    deleted: Arc<[DeletedRow]>,
}

impl SceneFile {
    /// Becomes `new`, which edits have made of it, and returns the way back.
    pub(crate) fn replace_with(&mut self, new: Self) -> Replacement {
        let Self { text: old, row_ids, deleted, .. } = std::mem::replace(self, new);
        let is_same = |(old, new): &(u8, u8)| old == new;
        let start = old.bytes().zip(self.text.bytes()).take_while(is_same).count();
        let start = old.floor_char_boundary(start);
        let backwards = old[start..].bytes().rev().zip(self.text[start..].bytes().rev());
        let old_end = old.ceil_char_boundary(old.len() - backwards.take_while(is_same).count());
        let end = self.text.len() - (old.len() - old_end);
        Replacement { span: start..end, text: old[start..old_end].to_owned(), row_ids, deleted }
    }

    /// Goes a way back, and returns the way forward again.
    pub(crate) fn replace(
        &mut self,
        Replacement { span, text, row_ids, deleted }: Replacement,
    ) -> Replacement {
        let text = [&self.text[..span.start], &text, &self.text[span.end..]].concat();
        self.replace_with(Self { row_ids, deleted, ..self.with_text(text) })
    }
}
