//! The level that is open, and its file.

use std::fs;
use std::path::Path;

use vixen_ecs::prelude::*;
use vixen_scene::egui_0_38::Inspector;
use vixen_scene::{ReadOptions, Scene, SceneError};

use crate::level::Transform;
use crate::transforms;

pub(super) struct Document {
    pub(super) world: World,
    pub(super) inspector: Inspector,
    root: Entity,
    /// The file as it was when it was last read or saved here.
    on_disk: Option<Vec<u8>>,
}

impl Document {
    pub(super) fn open(path: &Path) -> Result<Self, SceneError> {
        let scene = ReadOptions::new().keep_unknown(true).read(path)?;
        let mut world = World::new();
        transforms::install(&mut world);
        let root = scene.spawn(&mut world).root();
        // An edit of a field fires `on_set`, and what lies under the entity must move with it.
        world.on_set::<Transform>(|world, entity| _ = world.mark_dirty(entity));
        Ok(Self { world, inspector: Inspector::new(root), root, on_disk: fs::read(path).ok() })
    }

    pub(super) fn has_changed_on_disk(&self, path: &Path) -> bool {
        fs::read(path).is_ok_and(|bytes| Some(bytes) != self.on_disk)
    }

    /// Returns what there is to tell the user.
    pub(super) fn save(&mut self, path: &Path) -> Result<String, SceneError> {
        let scene = Scene::capture(&self.world, self.root)?;
        // A cooked level, known by its magic number, stays cooked.
        match self.on_disk.as_deref().is_some_and(|bytes| bytes.starts_with(b"\x89VXS")) {
            true => scene.write_binary(path)?,
            false => scene.write(path)?,
        }
        self.on_disk = fs::read(path).ok();
        self.inspector.mark_saved();
        let warnings = scene.warnings().iter().map(|warning| format!("\n{warning}"));
        Ok(format!("Saved {} entities to {}", scene.len(), path.display())
            + &warnings.collect::<String>())
    }
}
