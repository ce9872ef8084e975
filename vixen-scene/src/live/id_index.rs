//! The ids of a world's entities: giving them, and finding an entity by one.

use std::collections::HashMap;
use std::sync::Arc;

use vixen_ecs::__dynamic::{IdFinder, restores, submit};
use vixen_ecs::{Entity, IncludeDisabled, With, World};

use super::origin::{Origin, Stamp};
use crate::diagnostic::{SceneError, shortened};

/// The id that `entity` has in files, if it has one.
///
/// See [`set_id`] for an example.
pub fn id_of(world: &World, entity: Entity) -> Option<&str> {
    Some(Origin::of(world, entity).id?)
}

/// Gives `entity` the id that it will be saved under. References to it follow, and so do the
/// ids of an instance's parts, at the next [`sync`](crate::SceneFile::sync).
///
/// ```
/// let mut world = vixen_ecs::World::new();
/// let [gate, wall] = [world.spawn(()), world.spawn(())];
/// vixen_scene::set_id(&mut world, gate, "gate")?;
/// assert_eq!(vixen_scene::id_of(&world, gate), Some("gate"));
/// assert!(vixen_scene::set_id(&mut world, wall, "gate").is_err());
/// # Ok::<(), vixen_scene::SceneError>(())
/// ```
///
/// # Errors
/// If `entity` is not alive, or another entity of [its scene](World::scene_of) has the id.
pub fn set_id(world: &mut World, entity: Entity, id: &str) -> Result<(), SceneError> {
    IdIndex::keep(world);
    if world.contains(entity) && is_id_taken(world, entity, id) {
        let id = shortened(id);
        return Err(SceneError::new(format_args!(
            "another entity has the id {id:?}; rename that one first"
        )));
    }
    replace_id(world, entity, Some(id.into())).map(drop).map_err(SceneError::new)
}

/// An index is made anew only once it has gained so many entries, and as many as it started with.
const FEWEST_TO_RENEW: usize = 64;

/// The entities that have each id, and some that no longer do. A world has one from its first
/// [`set_id`] on. Whatever brings ids in by another way [notes](Self::note) them, or
/// [forgets](Self::forget) it.
pub(crate) struct IdIndex {
    entities: HashMap<Arc<str>, Vec<Entity>>,
    /// How many more entries it takes before it is made anew, which drops the outdated ones.
    room: usize,
    restores: u64,
}

impl IdIndex {
    pub(crate) fn forget(world: &mut World) {
        _ = world.remove_resource::<Self>();
    }

    fn of(world: &World) -> Option<&Self> {
        world.resource::<Self>().ok().filter(|index| index.restores == restores(world))
    }

    fn keep(world: &mut World) {
        if Self::of(world).is_some_and(|index| index.room > 0) {
            return;
        }
        let mut entities = HashMap::<_, Vec<_>>::new();
        let sources = world.query::<(Entity, &Stamp)>().filtered::<IncludeDisabled>();
        for (entity, source) in &sources {
            if let Some(id) = source.origin().id {
                entities.entry(id.clone()).or_default().push(entity);
            }
        }
        let room = sources.count().max(FEWEST_TO_RENEW);
        world.insert_resource(Self { entities, room, restores: restores(world) });
    }

    /// For entities that have just got their ids.
    pub(super) fn note(world: &mut World, entities: &[Entity]) {
        for &entity in entities {
            let Some(room) = Self::of(world).map(|index| index.room) else { return };
            if room == 0 {
                return Self::forget(world);
            }
            if let Some(id) = Origin::of(world, entity).id.cloned()
                && let Ok(index) = world.resource_mut::<Self>()
            {
                index.entities.entry(id).or_default().push(entity);
                index.room -= 1;
            }
        }
    }
}

fn has_id(world: &World, entity: Entity, id: &str) -> bool {
    id_of(world, entity) == Some(id)
}

/// Every entity that has `id`. One may come twice.
fn entities_with<'w>(world: &'w World, id: &'w str) -> Box<dyn Iterator<Item = Entity> + 'w> {
    let has_it = move |&entity: &Entity| has_id(world, entity, id);
    match IdIndex::of(world) {
        Some(index) => {
            Box::new(index.entities.get(id).into_iter().flatten().copied().filter(has_it))
        }
        None => {
            let loaded = world.query::<Entity>().filtered::<(With<Stamp>, IncludeDisabled)>();
            Box::new(loaded.into_iter().filter(has_it))
        }
    }
}

/// Whether another entity of the same scene has `id`.
pub(crate) fn is_id_taken(world: &World, entity: Entity, id: &str) -> bool {
    let scene = world.scene_of(entity);
    let is_rival =
        |other| other != entity && world.scene_of(other) == scene && has_id(world, other, id);
    let mut namesakes = entities_with(world, id);
    let Some(root) = scene else { return namesakes.any(is_rival) };
    // A rival is in both lists, so the shorter one settles it.
    let neighbours = [root].into_iter().chain(world.descendants(root));
    namesakes.zip(neighbours).any(|(namesake, neighbour)| is_rival(namesake) || is_rival(neighbour))
}

/// The target that a path of `source` names: the one in its scene, or else the only one there is.
fn find_target(world: &World, source: Entity, id: &str) -> Option<Entity> {
    let mut all = Vec::from_iter(entities_with(world, id));
    all.sort_unstable();
    all.dedup();
    let in_scene = all.iter().find(|&&other| world.scene_of(other) == world.scene_of(source));
    in_scene.or(all.first().filter(|_| all.len() == 1)).copied()
}

submit!("IdFinder"; IdFinder { find: find_target, id_of });

/// Returns the id that it had.
pub(crate) fn replace_id(
    world: &mut World,
    entity: Entity,
    id: Option<Arc<str>>,
) -> Result<Option<Arc<str>>, vixen_ecs::Error> {
    let old = world.get(entity).cloned().unwrap_or(Stamp::Unloaded);
    world.insert(entity, old.clone().with_id(id.as_ref()))?;
    IdIndex::note(world, &[entity]);
    Ok(old.origin().id.cloned())
}
