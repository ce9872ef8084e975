//! Copying a whole world, and putting it back exactly.

mod changes;
mod checksum;
mod difference;
mod digest;
mod gaps;
mod parts;

pub use changes::{Bookkeeping, Change, Versions};
pub use difference::{Difference, Differences};
pub use gaps::{Gaps, restore_as_a_load, restore_for_a_look};
pub use parts::{SnapshotParts, include, included};

use std::any::TypeId;
use std::fmt;

use crate::registry::registry;
use crate::storage::{AnyResource, CopyFn, Image, Resources, Tick, copy_resource};
use crate::unwind::FirstPanic;
use crate::world::{Logs, Marks, Moment, Tree, World};

/// Everything that a world's later frames depend on: values, handles, free slots, row order,
/// hierarchy, flags, change ticks, unread events, and the resources that derive [`Resource`](trait@crate::Resource)
/// or are [included](World::include_in_snapshots).
///
/// Any world can restore any world's snapshot. The default one is that of a new world. The trait
/// `SnapshotBytes` of `vixen-scene` takes one to another process.
///
/// ```
/// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
/// # #[derive(Clone, Copy, Zeroable, Component)] struct Score(u32);
/// let mut world = World::new();
/// let player = world.spawn(Score(1));
/// let (snapshot, checksum) = (world.snapshot(), world.checksum());
///
/// let bullet = world.spawn(());
/// world.despawn(player)?;
/// world.restore(&snapshot);
///
/// assert_eq!(world.checksum(), checksum);
/// assert_eq!(world.spawn(()), bullet);
/// # Ok::<(), vixen_ecs::Error>(())
/// ```
pub struct Snapshot(
    /// `None` after a `Clone` panicked while it was being taken.
    Option<WorldCopy>,
);

#[derive(Default)]
struct WorldCopy {
    image: Image,
    tree: Tree,
    last_runs: Marks,
    logs: Logs,
    loads: u64,
    resources: Vec<(ResourceCopier, Option<KeptResource>)>,
    /// In the order of the registry. It is empty until a snapshot is taken.
    derived: Vec<Option<KeptResource>>,
    provenance: TakenFrom,
}

#[derive(Clone, Copy)]
enum TakenFrom {
    Taken(Moment),
    /// Its transient values and skipped fields are zero, and its systems have only names.
    Bytes,
}

impl Default for TakenFrom {
    fn default() -> Self {
        Self::Taken(Moment::default())
    }
}

struct KeptResource {
    value: Box<AnyResource>,
    changed: Tick,
}

/// How to clone one type of resource.
#[derive(Clone, Copy)]
struct ResourceCopier {
    id: TypeId,
    copy: CopyFn,
}

impl ResourceCopier {
    fn of<R: Clone + Send + Sync + 'static>() -> Self {
        Self { id: TypeId::of::<R>(), copy: copy_resource::<R> }
    }

    /// Clones its resource, into the box of an earlier clone if there is one.
    fn keep(self, resources: &Resources, earlier: Option<KeptResource>) -> Option<KeptResource> {
        let (source, changed) = resources.get_any_timed(self.id)?;
        let value = (self.copy)(source, earlier.map(|kept| kept.value));
        Some(KeptResource { value, changed })
    }
}

/// Those of the derived resources.
fn derived() -> impl Iterator<Item = ResourceCopier> {
    registry().resources().map(|info| ResourceCopier {
        id: info.component_type().type_id,
        copy: info.resource().copy,
    })
}

/// The resource that lists a world's included resources.
struct Included(Vec<ResourceCopier>);

impl Snapshot {
    /// The snapshot of a new world, for [`World::snapshot_into`] to fill.
    pub fn new() -> Self {
        Self(Some(WorldCopy::default()))
    }

    fn contents(&self) -> &WorldCopy {
        self.0.as_ref().expect("a panic interrupted this snapshot; take it again")
    }

    /// A new world with these contents, and no hooks.
    fn to_world(&self) -> World {
        let mut world = World::new();
        world.restore(self);
        world
    }

    /// As [`World::differences`], between the worlds that two snapshots hold.
    pub fn differences(&self, other: &Self) -> Differences<'static> {
        self.to_world().differences(&other.to_world()).into_owned()
    }

    /// The first of the [`differences`](Self::differences).
    pub fn first_difference(&self, other: &Self) -> Option<Difference> {
        self.to_world().first_difference(&other.to_world())
    }
}

impl Default for Snapshot {
    fn default() -> Self {
        Self::new()
    }
}

impl Clone for Snapshot {
    fn clone(&self) -> Self {
        let mut clone = self.to_world().snapshot();
        if let Some(contents) = &mut clone.0 {
            // To another world, the changes of state count as followed.
            contents.logs.copy_from(&self.contents().logs);
            contents.provenance = self.contents().provenance;
        }
        clone
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let len = self.0.as_ref().map(|contents| contents.image.entity_count());
        f.debug_struct("Snapshot").field("len", &len).finish_non_exhaustive()
    }
}

/// # Snapshots
///
/// These cover every component, with nothing to register. They panic if they are called inside a
/// hook.
impl World {
    /// A copy of the world.
    #[must_use]
    pub fn snapshot(&self) -> Snapshot {
        let mut snapshot = Snapshot::new();
        self.snapshot_into(&mut snapshot);
        snapshot
    }

    /// Copies the world into the buffers of `snapshot`, but for the columns that it has already.
    /// Once they are large enough, this allocates only what the `Clone` of a component does.
    pub fn snapshot_into(&self, snapshot: &mut Snapshot) {
        self.refuse_inside_hooks("take a snapshot");
        let mut contents = snapshot.0.take().unwrap_or_default();
        let former = (contents.image.entity_count(), contents.image.entities());
        contents.tree.catch_up(former, &self.tree, (self.len(), self.storage.entities()));
        contents.image = self.storage.copy_into(contents.image);
        contents.last_runs.copy_from(&self.last_runs);
        contents.logs.copy_from(&self.logs);
        contents.loads = self.loads;
        contents.provenance = TakenFrom::Taken(self.witnesses.now);
        let included = self.resources.get::<Included>().map_or(&[][..], |included| &included.0);
        contents.resources.truncate(included.len());
        contents
            .resources
            .extend(included[contents.resources.len()..].iter().map(|&copier| (copier, None)));
        for (entry, &copier) in contents.resources.iter_mut().zip(included) {
            *entry = (copier, copier.keep(&self.resources, entry.1.take()));
        }
        contents.derived.resize_with(derived().count(), || None);
        for (kept, copier) in contents.derived.iter_mut().zip(derived()) {
            *kept = copier.keep(&self.resources, kept.take());
        }
        snapshot.0 = Some(contents);
    }

    /// Makes the world what it was in `snapshot`. Its hooks and other resources stay.
    /// If a `Clone` panics, the world is unchanged.
    ///
    /// It fires no hooks, unless the snapshot came from bytes. Its transient values and skipped
    /// fields are zero then, so `on_set` and `on_loaded` fire to fill them. Whatever else those
    /// change of what a snapshot holds is put back.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        self.refuse_inside_hooks("restore a snapshot");
        let contents = snapshot.contents();
        match contents.provenance {
            TakenFrom::Taken(_) => self.take_on(contents),
            TakenFrom::Bytes => self.restore_bytes(contents, gaps::Hooks::SetAndLoaded),
        }
    }

    fn restore_bytes(&mut self, contents: &WorldCopy, hooks: gaps::Hooks) {
        for &(copier, _) in &contents.resources {
            self.include(copier);
        }
        let restores = self.restores;
        let step = self.step();
        let mut panic = FirstPanic::default();
        panic.catch(|| self.take_on(contents));
        self.set_step(step);
        // A `Drop` panics only once the world is restored, and a `Clone` before.
        if self.restores != restores {
            panic.catch(|| self.fill_gaps(contents, hooks));
        }
        panic.resume();
    }

    fn take_on(&mut self, contents: &WorldCopy) {
        let included = contents.resources.iter().map(|(copier, saved)| (*copier, saved.as_ref()));
        let kept = contents.derived.iter().map(Option::as_ref).chain(std::iter::repeat(None));
        let matters = |(copier, saved): &(ResourceCopier, Option<_>)| {
            saved.is_some() || self.resources.contains(copier.id)
        };
        let saved = included.chain(derived().zip(kept).filter(matters));
        let copy = |(copier, saved): (ResourceCopier, Option<&KeptResource>)| {
            (
                copier,
                saved
                    .map(|kept| KeptResource { value: (copier.copy)(&*kept.value, None), ..*kept }),
            )
        };
        let resources = Vec::from_iter(saved.map(copy));
        self.spare_logs.copy_from(&contents.logs);
        let taken = match contents.provenance {
            TakenFrom::Taken(moment) => {
                self.spare_logs.keep_places_of(&self.taps, &self.logs);
                moment
            }
            TakenFrom::Bytes => {
                self.spare_logs.take_over_readers(&self.logs);
                Moment::default()
            }
        };
        let former_len = self.len();
        self.storage.restore(&contents.image);
        std::mem::swap(&mut self.logs, &mut self.spare_logs);
        self.feed_logs();
        if self.is_foreign(taken) {
            self.pass_followed_changes();
        }
        let former = (former_len, self.storage.replaced().chain(self.storage.entities()));
        self.tree.catch_up(former, &contents.tree, (self.len(), self.storage.entities()));
        self.last_runs.copy_from(&contents.last_runs);
        self.loads = contents.loads;
        self.restores += 1;
        if !self.taps.is_empty() {
            self.restored_generations.clear();
            self.restored_generations.extend(self.storage.slots().generations_to_come());
        }
        self.may_have_states = true;
        self.tell_witnesses(taken);
        // What is replaced is dropped only now, when a panic can no longer leave half a world.
        let mut panic = FirstPanic::default();
        contents.resources.iter().for_each(|&(copier, _)| self.include(copier));
        self.resources.go_back_to(self.storage.tick);
        for (copier, resource) in resources {
            let replaced = match resource {
                Some(KeptResource { value, changed }) => self.resources.insert(value, changed),
                None => self.resources.remove(copier.id),
            };
            panic.catch(|| drop(replaced));
        }
        panic.catch(|| self.spare_logs.drop_all());
        panic.catch(|| self.storage.drop_replaced());
        panic.resume();
    }

    /// Makes later snapshots keep the resource `R`, or the fact that there is none. One that
    /// derives [`Resource`](trait@crate::Resource) needs no such call.
    pub fn include_in_snapshots<R: Clone + Send + Sync + 'static>(&mut self) {
        self.include(ResourceCopier::of::<R>());
    }

    fn include(&mut self, copier: ResourceCopier) {
        match self.resources.get_mut::<Included>() {
            Some(Included(known)) if known.iter().any(|known| known.id == copier.id) => {}
            Some(Included(known)) => known.push(copier),
            None => self.insert_resource(Included(vec![copier])),
        }
    }
}
