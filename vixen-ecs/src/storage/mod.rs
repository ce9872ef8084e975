//! Where values live. The interface is safe; hooks and the hierarchy are built on top of it.
//!
//! The invariant that everything rests on: a live entity's slot names the table and the row
//! that hold it, every row's entity is live, and every column holds a valid value in every row.
//! User code (`Drop`, `Clone`, an iterator) cannot reach storage while that is untrue, and its
//! panic is held until it is true again.

#![allow(unsafe_code)]

/// Asserts an invariant under `--cfg vixen_checks`. As a `debug_assert!` it would slow every
/// game's unoptimised build.
macro_rules! check {
    ($invariant:expr) => {
        #[cfg(vixen_checks)]
        assert!($invariant);
    };
}

mod activity;
mod attachments;
mod bundle;
mod changes;
mod cloning;
mod column;
mod component_type;
mod contents;
mod despawn;
mod directory;
mod edge;
mod held_keys;
mod home;
mod image;
mod isotopes;
mod links;
mod matches;
mod moves;
mod order;
mod parts;
mod relations;
mod resources;
mod restoring;
mod rows;
mod seeded;
mod slot_set;
mod slots;
mod sparse;
mod spawn;
mod stamp;
mod table;
mod transition;
mod values;
mod writer;

use activity::Looks;
pub use activity::TICK_STEP;
pub use bundle::{
    Bundle, BundleInfo, BundlePieces, InfoOf, Locate, NAME_BUCKETS, RawBundle, Take, name_bucket,
};
pub use changes::{ColumnView, Reach, StorageChange, StorageVersions};
pub use column::Column;
pub use component_type::{Attachment, ComponentType};
pub use contents::Contents;
pub use edge::{Edge, LooseEdges, refuse_edges};
pub use image::Image;
pub(crate) use image::is_thin;
pub use isotopes::IsotopeSet;
pub use links::{Side, Walk};
pub use parts::{Flaw, Group, GroupColumn, StorageParts, Store};
pub use relations::RelationSet;
pub use resources::{AnyResource, CopyFn, ResourceType, Resources, copy_resource};
pub use rows::{Rows, Tick};
pub(crate) use slot_set::SlotSet;
pub use slots::{Location, SlotView};
pub use sparse::{SparseIndex, SparseSet};
pub use stamp::{Stamp, Version};
pub use table::{Sight, State, Table, TableId, TableKey};
pub use transition::Direction;
pub(crate) use transition::grown_to;
pub use values::Values;

use crate::component::{Component, Role};
use crate::entity::Entity;
use home::Home;
use isotopes::IsotopeSets;
use relations::RelationSets;
use restoring::Staging;
use slots::Slots;
use sparse::SparseSets;
use stamp::Stamped;
use table::Tables;
use transition::Transitions;

#[doc(hidden)]
pub struct Storage {
    pub home: Home,
    slots: Stamped<Slots>,
    tables: Tables,
    transitions: Transitions,
    sparse: SparseSets,
    isotopes: Stamped<IsotopeSets>,
    relations: Stamped<RelationSets>,
    /// What a write made now is stamped with.
    pub tick: Tick,
    pub last_looks: Looks,
    /// The buffers that a restore fills before it swaps them in.
    spare: Staging,
    /// Kept so that giving a few entities a sparse component allocates nothing.
    spare_handles: Vec<Entity>,
}

impl Storage {
    /// The derives can name this type, so nothing outside the crate may make one.
    pub(crate) fn new() -> Self {
        Self {
            home: Home::here(),
            slots: Stamped::default(),
            tables: Tables::new(),
            transitions: Transitions::default(),
            sparse: SparseSets::default(),
            isotopes: Stamped::default(),
            relations: Stamped::default(),
            tick: rows::FIRST_TICK,
            last_looks: Looks::default(),
            spare: Staging::default(),
            spare_handles: Vec::new(),
        }
    }

    pub fn shrink_to_fit(&mut self) {
        self.slots.shrink_to_fit();
        self.tables.shrink_to_fit(self.tick);
        self.sparse.shrink_to_fit();
        self.isotopes.shrink_to_fit();
        self.relations.shrink_to_fit();
        (self.spare, self.spare_handles) = Default::default();
    }

    /// Every entity, in no useful order. After a peak this is faster than going by slot.
    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        self.tables.as_slice().iter().flat_map(|table| table.rows().entities()).copied()
    }

    #[inline]
    pub fn slots(&self) -> &Slots {
        &self.slots
    }

    #[inline]
    pub fn tables(&self) -> &Tables {
        &self.tables
    }

    #[inline]
    pub fn locate(&self, entity: Entity) -> Option<Location> {
        self.slots.locate(entity)
    }

    /// The table and the row of a live entity.
    #[inline]
    pub fn find(&self, entity: Entity) -> Option<(&Table, usize)> {
        let location = self.slots.locate_or_vacant(entity)?;
        Some((self.tables.get(location.table)?, location.row as usize))
    }

    #[inline]
    pub fn sparse_set(&self, id: usize) -> Option<&SparseSet> {
        self.sparse.get(id)
    }

    /// For one who gets the right to write the values of a sparse component.
    #[inline]
    pub fn touch_sparse_set(&self, id: usize) {
        if let Some(set) = self.sparse.stamped(id) {
            set.stamp.touch(self.tick);
        }
    }

    /// The same, for those of an isotope or a relation.
    #[inline]
    pub fn touch_keyed(&self, role: Role) {
        let stamp =
            if let Role::Relation(_) = role { &self.relations.stamp } else { &self.isotopes.stamp };
        stamp.touch(self.tick);
    }

    /// The same, for an entity's component that has no key.
    #[inline]
    fn touch(&self, entity: Entity, id: usize, is_sparse: bool) {
        if is_sparse {
            self.touch_sparse_set(id);
        } else if let Some(location) = self.slots.locate_or_vacant(entity)
            && let Some(stamp) = self.tables.stamps(id).get(location.table as usize)
        {
            stamp.touch(self.tick);
        }
    }

    #[inline]
    pub fn isotope_set(&self, ty: &ComponentType) -> Option<&IsotopeSet> {
        self.home.check();
        self.isotopes.get(ty)
    }

    #[inline]
    pub fn state(&self, entity: Entity) -> Option<State> {
        Some(self.find(entity)?.0.state())
    }

    /// The tag of the entity's kind.
    pub fn kind(&self, entity: Entity) -> Option<&'static ComponentType> {
        self.find(entity)?.0.key().kind()
    }

    #[inline]
    pub fn get<T: Component>(&self, entity: Entity) -> Option<&T> {
        let (rows, column, row) = self.cell_of::<T>(entity)?;
        // SAFETY: the cell holds a valid `T`. Writers that hold only `&self` are queries and the
        // writers of isotopes and relations, which exist only while nothing else can call this.
        Some(unsafe { rows.column(column).at::<T>(row).as_ref() })
    }

    #[inline]
    pub fn get_mut<T: Component>(&mut self, entity: Entity) -> Option<&mut T> {
        let (rows, column, row) = self.cell_of::<T>(entity)?;
        self.touch(entity, ComponentType::id_of::<T>(), const { T::DESCRIPTOR.role.is_sparse() });
        // SAFETY: the cell holds a valid `T`, has ticks if `T` is tracked, and `&mut self` makes
        // both ours alone.
        unsafe {
            if T::DESCRIPTOR.tracked {
                rows.stamp_changed(column, row, self.tick);
            }
            Some(rows.column(column).at::<T>(row).as_mut())
        }
    }

    /// Whether a live entity has the component with this id.
    #[inline]
    pub fn holds(&self, entity: Entity, id: usize, is_sparse: bool) -> bool {
        self.cell(entity, id, is_sparse, Sight::All).is_some()
    }

    #[inline]
    fn cell_of<T: Component>(&self, entity: Entity) -> Option<(&Rows, usize, usize)> {
        let id = ComponentType::id_of::<T>();
        self.cell(entity, id, const { T::DESCRIPTOR.role.is_sparse() }, Sight::All)
    }

    /// The rows, column and row of a component that has no key.
    #[inline]
    fn cell(
        &self,
        entity: Entity,
        id: usize,
        is_sparse: bool,
        sight: Sight,
    ) -> Option<(&Rows, usize, usize)> {
        self.home.check();
        let (table, row) = self.find(entity)?;
        if is_sparse {
            let set = self.sparse.get(id)?;
            Some((set.rows(), 0, set.row(entity, sight)?))
        } else {
            Some((table.rows(), table.column(id, sight)?, row))
        }
    }

    #[cfg(vixen_checks)]
    fn is_in_its_row(&self, entity: Entity) -> bool {
        self.find(entity).is_some_and(|(table, row)| table.rows().entities()[row] == entity)
    }
}
