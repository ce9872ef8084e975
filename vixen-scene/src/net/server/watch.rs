//! Keeping the images up to date with a world, by the versions of its columns.

use std::borrow::Cow;
use std::mem;

use rustc_hash::{FxHashMap, FxHashSet};
use vixen_ecs::__dynamic::{
    self as ecs, Change, ColumnView, Group, Key, Reach, StorageChange, Store, Versions,
};
use vixen_ecs::{Entity, World};

use super::images::Images;
use super::imaging::Draft;
use super::patcher::Patcher;
use crate::net::UnitId;
use crate::net::types::{Purpose, TYPES, is_replicated};

/// Rows are compared so many at a time, and then one by one.
const ROWS_OF_A_BLOCK: usize = 8;

#[derive(Default)]
pub(super) struct Watch {
    versions: Versions,
    seen: Seen,
    stale: Stale,
    draft: Draft,
}

/// What the world had at the last look.
#[derive(Default)]
struct Seen {
    tables: Vec<SeenTable>,
    sets: FxHashMap<Family, FxHashMap<(usize, Key), SeenSet>>,
    /// By slot, that of its parent.
    parents: Vec<Option<u32>>,
}

#[derive(Default)]
struct SeenTable {
    holders: Vec<Entity>,
    /// Each column packed, if its type is flat.
    columns: Vec<Vec<u8>>,
}

/// The sets that change together.
#[derive(PartialEq, Eq, Hash)]
enum Family {
    /// By the id of its type.
    Sparse(usize),
    Isotopes,
    Edges,
}

#[derive(Default)]
struct SeenSet {
    holders: Vec<u32>,
    targets: Vec<u32>,
    off: Vec<u32>,
    packed: Option<Vec<u8>>,
}

/// The slots whose images are to be made anew.
#[derive(Default)]
struct Stale {
    slots: Vec<u32>,
    is_listed: Vec<bool>,
}

impl Stale {
    #[inline]
    fn has(&self, slot: u32) -> bool {
        self.is_listed.get(slot as usize) == Some(&true)
    }

    fn add(&mut self, slot: u32) {
        if !self.has(slot) {
            self.is_listed.resize(self.is_listed.len().max(slot as usize + 1), false);
            self.is_listed[slot as usize] = true;
            self.slots.push(slot);
        }
    }

    #[inline]
    fn unless_patched(&mut self, holder: Entity, patch: impl FnOnce() -> Option<()>) {
        if !self.has(slot_of(holder)) && patch().is_none() {
            self.add(slot_of(holder));
        }
    }

    fn take(&mut self) -> Vec<u32> {
        self.slots.iter().for_each(|&slot| self.is_listed[slot as usize] = false);
        mem::take(&mut self.slots)
    }
}

fn slot_of(entity: Entity) -> u32 {
    ecs::slot_of(entity) as u32
}

impl Watch {
    /// It fails with why a value cannot be sent. That unit then counts as absent.
    pub(super) fn catch_up(&mut self, world: &World, images: &mut Images) -> Result<(), String> {
        let Self { versions, seen, stale, draft } = self;
        if !versions.fit(world, Reach::Everything) {
            *versions = Versions::of_components(is_replicated);
            *seen = Seen::default();
            let known = images.units.iter().filter(|unit| !unit.entity.is_none());
            known.for_each(|unit| stale.add(slot_of(unit.entity)));
        }
        versions.catch_up(world, Reach::Everything, |change| match change {
            Change::Storage(StorageChange::Rows { table, holders, .. }) => {
                seen.rows(table, holders, stale)
            }
            Change::Storage(StorageChange::Column { table, place, column }) => {
                seen.tables[table].column(place, &column, Patcher { images, draft }, stale);
            }
            Change::Storage(StorageChange::Sparse(ty, groups)) => {
                seen.sets(Family::Sparse(ty.id), groups, stale)
            }
            Change::Storage(StorageChange::Isotopes(groups)) => {
                seen.sets(Family::Isotopes, groups, stale)
            }
            Change::Storage(StorageChange::Edges(groups)) => {
                seen.sets(Family::Edges, groups, stale)
            }
            Change::Tree { children, parents } => seen.tree(&children, &parents, stale),
            _ => {}
        });
        self.find_who_is_sent(world, images);
        self.make_images(world, images)
    }

    /// That decides what the references in other images are, so it comes first.
    fn find_who_is_sent(&mut self, world: &World, images: &mut Images) {
        let mut come_or_gone = FxHashSet::default();
        for &slot in &self.stale.slots {
            let entity = ecs::entity_in(world, slot)
                .filter(|&entity| self.draft.finds_components(world, entity));
            let entity = entity.unwrap_or_default();
            let unit = TYPES.resource_count + slot;
            if images.units.get(unit as usize).map_or(Entity::NONE, |unit| unit.entity) != entity {
                let old = mem::replace(&mut images.unit_mut(unit).entity, entity);
                images.units[unit as usize].entity_since = images.tick;
                images.lost.insert(old);
                come_or_gone.insert(unit);
            }
        }
        let referrers = images
            .referrers(&come_or_gone)
            .filter_map(|unit| unit.checked_sub(TYPES.resource_count));
        referrers.for_each(|slot| self.stale.add(slot));
    }

    fn make_images(&mut self, world: &World, images: &mut Images) -> Result<(), String> {
        let mut outcome = Ok(());
        let slots = self.stale.take().into_iter().map(|slot| TYPES.resource_count + slot);
        for unit in (0..TYPES.resource_count).chain(slots) {
            if unit >= TYPES.resource_count && unit as usize >= images.units.len() {
                continue;
            }
            if let Err(why) = self.make_draft(world, unit, images) {
                outcome = Err(why);
                self.draft.clear();
                unit.checked_sub(TYPES.resource_count)
                    .into_iter()
                    .for_each(|slot| self.stale.add(slot));
            }
            images.put(unit, &self.draft);
        }
        outcome
    }

    fn make_draft(&mut self, world: &World, unit: UnitId, images: &Images) -> Result<(), String> {
        self.draft.clear();
        let index = unit as usize;
        if unit < TYPES.resource_count
            && let Purpose::Resource(info) = TYPES.all[index].purpose
        {
            return ecs::resource(world, info)
                .map_or(Ok(()), |value| self.draft.of_one(index, value, images));
        }
        match images.units[index].entity {
            Entity::NONE => Ok(()),
            entity => self.draft.of_entity(world, entity, images),
        }
    }
}

impl SeenTable {
    fn column(
        &mut self,
        place: usize,
        column: &ColumnView<'_>,
        mut patcher: Patcher<'_>,
        stale: &mut Stale,
    ) {
        let index = TYPES.index_of_component(column.ty);
        let Some((packed, size)) = column.packed().zip(column.ty.packed_size) else {
            let has_values = column.ty.size() > 0;
            for (row, &holder) in self.holders.iter().enumerate().take_while(|_| has_values) {
                stale.unless_patched(holder, || patcher.value(holder, index?, column.value(row)));
            }
            return;
        };

        self.columns.resize(self.columns.len().max(place + 1), Vec::new());
        let seen = &mut self.columns[place];
        // The new rows are stale already.
        seen.resize(packed.len(), 0);
        let scalars = index.map(|index| &TYPES.all[index].scalars);
        let direct = scalars.filter(|scalars| scalars.is_direct());
        let blocks =
            seen.chunks_mut(size * ROWS_OF_A_BLOCK).zip(packed.chunks(size * ROWS_OF_A_BLOCK));
        for (block, (old, new)) in blocks.enumerate().filter(|(_, (old, new))| old != new) {
            let rows =
                old.chunks_exact(size).zip(new.chunks_exact(size)).zip(block * ROWS_OF_A_BLOCK..);
            for ((_, value), row) in rows.filter(|((old, new), _)| old != new) {
                let holder = self.holders[row];
                stale.unless_patched(holder, || match direct {
                    Some(scalars) => patcher.packed(holder, index?, scalars, value),
                    None => patcher.value(holder, index?, column.value(row)),
                });
            }
            old.copy_from_slice(new);
        }
    }
}

impl Seen {
    fn rows(&mut self, table: usize, holders: &[Entity], stale: &mut Stale) {
        if self.tables.len() <= table {
            self.tables.resize_with(table + 1, SeenTable::default);
        }
        let seen = &mut self.tables[table].holders;
        for row in 0..seen.len().max(holders.len()) {
            if seen.get(row) != holders.get(row) {
                seen.get(row)
                    .into_iter()
                    .chain(holders.get(row))
                    .for_each(|&holder| stale.add(slot_of(holder)));
            }
        }
        holders.clone_into(seen);
    }

    fn sets(&mut self, family: Family, groups: Vec<Group>, stale: &mut Stale) {
        let sets = self.sets.entry(family).or_default();
        let mut earlier = mem::take(sets);
        for Group { store, holders, columns } in groups {
            let values = &columns[0].values;
            let ty = values.component_type();
            let packed = if ty.size() == 0 {
                Some(Vec::new())
            } else {
                values.packed().map(Cow::into_owned)
            };
            let mut set = SeenSet { holders, packed, ..SeenSet::default() };
            let size = ty.packed_size.unwrap_or(0);
            let mut key = 0;
            match store {
                Store::Sparse { off } => set.off = off,
                Store::Isotope(own) => key = own,
                Store::Edges { targets, .. } => set.targets = targets,
                Store::Table(_) => {}
            }
            set.compare(&earlier.remove(&(ty.id, key)).unwrap_or_default(), size, stale);
            sets.insert((ty.id, key), set);
        }
        earlier.values().flat_map(|gone| &gone.holders).for_each(|&slot| stale.add(slot));
    }

    fn tree(&mut self, children: &[u32], parents: &[u32], stale: &mut Stale) {
        let slot_count =
            children.iter().max().map_or(0, |&last| last as usize + 1).max(self.parents.len());
        let mut by_slot = vec![None; slot_count];
        for (&child, &parent) in children.iter().zip(parents) {
            by_slot[child as usize] = Some(parent);
        }
        self.parents.resize(slot_count, None);
        for ((old, new), slot) in self.parents.iter().zip(&by_slot).zip(0..) {
            if old != new {
                stale.add(slot);
            }
        }
        self.parents = by_slot;
    }
}

impl SeenSet {
    /// `size` is that of a packed value.
    fn compare(&self, old: &Self, size: usize, stale: &mut Stale) {
        for row in 0..self.holders.len().max(old.holders.len()) {
            let [new_row, old_row] = [self, old].map(|set| {
                let value = set.packed.as_ref()?.get(row * size..)?.get(..size)?;
                Some((set.holders.get(row)?, set.targets.get(row), value))
            });
            if new_row.is_none() || new_row != old_row {
                self.holders
                    .get(row)
                    .into_iter()
                    .chain(old.holders.get(row))
                    .for_each(|&slot| stale.add(slot));
            }
        }
        if self.off != old.off {
            self.off.iter().chain(&old.off).for_each(|&slot| stale.add(slot));
        }
    }
}
