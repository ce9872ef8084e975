//! Which file an entity has come from.

use std::path::Path;
use std::sync::Arc;

use vixen_ecs::{Entity, IncludeDisabled, World};

use super::origin::{LevelKey, LevelRow};
use super::root::Root;
use crate::binary::snapshot::Input;
use crate::resolve::Resolved;

/// A scene's file, as it was when that was read.
#[derive(Clone, PartialEq)]
pub(crate) struct SourceFile {
    pub(crate) path: Arc<Path>,
    /// 0 for a binary file.
    pub(crate) text_hash: u64,
    /// A hash of the text and of those of its prefabs, or 0 if one is binary.
    pub(crate) version: u64,
}

/// An entity of a file.
pub(crate) struct SourceEntity {
    pub(crate) file: SourceFile,
    /// Among the file's entities, with its prefabs expanded.
    pub(crate) position: usize,
}

impl SourceFile {
    pub(crate) fn of(scene: &Resolved) -> Option<Self> {
        let [text_hash, version] = [scene.text_hash, scene.version].map(Option::unwrap_or_default);
        Some(Self { path: scene.file.clone()?, text_hash, version })
    }

    #[cfg(feature = "record")]
    pub(crate) fn push(&self, out: &mut Vec<u8>) {
        crate::binary::snapshot::push_text(out, &self.path.to_string_lossy());
        out.extend([self.text_hash, self.version].map(u64::to_le_bytes).as_flattened());
    }

    pub(crate) fn read(input: &mut Input<'_>) -> Option<Self> {
        Some(Self {
            path: Path::new(input.text()?).into(),
            text_hash: input.number()?,
            version: input.number()?,
        })
    }
}

impl SourceEntity {
    /// For an entity of a level.
    pub(crate) fn of(world: &World, entity: Entity) -> Option<Self> {
        let LevelRow { level, position, .. } = LevelRow::of_source(world, entity)?;
        let roots = world.query::<&Root>().filtered::<IncludeDisabled>();
        let root = roots.iter().find(|root| LevelKey::of(root.load) == level)?;
        Some(Self { file: root.file.as_ref()?.clone(), position: position as usize })
    }
}
