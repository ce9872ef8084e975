//! The list of entities as rows of text, which can be moved, taken out and put back.

use std::borrow::Cow;
use std::collections::HashSet;
use std::mem;

use super::layout::comments_in;
use super::{INDENT, RowComments, RowId, RowIds};
use crate::diagnostic::Span;
use crate::syntax::pieces::{line_indent, line_starts};
use crate::syntax::trivia::{comma_after, indent_of, line_end, skip_blanks};

/// A row's own text: the entity, its comma, and the rest of its first and last lines.
#[derive(Clone)]
struct Body<'t> {
    text: Cow<'t, str>,
    /// Where the entity lies in that.
    entity: Span,
    has_comma: bool,
}

/// What an open file remembers of a row that was deleted, in case that is undone.
#[derive(Clone)]
pub(crate) struct DeletedRow {
    pub(crate) id: RowId,
    /// The row that it comes back with: itself, or for a part its instance.
    pub(crate) giver: RowId,
    rows_before: usize,
    /// How many lines lie between it and the row before, which may be a deleted one.
    lines_above: usize,
    body: Body<'static>,
}

#[derive(Clone, Copy)]
enum RowState {
    /// It was the row of this number.
    Old(usize),
    New,
    Restored,
    Deleted {
        giver: RowId,
    },
}

struct Row<'t> {
    id: RowId,
    body: Body<'t>,
    state: RowState,
}

/// A row with the comments and blank lines above it, or such lines alone.
pub(crate) struct Block<'t> {
    above: Vec<&'t str>,
    row: Option<Row<'t>>,
}

pub(crate) struct Outline<'t> {
    /// The text before the blocks, and that after them.
    opening: &'t str,
    closing: &'t str,
    blocks: Vec<Block<'t>>,
    /// By row.
    block_of: Vec<usize>,
    margin: String,
    line_end: &'static str,
}

/// A text that an outline has made.
pub(crate) struct Assembly {
    pub(crate) text: String,
    pub(crate) rows: Vec<AssembledRow>,
    pub(crate) deleted: Vec<DeletedRow>,
}

pub(crate) struct AssembledRow {
    pub(crate) id: RowId,
    pub(crate) span: Span,
    /// The number that it had, unless it is new or has come back.
    pub(crate) was: Option<usize>,
}

/// The text between two rows.
pub(super) struct Gap<'t> {
    /// Where the line of the first ends.
    pub(super) end_of_first: usize,
    pub(super) lines: Vec<&'t str>,
    /// Where the line of the second starts.
    pub(super) start_of_second: usize,
}

impl<'t> Gap<'t> {
    pub(super) fn of(text: &'t str, span: Span) -> Self {
        let starts = Vec::from_iter(line_starts(text, span.clone()));
        let lines = starts.windows(2).map(|pair| &text[pair[0]..pair[1]]).collect();
        let on_one_line = || skip_blanks(text, span.start);
        Self {
            end_of_first: starts.first().copied().unwrap_or_else(on_one_line),
            lines,
            start_of_second: starts.last().copied().unwrap_or_else(on_one_line),
        }
    }
}

/// The blanks before a row, in the list that starts at `list` and has rows at `starts`.
pub(super) fn margin(text: &str, list: usize, mut starts: impl Iterator<Item = usize>) -> String {
    match starts.find_map(|start| indent_of(text, start)) {
        Some((_, indent)) => indent.to_owned(),
        None => [line_indent(text, list), INDENT].concat(),
    }
}

impl<'t> Outline<'t> {
    /// For the list whose brackets are around `inside`, and whose rows have these `spans`.
    pub(crate) fn new(
        text: &'t str,
        inside: Span,
        spans: &[Span],
        ids: &RowIds,
        deleted: &'t [DeletedRow],
    ) -> Self {
        let start_of = |row: usize| spans.get(row).map_or(inside.end, |span| span.start);
        let mut gap = Gap::of(text, inside.start..start_of(0));
        let opening = &text[..gap.end_of_first];
        let mut deleted = deleted.iter().peekable();
        let mut blocks = Vec::new();
        let mut block_of = Vec::new();
        for number in 0..=spans.len() {
            while let Some(row) = deleted.next_if(|row| row.rows_before <= number) {
                let above = gap.lines.drain(..gap.lines.len().min(row.lines_above)).collect();
                let state = RowState::Deleted { giver: row.giver };
                let row = Row { id: row.id, body: row.body.borrowed(), state };
                blocks.push(Block { above, row: Some(row) });
            }
            let Some(span) = spans.get(number) else { break };
            let comma = comma_after(text, span.end);
            let end = comma.map_or(span.end, |comma| comma + 1);
            let below = Gap::of(text, end..start_of(number + 1));
            let start = gap.start_of_second;
            let body = Body {
                text: text[start..below.end_of_first].into(),
                entity: span.start - start..span.end - start,
                has_comma: comma.is_some(),
            };
            let row = Row { id: ids.get(number), body, state: RowState::Old(number) };
            block_of.push(blocks.len());
            blocks.push(Block { above: mem::replace(&mut gap, below).lines, row: Some(row) });
        }
        blocks.push(Block { above: gap.lines, row: None });
        Self {
            opening,
            closing: &text[gap.start_of_second..],
            blocks,
            block_of,
            margin: margin(text, inside.start, spans.iter().map(|span| span.start)),
            line_end: line_end(text),
        }
    }

    fn row(&mut self, number: usize) -> &mut Option<Row<'t>> {
        &mut self.blocks[self.block_of[number]].row
    }

    /// Takes a row out, and remembers it. It comes back with `giver`.
    pub(crate) fn delete(&mut self, number: usize, giver: RowId) {
        if let Some(row) = self.row(number) {
            row.state = RowState::Deleted { giver };
        }
    }

    /// Takes a row out for good.
    pub(crate) fn discard(&mut self, number: usize) {
        *self.row(number) = None;
    }

    pub(crate) fn restore(&mut self, givers: &HashSet<RowId>) {
        for row in self.blocks.iter_mut().flat_map(|block| &mut block.row) {
            if matches!(row.state, RowState::Deleted { giver } if givers.contains(&giver)) {
                row.state = RowState::Restored;
            }
        }
    }

    /// Takes a row out with the comments right above it. A blank line ends a heading, which stays.
    pub(crate) fn take(&mut self, number: usize) -> Block<'t> {
        let block = &mut self.blocks[self.block_of[number]];
        let heading = block.above.iter().rposition(|line| line.trim().is_empty());
        let above = block.above.split_off(heading.map_or(0, |blank| blank + 1));
        Block { above, row: block.row.take() }
    }

    /// The comments that lie in a row, or beside it.
    pub(crate) fn comments_in(&self, number: usize) -> Vec<String> {
        let row = self.blocks[self.block_of[number]].row.as_ref();
        row.map(|row| comments_in(&row.body.text)).unwrap_or_default()
    }

    /// A new row, on lines of its own.
    pub(crate) fn new_block(&self, id: RowId, entity: &str, comments: &RowComments) -> Block<'t> {
        let mut text = String::new();
        for comment in &comments.above {
            text.extend([&self.margin, comment, self.line_end]);
        }
        text.push_str(&self.margin);
        let start = text.len();
        text.extend([entity, ","]);
        for comment in &comments.beside {
            text.extend([" ", comment]);
        }
        text.push_str(self.line_end);
        let body = Body { text: text.into(), entity: start..start + entity.len(), has_comma: true };
        Block { above: Vec::new(), row: Some(Row { id, body, state: RowState::New }) }
    }

    /// The text, with each of `arriving` after so many of the old rows. Those numbers do not fall.
    pub(crate) fn assemble(self, arriving: Vec<(usize, Block<'t>)>) -> Assembly {
        let blocks_before =
            |rows: usize| rows.checked_sub(1).map_or(0, |last| self.block_of[last] + 1);
        let mut arriving = arriving.into_iter().peekable();
        let mut blocks = Vec::new();
        for (index, block) in self.blocks.into_iter().enumerate() {
            while let Some((_, new)) = arriving.next_if(|&(rows, _)| blocks_before(rows) <= index) {
                blocks.push(new);
            }
            blocks.push(block);
        }

        let last = blocks.iter().rposition(Block::is_written);
        let mut text = self.opening.to_owned();
        let mut rows = Vec::new();
        let mut deleted = Vec::new();
        let mut lines_above = 0;
        for (index, block) in blocks.into_iter().enumerate() {
            if block.starts_a_line() && !text.ends_with('\n') {
                text.push_str(self.line_end);
            }
            lines_above += block.above.len();
            text.extend(block.above);
            let Some(Row { id, body, state }) = block.row else { continue };
            let lines_above = mem::take(&mut lines_above);
            if let RowState::Deleted { giver } = state {
                let body = body.into_owned();
                deleted.push(DeletedRow { id, giver, rows_before: rows.len(), lines_above, body });
                continue;
            }
            let span = text.len() + body.entity.start..text.len() + body.entity.end;
            text.push_str(&body.text);
            if !body.has_comma && Some(index) != last {
                text.insert(span.end, ',');
            }
            let was = if let RowState::Old(number) = state { Some(number) } else { None };
            rows.push(AssembledRow { id, span, was });
        }
        Assembly { text: text + self.closing, rows, deleted }
    }
}

impl Block<'_> {
    fn state(&self) -> Option<RowState> {
        Some(self.row.as_ref()?.state)
    }

    fn is_written(&self) -> bool {
        !matches!(self.state(), None | Some(RowState::Deleted { .. }))
    }

    fn starts_a_line(&self) -> bool {
        !self.above.is_empty() || matches!(self.state(), Some(RowState::New))
    }
}

impl Body<'_> {
    fn borrowed(&self) -> Body<'_> {
        let text = Cow::Borrowed(&*self.text);
        Body { text, entity: self.entity.clone(), has_comma: self.has_comma }
    }

    fn into_owned(self) -> Body<'static> {
        Body { text: self.text.into_owned().into(), entity: self.entity, has_comma: self.has_comma }
    }
}
