//! The iterators over the hierarchy.

use std::iter::FusedIterator;

use super::tree::Tree;
use crate::entity::Entity;
use crate::opaque::debug_by_name;

/// An entity's children, in order.
#[derive(Clone)]
#[must_use = "iterators are lazy"]
pub struct Children<'w> {
    pub(super) tree: &'w Tree,
    pub(super) next: Option<Entity>,
}

impl Iterator for Children<'_> {
    type Item = Entity;

    #[inline]
    fn next(&mut self) -> Option<Entity> {
        let child = self.next?;
        self.next = self.tree.next_sibling(child);
        Some(child)
    }
}

impl FusedIterator for Children<'_> {}

/// Everything under an entity, each parent before its children.
#[derive(Clone)]
#[must_use = "iterators are lazy"]
pub struct Descendants<'w> {
    pub(super) tree: &'w Tree,
    pub(super) top: Entity,
    pub(super) next: Option<Entity>,
}

impl Iterator for Descendants<'_> {
    type Item = Entity;

    #[inline]
    fn next(&mut self) -> Option<Entity> {
        let at = self.next?;
        self.next = self.tree.after(self.top, at, true);
        Some(at)
    }
}

impl FusedIterator for Descendants<'_> {}

/// Everything above an entity, from its parent up.
#[derive(Clone)]
#[must_use = "iterators are lazy"]
pub struct Ancestors<'w> {
    pub(super) tree: &'w Tree,
    pub(super) next: Option<Entity>,
}

impl Iterator for Ancestors<'_> {
    type Item = Entity;

    #[inline]
    fn next(&mut self) -> Option<Entity> {
        let at = self.next?;
        self.next = self.tree.parent(at);
        Some(at)
    }
}

impl FusedIterator for Ancestors<'_> {}

debug_by_name!(Ancestors<'w>);
debug_by_name!(Children<'w>);
debug_by_name!(Descendants<'w>);
