//! Putting a scene into a world, and what that makes.

use std::iter::{FusedIterator, Zip};
use std::sync::Arc;
use std::{fmt, slice};

use vixen_ecs::__private::{BatchColumn, Owner, Plan, Stored, Values, next_load};
use vixen_ecs::{Entity, Opt, World};

use super::Scene;
use super::game::{insert_resources, restore_order};
use super::origin::{KnownIds, Load, Origin, Roster, Source, Unknowns};
use super::root::Root;
use crate::contents::{Contents, target};

/// A scene, and the entity that stands for each of its own in a world.
#[derive(Clone)]
pub(crate) struct Placed {
    pub(super) scene: Scene,
    /// `NONE` for one that a reload could not spawn.
    pub(crate) entities: Vec<Entity>,
    pub(super) load: u64,
}

impl Placed {
    /// Tells each entity its place in the file, as loading it would, and its id if it `renames`.
    pub(super) fn stamp(&self, world: &mut World, renames: bool) {
        KnownIds::forget(world);
        let source = self.scene.sources(self.load);
        for (position, &entity) in self.entities.iter().enumerate() {
            let source = match world.has::<Source>(entity) && !renames {
                true => source(position).with_id(Origin::of(world, entity).id),
                false => source(position),
            };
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
pub(super) fn unknowns(contents: &Contents) -> Option<BatchColumn> {
    let kept = contents.unknowns.iter().map(|(_, kept)| Unknowns(Opt::Some(kept.clone())));
    (kept.len() > 0).then(|| column_of(kept, contents.unknowns.iter().map(|&(entity, _)| entity)))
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
    pub fn spawn(&self, world: &mut World) -> SceneInstance {
        let (contents, load) = (self.contents(), next_load(world));
        KnownIds::forget(world);
        let origins = (0..self.len()).map(self.sources(load));
        let extra =
            [column_of(origins, 0..self.len() as u32)].into_iter().chain(unknowns(contents));
        let plan = self.0.level_plan.get_or_init(|| Plan::new(&contents.batch, 0));
        let prepare = |world: &mut World, handles: &[Entity]| {
            insert_resources(world, contents.resources(), handles)
        };
        let (root, entities) =
            contents.batch.spawn_scene(world, plan, extra.collect(), &to_handle, prepare);
        // This comes after the hooks, which may add components and so move rows.
        if let Some(order) = &contents.order {
            restore_order(world, order, &entities);
        }
        if let Some(state) = Root::of_new(self) {
            // A hook may have despawned the root, and then nothing is left to save.
            _ = world.insert(root, state);
        }
        let first = Arc::new(Placed { scene: self.clone(), entities, load });
        SceneInstance { root, current: first.clone(), first }
    }

    /// Gives the source of the entity at a position, for the load of this number.
    pub(super) fn sources(&self, number: u64) -> impl Fn(usize) -> Source + use<> {
        let roster = self.0.roster.get_or_init(|| {
            let ids = &self.contents().ids;
            Arc::new(Roster {
                ids: ids[..ids.iter().rposition(Option::is_some).map_or(0, |last| last + 1)].into(),
                provenances: self.0.resolved.provenances.clone(),
                marks: self.0.marks.clone(),
            })
        });
        let load = Arc::new(Load { number, roster: roster.clone() });
        move |position| Source::Listed(position as u32, load.clone())
    }

    fn position_of(&self, id: &str) -> Option<usize> {
        let ids = self.contents().ids.iter().zip(0..);
        let index = || ids.filter_map(|(id, position)| Some((id.clone()?, position))).collect();
        self.0.positions.get_or_init(index).get(id).copied()
    }
}

/// The entities that one [`Scene::spawn`] made. Despawning the root unloads them.
///
/// It keeps the scene, which [`reload`](Self::reload) compares a new one with.
#[derive(Clone)]
pub struct SceneInstance {
    pub(super) root: Entity,
    /// A snapshot can take the world back to this.
    pub(super) first: Arc<Placed>,
    pub(super) current: Arc<Placed>,
}

impl SceneInstance {
    /// The [`SceneRoot`](vixen_ecs::SceneRoot) above them all.
    pub fn root(&self) -> Entity {
        self.root
    }

    /// The entity that has this id in the scene.
    pub fn entity(&self, id: &str) -> Option<Entity> {
        Some(self.entities()[self.current.scene.position_of(id)?]).filter(|it| !it.is_none())
    }

    /// All of them but the root, in the scene's order.
    pub fn entities(&self) -> &[Entity] {
        &self.current.entities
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
        let ids = self.current.scene.contents().ids.iter().zip(self.entities());
        let left = ids.clone().filter_map(named).count();
        SceneIds { ids, left }
    }
}

impl fmt::Debug for SceneInstance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("SceneInstance");
        fields
            .field("root", &self.root)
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
