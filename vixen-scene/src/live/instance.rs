//! Putting a scene into a world, and what that makes.

use std::iter::{FusedIterator, Zip};
use std::sync::Arc;
use std::{fmt, slice};

use vixen_ecs::__dynamic::{BatchColumn, Owner, Stored, Values, next_load};
use vixen_ecs::{Entity, Opt, World};

use super::Scene;
use super::handles::Handles;
use super::id_index::IdIndex;
use super::origin::{Origin, OwnedOrigin, Stamp, Unknowns};
use super::resources::{exchange_unknown_resources, insert_resource};
use super::root::Root;
use super::roster::Roster;
use super::save::{is_save, order};
use crate::contents::{Contents, target};

/// Stands for an entity that play had despawned before its level was adopted. It is never alive.
pub(super) const DESPAWNED: Entity = Entity::from_bits(u64::MAX);

/// A scene, and the entity that stands for each of its own in a world.
#[derive(Clone)]
pub(crate) struct Placed {
    pub(crate) scene: Scene,
    /// `NONE` for one that a reload could not spawn.
    pub(crate) entities: Vec<Entity>,
    pub(crate) load: u64,
}

impl Placed {
    /// A number that another version of the level, or one with other handles, is unlikely to have.
    pub(super) fn version(&self) -> u64 {
        let stir = |hash: u64, entity: &Entity| {
            (hash.rotate_left(23) ^ entity.to_bits()).wrapping_mul(0x9E37_79B9_7F4A_7C15)
        };
        self.entities.iter().fold(self.scene.resolved().text_hash.unwrap_or(0), stir)
    }

    /// Tells each entity its place and its id in the file, as loading it would.
    pub(crate) fn stamp(&self, world: &mut World) {
        self.stamp_with(world, |source, _| source);
    }

    /// As [`stamp`](Self::stamp), but one that play has renamed keeps its id, and one that a
    /// save has brought back its place among the others.
    pub(super) fn stamp_but_for_ids(&self, world: &mut World) {
        self.stamp_with(world, |source, old| {
            let Origin { id, load, position, .. } = old.origin();
            if load < self.load {
                Stamp::own(OwnedOrigin { id: id.cloned(), load, position, ..source.to_owned() })
            } else {
                source.with_id(id)
            }
        });
    }

    fn stamp_with(&self, world: &mut World, merge: impl Fn(Stamp, &Stamp) -> Stamp) {
        IdIndex::forget(world);
        let source_at = self.scene.roster().sources(self.load);
        for (position, &entity) in self.entities.iter().enumerate() {
            let new = source_at(position);
            let source = if let Some(old) = world.get(entity) { merge(new, old) } else { new };
            // An entity that is dead, or that a hook is despawning, refuses.
            _ = world.insert(entity, source);
        }
    }
}

/// A column for the entities of a batch that have these positions.
pub(crate) fn column_of<T: Stored>(
    values: impl ExactSizeIterator<Item = T>,
    positions: impl Iterator<Item = u32>,
) -> BatchColumn {
    let owners = positions.map(|entity| Owner { entity, ..Owner::default() });
    BatchColumn { values: Values::collect(values), owners: owners.collect() }
}

/// The unknown components of `contents`, as a world holds them.
pub(crate) fn unknowns(contents: &Contents) -> Option<BatchColumn> {
    let kept = contents.unknowns.iter().map(|(_, kept)| Unknowns(Opt::Some(kept.clone())));
    if kept.len() > 0 {
        Some(column_of(kept, contents.unknowns.iter().map(|&(entity, _)| entity)))
    } else {
        None
    }
}

/// Turns a reference into the handle of its target.
pub(crate) fn to_handle(reference: Entity, handles: &[Entity]) -> Entity {
    handles[target(reference)]
}

impl Scene {
    /// Puts the entities into `world`, under a new [`SceneRoot`](vixen_ecs::SceneRoot).
    /// Every value and reference is in place before the first hook. It may be repeated.
    ///
    /// The scene's resources replace the world's of the same types, also before the first hook.
    ///
    /// A [save game](Self::capture_game) gets no new root, since it has its own. It also removes
    /// the derived resources that were absent when it was saved, and its events replace all that
    /// are waiting.
    pub fn spawn(&self, world: &mut World) -> SceneInstance {
        if is_save(self.contents()) { self.spawn_save(world) } else { self.spawn_as_level(world) }
    }

    /// For a tool that edits a file, to which a save game is rows and resources like any other.
    pub(crate) fn spawn_as_level(&self, world: &mut World) -> SceneInstance {
        let contents = self.contents();
        let load = next_load(world);
        let sources = (0..self.len()).map(self.roster().sources(load));
        let mut extra = vec![column_of(sources, 0..self.len() as u32)];
        extra.extend(unknowns(contents));
        let prepare = |world: &mut World, handles: &[Entity]| {
            IdIndex::note(world, handles);
            for column in &contents.resources().batch.columns {
                insert_resource(world, column, handles);
            }
            exchange_unknown_resources(world, Contents::no_resources(), contents.resources());
        };
        let (root, entities) =
            contents.batch.spawn_scene(world, self.level_plan(), extra, &to_handle, prepare);
        // This comes after the hooks, which may add components and so move rows.
        if let Some(order) = &contents.order {
            order::restore(world, order, &entities);
        }
        let placed = Placed { scene: self.clone(), entities, load };
        // A hook may have despawned the root, and then nothing is left to save.
        _ = world.insert(root, Root::of_new(&placed));
        SceneInstance::new(world, root, placed, Purpose::Level)
    }
}

/// How a scene has come to have an instance.
#[derive(Clone)]
pub(super) enum Purpose {
    Level,
    Adopted,
    /// With the ids that its entities have in the world.
    Save(Arc<Roster>),
}

/// The entities that one [`Scene::spawn`] made. Despawning the root unloads those of a level.
///
/// It keeps the scene, which [`reload`](Self::reload) compares a new one with. After a restore to
/// before an entity was spawned, it has no handle for that entity, since the old one may come to
/// name another.
#[derive(Clone)]
pub struct SceneInstance {
    pub(crate) root: Entity,
    /// A snapshot can take the world back to this.
    pub(super) first: Arc<Placed>,
    pub(crate) current: Arc<Handles>,
}

impl SceneInstance {
    pub(super) fn new(world: &mut World, root: Entity, placed: Placed, purpose: Purpose) -> Self {
        let first = Arc::new(placed);
        Self { root, current: Handles::watching(world, root, first.clone(), purpose), first }
    }

    /// The [`SceneRoot`](vixen_ecs::SceneRoot) above them all. For a save game it is the root of
    /// the scene that was spawned first, or `Entity::NONE` if it has none.
    pub fn root(&self) -> Entity {
        self.current.root()
    }

    /// The entity that has this id in the scene. Where the scenes of a save game share the id, it
    /// is the one that [`entity_with_id`](crate::entity_with_id) found when that was made.
    pub fn entity(&self, id: &str) -> Option<Entity> {
        let position = self.current.roster().position_of(id)?;
        Some(self.current.by_position()[position]).filter(|entity| !entity.is_none())
    }

    /// All of them but the root, in the scene's order.
    pub fn entities(&self) -> &[Entity] {
        self.current.without_root()
    }

    /// The ids that the scene had when it was spawned or reloaded, in its order, each with its entity.
    /// [`id_of`](crate::id_of) has the id that an entity has now.
    ///
    /// ```
    /// let scene = vixen_scene::Scene::from_ron(r#"(entities: [(id: "gate"), (), (id: "key")])"#)?;
    /// let level = scene.spawn(&mut vixen_ecs::World::new());
    /// assert!(level.ids().map(|(id, _)| id).eq(["gate", "key"]));
    /// # Ok::<(), vixen_scene::SceneError>(())
    /// ```
    pub fn ids(&self) -> SceneIds<'_> {
        let ids = self.current.roster().ids().iter().zip(self.current.by_position());
        let left = ids.clone().filter_map(named).count();
        SceneIds { ids, left }
    }
}

impl fmt::Debug for SceneInstance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("SceneInstance");
        fields
            .field("root", &self.root())
            .field("entities", &self.entities())
            .field("ids", &self.ids())
            .finish()
    }
}

/// The ids of a [`SceneInstance`], each with its entity.
#[derive(Clone)]
#[must_use = "iterators are lazy"]
pub struct SceneIds<'a> {
    ids: Zip<slice::Iter<'a, Option<Arc<str>>>, slice::Iter<'a, Entity>>,
    left: usize,
}

fn named<'a>((id, &entity): (&'a Option<Arc<str>>, &Entity)) -> Option<(&'a str, Entity)> {
    id.as_deref().filter(|_| !entity.is_none()).map(|id| (id, entity))
}

impl<'a> Iterator for SceneIds<'a> {
    type Item = (&'a str, Entity);

    fn next(&mut self) -> Option<Self::Item> {
        self.left = self.left.checked_sub(1)?;
        self.ids.find_map(named)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl ExactSizeIterator for SceneIds<'_> {}

impl FusedIterator for SceneIds<'_> {}

impl fmt::Debug for SceneIds<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.clone()).finish()
    }
}
