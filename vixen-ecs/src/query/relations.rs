//! Borrowing the edges of a relation.

use std::iter::FusedIterator;
use std::marker::PhantomData;
use std::ptr::NonNull;

use crate::component::Relation;
use crate::entity::Entity;
use crate::opaque::debug_by_name;
use crate::storage::{ComponentType, RelationSet, Side, Storage, Walk};

/// Reads the edges of a [`Relation`]. It comes from [`World::relations`](crate::World::relations),
/// and is also a system parameter.
///
/// Like every lookup by handle, it sees disabled entities. One that is not alive has no edges.
pub struct Relations<'w, T> {
    set: Option<&'w RelationSet>,
    /// Invariant, since the set belongs to exactly this type.
    relation: PhantomData<fn(T) -> T>,
}

/// # Safety
/// `set` is that of `T`, and `row` comes from its links.
#[inline]
unsafe fn place<T>(set: &RelationSet, row: usize) -> NonNull<T> {
    // SAFETY: the caller's promise, and a set has a value for each row of its links.
    unsafe { set.rows().column(0).at(row) }
}

impl<'w, T: Relation> Relations<'w, T> {
    /// Whoever shares `storage` must not be writing `T` through a [`RelationWriter`].
    #[inline]
    pub(crate) fn new(storage: &'w Storage) -> Self {
        Self { set: storage.relation_set(ComponentType::id_of::<T>()), relation: PhantomData }
    }

    #[inline]
    fn find(&self, source: Entity, target: Entity) -> Option<NonNull<T>> {
        let set = self.set?;
        // SAFETY: the set is that of `T`, and the row is from its links.
        set.links().find(source, target).map(|row| unsafe { place(set, row) })
    }

    #[inline]
    pub(crate) fn edges(&self, entity: Entity, side: Side) -> RelationIter<'w, T> {
        let walk = self.set.map(|set| set.links().walk(entity, side)).unwrap_or_default();
        RelationIter { relations: Self { ..*self }, walk }
    }

    /// The value of the edge from `source` to `target`.
    #[inline]
    pub fn get(&self, source: Entity, target: Entity) -> Option<&'w T> {
        // SAFETY: the place holds a value, and nothing writes `T` for `'w`.
        Some(unsafe { self.find(source, target)?.as_ref() })
    }

    /// The targets of `source` with the values of their edges, in the order of adding.
    #[inline]
    pub fn targets(&self, source: Entity) -> RelationIter<'w, T> {
        self.edges(source, Side::Targets)
    }

    /// The first target of `source`, which for an exclusive relation is the only one.
    #[inline]
    pub fn target(&self, source: Entity) -> Option<Entity> {
        Some(self.targets(source).next()?.0)
    }

    /// The sources of `target` with the values of their edges, in the order of adding.
    #[inline]
    pub fn sources(&self, target: Entity) -> RelationIter<'w, T> {
        self.edges(target, Side::Sources)
    }
}

/// A system parameter that writes the values of a [`Relation`].
/// To add or remove edges in a system, use [`Commands`](crate::Commands).
///
/// ```
/// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
/// # #[derive(Clone, Zeroable, Component)] #[vixen(relation)] struct Likes { amount: f32 }
/// fn cool_off(everyone: Query<Entity>, mut likes: RelationWriter<Likes>) {
///     for person in &everyone {
///         likes.targets_mut(person).for_each(|(_, edge)| edge.amount /= 2.0);
///     }
/// }
///
/// let mut world = World::new();
/// let [alice, bob] = [world.spawn(()), world.spawn(())];
/// world.relations_mut().insert(alice, bob, Likes { amount: 8.0 })?;
/// world.run(cool_off)?;
/// assert_eq!(world.relations::<Likes>().get(alice, bob).unwrap().amount, 4.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct RelationWriter<'w, T>(Relations<'w, T>);

impl<'w, T: Relation> RelationWriter<'w, T> {
    /// # Safety
    /// Nothing else uses the values of `T` for `'w`.
    pub(crate) unsafe fn new(storage: &'w Storage) -> Self {
        storage.touch_keyed(T::DESCRIPTOR.role);
        Self(Relations::new(storage))
    }

    pub(crate) fn exclusive(storage: &'w mut Storage) -> Self {
        // SAFETY: the whole storage is borrowed mutably for `'w`.
        unsafe { Self::new(storage) }
    }

    /// As [`Relations::get`].
    pub fn get(&self, source: Entity, target: Entity) -> Option<&T> {
        self.0.get(source, target)
    }

    /// As [`Relations::targets`].
    pub fn targets(&self, source: Entity) -> RelationIter<'_, T> {
        self.0.targets(source)
    }

    /// As [`Relations::target`].
    pub fn target(&self, source: Entity) -> Option<Entity> {
        self.0.target(source)
    }

    /// As [`Relations::sources`].
    pub fn sources(&self, target: Entity) -> RelationIter<'_, T> {
        self.0.sources(target)
    }

    /// The value of the edge from `source` to `target`.
    pub fn get_mut(&mut self, source: Entity, target: Entity) -> Option<&mut T> {
        self.reborrow().into_mut(source, target)
    }

    /// As [`targets`](Self::targets), with mutable values.
    pub fn targets_mut(&mut self, source: Entity) -> RelationIterMut<'_, T> {
        self.reborrow().into_edges(source, Side::Targets)
    }

    /// As [`sources`](Self::sources), with mutable values.
    pub fn sources_mut(&mut self, target: Entity) -> RelationIterMut<'_, T> {
        self.reborrow().into_edges(target, Side::Sources)
    }

    fn reborrow(&mut self) -> RelationWriter<'_, T> {
        RelationWriter(Relations { ..self.0 })
    }

    pub(crate) fn into_mut(self, source: Entity, target: Entity) -> Option<&'w mut T> {
        // SAFETY: the place holds a value, and the result takes over the writer's rights.
        Some(unsafe { self.0.find(source, target)?.as_mut() })
    }

    pub(crate) fn into_edges(self, entity: Entity, side: Side) -> RelationIterMut<'w, T> {
        RelationIterMut(self.0.edges(entity, side))
    }
}

/// An entity's targets or its sources, with the values of their edges.
#[must_use = "iterators are lazy"]
pub struct RelationIter<'w, T> {
    relations: Relations<'w, T>,
    /// Over the links of that set.
    walk: Walk<'w>,
}

impl<T> RelationIter<'_, T> {
    #[inline]
    fn next_place(&mut self) -> Option<(Entity, NonNull<T>)> {
        let (other, row) = self.walk.next()?;
        // SAFETY: the set is that of `T`, and the row is from its links.
        Some((other, unsafe { place(self.relations.set?, row) }))
    }
}

impl<T> Clone for RelationIter<'_, T> {
    fn clone(&self) -> Self {
        Self { relations: Relations { ..self.relations }, walk: self.walk.clone() }
    }
}

impl<'w, T: Relation> Iterator for RelationIter<'w, T> {
    type Item = (Entity, &'w T);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        // SAFETY: the place holds a value, and nothing writes `T` for `'w`.
        self.next_place().map(|(other, place)| (other, unsafe { place.as_ref() }))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.walk.size_hint()
    }
}

impl<T: Relation> ExactSizeIterator for RelationIter<'_, T> {}

impl<T: Relation> FusedIterator for RelationIter<'_, T> {}

/// As [`RelationIter`], with mutable values.
#[must_use = "iterators are lazy"]
pub struct RelationIterMut<'w, T>(RelationIter<'w, T>);

impl<'w, T: Relation> Iterator for RelationIterMut<'w, T> {
    type Item = (Entity, &'w mut T);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        // SAFETY: the iterator has a writer's rights for `'w`, and a ring has each row once.
        self.0.next_place().map(|(other, mut place)| (other, unsafe { place.as_mut() }))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl<T: Relation> ExactSizeIterator for RelationIterMut<'_, T> {}

impl<T: Relation> FusedIterator for RelationIterMut<'_, T> {}

debug_by_name!(Relations<'w, T>);
debug_by_name!(RelationWriter<'w, T>);
debug_by_name!(RelationIter<'w, T>);
debug_by_name!(RelationIterMut<'w, T>);
