//! The world: storage, with hooks and the hierarchy on top.
//!
//! Every structural call has one shape. If no hook can be concerned it goes straight to storage;
//! otherwise it runs as an [`Operation`](hooks::operation::Operation), the only place that fires hooks.

// In the order in which the documentation of `World` lists their methods.
mod observer;
mod queries;
mod spawn;

mod cloning;
mod components;
mod despawn;

mod bulk;
mod hierarchy;

mod events;
mod hooks;
mod isotopes;
mod relations;

mod kinds;
mod resources;
mod states;

mod batch;
mod by_name;
mod edges;
mod keyed;
mod marks;
mod sums;
mod witnesses;

pub use batch::plan::Plan;
pub use batch::revision::{Revision, next_handles, revise};
pub use batch::{Batch, BatchColumn, BatchEntity, Owner};
pub use by_name::IdFinder;
pub(crate) use events::LogEnds;
pub(crate) use events::{Backlog, EventType, Log, Logs, MOST_EVENTS, Sender, Topic, Unclaimed};
pub use events::{
    Carried, DerivedEvent, Places, PortableLog, Stranded, Tap, derived_events, replace_events,
    send_events, unread_events,
};
pub(crate) use hierarchy::tree::Tree;
pub use hierarchy::{Ancestors, Children, Descendants, SceneRoot, Transient};
pub use hooks::HookId;
pub use isotopes::IsotopesMut;
pub use kinds::{
    BuildsKind, Kind, KindBundle, KindHas, Optional, Required, Spawner, View, ViewMut,
};
pub use marks::NamedMark;
pub(crate) use marks::{Awaited, Marks, Ticket, Wait};
pub(crate) use observer::Observation;
pub use observer::{Observer, observed, show_instance};
pub use relations::RelationsMut;
pub(crate) use states::{AnyTransition, StateValue};
pub use states::{DerivedState, StateType, load_states, saved_states};
pub(crate) use sums::{Buffers, Sums};
pub use witnesses::Era;
pub(crate) use witnesses::{Moment, Witnesses};
pub use witnesses::{Witness, watch_restores};

use std::fmt;
use std::sync::Mutex;
use std::sync::Weak;

use crate::entity::Entity;
use crate::storage::{ComponentType, Resources, Storage};
use hooks::Hooks;
use hooks::operation::Lifecycle;

/// Entities, their components and their hierarchy, with resources and hooks.
///
/// A change that the world's contents may rule out returns a `Result`, and changes nothing when it
/// fails. A lookup such as [`get`](Self::get) returns an `Option`. A mistake in the program's text,
/// such as one type twice in a bundle, panics with the type's name before any data is touched.
///
/// ```
/// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
/// #[derive(Clone, Debug, PartialEq, Zeroable, Component)]
/// struct Score(u32);
///
/// let mut world = World::new();
/// let player = world.spawn(());
/// world.add::<Score>(player)?;
/// assert_eq!(world.get(player), Some(&Score(0)));
/// world.insert(player, Score(7))?;
/// assert_eq!(world.remove(player), Ok(Score(7)));
/// world.despawn(player)?;
/// assert!(world.is_empty());
/// # Ok::<(), vixen_ecs::Error>(())
/// ```
pub struct World {
    pub(crate) storage: Storage,
    pub(crate) tree: Tree,
    pub(crate) resources: Resources,
    /// When each system that looks for changes last ran.
    pub(crate) last_runs: Marks,
    pub(crate) logs: Logs,
    /// The buffers that a restore fills before it swaps them in.
    pub(crate) spare_logs: Logs,
    /// The innermost schedule that is running.
    running: Option<Sender>,
    /// The components that have the hook which `Removed` needs.
    logged_removals: Vec<&'static ComponentType>,
    /// The ticket of each [`Tap`] that has joined it.
    pub(crate) taps: Vec<Weak<()>>,
    /// By slot, the first generation that was yet to come after the last restore, if it had a tap then.
    pub(crate) restored_generations: Vec<u64>,
    /// How many scenes have been spawned, which puts them in order.
    pub(crate) loads: u64,
    pub(crate) restores: u64,
    saves_loaded: u64,
    /// Spares a game that has none the search for changes.
    pub(crate) may_have_states: bool,
    pub(crate) witnesses: Witnesses,
    pub(crate) sums: Mutex<Sums>,
    pub(crate) observation: Option<Box<Observation>>,
    hooks: Hooks,
    lifecycle: Lifecycle,
    /// Kept so that instantiating allocates nothing.
    spare_handles: Vec<Entity>,
}

impl World {
    /// An empty world.
    pub fn new() -> Self {
        Self {
            storage: Storage::new(),
            tree: Tree::default(),
            resources: Resources::default(),
            last_runs: Marks::default(),
            logs: Logs::default(),
            spare_logs: Logs::default(),
            running: None,
            logged_removals: Vec::new(),
            taps: Vec::new(),
            restored_generations: Vec::new(),
            loads: 0,
            restores: 0,
            saves_loaded: 0,
            may_have_states: false,
            witnesses: Witnesses::new(),
            sums: Mutex::default(),
            observation: None,
            hooks: Hooks::default(),
            lifecycle: Lifecycle::default(),
            spare_handles: Vec::new(),
        }
    }

    /// How many entities are alive, the disabled ones included.
    #[inline]
    pub fn len(&self) -> usize {
        self.storage.slots().live()
    }

    /// Whether no entity is alive.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether `entity` is alive.
    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        self.storage.locate(entity).is_some()
    }

    /// Frees the memory that is left over from a peak, as after unloading a level. It changes no
    /// order and no handle, and fires nothing.
    ///
    /// A despawned entity's slot stays, at 16 bytes, so that its handle stays stale.
    ///
    /// ```
    /// let mut world = vixen_ecs::World::new();
    /// world.spawn_batch((0..10_000).map(|_| ()));
    /// world.clear();
    /// world.shrink_to_fit();
    /// ```
    pub fn shrink_to_fit(&mut self) {
        self.storage.shrink_to_fit();
        self.tree.shrink_to_fit();
        self.lifecycle.shrink_to_fit();
        self.logs.shrink_to_fit();
        self.witnesses.shrink_to_fit();
        self.sums = Mutex::default();
        (self.spare_handles, self.spare_logs) = Default::default();
    }
}

impl Default for World {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World").field("len", &self.len()).finish_non_exhaustive()
    }
}
