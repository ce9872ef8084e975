//! Copies of everything that storage holds.

use std::mem;
use std::sync::Arc;

use super::activity::Looks;
use super::home::Home;
use super::isotopes::IsotopeSets;
use super::relations::RelationSets;
use super::rows::FIRST_TICK;
use super::slots::Slots;
use super::sparse::SparseSets;
use super::{Rows, Storage, TableId, TableKey, Tick};
use crate::entity::Entity;
use crate::unwind::FirstPanic;

/// The contents of a storage at one moment. It belongs to no world: tables go by their keys.
pub struct Image {
    pub(super) home: Home,
    pub(super) slots: Slots,
    /// Indexed by the table ids in `slots`.
    pub(super) tables: Vec<(Arc<TableKey>, Rows)>,
    pub(super) sparse: SparseSets,
    pub(super) isotopes: IsotopeSets,
    pub(super) relations: RelationSets,
    pub(super) tick: Tick,
    pub(super) last_looks: Looks,
}

/// Whether so few of an index's entries are in use that copying them one by one is faster.
#[inline]
pub(crate) fn is_thin(in_use: usize, len: usize) -> bool {
    in_use < len / 8
}

impl Default for Image {
    fn default() -> Self {
        Self {
            home: Home::here(),
            slots: Default::default(),
            tables: Vec::new(),
            sparse: Default::default(),
            isotopes: Default::default(),
            relations: Default::default(),
            tick: FIRST_TICK,
            last_looks: Looks::default(),
        }
    }
}

impl Image {
    pub fn entity_count(&self) -> usize {
        self.slots.live()
    }

    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        self.tables.iter().flat_map(|(_, rows)| rows.entities()).copied()
    }

    pub fn by_slot(&self) -> impl Iterator<Item = Entity> {
        self.slots.iter()
    }

    /// Gives `tables` an entry for each table of `storage`, keeping the buffers that fit.
    pub(super) fn align_with(&mut self, storage: &Storage) {
        let tables = storage.tables.as_slice();
        let is_same =
            |((key, _), table): &(&(Arc<TableKey>, Rows), &super::Table)| *key == table.key;
        self.tables.truncate(self.tables.iter().zip(tables).take_while(is_same).count());
        let missing = tables[self.tables.len()..].iter();
        self.tables.extend(missing.map(|table| (table.key.clone(), table.rows().empty_like())));
    }

    fn copy_all_but_tables(
        &mut self,
        slots: &Slots,
        sparse: &SparseSets,
        isotopes: &IsotopeSets,
        relations: &RelationSets,
    ) {
        self.sparse.copy_from(sparse);
        self.isotopes.copy_from(isotopes);
        self.relations.copy_from(relations);
        self.slots.copy_from(slots);
    }
}

impl Storage {
    /// Copies the contents into the buffers of `image`. Taking it by value means that a panic in
    /// a `Clone` leaves no half-written image behind.
    pub fn copy_into(&self, mut image: Image) -> Image {
        self.home.check();
        image.home.check();
        image.align_with(self);
        for ((_, rows), table) in image.tables.iter_mut().zip(self.tables.as_slice()) {
            rows.copy_from(table.rows());
        }
        image.copy_all_but_tables(&self.slots, &self.sparse, &self.isotopes, &self.relations);
        image.tick = self.tick;
        image.last_looks.copy_from(&self.last_looks);
        image
    }

    /// Takes on the contents of `image`, or after a panic in a `Clone` keeps its own.
    /// The old values wait for [`drop_replaced`](Self::drop_replaced).
    pub fn restore(&mut self, image: &Image) {
        self.home.check();
        image.home.check();
        self.drop_replaced();
        let mut staged = mem::take(&mut self.spare);
        let filled = || (0..).zip(&image.tables).filter(|(_, (_, rows))| !rows.is_empty());
        for (id, (key, _)) in filled() {
            self.own_id(id, key);
        }
        staged.align_with(self);
        staged.copy_all_but_tables(&image.slots, &image.sparse, &image.isotopes, &image.relations);
        for (id, (key, rows)) in filled() {
            let own_id = self.own_id(id, key);
            staged.tables[own_id as usize].1.copy_from(rows);
            if own_id != id {
                let entities = rows.entities().iter().enumerate();
                entities.for_each(|(row, &entity)| staged.slots.relocate(entity, own_id, row));
            }
        }
        for (id, (_, staged)) in (0..).zip(&mut staged.tables) {
            self.tables.rebuild([id], |[rows]| mem::swap(rows, staged));
        }
        mem::swap(&mut self.slots, &mut staged.slots);
        mem::swap(&mut self.sparse, &mut staged.sparse);
        mem::swap(&mut self.isotopes, &mut staged.isotopes);
        mem::swap(&mut self.relations, &mut staged.relations);
        self.tick = image.tick;
        self.last_looks.copy_from(&image.last_looks);
        self.spare = staged;
    }

    /// This storage's id for the table that has `id` in an image.
    fn own_id(&mut self, id: TableId, key: &Arc<TableKey>) -> TableId {
        match self.tables.get(id) {
            Some(table) if table.key == *key => id,
            _ => self.tables.id_of(key),
        }
    }

    /// What the last restore replaced, until that is dropped.
    pub fn replaced(&self) -> &Image {
        &self.spare
    }

    /// Drops the values that the last restore replaced, keeping their buffers for the next.
    pub fn drop_replaced(&mut self) {
        let Image { tables, sparse, isotopes, relations, .. } = &mut self.spare;
        let mut panic = FirstPanic::default();
        for (_, rows) in tables.iter_mut().filter(|(_, rows)| !rows.is_empty()) {
            panic.catch(|| rows.clear());
        }
        isotopes.clear(&mut panic);
        relations.clear(&mut panic);
        sparse.clear(&mut panic);
        panic.resume();
    }
}
