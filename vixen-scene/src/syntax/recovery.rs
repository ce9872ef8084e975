//! Finding where an item of a list ends, although its syntax is broken.

use super::pieces::pieces;
use super::token::skip;
use super::trivia::indent_of;

/// The end of the item in round brackets that starts at `start`, without its comma. This only
/// guesses, so ron must accept the text once the item is blanked.
pub(crate) fn item_end(text: &str, start: usize) -> Option<usize> {
    let by_lines = end_by_indent(text, start);
    let by_brackets = closing_bracket(&text[..by_lines.unwrap_or(text.len())], start);
    let is_followed_as_an_item =
        |&end: &usize| matches!(text.as_bytes().get(skip(text.as_bytes(), end)), Some(b',' | b']'));
    by_brackets.filter(is_followed_as_an_item).or(by_lines)
}

fn closing_bracket(text: &str, start: usize) -> Option<usize> {
    let mut depth = 0_usize;
    for piece in pieces(text.as_bytes(), start) {
        match text.as_bytes()[piece.start] {
            b'(' | b'[' | b'{' => depth += 1,
            b')' if depth == 1 => return Some(piece.end),
            b']' | b'}' if depth == 1 => return None,
            b')' | b']' | b'}' => depth = depth.checked_sub(1)?,
            _ => {}
        }
    }
    None
}

/// An item that starts its line lasts until a line that is indented no further starts another, or
/// closes the list.
fn end_by_indent(text: &str, start: usize) -> Option<usize> {
    let (_, indent) = indent_of(text, start)?;
    let mut end = None;
    let mut line_start = start;
    for line in text[start..].split_inclusive('\n') {
        let code = line.trim_start();
        let is_outer = line_start > start && line.len() - code.len() <= indent.len();
        if is_outer && code.starts_with(['(', ']']) {
            return end;
        }
        end = last_token_end(line).map(|within| line_start + within).or(end);
        line_start += line.len();
    }
    None
}

/// Commas and comments do not count.
fn last_token_end(line: &str) -> Option<usize> {
    let is_token = |piece: &std::ops::Range<usize>| {
        let rest = &line.as_bytes()[piece.start..];
        !matches!(rest, [b',' | b' ' | b'\t' | b'\r' | b'\n', ..] | [b'/', b'/' | b'*', ..])
    };
    let last = pieces(line.as_bytes(), 0).filter(is_token).last()?;
    // A text that is not closed takes in the rest of the line.
    Some(line.ceil_char_boundary(last.end.min(line.trim_end().trim_end_matches(',').len())))
}
