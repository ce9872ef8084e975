//! Adding and removing the edges of relations.

use std::marker::PhantomData;

use super::hooks::{HookEvent, for_each_hook};
use super::{HookId, World};
use crate::component::{DefaultComponent, Relation};
use crate::entity::Entity;
use crate::error::Error;
use crate::opaque::debug_by_name;
use crate::query::{RelationIter, RelationIterMut, RelationWriter, Relations};
use crate::storage::Side;

/// # Relations
impl World {
    /// Reads the edges of a [`Relation`].
    #[inline]
    pub fn relations<T: Relation>(&self) -> Relations<'_, T> {
        Relations::new(&self.storage)
    }

    /// Adds, writes, removes and watches the edges of a [`Relation`].
    pub fn relations_mut<T: Relation>(&mut self) -> RelationsMut<'_, T> {
        RelationsMut { world: self, relation: PhantomData }
    }
}

/// Every call for the edges of one [`Relation`]. It comes from [`World::relations_mut`].
/// A system cannot add or remove at once, so it takes a [`RelationWriter`] instead.
///
/// The calls mean what those of [`World`] do, for one edge. An edge belongs to its source: it is
/// active and in a scene when that is. Its hooks get the source and then the target.
///
/// ```
/// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
/// #[derive(Clone, Zeroable, Component)]
/// #[vixen(relation, exclusive)]
/// struct Hunts;
///
/// let mut world = World::new();
/// let [wolf, deer, hare] = [(); 3].map(|()| world.spawn(()));
/// let mut hunts = world.relations_mut::<Hunts>();
/// hunts.on_remove(|world, _hunter, prey| world.set_enabled(prey, false).unwrap());
/// hunts.add(wolf, deer)?;
/// hunts.add(wolf, hare)?;
/// assert!(hunts.get(wolf, deer).is_none() && !world.is_enabled(deer));
/// # Ok::<(), vixen_ecs::Error>(())
/// ```
pub struct RelationsMut<'w, T> {
    world: &'w mut World,
    relation: PhantomData<fn() -> T>,
}

macro_rules! relation_hook {
    ($(#[$docs:meta])* $name:ident $event:ident) => {
        $(#[$docs])*
        pub fn $name(
            &mut self,
            hook: impl Fn(&mut World, Entity, Entity) + Send + Sync + 'static,
        ) -> HookId {
            self.world.add_keyed_hook::<T>(HookEvent::$event, move |world, source, key| {
                hook(world, source, Entity::from_bits(key))
            })
        }
    };
}

impl<T: Relation> RelationsMut<'_, T> {
    fn writer(&mut self) -> RelationWriter<'_, T> {
        RelationWriter::exclusive(&mut self.world.storage)
    }

    /// As [`Relations::get`].
    pub fn get(&self, source: Entity, target: Entity) -> Option<&T> {
        self.world.relations().get(source, target)
    }

    /// As [`Relations::targets`].
    pub fn targets(&self, source: Entity) -> RelationIter<'_, T> {
        self.world.relations().targets(source)
    }

    /// As [`Relations::target`].
    pub fn target(&self, source: Entity) -> Option<Entity> {
        self.world.relations::<T>().target(source)
    }

    /// As [`Relations::sources`].
    pub fn sources(&self, target: Entity) -> RelationIter<'_, T> {
        self.world.relations().sources(target)
    }

    /// As [`RelationWriter::get_mut`].
    pub fn get_mut(&mut self, source: Entity, target: Entity) -> Option<&mut T> {
        self.writer().into_mut(source, target)
    }

    /// As [`RelationWriter::targets_mut`].
    pub fn targets_mut(&mut self, source: Entity) -> RelationIterMut<'_, T> {
        self.writer().into_edges(source, Side::Targets)
    }

    /// As [`RelationWriter::sources_mut`].
    pub fn sources_mut(&mut self, target: Entity) -> RelationIterMut<'_, T> {
        self.writer().into_edges(target, Side::Sources)
    }

    /// The value of the edge, which is added as zeroes if there is none.
    ///
    /// # Errors
    /// If either end is not alive, or a hook removes the new edge.
    pub fn get_or_add(&mut self, source: Entity, target: Entity) -> Result<&mut T, Error> {
        self.world.get_or_add_keyed(source, target.to_bits())
    }

    /// Adds an edge whose value is zeroes. If `T` is exclusive, the source's old edge goes first.
    ///
    /// # Errors
    /// If either end is not alive, or the edge is there already.
    pub fn add(&mut self, source: Entity, target: Entity) -> Result<(), Error> {
        self.world.add_keyed::<T>(source, target.to_bits())
    }

    /// Adds an edge with the [declared default](DefaultComponent).
    ///
    /// # Errors
    /// As [`add`](Self::add).
    pub fn add_default(&mut self, source: Entity, target: Entity) -> Result<(), Error>
    where
        T: DefaultComponent,
    {
        self.world.add_default_keyed::<T>(source, target.to_bits())
    }

    /// Adds an edge with `value`. One that is there is overwritten, and keeps its place in the order.
    ///
    /// # Errors
    /// If either end is not alive.
    pub fn insert(&mut self, source: Entity, target: Entity, value: T) -> Result<(), Error> {
        self.world.insert_keyed(source, target.to_bits(), value)
    }

    /// Removes an edge, and returns its value.
    ///
    /// # Errors
    /// If either end is not alive, or there is no such edge.
    pub fn remove(&mut self, source: Entity, target: Entity) -> Result<T, Error> {
        self.world.remove_keyed(source, target.to_bits())
    }

    for_each_hook!(relation_hook);
}

debug_by_name!(RelationsMut<'w, T>);
