//! The changes to a world that data can ask for. A reload makes many together, and an editor one
//! at a time, each of which then gives the change that undoes it.

#![doc(hidden)]

use std::collections::{HashMap, HashSet};
use std::mem;
use std::sync::Arc;

use vixen_ecs::__dynamic::{
    self as ecs, Attachment, Batch, BatchEntity, ComponentType, Revision, Role, Stored, Values,
    path, walk,
};
use vixen_ecs::{ComponentInfo, Entity, Error, Reflect, World};

use super::amendment::{Amendment, Holder};
use super::deletion;
use super::id_index::{IdIndex, replace_id};
use super::origin::Stamp;
use super::resources::clone_resource;

/// The new handle of each entity that has come back.
pub type Renamed = HashMap<Entity, Entity>;

pub enum WorldEdit {
    /// Attaches a value, or overwrites with it.
    Put(Entity, Attachment, Values),
    Amend(Box<Amendment>),
    Remove(Entity, Attachment),
    /// Gives an edge the followers that it had, among the targets and among the sources.
    PlaceEdge(Entity, Attachment, [Entity; 2]),
    /// Puts the edges to these targets first, in this order.
    ArrangeEdges(Entity, &'static ComponentType, Vec<Entity>),
    PutResource(&'static ComponentInfo, Option<Values>),
    EnableEntity(Entity, bool),
    EnableComponent(Entity, Attachment, bool),
    Rename(Entity, Option<Arc<str>>),
    Restamp(Stamps),
    Move(Entity, Position),
    /// Despawns entities with all that goes with them.
    Delete(Vec<Entity>),
    /// Despawns one tree, to which no edge leads from outside.
    Despawn(Entity),
    /// It has a position for each entity that the batch leaves parentless. If the entities are
    /// coming back, their references are to their `former` handles, and else to the next ones.
    Spawn {
        batch: Batch,
        former: Vec<Entity>,
        positions: Vec<Position>,
    },
    /// In order. If one is refused, those before it are taken back.
    Several(Vec<WorldEdit>),
}

/// A value or a field of it, or else an id.
#[derive(PartialEq, Eq, Hash)]
struct Place {
    entity: Entity,
    attachment: Option<Attachment>,
    route: Vec<usize>,
}

/// The origin that each of some entities is to have.
pub struct Stamps(pub(crate) Vec<(Entity, Stamp)>);

#[derive(Clone, Copy)]
pub struct Position {
    pub parent: Entity,
    /// The sibling that follows, or `Entity::NONE` for the last place.
    pub before: Entity,
}

impl Position {
    pub fn last_under(parent: Entity) -> Self {
        Self { parent, before: Entity::NONE }
    }

    pub fn of(world: &World, entity: Entity) -> Self {
        let parent = world.parent(entity).unwrap_or_default();
        Self { parent, before: ecs::next_sibling(world, entity).unwrap_or_default() }
    }
}

pub(crate) fn remap_value(value: &mut Values, renamed: &Renamed) {
    if let Some(value) = value.get_mut(0).reflect_mut() {
        walk::remap_references(value, |target, _, _| *renamed.get(&target).unwrap_or(&target));
    }
}

pub(super) fn remap_attachment(
    holder: &mut Entity,
    attachment: &mut Attachment,
    renamed: &Renamed,
) {
    let current = |entity: Entity| *renamed.get(&entity).unwrap_or(&entity);
    *holder = current(*holder);
    if let Some(target) = attachment.target() {
        *attachment = Attachment::edge(attachment.ty, current(target));
    }
}

impl WorldEdit {
    pub const NOTHING: Self = Self::Several(Vec::new());

    pub fn create(parent: Entity) -> Self {
        let batch = Batch { entities: vec![BatchEntity::default()], columns: Vec::new() };
        Self::Spawn { batch, former: Vec::new(), positions: vec![Position::last_under(parent)] }
    }

    /// The edit that gives a value the state that it has now.
    fn restoring(world: &World, entity: Entity, attachment: Attachment) -> Self {
        let Some(value) = ecs::clone_attachment(world, entity, attachment) else {
            return Self::Remove(entity, attachment);
        };
        let mut steps = vec![Self::Put(entity, attachment, value)];
        if ecs::is_switched_on(world, entity, attachment) == Some(false) {
            steps.push(Self::EnableComponent(entity, attachment, false));
        }
        let followers = ecs::followers(world, entity, attachment);
        steps.extend(followers.map(|followers| Self::PlaceEdge(entity, attachment, followers)));
        Self::Several(steps)
    }

    pub fn put<T: Stored>(entity: Entity, value: T) -> Self {
        let value = Values::one(value);
        Self::Put(entity, value.component_type().into(), value)
    }

    /// The edit that makes what lies at `route` in an entity's value equal to `piece`.
    pub fn overwrite(
        world: &World,
        entity: Entity,
        attachment: Attachment,
        route: &[usize],
        piece: &dyn Reflect,
    ) -> Option<Self> {
        let mut value = ecs::clone_attachment(world, entity, attachment)?;
        let place = path::follow_mut(value.get_mut(0).reflect_mut()?, route)?;
        if place.info().id != piece.info().id {
            return None;
        }
        walk::copy(piece, place);
        Some(Self::amend(Holder::Entity(entity, attachment), value))
    }

    /// The edits that it comes down to.
    fn steps(&self) -> Vec<&Self> {
        match self {
            Self::Several(steps) => steps.iter().flat_map(Self::steps).collect(),
            _ => vec![self],
        }
    }

    /// The entities that this would delete.
    pub fn deleted(&self) -> Vec<Entity> {
        let of_step = |step: &Self| match step {
            Self::Delete(entities) => entities.clone(),
            _ => Vec::new(),
        };
        self.steps().into_iter().flat_map(of_step).collect()
    }

    /// Whether it overwrites all that `other` does, and so can stand for both.
    pub fn covers(&self, other: &Self) -> bool {
        let own =
            HashSet::<_>::from_iter(self.steps().into_iter().filter_map(Self::places).flatten());
        let is_covered = |places: Vec<Place>| places.iter().all(|place| own.contains(place));
        other.steps().into_iter().all(|step| step.places().is_some_and(is_covered))
    }

    /// What one step overwrites, if that is all it does.
    fn places(&self) -> Option<Vec<Place>> {
        let of_resource = |info: &ComponentInfo| (Entity::NONE, Some(info.component_type().into()));
        let (entity, attachment) = match *self {
            Self::Put(entity, attachment, _)
            | Self::Remove(entity, attachment)
            | Self::EnableComponent(entity, attachment, _)
            | Self::PlaceEdge(entity, attachment, _) => (entity, Some(attachment)),
            Self::Amend(ref amendment) => match amendment.holder {
                Holder::Entity(entity, attachment) => (entity, Some(attachment)),
                Holder::Resource(info) => of_resource(info),
            },
            Self::PutResource(info, _) => of_resource(info),
            Self::Rename(entity, _) => (entity, None),
            _ => return None,
        };
        let routes = match self {
            Self::Amend(amendment) => amendment.routes(),
            _ => vec![Vec::new()],
        };
        Some(routes.into_iter().map(|route| Place { entity, attachment, route }).collect())
    }

    /// Returns the reverse.
    pub fn make(self, world: &mut World, renamed: &mut Renamed) -> Result<Self, Error> {
        Ok(match self {
            Self::Put(entity, attachment, value) => {
                if matches!(attachment.ty.role, Role::Identity) {
                    IdIndex::forget(world);
                }
                let lost = ecs::displaced_by(world, entity, attachment).unwrap_or(attachment);
                let reverse = Self::restoring(world, entity, lost);
                ecs::put(world, entity, attachment.key, value).map(|()| reverse)?
            }
            Self::Amend(amendment) => amendment.make(world, renamed)?,
            // The hooks of an earlier step may have done this one.
            Self::Remove(entity, held) if ecs::attachment(world, entity, held).is_none() => {
                Self::NOTHING
            }
            Self::Despawn(top) if !world.contains(top) => Self::NOTHING,
            Self::Remove(entity, attachment) => {
                let reverse = Self::restoring(world, entity, attachment);
                ecs::discard(world, entity, attachment).map(|()| reverse)?
            }
            Self::PlaceEdge(source, edge, followers) => {
                let old = ecs::followers(world, source, edge).unwrap_or_default();
                ecs::set_followers(world, source, edge, followers);
                Self::PlaceEdge(source, edge, old)
            }
            Self::ArrangeEdges(source, ty, targets) => {
                let mut held = Vec::new();
                ecs::attachments(world, source, &mut held);
                let old = held.iter().filter(|edge| edge.ty == ty).filter_map(|edge| edge.target());
                ecs::revise(world, |revision| revision.arrange_targets(source, ty, &targets));
                Self::ArrangeEdges(source, ty, old.collect())
            }
            Self::PutResource(info, value) => {
                let reverse = Self::PutResource(info, clone_resource(world, info));
                ecs::put_resource(world, info, value.as_ref().map(|values| values.get(0)));
                reverse
            }
            Self::EnableEntity(entity, on) => {
                let reverse = Self::EnableEntity(entity, world.is_enabled(entity));
                world.set_enabled(entity, on).map(|()| reverse)?
            }
            Self::EnableComponent(entity, attachment, on) => {
                let was_on = ecs::is_switched_on(world, entity, attachment) == Some(true);
                ecs::switch(world, entity, attachment, on)?;
                Self::EnableComponent(entity, attachment, was_on)
            }
            Self::Rename(entity, id) => Self::Rename(entity, replace_id(world, entity, id)?),
            Self::Restamp(Stamps(mut stamps)) => {
                IdIndex::forget(world);
                for (entity, stamp) in &mut stamps {
                    let old = world.get(*entity).cloned().unwrap_or(Stamp::Unloaded);
                    // A hook of an earlier step may have despawned it.
                    _ = world.insert(*entity, mem::replace(stamp, old));
                }
                Self::Restamp(Stamps(stamps))
            }
            Self::Move(entity, Position { parent, before }) => {
                let reverse = Self::Move(entity, Position::of(world, entity));
                world.set_parent(entity, parent)?;
                ecs::move_before(world, entity, before);
                reverse
            }
            Self::Delete(entities) => {
                Self::Several(deletion::steps(world, &entities)).make(world, renamed)?
            }
            Self::Despawn(top) => {
                let former: Vec<_> = [top].into_iter().chain(world.descendants(top)).collect();
                let batch = Batch::capture(world, &former, |_| true);
                let positions = vec![Position::of(world, top)];
                world.despawn(top).map(|()| Self::Spawn { batch, former, positions })?
            }
            Self::Spawn { batch, former, positions } => {
                Self::Delete(spawn(world, batch, &former, &positions, renamed))
            }
            Self::Several(steps) => Self::make_all(steps, world, renamed)?,
        })
    }

    /// Makes `edits` as a part of one operation, so that all are in place before the first hook.
    /// One that the world refuses is left out. Returns the entities that it could not move.
    pub(crate) fn make_together(edits: Vec<Self>, revision: &mut Revision<'_, '_>) -> Vec<Entity> {
        let mut moves = Vec::new();
        let mut refused = Vec::new();
        for edit in edits {
            match edit {
                Self::Put(entity, attachment, value) => revision.put(entity, attachment.key, value),
                Self::Remove(entity, attachment) => revision.remove(entity, attachment),
                Self::ArrangeEdges(source, ty, targets) => {
                    revision.arrange_targets(source, ty, &targets)
                }
                Self::EnableEntity(entity, on) => revision.set_enabled(entity, on),
                Self::EnableComponent(entity, attachment, on) => {
                    revision.set_component_enabled(entity, attachment, on);
                }
                Self::Move(entity, position) => moves.push((entity, position)),
                Self::Despawn(entity) => revision.despawn(entity),
                Self::Delete(entities) => {
                    for entity in entities {
                        revision.despawn(entity);
                    }
                }
                Self::Spawn { batch, positions, .. } => {
                    IdIndex::forget(revision.world_mut());
                    revision.spawn(
                        batch,
                        &Vec::from_iter(positions.iter().map(|position| position.parent)),
                    );
                }
                Self::Several(steps) => refused.extend(Self::make_together(steps, revision)),
                Self::Amend(_)
                | Self::PlaceEdge(..)
                | Self::PutResource(..)
                | Self::Rename(..)
                | Self::Restamp(_) => {
                    _ = edit.make(revision.world_mut(), &mut Renamed::new());
                }
            }
        }
        let parents = moves.iter().map(|&(entity, position)| (entity, position.parent));
        refused.extend(revision.set_parents(&Vec::from_iter(parents)));
        for (entity, Position { parent, before }) in moves {
            if revision.world().parent(entity) == Some(parent) {
                revision.move_before(entity, before);
            }
        }
        refused
    }

    fn make_all(steps: Vec<Self>, world: &mut World, renamed: &mut Renamed) -> Result<Self, Error> {
        let mut reverses = Vec::new();
        for mut step in steps {
            step.remap(renamed);
            match step.make(world, renamed) {
                Ok(reverse) => reverses.push(reverse),
                Err(error) => {
                    for mut reverse in reverses.into_iter().rev() {
                        reverse.remap(renamed);
                        _ = reverse.make(world, renamed);
                    }
                    return Err(error);
                }
            }
        }
        reverses.reverse();
        Ok(Self::Several(reverses))
    }

    pub fn remap(&mut self, renamed: &Renamed) {
        let current = |entity: Entity| *renamed.get(&entity).unwrap_or(&entity);
        let rename = |entity: &mut Entity| *entity = current(*entity);
        match self {
            _ if renamed.is_empty() => {}
            Self::EnableEntity(entity, _) | Self::Rename(entity, _) | Self::Despawn(entity) => {
                rename(entity)
            }
            Self::Delete(entities) => entities.iter_mut().for_each(rename),
            Self::Restamp(Stamps(stamps)) => {
                stamps.iter_mut().for_each(|(entity, _)| rename(entity))
            }
            Self::Remove(entity, attachment) | Self::EnableComponent(entity, attachment, _) => {
                remap_attachment(entity, attachment, renamed)
            }
            Self::Put(entity, attachment, value) => {
                remap_attachment(entity, attachment, renamed);
                remap_value(value, renamed);
            }
            Self::Amend(amendment) => amendment.remap(renamed),
            Self::PlaceEdge(source, edge, followers) => {
                remap_attachment(source, edge, renamed);
                followers.iter_mut().for_each(rename);
            }
            Self::PutResource(_, value) => {
                value.iter_mut().for_each(|values| remap_value(values, renamed))
            }
            Self::Move(entity, Position { parent, before }) => {
                [entity, parent, before].into_iter().for_each(rename)
            }
            Self::ArrangeEdges(source, _, targets) => {
                targets.iter_mut().chain([source]).for_each(rename)
            }
            Self::Spawn { batch, positions, .. } => {
                for Position { parent, before } in positions {
                    rename(parent);
                    rename(before);
                }
                for column in &mut batch.columns {
                    column.remap(current);
                }
            }
            Self::Several(steps) => steps.iter_mut().for_each(|step| step.remap(renamed)),
        }
    }
}

/// Returns the tops.
fn spawn(
    world: &mut World,
    batch: Batch,
    former: &[Entity],
    positions: &[Position],
    renamed: &mut Renamed,
) -> Vec<Entity> {
    let indices: HashMap<_, usize> = former.iter().copied().zip(0..).collect();
    let remap =
        |target, spawned: &[Entity]| indices.get(&target).map_or(target, |&index| spawned[index]);
    let is_top = |&index: &usize| batch.entities[index].parent.is_none();
    let tops = Vec::from_iter((0..batch.entities.len()).filter(is_top));
    let parent =
        positions.first().map(|first| first.parent).filter(|&parent| world.contains(parent));
    IdIndex::forget(world);
    let spawned = batch.spawn_under(world, parent, Some(&remap));
    renamed.extend(former.iter().copied().zip(spawned.iter().copied()));

    let tops = Vec::from_iter(tops.into_iter().map(|index| spawned[index]));
    for (&top, &Position { parent, before }) in tops.iter().zip(positions) {
        // Only a hook can have made either fail.
        _ = world.set_parent(top, parent).and_then(|()| world.mark_dirty(top));
        ecs::move_before(world, top, before);
    }
    tops
}
