//! Walking through a text that may be half typed, by its brackets alone. It judges nothing.

use std::borrow::Cow;

use super::pieces::texts;
use super::token::{comment_end, is_string, quoted_end, skip, space_len, word_end};
use crate::diagnostic::Span;

/// A bracket that is open.
#[derive(Clone)]
pub(crate) struct Level {
    pub(crate) bracket: u8,
    pub(crate) start: usize,
    /// The word before the bracket.
    pub(crate) name: Option<Span>,
    /// Which of its items the walk is in, and the key of that.
    pub(crate) index: usize,
    pub(crate) key: Option<Span>,
    /// Whether that item has its value.
    pub(crate) has_value: bool,
}

pub(crate) enum Step {
    /// A word, a number or a text that has a colon after it. Its level has it as its key.
    Key(Span),
    /// Any other. It may be the name of a bracket.
    Atom(Span),
    /// With where it ends.
    Closed(Level, usize),
    Other,
}

/// Says whether the bracket at an offset starts an item of the list at this depth, whatever is open.
pub(crate) type Anchor = fn(&str, usize, &[Level]) -> Option<usize>;

#[derive(Clone)]
pub(crate) struct Walker<'t> {
    text: &'t str,
    /// The end of the last token.
    pub(crate) at: usize,
    pub(crate) levels: Vec<Level>,
    /// The last token, if it was a word that may name a bracket.
    name: Option<Span>,
    anchor: Anchor,
}

fn is_punctuation(byte: u8) -> bool {
    matches!(byte, b'(' | b')' | b'[' | b']' | b'{' | b'}' | b',' | b':')
}

impl<'t> Walker<'t> {
    pub(crate) fn new(text: &'t str, anchor: Anchor) -> Self {
        Self { text, at: 0, levels: Vec::new(), name: None, anchor }
    }

    /// Where the next token starts, and whether it is an atom or a key.
    pub(crate) fn peek(&self) -> Option<(usize, bool)> {
        let start = skip(self.text.as_bytes(), self.at);
        Some((start, !is_punctuation(*self.text.as_bytes().get(start)?)))
    }

    /// For an offset between the last token and the next.
    pub(crate) fn is_in_a_comment(&self, offset: usize) -> bool {
        let bytes = self.text.as_bytes();
        let mut at = self.at;
        while at < offset {
            match comment_end(bytes, at) {
                Some(end) if offset < end || offset == end && bytes[at + 1] == b'/' => return true,
                Some(end) => at = end,
                None => at += 1,
            }
        }
        false
    }

    fn atom_end(&self, start: usize) -> usize {
        let bytes = self.text.as_bytes();
        match bytes[start..] {
            [b'/', b'*', ..] => bytes.len(),
            [b'b', ..] if is_string(bytes, start + 1) => self.text_end(start + 1),
            [b'\'', ..] => self.text_end(start),
            _ if is_string(bytes, start) => self.text_end(start),
            [b'r', b'#', ..] => word_end(bytes, start),
            _ => {
                let ends_it = |&at: &usize| {
                    is_punctuation(bytes[at])
                        || matches!(bytes[at], b'"' | b'/')
                        || space_len(bytes, at) > 0
                };
                (start + 1..bytes.len()).find(ends_it).unwrap_or(bytes.len())
            }
        }
    }

    /// A text that takes in a line end, and has no punctuation after it, most likely lacks its closing quote.
    fn text_end(&self, start: usize) -> usize {
        let bytes = self.text.as_bytes();
        let end = self.text.ceil_char_boundary(quoted_end(bytes, start));
        if bytes.get(skip(bytes, end)).is_some_and(|&next| is_punctuation(next)) {
            return end;
        }
        self.text[start..end].find(['\r', '\n']).map_or(end, |line| start + line)
    }

    /// Notes that an item or its value starts. A missing comma is forgiven.
    fn enter_item(&mut self) -> Option<&mut Level> {
        let level = self.levels.last_mut()?;
        if level.has_value {
            level.index += 1;
            level.key = None;
            level.has_value = false;
        }
        Some(level)
    }

    fn open(&mut self, bracket: u8, start: usize, name: Option<Span>) -> Step {
        if let Some(depth) = (self.anchor)(self.text, start, &self.levels)
            && depth < self.levels.len()
        {
            let end = std::mem::replace(&mut self.at, start);
            let closed = self.levels.pop().expect("it is deeper");
            return Step::Closed(closed, end - 1);
        }
        if name.is_none()
            && let Some(level) = self.enter_item()
        {
            level.has_value = true;
        }
        self.levels.push(Level { bracket, start, name, index: 0, key: None, has_value: false });
        Step::Other
    }

    /// A bracket of another kind closes the levels up to its own, if that is near.
    fn close(&mut self, opening: u8, start: usize) -> Step {
        const MOST_UNCLOSED: usize = 3;
        let mut innermost = self.levels.iter().rev().take(MOST_UNCLOSED);
        let Some(unclosed) = innermost.position(|level| level.bracket == opening) else {
            return Step::Other;
        };
        if unclosed > 0 {
            self.at = start;
        }
        Step::Closed(self.levels.pop().expect("one was found"), self.at)
    }
}

impl Iterator for Walker<'_> {
    type Item = Step;

    fn next(&mut self) -> Option<Step> {
        let bytes = self.text.as_bytes();
        let Some((start, is_atom)) = self.peek() else {
            return self.levels.pop().map(|level| Step::Closed(level, self.at));
        };
        let name = self.name.take();
        if is_atom {
            self.at = self.atom_end(start);
            let span = start..self.at;
            let is_key = bytes.get(skip(bytes, self.at)) == Some(&b':');
            if let Some(level) = self.enter_item() {
                level.has_value = !is_key;
                if is_key {
                    level.key = Some(span.clone());
                }
            }
            if is_key {
                return Some(Step::Key(span));
            }
            self.name = Some(span.clone()).filter(|_| super::token::is_word_start(bytes[start]));
            return Some(Step::Atom(span));
        }
        self.at = start + 1;
        Some(match bytes[start] {
            b'(' => self.open(b'(', start, name),
            bracket @ (b'[' | b'{') => self.open(bracket, start, None),
            b')' => self.close(b'(', start),
            b']' => self.close(b'[', start),
            b'}' => self.close(b'{', start),
            b',' if let Some(level) = self.levels.last_mut() => {
                level.has_value = true;
                self.enter_item();
                Step::Other
            }
            _ => Step::Other,
        })
    }
}

pub(crate) fn is_text(atom: &str) -> bool {
    is_string(atom.as_bytes(), 0)
}

/// What lies between the quotes of a text, which may lack its second, or else all of an atom.
pub(crate) fn inside(text: &str, atom: Span) -> Span {
    let source = &text[atom.clone()];
    let Some(quote) = source.find('"').filter(|_| is_text(source)) else { return atom };
    let rest = &source[quote + 1..];
    let length = rest.trim_end_matches('#').strip_suffix('"').unwrap_or(rest).len();
    atom.start + quote + 1..atom.start + quote + 1 + length
}

/// What an atom says: a text without its quotes and escapes, or a word.
pub(crate) fn content(atom: &str) -> Cow<'_, str> {
    if !is_text(atom) {
        return atom.strip_prefix("r#").unwrap_or(atom).into();
    }
    texts(atom).next().unwrap_or_else(|| atom[inside(atom, 0..atom.len())].into())
}
