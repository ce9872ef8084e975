//! Finding the NaNs in a plain column, whose bits differ between machines.

use super::Values;
use crate::reflect::look::Trail;
use crate::reflect::{Leaf, NumberType, Reflect, walk};

impl Values {
    /// Whether [its bytes](Self::as_plain_bytes) are there, and are sure to have no NaN.
    pub fn is_plain_without_nan(&self) -> bool {
        let Some(bytes) = self.as_plain_bytes().filter(|_| !self.is_empty()) else { return false };
        let size = self.ty.size();
        let floats = self.get(0).reflect().and_then(|first| Floats::of(first, size));
        floats.is_some_and(|floats| {
            !floats.may_have_nan(bytes, size)
                || !bytes.chunks_exact(size).any(|value| floats.any_nan(value))
        })
    }
}

/// Where the floats of a plain type are. Unless one is a NaN, a value's memory is its encoding.
#[derive(Default)]
pub(crate) struct Floats {
    narrow: Vec<usize>,
    wide: Vec<usize>,
}

impl Floats {
    /// `None` if this machine lays the numbers out in another way than they are encoded.
    pub(crate) fn of(value: &dyn Reflect, size: usize) -> Option<Self> {
        let mut floats = Self::default();
        let mut offset = 0;
        walk::visit(value, &Trail::START, &mut |part, _| {
            let Some(Leaf::Number(_, ty)) = part.leaf() else { return };
            if ty == NumberType::F32 {
                floats.narrow.push(offset);
            }
            if ty == NumberType::F64 {
                floats.wide.push(offset);
            }
            offset += ty.portable_size();
        });
        (cfg!(target_endian = "little") && offset == size).then_some(floats)
    }

    /// Clears most columns in one quick pass: no word of them has the exponent of a NaN.
    pub(crate) fn may_have_nan(&self, column: &[u8], size: usize) -> bool {
        const EXPONENT: u32 = f32::INFINITY.to_bits();
        let words = column.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
        let mut offsets = self.narrow.iter().chain(&self.wide).chain([&size]);
        !offsets.all(|offset| offset.is_multiple_of(4))
            || words.fold(false, |found, word| found | (word & EXPONENT == EXPONENT))
    }

    #[inline]
    pub(crate) fn any_nan(&self, bytes: &[u8]) -> bool {
        let is_narrow_nan = |&at: &usize| {
            bytes[at..].first_chunk().is_some_and(|word| f32::from_le_bytes(*word).is_nan())
        };
        let is_wide_nan = |&at: &usize| {
            bytes[at..].first_chunk().is_some_and(|word| f64::from_le_bytes(*word).is_nan())
        };
        self.narrow.iter().any(is_narrow_nan) || self.wide.iter().any(is_wide_nan)
    }
}
