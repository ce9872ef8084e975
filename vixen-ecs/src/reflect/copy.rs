//! Writing one reflected value onto another of its type.

#![doc(hidden)]

use std::fmt::Display;

use super::assign::{Item, Reader, assign};
use super::look::Trail;
use super::{Leaf, LeafMut, Reflect};
use crate::error::ErrorKind;

/// Makes `target` equal to `source`, except in its skipped fields.
pub fn copy(source: &dyn Reflect, target: &mut dyn Reflect) {
    assign(&mut Copier, target, source, &Trail::START);
}

struct Copier;

struct CopiedChildren<'w> {
    parent: &'w dyn Reflect,
    next: usize,
}

impl<'w> Iterator for CopiedChildren<'w> {
    type Item = Item<'w, &'w dyn Reflect>;

    fn next(&mut self) -> Option<Self::Item> {
        let value = match self.parent.keyed() {
            Some(map) if self.next.is_multiple_of(2) => map.key(self.next / 2)?,
            Some(_) => self.parent.child(self.next / 2)?,
            None => self.parent.child(self.next)?,
        };
        self.next += 1;
        Some(Item { key: None, value })
    }
}

impl<'w> Reader<'w> for Copier {
    type Written = &'w dyn Reflect;
    type Items = CopiedChildren<'w>;

    // Nothing is omitted.
    const STARTS_FROM_ZERO: bool = true;

    fn open(
        &mut self,
        target: &mut dyn Reflect,
        source: &'w dyn Reflect,
        _: &Trail,
    ) -> Option<(usize, CopiedChildren<'w>)> {
        let Some(leaves) = target.leaf_mut().zip(source.leaf()) else {
            return Some((source.form(), CopiedChildren { parent: source, next: 0 }));
        };
        match leaves {
            (LeafMut::Bool(place), Leaf::Bool(flag)) => *place = flag,
            (LeafMut::Char(place), Leaf::Char(character)) => *place = character,
            (LeafMut::Number(place), Leaf::Number(number, _)) => _ = place.set(number),
            (LeafMut::Text(place), Leaf::Text(text)) => *place = text.into(),
            (LeafMut::Entity(place), Leaf::Entity(entity)) => *place = entity,
            (LeafMut::Foreign(place), Leaf::Foreign(value)) => place.copy_from(value),
            (
                LeafMut::Bool(_)
                | LeafMut::Char(_)
                | LeafMut::Number(_)
                | LeafMut::Text(_)
                | LeafMut::Entity(_)
                | LeafMut::Foreign(_),
                _,
            ) => unreachable!("the two values are of one type"),
        }
        None
    }

    fn refuse(&mut self, _: &'w dyn Reflect, _: &Trail, _: ErrorKind, message: &dyn Display) {
        unreachable!("the two values are of one type, but: {message}")
    }
}
