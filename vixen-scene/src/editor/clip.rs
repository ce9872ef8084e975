//! Copies of entities, outside any world.

use std::collections::HashMap;
use std::sync::Arc;

use vixen_ecs::__dynamic::{Batch, Role, next_handles};
use vixen_ecs::{Entity, World};

use super::fresh_ids::FreshIds;
use super::instances::Prefab;
use super::level::OpenLevel;
use crate::contents::reference;
use crate::diagnostic::SceneError;
use crate::document::{Address, RowId};
use crate::live::edit::{Position, WorldEdit};
use crate::live::instance::{column_of, unknowns};
use crate::live::origin::{Origin, Stamp};
use crate::resolve::Resolved;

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
}

#[derive(Clone)]
struct ClippedInstance {
    top: usize,
    row: RowId,
    prefab: Prefab,
}

impl Clip {
    /// No one of `tops` lies under another. A part without its instance becomes a plain entity.
    pub(super) fn of(world: &World, tops: &[Entity], level: Option<&OpenLevel>) -> Self {
        let tree = |&top: &Entity| [top].into_iter().chain(world.descendants(top));
        let originals = Vec::from_iter(tops.iter().flat_map(tree));
        let origins = || originals.iter().map(|&entity| Origin::of(world, entity));
        let instance = |(top, origin): (usize, Origin<'_>)| {
            let row = origin.address.filter(|address| address.part.is_none())?.row;
            Some(ClippedInstance { top, row, prefab: level?.prefab_of(row)?.clone() })
        };
        Self {
            batch: Batch::capture(world, &originals, |ty| !matches!(ty.role, Role::Identity)),
            ids: origins().map(|origin| origin.id.cloned()).collect(),
            addresses: origins().map(|origin| origin.address).collect(),
            instances: origins().enumerate().filter_map(instance).collect(),
            originals,
        }
    }

    /// Of all that a scene has.
    pub(super) fn of_scene(scene: &Resolved) -> Self {
        let mut batch = scene.contents.batch.clone();
        batch.columns.extend(unknowns(&scene.contents));
        let all = 0..scene.contents.len();
        let address = |entity| {
            let provenance = scene.provenance(entity);
            Address { row: RowId::FIRST.plus(provenance.item), part: provenance.part }
        };
        let instance = |top: usize| {
            let prefab = Prefab::of_item(scene, scene.provenance(top).item as usize)?;
            Some(ClippedInstance { top, row: address(top).row, prefab })
        };
        Self {
            batch,
            originals: all.clone().map(|entity| reference(entity as u32)).collect(),
            ids: scene.contents.ids.clone(),
            addresses: all.clone().map(|entity| Some(address(entity))).collect(),
            instances: all.filter(|&entity| !scene.is_part(entity)).filter_map(instance).collect(),
        }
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

    /// The prefab of each instance, as `level` has it or would name it.
    pub(super) fn prefabs_in(
        &self,
        level: &OpenLevel,
        world: &mut World,
    ) -> Result<Vec<Prefab>, SceneError> {
        let mut found = HashMap::new();
        for instance in &self.instances {
            let file = instance.prefab.file();
            if !found.contains_key(file) {
                found.insert(file, level.prefab(world, file)?);
            }
        }
        Ok(self.instances.iter().map(|instance| found[instance.prefab.file()].clone()).collect())
    }

    /// The edit that spawns copies next. `rows` has the new row and the prefab of each instance, or
    /// is empty. References among the copies follow.
    pub(super) fn spawning(
        self,
        world: &World,
        positions: Vec<Position>,
        rows: &[(RowId, Prefab)],
        mut fresh_ids: FreshIds,
    ) -> WorldEdit {
        let Self { mut batch, originals, ids, addresses, instances } = self;
        let handles = next_handles(world, originals.len());
        let copies: HashMap<_, _> = originals.into_iter().zip(handles).collect();
        for column in &mut batch.columns {
            column.remap(|original| copies.get(&original).copied().unwrap_or(original));
        }
        batch.columns.retain(|column| !column.owners.is_empty());

        let mut fresh = |entity: usize| ids[entity].as_deref().map(|id| fresh_ids.like(id));
        let mut by_old_row = HashMap::new();
        for (instance, (row, prefab)) in instances.iter().zip(rows) {
            by_old_row.insert(instance.row, (*row, prefab, fresh(instance.top)));
        }
        let source = |(entity, address): (usize, Option<Address>)| match address
            .and_then(|address| Some((by_old_row.get(&address.row)?, address.part)))
        {
            Some(((row, prefab, id), part)) => {
                prefab.stamp(Address { row: *row, part }, id.as_ref())
            }
            None => Stamp::Unloaded.with_id(fresh(entity).as_ref()),
        };
        let count = addresses.len() as u32;
        batch.columns.push(column_of(addresses.into_iter().enumerate().map(source), 0..count));
        WorldEdit::Spawn { batch, former: Vec::new(), positions }
    }
}
