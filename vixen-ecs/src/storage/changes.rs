//! What has changed in storage since an earlier look, going by its stamps.
#![doc(hidden)]

use std::any::TypeId;
use std::borrow::Cow;
use std::mem;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{
    ComponentType, Contents, Group, Rows, Storage, Store, Table, TableId, TableKey, Tick, Values,
    Version,
};
use crate::component::AnyComponent;
use crate::entity::Entity;

/// What may have changed.
#[derive(Clone, Copy)]
pub enum Reach<'a> {
    /// No table has gained or lost a row, and in them only these types have been written.
    Types(&'a [TypeId]),
    /// Whatever has a new stamp.
    Stamped,
    /// That, and the values that can change through a shared reference.
    Everything,
}

pub enum StorageChange<'s> {
    Slots {
        generations: Vec<u32>,
        free: Vec<u32>,
    },
    /// Unless there are no holders, each of the table's columns follows.
    Rows {
        table: usize,
        key: &'s TableKey,
        holders: &'s [Entity],
    },
    /// `place` is that of its type in the table's key.
    Column {
        table: usize,
        place: usize,
        column: ColumnView<'s>,
    },
    /// It has one group, or none.
    Sparse(&'static ComponentType, Vec<Group>),
    Isotopes(Vec<Group>),
    Edges(Vec<Group>),
}

/// The values of one type in a table.
pub struct ColumnView<'s> {
    pub ty: &'static ComponentType,
    rows: &'s Rows,
    column: usize,
}

impl<'s> ColumnView<'s> {
    /// As [`Values::packed`].
    pub fn packed(&self) -> Option<Cow<'s, [u8]>> {
        Contents::new(self.ty.into(), self.rows, self.column).packed()
    }

    pub fn value(&self, row: usize) -> &'s dyn AnyComponent {
        Contents::new(self.ty.into(), self.rows, self.column).value(row)
    }

    pub fn to_values(&self) -> Values {
        Values::of_column(self.ty, self.rows, self.column)
    }

    /// For a tracked type, when each value was added, and then when each was changed.
    pub fn ticks(&self) -> impl Iterator<Item = &'s [Tick]> {
        (self.column + 1..self.column + Rows::width(self.ty)).map(|ticks| self.rows.ticks(ticks))
    }
}

/// The versions that the last look has met.
#[derive(Default)]
pub struct StorageVersions {
    /// With this, it passes over the slots, and the values of the types that fail it.
    pub(crate) filter: Option<fn(&ComponentType) -> bool>,
    slots: Version,
    tables: Vec<TableVersions>,
    /// Each table that has a type, with the type's place in its key.
    tables_by_type: FxHashMap<TypeId, Vec<(usize, usize)>>,
    sparse: FxHashMap<usize, Version>,
    isotopes: Version,
    relations: Version,
}

struct TableVersions {
    key: Arc<TableKey>,
    rows: Version,
    columns: Vec<ColumnVersion>,
}

struct ColumnVersion {
    ty: &'static ComponentType,
    column: usize,
    version: Version,
}

/// Notes the version, and says whether it is new.
#[inline]
fn is_new(known: &mut Version, version: Version) -> bool {
    !mem::replace(known, version).matches(version)
}

impl Reach<'_> {
    /// Whether such values may have changed, whatever their stamp says.
    #[inline]
    fn doubts(self, ty: &ComponentType) -> bool {
        matches!(self, Self::Everything) && ty.info.is_some() && !ty.is_steady()
    }
}

impl StorageVersions {
    /// Whether storage still has each table and set that is known.
    pub(crate) fn fit(&self, storage: &Storage) -> bool {
        let tables = storage.tables.as_slice();
        self.tables.len() <= tables.len()
            && self.tables.iter().zip(tables).all(|(known, table)| known.key == table.key)
            && self.sparse.keys().all(|&id| storage.sparse.get(id).is_some())
    }

    /// They must [`fit`](Self::fit) the storage.
    pub(crate) fn catch_up<'s>(
        &mut self,
        storage: &'s Storage,
        reach: Reach<'_>,
        visit: &mut impl FnMut(StorageChange<'s>),
    ) {
        storage.home.check();
        if let Reach::Types(types) = reach {
            let places = types.iter().filter_map(|ty| self.tables_by_type.get(ty)).flatten();
            for &(table, place) in places {
                self.tables[table].catch_up_column(storage, (table, place), false, visit);
            }
        } else {
            self.catch_up_tables(storage, reach, visit);
        }
        self.catch_up_sets(storage, reach, visit);
    }

    fn catch_up_tables<'s>(
        &mut self,
        storage: &'s Storage,
        reach: Reach<'_>,
        visit: &mut impl FnMut(StorageChange<'s>),
    ) {
        if self.filter.is_none() && is_new(&mut self.slots, storage.slots.version()) {
            let (generations, free) = storage.slots.take_apart();
            visit(StorageChange::Slots { generations, free });
        }
        for (id, table) in storage.tables.as_slice().iter().enumerate() {
            if id == self.tables.len() {
                self.add(table);
            }
            let known = &mut self.tables[id];
            let has_new_rows = is_new(&mut known.rows, table.stamp.version());
            if has_new_rows {
                let holders = table.rows().entities();
                visit(StorageChange::Rows { table: id, key: table.key(), holders });
            }
            for place in 0..known.columns.len() {
                let ty = known.columns[place].ty;
                if self.filter.is_none_or(|is_wanted| is_wanted(ty)) {
                    known.catch_up_column(
                        storage,
                        (id, place),
                        has_new_rows || reach.doubts(ty),
                        visit,
                    );
                }
            }
        }
    }

    fn add(&mut self, table: &Table) {
        let mut columns = Vec::new();
        for (place, (ty, column)) in table.columns().enumerate() {
            self.tables_by_type.entry(ty.type_id).or_default().push((self.tables.len(), place));
            columns.push(ColumnVersion { ty, column, version: Version::UNKNOWN });
        }
        self.tables.push(TableVersions { key: table.key.clone(), rows: Version::UNKNOWN, columns });
    }

    fn catch_up_sets<'s>(
        &mut self,
        storage: &Storage,
        reach: Reach<'_>,
        visit: &mut impl FnMut(StorageChange<'s>),
    ) {
        let filter = self.filter;
        let is_wanted = |ty| filter.is_none_or(|is_wanted| is_wanted(ty));
        for set in storage.sparse.iter().filter(|set| is_wanted(set.ty)) {
            let known = self.sparse.entry(set.ty.id).or_default();
            if is_new(known, set.stamp.version()) || reach.doubts(set.ty) {
                let group = (!set.rows().is_empty()).then(|| Group::of_sparse_set(set));
                visit(StorageChange::Sparse(set.ty, Vec::from_iter(group)));
            }
        }
        let isotopes = || {
            storage.isotopes.all_rows().filter(|(set, rows)| !rows.is_empty() && is_wanted(set.ty))
        };
        if is_new(&mut self.isotopes, storage.isotopes.stamp.version())
            || matches!(reach, Reach::Everything) && isotopes().any(|(set, _)| reach.doubts(set.ty))
        {
            let mut sets = Vec::from_iter(isotopes());
            sets.sort_by_key(|&(set, _)| set);
            let groups = sets.into_iter();
            let groups =
                groups.map(|(set, rows)| Group::of_rows(Store::Isotope(set.key), &[set.ty], rows));
            visit(StorageChange::Isotopes(groups.collect()));
        }
        let relations = || {
            storage
                .relations
                .sets
                .iter()
                .filter(|set| !set.rows().is_empty() && is_wanted(set.ty()))
        };
        if is_new(&mut self.relations, storage.relations.stamp.version())
            || relations().any(|set| reach.doubts(set.ty()))
        {
            visit(StorageChange::Edges(relations().map(Group::of_edges).collect()));
        }
    }
}

impl TableVersions {
    #[inline]
    fn catch_up_column<'s>(
        &mut self,
        storage: &'s Storage,
        (table, place): (usize, usize),
        is_due: bool,
        visit: &mut impl FnMut(StorageChange<'s>),
    ) {
        let rows = storage.tables[table as TableId].rows();
        if rows.is_empty() {
            return;
        }
        let ColumnVersion { ty, column, ref mut version } = self.columns[place];
        if is_new(version, storage.tables.stamps(ty.id)[table].version()) || is_due {
            visit(StorageChange::Column { table, place, column: ColumnView { ty, rows, column } });
        }
    }
}
