//! The ids in a save game.
//!
//! Each scene of a world has ids of its own, and a file has each id once. So a later bearer of
//! `road` is written as `road~17`, and a parent or a target that has no id as `#17`. The number is
//! the entity's position, and a load takes it off again.

use std::collections::HashSet;
use std::sync::Arc;

use crate::contents::Contents;

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The id that an entity had before it was `written`.
fn unmarked(written: &str) -> Option<&str> {
    match written.rsplit_once('~') {
        Some((id, position)) if is_number(position) => Some(id),
        _ if written.strip_prefix('#').is_some_and(is_number) => None,
        _ => Some(written),
    }
}

pub(in crate::live) fn in_world(written: &Option<Arc<str>>) -> Option<Arc<str>> {
    let written = written.as_ref()?;
    let id = unmarked(written)?;
    Some(if id.len() == written.len() { written.clone() } else { id.into() })
}

/// Gives `save` the ids that it is written with.
pub(super) fn mark<'w>(save: &mut Contents, id_in_world: impl Fn(usize) -> Option<&'w Arc<str>>) {
    let referrers = save.referrers();
    let mut taken = HashSet::new();
    for (position, written) in save.ids.iter_mut().enumerate() {
        *written = match id_in_world(position) {
            Some(id) if unmarked(id) == Some(id) && taken.insert(id) => Some(id.clone()),
            Some(id) => Some(format!("{id}~{position}").into()),
            None => referrers[position].map(|_| format!("#{position}").into()),
        };
    }
}
