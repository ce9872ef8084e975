//! The level that is open, and its file.

use std::fs;
use std::path::Path;

use vixen_ecs::prelude::*;
use vixen_scene::egui_0_38::Inspector;
use vixen_scene::{ReadOptions, Scene, SceneError, SceneFile};

use crate::level::Transform;
use crate::transforms;

pub(super) struct Document {
    pub(super) world: World,
    pub(super) inspector: Inspector,
    root: Entity,
    /// `None` for a cooked level, which stays cooked.
    file: Option<SceneFile>,
    /// The file as it was when it was last read or saved here.
    on_disk: Option<Vec<u8>>,
}

impl Document {
    pub(super) fn open(path: &Path) -> Result<Self, SceneError> {
        let (options, on_disk) = (ReadOptions::new().keep_unknown(true), fs::read(path).ok());
        let is_cooked = on_disk.as_deref().is_some_and(|bytes| bytes.starts_with(b"\x89VXS"));
        let file = if is_cooked { None } else { Some(SceneFile::read_with(path, options)?) };
        let scene = file.as_ref().map_or_else(|| options.read(path), SceneFile::scene)?;
        let mut world = World::new();
        transforms::install(&mut world);
        let root = scene.spawn(&mut world).root();
        // An edit of a field fires `on_set`, and what lies under the entity must move with it.
        world.on_set::<Transform>(|world, entity| _ = world.mark_dirty(entity));
        Ok(Self { world, inspector: Inspector::new(root), root, file, on_disk })
    }

    pub(super) fn has_changed_on_disk(&self, path: &Path) -> bool {
        fs::read(path).is_ok_and(|bytes| Some(bytes) != self.on_disk)
    }

    /// Returns what there is to tell the user.
    pub(super) fn save(&mut self, path: &Path) -> Result<String, SceneError> {
        let warnings = if let Some(file) = &mut self.file {
            // A failed write leaves the text as it was, so the next save still has its warnings.
            let mut synced = file.clone();
            let warnings = synced.sync(&mut self.world, self.root)?;
            synced.write(path)?;
            *file = synced;
            warnings
        } else {
            let scene = Scene::capture(&self.world, self.root)?;
            scene.write_binary(path)?;
            scene.warnings().to_vec()
        };
        self.on_disk = fs::read(path).ok();
        self.inspector.mark_saved();
        let count = self.world.descendants(self.root).count();
        let warnings: String = warnings.iter().map(|warning| format!("\n{warning}")).collect();
        Ok(format!("Saved {count} entities to {}{warnings}", path.display()))
    }
}
