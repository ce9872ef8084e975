//! The list of entities as rows of text, which can be moved, taken out and put back.

use std::borrow::Cow;

use super::INDENT;
use crate::diagnostic::Span;
use crate::syntax::Node;
use crate::syntax::pieces::{line_indent, line_starts};
use crate::syntax::trivia::{comma_after, indent_of, line_end, skip_blanks};

/// An entity's own text: the entity, its comma, and the rest of its first and last lines.
#[derive(Clone, Debug)]
pub(crate) struct Body<'t> {
    pub(crate) text: Cow<'t, str>,
    /// How far from the end its comma would be, if it has none.
    pub(crate) missing_comma: Option<usize>,
}

/// What a file remembers of a row from one `sync` to the next.
#[derive(Clone, Debug)]
pub(crate) struct Slot {
    /// Says which entity of a world this is.
    pub(crate) mark: u32,
    /// How many lines lie between it and the slot before.
    pub(crate) lines_above: usize,
    /// The text of an entity that was deleted, in case that is undone.
    pub(crate) deleted: Option<Body<'static>>,
    /// Whether it has never been in the text, and so has no place on a line yet.
    pub(crate) is_new: bool,
}

impl Slot {
    pub(crate) fn of(mark: u32) -> Self {
        Self { mark, lines_above: 0, deleted: None, is_new: false }
    }
}

pub(crate) struct Row<'t> {
    /// The comments and blank lines above it.
    pub(crate) above: Vec<&'t str>,
    /// `None` for lines that an entity has left behind.
    pub(crate) entity: Option<(u32, Body<'t>)>,
    pub(crate) is_deleted: bool,
    /// Whether it must start on a line of its own.
    is_new: bool,
    /// Where its body lies in the text, if it does.
    pub(crate) span: Span,
}

pub(crate) struct Outline<'t> {
    /// The text before the rows, and that after them.
    opening: &'t str,
    closing: &'t str,
    pub(crate) rows: Vec<Row<'t>>,
    /// The blanks before an entity.
    pub(crate) margin: String,
    pub(crate) line_end: &'static str,
}

/// Splits the text between two items into the rest of the first one's line, whole lines, and the
/// start of the second one's line. It gives where the first ends and the last starts.
fn split_gap(source: &str, gap: Span) -> (usize, Vec<&str>, usize) {
    let starts: Vec<_> = line_starts(source, gap.clone()).collect();
    let (Some(&first), Some(&last)) = (starts.first(), starts.last()) else {
        let end = skip_blanks(source, gap.start);
        return (end, Vec::new(), end);
    };
    (first, starts.windows(2).map(|pair| &source[pair[0]..pair[1]]).collect(), last)
}

impl<'t> Outline<'t> {
    /// `slots` has one that is not deleted for each entity of `list`.
    pub(crate) fn new(list: Node<'t>, slots: &'t [Slot]) -> Self {
        let spans = Vec::from_iter(list.children().map(Node::span));
        Self::of_spans(list.tree.source, list.inside(), spans, slots)
    }

    /// For the list whose brackets are around `inside`, and whose entities have these `spans`.
    pub(crate) fn of_spans(
        source: &'t str,
        inside: Span,
        spans: Vec<Span>,
        slots: &'t [Slot],
    ) -> Self {
        let margin = match spans.iter().find_map(|entity| indent_of(source, entity.start)) {
            Some((_, indent)) => indent.to_owned(),
            None => [line_indent(source, inside.start), INDENT].concat(),
        };
        let mut entities = spans.into_iter().peekable();
        let first = entities.peek().map_or(inside.end, |entity| entity.start);
        let (opening_end, mut lines, mut start) = split_gap(source, inside.start..first);
        let mut rows = Vec::new();
        for Slot { mark, lines_above, deleted, is_new } in slots {
            if let Some(Body { text, missing_comma }) = deleted {
                let body = Body { text: Cow::Borrowed(text), missing_comma: *missing_comma };
                let above = lines.drain(..lines.len().min(*lines_above)).collect();
                rows.push(Row {
                    above,
                    entity: Some((*mark, body)),
                    is_deleted: true,
                    is_new: *is_new,
                    span: 0..0,
                });
                continue;
            }
            let entity = entities.next().expect("there is an entity for each slot");
            let comma = comma_after(source, entity.end);
            let next = entities.peek().map_or(inside.end, |entity| entity.start);
            let (end, below, next_start) =
                split_gap(source, comma.map_or(entity.end, |at| at + 1)..next);
            let missing_comma = comma.is_none().then_some(end - entity.end);
            let body = Body { text: source[start..end].into(), missing_comma };
            rows.push(Row {
                above: lines,
                entity: Some((*mark, body)),
                is_deleted: false,
                is_new: false,
                span: start..end,
            });
            (lines, start) = (below, next_start);
        }
        rows.push(Row::of_lines(lines));
        Self {
            opening: &source[..opening_end],
            closing: &source[start..],
            rows,
            margin,
            line_end: line_end(source),
        }
    }

    /// Adds rows, each after so many of those that are there now. Those numbers do not fall.
    pub(crate) fn insert(&mut self, arriving: Vec<(usize, Row<'t>)>) {
        let mut arriving = arriving.into_iter().peekable();
        for (index, row) in std::mem::take(&mut self.rows).into_iter().enumerate() {
            while let Some((_, new)) = arriving.next_if(|&(before, _)| before <= index) {
                self.rows.push(new);
            }
            self.rows.push(row);
        }
    }

    /// The text with the rows as they are now, and the slots that describe it.
    pub(crate) fn assemble(self) -> (String, Vec<Slot>) {
        let is_written = |row: &Row<'_>| row.entity.is_some() && !row.is_deleted;
        let last = self.rows.iter().rposition(is_written);
        let mut out = self.opening.to_owned();
        let mut slots = Vec::new();
        let mut lines_above = 0;
        for (index, row) in self.rows.into_iter().enumerate() {
            if (row.is_new && !row.is_deleted || !row.above.is_empty()) && !out.ends_with('\n') {
                out.push_str(self.line_end);
            }
            lines_above += row.above.len();
            out.extend(row.above);
            let Some((mark, Body { text, missing_comma })) = row.entity else { continue };
            let mut slot = Slot { lines_above: std::mem::take(&mut lines_above), ..Slot::of(mark) };
            if row.is_deleted {
                slot.deleted = Some(Body { text: text.into_owned().into(), missing_comma });
                slot.is_new = row.is_new;
            } else {
                out.push_str(&text);
                if let Some(from_end) = missing_comma
                    && Some(index) != last
                {
                    out.insert(out.len() - from_end, ',');
                }
            }
            slots.push(slot);
        }
        (out + self.closing, slots)
    }
}

impl<'t> Row<'t> {
    fn of_lines(above: Vec<&'t str>) -> Self {
        Self { above, entity: None, is_deleted: false, is_new: false, span: 0..0 }
    }

    /// A row for an entity that is new. Its text is whole lines.
    pub(crate) fn new(mark: u32, text: String) -> Self {
        let body = Body { text: text.into(), missing_comma: None };
        Self { entity: Some((mark, body)), is_new: true, ..Self::of_lines(Vec::new()) }
    }

    /// Takes the entity out, with the comments right above it. A blank line ends a heading, which
    /// stays.
    pub(crate) fn take_entity(&mut self) -> Self {
        let heading = self.above.iter().rposition(|line| line.trim().is_empty());
        let above = self.above.split_off(heading.map_or(0, |blank| blank + 1));
        Self {
            above,
            entity: self.entity.take(),
            is_deleted: false,
            is_new: false,
            span: self.span.clone(),
        }
    }
}
