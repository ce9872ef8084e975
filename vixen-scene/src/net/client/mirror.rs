//! What the client has of each unit, and which of its entities stand for the server's.

use std::collections::BTreeSet;
use std::mem;

use bytemuck::Zeroable;
use rustc_hash::{FxHashMap, FxHashSet};
use vixen_ecs::__dynamic::{self as ecs, Era, Revision};
use vixen_ecs::{Component, Entity, IncludeDisabled, World};

use super::delivery::{Delivery, Survey, Update};
use super::units::{Unit, Units};
use super::writing::{Job, Writer};
use crate::net::image::{Part, are_alike, entity_of, parts};
use crate::net::types::{TYPES, WireType};
use crate::net::words::write_valid;
use crate::net::{Tick, UnitId};

/// Marks an entity that stands for one of the server's, so that it is known again after a restore.
#[derive(Clone, Copy, Zeroable, Component)]
#[vixen(transient, sparse, name = "VixenMirrored")]
struct Mirrored {
    remote: Entity,
    /// A clone of the entity has another handle.
    local: Entity,
}

#[derive(Default)]
pub(super) struct Mirror {
    pub(super) units: Units,
    remotes: FxHashMap<Entity, Entity>,
    /// Each unit that is referred to, with each that refers to it.
    references: BTreeSet<(UnitId, UnitId)>,
    /// Those whose parents would make a cycle with parents that are out of date.
    unplaced: Vec<UnitId>,
    era: Option<Era>,
    size: usize,
}

impl Mirror {
    pub(super) fn size(&self) -> usize {
        self.size
    }

    pub(super) fn local(&self, remote: Entity) -> Entity {
        let unit = self.units.get(TYPES.unit_of(remote)).filter(|unit| unit.remote == remote);
        unit.map_or(Entity::NONE, |unit| unit.local)
    }

    pub(super) fn remote(&self, local: Entity) -> Option<Entity> {
        self.remotes.get(&local).copied()
    }

    /// Whether it has the entity, or knows what has become of it since `tick`.
    pub(super) fn has_news_of(&self, remote: Entity, tick: Tick) -> bool {
        let unit = self.units.get(TYPES.unit_of(remote));
        unit.is_some_and(|unit| unit.remote == remote || unit.states.newest().0 >= tick)
    }

    /// As [`local`](Self::local), but it may give the handle of a copy that has gone.
    pub(super) fn local_or_former(&self, remote: Entity) -> Entity {
        match self.units.get(TYPES.unit_of(remote)) {
            Some(unit) if unit.remote == remote => unit.local,
            Some(&Unit { former: (was, local), .. }) if was == remote => local,
            _ => Entity::NONE,
        }
    }

    pub(super) fn take_in(&mut self, world: &mut World, delivery: &Delivery) {
        if self.era.replace(ecs::era_of(world)).is_some_and(|era| era != ecs::era_of(world)) {
            self.find_again(world);
            self.reset(world);
        }
        let is_calm = delivery.updates.iter().all(|update| update.survey.is_none());
        ecs::revise(world, |revision| {
            let mut jobs = Vec::new();
            let mut packed = Vec::new();
            for update in &delivery.updates {
                let image = &delivery.words[update.words.clone()];
                jobs.extend(self.take_image(revision, update, image, is_calm, &mut packed));
            }
            jobs.extend(self.unplaced.drain(..).map(Job::Parent));
            self.finish(revision, jobs);
        });
    }

    /// Scalars are written at once. It returns what else is to be done. `is_calm` says whether the
    /// packet has nothing but scalars.
    #[inline]
    fn take_image(
        &mut self,
        revision: &mut Revision<'_, '_>,
        update: &Update,
        image: &[u64],
        is_calm: bool,
        packed: &mut Vec<u8>,
    ) -> Option<Job> {
        let place = update.place.unwrap_or_else(|| self.units.add(update.unit));
        let unit = &self.units[place];
        let (_, old) = unit.states.newest();
        // A reference to an entity that may yet come or go would be written twice.
        let must_wait = |part: Part| part.is_an_edge() || part.ty.can_refer && !is_calm;
        let is_direct = update.survey.is_none()
            && revision.world().contains(unit.local)
            && (unit.survey.targets.is_empty() || !changed_parts(old, image).any(must_wait));
        let job = if is_direct {
            self.write_scalars(revision, unit.local, old, image, packed);
            None
        } else {
            Some(Job::Update(update.unit, old.to_vec()))
        };
        let unit = &mut self.units[place];
        self.size -= unit.states.size();
        unit.states.push(update.tick, update.base, image);
        self.size += unit.states.size();
        if let Some(Survey { targets, size }) = &update.survey {
            let old =
                mem::replace(&mut unit.survey, Survey { targets: targets.clone(), size: *size });
            self.size = self.size + size - old.size;
            if old.targets != *targets {
                old.targets.iter().for_each(|&target| {
                    _ = self.references.remove(&(TYPES.unit_of(target), update.unit))
                });
                self.references
                    .extend(targets.iter().map(|&target| (TYPES.unit_of(target), update.unit)));
            }
        }
        job
    }

    /// For images that differ only in scalars.
    #[inline]
    fn write_scalars(
        &self,
        revision: &mut Revision<'_, '_>,
        entity: Entity,
        old: &[u64],
        new: &[u64],
        packed: &mut Vec<u8>,
    ) {
        for part in changed_parts(old, new) {
            let words = &new[part.value];
            let attachment = ecs::Attachment { ty: part.ty.ty, key: part.key };
            let WireType { scalars, outline, .. } = part.ty;
            revision.write(entity, attachment, |value| {
                if scalars.is_direct() {
                    scalars.write(words, value, packed);
                } else {
                    write_valid(words, value, outline, |remote| self.local(remote));
                }
            });
        }
    }

    pub(super) fn reset(&mut self, world: &mut World) {
        if self.era.replace(ecs::era_of(world)) != Some(ecs::era_of(world)) {
            self.find_again(world);
        }
        let mut units = Vec::from_iter(self.units.iter_mut().map(|unit| unit.id));
        units.sort_unstable();
        self.unplaced.clear();
        ecs::revise(world, |revision| {
            self.finish(revision, units.into_iter().map(Job::Reset).collect())
        });
    }

    /// For a world that has been restored, in which an old handle may name anything.
    fn find_again(&mut self, world: &mut World) {
        self.remotes.clear();
        for unit in self.units.iter_mut() {
            unit.local = Entity::NONE;
            unit.former = Default::default();
        }
        let marked = world.query::<(Entity, &Mirrored)>().filtered::<IncludeDisabled>();
        let marked =
            marked.iter().filter(|(entity, mark)| mark.local == *entity).map(|(_, &mark)| mark);
        let mut gone = Vec::new();
        for Mirrored { remote, local } in marked {
            match self.units.get_mut(TYPES.unit_of(remote)) {
                Some(unit) if unit.remote == remote && unit.local.is_none() => {
                    unit.local = local;
                    self.remotes.insert(local, remote);
                }
                _ => gone.push(local),
            }
        }
        gone.into_iter().for_each(|local| _ = world.despawn(local));
    }

    /// Spawns and despawns first, so that each reference has its target.
    fn finish(&mut self, revision: &mut Revision<'_, '_>, mut jobs: Vec<Job>) {
        let mut relinked = BTreeSet::new();
        let mut doomed = FxHashSet::default();
        for job in &mut jobs {
            let unit = job.unit();
            if let Some(old) = self.give_an_entity(revision, unit) {
                doomed.extend(Some(old).filter(|old| !old.is_none()));
                *job = Job::Update(unit, Vec::new());
                relinked.extend(
                    self.references
                        .range((unit, 0)..=(unit, UnitId::MAX))
                        .map(|&(_, referrer)| referrer),
                );
            }
        }
        jobs.extend(relinked.into_iter().map(Job::Relink));
        if !jobs.is_empty() {
            self.unplaced = Writer::new(self, revision, doomed).run(jobs);
        }
    }

    /// Has the unit's entity be the one that its newest image calls for. If that is another,
    /// it returns the old one, which may be `NONE`.
    fn give_an_entity(&mut self, revision: &mut Revision<'_, '_>, id: UnitId) -> Option<Entity> {
        let unit = self.units.get_mut(id)?;
        let remote = entity_of(id, unit.states.newest().1);
        if remote == unit.remote && (remote.is_none() || revision.world().contains(unit.local)) {
            return None;
        }
        let old = mem::take(&mut unit.local);
        self.remotes.remove(&old);
        if !old.is_none() {
            unit.former = (unit.remote, old);
        }
        if revision.world().contains(old) {
            revision.despawn(old);
        }
        unit.remote = remote;
        if !remote.is_none() {
            let world = revision.world_mut();
            unit.local = world.spawn(());
            _ = world.insert(unit.local, Mirrored { remote, local: unit.local });
            self.remotes.insert(unit.local, remote);
        }
        Some(old)
    }
}

/// For two images that have the same parts in the same places.
#[inline]
fn changed_parts(old: &[u64], new: &[u64]) -> impl Iterator<Item = Part> {
    parts(new).filter(|part| !are_alike(&old[part.value.clone()], &new[part.value.clone()]))
}
