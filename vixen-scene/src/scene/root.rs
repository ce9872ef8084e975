//! What the root of a level remembers. It is a hidden component, so it goes back with a snapshot.

use std::collections::HashSet;
use std::sync::Arc;

use bytemuck::Zeroable;
use vixen_ecs::{Entity, IncludeDisabled, Opt, World};

use super::Scene;
use super::instance::Placed;
use super::origin::identity_component;
use crate::diagnostic::Limits;
use crate::resolve::Prefabs;

#[derive(Clone, Zeroable)]
pub(super) struct Root {
    /// What the scene was read within, so that it can be saved again.
    limits: Limits,
    /// As they were when their instances were made. `sync` must compare with these, or it would
    /// take a prefab's old values for edits.
    prefabs: Opt<Prefabs>,
    /// What the last reload or `sync` left, which is what the next reload starts from.
    latest: Opt<Arc<Placed>>,
}

identity_component!(Root);

impl Root {
    /// For a scene that has just been spawned, if it has anything to remember.
    pub(super) fn of_new(scene: &Scene) -> Option<Self> {
        let (limits, prefabs) = (scene.0.limits, &scene.0.resolved.prefabs);
        let is_needed = is_raised(limits) || !prefabs.is_empty();
        is_needed.then(|| Self { limits, prefabs: Opt::Some(prefabs.clone()), latest: Opt::None })
    }

    /// For the top of an instance that is no level.
    pub(super) fn of_limits(limits: Limits) -> Option<Self> {
        is_raised(limits).then_some(Self { limits, prefabs: Opt::None, latest: Opt::None })
    }

    pub(super) fn prefabs(world: &World, root: Entity) -> Prefabs {
        world.get::<Self>(root).and_then(|it| it.prefabs.as_ref().cloned()).unwrap_or_default()
    }

    pub(super) fn latest(world: &World, root: Entity) -> Option<&Arc<Placed>> {
        world.get::<Self>(root)?.latest.as_ref()
    }

    /// A prefab that the scene no longer names is kept, since an undo may bring an instance back.
    pub(super) fn remember(world: &mut World, root: Entity, placed: Arc<Placed>) {
        Self::pin(world, root, &placed.scene);
        if let Some(own) = world.get_mut::<Self>(root) {
            own.latest = Opt::Some(placed);
        }
    }

    /// Has the root keep the prefabs and the limits of a scene whose entities lie under it.
    pub(super) fn pin(world: &mut World, root: Entity, scene: &Scene) {
        let (current, earlier) = (&scene.0.resolved.prefabs, Self::prefabs(world, root));
        let mut paths = HashSet::new();
        let prefabs = current.iter().chain(&*earlier).filter(|(it, _)| paths.insert(&it.path));
        let prefabs = Opt::Some(prefabs.cloned().collect());
        let limits = world.get::<Self>(root).map_or(Limits::DEFAULT, |it| it.limits);
        let limits = limits.widened(scene.0.limits);
        let latest = Self::latest(world, root).cloned().into();
        // Only a root that a hook is despawning refuses.
        _ = world.insert(root, Self { limits, prefabs, latest });
    }
}

fn is_raised(limits: Limits) -> bool {
    limits.widened(Limits::DEFAULT) != Limits::DEFAULT
}

/// The limits that every scene in the world was read within.
pub(super) fn limits_of(world: &World) -> Limits {
    let roots = world.query::<&Root>().filtered::<IncludeDisabled>();
    roots.iter().fold(Limits::DEFAULT, |limits, root| limits.widened(root.limits))
}
