//! What an entity remembers of the file that it came from.
//!
//! These are hidden components, so snapshots and despawning need know nothing of them.

use std::collections::HashSet;
use std::sync::Arc;

use bytemuck::Zeroable;
use vixen_ecs::{Component, Entity, IncludeDisabled, Opt, World};

use super::root::Root;
use super::roster::Roster;
use crate::contents::Unknown;
use crate::diagnostic::{SceneError, shortened};

/// An entity's id and place in a file.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Origin<'w> {
    pub(crate) id: Option<&'w Arc<str>>,
    /// Rises with each scene that is spawned, and keeps the entities of one together.
    pub(crate) load: u64,
    pub(crate) position: u32,
    /// Tells a `SceneFile` which piece of its text this entity is, whatever is done to either.
    /// It is 0 for an entity that no text has.
    pub(crate) mark: u32,
    /// A part has the mark of its instance, and this says which it is.
    pub(crate) part: u32,
}

impl<'w> Origin<'w> {
    /// Of an entity that was never in a file. It sorts after those that were.
    pub(crate) const UNLOADED: Self =
        Self { id: None, load: u64::MAX, position: 0, mark: 0, part: 0 };

    pub(crate) fn of(world: &'w World, entity: Entity) -> Self {
        world.get(entity).map_or(Self::UNLOADED, Source::origin)
    }
}

/// One spawning of a level.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct LevelKey {
    pub(super) load: u64,
    /// A save game brings back several levels in one load.
    pub(super) index: u32,
}

impl LevelKey {
    pub(super) const fn of(load: u64) -> Self {
        Self { load, index: 0 }
    }
}

/// The row of a level that gave an entity. A save keeps it, for `adopt` and so that the next save
/// still knows what play has made.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct LevelRow {
    pub(super) level: LevelKey,
    /// That of the level's [`Roster`].
    pub(super) layout: u64,
    pub(super) position: u32,
}

impl LevelRow {
    /// The position of a level's root.
    pub(super) const ROOT: u32 = u32::MAX;

    /// For what a prefab has given outside any level.
    const OF_A_PREFAB: Self =
        Self { level: LevelKey::of(Origin::UNLOADED.load), layout: 0, position: 0 };

    pub(super) fn of(world: &World, entity: Entity) -> Option<Self> {
        match Root::load(world, entity) {
            Some(load) => Some(Self { level: LevelKey::of(load), layout: 0, position: Self::ROOT }),
            None => Self::of_source(world, entity),
        }
    }

    /// As [`of`](Self::of), but for a root it is the row that gave the root itself.
    pub(super) fn of_source(world: &World, entity: Entity) -> Option<Self> {
        world.get::<Source>(entity)?.row()
    }
}

/// An origin that owes nothing to a roster.
#[derive(Clone, PartialEq)]
pub(crate) struct OwnedOrigin {
    pub(super) id: Option<Arc<str>>,
    pub(super) load: u64,
    pub(super) position: u32,
    pub(super) mark: u32,
    pub(super) part: u32,
    pub(super) row: Option<LevelRow>,
}

impl OwnedOrigin {
    pub(super) const UNLOADED: Self =
        Self { id: None, load: Origin::UNLOADED.load, position: 0, mark: 0, part: 0, row: None };

    fn borrowed(&self) -> Origin<'_> {
        let Self { ref id, load, position, mark, part, .. } = *self;
        Origin { id: id.as_ref(), load, position, mark, part }
    }
}

/// An origin as its entity holds it. Nearly all of it is shared, which keeps the entity small.
#[derive(Clone, Zeroable)]
#[repr(u32)]
pub(crate) enum Source {
    Unloaded,
    /// At this position.
    Listed(u32, Arc<Load>),
    /// At this index.
    Among(u32, Arc<Vec<OwnedOrigin>>),
    Own(Arc<OwnedOrigin>),
}

/// One spawning of a scene.
pub(crate) struct Load {
    pub(super) number: u64,
    pub(super) roster: Arc<Roster>,
}

impl Source {
    pub(super) fn own(origin: OwnedOrigin) -> Self {
        Self::Own(Arc::new(origin))
    }

    pub(super) fn of_each(origins: Vec<OwnedOrigin>) -> impl ExactSizeIterator<Item = Self> {
        let origins = Arc::new(origins);
        (0..origins.len() as u32).map(move |index| Self::Among(index, origins.clone()))
    }

    /// That of a part of a prefab which code has instantiated.
    pub(super) fn of_a_prefab() -> Self {
        Self::own(OwnedOrigin { row: Some(LevelRow::OF_A_PREFAB), ..OwnedOrigin::UNLOADED })
    }

    /// That of an instance or a part which no text has yet.
    #[cfg(any(feature = "cli", feature = "egui-0-38"))]
    pub(crate) fn of_new_instance(mark: u32, part: u32, id: Option<Arc<str>>) -> Self {
        let row = Some(LevelRow::OF_A_PREFAB);
        Self::own(OwnedOrigin { id, mark, part, row, ..OwnedOrigin::UNLOADED })
    }

    #[inline]
    pub(super) fn origin(&self) -> Origin<'_> {
        match self {
            Self::Unloaded => Origin::UNLOADED,
            Self::Listed(position, load) => load.roster.origin(load.number, *position),
            Self::Among(index, origins) => origins[*index as usize].borrowed(),
            Self::Own(origin) => origin.borrowed(),
        }
    }

    fn row(&self) -> Option<LevelRow> {
        match self {
            Self::Unloaded => None,
            Self::Listed(position, load) => load.roster.row(load.number, *position),
            Self::Among(index, origins) => origins[*index as usize].row,
            Self::Own(origin) => origin.row,
        }
    }

    pub(super) fn is_from_a_file(&self) -> bool {
        self.row().is_some()
    }

    pub(super) fn without_id(&self) -> OwnedOrigin {
        let Origin { load, position, mark, part, .. } = self.origin();
        OwnedOrigin { id: None, load, position, mark, part, row: self.row() }
    }

    pub(super) fn to_owned(&self) -> OwnedOrigin {
        OwnedOrigin { id: self.origin().id.cloned(), ..self.without_id() }
    }

    pub(crate) fn with_id(self, id: Option<&Arc<str>>) -> Self {
        if self.origin().id == id {
            return self;
        }
        Self::own(OwnedOrigin { id: id.cloned(), ..self.without_id() })
    }
}

/// Implements `Component` with the role that `clone_entity` leaves behind, which no attribute gives.
macro_rules! identity_component {
    ($type:ident) => {
        impl vixen_ecs::Component for $type {}

        impl vixen_ecs::__dynamic::Stored for $type {
            const DESCRIPTOR: vixen_ecs::__dynamic::Descriptor<Self> =
                vixen_ecs::__dynamic::Descriptor {
                    name: stringify!($type),
                    role: vixen_ecs::__dynamic::Role::Identity,
                    tracked: false,
                    reflection: None,
                    is_copy: || None,
                    id: None,
                };
        }
    };
}

pub(crate) use identity_component;

identity_component!(Source);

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
    if world.contains(entity) && KnownIds::may_have(world, id) && is_id_taken(world, entity, id) {
        let id = shortened(id);
        return Err(SceneError::new(format_args!(
            "another entity has the id {id:?}; rename that one first"
        )));
    }
    replace_id(world, entity, Some(id.into())).map(drop).map_err(SceneError::new)
}

/// Every id in the world, and some that are gone, so that `set_id` seldom has to search.
/// Whatever brings ids in by another way [forgets](Self::forget) it.
pub(crate) struct KnownIds {
    ids: HashSet<Arc<str>>,
    restores: u64,
}

impl KnownIds {
    pub(crate) fn forget(world: &mut World) {
        _ = world.remove_resource::<Self>();
    }

    fn may_have(world: &mut World, id: &str) -> bool {
        let restores = vixen_ecs::__dynamic::restores(world);
        if world.resource::<Self>().is_ok_and(|known| known.restores == restores) {
            return world.resource::<Self>().is_ok_and(|known| known.ids.contains(id));
        }
        let origins = world.query::<&Source>().filtered::<IncludeDisabled>();
        let ids: HashSet<_> = origins.iter().filter_map(|it| it.origin().id.cloned()).collect();
        let has_it = ids.contains(id);
        world.insert_resource(Self { ids, restores });
        has_it
    }
}

fn bearers(world: &World, id: &str) -> Vec<Entity> {
    let origins = world.query::<(Entity, &Source)>().filtered::<IncludeDisabled>();
    let has_it = |source: &Source| source.origin().id.is_some_and(|own| **own == *id);
    origins.iter().filter(|(_, source)| has_it(source)).map(|(entity, _)| entity).collect()
}

/// Whether another entity of the same scene has `id`.
pub(crate) fn is_id_taken(world: &World, entity: Entity, id: &str) -> bool {
    let mut others = bearers(world, id).into_iter().filter(|&other| other != entity);
    others.any(|other| world.scene_of(other) == world.scene_of(entity))
}

/// Why one entity cannot be the parent of another, by their names.
#[cfg(any(feature = "cli", feature = "egui-0-38"))]
pub(crate) fn cycle(child: &str, parent: &str) -> String {
    if child == parent {
        return format!("{child:?} cannot be its own parent, which would be a cycle");
    }
    format!(
        "{parent:?} lies under {child:?}, so as its parent it would make a cycle; move {parent:?} out first"
    )
}

/// The target that a path of `source` names: the one in its scene, or else the only one there is.
fn find_target(world: &World, source: Entity, id: &str) -> Option<Entity> {
    let all = bearers(world, id);
    let in_scene = all.iter().find(|&&other| world.scene_of(other) == world.scene_of(source));
    in_scene.or(all.first().filter(|_| all.len() == 1)).copied()
}

vixen_ecs::__dynamic::submit!("IdFinder"; vixen_ecs::__dynamic::IdFinder { find: find_target, id_of });

/// Returns the id that it had.
pub(crate) fn replace_id(
    world: &mut World,
    entity: Entity,
    id: Option<Arc<str>>,
) -> Result<Option<Arc<str>>, vixen_ecs::Error> {
    let old = world.get(entity).cloned().unwrap_or(Source::Unloaded);
    world.insert(entity, old.clone().with_id(id.as_ref()))?;
    if let Ok(known) = world.resource_mut::<KnownIds>() {
        known.ids.extend(id);
    }
    Ok(old.origin().id.cloned())
}

/// An entity's unknown components, sorted by name.
#[derive(Clone, Zeroable, Component)]
#[vixen(transient, sparse)]
pub(crate) struct Unknowns(pub(crate) Opt<Arc<[Unknown]>>);

pub(crate) fn unknowns_of(world: &World, entity: Entity) -> Option<&Arc<[Unknown]>> {
    world.get::<Unknowns>(entity)?.0.as_ref()
}
