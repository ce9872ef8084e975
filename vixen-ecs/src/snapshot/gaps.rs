//! Filling what bytes cannot carry: transient values and skipped fields.
//!
//! Hooks fill them, as after a load. A hook may do anything else as well, which would part this
//! world from the one that made the bytes. So the snapshot is restored once more, and only the
//! gaps are taken over.

use super::{Snapshot, WorldCopy};
use crate::component::{AnyComponent, Key, Role};
use crate::entity::Entity;
use crate::reflect::{copy, walk};
use crate::registry::{ComponentInfo, registry};
use crate::storage::{Attachment, ComponentType, Values};
use crate::unwind::FirstPanic;
use crate::world::World;

fn has_gaps(ty: &ComponentType) -> bool {
    match ty.info {
        Some(info) => walk::can_contain(info, |info| info.skips),
        // The bytes carry what is about an entity's identity.
        None => ty.size() > 0 && !matches!(ty.role, Role::Identity),
    }
}

/// Makes `filled` equal to `carried` in all but its gaps.
fn put_back(filled: &mut dyn AnyComponent, carried: &dyn AnyComponent) {
    if let Some((filled, carried)) = filled.reflect_mut().zip(carried.reflect())
        && walk::first_difference(filled, carried, &|left, right| left == right).is_some()
    {
        copy::copy(carried, filled);
    }
}

/// Values that hooks have seen, each with its place.
struct Filled {
    values: Values,
    cells: Vec<(Entity, Key)>,
}

impl Filled {
    fn copy(&self) -> Self {
        let mut values = Values::new(self.values.component_type());
        (0..self.values.len()).for_each(|row| values.push_clone(self.values.get(row)));
        Self { values, cells: self.cells.clone() }
    }
}

/// What a world has in its gaps.
#[doc(hidden)]
pub struct Gaps(Vec<Filled>);

impl Gaps {
    pub fn of(world: &World) -> Self {
        Self(world.filled_components())
    }

    /// Without what the values have on the heap.
    pub fn size(&self) -> usize {
        let size = |filled: &Filled| {
            let row = filled.values.component_type().size() + size_of::<(Entity, Key)>();
            size_of::<Filled>() + row * filled.cells.len()
        };
        size_of::<Self>() + self.0.iter().map(size).sum::<usize>()
    }
}

/// Restores a snapshot that came from bytes, and fires no hook. So nothing outside the snapshot
/// changes, and a restore undoes it. The later of `gaps` fill over the earlier, and resources keep theirs.
#[doc(hidden)]
pub fn restore_for_a_look(world: &mut World, snapshot: &Snapshot, gaps: &[&Gaps]) {
    world.refuse_inside_hooks("restore a snapshot");
    let resources = world.filled_resources();
    world.take_on(snapshot.contents());
    for Gaps(all) in gaps {
        world.take_over_components(all.iter().map(Filled::copy).collect());
    }
    world.take_over_resources(resources);
}

/// Clears the world, and restores a snapshot that came from bytes with the hooks of a load. So an
/// index that they keep is made anew.
#[doc(hidden)]
pub fn restore_as_a_load(world: &mut World, snapshot: &Snapshot) {
    world.clear();
    world.restore_bytes(snapshot.contents(), Hooks::OfALoad);
}

/// Those that fill the gaps.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Hooks {
    SetAndLoaded,
    OfALoad,
}

impl World {
    /// For a world that has just restored `contents`, which came from bytes.
    pub(super) fn fill_gaps(&mut self, contents: &WorldCopy, hooks: Hooks) {
        if hooks == Hooks::SetAndLoaded && !self.would_announce_restored() {
            return;
        }
        // A gap may keep the handle of an entity that a hook spawns, and that is not put back.
        self.storage.give_throwaway_handles();
        let mut panic = FirstPanic::default();
        panic.catch(|| match hooks {
            Hooks::SetAndLoaded => self.announce_restored(),
            Hooks::OfALoad => self.announce_all_loaded(),
        });
        let filled = panic.catch(|| (self.filled_components(), self.filled_resources()));
        panic.catch(|| self.take_on(contents));
        if let Some((components, resources)) = filled {
            panic.catch(|| self.take_over_components(components));
            panic.catch(|| self.take_over_resources(resources));
        }
        panic.resume();
    }

    fn filled_components(&self) -> Vec<Filled> {
        let mut all = Vec::new();
        for column in self.storage.contents().filter(|column| has_gaps(column.attachment().ty)) {
            let Attachment { ty, key } = column.attachment();
            let filled = all.push_mut(Filled { values: Values::new(ty), cells: Vec::new() });
            for (row, &entity) in column.entities().iter().enumerate() {
                filled.values.push_clone(column.value(row));
                filled.cells.push((entity, key));
            }
        }
        for set in self.storage.relation_sets().iter().filter(|set| has_gaps(set.ty())) {
            let filled = all.push_mut(Filled { values: Values::new(set.ty()), cells: Vec::new() });
            for row in 0..set.rows().len() {
                let (source, target) = set.links().ends(row);
                filled.values.push_clone(set.value(row));
                filled.cells.push((source, target.to_bits()));
            }
        }
        all
    }

    fn take_over_components(&mut self, all: Vec<Filled>) {
        for Filled { mut values, cells } in all {
            let ty = values.component_type();
            for (index, (entity, key)) in cells.into_iter().enumerate() {
                if let Some(carried) = self.storage.get_attachment(entity, Attachment { ty, key }) {
                    put_back(values.get_mut(index), carried);
                    self.storage.exchange_unseen(&mut values, index, entity, key);
                }
            }
        }
    }

    fn filled_resources(&self) -> Vec<(&'static ComponentInfo, Values)> {
        let mut all = Vec::new();
        for info in registry().resources().filter(|info| has_gaps(info.component_type())) {
            if let Some(resource) = self.derived_resource(info) {
                let (_, values) = all.push_mut((info, Values::new(info.component_type())));
                values.push_clone(resource);
            }
        }
        all
    }

    fn take_over_resources(&mut self, all: Vec<(&'static ComponentInfo, Values)>) {
        for (info, mut values) in all {
            if let Some(carried) = self.derived_resource(info) {
                put_back(values.get_mut(0), carried);
                let timed = self.resources.get_any_timed(info.component_type().type_id);
                let changed = timed.map_or(0, |(_, changed)| changed);
                self.resources.insert((info.resource().boxed)(values.get(0)), changed);
            }
        }
    }
}
