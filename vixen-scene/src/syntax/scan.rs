//! Finding the groups of a text without ron, which is several times as quick.
//!
//! It judges nothing, so it is for a text that ron has accepted, or that it is yet to be given.

use super::parse::LEVELS_AROUND_VALUES;
use super::token::{next_item, skip, value_at};
use super::tree::{Extent, Tree};
use crate::diagnostic::Limits;

/// `None` unless the text is one value within the `limits`, with no attributes.
pub(crate) fn scan(source: &str, limits: Limits) -> Option<Tree<'_>> {
    let bytes = source.as_bytes();
    u32::try_from(bytes.len()).ok().filter(|&length| length < Extent::OPEN.end)?;
    let mut tree = Tree { body: skip(bytes, 0), ..Tree::of_leaves(source) };
    let mut open = Vec::new();
    let mut at = tree.body;
    loop {
        if let Some(b')' | b']' | b'}') = bytes.get(at) {
            at += 1;
            let group: usize = open.pop()?;
            tree.groups[group] = Extent { end: at as u32, after: tree.groups.len() as u32 };
        } else {
            let (form, end) = value_at(bytes, at)?;
            at = end;
            if form.is_group() {
                open.push(tree.groups.len());
                tree.groups.push(Extent::OPEN);
            }
        }
        if open.is_empty() {
            return Some(tree).filter(|_| skip(bytes, at) == bytes.len());
        } else if open.len() > limits.depth + LEVELS_AROUND_VALUES {
            return None;
        }
        at = next_item(bytes, at);
    }
}
