//! The words of a whole unit. That of a unit which is absent has none.
//!
//! ```text
//! the generation and whether it is disabled, the parent
//! each part: its length, type and flag; its key or target if it has one; its value
//! ```

use std::ops::Range;

use vixen_ecs::__dynamic::Key;
use vixen_ecs::Entity;

use super::UnitId;
use super::types::{TYPES, WireType};

pub(super) const FIRST_PART: usize = 2;
const TYPE_BITS: u32 = 20;

pub(super) fn first_word(entity: Entity, is_enabled: bool) -> u64 {
    entity.to_bits() >> 32 << 1 | u64::from(!is_enabled)
}

pub(super) fn is_enabled(image: &[u64]) -> bool {
    image.first().is_some_and(|word| word & 1 == 0)
}

/// `NONE` if it is absent or a resource.
#[inline]
pub(super) fn entity_of(unit: UnitId, image: &[u64]) -> Entity {
    let both = image.first().zip(unit.checked_sub(TYPES.resource_count));
    both.map_or(Entity::NONE, |(word, slot)| Entity::from_bits(word >> 1 << 32 | u64::from(slot)))
}

pub(super) fn parent_of(image: &[u64]) -> Entity {
    image.get(1).copied().map(Entity::from_bits).unwrap_or_default()
}

/// One component, edge or resource of an image.
pub(super) struct Part {
    pub(super) index: usize,
    pub(super) ty: &'static WireType,
    pub(super) is_on: bool,
    pub(super) key: Key,
    /// Where the words of its value are.
    pub(super) value: Range<usize>,
}

impl Part {
    /// `length` counts the words after this one.
    pub(super) fn header(length: usize, index: usize, is_on: bool) -> u64 {
        ((length as u64) << TYPE_BITS | index as u64) << 1 | u64::from(!is_on)
    }

    /// The one that starts at a position. `None` at the end, or if it is not valid.
    #[inline]
    pub(super) fn at(image: &[u64], start: usize) -> Option<Self> {
        let header = *image.get(start)?;
        let index = (header >> 1) as usize & ((1 << TYPE_BITS) - 1);
        let length = usize::try_from(header >> 1 >> TYPE_BITS).ok()?;
        let ty = TYPES.all.get(index)?;
        let words = image[start + 1..].get(..length)?;
        let is_keyed = ty.ty.is_keyed();
        let key = if is_keyed { *words.first()? } else { 0 };
        let value = start + 1 + usize::from(is_keyed)..start + 1 + length;
        Some(Self { index, ty, is_on: header & 1 == 0, key, value })
    }
}

#[inline]
pub(super) fn parts(image: &[u64]) -> impl Iterator<Item = Part> {
    let mut next = FIRST_PART;
    std::iter::from_fn(move || Part::at(image, next).inspect(|part| next = part.value.end))
}
