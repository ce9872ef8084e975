//! Edits, and taking them back. Making an edit returns the edit that undoes it.

use std::collections::HashMap;
use std::sync::Arc;

use vixen_ecs::__private::{self as ecs, Batch, BatchEntity, Values, walk};
use vixen_ecs::{ComponentInfo, Entity, Error, World, registry};

use super::resources::{clone_resource, resources};
use crate::scene::capture::for_each_reference;
use crate::scene::origin::{KnownIds, replace_id};

/// The entity that an edit has brought into the world, or why it was refused.
pub(super) type Outcome = Result<Option<Entity>, String>;

/// A component goes by its name, with the key for an isotope.
pub(super) enum Edit {
    AddFresh(Entity, String),
    Put {
        entity: Entity,
        name: String,
        value: Values,
        is_enabled: bool,
    },
    Remove(Entity, String),
    PutResource(&'static ComponentInfo, Option<Values>),
    EnableEntity(Entity, bool),
    EnableComponent(Entity, String, bool),
    Rename(Entity, Option<Arc<str>>),
    Move(Entity, Position),
    Delete(Entity),
    /// `former` are the handles that the entities had.
    Spawn {
        batch: Batch,
        former: Vec<Entity>,
        position: Position,
    },
}

#[derive(Clone, Copy)]
pub(super) struct Position {
    pub(super) parent: Entity,
    /// The sibling that follows, or `Entity::NONE` for the last place.
    pub(super) before: Entity,
}

impl Position {
    fn of(world: &World, entity: Entity) -> Self {
        let parent = world.parent(entity).unwrap_or_default();
        Self {
            parent,
            before: world
                .children(parent)
                .skip_while(|&child| child != entity)
                .nth(1)
                .unwrap_or_default(),
        }
    }
}

fn remap_value(value: &mut Values, renamed: &HashMap<Entity, Entity>) {
    if let Some(value) = value.get_mut(0).reflect_mut() {
        walk::remap_references(value, |target, _, _| *renamed.get(&target).unwrap_or(&target));
    }
}

impl Edit {
    pub(super) fn create(parent: Entity) -> Self {
        let batch = Batch { entities: vec![BatchEntity::default()], columns: Vec::new() };
        Self::Spawn {
            batch,
            former: Vec::new(),
            position: Position { parent, before: Entity::NONE },
        }
    }

    /// The edit that gives a component the state that it has now.
    fn restoring(world: &World, entity: Entity, name: String) -> Result<Self, Error> {
        Ok(match ecs::clone_attachment(world, entity, registry().attachment(&name)?.1) {
            Some(value) => Self::Put {
                entity,
                is_enabled: world.is_component_enabled_by_name(entity, &name)?,
                name,
                value,
            },
            None => Self::Remove(entity, name),
        })
    }

    /// Returns the reverse. `renamed` gets the new handle of each entity that comes back.
    fn make(self, world: &mut World, renamed: &mut HashMap<Entity, Entity>) -> Result<Self, Error> {
        Ok(match self {
            Self::AddFresh(entity, name) => {
                world.add_fresh(entity, &name).map(|()| Self::Remove(entity, name))?
            }
            Self::Put { entity, name, value, is_enabled } => {
                let reverse = Self::restoring(world, entity, name.clone())?;
                ecs::put(world, entity, registry().attachment(&name)?.1.key, value)?;
                if !is_enabled {
                    world.set_component_enabled_by_name(entity, &name, false)?;
                }
                reverse
            }
            Self::Remove(entity, name) => {
                let reverse = Self::restoring(world, entity, name.clone())?;
                world.remove_by_name(entity, &name).map(|()| reverse)?
            }
            Self::PutResource(info, value) => {
                let reverse = Self::PutResource(info, clone_resource(world, info));
                ecs::put_resource(world, info, value.as_ref().map(|it| it.get(0)));
                reverse
            }
            Self::EnableEntity(entity, on) => {
                world.set_enabled(entity, on).map(|()| Self::EnableEntity(entity, !on))?
            }
            Self::EnableComponent(entity, name, on) => world
                .set_component_enabled_by_name(entity, &name, on)
                .map(|()| Self::EnableComponent(entity, name, !on))?,
            Self::Rename(entity, id) => Self::Rename(entity, replace_id(world, entity, id)?),
            Self::Move(entity, Position { parent, before }) => {
                let reverse = Self::Move(entity, Position::of(world, entity));
                world.set_parent(entity, parent)?;
                ecs::move_before(world, entity, before);
                reverse
            }
            Self::Delete(entity) => {
                let former: Vec<_> = [entity]
                    .into_iter()
                    .filter(|&entity| world.contains(entity))
                    .chain(world.descendants(entity))
                    .collect();
                let (batch, position) =
                    (Batch::capture(world, &former, |_| true), Position::of(world, entity));
                world.despawn(entity).map(|()| Self::Spawn { batch, former, position })?
            }
            Self::Spawn { batch, former, position } => {
                let indices: HashMap<_, _> = former.iter().copied().zip(0..).collect();
                let remap = |target, spawned: &[Entity]| {
                    indices.get(&target).map_or(target, |&index: &usize| spawned[index])
                };
                let parent = Some(position.parent).filter(|&parent| world.contains(parent));
                KnownIds::forget(world);
                let spawned = batch.spawn_under(world, parent, Some(&remap));
                ecs::move_before(world, spawned[0], position.before);
                renamed.extend(former.into_iter().zip(spawned.iter().copied()));
                Self::Delete(spawned[0])
            }
        })
    }

    fn remap(&mut self, renamed: &HashMap<Entity, Entity>) {
        let rename = |entity: &mut Entity| *entity = *renamed.get(entity).unwrap_or(entity);
        match self {
            Self::AddFresh(entity, _)
            | Self::Remove(entity, _)
            | Self::EnableEntity(entity, _)
            | Self::EnableComponent(entity, ..)
            | Self::Rename(entity, _)
            | Self::Delete(entity) => rename(entity),
            Self::Put { entity, value, .. } => {
                rename(entity);
                remap_value(value, renamed);
            }
            Self::PutResource(_, value) => value.iter_mut().for_each(|it| remap_value(it, renamed)),
            Self::Move(entity, Position { parent, before }) => {
                [entity, parent, before].into_iter().for_each(rename)
            }
            Self::Spawn { batch, position: Position { parent, before }, .. } => {
                [parent, before].into_iter().for_each(rename);
                batch.columns.iter_mut().for_each(|column| {
                    column.remap(|target| *renamed.get(&target).unwrap_or(&target))
                });
            }
        }
    }
}

/// Each step is an edit that leads away from a state, with a number for that state.
#[derive(Default)]
pub(super) struct History {
    undo: Vec<(u64, Edit)>,
    redo: Vec<(u64, Edit)>,
    newest_state: u64,
    saved_state: u64,
    /// The widget whose drag or typing the last step is. What else it does joins that step.
    pub(super) gesture: Option<egui::Id>,
}

impl History {
    pub(super) fn can_undo(&self) -> bool {
        !self.undo.is_empty()
    }

    pub(super) fn can_redo(&self) -> bool {
        !self.redo.is_empty()
    }

    fn state(&self) -> u64 {
        self.undo.last().map_or(0, |&(state, _)| state)
    }

    pub(super) fn is_modified(&self) -> bool {
        self.state() != self.saved_state
    }

    pub(super) fn mark_saved(&mut self) {
        (self.saved_state, self.gesture) = (self.state(), None);
    }

    pub(super) fn apply(
        &mut self,
        world: &mut World,
        edit: Edit,
        gesture: Option<egui::Id>,
    ) -> Outcome {
        let continues = gesture.is_some() && gesture == self.gesture;
        let (reverse, arrived) = self.make(world, edit)?;
        if !continues {
            self.newest_state += 1;
            self.undo.push((self.newest_state, reverse));
        }
        self.redo.clear();
        self.gesture = gesture;
        Ok(arrived)
    }

    pub(super) fn undo(&mut self, world: &mut World) -> Outcome {
        let Some((state, edit)) = self.undo.pop() else { return Ok(None) };
        let (reverse, arrived) = self.make(world, edit)?;
        self.redo.push((state, reverse));
        Ok(arrived)
    }

    pub(super) fn redo(&mut self, world: &mut World) -> Outcome {
        let Some((state, edit)) = self.redo.pop() else { return Ok(None) };
        let (reverse, arrived) = self.make(world, edit)?;
        self.undo.push((state, reverse));
        Ok(arrived)
    }

    fn make(&mut self, world: &mut World, edit: Edit) -> Result<(Edit, Option<Entity>), String> {
        self.gesture = None;
        let mut renamed = HashMap::new();
        let reverse = edit.make(world, &mut renamed).map_err(|error| error.to_string())?;
        if !renamed.is_empty() {
            self.undo.iter_mut().chain(&mut self.redo).for_each(|(_, edit)| edit.remap(&renamed));
            redirect_references(world, &renamed);
        }
        let arrived = if let Edit::Delete(entity) = reverse { Some(entity) } else { None };
        Ok((reverse, arrived))
    }
}

fn redirect_references(world: &mut World, renamed: &HashMap<Entity, Entity>) {
    for (info, mut value) in Vec::from_iter(resources(world)) {
        remap_value(&mut value, renamed);
        ecs::put_resource(world, info, Some(value.get(0)));
    }
    let mut holders = Vec::new();
    for_each_reference(world, |entity, attachment, target| {
        holders.extend(renamed.contains_key(&target).then_some((entity, attachment)))
    });
    holders.dedup();
    for (entity, attachment) in holders {
        // A hook of an earlier holder may have removed this one.
        if let Some(mut value) = ecs::clone_attachment(world, entity, attachment) {
            remap_value(&mut value, renamed);
            _ = ecs::put(world, entity, attachment.key, value);
        }
    }
}
