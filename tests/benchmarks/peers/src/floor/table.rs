//! The least that an ECS keeps: columns, and handles that can tell when they are stale.

use std::iter::zip;

#[derive(Clone, Copy)]
pub struct Handle {
    pub index: u32,
    generation: u32,
}

#[derive(Clone, Copy)]
struct Slot {
    generation: u32,
    table: u32,
    row: u32,
}

/// Where each entity is.
#[derive(Default)]
pub struct Slots {
    slots: Vec<Slot>,
    free: Vec<u32>,
}

impl Slots {
    pub fn handles(&self) -> Vec<Handle> {
        zip(0.., &self.slots)
            .map(|(index, slot)| Handle { index, generation: slot.generation })
            .collect()
    }

    #[inline]
    pub fn row(&self, handle: Handle) -> usize {
        let slot = self.slots[handle.index as usize];
        assert!(slot.generation == handle.generation);
        slot.row as usize
    }

    #[inline]
    pub fn free(&mut self, handle: Handle) {
        self.slots[handle.index as usize].generation += 1;
        self.free.push(handle.index);
    }

    pub fn copy_from(&mut self, source: &Self) {
        self.slots.clone_from(&source.slots);
        self.free.clone_from(&source.free);
    }
}

#[derive(Default)]
pub struct Table<C> {
    id: u32,
    /// The slot of each row.
    owners: Vec<u32>,
    pub columns: C,
}

impl<C: ColumnSet> Table<C> {
    pub fn new(id: u32) -> Self {
        Self { id, ..Self::default() }
    }

    /// The first table of a world, with a new entity for each of the columns' `count` rows.
    pub fn populated(columns: C, count: usize) -> (Slots, Self) {
        let owners = Vec::from_iter(0..count as u32);
        let slots = owners.iter().map(|&row| Slot { generation: 0, table: 0, row }).collect();
        (Slots { slots, free: Vec::new() }, Self { id: 0, owners, columns })
    }

    #[inline]
    pub fn spawn(&mut self, slots: &mut Slots, values: C::Values) {
        let handle = Handle { index: slots.slots.len() as u32, generation: 0 };
        slots.slots.push(Slot { generation: 0, table: 0, row: 0 });
        self.put(slots, handle, values);
    }

    #[inline]
    pub fn put(&mut self, slots: &mut Slots, handle: Handle, values: C::Values) {
        let slot = &mut slots.slots[handle.index as usize];
        (slot.table, slot.row) = (self.id, self.owners.len() as u32);
        self.owners.push(handle.index);
        self.columns.push(values);
    }

    #[inline]
    pub fn take(&mut self, slots: &mut Slots, handle: Handle) -> C::Values {
        let row = slots.row(handle);
        assert!(slots.slots[handle.index as usize].table == self.id);
        self.owners.swap_remove(row);
        if let Some(&moved) = self.owners.get(row) {
            slots.slots[moved as usize].row = row as u32;
        }
        self.columns.swap_remove(row)
    }

    pub fn copy_from(&mut self, source: &Self) {
        self.owners.clone_from(&source.owners);
        self.columns.copy_from(&source.columns);
    }

    pub fn values(&self) -> impl Iterator<Item = C::Values> {
        (0..self.owners.len()).map(|row| self.columns.row(row))
    }
}

/// A `Vec`, or a tuple of column sets.
pub trait ColumnSet: Default {
    type Values;
    fn row(&self, row: usize) -> Self::Values;
    fn push(&mut self, values: Self::Values);
    fn swap_remove(&mut self, row: usize) -> Self::Values;
    fn copy_from(&mut self, source: &Self);
}

impl<T: Copy> ColumnSet for Vec<T> {
    type Values = T;

    fn row(&self, row: usize) -> T {
        self[row]
    }

    #[inline(always)]
    fn push(&mut self, value: T) {
        self.push(value);
    }

    #[inline(always)]
    fn swap_remove(&mut self, row: usize) -> T {
        self.swap_remove(row)
    }

    fn copy_from(&mut self, source: &Self) {
        self.clone_from(source);
    }
}

macro_rules! tuple_of_column_sets {
    ($($set:ident $index:tt),*) => {
        impl<$($set: ColumnSet),*> ColumnSet for ($($set,)*) {
            type Values = ($($set::Values,)*);

            fn row(&self, row: usize) -> Self::Values {
                ($(self.$index.row(row),)*)
            }

            #[inline(always)]
            fn push(&mut self, values: Self::Values) {
                $(self.$index.push(values.$index);)*
            }

            #[inline(always)]
            fn swap_remove(&mut self, row: usize) -> Self::Values {
                ($(self.$index.swap_remove(row),)*)
            }

            fn copy_from(&mut self, source: &Self) {
                $(self.$index.copy_from(&source.$index);)*
            }
        }
    };
}

tuple_of_column_sets!(A 0, B 1);
tuple_of_column_sets!(A 0, B 1, C 2, D 3);
