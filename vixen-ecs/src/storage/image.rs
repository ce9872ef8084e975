//! Copies of everything that storage holds.

use std::sync::Arc;

use super::activity::Looks;
use super::home::Home;
use super::isotopes::IsotopeSets;
use super::relations::RelationSets;
use super::rows::FIRST_TICK;
use super::slots::Slots;
use super::sparse::SparseSets;
use super::stamp::Stamped;
use super::table::Tables;
use super::{Rows, Storage, Table, TableId, TableKey, Tick, Version};
use crate::entity::Entity;

/// The contents of a storage at one moment. It belongs to no world: tables go by their keys.
pub struct Image {
    pub(super) home: Home,
    pub(super) slots: Stamped<Slots>,
    /// Indexed by the table ids in `slots`.
    pub(super) tables: Vec<TableCopy>,
    pub(super) sparse: SparseSets,
    pub(super) isotopes: Stamped<IsotopeSets>,
    pub(super) relations: Stamped<RelationSets>,
    pub(super) tick: Tick,
    pub(super) last_looks: Looks,
}

pub(super) struct TableCopy {
    pub(super) key: Arc<TableKey>,
    pub(super) rows: Rows,
    /// That of the rows, and that of the values of each type. Either may be missing.
    pub(super) version: Version,
    pub(super) versions: Vec<Version>,
}

impl TableCopy {
    fn empty_like(table: &Table) -> Self {
        let rows = table.rows().empty_like();
        Self { key: table.key.clone(), rows, version: Version::UNKNOWN, versions: Vec::new() }
    }

    /// Becomes a copy of a table that has its key. After a panic it must be dropped.
    fn catch_up(&mut self, tables: &Tables, id: TableId) {
        let table = &tables[id];
        if table.rows().is_empty() && self.rows.is_empty() {
            return;
        }
        let version = table.stamp.version();
        if !version.matches(self.version) {
            self.rows.copy_from(table.rows());
            self.version = version;
            self.versions.clear();
            self.versions.extend(table.key().types.iter().map(|ty| tables.version_of(id, ty)));
            return;
        }
        for ((ty, first), own) in table.columns().zip(&mut self.versions) {
            let version = tables.version_of(id, ty);
            if !version.matches(*own) {
                for column in first..first + Rows::width(ty) {
                    self.rows.refresh(column, table.rows());
                }
                *own = version;
            }
            check!(self.rows.seems_equal(table.rows(), ty, first));
        }
    }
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
        self.tables.iter().flat_map(|table| table.rows.entities()).copied()
    }

    pub fn by_slot(&self) -> impl Iterator<Item = Entity> {
        self.slots.iter()
    }

    /// Gives `tables` an entry for each table of `storage`, keeping the buffers that fit.
    pub(super) fn align_with(&mut self, storage: &Storage) {
        let tables = storage.tables.as_slice();
        let is_same = |(own, table): &(&TableCopy, &Table)| own.key == table.key;
        self.tables.truncate(self.tables.iter().zip(tables).take_while(is_same).count());
        self.tables.extend(tables[self.tables.len()..].iter().map(TableCopy::empty_like));
    }
}

impl Storage {
    /// Copies what `image` lacks of the contents into its buffers. Taking it by value means that a
    /// panic in a `Clone` leaves no half-written image behind.
    pub fn copy_into(&self, mut image: Image) -> Image {
        self.home.check();
        image.home.check();
        image.align_with(self);
        for (id, table) in (0..).zip(&mut image.tables) {
            table.catch_up(&self.tables, id);
        }
        image.sparse.catch_up(&self.sparse);
        image.isotopes.catch_up(&self.isotopes);
        image.relations.catch_up(&self.relations);
        image.slots.catch_up(&self.slots);
        image.tick = self.tick;
        image.last_looks.copy_from(&self.last_looks);
        image
    }
}
