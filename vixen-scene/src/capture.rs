//! Making a scene from a world.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use vixen_ecs::__private::{
    self as ecs, Attachment, Batch, BatchColumn, ComponentType, path, walk,
};
use vixen_ecs::{Entity, IncludeDisabled, SceneRoot, With, World, registry};

use crate::contents::{Contents, file_name, is_of_kind, reference, references, reflected};
use crate::origin::{Origin, id_of, unknowns_of};
use crate::report::MOST_ERRORS;
use crate::weight::Weight;
use crate::{Diagnostic, ReadOptions, Scene, SceneError};

/// More than the keys, brackets and indentation around an entity or a component.
const WIDEST_FRAME: u64 = 200;

pub(crate) fn under(world: &World, root: Entity) -> Result<Scene, SceneError> {
    if !world.contains(root) {
        return Err(SceneError::new(format_args!(
            "cannot capture under entity {root}, which is not alive"
        )));
    }
    capture(world, world.descendants(root).collect())
}

pub(crate) fn everything(world: &World) -> Result<Scene, SceneError> {
    let roots = world.query::<Entity>().filtered::<(With<SceneRoot>, IncludeDisabled)>();
    let mut left_out: HashSet<_> = roots.iter().filter(|&root| is_bare(world, root)).collect();
    if !left_out.is_empty() {
        for_each_reference(world, |_, _, target| _ = left_out.remove(&target));
    }
    capture(world, ecs::live_entities(world).filter(|entity| !left_out.contains(entity)).collect())
}

fn is_saved(ty: &ComponentType) -> bool {
    ty.info.is_some() || ty.kind().is_some()
}

fn is_bare(world: &World, root: Entity) -> bool {
    let mut attachments = Vec::new();
    ecs::attachments(world, root, &mut attachments);
    world.parent(root).is_none()
        && world.is_active::<SceneRoot>(root)
        && attachments.iter().filter(|attachment| is_saved(attachment.ty)).count() == 1
        && unknowns_of(world, root).is_none()
}

/// Calls `visit` with the holder, the component and the target of each reference in the world.
pub(crate) fn for_each_reference(world: &World, mut visit: impl FnMut(Entity, Attachment, Entity)) {
    let (mut attachments, mut route, mut can_refer) = (Vec::new(), Vec::new(), HashMap::new());
    for entity in ecs::live_entities(world) {
        ecs::attachments(world, entity, &mut attachments);
        for attachment in attachments.drain(..) {
            if *can_refer
                .entry(attachment.ty)
                .or_insert_with(|| attachment.ty.info.is_some_and(walk::can_refer_to_entities))
                && let Some(value) = ecs::reflected(world, entity, attachment)
            {
                references(value, &mut route, &mut |target, _, _| {
                    visit(entity, attachment, target)
                });
            }
        }
    }
}

/// Loaded entities keep the order of their file and the rest follow by slot, except that
/// siblings trade places until they stand in the order of their parent's children.
fn order_as_in_file(world: &World, entities: &mut [Entity]) -> HashMap<Entity, u32> {
    entities.sort_by_cached_key(|&entity| match world.get::<Origin>(entity) {
        Some(origin) => (false, origin.load, origin.position, entity),
        None => (true, entity, 0, entity),
    });
    let mut siblings = HashMap::new();
    for entity in entities.iter_mut() {
        if let Some(parent) = world.parent(*entity) {
            *entity = siblings
                .entry(parent)
                .or_insert_with(|| world.children(parent))
                .next()
                .expect("all siblings are saved");
        }
    }
    entities.iter().copied().zip(0..).collect()
}

fn capture(world: &World, mut entities: Vec<Entity>) -> Result<Scene, SceneError> {
    let positions = order_as_in_file(world, &mut entities);
    let unknowns = entities
        .iter()
        .zip(0..)
        .filter_map(|(&entity, at)| Some((at, unknowns_of(world, entity)?.clone())));
    let mut contents = Contents {
        batch: Batch::capture(world, &entities, is_saved),
        ids: entities.iter().map(|&entity| id_of(world, entity).cloned()).collect(),
        unknowns: unknowns.collect(),
    };
    let mut needs_id = vec![false; entities.len()];
    contents
        .batch
        .entities
        .iter()
        .filter_map(|entity| entity.parent)
        .for_each(|parent| needs_id[parent as usize] = true);

    let (mut errors, mut warnings, kinds) = (Vec::new(), Vec::new(), contents.kinds());
    for column in &mut contents.batch.columns {
        let Some(name) = checked_name(column.ty()).map_err(|error| errors.push(error)).ok() else {
            continue;
        };
        zero_skipped(column);
        if !column.ty().info.is_some_and(walk::can_refer_to_entities) {
            continue;
        }
        for (row, owner) in column.owners.iter().enumerate() {
            let (value, holder) = (reflected(column, row), entities[owner.entity as usize]);
            references(value, &mut Vec::new(), &mut |target, kind, route| {
                let place = |diagnostic: Diagnostic| {
                    let path = Attachment { ty: column.ty(), key: owner.key }.spell(name)
                        + &path::spell(value, route);
                    diagnostic.within(id_of(world, holder).cloned(), path)
                };
                match (positions.get(&target), kind) {
                    (Some(&at), Some(kind)) if !is_of_kind(kinds[at as usize], kind) => errors.push(place(Diagnostic::error(
                        format_args!("entity {holder} has a handle to {target}, which is not a `{}`; is it of another world?", kind.name),
                    ))),
                    (Some(&at), _) => needs_id[at as usize] = true,
                    (None, _) if world.contains(target) => warnings.push(place(Diagnostic::warning(format_args!(
                        "entity {holder} refers to {target}, which is not being saved, so the reference is written as `None`"
                    )))),
                    (None, _) => {}
                }
            });
        }
        column.remap(|target| positions.get(&target).map_or(Entity::NONE, |&at| reference(at)));
    }
    if !errors.is_empty() {
        let unlisted = errors.len().saturating_sub(MOST_ERRORS);
        errors.truncate(MOST_ERRORS);
        return Err(SceneError::of_many(errors, unlisted));
    }
    assign_ids(&mut contents, &needs_id);
    let scene = Scene::new(contents, warnings);
    check_limits(&scene)?;
    Ok(scene)
}

/// The name that the reader will know this type by, and no other.
fn checked_name(ty: &ComponentType) -> Result<&'static str, Diagnostic> {
    let name = file_name(ty).ok_or_else(|| {
        let type_name = ty.type_name;
        Diagnostic::error(format_args!("`{type_name}` is generic, so it has no name in files; add `register_component!({type_name}, \"Name\");`"))
    })?;
    let found = if ty.kind().is_some() { registry().kind(name) } else { registry().get(name) };
    found.map(|_| name).map_err(Diagnostic::error)
}

fn zero_skipped(column: &mut BatchColumn) {
    if column.ty().info.is_some_and(|info| walk::can_contain(info, |info| info.skips)) {
        for row in 0..column.values.len() {
            if let Some(value) = column.values.get_mut(row).reflect_mut() {
                walk::visit_mut(value, &mut |value| value.zero_skipped());
            }
        }
    }
}

/// The first bearer of an id keeps it. Whoever needs one and has none gets one that is unused.
fn assign_ids(contents: &mut Contents, needs_id: &[bool]) {
    let mut taken: HashSet<Arc<str>> = HashSet::new();
    let lost: Vec<_> =
        contents.ids.iter_mut().map(|id| id.take_if(|id| !taken.insert(id.clone()))).collect();
    let unknowns = contents.unknowns.iter().flat_map(|(_, kept)| kept.iter());
    taken.extend(
        unknowns.flat_map(|unknown| &unknown.mentions).map(|mention| mention.as_str().into()),
    );

    let mut last_numbers = HashMap::new();
    for ((id, lost), _) in contents
        .ids
        .iter_mut()
        .zip(&lost)
        .zip(needs_id)
        .filter(|((id, _), needs)| id.is_none() && **needs)
    {
        let stem = lost.as_deref().unwrap_or("entity");
        let number = last_numbers.entry(stem).or_insert(u64::from(lost.is_some()));
        while id.is_none() {
            *number += 1;
            *id = Some(Arc::from(format!("{stem}-{number}")))
                .filter(|candidate| taken.insert(Arc::clone(candidate)));
        }
    }
}

fn check_limits(scene: &Scene) -> Result<(), Diagnostic> {
    let (limits, contents) = (ReadOptions::new(), &scene.contents);
    let mut total = Weight::default();
    for column in &contents.batch.columns {
        let (weight, name) =
            (Weight::of_column(column), file_name(column.ty()).unwrap_or_default());
        if weight.depth > limits.max_depth {
            return Err(limits.too_deep().within(None, name));
        }
        total.add(weight, 1);
        total.text += (WIDEST_FRAME + 2 * name.len() as u64) * column.owners.len() as u64;
    }
    if total.bytes > limits.max_decoded_size {
        return Err(limits.too_large_decoded());
    }
    // Writing the text only to measure it is kept for a scene that may be too long.
    let widest_id = contents
        .ids
        .iter()
        .flatten()
        .map(|id| id.escape_debug().count() as u64 * 4)
        .max()
        .unwrap_or(0);
    let kept = contents.unknowns.iter().flat_map(|(_, kept)| kept.iter());
    let entities = contents.len() as u64;
    let bound = total.text
        + entities * WIDEST_FRAME
        + widest_id.saturating_mul(total.references + 2 * entities).min(limits.max_file_size)
        + kept
            .map(|unknown| WIDEST_FRAME + (unknown.text.len() + 2 * unknown.name.len()) as u64)
            .sum::<u64>();
    limits.check_file_size(bound).or_else(|_| limits.check_file_size(scene.to_ron().len() as u64))
}
