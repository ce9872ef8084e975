//! Writing images into the client's world, with the changes that a reload makes.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use vixen_ecs::__dynamic::{self as ecs, AnyComponent, Attachment, Revision, Values, walk};
use vixen_ecs::Entity;

use super::mirror::Mirror;
use crate::net::UnitId;
use crate::net::image::{FIRST_PART, Part, is_enabled, parent_of, parts};
use crate::net::types::{Purpose, TYPES, is_replicated};
use crate::net::words::write_valid;

/// Each is about the newest image of a unit.
pub(super) enum Job {
    /// Writes what differs from this earlier image.
    Update(UnitId, Vec<u64>),
    /// Writes the references again, since a target has come or gone.
    Relink(UnitId),
    /// Tries its parent again.
    Parent(UnitId),
    /// Writes what differs from the world.
    Reset(UnitId),
}

impl Job {
    pub(super) fn unit(&self) -> UnitId {
        let (Self::Update(unit, _) | Self::Relink(unit) | Self::Parent(unit) | Self::Reset(unit)) =
            *self;
        unit
    }
}

pub(super) struct Writer<'w, 'r, 'o> {
    mirror: &'w Mirror,
    revision: &'w mut Revision<'r, 'o>,
    /// The entities that are about to be despawned.
    doomed: FxHashSet<Entity>,
    /// By child, its unit and its new parent.
    moves: BTreeMap<Entity, (UnitId, Entity)>,
    /// What has been written, and so must not be put back by a copy from before that.
    written: FxHashSet<(Entity, usize, u64)>,
}

impl<'w, 'r, 'o> Writer<'w, 'r, 'o> {
    pub(super) fn new(
        mirror: &'w Mirror,
        revision: &'w mut Revision<'r, 'o>,
        doomed: FxHashSet<Entity>,
    ) -> Self {
        Self { mirror, revision, doomed, moves: BTreeMap::new(), written: FxHashSet::default() }
    }

    /// Returns the units that could not get their parents.
    pub(super) fn run(mut self, jobs: Vec<Job>) -> Vec<UnitId> {
        for job in &jobs {
            let Some(unit) = self.mirror.units.get(job.unit()) else { continue };
            let (_, image) = unit.states.newest();
            if job.unit() < TYPES.resource_count {
                self.resource(job, image);
            } else if self.revision.world().contains(unit.local) {
                self.entity(job, unit.local, image);
            }
        }
        self.move_all()
    }

    fn resource(&mut self, job: &Job, image: &[u64]) {
        let Purpose::Resource(info) = TYPES.all[job.unit() as usize].purpose else { return };
        let Some(part) = parts(image).next() else {
            return ecs::put_resource(self.revision.world_mut(), info, None);
        };
        let old = ecs::resource(self.revision.world(), info);
        if let Some(new) = self.changed(&part, image, old) {
            ecs::put_resource(self.revision.world_mut(), info, Some(new.get(0)));
        }
    }

    /// The part written onto a copy of `old`, unless that leaves it as it is.
    fn changed(
        &self,
        part: &Part,
        image: &[u64],
        old: Option<&dyn AnyComponent>,
    ) -> Option<Values> {
        let mut new = Values::new(part.ty.ty);
        match old {
            Some(old) => new.push_clone(old),
            None => _ = new.push_zeroed(),
        }
        write_valid(&image[part.value.clone()], new.get_mut(0), &part.ty.outline, |remote| {
            self.mirror.local(remote)
        });
        let both = old.and_then(|old| old.reflect().zip(new.get(0).reflect()));
        let is_same = both
            .is_some_and(|(old, new)| walk::first_difference(old, new, &|a, b| a == b).is_none());
        if is_same { None } else { Some(new) }
    }

    /// `None` for an edge whose target the client lacks.
    fn attachment_of(&self, part: &Part) -> Option<Attachment> {
        let remote = Attachment { ty: part.ty.ty, key: part.key };
        match remote.target().map(|target| self.mirror.local(target)) {
            Some(Entity::NONE) => None,
            Some(target) => Some(Attachment::edge(remote.ty, target)),
            None => Some(remote),
        }
    }

    fn entity(&mut self, job: &Job, entity: Entity, image: &[u64]) {
        let old = if let Job::Update(_, old) = job { &old[..] } else { image };
        let is_reset = matches!(job, Job::Reset(_));
        let is_relink = matches!(job, Job::Relink(_));
        self.parent(job, entity, image, old);
        if is_reset || is_relink || old.get(..FIRST_PART) != image.get(..FIRST_PART) {
            let has_its_parent = !self.mirror.local(parent_of(image)).is_none();
            self.revision.set_enabled(entity, is_enabled(image, has_its_parent));
        }

        let mut earlier =
            FxHashMap::from_iter(parts(old).map(|part| ((part.index, part.key), part)));
        let mut present = Vec::new();
        for part in parts(image) {
            let before = earlier.remove(&(part.index, part.key));
            let Some(attachment) = self.attachment_of(&part) else { continue };
            present.push(attachment);
            let is_new = before
                .as_ref()
                .is_none_or(|before| old[before.value.clone()] != image[part.value.clone()]);
            let can_refer = part.ty.can_refer || attachment.target().is_some();
            let is_due = is_new || is_reset || is_relink && can_refer;
            if is_due && self.written.insert((entity, part.index, attachment.key)) {
                let held = ecs::attachment(self.revision.world(), entity, attachment);
                if let Some(new) = self.changed(&part, image, held) {
                    self.revision.put(entity, attachment.key, new);
                }
            }
            if !attachment.ty.is_keyed()
                && (is_reset || before.is_none_or(|before| before.is_on != part.is_on))
            {
                self.revision.set_component_enabled(entity, attachment, part.is_on);
            }
        }

        let mut gone = Vec::from_iter(earlier.values().filter_map(|part| self.attachment_of(part)));
        let mut held = Vec::new();
        ecs::attachments(self.revision.world(), entity, &mut held);
        let is_present = FxHashSet::from_iter(
            present.iter().map(|attachment| (attachment.ty.id, attachment.key)),
        );
        // An edge to what is about to be despawned must not take its source along.
        let is_outdated = |held: &Attachment| {
            is_reset || held.target().is_some_and(|target| self.doomed.contains(&target))
        };
        gone.extend(held.into_iter().filter(|held| is_replicated(held.ty) && is_outdated(held)));
        gone.retain(|gone| !is_present.contains(&(gone.ty.id, gone.key)));
        gone.sort_by_key(|gone| (TYPES.index_of_component(gone.ty), gone.key));
        gone.into_iter().for_each(|gone| self.revision.remove(entity, gone));

        for edges in
            present.chunk_by(|first, next| first.ty == next.ty).filter(|edges| edges.len() > 1)
        {
            let targets = Vec::from_iter(edges.iter().filter_map(|edge| edge.target()));
            if !targets.is_empty() {
                self.revision.arrange_targets(entity, edges[0].ty, &targets);
            }
        }
    }

    /// An entity that has no parent on the server may stay under one of the client's own.
    fn parent(&mut self, job: &Job, entity: Entity, image: &[u64], old: &[u64]) {
        let remote = parent_of(image);
        let wanted = self.mirror.local(remote);
        let current = self.revision.world().parent(entity).unwrap_or_default();
        let is_under_a_copy =
            self.mirror.remote(current).is_some() || self.doomed.contains(&current);
        let is_due = !matches!(job, Job::Update(..)) || old.is_empty() || parent_of(old) != remote;
        if is_due && current != wanted && (!wanted.is_none() || is_under_a_copy) {
            self.moves.insert(entity, (job.unit(), wanted));
        }
    }

    fn move_all(self) -> Vec<UnitId> {
        let moves = self.moves.iter().map(|(&child, &(_, parent))| (child, parent));
        let (to_the_top, to_parents): (Vec<_>, Vec<_>) =
            moves.partition(|(_, parent)| parent.is_none());
        let detach = |revision: &mut Revision<'_, '_>, child| {
            _ = revision.world_mut().set_parent(child, Entity::NONE)
        };
        to_the_top.into_iter().for_each(|(child, _)| detach(self.revision, child));
        let refused = self.revision.set_parents(&to_parents);
        refused.iter().for_each(|&child| detach(self.revision, child));
        refused.into_iter().map(|child| self.moves[&child].0).collect()
    }
}
