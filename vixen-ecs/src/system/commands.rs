//! The world's verbs, for systems.

use std::fmt;

use super::command::{Call, Despawn, MAY, MUST, Spawn, advise, spawn_as};
use super::name::SystemName;
use super::queue::Queue;
use super::turn::Turn;
use crate::component::{Component, DefaultComponent, Handle, Isotope, Relation, Resource};
use crate::entity::Entity;
use crate::error::Error;
use crate::query::{Query, QueryData, QueryFilter, refuse_timed};
use crate::storage::{Bundle, InfoOf};
use crate::world::{Kind, KindBundle, World};

/// A system parameter that changes the world later: at the end of its phase or of the run, or
/// before the next system that takes `&mut World`.
///
/// Commands apply in the order in which their systems were added, and each is the [`World`] call
/// of the same name, hooks and all. One that fails is listed in the [`RunError`](crate::RunError),
/// and the rest still apply. Where failing is expected, as for an entity that may die in the same
/// frame, use its `try_` twin.
///
/// ```
/// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
/// # #[derive(Clone, Zeroable, Component)] struct Gun;
/// # #[derive(Clone, Zeroable, Component)] struct Bullet;
/// fn fire(guns: Query<Entity, With<Gun>>, mut commands: Commands) {
///     for gun in &guns {
///         let bullet = commands.spawn(Bullet);
///         commands.set_parent(bullet, gun);
///     }
/// }
///
/// let mut world = World::new();
/// let gun = world.spawn(Gun);
/// world.run(fire)?;
/// assert_eq!(world.children(gun).count(), 1);
/// # Ok::<(), vixen_ecs::RunError>(())
/// ```
pub struct Commands<'w, Handles = Turn<'w>> {
    queue: &'w mut Queue,
    handles: Handles,
    system: &'w SystemName,
}

/// The [`Commands`] that [`par_for_each_with`](Query::par_for_each_with) gives each entity. They
/// have the same verbs, but only `spawn` makes an entity, and it returns no handle.
pub type ParCommands<'w> = Commands<'w, Unpromised<'w>>;

/// Counts the spawns of one job.
pub struct Unpromised<'w>(&'w mut usize);

impl ParCommands<'_> {
    /// Queues [`World::spawn`]. The handle depends on the entities before this one, so it is not known yet.
    #[inline]
    pub fn spawn<B: Bundle>(&mut self, bundle: B) {
        InfoOf::<B>::get();
        self.queue.push(Spawn(bundle));
        *self.handles.0 += 1;
    }
}

impl<D: QueryData, F: QueryFilter> Query<'_, D, F> {
    /// As [`par_for_each`](Self::par_for_each), with commands for each entity. They apply in the
    /// order of the entities, so the result is that of [`for_each`](Self::for_each), handles and all.
    ///
    /// ```
    /// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
    /// # #[derive(Clone, Zeroable, Component)] struct Fuse(u32);
    /// # #[derive(Clone, Zeroable, Component)] struct Crater;
    /// fn burn(mut bombs: Query<(Entity, &mut Fuse)>, mut commands: Commands) {
    ///     bombs.par_for_each_with(&mut commands, |(bomb, fuse), commands| {
    ///         fuse.0 -= 1;
    ///         if fuse.0 == 0 {
    ///             commands.despawn(bomb);
    ///             commands.spawn(Crater);
    ///         }
    ///     });
    /// }
    ///
    /// let mut world = World::new();
    /// world.spawn_batch((1..=3).map(Fuse));
    /// world.run(burn)?;
    /// assert_eq!(world.query::<&Crater>().count(), 1);
    /// # Ok::<(), vixen_ecs::RunError>(())
    /// ```
    #[track_caller]
    pub fn par_for_each_with<'q>(
        &'q mut self,
        commands: &mut Commands<'_>,
        visit: impl Fn(D::Item<'q>, &mut ParCommands<'_>) + Sync,
    ) {
        let system = commands.system;
        // After a panic, the commands go with these.
        let mut jobs = std::mem::take(&mut commands.queue.of_jobs);
        self.for_each_in_jobs(&mut jobs, |(queue, spawns), item| {
            visit(item, &mut Commands { queue, handles: Unpromised(spawns), system });
        });
        for (queue, spawns) in &mut jobs {
            commands
                .handles
                .promise_many(std::mem::take(spawns), &mut commands.queue.subjects.handles);
            commands.queue.append(queue);
        }
        commands.queue.of_jobs = jobs;
    }
}

impl<'w> Commands<'w> {
    pub(super) fn new(queue: &'w mut Queue, turn: Turn<'w>, system: &'w SystemName) -> Self {
        Self { queue, handles: turn, system }
    }

    /// Queues a call that spawns one entity, and returns that entity's handle.
    #[inline]
    pub(crate) fn push_spawn<R>(
        &mut self,
        spawn: impl FnOnce(&mut World) -> Result<R, Error> + Send + Sync + 'static,
    ) -> Entity {
        let entity = self.handles.promise();
        self.push(move |world: &mut World| spawn_as(world, &[entity], spawn));
        entity
    }

    fn try_push_spawn(
        &mut self,
        spawn: impl FnOnce(&mut World) -> Result<Entity, Error> + Send + Sync + 'static,
    ) -> Entity {
        let entity = self.handles.promise();
        self.queue(move |world| _ = spawn_as(world, &[entity], spawn));
        entity
    }

    fn push_spawns<R>(
        &mut self,
        count: usize,
        spawn: impl FnOnce(&mut World) -> R + Send + Sync + 'static,
    ) -> Vec<Entity> {
        let mut entities = Vec::new();
        self.handles.promise_many(count, &mut entities);
        let promised = entities.clone();
        self.push(move |world: &mut World| spawn_as(world, &promised, |world| Ok(spawn(world))));
        entities
    }

    /// Queues [`World::spawn`]. The handle can be used in commands at once.
    #[inline]
    pub fn spawn<B: Bundle>(&mut self, bundle: B) -> Entity {
        // A type that is given twice panics here, in the system that has the mistake.
        InfoOf::<B>::get();
        let entity = self.handles.promise();
        self.queue.subjects.handles.push(entity);
        self.queue.push(Spawn(bundle));
        entity
    }

    /// Queues [`World::spawn_batch`].
    pub fn spawn_batch<B: Bundle>(&mut self, bundles: impl IntoIterator<Item = B>) -> Vec<Entity> {
        // Not `collect`, which would trust the iterator's `size_hint`.
        let mut all = Vec::new();
        bundles.into_iter().for_each(|bundle| all.push(bundle));
        self.push_spawns(all.len(), move |world| world.spawn_batch(all))
    }

    /// Queues [`World::spawn_zeroed`].
    pub fn spawn_zeroed<B: Bundle>(&mut self, count: usize) -> Vec<Entity> {
        self.push_spawns(count, move |world| world.spawn_zeroed::<B>(count))
    }

    /// Queues [`World::spawn_kind`].
    pub fn spawn_kind<K: Kind>(&mut self, given: impl KindBundle<K>) -> Handle<K> {
        Handle::new(self.push_spawn(move |world| Ok(world.spawn_kind::<K>(given))))
    }

    /// Queues [`World::clone_entity`].
    pub fn clone_entity(&mut self, entity: Entity) -> Entity {
        self.push_spawn(move |world| world.clone_entity(entity).map_err(advise("try_clone_entity")))
    }

    /// As [`clone_entity`](Self::clone_entity), but where that would fail the handle just never comes alive.
    pub fn try_clone_entity(&mut self, entity: Entity) -> Entity {
        self.try_push_spawn(move |world| world.clone_entity(entity))
    }

    /// Queues [`World::clone_tree`].
    pub fn clone_tree(&mut self, top: Entity) -> Entity {
        self.push_spawn(move |world| world.clone_tree(top).map_err(advise("try_clone_tree")))
    }

    /// As [`clone_tree`](Self::clone_tree), but where that would fail the handle just never comes alive.
    pub fn try_clone_tree(&mut self, top: Entity) -> Entity {
        self.try_push_spawn(move |world| world.clone_tree(top))
    }
}

impl<Handles> Commands<'_, Handles> {
    #[inline]
    fn push(&mut self, call: impl FnOnce(&mut World) -> Result<(), Error> + Send + Sync + 'static) {
        self.queue.push(Call(call));
    }

    /// Queues any change.
    pub fn queue(&mut self, change: impl FnOnce(&mut World) + Send + Sync + 'static) {
        self.push(move |world: &mut World| {
            change(world);
            Ok(())
        });
    }

    /// Queues [`World::despawn`]. It is no failure if the entity is gone by then.
    #[inline]
    pub fn despawn(&mut self, entity: Entity) {
        self.queue.push(Despawn(entity));
    }

    /// Queues [`World::insert`].
    #[inline]
    pub fn insert<B: Bundle>(&mut self, entity: Entity, bundle: B) {
        self.queue.push_insert::<B, MUST>(entity, bundle);
    }

    /// As [`insert`](Self::insert), but does nothing where that would fail.
    #[inline]
    pub fn try_insert<B: Bundle>(&mut self, entity: Entity, bundle: B) {
        self.queue.push_insert::<B, MAY>(entity, bundle);
    }

    /// Queues [`World::remove`].
    #[inline]
    pub fn remove<B: Bundle>(&mut self, entity: Entity) {
        self.queue.push_remove::<B, MUST>(entity);
    }

    /// As [`remove`](Self::remove), but does nothing where that would fail.
    #[inline]
    pub fn try_remove<B: Bundle>(&mut self, entity: Entity) {
        self.queue.push_remove::<B, MAY>(entity);
    }

    /// Queues [`World::add_all`].
    pub fn add_all<B: Bundle, F: QueryFilter + 'static>(&mut self) {
        const { refuse_timed::<F>() };
        self.queue(|world| _ = world.add_all::<B, F>());
    }

    /// Queues [`World::remove_all`].
    pub fn remove_all<B: Bundle, F: QueryFilter + 'static>(&mut self) {
        const { refuse_timed::<F>() };
        self.queue(|world| _ = world.remove_all::<B, F>());
    }

    /// Queues [`World::despawn_all`].
    pub fn despawn_all<F: QueryFilter + 'static>(&mut self) {
        const { refuse_timed::<F>() };
        self.queue(|world| _ = world.despawn_all::<F>());
    }

    /// Queues [`World::clear`].
    pub fn clear(&mut self) {
        self.queue(World::clear);
    }

    /// Queues [`World::insert_resource`].
    pub fn insert_resource<R: Send + Sync + 'static>(&mut self, resource: R) {
        self.queue(move |world| world.insert_resource(resource));
    }

    /// Queues [`World::send`].
    pub fn send<E: Clone + Send + Sync + 'static>(&mut self, event: E) {
        self.queue(move |world| world.send(event));
    }
}

/// Defines each command that can fail, and its twin that does nothing instead.
macro_rules! fallible {
    ($($(#[$docs:meta])* $name:ident, $twin:ident [$($generics:tt)*] ($($argument:ident: $type:ty),*) |$world:ident| $call:expr;)*) => {
        impl<Handles> Commands<'_, Handles> {$(
            $(#[$docs])*
            pub fn $name<$($generics)*>(&mut self, $($argument: $type),*) {
                self.push(move |$world: &mut World| $call.map(drop).map_err(advise(stringify!($twin))));
            }

            #[doc = concat!("As [`", stringify!($name), "`](Self::", stringify!($name), "), but does nothing where that would fail.")]
            pub fn $twin<$($generics)*>(&mut self, $($argument: $type),*) {
                self.queue(move |$world| _ = $call);
            }
        )*}
    };
}

fallible! {
    /// Queues [`World::add`].
    add, try_add [B: Bundle] (entity: Entity) |world| world.add::<B>(entity);

    /// Queues [`World::add_default`].
    add_default, try_add_default [T: Component + DefaultComponent] (entity: Entity)
        |world| world.add_default::<T>(entity);

    /// Queues [`World::set_parent`].
    set_parent, try_set_parent [] (child: Entity, parent: Entity)
        |world| world.set_parent(child, parent);

    /// Queues [`World::mark_dirty`].
    mark_dirty, try_mark_dirty [] (entity: Entity) |world| world.mark_dirty(entity);

    /// Queues [`World::set_enabled`].
    set_enabled, try_set_enabled [] (entity: Entity, enabled: bool)
        |world| world.set_enabled(entity, enabled);

    /// Queues [`World::set_component_enabled`].
    set_component_enabled, try_set_component_enabled [T: Component] (entity: Entity, enabled: bool)
        |world| world.set_component_enabled::<T>(entity, enabled);

    /// Queues [`IsotopesMut::add`](crate::IsotopesMut::add).
    add_isotope, try_add_isotope [T: Isotope] (entity: Entity, key: T::Key)
        |world| world.isotopes_mut::<T>().add(entity, key);

    /// Queues [`IsotopesMut::add_default`](crate::IsotopesMut::add_default).
    add_default_isotope, try_add_default_isotope [T: Isotope + DefaultComponent] (entity: Entity, key: T::Key)
        |world| world.isotopes_mut::<T>().add_default(entity, key);

    /// Queues [`IsotopesMut::insert`](crate::IsotopesMut::insert).
    insert_isotope, try_insert_isotope [T: Isotope] (entity: Entity, key: T::Key, value: T)
        |world| world.isotopes_mut().insert(entity, key, value);

    /// Queues [`IsotopesMut::remove`](crate::IsotopesMut::remove).
    remove_isotope, try_remove_isotope [T: Isotope] (entity: Entity, key: T::Key)
        |world| world.isotopes_mut::<T>().remove(entity, key);

    /// Queues [`RelationsMut::add`](crate::RelationsMut::add).
    add_relation, try_add_relation [T: Relation] (source: Entity, target: Entity)
        |world| world.relations_mut::<T>().add(source, target);

    /// Queues [`RelationsMut::add_default`](crate::RelationsMut::add_default).
    add_default_relation, try_add_default_relation [T: Relation + DefaultComponent] (source: Entity, target: Entity)
        |world| world.relations_mut::<T>().add_default(source, target);

    /// Queues [`RelationsMut::insert`](crate::RelationsMut::insert).
    insert_relation, try_insert_relation [T: Relation] (source: Entity, target: Entity, value: T)
        |world| world.relations_mut().insert(source, target, value);

    /// Queues [`RelationsMut::remove`](crate::RelationsMut::remove).
    remove_relation, try_remove_relation [T: Relation] (source: Entity, target: Entity)
        |world| world.relations_mut::<T>().remove(source, target);

    /// Queues [`World::despawn_on_exit`].
    despawn_on_exit, try_despawn_on_exit [S: Resource + PartialEq] (entity: Entity)
        |world| world.despawn_on_exit::<S>(entity);

    /// Queues [`World::remove_resource`].
    remove_resource, try_remove_resource [R: Send + Sync + 'static] ()
        |world| world.remove_resource::<R>();
}

impl<Handles> fmt::Debug for Commands<'_, Handles> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Commands").field("system", &self.system.to_string()).finish_non_exhaustive()
    }
}
