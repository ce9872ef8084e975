//! Copies of entities, outside any world.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use vixen_ecs::__dynamic::{Batch, Role, next_handles};
use vixen_ecs::{Entity, World};

use super::instances::Prefab;
use super::level::OpenLevel;
use crate::contents::{FreshIds, reference};
use crate::diagnostic::SceneError;
use crate::document::{Address, RowId};
use crate::file::SceneFile;
use crate::live::edit::{Position, WorldEdit};
use crate::live::instance::{column_of, unknowns};
use crate::live::origin::{Origin, OwnedOrigin, Stamp};
use crate::live::root::Root;
use crate::resolve::Resolved;
use crate::sync::CarriedRows;

/// Whole trees.
#[derive(Clone)]
pub(super) struct Clip {
    batch: Batch,
    /// These three are by entity. The first is what its references know each by.
    originals: Vec<Entity>,
    ids: Vec<Option<Arc<str>>>,
    addresses: Vec<Option<Address>>,
    /// The instances that it has whole, each with its top and with the row that it had.
    instances: Vec<ClippedInstance>,
    pub(super) rows: Option<CarriedRows>,
}

#[derive(Clone)]
struct ClippedInstance {
    top: usize,
    row: RowId,
    prefab: Prefab,
}

impl Clip {
    /// No one of `tops` lies under another. A part without its instance becomes a plain entity.
    pub(super) fn of(
        world: &World,
        tops: &[Entity],
        level: Option<&OpenLevel>,
    ) -> Result<Self, SceneError> {
        let tree = |&top: &Entity| [top].into_iter().chain(world.descendants(top));
        let originals = Vec::from_iter(tops.iter().flat_map(tree));
        let origins = || originals.iter().map(|&entity| Origin::of(world, entity));
        let instance = |(top, origin): (usize, Origin<'_>)| {
            let row = origin.address.filter(|address| address.part.is_none())?.row;
            Some(ClippedInstance { top, row, prefab: level?.prefab_of(row)?.clone() })
        };
        let rows = level.map(|level| level.rows_to_carry(world, &originals)).transpose()?.flatten();
        Ok(Self {
            rows,
            batch: Batch::capture(world, &originals, |ty| !matches!(ty.role, Role::Identity)),
            ids: origins().map(|origin| origin.id.cloned()).collect(),
            addresses: origins().map(|origin| origin.address).collect(),
            instances: origins().enumerate().filter_map(instance).collect(),
            originals,
        })
    }

    /// Of all that a text has, which has loaded as `scene`.
    pub(super) fn of_text(file: &SceneFile, scene: &Resolved) -> Result<Self, SceneError> {
        let mut batch = scene.contents.batch.clone();
        batch.columns.extend(unknowns(&scene.contents));
        let all = 0..scene.contents.len();
        let address = |entity| scene.provenance(entity).address(&file.row_ids);
        let instance = |top: usize| {
            let prefab = Prefab::of_item(scene, scene.provenance(top).item as usize)?;
            Some(ClippedInstance { top, row: address(top).row, prefab })
        };
        let givers = all.clone().map(|entity| address(entity).row).collect();
        Ok(Self {
            rows: file.rows_to_carry(&givers, &scene.prefabs)?,
            batch,
            originals: all.clone().map(|entity| reference(entity as u32)).collect(),
            ids: scene.contents.ids.clone(),
            addresses: all.clone().map(|entity| Some(address(entity))).collect(),
            instances: all.filter(|&entity| !scene.is_part(entity)).filter_map(instance).collect(),
        })
    }

    /// Gives its only top this id.
    pub(super) fn named(mut self, id: &str) -> Self {
        for instance in &self.instances {
            self.ids[instance.top] = Some(id.into());
        }
        self
    }

    pub(super) fn top_count(&self) -> usize {
        self.batch.entities.iter().filter(|entity| entity.parent.is_none()).count()
    }

    /// Follows the entities that an undo has brought back under new handles.
    pub(super) fn remap(&mut self, current: impl Fn(Entity) -> Entity) {
        for original in &mut self.originals {
            *original = current(*original);
        }
        for column in &mut self.batch.columns {
            column.remap(&current);
        }
    }

    /// Gives each instance its prefab as `level` has that or would name it. Returns whether all are
    /// the versions that they were copied with.
    pub(super) fn take_prefabs_of(
        &mut self,
        level: &OpenLevel,
        world: &mut World,
    ) -> Result<bool, SceneError> {
        let mut found = HashMap::new();
        let mut is_current = true;
        for ClippedInstance { prefab, .. } in &mut self.instances {
            let file = prefab.file().to_owned();
            if !found.contains_key(&file) {
                found.insert(file.clone(), level.prefab(world, &file)?);
            }
            is_current &= found[&file].resolved.version == prefab.resolved.version;
            *prefab = found[&file].clone();
        }
        Ok(is_current)
    }

    /// The edit that spawns copies next. `new_rows` has where its rows have gone. References among
    /// the copies follow.
    pub(super) fn spawning(
        self,
        world: &World,
        positions: Vec<Position>,
        new_rows: &HashMap<RowId, RowId>,
        mut fresh_ids: FreshIds,
    ) -> WorldEdit {
        let Self { mut batch, originals, ids, addresses, instances, .. } = self;
        let handles = next_handles(world, originals.len());
        let copies: HashMap<_, _> = originals.into_iter().zip(handles).collect();
        for column in &mut batch.columns {
            column.remap(|original| copies.get(&original).copied().unwrap_or(original));
        }
        batch.columns.retain(|column| !column.owners.is_empty());

        let mut fresh = |entity: usize| ids[entity].as_deref().map(|id| fresh_ids.like(id));
        let mut by_old_row = HashMap::new();
        for instance in instances.iter().filter(|instance| new_rows.contains_key(&instance.row)) {
            by_old_row.insert(instance.row, (&instance.prefab, fresh(instance.top)));
        }
        let source = |(entity, old): (usize, Option<Address>)| {
            let address =
                old.and_then(|old| Some(Address { row: *new_rows.get(&old.row)?, ..old }));
            match old.and_then(|old| by_old_row.get(&old.row)).zip(address) {
                Some(((prefab, id), address)) => prefab.stamp(address, id.as_ref()),
                None => {
                    Stamp::own(OwnedOrigin { id: fresh(entity), address, ..OwnedOrigin::UNLOADED })
                }
            }
        };
        let count = addresses.len() as u32;
        batch.columns.push(column_of(addresses.into_iter().enumerate().map(source), 0..count));
        WorldEdit::Spawn { batch, former: Vec::new(), positions }
    }
}

/// The rows that give some entities, which a part's does only together with its instance.
pub(super) fn givers_of(world: &World, entities: &[Entity]) -> HashSet<RowId> {
    let addresses = entities.iter().filter_map(|&entity| Origin::of(world, entity).address);
    addresses.filter(|address| address.part.is_none()).map(|address| address.row).collect()
}

impl OpenLevel {
    pub(super) fn rows_to_carry(
        &self,
        world: &World,
        entities: &[Entity],
    ) -> Result<Option<CarriedRows>, SceneError> {
        self.document.rows_to_carry(&givers_of(world, entities), &Root::prefabs(world, self.root))
    }
}
