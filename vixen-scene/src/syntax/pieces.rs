//! Finding the comments, lines and strings of a text without its tree, for saving over it.

use std::borrow::Cow;
use std::iter::successors;

use super::token::{comment_end, is_string, is_word_start, quoted_end, space_len, word_end};
use super::trivia::skip_blanks;
use crate::diagnostic::Span;

/// The comments, strings, words and single bytes of a text, even a broken one, from `start` up
/// to a comment that is not closed.
pub(super) fn pieces(source: &[u8], start: usize) -> impl Iterator<Item = Span> {
    let piece = |at: usize| {
        let end = match source.get(at..)? {
            [] => return None,
            [b'/', b'/' | b'*', ..] => comment_end(source, at)?,
            [b'\'', ..] => quoted_end(source, at),
            [b'b', ..] if is_string(source, at + 1) => quoted_end(source, at + 1),
            _ if is_string(source, at) => quoted_end(source, at),
            _ if space_len(source, at) > 0 => at + space_len(source, at),
            [first, ..] if is_word_start(*first) => word_end(source, at).max(at + 1),
            _ => at + 1,
        };
        Some(at..end)
    };
    successors(piece(start), move |last| piece(last.end))
}

/// Where each string in a piece of RON stands, with its quotes.
pub(crate) fn text_spans(source: &str) -> impl Iterator<Item = Span> {
    pieces(source.as_bytes(), 0).filter(|piece| is_string(source.as_bytes(), piece.start))
}

/// Every string in a piece of RON, without its quotes and escapes.
pub(crate) fn texts(source: &str) -> impl Iterator<Item = Cow<'_, str>> {
    text_spans(source).filter_map(|span| {
        let quoted = source.get(span)?;
        match quoted.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            Some(plain) if !plain.contains(['\\', '\r']) => Some(plain.into()),
            _ => ron::from_str::<String>(&quoted.replace("\r\n", "\n")).ok().map(Cow::Owned),
        }
    })
}

/// How deeply the brackets of a piece of RON nest.
pub(crate) fn depth(source: &str) -> usize {
    let mut depth = 0_usize;
    let mut deepest = 0;
    for piece in pieces(source.as_bytes(), 0) {
        match source.as_bytes()[piece.start] {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}

/// The end of each `key` that stands in the text with a colon after it.
pub(crate) fn keys(text: &str, key: &str) -> impl Iterator<Item = usize> {
    let is_the_key = move |piece: &Span| {
        text.get(piece.clone()) == Some(key) && text[piece.end..].trim_start().starts_with(':')
    };
    pieces(text.as_bytes(), 0).filter(is_the_key).map(|piece| piece.end)
}

/// Whether `key` and a colon stand in the text, and end after `start`.
pub(crate) fn has_key(text: &str, key: &str, start: usize) -> bool {
    keys(text, key).any(|end| end >= start.saturating_sub(1))
}

/// The blanks that the line of `at` starts with.
pub(crate) fn line_indent(text: &str, at: usize) -> &str {
    let start = text[..at].rfind('\n').map_or(0, |end| end + 1);
    &text[start..skip_blanks(text, start)]
}

/// Where lines start within `span`, but not inside a comment.
pub(crate) fn line_starts(text: &str, span: Span) -> impl Iterator<Item = usize> {
    let text = &text.as_bytes()[..span.end];
    pieces(text, span.start).filter(|piece| text[piece.start] == b'\n').map(|piece| piece.end)
}

pub(crate) fn has_comments(source: &str) -> bool {
    comments(source, 0).next().is_some()
}

/// Every comment from `start` on, each with the start of its line.
pub(crate) fn comments(text: &str, start: usize) -> impl Iterator<Item = (Span, usize)> {
    let text = text.as_bytes();
    let mut line_start = 0;
    pieces(text, start).filter_map(move |piece| {
        let comment =
            matches!(text[piece.clone()], [b'/', _, ..]).then(|| (piece.clone(), line_start));
        if let Some(end) = text[piece.clone()].iter().rposition(|&byte| byte == b'\n') {
            line_start = piece.start + end + 1;
        }
        comment
    })
}
