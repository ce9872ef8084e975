//! The text of one row apart from its list: the comments around it, its margin and its lines.

use super::outline::Gap;
use super::{INDENT, Rows};
use crate::diagnostic::Span;
use crate::syntax::pieces::{self, has_comments, line_starts};
use crate::syntax::trivia::comma_after;
use crate::syntax::{Form, Node};

/// The comments that go where a row goes.
#[derive(Clone, Default)]
pub(crate) struct RowComments {
    pub(crate) above: Vec<String>,
    /// After it, on its last line.
    pub(crate) beside: Vec<String>,
}

impl RowComments {
    pub(crate) fn is_empty(&self) -> bool {
        self.above.is_empty() && self.beside.is_empty()
    }
}

pub(crate) fn comments_in(text: &str) -> Vec<String> {
    pieces::comments(text, 0).map(|(span, _)| text[span].to_owned()).collect()
}

impl Rows {
    /// The text between this row and the one before. The number of rows stands for the list's end.
    fn gap_before(&self, text: &str, row: usize) -> Span {
        let list = self.list.clone().unwrap_or_default();
        let start = row.checked_sub(1).map_or(list.start, |previous| {
            let end = self.heads[previous].span.end;
            comma_after(text, end).map_or(end, |comma| comma + 1)
        });
        start..self.heads.get(row).map_or(list.end, |head| head.span.start)
    }

    /// The lines of comments right above a row. A blank line ends a heading, which is not among them.
    pub(crate) fn lines_above(&self, text: &str, row: usize) -> Span {
        let gap = Gap::of(text, self.gap_before(text, row));
        let own = gap.lines.iter().rev().take_while(|line| !line.trim().is_empty());
        gap.start_of_second - own.map(|line| line.len()).sum::<usize>()..gap.start_of_second
    }

    pub(crate) fn comments_around(&self, text: &str, row: usize) -> RowComments {
        let span = &self.heads[row].span;
        let end_of_line = Gap::of(text, self.gap_before(text, row + 1)).end_of_first;
        RowComments {
            above: comments_in(&text[self.lines_above(text, row).start..span.start]),
            beside: comments_in(&text[span.end..end_of_line]),
        }
    }
}

/// A row's text, with its later lines moved from one margin to another. Texts stay as they are.
pub(crate) fn with_margin(row: &str, [old, new]: [&str; 2], line_end: &str) -> String {
    let mut moved = String::new();
    let mut copied = 0;
    for start in line_starts(row, 0..row.len()) {
        moved.extend([row[copied..start].trim_end_matches(['\r', '\n']), line_end, new]);
        copied = if row[start..].starts_with(old) { start + old.len() } else { start };
    }
    moved + &row[copied..]
}

/// A row that is on one line, with a line for each key and for each entry of a map.
pub(crate) fn spread_out(row: Node<'_>, margin: &str, line_end: &str) -> Option<String> {
    if row.source().contains('\n') || has_comments(row.source()) || row.is_empty() {
        return None;
    }
    let mut text = format!("({line_end}");
    for (key, value) in row.entries() {
        text.extend([margin, INDENT, key.source(), ": "]);
        if value.form == Form::Map && !value.is_empty() {
            text.extend(["{", line_end]);
            for (name, entry) in value.entries() {
                text.extend([margin, INDENT, INDENT, name.source(), ": ", entry.source()]);
                text.extend([",", line_end]);
            }
            text.extend([margin, INDENT, "}"]);
        } else {
            text.push_str(value.source());
        }
        text.extend([",", line_end]);
    }
    Some(text + margin + ")")
}
