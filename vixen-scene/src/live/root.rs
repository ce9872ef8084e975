//! What the root of a level remembers. It is a hidden component, so it goes back with a snapshot.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use bytemuck::Zeroable;
use vixen_ecs::{Entity, IncludeDisabled, Opt, World};

use super::Scene;
use super::instance::Placed;
use super::origin::identity_component;
use super::source_file::SourceFile;
use crate::diagnostic::Limits;
use crate::resolve::Prefabs;

#[derive(Clone, Zeroable)]
pub(crate) struct Root {
    /// The number of the level's load, or 0 for an entity that only keeps limits.
    pub(super) load: u64,
    /// The [version](Placed::version) of the level that lies under it.
    pub(super) version: u64,
    /// What the scene was read within, so that it can be saved again.
    pub(super) limits: Limits,
    /// As they were when their instances were made. `sync` must compare with these, or it would
    /// take a prefab's old values for edits.
    prefabs: Opt<Prefabs>,
    /// What the last reload or `sync` left, which is what the next reload starts from.
    latest: Opt<Arc<Placed>>,
    /// Of the text that this version was spawned from or synced to, or 0 if that is not known.
    text_hash: u64,
    before_syncs: Opt<Arc<BeforeSyncs>>,
    /// For `explain`.
    pub(super) file: Opt<SourceFile>,
}

/// What has become of the text that a `sync` made. The file and the level's root share it.
#[derive(Default)]
pub(crate) struct Delivery {
    pub(crate) is_written: AtomicBool,
    pub(crate) is_refused: AtomicBool,
}

/// The version that a level had before the syncs that have not reached the disk.
struct BeforeSyncs {
    version: u64,
    latest: Option<Arc<Placed>>,
    delivery: Arc<Delivery>,
}

identity_component!(Root);

impl Root {
    pub(super) fn bare(load: u64, version: u64, limits: Limits) -> Self {
        Self {
            load,
            version,
            limits,
            prefabs: Opt::None,
            latest: Opt::None,
            text_hash: 0,
            before_syncs: Opt::None,
            file: Opt::None,
        }
    }

    /// For a scene that has just been spawned.
    pub(super) fn of_new(placed: &Placed) -> Self {
        let scene = &placed.scene;
        let prefabs = Opt::Some(scene.resolved().prefabs.clone());
        let text_hash = scene.resolved().text_hash.unwrap_or(0);
        let file = SourceFile::of(scene.resolved()).into();
        Self {
            prefabs,
            text_hash,
            file,
            ..Self::bare(placed.load, placed.version(), scene.limits())
        }
    }

    /// For an entity of what is no level.
    pub(super) fn of_limits(limits: Limits) -> Option<Self> {
        if is_raised(limits) { Some(Self::bare(0, 0, limits)) } else { None }
    }

    /// `None` unless the entity is the root of a level.
    pub(crate) fn load(world: &World, root: Entity) -> Option<u64> {
        world.get::<Self>(root)?.own_load()
    }

    pub(super) fn own_load(&self) -> Option<u64> {
        Some(self.load).filter(|&load| load > 0)
    }

    pub(crate) fn prefabs(world: &World, root: Entity) -> Prefabs {
        world.get::<Self>(root).and_then(|root| root.prefabs.as_ref().cloned()).unwrap_or_default()
    }

    pub(crate) fn latest(world: &World, root: Entity) -> Option<&Arc<Placed>> {
        world.get::<Self>(root)?.latest.as_ref()
    }

    /// A prefab that the scene no longer names is kept, since an undo may bring an instance back.
    pub(crate) fn remember(world: &mut World, root: Entity, placed: Arc<Placed>) {
        Self::pin(world, root, &placed.scene);
        if let Some(own) = world.get_mut::<Self>(root) {
            own.load = placed.load;
            own.version = placed.version();
            own.text_hash = placed.scene.resolved().text_hash.unwrap_or(0);
            own.before_syncs = Opt::None;
            own.file = SourceFile::of(placed.scene.resolved()).into();
            own.latest = Opt::Some(placed);
        }
    }

    /// As [`remember`](Self::remember), for a text that is yet to be written.
    pub(crate) fn remember_synced(
        world: &mut World,
        root: Entity,
        placed: Arc<Placed>,
    ) -> Arc<Delivery> {
        let own = world.get::<Self>(root);
        let unwritten = own.and_then(|own| own.before_syncs.as_ref());
        let before =
            match unwritten.filter(|before| !before.delivery.is_written.load(Ordering::Relaxed)) {
                Some(before) => before.clone(),
                None => Arc::new(BeforeSyncs {
                    version: own.map_or(0, |own| own.version),
                    latest: Self::latest(world, root).cloned(),
                    delivery: Arc::default(),
                }),
            };
        Self::remember(world, root, placed);
        if let Some(own) = world.get_mut::<Self>(root) {
            own.before_syncs = Opt::Some(before.clone());
        }
        before.delivery.clone()
    }

    /// The version that the level's file was last known to have, if a write of a later one has
    /// been refused. Another program's changes have started from that.
    pub(super) fn before_refusal(&self) -> Option<(u64, Option<&Arc<Placed>>)> {
        let before = self.before_syncs.as_ref()?;
        let Delivery { is_written, is_refused } = &*before.delivery;
        let is_pending = is_refused.load(Ordering::Relaxed) && !is_written.load(Ordering::Relaxed);
        is_pending.then_some((before.version, before.latest.as_ref()))
    }

    pub(crate) fn text_hash(world: &World, root: Entity) -> Option<u64> {
        Some(world.get::<Self>(root)?.text_hash).filter(|&hash| hash != 0)
    }

    /// Has the root keep the prefabs and the limits of a scene whose entities lie under it.
    pub(crate) fn pin(world: &mut World, root: Entity, scene: &Scene) {
        let current = &scene.resolved().prefabs;
        let earlier = Self::prefabs(world, root);
        let mut paths = HashSet::new();
        let prefabs =
            current.iter().chain(&*earlier).filter(|(mention, _)| paths.insert(&mention.path));
        let prefabs = Opt::Some(prefabs.cloned().collect());
        let old = world.get::<Self>(root).cloned().unwrap_or(Self::bare(0, 0, Limits::DEFAULT));
        let limits = old.limits.widened(scene.limits());
        // Only a root that a hook is despawning refuses.
        _ = world.insert(root, Self { limits, prefabs, ..old });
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
