//! Which of a world's entities a file gets.

use std::collections::HashSet;

use vixen_ecs::__dynamic::{self as ecs, Attachment, ComponentType, Role, walk};
use vixen_ecs::{
    ComponentInfo, Entity, IncludeDisabled, SceneRoot, Transient, With, World, registry,
};

use super::origin::{Stamp, unknowns_of};
use crate::contents::{Contents, reflected};
use crate::diagnostic::SceneError;

pub(super) fn is_saved(ty: &ComponentType) -> bool {
    ty.info.is_some() || ty.kind().is_some()
}

/// The descendants of `root`, each parent before its children. `resources` are saved with them.
pub(crate) fn under(
    world: &World,
    root: Entity,
    resources: &Contents,
) -> Result<Vec<Entity>, SceneError> {
    if !world.contains(root) {
        return Err(SceneError::new(format_args!(
            "cannot capture under entity {root}, which is not alive"
        )));
    }
    Ok(lasting(world, world.descendants(root).collect(), resources))
}

/// `tops` with their descendants, each parent before its children.
pub(crate) fn trees(world: &World, tops: &[Entity]) -> Vec<Entity> {
    let tree = |&top: &Entity| [top].into_iter().chain(world.descendants(top));
    lasting(world, tops.iter().flat_map(tree).collect(), Contents::no_resources())
}

/// For a save game.
pub(super) fn everything(world: &World, resources: &Contents) -> Vec<Entity> {
    lasting(world, ecs::live_entities(world).collect(), resources)
}

/// For a level, which gets a root of its own with each load.
pub(super) fn everything_but_bare_roots(world: &World) -> Vec<Entity> {
    let mut entities = everything(world, Contents::no_resources());
    let roots = world.query::<Entity>().filtered::<(With<SceneRoot>, IncludeDisabled)>();
    let mut left_out: HashSet<_> = roots.iter().filter(|&root| is_bare(world, root)).collect();
    spare_targets(world, &entities, Contents::no_resources(), &mut left_out);
    entities.retain(|entity| !left_out.contains(entity));
    entities
}

fn is_bare(world: &World, root: Entity) -> bool {
    let mut attachments = Vec::new();
    ecs::attachments(world, root, &mut attachments);
    world.parent(root).is_none()
        && world.is_active::<SceneRoot>(root)
        && attachments.iter().filter(|attachment| is_saved(attachment.ty)).count() == 1
        && unknowns_of(world, root).is_none()
}

/// Takes out the entities that the game builds again after a load.
fn lasting(world: &World, mut entities: Vec<Entity>, resources: &Contents) -> Vec<Entity> {
    let tagged = tagged_trees(world, &entities);
    if !tagged.is_empty() {
        entities.retain(|entity| !tagged.contains(entity));
    }

    let mut attachments = Vec::new();
    let is_hollow = |&entity: &Entity| is_hollow(world, entity, &mut attachments);
    let mut hollow: HashSet<_> = entities.iter().copied().filter(is_hollow).collect();
    if hollow.is_empty() {
        return entities;
    }
    spare_targets(world, &entities, resources, &mut hollow);
    for &entity in &entities {
        if !hollow.contains(&entity) {
            let mut at = entity;
            while let Some(parent) = world.parent(at).filter(|parent| hollow.remove(parent)) {
                at = parent;
            }
        }
    }
    entities.retain(|entity| !hollow.contains(entity));
    entities
}

/// Those of `entities` that are `Transient`, and their descendants.
fn tagged_trees(world: &World, entities: &[Entity]) -> HashSet<Entity> {
    let mut pending: Vec<_> =
        entities.iter().copied().filter(|&entity| world.has::<Transient>(entity)).collect();
    let mut found = HashSet::new();
    while let Some(entity) = pending.pop() {
        if found.insert(entity) {
            pending.extend(world.children(entity));
        }
    }
    found
}

/// Whether no file gave the entity, and nothing would be left of it in one.
fn is_hollow(world: &World, entity: Entity, attachments: &mut Vec<Attachment>) -> bool {
    let is_known = |source: &Stamp| source.origin().id.is_some() || source.is_from_a_file();
    if world.get(entity).is_some_and(is_known) {
        return false;
    }
    attachments.clear();
    ecs::attachments(world, entity, attachments);
    let is_about_the_entity = |ty: &ComponentType| match ty.role {
        Role::Identity => true,
        Role::Sparse => registry().of(ty).is_some_and(ComponentInfo::is_of_a_state),
        _ => false,
    };
    attachments.retain(|attachment| !is_about_the_entity(attachment.ty));
    !attachments.is_empty()
        && !attachments.iter().any(|attachment| is_saved(attachment.ty))
        && unknowns_of(world, entity).is_none()
}

/// Takes whatever `holders` or `resources` refer to out of `left_out`.
fn spare_targets(
    world: &World,
    holders: &[Entity],
    resources: &Contents,
    left_out: &mut HashSet<Entity>,
) {
    if left_out.is_empty() {
        return;
    }
    for column in &resources.batch.columns {
        walk::references(reflected(column, 0), |target, _| _ = left_out.remove(&target));
    }
    references_of(world, holders.iter().copied(), |_, _, target| _ = left_out.remove(&target));
}

/// Calls `visit` with the holder, the component and the target of each reference and of each edge
/// that a file could hold.
pub(crate) fn references_of(
    world: &World,
    holders: impl Iterator<Item = Entity>,
    mut visit: impl FnMut(Entity, Attachment, Entity),
) {
    let mut attachments = Vec::new();
    for holder in holders {
        ecs::attachments(world, holder, &mut attachments);
        for attachment in attachments.drain(..).filter(|attachment| is_saved(attachment.ty)) {
            if let Some(target) = attachment.target() {
                visit(holder, attachment, target);
            }
            if attachment.ty.can_refer_to_entities()
                && let Some(value) = ecs::reflected(world, holder, attachment)
            {
                walk::references(value, |target, _| visit(holder, attachment, target));
            }
        }
    }
}
