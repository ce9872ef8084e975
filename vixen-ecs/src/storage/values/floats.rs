//! Finding the NaNs in a plain column, whose bits differ between machines.

use super::{Values, is_plain};
use crate::reflect::look::Trail;
use crate::reflect::{Leaf, NumberType, Reflect, walk};
use crate::storage::ComponentType;

impl Values {
    /// Whether [its bytes](Self::as_plain_bytes) are there, and are sure to have no NaN.
    pub fn is_plain_without_nan(&self) -> bool {
        let Some(bytes) = self.as_plain_bytes().filter(|_| !self.is_empty()) else { return false };
        let size = self.ty.size();
        Floats::of(self.ty).is_some_and(|floats| {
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
    /// `None` if the type is not plain, or this machine lays its numbers out in another way than
    /// they are encoded.
    pub(in crate::storage) fn of(ty: &'static ComponentType) -> Option<&'static Self> {
        let find = || {
            let mut probe = Values::new(ty);
            Self::find(probe.push_zeroed().reflect()?, ty.size())
        };
        ty.floats.get_or_init(|| if is_plain(ty) { find() } else { None }).as_ref()
    }

    fn find(value: &dyn Reflect, size: usize) -> Option<Self> {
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
