//! What lies between values: blanks, line ends, commas and comments.

use super::token::{comment_end, pieces, skip};
use crate::diagnostic::Span;

const BLANKS: [char; 2] = [' ', '\t'];

/// The line end that the text uses first.
pub(crate) fn line_end(text: &str) -> &'static str {
    if text.find('\n').is_some_and(|at| text[..at].ends_with('\r')) { "\r\n" } else { "\n" }
}

/// The line end and the blanks before `at`, if nothing else is on its line before it.
pub(crate) fn indent_of(text: &str, at: usize) -> Option<(&'static str, &str)> {
    let before = text[..at].trim_end_matches(BLANKS);
    let eol = ["\r\n", "\n"].into_iter().find(|eol| before.ends_with(eol))?;
    Some((eol, &text[before.len()..at]))
}

/// The blanks that the line of `at` starts with.
pub(crate) fn line_indent(text: &str, at: usize) -> &str {
    let start = text[..at].rfind('\n').map_or(0, |end| end + 1);
    &text[start..skip_blanks(text, start)]
}

pub(crate) fn skip_blanks(text: &str, at: usize) -> usize {
    text.len() - text[at..].trim_start_matches(BLANKS).len()
}

/// The end of the line at `at`, if only blanks and comments come before it.
pub(crate) fn bare_line_end(text: &str, mut at: usize) -> Option<usize> {
    while let Some(end) = comment_end(text.as_bytes(), skip_blanks(text, at)) {
        at = end;
    }
    Some(skip_blanks(text, at)).filter(|&end| text[end..].starts_with(['\r', '\n']))
}

/// Where the next token is, if it is a comma.
pub(crate) fn comma_after(text: &str, at: usize) -> Option<usize> {
    Some(skip(text.as_bytes(), at)).filter(|&next| text[next..].starts_with(','))
}

/// Where lines start within `span`, but not inside a comment.
pub(crate) fn line_starts(text: &str, span: Span) -> impl Iterator<Item = usize> {
    let text = &text.as_bytes()[..span.end];
    pieces(text, span.start).filter(|piece| text[piece.start] == b'\n').map(|piece| piece.end)
}

/// Every comment from `start` on, each with the start of its line.
pub(crate) fn comments(text: &str, start: usize) -> impl Iterator<Item = (Span, usize)> {
    let (text, mut line_start) = (text.as_bytes(), 0);
    pieces(text, start).filter_map(move |piece| {
        let comment =
            matches!(text[piece.clone()], [b'/', _, ..]).then(|| (piece.clone(), line_start));
        if let Some(end) = text[piece.clone()].iter().rposition(|&byte| byte == b'\n') {
            line_start = piece.start + end + 1;
        }
        comment
    })
}
