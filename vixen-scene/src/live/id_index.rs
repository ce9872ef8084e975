//! The ids of a world's entities: giving them, and finding an entity by one.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use vixen_ecs::__dynamic::{IdFinder, next_load, submit};
use vixen_ecs::{Entity, IncludeDisabled, Query, QueryFilter, World, WorldQuery};

use super::namesakes::{LateNaming, Origins, first_loaded};
use super::origin::{Origin, Stamp};
use super::root::Root;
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
    if world.contains(entity) && is_id_taken(world, entity, id) {
        let id = shortened(id);
        return Err(SceneError::new(format_args!(
            "another entity has the id {id:?}; rename that one first"
        )));
    }
    replace_id(world, entity, Some(id.into())).map(drop).map_err(SceneError::new)
}

/// The entity that has this id in files. If several scenes have it, it is that of the level which
/// was spawned first. What play has made outside any level comes last, in the order in which it got
/// the id. A system finds one through [`Ids`](crate::Ids).
///
/// ```
/// let mut world = vixen_ecs::World::new();
/// let level = vixen_scene::Scene::from_ron(r#"(entities: [(id: "gate")])"#)?.spawn(&mut world);
/// assert_eq!(vixen_scene::entity_with_id(&world, "gate"), level.entity("gate"));
/// # Ok::<(), vixen_scene::SceneError>(())
/// ```
pub fn entity_with_id(world: &World, id: &str) -> Option<Entity> {
    let stamps = stamps_of(world);
    let namesakes = world.resource::<IdIndex>().ok()?.entities_with(&stamps, id);
    first_loaded(world, namesakes)
}

impl Origins for World {
    fn stamp(&self, entity: Entity) -> Option<&Stamp> {
        self.get(entity)
    }

    fn root(&self, entity: Entity) -> Option<&Root> {
        self.get(entity)
    }

    fn late_naming(&self, entity: Entity) -> Option<LateNaming> {
        self.get(entity).copied()
    }

    fn scene_of(&self, entity: Entity) -> Option<Entity> {
        World::scene_of(self, entity)
    }
}

/// An index is made anew only once it has gained so many entries, and as many as it started with.
const FEWEST_TO_RENEW: usize = 64;

/// The entities that have each id, and some that no longer do. It is filled by the first search.
/// Whatever brings ids into a world [notes](Self::note) them, or [forgets](Self::forget) it.
/// A snapshot has the one that goes with its entities.
#[derive(Clone, Default)]
pub(crate) struct IdIndex(OnceLock<Arc<Entries>>);

#[derive(Clone)]
struct Entries {
    entities: HashMap<Arc<str>, Vec<Entity>>,
    /// How many more it takes before it is made anew, which drops the outdated ones.
    room: usize,
}

pub(super) type Stamps<'w, F, Maker> = Query<'w, (Entity, &'static Stamp), F, Maker>;

impl IdIndex {
    pub(crate) fn forget(world: &mut World) {
        world.insert_resource(Self::default());
        world.include_in_snapshots::<Self>();
    }

    /// For entities that have just got their ids.
    pub(super) fn note(world: &mut World, entities: &[Entity]) {
        let known = world.resource_mut::<Self>().ok().and_then(|index| index.0.take());
        Self::forget(world);
        let Some(mut known) = known.filter(|known| known.room >= entities.len()) else { return };
        let Entries { entities: by_id, room } = Arc::make_mut(&mut known);
        for &entity in entities {
            if let Some(id) = Origin::of(world, entity).id {
                by_id.entry(id.clone()).or_default().push(entity);
                *room -= 1;
            }
        }
        world.insert_resource(Self(known.into()));
    }

    /// Every entity that has `id`. One may come twice. `stamps` sees the disabled ones too.
    pub(super) fn entities_with<'a, F: QueryFilter, Maker>(
        &'a self,
        stamps: &'a Stamps<'a, F, Maker>,
        id: &'a str,
    ) -> impl Iterator<Item = Entity> {
        let entries = self.0.get_or_init(|| Arc::new(Entries::of(stamps)));
        let listed = stamps.iter_many(entries.entities.get(id).into_iter().flatten());
        let has_it = move |stamp: &Stamp| stamp.origin().id.is_some_and(|own| **own == *id);
        listed.filter(move |(_, stamp)| has_it(stamp)).map(|(entity, _)| entity)
    }
}

impl Entries {
    fn of<F: QueryFilter, Maker>(stamps: &Stamps<'_, F, Maker>) -> Self {
        let mut entities = HashMap::<_, Vec<_>>::new();
        for (entity, stamp) in stamps {
            if let Some(id) = stamp.origin().id {
                entities.entry(id.clone()).or_default().push(entity);
            }
        }
        Self { entities, room: stamps.count().max(FEWEST_TO_RENEW) }
    }
}

fn has_id(world: &World, entity: Entity, id: &str) -> bool {
    id_of(world, entity) == Some(id)
}

fn stamps_of(world: &World) -> WorldQuery<'_, (Entity, &'static Stamp), impl QueryFilter> {
    world.query().filtered::<IncludeDisabled>()
}

/// Has `search` go through the entities that have `id`. One may come twice.
fn among_entities_with<R>(
    world: &World,
    id: &str,
    search: impl FnOnce(&mut dyn Iterator<Item = Entity>) -> R,
) -> R {
    let stamps = stamps_of(world);
    let mut namesakes =
        world.resource::<IdIndex>().into_iter().flat_map(|index| index.entities_with(&stamps, id));
    search(&mut namesakes)
}

/// Whether another entity of the same scene has `id`.
pub(crate) fn is_id_taken(world: &World, entity: Entity, id: &str) -> bool {
    let scene = world.scene_of(entity);
    let is_rival =
        |other| other != entity && world.scene_of(other) == scene && has_id(world, other, id);
    among_entities_with(world, id, |mut namesakes| {
        let Some(root) = scene else { return (&mut namesakes).any(is_rival) };
        // A rival is in both lists, so the shorter one settles it.
        let neighbours = [root].into_iter().chain(world.descendants(root));
        namesakes
            .zip(neighbours)
            .any(|(namesake, neighbour)| is_rival(namesake) || is_rival(neighbour))
    })
}

/// The target that a path of `source` names: the one in its scene, or else the only one there is.
fn find_target(world: &World, source: Entity, id: &str) -> Option<Entity> {
    let mut all = among_entities_with(world, id, |namesakes| Vec::from_iter(namesakes));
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
    if old.origin().id != id.as_ref() {
        IdIndex::note(world, &[entity]);
        date_naming(world, entity)?;
    }
    Ok(old.origin().id.cloned())
}

/// For an entity that has just got its id, or lost it.
fn date_naming(world: &mut World, entity: Entity) -> Result<(), vixen_ecs::Error> {
    let is_held =
        |id| among_entities_with(world, id, |mut all| (&mut all).any(|one| one != entity));
    if id_of(world, entity).is_some_and(is_held) {
        let naming = LateNaming(next_load(world));
        world.insert(entity, naming)?;
    } else if world.get::<LateNaming>(entity).is_some() {
        world.remove::<LateNaming>(entity)?;
    }
    Ok(())
}
