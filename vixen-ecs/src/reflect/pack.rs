//! Flat values as bytes, by code that the compiler makes for each type.
//!
//! A type is *flat* if it is nothing but numbers, `bool`s, `char`s, handles and enums without
//! fields, in structs and arrays that are not empty. A value is *packed* as those, in the order of
//! the fields, with no padding. A `char` and the index of a variant are each a `u32`.

#![doc(hidden)]

use std::hint::black_box;

use super::{Leaf, LeafMut, LeafType, Shape, TypeInfo};
use crate::entity::Entity;

/// `None` unless the type is flat.
pub fn packed_size(info: &TypeInfo) -> Option<usize> {
    let size = match info.shape {
        Shape::Leaf(LeafType::Text | LeafType::Foreign(_)) => return None,
        Shape::Leaf(_) => info.size,
        Shape::Enum(_) if info.inner_types().next().is_none() => size_of::<u32>(),
        Shape::Newtype(_) | Shape::Struct(_) => {
            info.inner_types().map(packed_size).sum::<Option<usize>>()?
        }
        Shape::Array(element, length) => packed_size(element())?.checked_mul(length)?,
        Shape::Enum(_) | Shape::List(_) | Shape::Opt(_) | Shape::Map(..) => return None,
    };
    Some(size).filter(|&size| size > 0)
}

/// The room that is left. It panics if that runs out.
pub struct Packer<'b>(pub &'b mut [u8]);

impl Packer<'_> {
    #[inline(always)]
    pub(super) fn put<const SIZE: usize>(&mut self, bytes: [u8; SIZE]) {
        self.0.split_off_mut(..SIZE).expect("a packed value has room").copy_from_slice(&bytes);
    }

    /// For a leaf that is no number, and else for the index of a variant.
    #[inline(always)]
    pub(super) fn put_scalar(&mut self, leaf: Option<Leaf<'_>>, form: usize) {
        match leaf {
            Some(Leaf::Bool(flag)) => self.put([flag.into()]),
            Some(Leaf::Char(character)) => self.put(u32::from(character).to_ne_bytes()),
            Some(Leaf::Entity(entity)) => self.put(entity.to_bits().to_ne_bytes()),
            _ => self.put((form as u32).to_ne_bytes()),
        }
    }
}

/// The bytes that are left. It panics if they run out.
pub struct Unpacker<'b>(pub &'b [u8]);

impl Unpacker<'_> {
    #[inline(always)]
    pub(super) fn take<const SIZE: usize>(&mut self) -> [u8; SIZE] {
        let (bytes, rest) = self.0.split_first_chunk().expect("a packed value is whole");
        self.0 = rest;
        // One load across several scalars would stall where those have just been stored one by one.
        black_box(*bytes)
    }

    /// The reverse of [`Packer::put_scalar`]. It returns the index of a variant.
    #[inline(always)]
    pub(super) fn take_scalar(&mut self, leaf: Option<LeafMut<'_>>) -> Option<usize> {
        match leaf {
            Some(LeafMut::Bool(flag)) => *flag = self.take() != [0],
            Some(LeafMut::Char(character)) => {
                *character = char::from_u32(u32::from_ne_bytes(self.take())).unwrap_or_default();
            }
            Some(LeafMut::Entity(entity)) => {
                *entity = Entity::from_bits(u64::from_ne_bytes(self.take()));
            }
            _ => return Some(u32::from_ne_bytes(self.take()) as usize),
        }
        None
    }
}

/// Implements `pack` and `unpack` for a type that has these fields.
macro_rules! packs_fields {
    ($($field:tt)*) => {
        #[inline]
        fn pack(&self, _out: &mut $crate::reflect::pack::Packer<'_>) {
            $(Access::pack(&self.$field, _out);)*
        }

        #[inline]
        fn unpack(&mut self, _input: &mut $crate::reflect::pack::Unpacker<'_>) {
            $(Access::unpack(&mut self.$field, _input);)*
        }
    };
}

pub(super) use packs_fields;
