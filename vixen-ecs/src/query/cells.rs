//! Where one component's values are.

use std::hint::unreachable_unchecked;
use std::ptr::NonNull;

use super::holders::Sets;
use super::term::Context;
use crate::component::Component;
use crate::entity::Entity;
use crate::storage::{
    ComponentType, Location, Rows, Sight, SparseIndex, Stamp, Storage, TableId, Tick,
};

/// What storage says of a component, whatever the table. A loop that writes would otherwise have
/// to read it again for each lookup.
#[derive(Clone, Copy)]
pub struct Source {
    id: usize,
    /// For a table component: its list in the directory.
    starts: *const [Option<NonNull<u8>>],
    /// The first of as many stamps, and what they are touched with.
    stamps: NonNull<Stamp>,
    now: Tick,
    /// For a sparse one: its set's index and first value.
    index: NonNull<[u32]>,
    values: NonNull<u8>,
}

// SAFETY: these are pointers to `Send + Sync` values, and every use of them is `unsafe`.
unsafe impl Send for Source {}
// SAFETY: as above.
unsafe impl Sync for Source {}

// Unoptimised, `get`, `is_some` and their kin would each be a call.
impl Source {
    /// # Safety
    /// Storage has not changed since it gave this.
    #[inline(always)]
    #[allow(clippy::redundant_pattern_matching)]
    pub(super) unsafe fn lists(&self, table: TableId) -> bool {
        // SAFETY: the list belongs to storage.
        let starts = unsafe { &*self.starts };
        (table as usize) < starts.len() && matches!(starts[table as usize], Some(_))
    }

    /// The value in a row. Without `WRITES`, it may not be written.
    ///
    /// # Safety
    /// This is of `T` and [`lists`](Self::lists) the table, which has that row.
    #[inline(always)]
    pub(super) unsafe fn listed<T, const WRITES: bool>(&self, at: Location) -> *mut T {
        let table = at.table as usize;
        // SAFETY: a listed table has a stamp and a start, and the row lies within its column.
        unsafe {
            if WRITES {
                (*self.stamps.as_ptr().add(table)).touch(self.now);
            }
            let Some(start) = (*self.starts)[table] else { unreachable_unchecked() };
            (start.as_ptr() as *mut T).add(at.row as usize)
        }
    }
}

/// Where the values and ticks of `T` are: in the fetched table, or in its sparse set.
pub struct Cells<'w, T> {
    pub(super) values: NonNull<T>,
    pub(super) added: NonNull<Tick>,
    pub(super) changed: NonNull<Tick>,
    pub(super) this_run: Tick,
    pub(super) last_run: Tick,
    index: SparseIndex<'w>,
    sight: Sight,
}

// SAFETY: as for `Source`.
unsafe impl<T: Component> Send for Cells<'_, T> {}
// SAFETY: as above.
unsafe impl<T: Component> Sync for Cells<'_, T> {}

impl<T> Copy for Cells<'_, T> {}

impl<T> Clone for Cells<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<'w, T: Component> Cells<'w, T> {
    pub(super) const IS_SPARSE: bool = T::DESCRIPTOR.role.is_sparse();
    pub(super) const IS_TRACKED: bool = T::DESCRIPTOR.tracked;

    #[inline]
    pub(super) fn source<const WRITES: bool>(storage: &Storage) -> Source {
        let id = ComponentType::id_of::<T>();
        let mut source = Source {
            id,
            starts: &[],
            stamps: NonNull::dangling(),
            now: storage.tick,
            index: NonNull::from_ref(&[]),
            values: NonNull::<T>::dangling().cast(),
        };
        if !Self::IS_SPARSE {
            source.starts = storage.tables().active_starts(id);
            source.stamps = NonNull::from_ref(storage.tables().stamps(id)).cast();
        } else if let Some(set) = storage.sparse_set(id) {
            source.index = set.index().0.into();
            source.values = set.rows().column(0).first();
            if WRITES {
                storage.touch_sparse_set(id);
            }
        }
        source
    }

    /// Without `WITH_TICKS`, the ticks must not be used. The source then has all that it needs.
    /// Without `WRITES`, here and in the source, nothing may be written.
    ///
    /// # Safety
    /// As [`Term::fetch`](super::term::Term::fetch), for a source of `T`.
    #[inline(always)]
    #[allow(clippy::question_mark)]
    pub(super) unsafe fn fetch<const WITH_TICKS: bool, const WRITES: bool>(
        source: &Source,
        context: &Context<'w>,
        sight: Sight,
        table: TableId,
    ) -> Option<Self> {
        // SAFETY: both lists belong to storage, which has not changed and is borrowed for `'w`.
        let (starts, index) = unsafe { (&*source.starts, &*source.index.as_ptr()) };
        let mut cells = Self {
            values: source.values.cast(),
            added: const { NonNull::dangling() },
            changed: const { NonNull::dangling() },
            this_run: context.this_run,
            last_run: context.last_run,
            index: SparseIndex(index),
            sight,
        };
        let needs_ticks = Self::IS_TRACKED && WITH_TICKS;
        if Self::IS_SPARSE {
            if needs_ticks && let Some(set) = context.storage.sparse_set(source.id) {
                cells.point_into(set.rows(), 0);
            }
            return Some(cells);
        }
        if matches!(sight, Sight::Active) {
            // Unoptimised, `get` and `?` would be calls.
            let start = if (table as usize) < starts.len() { starts[table as usize] } else { None };
            let Some(start) = start else { return None };
            cells.values = start.cast();
        }
        if matches!(sight, Sight::All) || needs_ticks {
            let table = context.storage.tables().get(table)?;
            cells.point_into(table.rows(), table.column(source.id, sight)?);
        }
        if WRITES {
            // SAFETY: the table has the component, so it has a stamp, which is storage's too.
            unsafe { (*source.stamps.as_ptr().add(table as usize)).touch(source.now) }
        }
        Some(cells)
    }

    /// Whether a value in the table may have been written after `tick`.
    #[inline]
    pub(super) fn is_touched_after(
        source: &Source,
        storage: &Storage,
        table: TableId,
        tick: Tick,
    ) -> bool {
        let stamp = || storage.tables().stamps(source.id).get(table as usize);
        Self::IS_SPARSE || stamp().is_some_and(|stamp| stamp.is_touched_after(tick))
    }

    #[inline(always)]
    fn point_into(&mut self, rows: &Rows, column: usize) {
        self.values = rows.column(column).first();
        if Self::IS_TRACKED {
            self.added = rows.column(column + 1).first();
            self.changed = rows.column(column + 2).first();
        }
    }

    #[inline]
    pub(super) fn sets(source: &Source, storage: &'w Storage) -> Option<Sets<'w>> {
        if Self::IS_SPARSE { Some(Sets::only(storage.sparse_set(source.id))) } else { None }
    }

    #[inline(always)]
    pub(super) fn admits(&self, entity: Entity) -> bool {
        !Self::IS_SPARSE || self.index.row(entity, self.sight).is_some()
    }

    /// The offset of an admitted entity's value and ticks.
    #[inline(always)]
    pub(super) fn offset(&self, entity: Entity, row: usize) -> usize {
        if !Self::IS_SPARSE {
            return row;
        }
        self.index.row(entity, self.sight).expect("the entity was admitted")
    }
}

/// The members of `Term` for a term that needs the component `T`.
macro_rules! needs_component {
    ($component:ty: $($how:ident),*; ticks: $ticks:literal, writes: $writes:literal) => {
        type Source = Source;
        type Fetch<'w> = Cells<'w, $component>;

        const WRITES: bool = $writes;
        const IS_SPARSE: bool = Cells::<$component>::IS_SPARSE;
        const VETS_TABLE: bool = !Self::IS_SPARSE;

        #[inline]
        fn declare(visit: &mut impl FnMut(Use, TypeKey)) {
            $(visit(Use::$how, TypeKey::of::<$component>());)*
        }

        #[inline]
        fn source(storage: &Storage) -> Source {
            Cells::<$component>::source::<$writes>(storage)
        }

        #[inline(always)]
        unsafe fn fetch<'w>(source: &Source, context: &Context<'w>, sight: Sight, table: TableId) -> Option<Self::Fetch<'w>> {
            // SAFETY: the caller's promise.
            unsafe { Cells::fetch::<$ticks, $writes>(source, context, sight, table) }
        }

        #[inline]
        fn sets<'w>(source: &Source, storage: &'w Storage) -> Option<super::holders::Sets<'w>> {
            Cells::<$component>::sets(source, storage)
        }

        #[inline(always)]
        fn admits(cells: &Self::Fetch<'_>, entity: Entity) -> bool {
            cells.admits(entity)
        }
    };
}

pub(super) use needs_component;
