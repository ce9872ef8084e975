//! The public scene: reading, spawning, capturing and saving it, and the file that it came from.

pub(crate) mod capture;
pub(crate) mod disk;
mod file;
mod ids;
mod instance;
pub(crate) mod origin;
mod read;
mod write;

use std::fmt;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use vixen_ecs::{Entity, World};

pub use file::{Fill, SceneFile};
pub use instance::{SceneIds, SceneInstance};
pub use origin::{id_of, set_id};

use crate::binary;
use crate::contents::{ByEntity, Contents};
use crate::diagnostic::{Diagnostic, Limits, SceneError};
use crate::document::Comments;
use crate::resolve::ReadOptions;
use instance::IdIndex;

/// Entities and their components, outside any world. Everything in it has been checked.
///
/// Two scenes are equal when their text is. See [the crate's page](crate) for an example.
#[derive(Clone)]
pub struct Scene {
    contents: Contents,
    warnings: Vec<Diagnostic>,
    /// What a file of it must stay within.
    limits: Limits,
    /// Each entity's [mark](origin::Origin::mark), if it was read from text.
    marks: Vec<u32>,
    /// Built by the first spawn, and shared by every instance.
    id_index: OnceLock<Arc<IdIndex>>,
}

impl Scene {
    fn new(contents: Contents, warnings: Vec<Diagnostic>, limits: Limits) -> Self {
        Self { contents, warnings, limits, marks: Vec::new(), id_index: OnceLock::new() }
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
    /// registered, two types share a name, or a limit is passed. The limits are the highest
    /// that a scene in the world was read with, unless [`ReadOptions::capture`] gives others.
    pub fn capture(world: &World, root: Entity) -> Result<Self, SceneError> {
        ReadOptions::of(world).capture(world, root)
    }

    /// Copies every entity, as [`capture`](Self::capture) does.
    ///
    /// It leaves out a [`SceneRoot`](vixen_ecs::SceneRoot) that is parentless, enabled,
    /// unreferenced and has no other component, so that loading and saving adds nothing.
    ///
    /// # Errors
    /// As [`capture`](Self::capture).
    pub fn capture_world(world: &World) -> Result<Self, SceneError> {
        ReadOptions::of(world).capture_world(world)
    }

    /// The scene as text, with every field written. Equal scenes give equal bytes.
    pub fn to_ron(&self) -> String {
        ByEntity::new(&self.contents)
            .to_text(&Comments::NONE, u64::MAX)
            .expect("it has all the room")
    }

    /// The scene in binary, which loads without parsing.
    pub fn to_bytes(&self) -> Vec<u8> {
        binary::write(&self.contents)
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
