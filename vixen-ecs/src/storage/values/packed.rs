//! Columns of a [flat](crate::reflect::pack) type as bytes.

use std::borrow::Cow;
use std::ptr::NonNull;

use super::Values;
use crate::component::{AnyComponent, Stored};
use crate::reflect::pack::{Packer, Unpacker};
use crate::storage::{Column, ComponentType};

impl Values {
    /// Each value packed, if the type is flat. For a dense one that is its memory.
    pub fn packed(&self) -> Option<Cow<'_, [u8]>> {
        let dense = self.as_dense_bytes().map(Cow::Borrowed);
        // SAFETY: the first `len` rows hold values of this type, which `self` keeps shared.
        dense.or_else(|| unsafe { self.ty.pack_rows(&self.column, self.len) }.map(Cow::Owned))
    }

    /// The reverse of [`packed`](Self::packed). `None` unless the bytes are `count` valid values.
    pub fn unpacked(ty: &'static ComponentType, count: usize, bytes: &[u8]) -> Option<Self> {
        let size = ty.packed_size.filter(|size| size.checked_mul(count) == Some(bytes.len()))?;
        if let Some(values) = Self::from_plain_bytes(ty, count, bytes) {
            return Some(values);
        }
        let mut values = Self::with_capacity(ty, count);
        for value in bytes.chunks_exact(size) {
            values.push_zeroed().unpack_from(&mut Unpacker(value));
        }
        // What is not valid has become something else.
        let is_valid = values.packed().is_some_and(|again| *again == *bytes);
        is_valid.then_some(values)
    }
}

impl ComponentType {
    /// # Safety
    /// The first `count` rows of `column` hold values of this type, and may be shared.
    pub(in crate::storage) unsafe fn pack_rows(
        &self,
        column: &Column,
        count: usize,
    ) -> Option<Vec<u8>> {
        let size = self.packed_size?;
        let mut bytes = vec![0; size.checked_mul(count)?];
        // SAFETY: `pack` is `pack_values` of this type, and `bytes.len() / size` is `count`.
        unsafe { (self.pack)(column.first(), size, &mut bytes) };
        Some(bytes)
    }
}

/// Fills `out`, with `size` bytes for each value.
///
/// # Safety
/// From `first` on there are `out.len() / size` values of `T`, which may be shared.
pub(in crate::storage) unsafe fn pack_values<T: Stored>(
    first: NonNull<u8>,
    size: usize,
    out: &mut [u8],
) {
    // SAFETY: the caller vouches for it.
    let values =
        unsafe { NonNull::slice_from_raw_parts(first.cast::<T>(), out.len() / size).as_ref() };
    for (value, room) in values.iter().zip(out.chunks_exact_mut(size)) {
        value.pack_into(&mut Packer(room));
    }
}
