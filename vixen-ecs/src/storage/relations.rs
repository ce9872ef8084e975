//! The edges of every relation. An edge is an attachment of its source, keyed by its target.

use super::links::{Links, Side};
use super::stamp::Copied;
use super::{Attachment, ComponentType, Rows, SlotSet, Storage, Version};
use crate::component::{AnyComponent, Stored};
use crate::entity::Entity;
use crate::unwind::FirstPanic;

/// Every edge of one relation. Both ends of each are alive.
pub struct RelationSet {
    ty: &'static ComponentType,
    /// Soundness rests on this having exactly the rows that `links` has.
    rows: Rows,
    links: Links,
}

impl RelationSet {
    fn new(ty: &'static ComponentType) -> Self {
        Self { ty, rows: Rows::new(&[ty]), links: Links::default() }
    }

    pub fn ty(&self) -> &'static ComponentType {
        self.ty
    }

    #[inline]
    pub fn rows(&self) -> &Rows {
        &self.rows
    }

    #[inline]
    pub fn links(&self) -> &Links {
        &self.links
    }

    pub fn value(&self, row: usize) -> &dyn AnyComponent {
        assert!(row < self.rows.len());
        // SAFETY: the row holds a value of the set's type, and the rest is as in `Storage::get`.
        unsafe { self.ty.erase(self.rows.column(0).bytes_at(row)).as_ref() }
    }

    #[inline]
    fn first(&self, entity: Entity, side: Side) -> Option<(Entity, usize)> {
        self.links.walk(entity, side).next()
    }

    /// `fill` adds one row, or panics and adds none.
    #[inline]
    fn push(&mut self, source: Entity, target: Entity, fill: impl FnOnce(&mut Rows)) {
        assert!(!self.links.is_full(), "a relation cannot have more than {} edges", u32::MAX);
        fill(&mut self.rows);
        self.links.push(source, target);
    }

    #[inline]
    fn discard(&mut self, row: usize) {
        self.links.remove(row);
        self.rows.remove(row);
    }
}

#[derive(Default)]
pub(super) struct RelationSets {
    /// By name, which is the order of their hooks.
    pub(super) sets: Vec<RelationSet>,
    /// The entities that have ever been an end, so that despawning another asks no set.
    ends: SlotSet,
}

impl RelationSets {
    #[inline]
    pub(super) fn get(&self, id: usize) -> Option<&RelationSet> {
        self.sets.iter().find(|set| set.ty.id == id)
    }

    #[inline]
    fn get_or_create(&mut self, ty: &'static ComponentType) -> &mut RelationSet {
        let position = self.sets.iter().position(|set| set.ty == ty);
        let position = position.unwrap_or_else(|| self.create(ty));
        &mut self.sets[position]
    }

    #[cold]
    fn create(&mut self, ty: &'static ComponentType) -> usize {
        let position = self.sets.partition_point(|set| set.ty < ty);
        self.sets.insert(position, RelationSet::new(ty));
        position
    }

    /// The sets that the entity may have an edge in.
    #[inline]
    fn around(&self, entity: Entity) -> &[RelationSet] {
        if self.ends.contains(entity) { &self.sets } else { &[] }
    }

    pub(super) fn held_by(&self, source: Entity) -> impl Iterator<Item = Attachment> {
        self.around(source).iter().flat_map(move |set| {
            set.links
                .walk(source, Side::Targets)
                .map(|(target, _)| Attachment::edge(set.ty, target))
        })
    }

    pub(super) fn discard(&mut self, source: Entity, edge: Attachment) {
        let set = self.get_or_create(edge.ty);
        if let Some(row) = set.links.find(source, Entity::from_bits(edge.key)) {
            set.discard(row);
        }
    }

    /// Drops the entity's edges on both sides.
    pub(super) fn discard_all(&mut self, entity: Entity, panic: &mut FirstPanic) {
        if !self.ends.remove(entity) {
            return;
        }
        for set in &mut self.sets {
            for side in [Side::Sources, Side::Targets] {
                while let Some((_, row)) = set.first(entity, side) {
                    panic.catch(|| set.discard(row));
                }
            }
        }
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.sets.retain(|set| !set.rows.is_empty());
        self.sets.shrink_to_fit();
        self.ends.shrink_to_fit();
        for set in &mut self.sets {
            set.rows.shrink_to_fit();
            set.links.shrink_to_fit();
        }
    }

    pub(super) fn clear(&mut self, panic: &mut FirstPanic) {
        for set in &mut self.sets {
            set.links.clear();
            panic.catch(|| set.rows.clear());
        }
    }
}

impl Copied for RelationSets {
    fn is_steady(&self) -> bool {
        self.sets.iter().all(|set| set.ty.is_steady())
    }

    fn copy_from(&mut self, source: &Self) {
        let mut panic = FirstPanic::default();
        self.clear(&mut panic);
        panic.resume();
        self.ends.copy_from(&source.ends);
        for source in source.sets.iter().filter(|set| !set.rows.is_empty()) {
            let set = self.get_or_create(source.ty);
            set.rows.copy_from(&source.rows);
            set.links.copy_from(&source.links);
        }
    }
}

impl Storage {
    #[inline]
    pub fn relation_set(&self, id: usize) -> Option<&RelationSet> {
        self.home.check();
        self.relations.get(id)
    }

    pub fn relations_version(&self) -> Version {
        self.relations.version()
    }

    pub fn relation_sets(&self) -> &[RelationSet] {
        &self.relations.sets
    }

    /// A wrong "yes" costs only time.
    #[inline]
    pub fn may_have_edges(&self, entity: Entity) -> bool {
        self.relations.ends.contains(entity)
    }

    /// The edges that lead to `target`, each with its source: by name, and then in order.
    pub fn edges_to(&self, target: Entity) -> impl Iterator<Item = (Entity, Attachment)> {
        self.relations.around(target).iter().flat_map(move |set| {
            let sources = set.links.walk(target, Side::Sources);
            sources.map(move |(source, _)| (source, Attachment::edge(set.ty, target)))
        })
    }

    /// As [`Links::followers`]. `None` unless the source has that edge.
    pub fn followers(&self, source: Entity, edge: Attachment) -> Option<[Entity; 2]> {
        let links = &self.relations.get(edge.ty.id)?.links;
        Some(links.followers(links.find(source, edge.target()?)?))
    }

    pub fn is_target_of(&self, entity: Entity, ty: &ComponentType) -> bool {
        let mut sets = self.relations.around(entity).iter();
        sets.any(|set| set.ty == ty && set.first(entity, Side::Sources).is_some())
    }

    /// The entities that are despawned with `target`, once for each such edge.
    #[inline]
    pub fn dependants(&self, target: Entity) -> impl Iterator<Item = Entity> {
        let sets = self.relations.around(target).iter();
        let sets =
            sets.filter(|set| set.ty.relation().is_some_and(|rules| rules.despawns_with_target));
        sets.flat_map(move |set| set.links.walk(target, Side::Sources)).map(|(source, _)| source)
    }

    pub fn has_dependants(&self, target: Entity) -> bool {
        self.dependants(target).next().is_some()
    }

    /// The edge of an exclusive relation that `attachment` would replace.
    #[inline]
    pub fn displaced_by(&self, source: Entity, attachment: Attachment) -> Option<Attachment> {
        attachment.ty.relation().filter(|rules| rules.is_exclusive)?;
        let (target, _) = self.relations.get(attachment.ty.id)?.first(source, Side::Targets)?;
        Some(Attachment::edge(attachment.ty, target)).filter(|&old| old != attachment)
    }

    /// Returns false if an end is not alive, or the edge is there or would replace another.
    #[inline]
    pub(super) fn add_zeroed_edge(&mut self, source: Entity, edge: Attachment) -> bool {
        let target = Entity::from_bits(edge.key);
        if self.locate(source).and(self.locate(target)).is_none() {
            return false;
        }
        let set = self.relations.get_or_create(edge.ty);
        let is_taken = if edge.ty.relation().is_some_and(|rules| rules.is_exclusive) {
            set.first(source, Side::Targets).is_some()
        } else {
            set.links.find(source, target).is_some()
        };
        if !is_taken {
            set.push(source, target, |rows| rows.extend_zeroed(&[source], 0));
            self.relations.ends.insert(source);
            self.relations.ends.insert(target);
        }
        !is_taken
    }

    /// Gives `copy`, which has no targets, a clone of each edge of `original` that `remap` has a
    /// target for. Those are alive, and differ from each other.
    pub fn clone_edges(
        &mut self,
        original: Entity,
        copy: Entity,
        remap: impl Fn(Entity) -> Option<Entity>,
    ) {
        let RelationSets { sets, ends } = &mut *self.relations;
        for set in sets {
            let mut next = set.first(original, Side::Targets).map(|(target, _)| target);
            while let Some(row) = next.and_then(|target| set.links.find(original, target)) {
                if let Some(target) = remap(set.links.ends(row).1) {
                    ends.insert(copy);
                    ends.insert(target);
                    set.push(copy, target, |rows| rows.push_clone(row, copy, 0));
                }
                next = set.links.followers(row)[0].some();
            }
        }
    }

    /// Has the sources of `copy` stand as their originals do among those of `original`.
    pub fn copy_order_of_sources(
        &mut self,
        original: Entity,
        copy: Entity,
        copy_of: impl Fn(Entity) -> Option<Entity>,
    ) {
        if !self.may_have_edges(copy) {
            return;
        }
        for RelationSet { links, .. } in &mut self.relations.sets {
            let sources = links.walk(original, Side::Sources);
            let copies = sources.filter_map(|(source, _)| links.find(copy_of(source)?, copy));
            for row in Vec::from_iter(copies) {
                links.move_before(Side::Sources, row, None);
            }
        }
    }

    /// Moves the edge between `entity` and `other` to just before the one with `next`, or else last.
    pub fn move_edge(
        &mut self,
        ty: &'static ComponentType,
        (entity, side): (Entity, Side),
        other: Entity,
        next: Entity,
    ) {
        let links = &mut self.relations.get_or_create(ty).links;
        let find = |other| match side {
            Side::Targets => links.find(entity, other),
            Side::Sources => links.find(other, entity),
        };
        if let (Some(row), before) = (find(other), find(next)) {
            links.move_before(side, row, before);
        }
    }

    /// Puts the entity's edges with `others` first on that side, in that order.
    pub fn arrange_edges(
        &mut self,
        ty: &'static ComponentType,
        (entity, side): (Entity, Side),
        others: &[Entity],
    ) {
        for &other in others.iter().rev() {
            if let Some((first, _)) = self.relations.get_or_create(ty).first(entity, side) {
                self.move_edge(ty, (entity, side), other, first);
            }
        }
    }

    /// Moves the value of an edge out.
    pub(super) fn take_edge<T: Stored>(&mut self, source: Entity, target: Entity) -> Option<T> {
        let set = self.relations.get_or_create(ComponentType::of::<T>());
        let row = set.links.find(source, target)?;
        set.links.remove(row);
        // SAFETY: the set is that of `T`.
        Some(unsafe { set.rows.take(row) })
    }
}
