//! A scene, and an instance of one in a world.

use std::collections::HashMap;
use std::fmt;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use vixen_ecs::__private::{BatchColumn, Owner, Values, next_entity};
use vixen_ecs::{Entity, Opt, World};

use crate::contents::{Contents, target};
use crate::origin::{Origin, Unknowns};
use crate::text::{self, Comments};
use crate::{Diagnostic, ReadOptions, SceneError, binary, capture, file};

/// Entities and their components, outside any world. Everything in it has been checked.
///
/// Two scenes are equal when their text is. See [the crate's page](crate) for an example.
#[derive(Clone)]
pub struct Scene {
    pub(crate) contents: Contents,
    warnings: Vec<Diagnostic>,
    /// Built by the first spawn, and shared by every instance.
    positions: OnceLock<Arc<HashMap<Arc<str>, usize>>>,
}

impl Scene {
    pub(crate) fn new(contents: Contents, warnings: Vec<Diagnostic>) -> Self {
        Self { contents: contents.settle(), warnings, positions: OnceLock::new() }
    }

    pub(crate) fn into_warnings(self) -> Vec<Diagnostic> {
        self.warnings
    }

    /// Reads a file, telling text from binary by its content. [`ReadOptions`] has the options.
    ///
    /// # Errors
    /// If the file cannot be read or has errors. One call reports all of them, up to 100, unless
    /// the syntax is broken.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, SceneError> {
        ReadOptions::new().read(path)
    }

    /// Reads RON text.
    ///
    /// # Errors
    /// As [`read`](Self::read).
    pub fn from_ron(text: &str) -> Result<Self, SceneError> {
        ReadOptions::new().from_ron(text)
    }

    /// Reads what a file would hold: a binary scene, or text.
    ///
    /// # Errors
    /// As [`read`](Self::read).
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, SceneError> {
        ReadOptions::new().from_bytes(bytes)
    }

    /// Copies the descendants of `root`, but not `root` itself.
    ///
    /// A reference to a live entity outside them becomes `None`, with a warning. Transient
    /// components and skipped fields are left out.
    ///
    /// # Errors
    /// If `root` is not alive, or the reader would refuse the result: a generic component is not
    /// registered, two types share a name, or a limit is passed.
    pub fn capture(world: &World, root: Entity) -> Result<Self, SceneError> {
        capture::under(world, root)
    }

    /// Copies every entity, as [`capture`](Self::capture) does.
    ///
    /// It leaves out a [`SceneRoot`](vixen_ecs::SceneRoot) that is parentless, enabled,
    /// unreferenced and has no other component, so that loading and saving adds nothing.
    ///
    /// # Errors
    /// As [`capture`](Self::capture).
    pub fn capture_world(world: &World) -> Result<Self, SceneError> {
        capture::everything(world)
    }

    /// Puts the entities into `world`, under a new [`SceneRoot`](vixen_ecs::SceneRoot).
    /// Every value and reference is in place before the first hook. It may be repeated.
    pub fn spawn(&self, world: &mut World) -> SceneInstance {
        let Contents { batch, ids, unknowns } = &self.contents;
        let load = next_entity(world);
        let owner = |entity| Owner { entity, ..Owner::default() };
        let origin = |(position, id): (usize, &Option<Arc<str>>)| Origin {
            id: id.clone().into(),
            load,
            position: position as u32,
        };
        let origins = BatchColumn {
            values: Values::collect(ids.iter().enumerate().map(origin)),
            owners: (0..ids.len() as u32).map(owner).collect(),
        };
        let kept = unknowns.iter().map(|(_, kept)| Unknowns(Opt::Some(kept.clone())));
        let unknowns = BatchColumn {
            values: Values::collect(kept),
            owners: unknowns.iter().map(|&(entity, _)| owner(entity)).collect(),
        };
        let (root, entities) =
            batch.spawn_scene(world, [origins, unknowns], &|reference, spawned| {
                spawned[target(reference)]
            });
        let positions = self.positions.get_or_init(|| {
            Arc::new(
                ids.iter()
                    .zip(0..)
                    .filter_map(|(id, position)| Some((id.clone()?, position)))
                    .collect(),
            )
        });
        SceneInstance { root, entities, positions: positions.clone() }
    }

    /// The scene as text, with every field written. Equal scenes give equal bytes.
    pub fn to_ron(&self) -> String {
        text::write(&self.contents, &Comments::default())
    }

    /// The scene in binary, which loads without parsing.
    pub fn to_bytes(&self) -> Vec<u8> {
        binary::write(&self.contents)
    }

    /// Saves the scene as text, atomically, keeping the file's permissions and going through a
    /// symbolic link. Over an existing scene it keeps the line ends, and the comments of the
    /// entities and components that are still there.
    ///
    /// # Errors
    /// If the file cannot be written. The old one is then whole.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), SceneError> {
        let path = path.as_ref();
        let old = path.is_file().then(|| file::read(path, &ReadOptions::new()).ok()).flatten();
        let comments =
            old.and_then(|old| Comments::carry_over(&old, &self.contents)).unwrap_or_default();
        file::write(path, text::write(&self.contents, &comments).as_bytes())
    }

    /// Saves the scene in binary, as [`write`](Self::write) saves text.
    ///
    /// # Errors
    /// As [`write`](Self::write).
    pub fn write_binary(&self, path: impl AsRef<Path>) -> Result<(), SceneError> {
        file::write(path.as_ref(), &self.to_bytes())
    }

    /// What reading or capturing had to say: unknown components, and references that were cut.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// How many entities it has.
    pub fn len(&self) -> usize {
        self.contents.len()
    }

    /// Whether it has no entities.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

impl Eq for Scene {}

impl PartialEq for Scene {
    fn eq(&self, other: &Self) -> bool {
        self.to_ron() == other.to_ron()
    }
}

impl fmt::Debug for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_ron())
    }
}

/// The entities that one [`Scene::spawn`] made. Despawning the root unloads them.
#[derive(Clone, Debug)]
pub struct SceneInstance {
    root: Entity,
    entities: Vec<Entity>,
    positions: Arc<HashMap<Arc<str>, usize>>,
}

impl SceneInstance {
    /// The [`SceneRoot`](vixen_ecs::SceneRoot) above them all.
    pub fn root(&self) -> Entity {
        self.root
    }

    /// The entity that has this id in the scene.
    pub fn entity(&self, id: &str) -> Option<Entity> {
        Some(self.entities[*self.positions.get(id)?])
    }

    /// All of them but the root, in the scene's order.
    pub fn entities(&self) -> &[Entity] {
        &self.entities
    }
}
