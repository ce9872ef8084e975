//! Where values live. The interface is safe; hooks and the hierarchy are built on top of it.
//!
//! The invariant that everything rests on: a live entity's slot names the table and the row
//! that hold it, every row's entity is live, and every column holds a valid value in every row.
//! No user code (`Drop`, `Clone`, an iterator) runs while that is untrue.

#![allow(unsafe_code)]

mod bundle;
mod column;
mod component_type;
mod directory;
mod edge;
mod image;
mod isotopes;
mod matches;
mod moves;
mod resources;
mod rows;
mod slots;
mod sparse;
mod spawn;
mod table;
mod values;

pub use bundle::{Bundle, BundleInfo, InfoOf, NAME_BUCKETS, Parts, name_bucket};
pub use column::Column;
pub use component_type::{ComponentType, Part};
pub use edge::Direction;
pub(crate) use edge::grown_to;
pub use image::Image;
pub use isotopes::IsotopeSet;
pub use resources::Resources;
pub use rows::{Rows, Tick};
pub use slots::Location;
pub use sparse::SparseSet;
pub use table::{Sight, State, Table, TableId, TableKey};
pub use values::Values;

use std::borrow::Cow;
use std::mem::ManuallyDrop;

use crate::component::{AnyComponent, Component, Key, Role};
use crate::entity::Entity;
use edge::Edges;
use isotopes::IsotopeSets;
use slots::Slots;
use sparse::SparseSets;
use table::Tables;

pub struct Storage {
    slots: Slots,
    tables: Tables,
    edges: Edges,
    sparse: SparseSets,
    isotopes: IsotopeSets,
    /// What a write made now is stamped with.
    pub tick: Tick,
    /// The buffers that a restore fills before it swaps them in.
    spare: Image,
}

impl Storage {
    pub fn new() -> Self {
        Self {
            slots: Slots::default(),
            tables: Tables::new(),
            edges: Edges::default(),
            sparse: SparseSets::default(),
            isotopes: IsotopeSets::default(),
            tick: rows::FIRST_TICK,
            spare: Image::default(),
        }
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

    /// As [`locate`](Self::locate), but a slot that is vacant may give a table that does not exist.
    #[inline]
    pub fn locate_or_vacant(&self, entity: Entity) -> Option<Location> {
        self.slots.locate_or_vacant(entity)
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

    pub fn isotope_set(&self, ty: &ComponentType) -> Option<&IsotopeSet> {
        self.isotopes.get(ty)
    }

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
        // SAFETY: the cell holds a valid `T`. Writers that hold only `&self` are queries, which
        // exist only while nothing else can call this.
        Some(unsafe { rows.column(column).at::<T>(row).as_ref() })
    }

    #[inline]
    pub fn get_mut<T: Component>(&mut self, entity: Entity) -> Option<&mut T> {
        let (rows, column, row) = self.cell_of::<T>(entity)?;
        // SAFETY: the cell holds a valid `T`, has ticks if `T` is tracked, and `&mut self` makes
        // both ours alone.
        unsafe {
            if T::DESCRIPTOR.tracked {
                rows.stamp_changed(column, row, self.tick);
            }
            Some(rows.column(column).at::<T>(row).as_mut())
        }
    }

    #[inline]
    fn cell_of<T: Component>(&self, entity: Entity) -> Option<(&Rows, usize, usize)> {
        let id = ComponentType::id_of::<T>();
        self.cell(entity, id, const { T::DESCRIPTOR.role.is_sparse() }, Sight::All)
    }

    /// The rows, column and row of a component that is not an isotope.
    #[inline]
    fn cell(
        &self,
        entity: Entity,
        id: usize,
        is_sparse: bool,
        sight: Sight,
    ) -> Option<(&Rows, usize, usize)> {
        let (table, row) = self.find(entity)?;
        if is_sparse {
            let set = self.sparse.get(id)?;
            Some((set.rows(), 0, set.row(entity, sight)?))
        } else {
            Some((table.rows(), table.column(id, sight)?, row))
        }
    }

    fn cell_of_part(&self, entity: Entity, part: Part) -> Option<(&Rows, usize, usize)> {
        if let Role::Isotope(_) = part.ty.role {
            let (rows, row) = self.isotopes.get(part.ty)?.cell(entity, part.key)?;
            return Some((rows, 0, row));
        }
        self.cell(entity, part.ty.id, part.ty.role.is_sparse(), Sight::All)
    }

    pub fn has(&self, entity: Entity, part: Part) -> bool {
        self.cell_of_part(entity, part).is_some()
    }

    /// The component's own flag, or `None` if it is absent. An isotope has no flag of its own.
    pub fn is_switched_on(&self, entity: Entity, part: Part) -> Option<bool> {
        self.has(entity, part).then(|| {
            part.ty.key_shape().is_some()
                || self.cell(entity, part.ty.id, part.ty.role.is_sparse(), Sight::Active).is_some()
        })
    }

    pub fn is_active(&self, entity: Entity, part: Part) -> bool {
        self.state(entity) == Some(State::Active) && self.is_switched_on(entity, part) == Some(true)
    }

    pub fn get_part(&self, entity: Entity, part: Part) -> Option<&dyn AnyComponent> {
        let (rows, column, row) = self.cell_of_part(entity, part)?;
        // SAFETY: as in `get`; the column is the one of `part.ty`.
        Some(unsafe { part.ty.erase(rows.column(column).bytes_at(row)).as_ref() })
    }

    /// Swaps the one value in `value` with the entity's. That counts as a write.
    pub fn exchange(&mut self, value: &mut Values, entity: Entity, key: Key) {
        let ty = value.component_type();
        let (rows, column, row) =
            self.cell_of_part(entity, Part { ty, key }).expect("the component is present");
        // SAFETY: both places hold valid values of `ty`, in different allocations, and both are
        // borrowed mutably. A tracked type's column has ticks.
        unsafe {
            let stored = rows.column(column).bytes_at(row);
            std::ptr::swap_nonoverlapping(stored.as_ptr(), value.bytes_at(0).as_ptr(), ty.size());
            if ty.tracked {
                rows.stamp_changed(column, row, self.tick);
            }
        }
    }

    /// Puts each of `values` in the place of the entity and key that `owner` gives for its index.
    /// The zeroes that kept the places are not dropped.
    pub fn fill(&mut self, values: Cow<'_, Values>, owner: impl Fn(usize) -> (Entity, Key)) {
        // From here on the values are storage's, so a panic must leak the rest.
        let mut values = ManuallyDrop::new(if values.is_copy() {
            values
        } else {
            Cow::Owned(values.into_owned())
        });
        let (ty, mut index) = (values.component_type(), 0);
        while index < values.len() {
            let (entity, key) = owner(index);
            let (rows, column, row) =
                self.cell_of_part(entity, Part { ty, key }).expect("the component is present");
            let later = rows.entities()[row + 1..].iter().zip(index + 1..values.len());
            let run =
                1 + later.take_while(|&(&entity, index)| owner(index) == (entity, key)).count();
            // SAFETY: both runs hold valid values of `ty`, in different allocations, and the rows
            // are borrowed mutably. The values are `Copy`, or are owned and never used again.
            unsafe {
                let stored = rows.column(column).bytes_at(row);
                stored.copy_from_nonoverlapping(values.bytes_at(index), run * ty.size());
            }
            index += run;
        }
        if let Cow::Owned(values) = &mut *values {
            values.forget();
        }
        drop(ManuallyDrop::into_inner(values));
    }

    /// Appends everything that the entity holds, by name and then by key.
    pub fn parts(&self, entity: Entity, parts: &mut Vec<Part>) {
        let Some((table, _)) = self.find(entity) else { return };
        let start = parts.len();
        parts.extend(table.key().types.iter().map(|&ty| Part::from(ty)));
        let in_table = parts.len();
        parts.extend(self.sparse.held_by(entity).map(Part::from));
        parts.extend(self.isotopes.held_by(entity));
        if parts.len() > in_table {
            parts[start..].sort_unstable();
        }
    }

    /// Whether the entity holds a value of a sparse or an isotope type, under any key.
    pub fn holds_any(&self, entity: Entity, ty: &'static ComponentType) -> bool {
        match self.isotopes.get(ty) {
            Some(set) => set.keys_of(entity).next().is_some(),
            None => self.has(entity, ty.into()),
        }
    }

    #[inline]
    fn debug_check(&self, entity: Entity) {
        debug_assert!(self.find(entity).is_some_and(|(t, row)| t.rows().entities()[row] == entity));
    }
}
