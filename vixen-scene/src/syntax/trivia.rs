//! What lies between values: blanks, line ends, commas and comments.

use super::token::{comment_end, skip};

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
