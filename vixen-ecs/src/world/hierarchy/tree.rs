//! The links of the hierarchy: a side table, so that parenting moves no rows.

use std::num::NonZeroU32;

use crate::entity::Entity;
use crate::query::{Ancestry, Descents};
use crate::storage::{SlotSet, Stamp, Version, grown_to, is_thin};

/// A slot's index, plus one. It takes half the room of a handle.
type NodeIndex = Option<NonZeroU32>;

#[inline]
fn link_to(entity: Entity) -> NodeIndex {
    NonZeroU32::new(entity.some()?.index() as u32 + 1)
}

#[derive(Clone, Copy, Default)]
struct Node {
    /// Completes the handle of a link that leads here.
    generation: u32,
    parent: NodeIndex,
    first_child: NodeIndex,
    /// That of a first child is the last one.
    previous: NodeIndex,
    next: NodeIndex,
    /// The nearest `SceneRoot` above, kept so that finding it needs no walk.
    scene: NodeIndex,
}

/// Indexed by slot, so callers pass only live entities. It is empty until something has a parent.
#[derive(Default)]
pub(crate) struct Tree {
    nodes: Vec<Node>,
    stamp: Stamp,
    /// Entities that are known to have no `on_dirty` hook to fire, and nor has anything under
    /// them. Without it, building a chain from the bottom would search the chain at each link.
    deaf: SlotSet,
    pub(crate) descents: Descents,
}

/// A tree's nodes, which a loop can keep in registers.
#[derive(Clone, Copy)]
struct Links<'t>(&'t [Node]);

impl Ancestry for Links<'_> {
    #[inline]
    fn slot_count(self) -> usize {
        self.0.len()
    }

    #[inline]
    fn parent(self, entity: Entity) -> Option<Entity> {
        let slot = self.parent_slot(entity)?;
        Some(Entity::new(slot as u32, self.0[slot].generation))
    }

    #[inline]
    fn parent_slot(self, entity: Entity) -> Option<usize> {
        Some(self.0.get(entity.index())?.parent?.get() as usize - 1)
    }
}

impl Tree {
    #[inline]
    pub(crate) fn ancestry(&self) -> impl Ancestry {
        Links(&self.nodes)
    }

    #[inline]
    fn node(&self, entity: Entity) -> Option<&Node> {
        self.nodes.get(entity.index())
    }

    #[inline]
    fn node_mut(&mut self, entity: Entity) -> &mut Node {
        self.stamp.touch_untimed();
        let node = grown_to(&mut self.nodes, entity.index());
        node.generation = entity.generation();
        node
    }

    #[inline]
    fn at(&mut self, link: NonZeroU32) -> &mut Node {
        &mut self.nodes[link.get() as usize - 1]
    }

    #[inline]
    fn follow(&self, link: NodeIndex) -> Option<Entity> {
        let index = link?.get() - 1;
        Some(Entity::new(index, self.nodes[index as usize].generation))
    }

    /// Makes room for all of `entities` at once, which is faster than one by one.
    pub(in crate::world) fn reserve(&mut self, entities: &[Entity]) {
        if let Some(&last) = entities.iter().max() {
            self.node_mut(last);
        }
    }

    pub(in crate::world) fn shrink_to_fit(&mut self) {
        while self.nodes.pop_if(|node| node.parent.or(node.first_child).is_none()).is_some() {}
        self.nodes.shrink_to_fit();
        self.deaf = SlotSet::default();
        self.descents = Descents::default();
    }

    #[inline]
    pub(crate) fn parent(&self, entity: Entity) -> Option<Entity> {
        self.follow(self.node(entity)?.parent)
    }

    #[inline]
    pub(crate) fn first_child(&self, entity: Entity) -> Option<Entity> {
        self.follow(self.node(entity)?.first_child)
    }

    #[inline]
    pub(crate) fn next_sibling(&self, entity: Entity) -> Option<Entity> {
        self.follow(self.node(entity)?.next)
    }

    #[inline]
    pub(in crate::world) fn has_children(&self, entity: Entity) -> bool {
        self.node(entity).is_some_and(|node| node.first_child.is_some())
    }

    #[inline]
    pub(in crate::world) fn scene(&self, entity: Entity) -> Entity {
        self.node(entity).and_then(|node| self.follow(node.scene)).unwrap_or_default()
    }

    /// `scene` is above the entity, or none. Says whether that was a change.
    #[inline]
    pub(in crate::world) fn set_scene(&mut self, entity: Entity, scene: Entity) -> bool {
        let is_change = self.node(entity).and_then(|node| node.scene) != link_to(scene);
        if is_change {
            self.node_mut(entity).scene = link_to(scene);
        }
        is_change
    }

    /// Puts a parentless `child` under `parent`: before the sibling `next`, or else last.
    #[inline]
    pub(in crate::world) fn link(&mut self, child: Entity, parent: Entity, next: Option<Entity>) {
        if !self.deaf.contains(child) {
            self.may_hear(parent);
        }
        let own = link_to(child);
        let next = next.and_then(link_to);
        let first = self.node_mut(parent).first_child;
        let previous = match next.or(first) {
            Some(follower) => std::mem::replace(&mut self.at(follower).previous, own),
            None => own,
        };
        match previous.filter(|_| next != first) {
            Some(previous) => self.at(previous).next = own,
            None => self.node_mut(parent).first_child = own,
        }
        let node = self.node_mut(child);
        (node.parent, node.previous, node.next) = (link_to(parent), previous, next);
    }

    /// Gives `parent` these further children, which are new, and lie in `scene`.
    #[inline]
    pub(in crate::world) fn link_new(
        &mut self,
        children: &[Entity],
        parent: Entity,
        scene: Entity,
    ) {
        let [first, others @ ..] = children else { return };
        self.may_hear(parent);
        self.link(*first, parent, None);
        self.set_scene(*first, scene);
        let Some(&last) = others.last() else { return };
        for (&previous, &child) in children.iter().zip(others) {
            self.nodes[previous.index()].next = link_to(child);
            let node = grown_to(&mut self.nodes, child.index());
            node.generation = child.generation();
            node.parent = link_to(parent);
            node.previous = link_to(previous);
            node.scene = link_to(scene);
        }
        let eldest = self.node_mut(parent).first_child.expect("it has just got a child");
        self.at(eldest).previous = link_to(last);
    }

    #[inline]
    pub(in crate::world) fn unlink(&mut self, child: Entity) {
        let Some(&Node { parent: Some(parent), previous: Some(previous), next, .. }) =
            self.node(child)
        else {
            return;
        };
        let first = self.at(parent).first_child;
        if first == link_to(child) {
            self.at(parent).first_child = next;
        } else {
            self.at(previous).next = next;
        }
        if let Some(follower) = next.or(first) {
            self.at(follower).previous = Some(previous);
        }
        let node = self.node_mut(child);
        (node.parent, node.previous, node.next) = (None, None, None);
    }

    /// Takes out an entity that has no children.
    #[inline]
    pub(in crate::world) fn remove(&mut self, leaf: Entity) {
        if self.node(leaf).is_some_and(|node| node.parent.is_some()) {
            self.unlink(leaf);
            self.node_mut(leaf).scene = None;
        }
    }

    /// What follows `at` in a parents-first walk under `top`. It passes over the descendants of
    /// `at` unless `descend`.
    #[inline(always)]
    pub(in crate::world) fn after(
        &self,
        top: Entity,
        mut at: Entity,
        descend: bool,
    ) -> Option<Entity> {
        if descend && let Some(child) = self.first_child(at) {
            return Some(child);
        }
        while at != top {
            if let Some(sibling) = self.next_sibling(at) {
                return Some(sibling);
            }
            at = self.parent(at)?;
        }
        None
    }

    /// `top` and its descendants, parents first.
    pub(in crate::world) fn subtree(&self, top: Entity) -> impl Iterator<Item = Entity> {
        std::iter::successors(Some(top), move |&at| self.after(top, at, true))
    }

    /// Where a children-first walk of `top` and its descendants starts.
    #[inline]
    pub(in crate::world) fn first_leaf(&self, mut top: Entity) -> Entity {
        while let Some(child) = self.first_child(top) {
            top = child;
        }
        top
    }

    /// Whether `entity` is `top` or lies under it.
    ///
    /// It cannot lie deeper than the subtree is large, so the climb stops at the shorter of the
    /// two. That keeps building a deep chain linear, from either end.
    pub(in crate::world) fn is_within(&self, entity: Entity, top: Entity) -> bool {
        let ancestors = std::iter::successors(Some(entity), |&at| self.parent(at));
        ancestors.zip(self.subtree(top)).any(|(ancestor, _)| ancestor == top)
    }

    /// Whether `top` or anything under it `hears` of being dirty. A "no" is remembered, until
    /// [`may_hear`](Self::may_hear) or [`all_may_hear`](Self::all_may_hear) withdraws it.
    pub(in crate::world) fn any_hears(
        &mut self,
        top: Entity,
        mut hears: impl FnMut(Entity) -> bool,
    ) -> bool {
        let mut next = Some(top);
        while let Some(at) = next {
            let is_known = self.deaf.contains(at);
            if !is_known && hears(at) {
                return true;
            }
            next = self.after(top, at, !is_known);
        }
        next = Some(top);
        while let Some(at) = next {
            next = self.after(top, at, !self.deaf.contains(at));
            self.deaf.insert(at);
        }
        false
    }

    #[inline]
    pub(in crate::world) fn may_hear(&mut self, mut entity: Entity) {
        while self.deaf.remove(entity)
            && let Some(parent) = self.parent(entity)
        {
            entity = parent;
        }
    }

    pub(in crate::world) fn all_may_hear(&mut self) {
        self.deaf.clear();
    }

    pub(crate) fn version(&self) -> Version {
        self.stamp.version()
    }

    /// Whether no entity has ever had a parent.
    pub(crate) fn is_unused(&self) -> bool {
        self.nodes.is_empty()
    }

    /// Becomes a copy of `source`, unless it is one. Each of the two is given with all the entities
    /// that may have links in it, and with about how many those are.
    pub(crate) fn catch_up(
        &mut self,
        own: (usize, impl Iterator<Item = Entity>),
        source: &Self,
        of_source: (usize, impl Iterator<Item = Entity>),
    ) {
        self.all_may_hear();
        let version = source.version();
        if !version.matches(self.version()) {
            self.clear(own.0, own.1);
            self.copy_from(source, of_source.0, of_source.1);
            self.stamp.adopt(version, 0);
        }
    }

    fn clear(&mut self, count: usize, entities: impl Iterator<Item = Entity>) {
        if !is_thin(count, self.nodes.len()) {
            return self.nodes.clear();
        }
        for entity in entities {
            if let Some(node) = self.nodes.get_mut(entity.index()) {
                *node = Node::default();
            }
        }
    }

    /// For a tree that is clear.
    fn copy_from(&mut self, source: &Self, count: usize, entities: impl Iterator<Item = Entity>) {
        if !is_thin(count, source.nodes.len()) {
            return self.nodes.clone_from(&source.nodes);
        }
        for entity in entities {
            if let Some(&node) = source.node(entity) {
                *self.node_mut(entity) = node;
            }
        }
    }
}
