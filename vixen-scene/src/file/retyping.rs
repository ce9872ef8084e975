//! A file that a person types into. Only the rows around what has changed are read again.

use std::collections::HashSet;
use std::iter::successors;
use std::sync::Arc;

use super::SceneFile;
use crate::diagnostic::{Source, Span};
use crate::document::Rows;
use crate::migration::is_surely_current;

/// How many bytes two texts share at their start, and then at their end.
pub(crate) fn common_ends(old: &str, new: &str) -> (usize, usize) {
    let is_same = |(old, new): &(u8, u8)| old == new;
    let head = old.floor_char_boundary(old.bytes().zip(new.bytes()).take_while(is_same).count());
    let rest = old[head..].bytes().rev().zip(new[head..].bytes().rev());
    (head, old.len() - old.ceil_char_boundary(old.len() - rest.take_while(is_same).count()))
}

/// Every offset and every line stays where it is.
fn blanked(text: &str, spans: [Span; 2]) -> String {
    let mut bytes = text.as_bytes().to_vec();
    for span in spans {
        bytes[span].iter_mut().for_each(|byte| *byte = if *byte == b'\n' { b'\n' } else { b' ' });
    }
    String::from_utf8(bytes).expect("it blanks whole characters")
}

fn is_in_a_cycle(rows: &Rows, row: usize) -> bool {
    let mut seen = HashSet::new();
    !successors(Some(row), |&below| rows.above(below)).all(|above| seen.insert(above))
}

impl SceneFile {
    /// Has this new file take over what is known of an `earlier` text, whose check found no error.
    /// Its own check gives the same result either way, and is then quicker.
    pub(crate) fn follow_typing(&mut self, earlier: &Self) -> Option<()> {
        let old =
            earlier.rows.get().filter(|_| is_surely_current(&self.text, self.options.limits))?;
        let list = old.list.clone()?;
        let (head, tail) = match common_ends(&earlier.text, &self.text) {
            _ if earlier.text == self.text => (list.start, self.text.len() - list.start),
            ends => ends,
        };
        let end = earlier.text.len() - tail;
        if head < list.start || end > list.end {
            return None;
        }
        // The row after the change shows whether the parser comes out of that as it did before.
        let first = old.heads.partition_point(|row| row.span.start <= head).saturating_sub(1);
        let witness = old.heads.partition_point(|row| row.span.start < end.max(head + 1));
        let replaced = first..old.heads.len().min(witness + 1);
        let moved = |offset: usize| offset + self.text.len() - earlier.text.len();
        let start_of = |row: usize| old.heads.get(row).map_or(list.end, |row| row.span.start);
        let before = if first == 0 { 0..0 } else { list.start..start_of(first) };
        let after = moved(start_of(replaced.end))..moved(list.end);
        let text = blanked(&self.text, [before.clone(), after.clone()]);

        let some = Rows::of(Source { text: &text, ..self.source() }, self.options.limits).ok()?;
        let last_start = some.heads.last().map(|row| row.span.start);
        if some.list != Some(list.start..moved(list.end))
            || witness < old.heads.len() && last_start != Some(moved(start_of(witness)))
        {
            return None;
        }
        let typed = first..first + some.heads.len();
        let rows = some.among(old, replaced, moved);
        if typed.clone().any(|row| is_in_a_cycle(&rows, row)) {
            return None;
        }

        if let Some(known) = earlier.named_files.get().filter(|_| rows.broken.is_empty()) {
            let mut named = self.with_text(text).named_files().ok()?;
            for file in known.iter().cloned() {
                if before.contains(&file.span.start) {
                    named.push(file);
                } else if file.span.start >= end && after.contains(&moved(file.span.start)) {
                    named.push(file.moved(moved));
                }
            }
            named.sort_by_key(|file| file.span.start);
            self.named_files = Arc::<[_]>::from(named).into();
        }
        self.rows = Arc::new(rows).into();
        self.last_check = earlier.last_check.clone();
        self.typed = Some(typed);
        Some(())
    }

    /// Its rows, if an earlier call has found them and a list of entities.
    pub(crate) fn known_rows(&self) -> Option<&Rows> {
        self.rows.get().map(Arc::as_ref).filter(|rows| rows.list.is_some())
    }
}
