//! Finding the NaNs in a packed column, whose bits differ between machines.

use std::borrow::Cow;

use super::Values;
use crate::reflect::pack::packed_size;
use crate::reflect::{LeafType, NumberType, Shape, TypeInfo};
use crate::storage::ComponentType;

impl Values {
    /// As [`packed`](Self::packed), unless another machine could have other bytes for these values.
    pub fn portably_packed(&self) -> Option<Cow<'_, [u8]>> {
        let floats = Floats::of(self.ty)?;
        let size = self.ty.packed_size?;
        let has_nan = |bytes: &[u8]| {
            floats.may_have_nan(bytes, size)
                && bytes.chunks_exact(size).any(|value| floats.any_nan(value))
        };
        self.packed().filter(|bytes| !has_nan(bytes))
    }
}

/// Where a packed value has its floats. Unless one is a NaN, its bytes are its encoding.
#[derive(Default)]
pub(crate) struct Floats {
    narrow: Vec<usize>,
    wide: Vec<usize>,
}

impl Floats {
    /// `None` if the type is not flat, or this machine lays its numbers out in another way than
    /// they are encoded.
    pub(in crate::storage) fn of(ty: &'static ComponentType) -> Option<&'static Self> {
        let find = || {
            let size = ty.packed_size.filter(|_| cfg!(target_endian = "little"))?;
            let mut floats = Self::default();
            let encoded_size = floats.add(ty.info?, 0);
            Some(floats).filter(|_| encoded_size == size)
        };
        ty.floats.get_or_init(find).as_ref()
    }

    /// Notes those of a flat piece that is encoded from `start` on, and returns where that ends.
    fn add(&mut self, info: &TypeInfo, start: usize) -> usize {
        match info.shape {
            Shape::Leaf(LeafType::Number(ty)) => {
                match ty {
                    NumberType::F32 => self.narrow.push(start),
                    NumberType::F64 => self.wide.push(start),
                    _ => {}
                }
                start + ty.portable_size()
            }
            Shape::Array(element, length) => {
                (0..length).fold(start, |at, _| self.add(element(), at))
            }
            Shape::Newtype(_) | Shape::Struct(_) => {
                info.inner_types().fold(start, |at, field| self.add(field, at))
            }
            _ => start + packed_size(info).unwrap_or(0),
        }
    }

    /// Clears most columns in one quick pass: no word of them is a NaN, as the upper half of a wide one is.
    #[inline(always)]
    pub(crate) fn may_have_nan(&self, column: &[u8], size: usize) -> bool {
        if self.narrow.is_empty() && self.wide.is_empty() {
            return false;
        }
        let mut offsets = self.narrow.iter().chain(&self.wide).chain([&size]);
        if !offsets.all(|offset| offset.is_multiple_of(4)) {
            return true;
        }
        // Only a NaN's magnitude is above infinity's, and so carries into the sign. This vectorises.
        const SIGN: u32 = 1 << 31;
        const HEADROOM: u32 = SIGN - 1 - f32::INFINITY.to_bits();
        let carry = |word: &[u8; 4]| (u32::from_le_bytes(*word) & !SIGN) + HEADROOM;
        column.as_chunks().0.iter().fold(0, |found, word| found | carry(word)) & SIGN != 0
    }

    #[inline]
    pub(crate) fn any_nan(&self, bytes: &[u8]) -> bool {
        let is_nan = |word: &[u8; 4]| f32::from_le_bytes(*word).is_nan();
        let is_narrow_nan = |&at: &usize| bytes[at..].first_chunk().is_some_and(is_nan);
        let is_wide_nan = |&at: &usize| {
            bytes[at..].first_chunk().is_some_and(|word| f64::from_le_bytes(*word).is_nan())
        };
        self.narrow.iter().any(is_narrow_nan) || self.wide.iter().any(is_wide_nan)
    }
}
