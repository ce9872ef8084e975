//! Finding where tokens start and end.
//!
//! Each of ron's calls accepts one form, and tells no offsets. Looking at the source shows which
//! call to make and where its value lies. ron alone judges the syntax, so on a broken file these
//! functions need only stay in bounds.

use crate::report::Span;

/// The end of the comment that starts at `at`, without its line end. `None` if it is not closed.
pub(crate) fn comment_end(source: &[u8], at: usize) -> Option<usize> {
    match source.get(at..)? {
        [b'/', b'/', rest @ ..] => {
            let line = &rest[..rest.iter().position(|&byte| byte == b'\n').unwrap_or(rest.len())];
            Some(at + 2 + line.strip_suffix(b"\r").unwrap_or(line).len())
        }
        [b'/', b'*', ..] => {
            let (mut at, mut depth) = (at + 2, 1_usize);
            while depth > 0 {
                (at, depth) = match source[at..] {
                    [] => return None,
                    [b'/', b'*', ..] => (at + 2, depth + 1),
                    [b'*', b'/', ..] => (at + 2, depth - 1),
                    _ => (at + 1, depth),
                };
            }
            Some(at)
        }
        _ => None,
    }
}

/// The end of the comment, string, word or space that starts at `at`; otherwise of the one byte. It
/// lies beyond the text for a comment that is not closed.
#[inline]
pub(super) fn piece_end(source: &[u8], at: usize) -> usize {
    match source[at..] {
        [b'/', b'/' | b'*', ..] => comment_end(source, at).unwrap_or(usize::MAX),
        [b'"' | b'\'', ..] => quoted_end(source, at),
        [b'r', ..] if raw_string_hashes(source, at).is_some() => quoted_end(source, at),
        [0x80..=0xFF, ..] if space_len(source, at) > 0 => at + space_len(source, at),
        [first, ..] if is_word_start(first) => word_end(source, at).max(at + 1),
        _ => at + 1,
    }
}

/// Every comment of a text, even a broken one, up to one that is not closed.
pub(super) fn comments(source: &[u8]) -> impl Iterator<Item = Span> {
    let piece = |at: usize| (at < source.len()).then(|| at..piece_end(source, at));
    std::iter::successors(piece(0), move |last| piece(last.end))
        .filter(|span| matches!(source.get(span.clone()), Some([b'/', b'/' | b'*', ..])))
}

/// The length of the white space character at `at`, or 0.
#[inline]
fn space_len(source: &[u8], at: usize) -> usize {
    match source.get(at..).unwrap_or_default() {
        [b' ' | b'\t'..=b'\r', ..] => 1,
        [0xC2, 0x85, ..] => 2,
        [0xE2, 0x80, 0x8E | 0x8F | 0xA8 | 0xA9, ..] => 3,
        _ => 0,
    }
}

/// The start of the next token, at or after `at`.
#[inline]
pub(crate) fn skip(source: &[u8], mut at: usize) -> usize {
    loop {
        match source.get(at) {
            Some(b' ' | b'\n') => at += 1,
            Some(b'/') => match comment_end(source, at) {
                Some(end) => at = end,
                None => return at,
            },
            Some(b'!'..=b'~') => return at,
            _ => match space_len(source, at) {
                0 => return at,
                len => at += len,
            },
        }
    }
}

#[inline]
fn run_end(source: &[u8], at: usize, belongs: impl Fn(usize, u8) -> bool) -> usize {
    (at..source.len()).find(|&index| !belongs(index, source[index])).unwrap_or(source.len().max(at))
}

#[inline]
pub(super) fn number_end(source: &[u8], at: usize) -> usize {
    run_end(source, at, |_, byte| {
        byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'+' | b'-')
    })
}

#[inline]
pub(super) fn is_word_start(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_' || !byte.is_ascii()
}

#[inline]
pub(super) fn word_end(source: &[u8], at: usize) -> usize {
    let is_raw = source[at..].starts_with(b"r#");
    run_end(source, at + if is_raw { 2 } else { 0 }, |index, byte| match byte {
        b'.' | b'+' | b'-' => is_raw,
        0x80.. => space_len(source, index) == 0,
        _ => byte.is_ascii_alphanumeric() || byte == b'_',
    })
}

/// Whether the group that opens at `at` starts with `name:`.
#[inline]
pub(super) fn has_field_names(source: &[u8], at: usize) -> bool {
    let first = skip(source, at + 1);
    source.get(first).is_some_and(|&byte| is_word_start(byte))
        && source.get(skip(source, word_end(source, first))) == Some(&b':')
}

/// The number of `#` of the raw string that starts at `at`, if one does.
#[inline]
pub(super) fn raw_string_hashes(source: &[u8], at: usize) -> Option<usize> {
    let quote = run_end(source, at + 1, |_, byte| byte == b'#');
    (source[at] == b'r' && source.get(quote) == Some(&b'"')).then_some(quote - at - 1)
}

/// The end of the string or character that starts at `at`.
pub(super) fn quoted_end(source: &[u8], at: usize) -> usize {
    let hashes = raw_string_hashes(source, at);
    let opening = at + hashes.map_or(0, |hashes| hashes + 1);
    let quote = source[opening];
    // The first character between single quotes may itself be one.
    let mut at = opening + 1 + usize::from(source[opening..].starts_with(b"'''"));
    while let Some(&byte) = source.get(at) {
        at += if byte == b'\\' && hashes.is_none() { 2 } else { 1 };
        let end = at + hashes.unwrap_or(0);
        if byte == quote
            && source.get(at..end).is_some_and(|rest| rest.iter().all(|&byte| byte == b'#'))
        {
            return end;
        }
    }
    source.len()
}
