//! Making and ending rows.

use std::slice;

use super::bundle::{Locate, Place};
use super::edge::Spot;
use super::sparse::SparseSets;
use super::table::EMPTY_TABLE;
use super::{
    Bundle, BundleInfo, ComponentType, Direction, InfoOf, Rows, Sight, Storage, TableId, TableKey,
    Tick,
};
use crate::component::Component;
use crate::entity::Entity;
use crate::unwind::FirstPanic;

/// A `size_hint` may lie, so it reserves no more than this. Longer batches grow as they go.
const MOST_BYTES_ON_TRUST: usize = 1 << 28;

impl Storage {
    #[inline(always)]
    pub fn spawn<B: Bundle>(&mut self, info: InfoOf<B>, bundle: B) -> Entity {
        let edge = self.edges.get(&mut self.tables, EMPTY_TABLE, Direction::Attach, info);
        let rows = self.tables.with_room(edge.target, 1);
        let row = rows.len();
        let entity = self.slots.allocate(edge.target, row);
        // SAFETY: there is room. The table's columns are exactly those of the bundle, and the
        // writer fills them all. The entity is new, so no place is occupied.
        unsafe {
            let (spots, sparse, tick) = (edge.spots.iter(), &mut self.sparse, self.tick);
            Writer { rows, row, spots, sparse, entity, tick, is_new: true }.write(bundle);
            rows.push(entity);
        }
        self.debug_check(entity);
        entity
    }

    /// If the iterator panics, nothing is spawned.
    pub fn spawn_batch<B: Bundle>(&mut self, mut bundles: impl Iterator<Item = B>) -> Vec<Entity> {
        let info = InfoOf::<B>::get();
        let expected = bundles.size_hint().0.min(MOST_BYTES_ON_TRUST / (size_of::<B>() + 8));
        if B::HAS_SPARSE_COMPONENT {
            let mut all = Vec::with_capacity(expected);
            bundles.for_each(|bundle| all.push(bundle));
            return all.into_iter().map(|bundle| self.spawn(info, bundle)).collect();
        }
        let edge = self.edges.get(&mut self.tables, EMPTY_TABLE, Direction::Attach, info);
        let start = self.tables[edge.target].rows().len();
        // The values go into spare rows, and become entities only once the iterator is done.
        let mut written = 0;
        let mut panic = FirstPanic::default();
        let entities = panic.catch(|| {
            while let Some(first) = bundles.next() {
                let rows = self.tables.with_room(edge.target, expected.max(written + 1));
                let room = rows.spare_room();
                let places = B::places(&mut SpareRows { rows, spots: edge.spots.iter() });
                let mut write = |bundle: B| {
                    // An iterator's own `all` need not stop when told to. For one that does,
                    // this repeats the test below, and the optimiser removes it.
                    assert!(written < room, "the iterator's `all` went on after `false`");
                    // SAFETY: `written` is below `room`, and spare rows are not occupied.
                    unsafe { bundle.write(places, written) };
                    written += 1;
                    written < room
                };
                if write(first) && bundles.all(write) {
                    break;
                }
            }
            self.slots.allocate_many(edge.target, start, written)
        });
        let (rows, new) = (self.tables.with_room(edge.target, 0), start..start + written);
        // SAFETY: the bundle filled every column of the new rows but the ticks, which need no
        // drop. Growing kept their bytes.
        unsafe {
            match &entities {
                Some(entities) => {
                    rows.reset_ticks(new, self.tick);
                    rows.adopt(entities);
                }
                None => rows.drop_spare(rows.columns().len(), new, &mut panic),
            }
        }
        panic.resume();
        entities.unwrap_or_default()
    }

    pub fn spawn_zeroed(&mut self, bundle: &BundleInfo, count: usize) -> Vec<Entity> {
        let table = self.edges.get(&mut self.tables, EMPTY_TABLE, Direction::Attach, bundle).target;
        let entities = self.spawn_zeroed_in(table, count);
        for ty in &bundle.sparse {
            self.add_zeroed_sparse(ty, entities.clone());
        }
        entities
    }

    /// Attaches zeroes of a sparse type to each of `entities` that is alive and lacks it.
    pub fn add_zeroed_sparse(&mut self, ty: &'static ComponentType, mut entities: Vec<Entity>) {
        entities.retain(|&entity| self.locate(entity).is_some());
        if !entities.is_empty() {
            self.sparse.get_or_create(ty).extend_zeroed(entities, self.tick);
        }
    }

    pub fn spawn_zeroed_in(&mut self, table: TableId, count: usize) -> Vec<Entity> {
        self.slots.assert_room(count);
        let rows = self.tables.with_room(table, count);
        let entities = self.slots.allocate_many(table, rows.len(), count);
        rows.extend_zeroed(&entities, self.tick);
        entities
    }

    pub fn table_for(&mut self, key: &TableKey) -> TableId {
        self.tables.id_of(key)
    }

    /// Does nothing if the entity is not alive. A panic in a `Drop` comes once it is gone.
    #[inline]
    pub fn despawn(&mut self, entity: Entity) {
        let Some(location) = self.locate(entity) else { return };
        let rows = self.tables.with_room(location.table, 0);
        let moved = *rows.entities().last().expect("the table holds the entity");
        self.slots.relocate(moved, location.table, location.row as usize);
        self.slots.release(entity);
        if self.sparse.is_empty() && self.isotopes.is_empty() {
            return rows.remove(location.row as usize);
        }
        let mut panic = FirstPanic::default();
        panic.catch(|| rows.remove(location.row as usize));
        self.sparse.for_each_mut(|set| set.remove(entity, &mut panic));
        self.isotopes.discard_all(entity, &mut panic);
        panic.resume();
    }

    /// Sets aside the handles that the next `count` spawns would return.
    pub fn hold_handles(&mut self, count: usize) {
        self.slots.hold(count);
    }

    /// Makes a held handle the one that the next spawn returns. False if it is not held.
    #[inline]
    pub fn offer_handle(&mut self, entity: Entity) -> bool {
        self.slots.offer(entity)
    }

    /// Makes sure that a handle which was held, and never spawned, never comes alive.
    pub fn revoke_handle(&mut self, entity: Entity) {
        self.slots.revoke(entity);
    }
}

/// Finds the places of a bundle in the first spare row of its own table.
struct SpareRows<'a> {
    rows: &'a Rows,
    spots: slice::Iter<'a, Spot>,
}

impl Locate for SpareRows<'_> {
    #[inline(always)]
    fn locate<T: Component>(&mut self) -> Place<T> {
        let spot = self.spots.next().expect("the edge has a spot for each component");
        // SAFETY: the spot is the column of `T`, and the length is at most the capacity.
        let value = unsafe { self.rows.column(spot.column.into()).at(self.rows.len()) };
        Place { value, is_occupied: false }
    }
}

/// Puts a bundle into an entity's row and into the sparse sets.
pub(super) struct Writer<'a> {
    pub(super) rows: &'a Rows,
    pub(super) row: usize,
    pub(super) spots: slice::Iter<'a, Spot>,
    pub(super) sparse: &'a mut SparseSets,
    pub(super) entity: Entity,
    pub(super) tick: Tick,
    /// Spares a spawn the tests for old values.
    pub(super) is_new: bool,
}

impl Writer<'_> {
    /// Returns the values that were overwritten.
    ///
    /// # Safety
    /// `spots` are those of an attaching edge of `B` that leads to `rows`. `row` is, or is about
    /// to be, that of the live `entity`. It is below the capacity and the caller's alone, and
    /// holds values in the columns of the edge's source.
    #[inline(always)]
    pub(super) unsafe fn write<B: Bundle>(mut self, bundle: B) -> B::BundlePieces {
        let places = B::places(&mut self);
        // SAFETY: the caller's promise. A bundle's types are distinct, so finding one place did
        // not move another. Nothing unwinds in between: the types are known already, and a sparse
        // set that cannot grow aborts.
        unsafe { bundle.write(places, 0) }
    }
}

impl Locate for Writer<'_> {
    #[inline(always)]
    fn locate<T: Component>(&mut self) -> Place<T> {
        if const { T::DESCRIPTOR.role.is_sparse() } {
            let set = self.sparse.of::<T>();
            // SAFETY: the set is that of `T`, and its rows are the writer's alone. A new row has
            // room, and `Writer::write` fills its value next.
            return unsafe {
                if let Some(row) = set.row(self.entity, Sight::All) {
                    return stamped_place(&set.rows, 0, row, true, self.tick);
                }
                set.make_room(self.entity);
                let place = stamped_place(&set.rows, 0, set.rows.len(), false, self.tick);
                set.push(self.entity);
                place
            };
        }
        let spot = self.spots.next().expect("the edge has a spot for each component");
        let is_occupied = !self.is_new && spot.is_in_source;
        // SAFETY: the spot is the column of `T`, and the row is the writer's alone.
        unsafe { stamped_place(self.rows, spot.column.into(), self.row, is_occupied, self.tick) }
    }
}

/// The place of a value that is about to be written. Its ticks are filled here.
///
/// # Safety
/// `column` is that of `T`, and `row` is below the capacity and the caller's alone.
#[inline(always)]
unsafe fn stamped_place<T: Component>(
    rows: &Rows,
    column: usize,
    row: usize,
    is_occupied: bool,
    tick: Tick,
) -> Place<T> {
    // SAFETY: the caller's promise, and ticks follow the column if `T` is tracked.
    unsafe {
        if T::DESCRIPTOR.tracked {
            if !is_occupied {
                rows.column(column + 1).at::<Tick>(row).write(tick);
            }
            rows.stamp_changed(column, row, tick);
        }
        Place { value: rows.column(column).at(row), is_occupied }
    }
}
