//! The order in which queries give a saved world's entities.

use std::collections::BTreeMap;
use std::mem;

use vixen_ecs::__dynamic::{self as ecs, Attachment, ComponentType, Role};
use vixen_ecs::{Entity, World};

use crate::contents::{Order, file_name};
use crate::live::origin::Unknowns;
use crate::live::positions::Positions;

/// A transient set counts too, since a hook will fill it again.
fn name_of(set: Attachment, positions: &Positions<'_>) -> Option<String> {
    let name = file_name(set.ty).unwrap_or(set.ty.name);
    if let Some(target) = set.target() {
        return Some(format!("{name}[{}]", positions.get(target)?));
    }
    let is_hidden =
        matches!(set.ty.role, Role::Identity) || set.ty == ComponentType::of::<Unknowns>();
    if is_hidden { None } else { Some(set.spell(name)) }
}

/// `entities` are those that are being saved, in the scene's order.
pub(super) fn capture(world: &World, entities: &[Entity]) -> Order {
    let positions = Positions::of(entities);
    let find = |holders: &[Entity]| -> Vec<_> {
        holders.iter().filter_map(|&holder| positions.get(holder)).collect()
    };
    let mut sets = BTreeMap::new();
    for (set, holders) in ecs::sets(world).filter(|(_, holders)| holders.len() > 1) {
        if let Some(name) = name_of(set, &positions) {
            sets.insert(name, find(&holders));
        }
    }
    sets.retain(|_, saved| saved.len() > 1);
    Order { tables: find(&ecs::in_table_order(world)), sets: sets.into_iter().collect() }
}

/// A position that a hand's edit has made wrong is passed over.
pub(in crate::live) fn restore(world: &mut World, order: &Order, handles: &[Entity]) {
    let mut is_listed = vec![false; handles.len()];
    let mut find = |positions: &[u32]| {
        let positions = positions.iter().map(|&position| position as usize);
        let valid = positions.filter(|&position| position < handles.len());
        let first_mentions = valid.clone().filter(|&at| !mem::replace(&mut is_listed[at], true));
        let found: Vec<_> = first_mentions.map(|position| handles[position]).collect();
        for position in valid {
            is_listed[position] = false;
        }
        found
    };
    ecs::arrange(world, &find(&order.tables), None);
    let sets = ecs::sets(world).filter(|(_, holders)| holders.len() > 1);
    let sets: Vec<_> = sets.map(|(set, _)| set).collect();
    let positions = Positions::of(handles);
    for set in sets {
        let Some(name) = name_of(set, &positions) else { continue };
        if let Ok(index) = order.sets.binary_search_by(|(other, _)| other.cmp(&name)) {
            ecs::arrange(world, &find(&order.sets[index].1), Some(set));
        }
    }
}
