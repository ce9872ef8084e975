//! Values of one component type, outside any world.

#![doc(hidden)]

use std::any::Any;
use std::ptr::{self, NonNull};
use std::{mem, slice};

use super::{Column, ComponentType};
use crate::component::{AnyComponent, Stored};
use crate::reflect::{LeafMut, NumberType, Reflect, Shape};

/// A `Vec<T>` whose `T` is known only at run time.
pub struct Values {
    ty: &'static ComponentType,
    /// Holds a valid value in each of its first `len` rows.
    column: Column,
    len: usize,
}

impl Values {
    pub fn new(ty: &'static ComponentType) -> Self {
        Self { ty, column: Column::new(&ty.element), len: 0 }
    }

    pub fn one<T: Stored>(value: T) -> Self {
        Self::collect([value].into_iter())
    }

    /// Takes as many of `items` as they say that they are.
    pub fn collect<T: Stored>(items: impl ExactSizeIterator<Item = T>) -> Self {
        let (mut values, len) = (Self::new(ComponentType::of::<T>()), items.len());
        values.reserve(len);
        for (row, item) in (0..len).zip(items) {
            // SAFETY: the column holds `T`, and the row is the first spare one. The range keeps it
            // within the room, whatever the iterator does.
            unsafe { values.column.at::<T>(row).write(item) };
            values.len = row + 1;
        }
        values
    }

    pub fn component_type(&self) -> &'static ComponentType {
        self.ty
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether the type is `Copy`.
    pub fn is_copy(&self) -> bool {
        self.column.is_copy()
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline]
    fn reserve(&mut self, additional: usize) {
        let needed = self.len.checked_add(additional).expect("too many values");
        if needed > self.column.capacity() {
            self.column.grow_to(needed.max(self.column.capacity().saturating_mul(2)));
        }
    }

    pub(super) fn bytes_at(&self, index: usize) -> NonNull<u8> {
        assert!(index < self.len);
        // SAFETY: the length is at most the capacity.
        unsafe { self.column.bytes_at(index) }
    }

    pub fn get(&self, index: usize) -> &dyn AnyComponent {
        // SAFETY: the row holds a valid value of `ty`, which is borrowed with `self`.
        unsafe { self.ty.erase(self.bytes_at(index)).as_ref() }
    }

    pub fn get_mut(&mut self, index: usize) -> &mut dyn AnyComponent {
        // SAFETY: the row holds a valid value of `ty`, which is borrowed mutably with `self`.
        unsafe { self.ty.erase(self.bytes_at(index)).as_mut() }
    }

    pub fn push_zeroed(&mut self) -> &mut dyn AnyComponent {
        self.reserve(1);
        // SAFETY: the row is spare, and every stored type is `Zeroable`.
        unsafe { self.column.zero(self.len..self.len + 1) };
        self.len += 1;
        self.get_mut(self.len - 1)
    }

    pub fn push_clone(&mut self, value: &dyn AnyComponent) {
        assert!((value as &dyn Any).type_id() == self.ty.type_id, "the value is of another type");
        self.reserve(1);
        // SAFETY: the row is spare, and the value is of the column's type.
        unsafe { self.column.clone_in(self.len..self.len + 1, NonNull::from(value).cast()) };
        self.len += 1;
    }

    /// Empties the list without dropping the values.
    pub(super) fn forget(&mut self) {
        self.len = 0;
    }

    /// The memory of a type that is little-endian numbers in the order of its fields, with no
    /// padding. Its bytes are then exactly what writing each number in turn would give.
    pub fn as_plain_bytes(&self) -> Option<&[u8]> {
        // SAFETY: every byte of a plain value belongs to a number, so it is initialised, and
        // cannot change while `self` is shared.
        let bytes = || unsafe {
            slice::from_raw_parts(self.column.first().as_ptr(), self.len * self.ty.size())
        };
        is_plain(self.ty).then(bytes)
    }

    /// The reverse of [`as_plain_bytes`](Self::as_plain_bytes). `None` if the type is not plain,
    /// or the bytes are not `count` values.
    pub fn from_plain_bytes(
        ty: &'static ComponentType,
        count: usize,
        bytes: &[u8],
    ) -> Option<Self> {
        (is_plain(ty) && count.checked_mul(ty.size()) == Some(bytes.len())).then(|| {
            let mut values = Self::new(ty);
            values.reserve(count);
            let source = NonNull::from(bytes).cast::<u8>();
            // SAFETY: there is room for the bytes, and any bytes make a valid plain value.
            unsafe { values.column.first::<u8>().copy_from_nonoverlapping(source, bytes.len()) };
            values.len = count;
            values
        })
    }
}

/// Trusts no description. It asks a value for `&mut` to each of its numbers, and checks that
/// they tile the value. Safe code could write any bits through those, so any bits are valid.
/// It then does the same with `&`, which a `MaybeUninit` or an atomic cannot give.
fn is_plain(ty: &'static ComponentType) -> bool {
    *ty.is_plain.get_or_init(|| {
        if cfg!(target_endian = "big") || ty.size() == 0 || Column::new(&ty.element).needs_drop() {
            return false;
        }
        let mut probe = Values::new(ty);
        probe.push_zeroed();
        let start = probe.bytes_at(0).addr().get();
        let end = probe.get_mut(0).reflect_mut().and_then(|value| tile(value, start));
        let shared_end = || probe.get(0).reflect().and_then(|value| tile_shared(value, start));
        end == Some(start + ty.size()) && end == shared_end()
    })
}

/// The address after `value`, if it is all numbers that follow one another from `address`.
fn tile(value: &mut dyn Reflect, mut address: usize) -> Option<usize> {
    match value.info().shape {
        // The width of these depends on the machine.
        Shape::Number(NumberType::Usize | NumberType::Isize) => None,
        Shape::Number(_) => {
            let LeafMut::Number(number) = value.leaf_mut()? else { return None };
            let (start, size) = number.extent();
            (start == address).then_some(address + size)
        }
        Shape::Struct(_) | Shape::Array(..) => {
            value.child(0)?;
            for index in 0.. {
                let Some(child) = value.child_mut(index) else { break };
                address = tile(child, address)?;
            }
            Some(address)
        }
        _ => None,
    }
}

/// As [`tile`], through shared references.
fn tile_shared(value: &dyn Reflect, address: usize) -> Option<usize> {
    macro_rules! is_one_of {
        ($($number:ty)*) => { $((value as &dyn Any).is::<$number>())||* };
    }

    if is_one_of!(u8 u16 u32 u64 u128 i8 i16 i32 i64 i128 f32 f64) {
        return (ptr::from_ref(value).addr() == address).then_some(address + size_of_val(value));
    }
    let mut children = (0..).map_while(|index| value.child(index));
    children.try_fold(address, |address, child| tile_shared(child, address))
}

impl Clone for Values {
    fn clone(&self) -> Self {
        let mut clone = Self::new(self.ty);
        clone.reserve(self.len);
        // SAFETY: the clone has room, and `self` holds as many values of the same type.
        unsafe { clone.column.clone_in(0..self.len, self.column.first()) };
        clone.len = self.len;
        clone
    }
}

impl Drop for Values {
    fn drop(&mut self) {
        // SAFETY: the rows hold values, which nothing can reach any more.
        unsafe { self.column.drop_rows(0..mem::take(&mut self.len)) }
    }
}
