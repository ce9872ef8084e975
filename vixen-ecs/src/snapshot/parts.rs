//! A snapshot as plain lists, which vixen-scene turns into bytes, and the way back.
#![doc(hidden)]

use super::{KeptResource, ResourceCopier, Snapshot, TakenFrom, WorldCopy};
use crate::entity::Entity;
use crate::registry::registry;
use crate::storage::{ComponentType, Flaw, Storage, StorageParts, Tick, Values};
use crate::world::{Awaited, Logs, Marks, NamedMark, PortableLog, Stranded, Tree, Wait, World};

/// More scenes than any game spawns, and far from overflowing.
const MOST_LOADS: u64 = 1 << 62;

pub struct SnapshotParts {
    pub storage: StorageParts,
    /// The slot of each entity that has a parent. Siblings are in their order.
    pub children: Vec<u32>,
    /// The slot of each one's parent.
    pub parents: Vec<u32>,
    /// One value for each derived resource that is there, with when it was last written.
    pub resources: Vec<(Values, Tick)>,
    pub last_runs: Vec<NamedMark>,
    pub logs: Vec<PortableLog>,
    pub loads: u64,
}

/// The slot of each child of `entities`, and that of its parent.
pub(super) fn links_of(
    tree: &Tree,
    entities: impl Iterator<Item = Entity>,
) -> (Vec<u32>, Vec<u32>) {
    let mut children = Vec::new();
    let mut parents = Vec::new();
    for parent in entities.take_while(|_| !tree.is_unused()) {
        let first = tree.first_child(parent);
        for child in std::iter::successors(first, |&child| tree.next_sibling(child)) {
            children.push(child.index() as u32);
            parents.push(parent.index() as u32);
        }
    }
    (children, parents)
}

impl SnapshotParts {
    /// `is_known` tells the types that bytes can name.
    pub fn of(
        snapshot: &Snapshot,
        is_known: impl Fn(&ComponentType) -> bool,
    ) -> Result<Self, Stranded> {
        let WorldCopy { image, tree, last_runs, logs, loads, derived, .. } = snapshot.contents();
        let logs = logs.export(is_known)?;
        let (children, parents) = links_of(tree, image.by_slot());
        let mut resources = Vec::new();
        for (info, resource) in registry().resources().zip(derived) {
            if let Some(KeptResource { value, changed }) = resource {
                let (values, _) =
                    resources.push_mut((Values::new(info.component_type()), *changed));
                values.push_clone((info.resource().view)(&**value));
            }
        }
        let storage = image.take_apart();
        let last_runs = last_runs.named();
        Ok(Self { storage, children, parents, resources, last_runs, logs, loads: *loads })
    }

    pub fn assemble(self) -> Result<Snapshot, Flaw> {
        let changes = self.resources.iter().map(|&(_, changed)| changed);
        let mut ticks = self.last_runs.iter().map(|mark| mark.at).chain(changes);
        if ticks.any(|tick| tick > self.storage.tick) {
            return Err("a tick lies in the future");
        }
        let mut world = World::new();
        world.storage = Storage::assemble(self.storage)?;
        let children = world.storage.living_in(&self.children)?;
        let parents = world.storage.living_in(&self.parents)?;
        world.assemble_tree(children.into_iter().zip(parents))?;
        if self.loads > MOST_LOADS {
            return Err("its count of scenes is not valid");
        }
        let mut resources =
            self.resources.iter().filter(|(values, _)| values.len() == 1).peekable();
        let derived = registry().resources().map(|info| {
            let (values, changed) = resources
                .next_if(|(values, _)| values.component_type() == info.component_type())?;
            Some(KeptResource { value: (info.resource().boxed)(values.get(0)), changed: *changed })
        });
        let derived = derived.collect();
        if resources.next().is_some() {
            return Err("its resources are not valid");
        }
        let awaited = self.last_runs.into_iter().map(|mark| Awaited { mark, wait: Wait::Open });
        Ok(Snapshot(Some(WorldCopy {
            image: world.storage.into_image(),
            tree: world.tree,
            last_runs: Marks::awaiting(awaited.collect()),
            logs: Logs::import(self.logs),
            loads: self.loads,
            resources: Vec::new(),
            derived,
            provenance: TakenFrom::Bytes,
        })))
    }
}

/// The snapshot's copy of a resource that its world has included.
pub fn included<R: 'static>(snapshot: &Snapshot) -> Option<&R> {
    snapshot.contents().resources.iter().find_map(|(_, saved)| saved.as_ref()?.value.downcast_ref())
}

/// Gives a snapshot that has just been assembled such a resource, or its absence.
pub fn include<R: Clone + Send + Sync + 'static>(snapshot: &mut Snapshot, resource: Option<R>) {
    if let Some(contents) = &mut snapshot.0 {
        let kept = resource.map(|value| KeptResource { value: Box::new(value), changed: 0 });
        contents.resources.push((ResourceCopier::of::<R>(), kept));
    }
}
