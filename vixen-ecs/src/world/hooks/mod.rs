//! The registered hooks.

mod concern;
pub(super) mod lender;
pub(super) mod operation;

pub(super) use concern::{Anything, Events, Subject};

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::World;
use crate::component::{Component, Key};
use crate::entity::Entity;
use crate::storage::{ComponentType, grown_to};
use concern::Watched;
use lender::Lender;

/// Names a hook, for [`World::remove_hook`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct HookId(u64);

/// Rises through the process, so ids give the order of registration and fit only one world.
static NEXT_ID: AtomicU64 = AtomicU64::new(0);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum HookEvent {
    Add,
    Set,
    Replace,
    SceneEnter,
    SceneExit,
    Dirty,
    Loaded,
    Enable,
    Disable,
    Remove,
    /// The only one that belongs to no type.
    Despawn,
}

impl HookEvent {
    const COUNT: usize = Self::Despawn as usize + 1;
}

type Callback = dyn Fn(&mut World, Entity, Key) + Send + Sync;

/// A hook that is about to run, and where it goes back to.
pub(super) struct Loan {
    pub(super) callback: Arc<Callback>,
    owner: usize,
    event: HookEvent,
    position: usize,
}

type Registered = (u64, Lender<Callback>);

/// The hooks of one event, for one type or for none.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct HookTopic {
    pub(super) ty: Option<&'static ComponentType>,
    pub(super) event: HookEvent,
}

/// How far an event has got through its hooks. It goes by id, since they may add and remove some.
#[derive(Clone, Copy)]
pub(super) struct Delivery {
    event: HookEvent,
    next: u64,
    last: u64,
}

#[derive(Default)]
pub(super) struct Hooks {
    /// Indexed by `owner` and then by event; each in the order of registration.
    by_topic: Vec<[Vec<Registered>; HookEvent::COUNT]>,
    registered: Vec<(HookId, HookTopic)>,
    pub(super) watched: Watched,
}

#[inline]
fn owner(ty: Option<&ComponentType>) -> usize {
    ty.map_or(0, |ty| ty.id + 1)
}

impl Hooks {
    fn add(&mut self, topic: HookTopic, callback: Arc<Callback>) -> HookId {
        let id = HookId(NEXT_ID.fetch_add(1, Relaxed));
        grown_to(&mut self.by_topic, owner(topic.ty))[topic.event as usize]
            .push((id.0, Lender::new(callback)));
        self.registered.push((id, topic));
        self.reconsider(topic.ty);
        id
    }

    fn remove(&mut self, id: HookId) -> Option<Lender<Callback>> {
        let at = self.registered.binary_search_by_key(&id.0, |(id, _)| id.0).ok()?;
        let (_, topic) = self.registered.remove(at);
        let hooks = &mut self.by_topic[owner(topic.ty)][topic.event as usize];
        let (_, callback) = hooks.remove(hooks.partition_point(|(other, _)| *other < id.0));
        self.reconsider(topic.ty);
        Some(callback)
    }

    fn reconsider(&mut self, ty: Option<&'static ComponentType>) {
        let by_event = self.by_topic[owner(ty)].iter().enumerate();
        let hooked = by_event.filter(|(_, hooks)| !hooks.is_empty());
        self.watched.set(ty, hooked.map(|(event, _)| Events::numbered(event)).collect());
    }

    /// Starts an event, for the hooks that are registered now.
    #[inline]
    pub(super) fn begin(&self, HookTopic { ty, event }: HookTopic) -> Option<Delivery> {
        let last = self.by_topic.get(owner(ty))?[event as usize].last()?.0;
        Some(Delivery { event, next: 0, last })
    }

    /// The next hook of an event that began for `ty`.
    #[inline(always)]
    pub(super) fn advance(
        &mut self,
        ty: Option<&ComponentType>,
        Delivery { event, next, last }: &mut Delivery,
    ) -> Option<Loan> {
        if next > last {
            return None;
        }
        let owner = owner(ty);
        let event = *event;
        let hooks = &mut self.by_topic[owner][event as usize];
        let position = if *next == 0 { 0 } else { hooks.partition_point(|(id, _)| id < next) };
        let (id, lender) = hooks.get_mut(position).filter(|(id, _)| id <= last)?;
        *next = *id + 1;
        Some(Loan { callback: lender.lend(), owner, event, position })
    }

    /// Returns a callback that is not kept.
    #[inline(always)]
    pub(super) fn take_back(&mut self, loan: Loan) -> Option<Arc<Callback>> {
        match self.by_topic[loan.owner][loan.event as usize].get_mut(loan.position) {
            Some((_, lender)) => lender.take_back(loan.callback),
            None => Some(loan.callback),
        }
    }
}

/// Calls `$method` with the documentation, the name and the event of each hook of a type.
macro_rules! for_each_hook {
    ($method:ident) => {
        $method! {
            /// Runs `hook` when `T` is attached, by any path. Its value is already in place.
            on_add Add
        }
        $method! {
            /// Runs `hook` when `T` is attached, and when `insert` or an editor overwrites it.
            /// Writing through `&mut` does not count.
            on_set Set
        }
        $method! {
            /// Runs `hook` just before `insert` or an editor overwrites `T`. The old value is
            /// still readable.
            on_replace Replace
        }
        $method! {
            /// Runs `hook` just before `T` is detached, by any path. Its value is still readable.
            on_remove Remove
        }
        $method! {
            /// Runs `hook` when `T` is attached in a scene, or its entity moves into one.
            on_scene_enter SceneEnter
        }
        $method! {
            /// Runs `hook` when `T` is detached in a scene, or its entity moves out of one.
            on_scene_exit SceneExit
        }
        $method! {
            /// Runs `hook` when `T` is attached, and when its entity or an ancestor is marked
            /// dirty or gets a new parent. Parents come before children.
            on_dirty Dirty
        }
        $method! {
            /// Runs `hook` for each `T` of a scene that is loaded, parents first, once the whole
            /// scene has had the hooks of attaching.
            on_loaded Loaded
        }
        $method! {
            /// Runs `hook` when an attached `T` becomes active.
            on_enable Enable
        }
        $method! {
            /// Runs `hook` when an attached `T` stops being active.
            on_disable Disable
        }
    };
}

pub(super) use for_each_hook;

macro_rules! component_hook {
    ($(#[$docs:meta])* $name:ident $event:ident) => {
        $(#[$docs])*
        pub fn $name<T: Component>(
            &mut self,
            hook: impl Fn(&mut World, Entity) + Send + Sync + 'static,
        ) -> HookId {
            let topic = HookTopic { ty: Some(ComponentType::of::<T>()), event: HookEvent::$event };
            self.add_hook(topic, Arc::new(move |world, entity, _| hook(world, entity)))
        }
    };
}

/// # Hooks
///
/// A hook gets the whole world and may do anything to it. Its own operations fire their hooks at
/// once, but a despawn waits until the outermost operation ends. If a hook panics, the operation
/// and its other hooks finish first, and then the panic goes on.
///
/// ```
/// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
/// # #[derive(Clone, Zeroable, Component)] struct Body;
/// struct Bodies(usize);
///
/// let mut world = World::new();
/// world.insert_resource(Bodies(0));
/// world.on_add::<Body>(|world, _| world.resource_mut::<Bodies>().unwrap().0 += 1);
/// world.on_remove::<Body>(|world, _| world.resource_mut::<Bodies>().unwrap().0 -= 1);
///
/// let bodies = world.spawn_zeroed::<Body>(3);
/// world.clone_entity(bodies[0])?;
/// world.despawn(bodies[1])?;
/// assert_eq!(world.resource::<Bodies>()?.0, 3);
/// # Ok::<(), vixen_ecs::Error>(())
/// ```
impl World {
    for_each_hook!(component_hook);

    /// Runs `hook` for each entity that is despawned, before any of its components is detached.
    /// Children come before parents.
    pub fn on_despawn(
        &mut self,
        hook: impl Fn(&mut World, Entity) + Send + Sync + 'static,
    ) -> HookId {
        let topic = HookTopic { ty: None, event: HookEvent::Despawn };
        self.add_hook(topic, Arc::new(move |world, entity, _| hook(world, entity)))
    }

    /// Unregisters a hook, and says whether it was registered.
    pub fn remove_hook(&mut self, id: HookId) -> bool {
        self.hooks.remove(id).is_some()
    }

    pub(super) fn add_hook(&mut self, topic: HookTopic, callback: Arc<Callback>) -> HookId {
        self.storage.home.check();
        self.complete_plans();
        self.tree.all_may_hear();
        self.hooks.add(topic, callback)
    }
}
