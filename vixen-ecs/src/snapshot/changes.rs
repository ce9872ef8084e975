//! What has changed in a world since an earlier look, in the parts that snapshot bytes have.
#![doc(hidden)]

use std::mem;

use super::parts::links_of;
use crate::registry::{ComponentInfo, registry};
use crate::storage::{
    ComponentType, Reach, StorageChange, StorageVersions, Tick, Values, Version, grown_to,
};
use crate::world::{Era, LogEnds, NamedMark, PortableLog, Stranded, World};

pub enum Change<'w> {
    Tick(Tick),
    Storage(StorageChange<'w>),
    Tree {
        children: Vec<u32>,
        parents: Vec<u32>,
    },
    /// Its place among the registry's resources, and its value with when that was written.
    Resource(usize, &'static ComponentInfo, Option<(Values, Tick)>),
    /// The derived events that have been sent, if any.
    Sent(Vec<PortableLog>),
}

/// What the last look has met. To new ones, everything has changed.
#[derive(Default)]
pub struct Versions {
    era: Option<Era>,
    tick: Tick,
    storage: StorageVersions,
    tree: Version,
    /// When each resource was written, if it was there.
    resources: Vec<Option<Tick>>,
    logs: LogEnds,
}

impl Versions {
    /// Ones that see only the rows of tables, the tree, and the values of the types that pass `filter`.
    pub fn of_components(filter: fn(&ComponentType) -> bool) -> Self {
        let mut versions = Self::default();
        versions.storage.filter = Some(filter);
        versions
    }

    /// If not, new ones are needed.
    pub fn fit(&self, world: &World, reach: Reach<'_>) -> bool {
        self.era == Some(world.era())
            && (matches!(reach, Reach::Types(_)) || self.storage.fit(&world.storage))
    }

    /// They must be new, or [`fit`](Self::fit) the world.
    pub fn catch_up<'w>(
        &mut self,
        world: &'w World,
        reach: Reach<'_>,
        mut visit: impl FnMut(Change<'w>),
    ) {
        self.era = Some(world.era());
        self.storage.catch_up(&world.storage, reach, &mut |change| visit(Change::Storage(change)));
        if !mem::replace(&mut self.tree, world.tree.version()).matches(self.tree) {
            let (children, parents) = links_of(&world.tree, world.storage.slots().iter());
            visit(Change::Tree { children, parents });
        }
        if self.storage.filter.is_some() {
            return;
        }
        self.catch_up_resources(world, reach, &mut visit);
        visit(Change::Sent(world.logs.sent_since(&mut self.logs)));
        if mem::replace(&mut self.tick, world.storage.tick) != self.tick {
            visit(Change::Tick(self.tick));
        }
    }

    fn catch_up_resources<'w>(
        &mut self,
        world: &World,
        reach: Reach<'_>,
        visit: &mut impl FnMut(Change<'w>),
    ) {
        if matches!(reach, Reach::Types([])) {
            return;
        }
        for (index, info) in registry().resources().enumerate() {
            let ty = info.component_type();
            if matches!(reach, Reach::Types(types) if !types.contains(&ty.type_id)) {
                continue;
            }
            let found = world.resources.get_any_timed(ty.type_id);
            let written = found.map(|(_, written)| written);
            let known = mem::replace(grown_to(&mut self.resources, index), written);
            // Two writes may share a tick, and Vixen's own leave none.
            let may_hide_a_write =
                |tick| tick >= self.tick || info.is_built_in() || !matches!(reach, Reach::Stamped);
            if known != written || written.is_some_and(may_hide_a_write) {
                let copy = found.map(|(value, written)| {
                    let mut values = Values::new(ty);
                    values.push_clone((info.resource().view)(value));
                    (values, written)
                });
                visit(Change::Resource(index, info, copy));
            }
        }
    }
}

/// What snapshot bytes have beside the changes. It is whole only between runs.
pub struct Bookkeeping {
    pub loads: u64,
    pub looks: Vec<(&'static ComponentType, Tick)>,
    pub last_runs: Vec<NamedMark>,
    pub logs: Result<Vec<PortableLog>, Stranded>,
}

impl Bookkeeping {
    /// `is_known` tells the types that bytes can name.
    pub fn of(world: &World, is_known: impl Fn(&ComponentType) -> bool) -> Self {
        let types = registry().components().chain(registry().transients());
        let types = types.map(ComponentInfo::component_type).filter(|ty| ty.tracked);
        let looks = types.filter_map(|ty| Some((ty, world.storage.last_looks.get(ty.type_id)?)));
        Self {
            loads: world.loads,
            looks: looks.collect(),
            last_runs: world.last_runs.named(),
            logs: world.logs.export(is_known),
        }
    }
}
