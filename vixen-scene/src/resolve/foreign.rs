//! Reading a foreign value, and finding where the ids in it are written.

use std::cell::LazyCell;

use vixen_ecs::__dynamic::Opaque;

use super::references::{WANTED, pending};
use crate::syntax::{Node, pieces};

/// As [`Opaque::read_written`].
pub(super) fn read(place: &mut dyn Opaque, node: Node<'_>, room: u64) -> Result<u64, String> {
    let text = if node.is_option() { node.literal() } else { format!("Some({})", node.literal()) };
    // The text that ron reads has the strings of the file, at other offsets.
    let in_text = LazyCell::new(|| Vec::from_iter(pieces::text_spans(&text)));
    let in_file = LazyCell::new(|| {
        let start = node.span().start;
        Vec::from_iter(pieces::text_spans(node.source()).map(|span| start + span.start))
    });
    let mut next = 0;
    place.read_written(&text, room, &mut |id, offset| {
        let is_the_id =
            |&index: &usize| node.tree.leaf(in_file[index]).text().as_deref() == Some(id);
        let likeliest = match offset {
            Some(offset) => in_text.partition_point(|span| span.end <= offset),
            None => next,
        };
        let mut candidates = (likeliest..in_file.len()).chain(0..likeliest.min(in_file.len()));
        let index = candidates.find(is_the_id).ok_or_else(|| format!("expected {WANTED}"))?;
        next = index + 1;
        Ok(pending(in_file[index] as u32))
    })
}
