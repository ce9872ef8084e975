//! The words of a whole unit. That of a unit which is absent has none.
//!
//! ```text
//! the generation and whether it or an ancestor is disabled, the parent
//! each part: its length, type and flag; its key or target if it has one; its value
//! ```

use std::ops::Range;

use vixen_ecs::__dynamic::{Key, State};
use vixen_ecs::Entity;

use super::UnitId;
use super::types::{TYPES, WireType};

pub(super) const FIRST_PART: usize = 2;
const TYPE_BITS: u32 = 20;

const IS_OFF: u64 = 1;
const HAS_AN_ANCESTOR_OFF: u64 = 2;
const STATE_BITS: u32 = 2;

pub(super) fn first_word(entity: Entity, state: State) -> u64 {
    let state = match state {
        State::Active => 0,
        State::Inherited => HAS_AN_ANCESTOR_OFF,
        State::Off => IS_OFF,
    };
    entity.to_bits() >> 32 << STATE_BITS | state
}

/// A copy that lacks its parent cannot inherit being off, so its own flag stands in.
pub(super) fn is_enabled(image: &[u64], has_its_parent: bool) -> bool {
    let causes = if has_its_parent { IS_OFF } else { IS_OFF | HAS_AN_ANCESTOR_OFF };
    image.first().is_some_and(|word| word & causes == 0)
}

/// `NONE` if it is absent or a resource.
#[inline]
pub(super) fn entity_of(unit: UnitId, image: &[u64]) -> Entity {
    let both = image.first().zip(unit.checked_sub(TYPES.resource_count));
    both.map_or(Entity::NONE, |(word, slot)| {
        Entity::from_bits(word >> STATE_BITS << 32 | u64::from(slot))
    })
}

pub(super) fn parent_of(image: &[u64]) -> Entity {
    image.get(1).copied().map(Entity::from_bits).unwrap_or_default()
}

/// For a few items, this loop beats the call that `==` makes.
#[inline]
pub(super) fn are_alike<T: PartialEq>(first: &[T], second: &[T]) -> bool {
    first.len() == second.len() && first.iter().zip(second).all(|(first, second)| first == second)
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
    #[inline]
    pub(super) fn is_an_edge(&self) -> bool {
        self.ty.ty.relation().is_some()
    }

    /// `length` counts the words after this one.
    pub(super) fn header(length: usize, index: usize, is_on: bool) -> u64 {
        ((length as u64) << TYPE_BITS | index as u64) << 1 | u64::from(!is_on)
    }
}

#[inline]
pub(super) fn parts(image: &[u64]) -> Parts<'_> {
    Parts { image, next: FIRST_PART, types: &TYPES.all }
}

/// It ends early at a part that is not valid.
pub(super) struct Parts<'i> {
    image: &'i [u64],
    next: usize,
    types: &'static [WireType],
}

impl Iterator for Parts<'_> {
    type Item = Part;

    #[inline(always)]
    fn next(&mut self) -> Option<Part> {
        let (&header, rest) = self.image.get(self.next..)?.split_first()?;
        let index = (header >> 1) as usize & ((1 << TYPE_BITS) - 1);
        let length = usize::try_from(header >> 1 >> TYPE_BITS).ok()?;
        let ty = self.types.get(index)?;
        let words = rest.get(..length)?;
        let key = if ty.is_keyed { *words.first()? } else { 0 };
        let start = self.next + 1;
        self.next = start + length;
        let value = start + usize::from(ty.is_keyed)..self.next;
        Some(Part { index, ty, is_on: header & 1 == 0, key, value })
    }
}
