//! The ids in a save game.
//!
//! Each scene of a world has ids of its own, and a file has each id once. So any but the first
//! bearer of `road` is written as `road~17`, and a parent or a target that has no id as `#17`. The number is
//! the entity's position, and a load takes it off again.

use std::collections::HashMap;
use std::sync::Arc;

use vixen_ecs::{Entity, World};

use crate::contents::Contents;
use crate::live::namesakes::precedes;
use crate::live::origin::Origin;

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

/// By each id that is written without a mark, the position of the entity that it finds.
pub(super) fn firsts(save: &Contents) -> HashMap<Arc<str>, usize> {
    let named = save.ids.iter().enumerate().filter_map(|(at, id)| Some((id.clone()?, at)));
    named.filter(|(id, _)| unmarked(id) == Some(id)).collect()
}

/// Gives `save`, which has been made of `entities`, the ids that it is written with.
pub(super) fn mark(save: &mut Contents, world: &World, entities: &[Entity]) {
    let referrers = save.referrers();
    let id_in_world = |position: usize| Origin::of(world, entities[position]).id;
    let mut firsts = HashMap::new();
    for position in 0..entities.len() {
        let Some(id) = id_in_world(position) else { continue };
        let first = firsts.entry(id).or_insert(position);
        if *first != position && precedes(world, entities[position], entities[*first]) {
            *first = position;
        }
    }
    for (position, written) in save.ids.iter_mut().enumerate() {
        *written = match id_in_world(position) {
            Some(id) if unmarked(id) == Some(id) && firsts[id] == position => Some(id.clone()),
            Some(id) => Some(format!("{id}~{position}").into()),
            None => referrers[position].map(|_| format!("#{position}").into()),
        };
    }
}
