//! Attaching, detaching and switching: everything that moves a live entity's row.

use std::mem::ManuallyDrop;
use std::slice;

use super::bundle::Take;
use super::rows::{Leftovers, NOWHERE};
use super::slots::Slots;
use super::sparse::SparseSets;
use super::stamp::Stamped;
use super::table::Tables;
use super::transition::Spot;
use super::writer::Writer;
use super::{
    Attachment, Bundle, BundleInfo, ComponentType, Direction, InfoOf, Location, Rows, Sight, State,
    Storage, TableId, TableKey, Tick,
};
use crate::component::Component;
use crate::entity::Entity;
use crate::unwind::FirstPanic;

/// What moving a row takes, apart from the transition that it follows.
struct Mover<'s> {
    slots: &'s mut Stamped<Slots>,
    tables: &'s mut Tables,
    now: Tick,
}

impl Mover<'_> {
    /// Moves an entity to the end of `target`, unless it is there already, and returns its row.
    ///
    /// # Safety
    /// `from` is the location of `entity`, and the rest is as in [`Rows::move_row`].
    // This, `insert` and `add_zeroed` are always inlined, so that what is known of the bundle folds.
    #[inline(always)]
    unsafe fn move_entity(
        self,
        entity: Entity,
        from: Location,
        target: TableId,
        route: impl Fn(usize) -> u16,
        leftovers: Leftovers,
    ) -> usize {
        if from.table == target {
            return from.row as usize;
        }
        let [source, destination] = self.tables.for_move(from.table, target, self.now);
        let row = destination.len();
        // The slots are mended first, since dropping a leftover may panic.
        let displaced = *source.entities().last().expect("the table holds the entity");
        self.slots.relocate(displaced, from.table, from.row as usize);
        self.slots.relocate(entity, target, row);
        // SAFETY: the caller's promise, and there is room.
        unsafe { source.move_row(from.row as usize, destination, route, leftovers) };
        row
    }
}

/// A longer list is worth an allocation of its own.
const MOST_SPARE_HANDLES: usize = 1024;

impl Storage {
    /// Adds or overwrites, and returns the old values. `None` if the entity is not alive.
    #[inline(always)]
    pub fn insert<B: Bundle>(
        &mut self,
        entity: Entity,
        info: InfoOf<B>,
        bundle: B,
    ) -> Option<B::BundlePieces> {
        let from = self.locate(entity)?;
        let mut table = from.table;
        let mut row = from.row as usize;
        let mut spots = &[][..];
        if B::HAS_TABLE_COMPONENT {
            let transition =
                self.transitions.get(&mut self.tables, from.table, Direction::Attach, info);
            let mover = Mover { slots: &mut self.slots, tables: &mut self.tables, now: self.tick };
            let route = |column| transition.route[column];
            // SAFETY: the route is this transition's, and the writer below fills the fresh columns.
            row = unsafe {
                mover.move_entity(entity, from, transition.target, route, Leftovers::Forget)
            };
            table = transition.target;
            spots = &transition.spots;
            if table == from.table {
                B::for_each_in_tables(&mut |id| {
                    self.tables.stamps(id)[table as usize].touch(self.tick)
                });
            }
        }
        let rows = self.tables[table].rows();
        let spots = spots.iter();
        let sparse = &mut self.sparse;
        let writer = Writer { rows, row, spots, sparse, entity, tick: self.tick, is_new: false };
        // SAFETY: the spots and the row are as the transition left them.
        let old = unsafe { writer.write(bundle) };
        check!(self.is_in_its_row(entity));
        Some(old)
    }

    /// Takes `old` away and inserts the bundle, with one move of the row. It gives the bundle back
    /// unless that leaves all as the two steps would, in either order, and drops nothing.
    #[inline(always)]
    pub fn replace<B: Bundle>(
        &mut self,
        entity: Entity,
        old: &BundleInfo,
        info: InfoOf<B>,
        bundle: B,
    ) -> Result<B::BundlePieces, B> {
        let Some(from) = self.locate(entity).filter(|_| old.is_left_behind_freely) else {
            return Err(bundle);
        };
        let between =
            self.transitions.get(&mut self.tables, from.table, Direction::Detach, old).target;
        if between == from.table {
            return Err(bundle);
        }
        let target =
            self.transitions.get(&mut self.tables, between, Direction::Attach, info).target;
        if old.types.iter().any(|ty| self.tables[target].column(ty.id, Sight::All).is_some()) {
            return Err(bundle);
        }
        let detaching = self.transitions.known(from.table, Direction::Detach, old);
        let attaching = self.transitions.known(between, Direction::Attach, info);
        let route = |column: usize| {
            attaching.route.get(usize::from(detaching.route[column])).copied().unwrap_or(NOWHERE)
        };
        let mover = Mover { slots: &mut self.slots, tables: &mut self.tables, now: self.tick };
        // SAFETY: the route is that of one transition and then of the next. What it leaves behind
        // needs no drop, and the writer fills the columns that the second transition adds.
        let overwritten = unsafe {
            let row = mover.move_entity(entity, from, target, route, Leftovers::Forget);
            let rows = self.tables[target].rows();
            let spots = attaching.spots.iter();
            let sparse = &mut self.sparse;
            Writer { rows, row, spots, sparse, entity, tick: self.tick, is_new: false }
                .write(bundle)
        };
        check!(self.is_in_its_row(entity));
        Ok(overwritten)
    }

    /// Attaches zeroes. False if the entity is not alive or has a component of the bundle.
    #[inline(always)]
    pub fn add_zeroed(&mut self, entity: Entity, bundle: &BundleInfo) -> bool {
        let Some(from) = self.locate(entity) else { return false };
        if bundle.sparse.iter().any(|ty| self.sparse.holds(entity, ty.id)) {
            return false;
        }
        if bundle.sparse.len() < bundle.types.len() {
            let transition =
                self.transitions.get(&mut self.tables, from.table, Direction::Attach, bundle);
            if !transition.is_open {
                return false;
            }
            let mover = Mover { slots: &mut self.slots, tables: &mut self.tables, now: self.tick };
            let route = |column| transition.route[column];
            // SAFETY: the route is this transition's, and its fresh columns are filled at once.
            unsafe {
                let row =
                    mover.move_entity(entity, from, transition.target, route, Leftovers::Forget);
                let rows = self.tables[transition.target].rows();
                transition
                    .fresh
                    .iter()
                    .for_each(|&fresh| rows.reset(fresh.into(), row..row + 1, self.tick));
            }
        }
        for ty in &bundle.sparse {
            self.sparse.admitting(ty, &[entity]).push_zeroed(entity, self.tick);
        }
        check!(self.is_in_its_row(entity));
        true
    }

    /// As [`add_zeroed`](Self::add_zeroed), for a component, an isotope or an edge.
    pub fn add_zeroed_attachment(&mut self, entity: Entity, attachment: Attachment) -> bool {
        if attachment.ty.relation().is_some() {
            return self.add_zeroed_edge(entity, attachment);
        }
        if attachment.ty.key_shape().is_none() {
            return self.add_zeroed(entity, attachment.ty.alone());
        }
        let has_room = self.locate(entity).is_some() && !self.has(entity, attachment);
        if has_room {
            self.isotopes.push_zeroed(entity, attachment);
        }
        has_room
    }

    /// Attaches zeroes of a sparse type to each of `entities` that is alive and lacks it.
    pub fn add_zeroed_sparse(
        &mut self,
        ty: &'static ComponentType,
        entities: impl Iterator<Item = Entity>,
    ) {
        let mut live = std::mem::take(&mut self.spare_handles);
        live.extend(entities.filter(|&entity| self.locate(entity).is_some()));
        if !live.is_empty() {
            self.sparse.admitting(ty, &live).extend_zeroed(&mut live, self.tick);
        }
        live.clear();
        live.shrink_to(MOST_SPARE_HANDLES);
        self.spare_handles = live;
    }

    /// Moves the bundle out. `None` if the entity is not alive, lacks a component, or must keep one.
    #[inline]
    pub fn take<B: Bundle>(&mut self, entity: Entity, info: InfoOf<B>) -> Option<B> {
        let from = self.locate(entity)?;
        // A tuple must be known to be whole before any of it is read.
        if B::SOLE.is_none() && !B::all_sparse(&|id| self.sparse.holds(entity, id)) {
            return None;
        }
        // Only a kind can stand in the way of a bundle that is all sparse.
        let needs_transition = B::HAS_TABLE_COMPONENT || self.tables[from.table].has_kind();
        let transition = needs_transition
            .then(|| self.transitions.get(&mut self.tables, from.table, Direction::Detach, info));
        if transition.is_some_and(|transition| !transition.is_open) {
            return None;
        }
        let rows = self.tables[from.table].rows();
        let row = from.row as usize;
        let spots = transition.map_or(&[][..], |transition| &transition.spots).iter();
        let sparse = &mut self.sparse;
        // Until the move, the table's values have two owners, so a panic must leak this one.
        let bundle = ManuallyDrop::new(B::take(&mut Reader { rows, row, spots, sparse, entity })?);
        if B::HAS_TABLE_COMPONENT
            && let Some(transition) = transition
        {
            let mover = Mover { slots: &mut self.slots, tables: &mut self.tables, now: self.tick };
            let route = |column| transition.route[column];
            // SAFETY: the route is this transition's, the target has no fresh columns, and the
            // leftovers are the values that were just read.
            unsafe { mover.move_entity(entity, from, transition.target, route, Leftovers::Forget) };
        }
        check!(self.is_in_its_row(entity));
        Some(ManuallyDrop::into_inner(bundle))
    }

    /// Drops the bundle, unless [`take`](Self::take) would refuse.
    pub fn discard(&mut self, entity: Entity, bundle: &BundleInfo) {
        let Some(from) = self.locate(entity) else { return };
        let transition =
            self.transitions.get(&mut self.tables, from.table, Direction::Detach, bundle);
        if !transition.is_open || !bundle.sparse.iter().all(|ty| self.sparse.holds(entity, ty.id)) {
            return;
        }
        let mut panic = FirstPanic::default();
        let mover = Mover { slots: &mut self.slots, tables: &mut self.tables, now: self.tick };
        let route = |column| transition.route[column];
        // SAFETY: the route is this transition's, and the target has no fresh columns.
        panic.catch(|| unsafe {
            mover.move_entity(entity, from, transition.target, route, Leftovers::Drop)
        });
        for ty in &bundle.sparse {
            self.sparse.get_or_create(ty).remove(entity, &mut panic);
        }
        check!(self.is_in_its_row(entity));
        panic.resume();
    }

    /// As [`discard`](Self::discard), for a component, an isotope or an edge.
    pub fn discard_attachment(&mut self, entity: Entity, attachment: Attachment) {
        match attachment.ty.key_shape() {
            None if attachment.ty.relation().is_some() => {
                self.relations.discard(entity, attachment)
            }
            None => self.discard(entity, attachment.ty.alone()),
            Some(_) if self.has(entity, attachment) => self.isotopes.discard(entity, attachment),
            Some(_) => {}
        }
    }

    /// Attaches zeroes to, or drops the table components of, every entity of a table at once.
    /// Returns how many that was: none if they could not `add` or `remove` the bundle.
    pub fn move_table(
        &mut self,
        table: TableId,
        direction: Direction,
        bundle: &BundleInfo,
    ) -> usize {
        let count = self.tables[table].rows().len();
        if count == 0 {
            return 0;
        }
        let transition = self.transitions.get(&mut self.tables, table, direction, bundle);
        if !transition.is_open || transition.target == table {
            return if transition.is_open { count } else { 0 };
        }
        self.tables.rebuild([table, transition.target], self.tick, |[source, target]| {
            target.reserve_for_all(source, &transition.fresh);
            // The slots are mended first, since dropping a leftover may panic.
            for (row, &entity) in (target.len()..).zip(source.entities()) {
                self.slots.relocate(entity, transition.target, row);
            }
            // SAFETY: the route and the fresh columns are this transition's, and room was just made.
            unsafe { source.move_all(target, &transition.route, &transition.fresh, self.tick) }
        });
        count
    }

    pub fn set_state(&mut self, entity: Entity, state: State) {
        if self.state(entity) != Some(state) {
            self.relabel(entity, |key| key.state = state);
        }
    }

    /// Sets the own flag of a component that the entity has.
    pub fn switch(&mut self, entity: Entity, ty: &'static ComponentType, on: bool) {
        if self.is_switched_on(entity, ty.into()) != Some(!on) {
            return;
        }
        if ty.role.is_sparse() {
            self.sparse.get_or_create(ty).switch(entity, on);
            return self.stamp_switched(entity, ty, on);
        }
        self.relabel(entity, |key| match (key.off.binary_search(&ty), on) {
            (Ok(at), true) => _ = key.off.remove(at),
            (Err(at), false) => key.off.insert(at, ty),
            _ => {}
        });
    }

    /// Moves the entity to the table whose flags `edit` describes.
    fn relabel(&mut self, entity: Entity, edit: impl FnOnce(&mut TableKey)) {
        let Some(from) = self.locate(entity) else { return };
        let target = self.tables.relabelled(from.table, edit);
        let mover = Mover { slots: &mut self.slots, tables: &mut self.tables, now: self.tick };
        let route = |column| column as u16;
        // SAFETY: the tables have the same types, and so the same columns.
        unsafe { mover.move_entity(entity, from, target, route, Leftovers::Forget) };
        self.stamp_relabelled(entity, from.table);
        check!(self.is_in_its_row(entity));
    }
}

/// Reads a bundle out of an entity whose table has its components. Only [`Storage::take`] makes one.
struct Reader<'a> {
    rows: &'a Rows,
    row: usize,
    spots: slice::Iter<'a, Spot>,
    sparse: &'a mut SparseSets,
    entity: Entity,
}

impl Take for Reader<'_> {
    #[inline]
    fn take<T: Component>(&mut self) -> Option<T> {
        if const { T::DESCRIPTOR.role.is_sparse() } {
            return self.sparse.take(self.entity);
        }
        let spot = self.spots.next().expect("the transition has a spot for each component");
        // SAFETY: the spot is the column of `T`, and `Storage::take` goes on to forget the value.
        Some(unsafe { self.rows.column(spot.column.into()).at::<T>(self.row).read() })
    }
}

#[cfg(test)]
mod tests {
    use std::alloc::Layout;
    use std::panic::{AssertUnwindSafe, catch_unwind};
    use std::sync::LazyLock;

    use super::*;
    use crate::SceneRoot;
    use crate::storage::table::EMPTY_TABLE;

    /// A real type of this size would take AddressSanitizer more memory to compile than there is.
    static VAST: LazyLock<ComponentType> = LazyLock::new(|| {
        let mut ty = ComponentType::new::<SceneRoot>();
        ty.element.layout = Layout::array::<u8>(isize::MAX as usize / 2).unwrap();
        ty
    });

    #[test]
    fn a_column_too_large_to_address_panics_before_a_table_moves() {
        let mut storage = Storage::new();
        let entities = storage.spawn_zeroed_in(EMPTY_TABLE, 4);
        let attach = || storage.move_table(EMPTY_TABLE, Direction::Attach, VAST.alone());
        assert!(catch_unwind(AssertUnwindSafe(attach)).is_err());
        for entity in entities {
            let (table, row) = storage.find(entity).unwrap();
            assert_eq!(table.rows().entities().get(row), Some(&entity));
        }
    }
}
