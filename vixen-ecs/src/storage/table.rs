//! Tables: the rows of all entities that have the same components and the same flags.

use std::ptr::NonNull;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::directory::Directory;
use super::matches::MatchCache;
use super::{ComponentType, Rows, Stamp, Tick, Version};
use crate::unwind::FirstPanic;

#[doc(hidden)]
pub type TableId = u32;

/// The table of active entities with no components.
pub(super) const EMPTY_TABLE: TableId = 0;

/// Whether an entity is enabled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum State {
    /// Its own flag is on, and so is every ancestor's.
    #[default]
    Active,
    /// Its own flag is on, but an ancestor's is off.
    Inherited,
    /// Its own flag is off.
    Off,
}

/// Whether a lookup finds components that are switched off.
#[derive(Clone, Copy, PartialEq, Eq)]
#[doc(hidden)]
pub enum Sight {
    Active,
    All,
}

/// What a table's entities have in common. Tables are ordered as their keys are.
///
/// Flags are part of the key, so a query tests them once for each table and never for a row.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TableKey {
    /// Sorted.
    pub types: Vec<&'static ComponentType>,
    /// The types whose own flag is off, sorted.
    pub off: Vec<&'static ComponentType>,
    /// That of each of its entities.
    pub state: State,
}

impl TableKey {
    /// The tag of their kind.
    pub fn kind(&self) -> Option<&'static ComponentType> {
        self.types.iter().copied().find(|ty| ty.kind().is_some())
    }

    /// Whether the kind of these entities requires `ty`.
    pub fn requires(&self, ty: &ComponentType) -> bool {
        self.kind()
            .and_then(|tag| tag.kind())
            .is_some_and(|kind| kind.required.contains(&ty.type_id))
    }
}

/// Marks an entry of `columns` whose component is switched off, which puts it out of range.
const OFF: u16 = 1 << 15;

pub struct Table {
    state: State,
    has_kind: bool,
    rows: Rows,
    /// Touched whenever rows may come, go or move. The directory has the stamps of the values.
    pub stamp: Stamp,
    /// The column of each component, by its id; out of range where there is none.
    columns: Box<[u16]>,
    pub(super) key: Arc<TableKey>,
}

impl Table {
    /// Whether an entity can have these types and flags.
    pub(super) fn admits(key: &TableKey) -> bool {
        let is_rising = |types: &[&ComponentType]| types.is_sorted_by(|a, b| a < b);
        let can_be_off = |ty: &&ComponentType| ty.kind().is_none() && key.types.contains(ty);
        is_rising(&key.types)
            && is_rising(&key.off)
            && key.types.iter().all(|ty| ty.is_in_tables())
            && key.off.iter().all(can_be_off)
            && key.types.iter().filter(|ty| ty.kind().is_some()).count() <= 1
            && key.types.iter().map(|ty| Rows::width(ty)).sum::<usize>() < usize::from(OFF - 1)
    }

    fn new(key: Arc<TableKey>) -> Self {
        assert!(key.types.is_sorted_by(|a, b| a < b), "a table's types are sorted and distinct");
        let kinds = key.types.iter().filter(|ty| ty.kind().is_some());
        assert!(kinds.count() <= 1, "an entity has at most one kind");
        let rows = Rows::new(&key.types);
        assert!(rows.columns().len() < usize::from(OFF - 1), "an entity has too many components");

        let mut columns = vec![u16::MAX; key.types.iter().map(|ty| ty.id + 1).max().unwrap_or(0)];
        let mut column = 0;
        for ty in &key.types {
            columns[ty.id] = if key.off.contains(ty) { column | OFF } else { column };
            column += Rows::width(ty) as u16;
        }
        Self {
            state: key.state,
            has_kind: key.kind().is_some(),
            rows,
            stamp: Stamp::default(),
            columns: columns.into(),
            key,
        }
    }

    #[inline]
    pub fn rows(&self) -> &Rows {
        &self.rows
    }

    #[inline]
    fn rows_mut(&mut self, now: Tick) -> &mut Rows {
        self.stamp.touch_mut(now);
        &mut self.rows
    }

    pub fn key(&self) -> &TableKey {
        &self.key
    }

    #[inline]
    pub fn state(&self) -> State {
        self.state
    }

    #[inline]
    pub(super) fn has_kind(&self) -> bool {
        self.has_kind
    }

    /// Each of its types, with the first of that one's columns.
    pub fn columns(&self) -> impl Iterator<Item = (&'static ComponentType, usize)> {
        self.key.types.iter().map(|&ty| (ty, usize::from(self.columns[ty.id] & !OFF)))
    }

    /// The index of the column of the component with this id.
    #[inline]
    pub fn column(&self, id: usize, sight: Sight) -> Option<usize> {
        let entry = *self.columns.get(id)?;
        let column = usize::from(if sight == Sight::All { entry & !OFF } else { entry });
        if column < self.rows.columns().len() { Some(column) } else { None }
    }
}

/// Tables are never removed, so an id stays valid.
pub struct Tables {
    list: Vec<Table>,
    directory: Directory,
    ids: FxHashMap<Arc<TableKey>, TableId>,
    matches: MatchCache,
    /// Kept so that switching a flag allocates nothing.
    scratch: TableKey,
}

impl Tables {
    pub(super) fn new() -> Self {
        let mut tables = Self {
            list: Vec::new(),
            directory: Directory::default(),
            ids: FxHashMap::default(),
            matches: MatchCache::default(),
            scratch: TableKey::default(),
        };
        tables.id_of(&TableKey::default());
        tables
    }

    #[inline]
    pub fn get(&self, id: TableId) -> Option<&Table> {
        self.list.get(id as usize)
    }

    #[inline]
    pub fn as_slice(&self) -> &[Table] {
        &self.list
    }

    /// By table, the place of a component's row 0, if it is there and both are active.
    #[inline]
    pub fn active_starts(&self, component: usize) -> &[Option<NonNull<u8>>] {
        let starts = self.directory.starts(component);
        check!((0..).zip(&self.list).all(|(id, table): (usize, _)| {
            starts.get(id).copied().flatten() == super::directory::active_start(table, component)
        }));
        starts
    }

    /// By table, the stamp of a component's values. Each table that has the component has one.
    #[inline]
    pub fn stamps(&self, component: usize) -> &[Stamp] {
        self.directory.stamps(component)
    }

    /// That of the values of `ty`, which the table has. It says nothing if the rows have changed.
    #[inline]
    pub fn version_of(&self, id: TableId, ty: &ComponentType) -> Version {
        if ty.is_steady() { self.stamps(ty.id)[id as usize].version() } else { Version::UNKNOWN }
    }

    /// For a table that has just been made equal to one whose rows and values have these versions.
    pub(super) fn adopt(&mut self, id: TableId, rows: Version, values: &[Version], now: Tick) {
        let table = &mut self.list[id as usize];
        table.stamp.adopt(rows, now);
        for (index, ty) in table.key.types.iter().enumerate() {
            let version = values.get(index).copied().unwrap_or(Version::UNKNOWN);
            self.directory.stamp_mut(ty.id, id).adopt(version, now);
        }
    }

    /// The tables that pass `test`, in order. `K` identifies the test, whose results are cached.
    #[inline]
    pub fn matching<K: 'static>(&self, test: impl Fn(TableId) -> bool) -> &[TableId] {
        self.matches.get::<K>(&self.list, test)
    }

    /// Finds the table, or makes it. This is the only place where one is made.
    pub(super) fn id_of(&mut self, key: &TableKey) -> TableId {
        if let Some(&id) = self.ids.get(key) {
            return id;
        }
        let id = self.list.len() as TableId;
        let key = Arc::new(key.clone());
        self.directory.list(id, self.list.push_mut(Table::new(key.clone())));
        self.ids.insert(key, id);
        self.matches.expire();
        id
    }

    /// The table with the types of `table`, and the flags that `edit` leaves in its key.
    pub(super) fn relabelled(
        &mut self,
        table: TableId,
        edit: impl FnOnce(&mut TableKey),
    ) -> TableId {
        let mut key = std::mem::take(&mut self.scratch);
        let old = self[table].key();
        key.types.clone_from(&old.types);
        key.off.clone_from(&old.off);
        key.state = old.state;
        edit(&mut key);
        assert!(key.types == old.types);
        let id = self.id_of(&key);
        self.scratch = key;
        id
    }

    /// The table's rows, with room for `additional` more. They must not be grown further: only
    /// this and [`rebuild`](Self::rebuild) keep the directory up to date.
    #[inline]
    pub(super) fn with_room(&mut self, id: TableId, additional: usize, now: Tick) -> &mut Rows {
        if self[id].rows.spare_room() < additional {
            return self.grow(id, additional, now);
        }
        self.list[id as usize].rows_mut(now)
    }

    #[cold]
    fn grow(&mut self, id: TableId, additional: usize, now: Tick) -> &mut Rows {
        self.rebuild([id], now, |[rows]| rows.reserve(additional));
        &mut self.list[id as usize].rows
    }

    pub(super) fn shrink_to_fit(&mut self, now: Tick) {
        for id in 0..self.list.len() as TableId {
            self.rebuild([id], now, |[rows]| rows.shrink_to_fit());
        }
    }

    /// The rows of two different tables, with room for one to move from the first to the second.
    #[inline]
    pub(super) fn for_move(
        &mut self,
        source: TableId,
        target: TableId,
        now: Tick,
    ) -> [&mut Rows; 2] {
        if self[target].rows.spare_room() == 0 {
            self.grow(target, 1, now);
        }
        self.rows_mut([source, target], now)
    }

    /// Lends the rows of different tables to `edit`, which may move their columns, or panic.
    pub(super) fn rebuild<const N: usize>(
        &mut self,
        ids: [TableId; N],
        now: Tick,
        edit: impl FnOnce([&mut Rows; N]),
    ) {
        let mut panic = FirstPanic::default();
        panic.catch(|| edit(self.rows_mut(ids, now)));
        ids.into_iter().for_each(|id| self.directory.list(id, &self.list[id as usize]));
        panic.resume();
    }

    #[inline]
    fn rows_mut<const N: usize>(&mut self, ids: [TableId; N], now: Tick) -> [&mut Rows; N] {
        let tables = self.list.get_disjoint_mut(ids.map(|id| id as usize));
        tables.expect("the tables exist and differ").map(|table| table.rows_mut(now))
    }
}

impl std::ops::Index<TableId> for Tables {
    type Output = Table;

    #[inline]
    fn index(&self, id: TableId) -> &Table {
        &self.list[id as usize]
    }
}
