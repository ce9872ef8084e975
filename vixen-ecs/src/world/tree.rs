//! The links of the hierarchy: a side table, so that parenting moves no rows.

use crate::entity::Entity;
use crate::storage::grown_to;

#[derive(Clone, Copy, Default, PartialEq)]
struct Node {
    parent: Entity,
    first_child: Entity,
    last_child: Entity,
    previous: Entity,
    next: Entity,
    /// The nearest `SceneRoot` above, kept so that finding it needs no walk.
    scene: Entity,
}

/// Indexed by slot, so callers pass only live entities. It is empty until something has a parent.
#[derive(Default)]
pub(crate) struct Tree(Vec<Node>);

impl Tree {
    #[inline]
    fn node(&self, entity: Entity) -> Node {
        self.0.get(entity.index()).copied().unwrap_or_default()
    }

    /// Makes room for all of `entities` at once, which is faster than one by one.
    pub(super) fn reserve(&mut self, entities: &[Entity]) {
        if let Some(&last) = entities.iter().max() {
            self.node_mut(last);
        }
    }

    pub(super) fn shrink_to_fit(&mut self) {
        while self.0.pop_if(|node| *node == Node::default()).is_some() {}
        self.0.shrink_to_fit();
    }

    #[inline]
    fn node_mut(&mut self, entity: Entity) -> &mut Node {
        grown_to(&mut self.0, entity.index())
    }

    #[inline]
    pub(crate) fn parent(&self, entity: Entity) -> Option<Entity> {
        self.node(entity).parent.some()
    }

    #[inline]
    pub(crate) fn first_child(&self, entity: Entity) -> Option<Entity> {
        self.node(entity).first_child.some()
    }

    #[inline]
    pub(crate) fn next_sibling(&self, entity: Entity) -> Option<Entity> {
        self.node(entity).next.some()
    }

    #[inline]
    pub(super) fn scene(&self, entity: Entity) -> Entity {
        self.node(entity).scene
    }

    /// Says whether that was a change.
    #[inline]
    pub(super) fn set_scene(&mut self, entity: Entity, scene: Entity) -> bool {
        let is_change = self.scene(entity) != scene;
        if is_change {
            self.node_mut(entity).scene = scene;
        }
        is_change
    }

    #[inline]
    pub(super) fn is_linked(&self, entity: Entity) -> bool {
        let node = self.node(entity);
        !node.parent.is_none() || !node.first_child.is_none()
    }

    /// Puts a parentless `child` under `parent`: before the sibling `next`, or else last.
    #[inline]
    pub(super) fn link(&mut self, child: Entity, parent: Entity, next: Option<Entity>) {
        let behind = match next {
            Some(next) => &mut self.node_mut(next).previous,
            None => &mut self.node_mut(parent).last_child,
        };
        let previous = std::mem::replace(behind, child);
        match previous.some() {
            Some(previous) => self.node_mut(previous).next = child,
            None => self.node_mut(parent).first_child = child,
        }
        let node = self.node_mut(child);
        (node.parent, node.previous, node.next) = (parent, previous, next.unwrap_or_default());
    }

    /// Puts `children`, which have no links yet, last under `parent`, and in `scene`.
    pub(super) fn append(
        &mut self,
        children: impl Iterator<Item = Entity>,
        parent: Entity,
        scene: Entity,
    ) {
        let mut children = children.peekable();
        let Some(first) = children.peek().copied() else { return };
        self.link(first, parent, None);
        let mut previous = self.node(first).previous;
        while let Some(child) = children.next() {
            let next = children.peek().copied().unwrap_or_default();
            *self.node_mut(child) = Node { parent, previous, next, scene, ..Node::default() };
            previous = child;
        }
        self.node_mut(parent).last_child = previous;
    }

    pub(super) fn unlink(&mut self, child: Entity) {
        let Node { parent, previous, next, .. } = self.node(child);
        if parent.is_none() {
            return;
        }
        match previous.some() {
            Some(previous) => self.node_mut(previous).next = next,
            None => self.node_mut(parent).first_child = next,
        }
        match next.some() {
            Some(next) => self.node_mut(next).previous = previous,
            None => self.node_mut(parent).last_child = previous,
        }
        let node = self.node_mut(child);
        (node.parent, node.previous, node.next) = Default::default();
    }

    /// What follows `at` in a parents-first walk under `top`. It passes over the descendants of
    /// `at` unless `descend`.
    #[inline]
    pub(super) fn after(&self, top: Entity, mut at: Entity, descend: bool) -> Option<Entity> {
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
    pub(super) fn subtree(&self, top: Entity) -> impl Iterator<Item = Entity> {
        std::iter::successors(Some(top), move |&at| self.after(top, at, true))
    }

    /// Where a children-first walk of `top` and its descendants starts.
    pub(super) fn first_leaf(&self, mut top: Entity) -> Entity {
        while let Some(child) = self.first_child(top) {
            top = child;
        }
        top
    }

    /// Whether `entity` is `top` or lies under it.
    ///
    /// It cannot lie deeper than the subtree is large, so the climb stops at the shorter of the
    /// two. That keeps building a deep chain linear, from either end.
    pub(super) fn is_within(&self, entity: Entity, top: Entity) -> bool {
        let ancestors = std::iter::successors(Some(entity), |&at| self.parent(at));
        ancestors.zip(self.subtree(top)).any(|(ancestor, _)| ancestor == top)
    }

    pub(crate) fn copy_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }
}
