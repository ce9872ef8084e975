//! The ids that this editor has changed in prefabs, which the levels that it has open must follow.
//!
//! Two texts alone cannot tell a part that is renamed and edited from one that is replaced.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::level::Version;
use crate::contents::FreshIds;
use crate::document::part_id;
use crate::file::moving::located;
use crate::resolve::Resolved;

/// The new id for each old one that has changed.
pub type NewIds = HashMap<String, String>;

/// By where each prefab really is.
#[derive(Clone, Default)]
pub(super) struct Renames(HashMap<PathBuf, NewIds>);

/// What the entities of a scene are called after the renames. Both are by entity.
pub(super) struct Names {
    pub(super) ids: Vec<Option<Arc<str>>>,
    pub(super) in_instance: Vec<Option<Arc<str>>>,
}

impl Renames {
    /// Adds those of a later save.
    pub(super) fn add(&mut self, prefab: &Path, later: &NewIds) {
        if later.is_empty() {
            return;
        }
        let earlier = self.0.entry(located(prefab).unwrap_or_default()).or_default();
        let given: HashSet<_> = earlier.values().cloned().collect();
        for id in earlier.values_mut() {
            if let Some(next) = later.get(id) {
                id.clone_from(next);
            }
        }
        for (old, new) in later.iter().filter(|(old, _)| !given.contains(*old)) {
            earlier.entry(old.clone()).or_insert_with(|| new.clone());
        }
    }

    pub(super) fn names_in(&self, scene: &Resolved) -> Names {
        let entities = 0..scene.contents.len();
        let mut ids = scene.contents.ids.clone();
        if self.0.is_empty() {
            let name = |entity| scene.name_in_instance(entity).cloned();
            return Names { ids, in_instance: entities.map(name).collect() };
        }
        let mut by_prefab = HashMap::new();
        let name = |entity| {
            let (prefab, position) = scene.base(entity)?;
            let names = by_prefab.entry(&prefab.file).or_insert_with(|| self.part_names(prefab));
            names.get(position)?.clone()
        };
        let in_instance = Vec::from_iter(entities.clone().map(name));

        if let Some(own) = scene.file.as_deref().and_then(|file| self.0.get(&located(file)?)) {
            for id in ids.iter_mut().flatten() {
                *id = own.get(&**id).map_or(id.clone(), |new| new.as_str().into());
            }
        }
        for part in entities.filter(|&entity| scene.is_part(entity)) {
            ids[part] = part_id(ids[scene.top_of(part)].as_deref(), in_instance[part].as_deref());
        }
        Names { ids, in_instance }
    }

    fn part_names(&self, prefab: &Resolved) -> Vec<Option<Arc<str>>> {
        let Names { ids, in_instance } = self.names_in(prefab);
        let names = prefab.name_parts(&ids, |entity| in_instance[entity].clone());
        names.map(|parts| parts.names).unwrap_or_default()
    }
}

/// Of the entities that are a file's own, between two versions of it.
pub(super) fn new_ids(base: &Version, current: &Version) -> NewIds {
    let own_ids = |version: &Version| {
        let scene = version.placed.scene.resolved();
        let own = (0..scene.contents.len()).filter(|&entity| !scene.is_part(entity));
        let named = |entity: usize| {
            Some((version.placed.entities[entity], scene.contents.ids[entity].clone()?))
        };
        HashMap::<_, _>::from_iter(own.filter_map(named))
    };
    let [before, after] = [base, current].map(own_ids);
    let mut renames = NewIds::new();
    for (entity, old) in &before {
        if let Some(new) = after.get(entity).filter(|&new| new != old) {
            renames.insert(old.to_string(), new.to_string());
        }
    }

    // What a user says of a deleted entity must not pass to the one that has taken its id.
    let taken: HashSet<_> = renames.values().cloned().collect();
    let mut fresh_ids = FreshIds::besides(before.values().chain(after.values()).cloned());
    for (entity, old) in &before {
        if !after.contains_key(entity) && taken.contains(&**old) {
            renames.insert(old.to_string(), fresh_ids.like(&format!("deleted_{old}")).to_string());
        }
    }
    renames
}
