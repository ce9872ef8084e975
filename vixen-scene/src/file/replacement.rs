//! The way from one version of an open file to another, which is as small as their difference.

use std::mem;

use super::SceneFile;
use super::check::LastCheck;
use crate::diagnostic::Span;

pub(crate) struct Replacement {
    span: Span,
    /// The other version, which has only the text that goes at `span`.
    other: SceneFile,
}

impl SceneFile {
    /// Becomes `new`, and returns the way back.
    pub(crate) fn replace_with(&mut self, new: Self) -> Replacement {
        let former = mem::replace(self, new);
        let old = &former.text;
        let is_same = |(old, new): &(u8, u8)| old == new;
        let start = old.bytes().zip(self.text.bytes()).take_while(is_same).count();
        let start = old.floor_char_boundary(start);
        let backwards = old[start..].bytes().rev().zip(self.text[start..].bytes().rev());
        let old_end = old.ceil_char_boundary(old.len() - backwards.take_while(is_same).count());
        let end = self.text.len() - (old.len() - old_end);
        let other = former.with_text(old[start..old_end].to_owned());
        Replacement { span: start..end, other: Self { last_check: LastCheck::default(), ..other } }
    }

    /// Goes a way back, and returns the way forward again.
    pub(crate) fn replace(&mut self, Replacement { span, other }: Replacement) -> Replacement {
        let text = [&self.text[..span.start], &other.text, &self.text[span.end..]].concat();
        self.replace_with(other.with_text(text))
    }
}
