//! The world: storage, with hooks and the hierarchy on top.
//!
//! Every structural call has one shape. If no hook can be concerned it goes straight to storage;
//! otherwise it runs as an [`Operation`](operation::Operation), the only place that fires hooks.

// In the order in which the documentation of `World` lists their methods.
mod basics;
mod spawn;

mod components;
mod despawn;

mod bulk;
mod hierarchy;

mod enabling;
mod hooks;
mod isotopes;
mod kinds;
mod resources;

mod batch;
mod by_name;
mod operation;
mod placing;
mod tree;

pub use batch::{Batch, BatchColumn, BatchEntity, Owner};
pub use hierarchy::{Children, Descendants, SceneRoot};
pub use hooks::HookId;
pub use isotopes::IsotopesMut;
pub use kinds::{
    BuildsKind, Kind, KindBundle, KindHas, Optional, Required, Spawner, View, ViewMut,
};
pub(crate) use tree::Tree;

use crate::storage::{Resources, Storage, Tick};
use hooks::Hooks;
use operation::Lifecycle;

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
    /// When each system that looks for changes last ran, sorted by the system's id.
    pub(crate) last_runs: Vec<(u64, Tick)>,
    hooks: Hooks,
    lifecycle: Lifecycle,
}
