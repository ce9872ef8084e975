//! The texts that the client has open, and their positions, which count lines and UTF-16 units.

use std::cell::OnceCell;
use std::collections::HashMap;

use gen_lsp_types::{
    DidChangeTextDocumentParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams, Position,
    Range, TextDocumentContentChangeEvent as Change, TextEdit, Uri,
};
use lsp_server::Notification;
use serde::Deserialize;
use serde_json::json;

use crate::diagnostic::Span;
use crate::file::retyping::common_ends;
use crate::syntax::encoding::without_bom;

pub(super) const OPEN: &str = "textDocument/didOpen";

/// Its offsets leave out a byte order mark, as those of a `SceneFile` do.
pub(super) struct Text {
    whole: String,
    index: OnceCell<Index>,
}

/// Its offsets count the mark.
struct Index {
    line_starts: Vec<usize>,
    /// The end of each character that is not ASCII, in bytes and in UTF-16 units from the text's start.
    wide_ends: Vec<(usize, usize)>,
}

impl Index {
    fn of(text: &str) -> Self {
        let mut line_starts = vec![0];
        line_starts.extend(text.match_indices('\n').map(|(end, _)| end + 1));
        let lone_returns =
            text.match_indices('\r').filter(|&(at, _)| !text[at..].starts_with("\r\n"));
        line_starts.extend(lone_returns.map(|(end, _)| end + 1));
        line_starts.sort();
        let mut wide_ends = Vec::new();
        if !text.is_ascii() {
            let mut surplus = 0;
            for (start, wide) in text.char_indices().filter(|(_, character)| !character.is_ascii())
            {
                let end = start + wide.len_utf8();
                surplus += wide.len_utf8() - wide.len_utf16();
                wide_ends.push((end, end - surplus));
            }
        }
        Self { line_starts, wide_ends }
    }

    fn units_before(&self, offset: usize) -> usize {
        let earlier = &self.wide_ends[..self.wide_ends.partition_point(|&(end, _)| end <= offset)];
        earlier.last().map_or(offset, |&(end, units)| units + (offset - end))
    }

    fn offset_after(&self, units: usize) -> usize {
        let earlier = &self.wide_ends[..self.wide_ends.partition_point(|&(_, end)| end <= units)];
        earlier.last().map_or(units, |&(offset, end)| offset + (units - end))
    }
}

impl Text {
    pub(super) fn new(whole: String) -> Self {
        Self { whole, index: OnceCell::new() }
    }

    pub(super) fn as_str(&self) -> &str {
        without_bom(&self.whole)
    }

    fn mark_length(&self) -> usize {
        self.whole.len() - self.as_str().len()
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::of(&self.whole))
    }

    pub(super) fn position(&self, offset: usize) -> Position {
        let index = self.index();
        let offset = self.whole.floor_char_boundary(offset + self.mark_length());
        let line = index.line_starts.partition_point(|&start| start <= offset) - 1;
        let character = index.units_before(offset) - index.units_before(index.line_starts[line]);
        Position::new(line as u32, character as u32)
    }

    pub(super) fn range(&self, span: Span) -> Range {
        Range::new(self.position(span.start), self.position(span.end))
    }

    /// A position past the end of its line stands for that end.
    fn offset_in_whole(&self, Position { line, character }: Position) -> usize {
        let index = self.index();
        let Some(&start) = index.line_starts.get(line as usize) else { return self.whole.len() };
        let next = index.line_starts.get(line as usize + 1).copied().unwrap_or(self.whole.len());
        let end = start + self.whole[start..next].trim_end_matches(['\r', '\n']).len();
        let offset = index.offset_after(index.units_before(start) + character as usize);
        self.whole.floor_char_boundary(offset.min(end))
    }

    pub(super) fn offset(&self, position: Position) -> usize {
        self.offset_in_whole(position).saturating_sub(self.mark_length())
    }

    pub(super) fn span(&self, range: Range) -> Span {
        let start = self.offset(range.start);
        start..self.offset(range.end).max(start)
    }

    fn apply(&mut self, change: Change) {
        match change {
            Change::TextDocumentContentChangeWholeDocument(whole) => self.whole = whole.text,
            Change::TextDocumentContentChangePartial(part) => {
                let start = self.offset_in_whole(part.range.start);
                let end = self.offset_in_whole(part.range.end).max(start);
                self.whole.replace_range(start..end, &part.text);
            }
        }
        self.index.take();
    }

    /// The edits that put `new` in the place of `span`. They leave alone what stays the same.
    pub(super) fn edits(&self, span: Span, new: &str) -> Vec<TextEdit> {
        let old = &self.as_str()[span.clone()];
        let lines = |text| Vec::from_iter(str::split_inclusive(text, '\n'));
        let mut pieces = [lines(old), lines(new)];
        if pieces[0].len() != pieces[1].len() {
            pieces = [vec![old], vec![new]];
        }
        let mut edits = Vec::new();
        let mut start = span.start;
        for (old, new) in pieces[0].iter().zip(&pieces[1]) {
            if old != new {
                let (head, tail) = unchanged_ends(old, new);
                let range = self.range(start + head..start + old.len() - tail);
                edits.push(TextEdit::new(range, new[head..new.len() - tail].to_owned()));
            }
            start += old.len();
        }
        edits
    }
}

/// As [`common_ends`], but neither splits a CRLF.
fn unchanged_ends(old: &str, new: &str) -> (usize, usize) {
    let (mut head, mut tail) = common_ends(old, new);
    head -= usize::from(old[..head].ends_with('\r'));
    let splits = |text: &str| text[..text.len() - tail].ends_with('\r');
    tail -= usize::from(
        tail > 0 && (splits(old) || splits(new)) && old[old.len() - tail..].starts_with('\n'),
    );
    (head, tail)
}

pub(super) struct Buffer {
    pub(super) version: i32,
    pub(super) text: Text,
}

#[derive(Default)]
pub(super) struct Buffers(pub(super) HashMap<Uri, Buffer>);

impl Buffers {
    /// If the notification opens, changes or closes a text, it returns which.
    pub(super) fn follow(&mut self, Notification { method, params }: &Notification) -> Option<Uri> {
        match method.as_str() {
            OPEN => {
                let opened = DidOpenTextDocumentParams::deserialize(params).ok()?.text_document;
                let buffer = Buffer { version: opened.version, text: Text::new(opened.text) };
                self.0.insert(opened.uri.clone(), buffer);
                Some(opened.uri)
            }
            "textDocument/didChange" => {
                let changed = DidChangeTextDocumentParams::deserialize(params).ok()?;
                let uri = changed.text_document.text_document_identifier.uri;
                let buffer = self.0.get_mut(&uri)?;
                buffer.version = changed.text_document.version;
                changed.content_changes.into_iter().for_each(|change| buffer.text.apply(change));
                Some(uri)
            }
            "textDocument/didClose" => {
                let uri = DidCloseTextDocumentParams::deserialize(params).ok()?.text_document.uri;
                self.0.remove(&uri).map(|_| uri)
            }
            _ => None,
        }
    }

    /// The notifications that would open them as they are.
    pub(super) fn openings(&self) -> impl Iterator<Item = Notification> {
        self.0.iter().map(|(uri, Buffer { version, text })| {
            let opened =
                json!({"uri": uri, "languageId": "ron", "version": version, "text": text.whole});
            Notification::new(OPEN.into(), json!({"textDocument": opened}))
        })
    }
}
