//! Keeping unsaved work where it outlasts the editor, and taking it up again.

mod archive;
mod shelf;

use std::collections::HashMap;
use std::path::Path;

use vixen_ecs::World;

pub(super) use shelf::Keeper;
pub use shelf::KeptWork;

use super::following::placed_like;
use super::level::{Base, OpenLevel, Version, decode, spawn};
use super::merge::{Referee, pairing};
use super::renames::Renames;
use super::session::Session;
use super::sight::{Found, Sight};
use crate::diagnostic::SceneError;
use crate::file::moving::{located, path_from};
use crate::read::{Files, Overlay};
use crate::resolve::ReadOptions;
use crate::syntax::encoding;
use archive::Archive;

impl<Gesture: Copy + PartialEq> Session<Gesture> {
    /// Whether closing the level now would lose anything.
    pub fn has_unsaved_work(&self) -> bool {
        self.history.is_modified() || self.level.as_ref().is_some_and(OpenLevel::is_missing)
    }

    /// Keeps the level as it is in `world`, or drops what was kept if nothing is unsaved.
    pub fn keep_work(&mut self, world: &World) -> Result<(), SceneError> {
        if !self.has_unsaved_work() {
            self.drop_kept_work();
            return Ok(());
        }
        self.keep(&self.level().current(world)?)
    }

    /// `version` must have come from the base that the level has now.
    pub(super) fn keep(&mut self, version: &Version) -> Result<(), SceneError> {
        let level = self.level();
        let bytes = level.archive_of(version)?.to_bytes();
        let path = level.path.clone();
        let keeper = match self.keeper.take() {
            Some(keeper) if keeper.is_for(&path) => keeper,
            other => {
                other.into_iter().for_each(Keeper::discard);
                Keeper::new(&path)?
            }
        };
        self.keeper.insert(keeper).write(&bytes)
    }

    pub fn drop_kept_work(&mut self) {
        if let Some(keeper) = self.keeper.take() {
            keeper.discard();
        }
    }

    /// As [`open`](Self::open), with the level as it was in an editor that did not save it. What
    /// the files have gained since is merged by the next poll.
    pub fn recover(
        &mut self,
        work: &KeptWork,
        path: &Path,
        options: ReadOptions,
        world: &mut World,
    ) -> Result<(), SceneError> {
        let (keeper, bytes) = work.take()?;
        let archive = Archive::read(&bytes).map_err(|error| error.in_file(Some(work.path())))?;
        self.take_level(OpenLevel::of_archive(&archive, path, options, world)?);
        self.history.note_whether_saved(false);
        self.keeper = Some(keeper);
        Ok(())
    }
}

impl OpenLevel {
    fn archive_of(&self, version: &Version) -> Result<Archive, SceneError> {
        // Recovery would merge again in any case, and an archive has only one base.
        let remerged = self.base.remerge(version, &mut Referee::new(&HashMap::new()));
        let (base, version) = match &remerged {
            Ok(Some(remerged)) => (self.base.last(), &remerged.version),
            Ok(None) | Err(_) => (&*self.base, version),
        };
        let file = &version.file;
        let text = file.text_for(&self.path)?;
        let mut prefabs = Vec::new();
        for (prefab, found) in &base.sight.prefabs {
            prefabs.extend(path_from(&self.path, prefab).zip(found.bytes().map(Vec::from)));
        }
        Ok(Archive {
            work: encoding::encode(text.as_ref().unwrap_or(&file.text), file.encoding),
            base: base.sight.level.bytes().unwrap_or_default().to_vec(),
            base_len: base.version.placed.entities.len(),
            partners: version.successors_in(&base.version),
            prefabs,
        })
    }

    fn of_archive(
        archive: &Archive,
        path: &Path,
        options: ReadOptions,
        world: &mut World,
    ) -> Result<Self, SceneError> {
        let lenient = options.keep_unknown(true);
        let level = located(path).unwrap_or_else(|| path.to_owned());
        let mut planned = HashMap::new();
        for (name, bytes) in &archive.prefabs {
            let file = Files::name_on_disk(&level, name).map_err(SceneError::new)?;
            planned.insert(file, Some(bytes.clone()));
        }
        let overlay = Overlay::default().with(planned.clone());
        let load = |bytes: &[u8]| {
            let (file, form) = decode(bytes, path, lenient)?;
            let mut as_it_was = file.clone();
            as_it_was.overlay = overlay.clone();
            Ok::<_, SceneError>((file.scene_of(as_it_was.loaded(&[])?), file, form))
        };
        let (base_scene, base_file, form) = load(&archive.base)?;
        let (scene, document, _) = load(&archive.work)?;

        // A migration that has come since may have changed how many entities there are.
        let mut partners = archive.partners.clone();
        if (partners.len(), archive.base_len) != (scene.len(), base_scene.len()) {
            partners = pairing::pair(scene.resolved(), base_scene.resolved(), &Renames::default());
        }
        let mut sight = Sight::of_level(Found::Bytes(archive.base[..].into()));
        for pinned in [&scene, &base_scene].map(|scene| &scene.resolved().prefabs) {
            sight.add(pinned, None, options.limits);
        }
        for (file, found) in &mut sight.prefabs {
            if let Some(Some(bytes)) = located(file).and_then(|file| planned.get(&file)) {
                *found = Found::Bytes(bytes[..].into());
            }
        }
        let (root, placed) = spawn(&scene, world);
        let version = Version::new(base_file, placed_like(base_scene, &placed, &partners));
        Ok(Self::new(path, options, document, root, Base::new(version, form, sight), world))
    }
}
