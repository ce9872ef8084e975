//! Finding where tokens start and end.
//!
//! Each of ron's calls accepts one form, and tells no offsets. Looking at the source shows which
//! call to make and where its value lies. ron alone judges the syntax, so on a broken file these
//! functions need only stay in bounds.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    /// Also `b'a'`, and a range such as `0..5`.
    Number,
    /// A bare identifier, such as `true`, `None` or a variant.
    Word,
    Text,
    Bytes,
    Char,
    /// `(a, b)` or `()`, perhaps after a name.
    Tuple,
    /// `(name: a)`, perhaps after a name. Its children are keys and values in turn.
    Fields,
    List,
    /// `{key: a}`. Its children are keys and values in turn.
    Map,
}

impl Form {
    pub(crate) fn is_group(self) -> bool {
        matches!(self, Self::Tuple | Self::Fields | Self::List | Self::Map)
    }
}

/// The form of the value that starts at `at`, and its end. A group ends at its opening bracket.
#[inline]
pub(super) fn value_at(source: &[u8], at: usize) -> Option<(Form, usize)> {
    Some(match source.get(at..)? {
        [b'0'..=b'9' | b'+' | b'-' | b'.', ..] | [b'b', b'\'', ..] => {
            (Form::Number, number_end(source, at))
        }
        [b'(', ..] => round_group(source, at),
        [b'[', ..] => (Form::List, at + 1),
        [b'{', ..] => (Form::Map, at + 1),
        [b'\'', ..] => (Form::Char, quoted_end(source, at)),
        [b'"' | b'r', ..] if is_string(source, at) => (Form::Text, quoted_end(source, at)),
        [b'b', ..] if is_string(source, at + 1) => (Form::Bytes, quoted_end(source, at + 1)),
        [first, ..] if is_word_start(*first) => {
            let end = word_end(source, at);
            let next = skip(source, end);
            match source[next..] {
                [b'(', ..] => round_group(source, next),
                [b'.', b'.', ..] if next == end => (Form::Number, number_end(source, end)),
                _ => (Form::Word, end),
            }
        }
        _ => return None,
    })
}

#[inline]
fn round_group(source: &[u8], at: usize) -> (Form, usize) {
    let first = skip(source, at + 1);
    let has_names = source.get(first).is_some_and(|&byte| is_word_start(byte))
        && source.get(skip(source, word_end(source, first))) == Some(&b':');
    (if has_names { Form::Fields } else { Form::Tuple }, at + 1)
}

/// The end of the comment that starts at `at`, without its line end. `None` if it is not closed.
pub(super) fn comment_end(source: &[u8], at: usize) -> Option<usize> {
    match source.get(at..)? {
        [b'/', b'/', rest @ ..] => {
            let line = &rest[..rest.iter().position(|&byte| byte == b'\n').unwrap_or(rest.len())];
            Some(at + 2 + line.strip_suffix(b"\r").unwrap_or(line).len())
        }
        [b'/', b'*', ..] => {
            let mut at = at + 2;
            let mut depth = 1_usize;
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

/// The length of the white space character at `at`, or 0.
#[inline]
pub(super) fn space_len(source: &[u8], at: usize) -> usize {
    match source.get(at..).unwrap_or_default() {
        [b' ' | b'\t'..=b'\r', ..] => 1,
        [0xC2, 0x85, ..] => 2,
        [0xE2, 0x80, 0x8E | 0x8F | 0xA8 | 0xA9, ..] => 3,
        _ => 0,
    }
}

/// The start of the next token, at or after `at`.
#[inline]
pub(super) fn skip(source: &[u8], mut at: usize) -> usize {
    loop {
        match source.get(at) {
            Some(b' ' | b'\n') => at += 1,
            Some(b'/') if let Some(end) = comment_end(source, at) => at = end,
            Some(0 | 0x21..=0x7F) => return at,
            _ if space_len(source, at) > 0 => at += space_len(source, at),
            _ => return at,
        }
    }
}

/// The start of the next item or closing bracket, after a comma or a colon if there is one.
#[inline]
pub(super) fn next_item(source: &[u8], at: usize) -> usize {
    let at = skip(source, at);
    if matches!(source.get(at), Some(b',' | b':')) { skip(source, at + 1) } else { at }
}

#[inline]
fn run_end(source: &[u8], at: usize, belongs: impl Fn(usize, u8) -> bool) -> usize {
    (at..source.len()).find(|&index| !belongs(index, source[index])).unwrap_or(source.len().max(at))
}

#[inline]
fn number_end(source: &[u8], at: usize) -> usize {
    let mut end = at;
    loop {
        end = run_end(source, end, |_, byte| {
            byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'+' | b'-')
        });
        match (&source[at..end], source.get(end)) {
            ([.., b'.', b'.'], Some(b'=')) => end += 1,
            ([.., b'b'], Some(b'\'')) => end = quoted_end(source, end),
            _ => return end,
        }
    }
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

/// Where the quote of a string that starts at `at` would be, after the `r#` of a raw one.
#[inline]
fn opening_quote(source: &[u8], at: usize) -> usize {
    if source.get(at) == Some(&b'r') { run_end(source, at + 1, |_, byte| byte == b'#') } else { at }
}

#[inline]
pub(super) fn is_string(source: &[u8], at: usize) -> bool {
    source.get(opening_quote(source, at)) == Some(&b'"')
}

/// The end of the string or character that starts at `start`.
pub(super) fn quoted_end(source: &[u8], start: usize) -> usize {
    let opening = opening_quote(source, start);
    let quote = source[opening];
    let is_raw = opening > start;
    let hashes = (opening - start).max(1) - 1;
    // The first character between single quotes may itself be one.
    let mut at = opening + 1 + usize::from(source[opening..].starts_with(b"'''"));
    while let Some(&byte) = source.get(at) {
        at += if byte == b'\\' && !is_raw { 2 } else { 1 };
        let closes = |rest: &[u8]| rest.iter().all(|&byte| byte == b'#');
        if byte == quote && source.get(at..at + hashes).is_some_and(closes) {
            return at + hashes;
        }
    }
    source.len()
}
