//! From an entity of a running game to the lines that gave it its values.

use vixen_ecs::{Entity, World};
use xxhash_rust::xxh3::xxh3_64;

use super::Explanation;
use crate::diagnostic::SceneError;
use crate::file::SceneFile;
use crate::live::source_file::SourceEntity;
use crate::resolve::ReadOptions;

/// As [`SceneFile::explain`], for an entity that a level has spawned. It reads the level's file
/// again, and gives the value that is there, whatever play has made of it.
///
/// ```standalone_crate
/// # use {bytemuck::Zeroable, vixen_ecs::prelude::*, vixen_scene::Scene};
/// #[derive(Clone, Zeroable, Component)]
/// struct Walker { speed: f32 }
///
/// let path = std::env::temp_dir().join("vixen-explain-example.ron");
/// std::fs::write(&path, "(entities: [(components: {Walker: ()})])")?;
/// let mut world = World::new();
/// let goblin = Scene::read(&path)?.spawn(&mut world).entities()[0];
///
/// let speed = vixen_scene::explain(&world, goblin, "Walker.speed")?;
/// assert!(speed.givers()[0].is_omitted());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If no level that was read from a text file has given the entity that value, or the file has
/// changed since.
pub fn explain(world: &World, entity: Entity, path: &str) -> Result<Explanation, SceneError> {
    explain_source(SourceEntity::of(world, entity), None, path)
}

#[cfg(feature = "record")]
impl crate::record::Recording {
    /// As [`explain`], also for an entity that has been despawned, and for one that a system has
    /// [instantiated](crate::Scene::instantiate) in a frame that it still has.
    ///
    /// # Errors
    /// As [`explain`].
    pub fn explain(&self, entity: Entity, path: &str) -> Result<Explanation, SceneError> {
        explain_source(self.source_of(entity), None, path)
    }
}

/// `unsaved` is a text that may stand for the file.
pub(crate) fn explain_source(
    source: Option<SourceEntity>,
    unsaved: Option<&SceneFile>,
    path: &str,
) -> Result<Explanation, SceneError> {
    let Some(SourceEntity { file, position }) = source else {
        return Err(SceneError::new(
            "no file is known to have given this entity; for a resource, or after a save was loaded, use `SceneFile::explain`",
        ));
    };
    let is_its_text = |text: &&SceneFile| xxh3_64(text.text.as_bytes()) == file.text_hash;
    let refusal = |why: &str| SceneError::new(why).in_file(Some(&file.path));
    let text = match unsaved.filter(is_its_text) {
        Some(unsaved) => unsaved.clone(),
        None if file.text_hash == 0 => {
            return Err(refusal("this file gave the entity, and is binary; load its text instead"));
        }
        None if !file.path.is_file() => {
            return Err(refusal(
                "this file gave the entity, and is not on the disk here; use `SceneFile::explain` on its source",
            ));
        }
        None => SceneFile::read_with(&file.path, ReadOptions::new())?,
    };
    let scene = text.load(&text.text, &[])?;
    let has_its_prefabs = file.version == 0 || scene.version == Some(file.version);
    if !is_its_text(&&text) || !has_its_prefabs || position >= scene.contents.len() {
        return Err(refusal(
            "this file gave the entity, and it or a prefab of it is no longer as it was then; reload it, or write what `sync` has made of it",
        ));
    }
    text.explain_in(&scene, Some(position), path)
}

/// Why there is no explanation, in one line.
#[cfg(any(feature = "egui-0-38", all(feature = "cli", feature = "record")))]
pub(crate) fn summary_of(error: &SceneError) -> String {
    let cause = &error.diagnostics[0];
    match cause.file() {
        Some(file) => format!("{}: {}", file.display(), cause.message()),
        None => cause.message().to_owned(),
    }
}
