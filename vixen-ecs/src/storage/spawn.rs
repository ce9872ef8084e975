//! Making entities and their rows.

use std::slice;

use super::bundle::{Locate, Place};
use super::table::EMPTY_TABLE;
use super::transition::Spot;
use super::writer::Writer;
use super::{Bundle, BundleInfo, Direction, InfoOf, Rows, Storage, TableId, TableKey, Values};
use crate::component::Component;
use crate::entity::Entity;
use crate::unwind::FirstPanic;

/// A `size_hint` may lie, so it reserves no more than this. Longer batches grow as they go.
const MOST_BYTES_ON_TRUST: usize = 1 << 28;

impl Storage {
    #[inline]
    pub fn spawn<B: Bundle>(&mut self, info: InfoOf<B>, bundle: B) -> Entity {
        self.home.check();
        let transition =
            self.transitions.get(&mut self.tables, EMPTY_TABLE, Direction::Attach, info);
        let rows = self.tables.with_room(transition.target, 1, self.tick);
        let row = rows.len();
        let entity = self.slots.allocate(transition.target, row);
        // SAFETY: there is room. The table's columns are exactly those of the bundle, and the
        // writer fills them all. The entity is new, so no place is occupied.
        unsafe {
            let spots = transition.spots.iter();
            let sparse = &mut self.sparse;
            let tick = self.tick;
            Writer { rows, row, spots, sparse, entity, tick, is_new: true }.write(bundle);
            rows.push(entity);
        }
        check!(self.is_in_its_row(entity));
        entity
    }

    /// Spawns each of `bundles` as the handle beside it. It stops, and takes no further bundle, at a
    /// handle that is not held. After a panic, those before it are spawned.
    #[inline(always)]
    pub fn spawn_held<B: Bundle>(
        &mut self,
        info: InfoOf<B>,
        handles: &[Entity],
        bundles: &mut impl Iterator<Item = B>,
    ) {
        self.home.check();
        let transition =
            self.transitions.get(&mut self.tables, EMPTY_TABLE, Direction::Attach, info);
        let rows = self.tables.with_room(transition.target, handles.len(), self.tick);
        let slots = &mut *self.slots;
        for &entity in handles {
            if !slots.is_held(entity) {
                return;
            }
            let Some(bundle) = bundles.next() else { return };
            let row = rows.len();
            slots.redeem(entity, transition.target, row);
            // SAFETY: as in `spawn`; there is room for as many rows as there are handles.
            unsafe {
                let spots = transition.spots.iter();
                let sparse = &mut self.sparse;
                let tick = self.tick;
                Writer { rows, row, spots, sparse, entity, tick, is_new: true }.write(bundle);
                rows.push(entity);
            }
        }
    }

    /// If the iterator panics, nothing is spawned.
    pub fn spawn_batch<B: Bundle>(&mut self, mut bundles: impl Iterator<Item = B>) -> Vec<Entity> {
        self.home.check();
        let info = InfoOf::<B>::get();
        let expected = bundles.size_hint().0.min(MOST_BYTES_ON_TRUST / (size_of::<B>() + 8));
        if B::HAS_SPARSE_COMPONENT {
            let mut all = Vec::with_capacity(expected);
            bundles.for_each(|bundle| all.push(bundle));
            return all.into_iter().map(|bundle| self.spawn(info, bundle)).collect();
        }
        let transition =
            self.transitions.get(&mut self.tables, EMPTY_TABLE, Direction::Attach, info);
        let start = self.tables[transition.target].rows().len();
        // The values go into spare rows, and become entities only once the iterator is done.
        let mut written = 0;
        let mut panic = FirstPanic::default();
        let entities = panic.catch(|| {
            while let Some(first) = bundles.next() {
                let rows =
                    self.tables.with_room(transition.target, expected.max(written + 1), self.tick);
                let room = rows.spare_room();
                let places = B::places(&mut SpareRows { rows, spots: transition.spots.iter() });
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
            self.slots.allocate_many(transition.target, start, written)
        });
        let rows = self.tables.with_room(transition.target, 0, self.tick);
        let new = start..start + written;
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
        self.home.check();
        let table =
            self.transitions.get(&mut self.tables, EMPTY_TABLE, Direction::Attach, bundle).target;
        let entities = self.spawn_zeroed_in(table, count);
        for ty in &bundle.sparse {
            self.add_zeroed_sparse(ty, entities.iter().copied());
        }
        entities
    }

    pub(super) fn spawn_zeroed_in(&mut self, table: TableId, count: usize) -> Vec<Entity> {
        self.slots.assert_room(count);
        let rows = self.tables.with_room(table, count, self.tick);
        let entities = self.slots.allocate_many(table, rows.len(), count);
        rows.extend_zeroed(&entities, self.tick);
        entities
    }

    /// Makes as many entities as `entities` has room for, in the table of `key`. For each of its
    /// types, `sources` has the `Copy` values to take from an index on, or else they are zeroes.
    #[inline]
    pub fn spawn_copies<'v>(
        &mut self,
        key: &TableKey,
        mut sources: impl Iterator<Item = Option<(&'v Values, usize)>>,
        entities: &mut [Entity],
    ) {
        self.home.check();
        let table = self.tables.id_of(key);
        let count = entities.len();
        self.slots.assert_room(count);
        let rows = self.tables.with_room(table, count, self.tick);
        let new = rows.len()..rows.len() + count;
        let mut column = 0;
        for &ty in &key.types {
            // SAFETY: the rows are spare and within the capacity, and `column` is that of `ty`,
            // with its ticks after it. `copies` returns only values of that type that may be
            // copied. A panic leaves nothing in the spare rows that needs a drop.
            unsafe {
                match sources.next().flatten() {
                    Some((values, first)) => {
                        rows.column(column).copy_run(new.clone(), values.copies(ty, first, count));
                    }
                    None => rows.reset(column, new.clone(), self.tick),
                }
                for ticks in column + 1..column + Rows::width(ty) {
                    rows.reset(ticks, new.clone(), self.tick);
                }
            }
            column += Rows::width(ty);
        }
        self.slots.allocate_into(table, new.start, entities);
        // SAFETY: there is room, and the table has no columns but those that were just filled.
        unsafe { rows.adopt(entities) };
    }
}

/// Finds the places of a bundle in the first spare row of its own table.
struct SpareRows<'a> {
    rows: &'a Rows,
    spots: slice::Iter<'a, Spot>,
}

impl Locate for SpareRows<'_> {
    #[inline]
    fn locate<T: Component>(&mut self) -> Place<T> {
        let spot = self.spots.next().expect("the transition has a spot for each component");
        // SAFETY: the spot is the column of `T`, and the length is at most the capacity.
        let value = unsafe { self.rows.column(spot.column.into()).at(self.rows.len()) };
        Place { value, is_occupied: false }
    }
}
