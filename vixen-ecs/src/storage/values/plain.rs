//! Values that are nothing but numbers, and so can be lent and made as bytes. With `Entity`s among
//! the numbers they can still be lent.

use std::any::Any;
use std::ptr::{self, NonNull};
use std::slice;

use super::Values;
use crate::entity::Entity;
use crate::reflect::look::children;
use crate::reflect::{LeafMut, Reflect, Shape};
use crate::storage::{Column, ComponentType};

impl Values {
    /// The memory of a *dense* type: numbers and `Entity`s in the order of its fields, with no padding.
    pub fn as_dense_bytes(&self) -> Option<&[u8]> {
        // SAFETY: every byte of a dense value belongs to a number or to the bits of a handle, so
        // it is initialised, and cannot change while `self` is shared.
        let bytes = || unsafe {
            slice::from_raw_parts(self.column.first().as_ptr(), self.len * self.ty.size())
        };
        is_dense(self.ty).then(bytes)
    }

    /// The reverse of [`as_dense_bytes`](Self::as_dense_bytes), for a *plain* type, which has no
    /// `Entity`. `None` for any other, or if the bytes are not `count` values.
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

/// What the bytes of a value belong to.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::storage) enum Makeup {
    Numbers,
    NumbersAndHandles,
    Other,
}

#[inline]
fn is_plain(ty: &'static ComponentType) -> bool {
    makeup_of(ty) == Makeup::Numbers
}

pub(in crate::storage) fn is_dense(ty: &'static ComponentType) -> bool {
    makeup_of(ty) != Makeup::Other
}

// An `Entity` is one `u64`, with no padding and no niche in which an enum could keep its tag.
const _: () = assert!(size_of::<Entity>() == 8 && size_of::<Option<Entity>>() > 8);

/// Trusts no description. It asks a value for `&mut` to each of its numbers and `Entity`s, and
/// checks that they tile the value, which leaves no room for padding or a tag. Safe code could write
/// any bits through those of numbers, so for [`Makeup::Numbers`] any bits are valid. It then does the
/// same with `&`, which a `MaybeUninit` or an atomic cannot give.
#[inline]
fn makeup_of(ty: &'static ComponentType) -> Makeup {
    *ty.makeup.get_or_init(|| {
        if ty.size() == 0 || Column::new(&ty.element).needs_drop() {
            return Makeup::Other;
        }
        let mut probe = Values::new(ty);
        probe.push_zeroed();
        let start = probe.bytes_at(0).addr().get();
        let mut makeup = Makeup::Numbers;
        let end = probe.get_mut(0).reflect_mut().and_then(|value| tile(value, start, &mut makeup));
        let shared_end = || probe.get(0).reflect().and_then(|value| tile_shared(value, start));
        if end == Some(start + ty.size()) && end == shared_end() { makeup } else { Makeup::Other }
    })
}

/// The address after `value`, if it is all numbers and handles that follow one another from `address`.
fn tile(value: &mut dyn Reflect, mut address: usize, makeup: &mut Makeup) -> Option<usize> {
    match value.leaf_mut() {
        Some(LeafMut::Number(number)) => {
            let (start, size) = number.extent()?;
            return (start == address).then_some(address + size);
        }
        Some(LeafMut::Entity(handle)) => {
            *makeup = Makeup::NumbersAndHandles;
            return (ptr::from_mut(handle).addr() == address)
                .then_some(address + size_of::<Entity>());
        }
        _ => {}
    }
    match value.info().shape {
        Shape::Newtype(_) | Shape::Struct(_) | Shape::Array(..) => value.child(0)?,
        Shape::Leaf(_) | Shape::Enum(_) | Shape::List(_) | Shape::Opt(_) | Shape::Map(..) => {
            return None;
        }
    };
    for index in 0.. {
        let Some(child) = value.child_mut(index) else { break };
        address = tile(child, address, makeup)?;
    }
    Some(address)
}

/// As [`tile`], through shared references.
fn tile_shared(value: &dyn Reflect, address: usize) -> Option<usize> {
    macro_rules! is_one_of {
        ($($number:ty)*) => { $((value as &dyn Any).is::<$number>())||* };
    }

    if is_one_of!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64 Entity) {
        return (ptr::from_ref(value).addr() == address).then_some(address + size_of_val(value));
    }
    children(value).try_fold(address, |address, child| tile_shared(child, address))
}
